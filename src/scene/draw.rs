//! From the Stage to a display list.

use std::rc::Rc;

use kurbo::{Size, Vec2};
use rustc_hash::FxHashMap;

use super::style::check_shadow_around;
use super::{Reader, fast_path};
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::{limits, number};
use crate::catalog::{Attr, Choice, Class};
use crate::display::{
    BlendMode, Clip, Content, Effect, Geometry, Group, Item, Mask, Picture, Pose, Shape,
};
use crate::motion::unit;
use crate::value::{Store, Value};

const COMPOSITING: u128 =
    Attr::Clip.bit() | Attr::Mask.bit() | Attr::Effect.bit() | Attr::BlendMode.bit();
const ARROWS: u128 = Attr::StartArrow.bit() | Attr::EndArrow.bit();

impl Reader<'_> {
    pub fn stage_size(&mut self, stage: &Store) -> Fallible<Size> {
        let mut side = |attr| match self.number(stage, attr)? {
            side if (1.0..=limits::PICTURE_SIDE.into()).contains(&side) => Ok(side),
            side => {
                let side = number::shortest(side);
                let limit = number::grouped(limits::PICTURE_SIDE.into());
                Err(Diagnostic::error(format!(
                    "the Stage's `{attr}` is {side}, and must be from 1 to the limit of {limit} pixels"
                )))
            }
        };
        Ok(Size::new(side(Attr::Width)?, side(Attr::Height)?))
    }

    pub fn picture(&mut self, stage: &Store) -> Fallible<Picture> {
        let size = self.stage_size(stage).at(stage.span())?;
        let background = self.paint(stage, Attr::Background, size.to_rect())?;
        let mut items = self.items_in(stage, Attr::Content)?;
        if let Some(camera) = self.object(stage, Attr::Camera)? {
            let center = size.to_vec2() / 2.0;
            let pivot = Vec2::new(
                self.number_or(&camera, Attr::X, center.x)?,
                self.number_or(&camera, Attr::Y, center.y)?,
            );
            let rotate = -self.number(&camera, Attr::Rotate)?;
            let zoom = self.size(&camera, Attr::Zoom)?;
            let pose = Pose {
                position: center - pivot,
                pivot,
                rotate,
                scale: Vec2::splat(zoom),
                skew: Vec2::ZERO,
            };
            items = vec![Item::posed(pose, Content::group(items))];
        }
        items.extend(self.items_in(stage, Attr::Overlay)?);
        Ok(Picture { size, background, items })
    }

    /// Also gives the node of each item's `id`.
    pub fn picture_with_nodes(
        &mut self,
        stage: &Store,
    ) -> Fallible<(Picture, FxHashMap<u64, Rc<Store>>)> {
        self.drawn = Some(FxHashMap::default());
        Ok((self.picture(stage)?, self.drawn.take().unwrap_or_default()))
    }

    fn items_in(&mut self, parent: &Store, attr: Attr) -> Fallible<Vec<Item>> {
        let children = self.children(parent, attr)?;
        let mut items = Vec::with_capacity(children.len());
        // An error in this shows when a colour is next blended.
        let space = self
            .context
            .color_space()
            .ok()
            .filter(|_| self.drawn.is_none() && self.following.is_none());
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
        let Some(class) = node.class() else { return Ok(None) };
        self.item_with(node, class, |this| this.content(node, class).at(node.span()))
    }

    /// Gives `content` all that every node has. `None` if the node is not seen.
    #[inline]
    pub(super) fn item_with(
        &mut self,
        node: &Rc<Store>,
        class: Class,
        content: impl FnOnce(&mut Self) -> Fallible<Content>,
    ) -> Fallible<Option<Item>> {
        self.count_visit(node)?;
        let opacity = unit(self.number_or(node, Attr::Opacity, 1.0)?) as f32;
        if self.following.is_some() {
            return self.followed_item(node, class, opacity, content);
        }
        if opacity == 0.0 || !self.is_visible(node)? {
            return Ok(None);
        }
        if let Some(drawn) = &mut self.drawn {
            drawn.insert(node.serial, node.clone());
        }
        self.shown_item(node, class, opacity, content).map(Some)
    }

    #[inline]
    pub(super) fn is_visible(&mut self, node: &Store) -> Fallible<bool> {
        Ok(!node.has(Attr::Visible) || self.boolean(node, Attr::Visible)?)
    }

    #[inline]
    pub(super) fn shown_item(
        &mut self,
        node: &Rc<Store>,
        class: Class,
        opacity: f32,
        content: impl FnOnce(&mut Self) -> Fallible<Content>,
    ) -> Fallible<Item> {
        let pose = self.pose(node, class)?;
        let mut content = content(self)?;
        if node.present() & COMPOSITING != 0 {
            content = self.inside(node, |this| this.composited(content, node))?;
        }
        Ok(Item { id: node.serial, pose, opacity, content })
    }

    #[inline]
    fn content(&mut self, node: &Rc<Store>, class: Class) -> Fallible<Content> {
        match class {
            Class::Group => {
                self.inside(node, |this| this.items_in(node, Attr::Content)).map(Content::group)
            }
            Class::Row | Class::Column => {
                self.inside(node, |this| this.laid_out(node)).map(Content::group)
            }
            Class::Text => self.text(node),
            Class::Glyph => self.lone_glyph(node),
            Class::Image => self.image(node).map(|(bitmap, rect)| Content::Image(bitmap, rect)),
            Class::Svg => self.svg(node),
            Class::Part => self.lone_part(node),
            Class::Slider => self.slider(node),
            _ => {
                let mut shape = Shape::bare(self.geometry(node, class)?);
                let frame = shape.geometry.bounds();
                self.restyle(&mut shape, node, frame)?;
                if node.present() & ARROWS == 0 {
                    Ok(Content::Shape(shape))
                } else {
                    self.with_arrows(shape, node)
                }
            }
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
        let mask = self.object(node, Attr::Mask)?.map(|mask| self.item(&mask)).transpose()?;
        let items = vec![Item::piece(content)];
        let effect = self.effect(node)?;
        if effect.is_some_and(Effect::keeps_original) {
            check_shadow_around(&items).at(node.span())?;
        }
        Ok(Content::Group(Box::new(Group {
            items,
            effect,
            clip: self.clip(node)?,
            mask: mask.map(|item| Mask { items: item.into_iter().collect(), by_luminance: false }),
            blend: self.choice(node, Attr::BlendMode)?.and_then(blend_mode),
        })))
    }

    fn clip(&mut self, node: &Store) -> Fallible<Option<Clip>> {
        let Some(clip) = self.object(node, Attr::Clip)? else { return Ok(None) };
        let shape = self.value(&clip, Attr::Shape)?;
        Ok(match (&shape, shape.class()) {
            (Value::Object(shape), Some(class)) => Some(Clip {
                geometry: self.geometry(shape, class)?,
                pose: self.pose(shape, class)?,
                even_odd: self.choice(shape, Attr::FillRule)? == Some(Choice::EvenOdd),
            }),
            (Value::Outline(morph), _) => Some(Clip {
                geometry: Geometry::Path(morph.clone()),
                pose: Pose::IDENTITY,
                even_odd: false,
            }),
            _ => None,
        })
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
