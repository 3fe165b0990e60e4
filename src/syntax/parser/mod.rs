//! The grammar of `grammar/anim.ebnf`, on chumsky. It reads token kinds, and its spans are token
//! indices. A statement or a field that fails is skipped, so that one run reports many errors.

mod expressions;
mod statements;

use std::cell::{Cell, RefCell};

use chumsky::input::{InputRef, MapExtra};
use chumsky::prelude::*;

use super::ast::{Field, Literal, NodeId, Syntax, Tree};
use super::problem::Problem;
use super::token::{Kind, Token};
use crate::base::format::Format;
use crate::base::source::{FileId, Span};

/// How often an expression is read from one place. What fails is tried again by each rule around it
/// that could take it, as the `* (…)` in `1 + 2 * (…)` is, and that would double with each level.
const MOST_ATTEMPTS: u8 = 8;

type Extra = extra::Err<Problem>;
type Rule<'a, T> = Boxed<'a, 'a, &'a [Kind], T, Extra>;
type Where<'a, 'b> = MapExtra<'a, 'b, &'a [Kind], Extra>;

pub fn parse(
    tokens: &[Token],
    literals: &[Literal],
    text: &str,
    file: FileId,
) -> (Tree, Vec<Problem>) {
    let kinds: Vec<Kind> = tokens.iter().map(|token| token.kind).collect();
    let tree = RefCell::new(Tree::default());
    let grammar = Grammar { tokens, literals, text, file, tree: &tree };
    let (statements, problems) = grammar.script().parse(&kinds).into_output_errors();
    let mut tree = tree.take();
    tree.statements = statements.unwrap_or_default();
    (tree, problems)
}

#[derive(Clone, Copy)]
struct Grammar<'a> {
    tokens: &'a [Token],
    literals: &'a [Literal],
    text: &'a str,
    file: FileId,
    tree: &'a RefCell<Tree>,
}

/// The rules that contain each other.
struct Knot<'a> {
    expression: Rule<'a, NodeId>,
    block: Rule<'a, NodeId>,
    /// What follows `if (…)`, `else`, `for (…)` and `while (…)`.
    body: Rule<'a, NodeId>,
    fields: Rule<'a, Vec<Field>>,
}

#[derive(Clone)]
enum Suffix {
    Member(Span),
    Index(NodeId),
    Call(Vec<NodeId>),
}

impl<'a> Grammar<'a> {
    fn script(self) -> Rule<'a, Vec<NodeId>> {
        // `Recursive::declare` would read better, but its rules own each other and are never freed.
        const BUILT: &str = "the innermost closure has run";
        let mut rules = None;
        let mut owners = Vec::new();
        let expression = recursive(|expression| {
            let block = recursive(|block| {
                let body = recursive(|body| {
                    let fields = recursive(|fields| {
                        let knot = Knot {
                            expression: expression.boxed(),
                            block: block.boxed(),
                            body: body.boxed(),
                            fields: fields.boxed(),
                        };
                        rules.insert(self.rules(&knot)).1.fields.clone()
                    });
                    owners.push(fields.ignored().boxed());
                    rules.as_ref().expect(BUILT).1.body.clone()
                });
                owners.push(body.ignored().boxed());
                rules.as_ref().expect(BUILT).1.block.clone()
            });
            owners.push(block.ignored().boxed());
            rules.as_ref().expect(BUILT).1.expression.clone()
        });
        owners.push(expression.ignored().boxed());
        rules.expect(BUILT).0.map(move |statements| (statements, &owners).0).boxed()
    }

    /// The rule for statements, and what each rule of `knot` stands for.
    fn rules(self, knot: &Knot<'a>) -> (Rule<'a, Vec<NodeId>>, Knot<'a>) {
        let operation = self.operation(knot);
        let tight = self.tight(knot, operation.clone());
        let action = self.action(knot);
        let curve = self.curve(knot, tight.clone());
        let field = self.field(self.animated(tight.clone(), tight.clone(), curve.clone()));
        let plain = self.declaration(knot).or(action.clone()).boxed();
        let statement =
            choice((self.class(field.clone(), plain.clone()), self.scene(knot), plain)).boxed();
        let broken = move |span| self.add(Syntax::Broken, span);
        let statements = self.list(statement, &[Kind::Semicolon, Kind::LineEnd], broken);
        let braced = statements.clone().delimited_by(just(Kind::OpenBrace), just(Kind::CloseBrace));
        let defined = Knot {
            expression: self.within_attempts(self.animated(operation, tight, curve)),
            block: line_end().ignore_then(self.node(braced, Syntax::Block)).boxed(),
            body: self.body(knot, action),
            fields: self.fields(field),
        };
        (statements, defined)
    }

    /// Reads nothing, and passes if `holds` for the tokens that are left.
    fn ahead(self, holds: impl Fn(&[Token]) -> bool + 'a) -> Rule<'a, ()> {
        custom(move |input: &mut InputRef<'a, '_, &'a [Kind], Extra>| {
            let at = input.span_since(&input.cursor()).start;
            if holds(&self.tokens[at..]) { Ok(()) } else { Err(Problem { at, expected: 0 }) }
        })
        .boxed()
    }

    /// Giving up loses nothing, since the first attempt has noted how far it got.
    fn within_attempts(self, rule: Rule<'a, NodeId>) -> Rule<'a, NodeId> {
        let by_tokens_left = vec![Cell::new(0_u8); self.tokens.len() + 1];
        let may_try = move |left: &[Token]| {
            let attempts = &by_tokens_left[left.len()];
            attempts.replace(attempts.get().saturating_add(1)) < MOST_ATTEMPTS
        };
        self.ahead(may_try).ignore_then(rule).boxed()
    }

    /// Items up to a `}` or the end. One that fails is skipped to its separator.
    fn list<T: 'a>(
        self,
        item: Rule<'a, T>,
        separators: &'static [Kind],
        broken: impl Fn(Span) -> T + 'a,
    ) -> Rule<'a, Vec<T>> {
        let skip = custom(move |input: &mut InputRef<'a, '_, &'a [Kind], Extra>| {
            let start = input.cursor();
            let mut depth = 0;
            while let Some(kind) = input.peek() {
                if depth == 0 && (kind.is_closer() || separators.contains(&kind)) {
                    break;
                }
                depth += kind.nesting();
                input.skip();
            }
            let span = input.span_since(&start);
            if span.start < span.end {
                Ok(span)
            } else {
                Err(Problem { at: span.start, expected: 0 })
            }
        });
        let broken = std::rc::Rc::new(broken);
        let ending =
            choice((one_of(separators).ignored(), just(Kind::CloseBrace).ignored(), end()));
        let whole = item.then_ignore(ending.rewind());
        let gap = one_of(separators).repeated();
        let recovered =
            whole.recover_with(via_parser(skip.map(move |span| broken(self.span(span)))));
        gap.ignore_then(recovered.then_ignore(gap).repeated().collect()).boxed()
    }

    fn name(self) -> Rule<'a, Span> {
        let word = just(Kind::Name).or(one_of(Kind::UNRESERVED));
        word.map_with(move |_, at| self.span(at.span())).boxed()
    }

    fn literal(self, kind: Kind) -> Rule<'a, NodeId> {
        let value = just(kind).map_with(move |_, at| self.value_at(at.span()).clone());
        self.node(value, Syntax::Literal)
    }

    fn text(self, kind: Kind) -> Rule<'a, (String, Option<Format>)> {
        let text = move |_, at: &mut Where<'a, '_>| match self.value_at(at.span()) {
            Literal::Text(text, format) => (text.clone(), format.clone()),
            _ => (String::new(), None),
        };
        just(kind).map_with(text).boxed()
    }

    fn value_at(self, token: SimpleSpan) -> &'a Literal {
        &self.literals[self.tokens[token.start].literal as usize]
    }

    /// Adds what `rule` reads to the tree.
    fn node<T: 'a>(
        self,
        rule: impl Parser<'a, &'a [Kind], T, Extra> + 'a,
        make: impl Fn(T) -> Syntax + 'a,
    ) -> Rule<'a, NodeId> {
        rule.map_with(move |parts, at| self.add(make(parts), self.span(at.span()))).boxed()
    }

    /// `first` alone, or the node that it makes with `rest`.
    fn followed_by<T: 'a>(
        self,
        first: Rule<'a, NodeId>,
        rest: impl Parser<'a, &'a [Kind], T, Extra> + 'a,
        make: impl Fn(NodeId, T) -> Syntax + 'a,
    ) -> Rule<'a, NodeId> {
        let join = move |(first, rest): (NodeId, Option<T>), at: &mut Where<'a, '_>| {
            rest.map_or(first, |rest| self.add(make(first, rest), self.span(at.span())))
        };
        first.then(rest.or_not()).map_with(join).boxed()
    }

    fn add(self, syntax: Syntax, span: Span) -> NodeId {
        self.tree.borrow_mut().add(syntax, span)
    }

    /// Of one token or more.
    fn span(self, tokens: SimpleSpan) -> Span {
        self.tokens[tokens.start].span(self.file).to(self.tokens[tokens.end - 1].span(self.file))
    }
}

fn starts_short_function(tokens: &[Token]) -> bool {
    match tokens {
        [first, ..] if first.kind == Kind::ParameterParen => true,
        [first, next, ..] => first.kind.is_word() && next.kind == Kind::Gives,
        _ => false,
    }
}

fn opens_on_this_line(token: &Token) -> bool {
    token.kind == Kind::OpenBrace && !token.starts_line
}

/// Where a statement is plainly not complete, a line break ends nothing.
fn line_end<'a>() -> impl Parser<'a, &'a [Kind], (), Extra> + Clone {
    just(Kind::LineEnd).or_not().ignored()
}

fn function_keyword<'a>() -> impl Parser<'a, &'a [Kind], Kind, Extra> + Clone {
    one_of([Kind::Function, Kind::Operation])
}

fn parenthesised<'a, T: 'a>(inside: impl Parser<'a, &'a [Kind], T, Extra> + 'a) -> Rule<'a, T> {
    inside.delimited_by(one_of([Kind::OpenParen, Kind::LineParen]), just(Kind::CloseParen)).boxed()
}

fn commas<'a, T: 'a>(item: Rule<'a, T>) -> Rule<'a, Vec<T>> {
    item.separated_by(just(Kind::Comma)).allow_trailing().collect().boxed()
}
