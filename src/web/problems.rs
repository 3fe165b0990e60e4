//! Diagnostics, as a page gets them.

use js_sys::Array;
use wasm_bindgen::JsValue;

use super::values::object;
use crate::base::diagnostic::{Cause, Diagnostic, Failure, Severity};
use crate::base::parts::part;
use crate::ide::report;

/// A list of `Problem`.
pub fn problems(failure: &Failure) -> JsValue {
    Array::from_iter(failure.diagnostics.iter().map(|one| problem(one, failure))).into()
}

/// A page has no flags to name.
pub fn for_a_page(diagnostic: &Diagnostic) -> Diagnostic {
    match diagnostic.cause {
        Some(Cause::OutOfSteps) => diagnostic.clone().help("look for a loop that never ends"),
        _ => diagnostic.clone(),
    }
}

pub fn severity(diagnostic: &Diagnostic) -> JsValue {
    if diagnostic.severity == Severity::Warning { "warning" } else { "error" }.into()
}

fn problem(diagnostic: &Diagnostic, failure: &Failure) -> JsValue {
    let alone = Failure::new(vec![for_a_page(diagnostic)], failure.sources.clone());
    let report = part!(errors, report::render as fn(&Failure, bool) -> String)(&alone, false);
    let span = diagnostic.span.filter(|span| failure.sources.has(*span));
    let place = span.map(|span| {
        let source = failure.sources.get(span.file);
        let (line, column) = source.line_and_column(span.start);
        object(&[("file", (&source.name).into()), ("line", line.into()), ("column", column.into())])
    });
    object(&[
        ("severity", severity(diagnostic)),
        ("message", (&diagnostic.message).into()),
        ("report", report.trim_end().into()),
        ("place", place.unwrap_or(JsValue::NULL)),
    ])
}
