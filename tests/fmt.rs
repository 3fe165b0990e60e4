//! `anim fmt`. `grammar.rs` also runs it on random programs.

mod common;

use common::{Folder, anim, files_below, finish, project, property};
use proptest::prelude::*;

fn formatted(text: &str) -> String {
    finish(anim(&project("")).args(["fmt", "-"]), text).succeeded().stdout
}

#[test]
fn untidy_text_takes_the_one_style() {
    let [untidy, tidy] = ["untidy", "tidy"].map(|name| {
        std::fs::read_to_string(project(&format!("tests/fixtures/{name}.txt"))).unwrap()
    });
    assert_eq!(formatted(&untidy), tidy);
    assert_eq!(formatted(&tidy), tidy);
}

#[test]
fn a_sign_that_starts_a_line_keeps_its_meaning() {
    let after_a_line = ["--b", "**p = 1", "-/* why */ b", "*/* why */ p = 1", "**/* why */ p = 1"];
    for text in after_a_line.map(|line| format!("a\n{line}\n")) {
        assert_eq!(formatted(&text), text);
    }
    let continued = "function f(b) {\n    return\n        - b\n}\n";
    assert_eq!(formatted(continued), continued);
    assert_eq!([formatted("\n--b"), formatted("\n**p = 1")], ["- -b\n", "* *p = 1\n"]);
}

#[test]
fn the_projects_own_scripts_are_formatted() {
    finish(anim(&project("")).args(["fmt", "--check", "examples", "src", "benches"]), "")
        .succeeded();
}

#[test]
fn files_change_only_if_they_are_sound_and_only_when_asked() {
    let folder = Folder::with("var  x=1\r\n");
    folder.write("parts/broken.anim", "var  y = (1\n");
    let checked = folder.anim("fmt --check scene.anim").failed_with("");
    assert_eq!(
        (&*checked.stdout, &*folder.text("scene.anim")),
        ("scene.anim is not formatted\n", "var  x=1\r\n")
    );
    folder.anim("fmt .").failed_with("broken.anim:1:10");
    assert_eq!(
        [folder.text("scene.anim"), folder.text("parts/broken.anim")],
        ["var x = 1\r\n", "var  y = (1\n"]
    );
    folder.anim("fmt --check scene.anim").succeeded();
}

/// The scripts of the other tests, each with its indentation scrambled, print and draw the same afterwards.
#[test]
fn formatting_changes_no_result() {
    let scripts =
        [files_below(&project("tests/cases"), ".anim"), files_below(&project("examples"), ".anim")]
            .concat();
    property(
        40,
        (prop::sample::select(scripts), prop::collection::vec("[ \t]{0,3}", 7)),
        |(path, margins)| {
            let folder = Folder::with("");
            folder.copy_in(path.parent().unwrap());
            let text = std::fs::read_to_string(&path).unwrap();
            // Nothing may stand before a `#!`.
            let margins = text
                .starts_with("#!")
                .then_some("")
                .into_iter()
                .chain(margins.iter().map(String::as_str).cycle());
            let mut is_in_raw_string = false;
            let lines = text.lines().zip(margins).map(|(line, margin)| {
                let began_in_one = is_in_raw_string;
                is_in_raw_string ^= !line.starts_with("//") && line.matches('`').count() % 2 == 1;
                match began_in_one || is_in_raw_string {
                    true => format!("{line}\n"),
                    false => format!("{margin}{}{margin}\n", line.trim()),
                }
            });
            folder.write("scene.anim", String::from_iter(lines));
            let results = || {
                [
                    "run scene.anim --headless --until 2s",
                    "render scene.anim --at 1s --width 64 -o - --format rgba",
                ]
                .map(|command| folder.anim(&format!("{command} --max-steps 300000")))
                .map(|run| (run.status, run.bytes))
            };
            let before = results();
            let scrambled = folder.text("scene.anim");
            let formatting = folder.anim("fmt scene.anim");
            if path.ends_with("error-syntax.anim") {
                formatting.failed_with("error");
                return assert_eq!(folder.text("scene.anim"), scrambled);
            }
            formatting.succeeded();
            assert_eq!(folder.text("scene.anim"), formatted(&text), "{path:?}");
            assert!(results() == before, "{path:?}");
        },
    );
}
