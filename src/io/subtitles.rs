//! SubRip and WebVTT files.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use subcue::text::Span;
use subcue::{Error, Format, Warning};

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::with_plain_line_ends;
use crate::base::time::Time;
use crate::base::{limits, memory, number};

const MILLISECOND: i64 = Time::SECOND.0 / 1000;
/// About what each line takes while a file is read.
const LINE_BYTES: usize = 64;

pub struct Subtitle {
    pub times: Range<Time>,
    /// Plain, with `\n` between its lines.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    SubRip,
    WebVtt,
}

/// It goes by the content and not by the name. Also gives warnings of what is left out.
pub fn read(text: &str, name: &str) -> Fallible<(Vec<Subtitle>, Vec<Diagnostic>)> {
    const TIMES: &str = "a subtitle's times are written as `00:00:01,000 --> 00:00:02,500`";
    // Writing CRLF in text mode on Windows doubles the CR, and files that were joined have a byte
    // order mark before each part.
    let text = with_plain_line_ends(&text.replace("\r\r\n", "\n")).replace('\u{feff}', "");
    memory::check(text.lines().count() as u64 * LINE_BYTES as u64)?;
    let mut lines = Vec::from_iter(text.lines());
    // YouTube begins a subtitle with a line of one space.
    let is_web = text.trim_start().starts_with("WEBVTT");
    for at in 0..lines.len() {
        let is_first = is_web && at > 0 && lines[at - 1].contains("-->") && lines[at] == " ";
        lines[at] = if is_first { "\u{2060}" } else { lines[at].trim_end() };
    }
    // A file that was copied from a chat may still have its fence.
    lines.iter_mut().filter(|line| line.starts_with("```")).for_each(|line| *line = "");
    let skipped = lines.iter().take_while(|line| line.is_empty()).count();
    let mended = (skipped..lines.len()).map(|index| {
        let begins_a_subtitle =
            lines[index.saturating_sub(1)..index].iter().all(is_blank_or_a_number);
        if begins_a_subtitle { with_plain_arrow(lines[index]) } else { lines[index].into() }
    });
    let text = Vec::from_iter(mended).join("\n");
    let format = if is_web { Format::Vtt } else { Format::Srt };
    let placed =
        |line: usize, problem: &str| format!("`{name}`, line {}: {problem}", line + skipped);
    let file = subcue::parse(text.as_bytes(), format).map_err(|error| match error {
        Error::InvalidTimestamp { line }
        | Error::MissingArrow { line }
        | Error::NegativeTime { line }
        | Error::TimeOutOfRange { line } => {
            Diagnostic::error(placed(line, "these times cannot be read")).help(TIMES)
        }
        other => Diagnostic::error(format!("`{name}` cannot be read: {other}")),
    })?;
    // A film in which nothing is said gives such a file.
    if text.is_empty() {
        return Ok((Vec::new(), vec![Diagnostic::warning(format!("`{name}` is empty"))]));
    }
    if file.cues.is_empty() && format == Format::Srt {
        return Err(Diagnostic::error(format!("`{name}` has no subtitles in it")).help(TIMES));
    }
    let warnings = file.warnings.iter().filter_map(|warning| match *warning {
        Warning::StrayText { line } => Some(
            Diagnostic::warning(placed(line, "this belongs to no subtitle, and is left out"))
                .help(TIMES),
        ),
        Warning::ShortMillis { line } => {
            let warning = Diagnostic::warning(placed(line, "a time has fewer than three decimals"));
            Some(warning.help("players differ on what `01,5` means; write `01,500`"))
        }
        Warning::EndBeforeStart { cue } => Some(Diagnostic::warning(format!(
            "`{name}`: subtitle {} ends before it starts",
            cue + 1
        ))),
        _ => None,
    });
    let subtitles = (1..).zip(&file.cues).map(|(index, cue): (usize, _)| {
        let over = |limit: String| {
            Diagnostic::error(format!("`{name}`: subtitle {index} is over the limit of {limit}"))
        };
        let time = |time: subcue::Time| {
            Time::from_flicks(time.0 as f64 * MILLISECOND as f64)
                .ok_or_else(|| over("207 years".into()))
        };
        if cue.text.len() > limits::SUBTITLE_BYTES {
            return Err(over(number::grouped(limits::SUBTITLE_BYTES as u64) + " bytes"));
        }
        Ok(Subtitle { times: time(cue.start)?..time(cue.end)?, text: words(&cue.text, format) })
    });
    Ok((subtitles.collect::<Fallible<_>>()?, warnings.take(3).collect()))
}

fn is_blank_or_a_number(line: &&str) -> bool {
    line.trim().bytes().all(|byte| byte.is_ascii_digit())
}

/// Word processors and translators turn the `-->` between two times into `->` or `—>`.
fn with_plain_arrow(line: &str) -> Cow<'_, str> {
    // A shorter one, as in `9:00 -> 10:00`, is among the words.
    let is_time = |text: &str| {
        text.len() >= "00:01.000".len()
            && text.contains(':')
            && text.chars().all(|it| it.is_ascii_digit() || ":,.".contains(it))
    };
    let Some((before, rest)) = line.split_once('>') else { return line.into() };
    let start = before.trim_end_matches([' ', '-', '–', '—']);
    let has_arrow = before.trim_end().len() > start.len();
    match has_arrow && is_time(start) && rest.split_whitespace().next().is_some_and(is_time) {
        true => format!("{start} --> {}", rest.trim_start()).into(),
        false => line.into(),
    }
}

/// Without its markup.
fn words(written: &str, format: Format) -> String {
    // subcue keeps a stray number that follows a blank line.
    let written = written.split("\n\n").next().unwrap_or_default();
    let mut plain = String::new();
    add_plain(&subcue::text::parse(written, format).spans, &mut plain);
    let plain = match format {
        Format::Vtt => without_overrides(&html_escape::decode_html_entities(&plain), has_a_value),
        _ => without_overrides(&plain, |_| true),
    };
    plain.replace(WORD_JOINER, "").trim().to_owned()
}

/// Such as `{\an8}`, which SubRip files borrow from SubStation.
fn without_overrides(text: &str, is_override: fn(&str) -> bool) -> String {
    let mut parts = text.split("{\\");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |plain, part| match part.split_once('}') {
        Some((inside, rest)) if is_override(inside) => plain + rest,
        _ => plain + "{\\" + part,
    })
}

/// The overrides that come along into WebVTT, where the `{\pi}` of a formula must stay.
fn has_a_value(inside: &str) -> bool {
    let value = inside.trim_start_matches(|it: char| it.is_ascii_lowercase());
    ["an", "b", "c", "fad", "fs", "i", "pos", "s", "u"]
        .contains(&&inside[..inside.len() - value.len()])
        && value.starts_with(|it: char| it.is_ascii_digit() || "(&".contains(it))
}

fn add_plain(spans: &[Span], text: &mut String) {
    for span in spans {
        match span {
            Span::Text(own) => *text += own,
            Span::LineBreak => text.push('\n'),
            Span::Raw(_) => {}
            Span::Bold(inner)
            | Span::Italic(inner)
            | Span::Underline(inner)
            | Span::Strike(inner)
            | Span::Color(_, inner) => limits::with_stack(|| add_plain(inner, text)),
        }
    }
}

/// It has no width. SubRip has no escapes, so this is what keeps `<b>` or `-->` from meaning something.
const WORD_JOINER: char = '\u{2060}';

pub fn write(subtitles: &[Subtitle], dialect: Dialect) -> String {
    let is_web = dialect == Dialect::WebVtt;
    let stamp = |time: Time| {
        let millis = (time.0 + MILLISECOND / 2) / MILLISECOND;
        let (hours, minutes, seconds) =
            (millis / 3_600_000, millis / 60_000 % 60, millis / 1000 % 60);
        let mark = if is_web { '.' } else { ',' };
        format!("{hours:02}:{minutes:02}:{seconds:02}{mark}{:03}", millis % 1000)
    };
    let mut file = String::from(if is_web { "WEBVTT\n\n" } else { "" });
    let with_words = subtitles.iter().filter(|it| !it.text.trim().is_empty());
    for (number, Subtitle { times, text }) in (1..).zip(with_words) {
        // An empty line would end it.
        let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
        let text = Vec::from_iter(lines).join("\n").replace('\0', "");
        let text = match dialect {
            Dialect::WebVtt => html_escape::encode_text(&text).into(),
            Dialect::SubRip => without_markup(&text),
        };
        let _ =
            write!(file, "{number}\n{} --> {}\n{text}\n\n", stamp(times.start), stamp(times.end));
    }
    file
}

fn without_markup(text: &str) -> String {
    let mut plain = String::new();
    let last_close = text.rfind('>');
    for (at, letter) in text.char_indices() {
        plain.push(letter);
        let rest = &text[at + letter.len_utf8()..];
        let opens_markup = match letter {
            '<' => {
                rest.starts_with(|next: char| next.is_ascii_alphabetic() || next == '/')
                    && last_close.is_some_and(|close| close > at)
            }
            '{' => rest.starts_with('\\'),
            '\\' => rest.starts_with(['N', 'n', 'h']),
            '-' => rest.starts_with("->"),
            _ => false,
        };
        plain.extend(opens_markup.then_some(WORD_JOINER));
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(file: &str) -> Fallible<Vec<String>> {
        Ok(read(file, "s")?.0.into_iter().map(|it| it.text).collect())
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let file =
            "1\n00:00:01,000 --> 00:00:02,000\na\nb\n\n2\n00:00:03,000 --> 00:00:04,000\nc\n";
        for saved in [
            file.replace('\n', "\r\r\n"),
            file.replace("-->", "->"),
            file.replace("3,000 -->", "3,000 —>").replace("\n\n", "\n"),
            file.replace("\n\n", "\n\n7\n\n"),
        ] {
            assert_eq!(texts(&saved).unwrap(), ["a\nb", "c"], "{saved:?}");
        }
    }

    #[test]
    fn a_formula_comes_back_as_it_was_written() {
        let text = "\\frac{\\pi}{2} <b>\n9:00 -> 10:00";
        for dialect in [Dialect::SubRip, Dialect::WebVtt] {
            let said = Subtitle { times: Time::ZERO..Time::SECOND, text: text.into() };
            assert_eq!(texts(&write(&[said], dialect)).unwrap(), [text]);
        }
    }

    #[test]
    fn a_subtitle_past_a_limit_is_an_error() {
        let late = "9999999:00:01,000 --> 9999999:00:02,000\na";
        let long = format!("00:00:01,000 --> 00:00:02,000\n{}>", "<".repeat(20_000));
        for (file, limit) in [(late, "207 years"), (long.as_str(), "20,000 bytes")] {
            let error = texts(file).unwrap_err();
            assert_eq!(error.message, format!("`s`: subtitle 1 is over the limit of {limit}"));
        }
    }
}
