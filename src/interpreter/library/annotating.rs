//! What `std/annotate` is built from.

use super::nodes::pointer;
use super::plotting::with_gaps;
use super::{Builtin, Call, gives};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::catalog::BaseType::{Any, Boolean, Function, Node, Point, Pointer, Time, Words};
use crate::catalog::Receiver;
use crate::catalog::signature::{Returns, parameter};
use crate::interpreter::Interpreter;
use crate::scene::attributes::{ROCK, SWELL, TINT};
use crate::value::{FOR_GOOD, Glide, Trail, Value};

#[rustfmt::skip]
pub const INTERNAL: &[Builtin] = &[
    Receiver::StandardLibrary.method("boxFor", &[parameter("mark", Node), parameter("target", Pointer)], Returns::Any,
        "The box of a node or a Point, in the coordinates that `mark` is placed in.", "",
        |this, call| {
            let (mark, targets) = (call.node(0)?, targets(this, call)?);
            this.with_scene(|scene| scene.box_seen_from(mark, &targets))
        }),
    Receiver::StandardLibrary.method("rimFor",
        &[parameter("mark", Node), parameter("target", Pointer), parameter("way", Point)], gives(Point),
        "Where a ray from a node's centre leaves its outline, likewise. A Point is its own.", "",
        |this, call| {
            let (mark, way) = (call.node(0)?, call.point(2)?.to_vec2());
            let mut sum = kurbo::Point::ZERO;
            for (target, weight) in targets(this, call)? {
                let rim = match &target {
                    Value::Object(node) => this.with_scene(|scene| scene.rim_seen_from(mark, node, way))?,
                    other => other.point().unwrap_or_default(),
                };
                sum += rim.to_vec2() * weight;
            }
            Ok(Value::Point(sum))
        }),
    Receiver::StandardLibrary.method("asWords", &[parameter("label", Pointer)], Returns::Any,
        "What a Text takes stays as it is, null is no words, and anything else is printed. A glide goes on.", "",
        |this, call| {
            let parts = ends(this, call, 0)?.into_iter().map(|(part, weight)| Ok((match part {
                Value::Null => Value::text(""),
                words if words.is(Words) => words,
                other => Value::text(other.printed(this)?),
            }, weight)));
            parts.collect::<Fallible<_>>().map(Glide::of)
        }),
    Receiver::StandardLibrary.method("isThere", &[parameter("target", Any)], gives(Boolean),
        "False for null, and for a piece that matches nothing.", "",
        |this, call| Ok(Value::Boolean(match call.value(0) {
            Value::Object(piece) if piece.class().is_some_and(|it| it.is_piece) => {
                this.with_scene(|scene| scene.drawn_box(piece))?.size().max_side() > 0.0
            }
            other => !other.is_null(),
        }))),
    Receiver::StandardLibrary.method("history", &[parameter("function", Function), parameter("length", Time).nullable()], Returns::Any,
        "Keeps what the function gives at each of the Stage's frame times, for so long, or for good.", "",
        |this, call| Ok(this.history(call.value(0).clone(), call.time(1).unwrap_or(FOR_GOOD).min(FOR_GOOD), call.span()))),
    Receiver::StandardLibrary.method("pastOf", &[parameter("history", Any)], Returns::Any,
        "The Points that a history has kept, and the present one. Anything else is a gap.", "",
        |this, call| {
            let past = this.past_of(call.value(0).opaque::<Trail>().ok_or_else(|| call.wrong(0))?)?;
            Ok(with_gaps(past.iter().map(Value::point).collect()))
        }),
    Receiver::StandardLibrary.method("swellOf", &[parameter("node", Node)], gives(Pointer),
        "A scale about the centre of its box, which leaves its own free.", "",
        |_, call| pointer(call, SWELL)),
    Receiver::StandardLibrary.method("rockOf", &[parameter("node", Node)], gives(Pointer),
        "A turn, likewise.", "",
        |_, call| pointer(call, ROCK)),
    Receiver::StandardLibrary.method("tintOf", &[parameter("node", Node)], gives(Pointer),
        "A colour that all its paints blend toward, as far as that is opaque.", "",
        |_, call| pointer(call, TINT)),
];

/// What a pointer leads to: one value, or those of a glide, each with its weight.
pub(super) fn ends(
    this: &mut Interpreter,
    call: &Call,
    index: usize,
) -> Fallible<Vec<(Value, f64)>> {
    let Value::Pointer(place) = call.value(index) else { return Err(call.wrong(index)) };
    Ok(Glide::parts(&place.content().resolved(this)?))
}

fn targets(this: &mut Interpreter, call: &Call) -> Fallible<Vec<(Value, f64)>> {
    let targets = ends(this, call, 1)?;
    let is_wrong = |it: &&Value| !it.is(Node) && !it.is(Point) && !it.is_null();
    let Some(wrong) = targets.iter().map(|it| &it.0).find(is_wrong) else { return Ok(targets) };
    let message =
        format!("what this annotates must be a Node or a Point, not {}", wrong.described());
    Err(Diagnostic::error(message).at(call.node(0)?.span()))
}
