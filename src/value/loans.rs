//! Stores that a read makes up: the sequence of an attribute that was not given, or a Text's glyphs.
//!
//! Reading must change nothing, and yet a script may write to what it has read. So such a store is
//! only *lent*. Its owner behaves as if it were not there, until a write *claims* it.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

use super::{Holds, Place, Store, Value, cycles};
use crate::catalog::{Access, Attr, Class};

/// A store's ties to others, besides those in its slots.
#[derive(Default)]
pub(super) struct Links {
    loan: OnceCell<Loan>,
    /// The sequences that reading each attribute has given.
    lent: RefCell<Vec<(Attr, Rc<Store>)>>,
    companions: RefCell<Vec<Rc<Store>>>,
    members: RefCell<Option<Rc<Store>>>,
    /// A bit for each built-in attribute that the body of its class gave it.
    class_defaults: Cell<u128>,
    /// For those that were objects or sequences: the attribute's bit, and [`Store::make_up`] then.
    made_by_body: RefCell<Vec<(u128, Vec<u64>)>>,
}

struct Loan {
    owner: Weak<Store>,
    owner_born: u64,
    is_claimed: Cell<bool>,
}

impl Store {
    fn links(&self) -> &Links {
        self.links.get_or_init(Box::default)
    }

    fn loan(&self) -> Option<&Loan> {
        self.links.get()?.loan.get()
    }

    /// Makes `piece` a part of this store, which it has had all along as far as a script can tell.
    pub fn lend(self: &Rc<Self>, piece: &Store) {
        let loan =
            Loan { owner: Rc::downgrade(self), owner_born: self.born(), is_claimed: false.into() };
        piece.links().loan.get_or_init(|| loan);
    }

    /// Lends a new sequence, which becomes the value of `attr` once it is claimed.
    pub fn lend_sequence(self: &Rc<Self>, attr: Attr, items: Vec<Value>) -> Value {
        let sequence = Value::sequence(items);
        if let Some(items) = sequence.store() {
            self.lend(items);
            // An earlier one that a script still holds can be claimed, as it could without this read.
            let is_forgotten = |(known, list): &mut (Attr, Rc<Store>)| {
                *known == attr && Rc::strong_count(list) == 1 && list.is_unclaimed()
            };
            let mut lent = self.links().lent.borrow_mut();
            lent.retain_mut(|entry| !is_forgotten(entry));
            lent.push((attr, items.clone()));
        }
        sequence
    }

    /// Of several that fit, one that was written to comes first.
    pub fn lent_sequence(&self, attr: Attr, fits: impl Fn(&Store) -> bool) -> Option<Rc<Store>> {
        let lent = self.links.get()?.lent.borrow();
        let fitting = lent.iter().filter(|(known, items)| *known == attr && fits(items));
        fitting.map(|(_, items)| items).min_by_key(|items| items.is_unclaimed()).cloned()
    }

    /// The sequence that was lent for `attr` no longer stands for it.
    pub fn recall(&self, attr: Attr) {
        if let Some(links) = self.links.get() {
            let _recalled: Vec<_> =
                links.lent.borrow_mut().extract_if(.., |it| it.0 == attr).collect();
        }
    }

    pub fn is_unclaimed(&self) -> bool {
        self.loan().is_some_and(|loan| !loan.is_claimed.get())
    }

    /// Its serial, or its owner's if it was lent, since it is no matter when it was first read.
    pub fn born(&self) -> u64 {
        self.loan().map_or(self.serial, |loan| loan.owner_born)
    }

    /// A script writes to it, or is going to.
    #[cold]
    pub fn claim(self: &Rc<Self>) {
        let unclaimed = self.loan().filter(|loan| !loan.is_claimed.replace(true));
        let Some(owner) = unclaimed.and_then(|loan| loan.owner.upgrade()) else { return };
        // A read-only attribute has no slot for it, so there it stays lent.
        let is_this = |(attr, items): &mut (Attr, Rc<Store>)| {
            Rc::ptr_eq(items, self) && attr.access != Access::ReadOnly
        };
        let lent = owner.links().lent.borrow_mut().extract_if(.., is_this).next();
        match lent {
            Some((attr, items)) if !owner.has(attr) => {
                Place::attribute(owner, attr).put(Value::Sequence(items))
            }
            _ => owner.claim(),
        }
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
