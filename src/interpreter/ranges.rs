//! The items of a range, such as `[0..1 step 0.25]`.

use crate::base::date::Date;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::time::Time;
use crate::value::{Value, check_item_count, no_answer};

pub struct RangeItems {
    pub count: usize,
    progression: Progression,
}

enum Progression {
    Numbers { from: f64, to: f64, step: f64 },
    Times { from: Time, step: Time },
    Dates { from: Date, days: f64 },
}

/// The share of a step by which rounding may miss a range's end.
const SLACK: f64 = 1e-9;

impl RangeItems {
    pub fn new(
        from: &Value,
        to: &Value,
        step: Option<&Value>,
        inclusive: bool,
    ) -> Fallible<RangeItems> {
        let (steps, progression) = match (from, to, step) {
            (.., Some(Value::Number(0.0) | Value::Time(Time::ZERO))) => {
                return Err(Diagnostic::error("a range's step cannot be 0"));
            }
            (&Value::Number(from), &Value::Number(to), None | Some(Value::Number(_))) => {
                let step = step.and_then(Value::number).unwrap_or(1.0);
                ((to - from) / step, Progression::Numbers { from, to, step })
            }
            (&Value::Time(from), &Value::Time(to), Some(&Value::Time(step))) => {
                ((to - from).ratio(step), Progression::Times { from, step })
            }
            (&Value::Date(from), &Value::Date(to), None | Some(Value::Number(_))) => {
                let days = step.and_then(Value::number).unwrap_or(1.0);
                (to.days_since(from) / days, Progression::Dates { from, days })
            }
            (Value::Time(_), Value::Time(_), None) => {
                return Err(Diagnostic::error("a range of Times needs a step")
                    .help("as in `[0s..1s step 250ms]`"));
            }
            _ => {
                let help = from.unit_advice(to).or_else(|| from.unit_advice(step?));
                return Err(Diagnostic::error(
                    "a range's ends and step must be all Numbers or all Times, or Dates and a Number of days",
                )
                .maybe_help(help));
            }
        };
        if steps.is_nan() {
            return Err(no_answer().label("its items cannot be counted"));
        }
        let count =
            if inclusive { (steps + SLACK).floor() + 1.0 } else { (steps - SLACK).ceil() } as usize;
        check_item_count(count)?;
        Ok(RangeItems { count, progression })
    }

    #[inline]
    pub fn at(&self, index: usize) -> Value {
        match self.progression {
            Progression::Times { from, step } => Value::Time(from + Time(step.0 * index as i64)),
            Progression::Dates { from, days } => {
                Value::Date(from.plus_days(days * index as f64).unwrap_or(from))
            }
            Progression::Numbers { from, .. } if index == 0 => Value::Number(from),
            Progression::Numbers { from, to, step: 1.0 }
                if index + 1 < self.count || to == from + index as f64 =>
            {
                Value::Number(from + index as f64)
            }
            Progression::Numbers { from, to, step } => {
                // Dividing by 10 gives 0.3 where multiplying by 0.1 does not.
                let per_unit = 1.0 / step;
                let item = if per_unit.fract() == 0.0 {
                    (from * per_unit + index as f64) / per_unit
                } else {
                    from + index as f64 * step
                };
                Value::Number(if (item - to).abs() < SLACK * step.abs() { to } else { item })
            }
        }
    }
}
