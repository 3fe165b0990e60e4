//! Formulas on Numbers, worked out with no [`Value`] made on the way. A formula changes nothing, so
//! whenever it meets anything else it gives NaN, and the general path starts over.

use std::rc::Rc;

use super::Interpreter;
use crate::base::limits;
use crate::catalog::{Component, Role};
use crate::compile::code::Variable;
use crate::compile::formula::{Formula, Simple, Term};
use crate::syntax::ast::Binary::{self, *};
use crate::value::{Code, Function, Store, Value};

/// After so many tries that came to nothing, a formula is no longer tried.
const MOST_MISSES: u8 = 8;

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
            Term::Local(slot) if let Value::Number(number) = self.stack[*slot] => number,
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
            Term::Member(owner, member) => {
                self.looking_at(owner, |owner| match (owner, member.component) {
                    (Value::Record(record), _) => {
                        Some(record.ready_number(record.index_of(&member.name)?))
                    }
                    (Value::Object(object), _) => {
                        let attr = member.attribute_of(object)?;
                        if let Role::Member(slot) = attr.role {
                            return Some(object.members()?.ready_number(slot as usize));
                        }
                        let slot = object
                            .slot_of(attr)
                            .filter(|_| !matches!(attr.role, Role::PlayPosition));
                        Some(object.ready_number(slot?))
                    }
                    (Value::Point(point), Some(Component::X)) => Some(point.x),
                    (Value::Point(point), Some(Component::Y)) => Some(point.y),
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
                    self.stack[*slot] = Value::Number(value);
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
            (None, Variable::Local(slot)) => look(&self.stack[*slot]),
            _ => None,
        }
    }

    /// The store of a variable, unless it is a local that nothing has referred to.
    #[inline(always)]
    pub(super) fn existing_cell<'a>(&'a self, variable: &'a Variable) -> Option<&'a Rc<Store>> {
        match variable {
            Variable::Global(cell) => Some(cell),
            Variable::Captured(index) => self.stack.running.as_ref()?.captures.get(*index as usize),
            Variable::Local(slot) if let Value::Shared(cell) = &self.stack[*slot] => Some(cell),
            Variable::Local(_) => None,
        }
    }

    #[inline(never)]
    fn call_term(&mut self, callee: &Variable, arguments: &[Term]) -> f64 {
        let function = self.looking_at(callee, |callee| {
            if let Value::Function(function) = callee { Some(function.clone()) } else { None }
        });
        let (Some(function), first) = (function, self.stack.values.len()) else { return f64::NAN };
        for argument in arguments {
            let number = self.term(argument);
            if number.is_nan() {
                self.stack.values.truncate(first);
                return number;
            }
            self.stack.values.push(Value::Number(number));
        }
        let result = self.call_formula(&function, first);
        self.stack.values.truncate(first);
        result
    }

    /// The arguments are Numbers, on the stack from `first` on. NaN unless the function is a formula.
    #[inline(always)]
    pub(super) fn call_formula(&mut self, function: &Rc<Function>, first: usize) -> f64 {
        let Code::Script(index) = function.code else { return f64::NAN };
        let code = self.program.functions[index as usize].clone();
        let Some(formula) = code
            .formula
            .as_ref()
            .filter(|_| self.stack.values.len() - first == code.parameters.len())
        else {
            return f64::NAN;
        };
        if !limits::allows_call(self.stack.depth) || self.spend(3).is_err() {
            return f64::NAN;
        }
        if code.slots > code.parameters.len() {
            self.stack.values.resize(first + code.slots, Value::Unset);
        }
        let outer_base = std::mem::replace(&mut self.stack.base, first);
        let outer =
            (!function.captures.is_empty()).then(|| self.stack.running.replace(function.clone()));
        self.stack.depth += 1;
        let result = match self.stack.depth.is_multiple_of(8) {
            true => limits::with_stack(|| self.formula(formula)),
            false => self.formula(formula),
        };
        self.stack.depth -= 1;
        self.stack.base = outer_base;
        outer.into_iter().for_each(|outer| self.stack.running = outer);
        self.stack.values.truncate(first + code.parameters.len());
        result
    }
}
