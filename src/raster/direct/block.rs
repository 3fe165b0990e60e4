//! Discs and upright rectangles, whose coverage follows from each pixel's distance to the edge.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use kurbo::{Affine, Rect, Vec2};

use super::band::Band;
use super::blend::{Brush, FULL, LANES, Pixel, at_most, rounded, shares, span};
use super::commands::DrawCommand;
use super::{CHUNK, overlap};
use crate::display::Geometry;

/// Below this radius, the distance to a corner's circle is no measure of how much it covers.
const LEAST_RADIUS: f64 = 2.0;
/// Further out, an f32 no longer tells where in a pixel the edge is.
const FARTHEST: f64 = 40_000.0;

#[derive(PartialEq)]
pub struct Block {
    center: [f32; 2],
    /// From the centre to the centres of the corners' circles.
    straight: [f32; 2],
    radius: f32,
}

impl Block {
    /// Also gives the box of the pixels that it touches.
    #[inline(always)]
    pub fn of(geometry: &Geometry, transform: Affine) -> Option<(Block, Rect)> {
        let [a, b, c, d, ..] = transform.as_coeffs();
        let (center, half, radius) = match *geometry {
            Geometry::Ellipse(radii) if radii.x == radii.y && a == d && b == -c => {
                let radius = radii.x * if b == 0.0 { a.abs() } else { (a * a + b * b).sqrt() };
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
        let is_exact = center.x.abs() + half.x < FARTHEST
            && center.y.abs() + half.y < FARTHEST
            && (radius == 0.0 || radius >= LEAST_RADIUS);
        let block = Block {
            center: [center.x as f32, center.y as f32],
            straight: [(half.x - radius) as f32, (half.y - radius) as f32],
            radius: radius as f32,
        };
        is_exact.then_some((
            block,
            Rect::new(center.x - half.x, center.y - half.y, center.x + half.x, center.y + half.y),
        ))
    }
}

/// How much of a pixel lies within `half` of the centre.
#[inline(always)]
fn within<S: Simd>(distances: f32x8<S>, half: f32) -> f32x8<S> {
    (-distances + (half + 0.5)).min(at_most(2.0 * half, 1.0)).max(0.0)
}

impl<S: Simd> Band<'_, S> {
    #[inline(always)]
    pub fn block(&mut self, block: &Block, command: &DrawCommand) {
        let &Block { center: [center_x, center_y], straight: [across, down], radius } = block;
        let (chunks, rows) = self.part(&command.extent);
        let scale = command.opacity * FULL as f32;
        let simd = self.simd;
        let width = self.width;
        let top = rows.start as i32 as f32 + 0.5 - center_y;
        let pixels = &mut self.pixels
            [(rows.start - self.rows.start) * width..(rows.end - self.rows.start) * width];
        let brush = Brush::new(simd, command);
        let lanes = f32x8::load_array(simd, LANES) + (0.5 - center_x);
        let mut column = Column { brush, pixels, width, top: f32x8::splat(simd, top) };
        if across == 0.0 && down == 0.0 && radius > 0.0 {
            // Falling with the square of the distance, coverage needs no root and adds up to the disc's very area.
            let slope = scale / (2.0 * radius);
            for chunk in chunks {
                let x = lanes + (chunk * CHUNK) as i32 as f32;
                let middle = (x * x - (radius * radius + radius)) * -slope;
                column.paint(
                    chunk,
                    #[inline(always)]
                    |y| rounded((middle - y * y * slope).max(0.0).min(scale)),
                );
            }
            return;
        }
        // Between the corners, a row is covered evenly.
        let first = ((center_x - across + 1.0) / CHUNK as f32).ceil() as usize;
        let even = overlap(&(first..((center_x + across - 1.0) / CHUNK as f32) as usize), &chunks);
        let even = if even.is_empty() { chunks.end..chunks.end } else { even };
        for chunk in (chunks.start..even.start).chain(even.end..chunks.end) {
            let x = (lanes + (chunk * CHUNK) as i32 as f32).abs();
            if radius == 0.0 {
                let wide = within(x, across);
                column.paint(
                    chunk,
                    #[inline(always)]
                    |y| shares(wide * within(y.abs(), down), scale),
                );
            } else {
                let beyond = (x - across).max(0.0);
                column.paint(
                    chunk,
                    #[inline(always)]
                    |y| {
                        let below = (y.abs() - down).max(0.0);
                        shares(-(beyond * beyond + below * below).sqrt() + (radius + 0.5), scale)
                    },
                );
            }
        }
        let mut y = column.top;
        for row in column.pixels.chunks_exact_mut(width).filter(|_| !even.is_empty()) {
            brush.paint_span(
                span(row, even.clone()),
                shares(within(y.abs(), down + radius), scale)[0],
            );
            y += 1.0;
        }
    }
}

/// The rows of a block.
struct Column<'a, S: Simd> {
    brush: Brush<S>,
    pixels: &'a mut [Pixel],
    width: usize,
    /// From the block's centre down to the middle of the first.
    top: f32x8<S>,
}

impl<S: Simd> Column<'_, S> {
    #[inline(always)]
    fn paint(&mut self, chunk: usize, shares_at: impl Fn(f32x8<S>) -> u32x8<S>) {
        let mut rest = &mut *self.pixels;
        let mut y = self.top;
        while rest.len() >= 2 * self.width {
            let (both, below) = rest.split_at_mut(2 * self.width);
            let (upper, lower) = both.split_at_mut(self.width);
            let (first, second) = (shares_at(y), shares_at(y + 1.0));
            match (upper.as_chunks_mut().0.get_mut(chunk), lower.as_chunks_mut().0.get_mut(chunk)) {
                (Some(upper), Some(lower)) => {
                    self.brush.paint_pair([upper, lower], first.combine(second))
                }
                _ => {
                    self.brush.paint(upper, chunk, first);
                    self.brush.paint(lower, chunk, second);
                }
            }
            rest = below;
            y += 2.0;
        }
        if !rest.is_empty() {
            self.brush.paint(rest, chunk, shares_at(y));
        }
    }
}
