//! Stores that a read makes up: the sequence of an attribute that was not given, or a Text's glyphs.
//!
//! Reading must change nothing, and yet a script may write to what it has read. So such a store is
//! only *lent*. Its owner behaves as if it were not there, until a write *claims* it.

use std::cell::Cell;
use std::rc::{Rc, Weak};

use super::{Place, Store, Value};
use crate::catalog::{Access, Attr};

pub(super) struct Loan {
    owner: Weak<Store>,
    owner_born: u64,
    is_claimed: Cell<bool>,
}

impl Store {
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
}
