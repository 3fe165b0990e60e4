//! Video clips: the right frame in any order, the right colours, and no way to other files.

mod common;

use anim::Animation;
use common::media::{PROGRAMS, numbered_clip, numbers_in};
use common::{Folder, finish, lacks, seconds};

const FRAMES: usize = 75;

fn scene(file: &str, animation: &str) -> Folder {
    Folder::with(&format!(
        "Stage {{ width: 128, height: 32, fps: 30 }}\nvar clip = show(Video {{ src: '{file}' }})\n{animation}"
    ))
}

fn numbers(folder: &Folder, options: &str) -> Vec<usize> {
    numbers_in(
        &folder.anim(&format!("render scene.anim -o - --format rgba {options}")).succeeded().bytes,
    )
}

fn number_at(animation: &mut Animation, time: f64) -> usize {
    animation.seek(seconds(time)).unwrap();
    numbers_in(animation.frame(1.0).unwrap().rgba())[0]
}

#[test]
fn each_kind_of_file_shows_the_right_frame_in_any_order() {
    if lacks(&PROGRAMS) {
        return;
    }
    let kinds = [
        ("-pix_fmt yuv420p -g 12 -bf 3 -sc_threshold 0", "a.mp4"),
        ("-pix_fmt yuv420p -g 12 -x264-params open-gop=1:scenecut=0:b-adapt=0", "open.mp4"),
        ("-pix_fmt yuv420p -g 12 -x264-params intra-refresh=1:scenecut=0", "refresh.mp4"),
        ("-pix_fmt yuv420p -g 12", "a.webm"),
        ("-pix_fmt yuv420p -g 12 -output_ts_offset 7", "late.mkv"),
        ("-pix_fmt yuv420p -g 12 -c:v libx264", "a.ts"),
        ("-pix_fmt yuv420p -g 12 -c:v libx264", "a.avi"),
        ("-c:v prores_ks", "a.mov"),
        ("-pix_fmt rgba -f apng", "a.png"),
    ];
    for (options, file) in kinds {
        let folder = scene(file, "clip.play()");
        numbered_clip(&folder, FRAMES, &format!("{options} {file}"));
        let expected = Vec::from_iter((0..FRAMES).chain([FRAMES - 1]));
        assert_eq!(numbers(&folder, "--jobs 3"), expected, "{file}");
        let mut animation = Animation::open(folder.path().join("scene.anim")).unwrap();
        for frame in [26, 74, 0, 36, 35, 34, 11, 70, 12, 60, 23, 1] {
            assert_eq!(number_at(&mut animation, (frame as f64 + 0.9) / 30.0), frame, "{file}");
        }
    }
}

#[test]
fn frames_of_uneven_length_are_each_on_for_their_time() {
    if lacks(&PROGRAMS) {
        return;
    }
    let folder = scene("a.mp4", "clip.play()");
    // Frame n comes at n² hundredths of a second.
    let timing = "-vf settb=1/100,setpts=N*N -fps_mode passthrough -enc_time_base 1/100";
    numbered_clip(&folder, 15, &format!("{timing} -pix_fmt yuv420p -g 4 a.mp4"));
    let expected = Vec::from_iter((0..190_usize).map(usize::isqrt));
    assert_eq!(numbers(&folder, "--fps 100 --to 1.9s"), expected);
    assert_eq!(numbers(&folder, "--fps 100 --from 1.2s --to 1.9s"), expected[120..]);
}

#[test]
fn a_clip_that_was_cut_without_encoding_starts_at_its_cut() {
    if lacks(&PROGRAMS) {
        return;
    }
    let folder = scene("cut.mp4", "clip.play()");
    numbered_clip(&folder, FRAMES, "-pix_fmt yuv420p -g 30 -sc_threshold 0 a.mp4");
    folder.shell("ffmpeg -v error -ss 0.5 -i a.mp4 -c copy cut.mp4").succeeded();
    assert_eq!(numbers(&folder, "--to 1s"), Vec::from_iter(15..45));
    assert_eq!(numbers(&folder, "--from 1s --to 1.1s"), [45, 46, 47]);
    // These begin between two keys, with frames that cannot be decoded.
    for file in ["mid.mkv", "mid.ts"] {
        folder
            .shell(&format!("ffmpeg -v error -i a.mp4 -ss 0.2 -c copy -copyinkf {file}"))
            .succeeded();
        folder.write("scene.anim", scene(file, "clip.play()").text("scene.anim"));
        assert_eq!(numbers(&folder, "--to 1.5s"), Vec::from_iter(30..75), "{file}");
        assert_eq!(numbers(&folder, "--frames 35..35"), [65], "{file}");
    }
}

/// How often ffmpeg is started on a file during an export, and the frames of that.
fn counted(folder: &Folder, options: &str) -> (usize, Vec<usize>) {
    let real = common::program("ffmpeg").unwrap();
    folder.write(
        "bin/ffmpeg",
        format!("#!/bin/sh\necho \"$*\" >> starts\nexec {} \"$@\"", real.display()),
    );
    let command = format!(
        "chmod +x bin/ffmpeg; : > starts; PATH=$PWD/bin:$PATH anim render scene.anim -o - --format rgba {options}"
    );
    let frames = numbers_in(&folder.shell(&command).succeeded().bytes);
    (folder.text("starts").matches("a.mp4").count(), frames)
}

#[test]
#[cfg(unix)]
fn playing_decodes_each_frame_once() {
    if lacks(&PROGRAMS) {
        return;
    }
    let with = |animation: &str| {
        let folder = scene("a.mp4", animation);
        numbered_clip(&folder, FRAMES, "-pix_fmt yuv420p -g 10 a.mp4");
        folder
    };
    for options in ["--jobs 8", "--fps 90 --motion-blur 3", "--fps 7"] {
        assert_eq!(counted(&with("clip.play()"), options).0, 1, "{options}");
    }
    let two = with("parallel { clip.play(); show(Video { src: 'a.mp4', opacity: 0.1 }).play(1s) }");
    assert_eq!(counted(&two, "--to 1s"), (2, Vec::from_iter(0..30)));
    let (starts, frames) = counted(&with("clip.play(0s, 2s).repeat(2, true)"), "");
    assert_eq!(frames, Vec::from_iter((0..60).chain((0..=60).rev())));
    assert!(starts <= 3, "going back started {starts} decoders");
}

#[test]
fn colours_and_alpha_are_kept() {
    if lacks(&PROGRAMS) {
        return;
    }
    let converted = |matrix: &str, range: &str| {
        format!("-vf scale=out_color_matrix={matrix}:out_range={range}")
    };
    let kinds = [
        (1280, format!("{} -pix_fmt yuv420p untagged.mp4", converted("bt709", "tv")), 255),
        (64, format!("{} -pix_fmt yuv420p untagged.mp4", converted("bt601", "tv")), 255),
        (64, format!("{} -pix_fmt yuv420p -colorspace bt709 a.mp4", converted("bt709", "tv")), 255),
        (
            64,
            format!("{} -pix_fmt yuvj420p -colorspace bt709 full.mp4", converted("bt709", "pc")),
            255,
        ),
        (
            64,
            format!(
                "{} -pix_fmt yuv420p -color_range pc -colorspace bt709 full.webm",
                converted("bt709", "pc")
            ),
            255,
        ),
        (1280, format!("{} -pix_fmt yuv444p10le deep.mp4", converted("bt709", "tv")), 255),
        (65, "-pix_fmt yuv420p odd.webm".into(), 255),
        (64, "-pix_fmt yuva420p clear.webm".into(), 128),
        (64, "-c:v prores_ks -pix_fmt yuva444p10le clear.mov".into(), 128),
        (64, "-c:v qtrle clear.mov".into(), 128),
    ];
    for (width, options, alpha) in kinds {
        let file = options.rsplit(' ').next().unwrap();
        let folder = Folder::with(&format!(
            "Stage {{ background: transparent, content: Video {{ src: '{file}' }} }}"
        ));
        let color = [220, 60, 30, alpha];
        image::RgbaImage::from_pixel(width, width * 3 / 4 + width % 2, color.into())
            .save(folder.path().join("in.png"))
            .unwrap();
        folder.shell(&format!("ffmpeg -v error -i in.png {options}")).succeeded();
        folder.anim("render scene.anim -o out.png").succeeded();
        let found = folder.image("out.png").get_pixel(20, 20).0;
        assert!(found.iter().zip(color).all(|(a, b)| a.abs_diff(b) <= 4), "{options}: {found:?}");
    }
}

#[test]
fn a_clip_is_turned_upright_and_its_pixels_made_square() {
    if lacks(&PROGRAMS) {
        return;
    }
    let folder = scene("a.mp4", "");
    numbered_clip(&folder, 2, "-vf transpose=clock,setsar=1/2 -pix_fmt yuv420p a.mp4");
    // The matrix of the track, as a phone that is held on its side writes it.
    let mut bytes = folder.read("a.mp4");
    let matrix = bytes.windows(4).position(|it| it == b"tkhd").unwrap() + 44;
    let turned = [0, -0x10000, 0, 0x10000, 0].map(i32::to_be_bytes).concat();
    bytes[matrix..][..20].copy_from_slice(&turned);
    folder.write("a.mp4", bytes);
    let sampled = folder.anim("sample scene.anim --at 0 clip.width clip.height").succeeded().stdout;
    assert_eq!(sampled.lines().nth(1), Some("0,128,16"));
    folder.write("scene.anim", "Stage { width: 128, height: 32, content: Video { src: 'a.mp4', time: 1s, width: 128, height: 32 } }");
    assert_eq!(numbers(&folder, ""), [1]);
}

#[test]
fn a_playlist_under_any_name_reads_no_other_file() {
    if lacks(&PROGRAMS) {
        return;
    }
    let outside = Folder::with("");
    outside
        .shell("ffmpeg -v error -f lavfi -i testsrc=d=1 -f lavfi -i sine=d=1 secret.ts")
        .succeeded();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let targets = [
        outside.path().join("secret.ts").display().to_string(),
        "beside.ts".into(),
        format!("http://{}/a.ts", listener.local_addr().unwrap()),
    ];
    for target in targets {
        let lists = [
            format!(
                "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:1,\n{target}\n#EXT-X-ENDLIST\n"
            ),
            format!("ffconcat version 1.0\nfile '{target}'\n"),
        ];
        for (list, name) in
            lists.iter().flat_map(|list| ["a.mp4", "a.m3u8"].map(|name| (list, name)))
        {
            for class in ["Video", "Sound"] {
                let folder = Folder::with(&format!("\n{class} {{ src: '{name}' }}.play()"));
                folder.write("beside.ts", outside.read("secret.ts"));
                folder.write(name, list);
                folder.anim("render scene.anim -o out.wav").failed_with("scene.anim:2:");
            }
        }
    }
    assert!(listener.accept().is_err());
}

#[test]
fn a_name_is_only_a_name() {
    if lacks(&PROGRAMS) {
        return;
    }
    let name = "-i concat:a %d|b.mp4";
    let folder = scene(name, "clip.time = 1s");
    numbered_clip(&folder, 5, "-pix_fmt yuv420p a.mp4");
    folder.write(name, folder.read("a.mp4"));
    assert_eq!(numbers(&folder, ""), [4]);
}

#[test]
fn a_damaged_clip_or_a_missing_ffmpeg_is_an_error_at_its_line() {
    if lacks(&PROGRAMS) {
        return;
    }
    for (options, file) in
        [("-movflags +faststart", "a.mp4"), ("", "a.mp4"), ("", "a.webm"), ("", "a.gif")]
    {
        let folder = scene(file, "clip.play()");
        numbered_clip(&folder, FRAMES, &format!("-pix_fmt yuv420p {options} {file}"));
        let without_ffmpeg =
            finish(common::anim(folder.path()).env("PATH", "").args(["check", "scene.anim"]), "");
        match file {
            "a.gif" => drop(without_ffmpeg.succeeded()),
            _ => drop(without_ffmpeg.failed_with("scene.anim:2:").failed_with("not installed")),
        }
        let whole = folder.read(file);
        folder.write(file, &whole[..whole.len() * 3 / 4]);
        folder
            .anim("render scene.anim -o out.apng")
            .failed_with("scene.anim:2:")
            .failed_with("damaged");
        assert!(!folder.names().contains(&"out.apng".into()));
    }
}

#[test]
#[cfg(unix)]
fn a_file_may_be_larger_than_other_files() {
    if lacks(&PROGRAMS) {
        return;
    }
    let folder = scene("a.mp4", "clip.time = 1s");
    numbered_clip(&folder, 5, "-pix_fmt yuv420p a.mp4");
    let padding: u32 = 300 << 20;
    let bytes = [&folder.read("a.mp4")[..], &padding.to_be_bytes(), b"free"].concat();
    folder.write("a.mp4", &bytes);
    let file = std::fs::File::options().write(true).open(folder.path().join("a.mp4")).unwrap();
    file.set_len(bytes.len() as u64 - 8 + u64::from(padding)).unwrap();
    assert_eq!(numbers(&folder, ""), [4]);
}
