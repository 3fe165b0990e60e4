//! Runs every script below `tests/cases`. Its comments say how, and what must come of it:
//!
//! | line | means |
//! | --- | --- |
//! | `//$ anim ARGS` | starts a check; `{}` is the script, and `{out}` a scratch path with no extension |
//! | `//< TEXT` | a line of input; `{out}` works here too |
//! | `//> TEXT` | the next line of output |
//! | `//~ 1e-6`, `//~ exact` | how far its numbers may differ (1e-9 if not given; colour channels by 1) |
//! | `//! TEXT` | the status is 1, and standard error has this text |
//! | `//? TEXT` | standard error has this text; with no `//?` or `//!`, it has no warning |
//! | `//- TEXT` | standard error does not have this text |
//! | `//= N` | the status is N |
//! | `//@ X,Y #RRGGBB[AA]` | a pixel of `{out}.png`, to within 3 |

mod common;

use std::path::Path;

use common::nearness::{are_near, channels, is_near};
use libtest_mimic::{Arguments, Trial};

fn main() {
    let root = common::project("tests/cases");
    let scripts = common::files_below(&root, ".anim").into_iter();
    let trials = scripts.filter_map(|script| {
        let name = script.strip_prefix(&root).unwrap().display().to_string();
        let text = std::fs::read_to_string(&script).unwrap();
        let is_part = script.parent().unwrap().ends_with("parts");
        (!is_part).then(|| {
            Trial::test(name, move || {
                let checks: Vec<&str> = text.split("//$ anim").skip(1).collect();
                assert!(!checks.is_empty(), "this script checks nothing");
                checks.iter().for_each(|check| run(&script, check));
                Ok(())
            })
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn run(script: &Path, check: &str) {
    let marked = |mark: &str| -> Vec<&str> {
        check
            .lines()
            .filter_map(|line| line.strip_prefix(mark))
            .map(|rest| rest.strip_prefix(' ').unwrap_or(rest))
            .collect()
    };
    let scratch = common::Folder::with("");
    let command = check.lines().next().unwrap_or_default();
    let filled = |word: String| word.replace("{out}", scratch.path().join("out").to_str().unwrap());
    let argument =
        |word: String| filled(word).replace("{}", script.file_name().unwrap().to_str().unwrap());
    let input: String = marked("//<").iter().map(|line| filled(format!("{line}\n"))).collect();
    let run = common::finish(
        common::anim(script.parent().unwrap())
            .args(common::words(command).into_iter().map(argument)),
        &input,
    );
    let context = format!("anim{command}\n{}{}", run.stdout, run.stderr);

    let status = marked("//=")
        .first()
        .map_or(i32::from(!marked("//!").is_empty()), |status| status.parse().unwrap());
    assert_eq!(run.status, Some(status), "{context}");
    let messages = [marked("//!"), marked("//?")].concat();
    for message in &messages {
        assert!(
            run.stderr.to_lowercase().contains(&message.to_lowercase()),
            "no {message:?} from {context}"
        );
    }
    for unsaid in marked("//-") {
        assert!(!run.stderr.contains(unsaid), "{unsaid:?} from {context}");
    }
    assert!(!messages.is_empty() || !run.stderr.contains("warning:"), "{context}");

    let tolerance = marked("//~").first().map_or(Some(1e-9), |text| text.parse().ok());
    let (lines, expected): (Vec<&str>, _) = (run.stdout.lines().collect(), marked("//>"));
    for (line, expected) in lines.iter().zip(&expected) {
        assert!(
            line == expected
                || tolerance.is_some_and(|tolerance| is_near(line, expected, tolerance)),
            "{line:?} is not {expected:?}: {context}"
        );
    }
    assert_eq!(lines.len(), expected.len(), "{context}");

    for pixel in marked("//@") {
        let parts: Vec<&str> = pixel.split([',', ' ']).collect();
        let found = scratch
            .image("out.png")
            .get_pixel(parts[0].parse().unwrap(), parts[1].parse().unwrap())
            .0;
        assert!(
            are_near(found, channels(parts[2]).unwrap(), 3),
            "{pixel} is {found:02x?}: {context}"
        );
    }
}
