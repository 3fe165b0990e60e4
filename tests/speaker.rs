//! The window's sound, heard through a PulseAudio server of its own that has only a null sink.
#![cfg(all(target_os = "linux", feature = "window", feature = "sound"))]

mod common;

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use common::display::{self, Display, Running};
use common::media::{RATE, left_of, wave};
use common::{Folder, eventually, lacks};

/// The level of its sound is a 32nd of the time, and the blue of its background counts the frames.
const SCRIPT: &str = "Stage { width: 320, height: 180, fps: 30, background: bind rgb(0, floor(now / 256f), floor(now / 1f) % 256) }
    Sound { src: 'clock.wav' }.play().repeat(8)";
const LENGTH: f64 = 32.0;
const FRAME: f64 = 1.0 / 30.0;

struct Room {
    player: Running,
    level: Arc<Mutex<f64>>,
    _programs: [Running; 2],
    display: Display,
    folder: Folder,
}

fn start(folder: &Folder, program: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    for name in ["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"] {
        command.env(name, folder.path());
    }
    let socket = folder.path().join("socket");
    command.env("PULSE_SERVER", format!("unix:{}", socket.display()));
    // It names no device, so the machine's own loudspeakers stay silent.
    command.env("ALSA_CONFIG_PATH", "/dev/null");
    command.current_dir(folder.path()).args(arguments);
    let log = folder.path().join(Path::new(program).with_extension("log").file_name().unwrap());
    command.stderr(std::fs::File::create(log).unwrap());
    command
}

fn play(folder: &Folder, display: &Display) -> Running {
    let mut player = start(folder, env!("CARGO_BIN_EXE_anim"), &["scene.anim"]);
    Running(player.env("DISPLAY", &display.name).spawn().unwrap())
}

impl Room {
    fn new(script: &str) -> Option<Room> {
        if lacks(&display::PROGRAMS) || lacks(&["pulseaudio", "parec"]) {
            return None;
        }
        let folder = Folder::with(script);
        let count = LENGTH as usize * RATE;
        folder.write("clock.wav", wave(48_000, (0..count).map(|at| at as f64 / count as f64)));
        let socket = folder.path().join("socket");
        let modules = [
            format!(
                "--load=module-native-protocol-unix auth-anonymous=1 socket={}",
                socket.display()
            ),
            "--load=module-null-sink rate=48000 format=s16le norewinds=1".into(),
        ];
        let options = ["-n", "--exit-idle-time=-1", "--use-pid-file=no", &modules[1], &modules[0]];
        let server = Running(start(&folder, "pulseaudio", &options).spawn().unwrap());
        eventually("PulseAudio listens", || socket.exists().then_some(()));
        let options = [
            "--device=null.monitor",
            "--format=s16le",
            "--rate=48000",
            "--channels=2",
            "--latency-msec=5",
        ];
        let mut recorder =
            Running(start(&folder, "parec", &options).stdout(Stdio::piped()).spawn().unwrap());
        let mut pipe = recorder.0.stdout.take().unwrap();
        let level = Arc::new(Mutex::new(f64::NAN));
        let latest = level.clone();
        std::thread::spawn(move || {
            let mut bytes = [0; 192];
            while pipe.read_exact(&mut bytes).is_ok() {
                *latest.lock().unwrap() = left_of(&bytes)[47];
            }
        });
        eventually("the recorder hears", || (*level.lock().unwrap() == 0.0).then_some(()));
        let display = Display::new(320, 180);
        Some(Room {
            player: play(&folder, &display),
            level,
            _programs: [recorder, server],
            display,
            folder,
        })
    }

    /// In seconds of the film.
    fn heard(&self) -> f64 {
        *self.level.lock().unwrap() * LENGTH
    }

    fn seen(&self) -> f64 {
        f64::from(self.display.screenshot().at(160, 20) & 0xffff) * FRAME % LENGTH
    }

    /// A busy machine holds up any one look, so this waits for a second in which most agree.
    #[track_caller]
    fn keeps_time(&self, after: &str) {
        eventually(&format!("sound and picture agree {after}"), || {
            let began = Instant::now();
            let mut lags = Vec::new();
            while began.elapsed() < Duration::from_millis(700) {
                // A frame is on from its time until the next one's.
                lags.push(self.seen() + FRAME / 2.0 - self.heard());
                std::thread::sleep(Duration::from_millis(7));
            }
            lags.sort_by(f64::total_cmp);
            let lag = lags[lags.len() / 2];
            println!("{after}, the sound is {:.0} ms behind the picture", lag * 1000.0);
            (lag.abs() < FRAME && self.heard() > 0.1).then_some(())
        });
    }

    #[track_caller]
    fn falls_silent(&self) {
        eventually("it is silent", || (self.heard() == 0.0).then_some(()));
    }

    fn signal(&self, name: &str) {
        self.folder.shell(&format!("kill -{name} {}", self.player.0.id())).succeeded();
    }
}

#[test]
fn sound_keeps_to_the_picture() {
    let Some(room) = Room::new(SCRIPT) else { return };
    room.keeps_time("from the start");
    room.display.xdotool("mousemove 100 168 sleep 0.1 click 1");
    room.falls_silent();
    room.display.xdotool("key space");
    room.keeps_time("after a seek");
    assert!(room.display.screenshot().at(160, 20) > 2000);
    room.folder.write(
        "scene.anim",
        SCRIPT.replace("fps: 30,", "fps: 30, content: Rect { width: 9, height: 9, fill: red },"),
    );
    room.display.shows(4, 4, 0xff0000);
    room.keeps_time("after a reload");
    room.signal("STOP");
    std::thread::sleep(Duration::from_millis(700));
    room.signal("CONT");
    room.keeps_time("after a stall");
    room.display.xdotool("key m");
    room.falls_silent();
    room.display.xdotool("key m key r");
    room.keeps_time("after muting and restarting");
    assert_eq!(room.folder.text("anim.log"), "");
}

#[test]
fn a_handler_plays_a_sound_at_once() {
    let script = "Stage { width: 320, height: 180, background: blue }
        def clock = Sound { src: 'clock.wav' }; stage.onClick = () -> clock.play(16s, 17s)";
    let Some(room) = Room::new(script) else { return };
    room.display.shows(160, 20, 0x0000ff);
    eventually("a click is heard", || {
        room.display.xdotool("mousemove 50 50 click 1 sleep 0.3");
        (room.heard() > 16.0).then_some(())
    });
    room.falls_silent();
}

#[test]
fn with_no_device_it_says_so_once_and_plays_on() {
    if lacks(&display::PROGRAMS) {
        return;
    }
    let folder = Folder::with(
        "Stage { width: 320, height: 180 }; Sound { src: 'a.wav' }.play().repeat(3); stage.background => red",
    );
    folder.write("a.wav", wave(8000, [0.1; 2000]));
    let display = Display::new(320, 180);
    let _player = play(&folder, &display);
    display.shows(160, 20, 0xff0000);
    let note = "note: there is no sound device, so this plays in silence\n";
    assert_eq!(folder.text("anim.log"), note);
}
