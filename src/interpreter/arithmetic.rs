//! Arithmetic on variables that hold Numbers, with no [`Value`] made on the way. It changes nothing,
//! so whenever it meets anything else the general path can start over.

use super::Interpreter;
use super::code::{Expr, Kind, Simple, Term, Variable};
use super::operators::holds;
use crate::source::Span;
use crate::syntax::ast::Binary::{self, *};
use crate::value::Value;

/// Keeps a `Simple` worth about one evaluation step, and its nesting shallow.
const MOST_TERMS: usize = 12;

impl Term {
    fn of(expr: &Expr) -> Option<Term> {
        match &expr.kind {
            Kind::Constant(Value::Number(number)) => Some(Term::Number(*number)),
            Kind::Variable(variable) => Some(Term::Variable(variable.clone())),
            Kind::Simple(simple) if simple.comparison.is_none() => {
                Some(Term::Nested(Box::new(simple.first.clone()), simple.rest.clone()))
            }
            _ => None,
        }
    }

    fn size(&self) -> usize {
        match self {
            Term::Nested(first, rest) => {
                first.size() + rest.iter().map(|(_, term)| term.size()).sum::<usize>()
            }
            _ => 1,
        }
    }
}

/// A chain of operators, as a `Simple` if it is one.
pub fn chain(first: Box<Expr>, rest: Vec<(Binary, Expr)>, span: Span) -> Kind {
    let terms = || {
        let mut terms: Vec<_> = rest
            .iter()
            .take(MOST_TERMS)
            .map(|(operator, operand)| Some((*operator, Term::of(operand)?)))
            .collect::<Option<_>>()?;
        let (first, is_arithmetic) = (Term::of(&first)?, |operator| {
            matches!(operator, Add | Subtract | Multiply | Divide | Remainder)
        });
        let size = first.size() + terms.iter().map(|(_, term)| term.size()).sum::<usize>();
        let comparison = terms
            .pop_if(|(operator, _)| !is_arithmetic(*operator) && !matches!(operator, And | Or));
        (size <= MOST_TERMS && terms.iter().all(|(operator, _)| is_arithmetic(*operator)))
            .then_some((first, terms, comparison))
    };
    match (terms(), Kind::Chain(first, rest)) {
        (Some((first, rest, comparison)), kind) => {
            Kind::Simple(Box::new(Simple { first, rest, comparison, chain: Expr { kind, span } }))
        }
        (None, kind) => kind,
    }
}

/// NaN where there is no answer, or an operand was no Number.
#[inline]
pub fn calculate(left: f64, operator: Binary, right: f64) -> f64 {
    match operator {
        Add => left + right,
        Subtract => left - right,
        Multiply => left * right,
        Divide if right != 0.0 => left / right,
        // The C library's `fmod` is several times slower than dividing whole numbers.
        Remainder
            if f64::from(left as u32) == left
                && f64::from(right as u32) == right
                && right > 0.0 =>
        {
            f64::from(left as u32 % right as u32)
        }
        Remainder => left % right,
        _ => f64::NAN,
    }
}

impl Interpreter {
    /// NaN if the general path must decide.
    #[inline]
    pub(super) fn simple_number(&self, simple: &Simple) -> f64 {
        self.fold(&simple.first, &simple.rest)
    }

    #[inline]
    pub(super) fn simple_truth(&self, simple: &Simple) -> Option<bool> {
        let (operator, right) = simple.comparison.as_ref()?;
        self.simple_number(simple)
            .partial_cmp(&self.term(right))
            .map(|order| holds(*operator, Some(order)))
    }

    #[inline(always)]
    fn fold(&self, first: &Term, rest: &[(Binary, Term)]) -> f64 {
        rest.iter().fold(self.term(first), |left, (operator, right)| {
            calculate(left, *operator, self.term(right))
        })
    }

    #[inline(always)]
    fn term(&self, term: &Term) -> f64 {
        match term {
            Term::Number(number) => *number,
            Term::Variable(Variable::Local(slot))
                if let Value::Number(number) = self.stack[self.base + *slot as usize] =>
            {
                number
            }
            _ => self.farther_term(term),
        }
    }

    fn farther_term(&self, term: &Term) -> f64 {
        let cell = match term {
            Term::Nested(first, rest) => return self.fold(first, rest),
            Term::Variable(Variable::Global(cell)) => Some(cell),
            Term::Variable(Variable::Captured(index)) => {
                self.running.as_ref().and_then(|function| function.captures.get(*index as usize))
            }
            Term::Variable(Variable::Local(slot))
                if let Value::Shared(cell) = &self.stack[self.base + *slot as usize] =>
            {
                Some(cell)
            }
            _ => None,
        };
        cell.and_then(|cell| cell.slots.borrow().first()?.number()).unwrap_or(f64::NAN)
    }
}
