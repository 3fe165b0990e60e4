//! What a timeline leaves in a target that it lets go of, where a plain value would lose something:
//! a `follow` that goes on, or what an entrance or an exit knows of the target's rest.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use crate::base::diagnostic::Fallible;
use crate::timeline::Pursuit;
use crate::value::{Context, Driver, Place, Rest, Value};

struct Remainder(RefCell<Shows>);

#[derive(Clone)]
enum Shows {
    Value(Value, Option<Rest>),
    /// With the serial of its Timeline.
    Pursuit(Rc<Pursuit>, Option<f64>, Option<u64>),
}

fn driven(shows: Shows) -> Value {
    Value::Driven(Rc::new(Remainder(RefCell::new(shows))))
}

pub fn of_value(value: Value, rest: Option<Rest>) -> Value {
    match rest.filter(|rest| !rest.value.is_same(&value)) {
        Some(rest) => driven(Shows::Value(value, Some(rest))),
        None => value,
    }
}

pub fn of_pursuit(pursuit: Rc<Pursuit>, fraction: Option<f64>, timeline: Option<u64>) -> Value {
    driven(Shows::Pursuit(pursuit, fraction, timeline))
}

/// Whether `place` goes on with a `follow` of this Timeline.
pub fn follows_for(place: &Place, timeline: Option<u64>) -> bool {
    let Value::Driven(driver) = place.content() else { return false };
    let remainder = (&*driver as &dyn Any).downcast_ref::<Remainder>();
    remainder.is_some_and(|it| matches!(*it.0.borrow(), Shows::Pursuit(.., own) if own == timeline))
}

impl Driver for Remainder {
    fn value(&self, context: &mut dyn Context) -> Fallible<Value> {
        let shows = self.0.borrow().clone();
        match shows {
            Shows::Value(value, _) => Ok(value),
            Shows::Pursuit(pursuit, fraction, _) => pursuit.at(fraction, context),
        }
    }

    fn ready_number(&self) -> f64 {
        if let Shows::Value(Value::Number(number), _) = *self.0.borrow() {
            number
        } else {
            f64::NAN
        }
    }

    fn stands_still(&self, _: &mut dyn Context) -> Fallible<bool> {
        Ok(matches!(*self.0.borrow(), Shows::Value(..)))
    }

    fn rest(&self, _: &mut dyn Context) -> Fallible<Option<Rest>> {
        Ok(if let Shows::Value(_, rest) = &*self.0.borrow() { rest.clone() } else { None })
    }

    fn assign(&self, value: Value, _: &mut dyn Context) -> Fallible<()> {
        self.0.replace(Shows::Value(value, None));
        Ok(())
    }

    fn evicted(&self, _: &mut dyn Context) -> Fallible<()> {
        Ok(())
    }
}
