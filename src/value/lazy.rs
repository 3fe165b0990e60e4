//! Slots whose value is worked out when it is read: binds, and the targets of timelines.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use super::{Code, Place, Store, Trail, Value, next_serial};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::Span;
use crate::catalog::Type;
use crate::geometry::outline::Outline;
use crate::motion::color::{Color, Space};

/// What the layers below the interpreter need from it.
pub trait Context {
    fn as_dyn(&mut self) -> &mut dyn Context;
    fn evaluate(&mut self, bind: &Bind) -> Fallible<Value>;
    /// Calls a function that may not change anything.
    fn call_pure(&mut self, function: &Value, arguments: &[Value], at: Span) -> Fallible<Value>;
    /// The current value of any place, also of an attribute that is not stored.
    fn read(&mut self, place: &Place) -> Fallible<Value>;
    fn color_space(&mut self) -> Fallible<Space>;
    /// The outline of a shape in its parent's coordinates.
    fn outline_of(&mut self, shape: &Rc<Store>) -> Fallible<Arc<Outline>>;
    fn warn(&mut self, warning: Diagnostic);
    /// Moves an error that lies in the standard library to `site`, unless that does too.
    fn blamed(&self, error: Diagnostic, site: Span) -> Diagnostic;
    /// Changes whenever a value that something of this age can refer to may have changed.
    fn version_for(&self, serial: u64) -> u64;
    /// The top-level variables that a function names.
    fn globals_of(&self, code: Code) -> &[Rc<Store>];
    /// Rises whenever code reads what none of its variables leads to, such as `now` or the scene.
    fn untracked_reads(&self) -> u64;
    /// In a bind or an interpolator, the serial from which on stores are its own.
    fn pure_since(&self) -> Option<u64>;
    fn note_change(&mut self);
    /// Counts work that grows with the data as evaluation steps.
    fn charge(&mut self, steps: usize);
    /// Warns if what a key's value read at set-up is no longer so.
    fn recheck(&mut self, readings: &dyn Any, when: Recheck);
}

#[derive(Clone, Copy)]
pub enum Recheck<'a> {
    /// The key is in a timeline that has been started or positioned.
    Scheduled,
    /// The key's start value is known. The place is one that it animates.
    StartValue(&'a Place, &'a Value),
    Begins,
    Arrives,
}

/// What a target shows when no entrance or exit has it.
#[derive(Clone)]
pub struct Rest {
    pub value: Value,
    /// Whether an exit took it away from that.
    pub is_exit: bool,
}

/// A timeline's hold on one target.
pub trait Driver: Any {
    fn value(&self, context: &mut dyn Context) -> Fallible<Value>;
    /// Its value, if that is a Number that needs no search and no script code. Else NaN.
    fn ready_number(&self) -> f64 {
        f64::NAN
    }
    /// Likewise for a Color.
    fn ready_color(&self, _: Space) -> Option<Color> {
        None
    }
    /// True only if no tween is under way, begins or ends just now.
    fn stands_still(&self, _: &mut dyn Context) -> Fallible<bool> {
        Ok(false)
    }
    /// If an entrance or an exit has the target.
    fn rest(&self, _: &mut dyn Context) -> Fallible<Option<Rest>> {
        Ok(None)
    }
    /// A script assigned to the target.
    fn assign(&self, value: Value, context: &mut dyn Context) -> Fallible<()>;
    /// Another timeline is about to take the target.
    fn evicted(&self, context: &mut dyn Context) -> Fallible<()>;
}

pub struct Bind {
    /// As of a store.
    pub serial: u64,
    pub function: Value,
    pub span: Span,
    /// The type of the place that it is in.
    pub declared: Option<Type>,
    /// Set where it stands for one half of `position` or `scale`.
    pub axis: Option<Axis>,
    /// The plain target that a Timeline's `position` goes both ways with.
    pub linked: Option<Place>,
    /// Set if it is eased.
    pub trail: Option<Rc<Trail>>,
    /// The last result, with the version that it is good for.
    pub cache: RefCell<Option<(u64, Value)>>,
    pub evaluating: Cell<bool>,
}

impl Bind {
    pub fn new(function: Value, span: Span, linked: Option<Place>) -> Bind {
        Bind {
            serial: next_serial(),
            function,
            span,
            declared: None,
            axis: None,
            linked,
            trail: None,
            cache: RefCell::default(),
            evaluating: Cell::default(),
        }
    }

    /// The same bind, for a place of this type.
    pub fn fitted(&self, declared: Option<Type>, axis: Option<Axis>) -> Value {
        let fresh = Bind::new(self.function.clone(), self.span, self.linked.clone());
        Value::Bound(Rc::new(Bind { declared, axis, trail: self.trail.clone(), ..fresh }))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Axis {
    X,
    Y,
}

impl Axis {
    /// This half of a Point. Anything else serves for both halves.
    pub fn of(self, value: &Value) -> Value {
        match (self, value) {
            (Axis::X, Value::Point(point)) => Value::Number(point.x),
            (Axis::Y, Value::Point(point)) => Value::Number(point.y),
            _ => value.clone(),
        }
    }
}

impl Value {
    /// The progress that this interpolator of one parameter gives.
    #[inline]
    pub fn eased(&self, fraction: f64, span: Span, context: &mut dyn Context) -> Fallible<f64> {
        if let Value::Easing(easing) = self {
            return Ok(easing.at(fraction));
        }
        match context.call_pure(self, &[Value::Number(fraction)], span)? {
            Value::Number(progress) if progress.is_finite() => Ok(progress),
            other => {
                let given = if other.number().is_some() {
                    other.printed(context)?
                } else {
                    other.described()
                };
                Err(Diagnostic::error(format!(
                    "an interpolator must give a finite Number, and this one gave {given}"
                )))
            }
        }
    }

    /// Whether this is an interpolator written `function(values, p)`.
    pub fn interpolates_itself(&self) -> bool {
        matches!(self, Value::Function(function) if function.arity.0 == 2)
    }

    /// The value that a slot with this content shows now.
    #[inline]
    pub fn resolved(self, context: &mut dyn Context) -> Fallible<Value> {
        match &self {
            Value::Bound(bind) => context.evaluate(bind),
            Value::Driven(driver) => driver.value(context),
            _ => Ok(self),
        }
    }
}
