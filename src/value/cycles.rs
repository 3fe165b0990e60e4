//! Frees cycles among stores and closures, which reference counts alone would keep for ever.
//!
//! A cycle can only close when a reference is written into an older store, so those stores are
//! the suspects. Trial deletion from them finds what nothing outside refers to. What it cannot
//! see into, such as a playhead, counts as outside, and is freed by [`CycleCollector::free_all`].

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

use super::{Bind, Function, Store, Value};

thread_local! {
    static FRESH: RefCell<Vec<Weak<Store>>> = const { RefCell::new(Vec::new()) };
}

#[inline]
pub(super) fn can_refer(value: &Value) -> bool {
    use Value::*;
    matches!(
        value,
        Sequence(_)
            | Record(_)
            | Object(_)
            | Pointer(_)
            | Function(_)
            | Opaque(_)
            | Shared(_)
            | Bound(_)
            | Driven(_)
    )
}

#[inline]
pub fn note_reference(store: &Rc<Store>, value: &Value) {
    if can_refer(value) {
        suspect(store);
    }
}

pub fn suspect(store: &Rc<Store>) {
    if !store.suspected.replace(true) {
        FRESH.with_borrow_mut(|fresh| fresh.push(Rc::downgrade(store)));
    }
}

/// Has the suspects of one interpreter.
#[derive(Default)]
pub struct CycleCollector {
    stores: Vec<Weak<Store>>,
    /// How many there must be before looking again pays for what the last look walked through.
    due: usize,
}

impl CycleCollector {
    /// Takes over the stores that were written to since the last call, and collects if that is due.
    /// An interpreter calls this before it lets another one on its thread run.
    pub fn tend(&mut self) {
        FRESH.with_borrow_mut(|fresh| self.stores.append(fresh));
        if self.stores.len() > self.due + 10_000 {
            self.collect();
        }
    }

    pub fn collect(&mut self) {
        let mut graph = Graph::default();
        for store in self.stores.iter().filter_map(Weak::upgrade) {
            graph.index_of(Node::Store(store));
        }
        graph.explore();
        let alive = graph.alive();
        for (node, _) in graph.nodes.iter().zip(&alive).filter(|(_, alive)| !**alive) {
            if let Node::Store(store) = node {
                empty(store);
            }
        }
        drop(graph);
        self.stores.retain(|store| store.strong_count() > 0);
        self.due = self.stores.len() + alive.iter().filter(|alive| **alive).count();
    }

    /// Breaks every cycle. Nothing of this interpreter may be used afterwards.
    pub fn free_all(&mut self) {
        self.tend();
        for store in self.stores.drain(..).filter_map(|store| store.upgrade()) {
            empty(&store);
        }
    }
}

fn empty(store: &Store) {
    let slots = store.slots.take();
    let attachment = store.as_object().map(|object| object.attachment.take());
    drop((slots, attachment));
    store.unlink();
}

enum Node {
    Store(Rc<Store>),
    Function(Rc<Function>),
    Bind(Rc<Bind>),
}

impl Node {
    fn of(value: &Value) -> Option<Node> {
        match value {
            Value::Pointer(place) => Some(Node::Store(place.store.clone())),
            Value::Function(function) => Some(Node::Function(function.clone())),
            Value::Bound(bind) => Some(Node::Bind(bind.clone())),
            _ => value.store().cloned().map(Node::Store),
        }
    }

    fn address_and_count(&self) -> (usize, usize) {
        match self {
            Node::Store(store) => (Rc::as_ptr(store).addr(), Rc::strong_count(store)),
            Node::Function(function) => (Rc::as_ptr(function).addr(), Rc::strong_count(function)),
            Node::Bind(bind) => (Rc::as_ptr(bind).addr(), Rc::strong_count(bind)),
        }
    }

    fn children(&self) -> Vec<Node> {
        match self {
            Node::Store(store) => {
                let linked = store.linked().into_iter().map(Node::Store);
                store.slots.borrow().iter().filter_map(Node::of).chain(linked).collect()
            }
            Node::Function(function) => {
                function.captures.iter().cloned().map(Node::Store).collect()
            }
            Node::Bind(bind) => Node::of(&bind.function).into_iter().collect(),
        }
    }
}

#[derive(Default)]
struct Graph {
    nodes: Vec<Node>,
    by_address: FxHashMap<usize, usize>,
    edges: Vec<Vec<usize>>,
}

impl Graph {
    fn index_of(&mut self, node: Node) -> usize {
        *self.by_address.entry(node.address_and_count().0).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }

    fn explore(&mut self) {
        while let Some(node) = self.nodes.get(self.edges.len()) {
            let edges = node.children().into_iter().map(|child| self.index_of(child)).collect();
            self.edges.push(edges);
        }
    }

    fn alive(&self) -> Vec<bool> {
        // The graph holds one reference to each node itself.
        let mut inside = vec![1; self.nodes.len()];
        self.edges.iter().flatten().for_each(|&child| inside[child] += 1);
        let counts = self.nodes.iter().map(|node| node.address_and_count().1);
        let mut alive: Vec<bool> = counts.zip(inside).map(|(all, inside)| all > inside).collect();
        let mut pending: Vec<usize> = (0..alive.len()).filter(|&index| alive[index]).collect();
        while let Some(index) = pending.pop() {
            let children = self.edges[index].iter().copied();
            pending.extend(children.filter(|&child| !std::mem::replace(&mut alive[child], true)));
        }
        alive
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Place;

    fn ring() -> Rc<Store> {
        let variable = Store::variable(Value::Null);
        let place = Place::slot(variable.clone(), 0);
        place.put(Value::sequence(vec![Value::Pointer(place.clone())]));
        variable
    }

    #[test]
    fn frees_only_the_cycles_that_nothing_refers_to() {
        let kept = ring();
        let lost = Rc::downgrade(&ring());
        let mut collector = CycleCollector::default();
        collector.tend();
        assert!(lost.upgrade().is_some());
        collector.collect();
        assert!(lost.upgrade().is_none());
        assert_eq!(kept.slot(0).store().map(|items| items.len()), Some(1));
    }
}
