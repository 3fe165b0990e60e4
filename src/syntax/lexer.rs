//! Text to tokens. After a mistake it goes on with the token that was most likely meant.

use std::ops::Range;

use logos::Logos;

use super::literal::{self, Literal};
use super::token::{Kind, Token, kind_before_typed_name};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::format::Format;
use crate::base::source::{FileId, Span};

#[derive(Default)]
pub struct Lexed {
    pub tokens: Vec<Token>,
    pub literals: Vec<Literal>,
    pub errors: Vec<Diagnostic>,
    /// Whether it ends in a comment or a raw string, which more lines could close.
    pub is_cut_short: bool,
}

pub fn lex(text: &str, file: FileId) -> Lexed {
    let at = if text.starts_with("#!") { text.find('\n').unwrap_or(text.len()) } else { 0 };
    let mut lexer = Lexer { text, file, at, templates: Vec::new(), out: Lexed::default() };
    while lexer.step() {}
    lexer.abandon_templates(text.len());
    lexer.out
}

struct Lexer<'a> {
    text: &'a str,
    file: FileId,
    at: usize,
    /// The strings whose `{ }` we are inside, innermost last.
    templates: Vec<Template>,
    out: Lexed,
}

struct Template {
    quote: char,
    /// Where its `{` is.
    opened: usize,
    /// Brackets opened since then.
    depth: isize,
    /// How many tokens came before the string.
    first_token: usize,
}

impl Lexer<'_> {
    /// Reads one token. False at the end.
    fn step(&mut self) -> bool {
        let mut logos = Kind::lexer(&self.text[self.at..]);
        let Some(found) = logos.next() else { return false };
        let start = self.at + logos.span().start;
        let end = self.at + logos.span().end;
        if !self.templates.is_empty() && self.text[self.at..start].contains('\n') {
            self.abandon_templates(self.at);
        }
        self.at = end;
        let ends_value = self.templates.last().is_some_and(|template| template.depth <= 0);
        match found {
            Ok(Kind::Comment) => self.comment(start),
            Ok(Kind::Number) => {
                self.at = start + literal::numeric_length(&self.text[start..]);
                self.push_literal(Kind::Number, start, literal::numeric);
            }
            Ok(Kind::Color) => self.push_literal(Kind::Color, start, literal::color),
            Ok(Kind::String) if self.text[start..].starts_with('`') => self.raw_string(start),
            Ok(Kind::String) => self.string(start, char::from(self.text.as_bytes()[start]), None),
            Ok(Kind::CloseBrace) if ends_value => self.resume_string(start, None),
            Ok(Kind::Colon) if ends_value => self.format(start),
            Ok(Kind::Foreign) => self.foreign(start),
            Ok(Kind::StarAssign) if self.ends_in_declared_type() => {
                self.at = start + 1;
                self.push(Kind::Star, start, None);
            }
            Ok(kind) => {
                if let Some(template) = self.templates.last_mut() {
                    template.depth += kind.nesting();
                }
                self.push(kind, start, None);
            }
            Err(()) => self.stray(start),
        }
        true
    }

    /// As before the `*=` of `var xs: Number*= [1]`, which is two tokens.
    fn ends_in_declared_type(&self) -> bool {
        use Kind::*;
        let tokens = &self.out.tokens;
        matches!(kind_before_typed_name(tokens), Some(Var | Def | OpenParen | Comma))
            && tokens.last().is_some_and(|it| it.text(self.text).starts_with(char::is_uppercase))
    }

    fn push(&mut self, kind: Kind, start: usize, value: Option<Literal>) {
        let before = self.out.tokens.last().map_or(0, |token| token.end as usize);
        self.out.tokens.push(Token {
            kind,
            starts_line: self.text[before..start].contains('\n'),
            start: start as u32,
            end: self.at as u32,
            literal: self.out.literals.len() as u32,
        });
        self.out.literals.extend(value);
    }

    fn push_literal(&mut self, kind: Kind, start: usize, read: fn(&str) -> Fallible<Literal>) {
        let value = read(&self.text[start..self.at]).unwrap_or_else(|error| {
            self.fail(start..self.at, error);
            Literal::Number(0.0)
        });
        self.push(kind, start, Some(value));
    }

    fn fail(&mut self, range: Range<usize>, error: Diagnostic) {
        if self.out.errors.len() < super::MOST_ERRORS {
            self.out.errors.push(error.at(Span::new(self.file, range)));
        }
    }

    fn comment(&mut self, start: usize) {
        let rest = &self.text[self.at..];
        if self.text[start..].starts_with("//") {
            self.at += rest.find('\n').unwrap_or(rest.len());
        } else if let Some(end) = rest.find("*/") {
            self.at += end + 2;
        } else {
            self.fail(
                start..self.at,
                Diagnostic::error("this comment never ends").help("end it with `*/`"),
            );
            self.out.is_cut_short = true;
            self.at = self.text.len();
        }
    }

    fn raw_string(&mut self, start: usize) {
        let rest = &self.text[self.at..];
        let length = rest.find('`');
        if length.is_none() {
            let error =
                Diagnostic::error("this raw string never ends").help("end it with a backtick");
            self.fail(start..self.at, error);
            self.out.is_cut_short = true;
        }
        self.at += length.map_or(rest.len(), |length| length + 1);
        let text = literal::raw_text(&rest[..length.unwrap_or_default()]);
        self.push(Kind::String, start, Some(Literal::Text(text, None)));
    }

    /// Reads text up to the closing quote or a `{`. `resumed` is the string that a `}` returned to.
    fn string(&mut self, start: usize, quote: char, resumed: Option<(usize, Option<Format>)>) {
        let mut value = String::new();
        let opens_value = loop {
            let Some(letter) = self.text[self.at..].chars().next().filter(|&next| next != '\n')
            else {
                let error = Diagnostic::error("this string never ends").help(format!(
                    "close it with `{quote}` on the same line; `\\n` is a line break"
                ));
                if self.templates.is_empty() {
                    self.fail(start..self.at, error);
                }
                break false;
            };
            self.at += letter.len_utf8();
            match letter {
                '\\' => value.extend(self.escape()),
                '{' => break true,
                _ if letter == quote => break false,
                _ => value.push(letter),
            }
        };
        if opens_value {
            let first_token = resumed.as_ref().map_or(self.out.tokens.len(), |(first, _)| *first);
            self.templates.push(Template { quote, opened: self.at - 1, depth: 0, first_token });
        }
        let kind = match (resumed.is_some(), opens_value) {
            (false, false) => Kind::String,
            (false, true) => Kind::TemplateStart,
            (true, true) => Kind::TemplateMiddle,
            (true, false) => Kind::TemplateEnd,
        };
        self.push(kind, start, Some(Literal::Text(value, resumed.and_then(|(_, format)| format))));
    }

    fn escape(&mut self) -> Option<char> {
        let start = self.at - 1;
        let letter = self.text[self.at..].chars().next().filter(|&next| next != '\n')?;
        self.at += letter.len_utf8();
        let meant = match letter {
            'n' => Some('\n'),
            't' => Some('\t'),
            '"' | '\'' | '\\' | '{' | '}' => Some(letter),
            'u' => self.text[self.at..].strip_prefix('{').and_then(|rest| {
                let length = rest.bytes().take_while(u8::is_ascii_hexdigit).count();
                self.at += 1 + length + usize::from(rest[length..].starts_with('}'));
                let code = u32::from_str_radix(&rest[..length], 16).ok();
                char::from_u32(code.filter(|_| rest[length..].starts_with('}'))?)
            }),
            _ => None,
        };
        if meant.is_none() {
            let error = Diagnostic::error(format!("`{}` is not an escape", &self.text[start..self.at]))
                .label(r#"in quotes, the escapes are `\n`, `\t`, `\"`, `\'`, `\\`, `\{` and `\u{e9}`"#)
                .help(r"between backticks, text stays as it is written: `\frac{1}{2}`; in a path, use `/`");
            self.fail(start..self.at, error);
        }
        meant
    }

    fn format(&mut self, start: usize) {
        let rest = &self.text[self.at..];
        let length = rest.find(['}', '\n', '"', '\'']).unwrap_or(rest.len());
        let format = Format::parse(&rest[..length]);
        self.at += length;
        let format = format.map_err(|error| self.fail(start..self.at, error)).ok();
        if rest[length..].starts_with('}') {
            self.at += 1;
            self.resume_string(start, format);
        }
    }

    fn resume_string(&mut self, start: usize, format: Option<Format>) {
        if let Some(template) = self.templates.pop() {
            self.string(start, template.quote, Some((template.first_token, format)));
        }
    }

    /// A line ended inside a string's `{`. The whole of it then counts as a plain string.
    fn abandon_templates(&mut self, end: usize) {
        let Some(outermost) = self.templates.drain(..).next() else { return };
        let error = Diagnostic::error("this `{` in a string is never closed")
            .help(r"`{x}` puts a value into a string; for a plain brace, write `\{`");
        self.fail(outermost.opened..outermost.opened + 1, error);
        self.out.tokens.truncate(outermost.first_token + 1);
        if let Some(token) = self.out.tokens.last_mut() {
            token.kind = Kind::String;
            token.end = end as u32;
        }
    }

    fn foreign(&mut self, start: usize) {
        let written = &self.text[start..self.at];
        let kind = match written {
            "&&" => Kind::And,
            "||" => Kind::Or,
            "!" => Kind::Not,
            "===" => Kind::Equal,
            "!==" => Kind::NotEqual,
            // Directly before a name, these are two steps through pointers.
            "**" if self.text[..start].ends_with([' ', '(', '\n', '{'])
                && !self.text[self.at..].starts_with(' ') =>
            {
                self.at -= 1;
                return self.push(Kind::Star, start, None);
            }
            _ => Kind::Star,
        };
        let error = Diagnostic::error(format!("there is no `{written}` operator"));
        let error = match (written, kind.spelling()) {
            ("++", _) => error.help("write `+= 1`"),
            ("**" | "^", _) | (_, None) => error.help("a power is `pow(x, y)`"),
            (_, Some(ours)) => error
                .help(format!("write `{ours}`"))
                .replace_with(format!("{ours}{}", if kind == Kind::Not { " " } else { "" })),
        };
        self.fail(start..self.at, error);
        if written != "++" {
            self.push(kind, start, None);
        }
    }

    fn stray(&mut self, start: usize) {
        let letter = self.text[start..].chars().next().unwrap_or_default();
        self.at = start + letter.len_utf8();
        let typographic = |what: &str, plain: &str| {
            Diagnostic::error(format!("`{letter}` is a typographic {what}"))
                .label("word processors and web pages put these in")
                .help(format!("use a plain `{plain}`"))
        };
        match letter {
            '“' | '”' | '„' | '‘' | '’' | '‚' | '«' | '»' => {
                let rest = &self.text[self.at..];
                let end = rest.find(['“', '”', '„', '‘', '’', '‚', '«', '»', '"', '\n']);
                let closer = end.and_then(|end| rest[end..].chars().next()).filter(|&c| c != '\n');
                let inside = &rest[..end.filter(|_| closer.is_some()).unwrap_or(0)];
                self.at += inside.len() + closer.map_or(0, char::len_utf8);
                let error = typographic("quote", "\"").replace_with(format!("\"{inside}\""));
                self.fail(start..self.at, error);
                self.push(Kind::String, start, Some(Literal::Text(String::new(), None)));
            }
            '‐' | '‑' | '‒' | '–' | '—' | '−' => {
                self.fail(start..self.at, typographic("dash", "-").replace_with("-"));
                self.push(Kind::Minus, start, None);
            }
            '…' => {
                self.fail(start..self.at, typographic("ellipsis", "..").replace_with(".."));
                self.push(Kind::Range, start, None);
            }
            _ => {
                let shown = if letter.is_ascii_graphic() {
                    format!("`{letter}`")
                } else {
                    format!("U+{:04X}", u32::from(letter))
                };
                self.fail(
                    start..self.at,
                    Diagnostic::error(format!("unexpected character {shown}")),
                );
            }
        }
    }
}
