//! Semantic tokens, which colour a script in editors that read no TextMate grammar.

use std::ops::Range;

use gen_lsp_types::{
    Position, SemanticToken, SemanticTokenTypes as Type, SemanticTokens, SemanticTokensLegend,
};

use rustc_hash::FxHashSet;

use super::client::Client;
use super::documents::View;
use crate::interpreter::library::CATALOG;
use crate::syntax;
use crate::syntax::token::Kind;

const TYPES: [Type; 9] = [
    Type::Comment,
    Type::Keyword,
    Type::Operator,
    Type::String,
    Type::Number,
    Type::Type,
    Type::Function,
    Type::Property,
    Type::EnumMember,
];

/// Only the types that the editor knows.
pub fn legend(client: &Client) -> SemanticTokensLegend {
    let known =
        TYPES.map(String::from).into_iter().filter(|name| client.token_types.contains(name));
    SemanticTokensLegend { token_types: known.collect(), token_modifiers: Vec::new() }
}

pub fn tokens(view: &View) -> SemanticTokens {
    let text = &view.source.text;
    let mut marked = Vec::<(Range<usize>, Type)>::new();
    let mut done = 0;
    let tokens = syntax::tokens(text);
    let classes: FxHashSet<&str> =
        view.analysis().script_classes().iter().map(|it| it.name).collect();
    for (index, token) in tokens.iter().enumerate() {
        marked.push((done..(token.start as usize).max(done), Type::Comment));
        done = token.end as usize;
        let near = |other: Option<usize>| Some(tokens.get(other?)?.kind);
        let word = token.text(text);
        let before = near(index.checked_sub(1));
        let after = near(Some(index + 1));
        let kind = match token.kind {
            kind if kind.is_word()
                && before == Some(Kind::Dot)
                && after == Some(Kind::OpenParen) =>
            {
                Type::Function
            }
            kind if kind.is_word() && (before == Some(Kind::Dot) || after == Some(Kind::Colon)) => {
                Type::Property
            }
            Kind::Name if CATALOG.base_type(word).is_some() || classes.contains(word) => Type::Type,
            Kind::Name if syntax::is_keyword_at(&tokens, index, text) => Type::Keyword,
            Kind::Name if after == Some(Kind::OpenParen) => Type::Function,
            Kind::Name if word.len() > 1 && !word.contains(char::is_lowercase) => Type::EnumMember,
            Kind::String | Kind::TemplateStart | Kind::TemplateMiddle | Kind::TemplateEnd => {
                Type::String
            }
            Kind::Number | Kind::Color => Type::Number,
            Kind::Arrow | Kind::Gives => Type::Operator,
            kind if kind.is_keyword() => Type::Keyword,
            _ => continue,
        };
        marked.push((token.start as usize..done, kind));
    }
    marked.push((done..text.len(), Type::Comment));
    let legend = legend(view.client()).token_types;
    let mut data = Vec::new();
    let mut last = Position::default();
    for (range, kind) in marked {
        let Some(kind) = legend.iter().position(|known| known == kind.as_str()) else { continue };
        // What lies between tokens is a comment wherever it is not blank, and no token may span lines.
        let mut start = range.start;
        for line in text.get(range).unwrap_or_default().split_inclusive('\n') {
            let at = view.lines.position(start + line.len() - line.trim_start().len());
            if !line.trim().is_empty() {
                data.push(SemanticToken {
                    delta_line: at.line - last.line,
                    delta_start: at.character
                        - if at.line == last.line { last.character } else { 0 },
                    length: view.lines.width(line.trim()) as u32,
                    token_type: kind as u32,
                    token_modifiers_bitset: 0,
                });
                last = at;
            }
            start += line.len();
        }
    }
    SemanticTokens { data, result_id: None }
}
