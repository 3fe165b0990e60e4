//! Values as a host takes and gives them. The library names this type `Value`.

use rustc_hash::FxHashSet;

use super::{Context, Store, Value, check_item_count, check_nesting, check_text_length};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::time::Time;
use crate::motion::color::Color;

/// A value at one time, as plain data.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Data {
    /// `null`.
    Null,
    /// A Boolean.
    Boolean(bool),
    /// A Number.
    Number(f64),
    /// A String.
    String(String),
    /// A Time.
    Time(Time),
    /// A Color, as sRGB with straight alpha.
    Color([u8; 4]),
    /// A Point, as x and y.
    Point(f64, f64),
    /// A sequence.
    Sequence(Vec<Data>),
    /// A record's fields, in order.
    Record(Vec<(String, Data)>),
    /// Anything else, such as a node, as `println` prints it.
    Other(String),
}

impl Data {
    /// The Number, if it is one.
    pub fn as_number(&self) -> Option<f64> {
        if let Data::Number(number) = self { Some(*number) } else { None }
    }

    pub(crate) fn of(value: &Value, context: &mut dyn Context) -> Fallible<Data> {
        Data::within(value, 0, &mut 0, context)
    }

    fn within(
        value: &Value,
        depth: usize,
        size: &mut usize,
        context: &mut dyn Context,
    ) -> Fallible<Data> {
        let mut parts = |store: &Store| {
            *size += store.len();
            check_nesting(depth).and(check_item_count(*size))?;
            store
                .values(context)?
                .iter()
                .map(|part| Data::within(part, depth + 1, size, context))
                .collect::<Fallible<Vec<_>>>()
        };
        Ok(match value {
            Value::Null => Data::Null,
            Value::Boolean(boolean) => Data::Boolean(*boolean),
            Value::Number(number) => Data::Number(*number),
            Value::String(text) => Data::String(text.to_string()),
            Value::Time(time) => Data::Time(*time),
            Value::Color(color) => Data::Color(color.bytes()),
            Value::Point(point) => Data::Point(point.x, point.y),
            Value::Sequence(items) => Data::Sequence(parts(items)?),
            Value::Record(record) => Data::Record(
                record
                    .keys()
                    .names
                    .iter()
                    .map(|name| name.to_string())
                    .zip(parts(record)?)
                    .collect(),
            ),
            other => Data::Other(other.printed(context)?),
        })
    }

    /// `depth` is that of the sequences and records around it.
    pub(crate) fn to_value(&self, depth: usize) -> Fallible<Value> {
        check_nesting(depth)?;
        let number = |number: f64| match number.is_nan() {
            true => Err(Diagnostic::error("NaN is not a Number that a script can take")),
            false => Ok(number),
        };
        Ok(match self {
            Data::Null => Value::Null,
            Data::Boolean(boolean) => Value::Boolean(*boolean),
            Data::Number(given) => Value::Number(number(*given)?),
            Data::String(text) => {
                check_text_length(text.len())?;
                Value::text(text.as_str())
            }
            Data::Time(time) => Value::Time(*time),
            Data::Color(bytes) => Value::Color(Color::from_bytes(*bytes)),
            Data::Point(x, y) => Value::Point((number(*x)?, number(*y)?).into()),
            Data::Sequence(items) => {
                check_item_count(items.len())?;
                let items = items.iter().map(|item| item.to_value(depth + 1));
                Value::sequence(items.collect::<Fallible<_>>()?)
            }
            Data::Record(fields) => {
                let mut names = FxHashSet::default();
                let fields = fields.iter().map(|(name, data)| match names.insert(name) {
                    true => Ok((name.as_str(), data.to_value(depth + 1)?)),
                    false => Err(Diagnostic::error(format!("the record has `{name}` twice"))),
                });
                Value::record(fields.collect::<Fallible<Vec<_>>>()?)
            }
            Data::Other(printed) => {
                let message =
                    format!("`{printed}` is only how a value prints, and cannot be given back");
                return Err(Diagnostic::error(message));
            }
        })
    }
}
