//! The grammar of `grammar/anim.ebnf`, on chumsky. It reads token kinds, and its spans are token
//! indices. A statement or a field that fails is skipped, so that one run reports many errors.

use std::cell::RefCell;

use chumsky::input::{InputRef, MapExtra};
use chumsky::pratt::{infix, left, prefix};
use chumsky::prelude::*;

use super::ast::{
    Arrangement, Binary, Class, Field, Function, Interpolation, Literal, NodeId, Syntax, Tree,
    TypeName, Unary, Variable,
};
use super::problem::Problem;
use super::token::{Kind, Token};
use super::{eased_if, long_form};
use crate::base::number::Format;
use crate::base::source::{FileId, Span};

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
            expression: self.animated(operation, tight, curve),
            block: line_end().ignore_then(self.node(braced, Syntax::Block)).boxed(),
            body: self.body(knot, action),
            fields: self.fields(field),
        };
        (statements, defined)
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

    fn declaration(self, knot: &Knot<'a>) -> Rule<'a, NodeId> {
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

    fn class(self, field: Rule<'a, Field>, statement: Rule<'a, NodeId>) -> Rule<'a, NodeId> {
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

    fn scene(self, knot: &Knot<'a>) -> Rule<'a, NodeId> {
        let scene = self
            .word_before_name("scene")
            .ignore_then(self.name())
            .then(parenthesised(knot.expression.clone()).or_not())
            .then(knot.block.clone());
        self.node(scene, |((name, transition), body)| Syntax::Scene { name, transition, body })
    }

    /// A keyword only where a name follows it, which no name can be followed by.
    fn word_before_name(self, word: &'static str) -> Rule<'a, ()> {
        let is_name = |kind| kind == Kind::Name || Kind::UNRESERVED.contains(&kind);
        self.ahead(move |tokens| {
            matches!(tokens, [first, next, ..] if first.text(self.text) == word && is_name(next.kind))
        })
        .then_ignore(any())
        .boxed()
    }

    /// Reads nothing, and passes if `holds` for the tokens that are left.
    fn ahead(self, holds: impl Fn(&[Token]) -> bool + 'a) -> Rule<'a, ()> {
        custom(move |input: &mut InputRef<'a, '_, &'a [Kind], Extra>| {
            let at = input.span_since(&input.cursor()).start;
            if holds(&self.tokens[at..]) { Ok(()) } else { Err(Problem { at, expected: 0 }) }
        })
        .boxed()
    }

    /// `Name` or `lib.Name`.
    fn class_name(self) -> Rule<'a, Span> {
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
    fn function(self, knot: &Knot<'a>) -> Rule<'a, Function> {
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

    fn short_function(self, knot: &Knot<'a>, body: Rule<'a, NodeId>) -> Rule<'a, NodeId> {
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

    /// What follows `tween`. The body of a `->` there ends before `dur`.
    fn curve(self, knot: &Knot<'a>, tight: Rule<'a, NodeId>) -> Rule<'a, NodeId> {
        let is_short = self.ahead(starts_short_function);
        let short = self.short_function(knot, self.body(knot, tight.clone()));
        short.or(is_short.not().ignore_then(tight)).boxed()
    }

    /// A statement that declares nothing, and so may be a body without braces.
    fn action(self, knot: &Knot<'a>) -> Rule<'a, NodeId> {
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

    /// A block, unless its `{` opens a record; else `otherwise`.
    fn body(self, knot: &Knot<'a>, otherwise: Rule<'a, NodeId>) -> Rule<'a, NodeId> {
        let opens_record = custom(move |input: &mut InputRef<'a, '_, &'a [Kind], Extra>| {
            let at = input.span_since(&input.cursor()).start;
            let kind = |ahead: usize| self.tokens.get(at + ahead).map(|token| token.kind);
            Ok(kind(0) == Some(Kind::OpenBrace) && kind(2) == Some(Kind::Colon))
        });
        let block = opens_record.filter(|record| !record).ignore_then(knot.block.clone());
        line_end().ignore_then(block.or(otherwise)).boxed()
    }

    /// The three loosest operators: `first [tween e] [=> e [tween e]] [dur e]`.
    fn animated(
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
            after(Kind::Arrow, tweened(tight.clone())),
            Syntax::Key,
        );
        self.followed_by(key, after(Kind::Dur, tight), Syntax::Dur)
    }

    /// An operation, or an `if` whose bodies end before `tween` and `dur`.
    fn tight(self, knot: &Knot<'a>, operation: Rule<'a, NodeId>) -> Rule<'a, NodeId> {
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
    fn operation(self, knot: &Knot<'a>) -> Rule<'a, NodeId> {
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

    fn field(self, value: Rule<'a, NodeId>) -> Rule<'a, Field> {
        let word = self.name().map(move |name| self.text[name.range()].to_owned());
        let key = word.or(self.text(Kind::String).map(|(text, _)| text));
        key.map_with(move |name, at| (name, self.span(at.span())))
            .then(just(Kind::Colon).ignore_then(value))
            .map(|((name, name_span), value)| Field { name, name_span, value })
            .boxed()
    }

    fn fields(self, field: Rule<'a, Field>) -> Rule<'a, Vec<Field>> {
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
            Literal::Text(text, format) => (text.clone(), *format),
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
