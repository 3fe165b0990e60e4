//! The player: a window on this thread, the script on another, and the wall clock between them.
//! What it decides is in `state.rs`; this carries that out.

mod console;
mod controls;
mod engine;
mod files;
mod focus;
mod foresight;
mod hindsight;
mod hud;
mod inspector;
#[cfg(feature = "window")]
mod keyboard;
mod keys;
mod lanes;
pub mod recorder;
mod reload;
mod screen;
mod sound;
mod state;
mod studies;
#[cfg(test)]
mod tests;
mod transport;
mod understudy;
#[cfg_attr(not(feature = "window"), path = "no_window.rs")]
mod window;
#[cfg(all(feature = "window", target_os = "linux"))]
mod x11;
#[cfg(all(feature = "window", target_os = "linux"))]
mod x11_pixels;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

pub use console::Console;
pub use state::Options;

use crate::app::recordings;
use crate::base::diagnostic::{Diagnostic, Failure, Severity};
use crate::base::source::Span;
use crate::base::time::Time;
use crate::io::patch::Patch;
use crate::runtime::input::{self, Action, Event};
use crate::runtime::{NodeKey, Replay, RunConfig, SceneLength, Schedule};
use controls::{Gesture, Modifiers};
use engine::{Engine, Frame, Request};
use reload::Watch;
use screen::WindowSize;
use sound::{Speaker, Wave};
use state::{Effect, State};
use studies::Study;
use window::Window;

/// How often the window is asked for its keys and its size while nothing moves.
const IDLE_POLL: Duration = Duration::from_millis(15);
/// How long to wait for a script that may be stuck.
const PATIENCE: Duration = Duration::from_millis(500);

pub enum Message {
    Frame(Box<Frame>),
    /// With the number of the engine.
    Crashed(u64),
    /// Each with the number of its study.
    SceneLength(u64, Option<SceneLength>),
    Schedule(u64, Box<Schedule>),
    Wave(u64, Wave),
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    Input(Gesture, Modifiers),
    #[cfg_attr(not(all(feature = "window", target_os = "linux")), expect(dead_code))]
    Uncovered,
    /// From the REPL, as are the rest.
    Job(Job),
    SetPlaying(bool),
    Quit,
}

pub type Job = Box<dyn FnOnce(&mut Replay, Situation) + Send>;

/// What a REPL needs to know of the player.
#[derive(Default)]
pub struct Situation {
    pub is_paused: bool,
    pub picked: Option<NodeKey>,
}

pub struct Player {
    state: State,
    /// For the window's title, and the names of screenshots.
    script: Option<PathBuf>,
    engine: Engine,
    /// As the run began.
    config: RunConfig,
    console: Console,
    sender: Sender<Message>,
    messages: Receiver<Message>,
    began: Instant,
    last_request: Instant,
    /// How long the last new pixels took to reach the window.
    painting: Duration,
    /// Of the length, and of the schedule.
    measuring: Study,
    surveying: Study,
    watch: Watch,
    /// Each with what it has changed.
    patches: Vec<(Patch, String)>,
    /// Whether the last of those has yet to be loaded.
    is_patch_on_trial: bool,
    speaker: Speaker,
    window: Option<Window>,
    window_size: WindowSize,
    /// The Stage whose window the user has closed, or that could not get one.
    dismissed: Option<Span>,
    is_uncovered: bool,
    is_done: bool,
}

fn no_window(reason: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot open a window: {reason}"))
        .help("`anim render FILE -o out.mp4` draws to a file, and `anim run FILE --headless` runs with no window")
}

fn crashed() -> Failure {
    Diagnostic::error("the player has crashed")
        .help("this is a bug in `anim`, and not in the script")
        .into()
}

impl Player {
    /// Starts the script. `config` has the flag that interrupts it.
    pub fn new(
        mut config: RunConfig,
        script: Option<PathBuf>,
        options: Options,
        console: Console,
    ) -> Player {
        config.settings.is_inspected = true;
        let (sender, messages) = channel();
        Player {
            state: State::new(options),
            engine: Engine::start(0, config.clone(), Time::ZERO, console.clone(), sender.clone()),
            watch: Watch::new(config.files.clone()),
            began: Instant::now(),
            last_request: Instant::now(),
            painting: Duration::ZERO,
            measuring: Study::default(),
            surveying: Study::default(),
            patches: Vec::new(),
            is_patch_on_trial: false,
            script,
            config,
            console,
            sender,
            messages,
            speaker: Speaker::default(),
            window: None,
            window_size: WindowSize::default(),
            dismissed: None,
            is_uncovered: false,
            is_done: false,
        }
    }

    /// Where a REPL sends its messages.
    pub fn sender(&self) -> Sender<Message> {
        self.sender.clone()
    }

    /// Waits until the script has run, and gives whether it has a Stage.
    pub fn load(&mut self, quit: &AtomicBool) -> Result<bool, Failure> {
        let Message::Frame(mut frame) = wait_for(&self.messages, quit)? else {
            return Err(crashed());
        };
        if let Some(error) = frame.error.take().or(frame.drawing_error.take()) {
            return Err(error);
        }
        self.accept(*frame);
        Ok(self.state.frame.stage.is_some())
    }

    /// Runs `job` where the script is, and waits for it.
    pub fn call<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&mut Replay) -> T + Send + 'static,
        quit: &AtomicBool,
    ) -> Result<T, Failure> {
        wait_for(&self.engine.call(job), quit)
    }

    /// Plays a loaded script until its window is closed, `until` has come, or `quit` is set.
    pub fn play_script(
        mut self,
        until: Option<Time>,
        record_input: Option<PathBuf>,
        quit: &AtomicBool,
    ) -> Result<(), Failure> {
        self.state.options.until = until;
        self.open_window()?;
        self.state.take_stock();
        let mut outcome = Ok(());
        while !self.is_done && outcome.is_ok() {
            outcome = self.turn();
            if quit.load(Ordering::Relaxed) {
                outcome = Err(Diagnostic::interrupted().into());
            }
        }
        if let Some(path) = record_input {
            let events = self.input_so_far().or_else(|| {
                self.engine.interrupt();
                self.input_so_far()
            });
            let csv = input::to_csv(&events.unwrap_or_default());
            recordings::save(&path, &csv, &self.config.files)?;
        }
        outcome
    }

    /// Keeps the clock and the window going for a REPL, until that quits. `interrupt` stops an evaluation.
    /// Gives whether it lasted until then, having shown why if not.
    pub fn serve_repl(mut self, interrupt: &AtomicBool) -> bool {
        while !self.is_done {
            let stage = self.state.frame.stage;
            if self.window.is_none()
                && stage.is_some()
                && stage != self.dismissed
                && self.state.screen.picture().size.area() > 0.0
            {
                self.dismissed = stage;
                if let Err(error) = self.open_window() {
                    let help = "the scene plays unseen; `:render out.png` draws it to a file";
                    self.console.report(&error.help(help).into());
                }
            }
            if interrupt.swap(false, Ordering::Relaxed) && !self.abandon_reload() {
                self.engine.interrupt();
            }
            match self.turn() {
                Ok(()) => {}
                Err(failure) if failure.severity() == Severity::ClosedPipe => break,
                Err(failure) => {
                    self.console.report(&failure);
                    return false;
                }
            }
        }
        true
    }

    fn input_so_far(&mut self) -> Option<Vec<Event>> {
        self.engine.call(|replay| replay.config.input.clone()).recv_timeout(PATIENCE).ok()
    }

    fn title(&self) -> String {
        let name = self.script.as_ref().and_then(|path| path.file_name());
        Some(self.state.frame.title.clone())
            .filter(|title| !title.is_empty())
            .or(name.map(|name| name.to_string_lossy().into()))
            .unwrap_or_else(|| "anim".into())
    }

    fn open_window(&mut self) -> Result<(), Diagnostic> {
        let stage = self.state.screen.picture().size;
        self.window =
            Some(Window::open(&self.title(), stage, self.window_size, self.sender.clone())?);
        self.is_uncovered = true;
        Ok(())
    }

    fn close_window(&mut self) {
        self.window = None;
        self.dismissed = self.state.frame.stage;
        self.is_done = !self.state.options.is_repl;
    }

    fn turn(&mut self) -> Result<(), Failure> {
        self.reload_if_saved();
        self.state.is_slow_to_reload = self.watch.is_slow_to_reload();
        self.state.tick(self.began.elapsed());
        self.speaker.follow(self.state.audible_clock(), self.began + self.state.transport.wall);
        self.is_done |= self.state.is_done();
        let frame_time = Duration::from_secs_f64(1.0 / self.state.frame.fps.clamp(30.0, 120.0));
        let due = self.last_request + frame_time;
        let mut deadline = Instant::now() + IDLE_POLL;
        // One that falls due while the last is painted is made meanwhile.
        let busy_for = if self.state.screen.is_stale() { self.painting } else { Duration::ZERO };
        match self.state.time_to_show().filter(|_| self.engine.outstanding == 0) {
            Some(time) if !self.state.transport.is_running() => {
                self.last_request = Instant::now();
                self.state.request(Request::Show(time));
            }
            Some(time) if due <= Instant::now() + busy_for.min(frame_time) => {
                // Counting from when the frame was due keeps the rate steady.
                self.last_request = due.max(Instant::now() - frame_time / 2);
                self.state.request(Request::Show(time));
            }
            Some(_) => deadline = deadline.min(due),
            None => {}
        }
        self.carry_out_effects();
        self.paint();
        let patience = deadline.saturating_duration_since(Instant::now());
        let first = self.messages.recv_timeout(patience).ok();
        for message in first.into_iter().chain(self.messages.try_iter()).collect::<Vec<_>>() {
            self.state.transport.wall = self.began.elapsed();
            self.receive(message)?;
            self.carry_out_effects();
        }
        Ok(())
    }

    fn receive(&mut self, message: Message) -> Result<(), Failure> {
        match message {
            Message::Frame(frame) if frame.engine != self.engine.id => self.judge_candidate(*frame),
            Message::Frame(mut frame) => {
                // With `--until` nobody is waiting to mend the script.
                let is_fatal = |error: &mut Failure| {
                    error.severity() == Severity::ClosedPipe || self.state.options.until.is_some()
                };
                if let Some(error) =
                    frame.error.take_if(is_fatal).or(frame.drawing_error.take_if(is_fatal))
                {
                    return Err(error);
                }
                self.accept(*frame);
            }
            Message::Crashed(engine) if engine == self.engine.id => return Err(crashed()),
            Message::Crashed(engine) => {
                self.judge_candidate(Frame { engine, error: Some(crashed()), ..Frame::default() })
            }
            Message::SceneLength(number, length) if number == self.measuring.number => {
                self.state.transport.scene_length = length
            }
            Message::Schedule(number, schedule) if number == self.surveying.number => {
                self.state.accept_schedule(*schedule)
            }
            Message::Wave(number, wave) if number == self.surveying.number => {
                if let Some(lanes) = &mut self.state.lanes {
                    lanes.wave = wave;
                }
            }
            Message::SceneLength(..) | Message::Schedule(..) | Message::Wave(..) => {}
            Message::Input(gesture, modifiers) => self.state.input(gesture, modifiers),
            Message::Uncovered => self.is_uncovered = true,
            Message::Job(job) => self.start_job(job),
            Message::SetPlaying(true) => {
                self.state.play();
                self.dismissed = None;
            }
            Message::SetPlaying(false) => self.state.transport.pause(),
            Message::Quit => self.is_done = true,
        }
        Ok(())
    }

    fn start_job(&mut self, job: Job) {
        let Some(job) = self.watch.hold_back(job) else { return };
        let state = &mut self.state;
        let time = state.transport.now();
        // The entry may be the first to ask for `mouse`.
        if let Some(point) = state.unsent_pointer() {
            state.request(Request::Input { time, action: Action::Move(point), is_paused: true });
        }
        let situation =
            Situation { is_paused: !state.transport.is_playing, picked: state.selection.clone() };
        state.request(Request::Job(time, Box::new(move |replay| job(replay, situation))));
    }

    fn accept(&mut self, mut frame: Frame) {
        self.engine.note_answer(&frame);
        if frame.has_other_entries && frame.stage.is_none() {
            (self.window, self.dismissed) = (None, None);
        }
        frame.other_files.take().into_iter().for_each(|files| self.watch.files = files);
        self.state.accept(frame, self.engine.outstanding == 0);
    }

    fn carry_out_effects(&mut self) {
        while !self.state.effects.is_empty() {
            std::mem::take(&mut self.state.effects)
                .into_iter()
                .for_each(|effect| self.carry_out(effect));
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Request(request) => self.engine.request(request),
            Effect::Restart => self.engine.request(Request::Restart(self.config.input.clone())),
            Effect::Measure => self.measure(),
            Effect::Survey => self.survey(),
            Effect::Sound(voices) => {
                self.speaker.open(&self.console);
                self.speaker.set_voices(voices);
            }
            Effect::Say(text) => self.console.notice(&text),
            Effect::Report(failure) => self.console.report(&failure),
            Effect::Edit(edit) => self.edit(&edit),
            Effect::Undo => self.undo(),
            Effect::Screenshot => self.screenshot(),
            Effect::Resize => {
                self.window_size = self.window_size.next();
                // minifb cannot resize a window, so this is another.
                if let Err(error) = self.open_window() {
                    self.console.report(&error.into());
                    self.close_window();
                }
            }
            Effect::Close => self.close_window(),
        }
    }

    fn paint(&mut self) {
        let Some(size) = self.window.as_ref().map(Window::size) else { return };
        let began = Instant::now();
        self.state.screen.resize(size);
        let has_changed = self.state.paint() | std::mem::take(&mut self.is_uncovered);
        if self.config.assets.has_had_a_photo() {
            self.engine.draw_at(self.state.screen.viewport().size());
        }
        let title = self.title();
        let Some(window) = &mut self.window else { return };
        window.set_title(&title);
        window.update(has_changed.then_some((&self.state.screen.pixels, size)));
        if has_changed {
            self.painting = began.elapsed();
        }
        if !window.is_open() {
            self.close_window();
        }
    }
}

fn wait_for<T>(answer: &Receiver<T>, quit: &AtomicBool) -> Result<T, Failure> {
    loop {
        match answer.recv_timeout(IDLE_POLL) {
            Ok(answer) => return Ok(answer),
            Err(_) if quit.load(Ordering::Relaxed) => return Err(Diagnostic::interrupted().into()),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Err(crashed()),
        }
    }
}
