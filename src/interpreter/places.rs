//! Reading and writing variables, attributes, fields and elements.

use std::rc::Rc;

use kurbo::Point;

use super::code::{Declaration, Expr, Kind, Member, Variable};
use super::evaluate::Evaluated;
use super::{Control, Interpreter, library};
use crate::catalog::{Access, Attr, Attribute, Base, Class, Form, Initial, Type};
use crate::diagnostic::{At, Diagnostic, Fallible, counted, listed, with_article};
use crate::number::shortest;
use crate::source::Span;
use crate::spelling;
use crate::syntax::ast::Binary;
use crate::timeline::{Plan, objects};
use crate::value::{Context, Holds, Place, Store, Value, check_item_count, cycles, mismatch};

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
    fn unset(&self, span: Span) -> Diagnostic {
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
                let (value, sources) = (self.evaluate_expr(expr)?, self.sources.clone());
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
        if let Value::Driven(owner) = place.content() {
            owner.evicted(self)?;
        }
        place.store.declare(declared);
        place.put(content);
        self.note_write();
        Ok(())
    }

    /// What pure code writes is its own, so no bind outside it can have seen the old value.
    fn note_write(&mut self) {
        self.version += u64::from(self.pure_since.is_none());
    }

    pub(super) fn member(&mut self, owner: &Value, member: &Member) -> Fallible<Value> {
        let number = match (owner, member.attr) {
            (Value::Object(object), Some(attr))
                if object.class().and_then(|class| class.attribute(attr)).is_some() =>
            {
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
                self.conductor.clone().status(object, attr, self)
            }
            (.., Access::ReadOnly) => self.with_scene(|scene| scene.computed(object, attr)),
            (.., Access::Both(x, y)) => {
                let (x, y) = (
                    object.get(x, self)?.number().unwrap_or_default(),
                    object.get(y, self)?.number().unwrap_or_default(),
                );
                Ok(if attr == Attr::Scale && x == y {
                    Value::Number(x)
                } else {
                    Value::Point(Point::new(x, y))
                })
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
            (Value::Record(_), _) => Err(mismatch("a record's key", Base::String.one(), index)),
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
            (Value::Object(object), Some(attr))
                if object.class().and_then(|class| class.attribute(attr)).is_some() =>
            {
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

    fn place_or_new_field(&mut self, target: &Expr, may_add: bool) -> Evaluated<Place> {
        Ok(match &target.bare().kind {
            Kind::Variable(variable) => Place::slot(self.cell(variable), 0),
            Kind::Member(owner, member) => {
                let owner = self.evaluate_expr(owner)?;
                self.named(&owner, &member.name, member.attr, may_add).at(member.span)?
            }
            Kind::Index(parts) => {
                let (owner, index) =
                    (self.evaluate_expr(&parts[0])?, self.evaluate_expr(&parts[1])?);
                self.indexed(&owner, &index, may_add).at(parts[1].span)?
            }
            Kind::Dereference(pointer) => match self.evaluate_expr(pointer)? {
                Value::Pointer(place) => place,
                other => {
                    return Err(mismatch("what follows `*`", Base::Pointer.one(), &other)
                        .help("`&x` makes a pointer to `x`")
                        .at(pointer.span)
                        .into());
                }
            },
            _ => return Err(Diagnostic::error("this cannot be changed").at(target.span).into()),
        })
    }

    pub(super) fn assign(
        &mut self,
        target: &Expr,
        operator: Option<Binary>,
        value: &Expr,
        span: Span,
    ) -> Evaluated<()> {
        let mut new = self.evaluate_expr(value)?;
        if let Kind::Variable(Variable::Local(slot)) = target.kind
            && let slot = self.base + slot as usize
            && !matches!(self.stack[slot], Value::Shared(_) | Value::Bound(_) | Value::Unset)
        {
            if let Some(operator) = operator {
                new = self.operate(&self.stack[slot].clone(), operator, &new)?;
            }
            self.stack[slot] = new;
            return Ok(());
        }
        let place = self.place_or_new_field(target, operator.is_none())?;
        if let Some(operator) = operator {
            let old = self.read(&place)?;
            if matches!(old, Value::Unset) {
                return Err(self.unset(target.span).into());
            }
            new = self.operate(&old, operator, &new)?;
        }
        // An algorithm that shuffles nodes in a list moves none of them.
        if !matches!((&place.store.holds, &new), (Holds::Sequence, Value::Object(_))) {
            self.note_assignment(&place, span);
        }
        Ok(self.write(&place, new).map_err(|error| {
            error.naming("this variable", self.sources.borrow().text(target.span))
        })?)
    }

    fn check_changeable(&self, store: &Store) -> Fallible<()> {
        if store.serial == self.mouse.serial {
            return Err(Diagnostic::error("`mouse` is read-only"));
        }
        match self.pure_since {
            Some(since) if store.serial < since => {
                self.check_impure("change anything outside itself")
            }
            _ => Ok(()),
        }
    }

    /// Assigns, with every check.
    pub fn write(&mut self, place: &Place, value: Value) -> Fallible<()> {
        self.check_changeable(&place.store)?;
        place.check_exists()?;
        let Some(attribute) = place.attribute_info() else {
            let value = match (value, place.declared()) {
                (Value::Bound(bind), declared) => bind.fitted(declared, None),
                (value, Some(declared)) => value.fitted(declared, &|| place.described(), self)?,
                (value, None) => value,
            };
            return self.store(place, value);
        };
        let is_timeline = place.store.class() == Some(Class::Timeline);
        let fields = self.stored_form(attribute, value)?;
        for (attr, value) in fields.into_iter().flatten() {
            let place = Place::attribute(place.store.clone(), attr);
            match (attr, value) {
                (Attr::Position, value) if is_timeline => self.set_position(&place, value)?,
                (Attr::Rate, Value::Number(rate)) => {
                    Plan::check_rate(rate)?;
                    self.store(&place, Value::Number(rate))?;
                    self.control(&place.store, Control::SetRate(rate))?;
                }
                (Attr::Fps, Value::Number(fps)) => {
                    self.set_fps(fps)?;
                    self.store(&place, Value::Number(fps))?;
                }
                (_, value) => self.store(&place, value)?,
            }
        }
        Ok(())
    }

    /// What giving `value` to an attribute puts in which slots.
    pub(super) fn stored_form(
        &mut self,
        attribute: &Attribute,
        value: Value,
    ) -> Fallible<[Option<(Attr, Value)>; 2]> {
        let (attr, declared) = (attribute.attr, attribute.of);
        self.listens |= Attr::HANDLERS.contains(&attr);
        self.hovers |= matches!(attr, Attr::OnEnter | Attr::OnExit);
        let value = match (value, attribute.access) {
            (_, Access::ReadOnly) => return Err(read_only(attr)),
            (Value::Bound(_), Access::Plain) => {
                return Err(Diagnostic::error(format!("`{attr}` cannot be bound")));
            }
            (bound @ Value::Bound(_), _) => bound,
            (value, _) => value.fitted(declared, &|| format!("`{attr}`"), self)?,
        };
        let half = |axis: Option<crate::value::Axis>| match (&value, axis) {
            (Value::Bound(bind), _) => bind.fitted(Some(declared), axis),
            (_, Some(axis)) => axis.of(&value),
            _ => value.clone(),
        };
        Ok(match attribute.access {
            Access::Both(x, y) => [
                Some((x, half(Some(crate::value::Axis::X)))),
                Some((y, half(Some(crate::value::Axis::Y)))),
            ],
            _ => [Some((attr, half(None))), None],
        })
    }

    fn store(&mut self, place: &Place, value: Value) -> Fallible<()> {
        match (place.content(), &value) {
            (Value::Bound(bind), _) => return Err(is_bound(place, bind.span)),
            (Value::Driven(owner), Value::Bound(_)) => {
                owner.evicted(self)?;
                place.put(value);
            }
            (Value::Driven(owner), _) => owner.assign(value, self)?,
            _ => place.put(value),
        }
        self.note_write();
        Ok(())
    }

    pub(super) fn set_position(&mut self, place: &Place, value: Value) -> Fallible<()> {
        match (place.content(), value) {
            (Value::Bound(bind), value @ Value::Number(_))
                if let Some(link) = bind.linked.clone() =>
            {
                self.write(&link, value)
            }
            (_, value @ Value::Bound(_)) => {
                self.store(place, value)?;
                self.control(&place.store, Control::Follow)
            }
            (Value::Bound(_) | Value::Driven(_), value) => self.store(place, value),
            (_, Value::Number(position)) => {
                self.control(&place.store, Control::SetPosition(position))
            }
            (_, other) => Err(mismatch("`position`", Base::Number.one(), &other)),
        }
    }

    /// The sequence that `insert` or `delete` changes, and the type of its items.
    fn changed_sequence(
        &mut self,
        expr: &Expr,
        verb: &str,
    ) -> Evaluated<(Rc<Store>, Option<Type>)> {
        let (mut declared, value);
        declared = None;
        if expr.is_place() {
            let place = self.place(expr)?;
            if let Value::Bound(bind) = place.content() {
                return Err(is_bound(&place, bind.span).at(expr.span).into());
            }
            (declared, value) = (place.declared(), self.read(&place)?);
        } else {
            value = self.evaluate_expr(expr)?;
        }
        let Value::Sequence(items) = value else {
            let error = Diagnostic::error(format!(
                "`{verb}` changes a sequence, and this is {}",
                value.described()
            ));
            return Err(error.at(expr.span).into());
        };
        self.check_changeable(&items)?;
        self.note_write();
        Ok((items, declared))
    }

    pub(super) fn insert(&mut self, item: &Expr, into: &Expr) -> Evaluated<()> {
        let value = self.evaluate_expr(item)?;
        let (items, declared) = self.changed_sequence(into, "insert")?;
        if let Some(Type { base, form: form @ (Form::Several | Form::Sequence) }) = declared {
            let form = if form == Form::Several { form } else { Form::One };
            value
                .clone()
                .fitted(Type { base, form }, &|| "what is inserted here".into(), self)
                .at(item.span)?;
        }
        check_item_count(items.len() + 1)?;
        cycles::note_write(&items, &value);
        items.slots.borrow_mut().push(value);
        self.note_write();
        Ok(())
    }

    pub(super) fn delete(&mut self, from: &Expr, index: &Expr) -> Evaluated<()> {
        let (items, _) = self.changed_sequence(from, "delete")?;
        let at = position(&self.evaluate_expr(index)?, items.len(), "sequence").at(index.span)?;
        self.spend((items.len() - at) / 16)?;
        // A timeline animates a position in the sequence, which is about to hold another item.
        let is_driven = |slot: &Value| matches!(slot, Value::Driven(_));
        let driven: Vec<usize> = items
            .slots
            .borrow()
            .iter()
            .enumerate()
            .skip(at)
            .filter(|(_, slot)| is_driven(slot))
            .map(|(at, _)| at)
            .collect();
        for moved in driven {
            if let Value::Driven(owner) = items.slot(moved) {
                let value = owner.value(self)?;
                owner.evicted(self)?;
                items.put_slot(moved, value);
            }
        }
        let _removed = items.slots.borrow_mut().remove(at);
        self.note_write();
        Ok(())
    }
}

/// What a variable of a declared type holds when it is given no value.
fn initial_value(declared: Type) -> Value {
    match (declared.form, declared.base) {
        (Form::Optional | Form::OptionalSequence, _) | (Form::One, Base::Any) => Value::Null,
        (Form::Sequence | Form::Several, _) => Initial::Empty.into(),
        (_, Base::Number | Base::Integer) => Value::Number(0.0),
        (_, Base::Boolean) => Value::Boolean(false),
        (_, Base::String) => Value::text(""),
        (_, Base::Time) => Initial::NoTime.into(),
        (_, Base::Point) => Initial::Origin.into(),
        _ => Value::Unset,
    }
}

#[inline]
fn position(index: &Value, length: usize, what: &str) -> Fallible<usize> {
    let number = index.number().ok_or_else(|| mismatch("an index", Base::Number.one(), index))?;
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

fn is_bound(place: &Place, bind: Span) -> Diagnostic {
    Diagnostic::error(format!("cannot change {}: it is bound", place.described()))
        .related(bind, "bound here")
        .help("change what the bind reads instead")
}

pub fn read_only(attr: Attr) -> Diagnostic {
    Diagnostic::error(format!("`{attr}` is read-only"))
}

pub fn unknown_attribute(class: Class, name: &str, with_methods: bool) -> Diagnostic {
    let error = Diagnostic::error(format!("{} has no `{name}`", with_article(class.name())));
    let methods = library::methods()
        .filter(|method| with_methods && method.is_for_class(class))
        .map(|method| method.name());
    let known: Vec<&str> =
        class.attributes().map(|attribute| attribute.attr.name()).chain(methods).collect();
    let own =
        class.info().groups.iter().find(|group| !group.is_empty()).copied().unwrap_or_default();
    let own = listed(own.iter().map(|attribute| attribute.attr.name()), "and");
    spelling::suggest(
        error.help(format!("it has {own}; `anim doc {class}` lists everything")),
        name,
        known,
    )
}

pub fn unknown_member(owner: &Value, name: &str, is_called: bool) -> Diagnostic {
    if !is_called && library::method(owner, name).is_some() {
        return Diagnostic::error(format!("`{name}` is a method"))
            .help(format!("call it: `.{name}(…)`"));
    }
    let keys = owner.store().map(|store| store.keys()).unwrap_or_default();
    let fields: Vec<&str> = match owner {
        Value::Object(object) if let Holds::Object(object) = &object.holds => {
            return unknown_attribute(object.class, name, true);
        }
        Value::Point(_) => vec!["x", "y", "length"],
        Value::Time(_) => vec!["hours", "minutes", "seconds", "millis"],
        _ => keys.names.iter().map(|name| &**name).collect(),
    };
    let methods =
        library::methods().filter(|method| method.is_for(owner)).map(|method| method.name());
    let known: Vec<&str> = fields.into_iter().chain(methods).collect();
    let subject =
        if matches!(owner, Value::Record(_)) { "this record".into() } else { owner.described() };
    let listing = (1..=20)
        .contains(&known.len())
        .then(|| format!("it has {}", listed(known.iter().copied(), "and")));
    let pointer_help = matches!(owner, Value::Pointer(_))
        .then(|| format!("look through the pointer: `(*p).{name}`"));
    spelling::suggest(
        Diagnostic::error(format!("{subject} has no `{name}`"))
            .maybe_help(listing.or(pointer_help)),
        name,
        known,
    )
}
