//! The player element and the playground, in headless Chromium. The cases are in `javascript/web`.

mod common;

use std::process::Command;

use common::{finish, lacks, program, project};

/// `npm --prefix src/web run build` makes it.
const BUILT: &str = "target/site/playground/index.html";

fn pass(cases: &str) {
    if common::lacks_node_packages() || lacks(&["chromium", project(BUILT).to_str().unwrap()]) {
        return;
    }
    let mut node = Command::new("node");
    node.arg("--test").arg(project("tests/javascript/web").join(cases));
    node.env("ANIM", env!("CARGO_BIN_EXE_anim")).env("CHROMIUM", program("chromium").unwrap());
    let finished = finish(&mut node, "");
    assert_eq!(finished.status, Some(0), "{}{}", finished.stdout, finished.stderr);
}

#[test]
fn every_example_matches_its_native_frames() {
    pass("examples.test.js");
}

#[test]
fn the_element_plays() {
    pass("playing.test.js");
}

#[test]
fn the_element_loads_and_fails_safely() {
    pass("loading.test.js");
}

#[test]
fn the_playground_works() {
    pass("playground.test.js");
}
