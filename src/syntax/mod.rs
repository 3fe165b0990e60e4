//! Text to syntax tree: `lexer` makes tokens, `line_breaks` balances brackets and decides which line
//! breaks end a statement, and `parser` builds the tree.

pub mod ast;
mod dialects;
mod eased_if;
mod format;
pub mod highlight;
mod lexer;
mod line_breaks;
mod literal;
mod long_form;
mod mistakes;
mod parser;
mod problem;
pub mod token;

use crate::base::diagnostic::Diagnostic;
use crate::base::source::FileId;

pub use format::format;
pub use literal::WrittenTime;

/// A tree comes back even with errors: it lacks the statements that could not be read.
pub struct Parsed {
    pub tree: ast::Tree,
    pub errors: Vec<Diagnostic>,
}

pub fn parse(text: &str, file: FileId) -> Parsed {
    let lexed = lexer::lex(text, file);
    let mut errors = lexed.errors;
    let mut unbalanced = Vec::new();
    let tokens = line_breaks::arrange(&lexed.tokens, text, file, &mut unbalanced);
    let (tree, problems) = parser::parse(&tokens, &lexed.literals, text, file);

    // What the parser makes of a line that is already known to be wrong is only an echo.
    let line_start = |offset: u32| text[..offset as usize].rfind('\n');
    errors.truncate(MOST_ERRORS);
    unbalanced.truncate(MOST_ERRORS);
    let explained = problems
        .iter()
        .take(MOST_ERRORS)
        .map(|problem| mistakes::explain(problem, &tokens, text, file));
    for later in [unbalanced, explained.collect()] {
        let line = |error: &Diagnostic| line_start(error.span.map_or(0, |span| span.start));
        let reported: Vec<_> = errors.iter().map(line).collect();
        errors.extend(later.into_iter().filter(|error| !reported.contains(&line(error))));
    }
    errors.sort_by_key(|error| error.span);
    errors.truncate(MOST_ERRORS);
    Parsed { tree, errors }
}

/// The tokens of any text, however wrong.
pub fn tokens(text: &str) -> Vec<token::Token> {
    lexer::lex(text, FileId::default()).tokens
}

/// The `///` comment on the lines above `offset`, as one line.
pub fn doc_above(text: &str, offset: u32) -> String {
    comment_above(text, offset, "///").join(" ")
}

/// The lines just above `offset` that start with `mark`, each without that.
pub fn comment_above<'a>(text: &'a str, offset: u32, mark: &str) -> Vec<&'a str> {
    // Above `class A { var x }`, it is about the class alone.
    let before = &text[..offset as usize];
    let above = before.rfind(['\n', '{']).filter(|&at| before[at..].starts_with('\n'));
    let above = above.into_iter().flat_map(|end| before[..end].rsplit('\n'));
    let mut lines: Vec<&str> =
        above.map_while(|line| line.trim().strip_prefix(mark)).map(str::trim).collect();
    lines.reverse();
    lines
}

/// These are keywords only before a name.
pub const WORDS_BEFORE_NAMES: [&str; 3] = ["class", "extends", "scene"];

/// For highlighting.
pub fn is_keyword_at(tokens: &[token::Token], index: usize, text: &str) -> bool {
    let is_before_name =
        || tokens.get(index + 1).is_some_and(|it| it.kind == token::Kind::Name && !it.starts_line);
    tokens[index].kind.is_keyword()
        || (WORDS_BEFORE_NAMES.contains(&tokens[index].text(text)) && is_before_name())
}

/// Whether all of `text` is one name.
pub fn is_name(text: &str) -> bool {
    matches!(tokens(text)[..], [only] if only.kind.is_name() && only.text(text) == text)
}

/// Past this many, more errors teach nothing.
pub const MOST_ERRORS: usize = 20;

/// Whether more lines could complete `text`: a bracket, comment or raw string is open, or it ends in an operator.
pub fn is_unfinished(text: &str) -> bool {
    let lexed = lexer::lex(text, FileId::default());
    if lexed.is_cut_short {
        return true;
    }
    let mut errors = lexed.errors;
    let depth: isize = lexed.tokens.iter().map(|token| token.kind.nesting()).sum();
    if !errors.is_empty() || depth != 0 {
        return errors.is_empty() && depth > 0;
    }
    let tokens = line_breaks::arrange(&lexed.tokens, text, FileId::default(), &mut errors);
    let (_, problems) = parser::parse(&tokens, &lexed.literals, text, FileId::default());
    errors.is_empty() && matches!(&problems[..], [only] if only.at >= tokens.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn errors_in(text: &str) -> Vec<Diagnostic> {
        parse(text, FileId::default()).errors
    }

    #[test]
    fn a_mistake_deep_in_brackets_is_found_at_once() {
        let nestings = [
            ("1 + 2 * (", ")"),
            ("x -> f(", ")"),
            ("[1\n-(", ")]"),
            ("if (a) if (b) 1 else (", ")"),
        ];
        for (open, close) in nestings {
            let text = format!("var x = {}1 2{}", open.repeat(40), close.repeat(40));
            let errors = errors_in(&text);
            assert_eq!(errors.len(), 1, "{open}");
            assert_eq!(errors[0].message, "expected `,` or `)`, found `2`", "{open}");
        }
    }

    #[test]
    fn includes_nest_across_commas() {
        let errors = errors_in(&("if (a) include a, ".repeat(300) + "a"));
        assert_eq!(errors[0].message, "this is nested deeper than the limit of 256");
        assert!(errors_in(&("if (a) include a, b else ".repeat(300) + "a")).is_empty());
    }

    #[test]
    fn a_comment_is_not_about_what_is_in_braces_on_the_next_line() {
        let text = "/// One\n/// two.\nclass A { var x }";
        assert_eq!(doc_above(text, text.find("class").unwrap() as u32), "One two.");
        assert_eq!(doc_above(text, text.find("var").unwrap() as u32), "");
    }

    #[test]
    fn formatting_stops_at_the_size_of_a_script() {
        let text = format!("{}{}{}", "[\n".repeat(200), "//\n".repeat(50_000), "]\n".repeat(200));
        let errors = format(&text, FileId::default()).unwrap_err();
        assert!(errors[0].message.ends_with("the limit of 32 MB for a script"));
    }
}
