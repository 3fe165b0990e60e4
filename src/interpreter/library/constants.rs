//! Built-in names that are not functions: numbers, choices, easings and colours.

use std::rc::Rc;

use crate::catalog::Choice;
use crate::motion::color::{self, Color};
use crate::motion::easing::{Easing, Family};
use crate::value::Value;

/// Each with its documentation. The compiler knows the last four itself.
pub const CONSTANTS: [(&str, &str); 6] = [
    ("PI", "Half a turn, in radians."),
    ("INFINITY", "Larger than any other Number. As a repeat count, for ever."),
    ("now", "The current Time."),
    ("cursor", "The Time at which the next thing that is collected will start."),
    ("main", "The Timeline of what the script collects. It is complete once the script has run."),
    ("mouse", "`{ x, y, down }`: where the mouse is on the stage, and whether a button is held."),
];

pub fn named(name: &str) -> Option<Value> {
    match name {
        "PI" => Some(Value::Number(std::f64::consts::PI)),
        "INFINITY" => Some(Value::Number(f64::INFINITY)),
        _ if name.starts_with(char::is_lowercase) => Color::named(name).map(Value::Color),
        _ => Choice::named(name).map(Value::Choice).or_else(|| {
            Easing::constants()
                .find(|(known, _)| known == name)
                .map(|(_, easing)| Value::Easing(Rc::new(easing)))
        }),
    }
}

pub fn names() -> impl Iterator<Item = String> {
    let fixed = CONSTANTS
        .iter()
        .map(|(name, _)| *name)
        .chain(Choice::ALL.iter().map(|choice| choice.name()));
    fixed.chain(color::names()).map(String::from).chain(Easing::constants().map(|(name, _)| name))
}

pub fn easing_doc(easing: &Easing) -> String {
    let penner =
        |family: &Family, how| format!("Penner's {} easing, {how}.", family.name().to_lowercase());
    match easing {
        Easing::Discrete => "Holds the start value, and jumps at the key's time.".into(),
        Easing::EaseIn => {
            "Speeds up over the first fifth of the time, then keeps its speed.".into()
        }
        Easing::EaseOut => {
            "Keeps its speed, then slows down over the last fifth of the time.".into()
        }
        Easing::EaseBoth => {
            "Speeds up over the first fifth of the time, and slows down over the last.".into()
        }
        Easing::Log => "`log10(1 + 9p)`: quick at first, and still moving at the end.".into(),
        Easing::In(family) => penner(family, "at the start"),
        Easing::Out(family) => penner(family, "at the end"),
        Easing::InOut(family) => penner(family, "at both ends"),
        _ => "Constant speed.".into(),
    }
}
