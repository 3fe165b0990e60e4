//! What may follow the colon in `"{value:…}"`.

use std::sync::Arc;

use super::date::Date;
use super::diagnostic::{Diagnostic, Fallible};
use super::number;

#[derive(Clone, Debug, PartialEq)]
pub enum Format {
    Number(number::Format),
    /// As for `strftime`.
    Date(Arc<str>),
}

impl Format {
    pub fn parse(spec: &str) -> Fallible<Format> {
        let is_for_dates = spec.split('%').skip(1).any(|it| it.starts_with(char::is_alphabetic));
        match number::Format::parse(spec) {
            Some(format) => Ok(Format::Number(format)),
            None if Date::is_pattern(spec) => Ok(Format::Date(spec.into())),
            None if is_for_dates => Err(Diagnostic::error(format!("`{spec}` is not a date format")).help(
                "`%Y` is the year, `%m`, `%b` or `%B` the month, `%d` or `%-d` the day, `%a` or `%A` the weekday, and `%H:%M` the time",
            )),
            None => Err(Diagnostic::error(format!("`{spec}` is not a number format")).help(
                r"`{x:.2}` gives two decimals, `{x:,.0}` thousands, `{x:02}` leading zeros, `{x:+}` a sign, `{x:%}` 25% and `{x:short}` 1.2M; `\{` is a plain brace",
            )),
        }
    }
}
