//! A key: one target, the value that it reaches, and how.

use std::rc::Rc;

use super::classes::{INTERPOLATE, KEY_VALUE, TARGET};
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::source::Span;
use crate::catalog::{Access, BaseType, Class};
use crate::geometry::course::Course;
use crate::timeline::classes::VALUE;
use crate::value::{
    Axis, Context, Opaque, Place, Store, Value, check_item_count, check_nesting, time_overflow,
};

pub struct Key {
    pub place: Place,
    /// A plain value, or a [`Deferred`] one.
    pub value: Value,
    /// Null for a discrete key.
    pub curve: Value,
    pub span: Span,
}

/// A key's value that depends on where, or on what, its tween starts.
pub enum Deferred {
    By(Value),
    Current(Place),
    From(Value),
    Along(Course),
    Heading(Course),
}

impl Opaque for Deferred {
    fn name(&self) -> &'static str {
        match self {
            Deferred::By(_) => "by(…)",
            Deferred::Current(_) => "current(…)",
            Deferred::From(_) => "from(…)",
            Deferred::Along(_) => "along(…)",
            Deferred::Heading(_) => "heading(…)",
        }
    }
}

impl Key {
    /// From an `InterpolatedLValue`. One with no interpolator gets `curve`.
    pub fn of(object: &Store, curve: &Value, context: &mut dyn Context) -> Fallible<Rc<Key>> {
        let span = object.span();
        let Value::Pointer(place) = object.get(TARGET, context)? else {
            let error = Diagnostic::error("this key value has no `target`");
            return Err(error.at(span).help("point at what it animates: `target: &x`"));
        };
        let own_curve = object.get(INTERPOLATE, context)?;
        let curve = if own_curve.is_null() { curve.clone() } else { own_curve };
        let mut value = object.get(VALUE, context)?;
        if !curve.is_null() {
            value = copied(&value, 0, &mut 0, context).at(span)?;
        }
        Ok(Rc::new(Key { place, value, curve, span }))
    }

    pub fn to_object(&self) -> Value {
        let target = (TARGET, Value::Pointer(self.place.clone()));
        let fields = vec![target, (VALUE, self.value.clone()), (INTERPOLATE, self.curve.clone())];
        Value::Object(Store::object(Class(&KEY_VALUE), self.span, fields))
    }

    /// Checks that `place` can be animated to `value`, and gives the value as it would be stored.
    pub fn checked_value(
        place: &Place,
        value: Value,
        context: &mut dyn Context,
    ) -> Fallible<Value> {
        for (part, _) in place.parts() {
            check_unbound(&part)?;
        }
        if let Some(attr) = place.attr() {
            match attr.access {
                Access::ReadOnly => return Err(attr.read_only_error()),
                Access::AssignOnly => {
                    return Err(Diagnostic::error(format!("`{attr}` cannot be animated")));
                }
                Access::Full | Access::Both(..) => {}
            }
        }
        // What is going to be animated is drawn the same way before its turn as in it.
        if context.pure_since().is_none() {
            place.store.claim();
        }
        let Some(declared) = place.declared() else { return Ok(value) };
        let like = match value.opaque::<Deferred>() {
            None => return value.fitted(declared, &|| place.described(), context),
            Some(Deferred::Along(course)) => Value::Point(course.point(0.0)),
            Some(Deferred::Heading(_)) => Value::Number(0.0),
            Some(_) => return Ok(value),
        };
        let advice = (declared.base == BaseType::Number)
            .then(|| "`along` moves a Point: `position: along(road)`".into());
        like.fitted(declared, &|| place.described(), context)
            .map_err(|error| error.maybe_help(advice))?;
        Ok(value)
    }

    /// Whether its interpolator is `function(values, p)`.
    pub(super) fn interpolates_itself(&self) -> bool {
        let Value::Function(function) = &self.curve else { return false };
        function.arity.0 == 2
    }

    /// Whether it has to look at another target as its tween starts.
    pub(super) fn waits(&self, axis: Option<Axis>) -> bool {
        fn reads(value: &Value) -> bool {
            match value.opaque() {
                Some(Deferred::Current(_)) => true,
                Some(Deferred::From(inner) | Deferred::By(inner)) => reads(inner),
                _ => false,
            }
        }
        reads(&self.value) || (axis.is_some() && self.interpolates_itself())
    }

    /// Both ends of its way, for a target that would start at `start`.
    pub(super) fn ends(
        &self,
        start: Value,
        axis: Option<Axis>,
        context: &mut dyn Context,
    ) -> Fallible<(Value, Value)> {
        Ok(match self.value.opaque() {
            Some(Deferred::From(first)) => (settled(first, &start, axis, context)?, start),
            _ => {
                let end = settled(&self.value, &start, axis, context)?;
                (start, end)
            }
        })
    }
}

pub fn check_unbound(place: &Place) -> Fallible<()> {
    let Value::Bound(bind) = place.content() else { return Ok(()) };
    Err(Diagnostic::error(format!("cannot animate {}: it is bound", place.described()))
        .related(bind.span, "bound here")
        .help("animate what the bind reads instead"))
}

fn settled(
    value: &Value,
    start: &Value,
    axis: Option<Axis>,
    context: &mut dyn Context,
) -> Fallible<Value> {
    let half = |value: &Value| axis.map_or_else(|| value.clone(), |axis| axis.of(value));
    Ok(match value.opaque() {
        Some(Deferred::By(step)) => {
            moved(start, &settled(step, start, axis, context)?, 0, context)?
        }
        Some(Deferred::Current(place)) => {
            let current = context.read(place)?;
            half(&copied(&current, 0, &mut 0, context)?)
        }
        Some(Deferred::Along(course)) => half(&Value::Point(course.point(1.0))),
        Some(Deferred::Heading(course)) => Value::Number(course.heading(1.0)),
        Some(Deferred::From(_)) | None => half(value),
    })
}

/// `start` plus `step`, item by item.
fn moved(start: &Value, step: &Value, depth: usize, context: &mut dyn Context) -> Fallible<Value> {
    check_nesting(depth)?;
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
            let sums = pairs.map(|(start, step)| moved(&start, &step, depth + 1, context));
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
                values[index] = moved(&values[index], &step, depth + 1, context)?;
            }
            Value::Record(Store::record(keys, values))
        }
        _ => {
            let message = format!("`by` cannot add {} to {}", step.described(), start.described());
            return Err(Diagnostic::error(message).maybe_help(start.unit_advice(step)));
        }
    })
}

/// Sequences and records as they are now, so that a later change does not move a tween's end.
fn copied(
    value: &Value,
    depth: usize,
    size: &mut usize,
    context: &mut dyn Context,
) -> Fallible<Value> {
    let (Value::Sequence(store) | Value::Record(store)) = value else { return Ok(value.clone()) };
    check_nesting(depth)?;
    *size += store.len();
    check_item_count(*size)?;
    let parts =
        store.values(context)?.into_iter().map(|part| copied(&part, depth + 1, size, context));
    let parts = parts.collect::<Fallible<_>>()?;
    Ok(match value {
        Value::Record(_) => Value::Record(Store::record(store.keys(), parts)),
        _ => Value::sequence(parts),
    })
}
