//! A table's cell as a value of some type. It is data, and is never run.

use super::Interpreter;
use crate::base::date::Date;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::time::Time;
use crate::catalog::{BaseType, Cardinality, Choice, Type};
use crate::io::batch::Cell;
use crate::io::table::{is_missing, numeric};
use crate::motion::color::Color;
use crate::syntax::WrittenTime;
use crate::value::Value;

#[derive(Clone, Copy, PartialEq)]
pub enum CellType {
    String,
    Number,
    Boolean,
    Color,
    Time,
    Date,
    Point,
    Choice,
}

impl CellType {
    /// Those that `load` can be given.
    pub const NAMED: [(&str, CellType); 7] = [
        ("String", CellType::String),
        ("Number", CellType::Number),
        ("Boolean", CellType::Boolean),
        ("Color", CellType::Color),
        ("Time", CellType::Time),
        ("Date", CellType::Date),
        ("Point", CellType::Point),
    ];

    fn of_value(value: &Value) -> Option<CellType> {
        Some(match value {
            Value::String(_) => CellType::String,
            Value::Number(_) => CellType::Number,
            Value::Boolean(_) => CellType::Boolean,
            Value::Color(_) => CellType::Color,
            Value::Time(_) => CellType::Time,
            Value::Date(_) => CellType::Date,
            Value::Point(_) => CellType::Point,
            Value::Choice(_) => CellType::Choice,
            _ => return None,
        })
    }

    fn of_declared(declared: Type) -> Option<CellType> {
        matches!(declared.cardinality, Cardinality::One | Cardinality::Optional).then_some(())?;
        Some(match declared.base {
            BaseType::String => CellType::String,
            BaseType::Number | BaseType::Integer => CellType::Number,
            BaseType::Boolean => CellType::Boolean,
            BaseType::Color | BaseType::Paint => CellType::Color,
            BaseType::Time => CellType::Time,
            BaseType::Date => CellType::Date,
            BaseType::Point => CellType::Point,
            _ => return None,
        })
    }

    /// For a message about a cell that is none.
    pub fn described(self) -> &'static str {
        match self {
            CellType::String => "a String",
            CellType::Number => "a Number, such as 1200, 12% or $40",
            CellType::Boolean => "a Boolean: true or false, yes or no, 1 or 0",
            CellType::Color => "a Color, such as #ff5a7a or navy",
            CellType::Time => "a Time, such as 1.5s, 200ms or 1:30",
            CellType::Date => "a Date that has one reading, such as 2024-03-01",
            CellType::Point => "a Point, such as (40, 25.5)",
            CellType::Choice => "a choice, such as LEFT",
        }
    }

    /// `None` if `text` is none. `amount` is what it is as a Number.
    pub fn read(self, text: &str, amount: Option<f64>, fps: f64) -> Option<Value> {
        match self {
            CellType::String => Some(Value::text(text)),
            CellType::Number => amount.map(Value::Number),
            CellType::Boolean => match &*text.to_lowercase() {
                "true" | "yes" | "y" | "1" => Some(Value::Boolean(true)),
                "false" | "no" | "n" | "0" => Some(Value::Boolean(false)),
                _ => None,
            },
            CellType::Color => Color::parse(text).map(Value::Color),
            CellType::Time => time(text, fps).map(Value::Time),
            CellType::Date => Date::readings(text).only().map(Value::Date),
            CellType::Point => {
                let inside = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
                let (x, y) = inside.unwrap_or(text).split_once(',')?;
                Some(Value::Point((numeric(x)?, numeric(y)?).into()))
            }
            CellType::Choice => Choice::named(&text.to_uppercase()).map(Value::Choice),
        }
    }
}

/// As a script writes it, in seconds, or as a clock shows it.
fn time(text: &str, fps: f64) -> Option<Time> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let parts = Vec::from_iter(unsigned.split(':'));
    let is_part = |part: &str| part.starts_with(|it: char| it.is_ascii_digit());
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let may_be_grouped = unsigned.split_once(',').is_some_and(|(_, rest)| digits(rest) == 3);
    let time = match parts.len() {
        1 if !may_be_grouped => unsigned.replace(',', ".").parse::<WrittenTime>().ok()?.at(fps),
        2 | 3 => {
            Time::from_seconds(parts.iter().enumerate().try_fold(0.0, |sum, (index, part)| {
                let own = numeric(&part.replace(',', "."))
                    .filter(|it| is_part(part) && (index == 0 || *it < 60.0));
                Some(sum * 60.0 + own?)
            })?)?
        }
        _ => return None,
    };
    Some(if unsigned.len() < text.len() { Time::ZERO - time } else { time })
}

impl Interpreter {
    /// What `--each` gives a variable in place of `initial`. An empty cell leaves that, unless it is a String.
    pub(super) fn value_of_cell(
        &mut self,
        cell: &Cell,
        initial: Value,
        declared: Option<Type>,
    ) -> Fallible<Value> {
        let Cell { column, text, place, .. } = cell;
        let of = declared.and_then(CellType::of_declared).or(CellType::of_value(&initial));
        let Some(of) = of else {
            let what = if matches!(initial, Value::Bound(_)) {
                "bound".into()
            } else {
                initial.described()
            };
            let error = Diagnostic::error(format!("a cell cannot set `{column}`, which is {what}"));
            return Err(error.help(
                "give it a String, Number, Boolean, Color, Time, Date or Point, as in `var name = \"\"`",
            ));
        };
        if (text.is_empty() || is_missing(text)) && of != CellType::String {
            return Ok(initial);
        }
        if let (CellType::Number, Some(doubt)) = (of, &cell.doubt) {
            self.messages.warn(doubt.clone());
        }
        let amount = if of == CellType::Number { cell.amount.clone()? } else { None };
        let value = of.read(text, amount, self.frame_rate.get()).ok_or_else(|| {
            Diagnostic::error(format!(
                "{place}: `{column}` must be {}, not \"{text}\"",
                of.described()
            ))
            .label("its type comes from here")
        })?;
        declared.map_or(Ok(value.clone()), |it| value.fitted(it, &|| format!("`{column}`"), self))
    }
}
