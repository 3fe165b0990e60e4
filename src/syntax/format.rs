//! The one style. Line breaks have meaning and stay the author's; all other white space is decided here.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::{Syntax, Tree, TypeName};
use super::token::{Kind, Token};
use super::{line_breaks, parse, tokens};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::{FileId, Span};

const INDENT: &str = "    ";

/// A text with syntax errors gives those.
pub fn format(text: &str, file: FileId) -> Result<String, Vec<Diagnostic>> {
    let parsed = parse(text, file);
    if !parsed.errors.is_empty() {
        return Err(parsed.errors);
    }
    let written = tokens(text);
    let roles = Roles::new(&parsed.tree, &written, text);
    let mut printer = Printer {
        text,
        roles,
        out: String::new(),
        open: Vec::new(),
        last: None,
        breaks: 0,
        line_depth: 0,
        depths: FxHashMap::default(),
    };
    printer.print(&written);
    if printer.is_too_long() {
        let megabytes = limits::SOURCE_BYTES >> 20;
        let message =
            format!("formatted, this would be over the limit of {megabytes} MB for a script");
        return Err(Diagnostic::error(message).into());
    }
    let again = parse(&printer.out, file);
    if !again.errors.is_empty() || meaning(&again.tree, &printer.out) != meaning(&parsed.tree, text)
    {
        let error =
            Diagnostic::error("formatting would change what this means, so it is left alone");
        let help = "that is a fault in `anim fmt`; please report it";
        return Err(error.at(Span::new(file, 0..0)).help(help).into());
    }
    Ok(printer.out)
}

/// The words of a script and the shape of its tree, which together decide all that it does.
fn meaning<'a>(tree: &Tree, text: &'a str) -> impl PartialEq + use<'a> {
    let words = tokens(text)
        .into_iter()
        .filter(|token| !matches!(token.kind, Kind::Comma | Kind::Semicolon));
    let shape = tree.walk().map(|(node, _)| {
        (std::mem::discriminant(&tree[node].syntax), tree[node].syntax.children().len())
    });
    (words.map(|token| token.text(text)).collect::<Vec<_>>(), shape.collect::<Vec<_>>())
}

/// What only the grammar knows of a token, each by where the token starts.
#[derive(Default)]
struct Roles {
    /// That of the whole text.
    first: u32,
    /// It begins a statement, a field or an item.
    begins: FxHashSet<u32>,
    /// It does so too, but as a body without braces, or after the first of an `include`.
    hangs: FxHashSet<u32>,
    /// It is a name, whatever it is spelt like.
    names: FxHashSet<u32>,
    /// A sign before its operand, or the colon of `LINEAR:Number`.
    clings_to_next: FxHashSet<u32>,
    /// The `*` of a type.
    clings_to_last: FxHashSet<u32>,
    /// A `(` that is no call's, though it may follow a name.
    apart: FxHashSet<u32>,
    blocks: FxHashSet<u32>,
    /// Of an `else`, or the start of a body: where its `if` or its loop starts.
    owners: FxHashMap<u32, u32>,
}

impl Roles {
    fn new(tree: &Tree, written: &[Token], text: &str) -> Roles {
        let mut roles = Roles::default();
        let arranged = line_breaks::arrange(written, text, FileId::default(), &mut Vec::new());
        for pair in arranged.windows(2) {
            if pair[0].kind.closer().is_some()
                || matches!(pair[0].kind, Kind::LineEnd | Kind::Semicolon | Kind::Comma)
            {
                roles.begins.insert(pair[1].start);
            }
        }
        let real = || arranged.iter().filter(|token| token.start < token.end);
        roles.first = real().next().map_or(0, |first| first.start);
        roles.begins.insert(roles.first);
        roles
            .names
            .extend(real().filter(|token| token.kind == Kind::Name).map(|token| token.start));
        let place = |offset: u32| written.partition_point(|token| token.start < offset);
        // A node's span leaves out parentheses around it.
        let first_of = |node| {
            let opened = written[..place(tree[node].span.start)]
                .iter()
                .rev()
                .take_while(|token| token.kind == Kind::OpenParen);
            opened.last().map_or(tree[node].span.start, |paren| paren.start)
        };
        for (node, _) in tree.walk() {
            let mut types = Vec::<Option<TypeName>>::new();
            let mut bodies = Vec::new();
            let mut names = Vec::new();
            match tree[node].syntax {
                Syntax::Unary(..) => {
                    let sign = place(tree[node].span.start);
                    // Only its space keeps such a sign from beginning a statement.
                    let continues_return = written[sign].starts_line
                        && text[written[sign].end as usize..].starts_with(char::is_whitespace)
                        && written[..sign].last().is_some_and(|last| last.kind == Kind::Return);
                    roles.clings_to_next.extend((!continues_return).then_some(written[sign].start));
                }
                Syntax::Block(_) => roles.blocks.extend([tree[node].span.start]),
                Syntax::Name(name, long_form) => {
                    names.push(name);
                    roles.clings_to_next.extend(long_form.map(|_| written[place(name.end)].start));
                }
                Syntax::Variable(ref variable) => types.push(variable.declared),
                Syntax::Sequence(ref items) => {
                    roles.begins.extend(items.iter().copied().map(first_of))
                }
                Syntax::Scene { name, transition, .. } => {
                    names.push(name);
                    roles.apart.extend(transition.map(first_of));
                }
                Syntax::Class(ref class) => {
                    let head = class.base.unwrap_or(class.name);
                    roles.blocks.insert(written[place(head.end)].start);
                }
                Syntax::Function(ref function) => {
                    names.extend(function.name);
                    if function.is_short {
                        roles.apart.insert(tree[node].span.start);
                    }
                    types.extend(
                        function
                            .parameters
                            .iter()
                            .map(|parameter| parameter.declared)
                            .chain([function.result]),
                    );
                }
                Syntax::If(ref branches, otherwise) => {
                    bodies.extend(branches.iter().map(|(_, body)| *body).chain(otherwise));
                    let is_else = |token: &&Token| token.kind == Kind::Else;
                    for next in branches[1..].iter().map(|(test, _)| *test).chain(otherwise) {
                        let word = written[..place(first_of(next))].iter().rev().find(is_else);
                        roles.owners.extend(word.map(|word| (word.start, tree[node].span.start)));
                    }
                }
                Syntax::For { body, .. } | Syntax::While(_, body) => bodies.push(body),
                Syntax::Include(ref included) => bodies.extend(&included[1..]),
                Syntax::Insert { into, .. } => {
                    roles.hangs.extend([written[place(first_of(into)) - 1].start])
                }
                _ => {}
            }
            roles.names.extend(names.into_iter().map(|name| name.start));
            roles.owners.extend(bodies.iter().map(|body| (first_of(*body), tree[node].span.start)));
            roles.hangs.extend(bodies.into_iter().map(first_of));
            let stars = types.into_iter().flatten().filter(|declared| declared.sequence);
            roles
                .clings_to_last
                .extend(stars.map(|declared| written[place(declared.name.end)].start));
        }
        roles
    }
}

struct Printer<'a> {
    text: &'a str,
    roles: Roles,
    out: String,
    open: Vec<Open>,
    /// The token that was written last, unless a comment has been since.
    last: Option<Token>,
    /// The line breaks that are due.
    breaks: usize,
    line_depth: usize,
    /// That of the line of each `if` and loop so far, by where it starts.
    depths: FxHashMap<u32, usize>,
}

struct Open {
    kind: Kind,
    /// That of the line that it is on.
    depth: usize,
}

impl Printer<'_> {
    fn print(&mut self, written: &[Token]) {
        let (mut done, mut index) = (0, 0);
        while let Some(&first) = written.get(index) {
            // What is inside a string is the author's.
            let mut depth = 0;
            let length = written[index..].iter().position(|token| {
                depth += isize::from(token.kind == Kind::TemplateStart)
                    - isize::from(token.kind == Kind::TemplateEnd);
                depth == 0
            });
            index += length.unwrap_or(0) + 1;
            let kind = if first.kind == Kind::TemplateStart { Kind::String } else { first.kind };
            let token = Token { kind, end: written[index - 1].end, ..first };
            self.gap(&self.text[done..token.start as usize], Some(token));
            if !self.is_needless(token, written.get(index)) {
                self.token(token);
            }
            done = token.end as usize;
        }
        self.gap(&self.text[done..], None);
        if !self.out.is_empty() {
            self.out.push('\n');
        }
    }

    fn is_too_long(&self) -> bool {
        self.out.len() > limits::SOURCE_BYTES
    }

    /// Only this can make a text many times as long.
    fn indent(&mut self, depth: usize) {
        if !self.is_too_long() {
            self.out += &INDENT.repeat(depth);
        }
    }

    /// White space and comments.
    fn gap(&mut self, mut gap: &str, next: Option<Token>) {
        loop {
            let start = gap.find(['/', '#']).unwrap_or(gap.len());
            self.breaks += gap[..start].matches('\n').count();
            let old_indent = gap[..start].rsplit('\n').next().unwrap_or_default();
            gap = &gap[start..];
            let end = match gap.strip_prefix("/*") {
                Some(rest) => rest.find("*/").map_or(gap.len(), |end| end + 4),
                None => gap.find('\n').unwrap_or(gap.len()),
            };
            if end == 0 {
                return;
            }
            let depth = next
                .filter(|next| !next.kind.is_closer())
                .map_or(self.inner_depth(), |next| self.depth_of(next));
            let starts_line = self.start_line(depth, true);
            let clings = self.out.ends_with(['(', '['])
                || self.out.ends_with("**")
                || self.is_after_leading_sign();
            if !starts_line && !self.out.is_empty() && !clings {
                self.out.push(' ');
            }
            // A comment on lines of its own moves as a whole.
            for (index, line) in gap[..end].trim_end().split_inclusive('\n').enumerate() {
                let moved = line
                    .strip_prefix(old_indent)
                    .filter(|_| index > 0 && starts_line && line != "\n");
                if moved.is_some() {
                    self.indent(depth);
                }
                self.out += moved.unwrap_or(line);
            }
            self.last = None;
            gap = &gap[end..];
        }
    }

    /// A separator that the line break, or the `}`, after it makes up for.
    fn is_needless(&self, token: Token, next: Option<&Token>) -> bool {
        use Kind::*;
        let is_in_braces = self.open.last().is_none_or(|open| open.kind == OpenBrace);
        let is_complete = self.last.is_some_and(|last| {
            last.kind.is_closer()
                || matches!(
                    last.kind,
                    Name | Number
                        | Color
                        | String
                        | True
                        | False
                        | Null
                        | Break
                        | Continue
                        | Return
                )
        });
        let is_made_up_for = next.is_none_or(|next| {
            let begins = matches!(next.kind, Name | String)
                || (next.kind.is_keyword() && !Kind::UNRESERVED.contains(&next.kind));
            next.kind == CloseBrace
                || (next.starts_line
                    && begins
                    && !matches!(next.kind, And | Or | Tween | Dur)
                    && !self.roles.hangs.contains(&next.start))
        });
        matches!(token.kind, Semicolon | Comma) && is_in_braces && is_complete && is_made_up_for
    }

    fn token(&mut self, token: Token) {
        let last = self.last.map(|last| last.kind);
        let opens_body = token.kind == Kind::OpenBrace
            && (self.roles.blocks.contains(&token.start)
                || (last == Some(Kind::Name) && !self.roles.begins.contains(&token.start)));
        let is_else = token.kind == Kind::Else && !self.roles.names.contains(&token.start);
        if (opens_body && last.is_some()) || (is_else && last == Some(Kind::CloseBrace)) {
            self.breaks = 0;
        }
        if !self.start_line(self.depth_of(token), !token.kind.is_closer())
            && self.needs_space(token)
        {
            self.out.push(' ');
        }
        self.out += token.text(self.text);
        if matches!(token.kind, Kind::If | Kind::For | Kind::While) {
            self.depths.insert(token.start, self.line_depth);
        }
        if token.kind.is_closer() {
            // What opens after this goes with the line where this opened, as in `function f(a,⏎ b) {`.
            self.line_depth = self.open.pop().map_or(0, |open| open.depth);
        } else if token.kind.closer().is_some() {
            self.open.push(Open { kind: token.kind, depth: self.line_depth });
        }
        self.last = Some(token);
    }

    /// Gives whether a new line was due.
    fn start_line(&mut self, depth: usize, may_follow_a_gap: bool) -> bool {
        let breaks = std::mem::take(&mut self.breaks);
        if breaks == 0 || self.out.is_empty() {
            return false;
        }
        let is_first = self.last.is_some_and(|last| last.kind.closer().is_some());
        self.out += if breaks > 1 && may_follow_a_gap && !is_first { "\n\n" } else { "\n" };
        self.indent(depth);
        self.line_depth = depth;
        true
    }

    fn inner_depth(&self) -> usize {
        self.open.last().map_or(0, |open| open.depth + 1)
    }

    /// If it starts a line.
    fn depth_of(&self, token: Token) -> usize {
        let begins =
            self.roles.begins.contains(&token.start) && !self.roles.hangs.contains(&token.start);
        let owner = self.roles.owners.get(&token.start).and_then(|owner| self.depths.get(owner));
        let lines_up = token.kind == Kind::Else || self.roles.blocks.contains(&token.start);
        let depth = match token.kind {
            kind if kind.is_closer() => self.inner_depth().saturating_sub(1),
            _ if begins || lines_up || token.kind == Kind::Comma => self.inner_depth(),
            _ if self.open.last().is_some_and(|open| open.kind == Kind::OpenParen) => {
                self.inner_depth()
            }
            _ => self.inner_depth() + 1,
        };
        depth.max(owner.map_or(0, |owner| owner + usize::from(!lines_up)))
    }

    /// With a space after it, a `-` or `*` would continue the line above.
    fn is_after_leading_sign(&self) -> bool {
        self.last.is_some_and(|last| {
            matches!(last.kind, Kind::Minus | Kind::Star)
                && last.starts_line
                && last.start != self.roles.first
                && self.roles.begins.contains(&last.start)
                && !self.text[last.end as usize..].starts_with(char::is_whitespace)
        })
    }

    fn needs_space(&self, token: Token) -> bool {
        use Kind::*;
        let Some(last) = self.last else {
            return !self.out.is_empty()
                && !matches!(token.kind, Comma | Semicolon | CloseParen | CloseBracket);
        };
        let kind_of =
            |token: Token| if self.roles.names.contains(&token.start) { Name } else { token.kind };
        let is_apart = [&self.roles.begins, &self.roles.hangs, &self.roles.apart]
            .iter()
            .any(|it| it.contains(&token.start));
        match (kind_of(last), kind_of(token)) {
            _ if self.is_after_leading_sign() => false,
            // Together, these would be read as other tokens.
            (Star, Star) | (Ampersand, Ampersand) | (Minus, Minus) | (Number | Range, Dot) => true,
            (Range | RangeBelow, Number) => token.text(self.text).starts_with('.'),
            (Sizeof | Not, _) => true,
            (OpenBrace, CloseBrace) | (OpenParen | OpenBracket | Dot | Range | RangeBelow, _) => {
                false
            }
            (
                _,
                Comma | Semicolon | Colon | Dot | Question | CloseParen | CloseBracket | Range
                | RangeBelow,
            ) => false,
            _ if self.roles.clings_to_next.contains(&last.start)
                || self.roles.clings_to_last.contains(&token.start) =>
            {
                false
            }
            (Function | Operation, OpenParen) => false,
            (
                Name | Number | Color | String | True | False | Null | CloseParen | CloseBracket
                | CloseBrace,
                OpenParen | OpenBracket,
            ) => is_apart,
            _ => true,
        }
    }
}
