//! Days of the calendar, with no time zone.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

use jiff::SignedDuration;
use jiff::civil::{self, DateTime, Weekday};
use jiff::fmt::strtime::{self, BrokenDownTime};

use super::diagnostic::{Diagnostic, Fallible};
use super::parts::part;

const DAY: i64 = 86_400_000;
const EPOCH: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

/// A tween moves it smoothly, though it prints and compares only as finely as it was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Date {
    millis: i64,
    has_time_of_day: bool,
}

/// How `3/4/2024` is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

pub enum Readings {
    None,
    /// With the order, if it can be read in only one.
    One(Date, Option<Order>),
    Two {
        day_first: Date,
        month_first: Date,
    },
}

impl Readings {
    pub fn only(self) -> Option<Date> {
        if let Readings::One(date, _) = self { Some(date) } else { None }
    }
}

const UNAMBIGUOUS: [&str; 14] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d %B %Y",
    "%d %b %Y",
    "%d-%b-%Y",
    "%B %d, %Y",
    "%b %d, %Y",
    "%B %d %Y",
    "%b %d %Y",
    "%A, %B %d, %Y",
    "%A, %d %B %Y",
    "%a, %d %b %Y",
];
const MONTHS: [&str; 8] = ["%Y-%m", "%Y/%m", "%m/%Y", "%B %Y", "%b %Y", "%B-%Y", "%b-%Y", "%Y"];
const TIMES: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

fn after_epoch(millis: i64) -> Option<DateTime> {
    fn add(millis: i64) -> Option<DateTime> {
        EPOCH.checked_add(SignedDuration::from_millis(millis)).ok()
    }
    part!(dates, add as fn(i64) -> Option<DateTime>)(millis)
}

impl Date {
    pub fn new(year: i16, month: i8, day: i8) -> Option<Date> {
        Some(Date::of(civil::Date::new(year, month, day).ok()?.into(), false))
    }

    fn of(moment: DateTime, has_time_of_day: bool) -> Date {
        Date { millis: moment.duration_since(EPOCH).as_millis() as i64, has_time_of_day }
    }

    fn moment(self) -> DateTime {
        let beyond = if self.millis < 0 { DateTime::MIN } else { DateTime::MAX };
        after_epoch(self.shown()).unwrap_or(beyond)
    }

    /// In milliseconds, as finely as it prints.
    pub fn shown(self) -> i64 {
        self.millis - self.millis.rem_euclid(if self.has_time_of_day { 1000 } else { DAY })
    }

    /// The year, the month and the day.
    pub fn parts(self) -> [i16; 3] {
        let moment = self.moment();
        [moment.year(), moment.month().into(), moment.day().into()]
    }

    /// Since the start of 1970.
    pub fn days(self) -> f64 {
        self.millis as f64 / DAY as f64
    }

    pub fn days_since(self, other: Date) -> f64 {
        (self.millis - other.millis) as f64 / DAY as f64
    }

    pub fn plus_days(self, days: f64) -> Fallible<Date> {
        let step = Some((days * DAY as f64).round()).filter(|step| step.abs() < 1e17);
        let is_valid = |it: &i64| after_epoch(*it).is_some();
        let millis =
            step.map(|step| self.millis + step as i64).filter(is_valid).ok_or_else(|| {
                Diagnostic::error("this Date overflows").help("its year is from -9999 to 9999")
            })?;
        Ok(Date { millis, ..self })
    }

    /// It shows its time of day afterwards, unless it had none and these are whole days.
    pub fn plus_seconds(self, seconds: f64) -> Fallible<Date> {
        let has_time_of_day = self.has_time_of_day || seconds % 86_400.0 != 0.0;
        Date { has_time_of_day, ..self }.plus_days(seconds / 86_400.0)
    }

    pub fn mix(self, other: Date, progress: f64) -> Fallible<Date> {
        let has_time_of_day = self.has_time_of_day || other.has_time_of_day;
        Date { has_time_of_day, ..self }.plus_days(other.days_since(self) * progress)
    }

    pub fn order(self, other: Date) -> Ordering {
        self.shown().cmp(&other.shown())
    }

    /// `pattern` is as for `strftime`.
    pub fn formatted(self, pattern: &str) -> Option<String> {
        fn format(date: Date, pattern: &str) -> Option<String> {
            strtime::format(pattern, date.moment()).ok()
        }
        part!(dates, format as fn(Date, &str) -> Option<String>)(self, pattern)
    }

    pub fn is_pattern(text: &str) -> bool {
        let mut conversions = text.split('%').skip(1);
        conversions.any(|rest| !rest.is_empty()) && Date::of(EPOCH, false).formatted(text).is_some()
    }

    /// A month, a day or a weekday that `pattern` lacks is the first.
    pub fn parse_as(text: &str, pattern: &str) -> Option<Date> {
        part!(dates, Date::read_as as fn(&str, &str) -> Option<Date>)(text, pattern)
    }

    fn read_as(text: &str, pattern: &str) -> Option<Date> {
        let text = &*with_plain_spaces(text);
        let mut read = BrokenDownTime::parse(&*with_plain_spaces(pattern), text).ok()?;
        let year = read.year();
        let week = read.iso_week().or(read.monday_based_week()).or(read.sunday_based_week());
        if week.is_some() {
            let first =
                if read.sunday_based_week().is_some() { Weekday::Sunday } else { Weekday::Monday };
            read.set_weekday(read.weekday().or(Some(first)));
            if read.iso_week().is_some() && read.iso_week_year().is_none() {
                read.set_iso_week_year(year).ok()?;
                read.set_year(None).ok()?;
            }
        } else if read.day().is_none() && read.day_of_year().is_none() && read.weekday().is_none() {
            read.set_month(read.month().or(Some(1))).ok()?;
            read.set_day(Some(1)).ok()?;
        }
        let moment = read.to_datetime().ok()?;
        let is_whole = !pattern.contains("%Y") || has_year(text, year?);
        is_whole.then(|| Date::of(moment, read.hour().is_some()))
    }

    /// Reads the usual ways to write one. The year has four digits, and a time zone is left out.
    pub fn readings(text: &str) -> Readings {
        part!(dates, Date::all_readings as fn(&str) -> Readings)(text)
    }

    fn all_readings(text: &str) -> Readings {
        let text = &*with_plain_spaces(text);
        let day_first = Date::parse(text, Order::DayFirst);
        if text.bytes().take_while(u8::is_ascii_digit).count() == 4 {
            return day_first.map_or(Readings::None, |date| Readings::One(date, None));
        }
        match (day_first, Date::parse(text, Order::MonthFirst)) {
            (Some(a), Some(b)) if a.order(b).is_eq() => Readings::One(a, None),
            (Some(day_first), Some(month_first)) => Readings::Two { day_first, month_first },
            (Some(date), None) => Readings::One(date, Some(Order::DayFirst)),
            (None, Some(date)) => Readings::One(date, Some(Order::MonthFirst)),
            (None, None) => Readings::None,
        }
    }

    fn parse(text: &str, order: Order) -> Option<Date> {
        let (day, time) = split_off_time(text.trim());
        let by_order = match order {
            Order::DayFirst => ["%d/%m/%Y", "%d-%m-%Y"],
            Order::MonthFirst => ["%m/%d/%Y", "%m-%d-%Y"],
        };
        // `%Y` would take the 3 of `3/4/2024` too.
        let starts_with_year = day.bytes().take_while(u8::is_ascii_digit).count() == 4;
        let patterns = UNAMBIGUOUS.iter().chain(&by_order).chain(&MONTHS);
        let date = patterns
            .filter(|pattern| pattern.starts_with("%Y") == starts_with_year)
            .find_map(|pattern| Date::parse_as(day, pattern))?;
        let Some(time) = time else { return Some(date) };
        let time = TIMES.iter().find_map(|pattern| civil::Time::strptime(pattern, time).ok())?;
        Some(Date::of(date.moment().date().to_datetime(time), true))
    }
}

/// `%Y` alone would take the 24 of `3/4/24`, or the -2024 of `Mar-2024`, for a year of antiquity.
fn has_year(text: &str, year: i16) -> bool {
    let is_minus = |(at, _): (usize, &str)| !text[..at].ends_with(char::is_alphanumeric);
    text.contains(&format!("{:04}", year.abs()))
        && (year >= 0 || text.match_indices('-').any(is_minus))
}

/// Browsers and macOS put a narrow space that does not break before `PM`.
fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.replace(['\u{a0}', '\u{202f}'], " ").into() }
}

/// As it is written after a time of day, such as `+01:00`.
pub fn zone_of(text: &str) -> &str {
    let time = &text[text.find(':').unwrap_or(text.len())..];
    let after = time.trim_start_matches(|it: char| it.is_ascii_digit() || ":.".contains(it));
    // As in `2:30 PM GMT+1`.
    let zone = after.trim_start_matches(|it: char| it.is_whitespace() || "AaPpMmUTCG".contains(it));
    if zone.starts_with(['Z', '+', '-']) { zone } else { "" }
}

/// The day, and the time of day without its zone.
fn split_off_time(text: &str) -> (&str, Option<&str>) {
    let Some(start) = text.find(':').and_then(|colon| text[..colon].rfind([' ', 'T'])) else {
        return (text, None);
    };
    let time = text[start + 1..].split(['Z', '+', '-']).next().unwrap_or_default();
    let time = time.trim_end_matches("UTC").trim_end_matches("GMT").trim_end();
    (text[..start].trim_end_matches([' ', ',']), Some(time))
}

/// ISO 8601.
impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.has_time_of_day { self.moment().fmt(f) } else { self.moment().date().fmt(f) }
    }
}
