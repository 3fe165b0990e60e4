//! Assignment, `insert` and `delete`, with every check.

use std::rc::Rc;

use super::evaluate::Evaluated;
use super::formulas::calculate;
use super::out_of_range::check_range;
use super::places::position;
use super::{Control, Interpreter};
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::source::Span;
use crate::catalog::{Access, Attr, BaseType, Cardinality, Role, Type};
use crate::compile::code::{Expr, Kind, Variable};
use crate::scene;
use crate::syntax::ast::Binary;
use crate::value::{Axis, Context, Holds, Place, Store, Value, check_item_count, cycles, mismatch};

impl Interpreter {
    pub(super) fn assign(
        &mut self,
        target: &Expr,
        operator: Option<Binary>,
        value: &Expr,
        span: Span,
    ) -> Evaluated<()> {
        let mut new = self.evaluate_expr(value)?;
        if let Kind::Variable(Variable::Local(slot)) = target.kind
            && !matches!(self.stack[slot], Value::Shared(_) | Value::Bound(_) | Value::Unset)
        {
            if let Some(operator) = operator {
                new = self.operate(&self.stack[slot].clone(), operator, &new)?;
            }
            self.stack[slot] = new;
            return Ok(());
        }
        if let (Kind::Variable(variable), Value::Number(number)) = (&target.kind, &new)
            && self.assign_number(variable, operator, *number).is_some()
        {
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
            self.scene.census().inspect(|census| census.note_assignment(&place));
        }
        let sources = self.program.sources.clone();
        let what = || match place.store.holds {
            Holds::Variable(_) => format!("`{}`", sources.borrow().text(target.span)),
            _ => place.described(),
        };
        let out_of_range = self.out_of_range(&place, &new, span);
        if matches!(new, Value::String(_)) {
            self.rehearse(&place, &new, value.span)?;
        }
        self.write_as(&place, new, &what)?;
        self.out_of_range.extend(out_of_range);
        Ok(())
    }

    /// Puts one Number in place of another, where no check can object. `None` if that is not the case.
    #[inline]
    fn assign_number(
        &mut self,
        variable: &Variable,
        operator: Option<Binary>,
        number: f64,
    ) -> Option<()> {
        let cell = self
            .existing_cell(variable)
            .filter(|_| self.changes.pure_since().is_none() && self.last_cursor_move().is_none())?;
        let Holds::Variable(declared) = &cell.holds else { return None };
        declared
            .get()
            .is_none_or(|declared| matches!(declared.base, BaseType::Number))
            .then_some(())?;
        match cell.slots.borrow_mut().first_mut()? {
            Value::Number(old) => {
                *old = Some(operator.map_or(number, |operator| calculate(*old, operator, number)))
                    .filter(|new| !new.is_nan())?
            }
            _ => return None,
        }
        self.changes.note_write();
        Some(())
    }

    /// Finds what is wrong with the words that `place` is to get, if it takes words.
    pub(super) fn rehearse(&mut self, place: &Place, value: &Value, span: Span) -> Fallible<()> {
        let Some(attr) = place.attr().filter(|attr| attr.takes_words()) else { return Ok(()) };
        let scene = self.scene.clone();
        scene.without_early_reads(|| {
            self.with_scene(|it| it.rehearse(&place.store, attr, value, span))
        })
    }

    pub(super) fn check_changeable(&self, store: &Store) -> Fallible<()> {
        store.check_writable()?;
        match self.changes.pure_since() {
            Some(since) if store.born() < since => {
                self.forbid_if_pure("change anything outside itself")
            }
            _ => Ok(()),
        }
    }

    /// Assigns, with every check.
    pub fn write(&mut self, place: &Place, value: Value) -> Fallible<()> {
        self.write_as(place, value, &|| place.described())
    }

    /// `what` names the place in an error.
    fn write_as(&mut self, place: &Place, value: Value, what: &dyn Fn() -> String) -> Fallible<()> {
        self.check_changeable(&place.store)?;
        place.check_writable()?;
        place.check_exists()?;
        let Some(attr) = place.attr() else {
            let value = match (value, place.declared()) {
                (Value::Bound(bind), declared) => bind.fitted(declared, None),
                (value, Some(declared)) => value.fitted(declared, what, self)?,
                (value, None) => value,
            };
            return self.store(place, value, what);
        };
        for (attr, value) in self.stored_form(attr, value)?.into_iter().flatten() {
            let place = Place::attribute(place.store.clone(), attr);
            let what = &|| place.described();
            match (attr.role, value) {
                (Role::PlayPosition, value) => self.set_position(&place, value)?,
                (Role::PlayRate, Value::Number(rate)) => {
                    self.store(&place, Value::Number(rate), what)?;
                    self.control(&place.store, Control::SetRate(rate))?;
                }
                (Role::Derived(_), value) => {
                    self.store(&place, value, what)?;
                    scene::note_assigned(&place.store, attr);
                }
                (_, value) => self.store(&place, value, what)?,
            }
        }
        Ok(())
    }

    /// Checks `value` for a literal or an assignment, and gives what that puts in which slots.
    pub(super) fn stored_form(
        &mut self,
        attr: Attr,
        value: Value,
    ) -> Fallible<[Option<(Attr, Value)>; 2]> {
        if attr.access == Access::ReadOnly {
            return Err(attr.read_only_error());
        }
        self.fitted_form(attr, value)
    }

    /// Likewise for a class's body, which also gives its `def`s their values.
    pub(super) fn fitted_form(
        &mut self,
        attr: Attr,
        value: Value,
    ) -> Fallible<[Option<(Attr, Value)>; 2]> {
        let declared = attr.of;
        self.scene.note_given(attr, &value);
        let value = match (value, attr.access) {
            (Value::Bound(_), Access::AssignOnly) => {
                return Err(Diagnostic::error(format!("`{attr}` cannot be bound")));
            }
            (bound @ Value::Bound(_), _) => bound,
            (value, _) => value.fitted(declared, &|| format!("`{attr}`"), self)?,
        };
        // These take effect at once, so they cannot be out of range even for a moment.
        if matches!(attr.role, Role::FrameRate | Role::PlayRate) {
            check_range(attr, &value)?;
        }
        if let (Role::FrameRate, Value::Number(fps)) = (attr.role, &value) {
            self.forbid_if_pure("set `fps`")?;
            self.frame_rate.set(*fps)?;
        }
        let half = |axis: Option<Axis>| match (&value, axis) {
            (Value::Bound(bind), _) => bind.fitted(Some(declared), axis),
            (_, Some(axis)) => axis.of(&value),
            _ => value.clone(),
        };
        Ok(match attr.access {
            Access::Both(x, y) => [Some((x, half(Some(Axis::X)))), Some((y, half(Some(Axis::Y))))],
            _ => [Some((attr, half(None))), None],
        })
    }

    fn store(&mut self, place: &Place, value: Value, what: &dyn Fn() -> String) -> Fallible<()> {
        match (place.content(), &value) {
            (Value::Bound(bind), _) => return Err(is_bound(&what(), bind.span)),
            (Value::Driven(owner), Value::Bound(_)) => {
                owner.evicted(self)?;
                place.put(value);
            }
            (Value::Driven(owner), _) => owner.assign(value, self)?,
            _ => place.put(value),
        }
        self.changes.note_write();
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
                self.store(place, value, &|| place.described())?;
                self.control(&place.store, Control::Follow)
            }
            (Value::Bound(_) | Value::Driven(_), value) => {
                self.store(place, value, &|| place.described())
            }
            (_, Value::Number(position)) => {
                self.control(&place.store, Control::SetPosition(position))
            }
            (_, other) => Err(mismatch("`position`", BaseType::Number.one(), &other)),
        }
    }

    /// The sequence that `insert` or `delete` changes, and the type of its items.
    fn changed_sequence(
        &mut self,
        expr: &Expr,
        verb: &str,
    ) -> Evaluated<(Rc<Store>, Option<Type>)> {
        let mut declared = None;
        let value;
        if expr.is_place() {
            let place = self.place(expr)?;
            if let Value::Bound(bind) = place.content() {
                return Err(is_bound(&place.described(), bind.span).at(expr.span).into());
            }
            declared = place.declared();
            value = self.read(&place)?;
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
        self.changes.note_write();
        Ok((items, declared))
    }

    pub(super) fn insert(&mut self, item: &Expr, into: &Expr, span: Span) -> Evaluated<()> {
        let mut value = self.evaluate_expr(item)?;
        let (items, declared) = self.changed_sequence(into, "insert")?;
        let what = || "what is inserted here".into();
        match declared.map(|it| (it, it.cardinality)) {
            // It stays as it is, since such a sequence may hold others.
            Some((several, Cardinality::Several)) => {
                value.clone().fitted(several, &what, self).at(item.span)?;
            }
            Some((sequence, Cardinality::Sequence | Cardinality::OptionalSequence)) => {
                value = value.fitted(sequence.base.one(), &what, self).at(item.span)?;
            }
            _ => {}
        }
        check_item_count(items.len() + 1)?;
        self.note_insertion(&items, &value, span);
        items.note_write();
        cycles::note_reference(&items, &value);
        items.slots.borrow_mut().push(value);
        self.changes.note_write();
        Ok(())
    }

    pub(super) fn delete(&mut self, from: &Expr, index: &Expr) -> Evaluated<()> {
        let (items, _) = self.changed_sequence(from, "delete")?;
        self.note_deletion(&items, from.span);
        let at =
            position(&self.evaluate_expr(index)?, items.len(), "sequence", "item").at(index.span)?;
        let looked_at = if items.was_driven.get() { at..items.len() } else { 0..0 };
        self.spend(looked_at.len().max(at.min(items.len() - at)) / 16)?;
        // A timeline animates a position in the sequence, which is about to hold another item.
        let is_driven = |slot: &Value| matches!(slot, Value::Driven(_));
        let driven = Vec::from_iter(looked_at.filter(|&at| is_driven(&items.slots.borrow()[at])));
        for moved in driven {
            if let Value::Driven(owner) = items.slot(moved) {
                let value = owner.value(self)?;
                owner.evicted(self)?;
                items.put_slot(moved, value);
            }
        }
        items.note_write();
        let _removed = items.slots.borrow_mut().remove(at);
        self.changes.note_write();
        Ok(())
    }
}

fn is_bound(what: &str, bind: Span) -> Diagnostic {
    Diagnostic::error(format!("cannot change {what}: it is bound"))
        .related(bind, "bound here")
        .help("change what the bind reads instead")
}
