//! Turns a picture into a command list.

use std::sync::Arc;

use kurbo::{Affine, Rect};
use rustc_hash::FxHashMap;

use super::block::Block;
use super::commands::{Area, CommandList, DrawCommand, Ink, Primitive};
use super::polygon_cache::{Polygon, PolygonCache};
use super::ramp::Ramp;
use super::sprite::{Sprite, Subject};
use super::stamps::{LEAST_LETTERS, Lettering};
use super::texture::Texture;
use super::{CHUNK, Extent, edges};
use crate::base::limits;
use crate::display::{
    BlendMode, Clip, Content, Geometry, Group, Image, Item, Mask, Paint, Sampling, Shape, Stroke,
    ink_of,
};
use crate::motion::color::Color;
use crate::raster::images;
use crate::raster::layers::{Softening, on_grid};
use crate::raster::paints::scaled;

/// Sprites are all in memory at once, while vello draws one thing after another.
const MOST_CANVASES_OF_SPRITES: f64 = 6.0;

/// Caches the polygons and the sprites of the last frame.
#[derive(Default)]
pub(super) struct CommandListBuilder {
    canvas: Rect,
    /// The part of that which the clips around leave, in whole chunks and rows.
    view: Rect,
    commands: Vec<DrawCommand>,
    polygons: PolygonCache,
    sprites: Vec<Arc<Sprite>>,
    old_sprites: Vec<Arc<Sprite>>,
    sprite_pixels: f64,
    edge_count: usize,
    /// Whether anything in the innermost layer blends with what is under it.
    has_blend: bool,
}

impl CommandListBuilder {
    pub fn build(
        &mut self,
        background: Option<&Shape>,
        items: &[Item],
        transform: Affine,
        size: (usize, usize),
        memory: Vec<DrawCommand>,
    ) -> Option<CommandList> {
        self.canvas = Rect::new(0.0, 0.0, size.0 as f64, size.1 as f64);
        self.view = self.canvas;
        self.commands = memory;
        self.sprite_pixels = 0.0;
        self.edge_count = 0;
        self.old_sprites = std::mem::take(&mut self.sprites);
        let background = match background.and_then(|shape| Some((shape, shape.fill.as_ref()?))) {
            None => [0; 4],
            Some((_, Paint::Color(color))) => {
                let [red, green, blue, alpha] = color.bytes();
                [red, green, blue, 255].map(|channel| scaled(channel, alpha))
            }
            Some((shape, Paint::Gradient(gradient))) => {
                self.content(&Content::Shape(shape.clone()), transform, 1.0);
                [
                    0,
                    0,
                    0,
                    255 * u8::from(gradient.stops.iter().all(|(_, color)| color.alpha() == 1.0)),
                ]
            }
        };
        self.items(items, transform);
        self.outline_rare_letters();
        self.old_sprites.clear();
        self.polygons.evict_unused();
        let commands = std::mem::take(&mut self.commands);
        (self.sprite_pixels <= MOST_CANVASES_OF_SPRITES * self.canvas.area())
            .then_some(CommandList { background, commands, edge_count: self.edge_count })
    }

    /// Texts of a size that few letters have become areas.
    fn outline_rare_letters(&mut self) {
        let mut counts = FxHashMap::<_, usize>::default();
        for command in &self.commands {
            if let Primitive::Letters(text) = &command.primitive {
                *counts.entry(text.size()).or_default() += text.outline.letters.len();
            }
        }
        counts.retain(|_, count| *count < LEAST_LETTERS);
        for command in self.commands.iter_mut().take_while(|_| !counts.is_empty()) {
            if let Primitive::Letters(text) = &command.primitive
                && counts.contains_key(&text.size())
            {
                let geometry = Geometry::Path(text.outline.clone());
                let (polygon, transform) =
                    self.polygons.get(&geometry, None, text.transform, self.canvas);
                let area = Area { polygon, transform, even_odd: false, ink: Ink::Flat };
                command.primitive = Primitive::Area(Box::new(area));
            }
        }
    }

    fn items(&mut self, items: &[Item], outer: Affine) {
        let is_invertible = outer.determinant().is_normal() && outer.is_finite();
        for item in items {
            if let Content::Shape(Shape {
                geometry,
                fill: Some(Paint::Color(color)),
                stroke: None,
                ..
            }) = &item.content
                && is_invertible
                && item.pose.only_moves()
                && let Some((block, bounds)) = Block::of(
                    geometry,
                    outer.with_translation((outer * item.pose.position.to_point()).to_vec2()),
                )
            {
                self.add(bounds, *color, item.opacity, Primitive::Block(block));
            } else if let Some(transform) = item.shown_with(outer) {
                self.content(&item.content, transform, item.opacity);
            }
        }
    }

    fn content(&mut self, content: &Content, transform: Affine, opacity: f32) {
        match content {
            Content::Shape(shape) if can_draw(shape) => match (&shape.fill, &shape.stroke) {
                // The fill must not show through the stroke.
                (Some(_), Some(_)) if opacity < 1.0 => {
                    self.layer(opacity, None, |this| this.shape(shape, transform, 1.0))
                }
                _ => self.shape(shape, transform, opacity),
            },
            Content::Image(image) if images::sampling(image, transform) != Sampling::Cubic => {
                self.image(image, transform, opacity)
            }
            Content::Group(group) => limits::with_stack(|| self.group(group, transform, opacity)),
            _ => self.sharp_sprite(content.clone(), transform, opacity),
        }
    }

    fn group(&mut self, group: &Group, transform: Affine, opacity: f32) {
        let is_layer = opacity < 1.0 || group.blend.is_some() || group.is_isolated;
        let inside = |this: &mut Self| match &group.mask {
            Some(mask) => this.masked(mask, transform, |this| this.with_effect(group, transform)),
            None if group.effect.is_some() => this.with_effect(group, transform),
            None => this.items(&group.items, transform),
        };
        let layered = |this: &mut Self| match is_layer {
            true => this.layer(opacity, group.blend, inside),
            false => inside(this),
        };
        match &group.clip {
            Some(clip) => self.clipped(clip, transform, layered),
            None => layered(self),
        }
    }

    /// Leaves a place for the command that opens a group, and has `draw` add the rest within `bounds`.
    /// Gives that place.
    fn open(&mut self, bounds: Rect, draw: impl FnOnce(&mut Self)) -> usize {
        let first = self.commands.len();
        self.commands.push(DrawCommand::of_group(Extent::default(), 1.0, Primitive::Open));
        let outer_view = self.view;
        self.view = bounds.intersect(outer_view);
        if self.view.area() > 0.0 {
            draw(self);
        }
        self.view = outer_view;
        first
    }

    /// That of the group which opens at `first`. One with nothing in it is taken away.
    fn enclose(&mut self, first: usize) -> Option<Extent> {
        let inner = self.commands[first + 1..].iter().map(|command| command.extent.clone());
        let extent = inner.reduce(Extent::union);
        match &extent {
            Some(extent) => self.commands[first].extent = extent.clone(),
            None => self.commands.truncate(first),
        }
        extent
    }

    fn clipped(&mut self, clip: &Clip, transform: Affine, draw: impl FnOnce(&mut Self)) {
        let transform = transform * clip.pose.affine();
        if !(transform.determinant().is_normal() && transform.is_finite()) {
            return;
        }
        let (polygon, transform) = self.polygons.get(&clip.geometry, None, transform, self.canvas);
        let bounds = polygon.bounds(transform);
        self.count_edges(&polygon, transform, bounds);
        let first = self.open(on_grid(bounds, CHUNK as f64), draw);
        if let Some(extent) = self.enclose(first) {
            let area = Area { polygon, transform, even_odd: clip.even_odd, ink: Ink::Group };
            self.commands.push(DrawCommand::of_group(extent, 1.0, Primitive::Area(Box::new(area))));
        }
    }

    /// What `draw` adds is faded, and blended with what is under it, as one. Its parts blend only with each other.
    fn layer(&mut self, opacity: f32, mode: Option<BlendMode>, draw: impl FnOnce(&mut Self)) {
        let had_blend = std::mem::take(&mut self.has_blend);
        let first = self.open(self.view, draw);
        let begins_clear = self.has_blend || mode.is_some();
        self.has_blend = had_blend || mode.is_some();
        if let [only] = &mut self.commands[first + 1..]
            && mode.is_none_or(|mode| mode == BlendMode::Add && only.has_one_color())
        {
            only.opacity *= opacity;
            only.adds = mode.is_some();
            self.commands.swap_remove(first);
        } else if !begins_clear && opacity == 1.0 {
            self.commands.remove(first);
        } else if let Some(extent) = self.enclose(first) {
            let mut close = Primitive::Fade;
            if begins_clear {
                self.commands[first].primitive = Primitive::OpenLayer;
                close = Primitive::Composite(mode);
            }
            self.commands.push(DrawCommand::of_group(extent, opacity, close));
        }
    }

    fn masked(&mut self, mask: &Mask, transform: Affine, draw: impl FnOnce(&mut Self)) {
        let Some(ink) = ink_of(&mask.items, transform) else { return };
        let first = self.open(on_grid(ink, CHUNK as f64), draw);
        let Some(extent) = self.enclose(first) else { return };
        let had_blend = self.has_blend;
        let second = self.open(extent.rect(), |this| this.items(&mask.items, transform));
        self.has_blend = had_blend;
        self.commands[second] = DrawCommand::of_group(extent.clone(), 1.0, Primitive::OpenLayer);
        let close = Primitive::Mask { by_luminance: mask.by_luminance };
        self.commands.push(DrawCommand::of_group(extent, 1.0, close));
    }

    /// Its items blend only with each other, even if it has no effect.
    fn with_effect(&mut self, group: &Group, transform: Affine) {
        let effect = group.effect.as_ref().filter(|it| Softening::shows(it, transform));
        match effect {
            Some(effect) if !Softening::is_round(effect, transform) => {
                let items = group.items.clone();
                let alone = Group { items, effect: Some(effect.clone()), ..Group::default() };
                return self.sharp_sprite(Content::Group(Box::new(alone)), transform, 1.0);
            }
            Some(effect)
                if let Some((softening, moved)) =
                    Softening::new(effect, &group.items, transform, self.canvas) =>
            {
                let bounds = on_grid(softening.region.rect, CHUNK as f64).intersect(self.view);
                self.sprite_pixels += bounds.area() / softening.region.step;
                let subject =
                    || Subject::Soft(group.items.clone(), softening.seen_from(bounds.origin()));
                self.sprite(bounds, 1.0, || Sprite::new(subject(), moved, bounds));
            }
            _ => {}
        }
        if effect.is_none_or(|effect| effect.keeps_original()) {
            self.layer(1.0, None, |this| this.items(&group.items, transform));
        }
    }

    fn sharp_sprite(&mut self, content: Content, transform: Affine, opacity: f32) {
        let Some(ink) = content.ink(transform).filter(|ink| ink.area() > 0.0) else { return };
        // What is drawn apart and then turned bleeds a little past its ink.
        let bleed = if matches!(content, Content::Group(_)) { 2.0 } else { 0.0 };
        // A coarse grid keeps the small pictures of blurs from shimmering as the sprite moves.
        let bounds = on_grid(ink.inflate(bleed, bleed), 16.0).intersect(self.view);
        self.sprite_pixels += bounds.area();
        self.sprite(bounds, opacity, || Sprite::new(Subject::Sharp(content), transform, bounds));
    }

    fn image(&mut self, image: &Image, transform: Affine, opacity: f32) {
        let is_seen = transform.transform_rect_bbox(image.rect).intersect(self.view).area() > 0.0;
        let is_seen = is_seen && image.rect.area() > 0.0;
        let Some(texture) = is_seen.then(|| Texture::new(image, transform)).flatten() else {
            return;
        };
        let frame = Geometry::Rect(image.rect, 0.0);
        let (polygon, transform) = self.polygons.get(&frame, None, transform, self.canvas);
        let bounds = polygon.bounds(transform);
        let area = Area { polygon, transform, even_odd: false, ink: Ink::Texture(texture) };
        self.add(bounds, Color::BLACK, opacity, Primitive::Area(Box::new(area)));
    }

    fn shape(&mut self, shape: &Shape, transform: Affine, opacity: f32) {
        match (&shape.fill, &shape.geometry) {
            (Some(Paint::Color(color)), geometry)
                if let Some((block, bounds)) = Block::of(geometry, transform) =>
            {
                self.add(bounds, *color, opacity, Primitive::Block(block))
            }
            (Some(Paint::Color(color)), Geometry::Path(outline))
                if !shape.even_odd
                    && let Some((text, bounds)) = Lettering::of(outline, transform) =>
            {
                self.add(bounds, *color, opacity, Primitive::Letters(Box::new(text)))
            }
            (Some(paint), _) => self.area(shape, None, transform, paint, opacity),
            (None, _) => {}
        }
        if let Some(stroke) = &shape.stroke {
            self.area(shape, Some(stroke), transform, &stroke.paint, opacity);
        }
    }

    fn area(
        &mut self,
        shape: &Shape,
        stroke: Option<&Stroke>,
        transform: Affine,
        paint: &Paint,
        opacity: f32,
    ) {
        let reach = stroke.map_or(0.0, Stroke::reach);
        if !transform
            .transform_rect_bbox(shape.geometry.bounds().inflate(reach, reach))
            .overlaps(self.view)
        {
            return;
        }
        let (color, ink) = match paint {
            Paint::Color(color) => (*color, Ink::Flat),
            Paint::Gradient(gradient) => (Color::BLACK, Ink::Ramp(Ramp::new(gradient, transform))),
        };
        let (polygon, transform) =
            self.polygons.get(&shape.geometry, stroke, transform, self.canvas);
        let bounds = polygon.bounds(transform);
        self.count_edges(&polygon, transform, bounds);
        let opacity = opacity * polygon.share;
        let area = Area { polygon, transform, even_odd: shape.even_odd && stroke.is_none(), ink };
        self.add(bounds, color, opacity, Primitive::Area(Box::new(area)));
    }

    fn count_edges(&mut self, polygon: &Polygon, transform: Affine, bounds: Rect) {
        let own = edges::estimate(polygon, transform, bounds.intersect(self.view));
        self.edge_count = self.edge_count.saturating_add(own);
    }

    #[inline(always)]
    fn add(&mut self, bounds: Rect, color: Color, opacity: f32, primitive: Primitive) {
        let opacity = opacity * color.alpha();
        let [red, green, blue, _] = color.bytes();
        let higher = |a: f64, b: f64| if a > b { a } else { b };
        let lower = |a: f64, b: f64| if a < b { a } else { b };
        let left = higher(bounds.x0, self.view.x0);
        let top = higher(bounds.y0, self.view.y0);
        let right = lower(bounds.x1, self.view.x1);
        let bottom = lower(bounds.y1, self.view.y1);
        if left < right && top < bottom && opacity > 0.0 {
            let chunks = left as u32 / CHUNK as u32..(right.ceil() as u32).div_ceil(CHUNK as u32);
            let extent = Extent { chunks, rows: top as u32..bottom.ceil() as u32 };
            self.commands.push(DrawCommand {
                extent,
                opacity,
                color: [red, green, blue, 255],
                adds: false,
                primitive,
            });
        }
    }

    fn sprite(&mut self, bounds: Rect, opacity: f32, make: impl FnOnce() -> Sprite) {
        if bounds.area() > 0.0 {
            let new = make();
            let place = self.sprites.len();
            let mut near = self.old_sprites.iter().skip(place.saturating_sub(16)).take(33);
            let sprite =
                near.find(|old| old.looks_like(&new)).cloned().unwrap_or_else(|| Arc::new(new));
            self.add(bounds, Color::BLACK, opacity, Primitive::Sprite(sprite.clone()));
            self.sprites.push(sprite);
        }
    }
}

fn can_draw(shape: &Shape) -> bool {
    let mut paints = shape.fill.iter().chain(shape.stroke.as_ref().map(|stroke| &stroke.paint));
    paints.all(|paint| !matches!(paint, Paint::Gradient(gradient) if !Ramp::can_draw(gradient)))
}
