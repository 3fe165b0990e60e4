//! Closures and calls.

use std::rc::Rc;

use super::Interpreter;
use super::evaluate::{Evaluated, Exit};
use super::library::{self, Arguments};
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::limits;
use crate::base::source::Span;
use crate::catalog::BaseType;
use crate::catalog::signature::{Label, match_arguments, wrong_count};
use crate::compile::code::{ArgumentLabel, Expr, FunctionCode, Kind, LabelledCall, Member};
use crate::compile::globals;
use crate::value::{Code, Function, Value, mismatch};

impl Interpreter {
    pub(super) fn closure(&mut self, index: u32) -> Value {
        let code = self.program.functions[index as usize].clone();
        let captures = code.captures.iter().map(|variable| self.cell(variable)).collect();
        Value::Function(Rc::new(Function {
            code: Code::Script(index),
            name: code.name.clone(),
            arity: code.arity(),
            captures,
        }))
    }

    pub(super) fn call_written(
        &mut self,
        callee: &Expr,
        arguments: &[Expr],
        span: Span,
    ) -> Evaluated {
        if let Kind::Constant(function) = &callee.kind {
            return self.call_with(function, None, arguments, span);
        }
        let function = self.evaluate_expr(callee)?;
        self.call_with(&function, None, arguments, span)
    }

    pub(super) fn call_method(
        &mut self,
        receiver: &Expr,
        member: &Member,
        arguments: &[Expr],
        span: Span,
    ) -> Evaluated {
        let receiver = self.evaluate_expr(receiver)?;
        self.call_method_of(receiver, member, arguments, span)
    }

    pub(super) fn call_method_of(
        &mut self,
        receiver: Value,
        member: &Member,
        arguments: &[Expr],
        span: Span,
    ) -> Evaluated {
        if let Some(method) = self.program.catalog.method(receiver.value_type(), &member.name) {
            let values = self.all(arguments)?;
            return Ok(self.call_builtin_method(method, &receiver, &values, arguments, span)?);
        }
        let function = self.function_in(&receiver, member)?;
        self.call_with(&function, Some(member.span), arguments, span)
    }

    #[inline]
    pub(super) fn call_builtin_method(
        &mut self,
        method: u32,
        receiver: &Value,
        values: &[Value],
        written: &[Expr],
        span: Span,
    ) -> Fallible<Value> {
        library::builtin(method).call(self, Arguments { receiver, values, written, span })
    }

    /// What `receiver.member(…)` calls, if that is no built-in method.
    fn function_in(&mut self, receiver: &Value, member: &Member) -> Fallible<Value> {
        let has_it = receiver.object().is_some_and(|object| member.attribute_of(object).is_some());
        if has_it || matches!(receiver, Value::Record(_)) {
            return self.member(receiver, member);
        }
        Err(self.unknown_member(receiver, &member.name, true).at(member.span))
    }

    pub(super) fn call_labelled(&mut self, call: &LabelledCall, span: Span) -> Evaluated {
        let mut callee = self.evaluate_expr(&call.callee)?;
        let mut receiver = Value::Null;
        if let Some(member) = &call.method {
            receiver = callee;
            callee = match self.program.catalog.method(receiver.value_type(), &member.name) {
                Some(method) => globals::function(self.program.catalog, method),
                None => self.function_in(&receiver, member)?,
            };
        }
        let Value::Function(function) = &callee else {
            let error = Diagnostic::error(format!(
                "{} takes no named argument and no block",
                callee.described()
            ));
            return Err(error.at(call.callee.span).into());
        };
        let places = self.parameters_for(function, call)?;
        // A script's function works out the defaults of those that are left unset.
        let missing =
            if matches!(function.code, Code::Script(_)) { Value::Unset } else { Value::Null };
        let count = places.iter().max().map_or(0, |last| last + 1);
        let mut values = vec![missing; count];
        let mut spans = vec![span; count];
        for (argument, place) in call.arguments.iter().zip(places) {
            values[place] = self.evaluate_expr(argument)?;
            spans[place] = argument.span;
        }
        let written: Vec<Expr> = spans
            .into_iter()
            .map(|span| Expr { kind: Kind::Constant(Value::Null), span })
            .collect();
        if let Code::Library(index) = function.code {
            return Ok(self.call_builtin_method(index, &receiver, &values, &written, span)?);
        }
        let first = self.stack.values.len();
        self.stack.values.extend(values);
        Ok(self.call_on_stack(&callee, first, &written, Some(span))?)
    }

    /// The parameter that each argument is for.
    fn parameters_for(&self, function: &Function, call: &LabelledCall) -> Fallible<Vec<usize>> {
        let sources = self.program.sources.borrow();
        let (parameters, declared) = match function.code {
            Code::Library(index) => (library::builtin(index).signature.named_parameters(), None),
            Code::Script(index) => {
                let code = &self.program.functions[index as usize];
                let named =
                    code.parameters.iter().map(|it| (sources.text(it.name), it.value.is_none()));
                (named.collect(), Some(code.span))
            }
        };
        let labels = call.labels.iter().map(|label| match label {
            ArgumentLabel::Position => Label::Position,
            ArgumentLabel::Name(name, _) => Label::Name(name),
            ArgumentLabel::Block => Label::Last,
        });
        let name = quoted_or(function.name.as_deref(), "this function");
        match_arguments(&name, &parameters, &labels.collect::<Vec<_>>()).map_err(
            |(argument, error)| {
                let error = declared
                    .into_iter()
                    .fold(error, |error, span| error.related(span, "declared here"));
                match argument.map(|index| (&call.labels[index], &call.arguments[index])) {
                    Some((ArgumentLabel::Name(_, span), _)) => error.at(*span),
                    Some((_, argument)) => error.at(argument.span),
                    None => error,
                }
            },
        )
    }

    /// Calls a function with all of `arguments`, as if that were written at `site`.
    pub(super) fn call_exactly(
        &mut self,
        function: &Value,
        arguments: &[Value],
        site: Span,
    ) -> Fallible<Value> {
        let first = self.stack.values.len();
        self.stack.values.extend_from_slice(arguments);
        self.call_on_stack(function, first, &[], Some(site))
    }

    fn call_with(
        &mut self,
        function: &Value,
        name: Option<Span>,
        arguments: &[Expr],
        span: Span,
    ) -> Evaluated {
        let first = self.stack.values.len();
        for argument in arguments {
            match self.evaluate_expr(argument) {
                Ok(value) => self.stack.values.push(value),
                Err(exit) => {
                    self.stack.values.truncate(first);
                    return Err(exit);
                }
            }
        }
        Ok(self.call_on_stack(function, first, arguments, Some(span)).at(name.unwrap_or(span))?)
    }

    /// Calls a function with as many of `arguments` as it takes.
    pub(super) fn call_back(
        &mut self,
        function: &Value,
        arguments: &[Value],
        at: Span,
    ) -> Fallible<Value> {
        let taken = match function {
            Value::Function(script) if matches!(script.code, Code::Script(_)) => script.arity.1,
            // `xs.map(round)` must not hand the index to an optional parameter.
            Value::Function(builtin) => builtin.arity.0.max(1).min(builtin.arity.1),
            _ => 1,
        };
        let first = self.stack.values.len();
        self.stack.values.extend(arguments.iter().take(taken).cloned());
        self.call_on_stack(function, first, &[], (self.stack.depth > 0).then_some(at)).at(at)
    }

    /// Calls a function that the script did not write as one, and so has no place in a call chain.
    pub(super) fn call_quietly(&mut self, function: &Value) -> Fallible<Value> {
        self.call_on_stack(function, self.stack.values.len(), &[], None)
    }

    /// The arguments are on the stack from `first` on, and are gone afterwards.
    fn call_on_stack(
        &mut self,
        callee: &Value,
        first: usize,
        written: &[Expr],
        site: Option<Span>,
    ) -> Fallible<Value> {
        if let Value::Function(function) = callee
            && let Code::Script(index) = function.code
        {
            if self.stack.values[first..]
                .iter()
                .all(|argument| matches!(argument, Value::Number(_)))
                && let number = self.call_formula(function, first)
                && !number.is_nan()
            {
                self.stack.values.truncate(first);
                return Ok(Value::Number(number));
            }
            let code = self.program.functions[index as usize].clone();
            let result = self.call_script(function, &code, first, written, site);
            self.stack.values.truncate(first);
            return result;
        }
        if let (Value::Function(function), &[Value::Number(number)]) =
            (callee, &self.stack.values[first..])
            && let Code::Library(index) = function.code
            && let Some(result) = library::builtin(index).signature.unary.map(|unary| unary(number))
            && !result.is_nan()
        {
            self.stack.values.truncate(first);
            return Ok(Value::Number(result));
        }
        let values: smallvec::SmallVec<[Value; 4]> = self.stack.values.drain(first..).collect();
        match (callee, &values[..]) {
            (Value::Function(function), _) if let Code::Library(index) = function.code => {
                let arguments = Arguments {
                    receiver: &Value::Null,
                    values: &values,
                    written,
                    span: site.unwrap_or_default(),
                };
                library::builtin(index).call(self, arguments)
            }
            (Value::Easing(easing), [Value::Number(fraction)]) => {
                Value::Number(easing.at(*fraction)).unless_nan()
            }
            (Value::Easing(_), [other]) => {
                Err(mismatch("an interpolator's argument", BaseType::Number.one(), other))
            }
            (Value::Easing(_), _) => Err(wrong_count("an interpolator", (1, 1), values.len())),
            _ => Err(Diagnostic::error(format!("cannot call {}", callee.described()))
                .label("this is not a function")),
        }
    }

    fn call_script(
        &mut self,
        function: &Rc<Function>,
        code: &FunctionCode,
        first: usize,
        written: &[Expr],
        site: Option<Span>,
    ) -> Fallible<Value> {
        let given = self.stack.values.len() - first;
        if given < function.arity.0 || given > function.arity.1 {
            let name = quoted_or(code.name.as_deref(), "this function");
            return Err(
                wrong_count(&name, function.arity, given).related(code.span, "declared here")
            );
        }
        if let Some(census) = self.scene.census()
            && self.is_standard(code.span)
            && site.is_some_and(|site| !self.is_standard(site))
        {
            census.library_call.set(site);
        }
        if !limits::allows_call(self.stack.depth) {
            return Err(too_deep(self.stack.depth));
        }
        for (index, parameter) in code.parameters[..given].iter().enumerate() {
            if let Some(declared) = parameter.declared
                && !matches!(self.stack.values[first + index], Value::Unset)
            {
                let sources = self.program.sources.clone();
                let what = || format!("`{}`", sources.borrow().text(parameter.name));
                let fitted = std::mem::take(&mut self.stack.values[first + index])
                    .fitted(declared, &what, self);
                let span = written.get(index).map_or(parameter.name, |argument| argument.span);
                self.stack.values[first + index] = fitted
                    .map_err(|error| error.at(span).related(parameter.name, "declared here"))?;
            }
        }
        self.stack.values.resize(first + code.slots.max(given), Value::Unset);
        let outer = (
            std::mem::replace(&mut self.stack.base, first),
            self.stack.running.replace(function.clone()),
        );
        let outer_collector = self.collector.take();
        let outer_move = self.last_cursor_move();
        self.stack.depth += 1;
        let outcome = limits::with_stack(|| self.run_body(code));
        self.stack.depth -= 1;
        (self.stack.base, self.stack.running) = outer;
        let collector = std::mem::replace(&mut self.collector, outer_collector);
        self.restore_cursor_move(outer_move);
        let result = match (outcome, collector) {
            (Err(Exit::Error(error)), _) => Err(error),
            (Ok(value), None) => Ok(value),
            (Ok(value), Some(collector)) => {
                self.function_result(*collector, value, false, code.span)
            }
            (Err(_), None) => Ok(std::mem::take(&mut self.stack.returned)),
            (Err(_), Some(collector)) => {
                let returned = std::mem::take(&mut self.stack.returned);
                self.function_result(*collector, returned, true, code.span)
            }
        };
        let result = match code.result {
            Some(wanted) => result.and_then(|value| {
                value.fitted(wanted, &|| "the result".into(), self).at(code.span)
            }),
            None => result,
        };
        result.map_err(|error| {
            let Some(site) = site else { return error };
            let name = quoted_or(code.name.as_deref(), "a function");
            self.blame(error.during(format!("in {name}, called"), site), site)
        })
    }

    #[inline]
    fn run_body(&mut self, code: &FunctionCode) -> Evaluated {
        for (index, parameter) in (0..).zip(&code.parameters) {
            let is_unset = match &self.stack[index] {
                Value::Shared(cell) => matches!(cell.slot(0), Value::Unset),
                other => matches!(other, Value::Unset),
            };
            if is_unset {
                self.declare(parameter)?;
            } else if parameter.declared.is_some() {
                self.cell(&parameter.variable).declare(parameter.declared);
            }
        }
        self.evaluate_expr(&code.body)
    }

    /// Runs a file's top level, which gives to whatever is collecting.
    pub(super) fn run_top_level(&mut self, function: u32) -> Fallible<()> {
        let code = self.program.functions[function as usize].clone();
        let first = self.stack.values.len();
        self.stack.values.resize(first + code.slots, Value::Unset);
        let outer_base = std::mem::replace(&mut self.stack.base, first);
        self.stack.depth += 1;
        let outcome = limits::with_stack(|| self.evaluate_expr(&code.body));
        self.stack.depth -= 1;
        self.stack.base = outer_base;
        self.stack.values.truncate(first);
        if let Err(Exit::Error(error)) = outcome { Err(error) } else { Ok(()) }
    }

    pub(super) fn purely<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let is_a_look = self.stack.depth == 0;
        if is_a_look {
            self.budget.refuel();
        }
        let outer = self.changes.enter_pure(is_a_look);
        let result = work(self);
        self.changes.leave_pure(outer);
        result
    }
}

fn quoted_or(name: Option<&str>, nameless: &str) -> String {
    name.map_or_else(|| nameless.into(), |name| format!("`{name}`"))
}

#[cold]
fn too_deep(depth: usize) -> Diagnostic {
    let limit = match depth < limits::CALL_DEPTH {
        true => "what this browser allows".into(),
        false => format!("the limit of {}", crate::base::number::grouped(depth as u64)),
    };
    Diagnostic::error(format!("the call depth is over {limit}"))
        .help("a function that calls itself needs a case in which it does not")
}
