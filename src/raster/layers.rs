//! Masks and effects, which are drawn apart and then laid on the canvas.

use kurbo::{Affine, Point, Rect, Shape as _, Size};
use vello_cpu::peniko::{Extend, ImageQuality};

use super::painter::Painter;
use super::paints::{self, scaled};
use super::{Canvas, Rasterizer, blur, filters};
use crate::base::limits;
use crate::display::{
    Adjustment, Effect, Group, Item, any_blends, ink_of, magnification, moved_by,
};
use crate::motion::color::Color;

/// Of a layer that can be drawn smaller.
const MOST_PIXELS: f64 = 16e6;

/// A part of the canvas, drawn with one pixel for every `step` × `step` of the canvas's.
#[derive(Clone, Copy, PartialEq)]
pub struct Region {
    pub rect: Rect,
    pub step: f64,
}

impl Region {
    /// On the canvas's grid, so that what moves slowly does not shimmer. `None` if it is empty.
    pub fn around(rect: Rect, step: f64) -> Option<Region> {
        let rect = on_grid(rect, step);
        (rect.is_finite()
            && rect.area() > 0.0
            && rect.size().max_side() / step < f64::from(u16::MAX / 2))
        .then_some(Region { rect, step })
    }

    fn to_canvas(self) -> Affine {
        Affine::scale(self.step).then_translate(self.rect.origin().to_vec2())
    }

    fn canvas(self) -> Canvas {
        let size = (self.rect.size() / self.step).round();
        Canvas::new(size.width as usize, size.height as usize)
    }

    pub fn draw(self, transform: Affine, paint: impl FnOnce(&mut Painter, Affine)) -> Canvas {
        let mut canvas = self.canvas();
        let mut painter = Painter::new(canvas.width, canvas.height);
        paint(&mut painter, self.to_canvas().inverse() * transform);
        painter.finish(&mut canvas);
        canvas
    }
}

/// The least box around it whose sides are at multiples of `step`.
pub fn on_grid(rect: Rect, step: f64) -> Rect {
    rect.scale_from_origin(1.0 / step).expand().scale_from_origin(step)
}

#[inline(always)]
pub fn luminance([red, green, blue, _]: [u8; 4]) -> u8 {
    ((54 * u32::from(red) + 183 * u32::from(green) + 19 * u32::from(blue) + 128) >> 8) as u8
}

/// By how much a layer of this many pixels must be scaled to be worth its memory. At most 1.
pub fn affordable_share(size: Size) -> f64 {
    const LONGEST_SIDE: f64 = 16_000.0;
    (MOST_PIXELS / size.area()).sqrt().min(LONGEST_SIDE / size.max_side()).min(1.0)
}

/// About what an effect holds while its items are drawn, if so much of it is seen.
pub fn bytes_for(effect: &Effect, transform: Affine, seen: Size) -> usize {
    let step = match effect {
        _ if !Softening::shows(effect, transform) => return 0,
        Effect::Filter(filter) => return filters::bytes_for(filter, seen),
        Effect::Tiles(_) => return 0,
        Effect::Blur(blur) | Effect::Shadow { blur, .. } => {
            Softening::step(blur * magnification(transform))
        }
        Effect::Adjust(_) => 1.0,
    };
    // Its own canvas, and the copy that is laid on the one below.
    8 * (seen.area() / (step * step)).min(MOST_PIXELS) as usize
}

/// How to draw a blur or a shadow. A wide one is done on a small picture, so its cost does not grow with its radius.
#[derive(Clone, Copy, PartialEq)]
pub struct Softening {
    pub region: Region,
    /// In the canvas's pixels.
    deviation: f64,
    tint: Option<Color>,
}

impl Softening {
    pub fn shows(effect: &Effect, transform: Affine) -> bool {
        match effect {
            Effect::Blur(blur) => blur * transform.spectral_norm() > 0.05,
            Effect::Shadow { color, .. } => color.alpha() > 0.0,
            Effect::Adjust(adjustment) => *adjustment != Adjustment::NONE,
            Effect::Filter(_) | Effect::Tiles(_) => true,
        }
    }

    /// Whether it is a blur or a shadow that spreads about as far each way on the canvas.
    pub fn is_round(effect: &Effect, transform: Affine) -> bool {
        let (Effect::Blur(blur) | Effect::Shadow { blur, .. }) = *effect else { return false };
        let longest = transform.spectral_norm();
        let shortest = transform.determinant().abs() / longest;
        longest < 1.02 * shortest || blur * (longest - shortest) < 0.1
    }

    /// That of its region, for a deviation in the canvas's pixels.
    fn step(deviation: f64) -> f64 {
        (deviation / 2.0).max(1.0).log2().floor().exp2()
    }

    /// Also gives the transform to draw with. `None` if nothing of it is in view.
    pub fn new(
        effect: &Effect,
        items: &[Item],
        transform: Affine,
        view: Rect,
    ) -> Option<(Softening, Affine)> {
        let (blur, tint, transform) = match *effect {
            Effect::Blur(blur) => (blur, None, transform),
            Effect::Shadow { offset, blur, color } => {
                (blur, Some(color), transform.then_translate(moved_by(transform, offset)))
            }
            Effect::Adjust(_) | Effect::Filter(_) | Effect::Tiles(_) => return None,
        };
        let deviation = (blur * magnification(transform)).min(1e7);
        let step = Softening::step(deviation);
        let reach = 3.0 * deviation + 1.0;
        let spread = |rect: Rect| rect.inflate(reach, reach);
        let ink = ink_of(items, transform).filter(|ink| spread(*ink).overlaps(view))?;
        let region = Region::around(spread(ink).intersect(spread(view)), step)?;
        Some((Softening { region, deviation, tint }, transform))
    }

    /// For a canvas whose top left is at `origin` on this one.
    pub fn seen_from(self, origin: Point) -> Softening {
        Softening {
            region: Region { rect: self.region.rect - origin.to_vec2(), ..self.region },
            ..self
        }
    }

    /// The small picture.
    pub fn draw(self, items: &[Item], transform: Affine, threads: usize) -> Canvas {
        let mut canvas = self.region.canvas();
        let transform = self.region.to_canvas().inverse() * transform;
        limits::with_stack(|| {
            Rasterizer::on_threads(threads).draw_items(items, transform, &mut canvas)
        });
        let step = self.region.step;
        // Drawing small and enlarging again blur a little too.
        let remaining =
            ((self.deviation / step).powi(2) - if step > 1.0 { 0.25 } else { 0.0 }).sqrt() as f32;
        let Some(color) = self.tint else {
            blur::blur(canvas.pixels.as_flattened_mut(), canvas.width, 4, remaining, threads);
            return canvas;
        };
        let mut cover: Vec<u8> = canvas.pixels.iter().map(|pixel| pixel[3]).collect();
        blur::blur(&mut cover, canvas.width, 1, remaining, threads);
        let [red, green, blue, alpha] = color.bytes();
        let shades: [[u8; 4]; 256] = std::array::from_fn(|share| {
            [red, green, blue, 255].map(|channel| scaled(channel, scaled(alpha, share as u8)))
        });
        canvas
            .pixels
            .iter_mut()
            .zip(cover)
            .for_each(|(pixel, share)| *pixel = shades[usize::from(share)]);
        canvas
    }
}

impl Painter {
    /// A group's items, with its effect and its mask.
    pub fn masked(&mut self, group: &Group, transform: Affine) {
        let Some(mask) = &group.mask else { return self.with_effect(group, transform) };
        let Some(region) = ink_of(&mask.items, transform)
            .and_then(|ink| Region::around(ink.intersect(self.view), 1.0))
        else {
            return;
        };
        let mut content =
            region.draw(transform, |painter, transform| painter.with_effect(group, transform));
        let cover =
            region.draw(transform, |painter, transform| painter.items(&mask.items, transform));
        for (pixel, &cover) in content.pixels.iter_mut().zip(cover.pixels()) {
            let share = if mask.by_luminance { luminance(cover) } else { cover[3] };
            *pixel = pixel.map(|channel| scaled(channel, share));
        }
        self.lay(&content, region, Affine::IDENTITY);
    }

    fn with_effect(&mut self, group: &Group, transform: Affine) {
        let items = &group.items;
        let Some(effect) = &group.effect else { return self.items(items, transform) };
        let shows = Softening::shows(effect, transform);
        match effect {
            _ if !shows => {}
            Effect::Blur(blur) | Effect::Shadow { blur, .. } => {
                self.softened(effect, *blur, items, transform)
            }
            Effect::Adjust(adjustment) => self.adjusted(*adjustment, items, transform),
            Effect::Filter(filter) => self.filtered(filter, items, transform),
            Effect::Tiles(tiles) => self.tiled(*tiles, items, transform),
        }
        match (!shows || effect.keeps_original(), any_blends(items)) {
            // They must not blend with their own shadow.
            (true, true) => self.in_layer(1.0, |this| this.items(items, transform)),
            (true, false) => self.items(items, transform),
            (false, _) => {}
        }
    }

    fn adjusted(&mut self, adjustment: Adjustment, items: &[Item], transform: Affine) {
        let ink = ink_of(items, transform).map(|ink| ink.intersect(self.view));
        let Some(region) = ink.and_then(|ink| Region::around(ink, 1.0)) else { return };
        let mut canvas =
            region.draw(transform, |painter, transform| painter.items(items, transform));
        let adjust = adjustment.function();
        // Most pixels are like the one before them.
        let mut last = ([0; 4], [0; 4]);
        for pixel in canvas.pixels_mut().iter_mut().filter(|pixel| pixel[3] > 0) {
            if *pixel != last.0 {
                let alpha = f32::from(pixel[3]);
                let straight = [0, 1, 2].map(|at| f32::from(pixel[at]) / alpha);
                let [red, green, blue] =
                    adjust(straight).map(|channel| (channel * alpha + 0.5) as u8);
                last = (*pixel, [red, green, blue, pixel[3]]);
            }
            *pixel = last.1;
        }
        self.lay(&canvas, region, Affine::IDENTITY);
    }

    /// A blur is round in the group's own coordinates, so a stretched one is drawn round and then stretched.
    fn softened(&mut self, effect: &Effect, blur: f64, items: &[Item], transform: Affine) {
        let mut round = transform;
        let mut rest = Affine::IDENTITY;
        if !Softening::is_round(effect, transform) {
            let Some(ink) = ink_of(items, Affine::IDENTITY) else { return };
            let view = transform.inverse().transform_rect_bbox(self.view);
            let seen = ink.size().min(view.size()) + Size::new(6.0 * blur, 6.0 * blur);
            // More than four pixels to a deviation are never drawn.
            let needed = transform.spectral_norm().min(4.0 / blur);
            round = Affine::scale(needed * affordable_share(seen * needed));
            rest = transform * round.inverse();
        }
        let view = rest.inverse().transform_rect_bbox(self.view);
        if let Some((softening, moved)) = Softening::new(effect, items, round, view) {
            self.lay(&softening.draw(items, moved, 1), softening.region, rest);
        }
    }

    /// `rest` is the way from the region's coordinates to the canvas's.
    pub fn lay(&mut self, canvas: &Canvas, region: Region, rest: Affine) {
        let is_on_grid = region.step == 1.0 && rest == Affine::IDENTITY;
        let quality = if is_on_grid { ImageQuality::Low } else { ImageQuality::Medium };
        let brush = paints::image_brush(paints::pixmap(canvas), quality, Extend::Pad);
        self.fill(&region.rect.to_path(0.0), rest, false, brush, region.to_canvas());
    }
}
