//! Declarations, functions and actions.

use chumsky::prelude::*;

use super::{
    Grammar, Knot, Rule, commas, function_keyword, line_end, parenthesised, starts_short_function,
};
use crate::base::source::Span;
use crate::syntax::ast::{Binary, Class, Field, Function, NodeId, Syntax, TypeName, Variable};
use crate::syntax::token::Kind;

impl<'a> Grammar<'a> {
    pub(super) fn declaration(self, knot: &Knot<'a>) -> Rule<'a, NodeId> {
        let keyword = just(Kind::Var).to(false).or(just(Kind::Def).to(true));
        let variable = keyword.then(self.variable(knot)).map(|(constant, variable)| {
            Syntax::Variable(Box::new(Variable { constant, ..variable }))
        });
        let function = function_keyword().ignore_then(self.name()).then(self.function(knot)).map(
            |(name, function)| {
                Syntax::Function(Box::new(Function { name: Some(name), ..function }))
            },
        );
        let import = just(Kind::Import)
            .ignore_then(self.literal(Kind::String))
            .then(just(Kind::As).ignore_then(self.name()).or_not())
            .map(|(path, alias)| Syntax::Import { path, alias });
        self.node(choice((variable, function, import)), |syntax| syntax)
    }

    pub(super) fn class(
        self,
        field: Rule<'a, Field>,
        statement: Rule<'a, NodeId>,
    ) -> Rule<'a, NodeId> {
        let starts_field =
            self.ahead(|tokens| tokens.get(1).is_some_and(|it| it.kind == Kind::Colon));
        let default = starts_field.clone().ignore_then(self.node(field, Syntax::Default));
        let member = default.or(starts_field.not().ignore_then(statement)).boxed();
        let broken = move |span| self.add(Syntax::Broken, span);
        let members = self
            .list(member, &[Kind::Comma, Kind::Semicolon, Kind::LineEnd], broken)
            .delimited_by(line_end().then(just(Kind::OpenBrace)), just(Kind::CloseBrace));
        let class = self
            .word_before_name("class")
            .ignore_then(self.name())
            .then(self.word_before_name("extends").ignore_then(self.class_name()).or_not())
            .then(members);
        self.node(class, |((name, base), statements)| {
            Syntax::Class(Box::new(Class { name, base, statements }))
        })
    }

    pub(super) fn scene(self, knot: &Knot<'a>) -> Rule<'a, NodeId> {
        let scene = self
            .word_before_name("scene")
            .ignore_then(self.name())
            .then(parenthesised(knot.expression.clone()).or_not())
            .then(knot.block.clone());
        self.node(scene, |((name, transition), body)| Syntax::Scene { name, transition, body })
    }

    /// A keyword only where a name follows it, which no name can be followed by.
    fn word_before_name(self, word: &'static str) -> Rule<'a, ()> {
        self.ahead(move |tokens| {
            matches!(tokens, [first, next, ..] if first.text(self.text) == word && next.kind.is_name())
        })
        .then_ignore(any())
        .boxed()
    }

    /// `Name` or `lib.Name`.
    pub(super) fn class_name(self) -> Rule<'a, Span> {
        let qualified = self.name().then(just(Kind::Dot).then(self.name()).or_not());
        qualified.map_with(move |_, at| self.span(at.span())).boxed()
    }

    fn variable(self, knot: &Knot<'a>) -> Rule<'a, Variable> {
        self.name()
            .then(self.type_name())
            .then(just(Kind::Assign).ignore_then(knot.expression.clone()).or_not())
            .map(|((name, declared), value)| Variable { constant: false, name, declared, value })
            .boxed()
    }

    fn type_name(self) -> Rule<'a, Option<TypeName>> {
        let mark = |kind| just(kind).or_not().map(|found| found.is_some());
        just(Kind::Colon)
            .ignore_then(self.class_name())
            .then(mark(Kind::Star).then(mark(Kind::Question)))
            .map(|(name, (sequence, optional))| TypeName { name, sequence, optional })
            .or_not()
            .boxed()
    }

    /// From the parameters on.
    pub(super) fn function(self, knot: &Knot<'a>) -> Rule<'a, Function> {
        parenthesised(commas(self.variable(knot)))
            .then(self.type_name())
            .then(knot.block.clone())
            .map(|((parameters, result), body)| Function {
                name: None,
                parameters,
                result,
                body,
                is_short: false,
            })
            .boxed()
    }

    pub(super) fn short_function(
        self,
        knot: &Knot<'a>,
        body: Rule<'a, NodeId>,
    ) -> Rule<'a, NodeId> {
        let one = self
            .ahead(|tokens| tokens.get(1).is_some_and(|next| next.kind == Kind::Gives))
            .ignore_then(self.name())
            .map(|name| vec![Variable { constant: false, name, declared: None, value: None }]);
        let several = commas(self.variable(knot))
            .delimited_by(just(Kind::ParameterParen), just(Kind::CloseParen));
        self.node(
            one.or(several).then_ignore(just(Kind::Gives)).then(body),
            |(parameters, body)| {
                let function =
                    Function { name: None, parameters, result: None, body, is_short: true };
                Syntax::Function(Box::new(function))
            },
        )
    }

    /// What follows `tween` or `=>`. The body of a `->` there ends before `dur`.
    pub(super) fn curve(self, knot: &Knot<'a>, tight: Rule<'a, NodeId>) -> Rule<'a, NodeId> {
        let is_short = self.ahead(starts_short_function);
        let short = self.short_function(knot, self.body(knot, tight.clone()));
        short.or(is_short.not().ignore_then(tight)).boxed()
    }

    /// A statement that declares nothing, and so may be a body without braces.
    pub(super) fn action(self, knot: &Knot<'a>) -> Rule<'a, NodeId> {
        let expression = || knot.expression.clone();
        let keyword_led = choice((
            just(Kind::Return).ignore_then(expression().or_not()).map(Syntax::Return),
            just(Kind::Break).map(|_| Syntax::Break),
            just(Kind::Continue).map(|_| Syntax::Continue),
            just(Kind::Delete).ignore_then(expression()).map(Syntax::Delete),
            just(Kind::Insert)
                .ignore_then(expression())
                .then(line_end().then(just(Kind::Into)).ignore_then(expression()))
                .map(|(value, into)| Syntax::Insert { value, into }),
            just(Kind::Include)
                .ignore_then(
                    expression()
                        .separated_by(just(Kind::Comma))
                        .at_least(1)
                        .allow_trailing()
                        .collect(),
                )
                .map(Syntax::Include),
            just(Kind::While)
                .ignore_then(parenthesised(expression()).then(knot.body.clone()))
                .map(|(condition, body)| Syntax::While(condition, body)),
        ));
        let operator = choice((
            just(Kind::Assign).to(None),
            just(Kind::PlusAssign).to(Some(Binary::Add)),
            just(Kind::MinusAssign).to(Some(Binary::Subtract)),
            just(Kind::StarAssign).to(Some(Binary::Multiply)),
            just(Kind::SlashAssign).to(Some(Binary::Divide)),
        ));
        let assignment = self.followed_by(
            expression(),
            operator.then(expression()),
            |target, (operator, value)| Syntax::Assign(target, operator, value),
        );
        self.node(keyword_led, |syntax| syntax).or(assignment).boxed()
    }
}
