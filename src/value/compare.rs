//! Equality and order.

use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Context, Value, check_nesting};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::catalog::BaseType;

const ITEMS_TO_A_STEP: usize = 16;

impl Value {
    /// Objects and functions by identity, everything else by content.
    pub fn equals(&self, other: &Value, context: &mut dyn Context) -> Fallible<bool> {
        self.equals_within(other, 0, &mut FxHashSet::default(), context)
    }

    /// `met` holds the pairs that are equal or being compared, so that shared parts count once.
    fn equals_within(
        &self,
        other: &Value,
        depth: usize,
        met: &mut FxHashSet<(u64, u64)>,
        context: &mut dyn Context,
    ) -> Fallible<bool> {
        let ((Value::Sequence(a), Value::Sequence(b)) | (Value::Record(a), Value::Record(b))) =
            (self, other)
        else {
            return Ok(self.is_same(other));
        };
        if Rc::ptr_eq(a, b) || (depth > 0 && !met.insert((a.serial, b.serial))) {
            return Ok(true);
        }
        if a.len() != b.len() {
            return Ok(false);
        }
        check_nesting(depth)?;
        let keys = matches!(self, Value::Record(_)).then(|| a.keys());
        for index in 0..a.len() {
            let Some(theirs) =
                keys.as_ref().map_or(Some(index), |keys| b.index_of(&keys.names[index]))
            else {
                return Ok(false);
            };
            context.charge(usize::from((index + 1).is_multiple_of(ITEMS_TO_A_STEP)));
            let ours = a.slot(index).resolved(context)?;
            let theirs = b.slot(theirs).resolved(context)?;
            if !ours.equals_within(&theirs, depth + 1, met, context)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The same for values that are equal. It looks into short sequences and records only.
    pub fn digest(&self, depth: usize, context: &mut dyn Context) -> Fallible<u64> {
        let bits = |number: f64| (number + 0.0).to_bits();
        Ok(FxBuildHasher.hash_one(match self {
            Value::Number(number) => bits(*number).swap_bytes(),
            Value::Point(point) => bits(point.x).swap_bytes() ^ bits(point.y),
            Value::Time(time) => time.0 as u64,
            Value::Date(date) => date.shown() as u64,
            Value::Color(color) => u32::from_le_bytes(color.bytes()).into(),
            Value::String(text) => FxBuildHasher.hash_one(text),
            Value::Object(object) => object.serial,
            // A record's fields may come in any order.
            Value::Sequence(store) | Value::Record(store) if depth < 2 && store.len() <= 16 => {
                let is_ordered = matches!(self, Value::Sequence(_));
                let mut sum = 0u64;
                for item in store.values(context)? {
                    sum = sum
                        .rotate_left(7 * u32::from(is_ordered))
                        .wrapping_add(item.digest(depth + 1, context)?);
                }
                sum
            }
            _ => 0,
        }))
    }

    /// Like `equals`, but every reference by identity.
    pub fn is_same(&self, other: &Value) -> bool {
        use Value::*;
        match (self, other) {
            (Null, Null) => true,
            (Boolean(a), Boolean(b)) => a == b,
            (Number(a), Number(b)) => a == b,
            (Time(a), Time(b)) => a == b,
            (Date(a), Date(b)) => a.order(*b).is_eq(),
            // Colours that print the same are the same.
            (Color(a), Color(b)) => a.bytes() == b.bytes(),
            (Point(a), Point(b)) => a == b,
            (Choice(a), Choice(b)) => a == b,
            (String(a), String(b)) => Rc::ptr_eq(a, b) || a == b,
            (Sequence(a), Sequence(b)) | (Record(a), Record(b)) | (Object(a), Object(b)) => {
                Rc::ptr_eq(a, b)
            }
            (Pointer(a), Pointer(b)) => a.id() == b.id(),
            (Function(a), Function(b)) => {
                a.code == b.code
                    && a.captures.iter().zip(&b.captures).all(|(a, b)| Rc::ptr_eq(a, b))
            }
            (Easing(a), Easing(b)) => a == b,
            (Outline(a), Outline(b)) => Arc::ptr_eq(a, b),
            (Opaque(a), Opaque(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// Like `is_same`, but also in what does not print.
    pub fn is_identical(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Color(a), Value::Color(b)) => a == b,
            (Value::Date(a), Value::Date(b)) => a == b,
            _ => self.is_same(other),
        }
    }

    /// `None` where a Number is NaN.
    pub fn order(&self, other: &Value) -> Fallible<Option<Ordering>> {
        match (self, other) {
            (Value::Number(a), Value::Number(b)) => Ok(a.partial_cmp(b)),
            (Value::Time(a), Value::Time(b)) => Ok(Some(a.cmp(b))),
            (Value::Date(a), Value::Date(b)) => Ok(Some(a.order(*b))),
            (Value::String(a), Value::String(b)) => Ok(Some(a.cmp(b))),
            _ => {
                let message =
                    format!("cannot compare {} with {}", self.described(), other.described());
                Err(Diagnostic::error(message).maybe_help(self.unit_advice(other)))
            }
        }
    }

    /// The fix for a Number that was used beside a Time, or a String beside a Date.
    pub fn unit_advice(&self, other: &Value) -> Option<String> {
        match (self, other) {
            (Value::Time(_), number @ Value::Number(_))
            | (number @ Value::Number(_), Value::Time(_)) => {
                super::mismatch("", BaseType::Time.one(), number).help.clone()
            }
            (Value::Date(_), text @ Value::String(_))
            | (text @ Value::String(_), Value::Date(_)) => {
                super::mismatch("", BaseType::Date.one(), text).help.clone()
            }
            _ => None,
        }
    }
}
