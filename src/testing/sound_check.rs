//! `check` reports no error for a program that runs.
//!
//! A program grows by random statements, with no regard for types, and keeps those with which it
//! still runs. Code that may be skipped only names or spells a value, and so cannot be wrong.

use std::sync::Arc;

use super::samples::{Dice, case_count};
use crate::base::diagnostic::{Failure, Severity};
use crate::base::source::Source;
use crate::base::time::Time;
use crate::catalog::signature::Passing;
use crate::catalog::{Attr, Receiver};
use crate::ide::{check, report};
use crate::interpreter::Settings;
use crate::interpreter::library::CATALOG;
use crate::io::file_system::Memory;
use crate::io::files::Files;
use crate::runtime::{Replay, RunConfig};

const TRIES: usize = 60;

#[rustfmt::skip]
const LITERALS: &[&str] = &[
    "0", "1", "-2", "0.5", "true", "false", "null", "'a'", "'M0 0 L9 9'", "1s", "90f", "red", "(1, 2)", "[]", "[1, 2]",
    "['a']", "[[1]]", "{ a: 1 }", "{ a: 'b', x: [] }", "Circle {}", "Text {}", "Group {}", "[Rect {}]", "Timeline {}",
    "LINEAR", "CENTER", "mouse", "main", "now", "function(a) { a }", "InterpolatedValue { value: 1 }",
];
#[rustfmt::skip]
const TYPES: &[&str] = &["Number", "Number?", "String", "String?", "Time?", "Node", "Node?", "Shape", "Number*", "Any*", "Paint", "Clip", "Any"];
/// `@` is a variable, `#` any expression, `~` one that cannot be wrong, `$` a function and `%` a type.
#[rustfmt::skip]
const EXPRESSIONS: &[&str] = &[
    "@", "@", "@", "~", "$(true)", "$(false)", "@[0]", "@[1]", "@[0][1]", "@.a", "@.x", "(# + #)", "(# * #)", "(# / #)", "(-#)", "(# < #)",
    "[#, #]", "[#]", "{ a: # }", "(if (#) ~ else ~)", "(for (i in #) ~)", "(for (i in [#]) i)", "'{@}'", "sizeof #", "@.map($)",
];
#[rustfmt::skip]
const FUNCTIONS: &[&str] = &[
    "(a) { ~ }", "(a) { if (a == true) return ~; ~ }", "(a) { if (a != null) { if (a == true) return ~; ~ } else ~ }",
    "(a) { for (i in [1]) { if (a == true) return ~ }; ~ }", "(a) { if (a == true) return; ~ }", "(a) { wait(1s); ~ }",
    "(a) { ~; function inner() { return 1 } }", "(a) { @ = ~; ~ }", "(a) { a }",
];
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "@ = #", "insert # into @", "insert # into @[0]", "@[0] = #", "@.a = #", "@['a'] = #", "for (i in [@]) insert # into i",
    "@ => # dur 1s", "@ => #", "*(&@) = #", "while (# and false) {}", "at (#) {}",
];

struct Writer {
    dice: Dice,
    variables: usize,
    functions: usize,
}

impl Writer {
    fn statement(&mut self) -> String {
        let attr = self.attribute().1;
        let form = match self.dice.below(10) {
            0 | 1 => format!("var v{} = #", self.variables),
            2 => format!("var v{}: % = #", self.variables),
            3 => format!("var v{} = bind ~", self.variables),
            4 => format!(
                "function f{0}{1}; print(f{0}(true))",
                self.functions,
                self.dice.pick(FUNCTIONS)
            ),
            5 => self
                .dice
                .pick(&["@.? = #", "@.? => #", "@ => { ?: # } dur 1s"])
                .replace('?', attr.name),
            6 | 7 => self.dice.pick(STATEMENTS).into(),
            _ => "print(#)".into(),
        };
        self.filled(&form, 2)
    }

    fn expression(&mut self, depth: u32) -> String {
        let (class, attr) = self.attribute();
        let builtin = self.dice.pick(&CATALOG.signatures);
        // A run never evaluates the argument of a `follow` that no key is given.
        let is_late =
            builtin.parameters.iter().any(|it| matches!(it.passing, Passing::Late | Passing::Live));
        let form = match self.dice.below(6) {
            _ if depth == 0 => self.dice.pick(&["@", "~", "$(true)"]).into(),
            0 => format!("{class} {{ {attr}: # }}"),
            1 => format!("{}.{attr}", self.dice.pick(&["@", &format!("{class} {{}}")])),
            2 if !is_late => {
                let owner = if builtin.receiver == Receiver::None { "" } else { "(#)." };
                format!("{owner}{}({})", builtin.name, vec!["#"; builtin.arity().0].join(", "))
            }
            _ => self.dice.pick(EXPRESSIONS).into(),
        };
        self.filled(&form, depth.saturating_sub(1))
    }

    /// Not of the Stage, since `check` draws that and a plain run does not.
    fn attribute(&mut self) -> (&'static str, Attr) {
        let classes: Vec<_> =
            CATALOG.constructible().filter(|it| !CATALOG.is_stage(it.name)).collect();
        let class = self.dice.pick(&classes);
        (class.name, self.dice.pick(&Vec::from_iter(class.attributes())))
    }

    fn filled(&mut self, form: &str, depth: u32) -> String {
        let part = |letter: char| match letter {
            '#' => self.expression(depth),
            '@' => format!("v{}", self.dice.below(self.variables)),
            '~' if self.dice.below(3) == 0 => format!("v{}", self.dice.below(self.variables)),
            '~' => format!("({})", self.dice.pick(LITERALS)),
            '$' => format!("f{}", self.dice.below(self.functions)),
            '%' => self.dice.pick(TYPES).into(),
            _ => letter.into(),
        };
        form.chars().map(part).collect()
    }
}

fn config(script: &str) -> RunConfig {
    let files = Files::new(Arc::new(Memory::default()), []);
    RunConfig::new(Settings::default(), files).with_script(Source::new("random", "", script))
}

/// To its end, with its variables read on the way.
fn run(script: &str) -> Result<(), Failure> {
    let mut replay = Replay::new(config(script), None);
    for half_seconds in (0..=20).chain([200]) {
        replay.seek(Time(Time::SECOND.0 / 2 * half_seconds))?;
        let mut values = replay.session.variables().into_iter().map(|(_, value)| value);
        replay.attempt(|session| {
            session.inspect(|context| values.try_for_each(|it| it.resolved(context).map(drop)))
        })?;
    }
    Ok(())
}

#[test]
fn check_reports_no_error_for_a_program_that_runs() {
    let programs = case_count(150);
    let mut statements = 0;
    for seed in 0..programs {
        let mut writer = Writer { dice: Dice::new(seed), variables: 1, functions: 1 };
        let mut script =
            format!("var v0 = {}\nfunction f0(a) {{ a }}\n", writer.dice.pick(LITERALS));
        for _ in 0..TRIES {
            let statement = writer.statement();
            if run(&format!("{script}{statement}")).is_ok() {
                writer.variables += usize::from(statement.starts_with("var"));
                writer.functions += usize::from(statement.starts_with("function"));
                script += &format!("{statement};\n");
                statements += 1;
            }
        }
        let mut found = check::findings(config(&script));
        found.diagnostics.retain(|one| one.severity != Severity::Warning);
        assert!(found.diagnostics.is_empty(), "{script}\n{}", report::render(&found, false));
    }
    assert!(statements > 15 * programs, "only {statements} statements ran");
}
