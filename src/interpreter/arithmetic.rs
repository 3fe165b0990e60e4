//! Formulas on Numbers, worked out with no [`Value`] made on the way. A formula changes nothing, so
//! whenever it meets anything else it gives NaN, and the general path starts over.

use std::cell::Cell;
use std::rc::Rc;

use super::Interpreter;
use super::code::{Declaration, Expr, FunctionCode, Kind, Variable};
use super::library::{self, Unary};
use crate::catalog::{Attr, Base, Class};
use crate::limits;
use crate::source::Span;
use crate::syntax::ast::Binary::{self, *};
use crate::value::{Code, Function, Store, Value};

/// Keeps a formula worth a few evaluation steps, and its nesting shallow.
const MOST_TERMS: usize = 32;
/// After so many tries that came to nothing, a formula is no longer tried.
const MOST_MISSES: u8 = 8;

pub struct Formula {
    term: Term,
    misses: Cell<u8>,
}

/// A chain of operators, or a call of a built-in, that is a formula.
pub struct Simple {
    formula: Formula,
    /// The same, for any values.
    pub chain: Expr,
}

/// A comparison gives 1 or 0, and is only ever tested.
#[derive(Clone)]
enum Term {
    Number(f64),
    Local(u32),
    Variable(Variable),
    Operation(Binary, Box<[Term; 2]>),
    Builtin(Unary, Box<Term>),
    Member(Variable, Rc<str>, Option<Attr>),
    Element(Variable, Box<Term>),
    Choice(Box<[Term; 3]>),
    Call(Variable, Box<[Term]>),
    /// Sets a local, and goes on.
    Define(u32, Box<[Term; 2]>),
}

impl Term {
    fn is_truth(&self) -> bool {
        matches!(self, Term::Operation(operator, _) if !matches!(operator, Add | Subtract | Multiply | Divide | Remainder))
    }

    /// `room` is how many more terms it may have.
    fn number(expr: &Expr, room: &mut usize) -> Option<Term> {
        Term::of(expr, room).filter(|term| !term.is_truth())
    }

    fn of(expr: &Expr, room: &mut usize) -> Option<Term> {
        *room = room.checked_sub(1)?;
        let variable = |expr: &Expr| {
            if let Kind::Variable(variable) = &expr.kind { Some(variable.clone()) } else { None }
        };
        Some(match &expr.kind {
            Kind::Constant(Value::Number(number)) => Term::Number(*number),
            Kind::Variable(Variable::Local(slot)) => Term::Local(*slot),
            Kind::Variable(variable) => Term::Variable(variable.clone()),
            Kind::Simple(simple) => Term::of(&simple.chain, room)?,
            Kind::Give(_, inner) => Term::number(inner, room)?,
            Kind::Negate(operand) => {
                Term::Builtin(|number| -number, Box::new(Term::number(operand, room)?))
            }
            Kind::Chain(first, rest) => {
                rest.iter().try_fold(Term::of(first, room)?, |left, (operator, right)| {
                    let (right, joins_truths) =
                        (Term::of(right, room)?, matches!(operator, And | Or));
                    (left.is_truth() == joins_truths && right.is_truth() == joins_truths)
                        .then(|| Term::Operation(*operator, Box::new([left, right])))
                })?
            }
            Kind::Member(owner, member) => {
                Term::Member(variable(owner)?, member.name.clone(), member.attr)
            }
            Kind::Index(parts) => {
                Term::Element(variable(&parts[0])?, Box::new(Term::number(&parts[1], room)?))
            }
            Kind::If(branches, Some(otherwise)) => branches.iter().try_rfold(
                Term::number(otherwise, room)?,
                |otherwise, (test, body)| {
                    let test = Term::of(test, room).filter(Term::is_truth)?;
                    Some(Term::Choice(Box::new([test, Term::number(body, room)?, otherwise])))
                },
            )?,
            Kind::Call(callee, arguments) => match (&callee.kind, &arguments[..]) {
                (Kind::Constant(Value::Function(function)), [only])
                    if let Code::Library(index) = function.code =>
                {
                    Term::Builtin(
                        library::builtin(index).builtin().unary?,
                        Box::new(Term::number(only, room)?),
                    )
                }
                _ => Term::Call(
                    variable(callee)?,
                    arguments.iter().map(|it| Term::number(it, room)).collect::<Option<_>>()?,
                ),
            },
            _ => return None,
        })
    }

    /// A function's body, or the rest of that: declarations and early returns, and then its value.
    fn body(statements: &[Expr], room: &mut usize) -> Option<Term> {
        *room = room.checked_sub(1)?;
        let (first, rest) = statements.split_first()?;
        let returns = |body: &Expr| matches!(body.kind, Kind::Return(_));
        Some(match (&first.kind, rest) {
            (Kind::Block(_, statements), []) => Term::body(statements, room)?,
            (Kind::Return(value), _) => Term::number(value, room)?,
            (_, []) => Term::number(first, room)?,
            (Kind::Declare(declaration), _) => match &**declaration {
                Declaration {
                    variable: Variable::Local(slot),
                    declared: None,
                    value: Some(value),
                    ..
                } => Term::Define(
                    *slot,
                    Box::new([Term::number(value, room)?, Term::body(rest, room)?]),
                ),
                _ => return None,
            },
            (Kind::If(branches, None), _)
                if let [(test, body)] = &branches[..]
                    && returns(body) =>
            {
                let test = Term::of(test, room).filter(Term::is_truth)?;
                Term::Choice(Box::new([
                    test,
                    Term::body(std::slice::from_ref(body), room)?,
                    Term::body(rest, room)?,
                ]))
            }
            _ => return None,
        })
    }
}

impl Formula {
    /// Of a function that, given Numbers, only works out a Number.
    pub fn of_function(code: &FunctionCode) -> Option<Formula> {
        let mut types = code
            .parameters
            .iter()
            .map(|parameter| parameter.declared)
            .chain([code.result])
            .flatten();
        types.all(|declared| declared == Base::Number.one()).then_some(())?;
        Some(Formula {
            term: Term::body(std::slice::from_ref(&code.body), &mut { MOST_TERMS })?,
            misses: Cell::new(0),
        })
    }
}

pub fn chain(first: Box<Expr>, rest: Vec<(Binary, Expr)>, span: Span) -> Kind {
    simple_if_possible(Expr { kind: Kind::Chain(first, rest), span })
}

/// A script's own function is left to find out for itself whether it is a formula.
pub fn call(callee: Box<Expr>, arguments: Vec<Expr>, span: Span) -> Kind {
    let is_built_in = matches!(callee.kind, Kind::Constant(_));
    let call = Expr { kind: Kind::Call(callee, arguments), span };
    if is_built_in { simple_if_possible(call) } else { call.kind }
}

fn simple_if_possible(chain: Expr) -> Kind {
    match Term::of(&chain, &mut { MOST_TERMS }) {
        Some(term) => Kind::Simple(Box::new(Simple {
            formula: Formula { term, misses: Cell::new(0) },
            chain,
        })),
        None => chain.kind,
    }
}

/// NaN where there is no answer, or an operand was no Number.
#[inline(always)]
pub fn calculate(left: f64, operator: Binary, right: f64) -> f64 {
    let truth =
        |holds: bool| if left.is_nan() || right.is_nan() { f64::NAN } else { f64::from(holds) };
    match operator {
        Add => left + right,
        Subtract => left - right,
        Multiply => left * right,
        Divide if right != 0.0 => left / right,
        Remainder => remainder(left, right),
        Less => truth(left < right),
        LessEqual => truth(left <= right),
        Greater => truth(left > right),
        GreaterEqual => truth(left >= right),
        Equal => truth(left == right),
        NotEqual => truth(left != right),
        _ => f64::NAN,
    }
}

/// The C library's `fmod` is several times slower than this, which is as exact.
#[inline]
fn remainder(left: f64, right: f64) -> f64 {
    if (0.0..4e15).contains(&left) && (1.0..4e15).contains(&right) && right as i64 as f64 == right {
        // The quotient may have been rounded up to a whole number.
        let rest = left - (left / right) as i64 as f64 * right;
        return if rest < 0.0 { rest + right } else { rest };
    }
    left % right
}

impl Interpreter {
    /// NaN if the general path must decide.
    #[inline]
    pub(super) fn simple_number(&mut self, simple: &Simple) -> f64 {
        if simple.formula.term.is_truth() { f64::NAN } else { self.formula(&simple.formula) }
    }

    #[inline]
    pub(super) fn simple_truth(&mut self, simple: &Simple) -> Option<bool> {
        let truth = simple.formula.term.is_truth().then(|| self.formula(&simple.formula))?;
        (!truth.is_nan()).then_some(truth == 1.0)
    }

    #[inline(always)]
    fn formula(&mut self, formula: &Formula) -> f64 {
        if formula.misses.get() >= MOST_MISSES {
            return f64::NAN;
        }
        let number = self.compound_term(&formula.term);
        if number.is_nan() {
            formula.misses.set(formula.misses.get().saturating_add(1));
        }
        number
    }

    #[inline(always)]
    fn term(&mut self, term: &Term) -> f64 {
        match term {
            Term::Number(number) => *number,
            Term::Local(slot)
                if let Value::Number(number) = self.stack[self.base + *slot as usize] =>
            {
                number
            }
            _ => self.compound_term(term),
        }
    }

    fn compound_term(&mut self, term: &Term) -> f64 {
        match term {
            Term::Operation(operator @ (And | Or), parts) => match self.compound_term(&parts[0]) {
                left if left == f64::from(*operator == And) => self.compound_term(&parts[1]),
                decided => decided,
            },
            Term::Operation(operator, parts) => {
                let left = self.term(&parts[0]);
                if left.is_nan() { left } else { calculate(left, *operator, self.term(&parts[1])) }
            }
            Term::Choice(parts) => match self.compound_term(&parts[0]) {
                1.0 => self.term(&parts[1]),
                0.0 => self.term(&parts[2]),
                _ => f64::NAN,
            },
            Term::Builtin(function, operand) => match self.term(operand) {
                number if number.is_nan() => number,
                number => function(number),
            },
            Term::Call(callee, arguments) => self.call_term(callee, arguments),
            _ => self.reading_term(term),
        }
    }

    #[inline(never)]
    fn reading_term(&mut self, term: &Term) -> f64 {
        let number = |value: &Value| match value {
            Value::Driven(driver) => Some(driver.ready_number()),
            value => value.number(),
        };
        let found = match term {
            Term::Number(number) => Some(*number),
            Term::Local(slot) => self.looking_at(&Variable::Local(*slot), number),
            Term::Variable(variable) => self.looking_at(variable, number),
            Term::Member(owner, name, attr) => {
                self.looking_at(owner, |owner| match (owner, attr) {
                    (Value::Record(record), _) => Some(record.ready_number(record.index_of(name)?)),
                    (Value::Object(object), Some(attr))
                        if object.class() != Some(Class::Timeline) =>
                    {
                        Some(object.ready_number(object.slot_of(*attr)?))
                    }
                    (Value::Point(point), Some(Attr::X)) => Some(point.x),
                    (Value::Point(point), Some(Attr::Y)) => Some(point.y),
                    _ => None,
                })
            }
            Term::Element(owner, index) => {
                let index = self.term(index);
                self.looking_at(owner, |owner| match owner {
                    Value::Sequence(items) if index as u32 as f64 == index => {
                        Some(items.ready_number(index as usize))
                    }
                    _ => None,
                })
            }
            Term::Define(slot, parts) => {
                Some(self.term(&parts[0])).filter(|value| !value.is_nan()).map(|value| {
                    self.stack[self.base + *slot as usize] = Value::Number(value);
                    self.term(&parts[1])
                })
            }
            _ => None,
        };
        found.unwrap_or(f64::NAN)
    }

    /// Shows `look` what is in a variable, unresolved.
    #[inline(always)]
    fn looking_at<T>(
        &self,
        variable: &Variable,
        look: impl FnOnce(&Value) -> Option<T>,
    ) -> Option<T> {
        match (self.existing_cell(variable), variable) {
            (Some(cell), _) => look(cell.slots.borrow().first()?),
            (None, Variable::Local(slot)) => look(&self.stack[self.base + *slot as usize]),
            _ => None,
        }
    }

    /// The store of a variable, unless it is a local that nothing has referred to.
    #[inline(always)]
    pub(super) fn existing_cell<'a>(&'a self, variable: &'a Variable) -> Option<&'a Rc<Store>> {
        match variable {
            Variable::Global(cell) => Some(cell),
            Variable::Captured(index) => self.running.as_ref()?.captures.get(*index as usize),
            Variable::Local(slot)
                if let Value::Shared(cell) = &self.stack[self.base + *slot as usize] =>
            {
                Some(cell)
            }
            Variable::Local(_) => None,
        }
    }

    #[inline(never)]
    fn call_term(&mut self, callee: &Variable, arguments: &[Term]) -> f64 {
        let function = self.looking_at(callee, |callee| {
            if let Value::Function(function) = callee { Some(function.clone()) } else { None }
        });
        let (Some(function), first) = (function, self.stack.len()) else { return f64::NAN };
        for argument in arguments {
            let number = self.term(argument);
            if number.is_nan() {
                self.stack.truncate(first);
                return number;
            }
            self.stack.push(Value::Number(number));
        }
        let result = self.call_formula(&function, first);
        self.stack.truncate(first);
        result
    }

    /// The arguments are Numbers, on the stack from `first` on. NaN unless the function is a formula.
    #[inline(always)]
    pub(super) fn call_formula(&mut self, function: &Rc<Function>, first: usize) -> f64 {
        let Code::Script(index) = function.code else { return f64::NAN };
        let code = self.program.functions[index as usize].clone();
        let Some(formula) =
            code.formula.as_ref().filter(|_| self.stack.len() - first == code.parameters.len())
        else {
            return f64::NAN;
        };
        if self.depth >= limits::CALL_DEPTH || self.spend(3).is_err() {
            return f64::NAN;
        }
        if code.slots > code.parameters.len() {
            self.stack.resize(first + code.slots, Value::Unset);
        }
        let outer_base = std::mem::replace(&mut self.base, first);
        let outer = (!function.captures.is_empty()).then(|| self.running.replace(function.clone()));
        self.depth += 1;
        let result = match self.depth.is_multiple_of(8) {
            true => limits::with_stack(|| self.formula(formula)),
            false => self.formula(formula),
        };
        (self.depth, self.base) = (self.depth - 1, outer_base);
        outer.into_iter().for_each(|outer| self.running = outer);
        self.stack.truncate(first + code.parameters.len());
        result
    }
}
