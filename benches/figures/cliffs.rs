//! Scenes in which one more thing could make everything slow.

use std::time::{Duration, Instant};

use super::common::Folder;
use super::common::display::Display;
use super::{medians, peak_memory, run};

const RAW: &str = "-o - --format rgba";

pub fn cliffs(folder: &Folder) {
    let swarm = folder.text("swarm.anim");
    println!("| swarm, and | times as long |\n| --- | --- |");
    for (name, nodes) in [
        ("one blended circle", "Circle { radius: 50, fill: red, blendMode: MULTIPLY }"),
        (
            "300 small images",
            "for (i in [1..300]) Image { src: 'dot.png', x: 6 * i, y: bind i + now / 10ms }",
        ),
    ] {
        image::RgbImage::from_pixel(32, 32, [200, 99, 0].into())
            .save(folder.path().join("dot.png"))
            .unwrap();
        folder.write("more.anim", swarm.replace("show(dots,", &format!("show([dots, {nodes}],")));
        let [plain, more] = medians(7, || {
            ["swarm", "more"].map(|it| run(folder, &format!("render {it}.anim {RAW}")))
        });
        println!("| {name} | {:.2} |", more / plain);
    }
    println!("\n| | seconds | at ten times the size | ratio |\n{}|", "| --- ".repeat(4));
    for (name, options, size) in [
        ("layout-bounds", format!("{RAW} --set n=#"), 500),
        ("particles", format!("{RAW} --set n=#"), 20),
        ("along", format!("{RAW} --set n=# --set m=#"), 500),
        ("hidden", "-o out.svg --set n=#".into(), 10),
        ("clock", "-o out.svg --to #".into(), 30),
    ] {
        let command =
            |size: u32| format!("render {name}.anim {}", options.replace('#', &size.to_string()));
        let [small, large] =
            medians(3, || [size, 10 * size].map(|size| run(folder, &command(size))));
        println!("| {name} | {small:.2} | {large:.2} | {:.1} |", large / small);
    }
    for minutes in [1, 10] {
        let peak = peak_memory(folder, &format!("render clock.anim -o out.svg --to {minutes}m"));
        let size = folder.read("out.svg").len() as f64 / 1e6;
        println!("{minutes} minutes of clock take {peak:.0} MB, for a file of {size:.1} MB");
    }
}

/// From the key to the new pixels, at the end of `film`.
pub fn stepping(folder: &Folder) {
    let numbered = "Stage { background: bind rgb(0, 0, round(now / 1f) % 256),";
    folder.write("scene.anim", folder.text("film.anim").replace("Stage {", numbered));
    let display = Display::new(1920, 1080);
    let _player = display.anim(folder, "scene.anim --from 35990f --to 36000f");
    display.shows(4, 4, 36_000 % 256);
    display.xdotool("mousemove 5 5");
    std::thread::sleep(Duration::from_secs(1));
    let mut times = Vec::from_iter((35_800..36_000).rev().map(|frame| {
        std::thread::sleep(Duration::from_millis(20));
        let began = Instant::now();
        display.xdotool("key --delay 0 Left");
        display.shows(4, 4, frame % 256);
        began.elapsed().as_secs_f64() * 1000.0
    }));
    let first = times[0];
    times.sort_by(f64::total_cmp);
    let [middle, worst] = [times[100], times[199]];
    println!(
        "Of 200 steps back, the first takes {first:.0} ms, the median {middle:.0} and the worst {worst:.0}."
    );
}
