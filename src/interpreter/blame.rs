//! What the standard library does or finds is shown where the script uses it.

use super::Interpreter;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::value::{Bind, Place, Value};

impl Interpreter {
    pub(super) fn is_standard(&self, span: Span) -> bool {
        self.program.catalog.is_module(&self.program.sources.borrow().get(span.file).name)
    }

    /// Moves an error out of the library, if `site` is in a script.
    pub(super) fn blame(&self, error: Diagnostic, site: Span) -> Diagnostic {
        match self.is_standard(site) {
            true => error,
            false => error.moved_to(site, |span| self.is_standard(span)),
        }
    }

    /// For a bind in a class of the standard library: where its `this` was made.
    pub(super) fn library_object_of(&self, bind: &Bind) -> Option<Span> {
        let Value::Function(function) = &bind.function else { return None };
        let captured = function.captures.iter().filter(|_| self.is_standard(bind.span));
        captured.filter_map(|cell| Some(cell.slot(0).object()?.span())).next()
    }

    /// Where an inspector should say that a key is from: for one of the standard library, the script's call.
    pub(super) fn counted_key(&self, place: &Place, span: Span) -> Span {
        let Some(census) = self.scene.census() else { return span };
        let call = census.library_call.get().filter(|_| self.is_standard(span));
        census.note_key(call.unwrap_or(span), &place.store, call.is_some());
        call.unwrap_or(span)
    }
}
