//! Pictures as cameras and editors save them, and the memory that many of them take.

mod common;

use common::Folder;
use common::nearness::are_near;
use image::codecs::{jpeg::JpegEncoder, png::PngEncoder, webp::WebPEncoder};
use image::{DynamicImage, ImageEncoder, Luma, Rgb, RgbImage};
use moxcms::ColorProfile;

const SHOWS_IT: &str = "Stage { width: 16, height: 16, content: Image { src: 'picture' } }";

fn flat(width: u32, height: u32, color: [u8; 3]) -> DynamicImage {
    RgbImage::from_pixel(width, height, Rgb(color)).into()
}

fn encoded(image: &DynamicImage, format: &str, profile: &[u8]) -> Vec<u8> {
    fn write(image: &DynamicImage, mut encoder: impl ImageEncoder, profile: &[u8]) {
        if !profile.is_empty() {
            encoder.set_icc_profile(profile.into()).unwrap();
        }
        image.write_with_encoder(encoder).unwrap();
    }
    let mut file = Vec::new();
    match format {
        "png" => write(image, PngEncoder::new(&mut file), profile),
        "webp" => write(image, WebPEncoder::new_lossless(&mut file), profile),
        _ => write(image, JpegEncoder::new_with_quality(&mut file, 100), profile),
    }
    file
}

/// The colour in its middle, and the warnings.
fn drawn(file: &[u8]) -> ([u8; 4], String) {
    let folder = Folder::with(SHOWS_IT);
    folder.write("picture", file);
    let said = folder.anim("render scene.anim -o out.png").succeeded().stderr;
    let warnings = said.lines().filter(|line| line.starts_with("warning")).collect();
    (folder.image("out.png").get_pixel(8, 8).0, warnings)
}

/// The answers follow from each space's primaries and curve.
#[test]
fn a_profile_is_honoured_in_every_format() {
    let grey = image::GrayImage::from_pixel(16, 16, Luma([128])).into();
    let cases = [
        (flat(16, 16, [200, 80, 60]), ColorProfile::new_srgb(), [200, 80, 60, 255]),
        (flat(16, 16, [200, 80, 60]), ColorProfile::new_display_p3(), [216, 69, 50, 255]),
        (flat(16, 16, [200, 80, 60]), ColorProfile::new_adobe_rgb(), [229, 79, 56, 255]),
        (grey, ColorProfile::new_gray_with_gamma(1.0), [188, 188, 188, 255]),
    ];
    for (image, profile, expected) in cases {
        for format in ["png", "jpeg", "webp"] {
            let (found, warnings) = drawn(&encoded(&image, format, &profile.encode().unwrap()));
            assert!(are_near(found, expected, 3), "{format}: {found:?} is not {expected:?}");
            assert_eq!(warnings, "");
        }
    }
}

#[test]
fn a_vector_export_embeds_the_converted_colours() {
    let folder = Folder::with(SHOWS_IT);
    let profile = ColorProfile::new_display_p3().encode().unwrap();
    folder.write("picture", encoded(&flat(16, 16, [200, 80, 60]), "jpeg", &profile));
    folder.write("again.anim", SHOWS_IT.replace("Image { src: 'picture'", "Svg { src: 'a.svg'"));
    folder
        .shell("anim render scene.anim --at 0 -o a.svg; anim render again.anim -o a.png")
        .succeeded();
    assert!(are_near(folder.image("a.png").get_pixel(8, 8).0, [216, 69, 50, 255], 3));
}

#[test]
fn a_damaged_profile_warns() {
    let (found, warnings) = drawn(&encoded(&flat(16, 16, [9, 80, 60]), "png", &[7; 200]));
    assert_eq!(found, [9, 80, 60, 255]);
    assert!(warnings.contains("its profile cannot be read"), "{warnings}");
}

#[test]
fn a_jpeg_warns_only_if_it_is_cut_short() {
    let noise = RgbImage::from_fn(64, 64, |x, y| Rgb([(x * 37 + y * y) as u8, (x * y) as u8, 9]));
    let whole = encoded(&noise.into(), "jpeg", &[]);
    for length in [whole.len() / 3, whole.len() - 40] {
        assert!(drawn(&whole[..length]).1.contains("`picture` is cut short"), "{length}");
    }
    // A phone puts a video after the picture.
    assert_eq!(drawn(&[&whole[..], b"ftypmp42"].concat()), (drawn(&whole).0, String::new()));
}

#[cfg(target_os = "linux")]
mod memory {
    use std::process::Stdio;

    use super::{Folder, common, encoded, flat};

    const MOST_MEGABYTES: u64 = 400;

    fn with_copies(script: &str, count: usize, (width, height): (u32, u32)) -> Folder {
        let folder = Folder::with(script);
        folder.write("0.png", encoded(&flat(width, height, [0, 128, 255]), "png", &[]));
        let file = |number: usize| folder.path().join(format!("{number}.png"));
        (1..count).for_each(|number| std::fs::hard_link(file(0), file(number)).unwrap());
        folder
    }

    fn peak_megabytes(folder: &Folder, arguments: &str) -> u64 {
        let mut command = common::anim(folder.path());
        let mut run = command.args(common::words(arguments)).stdout(Stdio::null()).spawn().unwrap();
        let mut peak = 0;
        while run.try_wait().unwrap().is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", run.id())).unwrap();
            let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
            peak = line.map_or(peak, |it| it.trim_end_matches("kB").trim().parse().unwrap());
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        assert!(run.wait().unwrap().success() && peak > 0);
        peak >> 10
    }

    /// All its frames together are 550 MB.
    #[test]
    fn a_flip_book_frees_its_pages() {
        let script = "Stage { width: 1280, height: 720, fps: 30, duration: 5s
            content: Image { src: bind '{round(now / 1f)}.png' } }";
        let folder = with_copies(script, 151, (1280, 720));
        let peak = peak_megabytes(&folder, "render scene.anim -o - --format rgba --jobs 2");
        assert!(peak < MOST_MEGABYTES, "{peak} MB");
    }

    #[test]
    fn photos_that_are_not_seen_take_no_memory() {
        for hidden in ["opacity: if (i == 7) 1 else 0", "x: (i - 7) * 4000", "y: 0"] {
            let script = format!(
                "Stage {{ width: 64, height: 48
                    content: for (i in [0..<300]) Image {{ src: '{{i}}.png', {hidden} }} }}"
            );
            let folder = with_copies(&script, 300, (1600, 1200));
            let peak = peak_megabytes(&folder, "render scene.anim -o out.png");
            assert!(peak < MOST_MEGABYTES / 2, "{hidden}: {peak} MB");
            assert_eq!(folder.image("out.png").get_pixel(9, 9).0, [0, 128, 255, 255]);
        }
    }

    #[test]
    fn a_shadow_does_not_bring_far_photos_into_view() {
        let script = "var photos = for (i in [0..<300]) Image { src: '{i}.png', x: 2000 * i }
            Stage { width: 64, height: 48, content: Group { content: photos, effect: DropShadow {} } }";
        let folder = with_copies(script, 300, (1600, 1200));
        let peak = peak_megabytes(&folder, "render scene.anim -o out.png");
        assert!(peak < MOST_MEGABYTES / 2, "{peak} MB");
    }

    #[test]
    fn a_filter_that_has_no_memory_gives_the_limits_error() {
        let folder =
            Folder::with("Stage { width: 3840, height: 2160, content: Svg { src: 'a.svg' } }");
        folder.write(
            "a.svg",
            "<svg xmlns='http://www.w3.org/2000/svg' width='3840' height='2160'>
             <rect width='3840' height='2160' style='filter: drop-shadow(9px 9px 9px red) blur(2px)'/></svg>",
        );
        folder
            .shell("ulimit -v 280000; exec anim render scene.anim -o out.png")
            .failed_with("MB of memory");
        assert_eq!(folder.names(), ["a.svg", "scene.anim"]);
    }

    #[test]
    fn an_export_takes_only_as_many_threads_as_there_is_memory_for() {
        let folder = Folder::with(
            "var dot = Circle { radius: 99 }; Stage { width: 1920, height: 1080, content: dot }
            dot.x => 900 dur 12f",
        );
        for cap in [600_000, 400_000, 250_000, 150_000] {
            let export = "anim render scene.anim --jobs 8 -o - --format rgba | wc -c";
            let run = folder.shell(&format!("ulimit -v {cap}; {export}"));
            if cap == 600_000 || run.status == Some(0) {
                assert_eq!(run.succeeded().stdout, format!("{}\n", 1920 * 1080 * 4 * 13));
            } else {
                run.failed_with("MB of memory");
            }
        }
    }
}
