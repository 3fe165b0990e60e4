//! Much text, from the coverage of each letter, which is kept for each sixth of a pixel that it has stood near.
//! A letter is a mix of the four around its place, so it moves smoothly.
//!
//! The letters of a text are added up before they are painted, so those that join show no seam.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u16x8, u16x16, u32x8};
use kurbo::{Affine, Rect, Vec2};
use rustc_hash::FxHashMap;

use super::band::Band;
use super::blend::{Brush, FULL};
use super::commands::DrawCommand;
use super::coverage::{Cover, Coverage, Fill, each_cover};
use super::edges::{Edges, strips_of};
use super::polygon_cache::Polygon;
use super::{CHUNK, Extent};
use crate::geometry::outline::{Letter, Outline};
use crate::raster::polygon::TOLERANCE;

/// The places within a pixel, each way. Mixing them is then off by about as much as a curve may be.
const PHASES: usize = 6;
/// Of one size, in a frame. Fewer share too few stamps to make up for drawing them, should the size change.
pub const LEAST_LETTERS: usize = 400;
/// In pixels. Larger letters are mostly inside, which a polygon fills as quickly.
const LARGEST: f64 = 80.0;
/// Further out, a place no longer fits the numbers below.
const FARTHEST: f64 = 1e7;
/// Rows are added this many pixels at a time.
const STEP: usize = 2 * CHUNK;
/// Beside the sums, for the stamps that hang over.
const MARGIN: usize = LARGEST as usize + 2 * STEP;
/// For each thread. Past it, all are forgotten.
const MOST_BYTES: usize = 8 << 20;

pub struct Lettering {
    pub outline: Arc<Outline>,
    pub transform: Affine,
}

impl PartialEq for Lettering {
    fn eq(&self, other: &Lettering) -> bool {
        self.transform == other.transform
            && (Arc::ptr_eq(&self.outline, &other.outline)
                || self.outline.letters == other.outline.letters)
    }
}

impl Lettering {
    /// The same for texts that begin with letters of one size on the canvas.
    pub fn size(&self) -> [u64; 2] {
        let [a, _, _, d, ..] = self.transform.as_coeffs();
        let size = self.outline.letters.first().map_or(0.0, |letter| letter.size);
        [a * size, d * size].map(f64::to_bits)
    }

    /// If it is text that is upright and not large. Also gives the box of the pixels that it may touch.
    pub fn of(outline: &Arc<Outline>, transform: Affine) -> Option<(Lettering, Rect)> {
        let [a, b, c, d, ..] = transform.as_coeffs();
        if outline.letters.is_empty() || b != 0.0 || c != 0.0 {
            return None;
        }
        let largest = LARGEST / a.abs().max(d.abs());
        let is_small = |it: &Letter| (it.form.bounds.size() * it.size.abs()).max_side() <= largest;
        let bounds = transform.transform_rect_bbox(outline.bounds);
        let slack = 1.0 / PHASES as f64;
        (bounds.size().max_side() < FARTHEST && outline.letters.iter().all(is_small)).then(|| {
            (Lettering { outline: outline.clone(), transform }, bounds.inflate(slack, slack))
        })
    }
}

/// One thread's stamps, and where they go in this frame.
#[derive(Default)]
pub struct Stamps {
    /// By the address of a form, and its size across and down.
    letters: FxHashMap<(usize, u64, u64), SizedLetter>,
    /// The rows of each stamp, in bytes of coverage.
    rows: Vec<[u8; STEP]>,
    edges: Edges,
    coverage: Coverage,
    /// Text by text, each from the top down.
    placed: Vec<Stamp>,
    /// Where each command's stamps start.
    texts: Vec<usize>,
}

/// A letter at one size.
struct SizedLetter {
    /// It keeps the address taken.
    _form: Arc<Outline>,
    polygon: Polygon,
    /// From the letter's origin.
    bounds: Rect,
    /// Where each phase's rows start, if it has been drawn.
    starts: Box<[[Option<u32>; PHASES + 1]; PHASES + 1]>,
    /// The same for every phase.
    steps: u16,
    height: u16,
}

#[derive(Clone, Copy)]
struct Stamp {
    left: i32,
    top: i32,
    /// Of four phases. The weights add up to 256.
    starts: [u32; 4],
    weights: [u16; 4],
    steps: u16,
    height: u16,
}

/// The stamps of one text.
#[derive(Clone, Copy)]
pub struct Page<'a> {
    stamps: &'a [Stamp],
    rows: &'a [[u8; STEP]],
}

impl SizedLetter {
    fn new(form: &Arc<Outline>, scale: Vec2) -> SizedLetter {
        let scale = Affine::scale_non_uniform(scale.x, scale.y);
        let bounds = scale.transform_rect_bbox(form.bounds);
        let path = form.path.iter().map(|element| scale * element);
        SizedLetter {
            _form: form.clone(),
            polygon: Polygon::filled(path, TOLERANCE),
            bounds,
            starts: Box::default(),
            steps: (bounds.width() as u16 + 3).div_ceil(STEP as u16),
            height: bounds.height() as u16 + 3,
        }
    }
}

impl Stamps {
    pub fn clear(&mut self) {
        self.placed.clear();
        self.texts.clear();
        // With its polygon, roughly.
        let letter_bytes = 4096;
        if self.rows.len() * STEP + self.letters.len() * letter_bytes > MOST_BYTES {
            self.rows.clear();
            self.letters.clear();
        }
    }

    pub fn begin(&mut self) {
        self.texts.push(self.placed.len());
    }

    /// Of the command at this place among those that were begun.
    pub fn page(&self, place: usize) -> Page<'_> {
        let end = self.texts.get(place + 1).copied().unwrap_or(self.placed.len());
        Page { stamps: &self.placed[self.texts[place]..end], rows: &self.rows }
    }

    pub fn add<S: Simd>(&mut self, simd: S, text: &Lettering, extent: &Extent) {
        let [a, _, _, d, ..] = text.transform.as_coeffs();
        let view = extent.rect().inflate(1.0, 1.0);
        let first = self.placed.len();
        for letter in text.outline.letters.iter().filter(|it| !it.form.path.is_empty()) {
            let scale = Vec2::new(a, d) * letter.size;
            let origin = (text.transform * letter.origin.to_point()).to_vec2();
            let key = (Arc::as_ptr(&letter.form).addr(), scale.x.to_bits(), scale.y.to_bits());
            let sized =
                self.letters.entry(key).or_insert_with(|| SizedLetter::new(&letter.form, scale));
            if !(sized.bounds + origin).overlaps(view) {
                continue;
            }
            let corner = sized.bounds.origin().floor().to_vec2();
            let pixel = origin.floor();
            // In 256ths of a phase.
            let [x, y] = [origin.x - pixel.x, origin.y - pixel.y]
                .map(|it| ((it * (256 * PHASES) as f64) as usize).min(256 * PHASES - 1));
            let both = x % 256 * (y % 256) / 256;
            let weights = [256 + both - x % 256 - y % 256, x % 256 - both, y % 256 - both, both];
            let mut starts = [0; 4];
            for (neighbour, start) in starts.iter_mut().enumerate() {
                let neighbour = if weights[neighbour] == 0 { 0 } else { neighbour };
                let phase = [x / 256 + neighbour % 2, y / 256 + neighbour / 2];
                *start = *sized.starts[phase[1]][phase[0]].get_or_insert_with(|| {
                    let shift = Vec2::new(phase[0] as f64, phase[1] as f64) / PHASES as f64;
                    let chunks = 0..u32::from(sized.steps) * (STEP / CHUNK) as u32;
                    let extent = Extent { chunks, rows: 0..sized.height.into() };
                    self.edges.clear();
                    self.edges.begin(&extent);
                    self.edges.add(&sized.polygon, Affine::translate(shift - corner), &extent);
                    write_out(simd, &self.edges, &extent, &mut self.coverage, &mut self.rows)
                });
            }
            self.placed.push(Stamp {
                left: (pixel.x + corner.x) as i32,
                top: (pixel.y + corner.y) as i32,
                starts,
                weights: weights.map(|it| it as u16),
                steps: sized.steps,
                height: sized.height,
            });
        }
        self.placed[first..].sort_unstable_by_key(|stamp| stamp.top);
    }
}

/// Gives where it starts.
fn write_out<S: Simd>(
    simd: S,
    edges: &Edges,
    extent: &Extent,
    coverage: &mut Coverage,
    rows: &mut Vec<[u8; STEP]>,
) -> u32 {
    let start = rows.len();
    let width = extent.chunks.len();
    rows.resize(start + extent.rows.len() * width * CHUNK / STEP, [0; STEP]);
    let chunks = rows[start..].as_flattened_mut().as_chunks_mut::<CHUNK>().0;
    let fill = Fill { chunks: extent.chunks(), even_odd: false, opacity: 255.0 / FULL as f32 };
    for (strip, rows) in strips_of(extent.rows()) {
        let tiles = coverage.tiles(simd, edges.border(0).in_strip(strip), &fill);
        for y in rows {
            let row = &mut chunks[y * width..][..width];
            each_cover(tiles, y, &fill.chunks, |cover| match cover {
                Cover::Edge(chunk, shares) => row[chunk] = shares.map(|it| it as u8),
                Cover::Even(chunks, share) => row[chunks].fill([share as u8; CHUNK]),
            });
        }
    }
    start as u32
}

impl<S: Simd> Band<'_, S> {
    #[inline(always)]
    pub fn letters(&mut self, page: Page, command: &DrawCommand) {
        let simd = self.simd;
        let (chunks, rows) = self.part(&command.extent);
        let width = chunks.len() * CHUNK;
        let stride = width + 2 * MARGIN;
        let sums = &mut self.scratch.sums;
        sums.clear();
        sums.resize(stride * rows.len(), 0);
        let above = |y: i32| page.stamps.partition_point(|stamp| stamp.top < y);
        let near = above(rows.start as i32 - MARGIN as i32)..above(rows.end as i32);
        for stamp in &page.stamps[near] {
            let left = stamp.left - (chunks.start * CHUNK) as i32;
            let top = stamp.top - rows.start as i32;
            let steps = usize::from(stamp.steps);
            let seen = top.max(0)..(top + i32::from(stamp.height)).min(rows.len() as i32);
            if left >= width as i32 || left + (steps * STEP) as i32 <= 0 {
                continue;
            }
            for y in seen {
                let at = y as usize * stride + (left + MARGIN as i32) as usize;
                let sums = &mut sums[at..].as_chunks_mut::<STEP>().0[..steps];
                for (index, sums) in ((y - top) as usize * steps..).zip(sums) {
                    let mut mix = u16x16::splat(simd, 128);
                    for (start, weight) in stamp.starts.into_iter().zip(stamp.weights) {
                        let own = u8x16::load_array(simd, page.rows[start as usize + index]);
                        let (low, high) = own.widen();
                        mix += low.combine(high) * weight;
                    }
                    let (low, high) = (mix >> 8).split();
                    let sum = u8x16::load_array(simd, *sums);
                    sum.saturating_add(low.relaxed_narrow(high)).store_array(sums);
                }
            }
        }
        let brush = Brush::new(simd, command);
        // From 0..=255 to a share, in 16 bits: 255 × 257 is the most that they hold.
        let scale = (command.opacity * 257.0 + 0.5) as u16;
        for (y, sums) in rows.zip(sums.chunks_exact(stride)) {
            let row = &mut self.pixels[(y - self.rows.start) * self.width..][..self.width];
            let steps = sums[MARGIN..].as_chunks::<STEP>().0;
            for (chunk, sums) in
                chunks.clone().step_by(2).zip(steps).filter(|it| *it.1 != [0; STEP])
            {
                let (first, second) = u8x16::load_array(simd, *sums).widen();
                brush.paint(row, chunk, shares_of(first, scale));
                if chunk + 1 < chunks.end {
                    brush.paint(row, chunk + 1, shares_of(second, scale));
                }
            }
        }
    }
}

#[inline(always)]
fn shares_of<S: Simd>(sums: u16x8<S>, scale: u16) -> u32x8<S> {
    let (low, high) = (sums * scale).widen();
    (low.combine(high) + 128) >> 8
}
