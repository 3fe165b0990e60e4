//! A key: one target, the value that it reaches, and how.

use std::any::Any;
use std::rc::Rc;

use super::Deferred;
use super::classes::{INTERPOLATE, KEY_VALUE, TARGET};
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::source::Span;
use crate::catalog::{Access, BaseType, Class};
use crate::timeline::classes::VALUE;
use crate::value::{Axis, Context, Matched, Place, Store, Value, check_item_count, check_nesting};

pub struct Key {
    pub place: Place,
    /// A plain value, or a [`Deferred`] one.
    pub value: Value,
    /// Null for a discrete key.
    pub curve: Value,
    pub span: Span,
    pub readings: Option<Readings>,
}

/// What a key's value read at set-up and may be out of date. Only the interpreter looks into it.
#[derive(Clone)]
pub struct Readings(pub Rc<dyn Any>);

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
        Ok(Rc::new(Key {
            place,
            value,
            curve,
            span,
            readings: object.attachment::<Readings>().as_deref().cloned(),
        }))
    }

    pub fn to_object(&self) -> Value {
        let target = (TARGET, Value::Pointer(self.place.clone()));
        let fields = vec![target, (VALUE, self.value.clone()), (INTERPOLATE, self.curve.clone())];
        let object = Store::object(Class(&KEY_VALUE), self.span, fields);
        self.readings.clone().map(|readings| object.attach(readings));
        Value::Object(object)
    }

    /// Checks that `place` can be animated to `value`, and gives the value as it would be stored.
    pub fn checked_value(
        place: &Place,
        value: Value,
        context: &mut dyn Context,
    ) -> Fallible<Value> {
        // It leaves alone what no exit has changed, and so what is bound.
        if matches!(value.opaque(), Some(Deferred::Restore)) {
            return Ok(value);
        }
        for (part, _) in place.parts() {
            check_unbound(&part)?;
        }
        if let Some(attr) = place.attr().or(place.member()) {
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
        if value.opaque::<Matched>().is_some()
            && !place.attr().is_some_and(|attr| attr.takes_words())
        {
            let error =
                Diagnostic::error(format!("`matching` cannot animate {}", place.described()));
            return Err(
                error.help("it is for the `text` of a Text or a Code, and the `tex` of a Math")
            );
        }
        let Some(declared) = place.declared() else { return Ok(value) };
        let like = match value.opaque::<Deferred>() {
            None if let Some(matched) = value.opaque::<Matched>() => {
                return matched
                    .goal
                    .clone()
                    .fitted(declared, &|| place.described(), context)
                    .map(|_| value.clone());
            }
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

    /// Whether it has to look at another target as its tween starts.
    pub(super) fn waits(&self, axis: Option<Axis>) -> bool {
        Deferred::reads_others(&self.value) || (axis.is_some() && self.curve.interpolates_itself())
    }

    pub(super) fn is_exit(&self) -> bool {
        matches!(self.value.opaque(), Some(Deferred::Exit { .. }))
    }

    pub(super) fn follows(&self) -> bool {
        matches!(self.value.opaque(), Some(Deferred::Follow(_)))
    }
}

pub fn check_unbound(place: &Place) -> Fallible<()> {
    let Value::Bound(bind) = place.content() else { return Ok(()) };
    Err(Diagnostic::error(format!("cannot animate {}: it is bound", place.described()))
        .related(bind.span, "bound here")
        .help("animate what the bind reads instead"))
}

/// Sequences and records as they are now, so that a later change does not move a tween's end.
pub(super) fn copied(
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
