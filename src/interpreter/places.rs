//! Declaring, finding and reading variables, attributes, fields and elements.

use std::rc::Rc;

use kurbo::Point;

use super::Interpreter;
use super::evaluate::Evaluated;
use super::unknown::unknown_member;
use crate::base::diagnostic::{At, Diagnostic, Fallible, counted};
use crate::base::number::shortest;
use crate::base::source::Span;
use crate::catalog::{Access, Attr, Attribute, BaseType, Cardinality, Class, Initial, Type};
use crate::compile::code::{Declaration, Expr, Kind, Member, Variable};
use crate::timeline::objects;
use crate::value::{Context, Place, Store, Value, check_item_count, mismatch};

impl Interpreter {
    #[inline]
    pub(super) fn variable_value(&mut self, variable: &Variable, span: Span) -> Fallible<Value> {
        let content = match variable {
            Variable::Local(slot) => match &self.stack[self.base + *slot as usize] {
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
        Diagnostic::error(format!("`{}` has no value yet", self.sources.borrow().text(span)))
            .at(span)
            .help("its declaration has not run, or gave it no value")
    }

    /// The store of a variable. A local gets one the first time that something refers to it.
    pub(super) fn cell(&mut self, variable: &Variable) -> Rc<Store> {
        match variable {
            Variable::Global(cell) => cell.clone(),
            Variable::Captured(index) => {
                let cell = self
                    .running
                    .as_ref()
                    .and_then(|function| function.captures.get(*index as usize));
                cell.cloned().unwrap_or_else(|| Store::variable(Value::Unset))
            }
            Variable::Local(slot) => match &mut self.stack[self.base + *slot as usize] {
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
        let Declaration { variable, name, declared, value } = declaration;
        let content = match (value, declared) {
            (Some(expr), _) => {
                let value = self.evaluate_expr(expr)?;
                let sources = self.sources.clone();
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
            && let slot = &mut self.stack[self.base + *slot as usize]
            && !matches!(slot, Value::Shared(_))
        {
            *slot = content;
            return Ok(());
        }
        let place = Place::slot(self.cell(variable), 0);
        place.evict_owner(self)?;
        place.store.declare(declared);
        place.put(content);
        self.note_write();
        Ok(())
    }

    /// What pure code writes is its own, so no bind outside it can have seen the old value.
    pub(super) fn note_write(&mut self) {
        self.version += u64::from(self.pure_since.is_none());
    }

    pub(super) fn member(&mut self, owner: &Value, member: &Member) -> Fallible<Value> {
        let number = match (owner, member.attr) {
            (Value::Object(object), Some(attr)) if object.attribute_info(attr).is_some() => {
                return self.attribute(object, attr);
            }
            (Value::Record(record), _) if let Some(index) = record.index_of(&member.name) => {
                return record.slot(index).resolved(self);
            }
            (Value::Point(point), Some(Attr::X)) => point.x,
            (Value::Point(point), Some(Attr::Y)) => point.y,
            (Value::Point(point), Some(Attr::Length)) => point.x.hypot(point.y),
            (Value::Time(time), Some(Attr::Hours)) => time.seconds() / 3600.0,
            (Value::Time(time), Some(Attr::Minutes)) => time.seconds() / 60.0,
            (Value::Time(time), Some(Attr::Seconds)) => time.seconds(),
            (Value::Time(time), Some(Attr::Millis)) => time.millis(),
            _ => return Err(unknown_member(owner, &member.name, false).at(member.span)),
        };
        Ok(Value::Number(number))
    }

    /// `node.bounds.width` or its like, which a position may be bound to, since it reads none.
    pub(super) fn side_of_bounds(
        &mut self,
        node: &Value,
        bounds: &Member,
        side: &Member,
    ) -> Fallible<Value> {
        let Some(node) = node.object().filter(|_| node.is(BaseType::Node)) else {
            let record = self.member(node, bounds)?;
            return self.member(&record, side);
        };
        let size = self.with_scene(|scene| scene.size_in_parent(node))?;
        Ok(Value::Number(if side.attr == Some(Attr::Width) { size.width } else { size.height }))
    }

    /// The current value of an attribute that the object's class has.
    pub(super) fn attribute(&mut self, object: &Rc<Store>, attr: Attr) -> Fallible<Value> {
        let Some((class, attribute)) =
            object.class().and_then(|class| Some((class, class.attribute(attr)?)))
        else {
            return Ok(Value::Null);
        };
        match (class, attr, attribute.access) {
            (Class::Timeline, Attr::Duration, _) => {
                Ok(objects::plan_of(object, self)?.body.cycle.finite().into())
            }
            (Class::Timeline, Attr::TotalDuration, _) => {
                Ok(objects::plan_of(object, self)?.total.finite().into())
            }
            (Class::Timeline, Attr::Position, _) | (Class::Timeline, _, Access::ReadOnly) => {
                self.playback.clone().status(object, attr, self)
            }
            (.., Access::ReadOnly) => self.with_scene(|scene| scene.computed(object, attr)),
            (.., Access::Both(x, y)) => {
                let x = object.get(x, self)?.number().unwrap_or_default();
                let y = object.get(y, self)?.number().unwrap_or_default();
                Ok(if attr == Attr::Scale && x == y {
                    Value::Number(x)
                } else {
                    Value::Point(Point::new(x, y))
                })
            }
            (Class::Recording, Attr::Samples, _)
                if let Some(all) = self.with_scene(|scene| scene.gathered_samples(object))? =>
            {
                Ok(all)
            }
            _ if object.has(attr) => object.get(attr, self),
            _ => self.absent_attribute(object, class, attribute),
        }
    }

    fn absent_attribute(
        &mut self,
        object: &Rc<Store>,
        class: Class,
        attribute: &Attribute,
    ) -> Fallible<Value> {
        let attr = attribute.attr;
        let value = match class {
            Class::Timeline | Class::KeyFrame => objects::spelled_out(object, attr),
            _ => self.with_scene(|scene| scene.natural(object, attr))?,
        };
        let value = value.unwrap_or_else(|| attribute.initial.into());
        // A sequence is a reference, so the object must keep the one that it hands out.
        if matches!(attribute.initial, Initial::Empty) {
            Place::attribute(object.clone(), attr).put(value.clone());
        }
        Ok(value)
    }

    pub(super) fn element(
        &mut self,
        owner: &Value,
        index: &Value,
        index_span: Span,
    ) -> Fallible<Value> {
        match (owner, index) {
            (Value::Sequence(items), _) => {
                items.slot(position(index, items.len(), "sequence").at(index_span)?).resolved(self)
            }
            (Value::String(text), _) => {
                self.spend(text.len() / 64)?;
                let at = position(index, text.chars().count(), "String").at(index_span)?;
                Ok(Value::text(text.chars().skip(at).take(1).collect::<String>()))
            }
            _ => {
                let place = self.indexed(owner, index, false).at(index_span)?;
                self.read(&place)
            }
        }
    }

    fn indexed(&mut self, owner: &Value, index: &Value, may_add: bool) -> Fallible<Place> {
        match (owner, index) {
            (Value::Sequence(items), _) => {
                Ok(Place::slot(items.clone(), position(index, items.len(), "sequence")?))
            }
            (Value::Record(_) | Value::Object(_), Value::String(name)) => {
                self.named(owner, name, Attr::named(name), may_add)
            }
            (Value::Record(_), _) => Err(mismatch("a record's key", BaseType::String.one(), index)),
            (Value::String(_), _) => Err(Diagnostic::error("a String cannot be changed")
                .help("build a new one, with `slice` and `+`")),
            _ => Err(Diagnostic::error(format!("cannot index {}", owner.described()))),
        }
    }

    pub(super) fn named(
        &mut self,
        owner: &Value,
        name: &Rc<str>,
        attr: Option<Attr>,
        may_add: bool,
    ) -> Fallible<Place> {
        match (owner, attr) {
            (Value::Object(object), Some(attr)) if object.attribute_info(attr).is_some() => {
                Ok(Place::attribute(object.clone(), attr))
            }
            (Value::Record(record), _) if let Some(index) = record.index_of(name) => {
                Ok(Place::slot(record.clone(), index))
            }
            (Value::Record(record), _) if may_add => {
                self.check_changeable(record)?;
                check_item_count(record.len() + 1)?;
                Ok(Place::slot(record.clone(), record.add_field(name.clone())))
            }
            (Value::Point(_), Some(Attr::X | Attr::Y)) => {
                Err(Diagnostic::error(format!("a Point's `{name}` cannot be changed by itself"))
                    .help("change the whole Point, as in `p = (10, p.y)` or `p => by((10, 0))`"))
            }
            _ => Err(unknown_member(owner, name, false)),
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
                self.named(&owner, &member.name, member.attr, may_add).at(member.span)?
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
fn initial_value(declared: Type) -> Value {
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
pub(super) fn position(index: &Value, length: usize, what: &str) -> Fallible<usize> {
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
    let items = counted(length, if what == "String" { "letter" } else { "item" });
    let help = (length > 0).then(|| format!("its indexes go from 0 to {}", length - 1));
    Err(Diagnostic::error(format!("index {written} is out of range: this {what} has {items}"))
        .maybe_help(help))
}
