//! Draws areas and sprites into some rows of the canvas.
//!
//! A group that is clipped or faded is drawn straight on the canvas too. What was under it is saved as it
//! opens, and is mixed back in as it closes, which comes to the same as a layer of its own.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::blend::{Brush, FULL, Pixel, blend_span, change_chunk, laid, mixed, share, span};
use super::commands::{DrawCommand, Ink};
use super::coverage::{Rows, Run};
use super::sprite::Drawn;
use super::{CHUNK, Extent, overlap};

/// Only `chunks` of each row may be changed.
pub struct Band<'a, S: Simd> {
    pub simd: S,
    pub pixels: &'a mut [Pixel],
    pub width: usize,
    pub rows: Range<usize>,
    pub chunks: Range<usize>,
    /// What lay under each group that is open, in whole chunks.
    pub saved: &'a mut Vec<Pixel>,
}

/// How much of some chunks of a row an area covers.
enum Cover {
    Edge(usize, [u32; CHUNK]),
    Even(Range<usize>, u32),
}

/// Goes over all of `chunks`, from left to right.
#[inline(always)]
fn each_cover(runs: &[Run], chunks: &Range<usize>, mut draw: impl FnMut(Cover)) {
    let mut next = chunks.start;
    let mut even = 0;
    for run in runs.iter().take_while(|run| usize::from(run.chunk) < chunks.end) {
        let chunk = usize::from(run.chunk);
        if chunk >= next {
            if chunk > next {
                draw(Cover::Even(next..chunk, even));
            }
            draw(Cover::Edge(chunk, run.wide_shares()));
            next = chunk + 1;
        }
        even = run.after.into();
    }
    draw(Cover::Even(next..chunks.end, even));
}

impl<S: Simd> Band<'_, S> {
    #[inline(always)]
    pub fn row(&mut self, y: usize) -> &mut [Pixel] {
        &mut self.pixels[(y - self.rows.start) * self.width..][..self.width]
    }

    /// The chunks and rows that it has in common with an extent.
    #[inline(always)]
    pub fn part(&self, extent: &Extent) -> (Range<usize>, Range<usize>) {
        (overlap(&self.chunks, &extent.chunks()), overlap(&self.rows, &extent.rows()))
    }

    #[inline(always)]
    pub fn fill(&mut self, color: Pixel) {
        let chunks = self.chunks.clone();
        for y in self.rows.clone() {
            span(self.row(y), chunks.clone()).fill(color);
        }
    }

    #[inline(always)]
    pub fn area(&mut self, coverage: Rows, ink: &Ink, command: &DrawCommand) {
        let (chunks, rows) = self.part(&command.extent);
        let color = command.color;
        let runs = |y: usize| coverage.row(y - command.extent.rows().start);
        match ink {
            Ink::Flat => {
                let simd = self.simd;
                let brush = Brush::new(self.simd, color);
                for y in rows {
                    let runs = runs(y);
                    let row = self.row(y);
                    for (index, run) in runs.iter().enumerate() {
                        let chunk = usize::from(run.chunk);
                        if chunks.contains(&chunk) {
                            brush.paint(row, chunk, u32x8::load_array(simd, run.wide_shares()));
                        }
                        let next = runs.get(index + 1).map_or(chunks.end, |next| next.chunk.into());
                        if (run.after > 0) & (next > chunk + 1) {
                            blend_span(
                                span(row, overlap(&(chunk + 1..next), &chunks)),
                                color,
                                run.after.into(),
                            );
                        }
                    }
                }
            }
            Ink::Ramp(ramp) => {
                let shades = ramp.shades();
                for y in rows {
                    let row = self.row(y);
                    each_cover(
                        runs(y),
                        &chunks,
                        #[inline(always)]
                        |cover| {
                            let (chunks, shares, is_whole) = match cover {
                                Cover::Even(_, 0) => return,
                                Cover::Even(chunks, share) => {
                                    (chunks, [share; CHUNK], share == FULL && shades.is_opaque)
                                }
                                Cover::Edge(chunk, shares) => (chunk..chunk + 1, shares, false),
                            };
                            for chunk in chunks {
                                let colors = ramp.colors(shades, chunk * CHUNK, y);
                                match is_whole {
                                    true => change_chunk(row, chunk, |_, lane| colors[lane]),
                                    false => change_chunk(row, chunk, |under, lane| {
                                        laid(under, colors[lane], shares[lane])
                                    }),
                                }
                            }
                        },
                    );
                }
            }
            Ink::Group => self.close_with(
                &command.extent,
                #[inline(always)]
                |y, row, saved| {
                    each_cover(
                        runs(y),
                        &chunks,
                        #[inline(always)]
                        |cover| match cover {
                            Cover::Edge(chunk, shares) => {
                                let Some(saved) =
                                    saved[(chunk - chunks.start) * CHUNK..].first_chunk::<CHUNK>()
                                else {
                                    return;
                                };
                                change_chunk(row, chunk, |drawn, lane| {
                                    mixed(saved[lane], drawn, shares[lane])
                                });
                            }
                            Cover::Even(own, share) => restore(
                                &saved[(own.start - chunks.start) * CHUNK..],
                                span(row, own),
                                share,
                            ),
                        },
                    )
                },
            ),
        }
    }

    #[inline(always)]
    pub fn open(&mut self, extent: &Extent) {
        let (chunks, rows) = self.part(extent);
        for y in rows {
            let end = self.saved.len() + chunks.len() * CHUNK;
            let row = &mut self.pixels[(y - self.rows.start) * self.width..][..self.width];
            self.saved.extend_from_slice(span(row, chunks.clone()));
            self.saved.resize(end, [0; 4]);
        }
    }

    #[inline(always)]
    pub fn close(&mut self, command: &DrawCommand) {
        let (chunks, _) = self.part(&command.extent);
        let opacity = share(command.opacity, FULL as f32);
        self.close_with(
            &command.extent,
            #[inline(always)]
            |_, row, saved| restore(saved, span(row, chunks.clone()), opacity),
        );
    }

    /// `mix` gets each row, by its number, and what was saved of it.
    #[inline(always)]
    fn close_with(&mut self, extent: &Extent, mut mix: impl FnMut(usize, &mut [Pixel], &[Pixel])) {
        let (chunks, rows) = self.part(extent);
        let start = self.saved.len() - rows.len() * chunks.len() * CHUNK;
        for (y, saved) in rows.zip(self.saved[start..].chunks_exact(chunks.len() * CHUNK)) {
            mix(y, &mut self.pixels[(y - self.rows.start) * self.width..][..self.width], saved);
        }
        self.saved.truncate(start);
    }

    #[inline(always)]
    pub fn sprite(&mut self, sprite: &Drawn, command: &DrawCommand) {
        let (chunks, rows) = self.part(&command.extent);
        let opacity = share(command.opacity, FULL as f32);
        let skipped = (chunks.start - command.extent.chunks().start) * CHUNK;
        for y in rows {
            let (upper, lower, between) = sprite.rows_around(y - command.extent.rows().start);
            let pixels = span(self.row(y), chunks.clone()).iter_mut().zip(&upper[skipped..]);
            match (between, opacity) {
                (0, _) => pixels.for_each(|(under, over)| *under = laid(*under, *over, opacity)),
                (_, FULL) => pixels.zip(&lower[skipped..]).for_each(|((under, upper), lower)| {
                    *under = laid(*under, mixed(*upper, *lower, between), FULL)
                }),
                _ => pixels.zip(&lower[skipped..]).for_each(|((under, upper), lower)| {
                    *under = laid(*under, mixed(*upper, *lower, between), opacity)
                }),
            }
        }
    }
}

/// Leaves `share` of what was drawn.
#[inline(always)]
fn restore(saved: &[Pixel], drawn: &mut [Pixel], share: u32) {
    match share {
        FULL => {}
        0 => drawn.copy_from_slice(&saved[..drawn.len()]),
        _ => drawn
            .iter_mut()
            .zip(saved)
            .for_each(|(drawn, saved)| *drawn = mixed(*saved, *drawn, share)),
    }
}
