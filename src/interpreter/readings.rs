//! Warns of a read in a key's value that is out of date by the time the key plays.
//!
//! Whether it is depends on the whole timeline. So the set-up notes what was read, the keys carry
//! that along, and it is read again as they come to play.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::Interpreter;
use super::evaluate::Evaluated;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::Span;
use crate::catalog::{BaseType, Role};
use crate::compile::code::{Expr, Kind, Member, Variable};
use crate::timeline::{self, Key};
use crate::value::{Context, Place, PlaceId, Recheck, Value};

/// Rounding makes no read stale.
const TOLERANCE: f64 = 1e-6;

pub struct Reading {
    span: Span,
    source: Source,
    /// Those that were then taken of a Point or a box.
    members: Vec<Rc<Member>>,
    value: Value,
    /// If it is of a target that is keyed itself: where, and what each of its halves was.
    keyed: Option<(Span, Vec<(PlaceId, Value)>)>,
}

enum Source {
    Place(Place),
    /// A built-in method of a node, with the node and its arguments.
    Method(u32, Value, Vec<Value>),
}

/// Those of one `=>`.
pub struct KeyReadings {
    list: RefCell<Vec<Reading>>,
    /// What the `=>` animates.
    targets: Vec<PlaceId>,
    is_under_dur: Cell<bool>,
    is_scheduled: Cell<bool>,
}

impl KeyReadings {
    /// The key has been given a `dur`, so its place in the script is when it begins.
    pub fn note_dur(key: &Key) {
        let own = key.readings.as_ref().and_then(|it| it.0.downcast_ref::<KeyReadings>());
        own.inspect(|own| own.is_under_dur.set(true));
    }
}

impl Interpreter {
    /// Evaluates a read in a key's value, and notes it if a key may change what it gives.
    pub(super) fn watched(&mut self, read: &Expr) -> Evaluated {
        if self.lints.as_ref().is_none_or(|lints| lints.keyed.is_empty())
            || self.pure_since().is_some()
        {
            return self.evaluate_expr(read);
        }
        let (value, place) = match &read.kind {
            Kind::Member(written, member) => {
                let owner = self.evaluate_expr(written)?;
                let value = self.member(&owner, member)?;
                if owner.store().is_none_or(|store| store.is_read_only()) {
                    self.narrow_reading(written.span, read.span, member, &value);
                }
                (value, owner.store().and_then(|_| self.member_place(&owner, member, false).ok()))
            }
            Kind::Index(parts) => {
                let owner = self.evaluate_expr(&parts[0])?;
                let index = self.evaluate_expr(&parts[1])?;
                (
                    self.element(&owner, &index, parts[1].span)?,
                    self.indexed(&owner, &index, false).ok(),
                )
            }
            Kind::Method(receiver, member, arguments) => {
                return self.watched_call(receiver, member, arguments, read.span);
            }
            Kind::Variable(Variable::Local(slot))
                if !matches!(self.stack[*slot], Value::Shared(_) | Value::Bound(_)) =>
            {
                return self.evaluate_expr(read);
            }
            Kind::Variable(variable) => {
                (self.evaluate_expr(read)?, Some(Place::slot(self.cell(variable), 0)))
            }
            _ => return self.evaluate_expr(read),
        };
        if let Some(place) = place {
            self.note_reading(place, &value, read.span);
        }
        Ok(value)
    }

    fn watched_call(
        &mut self,
        receiver: &Expr,
        member: &Member,
        arguments: &[Expr],
        span: Span,
    ) -> Evaluated {
        let receiver = self.evaluate_expr(receiver)?;
        let method = self.program.catalog.method(receiver.value_type(), &member.name);
        let Some(method) = method.filter(|_| receiver.is(BaseType::Node)) else {
            return self.call_method_of(receiver, member, arguments, span);
        };
        let values = self.all(arguments)?;
        let value = self.call_builtin_method(method, &receiver, &values, arguments, span)?;
        if let (Some(lints), Value::Point(_) | Value::Number(_)) = (&mut self.lints, &value) {
            let source = Source::Method(method, receiver, values);
            lints.readings.push(Reading {
                span,
                source,
                members: Vec::new(),
                value: value.clone(),
                keyed: None,
            });
        }
        Ok(value)
    }

    fn note_reading(&mut self, place: Place, value: &Value, span: Span) {
        let Some(lints) = &mut self.lints else { return };
        let key = place
            .parts()
            .find_map(|(part, _)| lints.keyed.get(&part.id()))
            .map(|keyed| keyed.latest);
        let halves = place
            .parts()
            .map(|(part, axis)| (part.id(), axis.map_or(value.clone(), |it| it.of(value))));
        let keyed = key.map(|key| (key, halves.collect()));
        let is_worked_out = place.attr().is_some_and(|attr| matches!(attr.role, Role::Derived(_)))
            || place.parts().any(|(part, _)| matches!(part.content(), Value::Bound(_)));
        let is_comparable = value.store().is_none_or(|store| store.is_read_only());
        if keyed.is_some() || (is_worked_out && is_comparable) {
            lints.readings.push(Reading {
                span,
                source: Source::Place(place),
                members: Vec::new(),
                value: value.clone(),
                keyed,
            });
        }
    }

    /// Of `a.bounds.width`, only the width has to stay the same.
    fn narrow_reading(&mut self, owner: Span, whole: Span, member: &Rc<Member>, value: &Value) {
        let last = self.lints.as_mut().and_then(|lints| lints.readings.last_mut());
        if let Some(reading) = last.filter(|last| last.span == owner) {
            reading.span = whole;
            reading.members.push(member.clone());
            reading.value = value.clone();
        }
    }

    /// How many readings no key has taken yet.
    pub(super) fn readings_so_far(&self) -> usize {
        self.lints.as_ref().map_or(0, |lints| lints.readings.len())
    }

    /// Gives `keys` the readings from `first` on.
    pub(super) fn hand_readings_to(&mut self, keys: &mut [Key], first: usize) {
        let Some(lints) = self.lints.as_mut().filter(|lints| lints.readings.len() > first) else {
            return;
        };
        let readings = Rc::new(KeyReadings {
            list: RefCell::new(lints.readings.split_off(first)),
            targets: keys
                .iter()
                .flat_map(|key| key.place.parts())
                .map(|(part, _)| part.id())
                .collect(),
            is_under_dur: Cell::default(),
            is_scheduled: Cell::default(),
        });
        keys.iter_mut().for_each(|key| key.readings = Some(timeline::Readings(readings.clone())));
        lints.handed.push(readings);
    }

    /// Nothing tells when these keys will play, so a read of a keyed target is taken to be stale.
    pub(super) fn warn_of_unscheduled(&mut self, handed: Vec<Rc<KeyReadings>>) {
        for readings in handed.into_iter().filter(|it| !it.is_scheduled.get()) {
            readings
                .list
                .take()
                .iter()
                .filter(|it| it.keyed.is_some())
                .for_each(|it| self.warn_of(it));
        }
    }

    pub(super) fn read_again(&mut self, readings: &dyn Any, when: Recheck) {
        let Some(readings) = readings.downcast_ref::<KeyReadings>() else { return };
        readings.is_scheduled.set(true);
        let mut list = readings.list.take();
        list.retain(|reading| {
            let mut halves = reading.keyed.iter().flat_map(|(_, halves)| halves);
            // A key's own effect on what it read must not count.
            let is_own = halves.clone().any(|(id, _)| readings.targets.contains(id));
            let is_stale = match when {
                Recheck::Scheduled => false,
                Recheck::StartValue(place, start) => {
                    halves.any(|(id, read)| *id == place.id() && !self.is_near(read, start))
                }
                Recheck::Begins => !is_own && self.has_changed(reading),
                Recheck::Arrives => {
                    !is_own
                        && reading.keyed.is_some()
                        && !readings.is_under_dur.get()
                        && self.has_changed(reading)
                }
            };
            if is_stale {
                self.warn_of(reading);
            }
            !is_stale
        });
        // What is read in a later play is meant to be what it was.
        list.retain(|_| !matches!(when, Recheck::Arrives));
        readings.list.replace(list);
    }

    fn has_changed(&mut self, reading: &Reading) -> bool {
        self.value_now(reading).is_ok_and(|now| !self.is_near(&reading.value, &now))
    }

    fn value_now(&mut self, reading: &Reading) -> Fallible<Value> {
        let first = match &reading.source {
            Source::Place(place) => self.read(place)?,
            Source::Method(method, receiver, values) => self.purely(|this| {
                this.call_builtin_method(*method, receiver, values, &[], reading.span)
            })?,
        };
        reading.members.iter().try_fold(first, |owner, member| self.member(&owner, member))
    }

    fn is_near(&mut self, read: &Value, now: &Value) -> bool {
        match (read, now) {
            (Value::Number(a), Value::Number(b)) => a == b || (a - b).abs() <= TOLERANCE,
            (Value::Point(a), Value::Point(b)) => a == b || a.distance(*b) <= TOLERANCE,
            _ => read.equals(now, self).unwrap_or(true),
        }
    }

    fn warn_of(&mut self, reading: &Reading) {
        // The entrances read a node's own look on purpose.
        if self.is_standard(reading.span) {
            return;
        }
        let text = self.program.sources.borrow().text(reading.span).to_owned();
        let warning = Diagnostic::warning(format!("`{text}` is read at set-up, before any key has changed it"))
            .at(reading.span)
            .label("this is its first value, not its value at this point of the animation")
            .help(format!("`current({text})` is its value when the tween starts, and `by(…)` moves a target from where it is"));
        self.warn(match &reading.keyed {
            Some((key, _)) => warning.related(*key, "it is keyed here"),
            None => warning,
        });
    }
}
