//! Times, timelines, interpolators, the values that wait for a tween's start, and tracks.

use std::rc::Rc;

use super::{Builtin, Call, constant, function, gives};
use crate::base::diagnostic::Fallible;
use crate::base::time;
use crate::catalog::BaseType::{
    self, Amount, Any, Boolean, Interpolator, Number, Point, Shape, Time,
};
use crate::catalog::signature::{Passing, Returns, parameter};
use crate::catalog::{Class, Receiver};
use crate::geometry::course::Course;
use crate::interpreter::collect::Direction;
use crate::interpreter::{Control, Interpreter};
use crate::motion::easing::Easing;
use crate::scene::nodes::recording::{RECORDING, add_sample};
use crate::scene::nodes::svg::{PART, SVG, find_part};
use crate::syntax::ast::Binary;
use crate::timeline::classes::{AUTO_REVERSE, REPEAT_COUNT, TIMELINE};
use crate::timeline::{Body, Deferred, Item, objects};
use crate::value::{Opaque, Value};

const NOT_LATE: &str = "is read later only where the function is called by its own name";
const OF_TIMELINE: Receiver = Receiver::Class(Class(&TIMELINE));

#[rustfmt::skip]
pub const BUILTINS: &[Builtin] = &[
    constant("wait", &[parameter("length", Time)], Returns::Any,
        "Moves the cursor on. A negative length makes the next thing overlap.",
        "wait(1s)\nassert(cursor == 1s)",
        |call| opaque(Direction::Wait(call.time(0)?))),
    constant("by", &[parameter("amount", Any)], Returns::Any,
        "As a key's value: the start value plus `amount`.",
        "var x = 5\nx => by(100) dur 1s",
        |call| match call.value(0).opaque() {
            None | Some(Deferred::Current(_)) => opaque(Deferred::By(call.value(0).clone())),
            _ => Err(call.error(0, "must be a plain value or `current(…)`")),
        }),
    function("current", &[parameter("value", Any).passed(Passing::Late)], Returns::Any,
        "As a key's value: what an expression gives when the tween starts.",
        "var a = 0; var b = 9\nparallel { a => current(b) dur 1s; b => current(a) dur 1s }",
        |_, call| match call.value(0) {
            source @ (Value::Bound(_) | Value::Pointer(_)) => opaque(Deferred::Current(source.clone())),
            _ => Err(call.error(0, NOT_LATE)),
        }),
    function("follow", &[parameter("value", Any).passed(Passing::Live)], Returns::Any,
        "As a key's value: a destination that moves. The target goes on following it until its next key.",
        "var a = 0; var b = 9\nparallel { a => 100 dur 3s; b => follow(a + 20) dur 1s }",
        |_, call| match call.value(0) {
            Value::Bound(goal) => opaque(Deferred::Follow(goal.clone())),
            _ => Err(call.error(0, NOT_LATE)),
        }),
    constant("from", &[parameter("start", Any)], Returns::Any,
        "As a key's value: starts there, and ends at what the start value would have been.",
        "var dot = Circle { radius: 20 }\ndot => { opacity: from(0), y: from(by(30)) } dur 1s",
        |call| match call.value(0).opaque() {
            None | Some(Deferred::Current(_) | Deferred::By(_)) => opaque(Deferred::From(call.value(0).clone())),
            _ => Err(call.error(0, "must be a plain value, `by(…)` or `current(…)`")),
        }),
    function("along", &[parameter("shape", Shape)], Returns::Any,
        "As a key's value: moves a Point along a shape at constant speed, or along a Recording at its pace.",
        "var dot = Circle { radius: 5 }\ndot.position => along(Circle { x: 100, y: 100, radius: 50 }) dur 2s",
        |this, call| opaque(Deferred::Along(course(this, call)?))),
    function("heading", &[parameter("shape", Shape)], Returns::Any,
        "As a key's value: the direction in degrees of what moves `along` the shape.",
        "var car = Rect { width: 20, height: 10 }\ncar.rotate => heading(Circle { radius: 50 }) dur 2s",
        |this, call| opaque(Deferred::Heading(course(this, call)?))),

    constant("SPLINE",
        &[parameter("x1", Number), parameter("y1", Number), parameter("x2", Number), parameter("y2", Number)],
        gives(Interpolator),
        "A cubic Bézier easing, as in CSS. Both x are from 0 to 1.",
        "assert(SPLINE(0.4, 0, 0.2, 1)(1) == 1)",
        |call| easing(Easing::Spline(Rc::new(handles(call)?)))),
    constant("PACED_SPLINE",
        &[parameter("x1", Number), parameter("y1", Number), parameter("x2", Number), parameter("y2", Number)],
        gives(Interpolator),
        "The height of the same curve as `SPLINE`, by fraction of its length.",
        "assert(PACED_SPLINE(1, 0, 0, 1)(0) == 0)",
        |call| easing(Easing::paced_spline(handles(call)?))),
    constant("STEPS", &[parameter("count", Number)], gives(Interpolator),
        "An easing that moves in equal jumps.",
        "assert(STEPS(4)(0.6) == 0.5)",
        |call| match call.number(0)? {
            count if count >= 1.0 && count.fract() == 0.0 => easing(Easing::Steps(count)),
            _ => Err(call.error(0, "must be a whole number, 1 or more")),
        }),
    constant("SPRING", &[parameter("bounce", Number)], gives(Interpolator),
        "A damped spring that settles within the tween. `bounce` is from 0 (no overshoot) to 1.",
        "assert(SPRING(0.5)(1) == 1)",
        |call| easing(Easing::Spring(fraction(call, 0)?))),

    OF_TIMELINE.method("start", &[], Returns::Nothing,
        "Plays it forward from 0, also when it is running.",
        "var x = 0\nvar t = x => 1 dur 1s\nt.start()",
        |this, call| control(this, call, Control::Start)).impure("control a timeline"),
    OF_TIMELINE.method("stop", &[], Returns::Nothing,
        "Leaves the values, puts the playhead at 0, and skips `onFinished`.",
        "trigger { main.stop() }",
        |this, call| control(this, call, Control::Stop)).impure("control a timeline").while_playing(),
    OF_TIMELINE.method("pause", &[], Returns::Nothing,
        "Holds it where it is.",
        "at (1s) { trigger { main.pause() } }",
        |this, call| control(this, call, Control::Pause)).impure("control a timeline").while_playing(),
    OF_TIMELINE.method("resume", &[], Returns::Nothing,
        "Goes on after `pause()` or `playTo(…)`.",
        "trigger { main.pause(); main.resume() }",
        |this, call| control(this, call, Control::Resume)).impure("control a timeline").while_playing(),
    OF_TIMELINE.method("reverseNow", &[], Returns::Nothing,
        "Turns a playing timeline around, and plays any other backward from where it stands.",
        "at (1s) { trigger { main.reverseNow() } }",
        |this, call| control(this, call, Control::Reverse)).impure("control a timeline"),
    OF_TIMELINE.method("playTo", &[parameter("time", Time)], Returns::Nothing,
        "Plays toward a time, either way, and pauses there.",
        "var x = 0\nvar t = x => 1 dur 4s\nt.playTo(1s)",
        |this, call| control(this, call, Control::PlayTo(call.time(0)?))).impure("control a timeline"),
    OF_TIMELINE.method("repeat",
        &[parameter("count", Number), parameter("autoReverse", Boolean).optional()],
        gives(BaseType::Class(Class(&TIMELINE))),
        "A Timeline that repeats this one.",
        "var x = 0\n(x => 1 dur 1s).repeat(4, true)",
        repeat),

    Receiver::Time.method("toMillis", &[], gives(Number),
        "Its length as a whole number of milliseconds.",
        "assert(1.5s.toMillis() == 1500)",
        |_, call| Ok(match call.receiver() {
            Value::Time(time) => Value::Number(time.millis().round()),
            _ => Value::Null,
        })),
    Receiver::Time.method("add", &[parameter("other", Time)], gives(Time),
        "The same as `+`.",
        "assert(1s.add(2s) == 3s)",
        |this, call| this.operate(call.receiver(), Binary::Add, call.value(0))),
    Receiver::Time.method("subtract", &[parameter("other", Time)], gives(Time),
        "The same as `-`.",
        "assert(3s.subtract(2s) == 1s)",
        |this, call| this.operate(call.receiver(), Binary::Subtract, call.value(0))),
    Receiver::Time.method("multiplyBy", &[parameter("factor", Number)], gives(Time),
        "The same as `*`.",
        "assert(2s.multiplyBy(3) == 6s)",
        |this, call| this.operate(call.receiver(), Binary::Multiply, call.value(0))),
    Receiver::Time.method("divideBy", &[parameter("divisor", Amount)], Returns::Any,
        "The same as `/`.",
        "assert(6s.divideBy(3) == 2s)",
        |this, call| this.operate(call.receiver(), Binary::Divide, call.value(0))),
    Receiver::Time.method("equals", &[parameter("other", Any)], gives(Boolean),
        "The same as `==`.",
        "assert(1m.equals(60s))",
        |this, call| this.operate(call.receiver(), Binary::Equal, call.value(0))),

    Receiver::Shape.method("pointAt", &[parameter("parameter", Number)], gives(Point),
        "The point at the shape's own parameter, from 0 to 1. Each piece has an equal share; a Recording goes by time.",
        "assert(Polyline { points: [(0, 0), (10, 0), (10, 90)] }.pointAt(0.5) == (10, 0))",
        |this, call| {
            let shape = call.object()?;
            let parameter = call.number(0)?;
            Ok(Value::Point(match this.with_scene(|scene| scene.course(shape))? {
                Course::Steady(measure) => measure.point_at(parameter),
                recorded => recorded.point(parameter),
            }))
        }),
    Receiver::Shape.method("pointAlong", &[parameter("fraction", Number)], gives(Point),
        "The point at a fraction of its length.",
        "assert(Line { end: (100, 0) }.pointAlong(0.25) == (25, 0))",
        |this, call| {
            let shape = call.object()?;
            let fraction = call.number(0)?;
            Ok(Value::Point(this.with_scene(|scene| scene.measure(shape))?.point_along(fraction)))
        }),
    Receiver::Shape.method("angleAlong", &[parameter("fraction", Number)], gives(Number),
        "The direction in degrees at a fraction of its length, above -180 and up to 180.",
        "assert(Line { end: (0, 50) }.angleAlong(0.5) == 90)",
        |this, call| {
            let shape = call.object()?;
            let fraction = call.number(0)?;
            Ok(Value::Number(this.with_scene(|scene| scene.measure(shape))?.angle_along(fraction)))
        }),
    Receiver::Class(Class(&RECORDING)).method("add", &[parameter("point", Point)], Returns::Nothing,
        "Adds a sample, stamped with `now`.",
        "var path = Recording {}\npath.add((10, 20))",
        |this, call| {
            let recording = call.object()?;
            let point = call.point(0)?;
            let now = this.playback.now();
            this.with_scene(|scene| add_sample(scene, recording, now, point)).map(|()| Value::Null)
        }).impure("add to a Recording"),
    Receiver::Class(Class(&SVG)).method("find", &[parameter("id", BaseType::String)], gives(BaseType::Class(Class(&PART))),
        "The part that has this `id` in the file.",
        "Svg { src: \"logo.svg\" }.find(\"dot\").fill = gold",
        |this, call| {
            let svg = call.object()?;
            let id = call.text(0)?;
            this.with_scene(|scene| find_part(scene, svg, id)).map_err(|error| call.placed(0, error))
        }),
];

fn opaque(opaque: impl Opaque) -> Fallible<Value> {
    Ok(Value::Opaque(Rc::new(opaque)))
}

fn easing(easing: Easing) -> Fallible<Value> {
    Ok(Value::Easing(Rc::new(easing)))
}

fn fraction(call: &Call, index: usize) -> Fallible<f64> {
    Some(call.number(index)?)
        .filter(|number| (0.0..=1.0).contains(number))
        .ok_or_else(|| call.error(index, "must be from 0 to 1"))
}

fn handles(call: &Call) -> Fallible<[f64; 4]> {
    let height = |index| {
        Some(call.number(index)?)
            .filter(|y| y.abs() < 1e9)
            .ok_or_else(|| call.error(index, "must be finite"))
    };
    Ok([fraction(call, 0)?, height(1)?, fraction(call, 2)?, height(3)?])
}

fn course(this: &mut Interpreter, call: &Call) -> Fallible<Course> {
    let shape = call.node(0)?;
    this.with_scene(|scene| scene.course(shape))
}

fn control(this: &mut Interpreter, call: &Call, control: Control) -> Fallible<Value> {
    this.control(call.object()?, control).map(|()| Value::Null)
}

fn repeat(this: &mut Interpreter, call: &Call) -> Fallible<Value> {
    let mut body = Body::default();
    body.add(time::Time::ZERO, Item::Include(Rc::new(objects::plan_of(call.object()?, this)?)))?;
    let repeating = objects::timeline(Rc::new(body), call.span());
    repeating.put(REPEAT_COUNT, Value::Number(call.number(0)?));
    if call.count() > 1 {
        repeating.put(AUTO_REVERSE, call.value(1).clone());
    }
    objects::plan_of(&repeating, this)?;
    Ok(Value::Object(repeating))
}
