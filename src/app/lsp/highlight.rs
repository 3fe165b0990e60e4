//! Semantic tokens, which colour a script in editors that read no TextMate grammar.

use std::ops::Range;

use serde_json::{Value, json};

use super::documents::View;
use crate::catalog::BaseType;
use crate::syntax;
use crate::syntax::token::Kind;

const TYPES: [&str; 9] = [
    "comment",
    "keyword",
    "operator",
    "string",
    "number",
    "type",
    "function",
    "property",
    "enumMember",
];

pub fn legend() -> Value {
    json!({ "tokenTypes": TYPES, "tokenModifiers": [] })
}

pub fn tokens(view: &View) -> Value {
    let text = &view.source.text;
    let mut marked = Vec::<(Range<usize>, &str)>::new();
    let mut done = 0;
    let tokens = syntax::tokens(text);
    for (index, token) in tokens.iter().enumerate() {
        marked.push((done..(token.start as usize).max(done), "comment"));
        let near = |other: Option<usize>| Some(tokens.get(other?)?.kind);
        let word = token.text(text);
        let before = near(index.checked_sub(1));
        let after = near(Some(index + 1));
        let kind = match token.kind {
            kind if kind.is_word()
                && before == Some(Kind::Dot)
                && after == Some(Kind::OpenParen) =>
            {
                "function"
            }
            kind if kind.is_word() && (before == Some(Kind::Dot) || after == Some(Kind::Colon)) => {
                "property"
            }
            Kind::Name if BaseType::named(word).is_some() => "type",
            Kind::Name if after == Some(Kind::OpenParen) => "function",
            Kind::Name if word.len() > 1 && !word.contains(char::is_lowercase) => "enumMember",
            Kind::String | Kind::TemplateStart | Kind::TemplateMiddle | Kind::TemplateEnd => {
                "string"
            }
            Kind::Number | Kind::Color => "number",
            Kind::Arrow => "operator",
            kind if kind.is_keyword() => "keyword",
            _ => "",
        };
        done = token.end as usize;
        marked.push((token.start as usize..done, kind));
    }
    marked.push((done..text.len(), "comment"));
    let mut data = Vec::new();
    let mut last = (0, 0);
    for (range, kind) in marked {
        let Some(kind) = TYPES.iter().position(|known| *known == kind) else { continue };
        // What lies between tokens is a comment wherever it is not blank, and no token may span lines.
        let mut start = range.start;
        for line in text.get(range).unwrap_or_default().split_inclusive('\n') {
            let (row, column) =
                view.lines.line_and_column(start + line.len() - line.trim_start().len());
            if !line.trim().is_empty() {
                data.extend([
                    row - last.0,
                    if row == last.0 { column - last.1 } else { column },
                    view.lines.width(line.trim()),
                    kind,
                    0,
                ]);
                last = (row, column);
            }
            start += line.len();
        }
    }
    json!({ "data": data })
}
