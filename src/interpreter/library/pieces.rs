//! Finding the parts of a Text, a Math or a Code, and pairing them by hand.

use std::rc::Rc;

use super::{Builtin, Call, function, gives};
use crate::base::diagnostic::Fallible;
use crate::base::parts::part;
use crate::base::source::Span;
use crate::catalog::signature::{Parameter, Returns, parameter};
use crate::catalog::{BaseType, Class, Receiver};
use crate::interpreter::Interpreter;
use crate::scene::Reader;
use crate::scene::nodes::text::{self, CODE, MATH, PIECE, TEXT, WRITTEN};
use crate::value::{Matched, Place, Store, Value};

const SOUGHT: &[Parameter] =
    &[parameter("what", BaseType::String), parameter("n", BaseType::Number).optional()];
const A_PIECE: Returns = gives(BaseType::Class(Class(&PIECE)));

#[rustfmt::skip]
pub const BUILTINS: &[Builtin] = &[
    Receiver::Class(Class(&TEXT)).method("find", SOUGHT, A_PIECE,
        "One node for all matches, or for the one at index `n`. It stands for whatever matches at the time.",
        "Text { text: \"to be or not to be\" }.find(\"be\", 1).fill = tomato",
        find),
    Receiver::Class(Class(&MATH)).method("find", SOUGHT, A_PIECE,
        "One node for all matches of some LaTeX, or for the one at index `n`. It matches whole tokens, at any time.",
        "assert(sizeof Math { tex: `h + \\cosh h` }.find(`h`).glyphs == 2)",
        find),
    Receiver::Class(Class(&CODE)).method("find", SOUGHT, A_PIECE,
        "One node for all matches, or for the one at index `n`. It stands for whatever matches at the time.",
        "Code { text: \"total += price\" }.find(\"price\").fill = tomato",
        find),
    Receiver::Class(Class(&PIECE)).method("find", SOUGHT, A_PIECE,
        "The same as its node's `find`, but only within this piece.",
        "Code { text: \"a = 1\\nb = a\" }.lines[1].find(\"a\").fill = tomato",
        find),
    function("matching", &[parameter("new", BaseType::Words), parameter("pairs", BaseType::Any).sequence()], Returns::Any,
        "As the value of a key for `text` or `tex`: each `[old part, new part]` morphs, and the rest glides or fades as usual.",
        "var eq = Math { tex: `x + 1` }\neq.tex => matching(`3 + 1`, [[`x`, `3`]]) dur 1s",
        matching),
];

#[rustfmt::skip]
pub const INTERNAL: &[Builtin] = &[
    Receiver::StandardLibrary.method("writingOf", &[parameter("node", BaseType::Node)], Returns::Any,
        "A pointer to how far a Math or a Code has been written. Null for any other node.", "",
        |_, call| {
            let node = call.node(0)?;
            let is_written = node.class().is_some_and(|class| class.has(WRITTEN));
            Ok(if is_written { Value::Pointer(Place::attribute(node.clone(), WRITTEN)) } else { Value::Null })
        }),
    Receiver::StandardLibrary.method("lettersOf", &[parameter("node", BaseType::Node)], gives(BaseType::Number),
        "How many letters a Text, a Math or a Code has.", "",
        |this, call| {
            let node = call.node(0)?;
            let count = match node.class().and_then(|class| class.attribute("text")).map(|attr| this.attribute(node, attr)).transpose()? {
                Some(Value::String(text)) if node.class().is_some_and(|class| class.has(text::REVEAL)) => text.chars().count(),
                _ => this.with_scene(|scene| text::letter_count(scene, node))?,
            };
            Ok(Value::Number(count as f64))
        }),
];

fn find(this: &mut Interpreter, call: &Call) -> Fallible<Value> {
    let (node, what) = (call.object()?, call.text(0)?);
    if what.is_empty() {
        return Err(call.error(0, "is empty, and so can match nothing"));
    }
    let nth = match (call.count() > 1).then(|| call.number(1)).transpose()? {
        Some(index) if index < 0.0 || index.fract() != 0.0 => {
            return Err(call.error(1, "must be a whole number, from 0"));
        }
        index => index.map(|it| it as usize),
    };
    let span = call.arguments.written.first().map_or(call.span(), |written| written.span);
    type Find = fn(&mut Reader, &Rc<Store>, &str, Option<usize>, Span) -> Fallible<Value>;
    let found =
        this.with_scene(|scene| part!(text, text::find as Find)(scene, node, what, nth, span));
    // Pieces form a cycle with their node.
    this.tidy();
    found.map_err(|error| call.placed(0, error))
}

fn matching(this: &mut Interpreter, call: &Call) -> Fallible<Value> {
    let wrong = || {
        call.error(1, "must hold pairs of Strings")
            .help("write them as `[[old part, new part], …]`")
    };
    let mut pairs = Vec::new();
    for pair in call.sequence(1)?.values(this)? {
        let Value::Sequence(pair) = pair else { return Err(wrong()) };
        let [Value::String(old), Value::String(new)] = &pair.values(this)?[..] else {
            return Err(wrong());
        };
        pairs.push([old.clone(), new.clone()]);
    }
    Ok(Value::Opaque(Rc::new(Matched { goal: call.value(0).clone(), pairs, span: call.span() })))
}
