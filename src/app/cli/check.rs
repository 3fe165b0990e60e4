//! `anim check`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde_json::json;

use super::arguments::{CheckFormat, ScriptOptions};
use super::{print, read_script};
use crate::app::terminal;
use crate::base::diagnostic::{Diagnostic, Failure, Severity};
use crate::base::source::{Sources, Span};
use crate::ide::check;

/// Gives whether there were no errors.
pub fn check(
    files: &[PathBuf],
    format: CheckFormat,
    script: &ScriptOptions,
    interrupt: &Arc<AtomicBool>,
) -> Result<bool, Failure> {
    let mut is_sound = true;
    let mut entries = Vec::new();
    for file in files {
        let config = script.config(interrupt)?;
        let found = read_script(file)
            .map_or_else(Failure::from, |source| check::findings(config.with_script(source)));
        if let Some(interrupted) =
            found.diagnostics.iter().find(|one| one.severity == Severity::Interrupted)
        {
            return Err(interrupted.clone().into());
        }
        is_sound &= found
            .diagnostics
            .iter()
            .all(|one| one.severity == Severity::Warning && !script.deny_warnings);
        match format {
            CheckFormat::Json => {
                entries.extend(found.diagnostics.iter().map(|one| entry(one, &found.sources, file)))
            }
            CheckFormat::Text if found.diagnostics.is_empty() => {}
            CheckFormat::Text => terminal::show(&found),
        }
    }
    if format == CheckFormat::Json {
        print(&format!("{:#}\n", serde_json::Value::Array(entries)))?;
    }
    Ok(is_sound)
}

fn entry(diagnostic: &Diagnostic, sources: &Sources, checked: &Path) -> serde_json::Value {
    let span = diagnostic.span.filter(|span| sources.has(*span));
    let place = |offset: fn(Span) -> u32| {
        span.map(|span| sources.get(span.file).line_and_column(offset(span))).unzip()
    };
    let (line, column) = place(|span| span.start);
    let (end_line, end_column) = place(|span| span.end);
    json!({
        "severity": if diagnostic.severity == Severity::Warning { "warning" } else { "error" },
        "message": diagnostic.message,
        "file": span.map_or_else(|| checked.display().to_string(), |span| sources.get(span.file).name.clone()),
        "line": line,
        "column": column,
        "endLine": end_line,
        "endColumn": end_column,
        "help": diagnostic.help,
        "replacement": diagnostic.replacement,
        "time": diagnostic.time.map(|time| time.seconds()),
    })
}
