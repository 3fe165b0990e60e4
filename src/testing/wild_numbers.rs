//! Gives every attribute and built-in function numbers that nobody means. Each must answer with a
//! value, a picture or an error. The cases come from the tables, so new entries are covered.

use super::samples::scene_with;
use crate::catalog::{Access, Attr, BaseType, Cardinality, Class};
use crate::interpreter::library::CATALOG;
use crate::{Error, Options, Time};

const WILD: [&str; 7] =
    ["INFINITY", "(INFINITY - INFINITY)", "1e300", "-1e300", "3e7", "-5", "1e-6"];

fn value_for(attribute: Attr, wild: &str) -> Option<String> {
    let (one, tame) = match attribute.of.base {
        BaseType::Number
        | BaseType::Integer
        | BaseType::Arrow
        | BaseType::Weight
        | BaseType::Scale => (wild.into(), "1"),
        BaseType::Point => (format!("({wild}, 9)"), "(1, 2)"),
        BaseType::Stop => (format!("{{ offset: {wild}, color: red }}"), "blue"),
        BaseType::Outline => (format!("\"M0 0 L{wild} 9 A{wild} 9 0 0 1 5 5\""), ""),
        _ => return None,
    };
    let is_sequence =
        matches!(attribute.of.cardinality, Cardinality::Sequence | Cardinality::OptionalSequence);
    (attribute.access != Access::ReadOnly)
        .then(|| if is_sequence { format!("[{one}, {tame}, {one}, {one}]") } else { one })
}

/// Draws two moments, and exports if told where.
fn play(script: &str, vector: Option<&std::path::Path>) -> Result<(), Error> {
    let mut animation = Options::new().root("tests/fixtures").max_steps(200_000).run(script)?;
    for seconds in [0.3, 1.0] {
        animation.seek(Time::from_seconds(seconds).unwrap())?;
        animation.frame(0.08)?;
    }
    vector.map_or(Ok(()), |path| animation.export(path))
}

/// Says which script it was, if that panics.
fn survives(script: &str, vector: Option<&std::path::Path>) {
    let outcome =
        std::panic::catch_unwind(|| play(script, vector).map_err(|error| error.to_string()));
    let outcome = outcome.unwrap_or_else(|_| panic!("in this script:\n{script}"));
    if let Some(file) = vector.filter(|_| outcome.is_ok()) {
        let written = std::fs::read_to_string(file).unwrap();
        let words =
            written.split(|letter: char| !letter.is_ascii_alphanumeric() && !"/+".contains(letter));
        assert!(!words.into_iter().any(|word| ["NaN", "inf", "null"].contains(&word)), "{script}");
    }
}

fn attributes_of(classes: impl Iterator<Item = Class>) {
    let folder = tempfile::tempdir().unwrap();
    let mut turn = 0;
    for (class, scene) in classes.map(|class| (class, scene_with(class) + "stage.fps = 2")) {
        play(&scene, None).unwrap_or_else(|error| panic!("{error}"));
        for (attribute, wild) in class.attributes().flat_map(|it| WILD.map(|wild| (it, wild))) {
            let (Some(value), name) = (value_for(attribute, wild), attribute.name) else {
                continue;
            };
            // The ways of changing it and the formats take turns, to keep this quick.
            turn += 1;
            let change = if turn % 2 == 0 {
                format!("it.{name} = {value}")
            } else {
                format!("it.{name} => {value} dur 1s")
            };
            let vector = ["out.svg", "out.json"].get(turn % 5).map(|name| folder.path().join(name));
            survives(&format!("{scene}\n{change}"), vector.as_deref());
        }
    }
}

#[test]
fn in_the_attributes_of_shapes() {
    attributes_of(CATALOG.classes.iter().copied().filter(|class| class.is_shape()));
}

#[test]
fn in_all_other_attributes() {
    attributes_of(CATALOG.classes.iter().copied().filter(|class| !class.is_shape()));
}

#[test]
fn in_the_place_of_each_number_in_the_example_of_each_built_in() {
    let of_functions = CATALOG.signatures.iter().copied().map(|builtin| builtin.example);
    let of_classes = CATALOG.classes.iter().map(|class| class.example);
    for example in of_functions.chain(of_classes) {
        let is_digit = |letter: char| letter.is_ascii_digit();
        for (start, _) in example.match_indices(is_digit) {
            let (before, rest) = example.split_at(start);
            if before.ends_with(|letter: char| letter.is_alphanumeric() || ".#".contains(letter)) {
                continue;
            }
            let after = rest.trim_start_matches(|letter| is_digit(letter) || letter == '.');
            let unit = if after.starts_with(char::is_alphabetic) { " * 1" } else { "" };
            for wild in WILD {
                survives(&format!("{before}{wild}{unit}{after}"), None);
            }
        }
    }
}

#[test]
fn nothing_that_a_script_reads_is_nan() {
    let mut reads = Vec::new();
    for class in CATALOG.classes.iter().copied().filter(|class| class.is_shape()) {
        let shape =
            ["bounds", "bounds.width", "pivot", "length", "pointAlong(0.3)", "pointAt(0.3)"];
        for attribute in class.main_attributes() {
            for value in ["INFINITY", "1.7e308"].iter().filter_map(|it| value_for(attribute, it)) {
                let node = format!("{class} {{ {attribute}: {value}, scale: 1e9, rotate: 9 }}");
                reads.extend(shape.map(|read| format!("{node}.{read}")));
            }
        }
    }
    let mut answers = 0;
    for read in reads {
        let found = Options::new().run("").and_then(|mut run| run.value(&format!("'{{{read}}}'")));
        answers += usize::from(found.is_ok());
        assert!(!found.is_ok_and(|value| format!("{value:?}").contains("NaN")), "{read}");
    }
    assert!(answers > 20);
}
