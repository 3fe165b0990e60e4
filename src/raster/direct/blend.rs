//! The loops that touch pixels. They work on arrays of a fixed size, which the compiler turns
//! into vector instructions, and give the same bytes on every processor.

use std::ops::Range;

use super::coverage::Coverage;
use super::sketch::{Block, Stroke};
use super::{CHUNK, overlap};
use crate::raster::Canvas;

/// The share of a pixel that a colour replaces wholly.
pub const FULL: u16 = 256;
const EVERY_OTHER: u32 = 0x00ff_00ff;
const HALVES: u32 = 0x0080_0080;

type Pixel = [u8; 4];

/// Some rows of the canvas, of which only `chunks` may be changed.
pub struct Band<'a> {
    pub pixels: &'a mut [Pixel],
    pub width: usize,
    pub rows: Range<usize>,
    pub chunks: Range<usize>,
}

/// `coverage` is kept within 0 and 1, and then scaled and rounded.
#[inline(always)]
pub fn share(coverage: f32, scale: f32) -> u32 {
    // Adding 2²³ leaves the rounded number in the low bits. A cast would not be vectorised.
    (at_most(at_least(coverage, 0.0), 1.0) * scale + 8_388_608.0).to_bits() & 0x1ff
}

/// Unlike `f32::max`, one instruction.
#[inline(always)]
fn at_least(value: f32, least: f32) -> f32 {
    if value > least { value } else { least }
}

#[inline(always)]
fn at_most(value: f32, most: f32) -> f32 {
    if value < most { value } else { most }
}

/// Two channels at a time.
#[inline(always)]
fn mixed(under: Pixel, over: Pixel, share: u32) -> Pixel {
    let (under, over) = (u32::from_ne_bytes(under), u32::from_ne_bytes(over));
    let mix = |under: u32, over: u32| {
        (under << 8).wrapping_add(over.wrapping_sub(under).wrapping_mul(share)).wrapping_add(HALVES)
    };
    let (even, odd) = (
        mix(under & EVERY_OTHER, over & EVERY_OTHER),
        mix(under >> 8 & EVERY_OTHER, over >> 8 & EVERY_OTHER),
    );
    (even >> 8 & EVERY_OTHER | odd & !EVERY_OTHER).to_ne_bytes()
}

#[inline(always)]
fn faded(pixel: u32, share: u32) -> u32 {
    ((pixel & EVERY_OTHER) * share + HALVES) >> 8 & EVERY_OTHER
        | ((pixel >> 8 & EVERY_OTHER) * share + HALVES) & !EVERY_OTHER
}

#[inline(always)]
fn blend_chunk(row: &mut [Pixel], chunk: usize, color: Pixel, shares: [u32; CHUNK]) {
    let pixels = &mut row[chunk * CHUNK..];
    if let Some(whole) = pixels.first_chunk_mut::<CHUNK>() {
        for lane in 0..CHUNK {
            whole[lane] = mixed(whole[lane], color, shares[lane]);
        }
    } else {
        blend_row_end(pixels, color, shares);
    }
}

#[cold]
fn blend_row_end(pixels: &mut [Pixel], color: Pixel, shares: [u32; CHUNK]) {
    pixels.iter_mut().zip(shares).for_each(|(pixel, share)| *pixel = mixed(*pixel, color, share));
}

#[inline(always)]
fn blend_span(row: &mut [Pixel], chunks: Range<usize>, color: Pixel, share: u32) {
    let end = (chunks.end * CHUNK).min(row.len());
    match row.get_mut(chunks.start * CHUNK..end) {
        Some(span) if share == u32::from(FULL) => span.fill(color),
        Some(span) if share > 0 => {
            span.iter_mut().for_each(|pixel| *pixel = mixed(*pixel, color, share))
        }
        _ => {}
    }
}

impl Band<'_> {
    #[inline(always)]
    fn row(&mut self, y: usize) -> &mut [Pixel] {
        &mut self.pixels[(y - self.rows.start) * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn fill(&mut self, color: Pixel) {
        let chunks = self.chunks.clone();
        for y in self.rows.clone() {
            blend_span(self.row(y), chunks.clone(), color, FULL.into());
        }
    }

    #[inline(always)]
    pub fn block(&mut self, block: &Block, stroke: &Stroke) {
        let (&Block { center: [center_x, center_y], straight: [across, down], radius }, color) =
            (block, stroke.color);
        let (chunks, rows) = (
            overlap(&self.chunks, &stroke.extent.chunks()),
            overlap(&self.rows, &stroke.extent.rows()),
        );
        let scale = stroke.opacity * f32::from(FULL);
        // Between the corners, a row is covered evenly.
        let even = ((center_x - across + 1.0) / CHUNK as f32).ceil() as i32
            ..((center_x + across - 1.0) / CHUNK as f32).floor() as i32;
        let even = overlap(&(even.start.max(0) as usize..even.end.max(0) as usize), &chunks);
        let even = if even.is_empty() { chunks.end..chunks.end } else { even };
        // How much of a pixel lies within `half` of the centre.
        let within = |distance: f32, half: f32| {
            at_least(at_most(half + 0.5 - distance, at_most(2.0 * half, 1.0)), 0.0)
        };
        let beyond = |distance: f32, half: f32| at_least(distance - half, 0.0);

        for chunk in (chunks.start..even.start).chain(even.end..chunks.end) {
            let (left, mut column) = ((chunk * CHUNK) as i32 as f32 + 0.5 - center_x, [0.0; CHUNK]);
            for (lane, term) in column.iter_mut().enumerate() {
                let distance = (left + lane as f32).abs();
                *term = if radius == 0.0 {
                    within(distance, across)
                } else {
                    beyond(distance, across) * beyond(distance, across)
                };
            }
            for y in rows.clone() {
                let (distance, mut shares) = ((y as i32 as f32 + 0.5 - center_y).abs(), [0; CHUNK]);
                if radius == 0.0 {
                    for lane in 0..CHUNK {
                        shares[lane] = share(column[lane] * within(distance, down), scale);
                    }
                } else {
                    let squared = beyond(distance, down) * beyond(distance, down);
                    for lane in 0..CHUNK {
                        shares[lane] = share(radius + 0.5 - (column[lane] + squared).sqrt(), scale);
                    }
                }
                blend_chunk(self.row(y), chunk, color, shares);
            }
        }
        for y in rows.filter(|_| !even.is_empty()) {
            let distance = (y as i32 as f32 + 0.5 - center_y).abs();
            blend_span(
                self.row(y),
                even.clone(),
                color,
                share(within(distance, down + radius), scale),
            );
        }
    }

    #[inline(always)]
    pub fn area(&mut self, coverage: &Coverage, first_row: usize, stroke: &Stroke) {
        let chunks = overlap(&self.chunks, &stroke.extent.chunks());
        for y in overlap(&self.rows, &stroke.extent.rows()) {
            let (runs, row) =
                (coverage.row(first_row + y - stroke.extent.rows().start), self.row(y));
            for (index, run) in runs.iter().enumerate() {
                let chunk = usize::from(run.chunk);
                if chunks.contains(&chunk) {
                    blend_chunk(row, chunk, stroke.color, run.shares.map(u32::from));
                }
                if run.after > 0 {
                    let next = runs.get(index + 1).map_or(chunks.end, |next| next.chunk.into());
                    blend_span(
                        row,
                        overlap(&(chunk + 1..next), &chunks),
                        stroke.color,
                        run.after.into(),
                    );
                }
            }
        }
    }

    #[inline(always)]
    pub fn sprite(&mut self, sprite: &Canvas, stroke: &Stroke) {
        let (chunks, opacity) =
            (overlap(&self.chunks, &stroke.extent.chunks()), share(stroke.opacity, FULL.into()));
        let skipped = (chunks.start - stroke.extent.chunks().start) * CHUNK;
        for y in overlap(&self.rows, &stroke.extent.rows()) {
            let source =
                &sprite.pixels()[(y - stroke.extent.rows().start) * sprite.width..][..sprite.width];
            let source = &source[skipped..(skipped + chunks.len() * CHUNK).min(sprite.width)];
            for (under, over) in self.row(y)[chunks.start * CHUNK..].iter_mut().zip(source) {
                let over = faded(u32::from_le_bytes(*over), opacity);
                // Dividing by exactly 255 keeps an opaque canvas opaque.
                let kept = |channels: u32| {
                    let product = channels * (255 - (over >> 24)) + HALVES;
                    (product + (product >> 8 & EVERY_OTHER)) >> 8 & EVERY_OTHER
                };
                let old = u32::from_le_bytes(*under);
                let kept =
                    (kept(old & EVERY_OTHER) | kept(old >> 8 & EVERY_OTHER) << 8).to_le_bytes();
                *under = std::array::from_fn(|channel| {
                    kept[channel].saturating_add(over.to_le_bytes()[channel])
                });
            }
        }
    }
}
