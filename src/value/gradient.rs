//! A gradient's stops, read and brought into a form that tweens.

use std::rc::Rc;

use super::{Context, Store, Value};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::interpolation::unit;
use crate::catalog::BaseType;
use crate::motion::color::{Color, Space};

/// An offset from 0 to 1, and the colour there.
pub type Stop = (f64, Color);

/// With offsets that never fall.
pub fn stops_in(list: &Value, context: &mut dyn Context) -> Fallible<Vec<Stop>> {
    let written = list.store().map(|list| list.values(context)).transpose()?.unwrap_or_default();
    let mut stops = Vec::with_capacity(written.len());
    let mut reached = 0.0;
    for (index, stop) in written.iter().enumerate() {
        let (offset, color) = match stop.store() {
            Some(record) => (record.field("offset", context)?, record.field("color", context)?),
            None => (
                Some(Value::Number(index as f64 / (written.len() - 1).max(1) as f64)),
                Some(stop.clone()),
            ),
        };
        let (Some(Value::Number(offset)), Some(Value::Color(color))) = (offset, color) else {
            let error = Diagnostic::error(format!(
                "stop {index} needs an `offset` that is a Number and a `color`"
            ));
            return Err(error.help("a stop is a colour, or `{ offset: 0.5, color: gold }`"));
        };
        reached = unit(offset).max(reached);
        stops.push((reached, color));
    }
    Ok(stops)
}

pub fn list_of(stops: impl IntoIterator<Item = Stop>) -> Value {
    let record = |(offset, color)| {
        Value::record([("offset", Value::Number(offset)), ("color", Value::Color(color))])
    };
    Value::sequence(stops.into_iter().map(record).collect())
}

/// The same two gradients' stops, equally many. If they are not, each gains the other's offsets, which changes no colour.
pub(super) fn with_matching_stops(
    from: &Value,
    to: &Value,
    context: &mut dyn Context,
) -> Fallible<(Value, Value)> {
    let is_plain = |list: &Value| {
        list.store().is_some_and(|list| {
            list.slots.borrow().iter().all(|stop| matches!(stop, Value::Color(_)))
        })
    };
    let ours = stops_in(from, context)?;
    let theirs = stops_in(to, context)?;
    Ok(match ours.len() == theirs.len() {
        true if is_plain(from) && is_plain(to) => (from.clone(), to.clone()),
        true => (list_of(ours), list_of(theirs)),
        false => (list_of(with_stops_at(&ours, &theirs)), list_of(with_stops_at(&theirs, &ours))),
    })
}

fn with_stops_at(stops: &[Stop], others: &[Stop]) -> Vec<Stop> {
    let color_at = |offset: f64| {
        let after = stops.partition_point(|stop| stop.0 <= offset);
        match (after.checked_sub(1).map(|before| stops[before]), stops.get(after)) {
            (Some((start, from)), Some(&(end, to))) => {
                from.mix(to, (offset - start) / (end - start), Space::Srgb)
            }
            (Some((_, color)), None) | (None, Some(&(_, color))) => color,
            (None, None) => Color::TRANSPARENT,
        }
    };
    let mut all: Vec<Stop> = stops
        .iter()
        .copied()
        .chain(others.iter().map(|&(offset, _)| (offset, color_at(offset))))
        .collect();
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    all
}

/// A gradient like this one, with `color` at every stop.
pub(super) fn flat_like(
    object: &Rc<Store>,
    color: &Value,
    context: &mut dyn Context,
) -> Fallible<Value> {
    let color = if let Value::Color(color) = color { *color } else { Color::TRANSPARENT };
    let Some(class) = object.class() else { return Ok(Value::Object(object.clone())) };
    let mut fields: Vec<_> = object.all_given().collect();
    for attr in class.attributes().filter(|attr| attr.of.base == BaseType::Stop) {
        let stops = stops_in(&object.get(attr, context)?, context)?;
        fields.push((attr, list_of(stops.into_iter().map(|(offset, _)| (offset, color)))));
    }
    Ok(Value::Object(Store::object(class, object.span(), fields)))
}
