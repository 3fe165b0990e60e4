//! Finds what holds a node, since a node does not know its parent.
//!
//! The answer must not depend on which binds have been read so far. So a container that a bind made
//! counts only where the Stage leads to it, or for that same evaluation and the nodes that it made.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use super::Reader;
use super::attributes::{BACKDROP, CONTENT};
use super::descriptor::Node;
use super::film::Layer;
use super::nodes::stage::OVERLAY;
use super::tree::{Forest, Tree, push_among_live};
use crate::catalog::Class;
use crate::value::{Bind, Glide, Store, Value};

pub struct Parents {
    stage: RefCell<Rc<Forest>>,
    /// For the nodes that are not on the Stage.
    layouts: Holders,
    containers: Holders,
    may_come_from_binds: Cell<bool>,
    bound_variables: RefCell<Vec<Weak<Bind>>>,
    guesses: Cell<u64>,
}

/// Every container of some kind, wherever it is.
#[derive(Default)]
struct Holders {
    made_by_code: Forest,
    /// Each with the `pure_since` of when it was made.
    made_by_binds: RefCell<Vec<(Weak<Store>, u64)>>,
}

/// What a node on the Stage is found below.
pub(super) enum Root {
    Stage,
    Layer(Rc<Layer>),
}

impl Holders {
    fn add(&self, container: &Rc<Store>, pure_since: Option<u64>) {
        let Some(since) = pure_since else { return self.made_by_code.add_container(container) };
        let entry = (Rc::downgrade(container), since);
        push_among_live(&mut self.made_by_binds.borrow_mut(), entry, |it| it.0.strong_count() > 0);
    }
}

impl Parents {
    pub fn new(stage: &Rc<Store>) -> Parents {
        Parents {
            stage: RefCell::new(Rc::new(Forest::below(stage, &[CONTENT, OVERLAY]))),
            layouts: Holders::default(),
            containers: Holders::default(),
            may_come_from_binds: Cell::default(),
            bound_variables: RefCell::default(),
            guesses: Cell::default(),
        }
    }

    pub fn set_stage(&self, stage: &Rc<Store>) {
        self.stage.replace(Rc::new(Forest::below(stage, &[CONTENT, OVERLAY])));
    }

    pub fn add_container(&self, container: &Rc<Store>, pure_since: Option<u64>) {
        self.containers.add(container, pure_since);
        if is_layout(container) {
            self.layouts.add(container, pure_since);
        }
    }

    pub fn note_made_in_a_function(&self, class: Class) {
        if Node::of_class(class).is_some_and(|node| node.layout().is_some()) {
            self.may_come_from_binds.set(true);
        }
    }

    pub fn add_bound_variable(&self, bind: &Rc<Bind>) {
        if self.may_come_from_binds.get() {
            push_among_live(&mut self.bound_variables.borrow_mut(), Rc::downgrade(bind), |it| {
                it.strong_count() > 0
            });
        }
    }

    /// Rises with each answer that had to do without a bind that was being evaluated.
    pub fn guesses(&self) -> u64 {
        self.guesses.get()
    }
}

fn is_layout(node: &Store) -> bool {
    Node::of(node).and_then(Node::layout).is_some()
}

impl Reader<'_> {
    /// Its parent, if that is a Row, a Column or a Grid. Off the Stage, the first of those that holds it.
    pub(super) fn layout_of(&mut self, node: &Rc<Store>) -> Option<Rc<Store>> {
        let parents = &self.scene.parents;
        let layouts = &parents.layouts;
        let may_be_unseen = self.scene.has_bound_content.get() && parents.may_come_from_binds.get();
        if !may_be_unseen
            && layouts.made_by_binds.borrow().is_empty()
            && layouts.made_by_code.surely_lacks(node)
        {
            return None;
        }
        match self.settled_parent(node) {
            Some(parent) => Some(parent).filter(|parent| is_layout(parent)),
            None => self.holder_among(layouts, node),
        }
    }

    /// For a node that is on the Stage, its parent there. For any other, the first that holds it.
    pub(super) fn container_of(&mut self, node: &Rc<Store>) -> Option<Rc<Store>> {
        self.settled_parent(node)
            .or_else(|| self.holder_among(&self.scene.parents.layouts, node))
            .or_else(|| self.any_holder_of(node))
    }

    /// Its parent on the Stage, as it will be when the code that is running has ended.
    fn settled_parent(&mut self, node: &Rc<Store>) -> Option<Rc<Store>> {
        let (parent, _) = self.parent_on_stage(node)?;
        Some(self.adopter_of(node).unwrap_or(parent))
    }

    pub(super) fn root_of(&mut self, node: &Rc<Store>) -> Option<Root> {
        self.parent_on_stage(node).map(|(_, root)| root)
    }

    /// The first container that a script has made and that holds `node`.
    pub(super) fn any_holder_of(&mut self, node: &Rc<Store>) -> Option<Rc<Store>> {
        self.holder_among(&self.scene.parents.containers, node)
    }

    fn holder_among(&mut self, holders: &Holders, node: &Rc<Store>) -> Option<Rc<Store>> {
        let forest = &holders.made_by_code;
        if let Some(holder) = forest.fixed_parent(node).or_else(|| self.bound_parent(forest, node))
        {
            return Some(holder);
        }
        let now = self.context.pure_since();
        let counts = |holder: &Rc<Store>, since: u64| {
            Some(since) == now || (since..holder.serial).contains(&node.serial)
        };
        let candidates: Vec<Rc<Store>> = (holders.made_by_binds.borrow().iter())
            .filter_map(|(holder, since)| holder.upgrade().filter(|holder| counts(holder, *since)))
            .collect();
        candidates.into_iter().find(|holder| {
            let values =
                [CONTENT, BACKDROP].map(|attr| self.value(holder, attr).unwrap_or_default());
            let parts = values.iter().flat_map(Glide::parts);
            let mut things =
                parts.flat_map(|(part, _)| part.things(self.context).unwrap_or_default());
            things.any(|thing| thing.object().is_some_and(|child| Rc::ptr_eq(child, node)))
        })
    }

    /// What is in sight is looked at first, and no bind is read for a node that is there without one.
    fn parent_on_stage(&mut self, node: &Store) -> Option<(Rc<Store>, Root)> {
        let scene = self.scene;
        // No bind can have put on the Stage what the one that is being evaluated has made.
        if self.context.pure_since().is_some_and(|since| node.born() > since) {
            return None;
        }
        let stage = scene.stage()?;
        if scene.film.is_scene(node) {
            return Some((stage, Root::Stage));
        }
        let guesses = scene.parents.guesses();
        let of_stage = scene.parents.stage.borrow().clone();
        let in_sight = self.layers_in_sight();
        let within = |layer: &Rc<Layer>, parent: Rc<Store>| {
            let is_bare = layer.scene.is_none() && Rc::ptr_eq(&parent, &layer.group);
            (if is_bare { stage.clone() } else { parent }, Root::Layer(layer.clone()))
        };
        let fixed_in = |layer: &Rc<Layer>| Some(within(layer, layer.forest.fixed_parent(node)?));
        let bound_in = |this: &mut Self, layer: &Rc<Layer>| {
            Some(within(layer, this.bound_parent(&layer.forest, node)?))
        };
        let found = (of_stage.fixed_parent(node).map(|parent| (parent, Root::Stage)))
            .or_else(|| in_sight.iter().find_map(fixed_in))
            .or_else(|| self.bound_parent(&of_stage, node).map(|parent| (parent, Root::Stage)))
            .or_else(|| in_sight.iter().find_map(|layer| bound_in(self, layer)))
            .or_else(|| {
                scene
                    .film
                    .layers()
                    .iter()
                    .rev()
                    .find_map(|it| fixed_in(it).or_else(|| bound_in(self, it)))
            });
        if found.is_some() || scene.parents.guesses() == guesses {
            return found;
        }
        // Content that waits for this very answer may take its Row from a variable.
        let binds = scene.parents.bound_variables.borrow().clone();
        let values = binds.iter().filter_map(Weak::upgrade).map(Value::Bound).collect();
        Some((Tree::of_values(values, self.context).parent_of(node)?, Root::Stage))
    }

    fn bound_parent(&mut self, forest: &Forest, node: &Store) -> Option<Rc<Store>> {
        let tree = forest.bound_parts(self.context)?;
        self.scene.parents.guesses.update(|count| count + u64::from(tree.has_gaps));
        tree.parent_of(node)
    }
}
