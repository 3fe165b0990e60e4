//! `tween`, `=>`, `dur`, key frames, triggers and the blocks that arrange them.

use std::rc::Rc;

use super::Interpreter;
use super::collect::{Direction, Mode};
use super::collectable::is_key_values;
use super::evaluate::Evaluated;
use super::readings::KeyReadings;
use crate::base::diagnostic::{At, Diagnostic, Fallible, with_article};
use crate::base::source::Span;
use crate::base::time::Time;
use crate::catalog::{BaseType, Class, ClassKind};
use crate::compile::code::{Arrangement, Expr, KeyFrame, Kind};
use crate::motion::easing::Easing;
use crate::timeline::classes::{INTERPOLATE, TWEENED_VALUE, VALUE, check_time};
use crate::timeline::objects::{self, Written};
use crate::timeline::{Body, Deferred, Item, Key, Plan, Trigger};
use crate::value::{Context, Opaque, Place, Store, Value, check_nesting, mismatch, time_overflow};

/// What `Rect => { … }` gives.
struct OfClass(Class, Value);

impl Opaque for OfClass {
    fn name(&self) -> &'static str {
        "Class => { … }"
    }
}

/// What key values are given to.
#[derive(Clone, Copy, PartialEq)]
pub enum Taker {
    Tween,
    Dur,
    KeyFrame,
}

impl Taker {
    fn described(self) -> &'static str {
        match self {
            Taker::Tween => "`tween`",
            Taker::Dur => "`dur`",
            Taker::KeyFrame => "a key frame",
        }
    }
}

/// One side of `=>`, or a part of it.
#[derive(Clone)]
enum Subject {
    Place(Place),
    /// Only its parts can be animated.
    Value(Value),
}

/// What follows `=>`, or a part of it.
struct Goal<'e> {
    value: Value,
    written: Option<&'e Expr>,
    curve: Value,
    span: Span,
    depth: usize,
}

impl Interpreter {
    pub(super) fn animation(&mut self, expr: &Expr) -> Evaluated {
        let span = expr.span;
        Ok(match &expr.kind {
            Kind::Tween(parts) => {
                let value = self.evaluate_expr(&parts[0])?;
                let curve = self.evaluate_expr(&parts[1])?;
                let curve = curve
                    .fitted(BaseType::Interpolator.one(), &|| "what follows `tween`".into(), self)
                    .at(parts[1].span)?;
                if is_key_values(&value) {
                    return Ok(Value::sequence(
                        self.keys_in(&value, &curve, Taker::Tween)?
                            .iter()
                            .map(|key| key.to_object())
                            .collect(),
                    ));
                }
                Value::Object(Store::object(
                    Class(&TWEENED_VALUE),
                    span,
                    vec![(VALUE, value), (INTERPOLATE, curve)],
                ))
            }
            Kind::Key(parts, is_whole) => {
                let subject = match is_whole {
                    true => Subject::Place(self.place(&parts[0])?),
                    false => Subject::Value(self.evaluate_expr(&parts[0])?),
                };
                let first_reading = self.readings_so_far();
                let goal = Goal {
                    value: self.evaluate_expr(&parts[1])?,
                    written: Some(&parts[1]),
                    curve: Value::Null,
                    span,
                    depth: 0,
                };
                let mut leaves = Vec::new();
                self.expand(subject, goal, &mut leaves)?;
                self.hand_readings_to(&mut leaves, first_reading);
                match &leaves[..] {
                    [only] => only.to_object(),
                    _ => Value::sequence(leaves.iter().map(Key::to_object).collect()),
                }
            }
            Kind::OfClass(class, fields) => {
                Value::Opaque(Rc::new(OfClass(*class, self.evaluate_expr(fields)?)))
            }
            Kind::Dur(parts) => {
                let keys = self.evaluate_expr(&parts[0])?;
                let length = length_of_dur(self.evaluate_expr(&parts[1])?).at(parts[1].span)?;
                let curve = Value::Easing(Rc::new(Easing::EaseBoth));
                self.timeline_of_keys(&keys, &curve, length, span).at(parts[0].span)?
            }
            Kind::KeyFrame(frame) => self.key_frame(frame, span)?,
            Kind::Trigger(function) => {
                Value::Opaque(Rc::new(Direction::Trigger(Rc::new(Trigger {
                    action: self.closure(*function),
                    span,
                }))))
            }
            Kind::Include(included) => {
                let mut plans = Vec::new();
                for expr in included {
                    for thing in self.evaluate_expr(expr)?.things(self).at(expr.span)? {
                        plans.push(objects::included(&thing, "`include`", self).at(expr.span)?);
                    }
                }
                self.include(plans, span).map(|()| Value::Null)?
            }
            Kind::Arrange(arrangement, body) => {
                let mode = match arrangement {
                    Arrangement::Sequence | Arrangement::Meanwhile => Mode::Sequence,
                    Arrangement::Parallel => Mode::Stagger(Time::ZERO),
                    Arrangement::Stagger(gap) => match self.time(gap, "`stagger`'s gap")? {
                        time if time >= Time::ZERO => Mode::Stagger(time),
                        _ => {
                            return Err(Diagnostic::error("`stagger`'s gap cannot be negative")
                                .at(gap.span)
                                .help("go through `xs.reverse()`")
                                .into());
                        }
                    },
                };
                let body = self.collecting(mode, |this| this.evaluate_expr(body))?.0.into_body()?;
                match arrangement {
                    Arrangement::Meanwhile => Value::Opaque(Rc::new(Direction::Meanwhile(
                        Rc::new(Plan::once(body, span)),
                    ))),
                    _ => Value::Object(objects::timeline(body, span)),
                }
            }
            _ => Value::Null,
        })
    }

    /// What `dur` makes.
    pub(super) fn timeline_of_keys(
        &mut self,
        keys: &Value,
        curve: &Value,
        length: Time,
        span: Span,
    ) -> Fallible<Value> {
        let mut body = Body::default();
        body.add(length, Item::Mark(None))?;
        for key in self.keys_in(keys, curve, Taker::Dur)? {
            KeyReadings::note_dur(&key);
            body.add(length, Item::Key(key))?;
        }
        Ok(Value::Object(objects::timeline(Rc::new(body), span)))
    }

    fn key_frame(&mut self, frame: &KeyFrame, span: Span) -> Evaluated {
        let time = self.time(&frame.time, "a key frame's time")?;
        check_time(time).at(frame.time.span)?;
        if let Some((_, variable)) = &frame.label {
            let moment = if frame.after {
                self.cursor()?.checked_add(time).ok_or_else(time_overflow)?
            } else {
                time
            };
            self.define(variable, None, Value::Time(moment))?;
        }
        let (collector, _) =
            self.collecting(Mode::KeyFrame, |this| this.evaluate_expr(&frame.body))?;
        let label = frame.label.as_ref().map(|(name, _)| name.clone());
        Ok(objects::key_frame(
            time,
            Written { after: frame.after, label, items: collector.into_items() },
            span,
        ))
    }

    /// The keys of key values. Those with no interpolator get `curve`.
    pub(super) fn keys_in(
        &mut self,
        key_values: &Value,
        curve: &Value,
        taker: Taker,
    ) -> Fallible<Vec<Rc<Key>>> {
        let mut keys = Vec::new();
        key_values.each_thing(self, &mut |this, thing| {
            let Some(object) = thing.object_of(ClassKind::KeyValue) else {
                let help = match thing.kind() {
                    Some(ClassKind::Timeline) => {
                        "a Timeline has a length already; `rate` changes its speed"
                    }
                    _ if taker == Taker::Dur => "a key value is a target and a value: `x => 100`; a value that trails another is `bind other dur 1s`",
                    _ => "a key value is a target and a value: `x => 100`",
                };
                return Err(Diagnostic::error(format!(
                    "{} takes key values, not {}",
                    taker.described(),
                    thing.described()
                ))
                .help(help));
            };
            keys.push(Key::of(object, curve, this)?);
            Ok(())
        })?;
        self.spend(keys.len())?;
        Ok(keys)
    }

    /// Adds one key value for each leaf of `goal`.
    fn expand(&mut self, subject: Subject, mut goal: Goal, leaves: &mut Vec<Key>) -> Fallible<()> {
        check_nesting(goal.depth)?;
        self.spend(2)?;
        let class = self.unwrap_goal(&mut goal)?;
        if let Value::Record(fields) = &goal.value {
            let current = match &subject {
                Subject::Place(place) => self.read(place)?,
                Subject::Value(value) => value.clone(),
            };
            if let Some(class) = class.filter(|class| !current.is(BaseType::Class(*class))) {
                let message = format!(
                    "expected {} here, but it is {}",
                    with_article(class.name),
                    current.described()
                );
                return Err(Diagnostic::error(message).at(goal.span));
            }
            let written = goal.written.and_then(|expr| {
                if let Kind::Record(_, written) = &expr.bare().kind { Some(written) } else { None }
            });
            let blends_wholes = goal.curve.interpolates_itself();
            let goes_by_field =
                (written.is_some() && !blends_wholes) || matches!(subject, Subject::Value(_));
            if matches!(current, Value::Object(_))
                || (matches!(current, Value::Record(_)) && goes_by_field)
            {
                for (index, (name, value)) in
                    fields.keys().names.iter().zip(fields.values(self)?).enumerate()
                {
                    let written = written.and_then(|written| written.get(index));
                    let name_span = written.map_or(goal.span, |(name, _)| *name);
                    let place = self.named(&current, name, false).at(name_span)?;
                    let span = written.map_or(goal.span, |(name, value)| name.to(value.span));
                    let part = Goal {
                        value,
                        written: written.map(|(_, value)| value),
                        curve: goal.curve.clone(),
                        span,
                        depth: goal.depth + 1,
                    };
                    self.expand(Subject::Place(place), part, leaves)?;
                }
                return Ok(());
            }
        }
        let Subject::Place(place) = subject else {
            return Err(Diagnostic::error("cannot animate this: it is a constant or a result")
                .at(goal.span)
                .help(
                    "a target is a `var`, an attribute, a record's field, an element or `*pointer`",
                ));
        };
        place.check_writable().at(goal.span)?;
        let value = Key::checked_value(&place, goal.value, self).at(goal.span)?;
        if !matches!(value.opaque(), Some(Deferred::Restore)) {
            self.note_keyed(&place, goal.span);
        }
        self.rehearse(&place, &value, goal.span)?;
        self.warn_of_replaced_formula(&place, &value, goal.span);
        if place.attr().is_some_and(|attr| attr.of.base.is_for_nodes())
            && self.pure_since().is_none()
        {
            for node in value.things(self)?.iter().filter_map(Value::object) {
                self.scene.film.promise(node, &place.store);
            }
        }
        let span = self.counted_key(&place, goal.span);
        leaves.push(Key { place, value, curve: goal.curve, span, readings: None });
        Ok(())
    }

    /// Takes off each `tween` and `Class =>` around a goal's value, and gives that class.
    fn unwrap_goal(&mut self, goal: &mut Goal) -> Fallible<Option<Class>> {
        let mut class = None;
        for _ in 0..crate::base::limits::NESTING {
            if let Some(tween) = goal.value.object_of(ClassKind::TweenedValue).cloned() {
                let own = tween.get(INTERPOLATE, self)?;
                goal.curve = if own.is_null() { goal.curve.clone() } else { own };
                goal.value = tween.get(VALUE, self)?;
            } else if let Some(OfClass(wanted, fields)) = goal.value.opaque() {
                class = Some(*wanted);
                goal.value = fields.clone();
            } else {
                break;
            }
            goal.written = goal.written.and_then(|expr| match &expr.bare().kind {
                Kind::Tween(parts) => Some(&parts[0]),
                Kind::OfClass(_, fields) => Some(&**fields),
                _ => None,
            });
        }
        Ok(class)
    }
}

pub(super) fn length_of_dur(length: Value) -> Fallible<Time> {
    match length {
        Value::Time(length) if length >= Time::ZERO => Ok(length),
        Value::Time(length) => {
            Err(Diagnostic::error(format!("`dur` cannot be negative, and this is {length}")))
        }
        other => Err(mismatch("`dur`", BaseType::Time.one(), &other)),
    }
}
