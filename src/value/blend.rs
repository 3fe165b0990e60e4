//! The way between two values, checked and prepared once and then sampled many times.

use std::rc::Rc;
use std::sync::Arc;

use kurbo::Point;

use super::gradient::{flat_like, with_matching_stops};
use super::{Context, Glide, Holds, Store, Value, check_item_count, check_nesting, time_overflow};
use crate::base::date::Date;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::interpolation::mix;
use crate::base::time::Time;
use crate::catalog::{Attr, BaseType, Choice, Class, ClassKind, Type};
use crate::geometry::morph::Morph;
use crate::motion::color::Color;

pub enum Blend {
    Number(f64, f64),
    Color(Color, Color),
    Point(Point, Point),
    Time(Time, Time),
    Date(Date, Date),
    /// A part that is the same at both ends.
    Same(Value),
    Morph(Morph),
    Glide(Box<[Value; 2]>),
    /// A sequence, record, gradient or effect that is like the store, slot by slot.
    Parts(Rc<Store>, Vec<(Option<Attr>, Blend)>),
}

impl Blend {
    /// `declared` is the type of the target, which tells path data from text.
    pub fn new(
        from: &Value,
        to: &Value,
        declared: Option<Type>,
        context: &mut dyn Context,
    ) -> Fallible<Blend> {
        Blend::within(from, to, declared.map(|declared| declared.base), 0, &mut 0, context)
    }

    /// Likewise, for a target that may be an attribute that glides.
    pub fn of_target(
        from: &Value,
        to: &Value,
        declared: Option<Type>,
        glides: bool,
        context: &mut dyn Context,
    ) -> Fallible<Blend> {
        let is_lines = declared.is_some_and(|it| it.base == BaseType::Lines);
        let widened = |line: &Value| Value::sequence(vec![line.clone(); 2]);
        match (from, to) {
            (Value::Number(_), Value::Sequence(_)) if is_lines => {
                Blend::new(&widened(from), to, None, context)
            }
            (Value::Sequence(_), Value::Number(_)) if is_lines => {
                Blend::new(from, &widened(to), None, context)
            }
            (Value::Number(_), Value::Number(_))
            | (Value::Point(_), Value::Point(_))
            | (Value::Time(_), Value::Time(_))
            | (Value::Date(_), Value::Date(_))
            | (Value::Color(_), Value::Color(_)) => Blend::new(from, to, declared, context),
            _ if glides && !(is_lines && from.is(BaseType::Lines) && to.is(BaseType::Lines)) => {
                Ok(Blend::Glide(Box::new([from.clone(), to.clone()])))
            }
            _ => Blend::new(from, to, declared, context),
        }
    }

    fn within(
        from: &Value,
        to: &Value,
        base: Option<BaseType>,
        depth: usize,
        parts_so_far: &mut usize,
        context: &mut dyn Context,
    ) -> Fallible<Blend> {
        let is_outline = |value: &Value| {
            value.is(if base == Some(BaseType::Outline) {
                BaseType::Outline
            } else {
                BaseType::Shape
            })
        };
        let weight = |value: &Value| match value {
            Value::Choice(Choice::Normal) => Some(400.0),
            Value::Choice(Choice::Bold) => Some(700.0),
            other => other.number(),
        };
        if let (Some(BaseType::Weight), Some(from), Some(to)) = (base, weight(from), weight(to)) {
            return Ok(Blend::Number(from, to));
        }
        let is_paint = base == Some(BaseType::Paint);
        let pairs = match (from, to) {
            (&Value::Number(from), &Value::Number(to)) => return Ok(Blend::Number(from, to)),
            (&Value::Color(from), &Value::Color(to)) => return Ok(Blend::Color(from, to)),
            (&Value::Point(from), &Value::Point(to)) => return Ok(Blend::Point(from, to)),
            (&Value::Time(from), &Value::Time(to)) => return Ok(Blend::Time(from, to)),
            (&Value::Date(from), &Value::Date(to)) => return Ok(Blend::Date(from, to)),
            (Value::Null, &Value::Color(to)) if is_paint => {
                return Ok(Blend::Color(Color::TRANSPARENT, to));
            }
            (&Value::Color(from), Value::Null) if is_paint => {
                return Ok(Blend::Color(from, Color::TRANSPARENT));
            }
            (Value::Null | Value::Color(_), Value::Object(gradient)) if is_paint => {
                paired(&flat_like(gradient, from, context)?, to, context)?
            }
            (Value::Object(gradient), Value::Null | Value::Color(_)) if is_paint => {
                paired(from, &flat_like(gradient, to, context)?, context)?
            }
            _ if is_outline(from) && is_outline(to) => {
                let from = from.outline(context)?;
                let to = to.outline(context)?;
                return Ok(Blend::Morph(Morph::checked(&from, &to)?));
            }
            _ if depth > 0 && from.store().is_none() && from.is_same(to) => {
                return Ok(Blend::Same(to.clone()));
            }
            _ => paired(from, to, context)?,
        };
        check_nesting(depth)?;
        *parts_so_far += pairs.len();
        check_item_count(*parts_so_far)?;
        context.charge(if depth > 0 { pairs.len() } else { 0 });
        let mut parts = Vec::with_capacity(pairs.len());
        for (attr, from, to) in pairs {
            let part = Blend::within(&from, &to, None, depth + 1, parts_so_far, context);
            let lacking = attr.filter(|_| from.is_null() != to.is_null());
            let advice =
                || lacking.map(|attr| format!("give `{attr}` at both ends, or at neither"));
            parts.push((attr, part.map_err(|error| error.maybe_help(advice()))?));
        }
        let like = to.store().or(from.store()).map_or_else(
            || Store::variable(Value::Null),
            |store| match &store.holds {
                Holds::Record(_) => Store::record(store.keys(), Vec::new()),
                _ => store.clone(),
            },
        );
        Ok(Blend::Parts(like, parts))
    }

    /// `progress` may overshoot 0..1.
    #[inline]
    pub fn at(&self, progress: f64, context: &mut dyn Context) -> Fallible<Value> {
        match self {
            Blend::Number(from, to) => Value::Number(mix(*from, *to, progress)).unless_nan(),
            Blend::Color(from, to) => {
                Ok(Value::Color(from.mix(*to, progress, context.color_space()?)))
            }
            _ => self.seldom_at(progress, context),
        }
    }

    fn seldom_at(&self, progress: f64, context: &mut dyn Context) -> Fallible<Value> {
        Ok(match self {
            Blend::Number(..) | Blend::Color(..) => self.at(progress, context)?,
            Blend::Point(from, to) => {
                Value::Point(Point::new(mix(from.x, to.x, progress), mix(from.y, to.y, progress)))
                    .unless_nan()?
            }
            Blend::Time(from, to) => {
                let moved = (*to - *from).times(progress).and_then(|way| from.checked_add(way));
                Value::Time(moved.ok_or_else(time_overflow)?)
            }
            Blend::Date(from, to) => Value::Date(from.mix(*to, progress)?),
            Blend::Same(value) => value.clone(),
            Blend::Glide(ends) => Glide::between(&ends[0], &ends[1], progress),
            Blend::Morph(morph) => Value::Outline(Arc::new(morph.at(progress))),
            Blend::Parts(like, parts) => {
                let values = parts.iter().map(|(_, part)| part.at(progress, context));
                let values = values.collect::<Fallible<Vec<_>>>()?;
                match &like.holds {
                    Holds::Record(_) => Value::Record(Store::record(like.keys(), values)),
                    Holds::Object(object) => {
                        let fields =
                            parts.iter().filter_map(|(attr, _)| *attr).zip(values).collect();
                        Value::Object(Store::object(object.class, object.span.get(), fields))
                    }
                    _ => Value::sequence(values),
                }
            }
        })
    }
}

/// The parts of two like-shaped things, side by side. Those of objects have their attributes.
fn paired(
    from: &Value,
    to: &Value,
    context: &mut dyn Context,
) -> Fallible<Vec<(Option<Attr>, Value, Value)>> {
    match (from, to) {
        (Value::Sequence(a), Value::Sequence(b)) if a.len() == b.len() => Ok(a
            .values(context)?
            .into_iter()
            .zip(b.values(context)?)
            .map(|(a, b)| (None, a, b))
            .collect()),
        (Value::Sequence(a), Value::Sequence(b)) => {
            let message =
                format!("cannot tween from a sequence of {} to one of {}", a.len(), b.len());
            Err(Diagnostic::error(message)
                .help("sequences tween item by item, so they must be equally long"))
        }
        (Value::Record(a), Value::Record(b)) => {
            let unlike =
                || Diagnostic::error("cannot tween between records that have different fields");
            if a.len() != b.len() {
                return Err(unlike());
            }
            let keys = b.keys();
            let ends = b.values(context)?;
            let pair = |(key, to): (&Rc<str>, Value)| {
                Ok((None, a.field(key, context)?.ok_or_else(unlike)?, to))
            };
            keys.names.iter().zip(ends).map(pair).collect()
        }
        (Value::Object(a), Value::Object(b))
            if a.class() == b.class()
                && matches!(
                    a.kind(),
                    Some(ClassKind::Gradient | ClassKind::Effect | ClassKind::Clip)
                ) =>
        {
            let attrs = a.class().into_iter().flat_map(Class::attributes);
            let pair = |attr: Attr| {
                let from = a.get(attr, context)?;
                let to = b.get(attr, context)?;
                let (from, to) = if attr.of.base == BaseType::Stop {
                    with_matching_stops(&from, &to, context)?
                } else {
                    (from, to)
                };
                Ok((Some(attr), from, to))
            };
            attrs.map(pair).collect()
        }
        _ => {
            let from_is = from.described();
            let to_is = to.described();
            let jump = "to jump at the key's time, give it no `tween` and no `dur`";
            Err(if from_is == to_is {
                Diagnostic::error(format!("cannot tween {to_is}"))
                    .help(format!("{jump}; or tween it with your own `function(values, p)`"))
            } else {
                let help = from
                    .unit_advice(to)
                    .or_else(|| {
                        matches!(from, Value::Null)
                            .then(|| format!("give it a value to start from; or, {jump}"))
                    })
                    .unwrap_or_else(|| format!("both ends must be of one type; {jump}"));
                Diagnostic::error(format!("cannot tween from {from_is} to {to_is}")).help(help)
            })
        }
    }
}
