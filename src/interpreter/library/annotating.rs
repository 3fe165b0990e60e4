//! What `std/annotate` is built from.

use super::nodes::pointer;
use super::{Builtin, gives};
use crate::base::diagnostic::Diagnostic;
use crate::catalog::BaseType::{Any, Node, Point, Pointer, Words};
use crate::catalog::Receiver;
use crate::catalog::signature::{Returns, parameter};
use crate::scene::attributes::TINT;
use crate::value::Value;

#[rustfmt::skip]
pub const INTERNAL: &[Builtin] = &[
    Receiver::StandardLibrary.method("boxFor", &[parameter("mark", Node), parameter("target", Any)], Returns::Any,
        "The box of a node or a Point, in the coordinates that `mark` is placed in.", "",
        |this, call| {
            let (mark, target) = (call.shape(0)?, call.value(1));
            if !target.is(Node) && !target.is(Point) && !target.is_null() {
                let found = target.found().of.described();
                let message = format!("what this annotates must be a Node or a Point, not {found}");
                return Err(Diagnostic::error(message).at(mark.span()));
            }
            this.with_scene(|scene| scene.box_seen_from(mark, target))
        }),
    Receiver::StandardLibrary.method("rimFor",
        &[parameter("mark", Node), parameter("target", Any), parameter("toward", Point)], gives(Point),
        "Where the way from a node's centre to a Point leaves its outline, likewise. A Point is its own.", "",
        |this, call| {
            let (mark, toward) = (call.shape(0)?, call.point(2)?);
            match call.value(1) {
                Value::Object(target) => this.with_scene(|scene| scene.rim_seen_from(mark, target, toward)).map(Value::Point),
                other => Ok(Value::Point(other.point().unwrap_or_default())),
            }
        }),
    Receiver::StandardLibrary.method("asWords", &[parameter("label", Any)], Returns::Any,
        "What a Text takes stays as it is, null is no words, and anything else is printed.", "",
        |this, call| match call.value(0) {
            Value::Null => Ok(Value::text("")),
            words if words.is(Words) => Ok(words.clone()),
            other => other.printed(this).map(Value::text),
        }),
    Receiver::StandardLibrary.method("tintOf", &[parameter("node", Node)], gives(Pointer),
        "A colour that all its paints blend toward, as far as that is opaque.", "",
        |_, call| pointer(call, TINT)),
];
