//! Which nodes and keys each place in the source has made, for a player that inspects and edits them.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::{X, Y};
use super::tree::push_among_live;
use crate::base::source::Span;
use crate::catalog::{Attr, Class};
use crate::value::{Place, Store};

#[derive(Default)]
pub struct Census {
    sites: RefCell<FxHashMap<Span, Site>>,
    keys: RefCell<FxHashMap<Span, KeySite>>,
    /// The places whose nodes have been cloned.
    copied: RefCell<FxHashSet<Span>>,
    /// By the serial of a node, the bits of those of its `x` and `y` that were assigned to.
    assigned: RefCell<FxHashMap<u64, u128>>,
    /// Where a script last called the standard library.
    pub library_call: Cell<Option<Span>>,
}

struct Site {
    class: Class,
    count: usize,
    by_binds: usize,
    /// Each with its serial and its ordinal. A bind makes its nodes whenever it is read, so those have none.
    nodes: Vec<(u64, usize, Weak<Store>)>,
}

/// A `=>`, or a call of the standard library that makes keys.
#[derive(Clone, Copy, Default)]
pub struct KeySite {
    /// The serial of the first node that it has animated.
    pub node: Option<u64>,
    pub is_shared: bool,
    /// How many keys it has made.
    pub count: usize,
    pub is_in_library: bool,
}

/// What else a change of the source would reach.
#[derive(Clone, Default)]
pub struct Uses {
    /// Those that have made several nodes.
    pub shared_literals: FxHashSet<Span>,
    pub keys: FxHashMap<Span, KeySite>,
}

impl Census {
    pub(super) fn note_node(&self, node: &Rc<Store>, class: Class, is_made_by_a_bind: bool) {
        let mut sites = self.sites.borrow_mut();
        let site = sites.entry(node.span()).or_insert(Site {
            class,
            count: 0,
            by_binds: 0,
            nodes: Vec::new(),
        });
        if !is_made_by_a_bind {
            let ordinal = site.count - site.by_binds;
            let entry = (node.serial, ordinal, Rc::downgrade(node));
            push_among_live(&mut site.nodes, entry, |it| it.2.strong_count() > 0);
        }
        site.count += 1;
        site.by_binds += usize::from(is_made_by_a_bind);
    }

    pub fn note_copy(&self, span: Span) {
        self.copied.borrow_mut().insert(span);
    }

    pub fn note_assignment(&self, place: &Place) {
        for attr in
            place.parts().filter_map(|(part, _)| part.attr()).filter(|it| [X, Y].contains(it))
        {
            *self.assigned.borrow_mut().entry(place.store.serial).or_default() |= attr.bit();
        }
    }

    pub fn is_assigned(&self, node: &Store, attr: Attr) -> bool {
        self.assigned.borrow().get(&node.serial).is_some_and(|bits| bits & attr.bit() != 0)
    }

    pub fn note_key(&self, span: Span, target: &Store, is_in_library: bool) {
        let mut keys = self.keys.borrow_mut();
        let site = keys.entry(span).or_insert(KeySite { is_in_library, ..KeySite::default() });
        site.count += 1;
        if target.class().is_some_and(Class::is_node) {
            site.is_shared |= *site.node.get_or_insert(target.serial) != target.serial;
        }
    }

    /// In the order of the source.
    pub fn sites(&self) -> Vec<(Span, Class)> {
        let mut sites: Vec<_> =
            self.sites.borrow().iter().map(|(span, it)| (*span, it.class)).collect();
        sites.sort_by_key(|(span, _)| *span);
        sites
    }

    pub fn count_at(&self, span: Span) -> usize {
        self.sites.borrow().get(&span).map_or(0, |site| site.count)
    }

    /// By the serial of each node, how many its place had made before it.
    pub fn ordinals(&self) -> FxHashMap<u64, usize> {
        let sites = self.sites.borrow();
        sites.values().flat_map(|site| &site.nodes).map(|it| (it.0, it.1)).collect()
    }

    pub fn node_at(&self, span: Span, ordinal: usize) -> Option<Rc<Store>> {
        let sites = self.sites.borrow();
        let nodes = &sites.get(&span)?.nodes;
        nodes[nodes.binary_search_by_key(&ordinal, |it| it.1).ok()?].2.upgrade()
    }

    pub fn key_site(&self, span: Span) -> KeySite {
        self.keys.borrow().get(&span).copied().unwrap_or_default()
    }

    pub fn uses(&self) -> Uses {
        let sites = self.sites.borrow();
        let shared = sites.iter().filter(|(_, site)| site.count > 1).map(|(span, _)| *span);
        let shared_literals = shared.chain(self.copied.borrow().iter().copied()).collect();
        Uses { shared_literals, keys: self.keys.borrow().clone() }
    }
}
