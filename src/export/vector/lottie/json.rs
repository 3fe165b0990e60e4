//! JSON that is text as soon as it is made. A tree of values takes fifty times the memory.

use std::fmt::Write;

use crate::export::vector::curve::rounded;

/// One whole value.
pub struct Json(String);

/// Its fields stay in the order in which they were set, which some players rely on.
#[derive(Clone, Default)]
pub struct Object(String);

macro_rules! object {
    ($($name:literal: $value:expr),* $(,)?) => {
        $crate::export::vector::lottie::json::Object::default()$(.with($name, $value))*
    };
}
pub(super) use object;

impl Json {
    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn into_text(self) -> String {
        self.0
    }
}

impl Object {
    pub fn with(mut self, name: &str, value: impl Into<Json>) -> Object {
        self.set(name, value);
        self
    }

    pub fn set(&mut self, name: &str, value: impl Into<Json>) {
        let value = value.into().0;
        make_room(&mut self.0, name.len() + value.len() + 5);
        let _ = write!(self.0, "{}\"{name}\":{value}", if self.0.is_empty() { '{' } else { ',' });
    }

    /// Its text without the closing brace, for a caller that writes further fields itself.
    pub fn left_open(self) -> String {
        self.0
    }
}

impl From<Object> for Json {
    fn from(Object(fields): Object) -> Json {
        let mut text = if fields.is_empty() { "{}".into() } else { fields + "}" };
        text.shrink_to_fit();
        Json(text)
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Json {
        // The file stays text even if it is pasted into a page's script.
        Json(serde_json::Value::from(text).to_string().replace('<', "\\u003c"))
    }
}

impl From<bool> for Json {
    fn from(truth: bool) -> Json {
        Json(truth.to_string())
    }
}

impl From<usize> for Json {
    fn from(count: usize) -> Json {
        Json(count.to_string())
    }
}

impl<T: Into<Json>> FromIterator<T> for Json {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Json {
        let mut text = String::from("[");
        for item in items {
            if text.len() > 1 {
                text.push(',');
            }
            let item = item.into().0;
            make_room(&mut text, item.len() + 2);
            text += &item;
        }
        Json(text + "]")
    }
}

/// By a quarter at a time, since a text that doubles may take more than the memory limit has left.
fn make_room(text: &mut String, more: usize) {
    if text.capacity() - text.len() < more {
        text.reserve_exact(more.max(text.len() / 4).max(64));
    }
}

/// JSON has no word for what is not finite.
pub fn number(number: f64, decimals: i32) -> Json {
    let number = rounded(number, decimals);
    Json(if number.is_finite() { number.to_string() } else { "0".into() })
}

pub fn numbers(all: impl IntoIterator<Item = f64>, decimals: i32) -> Json {
    all.into_iter().map(|one| number(one, decimals)).collect()
}
