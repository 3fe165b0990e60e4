//! What `std/plot` is built from.

use kurbo::Rect;

use super::{Builtin, Call, gives};
use crate::base::date::{Date, Readings};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::interpolation::mix;
use crate::base::suggestions;
use crate::catalog::BaseType::{self, Any, Boolean, Function, Node, Number, Point, Pointer};
use crate::catalog::Receiver;
use crate::catalog::signature::{Passing, Returns, parameter};
use crate::geometry::sampling;
use crate::interpreter::Interpreter;
use crate::scene::nodes::stage;
use crate::value::{Context, Opaque, Recall, Value, answer_or_null, check_item_count, mismatch};

#[derive(Default)]
struct Memo(Recall<Value>);

impl Opaque for Memo {
    fn name(&self) -> &'static str {
        "a cache"
    }
}

#[rustfmt::skip]
pub const INTERNAL: &[Builtin] = &[
    Receiver::StandardLibrary.method("newMemo", &[], Returns::Any,
        "Where `recalled` keeps a result.", "",
        |_, _| Ok(Value::Opaque(std::rc::Rc::new(Memo::default())))),
    Receiver::StandardLibrary.method("recalled",
        &[parameter("memo", Any), parameter("function", Function), parameter("arguments", Any).sequence()], Returns::Any,
        "What the function gives for the arguments. It is called again only if something that they lead to has changed.", "",
        |this, call| {
            let memo = call.value(0).opaque::<Memo>().ok_or_else(|| call.wrong(0))?;
            let arguments = call.sequence(2)?.values(this)?;
            let work = |this: &mut Interpreter| this.call_pure(call.value(1), &arguments, call.span());
            memo.0.get(&call.arguments.values[1..], this, work)
        }),
    Receiver::StandardLibrary.method("partsOf", &[parameter("target", Pointer)], Returns::Any,
        "`{ value, weight }` for what a pointer leads to, or for each end of its tween.", "",
        |this, call| {
            let parts = super::annotating::ends(this, call, 0)?.into_iter();
            let part = |(value, weight)| Value::record([("value", value), ("weight", Value::Number(weight))]);
            Ok(Value::sequence(parts.map(part).collect()))
        }),
    Receiver::StandardLibrary.method("answerOf", &[parameter("function", Function), parameter("arguments", Any).passed(Passing::Rest)], Returns::Any,
        "What the function gives, or null where that is as `1 / 0` or `sqrt(-1)`.", "",
        |this, call| answer_or_null(this.call_back(call.value(0), &call.arguments.values[1..], call.span()))),
    Receiver::StandardLibrary.method("ifPure", &[parameter("function", Function)], Returns::Any,
        "What the function gives, or null if it fails or would change anything.", "",
        |this, call| this.call_pure(call.value(0), &[], call.span()).or_else(|error| {
            if error.stops_the_run() { Err(error) } else { Ok(Value::Null) }
        })),
    Receiver::StandardLibrary.method("warnIfAnimated",
        &[parameter("function", Function), parameter("samples", Number).sequence()], Returns::Nothing,
        "Once the set-up is over, warns if the function reads something that is keyed, for one of the samples.", "",
        |this, call| {
            let samples = call.sequence(1)?.values(this)?;
            this.note_sampled(call.value(0), samples);
            Ok(Value::Null)
        }),
    Receiver::StandardLibrary.method("traced",
        &[
            parameter("curve", Function), parameter("from", Number), parameter("to", Number), parameter("intervals", Number),
            parameter("corner", Point), parameter("opposite", Point),
        ],
        Returns::Any,
        "Points of a curve, with more where it bends between the corners, and null at each jump, pole and gap.", "",
        |this, call| {
            let intervals = call.number(3)?.max(1.0) as usize;
            check_item_count(intervals)?;
            let curve = |at| {
                this.spend(10)?;
                match answer_or_null(this.call_back(call.value(0), &[Value::Number(at)], call.span()))? {
                    Value::Null => Ok(None),
                    other => other.point().map(Some).ok_or_else(|| mismatch("what `f` gives", Point.one(), &other)),
                }
            };
            sampling::trace(curve, [call.number(1)?, call.number(2)?], intervals, window(call, 4)?).map(with_gaps)
        }),
    Receiver::StandardLibrary.method("clipped",
        &[parameter("points", Any).sequence(), parameter("corner", Point), parameter("opposite", Point)], Returns::Any,
        "What lies between the corners, of lines through Points, with null for a gap.", "",
        |this, call| Ok(with_gaps(sampling::clipped(&points(this, call, 0)?, window(call, 1)?)))),
    Receiver::StandardLibrary.method("runsOf", &[parameter("points", Any).sequence()], Returns::Any,
        "The sequences of Points between the gaps.", "",
        |this, call| {
            let points = points(this, call, 0)?;
            let runs = points.split(Option::is_none).filter(|run| !run.is_empty());
            Ok(Value::sequence(runs.map(|run| with_gaps(run.to_vec())).collect()))
        }),
    Receiver::StandardLibrary.method("mappedBetween",
        &[parameter("points", Any).sequence(), parameter("low", Point), parameter("high", Point), parameter("start", Point), parameter("end", Point)],
        Returns::Any,
        "The Points, stretched so that `low` and `high` come to `start` and `end`. Null stays.", "",
        |this, call| {
            let [low, high, start, end] = [call.point(1)?, call.point(2)?, call.point(3)?, call.point(4)?];
            let place = |it: kurbo::Point| kurbo::Point::new(
                mix(start.x, end.x, (it.x - low.x) / (high.x - low.x)),
                mix(start.y, end.y, (it.y - low.y) / (high.y - low.y)),
            );
            Ok(with_gaps(points(this, call, 0)?.into_iter().map(|it| it.map(place).filter(|it| it.is_finite())).collect()))
        }),
    Receiver::StandardLibrary.method("seenFrom",
        &[parameter("mark", Node), parameter("target", Node), parameter("points", Any).sequence()], Returns::Any,
        "Points of `target`, in the coordinates that `mark` is placed in. Null stays.", "",
        |this, call| {
            let (mark, target) = (call.node(0)?, call.node(1)?);
            let transform = this.with_scene(|scene| scene.seen_from(mark, target))?;
            Ok(with_gaps(points(this, call, 2)?.into_iter().map(|it| Some(transform * it?).filter(|it| it.is_finite())).collect()))
        }),
    Receiver::StandardLibrary.method("isInABind", &[], gives(Boolean),
        "Whether the code that is running may change nothing.", "",
        |this, _| Ok(Value::Boolean(this.pure_since().is_some()))),
    Receiver::StandardLibrary.method("isDark", &[], gives(Boolean),
        "Whether light text would read better on the Stage than dark.", "",
        |this, _| this.with_scene(stage::is_dark).map(Value::Boolean)),
    Receiver::StandardLibrary.method("looksLikeDate", &[parameter("text", BaseType::String)], gives(Boolean),
        "Whether it has one reading as a Date, or two.", "",
        |_, call| Ok(Value::Boolean(!matches!(Date::readings(call.text(0)?), Readings::None)))),
    Receiver::StandardLibrary.method("warnAt",
        &[parameter("node", Node), parameter("message", BaseType::String), parameter("help", BaseType::String)], Returns::Nothing,
        "Warns once, at the place where the node was made.", "",
        |this, call| {
            this.warn(Diagnostic::warning(call.text(1)?).at(call.node(0)?.span()).help(call.text(2)?));
            Ok(Value::Null)
        }),
    Receiver::StandardLibrary.method("fail",
        &[
            parameter("message", BaseType::String), parameter("help", BaseType::String).nullable(),
            parameter("name", BaseType::String).optional(), parameter("known", BaseType::String).sequence().optional(),
        ],
        Returns::Any,
        "Stops with this error. It offers the one of `known` that `name` may stand for.", "",
        |this, call| {
            let error = Diagnostic::error(call.text(0)?).maybe_help(call.text(1).ok().map(String::from));
            let Ok(name) = call.text(2) else { return Err(error) };
            let known = call.sequence(3)?.values(this)?.iter().map(|it| it.printed(this)).collect::<Fallible<Vec<_>>>()?;
            let meant = suggestions::closest(name, known.iter().map(String::as_str));
            Err(error.maybe_help(meant.map(|meant| format!("did you mean \"{meant}\"?"))))
        }),
];

fn window(call: &Call, first: usize) -> Fallible<Rect> {
    Ok(Rect::from_points(call.point(first)?, call.point(first + 1)?))
}

fn points(
    this: &mut Interpreter,
    call: &Call,
    index: usize,
) -> Fallible<Vec<Option<kurbo::Point>>> {
    let points = call.sequence(index)?.values(this)?;
    this.spend(points.len())?;
    Ok(points.iter().map(Value::point).collect())
}

pub(super) fn with_gaps(points: Vec<Option<kurbo::Point>>) -> Value {
    Value::sequence(points.into_iter().map(|it| it.map_or(Value::Null, Value::Point)).collect())
}
