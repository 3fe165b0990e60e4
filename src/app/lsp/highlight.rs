//! Semantic tokens, which colour a script in editors that read no TextMate grammar.

use gen_lsp_types::{
    Position, SemanticToken, SemanticTokenTypes as Type, SemanticTokens, SemanticTokensLegend,
};

use rustc_hash::FxHashSet;

use super::client::Client;
use super::documents::View;
use crate::interpreter::library::CATALOG;
use crate::syntax::highlight::roles;

/// In the order of the roles.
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
    let classes: FxHashSet<&str> =
        view.analysis().script_classes().iter().map(|it| it.name).collect();
    let marked = roles(text, |word| CATALOG.base_type(word).is_some() || classes.contains(word));
    let legend = legend(view.client()).token_types;
    let mut data = Vec::new();
    let mut last = Position::default();
    for (range, role) in marked {
        let kind = &TYPES[role as usize];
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
