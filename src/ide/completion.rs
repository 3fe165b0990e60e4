//! What kind of word belongs at the end of some half-written text.

use crate::catalog::{Access, Attr, BaseType, Choice, Class};
use crate::compile::globals;
use crate::interpreter::library::CATALOG;
use crate::motion::easing::Easing;
use crate::syntax;
use crate::syntax::token::{KEYWORDS, Kind, Token};

#[derive(Debug, PartialEq)]
pub enum Wanted {
    /// In a string or a comment, or where a new name is made up.
    Nothing,
    /// After a dot. The path is such as `ball.clip` or `bars[]`.
    MemberOf(String),
    /// In `path => { … }`.
    FieldOf(String),
    AttributeOf(Class),
    /// At the start of a statement in a class, with what that extends.
    InClassBody(Option<Class>),
    Easing,
    Choice(&'static [Choice]),
    Anything,
}

/// Where the word at the end of `text` starts, and what it could be. `own` are the script's classes.
pub fn wanted(text: &str, own: &[Class]) -> (usize, Wanted) {
    let start =
        text.trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '_').len();
    // A stand-in for the word shows whether it would be read as code.
    // What follows it ends a string, in case the word is between braces in one.
    let probe = format!("{}w}}\"", &text[..start]);
    let mut tokens = syntax::tokens(&probe);
    tokens.retain(|token| token.start as usize <= start);
    let Some(word) =
        tokens.pop().filter(|word| word.kind == Kind::Name && word.start as usize == start)
    else {
        return (start, Wanted::Nothing);
    };
    let brace = open_bracket(&tokens)
        .filter(|&at| tokens[at].kind == Kind::OpenBrace)
        .map(|at| &tokens[..at]);
    let class = brace.and_then(|before| {
        let name = before.last()?.text(&probe);
        own.iter().copied().find(|class| class.name == name).or_else(|| CATALOG.class(name))
    });
    let word_before_class = match brace {
        Some([.., word, _, dot, _]) if dot.kind == Kind::Dot => word.text(&probe),
        Some([.., word, _]) => word.text(&probe),
        _ => "",
    };
    let wanted = match &tokens[..] {
        _ if text[start..].starts_with(|first: char| first.is_ascii_digit()) => Wanted::Nothing,
        [.., last] if matches!(last.kind, Kind::Var | Kind::Def | Kind::Function | Kind::As) => {
            Wanted::Nothing
        }
        [before @ .., last] if last.kind == Kind::Dot => Wanted::MemberOf(path(before, &probe)),
        [.., last] if last.kind == Kind::Tween => Wanted::Easing,
        [.., name, last] if last.kind == Kind::Colon => {
            match class
                .and_then(|class| class.attribute(name.text(&probe)))
                .map(|attribute| attribute.of.base)
            {
                Some(BaseType::Choice(among)) => Wanted::Choice(among),
                _ => Wanted::Anything,
            }
        }
        [.., last]
            if word.starts_line
                || matches!(last.kind, Kind::OpenBrace | Kind::Comma | Kind::Semicolon) =>
        {
            match (class, brace) {
                _ if word_before_class == "class" => Wanted::InClassBody(None),
                _ if word_before_class == "extends" => Wanted::InClassBody(class),
                (Some(class), _) => Wanted::AttributeOf(class),
                (_, Some([before @ .., arrow])) if arrow.kind == Kind::Arrow => {
                    Wanted::FieldOf(path(before, &probe))
                }
                _ => Wanted::Anything,
            }
        }
        _ => Wanted::Anything,
    };
    (start, wanted)
}

/// The innermost bracket that is still open.
fn open_bracket(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().rposition(|token| {
        depth += token.kind.nesting();
        depth > 0
    })
}

/// The chain of names, dots and indexes that `tokens` end in.
fn path(mut tokens: &[Token], text: &str) -> String {
    let mut parts = Vec::new();
    while let [before @ .., last] = tokens {
        match (last.kind, before) {
            (Kind::CloseBracket, _) => {
                parts.push("[]");
                tokens = &before[..open_bracket(before).unwrap_or_default()];
            }
            (_, [before @ .., dot]) if dot.kind == Kind::Dot => {
                parts.extend([last.text(text), "."]);
                tokens = before;
            }
            _ => {
                parts.push(last.text(text));
                break;
            }
        }
    }
    parts.into_iter().rev().collect()
}

pub fn settable(class: Class) -> impl Iterator<Item = Attr> {
    class
        .attributes()
        .filter(|attribute| attribute.access != Access::ReadOnly && attribute.is_offered())
}

pub fn easings() -> impl Iterator<Item = String> {
    let makers = CATALOG
        .signatures
        .iter()
        .copied()
        .map(|builtin| builtin.name)
        .filter(|name| name.starts_with(char::is_uppercase));
    Easing::constants().map(|(name, _)| name).chain(makers.map(String::from))
}

pub fn built_in_names() -> impl Iterator<Item = String> {
    let classes = CATALOG.constructible().map(|class| class.name);
    KEYWORDS
        .iter()
        .copied()
        .chain(syntax::WORDS_BEFORE_NAMES)
        .chain(["this"])
        .chain(classes)
        .map(String::from)
        .chain(globals::names(&CATALOG))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_what_belongs_where() {
        let cases = [
            ("ball.clip.sh", Wanted::MemberOf("ball.clip".into())),
            ("x = bars[i + 1].", Wanted::MemberOf("bars[]".into())),
            ("Circle { x: f(1, 2), ra", Wanted::AttributeOf(CATALOG.class("Circle").unwrap())),
            ("Group { content: [Rect {\n  ", Wanted::AttributeOf(CATALOG.class("Rect").unwrap())),
            ("Circle { x: max(1, ", Wanted::Anything),
            ("ball => { x: 1, ", Wanted::FieldOf("ball".into())),
            ("x => 1 tween EA", Wanted::Easing),
            ("Line { lineCap: ", Wanted::Choice(&[Choice::Butt, Choice::Round, Choice::Square])),
            ("println(\"ra", Wanted::Nothing),
            ("x // ra", Wanted::Nothing),
            ("var ra", Wanted::Nothing),
            ("class Tag extends Group {\n  ", Wanted::InClassBody(CATALOG.class("Group"))),
            ("class Tag extends lib.Base {\n  ", Wanted::InClassBody(None)),
            ("class Grid {\n  ", Wanted::InClassBody(None)),
        ];
        for (text, expected) in cases {
            assert_eq!(wanted(text, &[]).1, expected, "{text}");
        }
    }
}
