//! Expressions, from the loosest to the tightest.

use chumsky::input::InputRef;
use chumsky::pratt::{infix, left, prefix};
use chumsky::prelude::*;

use super::{
    Extra, Grammar, Knot, Rule, Suffix, Where, commas, function_keyword, line_end,
    opens_on_this_line, parenthesised, starts_short_function,
};
use crate::syntax::ast::{Arrangement, Binary, Field, Interpolation, NodeId, Syntax, Unary};
use crate::syntax::token::Kind;
use crate::syntax::{eased_if, long_form};

impl<'a> Grammar<'a> {
    /// A block, unless its `{` opens a record; else `otherwise`.
    pub(super) fn body(self, knot: &Knot<'a>, otherwise: Rule<'a, NodeId>) -> Rule<'a, NodeId> {
        let opens_record = custom(move |input: &mut InputRef<'a, '_, &'a [Kind], Extra>| {
            let at = input.span_since(&input.cursor()).start;
            let kind = |ahead: usize| self.tokens.get(at + ahead).map(|token| token.kind);
            Ok(kind(0) == Some(Kind::OpenBrace) && kind(2) == Some(Kind::Colon))
        });
        let block = opens_record.filter(|record| !record).ignore_then(knot.block.clone());
        line_end().ignore_then(block.or(otherwise)).boxed()
    }

    /// The three loosest operators: `first [tween e] [=> e [tween e]] [dur e]`.
    pub(super) fn animated(
        self,
        first: Rule<'a, NodeId>,
        tight: Rule<'a, NodeId>,
        curve: Rule<'a, NodeId>,
    ) -> Rule<'a, NodeId> {
        let after = |kind, operand| just(kind).ignore_then(operand);
        let tweened =
            |value| self.followed_by(value, after(Kind::Tween, curve.clone()), Syntax::Tween);
        let key = self.followed_by(
            tweened(first),
            after(Kind::Arrow, tweened(curve.clone())),
            Syntax::Key,
        );
        self.followed_by(key, after(Kind::Dur, tight), Syntax::Dur)
    }

    /// An operation, or an `if` whose bodies end before `tween` and `dur`.
    pub(super) fn tight(self, knot: &Knot<'a>, operation: Rule<'a, NodeId>) -> Rule<'a, NodeId> {
        recursive(|tight| {
            let value = just(Kind::Arrow).ignore_then(tight.clone());
            let keyed = self.followed_by(tight.boxed(), value, Syntax::Key);
            let conditional = self.conditional(knot, self.body(knot, keyed));
            conditional.or(just(Kind::If).not().ignore_then(operation))
        })
        .boxed()
    }

    fn conditional(self, knot: &Knot<'a>, body: Rule<'a, NodeId>) -> Rule<'a, NodeId> {
        let branch =
            just(Kind::If).ignore_then(parenthesised(knot.expression.clone())).then(body.clone());
        let otherwise = just(Kind::Else).then(just(Kind::If).not()).ignore_then(body);
        let chain =
            branch.separated_by(just(Kind::Else)).at_least(1).collect().then(otherwise.or_not());
        self.node(chain, |(branches, otherwise)| Syntax::If(branches, otherwise))
    }

    /// From `or` down.
    pub(super) fn operation(self, knot: &Knot<'a>) -> Rule<'a, NodeId> {
        let binary = |power, operators: &[(Kind, Binary)]| {
            let operator = choice(
                operators.iter().map(|&(kind, binary)| just(kind).to(binary)).collect::<Vec<_>>(),
            );
            infix(left(power), operator, move |left, operator, right, at: &mut Where<'a, '_>| {
                self.add(Syntax::Binary(left, operator, right), self.span(at.span()))
            })
        };
        let unary = |power, operators: &[(Kind, Unary)]| {
            let operator = choice(
                operators.iter().map(|&(kind, unary)| just(kind).to(unary)).collect::<Vec<_>>(),
            );
            prefix(power, operator, move |operator, operand, at: &mut Where<'a, '_>| {
                self.add(Syntax::Unary(operator, operand), self.span(at.span()))
            })
        };
        let comparisons = [
            (Kind::Equal, Binary::Equal),
            (Kind::NotEqual, Binary::NotEqual),
            (Kind::Less, Binary::Less),
            (Kind::LessEqual, Binary::LessEqual),
            (Kind::Greater, Binary::Greater),
            (Kind::GreaterEqual, Binary::GreaterEqual),
        ];
        let products = [
            (Kind::Star, Binary::Multiply),
            (Kind::Slash, Binary::Divide),
            (Kind::Percent, Binary::Remainder),
        ];
        let signs = [
            (Kind::Minus, Unary::Negate),
            (Kind::Sizeof, Unary::Sizeof),
            (Kind::Ampersand, Unary::AddressOf),
            (Kind::Star, Unary::Dereference),
        ];
        self.suffixed(knot)
            .pratt((
                binary(1, &[(Kind::Or, Binary::Or)]),
                binary(2, &[(Kind::And, Binary::And)]),
                unary(3, &[(Kind::Not, Unary::Not)]),
                binary(4, &comparisons),
                binary(5, &[(Kind::Plus, Binary::Add), (Kind::Minus, Binary::Subtract)]),
                binary(6, &products),
                unary(7, &signs),
            ))
            .boxed()
    }

    fn suffixed(self, knot: &Knot<'a>) -> Rule<'a, NodeId> {
        let expression = || knot.expression.clone();
        let suffix = choice((
            just(Kind::Dot).ignore_then(self.name()).map(Suffix::Member),
            self.arguments(knot).map(Suffix::Call),
            expression()
                .delimited_by(just(Kind::OpenBracket), just(Kind::CloseBracket))
                .map(Suffix::Index),
        ));
        let others = choice((self.plain_value(knot), self.bracketed(knot), self.keyword_led(knot)));
        let atom = self
            .ahead(starts_short_function)
            .not()
            .ignore_then(others)
            .or(self.short_function(knot, knot.body.clone()));
        atom.foldl_with(suffix.repeated(), move |operand, suffix, at| {
            let syntax = match suffix {
                Suffix::Member(name) => Syntax::Member(operand, name),
                Suffix::Index(index) => Syntax::Index(operand, index),
                Suffix::Call(arguments) => Syntax::Call(operand, arguments),
            };
            self.add(syntax, self.span(at.span()))
        })
        .boxed()
    }

    /// Those in a call's parentheses, and the block after them.
    fn arguments(self, knot: &Knot<'a>) -> Rule<'a, Vec<NodeId>> {
        let is_named = self.ahead(move |tokens| match tokens {
            [_, colon, value, after, ..] if colon.kind == Kind::Colon => {
                after.kind == Kind::OpenBrace || !long_form::is_type(value.text(self.text))
            }
            [_, colon, ..] => colon.kind == Kind::Colon,
            _ => false,
        });
        let named = is_named
            .clone()
            .ignore_then(self.name())
            .then(just(Kind::Colon).ignore_then(knot.expression.clone()));
        let argument = self
            .node(named, |(name, value)| Syntax::Argument(Some(name), value))
            .or(is_named.not().ignore_then(knot.expression.clone()));
        let block = self
            .ahead(|tokens| tokens.first().is_some_and(opens_on_this_line))
            .ignore_then(knot.block.clone());
        let block = self.node(block, |body| Syntax::Arrange(Arrangement::Sequence, body));
        commas(argument.boxed())
            .delimited_by(just(Kind::OpenParen), just(Kind::CloseParen))
            .then(self.node(block, |action| Syntax::Argument(None, action)).or_not())
            .map(|(listed, block)| listed.into_iter().chain(block).collect())
            .boxed()
    }

    fn plain_value(self, knot: &Knot<'a>) -> Rule<'a, NodeId> {
        let imported = self
            .ahead(|tokens| {
                matches!(tokens, [_, dot, _, brace, ..] if dot.kind == Kind::Dot && opens_on_this_line(brace))
            })
            .ignore_then(self.class_name())
            .then(knot.fields.clone())
            .map(|(name, fields)| Syntax::Object(name, fields));
        let object = knot.fields.clone().map(Ok);
        let long_form = just(Kind::Colon).ignore_then(self.name()).map(Err);
        let named =
            self.name().then(object.or(long_form).or_not()).map(|(name, rest)| match rest {
                Some(Ok(fields)) => Syntax::Object(name, fields),
                Some(Err(declared)) => Syntax::Name(name, Some(declared)),
                None => Syntax::Name(name, None),
            });
        let interpolation = knot
            .expression
            .clone()
            .then(self.text(Kind::TemplateMiddle).or(self.text(Kind::TemplateEnd)));
        let template = self.text(Kind::TemplateStart).then(custom(move |input| {
            let mut parts = Vec::new();
            loop {
                let (value, (text, format)) = input.parse(&interpolation)?;
                parts.push(Interpolation { value, format, text });
                let next = input.span_since(&input.cursor()).start;
                if self.tokens[next - 1].kind == Kind::TemplateEnd {
                    return Ok(parts);
                }
            }
        }));
        let syntax = choice((
            imported,
            named,
            just(Kind::True).map(|_| Syntax::Boolean(true)),
            just(Kind::False).map(|_| Syntax::Boolean(false)),
            just(Kind::Null).map(|_| Syntax::Null),
            template.map(|((first, _), parts)| Syntax::Template(first, parts)),
        ));
        let literals = [Kind::Number, Kind::String, Kind::Color].map(|kind| self.literal(kind));
        self.node(syntax, |syntax| syntax).or(choice(literals)).boxed()
    }

    fn bracketed(self, knot: &Knot<'a>) -> Rule<'a, NodeId> {
        let expression = || knot.expression.clone();
        let y = just(Kind::Comma).ignore_then(expression()).then_ignore(just(Kind::Comma).or_not());
        let group =
            parenthesised(expression().then(y.or_not())).map_with(move |(x, y), at| match y {
                Some(y) => self.add(Syntax::Point(x, y), self.span(at.span())),
                None => x,
            });

        let range = just(Kind::Range)
            .to(true)
            .or(just(Kind::RangeBelow).to(false))
            .then(expression())
            .then(just(Kind::Step).ignore_then(expression()).or_not());
        let starts_line = self.ahead(|tokens| {
            tokens.first().is_some_and(|next| next.starts_line && !next.kind.is_closer())
        });
        let gap = just(Kind::Comma).ignored().or(starts_line);
        let more = gap
            .clone()
            .ignore_then(expression().separated_by(gap).allow_trailing().collect::<Vec<_>>())
            .or_not();
        let items =
            expression().then(range.map(Ok).or(more.map(Err))).map(|(first, rest)| match rest {
                Ok(((inclusive, to), step)) => Syntax::Range { from: first, to, inclusive, step },
                Err(more) => Syntax::Sequence([vec![first], more.unwrap_or_default()].concat()),
            });
        let sequence = items
            .or_not()
            .delimited_by(one_of([Kind::OpenBracket, Kind::LineBracket]), just(Kind::CloseBracket));
        let sequence = self.node(sequence, |items| items.unwrap_or(Syntax::Sequence(Vec::new())));
        choice((group, sequence, self.node(knot.fields.clone(), Syntax::Record))).boxed()
    }

    pub(super) fn field(self, value: Rule<'a, NodeId>) -> Rule<'a, Field> {
        let word = self.name().map(move |name| self.text[name.range()].to_owned());
        let key = word.or(self.text(Kind::String).map(|(text, _)| text));
        key.map_with(move |name, at| (name, self.span(at.span())))
            .then(just(Kind::Colon).ignore_then(value))
            .map(|((name, name_span), value)| Field { name, name_span, value })
            .boxed()
    }

    pub(super) fn fields(self, field: Rule<'a, Field>) -> Rule<'a, Vec<Field>> {
        self.list(field.map(Some).boxed(), &[Kind::Comma, Kind::Semicolon, Kind::LineEnd], |_| None)
            .delimited_by(just(Kind::OpenBrace), just(Kind::CloseBrace))
            .map(|fields| fields.into_iter().flatten().collect())
            .boxed()
    }

    fn keyword_led(self, knot: &Knot<'a>) -> Rule<'a, NodeId> {
        let expression = || knot.expression.clone();
        let block = || knot.block.clone();
        let head = self
            .name()
            .then(just(Kind::In).ignore_then(expression()))
            .then(just(Kind::Where).ignore_then(expression()).or_not());
        let each = just(Kind::For)
            .ignore_then(parenthesised(head).then(knot.body.clone()))
            .map(|(((name, over), filter), body)| Syntax::For { name, over, filter, body });
        let key_frame = just(Kind::At)
            .to(false)
            .or(just(Kind::After).to(true))
            .then(parenthesised(expression()))
            .then(just(Kind::As).ignore_then(self.name()).or_not())
            .then(block())
            .map(|(((after, time), label), body)| Syntax::KeyFrame { after, time, label, body });
        let arrangement = choice((
            just(Kind::Sequence).to(Arrangement::Sequence),
            just(Kind::Parallel).to(Arrangement::Parallel),
            just(Kind::Meanwhile).to(Arrangement::Meanwhile),
            just(Kind::Stagger).ignore_then(parenthesised(expression())).map(Arrangement::Stagger),
        ));
        let syntax = choice((
            each,
            key_frame,
            arrangement.then(block()).map(|(arrangement, body)| Syntax::Arrange(arrangement, body)),
            just(Kind::Trigger).ignore_then(block()).map(Syntax::Trigger),
            function_keyword()
                .ignore_then(self.function(knot))
                .map(|function| Syntax::Function(Box::new(function))),
            just(Kind::Bind).ignore_then(expression()).map(move |bound| {
                Syntax::Bind(eased_if::regroup(&mut self.tree.borrow_mut(), bound))
            }),
            just(Kind::Indexof).ignore_then(self.name()).map(Syntax::Indexof),
        ));
        self.conditional(knot, knot.body.clone()).or(self.node(syntax, |syntax| syntax)).boxed()
    }
}
