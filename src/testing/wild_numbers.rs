//! Gives every attribute and built-in function numbers that nobody means. Each must answer with a
//! value, a picture or an error. The cases come from the tables, so new entries are covered.

use super::samples::{Dice, scene_with};
use crate::catalog::{Access, Attr, BaseType, Cardinality, Class, Receiver, Type};
use crate::interpreter::library::CATALOG;
use crate::{Error, Options, Time};

pub const WILD: [&str; 7] =
    ["INFINITY", "(INFINITY - INFINITY)", "1e300", "-1e300", "3e7", "-5", "1e-6"];

/// For numbers that count only beside others, or that belong to no attribute or function.
const SCRIPTS: &[&str] = &[
    "var x = 0; show(Circle { radius: 9, x: bind x tween SPRING(0.5) dur 2s }); x => 7 dur 1s",
    "var x = 1s; var y = bind x dur 2s; show(Circle { radius: bind y.seconds dur 1s }); x => 7s",
    "var x = 0; show(Polygon { points: bind [(x, x), (x, 9)] tween p -> p * 2 dur 1s }); x => 7",
    "var x = 0; show(Circle { fill: bind hsl(x, 1, 0.5) tween p -> p * 2 dur 1s }); x => 7",
    "var x = 0; show(Text { text: bind '{day}' }); var day = bind date('2024-03-01') + x dur 1s; x => 7",
    "var it = show(Rect { width: 9 }); it.position => follow((now.seconds * 2, 9)) dur 1s",
    "show(Text { text: 'a', beside: show(Rect { width: 9, scale: 2 }), margin: 4 })",
    "show(Row { width: 90, wrap: true, align: STRETCH, content: [Rect { width: 9, grow: 1 }, Rect { height: 9, grow: 2 }] })",
    "var it = show(Grid { columns: 2, content: [Rect { width: 9 }, Circle {}] }); it.content => [Star {}] dur 1s",
    "show(Text { text: 'a b c', maxWidth: 90, maxLines: 2, size: 30 })",
    "var it = show(Math { tex: 'x', size: 30 }); it.tex => `\\sqrt{x}` tween p -> p * 2 dur 1s",
    "show(Code { text: 'a', highlight: [1, 2] })",
    "show(Recording { samples: [{ time: 0s, x: 0, y: 0 }, { time: 1s, x: 9, y: 9 }] })",
    "scene a { show(Circle {}); wait(0.2s) }; scene b ((a, b) -> (b.x => from(9) dur 1s)) {}",
    "show(Circle {}); stagger (0.1s) { say('a'); Sound { src: 'tone.wav' }.play(0s, 0.1s).repeat(2) }",
];

/// A value of this type with `wild` in it, if it can hold a number.
pub fn wild_value(wanted: Type, wild: &str) -> Option<String> {
    use BaseType as T;
    let (one, tame) = match wanted.base {
        T::Any
        | T::Number
        | T::Integer
        | T::Arrow
        | T::Weight
        | T::Scale
        | T::Amount
        | T::Lines => (wild.into(), "1"),
        T::Time => (format!("{wild} * 1s"), "1s"),
        T::Date => (format!("date(2024, 3, 1) + {wild}"), "date(2024, 3, 1)"),
        T::Point | T::PointOrGap => (format!("({wild}, 9)"), "(1, 2)"),
        T::Stop => (format!("{{ offset: {wild}, color: red }}"), "blue"),
        T::Outline => (format!("\"M0 0 L{wild} 9 A{wild} 9 0 0 1 5 5\""), ""),
        // No `_`, so that a new type is not left out unawares.
        T::Boolean
        | T::String
        | T::Color
        | T::Record
        | T::RecordOf(_)
        | T::Function
        | T::Pointer
        | T::Interpolator
        | T::Paint
        | T::Node
        | T::NodeOrStage
        | T::Shape
        | T::Effect
        | T::Effects
        | T::Words
        | T::Picture
        | T::KeyFrame
        | T::Class(_)
        | T::Choice(_) => return None,
    };
    let is_sequence =
        matches!(wanted.cardinality, Cardinality::Sequence | Cardinality::OptionalSequence);
    Some(if is_sequence { format!("[{one}, {tame}, {one}, {one}]") } else { one })
}

fn value_for(attribute: Attr, wild: &str) -> Option<String> {
    wild_value(attribute.of, wild).filter(|_| attribute.access != Access::ReadOnly)
}

/// With each wild number in the place of each of its own.
pub fn variants_of(script: &str) -> Vec<String> {
    let mut variants = Vec::new();
    let is_digit = |letter: char| letter.is_ascii_digit();
    for (start, _) in script.match_indices(is_digit) {
        let (before, rest) = script.split_at(start);
        if before.ends_with(|letter: char| letter.is_alphanumeric() || ".#".contains(letter)) {
            continue;
        }
        let after = rest.trim_start_matches(|letter| is_digit(letter) || letter == '.');
        let unit = if after.starts_with(char::is_alphabetic) { " * 1" } else { "" };
        variants.extend(WILD.map(|wild| format!("{before}{wild}{unit}{after}")));
    }
    variants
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
    of_functions.chain(of_classes).flat_map(variants_of).for_each(|it| survives(&it, None));
}

#[test]
fn in_each_parameter_of_each_built_in() {
    let mut dice = Dice::new(1);
    for builtin in CATALOG.functions().chain(CATALOG.methods()) {
        let owner = match builtin.receiver {
            Receiver::None | Receiver::StandardLibrary => "Stage {}\n".into(),
            Receiver::Time => "Stage {}\n(1s).".into(),
            Receiver::Color => "Stage {}\ngold.".into(),
            Receiver::String => "Stage {}\n'Wave'.".into(),
            Receiver::Sequence => "Stage {}\n[1, 2].".into(),
            Receiver::Shape | Receiver::Node | Receiver::NodeOrStage => {
                "show(Circle { radius: 9 }).".into()
            }
            Receiver::Class(class) => scene_with(class) + "it.",
        };
        for (index, parameter) in builtin.parameters.iter().enumerate() {
            for value in WILD.iter().filter_map(|wild| wild_value(parameter.of, wild)) {
                let given = &builtin.parameters[..builtin.arity().0.max(index + 1)];
                let mut arguments = Vec::from_iter(given.iter().map(|it| dice.value_of(it.of)));
                arguments[index] = value;
                survives(&format!("{owner}{}({})", builtin.name, arguments.join(", ")), None);
            }
        }
    }
}

#[test]
fn in_eased_binds_layouts_and_scenes() {
    for script in SCRIPTS {
        play(script, None).unwrap_or_else(|error| panic!("{error}"));
        variants_of(script).iter().for_each(|variant| survives(variant, None));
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
