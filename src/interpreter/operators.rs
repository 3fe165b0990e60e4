//! Arithmetic and comparison.

use std::cmp::Ordering;

use super::Interpreter;
use crate::base::diagnostic::{Cause, Diagnostic, Fallible};
use crate::base::time::Time;
use crate::syntax::ast::Binary::{self, *};
use crate::value::{Value, check_text_length, no_answer, time_overflow};

impl Interpreter {
    #[inline]
    pub(super) fn operate(
        &mut self,
        left: &Value,
        operator: Binary,
        right: &Value,
    ) -> Fallible<Value> {
        let (&Value::Number(a), &Value::Number(b)) = (left, right) else {
            return self.operate_on_others(left, operator, right);
        };
        let result = match operator {
            Divide | Remainder if b == 0.0 => return Err(division_by_zero()),
            Add | Subtract | Multiply | Divide | Remainder => {
                super::formulas::calculate(a, operator, b)
            }
            _ => return Ok(Value::Boolean(holds(operator, a.partial_cmp(&b)))),
        };
        if result.is_nan() { Err(no_answer()) } else { Ok(Value::Number(result)) }
    }

    fn operate_on_others(
        &mut self,
        left: &Value,
        operator: Binary,
        right: &Value,
    ) -> Fallible<Value> {
        use Value::{Date, Number, Point, String};
        let time = |time: Option<Time>| time.map(Value::Time).ok_or_else(time_overflow);
        let size = |value: &Value| {
            if let String(text) = value {
                text.len() / 64
            } else {
                value.store().map_or(0, |store| store.len())
            }
        };
        match (left, operator, right) {
            (_, Equal | NotEqual, _) => {
                self.spend(size(left).min(size(right)))?;
                Ok(Value::Boolean(left.equals(right, self)? == (operator == Equal)))
            }
            (_, Less | LessEqual | Greater | GreaterEqual, _) => {
                let order = left.order(right)?;
                self.spend(size(left).min(size(right)))?;
                Ok(Value::Boolean(holds(operator, order)))
            }
            (Value::Time(_) | Point(_), Divide, Number(0.0))
            | (Value::Time(_), Divide | Remainder, Value::Time(Time::ZERO)) => {
                Err(division_by_zero())
            }
            (Value::Time(a), Add, Value::Time(b)) => time(a.checked_add(*b)),
            (Value::Time(a), Subtract, Value::Time(b)) => time(a.checked_sub(*b)),
            (Value::Time(a), Multiply, Number(b)) | (Number(b), Multiply, Value::Time(a)) => {
                time(a.times(*b))
            }
            (Value::Time(a), Divide, Number(b)) => time(a.divided_by(*b)),
            (Value::Time(a), Divide, Value::Time(b)) => Ok(Number(a.ratio(*b))),
            (Value::Time(a), Remainder, Value::Time(b)) => Ok(Value::Time(Time(a.0 % b.0))),
            (Date(a), Subtract, Date(b)) => Ok(Number(a.days_since(*b))),
            (Date(date), Add, Number(days)) | (Number(days), Add, Date(date)) => {
                date.plus_days(*days).map(Date)
            }
            (Date(date), Subtract, Number(days)) => date.plus_days(-days).map(Date),
            (Date(date), Add, Value::Time(time)) | (Value::Time(time), Add, Date(date)) => {
                date.plus_seconds(time.seconds()).map(Date)
            }
            (Date(date), Subtract, Value::Time(time)) => {
                date.plus_seconds(-time.seconds()).map(Date)
            }
            (Point(a), Add, Point(b)) => Point(*a + b.to_vec2()).unless_nan(),
            (Point(a), Subtract, Point(b)) => Point(*a - b.to_vec2()).unless_nan(),
            (Point(a), Multiply, Number(b)) | (Number(b), Multiply, Point(a)) => {
                Point((a.x * b, a.y * b).into()).unless_nan()
            }
            (Point(a), Divide, Number(b)) => Point((a.x / b, a.y / b).into()).unless_nan(),
            (String(a), Add, String(b)) => {
                check_text_length(a.len() + b.len())?;
                self.spend(size(left) + size(right))?;
                Ok(Value::text([&**a, &**b].concat()))
            }
            _ => Err(cannot_operate(left, operator, right)),
        }
    }

    pub(super) fn size_of(&mut self, value: &Value) -> Fallible<usize> {
        match value {
            Value::Sequence(store) | Value::Record(store) => Ok(store.len()),
            Value::String(text) => self.spend(text.len() / 4096).map(|()| text.chars().count()),
            _ => Err(Diagnostic::error(format!(
                "`sizeof` takes a sequence, a record or a String, not {}",
                value.described()
            ))),
        }
    }
}

#[inline]
fn holds(comparison: Binary, order: Option<Ordering>) -> bool {
    order.map_or(comparison == NotEqual, |order| match comparison {
        Equal => order.is_eq(),
        NotEqual => order.is_ne(),
        Less => order.is_lt(),
        LessEqual => order.is_le(),
        Greater => order.is_gt(),
        _ => order.is_ge(),
    })
}

fn cannot_operate(left: &Value, operator: Binary, right: &Value) -> Diagnostic {
    let a = left.described();
    let b = right.described();
    let message = match operator {
        Add => format!("cannot add {b} to {a}"),
        Subtract => format!("cannot subtract {b} from {a}"),
        Multiply => format!("cannot multiply {a} by {b}"),
        _ => format!("cannot divide {a} by {b}"),
    };
    let help = match (left, operator, right) {
        (Value::String(_), Add, _) | (_, Add, Value::String(_)) => {
            Some("put the value in the string: `\"x is {x}\"`".into())
        }
        (Value::Sequence(_), Add, _) => {
            Some("join sequences with `a.concat(b)`, or `insert value into a`".into())
        }
        (Value::Opaque(opaque), ..) | (.., Value::Opaque(opaque)) => Some(format!(
            "`{}` has no value until its tween starts, so it must be the key's whole value",
            opaque.name()
        )),
        (Value::Color(_), ..) => Some("`lerp(a, b, 0.5)` blends colours".into()),
        _ => left.unit_advice(right),
    };
    Diagnostic::error(message).maybe_help(help)
}

#[cold]
fn division_by_zero() -> Diagnostic {
    Diagnostic::error("division by zero").caused_by(Cause::NoAnswer)
}

pub fn negated(value: &Value) -> Fallible<Value> {
    match *value {
        Value::Number(number) => Ok(Value::Number(-number)),
        Value::Time(time) => Ok(Value::Time(Time::ZERO - time)),
        Value::Point(point) => Ok(Value::Point((-point.x, -point.y).into())),
        _ => Err(Diagnostic::error(format!("cannot negate {}", value.described()))),
    }
}
