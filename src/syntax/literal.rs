//! The values of number, time and colour literals.

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::format::Format;
use crate::base::time::{FLICKS_PER_SECOND, Time};
use crate::motion::color::Color;

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Number(f64),
    /// The frames count at a rate that only the running script knows.
    Time {
        time: Time,
        frames: Option<f64>,
    },
    Color(Color),
    /// A string, or a part of one with the format of the value before it.
    Text(String, Option<Format>),
}

const SECOND: i64 = FLICKS_PER_SECOND;
/// In the order that a compound literal lists them. Frames have no fixed length.
const UNITS: [(&str, i64); 5] =
    [("h", 3600 * SECOND), ("m", 60 * SECOND), ("s", SECOND), ("ms", SECOND / 1000), ("f", 0)];

/// How many bytes at the start of `text` belong to one number, with any units.
pub fn numeric_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let digit_at = |index: usize| bytes.get(index).is_some_and(u8::is_ascii_digit);
    let goes_on = |&(index, letter): &(usize, char)| match letter {
        '.' => digit_at(index + 1),
        '+' | '-' => {
            index > 1
                && bytes[index - 1] | 0x20 == b'e'
                && digit_at(index - 2)
                && digit_at(index + 1)
        }
        _ => letter.is_alphanumeric() || letter == '_' || letter == '°',
    };
    text.char_indices().find(|at| !goes_on(at)).map_or(text.len(), |(index, _)| index)
}

pub fn numeric(text: &str) -> Fallible<Literal> {
    let mut time = Time::ZERO;
    let mut frames = None;
    let mut rest = text;
    let mut last_unit = None;
    while !rest.is_empty() {
        let (digits, unit, after) = split_part(rest);
        let amount = digits.replace('_', "").parse::<f64>();
        let amount = amount.map_err(|_| Diagnostic::error(format!("`{text}` is not a number")))?;
        if amount.is_infinite() {
            return Err(Diagnostic::error(format!("`{text}` is too large for a Number"))
                .help("for a number without end, write `INFINITY`"));
        }
        if unit.is_empty() && last_unit.is_none() {
            return Ok(Literal::Number(amount));
        }
        let Some(position) = UNITS.iter().position(|(name, _)| *name == unit) else {
            return Err(unknown_unit(text, digits, unit));
        };
        if last_unit.is_some_and(|last| last >= position) {
            return Err(Diagnostic::error(format!("the units in `{text}` are out of order"))
                .help("go from large to small, each unit once: `1h30m15s200ms`"));
        }
        if !after.is_empty() && amount.fract() != 0.0 {
            return Err(Diagnostic::error("only the last part of a time may have a fraction")
                .label(format!("`{digits}{unit}` is not last")));
        }
        frames = (unit == "f").then_some(amount);
        let sum = Time(UNITS[position].1).times(amount).and_then(|part| time.checked_add(part));
        time = sum.ok_or_else(|| {
            Diagnostic::error(format!("`{text}` overflows: a Time is at most 207 years"))
        })?;
        rest = after;
        last_unit = Some(position);
    }
    Ok(Literal::Time { time, frames })
}

/// What stands between backticks. If that opens with a line break, it is laid out as a block.
pub fn raw_text(written: &str) -> String {
    let is_space = |letter: char| letter == ' ' || letter == '\t';
    let is_blank = |line: &str| line.chars().all(is_space);
    let Some(block) = written.trim_start_matches(is_space).strip_prefix('\n') else {
        return written.into();
    };
    let mut lines: Vec<&str> = block.split('\n').collect();
    lines.pop_if(|last| is_blank(last));
    let indents = lines
        .iter()
        .filter(|line| !is_blank(line))
        .map(|line| &line[..line.len() - line.trim_start_matches(is_space).len()]);
    let common = indents.reduce(|all, one| {
        &all[..all.bytes().zip(one.bytes()).take_while(|(a, b)| a == b).count()]
    });
    let dedented =
        lines.iter().map(|line| common.and_then(|it| line.strip_prefix(it)).unwrap_or(""));
    dedented.collect::<Vec<_>>().join("\n")
}

/// A time as a command gives it: a literal, or a bare number of seconds.
#[derive(Clone, Copy, Debug)]
pub struct WrittenTime {
    time: Time,
    frames: f64,
}

impl WrittenTime {
    /// `fps` is the Stage's.
    pub fn at(self, fps: f64) -> Time {
        self.time + Time::from_frames(self.frames, fps).unwrap_or(Time(i64::MAX / 4))
    }
}

impl std::str::FromStr for WrittenTime {
    type Err = String;

    fn from_str(text: &str) -> Result<WrittenTime, String> {
        let text = text.trim();
        let wrong = || "expected a time that is not negative, such as `1.5s` or `200ms`".to_owned();
        let starts_well = text
            .strip_prefix('.')
            .unwrap_or(text)
            .starts_with(|first: char| first.is_ascii_digit());
        if !starts_well || numeric_length(text) != text.len() {
            return Err(wrong());
        }
        match numeric(text).map_err(|error| error.message.clone())? {
            Literal::Time { time, frames } => {
                Ok(WrittenTime { time, frames: frames.unwrap_or_default() })
            }
            Literal::Number(seconds) => Ok(WrittenTime {
                time: Time::from_seconds(seconds).ok_or_else(wrong)?,
                frames: 0.0,
            }),
            _ => Err(wrong()),
        }
    }
}

/// The number, its unit, and what follows.
fn split_part(text: &str) -> (&str, &str, &str) {
    let in_number = |letter: char| letter.is_ascii_digit() || letter == '.' || letter == '_';
    let mut end = text.find(|letter| !in_number(letter)).unwrap_or(text.len());
    if let Some(exponent) = text[end..].strip_prefix(['e', 'E']) {
        let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        let after = digits.trim_start_matches(|letter: char| letter.is_ascii_digit());
        if after.len() < digits.len() {
            end = text.len() - after.len();
        }
    }
    let (digits, rest) = text.split_at(end);
    let unit_end = rest.find(|letter: char| letter.is_ascii_digit() || letter == '.');
    let (unit, after) = rest.split_at(unit_end.unwrap_or(rest.len()));
    (digits, unit, after)
}

fn unknown_unit(text: &str, digits: &str, unit: &str) -> Diagnostic {
    if unit.is_empty() {
        return Diagnostic::error(format!("the last part of `{text}` has no unit"))
            .help("write it like `1m30s`");
    }
    let error = Diagnostic::error(format!("`{unit}` is not a unit"));
    let (meant, reason) = match unit.to_lowercase().as_str() {
        "px" | "pt" => ("", "lengths are plain numbers of pixels"),
        "deg" | "°" => ("", "angles are plain numbers of degrees"),
        "s" | "sec" | "secs" | "second" | "seconds" => ("s", "seconds are `s`"),
        "ms" | "msec" | "millis" => ("ms", "milliseconds are `ms`"),
        "m" | "min" | "mins" | "minutes" => ("m", "minutes are `m`"),
        "h" | "hr" | "hours" => ("h", "hours are `h`"),
        "f" | "frame" | "frames" => ("f", "frames are `f`"),
        _ => {
            return error.help(format!(
                "times end in `h`, `m`, `s`, `ms` or `f`; to multiply, write `{digits} * {unit}`"
            ));
        }
    };
    let fixed = text.replacen(unit, meant, 1);
    error.help(format!("{reason}: write `{fixed}`")).replace_with(fixed)
}

pub fn color(text: &str) -> Fallible<Literal> {
    Color::from_hex(&text[1..]).map(Literal::Color).ok_or_else(|| {
        if text == "#" {
            return Diagnostic::error("unexpected `#`").help("a comment starts with `//`");
        }
        Diagnostic::error(format!("`{text}` is not a colour"))
            .help("write 3, 6 or 8 hexadecimal digits: `#f80`, `#ff8800` or `#ff880080`")
    })
}
