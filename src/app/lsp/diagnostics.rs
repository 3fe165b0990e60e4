//! A diagnostic, as the editor is to show it in one document.

use gen_lsp_types::{self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity};

use super::documents::View;
use crate::base::diagnostic::{Cause, Diagnostic, Failure, Severity};
use crate::base::source::{FileId, Span};
use crate::ide::analysis::Analysis;

/// What happens in another file is shown at the call, or else at the `import`, that led there.
pub fn described(diagnostic: &Diagnostic, found: &Failure, view: &View) -> lsp::Diagnostic {
    let is_own = |span: &Span| span.file == FileId::default();
    let elsewhere = diagnostic.span.filter(|span| !is_own(span) && found.sources.has(*span));
    let mut near = diagnostic.span.into_iter().chain(diagnostic.calls.iter().map(|call| call.span));
    let span = near
        .find(is_own)
        .or_else(|| import_of(elsewhere?.file, &view.analysis()))
        .unwrap_or_default();
    let mut message = diagnostic.message.clone();
    message.extend(elsewhere.map(|span| format!(" (in {})", found.sources.location(span))));
    message.extend(diagnostic.time.map(|time| format!(" (at {time})")));
    let is_slow = diagnostic.cause == Some(Cause::OutOfSteps);
    let help = if is_slow {
        Some("look for a loop that never ends; `anim check` allows ten times as many")
    } else {
        diagnostic.help.as_deref()
    };
    message.extend(help.map(|help| format!("\n{help}")));
    let related = diagnostic
        .related
        .iter()
        .cloned()
        .chain(elsewhere.map(|span| (span, diagnostic.message.clone())));
    let related =
        related.filter(|(span, _)| found.sources.has(*span)).filter_map(|(span, message)| {
            let location = view.location(found.sources.get(span.file), span)?;
            Some(DiagnosticRelatedInformation { location, message })
        });
    let is_warning = is_slow || diagnostic.severity == Severity::Warning;
    lsp::Diagnostic {
        range: view.lines.range(span.range()),
        severity: Some(if is_warning {
            DiagnosticSeverity::Warning
        } else {
            DiagnosticSeverity::Error
        }),
        source: Some("anim".into()),
        message: message.into(),
        related_information: view.client().related_information.then(|| related.collect()),
        ..Default::default()
    }
}

fn import_of(mut file: FileId, analysis: &Analysis) -> Option<Span> {
    loop {
        // A file is numbered after the one that first imports it.
        let (path, _) = analysis
            .index
            .imports
            .iter()
            .find(|(path, imported)| **imported == file && path.file < file)?;
        if path.file == FileId::default() {
            return Some(*path);
        }
        file = path.file;
    }
}
