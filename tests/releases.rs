//! What was written for a release keeps working. Each folder in `releases` is frozen: a release's
//! examples and Rust programs, and what `releases/pin.sh` took from its binary. Never renew one.

mod common;

#[path = "releases/0.1.0/api.rs"]
mod api_0_1_0;
#[path = "releases/0.1.0/embedding.rs"]
mod embedding_0_1_0;

use std::path::{Path, PathBuf};

use common::nearness::is_near;
use common::{anim, files_below, finish, project};
use image::RgbaImage;
use serde_json::Value;

/// Each with the folder of its release, and the options that give it its input.
fn examples() -> Vec<(PathBuf, String, Vec<String>)> {
    let releases = project("tests/releases");
    let example = |script: PathBuf| {
        let release =
            script.ancestors().find(|it| it.parent() == Some(&releases)).unwrap().to_owned();
        let name = script.file_stem().unwrap().to_str().unwrap().to_owned();
        let mut arguments = vec![script.strip_prefix(&release).unwrap().display().to_string()];
        if release.join(format!("input/{name}.csv")).exists() {
            arguments.push(format!("--input=input/{name}.csv"));
        }
        (release, name, arguments)
    };
    let is_example = |script: &PathBuf| !script.parent().unwrap().ends_with("assets");
    let examples: Vec<_> =
        files_below(&releases, ".anim").into_iter().filter(is_example).map(example).collect();
    assert!(examples.len() >= 19);
    examples
}

#[test]
fn the_examples_have_their_released_values() {
    for (release, name, arguments) in examples() {
        let expected = std::fs::read(release.join(format!("expected/{name}.json"))).unwrap();
        let expected: Vec<serde_json::Map<String, Value>> =
            serde_json::from_slice(&expected).unwrap();
        let times: Vec<String> = expected.iter().map(|row| row["time"].to_string()).collect();
        let mut sample = anim(&release);
        sample.args(["sample", "--json", "--at", &times.join(",")]).args(&arguments);
        let run = finish(sample.args(expected[0].keys().skip(1)), "").succeeded();
        assert_eq!(run.stderr, "", "{name}");
        let found: Vec<Value> = serde_json::from_str(&run.stdout).unwrap();
        assert_eq!(found.len(), expected.len(), "{name}");
        for (found, expected) in found.iter().zip(&expected) {
            for (variable, value) in expected {
                assert!(
                    is_near(&found[variable].to_string(), &value.to_string(), 1e-6),
                    "{name} at {}s: `{variable}` is {}, and was {value}",
                    expected["time"],
                    found[variable]
                );
            }
        }
    }
}

#[test]
fn the_examples_have_their_released_pictures() {
    for (release, name, arguments) in examples() {
        let pictures = files_below(&release.join("expected"), ".png");
        let time_of = |path: &Path| {
            let (example, time) = path.file_stem()?.to_str()?.rsplit_once('-')?;
            (example == name).then(|| (time.to_owned(), image::open(path).unwrap().into_rgba8()))
        };
        let pictures: Vec<_> = pictures.iter().filter_map(|path| time_of(path)).collect();
        assert!(!pictures.is_empty(), "{name}");
        for (time, expected) in pictures {
            let mut render = anim(&release);
            render.args(["render", "--at", &time, "--width", "320", "-o", "-", "--format", "png"]);
            let found = finish(render.args(&arguments), "").succeeded().bytes;
            let found = image::load_from_memory(&found).unwrap().into_rgba8();
            assert_eq!(found.dimensions(), expected.dimensions(), "{name}");
            // Room for another rasteriser's edges, and none for a thing that moved by a pixel.
            let worst = worst_tile(&found, &expected);
            assert!(worst < 4.0, "{name} at {time}s: a tile is off by {worst:.1} of 255");
        }
    }
}

/// The greatest mean difference of one channel in a tile of 8 × 8 pixels.
fn worst_tile(ours: &RgbaImage, theirs: &RgbaImage) -> f64 {
    let mut sums = std::collections::HashMap::new();
    for (x, y, pixel) in ours.enumerate_pixels() {
        for channel in 0..4 {
            let miss = pixel[channel].abs_diff(theirs.get_pixel(x, y)[channel]);
            *sums.entry((x / 8, y / 8, channel)).or_insert(0.0) += f64::from(miss) / 64.0;
        }
    }
    sums.into_values().fold(0.0, f64::max)
}
