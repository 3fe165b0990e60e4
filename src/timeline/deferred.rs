//! The values of keys that are not known until a tween starts, or even then.

use std::rc::Rc;

use super::key::copied;
use super::track::half;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::geometry::course::Course;
use crate::value::{
    Axis, Bind, Context, Matched, Opaque, Rest, Store, Value, check_item_count, check_nesting,
    time_overflow,
};

/// A key's value that depends on where, or on what, its tween starts.
pub enum Deferred {
    By(Value),
    /// A bind, or a pointer.
    Current(Value),
    Follow(Rc<Bind>),
    From(Value),
    Along(Course),
    Heading(Course),
    /// Goes from `from` to the target's rest. If that is unknown or 0, to `usual`, or else to the start value.
    Entrance {
        node: Option<u64>,
        from: Value,
        usual: Option<Value>,
    },
    /// Goes to `to`, and remembers the target's rest.
    Exit {
        node: u64,
        to: Value,
    },
    /// Jumps to the target's rest if an exit has it, and else is no key at all.
    Restore,
}

/// Both ends of a key's way, and the target's rest while it shows.
pub struct WayEnds {
    pub from: Value,
    pub to: Value,
    pub rest: Option<Rest>,
}

impl Opaque for Deferred {
    fn name(&self) -> &'static str {
        match self {
            Deferred::By(_) => "by(…)",
            Deferred::Current(_) => "current(…)",
            Deferred::Follow(_) => "follow(…)",
            Deferred::From(_) => "from(…)",
            Deferred::Along(_) => "along(…)",
            Deferred::Heading(_) => "heading(…)",
            Deferred::Entrance { .. } | Deferred::Restore => "an entrance",
            Deferred::Exit { .. } => "an exit",
        }
    }
}

impl Deferred {
    pub fn into_value(self) -> Value {
        Value::Opaque(Rc::new(self))
    }

    /// Whether `value` has to look at other targets as its tween starts.
    pub(super) fn reads_others(value: &Value) -> bool {
        match value.opaque() {
            Some(Deferred::Current(_)) => true,
            Some(Deferred::From(inner) | Deferred::By(inner)) => Deferred::reads_others(inner),
            _ => false,
        }
    }

    /// For what the expression in a call of `reader` has given.
    pub(super) fn check_is_plain(value: &Value, reader: &str) -> Fallible<()> {
        let Some(inner) = value.opaque::<Deferred>() else { return Ok(()) };
        let name = inner.name();
        Err(Diagnostic::error(format!("`{reader}` needs a plain value, not `{name}`")))
    }

    /// For a key with this value, and a target that would start at `start`.
    pub(super) fn ends(
        value: &Value,
        start: Value,
        rest: impl FnOnce() -> Option<Value>,
        axis: Option<Axis>,
        context: &mut dyn Context,
    ) -> Fallible<WayEnds> {
        let resting = |value: &Value, is_exit| Some(Rest { value: value.clone(), is_exit });
        Ok(match value.opaque() {
            Some(Deferred::From(first)) => {
                WayEnds { from: settled(first, &start, axis, context)?, to: start, rest: None }
            }
            Some(Deferred::Entrance { from, usual, .. }) => {
                let to = match (rest(), usual) {
                    (Some(Value::Number(0.0)) | None, Some(usual)) => {
                        settled(usual, &start, axis, context)?
                    }
                    (rest, _) => rest.unwrap_or(start),
                };
                WayEnds { from: settled(from, &to, axis, context)?, rest: resting(&to, false), to }
            }
            Some(Deferred::Exit { to, .. }) => {
                let rest = rest().unwrap_or_else(|| start.clone());
                WayEnds {
                    from: start,
                    to: settled(to, &rest, axis, context)?,
                    rest: resting(&rest, true),
                }
            }
            Some(Deferred::Restore) => {
                let to = rest().unwrap_or_else(|| start.clone());
                WayEnds { from: start, rest: resting(&to, false), to }
            }
            _ => WayEnds { to: settled(value, &start, axis, context)?, from: start, rest: None },
        })
    }
}

fn settled(
    value: &Value,
    start: &Value,
    axis: Option<Axis>,
    context: &mut dyn Context,
) -> Fallible<Value> {
    Ok(match value.opaque() {
        Some(Deferred::By(step)) => {
            moved(start, &settled(step, start, axis, context)?, 0, &mut 0, context)?
        }
        Some(Deferred::Current(source)) => {
            let current = match source {
                Value::Pointer(place) => context.read(place)?,
                bind => bind.clone().resolved(context)?,
            };
            Deferred::check_is_plain(&current, "current")?;
            half(copied(&current, 0, &mut 0, context)?, axis)
        }
        Some(Deferred::Along(course)) => half(Value::Point(course.point(1.0)), axis),
        Some(Deferred::Heading(course)) => Value::Number(course.heading(1.0)),
        _ => half(Matched::goal_of(value).clone(), axis),
    })
}

/// `start` plus `step`, item by item.
fn moved(
    start: &Value,
    step: &Value,
    depth: usize,
    size: &mut usize,
    context: &mut dyn Context,
) -> Fallible<Value> {
    check_nesting(depth)?;
    *size += start.store().map_or(0, |parts| parts.len());
    check_item_count(*size)?;
    Ok(match (start, step) {
        (Value::Number(start), Value::Number(step)) => Value::Number(start + step).unless_nan()?,
        (Value::Point(start), Value::Point(step)) => {
            Value::Point(*start + step.to_vec2()).unless_nan()?
        }
        (Value::Time(start), Value::Time(step)) => {
            Value::Time(start.checked_add(*step).ok_or_else(time_overflow)?)
        }
        (Value::Sequence(starts), Value::Sequence(steps)) if starts.len() == steps.len() => {
            let pairs = starts.values(context)?.into_iter().zip(steps.values(context)?);
            let sums = pairs.map(|(start, step)| moved(&start, &step, depth + 1, size, context));
            Value::sequence(sums.collect::<Fallible<_>>()?)
        }
        (Value::Record(starts), Value::Record(steps)) => {
            let keys = starts.keys();
            let mut values = starts.values(context)?;
            for (name, step) in steps.keys().names.iter().zip(steps.values(context)?) {
                let missing = || {
                    Diagnostic::error(format!(
                        "`by` cannot add to `{name}`: there is no such field"
                    ))
                };
                let index = keys.find(name).ok_or_else(missing)?;
                values[index] = moved(&values[index], &step, depth + 1, size, context)?;
            }
            Value::Record(Store::record(keys, values))
        }
        _ => {
            let message = format!("`by` cannot add {} to {}", step.described(), start.described());
            return Err(Diagnostic::error(message).maybe_help(start.unit_advice(step)));
        }
    })
}
