//! Showing, placing and copying nodes, and what the standard library builds its entrances from.

use std::rc::Rc;

use super::{Builtin, Call, function, gives};
use crate::base::diagnostic::Fallible;
use crate::catalog::BaseType::{self, Any, Boolean, Node, Point, Pointer};
use crate::catalog::signature::{Parameter, Returns, parameter};
use crate::catalog::{Attr, Receiver};
use crate::interpreter::Interpreter;
use crate::scene::attributes::{ANCHORS, BOUNDS, INK, PEN, SHOWN};
use crate::timeline::Deferred;
use crate::value::{Place, Store, Value};

const NODES: &[Parameter] = &[parameter("node", Node).several()];

#[rustfmt::skip]
pub const BUILTINS: &[Builtin] = &[
    function("show", NODES, Returns::FirstArgument,
        "Has a node, or several, appear at the cursor, and gives it. One that nothing holds goes on top of the current scene.",
        "wait(1s)\nvar dot = show(Circle { radius: 40, beside: stage, side: CENTER })",
        |this, call| {
            let is_fresh = call.value(0).object().is_some_and(|node| Rc::strong_count(node) == 1);
            nodes(this, call)?.iter().try_for_each(|node| this.show(node, is_fresh, call.span()))?;
            Ok(call.value(0).clone())
        }).impure("show a node"),
    function("hide", NODES, Returns::Nothing,
        "Takes a node, or several, out of sight at the cursor. It keeps its place, and `show` brings it back.",
        "var dot = show(Circle { radius: 40 })\nwait(1s)\nhide(dot)",
        |this, call| {
            nodes(this, call)?.iter().try_for_each(|node| this.hide(node, call.span()))?;
            Ok(Value::Null)
        }).impure("hide a node"),

    Receiver::NodeOrStage.method("point", &[parameter("anchor", BaseType::Choice(ANCHORS))], gives(Point),
        "A point of its `stageBounds`. The Stage has this too.",
        "assert(Rect { x: 10, width: 40, height: 20 }.point(TOP_RIGHT) == (50, 0))",
        |this, call| {
            let node = measured(this, call)?;
            let &Value::Choice(anchor) = call.value(0) else { return Err(call.wrong(0)) };
            this.with_scene(|scene| scene.stage_point(node, anchor)).map(Value::Point)
        }),
    Receiver::Node.method("toStage", &[parameter("point", Point)], gives(Point),
        "A point in its own coordinates, in those of the Stage.",
        "assert(Group { x: 100, scale: 2 }.toStage((5, 5)) == (110, 10))",
        |this, call| {
            let node = measured(this, call)?;
            let point = call.point(0)?;
            this.with_scene(|scene| scene.point_to_stage(node, point)).map(Value::Point)
        }),
    Receiver::Node.method("toLocal", &[parameter("point", Point)], gives(Point),
        "A point in the Stage's coordinates, in its own.",
        "assert(Group { x: 100, scale: 2 }.toLocal((110, 10)) == (5, 5))",
        |this, call| {
            let node = measured(this, call)?;
            let point = call.point(0)?;
            this.with_scene(|scene| scene.point_to_local(node, point)).map(Value::Point)
        }),
    Receiver::Node.method("clone", &[], Returns::SameClass,
        "A copy of it and its children, with their present values and no binds or keys. A class's body runs again.",
        "var dot = Circle { radius: 5 }\nassert(dot.clone().radius == 5 and dot.clone() != dot)",
        |this, call| this.clone_node(call.object()?, call.span())),
];

#[rustfmt::skip]
pub const INTERNAL: &[Builtin] = &[
    Receiver::StandardLibrary.method("entering",
        &[parameter("node", Node), parameter("from", Any), parameter("usual", Any).optional()], Returns::Any,
        "As a key's value: starts at `from`, and ends at the target's rest, or else at `usual`.", "",
        |_, call| {
            let usual = (call.count() > 2).then(|| call.value(2).clone());
            let node = Some(call.node(0)?.serial);
            Ok(Deferred::Entrance { node, from: call.value(1).clone(), usual }.into_value())
        }),
    Receiver::StandardLibrary.method("leaving", &[parameter("node", Node), parameter("to", Any)], Returns::Any,
        "As a key's value: goes to `to`, and remembers the target's rest.", "",
        |this, call| {
            let node = call.node(0)?;
            this.scene.film.note_exit(node);
            Ok(Deferred::Exit { node: node.serial, to: call.value(1).clone() }.into_value())
        }),
    Receiver::StandardLibrary.method("restored", &[], Returns::Any,
        "As a key's value: the target's rest, if an exit has it. Else it is no key.", "",
        |_, _| Ok(Deferred::Restore.into_value())),
    Receiver::StandardLibrary.method("sightOf", &[parameter("node", Node)], gives(Pointer),
        "What `show` and `hide` change.", "",
        |_, call| pointer(call, SHOWN)),
    Receiver::StandardLibrary.method("penOf", &[parameter("node", Node)], gives(Pointer),
        "How much of the outlines in a node is drawn.", "",
        |_, call| pointer(call, PEN)),
    Receiver::StandardLibrary.method("inkOf", &[parameter("node", Node)], gives(Pointer),
        "How far the shapes in a node are filled.", "",
        |_, call| pointer(call, INK)),
    Receiver::StandardLibrary.method("isShape", &[parameter("node", Node)], gives(Boolean),
        "Whether a node has an outline of its own.", "",
        |_, call| Ok(Value::Boolean(call.value(0).is(BaseType::Shape)))),
];

fn nodes(this: &mut Interpreter, call: &Call) -> Fallible<Vec<Rc<Store>>> {
    let what = || call.signature.argument_name(0);
    let nodes = call
        .value(0)
        .clone()
        .fitted(NODES[0].of, &what, this)
        .map_err(|error| call.placed(0, error))?;
    Ok(nodes.things(this)?.iter().filter_map(Value::object).cloned().collect())
}

/// The receiver, once its class has given it the defaults that its box depends on.
fn measured<'a>(this: &mut Interpreter, call: &'a Call) -> Fallible<&'a Rc<Store>> {
    let node = call.object()?;
    this.await_defaults(node, BOUNDS).map(|()| node)
}

pub(super) fn pointer(call: &Call, attr: Attr) -> Fallible<Value> {
    Ok(Value::Pointer(Place::attribute(call.node(0)?.clone(), attr)))
}
