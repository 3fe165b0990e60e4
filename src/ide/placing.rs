//! Where an editor shows a diagnostic in the script that it has open.

use crate::base::diagnostic::{Diagnostic, Failure};
use crate::base::source::{FileId, Span};
use crate::ide::analysis::Analysis;

pub struct Placed {
    pub span: Span,
    /// Without the help.
    pub message: String,
    /// Its own place, if that is in another file.
    pub elsewhere: Option<Span>,
}

/// What happens in another file is shown at the call, or else at the `import`, that led there.
pub fn placed(diagnostic: &Diagnostic, found: &Failure, analyse: impl Fn() -> Analysis) -> Placed {
    let is_own = |span: &Span| span.file == FileId::default();
    let elsewhere = diagnostic.span.filter(|span| !is_own(span) && found.sources.has(*span));
    let mut near = diagnostic.span.into_iter().chain(diagnostic.calls.iter().map(|call| call.span));
    let span =
        near.find(is_own).or_else(|| import_of(elsewhere?.file, &analyse())).unwrap_or_default();
    let mut message = diagnostic.message.clone();
    message.extend(elsewhere.map(|span| format!(" (in {})", found.sources.location(span))));
    message.extend(diagnostic.time.map(|time| format!(" (at {time})")));
    Placed { span, message, elsewhere }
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
