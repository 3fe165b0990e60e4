//! Turns a picture into a command list.

use std::sync::Arc;

use kurbo::{Affine, Rect};

use super::block::Block;
use super::commands::{Area, CommandList, DrawCommand, Ink, Primitive};
use super::polygon_cache::PolygonCache;
use super::ramp::Ramp;
use super::sprite::{Sprite, Subject};
use super::{CHUNK, Extent};
use crate::base::limits;
use crate::display::{Clip, Content, Group, Item, Paint, Picture, Shape, Stroke};
use crate::motion::color::Color;
use crate::raster::background_item;
use crate::raster::layers::Softening;
use crate::raster::paints::scaled;

/// Past these, making a sprite of each costs more than vello does for all of them at once.
const MOST_SHARP_SPRITES: usize = 200;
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
    /// How many of the sprites are sharp, and how many pixels they all hold.
    load: (usize, f64),
}

impl CommandListBuilder {
    pub fn build(
        &mut self,
        picture: &Picture,
        transform: Affine,
        size: (usize, usize),
        memory: Vec<DrawCommand>,
    ) -> Option<CommandList> {
        self.canvas = Rect::new(0.0, 0.0, size.0 as f64, size.1 as f64);
        self.view = self.canvas;
        self.commands = memory;
        self.load = (0, 0.0);
        self.old_sprites = std::mem::take(&mut self.sprites);
        let background = match &picture.background {
            None => [0; 4],
            Some(Paint::Color(color)) => {
                let [red, green, blue, alpha] = color.bytes();
                [red, green, blue, 255].map(|channel| scaled(channel, alpha))
            }
            Some(paint @ Paint::Gradient(gradient)) => {
                self.items(&[background_item(picture, paint)], transform)?;
                [
                    0,
                    0,
                    0,
                    255 * u8::from(gradient.stops.iter().all(|(_, color)| color.alpha() == 1.0)),
                ]
            }
        };
        let outcome = self.items(&picture.items, transform);
        self.old_sprites.clear();
        self.polygons.evict_unused();
        outcome.map(|()| CommandList { background, commands: std::mem::take(&mut self.commands) })
    }

    fn items(&mut self, items: &[Item], outer: Affine) -> Option<()> {
        let is_sound = outer.determinant().is_normal() && outer.is_finite();
        for item in items {
            if let Content::Shape(Shape {
                geometry,
                fill: Some(Paint::Color(color)),
                stroke: None,
                ..
            }) = &item.content
                && is_sound
                && item.pose.only_moves()
                && let Some((block, bounds)) = Block::of(
                    geometry,
                    outer.with_translation((outer * item.pose.position.to_point()).to_vec2()),
                )
            {
                self.add(bounds, *color, item.opacity, Primitive::Block(block));
            } else if let Some(transform) = item.shown_with(outer) {
                self.content(&item.content, transform, item.opacity)?;
            }
        }
        Some(())
    }

    fn content(&mut self, content: &Content, transform: Affine, opacity: f32) -> Option<()> {
        match content {
            Content::Shape(shape) if can_draw(shape) => match (&shape.fill, &shape.stroke) {
                // The fill must not show through the stroke.
                (Some(_), Some(_)) => {
                    self.grouped(None, transform, opacity, |this| this.shape(shape, transform, 1.0))
                }
                _ => self.shape(shape, transform, opacity),
            },
            Content::Group(group) if can_draw_group(group, transform) => limits::with_stack(|| {
                self.grouped(group.clip.as_ref(), transform, opacity, |this| {
                    this.with_effect(group, transform)
                })
            }),
            _ if content.blends_with_backdrop() => None,
            _ => {
                let ink = content.ink(transform).filter(|ink| ink.area() > 0.0).unwrap_or_default();
                // What is drawn apart and then turned bleeds a little past its ink.
                let bleed = if matches!(content, Content::Group(_)) && ink.area() > 0.0 {
                    2.0
                } else {
                    0.0
                };
                // A coarse grid keeps the small pictures of blurs from shimmering as the sprite moves.
                let bounds = on_grid(ink.inflate(bleed, bleed), 16.0).intersect(self.view);
                self.load = (self.load.0 + 1, self.load.1 + bounds.area());
                self.sprite(bounds, opacity, || {
                    Sprite::new(Subject::Sharp(content.clone()), transform, bounds)
                })
            }
        }
    }

    /// What `draw` adds is clipped and faded as one.
    fn grouped(
        &mut self,
        clip: Option<&Clip>,
        transform: Affine,
        opacity: f32,
        draw: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Option<()> {
        if clip.is_none() && opacity == 1.0 {
            return draw(self);
        }
        let outer_view = self.view;
        let first = self.commands.len();
        let mut primitive = Primitive::Close;
        if let Some(clip) = clip {
            let transform = transform * clip.pose.affine();
            if !(transform.determinant().is_normal() && transform.is_finite()) {
                return Some(());
            }
            let (polygon, transform) =
                self.polygons.get(&clip.geometry, None, transform, self.canvas);
            self.view = on_grid(polygon.bounds(transform), CHUNK as f64).intersect(outer_view);
            primitive = Primitive::Area(Box::new(Area {
                polygon,
                transform,
                even_odd: clip.even_odd,
                ink: Ink::Group,
            }));
        }
        self.commands.push(DrawCommand {
            extent: Extent::default(),
            opacity: 1.0,
            color: [0; 4],
            primitive: Primitive::Open,
        });
        if self.view.area() > 0.0 {
            draw(self)?;
        }
        self.view = outer_view;
        match &mut self.commands[first..] {
            [_, only] if clip.is_none() => {
                only.opacity *= opacity;
                self.commands.swap_remove(first);
            }
            [open, inner @ ..]
                if let Some(extent) =
                    inner.iter().map(|command| command.extent.clone()).reduce(Extent::union) =>
            {
                open.extent = extent.clone();
                self.commands.push(DrawCommand { extent, opacity, color: [0; 4], primitive });
            }
            _ => self.commands.truncate(first),
        }
        Some(())
    }

    fn with_effect(&mut self, group: &Group, transform: Affine) -> Option<()> {
        let Some(effect) = group.effect.as_ref().filter(|it| Softening::shows(it, transform))
        else {
            return self.items(&group.items, transform);
        };
        if let Some((softening, moved)) =
            Softening::new(effect, &group.items, transform, self.canvas)
        {
            let bounds = on_grid(softening.region.rect, CHUNK as f64).intersect(self.view);
            self.load.1 += bounds.area() / softening.region.step;
            let subject =
                || Subject::Soft(group.items.clone(), softening.seen_from(bounds.origin()));
            self.sprite(bounds, 1.0, || Sprite::new(subject(), moved, bounds))?;
        }
        if effect.keeps_original() { self.items(&group.items, transform) } else { Some(()) }
    }

    fn shape(&mut self, shape: &Shape, transform: Affine, opacity: f32) -> Option<()> {
        match (&shape.fill, Block::of(&shape.geometry, transform)) {
            (Some(Paint::Color(color)), Some((block, bounds))) => {
                self.add(bounds, *color, opacity, Primitive::Block(block))
            }
            (Some(paint), _) => self.area(shape, None, transform, paint, opacity),
            (None, _) => {}
        }
        if let Some(stroke) = &shape.stroke {
            self.area(shape, Some(stroke), transform, &stroke.paint, opacity);
        }
        Some(())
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
        let opacity = opacity * polygon.share;
        let area = Area { polygon, transform, even_odd: shape.even_odd && stroke.is_none(), ink };
        self.add(bounds, color, opacity, Primitive::Area(Box::new(area)));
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
            let chunks = left as u32 / CHUNK as u32..ceiling(right).div_ceil(CHUNK as u32);
            let extent = Extent { chunks, rows: top as u32..ceiling(bottom) };
            self.commands.push(DrawCommand {
                extent,
                opacity,
                color: [red, green, blue, 255],
                primitive,
            });
        }
    }

    fn sprite(&mut self, bounds: Rect, opacity: f32, make: impl FnOnce() -> Sprite) -> Option<()> {
        if bounds.area() > 0.0 {
            let new = make();
            let place = self.sprites.len();
            let mut near = self.old_sprites.iter().skip(place.saturating_sub(16)).take(33);
            let sprite =
                near.find(|old| old.looks_like(&new)).cloned().unwrap_or_else(|| Arc::new(new));
            self.add(bounds, Color::BLACK, opacity, Primitive::Sprite(sprite.clone()));
            self.sprites.push(sprite);
        }
        (self.load.0 <= MOST_SHARP_SPRITES
            && self.load.1 <= MOST_CANVASES_OF_SPRITES * self.canvas.area())
        .then_some(())
    }
}

fn on_grid(rect: Rect, step: f64) -> Rect {
    rect.scale_from_origin(1.0 / step).expand().scale_from_origin(step)
}

/// `ceil` is a call into the C library on the oldest processors that a build must run on.
#[inline(always)]
fn ceiling(length: f64) -> u32 {
    length as u32 + u32::from(f64::from(length as u32) < length)
}

fn can_draw_group(group: &Group, transform: Affine) -> bool {
    group.mask.is_none()
        && group.blend.is_none()
        && !group.is_isolated
        && group.effect.as_ref().is_none_or(|effect| Softening::is_round(effect, transform))
}

fn can_draw(shape: &Shape) -> bool {
    let mut paints = shape.fill.iter().chain(shape.stroke.as_ref().map(|stroke| &stroke.paint));
    paints.all(|paint| !matches!(paint, Paint::Gradient(gradient) if !Ramp::can_draw(gradient)))
}
