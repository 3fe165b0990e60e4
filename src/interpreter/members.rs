//! Reading attributes, fields and components. A read changes nothing that a script could tell.

use std::rc::Rc;

use kurbo::Point;

use super::Interpreter;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::catalog::{Access, Attr, ClassKind, Component, PlayStatus, Role, ValueType};
use crate::compile::code::Member;
use crate::scene::attributes::BOUNDS;
use crate::timeline::objects;
use crate::value::{Axis, Context, Glide, Place, Store, Value};

impl Interpreter {
    pub(super) fn member(&mut self, owner: &Value, member: &Member) -> Fallible<Value> {
        let number = match (owner, member.component) {
            (Value::Object(object), _) if let Some(attr) = member.attribute_of(object) => {
                return self.attribute(object, attr);
            }
            (Value::Record(record), _) if let Some(index) = record.index_of(&member.name) => {
                return record.slot(index).resolved(self);
            }
            (Value::Point(point), Some(Component::X)) => point.x,
            (Value::Point(point), Some(Component::Y)) => point.y,
            (Value::Point(point), Some(Component::Length)) => point.x.hypot(point.y),
            (Value::Time(time), Some(Component::Hours)) => time.seconds() / 3600.0,
            (Value::Time(time), Some(Component::Minutes)) => time.seconds() / 60.0,
            (Value::Time(time), Some(Component::Seconds)) => time.seconds(),
            (Value::Time(time), Some(Component::Millis)) => time.millis(),
            (Value::Date(date), Some(Component::Year)) => date.parts()[0].into(),
            (Value::Date(date), Some(Component::Month)) => date.parts()[1].into(),
            (Value::Date(date), Some(Component::Day)) => date.parts()[2].into(),
            _ => return Err(self.unknown_member(owner, &member.name, false).at(member.span)),
        };
        Ok(Value::Number(number))
    }

    #[cold]
    pub(super) fn unknown_member(&self, owner: &Value, name: &str, is_called: bool) -> Diagnostic {
        let keys = owner.store().map(|store| store.keys()).unwrap_or_default();
        let fields = keys.names.iter().map(|name| &**name);
        self.program.catalog.unknown_member(owner.value_type(), fields, name, is_called)
    }

    /// `node.bounds.width` or its like, which a position may be bound to, since it reads none.
    pub(super) fn side_of_bounds(
        &mut self,
        owner: &Value,
        bounds: &Member,
        side: &Member,
    ) -> Fallible<Value> {
        let Some(node) = owner.object().filter(|it| bounds.attribute_of(it) == Some(BOUNDS)) else {
            let record = self.member(owner, bounds)?;
            return self.member(&record, side);
        };
        self.await_defaults(node, BOUNDS)?;
        let size = self.with_scene(|scene| scene.size_in_parent(node))?;
        Value::Number(if side.size_axis == Some(Axis::X) { size.width } else { size.height })
            .unless_nan()
    }

    /// The current value of an attribute that the object's class has.
    pub(super) fn attribute(&mut self, object: &Rc<Store>, attr: Attr) -> Fallible<Value> {
        self.await_defaults(object, attr)?;
        match (attr.role, attr.access) {
            (_, Access::Both(x, y)) => {
                let x = self.attribute(object, x)?.number().unwrap_or_default();
                let y = self.attribute(object, y)?.number().unwrap_or_default();
                let is_one_number = x == y && attr.of.base.admits(ValueType::Number);
                Ok(if is_one_number { Value::Number(x) } else { Value::Point(Point::new(x, y)) })
            }
            (Role::CycleLength, _) => {
                Ok(objects::plan_of(object, self)?.body.cycle.finite().into())
            }
            (Role::TotalLength, _) => Ok(objects::plan_of(object, self)?.total.finite().into()),
            (Role::PlayPosition, _) => {
                self.playback.clone().status(object, PlayStatus::Position, self)
            }
            (Role::PlayStatus(status), _) => self.playback.clone().status(object, status, self),
            (Role::Derived(_), _) => self.derived_attribute(object, attr),
            (Role::Member(_), _) => self.read(&Place::attribute(object.clone(), attr)),
            (Role::Method, _) => Ok(self.method_of(object, attr)),
            (
                Role::Stored
                | Role::Internal
                | Role::Handler { .. }
                | Role::FrameRate
                | Role::PlayRate,
                _,
            ) => self.stored_attribute(object, attr),
        }
    }

    fn derived_attribute(&mut self, object: &Rc<Store>, attr: Attr) -> Fallible<Value> {
        let value = self.with_scene(|scene| scene.derived(object, attr))?;
        // Pieces form a cycle with their owner, and a loop may leave thousands of those behind.
        if matches!(value, Some(Value::Sequence(_))) {
            self.tidy();
        }
        if let Some(Value::Record(bounds)) = &value {
            bounds
                .slots
                .borrow()
                .iter()
                .try_for_each(|part| part.clone().unless_nan().map(drop))?;
        }
        value.map_or_else(|| self.stored_attribute(object, attr), Value::unless_nan)
    }

    #[inline]
    fn stored_attribute(&mut self, object: &Rc<Store>, attr: Attr) -> Fallible<Value> {
        match object.given(attr) {
            Some(value) if attr.glides => value.resolved(self).map(Glide::as_read),
            Some(value) => value.resolved(self),
            None => self.default_of(object, attr),
        }
    }

    fn default_of(&mut self, object: &Rc<Store>, attr: Attr) -> Fallible<Value> {
        let inherited = match object.class() {
            Some(class) if class.inherits => {
                self.with_scene(|scene| scene.derived(object, attr))?
            }
            Some(class)
                if matches!(class.kind, ClassKind::Timeline | ClassKind::KeyFrame)
                    && let Some(value) = objects::spelled_out(object, attr) =>
            {
                return Ok(value);
            }
            Some(class) if class.kind == ClassKind::Stage => {
                self.scene.note_default_read(attr);
                None
            }
            _ => None,
        };
        let value = inherited.unwrap_or_else(|| attr.initial.into());
        let Value::Sequence(items) = &value else { return Ok(value) };
        // A sequence is a reference, so each read must give the same one, and a write to it must count.
        let items = items.values(self)?;
        let is_same = |lent: &Store| {
            let slots = lent.slots.borrow();
            slots.len() == items.len() && slots.iter().zip(&items).all(|(a, b)| a.is_same(b))
        };
        Ok(match object.lent_sequence(attr, is_same) {
            Some(lent) => Value::Sequence(lent),
            None => object.lend_sequence(attr, items),
        })
    }
}
