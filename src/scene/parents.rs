//! Finds the Row or Column that places a node, since a node does not know its parent.
//!
//! The answer must not depend on which binds have been read so far. So a layout that a bind made
//! counts only where the Stage leads to it, or for that same evaluation and the nodes that it made.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use super::Reader;
use super::attributes::CONTENT;
use super::descriptor::Node;
use super::tree::Tree;
use crate::catalog::Class;
use crate::value::{Bind, Store, Value};

#[derive(Default)]
pub struct Parents {
    /// Every node that lays its children out, with the `pure_since` of when it was made.
    layouts: RefCell<Vec<(Weak<Store>, Option<u64>)>>,
    may_come_from_binds: Cell<bool>,
    bound_variables: RefCell<Vec<Weak<Bind>>>,
    /// What is on the Stage whatever binds give, with the Stage's serial and the watched writes.
    fixed: RefCell<Option<([u64; 2], Rc<Tree>)>>,
    /// What binds add to that, with the version that it is good for.
    bound: RefCell<Option<(u64, Rc<Tree>)>>,
}

impl Parents {
    pub fn add_layout(&self, layout: &Rc<Store>, pure_since: Option<u64>) {
        let entry = (Rc::downgrade(layout), pure_since);
        push_among_live(&self.layouts, entry, |(layout, _)| layout.strong_count() > 0);
    }

    pub fn note_made_in_a_function(&self, class: Class) {
        if Node::of_class(class).is_some_and(|node| node.layout().is_some()) {
            self.may_come_from_binds.set(true);
        }
    }

    pub fn add_bound_variable(&self, bind: &Rc<Bind>) {
        if self.may_come_from_binds.get() {
            push_among_live(&self.bound_variables, Rc::downgrade(bind), |it| it.strong_count() > 0);
        }
    }

    fn fixed(&self, stage: &Rc<Store>) -> Rc<Tree> {
        let key = [stage.serial, Store::watched_writes()];
        let mut fixed = self.fixed.borrow_mut();
        fixed.take_if(|known| known.0 != key);
        fixed.get_or_insert_with(|| (key, Rc::new(Tree::fixed(stage)))).1.clone()
    }
}

fn push_among_live<T>(list: &RefCell<Vec<T>>, item: T, is_live: fn(&T) -> bool) {
    let mut list = list.borrow_mut();
    if list.len() == list.capacity() {
        list.retain(is_live);
    }
    list.push(item);
}

impl Reader<'_> {
    /// For a node that is on the Stage, its parent there. For any other, the first that holds it.
    pub(super) fn layout_of(&mut self, node: &Rc<Store>) -> Option<Rc<Store>> {
        let scene = self.scene;
        let may_be_unseen =
            scene.has_bound_content.get() && scene.parents.may_come_from_binds.get();
        if !may_be_unseen && scene.parents.layouts.borrow().is_empty() {
            return None;
        }
        let holder = self.first_layout_with(node);
        let is_new = self.context.pure_since().is_some_and(|since| node.born() > since);
        if is_new || (holder.is_none() && !may_be_unseen) {
            return holder;
        }
        match self.parent_on_stage(node) {
            Some(parent) => Node::of(&parent).and_then(Node::layout).map(|_| parent),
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

    /// No bind is read for a node that is on the Stage without one.
    fn parent_on_stage(&mut self, node: &Store) -> Option<Rc<Store>> {
        let parents = &self.scene.parents;
        let stage = self.scene.stage()?;
        let fixed = parents.fixed(&stage);
        if let Some(parent) = fixed.parent_of(node) {
            return Some(parent);
        }
        let version = self.context.version_for(stage.serial);
        if let Some((_, known)) = parents.bound.borrow().as_ref().filter(|it| it.0 == version) {
            return known.parent_of(node);
        }
        let bound = Rc::new(fixed.bound_parts(self.context));
        if bound.is_complete() {
            parents.bound.replace(Some((version, bound.clone())));
            return bound.parent_of(node);
        }
        // Content that waits for this very answer may take its Row from a variable.
        bound.parent_of(node).or_else(|| {
            let binds = parents.bound_variables.borrow().clone();
            let values = binds.iter().filter_map(Weak::upgrade).map(Value::Bound).collect();
            Tree::of_values(values, self.context).parent_of(node)
        })
    }
}
