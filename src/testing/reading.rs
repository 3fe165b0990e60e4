//! Reading any attribute of any class, at any time, changes no later value or pixel.

use super::samples::{Dice, case_count, scene_with};
use crate::catalog::{Access, Attr, Class};
use crate::interpreter::library::CATALOG;
use crate::{Animation, Error, Frame, Options, Time};

const END: f64 = 0.8;

fn run(script: &str) -> Result<Animation, Error> {
    Options::new().root("tests/fixtures").run(script)
}

fn seek(animation: &mut Animation, seconds: f64) -> Result<(), Error> {
    animation.seek(Time::from_seconds(seconds).unwrap())
}

/// An assignment at set-up, one in a trigger, or a tween.
fn change(dice: &mut Dice, attr: Attr) -> String {
    let value = dice.value_of(attr.of);
    let time = 100 * dice.below(8);
    match dice.below(3) {
        0 => format!("it.{attr} = {value}"),
        1 => format!("at ({time}ms) {{ trigger {{ it.{attr} = {value} }} }}"),
        _ => format!("meanwhile {{ it.{attr} => {value} dur 1s }}; at (1s) {{}}; wait(-1s)"),
    }
}

/// The picture at the end, and then the object and each of its attributes as they print.
fn end_state(animation: &mut Animation, class: Class) -> Result<(Frame, Vec<String>), Error> {
    seek(animation, END)?;
    let frame = animation.frame(0.2)?;
    let members = class.attributes().map(|attr| format!("it.{attr}"));
    let expressions = ["it".into(), "shown".into(), "main".into()].into_iter().chain(members);
    let printed = |expression: String| match animation.value(&format!("'{{{expression}}}'")) {
        Ok(value) => format!("{expression}: {value:?}"),
        Err(error) => error.to_string().lines().take(1).collect(),
    };
    Ok((frame, expressions.map(printed).collect()))
}

/// Gives whether there was anything to compare.
fn check(class: Class, dice: &mut Dice) -> bool {
    let attrs: Vec<Attr> = class.attributes().collect();
    let settable = attrs.iter().filter(|attr| attr.access != Access::ReadOnly);
    let settable: Vec<Attr> = settable.copied().collect();
    let scene = scene_with(class);
    let cold =
        |changes: &[String]| end_state(&mut run(&format!("{scene}{}", changes.join("\n")))?, class);
    // Changes that the class refuses are left out.
    let mut changes = Vec::new();
    let mut expected = cold(&changes).unwrap_or_else(|error| panic!("{error}"));
    for _ in 0..5 {
        let attr = dice.pick(&settable);
        changes.push(change(dice, attr));
        match cold(&changes) {
            Ok(state) => expected = state,
            Err(_) => drop(changes.pop()),
        }
    }

    let members: Vec<String> = attrs.iter().map(|attr| format!("it.{attr}")).collect();
    let everything = format!("[{}]", members.join(", "));
    let reads = [
        "'{everything()}'".to_owned(),
        "def bound = bind everything(); '{bound}'".to_owned(),
        format!("at ({}ms) {{ trigger {{ '{{everything()}}' }} }}", 100 * dice.below(8)),
    ];
    let mut lines = changes.clone();
    lines.insert(dice.below(lines.len() + 1), dice.pick(&reads[..2]));
    lines.push(reads[2].clone());
    let script =
        format!("{scene}function everything() {{ return {everything} }}\n{}", lines.join("\n"));
    let looked_at = || {
        let mut animation = run(&script)?;
        for step in 0..4 {
            seek(&mut animation, END * f64::from(step) / 4.0)?;
            // What is wrong at one moment may be right again at the end.
            drop((animation.value("everything()"), animation.frame(0.02)));
        }
        end_state(&mut animation, class)
    };
    // A read may itself be an error, as that of the `length` of a curve with too few points is.
    let Ok(found) = looked_at() else { return false };
    assert_eq!(found.1, expected.1, "in this script:\n{script}");
    assert!(found.0 == expected.0, "the picture differs in this script:\n{script}");
    true
}

fn check_all(is_chosen: fn(Class) -> bool) {
    for class in CATALOG.classes.iter().copied().filter(|class| is_chosen(*class)) {
        let mut dice = Dice::new(class.name.bytes().map(u64::from).sum());
        let rounds = case_count(10);
        let compared = (0..rounds).filter(|_| check(class, &mut dice)).count() as u64;
        assert!(compared > rounds / 2, "only {compared} scripts with a {class} could be read");
    }
}

#[test]
fn of_shapes() {
    check_all(Class::is_shape);
}

#[test]
fn of_all_other_classes() {
    check_all(|class| !class.is_shape());
}

/// Each dot is in a Row, and a mark follows it. Binds make or hold any of them, in any order.
fn scene_with_layouts(dice: &mut Dice) -> String {
    let mut script = String::new();
    let mut groups = Vec::new();
    for n in 0..3 {
        let row = format!("Row {{ content: [Rect {{ width: {} }}, dot{n}] }}", 10 * (n + 1));
        let mut bind = || dice.pick(&["", "bind "]);
        script += &format!(
            "var dot{n} = Circle {{ radius: 5 }}
            def row{n} = {}{row}
            def tip{n} = bind dot{n}.bounds.x
            var holder{n} = Group {{ content: {}row{n} }}
            var mark{n} = Group {{ content: bind [Rect {{ x: {}tip{n} }}] }}\n",
            bind(),
            bind(),
            bind()
        );
        for group in [format!("holder{n}"), format!("mark{n}")] {
            groups.insert(dice.below(groups.len() + 1), group);
        }
    }
    script + &format!("Stage {{ content: {}[{}] }}\n", dice.pick(&["", "bind "]), groups.join(", "))
}

#[test]
fn of_nodes_in_layouts() {
    let mut dice = Dice::new(1);
    for _ in 0..case_count(100) {
        let mut script = scene_with_layouts(&mut dice);
        for _ in 0..dice.below(4) {
            let read = dice.pick(&["dotN.bounds", "tipN", "rowN.bounds", "markN.bounds"]);
            script += &format!("'{{{}}}'\n", read.replace('N', &dice.below(3).to_string()));
        }
        script += "def found = '{[mark0, mark1, mark2].map(function(it) { it.bounds.x })}'";
        let found = run(&script).unwrap().value("found == '[10, 20, 30]'").unwrap();
        assert_eq!(found, crate::Value::Boolean(true), "in this script:\n{script}");
    }
}
