//! Diagnostics as text, through ariadne.

use std::fmt::Write;
use std::ops::Range;

use ariadne::{Color, Config, Fmt, IndexType, Label, Report, ReportKind};

use crate::base::diagnostic::{Call, Diagnostic, Failure, Severity};
use crate::base::source::{FileId, Sources, Span};

/// Longer lines, such as generated data, are cut down to the part around the error.
const WIDEST_LINE: usize = 240;

pub fn render(failure: &Failure, color: bool) -> String {
    failure
        .diagnostics
        .iter()
        .map(|diagnostic| render_one(diagnostic, &failure.sources, color))
        .collect()
}

fn render_one(diagnostic: &Diagnostic, sources: &Sources, color: bool) -> String {
    let (kind, tint) = match diagnostic.severity {
        Severity::Warning => ("warning", Color::Yellow),
        _ => ("error", Color::Red),
    };
    let painted = |text: &str, tint: Color| text.fg(color.then_some(tint)).to_string();
    let mut text =
        format!("{} {}\n", painted(&format!("{kind}:"), tint), printable(&diagnostic.message));
    if let Some(span) = diagnostic.span.filter(|span| sources.has(*span)) {
        text += &excerpt(diagnostic, span, sources, tint, color);
    }
    let mut add = |title: &str, line: &str| {
        writeln!(text, "  {} {}", painted(title, Color::Cyan), printable(line)).unwrap_or_default()
    };
    diagnostic.help.iter().for_each(|help| add("help:", help));
    call_chain(&diagnostic.calls, sources).iter().for_each(|line| add("note:", line));
    diagnostic.time.iter().for_each(|time| add("note:", &format!("the animation was at {time}")));
    text
}

fn excerpt(
    diagnostic: &Diagnostic,
    span: Span,
    sources: &Sources,
    tint: Color,
    color: bool,
) -> String {
    let main_label = diagnostic.label.clone().unwrap_or_else(|| "here".into());
    let related =
        diagnostic.related.iter().filter(|(other, _)| sources.has(*other) && *other != span);
    let mut labels: Vec<_> = [(span, &main_label, tint)]
        .into_iter()
        .chain(related.map(|(span, label)| (*span, label, Color::Blue)))
        .collect();
    labels.sort_by_key(|(other, ..)| (other.file != span.file, *other));
    if labels
        .iter()
        .any(|(span, ..)| lines_around(*span, sources).lines().any(|line| line.len() > WIDEST_LINE))
    {
        return labels
            .iter()
            .map(|(span, label, _)| narrow_excerpt(*span, label, sources))
            .collect();
    }
    let placed = |span: Span| (sources.get(span.file).name.clone(), shown_range(span, sources));
    let config = Config::new().with_color(color).with_index_type(IndexType::Byte);
    let labeled = labels.iter().map(|(span, label, tint)| {
        Label::new(placed(*span)).with_message(printable(label)).with_color(*tint)
    });
    let report = Report::build(ReportKind::Error, placed(span))
        .with_config(config)
        .with_labels(labeled)
        .finish();
    let mut files: Vec<FileId> = labels.iter().map(|(span, ..)| span.file).collect();
    files.sort();
    files.dedup();
    // A space after the end gives an error there something to point at.
    let texts = files
        .iter()
        .map(|file| sources.get(*file))
        .map(|source| (source.name.clone(), same_length_printable(&source.text) + " "));
    let mut written = Vec::new();
    let _ = report.write(ariadne::sources(texts), &mut written);
    // The first line is ariadne's own title.
    String::from_utf8_lossy(&written)
        .lines()
        .skip(1)
        .map(|line| line.trim_end().to_owned() + "\n")
        .collect()
}

/// At least one character, and no more than the first line.
fn shown_range(span: Span, sources: &Sources) -> Range<usize> {
    let text = &sources.get(span.file).text;
    let start = text.floor_char_boundary(span.start as usize);
    let first_line = sources.text(span).lines().next().unwrap_or_default();
    start..start + first_line.len().max(text[start..].chars().next().map_or(1, char::len_utf8))
}

fn lines_around(span: Span, sources: &Sources) -> &str {
    let text = &sources.get(span.file).text;
    let at = text.floor_char_boundary(span.start as usize);
    &text[text[..at].rfind('\n').map_or(0, |end| end + 1)
        ..text[at..].find('\n').map_or(text.len(), |end| at + end)]
}

fn narrow_excerpt(span: Span, label: &str, sources: &Sources) -> String {
    let line = lines_around(span, sources);
    let column = sources.get(span.file).line_and_column(span.start).1 - 1;
    let skipped = column.saturating_sub(40);
    let part: String = line.chars().skip(skipped).take(90).collect();
    let location = sources.location(span);
    let indent = " ".repeat(column - skipped);
    format!(
        "   ╭─[ {location} ]\n   │ …{}…\n   │  {indent}╰── {}\n",
        printable(&part.replace('\t', " ")),
        printable(label)
    )
}

/// Innermost first, with runs of one call folded.
fn call_chain(calls: &[Call], sources: &Sources) -> Vec<String> {
    const MOST: usize = 10;
    let runs: Vec<&[Call]> =
        calls.chunk_by(|a, b| a == b).filter(|run| sources.has(run[0].span)).collect();
    let line = |run: &&[Call]| {
        let times = if run.len() > 1 { format!(" ({} times)", run.len()) } else { String::new() };
        format!("{} at {}{times}", run[0].what, sources.location(run[0].span))
    };
    if runs.len() <= MOST {
        return runs.iter().map(line).collect();
    }
    let inner = &runs[..MOST - 3];
    let outer = &runs[runs.len() - 2..];
    let skipped = format!(
        "… {} more calls",
        runs[inner.len()..runs.len() - outer.len()].iter().map(|run| run.len()).sum::<usize>()
    );
    inner.iter().map(line).chain([skipped]).chain(outer.iter().map(line)).collect()
}

/// A script's text must not steer the terminal, or flood it.
fn printable(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(2000)];
    same_length_printable(kept) + if kept.len() < text.len() { "…" } else { "" }
}

fn same_length_printable(text: &str) -> String {
    let harmless = |letter: char| match letter {
        '\n' | '\t' => letter,
        '\u{2028}' | '\u{2029}' => '\u{fffd}',
        _ if letter.is_ascii_control() => '?',
        _ if letter.is_control() => '¿',
        _ => letter,
    };
    text.chars().map(harmless).collect()
}
