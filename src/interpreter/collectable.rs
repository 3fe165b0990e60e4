//! Tells whether a value belongs in a timeline. Nested sequences are judged by their first thing.

use super::Interpreter;
use super::collect::Direction;
use crate::base::limits;
use crate::catalog::ClassKind;
use crate::value::Value;

impl Interpreter {
    /// The first thing in `value`, if that belongs in a timeline.
    pub(super) fn first_collectable(&mut self, value: &Value) -> Option<Value> {
        let mut looks = 0;
        let thing = search(value, 0, &mut looks);
        self.budget.spend_unchecked(looks / 16);
        thing.filter(|thing| {
            matches!(
                thing.kind(),
                Some(ClassKind::Timeline | ClassKind::KeyFrame | ClassKind::KeyValue)
            ) || thing.opaque::<Direction>().is_some()
        })
    }
}

/// The first thing that is not null, if one comes soon.
pub fn first_thing(value: &Value) -> Option<Value> {
    search(value, 0, &mut 0)
}

fn search(value: &Value, depth: usize, looks: &mut usize) -> Option<Value> {
    match value {
        Value::Null => None,
        Value::Sequence(items) if depth < limits::NESTING => (0..items.len())
            .map_while(|index| {
                *looks += 1;
                (*looks <= limits::SEQUENCE_ITEMS)
                    .then(|| search(&items.slot(index), depth + 1, looks))
            })
            .flatten()
            .next(),
        _ => Some(value.clone()),
    }
}

pub fn is_key_values(value: &Value) -> bool {
    first_thing(value).is_some_and(|thing| thing.kind() == Some(ClassKind::KeyValue))
}

/// Whether it holds only nulls, or with `or_key_values` only nulls and key values.
pub fn is_nothing(value: &Value, or_key_values: bool) -> bool {
    holds_only(value, |thing| or_key_values && thing.kind() == Some(ClassKind::KeyValue))
}

/// Nulls are always allowed.
pub fn holds_only(value: &Value, is_allowed: impl Fn(&Value) -> bool) -> bool {
    let mut pending = vec![value.clone()];
    let mut looks = 0;
    while let Some(value) = pending.pop() {
        match &value {
            Value::Sequence(items) if looks < 2 * limits::SEQUENCE_ITEMS => {
                looks += items.len() + 1;
                pending.extend(items.slots.borrow().iter().cloned());
            }
            Value::Null => {}
            _ if is_allowed(&value) => {}
            _ => return false,
        }
    }
    true
}
