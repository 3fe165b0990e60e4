//! Sound and speech in exports, read back sample by sample.

mod common;

use common::media::{self, PROGRAMS, RATE, heard, left_of, onsets, tone, wave};
use common::{Folder, lacks, property};
use proptest::prelude::*;

/// `beep` lasts 100 ms, `flat` is a second at 0.5, and `ramp` is a second whose level is its time.
fn scene(script: &str) -> Folder {
    let folder = Folder::with(&format!(
        "Stage {{ width: 32, height: 32, fps: 30 }}
        def beep = Sound {{ src: 'beep.wav' }}; def flat = Sound {{ src: 'flat.wav' }}; def ramp = Sound {{ src: 'ramp.wav' }}
        {script}"
    ));
    folder.write("beep.wav", tone(48_000, 1000.0, 0.1, 0.5));
    folder.write("flat.wav", wave(48_000, vec![0.5; RATE]));
    folder.write("ramp.wav", wave(48_000, (0..RATE).map(|at| at as f64 / RATE as f64)));
    folder
}

fn mixed(folder: &Folder, options: &str) -> Vec<f64> {
    left_of(
        &folder.anim(&format!("render scene.anim -o - --format wav {options}")).succeeded().bytes
            [44..],
    )
}

#[track_caller]
fn assert_levels(script: &str, expected: &[(f64, f64)]) {
    let samples = mixed(&scene(script), "--to 4s");
    for (time, level) in expected {
        let found = samples[(time * RATE as f64).round() as usize];
        assert!((found - level).abs() < 0.003, "{script}\nat {time}s is {found}, not {level}");
    }
}

#[test]
fn a_play_starts_on_its_sample_however_it_is_started() {
    let folder = scene(
        "wait(0.0125s); beep.play()
        at (0.3001s) { trigger { beep.play() } }
        wait(0.2s); sequence { beep.play(); wait(150ms) }.repeat(2)
        stage.onClick = () -> beep.play()",
    );
    folder.write("events.csv", "time,event,x,y,detail\n1.5,click,1,1,\n");
    let samples = mixed(&folder, "--input events.csv");
    assert_eq!(onsets(&samples), [600, 14_405, 24_005, 36_005, 72_000]);
    assert_eq!(samples.len(), 76_800);
    assert_eq!(samples[600..4000], left_of(&heard_plain(&folder, "beep.wav"))[..3400]);
    for options in ["--fps 7", "--fps 30000/1001", "--jobs 1"] {
        assert!(mixed(&folder, &format!("--input events.csv {options}")) == samples, "{options}");
    }
}

/// A file of one channel, as two.
fn heard_plain(folder: &Folder, file: &str) -> Vec<u8> {
    folder.read(file)[44..].chunks(2).flat_map(|it| it.repeat(2)).collect()
}

#[test]
fn the_rules_of_timelines_hold_for_sound() {
    assert_levels(
        "ramp.play(0.25s, 0.5s); ramp.play(0.75s)",
        &[(0.1, 0.35), (0.3, 0.8), (0.6, 0.0)],
    );
    assert_levels("parallel { ramp.play(to: 0.5s); ramp.play(to: 0.5s) }", &[(0.2, 0.4)]);
    assert_levels(
        "meanwhile { ramp.play().repeat(INFINITY) }; wait(2.5s)",
        &[(1.25, 0.25), (2.4, 0.4), (2.6, 0.0)],
    );
    assert_levels("ramp.play().repeat(3, true)", &[(0.5, 0.5), (1.5, 0.0), (2.25, 0.25)]);
    assert_levels(
        "Timeline { rate: 2, keyFrames: ramp.play() }; ramp.play()",
        &[(0.25, 0.5), (0.75, 0.25)],
    );
    let controlled = |steps: &str| {
        format!("def it = ramp.play(); it.start(); at (0.25s) {{ trigger {{ {steps} }} }}")
    };
    assert_levels(&controlled("it.stop()"), &[(0.2, 0.2), (0.3, 0.0)]);
    assert_levels(
        &controlled("it.pause() } }; at (1s) { trigger { it.resume()"),
        &[(0.5, 0.0), (1.25, 0.5)],
    );
    assert_levels(&controlled("it.reverseNow()"), &[(0.3, 0.0)]);
    assert_levels(&controlled("it.position = 0.75"), &[(0.35, 0.85)]);
    assert_levels(&controlled("it.rate = 0.5"), &[(0.75, 0.5)]);
    assert_levels("def it = ramp.play(); it.position => 1 tween LINEAR dur 1s", &[(0.5, 0.0)]);
}

#[test]
fn the_volume_can_be_animated_bound_and_assigned() {
    assert_levels(
        "parallel { flat.play(); flat.volume => 0 tween LINEAR dur 1s }",
        &[(0.25, 0.375), (0.501, 0.25)],
    );
    assert_levels("flat.volume = bind now.seconds; flat.play()", &[(0.5, 0.25)]);
    assert_levels(
        "flat.play(); at (0.5s) { trigger { flat.volume = 0.5 } }",
        &[(0.49, 0.5), (0.5, 0.25)],
    );
}

#[test]
fn nothing_ends_with_a_click() {
    for script in [
        "flat.play()",
        "flat.play(0s, 0.3s)",
        "meanwhile { flat.play() }; wait(0.3s)",
        "def it = flat.play(); it.start(); at (0.3s) { trigger { it.pause() } }",
        "flat.play(); at (0.3s) { flat.volume => 0 }",
        "ramp.play().repeat(2)",
    ] {
        let samples = mixed(&scene(script), "--to 3s");
        let steepest = samples.windows(2).map(|it| (it[1] - it[0]).abs()).fold(0.0, f64::max);
        assert!(steepest < 0.01, "{script} steps by {steepest}");
    }
}

#[test]
fn a_seamless_loop_has_no_dip() {
    for script in ["flat.play().repeat(2)", "flat.play(0s, 0.5s); flat.play(0.5s); flat.play()"] {
        assert!(mixed(&scene(script), "")[..95_000].iter().all(|it| *it == 0.5), "{script}");
    }
}

#[test]
fn resampling_keeps_the_pitch_and_adds_nothing() {
    for (rate, speed) in [(44_100, 1.0), (8000, 1.0), (96_000, 1.0), (48_000, 1.5), (44_100, 0.5)] {
        let folder = scene(&format!(
            "Timeline {{ rate: {speed}, keyFrames: Sound {{ src: 'a.wav' }}.play() }}"
        ));
        folder.write("a.wav", tone(rate, 2000.0, 0.3, 0.5));
        let samples = mixed(&folder, "");
        let turn = std::f64::consts::TAU * 2000.0 * speed / RATE as f64;
        let errors = (1000..8000).map(|at| (samples[at] - 0.5 * (turn * at as f64).cos()).abs());
        let worst = errors.fold(0.0, f64::max);
        assert!(worst < 2e-4, "{rate} Hz at {speed} is off by {worst}");
    }
    // Twice as fast, this is above what the output holds, and must not fold back.
    let folder = scene("Timeline { rate: 2, keyFrames: Sound { src: 'a.wav' }.play() }");
    folder.write("a.wav", tone(48_000, 15_000.0, 0.3, 0.5));
    assert!(mixed(&folder, "")[1000..6000].iter().all(|it| it.abs() < 2e-4));
}

#[test]
fn any_range_is_that_part_of_the_whole() {
    let folder = scene(
        "meanwhile { sequence { beep.play(); wait(7ms) }.repeat(INFINITY) }
        parallel { Timeline { rate: 1.3, keyFrames: ramp.play() }; ramp.volume => 0.2 dur 0.6s }",
    );
    let whole = mixed(&folder, "");
    property(8, (0..36_000_usize, 1..12_000_usize), |(first, count)| {
        let last = (first + count).min(whole.len() - 1);
        let [from, to] = [first, last].map(|it| it as f64 / RATE as f64);
        assert!(
            mixed(&folder, &format!("--from {from:.9} --to {to:.9}")) == whole[first..last],
            "{from} to {to}"
        );
    });
}

#[test]
fn each_video_format_carries_each_onset() {
    if lacks(&PROGRAMS) {
        return;
    }
    let folder = scene("wait(0.2501s); beep.play(); wait(0.4s); beep.play(); wait(0.2s)");
    for (ending, codec, slack) in [("mp4", "aac", 2), ("webm", "opus", 2), ("mov", "pcm_s24le", 0)]
    {
        for (options, first) in [("--fps 30000/1001", 0), ("--from 0.2s --fps 24 --jobs 1", 9600)] {
            folder.anim(&format!("render scene.anim -o out.{ending} {options}")).succeeded();
            let found = onsets(&heard(&folder, &format!("out.{ending}")));
            let is_near =
                |(found, wanted): (&usize, usize)| found.abs_diff(wanted - first) <= slack;
            assert!(
                found.len() == 2 && found.iter().zip([12_005, 36_005]).all(is_near),
                "{ending} {options}: {found:?}"
            );
        }
        let first_time = |kind: &str| {
            let entries = "-show_entries frame=pts -of default=nw=1:nk=1";
            let line = format!("ffprobe -v error -select_streams {kind} {entries} out.{ending}");
            folder.shell(&line).succeeded().stdout.lines().next().map(str::to_owned)
        };
        assert_eq!(["v", "a"].map(first_time), [Some("0".into()), Some("0".into())], "{ending}");
        let streams = folder.shell(&format!(
            "ffprobe -v error -show_entries stream=codec_name,start_time out.{ending}"
        ));
        assert!(streams.stdout.contains(codec));
        assert_eq!(streams.stdout.lines().nth(2), Some("start_time=0.000000"), "of the picture");
    }
    folder.anim("render scene.anim -o out.mp4 --fps 30000/1001").succeeded();
    assert!(
        folder
            .shell("ffprobe -v error -show_streams out.mp4")
            .stdout
            .contains("avg_frame_rate=30000/1001")
    );
}

#[test]
fn each_kind_of_file_starts_where_it_should() {
    if lacks(&PROGRAMS) {
        return;
    }
    let folder = Folder::with("var src = ''; Sound { src: src }.play()");
    let silence = std::iter::repeat_n(0.0, 4800);
    folder.write(
        "a.wav",
        wave(48_000, silence.chain((0..9600).map(|at| 0.6 * (f64::from(at) * 0.13).cos()))),
    );
    for file in [
        "b.flac",
        "b.mp3",
        "b.ogg",
        "b.opus",
        "b.m4a",
        "b.aiff",
        "-c:a pcm_f32le -ac 6 b.wav",
        "-ar 22050 c.wav",
        "-ac 6 six.ogg",
        "-f webm - > piped.webm",
        "-f flac - > piped.flac",
        "-f lavfi -i color=d=2:s=16x16 -c:a flac longer.mkv",
    ] {
        folder.shell(&format!("ffmpeg -v error -y -i a.wav {file}")).succeeded();
        let name = file.rsplit(' ').next().unwrap();
        let samples = mixed(&folder, &format!("--set src=`{name}`"));
        let found = onsets(&samples);
        assert!(found.len() == 1 && found[0].abs_diff(4800) <= 2, "{file}: {found:?}");
        assert!(samples.iter().all(|it| it.abs() < 0.8), "{file} is too loud");
        assert!(samples.len().abs_diff(14_400) < 1100, "{file} has {} samples", samples.len());
    }
}

#[test]
fn what_is_lost_is_said_once() {
    let folder = scene("wait(0.5s); parallel { flat.play(); flat.play(); beep.play() }");
    let said =
        |options: &str| folder.anim(&format!("render scene.anim {options}")).succeeded().stderr;
    for silent in ["out.gif", "out.svg", "frames/%d.png"] {
        assert_eq!(said(&format!("-o {silent}")).matches("has no sound").count(), 1, "{silent}");
    }
    assert_eq!(said("-o out.png"), "");
    let clipping = said("-o out.wav");
    assert!(
        clipping.contains("clips, first at 0.500s, and its peak is 1.50")
            && clipping.contains("scene.anim:2:"),
        "{clipping}"
    );
    folder.anim("render scene.anim -o denied.wav --deny-warnings").failed_with("--deny-warnings");
    assert!(!folder.names().contains(&"denied.wav".into()));
}

#[test]
fn a_damaged_sound_is_an_error_at_its_line() {
    let folder = Folder::with("\nSound { src: 'a.wav' }.play()");
    let whole = tone(48_000, 440.0, 0.05, 0.5);
    for bytes in [&b""[..], b"RIFF", b"no sound at all", &whole[..30]] {
        folder.write("a.wav", bytes);
        folder.anim("render scene.anim -o out.wav").failed_with("scene.anim:2:");
    }
    property(60, (0..44_usize, any::<u8>()), |(at, byte)| {
        let mut changed = whole.clone();
        changed[at] = byte;
        folder.write("a.wav", changed);
        assert!(matches!(folder.anim("render scene.anim -o out.wav --to 1s").status, Some(0 | 1)));
    });
}

#[test]
fn what_is_said_is_written_as_text_and_read_back() {
    let folder = scene(
        r#"wait(0.5s); say("<b>1 & 2</b>\n\n--> 3", "flat.wav") { wait(2s) }; say("Again").repeat(2)"#,
    );
    folder.anim("render scene.anim -o out.vtt --from 1s").succeeded();
    assert_eq!(
        folder.text("out.vtt"),
        "WEBVTT\n\n1\n00:00:00.000 --> 00:00:00.500\n&lt;b&gt;1 &amp; 2&lt;/b&gt;\n--&gt; 3\n\n\
        2\n00:00:01.500 --> 00:00:02.500\nAgain\n\n3\n00:00:02.500 --> 00:00:03.500\nAgain\n\n"
    );
    for ending in ["srt", "vtt"] {
        folder.anim(&format!("render scene.anim -o out.{ending}")).succeeded();
        folder.write("read.anim", format!("println(load('out.{ending}')[0])"));
        let read = folder.anim("read.anim").succeeded();
        assert_eq!(
            (&*read.stdout, &*read.stderr),
            ("{start: 0.5s, end: 1.5s, text: <b>1 & 2</b>\n--> 3}\n", "")
        );
    }
}

#[test]
fn subtitles_lose_their_markup_and_keep_their_words() {
    let folder = Folder::with(
        "for (file in ['a.vtt', 'a.srt', 'empty.srt']) println(load(file).map(it -> it.text))",
    );
    folder.write(
        "a.vtt",
        "WEBVTT\n\n00:00.160 --> 00:02.070 position:0%\n \nhello<00:00:00.480><c> all</c>\n",
    );
    folder.write("a.srt", "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>Café</i> {x}\n");
    folder.write("empty.srt", "");
    let run = folder.anim("scene.anim").succeeded();
    assert_eq!(run.stdout, "[hello all]\n[Café {x}]\n[]\n");
    assert!(
        run.stderr.matches("warning").count() == 1 && run.stderr.contains("`empty.srt` is empty")
    );
}

#[test]
fn a_session_that_began_with_a_sound_is_exported_from_its_first_picture() {
    let folder = Folder::with("");
    let typed = ":step 1s\nshow(Circle { radius: 9 }).x => 9 dur 100ms\n:render %d.png\n";
    common::finish(&mut common::anim(folder.path()), typed).succeeded();
    assert_eq!(folder.names().len(), 1 + 7);
}

#[test]
fn the_sound_of_a_clip_keeps_to_its_frames() {
    if lacks(&PROGRAMS) {
        return;
    }
    let folder = Folder::with("var src = ''; wait(0.5s); show(Video { src: src }).play(0.25s)");
    folder.write(
        "a.wav",
        wave(
            48_000,
            (0..RATE).map(|at| {
                if (24_000..28_800).contains(&at) { 0.6 * (at as f64 * 0.1309).cos() } else { 0.0 }
            }),
        ),
    );
    let clips = [
        ("-i a.wav -pix_fmt yuv420p a.mp4", 36_000),
        ("-itsoffset 0.2 -i a.wav -pix_fmt yuv420p -c:a pcm_s16le late.mkv", 45_600),
        ("-i a.wav -pix_fmt yuv420p -c:a aac a.ts", 36_000),
        ("-i a.wav -pix_fmt yuv420p -c:a flac -live 1 live.mkv", 36_000),
    ];
    for (options, onset) in clips {
        media::numbered_clip(&folder, 30, options);
        let found = onsets(&mixed(
            &folder,
            &format!("--set src=`{}`", options.rsplit(' ').next().unwrap()),
        ));
        // Matroska keeps its times in milliseconds.
        assert!(found.len() == 1 && found[0].abs_diff(onset) <= 50, "{options}: {found:?}");
    }
    folder.anim("render scene.anim -o own.webm --width 64 --set src=`a.mp4`").succeeded();
    let found = onsets(&mixed(&folder, "--set src=`own.webm`"));
    assert!(found.len() == 1 && found[0].abs_diff(48_000) <= 50, "{found:?}");
    folder.write(
        "scene.anim",
        "def v = show(Video { src: 'a.mp4' }); v.play(); v.src => 'a.ts'; v.play()",
    );
    let said = folder.anim("render scene.anim -o out.wav").succeeded().stderr;
    assert!(said.contains("plays `a.mp4`, the `src` that it has at the start"), "{said}");
}
