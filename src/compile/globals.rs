//! The names that every script has: functions, numbers, choices, easings and colours.

use std::rc::Rc;

use crate::catalog::{Catalog, Choice};
use crate::motion::color::{self, Color};
use crate::motion::easing::Easing;
use crate::value::{Code, Function, Value};

/// The names whose values only a run has.
#[derive(Clone, Copy, PartialEq)]
pub enum RunValue {
    Now,
    Cursor,
    Caption,
    Main,
    Mouse,
    Stage,
}

#[derive(Clone, Copy)]
pub enum Global {
    Number(f64),
    Run(RunValue),
}

/// Each with its documentation.
#[rustfmt::skip]
pub const GLOBALS: [(&str, Global, &str); 8] = [
    ("PI", Global::Number(std::f64::consts::PI), "Half a turn, in radians."),
    ("INFINITY", Global::Number(f64::INFINITY), "Larger than any other Number. As a repeat count, for ever."),
    ("now", Global::Run(RunValue::Now), "The current Time."),
    ("cursor", Global::Run(RunValue::Cursor), "The Time at which the next thing that is collected will start."),
    ("caption", Global::Run(RunValue::Caption), "The text that `say` is saying, or `\"\"`."),
    ("main", Global::Run(RunValue::Main), "The Timeline of what the script collects. It is complete once the script has run."),
    ("stage", Global::Run(RunValue::Stage), "The Stage. It has the defaults until `Stage { … }` fills it in."),
    ("mouse", Global::Run(RunValue::Mouse), "`{ x, y, down }`: where the mouse is on the stage, and whether a button is held."),
];

fn global(name: &str) -> Option<Global> {
    GLOBALS.iter().find(|(known, ..)| *known == name).map(|(_, global, _)| *global)
}

pub fn run_value(name: &str) -> Option<RunValue> {
    if let Global::Run(value) = global(name)? { Some(value) } else { None }
}

/// A constant or a function. `tan` is the function when it is called, and else the colour.
pub fn value(catalog: &Catalog, name: &str, is_called: bool) -> Option<Value> {
    let function = || catalog.function(name).map(|index| function(catalog, index));
    if is_called { function().or_else(|| constant(name)) } else { constant(name).or_else(function) }
}

pub fn function(catalog: &Catalog, index: u32) -> Value {
    let signature = catalog.signature(index);
    Value::Function(Rc::new(Function {
        code: Code::Library(index),
        name: Some(signature.name.into()),
        arity: signature.arity(),
        captures: Box::new([]),
    }))
}

fn constant(name: &str) -> Option<Value> {
    match name {
        _ if let Some(Global::Number(number)) = global(name) => Some(Value::Number(number)),
        _ if name.starts_with(char::is_lowercase) => Color::named(name).map(Value::Color),
        _ => Choice::named(name).map(Value::Choice).or_else(|| {
            Easing::constants()
                .find(|(known, _)| known == name)
                .map(|(_, easing)| Value::Easing(Rc::new(easing)))
        }),
    }
}

pub fn names(catalog: &Catalog) -> Vec<String> {
    let functions = catalog.functions().map(|function| function.name);
    let fixed = functions
        .chain(GLOBALS.map(|(name, ..)| name))
        .chain(Choice::ALL.iter().map(|choice| choice.name()))
        .chain(color::names());
    fixed.map(String::from).chain(Easing::constants().map(|(name, _)| name)).collect()
}
