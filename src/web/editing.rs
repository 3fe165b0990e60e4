//! What the playground's editor asks. Its offsets count UTF-16 units.

use js_sys::Array;
use rustc_hash::FxHashSet;
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

use super::files;
use super::problems::{for_a_page, severity};
use super::values::object;
use crate::base::diagnostic::{Cause, Failure};
use crate::base::limits;
use crate::base::parts::part;
use crate::base::source::{FileId, Source};
use crate::ide::analysis::Analysis;
use crate::ide::check;
use crate::ide::offers::{self, Offer, OfferKind};
use crate::ide::placing::{Placed, placed};
use crate::interpreter::Settings;
use crate::interpreter::library::CATALOG;
use crate::syntax::highlight::{Role, roles};

/// A list of `Highlight`.
#[wasm_bindgen]
pub fn highlight(name: &str, text: &str) -> Array {
    part!(editing, highlights as fn(&Source) -> Array)(&as_it_is(name, text))
}

/// A list of `Finding`.
#[wasm_bindgen]
pub fn check(name: &str, text: &str) -> Array {
    part!(editing, findings as fn(&Source) -> Array)(&as_it_is(name, text))
}

/// A `Completions`.
#[wasm_bindgen]
pub fn complete(name: &str, text: &str, offset: usize) -> JsValue {
    part!(editing, completions as fn(&Source, usize) -> JsValue)(&as_it_is(name, text), offset)
}

/// Offsets must stay true, and the editor's lines end in `\n` already.
fn as_it_is(name: &str, text: &str) -> Source {
    Source { text: text.replacen('\u{feff}', "\u{2003}", 1), ..Source::new(name, "", "") }
}

fn copy_of(source: &Source) -> Source {
    Source::new(&source.name, "", &source.text)
}

fn analysis(source: &Source) -> Analysis {
    let mut analysis = Analysis::new(&files::config(copy_of(source), Settings::default()));
    analysis.guesses = true;
    analysis
}

fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

fn highlights(source: &Source) -> Array {
    let text = &source.text;
    let classes: FxHashSet<&str> =
        analysis(source).script_classes().iter().map(|it| it.name).collect();
    let marked = roles(text, |word| CATALOG.base_type(word).is_some() || classes.contains(word));
    let list = Array::new();
    let (mut done, mut at) = (0, 0);
    for (range, role) in marked {
        let Some((before, word)) = text.get(done..range.start).zip(text.get(range.clone())) else {
            continue;
        };
        let from = at + units(before);
        (done, at) = (range.end, from + units(word));
        if !word.trim().is_empty() {
            list.push(&object(&[
                ("from", from.into()),
                ("to", at.into()),
                ("role", named(role).into()),
            ]));
        }
    }
    list
}

fn named(role: Role) -> &'static str {
    match role {
        Role::Comment => "comment",
        Role::Keyword => "keyword",
        Role::Operator => "operator",
        Role::String => "string",
        Role::Number => "number",
        Role::Type => "type",
        Role::Function => "function",
        Role::Property => "property",
        Role::Constant => "constant",
    }
}

fn findings(source: &Source) -> Array {
    // The player beside the editor names a loop that never ends.
    let settings = Settings { max_steps: limits::EVALUATION_STEPS / 10, ..Settings::default() };
    let found: Failure = check::findings(files::config(copy_of(source), settings));
    let offset = |at: u32| units(&source.text[..source.text.floor_char_boundary(at as usize)]);
    let certain = found.diagnostics.iter().filter(|it| it.cause != Some(Cause::OutOfSteps));
    let findings = certain.map(for_a_page).map(|diagnostic| {
        let Placed { span, mut message, .. } = placed(&diagnostic, &found, || analysis(source));
        message.extend(diagnostic.help.iter().map(|help| format!("\n{help}")));
        let is_own = diagnostic.span.is_some_and(|span| span.file == FileId::default());
        let fix = diagnostic.replacement.as_ref().filter(|_| is_own);
        object(&[
            ("from", offset(span.start).into()),
            ("to", offset(span.end).into()),
            ("severity", severity(&diagnostic)),
            ("message", message.into()),
            ("fix", fix.map_or(JsValue::NULL, JsValue::from)),
        ])
    });
    findings.collect()
}

fn completions(source: &Source, offset: usize) -> JsValue {
    let text = &source.text;
    let mut passed = 0;
    let is_past = |letter: char| {
        passed += letter.len_utf16();
        passed > offset
    };
    let (start, offers) = offers::at(source, text.find(is_past).unwrap_or(text.len()), analysis);
    let offers = Array::from_iter(offers.into_iter().map(offer));
    object(&[("from", units(&text[..start]).into()), ("offers", offers.into())])
}

fn offer(offer: Offer) -> JsValue {
    // As CodeMirror names them.
    let kind = match offer.kind {
        OfferKind::Keyword => "keyword",
        OfferKind::Class => "class",
        OfferKind::Function => "function",
        OfferKind::Method => "method",
        OfferKind::Property | OfferKind::Field => "property",
        OfferKind::Variable => "variable",
        OfferKind::Module => "namespace",
        OfferKind::Constant | OfferKind::Color => "constant",
    };
    object(&[
        ("insert", offer.insert_text.as_ref().unwrap_or(&offer.label).into()),
        ("label", offer.label.into()),
        ("kind", kind.into()),
        ("detail", offer.detail.into()),
        ("doc", offer.doc.into()),
    ])
}
