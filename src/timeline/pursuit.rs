//! A tween toward `follow(…)`, whose end moves.

use std::rc::Rc;

use super::Deferred;
use super::track::half;
use crate::base::diagnostic::{At, Cause, Diagnostic, Fallible};
use crate::catalog::Type;
use crate::motion::easing::Easing;
use crate::value::{Axis, Bind, Blend, Context, Value};

/// It does not know its target, so that one may hold it without a cycle.
pub struct Pursuit {
    pub goal: Rc<Bind>,
    /// The whole Point, if the interpolator takes wholes.
    pub from: Value,
    pub curve: Value,
    pub axis: Option<Axis>,
    pub declared: Option<Type>,
    pub glides: bool,
    /// What to call the target in an error.
    pub target: String,
}

impl Pursuit {
    /// At a fraction of the tween's time, or with none after it.
    pub fn at(&self, fraction: Option<f64>, context: &mut dyn Context) -> Fallible<Value> {
        let span = self.goal.span;
        let goal = context.evaluate(&self.goal).map_err(|error| self.explained(error))?;
        Deferred::check_is_plain(&goal, "follow").at(span)?;
        let value = match (fraction, &self.curve) {
            (None, _) => half(goal, self.axis),
            (_, Value::Easing(easing)) if **easing == Easing::Discrete => self.from.clone(),
            (Some(fraction), curve) if curve.interpolates_itself() => {
                let ends = Value::sequence(vec![self.from.clone(), goal]);
                half(context.call_pure(curve, &[ends, Value::Number(fraction)], span)?, self.axis)
            }
            (Some(fraction), curve) => {
                let goal = self.fitted(half(goal, self.axis), context)?;
                let blend =
                    Blend::of_target(&self.from, &goal, self.declared, self.glides, context);
                let value = blend.at(span)?.at(curve.eased(fraction, span, context)?, context)?;
                if self.glides {
                    return Ok(value);
                }
                value
            }
        };
        self.fitted(value, context)
    }

    fn fitted(&self, value: Value, context: &mut dyn Context) -> Fallible<Value> {
        let Some(declared) = self.declared else { return Ok(value) };
        value.fitted(declared, &|| self.target.clone(), context).at(self.goal.span)
    }

    fn explained(&self, error: Diagnostic) -> Diagnostic {
        if error.cause != Some(Cause::BindCycle) || error.span != Some(self.goal.span) {
            return error;
        }
        Diagnostic::error("this `follow` reads its own target, which is a cycle")
            .caused_by(Cause::BindCycle)
            .at(self.goal.span)
            .label("this needs its own value")
            .help("`current(…)` reads it once, as the tween starts")
    }
}
