//! What lies above the Stage's `content`: the scenes, and the nodes that `show` has put there.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Reader;
use super::attributes::{CONTENT, SHOWN, Z_INDEX};
use super::nodes::group::GROUP;
use super::parents::Root;
use super::tree::Forest;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::Span;
use crate::base::time::Time;
use crate::catalog::Class;
use crate::display::Item;
use crate::value::{Place, Store, Value, check_item_count, cycles};

#[derive(Default)]
pub struct Film {
    /// In the order of the script.
    layers: RefCell<Vec<Rc<Layer>>>,
    /// By the serial of each scene's Group.
    scenes: RefCell<FxHashMap<u64, Rc<Layer>>>,
    /// The scene whose body is running.
    open: RefCell<Option<Rc<Layer>>>,
    /// Those that are in sight, the open one first, with the version that this is good for.
    in_sight: RefCell<Option<(u64, Layers)>>,
    /// What `show` has added since code last ran to its end, by its serial.
    newcomers: RefCell<FxHashMap<u64, Newcomer>>,
    /// By the serial of a node: a container that a key has been made to give it to since then.
    promised: RefCell<FxHashMap<u64, Weak<Store>>>,
    has_guests: Cell<bool>,
    /// The serials of the nodes that an exit has been made for.
    leavers: RefCell<FxHashSet<u64>>,
    /// While a transition is being made, so that what it shows lies above both of its scenes.
    is_between_scenes: Cell<bool>,
}

type Layers = Rc<[Rc<Layer>]>;

/// A node, with the layer that `show` has put it in.
type Newcomer = (Rc<Layer>, Rc<Store>);

/// A scene, or what is shown between two.
pub(super) struct Layer {
    pub group: Rc<Store>,
    /// Its name and its start, if it is a scene.
    pub scene: Option<(Rc<str>, Time)>,
    pub forest: Forest,
    /// By the serial of each node from another scene: a variable that is 1 once it shows here too.
    guests: RefCell<FxHashMap<u64, Rc<Store>>>,
}

impl Film {
    fn add_layer(&self, scene: Option<(Rc<str>, Time)>, span: Span) -> Rc<Layer> {
        let group = new_group(span);
        let forest = Forest::below(&group, &[CONTENT]);
        let layer = Rc::new(Layer { group, scene, forest, guests: RefCell::default() });
        self.layers.borrow_mut().push(layer.clone());
        self.in_sight.take();
        layer
    }

    /// Gives the Groups of the scene before and of the new one, which is out of sight.
    pub fn open_scene(&self, name: Rc<str>, start: Time, span: Span) -> (Rc<Store>, Rc<Store>) {
        let last =
            self.layers.borrow().iter().rfind(|it| it.scene.is_some()).map(|it| it.group.clone());
        let layer = self.add_layer(Some((name, start)), span);
        layer.group.put(SHOWN, Value::Number(0.0));
        self.scenes.borrow_mut().insert(layer.group.serial, layer.clone());
        self.open.replace(Some(layer.clone()));
        (last.unwrap_or_else(|| new_group(span)), layer.group.clone())
    }

    pub fn close_scene(&self) {
        self.open.take();
        self.in_sight.take();
    }

    pub fn set_between_scenes(&self, is_between: bool) {
        self.is_between_scenes.set(is_between);
    }

    pub fn note_exit(&self, node: &Store) {
        self.leavers.borrow_mut().insert(node.serial);
    }

    pub fn has_exit(&self, node: &Store) -> bool {
        self.leavers.borrow().contains(&node.serial)
    }

    pub fn latest_start(&self) -> Option<Time> {
        self.layers.borrow().iter().rev().find_map(|layer| Some(layer.scene.as_ref()?.1))
    }

    pub fn is_scene(&self, node: &Store) -> bool {
        self.scenes.borrow().contains_key(&node.serial)
    }

    /// Each scene's name and start.
    pub fn starts(&self) -> Vec<(String, Time)> {
        let layers = self.layers.borrow();
        layers
            .iter()
            .filter_map(|layer| layer.scene.as_ref())
            .map(|(name, start)| (name.to_string(), *start))
            .collect()
    }

    pub fn groups(&self) -> Vec<Rc<Store>> {
        self.layers.borrow().iter().map(|layer| layer.group.clone()).collect()
    }

    pub(super) fn layers(&self) -> Vec<Rc<Layer>> {
        self.layers.borrow().clone()
    }

    /// A key is going to put `node` in the `content` of `container`.
    pub fn promise(&self, node: &Store, container: &Rc<Store>) {
        self.promised.borrow_mut().insert(node.serial, Rc::downgrade(container));
    }

    /// Outside any scene, on top of all that there is so far.
    fn top_layer(&self, span: Span) -> Rc<Layer> {
        let last = self.layers.borrow().last().filter(|last| last.scene.is_none()).cloned();
        last.unwrap_or_else(|| self.add_layer(None, span))
    }
}

fn new_group(span: Span) -> Rc<Store> {
    Store::object(Class(&GROUP), span, vec![(CONTENT, Value::sequence(Vec::new()))])
}

impl Layer {
    fn list(&self) -> Option<Rc<Store>> {
        if let Value::Sequence(list) = self.group.given(CONTENT)? { Some(list) } else { None }
    }

    fn add(&self, node: &Rc<Store>) -> Fallible<()> {
        let list = self.list().ok_or_else(|| {
            Diagnostic::error("cannot show a node in a scene whose `content` is bound or animated")
        })?;
        check_item_count(list.len() + 1)?;
        cycles::suspect(&list);
        list.slots.borrow_mut().push(Value::Object(node.clone()));
        self.forest.note_appended(&list, &self.group);
        Ok(())
    }
}

impl Reader<'_> {
    pub(super) fn layers_in_sight(&mut self) -> Layers {
        let film = &self.scene.film;
        let version = self.context.version_for(0);
        if let Some((_, known)) = film.in_sight.borrow().as_ref().filter(|it| it.0 == version) {
            return known.clone();
        }
        let (mut scenes, others): (Vec<_>, Vec<_>) =
            film.layers().into_iter().partition(|it| it.scene.is_some());
        scenes.retain(|scene| self.is_shown(&scene.group).unwrap_or_default());
        let all: Rc<[_]> = film.open.borrow().iter().cloned().chain(scenes).chain(others).collect();
        film.in_sight.replace(Some((version, all.clone())));
        all
    }

    /// Finds `node` a place if it has none. If it is from another scene, gives what must become 1 for it to be seen here.
    /// `is_fresh` says that nothing else refers to it, which saves looking.
    pub fn place_to_show(
        &mut self,
        node: &Rc<Store>,
        is_fresh: bool,
        span: Span,
    ) -> Fallible<Option<Place>> {
        let film = &self.scene.film;
        let mut scene = film.open.borrow().clone();
        if scene.is_none() && !film.is_between_scenes.get() {
            scene = self.layers_in_sight().iter().rfind(|layer| layer.scene.is_some()).cloned();
        }
        let layer = scene.unwrap_or_else(|| film.top_layer(span));
        let is_guest = layer.guests.borrow().contains_key(&node.serial);
        let root = if is_fresh || is_guest { None } else { self.root_of(node) };
        match root {
            Some(Root::Layer(home)) if home.scene.is_some() && !Rc::ptr_eq(&home, &layer) => {
                layer.add(node)?;
                layer.guests.borrow_mut().insert(node.serial, Store::variable(Value::Number(0.0)));
                film.has_guests.set(true);
            }
            None if !is_guest && (is_fresh || self.parent_of(node)?.is_none()) => {
                layer.add(node)?;
                film.newcomers.borrow_mut().insert(node.serial, (layer.clone(), node.clone()));
                if !node.has(SHOWN) {
                    node.put(SHOWN, Value::Number(0.0));
                }
            }
            _ => {}
        }
        Ok(layer.guests.borrow().get(&node.serial).map(|flag| Place::slot(flag.clone(), 0)))
    }

    /// The container that a node has been put in since `show` found it free.
    pub(super) fn adopter_of(&mut self, node: &Rc<Store>) -> Option<Rc<Store>> {
        let layer = self.scene.film.newcomers.borrow().get(&node.serial)?.0.clone();
        self.any_holder_of(node).filter(|holder| self.is_seen_with(holder, &layer))
    }

    fn is_seen_with(&mut self, node: &Rc<Store>, layer: &Rc<Layer>) -> bool {
        self.root_of(node).is_some_and(|root| match root {
            Root::Layer(home) => {
                Rc::ptr_eq(&home, layer) || (home.scene.is_none() && layer.scene.is_none())
            }
            Root::Stage => true,
        })
    }

    /// Leaves to its container each node that `show` found free, and that was put in one afterwards.
    /// Gives whether there was any.
    pub fn settle_newcomers(&mut self) -> bool {
        let film = &self.scene.film;
        if film.newcomers.borrow().is_empty() && film.promised.borrow().is_empty() {
            return false;
        }
        let promised = film.promised.take();
        let mut moved: FxHashMap<u64, (Rc<Layer>, FxHashSet<u64>)> = FxHashMap::default();
        for (layer, node) in film.newcomers.take().into_values() {
            let holder =
                self.any_holder_of(&node).or_else(|| promised.get(&node.serial)?.upgrade());
            let is_held = matches!(self.root_of(&node), Some(Root::Stage))
                || holder.is_some_and(|holder| self.is_seen_with(&holder, &layer));
            if is_held {
                moved
                    .entry(layer.group.serial)
                    .or_insert((layer, FxHashSet::default()))
                    .1
                    .insert(node.serial);
            }
        }
        for (layer, nodes) in moved.values() {
            if let Some(list) = layer.list() {
                list.note_write();
                list.slots
                    .borrow_mut()
                    .retain(|it| it.object().is_none_or(|node| !nodes.contains(&node.serial)));
            }
        }
        !moved.is_empty()
    }

    /// Adds all that the film has, in the order of the script. A `zIndex` raises a node above later scenes.
    pub(super) fn add_film(&mut self, items: &mut Vec<Item>) -> Fallible<()> {
        let mut raised = Vec::new();
        let has_scenes = !self.scene.film.scenes.borrow().is_empty();
        for layer in self.scene.film.layers() {
            match layer.scene {
                Some(_) if !self.is_shown(&layer.group)? => {}
                Some(_) => items.extend(self.item(&layer.group)?),
                None if has_scenes && let Some(list) = layer.list() => {
                    let mut level = Vec::new();
                    let mut nodes = self.nodes_in(&Value::Sequence(list), &layer.group, CONTENT)?;
                    self.drop_early_guests(&layer.group, &mut nodes)?;
                    for node in nodes {
                        let is_raised = node.has(Z_INDEX) && self.number(&node, Z_INDEX)? > 0.0;
                        if is_raised { &mut raised } else { &mut level }.push(node);
                    }

                    items.extend(self.items_of(level)?);
                }
                None => items.extend(self.items_in(&layer.group, CONTENT)?),
            }
        }
        items.extend(self.items_of(raised)?);
        Ok(())
    }

    /// Drops the nodes from other scenes whose turn in `parent` has not come.
    pub(super) fn drop_early_guests(
        &mut self,
        parent: &Store,
        children: &mut Vec<Rc<Store>>,
    ) -> Fallible<()> {
        let film = &self.scene.film;
        if !film.has_guests.get() {
            return Ok(());
        }
        let layers = self.layers_in_sight();
        let Some(layer) = layers.iter().find(|layer| layer.group.serial == parent.serial) else {
            return Ok(());
        };
        let mut early = FxHashSet::default();
        for (node, flag) in layer.guests.borrow().clone() {
            early.extend(
                (flag.slot(0).resolved(self.context)?.number() == Some(0.0)).then_some(node),
            );
        }
        children.retain(|child| !early.contains(&child.serial));
        Ok(())
    }
}
