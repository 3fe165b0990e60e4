//! Values to and from JavaScript.

use js_sys::{Array, Object};
use wasm_bindgen::JsValue;

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::time::Time;
use crate::motion::color::Color;
use crate::value::{Data, check_item_count, check_nesting};

pub fn object(fields: &[(&str, JsValue)]) -> JsValue {
    // An assignment would give `__proto__` its special meaning.
    let entries = fields.iter().map(|(name, value)| Array::of2(&JsValue::from(*name), value));
    Object::from_entries(&Array::from_iter(entries)).map_or(JsValue::NULL, JsValue::from)
}

/// A Time is in seconds, a Color is `#rrggbb` or `#rrggbbaa`, and a Point is `{ x, y }`.
pub fn to_js(data: &Data) -> JsValue {
    match data {
        Data::Null => JsValue::NULL,
        Data::Boolean(boolean) => (*boolean).into(),
        Data::Number(number) => (*number).into(),
        Data::String(text) | Data::Other(text) => text.into(),
        Data::Time(time) => time.seconds().into(),
        Data::Color(bytes) => Color::from_bytes(*bytes).to_string().into(),
        Data::Point(x, y) => object(&[("x", (*x).into()), ("y", (*y).into())]),
        Data::Sequence(items) => Array::from_iter(items.iter().map(to_js)).into(),
        Data::Record(fields) => {
            object(&Vec::from_iter(fields.iter().map(|(name, it)| (name.as_str(), to_js(it)))))
        }
    }
}

/// JavaScript has no Time, Color or Point, so a value is one where `old`, which it replaces, is.
pub fn from_js(value: &JsValue, old: Option<&Data>) -> Fallible<Data> {
    converted(value, old, 0, &mut 0)
}

fn converted(
    value: &JsValue,
    old: Option<&Data>,
    depth: usize,
    count: &mut usize,
) -> Fallible<Data> {
    *count += 1;
    check_nesting(depth).and(check_item_count(*count))?;
    if let Some(boolean) = value.as_bool() {
        Ok(Data::Boolean(boolean))
    } else if let Some(number) = value.as_f64() {
        let Some(Data::Time(_)) = old else { return Ok(Data::Number(number)) };
        seconds(number).map(Data::Time)
    } else if let Some(text) = value.as_string() {
        // A form's field gives text, which would fail only when it is next used.
        if let Some(Data::Number(_) | Data::Time(_)) = old {
            let error = Diagnostic::error(format!("\"{text}\" is text, in place of a number"));
            return Err(error.help("give `Number(text)`, or an input's `valueAsNumber`"));
        }
        let Some(Data::Color(_)) = old else { return Ok(Data::String(text)) };
        let color = Color::parse(&text).map(|color| Data::Color(color.bytes()));
        color.ok_or_else(|| Diagnostic::error(format!("\"{text}\" is not a colour")))
    } else if value.is_null() || (value.is_undefined() && depth > 0) {
        Ok(Data::Null)
    } else if Array::is_array(value) {
        let old = if let Some(Data::Sequence(items)) = old { &items[..] } else { &[] };
        let items = Array::from(value).into_iter().enumerate();
        let like = |index| old.get(index).or(old.first());
        let items = items.map(|(index, item)| converted(&item, like(index), depth + 1, count));
        items.collect::<Fallible<_>>().map(Data::Sequence)
    } else {
        let record = Object::try_from(value).filter(|it| is_plain(it));
        let record = record.ok_or_else(|| {
            Diagnostic::error(
                "a script takes only numbers, strings, Booleans, null, arrays and plain objects",
            )
        })?;
        let field = |entry: JsValue| {
            let entry = Array::from(&entry);
            let name = entry.get(0).as_string().unwrap_or_default();
            let old = old.and_then(|old| field_of(old, &name));
            converted(&entry.get(1), old, depth + 1, count).map(|data| (name, data))
        };
        let record =
            Data::Record(Object::entries(record).into_iter().map(field).collect::<Fallible<_>>()?);
        let number = |name| field_of(&record, name)?.as_number();
        Ok(match (old, number("x"), number("y")) {
            (Some(Data::Point(..)), Some(x), Some(y)) => Data::Point(x, y),
            _ => record,
        })
    }
}

fn is_plain(object: &Object) -> bool {
    Object::get_prototype_of(object) == Object::get_prototype_of(&Object::new())
}

fn field_of<'a>(record: &'a Data, name: &str) -> Option<&'a Data> {
    let Data::Record(fields) = record else { return None };
    fields.iter().find(|(known, _)| known == name).map(|(_, data)| data)
}

pub fn seconds(seconds: f64) -> Fallible<Time> {
    Time::from_seconds(seconds)
        .ok_or_else(|| Diagnostic::error(format!("{seconds} seconds is not a Time")))
}
