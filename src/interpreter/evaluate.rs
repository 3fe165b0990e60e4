//! Walks code.

use std::rc::Rc;

use kurbo::Point;

use super::Interpreter;
use super::collectable::is_nothing;
use super::operators;
use super::ranges::RangeItems;
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::format::Format;
use crate::base::limits;
use crate::base::parts::part;
use crate::base::source::Span;
use crate::base::time::Time;
use crate::catalog::BaseType;
use crate::compile::code::{Deep, Expr, For, Giving, Kind, Range, Variable};
use crate::compile::globals::RunValue;
use crate::syntax::ast::Binary;
use crate::value::{
    Bind, Context, Store, Value, check_item_count, check_text_length, mismatch, time_overflow,
};

/// Why an evaluation gave no value.
pub enum Exit {
    Error(Diagnostic),
    Break,
    Continue,
    /// The value is in `CallStack::returned`.
    Return,
}

pub type Evaluated<T = Value> = Result<T, Exit>;

impl Exit {
    #[inline]
    fn at(self, span: Span) -> Exit {
        match self {
            Exit::Error(error) => Exit::Error(error.at(span)),
            exit => exit,
        }
    }
}

impl From<Diagnostic> for Exit {
    fn from(error: Diagnostic) -> Exit {
        Exit::Error(error)
    }
}

impl Interpreter {
    #[inline]
    pub(super) fn evaluate_expr(&mut self, expr: &Expr) -> Evaluated {
        match &expr.kind {
            Kind::Constant(Value::Number(number)) => Ok(Value::Number(*number)),
            Kind::Variable(Variable::Local(slot))
                if let Value::Number(number) = self.stack[*slot] =>
            {
                Ok(Value::Number(number))
            }
            Kind::Variable(variable) => Ok(self.variable_value(variable, expr.span)?),
            Kind::Simple(simple)
                if let number = self.simple_number(simple)
                    && !number.is_nan() =>
            {
                self.budget.spend_unchecked(1);
                Ok(Value::Number(number))
            }
            _ => self.compound(expr).map_err(|exit| exit.at(expr.span)),
        }
    }

    /// What runs in inner loops. The rest is apart, to keep this function's stack frame small.
    fn compound(&mut self, expr: &Expr) -> Evaluated {
        self.spend(1)?;
        match &expr.kind {
            Kind::Constant(value) => Ok(value.clone()),
            Kind::Chain(first, rest) => self.chain(first, rest),
            Kind::Simple(simple) => self.evaluate_expr(&simple.chain),
            Kind::Call(callee, arguments) => self.call_written(callee, arguments, expr.span),
            Kind::Member(owner, side)
                if side.size_axis.is_some()
                    && let Kind::Member(node, bounds) = &owner.bare().kind =>
            {
                let node = self.evaluate_expr(node)?;
                Ok(self.side_of_bounds(&node, bounds, side)?)
            }
            Kind::Member(owner, member) => {
                let owner = self.evaluate_expr(owner)?;
                Ok(self.member(&owner, member)?)
            }
            Kind::Index(parts) => {
                let owner = self.evaluate_expr(&parts[0])?;
                let index = self.evaluate_expr(&parts[1])?;
                Ok(self.element(&owner, &index, parts[1].span)?)
            }
            Kind::If(branches, otherwise) => {
                for (test, body) in branches {
                    if self.test(test)? {
                        return self.evaluate_expr(body);
                    }
                }
                otherwise.as_ref().map_or(Ok(Value::Null), |body| self.evaluate_expr(body))
            }
            Kind::Block(slots, statements) => {
                slots.iter().for_each(|&slot| self.stack[slot] = Value::Unset);
                statements
                    .iter()
                    .try_fold(Value::Null, |_, statement| self.evaluate_expr(statement))
            }
            Kind::Give(giving, inner) => {
                let sight_keys = self.sight_keys;
                let value = self.evaluate_expr(inner)?;
                if self.sight_keys != sight_keys && *giving != Giving::Drop {
                    self.note_sights(sight_keys, &value, *giving, expr.span)?;
                }
                match value {
                    plain @ (Value::Null | Value::Number(_) | Value::Boolean(_)) => Ok(plain),
                    value if *giving == Giving::Drop => Ok(self.check_droppable(value)?),
                    value => Ok(self.give(value, *giving, expr.span)?),
                }
            }
            Kind::Assign(parts, operator) => {
                self.assign(&parts[0], *operator, &parts[1], expr.span).map(|()| Value::Null)
            }
            Kind::Insert(parts) => {
                self.insert(&parts[0], &parts[1], expr.span).map(|()| Value::Null)
            }
            Kind::Declare(declaration) => self.declare(declaration).map(|()| Value::Null),
            _ => self.seldom(expr),
        }
    }

    #[inline(never)]
    fn seldom(&mut self, expr: &Expr) -> Evaluated {
        let span = expr.span;
        Ok(match &expr.kind {
            Kind::Frames(time, frames) => {
                if !self.changes.is_in_a_look() {
                    self.frame_rate.fix(span);
                }
                let sum = Time::from_frames(*frames, self.frame_rate.get())
                    .and_then(|frames| frames.checked_add(*time));
                Value::Time(sum.ok_or_else(time_overflow)?)
            }
            Kind::Run(which) => self.run_value(*which, span)?,
            Kind::Labelled(call) => self.call_labelled(call, span)?,
            Kind::EasedBind(goal, pace) => self.eased_bind(*goal, *pace, span),
            Kind::Late(function, picks) => self.late(*function, *picks, span)?,
            Kind::Picking(picking) => self.picking(picking)?,
            Kind::Path(index, picks) => self.path_value(*index, picks)?,
            Kind::Scene(scene) => self.scene_statement(scene, span).map(|()| Value::Null)?,
            Kind::Template(first, parts) => self.template(first, parts)?,
            Kind::Point(parts) => Value::Point(Point::new(
                self.number(&parts[0], "a Point's x")?,
                self.number(&parts[1], "a Point's y")?,
            )),
            Kind::Sequence(items) => Value::sequence(self.all(items)?),
            Kind::Range(range) => {
                let items = self.range(range)?;
                self.spend(items.count)?;
                Value::sequence((0..items.count).map(|index| items.at(index)).collect())
            }
            Kind::Record(keys, fields) => Value::Record(Store::record(
                keys.clone(),
                self.all(fields.iter().map(|field| &field.1))?,
            )),
            Kind::Object(class, fields) => self.construct(*class, fields, span)?,
            Kind::Function(index) => self.closure(*index),
            Kind::Method(receiver, member, arguments) => {
                self.call_method(receiver, member, arguments, span)?
            }
            Kind::Negate(operand) => operators::negated(&self.evaluate_expr(operand)?)?,
            Kind::Not(operand) => Value::Boolean(!self.test(operand)?),
            Kind::Sizeof(operand) => {
                let operand = self.evaluate_expr(operand)?;
                Value::Number(self.size_of(&operand)? as f64)
            }
            Kind::AddressOf(target) => Value::Pointer(self.place(target)?),
            Kind::Dereference(_) => {
                let place = self.place(expr)?;
                self.read(&place)?
            }
            Kind::Bind(function, link) => {
                // What is no place, such as a Point's `x`, is bound one way only.
                let linked = link.as_ref().and_then(|link| self.place(link).ok());
                Value::Bound(Rc::new(Bind::new(self.closure(*function), span, linked)))
            }
            Kind::Item(wanted, item) => self.evaluate_expr(item)?.fitted(
                *wanted,
                &|| "an item of this sequence".into(),
                self,
            )?,
            Kind::Watched(inner) => self.watched(inner)?,
            Kind::Deep(Deep(Some(inner))) => limits::with_stack(|| self.evaluate_expr(inner))?,
            Kind::For(each) => self.for_loop(each, span)?,
            Kind::While(parts) => {
                while self.test(&parts[0])? {
                    match self.evaluate_expr(&parts[1]) {
                        Ok(_) | Err(Exit::Continue) => self.spend(1)?,
                        Err(Exit::Break) => break,
                        Err(exit) => return Err(exit),
                    }
                }
                Value::Null
            }
            Kind::Delete(parts) => self.delete(&parts[0], &parts[1]).map(|()| Value::Null)?,
            Kind::Return(value) => {
                self.stack.returned = self.evaluate_expr(value)?;
                return Err(Exit::Return);
            }
            Kind::Break => return Err(Exit::Break),
            Kind::Continue => return Err(Exit::Continue),
            Kind::Import(module) => {
                if self.imported.insert(*module) {
                    self.run_top_level(self.program.modules[*module].function)
                        .map_err(|error| error.during("in the file imported", span))?;
                }
                Value::Null
            }
            Kind::Echo(inner) => {
                let value = self.evaluate_expr(inner)?;
                let is_empty_sequence =
                    matches!(&value, Value::Sequence(items) if items.len() == 0);
                if !is_nothing(&value, false)
                    || (is_empty_sequence && !matches!(inner.kind, Kind::For(_)))
                {
                    type Echo = fn(&mut Interpreter, Value, Span) -> Fallible<()>;
                    part!(editing, Interpreter::echo as Echo)(self, value, span)?;
                }
                Value::Null
            }
            _ => self.animation(expr)?,
        })
    }

    pub(super) fn all<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Evaluated<Vec<Value>> {
        let exprs = exprs.into_iter();
        let mut values = Vec::with_capacity(exprs.size_hint().0);
        for expr in exprs {
            values.push(self.evaluate_expr(expr)?);
        }
        Ok(values)
    }

    #[inline]
    fn test(&mut self, condition: &Expr) -> Evaluated<bool> {
        if let Kind::Simple(simple) = &condition.kind
            && let Some(truth) = self.simple_truth(simple)
        {
            return Ok(truth);
        }
        let value = self.evaluate_expr(condition)?;
        Ok(truth(&value, condition.span)?)
    }

    fn number(&mut self, expr: &Expr, what: &str) -> Evaluated<f64> {
        let value = self.evaluate_expr(expr)?;
        Ok(value
            .number()
            .ok_or_else(|| mismatch(what, BaseType::Number.one(), &value).at(expr.span))?)
    }

    pub(super) fn time(&mut self, expr: &Expr, what: &str) -> Evaluated<Time> {
        match self.evaluate_expr(expr)? {
            Value::Time(time) => Ok(time),
            other => Err(mismatch(what, BaseType::Time.one(), &other).at(expr.span).into()),
        }
    }

    fn chain(&mut self, first: &Expr, rest: &[(Binary, Expr)]) -> Evaluated {
        let mut left = self.evaluate_expr(first)?;
        let mut left_span = first.span;
        for (operator, operand) in rest {
            left = match operator {
                Binary::And => Value::Boolean(truth(&left, left_span)? && self.test(operand)?),
                Binary::Or => Value::Boolean(truth(&left, left_span)? || self.test(operand)?),
                _ => {
                    let right = self.evaluate_expr(operand)?;
                    self.operate(&left, *operator, &right).map_err(|error| {
                        let operands = std::iter::once(first).chain(rest.iter().map(|(_, it)| it));
                        self.with_bracket_moved(error, operands).at(left_span.to(operand.span))
                    })?
                }
            };
            left_span.end = operand.span.end;
        }
        self.spend(rest.len())?;
        Ok(left)
    }

    fn run_value(&mut self, which: RunValue, span: Span) -> Fallible<Value> {
        match which {
            RunValue::Now | RunValue::Caption | RunValue::Mouse => self.clock_reads += 1,
            RunValue::Cursor | RunValue::Main | RunValue::Stage => self.other_reads += 1,
        }
        Ok(match which {
            RunValue::Now => Value::Time(self.playback.now()),
            RunValue::Caption => {
                Value::String(self.speech()?.map(|it| it.text).unwrap_or_default())
            }
            RunValue::Cursor => Value::Time(self.cursor()?),
            RunValue::Main => Value::Object(self.main.clone()),
            RunValue::Mouse => Value::Record(self.mouse.clone()),
            RunValue::Stage => Value::Object(self.scene.mention_stage(span)),
        })
    }

    fn template(&mut self, first: &str, parts: &[(Expr, Option<Format>, String)]) -> Evaluated {
        let mut text = first.to_owned();
        for (expr, format, after) in parts {
            match (self.evaluate_expr(expr)?, format) {
                (value, None) => value.print_to(&mut text, self).at(expr.span)?,
                (value, Some(format)) => text += &value.formatted(format).at(expr.span)?,
            }
            text += after;
            check_text_length(text.len())?;
        }
        self.spend(text.len() / 16)?;
        Ok(Value::text(text))
    }

    fn range(&mut self, range: &Range) -> Evaluated<RangeItems> {
        let from = self.evaluate_expr(&range.from)?;
        let to = self.evaluate_expr(&range.to)?;
        let step = range.step.as_ref().map(|step| self.evaluate_expr(step)).transpose()?;
        Ok(RangeItems::new(&from, &to, step.as_ref(), range.inclusive)?)
    }

    fn for_loop(&mut self, each: &For, span: Span) -> Evaluated {
        if let Kind::Range(range) = &each.over.kind {
            let items = self.range(range).map_err(|exit| exit.at(each.over.span))?;
            return self.rounds(each, (0..items.count).map(|index| items.at(index)), span);
        }
        let items = match self.evaluate_expr(&each.over)? {
            Value::Sequence(items) => items.values(self)?,
            Value::String(text) => super::library::letters(&text)?,
            other => {
                let error = Diagnostic::error(format!(
                    "`for` goes through a sequence, not {}",
                    other.described()
                ));
                let help = match other {
                    Value::Record(_) => Some("`keys(r)` gives a record's field names".into()),
                    Value::Number(_) => Some("count with a range: `for (i in [0..<n])`".into()),
                    _ => None,
                };
                return Err(error.at(each.over.span).maybe_help(help).into());
            }
        };
        self.spend(items.len() / 8)?;
        self.rounds(each, items.into_iter(), span)
    }

    fn rounds(&mut self, each: &For, items: impl Iterator<Item = Value>, span: Span) -> Evaluated {
        let mut values = Vec::new();
        if each.keeps_values && each.filter.is_none() {
            values.reserve_exact(items.size_hint().0.min(1 << 20));
        }
        let is_one_sequence_each = each.collects && self.lays_side_by_side();
        for (index, item) in items.enumerate() {
            self.spend(1)?;
            self.stack[each.slot] = item;
            self.stack[each.slot + 1] = Value::Number(index as f64);
            if let Some(filter) = &each.filter
                && !self.test(filter)?
            {
                continue;
            }
            let round = match is_one_sequence_each {
                true => self.as_one_sequence(&each.body, span)?,
                false => self.evaluate_expr(&each.body),
            };
            match round {
                Ok(value) if each.keeps_values => values.push(value),
                Ok(_) | Err(Exit::Continue) => {}
                Err(Exit::Break) => break,
                Err(exit) => return Err(exit),
            }
        }
        check_item_count(values.len())?;
        Ok(if each.keeps_values { Value::sequence(values) } else { Value::Null })
    }
}

#[inline]
fn truth(value: &Value, span: Span) -> Fallible<bool> {
    match value {
        Value::Boolean(boolean) => Ok(*boolean),
        _ => Err(mismatch("a condition", BaseType::Boolean.one(), value).at(span)),
    }
}
