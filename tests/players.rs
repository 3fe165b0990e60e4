//! Vector exports, played in Chromium as SVG, in lottie-web and in ThorVG, beside `anim`'s own frames.
//! It needs `npm ci` in `tests/javascript`. `--nocapture` shows the scores, and `KEEP_SHOTS=1` keeps the pictures.

mod common;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::{Folder, files_below, finish, lacks, program, project};
use image::RgbaImage;
use serde_json::{Value, json};

const LEAST_PSNR: f64 = 30.0;
const PLAYERS: [(&str, &str); 3] = [("svg", "svg"), ("lottie-web", "json"), ("thorvg", "json")];
/// Sevenths of a frame are times that the export has not looked at.
const PARTS: u64 = 7;
/// What players need, and version 1.0 of the specification does not list.
const BEYOND_THE_SPECIFICATION: [&str; 6] = ["'v'", "'st'", "'td'", "'hasMask'", "'inv'", "'x'"];

fn cannot_play() -> bool {
    common::lacks_node_packages() || lacks(&["chromium"])
}

fn play(folder: &Folder, jobs: Vec<Value>) {
    folder.write("jobs.json", Value::from(jobs).to_string());
    let mut node = Command::new("node");
    node.current_dir(folder.path()).arg(project("tests/javascript/play.js"));
    let played = finish(node.arg(program("chromium").unwrap()).arg("jobs.json"), "").succeeded();
    let is_needed = |line: &&str| {
        line.starts_with("warning")
            && BEYOND_THE_SPECIFICATION.iter().any(|name| line.ends_with(name))
    };
    let objections: Vec<&str> =
        played.stdout.lines().filter(|line| !is_needed(line)).take(20).collect();
    assert!(objections.is_empty(), "{objections:#?}");
}

/// Over white, as a page shows them.
fn psnr(a: &RgbaImage, b: &RgbaImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    let shown = |value: u8, alpha: u8| (255 - value as i64) * alpha as i64 / 255;
    let mut squares = 0;
    for (a, b) in a.as_chunks::<4>().0.iter().zip(b.as_chunks::<4>().0) {
        let miss = |channel: usize| shown(a[channel], a[3]) - shown(b[channel], b[3]);
        let red = miss(0);
        let green = miss(1);
        let blue = miss(2);
        squares += red * red + green * green + blue * blue;
    }
    10.0 * (255.0f64.powi(2) * 3.0 * f64::from(a.width() * a.height()) / squares as f64).log10()
}

/// The script without the effects and blend modes that the warnings name.
fn without_what_was_warned_of(script: &str, warnings: &str) -> String {
    let mut script = script.to_owned();
    if warnings.contains("Lottie has no shadows") || warnings.contains("Lottie has no blur") {
        let harmless = |rest: &str| {
            let (Some((class, _)), Some((_, after))) = (rest.split_once('{'), rest.split_once('}'))
            else {
                panic!("an effect that is not written out");
            };
            format!(
                "effect:{class}{{ {} }}{after}",
                if class.contains("Blur") { "radius: 0" } else { "color: transparent" }
            )
        };
        let mut parts = script.split("effect:");
        script = parts.next().unwrap().to_owned() + &parts.map(harmless).collect::<String>();
    }
    if warnings.contains("Lottie has no blend modes") {
        script = script.replace("blendMode: ", "blendMode: if (true) NORMAL else ");
    }
    script
}

/// Exports a script, draws its own frames, and gives the players' jobs.
fn prepare(folder: &Folder, name: &str) -> Vec<Value> {
    let export =
        |ending| folder.anim(&format!("render {name}.anim -o {name}.{ending}")).succeeded().stderr;
    let lottie_warnings = export("json");
    let svg_warnings = export("svg");
    assert!(!svg_warnings.contains("warning"), "{svg_warnings}");
    let script = folder.text(&format!("{name}.anim"));
    let reduced = without_what_was_warned_of(&script, &lottie_warnings);
    let for_lottie = if reduced == script { name.into() } else { format!("{name}-reduced") };
    folder.write(&format!("{for_lottie}.anim"), reduced);
    let model = |ending| if ending == "json" { &for_lottie } else { name };
    let lottie: Value = serde_json::from_slice(&folder.read(&format!("{name}.json"))).unwrap();
    let last = lottie["op"].as_u64().unwrap() - 1;
    let fps = lottie["fr"].as_u64().unwrap();
    let times = [(9, 0), (27, 3), (44, 0), (61, 5), (82, 0), (100, 0)]
        .map(|(percent, parts)| (last * percent / 100 * PARTS + parts).min(last * PARTS));
    for (time, model) in
        BTreeSet::from_iter(times.iter().flat_map(|time| [(time, name), (time, &for_lottie)]))
    {
        let frames = format!("--hold 1f --fps {} --frames {time}..{time}", fps * PARTS);
        folder.anim(&format!("render {model}.anim -o {model}/%d.png {frames}")).succeeded();
    }
    let job = |(player, ending): (&str, &'static str)| {
        let shots = times.map(|time| {
            json!({
                "frame": time as f64 / PARTS as f64,
                "path": format!("{name}-{player}-shots/{time}.png"),
                "expected": format!("{}/{time}.png", model(ending)),
            })
        });
        json!({ "file": format!("{name}.{ending}"), "player": player, "width": lottie["w"], "height": lottie["h"], "fps": fps, "shots": shots })
    };
    PLAYERS.map(job).into()
}

fn compare(scripts: &Path, leave_out: &[&str]) {
    let folder = Folder::with("");
    folder.copy_in(scripts);
    folder.copy_in(&project("tests/cases/scene/parts"));
    let name = |path: PathBuf| path.file_stem().unwrap().to_str().unwrap().to_owned();
    let names = files_below(scripts, ".anim")
        .into_iter()
        .map(name)
        .filter(|name| !leave_out.contains(&&**name));
    let jobs: Vec<Value> = names.flat_map(|name| prepare(&folder, &name)).collect();
    play(&folder, jobs.clone());
    let mut too_low = Vec::new();
    for job in &jobs {
        let image = |path: &Value| folder.image(path.as_str().unwrap());
        let shots = job["shots"].as_array().unwrap();
        let scores: Vec<f64> = shots
            .iter()
            .map(|shot| psnr(&image(&shot["path"]), &image(&shot["expected"])))
            .collect();
        let line = format!("{} in {}: {scores:.1?} dB", job["file"], job["player"]);
        println!("{line}");
        too_low.extend(scores.iter().any(|score| *score <= LEAST_PSNR).then_some(line));
    }
    if std::env::var_os("KEEP_SHOTS").is_some() {
        println!("the pictures are in {}", folder.keep().display());
    }
    assert!(too_low.is_empty(), "{too_low:#?}");
}

#[test]
fn every_example_that_needs_no_input_looks_right() {
    if !cannot_play() {
        compare(&project("examples"), &common::INTERACTIVE_EXAMPLES);
    }
}

#[test]
fn every_feature_looks_right() {
    if !cannot_play() {
        compare(&project("tests/scenes"), &[]);
    }
}

#[test]
fn an_svg_plays_inside_an_img_and_loops() {
    if cannot_play() {
        return;
    }
    let folder = Folder::with(
        "var box = Rect { width: 40, height: 40, fill: #000 }
         Stage { title: '</svg><script>alert(1)</script>', width: 40, height: 40, content: box }
         (box.fill => #fff tween LINEAR dur 170ms).repeat(INFINITY)",
    );
    folder.anim("render scene.anim -o scene.svg").succeeded();
    let shots: Vec<Value> = (0..8)
        .map(|shot| json!({ "frame": 200 + 13 * shot, "path": format!("{shot}.png") }))
        .collect();
    play(
        &folder,
        vec![
            json!({ "file": "scene.svg", "player": "img", "width": 40, "height": 40, "shots": shots }),
        ],
    );
    let greys: Vec<u8> =
        (0..8).map(|shot| folder.image(&format!("{shot}.png")).get_pixel(20, 20)[0]).collect();
    assert!(greys.windows(2).any(|pair| pair[1] < pair[0]), "it never starts again: {greys:?}");
}
