//! A diagnostic, as the editor is to show it in one document.

use gen_lsp_types::{self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity};

use super::documents::View;
use crate::base::diagnostic::{Cause, Diagnostic, Failure, Severity};
use crate::ide::placing::{Placed, placed};

pub fn described(diagnostic: &Diagnostic, found: &Failure, view: &View) -> lsp::Diagnostic {
    let Placed { span, mut message, elsewhere } = placed(diagnostic, found, || view.analysis());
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
