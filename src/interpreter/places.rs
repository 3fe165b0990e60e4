//! Declaring and reading variables and elements, and finding the places that code names.

use std::rc::Rc;

use super::Interpreter;
use super::evaluate::Evaluated;
use crate::base::diagnostic::{At, Diagnostic, Fallible, counted};
use crate::base::number::shortest;
use crate::base::source::Span;
use crate::catalog::{Attr, BaseType, Cardinality, Component, Initial, Role, Type};
use crate::compile::code::{Declaration, Expr, Kind, Member, Variable};
use crate::value::{Context, Place, Store, Value, check_item_count, mismatch};

impl Interpreter {
    #[inline]
    pub(super) fn variable_value(&mut self, variable: &Variable, span: Span) -> Fallible<Value> {
        let content = match variable {
            Variable::Local(slot) => match &self.stack[*slot] {
                Value::Number(number) => return Ok(Value::Number(*number)),
                Value::Shared(cell) => cell.slot(0),
                other => other.clone(),
            },
            Variable::Global(cell) => cell.slot(0),
            Variable::Captured(_) => self.cell(variable).slot(0),
        };
        match content {
            Value::Unset => Err(self.unset(span)),
            content => content.resolved(self),
        }
    }

    #[cold]
    pub(super) fn unset(&self, span: Span) -> Diagnostic {
        Diagnostic::error(format!(
            "`{}` has no value yet",
            self.program.sources.borrow().text(span)
        ))
        .at(span)
        .help("its declaration has not run, or gave it no value")
    }

    /// The store of a variable. A local gets one the first time that something refers to it.
    pub(super) fn cell(&mut self, variable: &Variable) -> Rc<Store> {
        match variable {
            Variable::Global(cell) => cell.clone(),
            Variable::Captured(index) => {
                let cell = self
                    .stack
                    .running
                    .as_ref()
                    .and_then(|function| function.captures.get(*index as usize));
                cell.cloned().unwrap_or_else(|| Store::variable(Value::Unset))
            }
            Variable::Local(slot) => match &mut self.stack[*slot] {
                Value::Shared(cell) => cell.clone(),
                content => {
                    let cell = Store::variable(std::mem::take(content));
                    *content = Value::Shared(cell.clone());
                    cell
                }
            },
        }
    }

    pub(super) fn declare(&mut self, declaration: &Declaration) -> Evaluated<()> {
        let Declaration { variable, name, declared, value, cell } = declaration;
        let content = match (value, declared) {
            (Some(expr), _) => {
                let value = self.evaluate_expr(expr)?;
                let sources = self.program.sources.clone();
                match (value, *declared) {
                    (Value::Bound(bind), declared) => bind.fitted(declared, None),
                    (value, Some(declared)) => value
                        .fitted(declared, &|| format!("`{}`", sources.borrow().text(*name)), self)
                        .at(expr.span)?,
                    (value, None) => value,
                }
            }
            (None, Some(declared)) => initial_value(*declared),
            (None, None) => Value::Null,
        };
        let content = match cell {
            Some(cell) => self.value_of_cell(cell, content, *declared).at(*name)?,
            None => content,
        };
        if let (Value::Bound(bind), None) = (&content, self.changes.pure_since()) {
            self.scene.note_bound_variable(bind);
        }
        self.define(variable, *declared, content)?;
        Ok(())
    }

    #[inline]
    pub(super) fn define(
        &mut self,
        variable: &Variable,
        declared: Option<Type>,
        content: Value,
    ) -> Fallible<()> {
        if let (Variable::Local(slot), None) = (variable, declared)
            && let slot = &mut self.stack[*slot]
            && !matches!(slot, Value::Shared(_))
        {
            *slot = content;
            return Ok(());
        }
        let place = Place::slot(self.cell(variable), 0);
        place.evict_owner(self)?;
        place.store.declare(declared);
        place.put(content);
        self.changes.note_write();
        Ok(())
    }

    pub(super) fn element(
        &mut self,
        owner: &Value,
        index: &Value,
        index_span: Span,
    ) -> Fallible<Value> {
        match (owner, index) {
            (Value::Sequence(items), _) => items
                .slot(position(index, items.len(), "sequence", "item").at(index_span)?)
                .resolved(self),
            (Value::String(text), _) => {
                self.spend(text.len() / 64)?;
                let at =
                    position(index, text.chars().count(), "String", "letter").at(index_span)?;
                Ok(Value::text(text.chars().skip(at).take(1).collect::<String>()))
            }
            _ => {
                let place = self.indexed(owner, index, false).at(index_span)?;
                self.read(&place)
            }
        }
    }

    pub(super) fn indexed(
        &mut self,
        owner: &Value,
        index: &Value,
        may_add: bool,
    ) -> Fallible<Place> {
        match (owner, index) {
            (Value::Sequence(items), _) => {
                Ok(Place::slot(items.clone(), position(index, items.len(), "sequence", "item")?))
            }
            (Value::Record(_) | Value::Object(_), Value::String(name)) => {
                self.named(owner, name, may_add)
            }
            (Value::Record(_), _) => Err(mismatch("a record's key", BaseType::String.one(), index)),
            (Value::String(_), _) => Err(Diagnostic::error("a String cannot be changed")
                .help("build a new one, with `slice` and `+`")),
            _ => Err(Diagnostic::error(format!("cannot index {}", owner.described()))),
        }
    }

    #[inline]
    pub(super) fn member_place(
        &mut self,
        owner: &Value,
        member: &Member,
        may_add: bool,
    ) -> Fallible<Place> {
        match owner {
            Value::Object(object) if let Some(attr) = member.attribute_of(object) => {
                self.attribute_place(object, attr)
            }
            _ => self.named(owner, &member.name, may_add),
        }
    }

    #[inline]
    fn attribute_place(&mut self, object: &Rc<Store>, attr: Attr) -> Fallible<Place> {
        if matches!(attr.role, Role::Method) {
            return Err(Diagnostic::error(format!(
                "`{attr}` is a function of its class, and cannot be changed"
            )));
        }
        self.await_defaults(object, attr)?;
        Ok(Place::attribute(object.clone(), attr))
    }

    pub(super) fn named(
        &mut self,
        owner: &Value,
        name: &Rc<str>,
        may_add: bool,
    ) -> Fallible<Place> {
        match owner {
            Value::Object(object)
                if let Some(attr) = owner.class().and_then(|it| it.attribute(name)) =>
            {
                self.attribute_place(object, attr)
            }
            Value::Record(record) if let Some(index) = record.index_of(name) => {
                Ok(Place::slot(record.clone(), index))
            }
            Value::Record(record) if may_add => {
                self.check_changeable(record)?;
                check_item_count(record.len() + 1)?;
                Ok(Place::slot(record.clone(), record.add_field(name.clone())))
            }
            Value::Point(_)
                if matches!(Component::named(name), Some(Component::X | Component::Y)) =>
            {
                Err(Diagnostic::error(format!("a Point's `{name}` cannot be changed by itself"))
                    .help("change the whole Point, as in `p = (10, p.y)` or `p => by((10, 0))`"))
            }
            _ => Err(self.unknown_member(owner, name, false)),
        }
    }

    pub(super) fn place(&mut self, target: &Expr) -> Evaluated<Place> {
        self.place_or_new_field(target, false)
    }

    pub(super) fn place_or_new_field(&mut self, target: &Expr, may_add: bool) -> Evaluated<Place> {
        Ok(match &target.bare().kind {
            Kind::Variable(variable) => Place::slot(self.cell(variable), 0),
            Kind::Member(owner, member) => {
                let owner = self.evaluate_expr(owner)?;
                self.member_place(&owner, member, may_add).at(member.span)?
            }
            Kind::Index(parts) => {
                let owner = self.evaluate_expr(&parts[0])?;
                let index = self.evaluate_expr(&parts[1])?;
                self.indexed(&owner, &index, may_add).at(parts[1].span)?
            }
            Kind::Dereference(pointer) => match self.evaluate_expr(pointer)? {
                Value::Pointer(place) => place,
                other => {
                    return Err(mismatch("what follows `*`", BaseType::Pointer.one(), &other)
                        .help("`&x` makes a pointer to `x`")
                        .at(pointer.span)
                        .into());
                }
            },
            _ => return Err(Diagnostic::error("this cannot be changed").at(target.span).into()),
        })
    }
}

/// What a variable of a declared type holds when it is given no value.
pub(super) fn initial_value(declared: Type) -> Value {
    match (declared.cardinality, declared.base) {
        (Cardinality::Optional | Cardinality::OptionalSequence, _)
        | (Cardinality::One, BaseType::Any) => Value::Null,
        (Cardinality::Sequence | Cardinality::Several, _) => Initial::Empty.into(),
        (_, BaseType::Number | BaseType::Integer) => Value::Number(0.0),
        (_, BaseType::Boolean) => Value::Boolean(false),
        (_, BaseType::String) => Value::text(""),
        (_, BaseType::Time) => Initial::NoTime.into(),
        (_, BaseType::Point) => Initial::Origin.into(),
        _ => Value::Unset,
    }
}

#[inline]
pub(super) fn position(index: &Value, length: usize, what: &str, part: &str) -> Fallible<usize> {
    let number =
        index.number().ok_or_else(|| mismatch("an index", BaseType::Number.one(), index))?;
    let at = number as usize;
    if at < length && at as f64 == number {
        return Ok(at);
    }
    let written = shortest(number);
    if number.fract() != 0.0 && number.is_finite() {
        return Err(Diagnostic::error(format!("an index must be a whole number, not {written}"))
            .help("`floor(i)` rounds down"));
    }
    let items = counted(length, part);
    let help = (length > 0).then(|| format!("its indexes go from 0 to {}", length - 1));
    Err(Diagnostic::error(format!("index {written} is out of range: this {what} has {items}"))
        .maybe_help(help))
}
