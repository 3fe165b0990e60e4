//! From nodes to the items of a display list.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::attributes::{ARROWS, BLEND_MODE, CLIP, CONTENT, EFFECT, MASK, OPACITY, VISIBLE};
use super::descriptor::{Container, Node};
use super::nodes::clip;
use super::style::check_shadow_around;
use super::{Reader, fast_path, strokes};
use crate::base::diagnostic::{At, Fallible};
use crate::base::interpolation::unit;
use crate::catalog::attribute::bits;
use crate::catalog::{Attr, Choice};
use crate::display::{BlendMode, Content, Effect, Group, Item, Mask, Picture, Shape};
use crate::value::Store;

const COMPOSITING: u128 = bits(&[CLIP, MASK, EFFECT, BLEND_MODE]);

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
        let children = self.children(parent, attr)?;
        let mut items = Vec::with_capacity(children.len());
        // An error in this shows when a colour is next blended.
        let space = self
            .context
            .color_space()
            .ok()
            .filter(|_| self.drawn.is_none() && self.origins.is_none());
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

    fn item(&mut self, node: &Rc<Store>) -> Fallible<Option<Item>> {
        self.item_with(node, |this| this.content(node).at(node.span()))
    }

    /// Gives `content` all that every node has. `None` if the node is not seen.
    #[inline]
    pub(super) fn item_with(
        &mut self,
        node: &Rc<Store>,
        content: impl FnOnce(&mut Self) -> Fallible<Content>,
    ) -> Fallible<Option<Item>> {
        self.count_visit(node)?;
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
        let mut content = content(self)?;
        if node.present() & COMPOSITING != 0 {
            content = self.inside(node, |this| this.composited(content, node))?;
        }
        Ok(Item { id: node.serial, pose, opacity, content })
    }

    #[inline]
    fn content(&mut self, node: &Rc<Store>) -> Fallible<Content> {
        match Node::of(node) {
            Some(Node::Shape(class)) => {
                let mut shape = Shape::bare((class.geometry)(self, node)?);
                let frame = shape.geometry.bounds();
                self.restyle(&mut shape, node, frame)?;
                if node.present() & const { bits(ARROWS) } == 0 {
                    Ok(strokes::content_of(shape, None))
                } else {
                    self.with_arrows(shape, node)
                }
            }
            Some(Node::Leaf(class)) => (class.content)(self, node),
            Some(Node::Container(Container { layout: None, .. })) => {
                self.inside(node, |this| this.items_in(node, CONTENT)).map(Content::group)
            }
            Some(Node::Container(Container { layout: Some(_), .. })) => {
                self.inside(node, |this| this.laid_out(node)).map(Content::group)
            }
            None => Ok(Content::group(Vec::new())),
        }
    }

    fn laid_out(&mut self, parent: &Rc<Store>) -> Fallible<Vec<Item>> {
        let mut items = Vec::new();
        for (child, slot) in self.slots(parent)?.iter() {
            if let Some(mut item) = self.item(child)? {
                item.pose.position += *slot;
                items.push(item);
            }
        }
        Ok(items)
    }

    fn composited(&mut self, content: Content, node: &Store) -> Fallible<Content> {
        let mask = self.object(node, MASK)?.map(|mask| self.item(&mask)).transpose()?;
        let items = vec![Item::piece(content)];
        let effect = self.effect(node)?;
        if effect.as_ref().is_some_and(Effect::keeps_original) {
            check_shadow_around(&items).at(node.span())?;
        }
        Ok(Content::Group(Box::new(Group {
            items,
            effect,
            clip: self.object(node, CLIP)?.map(|it| clip::region(self, &it)).transpose()?.flatten(),
            mask: mask.map(|item| Mask { items: item.into_iter().collect(), by_luminance: false }),
            blend: self.choice(node, BLEND_MODE)?.and_then(blend_mode),
            is_isolated: false,
        })))
    }
}

fn blend_mode(choice: Choice) -> Option<BlendMode> {
    Some(match choice {
        Choice::Multiply => BlendMode::Multiply,
        Choice::Screen => BlendMode::Screen,
        Choice::Overlay => BlendMode::Overlay,
        Choice::Darken => BlendMode::Darken,
        Choice::Lighten => BlendMode::Lighten,
        Choice::ColorDodge => BlendMode::ColorDodge,
        Choice::ColorBurn => BlendMode::ColorBurn,
        Choice::HardLight => BlendMode::HardLight,
        Choice::SoftLight => BlendMode::SoftLight,
        Choice::Difference => BlendMode::Difference,
        Choice::Exclusion => BlendMode::Exclusion,
        Choice::Hue => BlendMode::Hue,
        Choice::Saturation => BlendMode::Saturation,
        Choice::Color => BlendMode::Color,
        Choice::Luminosity => BlendMode::Luminosity,
        Choice::Add => BlendMode::Add,
        _ => return None,
    })
}
