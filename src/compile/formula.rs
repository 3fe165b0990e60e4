//! Finds the expressions and functions that, given Numbers, only work out a Number.

use std::cell::Cell;
use std::rc::Rc;

use super::code::{Declaration, Expr, FunctionCode, Kind, Member, Variable};
use crate::base::source::Span;
use crate::catalog::signature::Unary;
use crate::catalog::{BaseType, Catalog};
use crate::syntax::ast::Binary::{self, *};
use crate::value::{Code, Value};

/// Keeps a formula worth a few evaluation steps, and its nesting shallow.
const MOST_TERMS: usize = 32;

pub struct Formula {
    pub term: Term,
    pub misses: Cell<u8>,
}

/// A chain of operators, or a call of a built-in, that is a formula.
pub struct Simple {
    pub formula: Formula,
    /// The same, for any values.
    pub chain: Expr,
}

/// A comparison gives 1 or 0, and is only ever tested.
#[derive(Clone)]
pub enum Term {
    Number(f64),
    Local(u32),
    Variable(Variable),
    Operation(Binary, Box<[Term; 2]>),
    Builtin(Unary, Box<Term>),
    Member(Variable, Rc<Member>),
    Element(Variable, Box<Term>),
    Choice(Box<[Term; 3]>),
    Call(Variable, Box<[Term]>),
    /// Sets a local, and goes on.
    Define(u32, Box<[Term; 2]>),
}

struct Search<'a> {
    catalog: &'a Catalog,
    /// How many more terms there may be.
    room: usize,
}

impl Term {
    pub fn is_truth(&self) -> bool {
        matches!(self, Term::Operation(operator, _) if !matches!(operator, Add | Subtract | Multiply | Divide | Remainder))
    }

    fn number(expr: &Expr, search: &mut Search) -> Option<Term> {
        Term::of(expr, search).filter(|term| !term.is_truth())
    }

    fn of(expr: &Expr, search: &mut Search) -> Option<Term> {
        search.room = search.room.checked_sub(1)?;
        let variable = |expr: &Expr| {
            if let Kind::Variable(variable) = &expr.kind { Some(variable.clone()) } else { None }
        };
        Some(match &expr.kind {
            Kind::Constant(Value::Number(number)) => Term::Number(*number),
            Kind::Variable(Variable::Local(slot)) => Term::Local(*slot),
            Kind::Variable(variable) => Term::Variable(variable.clone()),
            Kind::Simple(simple) => Term::of(&simple.chain, search)?,
            Kind::Give(_, inner) => Term::number(inner, search)?,
            Kind::Negate(operand) => {
                Term::Builtin(|number| -number, Box::new(Term::number(operand, search)?))
            }
            Kind::Chain(first, rest) => {
                rest.iter().try_fold(Term::of(first, search)?, |left, (operator, right)| {
                    let right = Term::of(right, search)?;
                    let joins_truths = matches!(operator, And | Or);
                    (left.is_truth() == joins_truths && right.is_truth() == joins_truths)
                        .then(|| Term::Operation(*operator, Box::new([left, right])))
                })?
            }
            Kind::Member(owner, member) => Term::Member(variable(owner)?, member.clone()),
            Kind::Index(parts) => {
                Term::Element(variable(&parts[0])?, Box::new(Term::number(&parts[1], search)?))
            }
            Kind::If(branches, Some(otherwise)) => branches.iter().try_rfold(
                Term::number(otherwise, search)?,
                |otherwise, (test, body)| {
                    let test = Term::of(test, search).filter(Term::is_truth)?;
                    Some(Term::Choice(Box::new([test, Term::number(body, search)?, otherwise])))
                },
            )?,
            Kind::Call(callee, arguments) => match (&callee.kind, &arguments[..]) {
                (Kind::Constant(Value::Function(function)), [only])
                    if let Code::Library(index) = function.code =>
                {
                    Term::Builtin(
                        search.catalog.signature(index).unary?,
                        Box::new(Term::number(only, search)?),
                    )
                }
                _ => Term::Call(
                    variable(callee)?,
                    arguments.iter().map(|it| Term::number(it, search)).collect::<Option<_>>()?,
                ),
            },
            _ => return None,
        })
    }

    /// A function's body, or the rest of that: declarations and early returns, and then its value.
    fn body(statements: &[Expr], search: &mut Search) -> Option<Term> {
        search.room = search.room.checked_sub(1)?;
        let (first, rest) = statements.split_first()?;
        let returns = |body: &Expr| matches!(body.kind, Kind::Return(_));
        Some(match (&first.kind, rest) {
            (Kind::Block(_, statements), []) => Term::body(statements, search)?,
            (Kind::Return(value), _) => Term::number(value, search)?,
            (_, []) => Term::number(first, search)?,
            (Kind::Declare(declaration), _) => match &**declaration {
                Declaration {
                    variable: Variable::Local(slot),
                    declared: None,
                    value: Some(value),
                    ..
                } => Term::Define(
                    *slot,
                    Box::new([Term::number(value, search)?, Term::body(rest, search)?]),
                ),
                _ => return None,
            },
            (Kind::If(branches, None), _)
                if let [(test, body)] = &branches[..]
                    && returns(body) =>
            {
                let test = Term::of(test, search).filter(Term::is_truth)?;
                Term::Choice(Box::new([
                    test,
                    Term::body(std::slice::from_ref(body), search)?,
                    Term::body(rest, search)?,
                ]))
            }
            _ => return None,
        })
    }
}

impl Formula {
    /// Of a function that, given Numbers, only works out a Number.
    pub fn of_function(code: &FunctionCode, catalog: &Catalog) -> Option<Formula> {
        let mut types = code
            .parameters
            .iter()
            .map(|parameter| parameter.declared)
            .chain([code.result])
            .flatten();
        types.all(|declared| declared == BaseType::Number.one()).then_some(())?;
        Some(Formula {
            term: Term::body(
                std::slice::from_ref(&code.body),
                &mut Search { catalog, room: MOST_TERMS },
            )?,
            misses: Cell::new(0),
        })
    }
}

pub fn chain(first: Box<Expr>, rest: Vec<(Binary, Expr)>, span: Span, catalog: &Catalog) -> Kind {
    simple_if_possible(Expr { kind: Kind::Chain(first, rest), span }, catalog)
}

/// A script's own function is left to find out for itself whether it is a formula.
pub fn call(callee: Box<Expr>, arguments: Vec<Expr>, span: Span, catalog: &Catalog) -> Kind {
    let is_built_in = matches!(callee.kind, Kind::Constant(_));
    let call = Expr { kind: Kind::Call(callee, arguments), span };
    if is_built_in { simple_if_possible(call, catalog) } else { call.kind }
}

fn simple_if_possible(chain: Expr, catalog: &Catalog) -> Kind {
    match Term::of(&chain, &mut Search { catalog, room: MOST_TERMS }) {
        Some(term) => Kind::Simple(Box::new(Simple {
            formula: Formula { term, misses: Cell::new(0) },
            chain,
        })),
        None => chain.kind,
    }
}
