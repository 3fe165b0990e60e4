//! From nodes to the items of a display list.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::arrangement::{Arrangement, Slot};
use super::attributes::{
    ARROWS, BESIDE, CONTENT, INK, OPACITY, PEN, SHOWN, TINT, VISIBLE, Z_INDEX,
};
use super::compositing::COMPOSITING;
use super::descriptor::{Container, Node};
use super::pen::Pen;
use super::{Reader, fast_path, strokes, tinting};
use crate::base::diagnostic::{At, Fallible};
use crate::base::interpolation::unit;
use crate::catalog::Attr;
use crate::catalog::attribute::bits;
use crate::display::{Content, Geometry, Item, Picture, Shape};
use crate::value::{Glide, Store, Value};

impl Reader<'_> {
    /// Also gives the node of each item's `id`.
    pub fn picture_with_nodes(
        &mut self,
        stage: &Store,
    ) -> Fallible<(Picture, FxHashMap<u64, Rc<Store>>)> {
        self.drawn = Some(FxHashMap::default());
        Ok((self.picture(stage)?, self.drawn.take().unwrap_or_default()))
    }

    pub(super) fn items_in(&mut self, parent: &Store, attr: Attr) -> Fallible<Vec<Item>> {
        let content = self.value(parent, attr)?;
        if content.opaque::<Glide>().is_some() {
            let slots = self.unmoved(parent, attr)?;
            return self.items_in_slots(None, &slots);
        }
        let mut children = self.nodes_in(&content, parent, attr)?;
        self.drop_early_guests(parent, &mut children)?;
        self.items_of(children)
    }

    pub(super) fn items_of(&mut self, mut children: Vec<Rc<Store>>) -> Fallible<Vec<Item>> {
        self.sort_by_z_index(&mut children, |child| child)?;
        let mut items = Vec::with_capacity(children.len());
        // An error in this shows when a colour is next blended.
        let is_plain = self.drawn.is_none() && self.origins.is_none() && self.pen == Pen::DONE;
        let space = self.context.color_space().ok().filter(|_| is_plain);
        for child in &children {
            if space.is_some_and(|space| fast_path::add(child, space, &mut items).is_some()) {
                self.count_visit(child)?;
                debug_assert!(self.item(child)?.as_ref() == items.last(), "the fast path differs");
            } else {
                items.extend(self.item(child)?);
            }
        }
        Ok(items)
    }

    #[inline]
    fn sort_by_z_index<T>(
        &mut self,
        children: &mut Vec<T>,
        node: impl Fn(&T) -> &Store,
    ) -> Fallible<()> {
        if children.iter().any(|child| node(child).has(Z_INDEX)) {
            let ranked = children
                .drain(..)
                .map(|child| Ok((self.number(node(&child), Z_INDEX)? + 0.0, child)));
            let mut ranked = ranked.collect::<Fallible<Vec<_>>>()?;
            ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
            children.extend(ranked.into_iter().map(|(_, child)| child));
        }
        Ok(())
    }

    pub(super) fn item(&mut self, node: &Rc<Store>) -> Fallible<Option<Item>> {
        self.item_with(node, |this| this.content(node).at(node.span()))
    }

    /// Likewise for a piece, which its host draws.
    pub(super) fn piece_item(
        &mut self,
        piece: &Rc<Store>,
        content: impl FnOnce(&mut Self) -> Fallible<Content>,
    ) -> Fallible<Option<Item>> {
        self.item_with(piece, |this| this.penned(piece, content))
    }

    /// Gives `content` all that every node has. `None` if the node is not seen.
    #[inline]
    fn item_with(
        &mut self,
        node: &Rc<Store>,
        content: impl FnOnce(&mut Self) -> Fallible<Content>,
    ) -> Fallible<Option<Item>> {
        self.count_visit(node)?;
        if !self.is_shown(node)? {
            return Ok(None);
        }
        let opacity = unit(self.number(node, OPACITY)?) as f32;
        if self.origins.is_some() {
            return self.item_with_origin(node, opacity, content);
        }
        if opacity == 0.0 || !self.is_visible(node)? {
            return Ok(None);
        }
        if let Some(drawn) = &mut self.drawn {
            drawn.insert(node.serial, node.clone());
        }
        self.shown_item(node, opacity, content).map(Some)
    }

    #[inline]
    pub(super) fn is_shown(&mut self, node: &Store) -> Fallible<bool> {
        Ok(self.number(node, SHOWN)? != 0.0)
    }

    #[inline]
    pub(super) fn is_visible(&mut self, node: &Store) -> Fallible<bool> {
        Ok(!node.has(VISIBLE) || self.boolean(node, VISIBLE)?)
    }

    #[inline]
    pub(super) fn shown_item(
        &mut self,
        node: &Rc<Store>,
        opacity: f32,
        content: impl FnOnce(&mut Self) -> Fallible<Content>,
    ) -> Fallible<Item> {
        let pose = self.pose(node)?;
        if node.has(BESIDE) && opacity > 0.0 {
            self.warn_if_adrift(node)?;
        }
        let content = match node.present() & COMPOSITING {
            0 => self.penned_and_tinted(node, content)?,
            _ => self.composited(node, |this| this.penned_and_tinted(node, content))?,
        };
        Ok(Item { id: node.serial, pose, opacity, content })
    }

    #[inline(always)]
    fn penned_and_tinted(
        &mut self,
        node: &Store,
        content: impl FnOnce(&mut Self) -> Fallible<Content>,
    ) -> Fallible<Content> {
        let mut content = match node.present() & const { bits(&[PEN, INK]) } {
            0 => content(self)?,
            _ => self.with_pen_of(node, content)?,
        };
        if node.has(TINT)
            && let Value::Color(tint) = self.value(node, TINT)?
            && tint.alpha() > 0.0
        {
            tinting::tint_all(&mut content, tint);
        }
        Ok(content)
    }

    #[inline]
    fn content(&mut self, node: &Rc<Store>) -> Fallible<Content> {
        match Node::of(node) {
            Some(Node::Shape(class)) => {
                let mut shape = Shape::bare((class.geometry)(self, node)?);
                if let Geometry::Path(outline) = &shape.geometry {
                    self.count_points(outline.path.elements().len(), node)?;
                }
                let frame = shape.geometry.bounds();
                self.restyle(&mut shape, node, frame)?;
                if self.pen != Pen::DONE {
                    self.pen.draw(&mut shape, &self.borrowed_style(node)?);
                }
                if node.present() & const { bits(ARROWS) } == 0 {
                    Ok(strokes::content_of(shape, None))
                } else {
                    self.with_arrows(shape, node)
                }
            }
            Some(Node::Leaf(class)) => self.penned(node, |this| (class.content)(this, node)),
            Some(Node::Container(Container { layout: None, .. })) => {
                self.inside(node, |this| this.items_in(node, CONTENT)).map(Content::group)
            }
            Some(Node::Container(Container { layout: Some(_), .. })) => {
                let arrangement = self.arrangement(node)?;
                let Arrangement { background, slots, .. } = &*arrangement;
                self.inside(node, |this| this.items_in_slots(background.as_ref(), slots))
                    .map(Content::group)
            }
            None => Ok(Content::group(Vec::new())),
        }
    }

    fn items_in_slots(&mut self, background: Option<&Slot>, slots: &[Slot]) -> Fallible<Vec<Item>> {
        let mut slots: Vec<&Slot> = slots.iter().collect();
        self.sort_by_z_index(&mut slots, |slot| &slot.node)?;
        let mut items = Vec::with_capacity(slots.len());
        for slot in background.into_iter().chain(slots) {
            if let Some(mut item) =
                self.with_size(&slot.node, slot.size, |this| this.item(&slot.node))?
            {
                item.pose.position += slot.offset;
                item.opacity *= slot.opacity;
                items.extend((item.opacity > 0.0 || self.origins.is_some()).then_some(item));
            }
        }
        Ok(items)
    }
}
