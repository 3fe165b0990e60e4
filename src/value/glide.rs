//! A value on its way between things that have no middle, such as two lists of nodes. The scene
//! works out the picture for each of them, and blends those.

use std::any::Any;
use std::rc::Rc;

use super::{Opaque, Value};
use crate::base::source::Span;

/// What `matching(…)` gives. It is a key's value, and a part of a glide.
pub struct Matched {
    pub goal: Value,
    /// Parts of the old text, each with the part of the new that it becomes.
    pub pairs: Vec<[Rc<str>; 2]>,
    pub span: Span,
}

impl Opaque for Matched {
    fn name(&self) -> &'static str {
        "matching(…)"
    }
}

impl Matched {
    pub fn of(value: &Value) -> Option<Rc<Matched>> {
        let Value::Opaque(opaque) = value else { return None };
        (opaque.clone() as Rc<dyn Any>).downcast().ok()
    }

    /// Any other value is its own.
    pub fn goal_of(value: &Value) -> &Value {
        value.opaque::<Matched>().map_or(value, |matched| &matched.goal)
    }
}

pub struct Glide {
    /// Each value with its weight. The weights add up to 1, and the goal comes last.
    parts: Vec<(Value, f64)>,
}

/// Interrupted glides pile up. What is left of an old one is dropped once it weighs less than this.
const NEGLIGIBLE: f64 = 1e-6;

impl Opaque for Glide {
    fn name(&self) -> &'static str {
        "a tween under way"
    }
}

impl Glide {
    pub fn between(from: &Value, to: &Value, progress: f64) -> Value {
        let mut parts = Glide::parts(from);
        let is_pile = parts.len() > 1;
        parts.retain(|(_, weight)| !is_pile || weight.abs() > NEGLIGIBLE);
        parts.iter_mut().for_each(|(_, weight)| *weight *= 1.0 - progress);
        parts
            .extend(Glide::parts(to).into_iter().map(|(value, weight)| (value, weight * progress)));
        Value::Opaque(Rc::new(Glide { parts }))
    }

    /// Any other value is its own only part.
    pub fn parts(value: &Value) -> Vec<(Value, f64)> {
        value.opaque::<Glide>().map_or_else(|| vec![(value.clone(), 1.0)], |it| it.parts.clone())
    }

    pub fn of(parts: Vec<(Value, f64)>) -> Value {
        match &parts[..] {
            [(only, _)] => only.clone(),
            _ => Value::Opaque(Rc::new(Glide { parts })),
        }
    }

    /// What a script reads: where the latest tween set out from, until that is over.
    #[inline]
    pub fn as_read(value: Value) -> Value {
        let origin = value.opaque::<Glide>().and_then(|glide| glide.parts.iter().rev().nth(1));
        origin.map(|(origin, _)| Matched::goal_of(origin).clone()).unwrap_or(value)
    }
}
