//! Data flows one way through `src`, and the outside world is touched only where it says here.

mod common;

use std::path::{Path, PathBuf};

use common::{files_below, project};

/// Every module, with those that it may use besides `base`. Each may name only earlier ones.
const LAYERS: &[(&str, &str)] = &[
    ("base", ""),
    ("io", ""),
    ("geometry", ""),
    ("motion", "geometry"),
    ("syntax", "motion"),
    ("catalog", "motion"),
    ("value", "motion geometry catalog"),
    ("timeline", "motion geometry catalog value"),
    ("display", "motion geometry"),
    ("media", "io display"),
    ("scene", "io motion geometry catalog value display media"),
    ("compile", "io motion syntax catalog value"),
    ("interpreter", "io motion geometry syntax catalog value timeline scene compile"),
    ("runtime", "io motion catalog value timeline display media scene compile interpreter"),
    ("raster", "motion geometry display"),
    ("export", "io motion geometry catalog display media scene runtime raster"),
    ("ide", "io motion syntax catalog value timeline scene compile interpreter runtime"),
    ("api", "io catalog value interpreter runtime raster export ide"),
    ("web", "io motion syntax value display media interpreter runtime raster export ide api"),
    (
        "app",
        "io motion geometry syntax catalog value timeline display media scene compile interpreter runtime raster export ide",
    ),
    ("testing", "io motion syntax catalog display scene interpreter runtime raster export ide api"),
];

/// Each way to the outside, with the places in `src` that may take it.
const DOORS: &[(&str, &str)] = &[
    ("ariadne", "ide/report.rs"),
    ("vello_cpu", "raster"),
    ("Instant", "app"),
    ("stderr()", "app"),
    ("std::fs", "io media export app testing"),
    ("canonicalize", "io app"),
    ("process::", "media/ffmpeg.rs app main.rs"),
    ("Interpreter", "interpreter runtime"),
    ("set_limit(", "base/memory.rs app web"),
    ("wasm_bindgen", "base/browser.rs web"),
];

/// Without comments and strings.
fn code_of(file: &Path) -> String {
    let text = std::fs::read_to_string(file).unwrap();
    let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let outside_strings =
        |line: &str| line.replace("\\\"", "").split('"').step_by(2).collect::<String>();
    lines.map(outside_strings).collect::<Vec<_>>().join("\n")
}

fn sources() -> Vec<(PathBuf, String)> {
    let src = project("src");
    let named = |file: PathBuf| (file.strip_prefix(&src).unwrap().to_owned(), code_of(&file));
    let others = ["web/splitter", "web/node_modules"].map(|folder| src.join(folder));
    let is_of_this_crate = |file: &PathBuf| !others.iter().any(|it| file.starts_with(it));
    files_below(&src, ".rs").into_iter().filter(is_of_this_crate).map(named).collect()
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The first name of each path that starts with `root`, also in `root{a::{b, c}, d}`.
fn first_names<'a>(code: &'a str, root: &str) -> Vec<&'a str> {
    let word = |text: &'a str| text.trim_start().split(|it| !is_in_word(it)).next().unwrap();
    let mut names = Vec::new();
    for rest in code.split(root).skip(1) {
        names.push(word(rest));
        let mut depth = 0;
        for (at, letter) in rest.char_indices() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (depth, letter) {
                (0, _) => break,
                (1, '{' | ',') => names.push(word(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn the_table_lists_every_module_and_has_no_cycle() {
    let entries = project("src").read_dir().unwrap();
    let mut found: Vec<String> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    let folders = LAYERS.iter().map(|(layer, _)| *layer).filter(|layer| *layer != "api");
    let mut listed: Vec<&str> = folders.chain(["api.rs", "lib.rs", "main.rs"]).collect();
    found.sort();
    listed.sort();
    assert_eq!(found, listed);
    for (place, (layer, allowed)) in LAYERS.iter().enumerate() {
        let is_earlier = |name: &str| LAYERS[..place].iter().any(|(earlier, _)| *earlier == name);
        assert!(allowed.split_whitespace().all(is_earlier), "{layer}");
    }
}

#[test]
fn imports_point_one_way() {
    for (file, code) in sources() {
        let top = file.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        if ["lib", "main"].contains(&top) {
            continue;
        }
        let (layer, allowed) = LAYERS.iter().find(|(layer, _)| *layer == top).unwrap();
        let depth = file.iter().count() - usize::from(file.ends_with("mod.rs"));
        // An inline module of tests is one level deeper.
        let outer = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let by_super = first_names(outer, &"super::".repeat(depth));
        for used in first_names(&code, "crate::").into_iter().chain(by_super) {
            let used = if used.starts_with(char::is_uppercase) { "api" } else { used };
            assert!(
                allowed.split(' ').chain(["base", layer]).any(|name| name == used),
                "{file:?} uses `{used}`"
            );
        }
    }
}

#[test]
fn the_outside_is_reached_only_by_its_doors() {
    for (file, code) in sources() {
        for (door, places) in DOORS {
            let may = places.split(' ').any(|place| file.starts_with(place));
            assert!(may || !code.contains(door), "{file:?} uses `{door}`");
        }
    }
}

/// So a web build, which has no `app`, needs none of them.
#[test]
fn the_commands_dependencies_are_used_only_in_app() {
    let manifest = std::fs::read_to_string(project("Cargo.toml")).unwrap();
    let section = manifest.split_once("not(target_family = \"wasm\"))'.dependencies]").unwrap().1;
    let of_the_command = section.split_once("for use in `src/app` only").unwrap().1;
    let lines = of_the_command.split("\n[").next().unwrap().lines();
    let crates = lines.filter_map(|line| Some(line.split_once(" = ")?.0.replace('-', "_")));
    let crates: Vec<String> = crates.chain(["x11rb".into()]).collect();
    assert!(crates.iter().any(|name| name == "rustyline"), "{crates:?}");
    for (file, code) in sources().into_iter().filter(|(file, _)| !file.starts_with("app")) {
        let roots =
            code.split(|it| !is_in_word(it) && it != ':').filter_map(|it| it.split_once("::"));
        for (root, _) in roots {
            assert!(!crates.iter().any(|name| name == root), "{file:?} uses `{root}`");
        }
    }
}

#[test]
fn paths_are_found_however_they_are_grouped() {
    let code = "use crate::{a::{b, c}, d}; crate::e::f(g, h)";
    assert_eq!(first_names(code, "crate::"), ["a", "d", "e"]);
}
