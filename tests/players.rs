//! Vector exports in real players, beside `anim`'s own frames. `.ci/run` shows how to install the
//! players. `--nocapture` shows the scores, and `KEEP_SHOTS=1` keeps the pictures.

mod common;
#[path = "players/score.rs"]
mod score;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::{Folder, files_below, finish, lacks, program, project};
use image::RgbaImage;
use score::{Score, TILE};
use serde_json::{Value, json};

/// In dB, for a whole picture and for its worst tile.
const LEAST: Score = Score { whole: 30.0, tile: 20.0 };
const PLAYERS: [&str; 5] = ["svg", "lottie-web", "thorvg", "skottie", "rlottie"];
const PYTHON: &str = "tests/python/.venv/bin/python";
/// Sevenths of a frame are times that the export has not looked at.
const PARTS: u64 = 7;
/// What players need, and version 1.0 of the specification does not list.
const BEYOND_THE_SPECIFICATION: [&str; 7] =
    ["'v'", "'ddd'", "'st'", "'td'", "'hasMask'", "'inv'", "'x'"];

/// Where a player is known to go wrong by itself: a script, the player, and left, top, right and bottom.
const QUIRKS: [(&str, &str, [u32; 4]); 8] = [
    // It does not smooth an image that it shrinks.
    ("files", "rlottie", [0, 0, 80, 50]),
    // It leaves an image out of a matte.
    ("masks", "thorvg", [380, 180, 480, 290]),
    // Its dashes begin elsewhere.
    ("strokes", "rlottie", [180, 230, 310, 310]),
    ("strokes", "rlottie", [15, 105, 125, 215]),
    // It differs on whether a dash that ends at a corner turns it.
    ("strokes", "thorvg", [180, 230, 310, 310]),
    // It does not stretch a stroke with its shape.
    ("transforms", "rlottie", [130, 120, 280, 260]),
    // They leave out the round caps of a stroke that is trimmed to almost nothing.
    ("button", "rlottie", [465, 210, 495, 260]),
    ("button", "lottie-web", [465, 210, 495, 260]),
];

fn cannot_play() -> bool {
    common::lacks_node_packages() || lacks(&["chromium", project(PYTHON).to_str().unwrap()])
}

fn play(folder: &Folder, jobs: &[Value]) {
    let run = |program: &Path, script: &str, first: &[PathBuf], players: &[&str]| {
        let own = jobs.iter().filter(|job| players.iter().any(|player| job["player"] == *player));
        let own = Vec::from_iter(own.cloned());
        if own.is_empty() {
            return String::new();
        }
        folder.write("jobs.json", Value::from(own).to_string());
        let mut command = Command::new(program);
        command.current_dir(folder.path()).arg(project(script)).args(first).arg("jobs.json");
        finish(&mut command, "").succeeded().stdout
    };
    let node = Path::new("node");
    run(&project(PYTHON), "tests/python/play.py", &[], &["rlottie"]);
    run(node, "tests/javascript/skottie.js", &[], &["skottie"]);
    let in_chromium = ["svg", "img", "lottie-web", "thorvg", "dotlottie"];
    let said = run(node, "tests/javascript/play.js", &[program("chromium").unwrap()], &in_chromium);
    let is_needed = |line: &&str| {
        line.starts_with("warning")
            && BEYOND_THE_SPECIFICATION.iter().any(|name| line.ends_with(name))
    };
    let objections: Vec<&str> = said.lines().filter(|line| !is_needed(line)).take(20).collect();
    assert!(objections.is_empty(), "{objections:#?}");
}

/// The script without the effects, blend modes and filters that the warnings name.
fn without_what_was_warned_of(script: &str, warnings: &str) -> String {
    let mut script = script.to_owned();
    if warnings.contains("Lottie has no shadows") || warnings.contains("Lottie has no blur") {
        let unseen = "color: transparent";
        for (class, field) in [
            ("Blur {", "radius: 0"),
            ("DropShadow {", unseen),
            ("Glow {", unseen),
            ("effect: {", unseen),
        ] {
            let harmless =
                |rest: &str| format!("{class}{field}{}", &rest[rest.find('}').unwrap()..]);
            let mut parts = script.split(class);
            script = parts.next().unwrap().to_owned() + &parts.map(harmless).collect::<String>();
        }
    }
    if warnings.contains("Lottie has no blend modes") {
        script = script.replace("blendMode: ", "blendMode: if (true) NORMAL else ");
    }
    if warnings.contains("Lottie has no filters") {
        script = script.replace(".svg\"", ".unfiltered.svg\"");
    }
    script
}

/// Exports a script, draws its own frames, and gives the players' jobs.
fn prepare(folder: &Folder, name: &str, players: &[&str]) -> Vec<Value> {
    let export =
        |ending| folder.anim(&format!("render {name}.anim -o {name}.{ending}")).succeeded().stderr;
    let lottie_warnings = export("json");
    let svg_warnings = export("svg");
    assert!(!svg_warnings.contains("warning"), "{svg_warnings}");
    assert!(!lottie_warnings.contains("by brightness"), "{lottie_warnings}");
    let script = folder.text(&format!("{name}.anim"));
    let reduced = without_what_was_warned_of(&script, &lottie_warnings);
    let for_lottie = if reduced == script { name.into() } else { format!("{name}-reduced") };
    folder.write(&format!("{for_lottie}.anim"), reduced);
    let lottie: Value = serde_json::from_slice(&folder.read(&format!("{name}.json"))).unwrap();
    let last = lottie["op"].as_u64().unwrap() - 1;
    let fps = lottie["fr"].as_u64().unwrap();
    let times = [(9, 0), (27, 3), (44, 0), (61, 5), (82, 0), (100, 0)]
        .map(|(percent, parts)| (last * percent / 100 * PARTS + parts).min(last * PARTS));
    let mut drawn = BTreeSet::new();
    let job = |&player: &&str| {
        let (ending, model) = match player {
            "svg" => ("svg", name),
            "dotlottie" => ("lottie", &*for_lottie),
            _ => ("json", &*for_lottie),
        };
        let shots = times.map(|time| {
            // It draws only whole frames.
            let time = if player == "rlottie" { time - time % PARTS } else { time };
            if drawn.insert((model, time)) {
                let frames = format!("--hold 1f --fps {} --frames {time}..{time}", fps * PARTS);
                folder.anim(&format!("render {model}.anim -o {model}/%d.png {frames}")).succeeded();
            }
            json!({
                "frame": time as f64 / PARTS as f64,
                "path": format!("{name}-{player}-shots/{time}.png"),
                "expected": format!("{model}/{time}.png"),
            })
        });
        json!({ "file": format!("{name}.{ending}"), "player": player, "width": lottie["w"], "height": lottie["h"], "fps": fps, "shots": shots })
    };
    players.iter().map(job).collect()
}

/// A folder with the scripts and all that they draw, and the scripts' names.
fn gathered(scripts: &Path) -> (Folder, Vec<String>) {
    let folder = Folder::with("");
    folder.copy_in(scripts);
    folder.copy_in(&project("tests/cases/scene/parts"));
    for drawing in files_below(folder.path(), ".svg") {
        let text = std::fs::read_to_string(&drawing).unwrap().replace(" filter=", " data-filter=");
        std::fs::write(drawing.with_extension("unfiltered.svg"), text).unwrap();
    }
    let name = |path: PathBuf| path.file_stem().unwrap().to_str().unwrap().to_owned();
    (folder, common::scripts_in(scripts).into_iter().map(name).collect())
}

fn judge(folder: Folder, jobs: &[Value], least: Score) {
    let mut too_low = Vec::new();
    for job in jobs {
        let image = |path: &Value| folder.image(path.as_str().unwrap());
        let shots = job["shots"].as_array().unwrap().iter();
        let quirks = QUIRKS.iter().filter(|(name, player, _)| {
            job["file"] == format!("{name}.json") && job["player"] == *player
        });
        let ignored = Vec::from_iter(quirks.map(|quirk| quirk.2));
        let scores = Vec::from_iter(shots.map(|shot| {
            let score = Score::of(&image(&shot["path"]), &image(&shot["expected"]), &ignored);
            // Text that keeps changing does so once a frame, so between two it may differ.
            let is_between = shot["frame"].as_f64().is_some_and(|frame| frame.fract() != 0.0);
            Score { tile: if is_between { f64::INFINITY } else { score.tile }, ..score }
        }));
        let each = scores.iter().map(|score| format!("{:.1} ({:.1})", score.whole, score.tile));
        let each = Vec::from_iter(each).join(", ");
        let line = format!("{} in {}, dB (worst tile): {each}", job["file"], job["player"]);
        println!("{line}");
        too_low.extend(scores.iter().any(|score| !score.beats(least)).then_some(line));
    }
    if std::env::var_os("KEEP_SHOTS").is_some() {
        println!("the pictures are in {}", folder.keep().display());
    }
    assert!(too_low.is_empty(), "{too_low:#?}");
}

fn compare_all(scripts: &Path, leave_out: &[&str]) {
    let (folder, names) = gathered(scripts);
    let names = names.iter().filter(|name| !leave_out.contains(&name.as_str()));
    let jobs = Vec::from_iter(names.flat_map(|name| prepare(&folder, name, &PLAYERS)));
    play(&folder, &jobs);
    judge(folder, &jobs, LEAST);
}

fn compare(folder: Folder, players: &[&str], least: Score) {
    let jobs = prepare(&folder, "scene", players);
    play(&folder, &jobs);
    judge(folder, &jobs, least);
}

#[test]
fn a_small_missing_square_fails_wherever_it_is() {
    let blank = RgbaImage::from_pixel(960, 540, [255; 4].into());
    for corner in 0..TILE as i64 {
        let mut marked = blank.clone();
        let square = RgbaImage::from_pixel(22, 22, [128, 128, 128, 255].into());
        image::imageops::replace(&mut marked, &square, corner, corner);
        let score = Score::of(&marked, &blank, &[]);
        assert!(score.whole > LEAST.whole && !score.beats(LEAST), "at {corner}");
    }
}

#[test]
fn every_example_that_needs_no_input_looks_right() {
    if !cannot_play() {
        let left_out = [&common::INTERACTIVE_EXAMPLES[..], &[common::EXAMPLE_WITH_A_CLIP]].concat();
        let examples = Folder::with("");
        std::fs::remove_file(examples.path().join("scene.anim")).unwrap();
        examples.copy_in_examples();
        compare_all(examples.path(), &left_out);
    }
}

#[test]
fn every_feature_looks_right() {
    if !cannot_play() {
        compare_all(&project("tests/scenes"), &[]);
    }
}

#[test]
fn a_dot_lottie_plays_in_its_makers_player() {
    if !cannot_play() {
        let folder = Folder::with(
            "var ball = show(Circle { y: 200, radius: 60, fill: tomato })
             show(Image { src: 'tile.png', x: 400, y: 300, width: 128 })
             ball.x => 900 dur 1s",
        );
        image::RgbImage::from_pixel(128, 128, image::Rgb([0, 90, 200]))
            .save(folder.path().join("tile.png"))
            .unwrap();
        folder.anim("render scene.anim -o scene.lottie").succeeded();
        compare(folder, &["dotlottie"], LEAST);
    }
}

#[test]
fn a_still_of_every_feature_looks_right_in_librsvg() {
    if lacks(&["rsvg-convert"]) {
        return;
    }
    let (folder, names) = gathered(&project("tests/scenes"));
    let job = |name: &String| {
        let shots = ["0.4s", "0.9s", "1.8s"].map(|time| {
            let still = format!("{name}-{time}");
            folder
                .shell(&format!(
                    "for ending in png svg; do anim render {name}.anim --at {time} -o {still}.$ending; done
                     rsvg-convert {still}.svg -o {still}-librsvg.png"
                ))
                .succeeded();
            json!({ "path": format!("{still}-librsvg.png"), "expected": format!("{still}.png") })
        });
        json!({ "file": name, "player": "librsvg", "shots": shots })
    };
    let jobs = Vec::from_iter(names.iter().map(job));
    judge(folder, &jobs, LEAST);
}

#[test]
fn a_blur_under_unequal_scale_is_the_same_in_png_and_svg() {
    if cannot_play() {
        return;
    }
    let folder = Folder::with(
        "function box(effect) { Rect { anchor: CENTER, width: 40, height: 40, fill: black, effect: effect } }
         var wide = Group { x: 120, y: 70, scale: (3, 1), content: box(Blur { radius: 6 }) }
         var turned = Group { x: 360, y: 110, scale: (0.6, 2), rotate: 10, content: box(Blur { radius: 8 }) }
         var raised = Group { x: 120, y: 170, scale: (3, 0.7), content: box(DropShadow { x: 6, y: 20, radius: 5, color: red }) }
         Stage { width: 480, height: 240, content: [wide, turned, raised] }
         parallel { wide.scale => (1, 1.6) dur 1s; turned.rotate => 70 dur 1s }",
    );
    compare(folder, &["svg"], Score { whole: 38.0, tile: 28.0 });
}

#[test]
fn hard_pixels_are_the_same_in_png_and_in_every_player() {
    if cannot_play() {
        return;
    }
    let folder = Folder::with(
        "var art = Image { src: \"art.png\", x: 8, y: 8, width: 96, smooth: false }
         Stage { width: 240, height: 120, content: art }
         art.x => 128 tween STEPS(5) dur 1s",
    );
    let colors = [[0, 0, 0, 255], [255, 255, 0, 255], [0, 0, 255, 128]];
    let art = RgbaImage::from_fn(4, 4, |x, y| colors[(x + 2 * y) as usize % 3].into());
    art.save(folder.path().join("art.png")).unwrap();
    compare(folder, &PLAYERS, Score { whole: 20.0, tile: 25.0 });
}

#[test]
fn what_comes_and_goes_does_so_at_its_very_frame() {
    if cannot_play() {
        return;
    }
    let folder = Folder::with(
        "var count = 0
         var counter = Text { y: 60, size: 60, text: bind \"{floor(count)}\" }
         var guest = Rect { x: 60, y: 20, width: 30, height: 30, visible: false }
         Stage { width: 100, height: 80, fps: 10, content: [counter, guest] }
         parallel {
             count => 9.5 tween LINEAR dur 1.9s
             sequence { wait(0.33s); guest.visible => true; wait(0.84s); guest.visible => false }
         }",
    );
    folder
        .shell("anim render scene.anim -o scene.json; anim render scene.anim -o %d.png")
        .succeeded();
    let job = |player: &&str| {
        let shots = Vec::from_iter((0..20).map(|frame| {
            json!({ "frame": frame, "path": format!("{player}/{frame}.png"), "expected": format!("{frame}.png") })
        }));
        json!({ "file": "scene.json", "player": player, "width": 100, "height": 80, "shots": shots })
    };
    let jobs = Vec::from_iter(PLAYERS.iter().filter(|player| **player != "svg").map(job));
    play(&folder, &jobs);
    judge(folder, &jobs, LEAST);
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
        &[
            json!({ "file": "scene.svg", "player": "img", "width": 40, "height": 40, "shots": shots }),
        ],
    );
    let greys: Vec<u8> =
        (0..8).map(|shot| folder.image(&format!("{shot}.png")).get_pixel(20, 20)[0]).collect();
    assert!(greys.windows(2).any(|pair| pair[1] < pair[0]), "it never starts again: {greys:?}");
}
