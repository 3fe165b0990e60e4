//! Finds the Row or Column that places a node, since a node does not know its parent.
//!
//! The answer must not depend on which binds have been read so far. So a layout that a bind made
//! counts only where the Stage leads to it, or for that same evaluation and the nodes that it made.

use std::cell::{Cell, RefCell};
use std::collections::hash_map::Entry;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

use super::Reader;
use super::attributes::CONTENT;
use super::descriptor::Node;
use super::nodes::stage::OVERLAY;
use crate::catalog::{Attr, Class};
use crate::value::{Store, Value};

#[derive(Default)]
pub struct Parents {
    /// Every node that lays its children out, with the `pure_since` of when it was made.
    layouts: RefCell<Vec<(Weak<Store>, Option<u64>)>>,
    may_come_from_binds: Cell<bool>,
    /// With the version that it is good for.
    on_stage: RefCell<Option<(u64, Rc<OnStage>)>>,
    is_walking: Cell<bool>,
}

/// By the serial of each node on the Stage, the first container that it is drawn in.
type OnStage = FxHashMap<u64, Weak<Store>>;

impl Parents {
    pub fn add_layout(&self, layout: &Rc<Store>, pure_since: Option<u64>) {
        let mut layouts = self.layouts.borrow_mut();
        if layouts.len() == layouts.capacity() {
            layouts.retain(|(layout, _)| layout.strong_count() > 0);
        }
        layouts.push((Rc::downgrade(layout), pure_since));
    }

    pub fn expect(&self, class: Class) {
        if Node::of_class(class).is_some_and(|node| node.layout().is_some()) {
            self.may_come_from_binds.set(true);
        }
    }
}

impl Reader<'_> {
    /// For a node that is on the Stage, its parent there. For any other, the first that holds it.
    pub(super) fn layout_of(&mut self, node: &Rc<Store>) -> Option<Rc<Store>> {
        let holder = self.first_layout_with(node);
        let scene = self.scene;
        let may_be_unseen =
            scene.has_bound_content.get() && scene.parents.may_come_from_binds.get();
        let is_new = self.context.pure_since().is_some_and(|since| node.born() > since);
        if is_new || (holder.is_none() && !may_be_unseen) {
            return holder;
        }
        match self.parents_on_stage().get(&node.serial) {
            Some(parent) => {
                parent.upgrade().filter(|it| Node::of(it).and_then(Node::layout).is_some())
            }
            None => holder,
        }
    }

    fn first_layout_with(&mut self, node: &Rc<Store>) -> Option<Rc<Store>> {
        let now = self.context.pure_since();
        let counts = |layout: &Rc<Store>, made: Option<u64>| {
            made.is_none_or(|since| made == now || (since..layout.serial).contains(&node.serial))
        };
        let layouts: Vec<Rc<Store>> = (self.scene.parents.layouts.borrow().iter())
            .filter_map(|(layout, made)| layout.upgrade().filter(|layout| counts(layout, *made)))
            .collect();
        layouts.into_iter().find(|layout| {
            let children = self.children(layout, CONTENT).unwrap_or_default();
            children.iter().any(|child| Rc::ptr_eq(child, node))
        })
    }

    /// Content that cannot be had, such as that of the very bind which is asking, is passed over.
    fn parents_on_stage(&mut self) -> Rc<OnStage> {
        let parents = &self.scene.parents;
        let Some(stage) = self.scene.stage() else { return Rc::default() };
        let version = self.context.version_for(stage.serial);
        if let Some((_, known)) = parents.on_stage.borrow().as_ref().filter(|it| it.0 == version) {
            return known.clone();
        }
        // A bind that the walk reads may ask too, and gets what can be told without more binds.
        let is_nested = parents.is_walking.replace(true);
        let mut on_stage = OnStage::default();
        let mut pending = Vec::new();
        self.add_children(&stage, OVERLAY, is_nested, &mut pending);
        self.add_children(&stage, CONTENT, is_nested, &mut pending);
        while let Some((node, parent)) = pending.pop() {
            if let Entry::Vacant(entry) = on_stage.entry(node.serial) {
                entry.insert(parent);
                self.add_children(&node, CONTENT, is_nested, &mut pending);
            }
        }
        parents.is_walking.set(is_nested);
        let on_stage = Rc::new(on_stage);
        parents.on_stage.replace(Some((version, on_stage.clone())));
        on_stage
    }

    /// The first child goes last.
    fn add_children(
        &mut self,
        parent: &Rc<Store>,
        attr: Attr,
        skips_binds: bool,
        pending: &mut Vec<(Rc<Store>, Weak<Store>)>,
    ) {
        if parent
            .given(attr)
            .is_some_and(|given| !(skips_binds && matches!(given, Value::Bound(_))))
        {
            let children = self.children(parent, attr).unwrap_or_default();
            pending.extend(children.into_iter().rev().map(|child| (child, Rc::downgrade(parent))));
        }
    }
}
