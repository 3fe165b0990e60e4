//! Columns of dates. Whether `3/4/2024` has its day or its month first is decided for the whole column.

use super::Row;
use crate::base::date::{Date, Order, Readings, zone_of};
use crate::base::diagnostic::{Diagnostic, Fallible};

#[derive(Default)]
pub struct DateColumn {
    /// As for `strptime`, if the script gives one.
    pattern: Option<String>,
    /// With the first cell that has only that reading.
    shown: Option<(Order, String)>,
    /// The cells with two readings, by row, as they are with the month first.
    doubtful: Vec<(usize, Date)>,
    first_doubt: Option<Diagnostic>,
    first_zone: Option<String>,
    pub warning: Option<Diagnostic>,
}

impl DateColumn {
    pub fn new(pattern: Option<String>) -> DateColumn {
        DateColumn { pattern, ..DateColumn::default() }
    }

    /// With the day first, where there are two readings. `index` counts the rows.
    pub fn read(&mut self, row: &Row, index: usize, column: usize) -> Fallible<Date> {
        let text = row.cell(column);
        let name = &row.table.columns[column];
        let advice = |pattern: &str| format!("`types: {{ {}: \"{pattern}\" }}`", super::key(name));
        let zone = zone_of(text);
        if self.first_zone.get_or_insert_with(|| zone.into()) != zone && self.warning.is_none() {
            let problem = format!(
                "\"{text}\" has another time zone than the rows above it, and zones are left out"
            );
            let help = "a Date is the time as it is written; to compare moments, save them all in one zone";
            self.warning = Some(Diagnostic::warning(row.placed(&problem)).help(help));
        }
        if let Some(pattern) = &self.pattern {
            return Date::parse_as(text, pattern).ok_or_else(|| {
                row.error(&format!("`{name}` must be a Date like \"{pattern}\", not \"{text}\""))
            });
        }
        let (order, date) = match Date::readings(text) {
            Readings::One(date, None) => return Ok(date),
            Readings::One(date, Some(order)) => (order, date),
            Readings::Two { day_first: a, month_first: b } => {
                self.doubtful.push((index, b));
                self.first_doubt.get_or_insert_with(|| {
                    let [day, month] = ["%d/%m/%Y", "%m/%d/%Y"].map(|it| advice(&like(text, it)));
                    row.error(&format!("\"{text}\" could be {a} or {b}, and no other cell tells"))
                        .help(format!(
                            "with the day first, give `load` {day}; with the month first, {month}"
                        ))
                });
                return Ok(a);
            }
            Readings::None => {
                let problem =
                    format!("`{name}` must be a Date, such as 2024-03-01, not \"{text}\"");
                let help = match super::numeric(text) {
                    Some(_) if text.len() != 8 => "if a spreadsheet saved its count of days, give the column a date format there, and save it again".into(),
                    Some(_) => format!("give its pattern, as in {}", advice("%Y%m%d")),
                    None => format!("for another way to write them, give its pattern, as in {}", advice("%d/%m/%y")),
                };
                return Err(row.error(&problem).help(help));
            }
        };
        match self.shown.get_or_insert_with(|| (order, text.into())) {
            (known, _) if *known == order => Ok(date),
            (_, earlier) => Err(row.error(&format!(
                "\"{text}\" and the earlier \"{earlier}\" have the day and the month in different places"
            ))),
        }
    }

    /// The cells that turn out to have the month first, by row.
    pub fn corrections(self) -> Fallible<Vec<(usize, Date)>> {
        match (self.shown, self.first_doubt) {
            (Some((Order::MonthFirst, _)), _) => Ok(self.doubtful),
            (None, Some(doubt)) => Err(doubt),
            _ => Ok(Vec::new()),
        }
    }
}

/// `pattern`, with the separator and the time of day that `text` has.
fn like(text: &str, pattern: &str) -> String {
    let is_half_day = text.to_lowercase().ends_with('m');
    let time = match (text.matches(':').count(), is_half_day) {
        (0, _) => "",
        (1, false) => " %H:%M",
        (1, true) => " %I:%M %p",
        (_, false) => " %H:%M:%S",
        (_, true) => " %I:%M:%S %p",
    };
    pattern.replace('/', if text.contains('/') { "/" } else { "-" }) + time
}
