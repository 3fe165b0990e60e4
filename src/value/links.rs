//! What few stores need, and so is kept apart: loans, companions, and what a script's class adds.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use super::loans::Loan;
use super::{Holds, Store, Value, cycles};
use crate::catalog::{Attr, Class};

/// A store's ties to others, besides those in its slots.
#[derive(Default)]
pub(super) struct Links {
    pub(super) loan: OnceCell<Loan>,
    /// The sequences that reading each attribute has given.
    pub(super) lent: RefCell<Vec<(Attr, Rc<Store>)>>,
    companions: RefCell<Vec<Rc<Store>>>,
    members: RefCell<Option<Rc<Store>>>,
    /// A bit for each built-in attribute that the body of its class gave it.
    class_defaults: Cell<u128>,
    /// For those that were objects or sequences: the attribute's bit, and [`Store::make_up`] then.
    made_by_body: RefCell<Vec<(u128, Vec<u64>)>>,
}

impl Store {
    pub(super) fn links(&self) -> &Links {
        self.links.get_or_init(Box::default)
    }

    /// Has the two keep each other alive, in a way that the cycle collector sees.
    pub fn add_companion(self: &Rc<Self>, companion: &Rc<Store>) {
        self.links().companions.borrow_mut().push(companion.clone());
        companion.links().companions.borrow_mut().push(self.clone());
        cycles::suspect(companion);
    }

    /// In the order in which they were added.
    pub fn companion(&self, index: usize) -> Option<Rc<Store>> {
        self.links.get()?.companions.borrow().get(index).cloned()
    }

    pub fn companions(&self) -> Vec<Rc<Store>> {
        self.links.get().map(|links| links.companions.borrow().clone()).unwrap_or_default()
    }

    /// Gives an object of a script's class its members, which have no values yet.
    pub fn add_members(&self, class: Class) {
        let slots = std::iter::repeat_n(Value::Unset, class.member_slots()).collect();
        self.links().members.replace(Some(Store::new(Holds::Members(class), slots)));
    }

    pub fn note_class_defaults(&self, attributes: u128) {
        self.links().class_defaults.set(attributes);
    }

    pub fn note_made_by_body(&self, attribute: u128, value: &Store) {
        self.links().made_by_body.borrow_mut().push((attribute, value.make_up()));
    }

    pub fn made_by_body(&self, attribute: u128) -> Option<Vec<u64>> {
        let made = self.links.get()?.made_by_body.borrow();
        made.iter().find(|it| it.0 == attribute).map(|it| it.1.clone())
    }

    /// Its serial, and then those of a sequence's items, with 0 for a plain value.
    pub fn make_up(&self) -> Vec<u64> {
        let slots = self.slots.borrow();
        let items = slots.iter().filter(|_| matches!(self.holds, Holds::Sequence));
        let serials = items.map(|item| item.store().map_or(0, |it| it.serial));
        std::iter::once(self.serial).chain(serials).collect()
    }

    pub fn class_defaults(&self) -> u128 {
        self.links.get().map_or(0, |links| links.class_defaults.get())
    }

    #[inline]
    pub fn members(&self) -> Option<Rc<Store>> {
        self.links.get()?.members.borrow().clone()
    }

    pub(super) fn linked(&self) -> Vec<Rc<Store>> {
        let Some(links) = self.links.get() else { return Vec::new() };
        let lent = links.lent.borrow();
        let companions = links.companions.borrow();
        lent.iter()
            .map(|(_, items)| items)
            .chain(&*companions)
            .cloned()
            .chain(self.members())
            .collect()
    }

    pub(super) fn unlink(&self) {
        if let Some(links) = self.links.get() {
            drop((links.lent.take(), links.companions.take(), links.members.take()));
        }
    }
}
