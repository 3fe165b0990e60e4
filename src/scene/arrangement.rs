//! Where a container puts its children, also while its `content` glides from one list to another.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use kurbo::{Rect, Vec2};
use rustc_hash::FxHashMap;

use super::Reader;
use super::attributes::{BACKDROP, CONTENT, GROW};
use super::descriptor::{Layout, Node};
use super::memo::Memo;
use super::nodes::layouts;
use super::outlines::cache;
use crate::base::diagnostic::Fallible;
use crate::base::interpolation::unit;
use crate::catalog::Attr;
use crate::value::{Glide, Store};

/// The width and the height that a layout gives a child, where it gives any.
pub type GivenSize = [Option<f64>; 2];

/// What a layout makes of one list of children.
pub struct Laid {
    /// How far it moves each child, and the size that it gives it.
    pub slots: Vec<([f64; 2], GivenSize)>,
    pub size: [f64; 2],
}

#[derive(Clone)]
pub(super) struct Slot {
    pub node: Rc<Store>,
    pub offset: Vec2,
    pub size: GivenSize,
    /// Below 1 while it comes or goes.
    pub opacity: f32,
}

#[derive(Default)]
pub(super) struct Arrangement {
    pub background: Option<Slot>,
    pub slots: Vec<Slot>,
    /// Its box, unless that is the one around its children.
    pub frame: Option<Rect>,
    /// The place of each node's first slot, by its serial.
    places: OnceCell<FxHashMap<u64, usize>>,
}

/// What is attached to a container.
#[derive(Default)]
pub(super) struct ContainerCache {
    arrangements: RefCell<Memo<GivenSize, Rc<Arrangement>>>,
    pub boxes: RefCell<Memo<(kurbo::Affine, GivenSize), Option<Rect>>>,
}

impl Arrangement {
    fn slot_of(&self, node: &Store) -> Option<&Slot> {
        let all = || self.slots.iter().enumerate().rev().map(|(at, slot)| (slot.node.serial, at));
        let place = self.places.get_or_init(|| all().collect()).get(&node.serial);
        place
            .map(|&at| &self.slots[at])
            .or(self.background.as_ref().filter(|it| it.node.serial == node.serial))
    }
}

impl Reader<'_> {
    /// At the size that it has been given.
    pub(super) fn arrangement(&mut self, parent: &Rc<Store>) -> Fallible<Rc<Arrangement>> {
        let Some(layout) = Node::of(parent).and_then(Node::layout) else {
            return Ok(Rc::new(Arrangement {
                slots: self.unmoved(parent, CONTENT)?,
                ..Arrangement::default()
            }));
        };
        let given = self.given_size(parent);
        let cache = cache::<ContainerCache>(parent);
        self.remembered(&cache.arrangements, parent, given, |this| {
            this.inside(parent, |this| this.arranged(parent, layout, given)).map(Rc::new)
        })
    }

    /// The slots of a container that moves no child.
    pub(super) fn unmoved(&mut self, parent: &Store, attr: Attr) -> Fallible<Vec<Slot>> {
        let mut lists: Vec<(Vec<Slot>, f64)> = Vec::new();
        for (content, weight) in Glide::parts(&self.value(parent, attr)?) {
            let slot = |node| Slot { node, offset: Vec2::ZERO, size: [None; 2], opacity: 1.0 };
            lists.push((
                self.nodes_in(&content, parent, attr)?.into_iter().map(slot).collect(),
                weight,
            ));
        }
        self.blended(lists)
    }

    fn arranged(
        &mut self,
        parent: &Store,
        layout: Layout,
        given: GivenSize,
    ) -> Fallible<Arrangement> {
        let mut lists: Vec<(Vec<Slot>, f64)> = Vec::new();
        let mut size = Vec2::ZERO;
        for (content, weight) in Glide::parts(&self.value(parent, CONTENT)?) {
            let children = self.nodes_in(&content, parent, CONTENT)?;
            let laid = layout(self, parent, &children, given)?;
            size += Vec2::new(laid.size[0], laid.size[1]) * weight;
            let slot = |(node, ([x, y], size)): (_, ([f64; 2], _))| Slot {
                node,
                offset: Vec2::new(x, y),
                size,
                opacity: 1.0,
            };
            lists.push((children.into_iter().zip(laid.slots).map(slot).collect(), weight));
        }
        let frame = size.to_size().max(kurbo::Size::ZERO).to_rect();
        let has_frame = lists.len() > 1 || given != [None; 2] || layouts::is_a_box(parent);
        let background = self.object(parent, BACKDROP)?.map(|node| {
            let size = [Some(frame.width()), Some(frame.height())];
            let own = self.with_size(&node, size, |this| this.own_box(&node))?;
            Fallible::Ok(Slot { node, offset: -own.origin().to_vec2(), size, opacity: 1.0 })
        });
        Ok(Arrangement {
            background: background.transpose()?,
            slots: self.blended(lists)?,
            frame: has_frame.then_some(frame),
            places: OnceCell::new(),
        })
    }

    /// One slot for each node of the weighted lists. Those that leave are drawn below the others.
    fn blended(&mut self, mut lists: Vec<(Vec<Slot>, f64)>) -> Fallible<Vec<Slot>> {
        if lists.len() == 1 {
            return Ok(lists.pop().map(|(only, _)| only).unwrap_or_default());
        }
        // By a node's serial and which of its uses in a list this is.
        let mut places: FxHashMap<(u64, usize), usize> = FxHashMap::default();
        let mut uses: Vec<Vec<(Slot, f64)>> = Vec::new();
        for (slots, weight) in lists.into_iter().rev() {
            let mut counts: FxHashMap<u64, usize> = FxHashMap::default();
            for slot in slots.into_iter().rev() {
                let count = counts.entry(slot.node.serial).and_modify(|it| *it += 1).or_default();
                let place = *places.entry((slot.node.serial, *count)).or_insert(uses.len());
                uses.resize_with(uses.len().max(place + 1), Vec::new);
                uses[place].push((slot, weight));
            }
        }
        uses.iter().rev().map(|uses| self.mean_slot(uses)).collect()
    }

    /// The newest of `uses` comes first.
    fn mean_slot(&mut self, uses: &[(Slot, f64)]) -> Fallible<Slot> {
        let presence: f64 = uses.iter().map(|(_, weight)| weight).sum();
        let mut mean = Slot { opacity: unit(presence) as f32, ..uses[0].0.clone() };
        if uses.len() == 1 || presence.abs() < 1e-9 {
            return Ok(mean);
        }
        mean.offset =
            uses.iter().map(|(slot, weight)| slot.offset * *weight).sum::<Vec2>() / presence;
        if uses.iter().any(|(slot, _)| slot.size != mean.size) {
            let mut size = Vec2::ZERO;
            for (Slot { node, size: given, .. }, weight) in uses {
                size += self.with_size(node, *given, |this| this.own_box(node))?.size().to_vec2()
                    * *weight;
            }
            mean.size = [size.x, size.y].map(|side| Some((side / presence).max(0.0)));
        }
        Ok(mean)
    }

    #[inline]
    pub(super) fn given_size(&self, node: &Store) -> GivenSize {
        if self.given.0 == node.serial { self.given.1 } else { [None; 2] }
    }

    /// Has `node` be of this size for all that `work` reads.
    #[inline]
    pub(super) fn with_size<T>(
        &mut self,
        node: &Store,
        size: GivenSize,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.given, (node.serial, size));
        let result = work(self);
        self.given = outer;
        result
    }

    /// Gives `work` how far its layout moves `node`, and has the node be of the size that it gets there.
    pub(super) fn in_slot<T>(
        &mut self,
        node: &Rc<Store>,
        work: impl FnOnce(&mut Self, Vec2) -> Fallible<T>,
    ) -> Fallible<T> {
        let (offset, size) = match self.layout_of(node) {
            Some(layout) => self.slot_in(&layout, node)?,
            None => (Vec2::ZERO, [None; 2]),
        };
        self.with_size(node, size, |this| work(this, offset))
    }

    /// Likewise with no offset, so that the layout is worked out only if it may resize the node.
    pub(super) fn at_slot_size<T>(
        &mut self,
        node: &Rc<Store>,
        work: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        let may_be_resized = (node.has(GROW) || self.scene.may_resize.get())
            && Node::of(node).is_some_and(Node::is_resizable);
        let mut size = [None; 2];
        if let Some(layout) = may_be_resized.then(|| self.layout_of(node)).flatten() {
            let is_background =
                self.object(&layout, BACKDROP)?.is_some_and(|it| Rc::ptr_eq(&it, node));
            if is_background || node.has(GROW) || layouts::stretches(self, &layout)? {
                size = self.slot_in(&layout, node)?.1;
            }
        }
        self.with_size(node, size, work)
    }

    fn slot_in(&mut self, layout: &Rc<Store>, node: &Store) -> Fallible<(Vec2, GivenSize)> {
        let arrangement =
            self.inside(layout, |this| this.at_slot_size(layout, |this| this.arrangement(layout)))?;
        Ok(arrangement
            .slot_of(node)
            .map_or((Vec2::ZERO, [None; 2]), |slot| (slot.offset, slot.size)))
    }
}
