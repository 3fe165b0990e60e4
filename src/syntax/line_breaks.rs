//! The pass between lexer and parser. It settles what depends on lines and neighbours, so that the
//! grammar need not, and hands on tokens whose brackets balance and nest within the limit.

use super::token::{Kind, Token, kind_before_typed_name};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::FileId;

pub fn arrange(
    tokens: &[Token],
    text: &str,
    file: FileId,
    errors: &mut Vec<Diagnostic>,
) -> Vec<Token> {
    let mut line_breaks = LineBreaks {
        text,
        file,
        errors,
        out: Vec::with_capacity(tokens.len() + tokens.len() / 4),
        open: Vec::new(),
        prefixes: Prefixes::default(),
        misaligned: None,
    };
    for (index, &token) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1).map(|next| next.kind);
        line_breaks.add(token, next);
        if line_breaks.depth() > limits::NESTING {
            let message = format!("this is nested deeper than the limit of {}", limits::NESTING);
            let help = "nesting counts brackets, strings and operators; give the parts names";
            line_breaks.errors.push(Diagnostic::error(message).at(token.span(file)).help(help));
            return Vec::new();
        }
    }
    while !line_breaks.open.is_empty() {
        line_breaks.close_by_force();
    }
    line_breaks.out
}

struct LineBreaks<'a> {
    text: &'a str,
    file: FileId,
    errors: &'a mut Vec<Diagnostic>,
    out: Vec<Token>,
    open: Vec<Open>,
    /// Of the expression being read inside the innermost bracket.
    prefixes: Prefixes,
    /// The first `{` whose `}` is indented less than it: the likely culprit if one is missing.
    misaligned: Option<Token>,
}

struct Open {
    token: Token,
    /// Its place among the tokens that are handed on.
    index: usize,
    outside: Prefixes,
    depth: usize,
    follows_for: bool,
}

/// The words and signs that nest what follows them without a bracket.
#[derive(Clone, Copy, Default)]
struct Prefixes {
    bodies: usize,
    /// Each goes on past a comma.
    includes: usize,
    nots: usize,
    signs: usize,
}

impl LineBreaks<'_> {
    fn add(&mut self, mut token: Token, next: Option<Kind>) {
        let previous = self.out.last().map(|token| token.kind);
        if token.kind.is_keyword() && (previous == Some(Kind::Dot) || next == Some(Kind::Colon)) {
            token.kind = Kind::Name;
        }
        match token.kind {
            Kind::OpenParen if token.starts_line => token.kind = Kind::LineParen,
            Kind::OpenBracket if token.starts_line => token.kind = Kind::LineBracket,
            Kind::Semicolon if next == Some(Kind::Else) => return,
            // These cannot stand directly in `( )` or `[ ]`, so one of those was left open.
            Kind::Semicolon | Kind::Var | Kind::Def | Kind::Import if !self.in_for_head() => {
                while self.innermost().is_some_and(|closer| closer != Kind::CloseBrace) {
                    self.close_by_force();
                }
            }
            _ => {}
        }
        if let (Kind::CloseParen, Some(Kind::Gives), Some(open)) =
            (token.kind, next, self.open.last())
            && open.token.kind.closer() == Some(Kind::CloseParen)
        {
            self.out[open.index].kind = Kind::ParameterParen;
        }
        if token.kind.is_closer() {
            return self.close(token);
        }
        if let Some(separator) = self.separator_before(token) {
            self.push_implied(separator);
        }
        self.push(token);
    }

    fn push(&mut self, token: Token) {
        let after_else = self.out.last().is_some_and(|last| last.kind == Kind::Else);
        let prefixes = &mut self.prefixes;
        let signs = std::mem::take(&mut prefixes.signs);
        match token.kind {
            Kind::LineEnd
                if self.out.last().is_some_and(|last| last.kind == Kind::CloseParen)
                    && prefixes.bodies > 0
                    && self.ends_head() => {}
            Kind::LineEnd | Kind::Semicolon | Kind::TemplateMiddle => {
                self.prefixes = Prefixes::default()
            }
            Kind::Comma => {
                self.prefixes = Prefixes { includes: self.prefixes.includes, ..Prefixes::default() }
            }
            Kind::Include => self.prefixes.includes += 1,
            Kind::If if after_else => {}
            Kind::If | Kind::For | Kind::While | Kind::Bind | Kind::Gives => {
                self.prefixes.bodies += 1
            }
            Kind::Not => self.prefixes.nots += 1,
            Kind::And | Kind::Or => self.prefixes.nots = 0,
            Kind::Else => {
                self.prefixes.nots = 0;
                self.prefixes.includes = 0;
            }
            Kind::Minus | Kind::Star | Kind::Ampersand | Kind::Sizeof => {
                self.prefixes.signs = signs + 1
            }
            _ => {}
        }
        if token.kind.closer().is_some() {
            let depth = self.depth() + signs + 1;
            let follows_for = self.out.last().is_some_and(|last| last.kind == Kind::For);
            let outside = std::mem::take(&mut self.prefixes);
            self.open.push(Open { token, index: self.out.len(), outside, depth, follows_for });
        }
        self.out.push(token);
    }

    fn push_implied(&mut self, kind: Kind) {
        let end = self.out.last().map_or(0, |last| last.end);
        self.push(Token { kind, starts_line: false, start: end, end, literal: 0 });
    }

    fn depth(&self) -> usize {
        let Prefixes { bodies, includes, nots, signs } = self.prefixes;
        self.open.last().map_or(0, |open| open.depth) + bodies + includes + nots + signs
    }

    fn innermost(&self) -> Option<Kind> {
        self.open.last()?.token.kind.closer()
    }

    /// Inside `for (`, where a `;` or `var` is another language's loop and gets its own message.
    fn in_for_head(&self) -> bool {
        self.open.last().is_some_and(|open| open.follows_for)
    }

    /// Whether the `)` just passed closes the head of an `if`, `for` or `while`.
    fn ends_head(&self) -> bool {
        let mut depth = 0;
        let mut back = self.out.iter().rev().skip_while(|token| {
            depth += token.kind.nesting();
            depth < 0
        });
        back.nth(1).is_some_and(|token| matches!(token.kind, Kind::If | Kind::For | Kind::While))
    }

    fn separator_before(&self, token: Token) -> Option<Kind> {
        let previous = *self.out.last()?;
        let after_brace = previous.kind == Kind::CloseBrace && starts_afresh(token);
        match self.innermost() {
            Some(Kind::CloseBracket) => {
                (after_brace || self.is_record_below_name(token)).then_some(Kind::Comma)
            }
            Some(Kind::CloseBrace) | None => {
                let ends = token.starts_line && self.can_end() && !self.continues(previous, token);
                (ends || after_brace).then_some(Kind::LineEnd)
            }
            _ => None,
        }
    }

    /// The parser finds the other line breaks that stand for commas, but would read this as an object.
    fn is_record_below_name(&self, token: Token) -> bool {
        let [.., before, name] = self.out[..] else { return false };
        token.kind == Kind::OpenBrace
            && token.starts_line
            && name.kind == Kind::Name
            && before.kind != Kind::As
            && !self.continues(name, token)
    }

    fn can_end(&self) -> bool {
        use Kind::*;
        let Some((last, before)) = self.out.split_last() else { return false };
        match last.kind {
            Number | Color | String | True | False | Null => true,
            Break | Continue | Return | Question => true,
            Star => kind_before_typed_name(before) == Some(Var),
            kind => kind.is_closer() || kind.is_name(),
        }
    }

    fn continues(&self, previous: Token, token: Token) -> bool {
        use Kind::*;
        match token.kind {
            Dot | Else | Tween | Dur | And | Or | Arrow | Gives | Plus | Slash | Percent
            | Comma => true,
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => true,
            Assign | PlusAssign | MinusAssign | StarAssign | SlashAssign => true,
            Minus | Star => self.text[token.end as usize..].starts_with(char::is_whitespace),
            // `Timeline` with its `{` on the next line; constants are all capitals.
            OpenBrace => {
                let word = previous.text(self.text);
                previous.kind == Name
                    && word.starts_with(char::is_uppercase)
                    && word.contains(char::is_lowercase)
            }
            _ => false,
        }
    }

    fn close(&mut self, token: Token) {
        let closes = |open: &Open| open.token.kind.closer() == Some(token.kind);
        // A stray `)` or `]` must not reach out of its block.
        let walled = |open: &Open| {
            token.kind != Kind::TemplateEnd
                && matches!(open.token.kind, Kind::OpenBrace | Kind::TemplateStart)
        };
        let found = self.open.iter().rposition(|open| closes(open) || walled(open));
        let Some(index) = found.filter(|&index| closes(&self.open[index])) else {
            return self.stray(token);
        };
        while self.open.len() > index + 1 {
            self.close_by_force();
        }
        let opener = self.open[index].token;
        if token.kind == Kind::CloseBrace
            && token.starts_line
            && self.indent(token) < self.indent(opener)
        {
            self.misaligned.get_or_insert(opener);
        }
        self.pop(token);
    }

    fn stray(&mut self, token: Token) {
        let written = token.text(self.text);
        let error =
            Diagnostic::error(format!("this `{written}` closes nothing")).at(token.span(self.file));
        match self
            .open
            .last()
            .map(|open| open.token)
            .filter(|open| open.kind.closer() != Some(Kind::CloseBrace))
        {
            Some(opener) if opener.kind != Kind::TemplateStart => {
                let kind = opener.kind.closer().unwrap_or(token.kind);
                let wanted = kind.spelling().unwrap_or_default();
                let error =
                    error.related(opener.span(self.file), format!("this needs a `{wanted}`"));
                self.fail(error.replace_with(wanted));
                self.pop(Token { kind, ..token });
            }
            _ => self.fail(error),
        }
    }

    fn close_by_force(&mut self) {
        let Some(opener) = self.open.last().map(|open| open.token) else { return };
        let kind = opener.kind.closer().unwrap_or(Kind::CloseBrace);
        let end = self.out.last().map_or(0, |last| last.end);
        let closer = Token { kind, starts_line: false, start: end, end, literal: 0 };
        let culprit = self.misaligned.take_if(|_| kind == Kind::CloseBrace).unwrap_or(opener);
        let message = format!("this `{}` is never closed", culprit.text(self.text));
        let help = format!("add a `{}` where it should end", kind.spelling().unwrap_or("}"));
        self.fail(
            Diagnostic::error(message).at(culprit.span(self.file)).label("opened here").help(help),
        );
        self.pop(closer);
    }

    fn pop(&mut self, closer: Token) {
        self.prefixes = self.open.pop().map(|open| open.outside).unwrap_or_default();
        self.out.push(closer);
    }

    fn fail(&mut self, error: Diagnostic) {
        if self.errors.len() < super::MOST_ERRORS {
            self.errors.push(error);
        }
    }

    /// Of the line that `token` is on. Very long lines are not worth searching.
    fn indent(&self, token: Token) -> usize {
        let before = &self.text.as_bytes()[..token.start as usize];
        let column = before.iter().rev().take(500).take_while(|&&byte| byte != b'\n').count();
        before[before.len() - column..].iter().take_while(|byte| byte.is_ascii_whitespace()).count()
    }
}

/// Whether `token` can only be the start of something new, even straight after a `}`.
fn starts_afresh(token: Token) -> bool {
    use Kind::*;
    match token.kind {
        Name | Number | Color | String | TemplateStart | OpenBrace | LineParen | LineBracket => {
            true
        }
        Else | Tween | Dur | And | Or => false,
        kind if Kind::UNRESERVED.contains(&kind) => false,
        kind => kind.is_keyword(),
    }
}
