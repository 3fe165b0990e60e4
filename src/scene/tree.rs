//! Walks down from the Stage, and notes the container in which each node is first drawn.

use std::rc::{Rc, Weak};

use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::{CONTENT, MASK};
use super::nodes::stage::OVERLAY;
use crate::base::diagnostic::Cause;
use crate::catalog::Class;
use crate::value::{Context, Place, Store, Value};

/// It keeps no node alive, since a Row that is alive may place its children.
#[derive(Default)]
pub struct Tree {
    /// By the serial of each node.
    parents: FxHashMap<u64, Weak<Store>>,
    /// The slots that hold a bind or are animated, if they were not read.
    lazy: Vec<Slot>,
    /// Whether it met a bind that is being evaluated, or one that needs such a bind.
    has_gaps: bool,
}

/// A place that holds nodes.
#[derive(Clone)]
struct Slot {
    store: Weak<Store>,
    key: u32,
    /// Of the nodes in it. A mask has none.
    parent: Weak<Store>,
}

impl Tree {
    /// Reads no bind. It holds for as long as [`Store::watched_writes`] stays the same.
    pub fn fixed(stage: &Rc<Store>) -> Tree {
        stage.watch();
        let stage = Rc::downgrade(stage);
        let slot = |key: u8| Slot { store: stage.clone(), key: key.into(), parent: stage.clone() };
        Tree::walk(vec![slot(OVERLAY.index), slot(CONTENT.index)], None)
    }

    /// What the slots that were not read hold now. A bind that fails holds nothing.
    pub fn bound_parts(&self, context: &mut dyn Context) -> Tree {
        Tree::walk(self.lazy.iter().rev().cloned().collect(), Some(context))
    }

    pub fn of_values(values: Vec<Value>, context: &mut dyn Context) -> Tree {
        let values = Value::sequence(values);
        let slots = values.store().into_iter().flat_map(|list| items(list, Weak::new()));
        Tree::walk(slots.collect(), Some(context))
    }

    pub fn parent_of(&self, node: &Store) -> Option<Rc<Store>> {
        self.parents.get(&node.serial)?.upgrade()
    }

    pub fn is_complete(&self) -> bool {
        self.lazy.is_empty() && !self.has_gaps
    }

    /// The last of `pending` is drawn first.
    fn walk(mut pending: Vec<Slot>, mut context: Option<&mut dyn Context>) -> Tree {
        let mut tree = Tree::default();
        let mut entered = FxHashSet::default();
        while let Some(slot) = pending.pop() {
            let Some(store) = slot.store.upgrade() else { continue };
            let value = match (Place { store, key: slot.key }.content(), &mut context) {
                (Value::Bound(_) | Value::Driven(_), None) => {
                    tree.lazy.push(slot);
                    continue;
                }
                (value, Some(context)) => tree.resolved(value, *context),
                (value, None) => value,
            };
            let Some(store) = value.store() else { continue };
            let is_node = store.class().is_some_and(Class::is_node);
            if is_node && slot.parent.strong_count() > 0 {
                tree.parents.entry(store.serial).or_insert_with(|| slot.parent.clone());
            }
            if context.is_none() {
                store.watch();
            }
            if is_node {
                let own = Rc::downgrade(store);
                let inner = [(MASK, Weak::new()), (CONTENT, own.clone())];
                if (store.has(MASK) || store.has(CONTENT)) && entered.insert(store.serial) {
                    pending.extend(inner.into_iter().filter(|it| store.has(it.0)).map(
                        |(attr, parent)| Slot {
                            store: own.clone(),
                            key: attr.index.into(),
                            parent,
                        },
                    ));
                }
            } else if matches!(value, Value::Sequence(_)) && entered.insert(store.serial) {
                pending.extend(items(store, slot.parent));
            }
        }
        tree
    }

    fn resolved(&mut self, value: Value, context: &mut dyn Context) -> Value {
        if matches!(&value, Value::Bound(bind) if bind.evaluating.get()) {
            self.has_gaps = true;
            return Value::Null;
        }
        value.resolved(context).unwrap_or_else(|error| {
            self.has_gaps |= error.cause == Some(Cause::BindCycle);
            Value::Null
        })
    }
}

/// The first goes last.
fn items(list: &Rc<Store>, parent: Weak<Store>) -> impl Iterator<Item = Slot> {
    let slot = move |key| Slot { store: Rc::downgrade(list), key, parent: parent.clone() };
    (0..list.len() as u32).rev().map(slot)
}
