//! Exports, read back with other decoders.

mod common;

use std::io::Cursor;

use common::{Folder, anim, eventually, lacks, media, words};

const MOVING: &str = "var dot = Circle { x: 10, y: 16, radius: 6, fill: red }
    var paper = white
    Stage { width: 64, height: 32, fps: 30, background: paper, content: dot }\n";
const LOOP: &str = "(dot.x => 54 tween LINEAR dur 0.5s).repeat(INFINITY, true)";
const FRAME_BYTES: usize = 64 * 32 * 4;

fn scene(animation: &str) -> Folder {
    Folder::with(&format!("{MOVING}{animation}"))
}

fn raw_frames(folder: &Folder, options: &str) -> Vec<Vec<u8>> {
    folder
        .anim(&format!("render scene.anim -o - --format rgba {options}"))
        .succeeded()
        .bytes
        .chunks(FRAME_BYTES)
        .map(Vec::from)
        .collect()
}

fn pixel(frame: &[u8], x: usize, y: usize) -> [u8; 4] {
    frame.as_chunks().0[y * 64 + x]
}

/// Each frame as a viewer shows it, with its delay and the width of what it stores.
fn gif_frames(bytes: &[u8]) -> Vec<(Vec<u8>, u16, u16)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(bytes).unwrap();
    let width = usize::from(decoder.width());
    let mut frames = Vec::new();
    let mut canvas = vec![[0; 4]; width * usize::from(decoder.height())];
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let place = |index: usize| {
            (usize::from(frame.top) + index / usize::from(frame.width)) * width
                + usize::from(frame.left)
                + index % usize::from(frame.width)
        };
        let stored = frame.buffer.as_chunks::<4>().0;
        stored
            .iter()
            .enumerate()
            .filter(|(_, pixel)| pixel[3] > 0)
            .for_each(|(index, pixel)| canvas[place(index)] = *pixel);
        frames.push((canvas.as_flattened().to_vec(), frame.delay, frame.width));
        if frame.dispose == gif::DisposalMethod::Background {
            (0..stored.len()).for_each(|index| canvas[place(index)] = [0; 4]);
        }
    }
    frames
}

fn decoded(folder: &Folder, file: &str) -> Vec<u8> {
    // ffmpeg's own VP9 decoder drops alpha.
    let decoder = if file.ends_with("webm") { "-c:v libvpx-vp9" } else { "" };
    folder.shell(&format!("ffmpeg -v error {decoder} -i 'file:{file}' -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgba -")).succeeded().bytes
}

#[track_caller]
fn assert_near(found: [u8; 4], expected: [u8; 4]) {
    assert!(
        found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 3),
        "{found:?} is not {expected:?}"
    );
}

#[test]
fn a_scene_that_rests_has_one_more_frame_for_its_end_state() {
    let folder = scene(
        "after (0.1s) { dot.x => 20 }\nafter (0.1s) { dot.x => 30 }\nafter (0.1s) { dot.x => 50 }",
    );
    let frames = raw_frames(&folder, "");
    assert_eq!(frames.len(), 10);
    assert_eq!(
        [pixel(&frames[8], 50, 16), pixel(&frames[9], 50, 16)],
        [[255; 4], [255, 0, 0, 255]]
    );
    assert_eq!(raw_frames(&folder, "--to 0.3s").len(), 9);
    assert_eq!(
        raw_frames(&folder, "--from 0.2s --hold 0.1s"),
        [&frames[6..], &[frames[9].clone(), frames[9].clone(), frames[9].clone()]].concat()
    );
    assert_eq!(raw_frames(&folder, "--fps 29.97").len(), 10);
}

#[test]
fn an_endless_loop_exports_one_seamless_period() {
    let folder = scene(LOOP);
    let period = raw_frames(&folder, "");
    let longer = raw_frames(&folder, "--to 2s");
    assert_eq!(period.len(), 30);
    assert_eq!([&period[..], &period[..]].concat(), longer);
    assert!(
        folder
            .anim("render scene.anim -o loop.apng")
            .succeeded()
            .stderr
            .contains("one seamless period of 1s")
    );

    let two_loops = scene(&format!(
        "wait(0.2s)\nparallel {{ {LOOP}; (dot.y => 20 dur 1.5s).repeat(INFINITY) }}"
    ));
    assert_eq!(raw_frames(&two_loops, ""), raw_frames(&two_loops, "--from 3.2s --to 6.2s"));
    scene("(dot.x => 50 dur 301s).repeat(INFINITY)")
        .anim("render scene.anim -o long.gif")
        .failed_with("--to");
}

#[test]
fn a_period_is_only_claimed_if_the_picture_repeats() {
    let every_half_second = |action: &str| {
        scene(&format!(
            "Timeline {{ repeatCount: INFINITY, keyFrames: at (0.5s) {{ trigger {{ {action} }} }} }}"
        ))
    };
    assert_eq!(raw_frames(&every_half_second("dot.visible = not dot.visible"), "").len(), 30);
    every_half_second("dot.x += 1").anim("render scene.anim -o drift.gif").failed_with("--to");
    scene(&format!("dot.y = bind now.seconds\n{LOOP}"))
        .anim("render scene.anim -o drift.gif")
        .failed_with("--to");
    assert_eq!(raw_frames(&scene(&format!("dot.y => 9 dur 2s\n{LOOP}")), "--from 0").len(), 90);
}

#[test]
fn jobs_and_chunks_give_the_same_pixels() {
    let folder = scene(&format!(
        "at (0.4s) {{ trigger {{ dot.fill = hsl(random(0, 360), 1, 0.5) }} }}\ndot.effect = Blur {{ radius: 1 }}\n{LOOP}"
    ));
    let options = "--to 1s --motion-blur 3";
    let whole = raw_frames(&folder, &format!("{options} --jobs 1"));
    assert_eq!(whole, raw_frames(&folder, &format!("{options} --jobs 4")));
    assert_eq!(
        whole,
        ["0..<7", "7..19", "20..999"]
            .map(|chunk| raw_frames(&folder, &format!("{options} --frames {chunk}")))
            .concat()
    );
    folder
        .anim(&format!("render scene.anim {options} -o frames/%04d.png --frames 28..29"))
        .succeeded();
    assert_eq!(folder.image("frames/0029.png").into_raw(), whole[29]);
    assert_eq!(folder.path().join("frames").read_dir().unwrap().count(), 2);
}

#[test]
fn motion_blur_averages_moments_within_a_frame() {
    let folder = Folder::with(
        "var bar = Rect { width: 8, height: 32 }\nStage { width: 64, height: 32, fps: 1, content: bar }\nbar.x => 64 tween LINEAR dur 1s",
    );
    let frame = &raw_frames(&folder, "--at 0s --motion-blur 4")[0];
    assert_eq!([4, 28, 36].map(|x| pixel(frame, x, 5)[0]), [191, 191, 255]);
}

#[test]
fn a_contact_sheet_shows_the_start_and_the_end() {
    let folder = scene("dot.fill => blue dur 1s");
    folder.anim("render scene.anim -o sheet.png --sheet 4").succeeded();
    let sheet = folder.image("sheet.png");
    assert_eq!(
        [sheet.get_pixel(74, 112).0, sheet.get_pixel(486, 346).0],
        [[255, 0, 0, 255], [0, 0, 255, 255]]
    );
}

#[test]
fn gif_delays_add_up_and_none_is_too_short() {
    for fps in [24, 30, 50, 60] {
        let folder = scene(LOOP);
        folder.anim(&format!("render scene.anim -o loop.gif --fps {fps}")).succeeded();
        let frames = gif_frames(&folder.read("loop.gif"));
        assert_eq!(frames.iter().map(|(_, delay, _)| delay).sum::<u16>(), 100, "at {fps} fps");
        assert!(frames.iter().all(|(_, delay, _)| *delay >= 2));
        assert!(frames[1..].iter().all(|(.., width)| *width < 20), "only the change is stored");
    }
}

#[test]
fn a_dot_on_a_transparent_gif_leaves_no_trail() {
    let folder = scene(LOOP);
    folder.anim("render scene.anim -o dot.gif --set paper=transparent").succeeded();
    let frames = gif_frames(&folder.read("dot.gif"));
    let exact = raw_frames(&folder, "--set paper=transparent");
    assert_eq!(frames.len(), 30);
    for ((shown, ..), exact) in frames.iter().zip(exact) {
        let expected = exact
            .as_chunks::<4>()
            .0
            .iter()
            .flat_map(|pixel| if pixel[3] >= 128 { [255, 0, 0, 255] } else { [0; 4] });
        assert_eq!(*shown, expected.collect::<Vec<u8>>());
    }
}

#[test]
fn a_gif_keeps_flat_colours_exact_and_still_parts_still() {
    let folder = Folder::with(
        "var box = Rect { y: 10, width: 30, height: 30, fill: #123457 }
         var wash = LinearGradient { start: (0, 0), end: (300, 150), stops: [red, gold, green, blue, black] }
         Stage { width: 300, height: 150, fps: 10, background: wash, content: [Rect { x: 100, y: 100, width: 6, height: 6, fill: #fe0102 }, box] }
         box => { x: 250, fill: #abcdef } tween LINEAR dur 1s",
    );
    folder.anim("render scene.anim -o wash.gif").succeeded();
    let frames = gif_frames(&folder.read("wash.gif"));
    let exact = folder.anim("render scene.anim -o - --format rgba").succeeded().bytes;
    for (index, ((shown, ..), exact)) in frames.iter().zip(exact.chunks(300 * 150 * 4)).enumerate()
    {
        let at = |frame: &[u8], x: usize, y: usize| frame.as_chunks::<4>().0[y * 300 + x];
        assert_eq!(
            [at(shown, 25 * index + 15, 25), at(shown, 103, 103)],
            [at(exact, 25 * index + 15, 25), [254, 1, 2, 255]]
        );
        assert_eq!(shown[300 * 50 * 4..], frames[0].0[300 * 50 * 4..]);
        assert!(shown.iter().zip(exact).all(|(a, b)| a.abs_diff(*b) <= 12));
    }
}

#[test]
fn apng_is_lossless_with_straight_alpha() {
    let folder = scene(&format!("dot.fill = #ff000080\n{LOOP}"));
    folder.anim("render scene.anim -o dot.apng --set paper=transparent").succeeded();
    folder.anim("render scene.anim -o dot.png --at 0s --set paper=transparent").succeeded();
    assert_eq!(folder.image("dot.png").get_pixel(10, 16).0, [255, 0, 0, 128]);
    let decoder = image::codecs::png::PngDecoder::new(Cursor::new(folder.read("dot.apng")))
        .unwrap()
        .apng()
        .unwrap();
    let frames = image::AnimationDecoder::into_frames(decoder).collect_frames().unwrap();
    assert_eq!(frames[0].delay().numer_denom_ms(), (100, 3));
    assert_eq!(
        frames.into_iter().map(|frame| frame.into_buffer().into_raw()).collect::<Vec<_>>(),
        raw_frames(&folder, "--set paper=transparent")
    );
}

#[test]
fn mp4_is_tagged_bt709_and_padded_to_even_sides() {
    if lacks(&["ffmpeg", "ffprobe"]) {
        return;
    }
    let folder = Folder::with(
        "Stage { width: 101, height: 101, fps: 30, background: #008800, duration: 1s }",
    );
    for name in ["-a.mp4", "a:b.mp4"] {
        assert!(
            folder
                .anim(&format!("render scene.anim -o {name}"))
                .succeeded()
                .stderr
                .contains("padded to 102×102")
        );
        let probe = format!(
            "ffprobe -v error -of csv=p=0 -show_entries stream=codec_name,width,height,pix_fmt,color_range,color_space,color_transfer,color_primaries,nb_frames 'file:{name}'"
        );
        assert_eq!(
            folder.shell(&probe).succeeded().stdout.trim(),
            "h264,102,102,yuv420p,tv,bt709,bt709,bt709,30"
        );
        assert_near(decoded(&folder, name).as_chunks().0[102 * 102 - 1], [0, 136, 0, 255]);
    }
}

#[test]
fn mp4_frames_follow_a_change_from_band_to_band() {
    if lacks(&["ffmpeg"]) {
        return;
    }
    let folder = Folder::with(
        "var bar = Rect { width: 64, height: 9 }\nStage { width: 64, height: 201, content: bar }\nbar.y => 192 tween LINEAR dur 24f",
    );
    folder.anim("render scene.anim -o fall.mp4 --jobs 3 --quality 100").succeeded();
    let frames = decoded(&folder, "fall.mp4");
    for (index, frame) in frames.chunks(64 * 202 * 4).enumerate() {
        let dark: Vec<usize> = (0..201).filter(|&y| pixel(frame, 30, y)[1] < 128).collect();
        assert_eq!(dark, (8 * index..8 * index + 9).collect::<Vec<_>>());
    }
    assert_eq!(frames.len(), 25 * 64 * 202 * 4);
}

#[test]
fn webm_and_mov_keep_straight_alpha() {
    if lacks(&["ffmpeg"]) {
        return;
    }
    let folder = Folder::with(
        "Stage { width: 64, height: 33, background: transparent, duration: 3f, content: Rect { width: 32, height: 33, fill: #ff000080 } }",
    );
    for name in ["clear.webm", "clear.mov"] {
        folder.anim(&format!("render scene.anim -o {name}")).succeeded();
        let frames = decoded(&folder, name);
        assert_eq!(frames.len(), 3 * 64 * 33 * 4);
        assert_near(pixel(&frames, 12, 16), [255, 0, 0, 128]);
        assert!(pixel(&frames, 56, 16)[3] <= 1);
    }
}

#[test]
fn quality_trades_size() {
    if lacks(&["ffmpeg"]) {
        return;
    }
    let folder = scene(LOOP);
    let size = |quality: &str| {
        folder
            .anim(&format!("render scene.anim --scale 4 -o - --format mp4 --quality {quality}"))
            .succeeded()
            .bytes
            .len()
    };
    assert!(size("low") < size("best"));
}

#[test]
fn the_documented_recipe_for_many_machines_joins_up() {
    if lacks(&["ffmpeg", "parallel"]) {
        return;
    }
    let manual = std::fs::read_to_string(common::project("docs/export.md")).unwrap();
    let recipe = manual
        .split("```sh\n")
        .filter_map(|block| block.split_once("```"))
        .find(|(code, _)| code.contains("parallel "))
        .unwrap()
        .0;
    let folder = Folder::with("");
    folder.write(
        "film.anim",
        format!(
            "{}at (25s) {{ Sound {{ src: 'a.wav' }}.play() }}; at (0s) {{ dot.x => 54 tween LINEAR dur 40s }}",
            MOVING.replace("fps: 30", "fps: 30, duration: 40s")
        ),
    );
    folder
        .write("a.wav", media::wave(48_000, (0..4800).map(|at| 0.6 * (at as f64 * 0.1309).cos())));
    folder.shell(&format!("export PARALLEL_HOME=$PWD\n{recipe}")).succeeded();
    let onsets = media::onsets(&media::heard(&folder, "film.mp4"));
    assert!(onsets.len() == 1 && onsets[0].abs_diff(25 * media::RATE) <= 2, "{onsets:?}");
    let starts = "ffprobe -v error -show_entries stream=start_time -of csv=p=0 film.mp4";
    assert_eq!(folder.shell(starts).succeeded().stdout, "0.000000\n0.000000\n");
    folder.anim("render film.anim --part 1/300 -o short.mp4").succeeded();
    let length = "ffprobe -v error -show_entries format=duration -of csv=p=0 short.mp4";
    assert_eq!(folder.shell(length).succeeded().stdout, "0.133333\n");
    let film = decoded(&folder, "film.mp4");
    assert_eq!(film.len(), 1200 * FRAME_BYTES);
    for (frame, x) in [(0, 10), (299, 21), (300, 21), (900, 43), (1199, 54)] {
        assert!(pixel(&film[frame * FRAME_BYTES..], x, 16)[1] < 60, "frame {frame}");
    }
}

const FORMATS: [&str; 4] = ["old.gif", "old.apng", "old.mp4", "%d.png"];

/// An earlier `0.png` stands for the numbered frames.
fn with_earlier_files(animation: &str) -> (Folder, impl Fn(&Folder)) {
    let folder = scene(animation);
    FORMATS.iter().for_each(|name| folder.write(&name.replace("%d", "0"), "earlier"));
    let before = folder.names();
    (folder, move |folder: &Folder| {
        assert_eq!(folder.names(), before);
        FORMATS
            .iter()
            .for_each(|name| assert_eq!(folder.text(&name.replace("%d", "0")), "earlier"));
    })
}

#[test]
fn a_script_error_leaves_earlier_files_untouched() {
    if lacks(&["ffmpeg"]) {
        return;
    }
    let (folder, assert_untouched) = with_earlier_files("dot.x => 50 dur 1s\ntrigger { [][0] }");
    for name in FORMATS.into_iter().chain(["new/deep/%d.png"]) {
        folder.anim(&format!("render scene.anim --to 2s -o {name}")).failed_with("out of range");
        assert_untouched(&folder);
    }
}

#[test]
#[cfg(unix)]
fn a_full_disk_leaves_earlier_files_untouched() {
    if lacks(&["ffmpeg"]) {
        return;
    }
    let (folder, assert_untouched) = with_earlier_files(LOOP);
    for name in FORMATS {
        // A limit on file size fails a write as a full disk does.
        let run = folder.shell(&format!(
            "trap '' XFSZ; ulimit -f 1; anim render scene.anim --scale 8 -o {name}"
        ));
        run.failed_with(if name == "old.mp4" { "`ffmpeg` failed" } else { "cannot write" });
        assert_untouched(&folder);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_interrupt_leaves_no_file_and_no_process() {
    if lacks(&["ffmpeg"]) {
        return;
    }
    let (folder, assert_untouched) = with_earlier_files(LOOP);
    for name in FORMATS {
        let mut export = anim(folder.path())
            .args(words(&format!("render scene.anim --to 100h -o {name}")))
            .spawn()
            .unwrap();
        let draft = eventually("a draft exists", || {
            folder.names().into_iter().find(|name| name.starts_with(".anim-"))
        });
        folder.shell(&format!("kill -INT {}", export.id())).succeeded();
        assert_eq!(export.wait().unwrap().code(), Some(130));
        assert_untouched(&folder);
        let commands = std::fs::read_dir("/proc")
            .unwrap()
            .filter_map(|process| std::fs::read(process.ok()?.path().join("cmdline")).ok());
        assert!(
            commands.into_iter().all(|command| !String::from_utf8_lossy(&command).contains(&draft))
        );
    }
}

#[test]
#[cfg(unix)]
fn a_missing_or_failing_ffmpeg_is_explained() {
    let folder = scene(LOOP);
    let render = || {
        common::finish(
            anim(folder.path())
                .args(words("render scene.anim -o out.mp4"))
                .env("PATH", folder.path()),
            "",
        )
    };
    render().failed_with("apt install ffmpeg");
    folder
        .shell("printf '#!/bin/sh\\necho Unknown encoder >&2; exit 3' > ffmpeg; chmod +x ffmpeg")
        .succeeded();
    render().failed_with("| Unknown encoder");
    assert_eq!(folder.names(), ["ffmpeg", "scene.anim"]);
}

#[test]
#[cfg(unix)]
fn an_ffmpeg_that_runs_out_of_memory_gets_advice() {
    let folder = scene(LOOP);
    folder
        .write("bin/ffmpeg", "#!/bin/sh\necho 'x264 [error]: malloc of size 9 failed' >&2; exit 1");
    folder
        .shell("chmod +x bin/ffmpeg; PATH=$PWD/bin:$PATH anim render scene.anim -o out.mp4")
        .failed_with("over the limit of memory");
    assert_eq!(folder.names(), ["bin", "scene.anim"]);
}

#[test]
#[cfg(unix)]
fn an_ffmpeg_without_libx264_uses_libopenh264_or_gets_advice() {
    let folder = scene(LOOP);
    // It has the encoders in `$ENCODERS`, and writes its arguments in place of a video.
    folder.write(
        "bin/ffmpeg",
        r#"#!/bin/sh
        for last; do :; done
        for name in $ENCODERS; do
            case "$*" in
                *-encoders*) echo " V....D $name  an encoder" ;;
                *"-c:v $name "*) cat > /dev/null; echo "$*" > "${last#file:}"; exit ;;
            esac
        done
        [ "$last" = -encoders ] || { echo "Unknown encoder" >&2; exit 1; }"#,
    );
    let render = |encoders: &str, file: &str| {
        folder.shell(&format!(
            "chmod +x bin/ffmpeg; ENCODERS='{encoders}' PATH=$PWD/bin:$PATH anim render scene.anim -o {file}"
        ))
    };
    render("mpeg4", "out.mp4").failed_with("neither libx264 nor libopenh264; install a full build");
    render("mpeg4", "out.webm").failed_with("has no libvpx-vp9; install a full build");
    assert_eq!(folder.names(), ["bin", "scene.anim"]);
    let said = render("libopenh264", "out.mp4").succeeded().stderr;
    assert!(said.contains("so libopenh264 is used"), "{said}");
    assert!(folder.text("out.mp4").contains("-c:v libopenh264 -qmin 18 -qmax 18"));
    assert!(!render("libopenh264 libx264", "out.mp4").succeeded().stderr.contains("libopenh264"));
    assert!(folder.text("out.mp4").contains("-c:v libx264"));
}

#[test]
#[cfg(unix)]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = scene(
        "at (1s) { trigger { println(now) } }\nTimeline { repeatCount: INFINITY, keyFrames: at (1s) { trigger { println(now) } } }",
    );
    for command in [
        "render scene.anim -o - --format rgba --to 0.9s --scale 8",
        "run scene.anim --headless --until 100h",
        "sample scene.anim --every 1ms --until 0.99s '[1..999]'",
    ] {
        assert_eq!(folder.shell(&format!("anim {command} | head -c 1")).succeeded().stderr, "");
    }
}

#[test]
fn a_gif_of_many_colours_is_near_them_and_the_same_with_any_jobs() {
    let folder = Folder::with(
        "var down = LinearGradient { start: (0, 0), end: (0, 300), stops: [black, lime] }
         var across = LinearGradient { start: (0, 0), end: (500, 0), stops: [red, blue] }
         var sheet = Rect { width: 500, height: 300, fill: across, blendMode: ADD }
         Stage { width: 500, height: 300, fps: 2, background: down, content: [sheet, Rect { x: 9, y: 9, width: 6, height: 6, fill: #fe0102 }] }
         sheet.opacity => 0.9 tween LINEAR dur 0.5s",
    );
    folder.anim("render scene.anim -o one.gif --jobs 1").succeeded();
    folder.anim("render scene.anim -o three.gif --jobs 3").succeeded();
    assert!(folder.read("one.gif") == folder.read("three.gif"));
    let exact = folder.anim("render scene.anim -o - --format rgba").succeeded().bytes;
    let frames = gif_frames(&folder.read("one.gif"));
    assert_eq!(frames.len(), 2);
    for ((shown, ..), exact) in frames.iter().zip(exact.chunks(500 * 300 * 4)) {
        assert_eq!(shown.as_chunks::<4>().0[11 * 500 + 11], [254, 1, 2, 255]);
        assert!(shown.iter().zip(exact).all(|(a, b)| a.abs_diff(*b) <= 20));
    }
}
