//! What each part of a script is, for colouring it in an editor or in a Code.

use std::ops::Range;

use super::token::Kind;

#[derive(Clone, Copy)]
pub enum Role {
    /// Also the white space around one.
    Comment,
    Keyword,
    Operator,
    String,
    Number,
    Type,
    Function,
    Property,
    Constant,
}

/// In order. Plain names and punctuation are left out.
pub fn roles(text: &str, is_type: impl Fn(&str) -> bool) -> Vec<(Range<usize>, Role)> {
    let mut marked = Vec::new();
    let mut done = 0;
    let tokens = super::tokens(text);
    for (index, token) in tokens.iter().enumerate() {
        marked.push((done..(token.start as usize).max(done), Role::Comment));
        done = token.end as usize;
        let near = |other: Option<usize>| Some(tokens.get(other?)?.kind);
        let word = token.text(text);
        let before = near(index.checked_sub(1));
        let after = near(Some(index + 1));
        let role = match token.kind {
            kind if kind.is_word()
                && before == Some(Kind::Dot)
                && after == Some(Kind::OpenParen) =>
            {
                Role::Function
            }
            kind if kind.is_word() && (before == Some(Kind::Dot) || after == Some(Kind::Colon)) => {
                Role::Property
            }
            Kind::Name if is_type(word) => Role::Type,
            Kind::Name if super::is_keyword_at(&tokens, index, text) => Role::Keyword,
            Kind::Name if after == Some(Kind::OpenParen) => Role::Function,
            Kind::Name if word.len() > 1 && !word.contains(char::is_lowercase) => Role::Constant,
            Kind::String | Kind::TemplateStart | Kind::TemplateMiddle | Kind::TemplateEnd => {
                Role::String
            }
            Kind::Number | Kind::Color => Role::Number,
            Kind::Arrow | Kind::Gives => Role::Operator,
            kind if kind.is_keyword() => Role::Keyword,
            _ => continue,
        };
        marked.push((token.start as usize..done, role));
    }
    marked.push((done..text.len(), Role::Comment));
    marked
}

/// As a TextMate grammar would name them. A listing need not declare the classes that it uses.
pub fn scopes(text: &str) -> Vec<(Range<usize>, &'static str)> {
    let is_type =
        |word: &str| word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
    let scope = |role| match role {
        Role::Comment => "comment.line",
        Role::Keyword => "keyword.control",
        Role::Operator => "keyword.operator",
        Role::String => "string.quoted",
        Role::Number => "constant.numeric",
        Role::Type => "support.class",
        Role::Function => "entity.name.function",
        Role::Property => "variable.other.member",
        Role::Constant => "constant.language",
    };
    roles(text, is_type).into_iter().map(|(range, role)| (range, scope(role))).collect()
}
