//! Printing, and the methods of Strings.

use super::{Builtin, Call, constant, function, gives};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::format::Format;
use crate::catalog::BaseType::{self, Any, Boolean, Number};
use crate::catalog::Receiver;
use crate::catalog::signature::{Passing, Returns, parameter};
use crate::interpreter::Interpreter;
use crate::value::{Value, check_item_count, check_text_length};

#[rustfmt::skip]
pub const BUILTINS: &[Builtin] = &[
    function("print", &[parameter("values", Any).passed(Passing::Rest)], Returns::Nothing,
        "Prints its arguments, with a space between them.",
        "print(\"no line break\")",
        |this, call| print(this, call, "")).impure("print"),
    function("println", &[parameter("values", Any).passed(Passing::Rest)], Returns::Nothing,
        "Prints its arguments, and ends the line.",
        "println(\"it is\", now)",
        |this, call| print(this, call, "\n")).impure("print"),
    function("assert", &[parameter("condition", Boolean), parameter("message", Any).optional()], Returns::Nothing,
        "Fails with an error unless the condition is true.",
        "assert(1 + 1 == 2, \"arithmetic\")",
        assert),
    constant("format", &[parameter("value", Any), parameter("format", BaseType::String)], gives(BaseType::String),
        "A value as `\"{value:format}\"` writes it, for a format that is itself a value.",
        "assert(format(0.25, \"%\") == \"25%\")",
        |call| {
            let format = Format::parse(call.text(1)?).map_err(|error| call.placed(1, error))?;
            call.value(0).formatted(&format).map(Value::text).map_err(|error| call.placed(0, error))
        }),
    constant("typeOf", &[parameter("value", Any)], gives(BaseType::String),
        "The name of its type or its class, as messages give it.",
        "assert(typeOf(2) == \"Number\" and typeOf([]) == \"sequence\" and typeOf(null) == \"null\")",
        |call| Ok(Value::text(call.value(0).value_type().name()))),
    Receiver::String.method("split",
        &[parameter("separator", BaseType::String)],
        Returns::Value(BaseType::String.sequence()),
        "The parts between separators. `\"\"` gives the letters.",
        "assert(\"a,b\".split(\",\") == [\"a\", \"b\"])",
        split),
    Receiver::String.method("upper", &[], gives(BaseType::String),
        "In capitals.",
        "assert(\"é\".upper() == \"É\")",
        |this, call| Value::checked_text(own(this, call)?.to_uppercase())),
    Receiver::String.method("lower", &[], gives(BaseType::String),
        "In small letters.",
        "assert(\"AB\".lower() == \"ab\")",
        |this, call| Value::checked_text(own(this, call)?.to_lowercase())),
    Receiver::String.method("trim", &[], gives(BaseType::String),
        "Without white space at either end.",
        "assert(\" a \".trim() == \"a\")",
        |this, call| Ok(Value::text(own(this, call)?.trim()))),
    Receiver::String.method("reverse", &[], gives(BaseType::String),
        "Its letters, last first.",
        "assert(\"abc\".reverse() == \"cba\")",
        |this, call| Ok(Value::text(own(this, call)?.chars().rev().collect::<String>()))),
    Receiver::String.method("contains", &[parameter("part", BaseType::String)], gives(Boolean),
        "Whether `part` is in it.",
        "assert(\"motion\".contains(\"ti\"))",
        |this, call| Ok(Value::Boolean(own(this, call)?.contains(call.text(0)?)))),
    Receiver::String.method("startsWith", &[parameter("part", BaseType::String)], gives(Boolean),
        "Whether it begins with `part`.",
        "assert(\"motion\".startsWith(\"mo\"))",
        |this, call| Ok(Value::Boolean(own(this, call)?.starts_with(call.text(0)?)))),
    Receiver::String.method("endsWith", &[parameter("part", BaseType::String)], gives(Boolean),
        "Whether it ends with `part`.",
        "assert(\"motion\".endsWith(\"on\"))",
        |this, call| Ok(Value::Boolean(own(this, call)?.ends_with(call.text(0)?)))),
    Receiver::String.method("indexOf", &[parameter("part", BaseType::String)], gives(Number),
        "The index of the letter where `part` first begins, or -1.",
        "assert(\"motion\".indexOf(\"t\") == 2)",
        |this, call| {
            let text = own(this, call)?;
            Ok(Value::Number(text.find(call.text(0)?).map_or(-1.0, |at| text[..at].chars().count() as f64)))
        }),
    Receiver::String.method("slice",
        &[parameter("from", Number), parameter("to", Number).optional()],
        gives(BaseType::String),
        "The letters from one index up to another. Negative ones count from the end.",
        "assert(\"motion\".slice(1, -2) == \"oti\")",
        |this, call| {
            let text = own(this, call)?;
            let range = call.slice(text.chars().count())?;
            Ok(Value::text(text.chars().skip(range.start).take(range.len()).collect::<String>()))
        }),
    Receiver::String.method("replace",
        &[parameter("old", BaseType::String), parameter("new", BaseType::String)],
        gives(BaseType::String),
        "With every `old` replaced.",
        "assert(\"a-b-c\".replace(\"-\", \"+\") == \"a+b+c\")",
        |this, call| {
            let text = own(this, call)?;
            let old = call.text(0)?;
            let new = call.text(1)?;
            let added = text.matches(old).count().saturating_mul(new.len());
            check_text_length(added)?;
            this.spend(added / 64)?;
            Value::checked_text(text.replace(old, new))
        }),
    Receiver::String.method("repeat", &[parameter("count", Number)], gives(BaseType::String),
        "Itself, that many times.",
        "assert(\"ab\".repeat(2) == \"abab\")",
        |this, call| {
            let text = own(this, call)?;
            let count = call.number(0)? as usize;
            check_text_length(text.len().saturating_mul(count))?;
            this.spend(text.len() * count / 64)?;
            Ok(Value::text(text.repeat(count)))
        }),
    Receiver::String.method("toNumber", &[], Returns::Value(Number.optional()),
        "The Number that it spells, or null.",
        "assert(\"2.5\".toNumber() == 2.5)",
        |this, call| {
            Ok(crate::io::table::numeric(own(this, call)?).map_or(Value::Null, Value::Number))
        }),
];

/// The String that a method is called on, whose length the call costs.
fn own<'a>(this: &mut Interpreter, call: &'a Call) -> Fallible<&'a str> {
    let text = if let Value::String(text) = call.receiver() { text } else { "" };
    this.spend(text.len() / 16).map(|()| text)
}

pub fn letters(text: &str) -> Fallible<Vec<Value>> {
    check_item_count(text.chars().count())?;
    Ok(text.chars().map(|letter| Value::text(&*letter.encode_utf8(&mut [0; 4]))).collect())
}

fn split(this: &mut Interpreter, call: &Call) -> Fallible<Value> {
    let text = own(this, call)?;
    let separator = call.text(0)?;
    if !separator.is_empty() {
        check_item_count(text.split(separator).count())?;
    }
    let parts = if separator.is_empty() {
        letters(text)?
    } else {
        text.split(separator).map(Value::text).collect()
    };
    this.spend(parts.len())?;
    Ok(Value::sequence(parts))
}

fn print(this: &mut Interpreter, call: &Call, end: &str) -> Fallible<Value> {
    let mut text = String::new();
    for (index, value) in call.arguments.values.iter().enumerate() {
        text.push_str(if index == 0 { "" } else { " " });
        value.print_to(&mut text, this)?;
    }
    this.spend(10 + text.len() / 4)?;
    this.messages.print(&(text + end)).map(|()| Value::Null)
}

fn assert(this: &mut Interpreter, call: &Call) -> Fallible<Value> {
    match (call.value(0), call.count()) {
        (Value::Boolean(true), _) => Ok(Value::Null),
        (_, 1) => Err(call.placed(0, Diagnostic::error("assertion failed").label("this is false"))),
        _ => {
            Err(call
                .placed(0, Diagnostic::error(call.value(1).printed(this)?).label("this is false")))
        }
    }
}
