//! A picture as a flat list of strokes of the brush, each of one colour or a sprite.

use std::sync::{Arc, OnceLock};

use kurbo::{Affine, Rect, Vec2};

use super::outlines::{Outlines, Polygon};
use super::{CHUNK, Extent};
use crate::limits;
use crate::motion::color::Color;
use crate::picture::{self, Content, Geometry, Item, Paint, Picture, Shape};
use crate::raster::painter::Painter;
use crate::raster::paints::scaled;
use crate::raster::{Canvas, backdrop};

/// Past these, making a sprite of each costs more than vello does for all of them at once.
const MOST_SPRITES: usize = 200;
const MOST_CANVASES_OF_SPRITES: f64 = 5.0;
/// Below this radius, the distance to a corner's circle is no measure of how much it covers.
const LEAST_RADIUS: f64 = 2.0;

pub struct Sketch {
    pub(super) background: [u8; 4],
    pub(super) strokes: Vec<Stroke>,
}

#[derive(PartialEq)]
pub(super) struct Stroke {
    pub extent: Extent,
    pub opacity: f32,
    /// Opaque. Its alpha has gone into `opacity`.
    pub color: [u8; 4],
    pub mark: Mark,
}

#[derive(PartialEq)]
pub(super) enum Mark {
    Block(Block),
    Area(Box<Area>),
    Sprite(Arc<Sprite>),
}

/// An upright rectangle with round corners, or a disc.
#[derive(PartialEq)]
pub(super) struct Block {
    pub center: [f32; 2],
    /// From the centre to the centres of the corners' circles.
    pub straight: [f32; 2],
    pub radius: f32,
}

pub(super) struct Area {
    pub polygon: Arc<Polygon>,
    pub transform: Affine,
    pub even_odd: bool,
}

/// What only vello can draw, on a canvas of its own.
pub(super) struct Sprite {
    content: Content,
    transform: Affine,
    size: (usize, usize),
    drawn: OnceLock<Canvas>,
}

impl Sketch {
    pub fn is_opaque(&self) -> bool {
        self.background[3] == 255
    }
}

impl PartialEq for Area {
    fn eq(&self, other: &Area) -> bool {
        Arc::ptr_eq(&self.polygon, &other.polygon)
            && self.transform == other.transform
            && self.even_odd == other.even_odd
    }
}

impl PartialEq for Sprite {
    fn eq(&self, other: &Sprite) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Sprite {
    pub fn canvas(&self) -> &Canvas {
        self.drawn.get_or_init(|| {
            let (mut canvas, mut painter) =
                (Canvas::new(self.size.0, self.size.1), Painter::new(self.size.0, self.size.1));
            painter.content(&self.content, self.transform, 1.0);
            painter.finish(&mut canvas);
            canvas
        })
    }
}

/// Keeps the polygons and the sprites of the last frame.
#[derive(Default)]
pub(super) struct Sketcher {
    view: Rect,
    strokes: Vec<Stroke>,
    outlines: Outlines,
    sprites: Vec<Arc<Sprite>>,
    old_sprites: Vec<Arc<Sprite>>,
}

impl Sketcher {
    pub fn sketch(
        &mut self,
        picture: &Picture,
        transform: Affine,
        size: (usize, usize),
        memory: Vec<Stroke>,
    ) -> Option<Sketch> {
        (self.view, self.strokes) = (Rect::new(0.0, 0.0, size.0 as f64, size.1 as f64), memory);
        self.old_sprites = std::mem::take(&mut self.sprites);
        let background = match &picture.background {
            None => [0; 4],
            Some(Paint::Color(color)) => {
                let [red, green, blue, alpha] = color.bytes();
                [red, green, blue, 255].map(|channel| scaled(channel, alpha))
            }
            Some(paint @ Paint::Gradient(gradient)) => {
                self.items(&[backdrop(picture, paint)], transform)?;
                [
                    0,
                    0,
                    0,
                    if gradient.stops.iter().all(|(_, color)| color.alpha() == 1.0) {
                        255
                    } else {
                        0
                    },
                ]
            }
        };
        let outcome = self.items(&picture.items, transform);
        self.old_sprites.clear();
        self.outlines.forget_unused();
        outcome.map(|()| Sketch { background, strokes: std::mem::take(&mut self.strokes) })
    }

    fn items(&mut self, items: &[Item], outer: Affine) -> Option<()> {
        for item in items {
            if let Some(transform) = item.shown_with(outer) {
                self.content(&item.content, transform, item.opacity)?;
            }
        }
        Some(())
    }

    #[inline]
    fn content(&mut self, content: &Content, transform: Affine, opacity: f32) -> Option<()> {
        match content {
            Content::Shape(shape) if is_flat(shape, opacity) => {
                self.shape(shape, transform, opacity)
            }
            Content::Group(group) if opacity == 1.0 && group.is_plain() => {
                return limits::with_stack(|| self.items(&group.items, transform));
            }
            _ if blends_with_backdrop(content) => return None,
            _ => return self.sprite(content, transform, opacity),
        }
        Some(())
    }

    #[inline]
    fn shape(&mut self, shape: &Shape, transform: Affine, opacity: f32) {
        if let Some(Paint::Color(color)) = shape.fill {
            match block(&shape.geometry, transform) {
                Some((block, bounds)) => self.add(bounds, color, opacity, Mark::Block(block)),
                None => self.area(shape, None, transform, color, opacity),
            }
        }
        if let Some(stroke) = &shape.stroke
            && let Paint::Color(color) = stroke.paint
        {
            self.area(shape, Some(stroke), transform, color, opacity);
        }
    }

    fn area(
        &mut self,
        shape: &Shape,
        stroke: Option<&picture::Stroke>,
        transform: Affine,
        color: Color,
        opacity: f32,
    ) {
        let reach = stroke.map_or(0.0, picture::Stroke::reach);
        if transform
            .transform_rect_bbox(shape.geometry.bounds().inflate(reach, reach))
            .overlaps(self.view)
        {
            let (polygon, transform) =
                self.outlines.polygon(&shape.geometry, stroke, transform, self.view);
            let (bounds, opacity) = (polygon.bounds(transform), opacity * polygon.share);
            self.add(
                bounds,
                color,
                opacity,
                Mark::Area(Box::new(Area {
                    polygon,
                    transform,
                    even_odd: shape.even_odd && stroke.is_none(),
                })),
            );
        }
    }

    #[inline]
    fn add(&mut self, bounds: Rect, color: Color, opacity: f32, mark: Mark) {
        let (opacity, [red, green, blue, _]) = (opacity * color.alpha(), color.bytes());
        let seen = bounds.intersect(self.view);
        if seen.area() > 0.0 && opacity > 0.0 {
            let chunks = seen.x0 as u32 / CHUNK as u32..ceiling(seen.x1).div_ceil(CHUNK as u32);
            self.strokes.push(Stroke {
                extent: Extent { chunks, rows: seen.y0 as u32..ceiling(seen.y1) },
                opacity,
                color: [red, green, blue, 255],
                mark,
            });
        }
    }

    fn sprite(&mut self, content: &Content, transform: Affine, opacity: f32) -> Option<()> {
        let mut ink = content.ink(transform).unwrap_or_default();
        if let Content::Group(group) = content
            && let Some(clip) = &group.clip
        {
            ink = ink.intersect(
                (transform * clip.pose.affine()).transform_rect_bbox(clip.geometry.bounds()),
            );
        }
        // A coarse grid keeps the small pictures of blurs from shimmering as the sprite moves.
        let bounds =
            ink.scale_from_origin(1.0 / 16.0).expand().scale_from_origin(16.0).intersect(self.view);
        if ink.area() == 0.0 || bounds.area() == 0.0 {
            return Some(());
        }
        let (transform, size) = (
            transform.then_translate(-bounds.origin().to_vec2()),
            (bounds.width() as usize, bounds.height() as usize),
        );
        let is_same = |old: &&Arc<Sprite>| {
            old.transform == transform && old.size == size && old.content == *content
        };
        let sprite = self.old_sprites.iter().find(is_same).cloned();
        let sprite = sprite.unwrap_or_else(|| {
            Arc::new(Sprite { content: content.clone(), transform, size, drawn: OnceLock::new() })
        });
        self.add(bounds, Color::BLACK, opacity, Mark::Sprite(sprite.clone()));
        self.sprites.push(sprite);
        let area: usize = self.sprites.iter().map(|sprite| sprite.size.0 * sprite.size.1).sum();
        (self.sprites.len() <= MOST_SPRITES
            && area as f64 <= MOST_CANVASES_OF_SPRITES * self.view.area())
        .then_some(())
    }
}

/// `ceil` is a call into the C library on the oldest processors that a build must run on.
#[inline]
fn ceiling(length: f64) -> u32 {
    length as u32 + u32::from(f64::from(length as u32) < length)
}

#[inline]
fn is_flat(shape: &Shape, opacity: f32) -> bool {
    match (&shape.fill, shape.stroke.as_ref().map(|stroke| &stroke.paint)) {
        (Some(Paint::Gradient(_)), _) | (_, Some(Paint::Gradient(_))) => false,
        // The fill must not show through the stroke.
        (Some(_), Some(_)) => opacity == 1.0,
        _ => true,
    }
}

fn blends_with_backdrop(content: &Content) -> bool {
    let Content::Group(group) = content else { return false };
    group.blend.is_some()
        || limits::with_stack(|| group.items.iter().any(|item| blends_with_backdrop(&item.content)))
}

/// Also gives the box of the pixels that it touches.
#[inline]
fn block(geometry: &Geometry, transform: Affine) -> Option<(Block, Rect)> {
    let [a, b, c, d, ..] = transform.as_coeffs();
    let (center, half, radius) = match *geometry {
        Geometry::Ellipse(radii) if radii.x == radii.y && a == d && b == -c => {
            let radius = radii.x * (a * a + b * b).sqrt();
            (transform.translation().to_point(), Vec2::splat(radius), radius)
        }
        Geometry::Rect(rect, radius)
            if b == 0.0 && c == 0.0 && (radius == 0.0 || a.abs() == d.abs()) =>
        {
            (
                transform * rect.center(),
                Vec2::new(rect.width() * a.abs(), rect.height() * d.abs()) / 2.0,
                radius * a.abs(),
            )
        }
        _ => return None,
    };
    // Further out, an f32 no longer tells where in a pixel the edge is.
    let is_exact = center.x.abs().max(center.y.abs()) + half.x.max(half.y) < 40_000.0
        && (radius == 0.0 || radius >= LEAST_RADIUS);
    let block = Block {
        center: [center.x as f32, center.y as f32],
        straight: [half.x, half.y].map(|half| (half - radius) as f32),
        radius: radius as f32,
    };
    is_exact.then(|| (block, Rect::from_points(center - half, center + half)))
}
