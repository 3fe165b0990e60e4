//! A way to name one slot of a store.

use std::rc::Rc;

use super::{Axis, Context, Holds, Store, Value};
use crate::base::diagnostic::{Diagnostic, Fallible, counted};
use crate::catalog::{Access, Attr, BaseType, Role, Type};

/// One slot of a store: what a pointer points at, and what a timeline animates.
#[derive(Clone)]
pub struct Place {
    pub store: Rc<Store>,
    /// The index of the attribute for an object, else the slot.
    pub key: u32,
}

pub type PlaceId = (u64, u32);

impl Place {
    pub fn slot(store: Rc<Store>, index: usize) -> Place {
        Place { store, key: index as u32 }
    }

    pub fn attribute(store: Rc<Store>, attr: Attr) -> Place {
        match attr.role {
            Role::Member(key) if let Some(store) = store.members() => Place { store, key },
            _ => Place { store, key: attr.index.into() },
        }
    }

    /// If it is a `var` or a `def` of a script's class.
    pub fn member(&self) -> Option<Attr> {
        let Holds::Members(class) = self.store.holds else { return None };
        class.stored_members().nth(self.key as usize)
    }

    /// Fails for a read-only record, and for a `def` of a class.
    #[inline]
    pub fn check_writable(&self) -> Fallible<()> {
        match self.member() {
            Some(member) if member.access == Access::ReadOnly => Err(member.read_only_error()),
            _ => self.store.check_writable(),
        }
    }

    pub fn id(&self) -> PlaceId {
        (self.store.serial, self.key)
    }

    #[inline]
    pub fn attr(&self) -> Option<Attr> {
        self.store.class()?.attribute_at(self.key as usize)
    }

    /// Whether it is a Timeline's `position`.
    pub fn is_play_position(&self) -> bool {
        self.attr().is_some_and(|attr| matches!(attr.role, Role::PlayPosition))
    }

    /// The stored places that it stands for: two for `position` and `scale`, else itself.
    pub fn parts(&self) -> impl Iterator<Item = (Place, Option<Axis>)> + use<> {
        let half = |attr, axis| Some((Place::attribute(self.store.clone(), attr), Some(axis)));
        let parts = match self.attr().map(|attr| attr.access) {
            Some(Access::Both(x, y)) => [half(x, Axis::X), half(y, Axis::Y)],
            _ => [Some((self.clone(), None)), None],
        };
        parts.into_iter().flatten()
    }

    /// The type that it is declared to hold.
    pub fn declared(&self) -> Option<Type> {
        match &self.store.holds {
            Holds::Variable(declared) => declared.get(),
            // What a read-only attribute gives is the script's own, to fill as it likes.
            Holds::Object(_) => Some(self.attr().filter(|it| it.access != Access::ReadOnly)?.of),
            Holds::Members(_) => {
                self.member().map(|it| it.of).filter(|of| *of != BaseType::Any.one())
            }
            _ => None,
        }
    }

    /// What is in it, unresolved.
    #[inline]
    pub fn content(&self) -> Value {
        match self.attr() {
            Some(attr) => self.store.given(attr).unwrap_or_else(|| attr.initial.into()),
            None => self.store.slot(self.key as usize),
        }
    }

    /// Tells the timeline that owns it, if one does, that it is about to lose it.
    pub fn evict_owner(&self, context: &mut dyn Context) -> Fallible<()> {
        if let Value::Driven(owner) = self.content() { owner.evicted(context) } else { Ok(()) }
    }

    /// Stores `value`, with no checks.
    pub fn put(&self, value: Value) {
        self.store.note_write();
        super::cycles::note_reference(&self.store, &value);
        match self.attr() {
            Some(attr) => self.store.put(attr, value),
            None => self.store.put_slot(self.key as usize, value),
        }
    }

    /// Fails for an element that has been deleted since it was pointed at.
    pub fn check_exists(&self) -> Fallible<()> {
        if self.attr().is_some() || (self.key as usize) < self.store.len() {
            return Ok(());
        }
        let index = self.key;
        let items = counted(self.store.len(), "item");
        Err(Diagnostic::error(format!(
            "this points at index {index} of a sequence that now has {items}"
        )))
    }

    /// Such as "`radius`", for messages.
    pub fn described(&self) -> String {
        match (&self.store.holds, self.attr().or(self.member())) {
            (_, Some(attr)) => format!("`{attr}`"),
            (Holds::Record(keys), _) => format!("`{}`", keys.borrow().names[self.key as usize]),
            (Holds::Sequence, _) => "this element".into(),
            _ => "this variable".into(),
        }
    }
}
