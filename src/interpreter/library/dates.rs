//! Making Dates.

use super::{Builtin, Call, constant, gives};
use crate::base::date::{Date, Readings};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::number::shortest;
use crate::catalog::BaseType::{self, Any, Number};
use crate::catalog::signature::parameter;
use crate::value::Value;

#[rustfmt::skip]
pub const BUILTINS: &[Builtin] = &[
    constant("date", &[parameter("year", Any), parameter("month", Any).optional(), parameter("day", Number).optional()], gives(BaseType::Date),
        "A day of the calendar, from its parts, from a String, or from a String and its pattern. Adding a Number adds days, and subtracting two gives the days between.",
        "assert(date(2024, 3, 1) == date(\"2024-03-01\") and date(\"29/02/24\", \"%d/%m/%y\") + 1 == date(2024, 3))",
        |call| if call.text(0).is_ok() { from_text(call) } else { from_parts(call) }.map(Value::Date)),
];

fn from_parts(call: &Call) -> Fallible<Date> {
    let Some(year) = call.value(0).number() else {
        let problem = format!("must be a Number or a String, not {}", call.value(0).described());
        return Err(call.error(0, &problem));
    };
    let parts = [year, call.number_or(1, 1.0)?, call.number_or(2, 1.0)?];
    let whole = Some(parts).filter(|parts| parts.iter().all(|part| part.fract() == 0.0));
    whole.and_then(|[year, month, day]| Date::new(year as i16, month as i8, day as i8)).ok_or_else(
        || {
            let [year, month, day] = parts.map(shortest);
            Diagnostic::error(format!("the calendar has no day {day} of month {month} in {year}"))
                .help("the year comes first, and months and days count from 1: `date(2024, 3, 1)`")
        },
    )
}

fn from_text(call: &Call) -> Fallible<Date> {
    let text = call.text(0)?;
    let fail = |problem: &str, help: &str| {
        call.placed(0, Diagnostic::error(format!("\"{text}\" {problem}")).help(help))
    };
    let by_pattern = "write \"2024-03-01\", or give its pattern: `date(text, \"%d/%m/%Y\")`";
    match call.count() {
        1 => match Date::readings(text) {
            Readings::One(date, _) => Ok(date),
            Readings::Two { day_first, month_first } => {
                Err(fail(&format!("could be {day_first} or {month_first}"), by_pattern))
            }
            Readings::None => Err(fail("is not a date", by_pattern)),
        },
        2 => {
            let pattern = call.text(1)?;
            Date::parse_as(text, pattern).ok_or_else(|| {
                let help = "`%Y` or `%y` is the year, `%m` or `%b` the month, and `%d` the day";
                fail(&format!("is not a date of the pattern \"{pattern}\""), help)
            })
        }
        _ => Err(call.error(2, "goes with a year and a month, not with a String")),
    }
}
