//! Words for the parser's problems, with advice for the habits that people bring along.

use super::dialects;
use super::problem::Problem;
use super::token::{KEYWORDS, Kind, Token};
use crate::base::diagnostic::{Diagnostic, listed};
use crate::base::source::{FileId, Span};
use crate::base::suggestions;

pub fn explain(problem: &Problem, tokens: &[Token], text: &str, file: FileId) -> Diagnostic {
    let found = tokens.get(problem.at).copied();
    let before = &tokens[..problem.at.min(tokens.len())];
    let span = match found {
        Some(token) => token.span(file),
        None => before.last().map_or(Span::new(file, 0..0), |last| last.span(file).after()),
    };
    let found_text = match found {
        None => "the end of the file".into(),
        Some(token) if token.start == token.end => "the end of the line".into(),
        Some(Token { kind: Kind::String | Kind::TemplateStart, .. }) => "a string".into(),
        Some(Token { kind: Kind::TemplateMiddle | Kind::TemplateEnd, .. }) => "`}`".into(),
        Some(token) => format!("`{}`", token.text(text)),
    };
    let expected = expectation(*problem);
    let help = dialects::advice(tokens, problem.at, text);
    Diagnostic::error(format!("expected {expected}, found {found_text}"))
        .at(span)
        .label(format!("expected {expected} here"))
        .maybe_help(help.or_else(|| advice(*problem, tokens, text)))
}

fn expectation(problem: Problem) -> String {
    use Kind::*;
    let wanted = |kinds: &[Kind]| {
        let kinds = kinds.iter().filter(|&&kind| problem.expects(kind));
        listed(kinds.filter_map(|kind| kind.spelling()), "or")
    };
    if problem.expects(Number) {
        return if problem.expects(Var) { "a statement" } else { "a value" }.into();
    }
    if problem.expects(Name) {
        return if problem.expects(String) { "a field such as `x: 1`" } else { "a name" }.into();
    }
    if problem.expects(String) {
        return "a file name in quotes".into();
    }
    if problem.expects(TemplateEnd) {
        return "`}`".into();
    }
    if problem.expects(Semicolon) {
        return if problem.expects(Comma) { "`,` or a new line" } else { "`;` or a new line" }
            .into();
    }
    // After a value, any operator could follow too; naming them all would bury the point.
    match wanted(&[Comma, CloseParen, CloseBracket, Into]) {
        closers if closers.is_empty() => wanted(Kind::FIXED),
        closers => closers,
    }
}

fn advice(problem: Problem, tokens: &[Token], text: &str) -> Option<String> {
    let before = &tokens[..problem.at.min(tokens.len())];
    let found = tokens.get(problem.at).copied();
    let next_kind = tokens.get(problem.at + 1).map(|next| next.kind);
    let last = *before.last()?;
    let last_text = last.text(text);
    let found_text = found.map_or("", |token| token.text(text));
    let found_kind = found.map(|token| token.kind);
    let earlier = |back: usize| before.len().checked_sub(back).map(|index| before[index]);
    let starts_statement = |back: usize| {
        earlier(back + 1).is_none_or(|token| {
            matches!(token.kind, Kind::LineEnd | Kind::Semicolon | Kind::OpenBrace)
        })
    };
    let in_for =
        [3, 2].iter().any(|&back| earlier(back).is_some_and(|token| token.kind == Kind::For));

    Some(match (last.kind, found_kind) {
        _ if in_for && !problem.expects(Kind::Number) => {
            "a loop looks like `for (i in [0..<10]) { … }`".into()
        }
        (Kind::If | Kind::While | Kind::For | Kind::At | Kind::After | Kind::Stagger, _) => {
            format!("what follows `{last_text}` goes in parentheses: `{last_text} (…) {{ … }}`")
        }
        (_, Some(Kind::Gives)) => {
            "to animate, write `=>`; `->` makes a function, as in `x -> x * 2`".into()
        }
        (Kind::Name, Some(Kind::Assign))
            if problem.expects(Kind::Colon) && !problem.expects(Kind::Plus) =>
        {
            format!("a field is written with a colon: `{last_text}: …`")
        }
        (Kind::Name, Some(Kind::Arrow)) if problem.expects(Kind::Colon) => {
            format!("a field is written with a colon: `{last_text}: …`")
        }
        (_, Some(Kind::Assign)) if problem.expects(Kind::CloseParen) => {
            "to compare, write `==`".into()
        }
        (_, Some(_))
            if found?.starts_line
                && problem.expects(Kind::Comma)
                && !problem.expects(Kind::Semicolon) =>
        {
            format!("put a `,` after `{last_text}` on the line above")
        }
        (Kind::OpenParen | Kind::LineParen, Some(Kind::CloseParen))
            if next_kind == Some(Kind::Arrow) =>
        {
            "a function is written with `->`, as in `() -> { … }`".into()
        }
        (_, Some(Kind::Question)) => "write `if (condition) a else b`".into(),
        (_, Some(Kind::Range)) if next_kind == Some(Kind::Dot) => {
            "to join sequences, write `xs.concat([y])`".into()
        }
        (Kind::Name, Some(Kind::OpenBrace))
            if problem.expects(Kind::Colon) && !problem.expects(Kind::Plus) =>
        {
            format!("children go in a field: `content: [{last_text} {{ … }}]`")
        }
        (_, Some(Kind::Assign))
            if earlier(2).is_some_and(|it| it.kind == Kind::Colon)
                && earlier(3)?.text(text).starts_with("on") =>
        {
            format!("a handler is a function: `{}: () -> {last_text} = …`", earlier(3)?.text(text))
        }
        (Kind::Name, Some(Kind::String)) if last_text == "scene" && starts_statement(1) => {
            "a scene's name has no quotes: `scene intro { … }`".into()
        }
        (_, Some(Kind::Range | Kind::RangeBelow)) => {
            "a range goes in square brackets: `[1..5]`".into()
        }
        (Kind::Colon, _)
            if earlier(2)?.kind == Kind::Name
                && earlier(3)?.kind == Kind::OpenBrace
                && !problem.expects(Kind::Number) =>
        {
            "these braces hold statements; a record needs braces of its own: `{ { x: 1 } }`".into()
        }
        (_, Some(kind))
            if kind.is_keyword()
                && problem.expects(Kind::Name)
                && !problem.expects(Kind::Number) =>
        {
            format!("`{found_text}` is a keyword, so it cannot be a name")
        }
        (Kind::Number, Some(Kind::Name)) if ["h", "m", "s", "ms", "f"].contains(&found_text) => {
            format!("a time has no space before its unit: `{last_text}{found_text}`")
        }
        (Kind::Name, Some(Kind::Name)) if starts_statement(1) => {
            let keyword = match last_text {
                "let" | "int" | "float" | "double" | "auto" => "var",
                "const" | "val" | "final" => "def",
                "fn" | "func" | "fun" => "function",
                _ => suggestions::closest(last_text, KEYWORDS.iter().copied())?,
            };
            format!("did you mean `{keyword} {found_text}`?")
        }
        (_, Some(Kind::Name)) if problem.expects(Kind::Tween) => {
            let is_easing = found_text.len() > 2
                && found_text.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
            match suggestions::closest(found_text, ["tween", "dur", "else", "where"]) {
                Some(keyword) => format!("did you mean `{keyword}`?"),
                None if is_easing => format!("did you mean `tween {found_text}`?"),
                None if found_text == "duration" => "did you mean `dur`?".into(),
                None => return None,
            }
        }
        (_, Some(Kind::Tween))
            if before.iter().rev().take(6).any(|token| token.kind == Kind::Dur) =>
        {
            "`tween` comes before `dur`: `x => 1 tween LINEAR dur 1s`".into()
        }
        (Kind::TemplateStart | Kind::TemplateMiddle, _) => {
            r"for a plain brace in a string, write `\{`".into()
        }
        _ => return None,
    })
}
