//! How long frames take to draw.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use image::imageops::{FilterType, resize};
use image::{Rgb, RgbImage};

use super::common::display::Display;
use super::common::{self, Folder, eventually, project, scripts_in, words};
use super::{WORKLOADS, beside, medians, peer_draws, run, seconds_of};

/// Each lasts 2 s, and comes with the tool that it is compared with.
const FILM_WORKLOADS: [(&str, &str); 6] = [
    ("sparks", "blend2d"),
    ("photos", "skia-python"),
    ("dashes", "skia-python"),
    ("page", "skia-python"),
    ("spotlight", "skia-python"),
    ("frost", "skia-python"),
];
const ONE_CORE: [&str; 3] = ["taskset", "-c", "0"];

/// Two of 4000 × 2667, with noise at several scales.
pub fn make_photos(folder: &Folder) {
    for number in 1..=2_u32 {
        let noise = |x: u32, y: u32| {
            let mixed = (x * 2 + number).wrapping_mul(0x9e37_79b9) ^ y.wrapping_mul(0x85eb_ca6b);
            let [_, bytes @ ..] = (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d).to_le_bytes();
            Rgb(bytes)
        };
        let mut photo = RgbImage::new(4000, 2667);
        for (width, share) in [(8, 1.0), (60, 0.3), (500, 0.15), (2000, 0.06)] {
            let small = RgbImage::from_fn(width, width * 2 / 3, noise);
            let layer = resize(&small, 4000, 2667, FilterType::Triangle);
            for (own, new) in photo.iter_mut().zip(layer.iter()) {
                *own = (f32::from(*own) * (1.0 - share) + f32::from(*new) * share) as u8;
            }
        }
        photo.save(folder.path().join(format!("photo{number}.jpg"))).unwrap();
    }
}

pub fn draw(folder: &Folder) {
    println!(
        "| ms a frame | anim | Blend2D, 1 thread | Blend2D, all cores |\n{}|",
        "| --- ".repeat(4)
    );
    for (name, script, length) in WORKLOADS {
        let frames = f64::from(length * 60);
        let ours = || run(folder, &format!("render {script} -o - --format rgba")) * 1000.0 / frames;
        let theirs = |blend2d| peer_draws(folder, &[], blend2d, name);
        let [ours, one, all] = medians(7, || [ours(), theirs("blend2d"), theirs("blend2d-mt")]);
        println!("| {name} | {ours:.2} | {} | {} |", beside(one, ours), beside(all, ours));
    }
    make_photos(folder);
    println!("\n| ms a frame, on one core | anim | against | |\n{}|", "| --- ".repeat(4));
    for (name, peer) in FILM_WORKLOADS {
        let seconds = |options: &str| {
            let mut command = Command::new(ONE_CORE[0]);
            command.args(&ONE_CORE[1..]).arg(env!("CARGO_BIN_EXE_anim")).current_dir(folder.path());
            seconds_of(
                command.args(words(&format!("render {name}.anim -o - --format rgba {options}"))),
            )
        };
        // The other tools leave out decoding too.
        let ours = || (seconds("") - seconds("--frames 1..1")) * 1000.0 / 119.0;
        let rounds = if name == "frost" { 1 } else { 3 };
        let [ours, theirs] =
            medians(rounds, || [ours(), peer_draws(folder, &ONE_CORE, peer, name)]);
        println!("| {name} | {ours:.2} | {peer} | {} |", beside(theirs, ours));
    }
}

/// Counts the frames that reach a screen of 1920 × 1080, by a spot in the middle whose colour tells the time.
pub fn window(folder: &Folder) {
    const SPOT: &str = "stage.overlay = [stage.overlay, Rect {
        x: stage.width / 2, y: stage.height / 2, anchor: CENTER, width: 6, height: 6
        fill: bind rgb(251, floor(now / 256ms), floor(now / 1ms) % 256) }]";
    make_photos(folder);
    folder.copy_in(&project("examples"));
    // In a file of its own, where no script's names hide the built-in ones.
    folder.write("spot.anim", SPOT);
    println!("| | frames a second | longest wait in ms |\n| --- | --- | --- |");
    let workloads = WORKLOADS.iter().map(|it| it.0).chain(FILM_WORKLOADS.map(|it| it.0));
    let workloads = workloads.map(|name| (name.to_owned(), false));
    let examples = [common::examples(), scripts_in(&project("examples/gallery"))].concat();
    let examples = examples.into_iter().map(|path| {
        let name = path.strip_prefix(project("examples")).unwrap().with_extension("");
        (name.display().to_string(), true)
    });
    let display = Display::new(1920, 1080);
    let screen = display.frame_buffer();
    let spot = || Some(screen.at(960, 540)).filter(|color| color >> 16 == 251);
    display.xdotool("mousemove 5 5");
    for (name, is_example) in workloads.chain(examples) {
        let (file, options) = match &*name {
            "swarm10k" => ("swarm", "--set count=10000"),
            other => (other, ""),
        };
        let text = folder.text(&format!("{file}.anim"));
        let up = if is_example { "../" } else { "" };
        folder.write(&format!("{file}-spot.anim"), format!("{text}\nimport '{up}spot.anim'"));
        let [rate, longest] = medians(if is_example { 1 } else { 3 }, || {
            eventually("the last window is gone", || spot().is_none().then_some(()));
            let _player = display.anim(folder, &format!("{file}-spot.anim {options}"));
            if is_example {
                std::thread::sleep(Duration::from_millis(700));
                display.xdotool("key ctrl+f sleep 0.3 key ctrl+r");
            }
            let mut shown = vec![(eventually("the spot is there", spot), Instant::now())];
            while shown[0].1.elapsed().as_secs() < if is_example { 6 } else { 2 } {
                std::thread::sleep(Duration::from_millis(1));
                let fresh = spot().filter(|color| *color != shown[shown.len() - 1].0);
                shown.extend(fresh.map(|color| (color, Instant::now())));
            }
            let rate = (shown.len() - 1) as f64 / shown[0].1.elapsed().as_secs_f64();
            // A picture that stays to the end is a wait too.
            shown.push((0, Instant::now()));
            let waits = shown.array_windows().map(|[a, b]| (b.1 - a.1).as_secs_f64());
            [rate, waits.fold(0.0, f64::max) * 1000.0]
        });
        println!("| {name} | {rate:.1} | {longest:.0} |");
    }
}

/// The mean, the 99th percentile and the worst, in milliseconds.
pub fn frame_times(animation: &mut anim::Animation, scale: f64, frames: u32) -> [f64; 3] {
    animation.frame(scale).unwrap();
    let mut times = Vec::from_iter((1..=frames).map(|frame| {
        let began = Instant::now();
        animation.seek(common::seconds(f64::from(frame) / 60.0)).unwrap();
        animation.frame(scale).unwrap();
        began.elapsed().as_secs_f64() * 1000.0
    }));
    times.sort_by(f64::total_cmp);
    let count = times.len();
    [times.iter().sum::<f64>() / count as f64, times[count * 99 / 100], times[count - 1]]
}

/// Against ffmpeg's `palettegen` and `paletteuse`, which read the same frames from a file.
pub fn gif(folder: &Folder) {
    make_photos(folder);
    let render = "render photos.anim --fps 50 --to 0.5s";
    folder.anim(&format!("{render} -o frames.rgba --format rgba")).succeeded();
    let raw = "-f rawvideo -video_size 1920x1080 -framerate 50 -pixel_format rgba -i frames.rgba";
    let graph = "split[a][b];[a]palettegen[p];[b][p]paletteuse";
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(words(&format!("-v error -y {raw} -lavfi {graph} ffmpeg.gif")));
    ffmpeg.current_dir(folder.path()).stdin(Stdio::null());
    let times =
        medians(3, || [run(folder, &format!("{render} -o anim.gif")), seconds_of(&mut ffmpeg)]);
    let exact = folder.read("frames.rgba");
    println!("| 25 frames of photos | seconds | MB | PSNR in dB |\n{}|", "| --- ".repeat(4));
    for (name, seconds) in ["anim", "ffmpeg"].into_iter().zip(times) {
        let decode = format!("ffmpeg -v error -i {name}.gif -r 50 -f rawvideo -pix_fmt rgba -");
        let shown = folder.shell(&decode).succeeded().bytes;
        let squares: f64 =
            shown.iter().zip(&exact).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum();
        let psnr = 10.0 * (255.0 * 255.0 * (exact.len() / 4 * 3) as f64 / squares).log10();
        let size = folder.read(&format!("{name}.gif")).len() as f64 / 1e6;
        println!("| {name} | {seconds:.2} | {size:.1} | {psnr:.1} |");
    }
}
