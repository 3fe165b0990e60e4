//! What vello draws, on a canvas of its own, and is cached for as long as it stays the same.

use std::sync::OnceLock;

use kurbo::{Affine, Rect};

use super::blend::{FULL, Pixel, mixed};
use crate::base::parts::part;
use crate::display::{Content, Item};
use crate::raster::Canvas;
use crate::raster::layers::Softening;
use crate::raster::painter::Painter;

pub struct Sprite {
    pub subject: Subject,
    /// Into its own pixels.
    pub transform: Affine,
    pub size: (usize, usize),
    drawn: OnceLock<Drawn>,
}

#[derive(PartialEq)]
pub enum Subject {
    Sharp(Content),
    /// Blurred, or the shadow of these.
    Soft(Vec<Item>, Softening),
}

/// It has every pixel across. Down, a blur has one row for every `step`.
pub struct Drawn {
    canvas: Canvas,
    step: f32,
    /// These two are where the sprite starts, in pixels of the canvas.
    top: f32,
    left: usize,
}

impl PartialEq for Sprite {
    fn eq(&self, other: &Sprite) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Sprite {
    pub fn new(subject: Subject, transform: Affine, bounds: Rect) -> Sprite {
        let size = (bounds.width() as usize, bounds.height() as usize);
        Sprite {
            subject,
            transform: transform.then_translate(-bounds.origin().to_vec2()),
            size,
            drawn: OnceLock::new(),
        }
    }

    pub fn looks_like(&self, other: &Sprite) -> bool {
        self.transform == other.transform
            && self.size == other.size
            && self.subject == other.subject
    }

    pub fn drawn(&self, threads: usize) -> &Drawn {
        let (width, height) = self.size;
        self.drawn.get_or_init(|| match &self.subject {
            Subject::Sharp(content) => {
                let mut canvas = Canvas::new(width, height);
                part!(vello, paint as fn(&Content, Affine, &mut Canvas))(
                    content,
                    self.transform,
                    &mut canvas,
                );
                Drawn { canvas, step: 1.0, top: 0.0, left: 0 }
            }
            Subject::Soft(items, softening) => {
                let small = softening.draw(items, self.transform, threads);
                let region = softening.region;
                let step = region.step as f32;
                let origin = region.rect.origin();
                let top = -origin.y as f32 / step;
                let left = -origin.x as f32 / step;
                if step == 1.0 && left >= 0.0 && left as usize + width <= small.width {
                    return Drawn { canvas: small, step, top, left: left as usize };
                }
                Drawn { canvas: widened(&small, width, step, left), step, top, left: 0 }
            }
        })
    }
}

fn paint(content: &Content, transform: Affine, canvas: &mut Canvas) {
    let mut painter = Painter::new(canvas.width, canvas.height);
    painter.content(content, transform, 1.0);
    painter.finish(canvas);
}

/// The two neighbours of a place among `count` samples, and the share of the second.
#[inline(always)]
fn neighbours(pixel: usize, step: f32, start: f32, count: usize) -> (usize, usize, u32) {
    let place = ((pixel as i32 as f32 + 0.5) / step + start - 0.5).max(0.0);
    let first = place as i32;
    (
        (first as usize).min(count - 1),
        (first as usize + 1).min(count - 1),
        ((place - first as f32) * FULL as f32) as u32,
    )
}

fn widened(small: &Canvas, width: usize, step: f32, left: f32) -> Canvas {
    let columns: Vec<_> = (0..width).map(|x| neighbours(x, step, left, small.width)).collect();
    let mut wide = Canvas::new(width, small.height);
    let shares = Vec::from_iter(columns.iter().map(|column| column.2));
    let mut seconds = vec![[0; 4]; width];
    for (row, source) in
        wide.pixels.chunks_exact_mut(width).zip(small.pixels.chunks_exact(small.width))
    {
        for ((first, second), column) in row.iter_mut().zip(&mut seconds).zip(&columns) {
            *first = source[column.0];
            *second = source[column.1];
        }
        fearless_simd::dispatch!(fearless_simd::Level::new(), _ => {
            for ((first, second), share) in row.iter_mut().zip(&seconds).zip(&shares) {
                *first = mixed(*first, *second, *share);
            }
        });
    }
    wide
}

impl Drawn {
    /// The rows that a row of the sprite lies between, and the share of the lower one.
    #[inline(always)]
    pub fn rows_around(&self, y: usize) -> (&[Pixel], &[Pixel], u32) {
        let Drawn { canvas, step, top, left } = self;
        let (upper, lower, share) = neighbours(y, *step, *top, canvas.height);
        let row = |index: usize| &canvas.pixels[index * canvas.width..][*left..canvas.width];
        (row(upper), row(lower), share)
    }
}
