//! Draws areas and sprites into some rows of the canvas.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::blend::{Brush, FULL, Pixel, change_chunk, laid, mixed, share, span};
use super::commands::{Area, DrawCommand, Ink};
use super::coverage::{Cover, Coverage, Fill, each_cover};
use super::edges::{Border, STRIP, strips_of};
use super::sprite::Drawn;
use super::{CHUNK, Extent, overlap};

/// Only `chunks` of each row may be changed.
pub struct Band<'a, S: Simd> {
    pub simd: S,
    pub pixels: &'a mut [Pixel],
    pub width: usize,
    pub rows: Range<usize>,
    pub chunks: Range<usize>,
    pub scratch: &'a mut Scratch,
}

/// One thread's working memory.
#[derive(Default)]
pub struct Scratch {
    /// What lay under each group that is open, in whole chunks.
    pub saved: Vec<Pixel>,
    /// The coverage of a text's letters.
    pub sums: Vec<u8>,
    pub coverage: Coverage,
    /// Some of a row of a gradient or an image.
    colors: Vec<[Pixel; CHUNK]>,
}

impl<S: Simd> Band<'_, S> {
    /// Has `draw`, with all that is inlined into it, compiled by itself for each kind of processor.
    /// That keeps functions small enough to build quickly.
    #[inline(never)]
    pub fn apart(&mut self, draw: impl FnOnce(&mut Self)) {
        self.simd.vectorize(
            #[inline(always)]
            || draw(self),
        )
    }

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
        let (first, rest) = self.pixels.split_at_mut(self.width);
        let first = span(first, self.chunks.clone());
        first.fill(color);
        // Copying takes a tenth off the drawing of `swarm`, against filling each row.
        for row in rest.chunks_exact_mut(self.width) {
            span(row, self.chunks.clone()).copy_from_slice(first);
        }
    }

    pub fn area(&mut self, border: Border, area: &Area, command: &DrawCommand) {
        let simd = self.simd;
        let extent = &command.extent;
        let fill =
            &Fill { chunks: extent.chunks(), even_odd: area.even_odd, opacity: command.opacity };
        match &area.ink {
            Ink::Flat => self.apart(
                #[inline(always)]
                |band| band.flat(border, fill, command),
            ),
            Ink::Ramp(ramp) => {
                let shades = ramp.shades();
                self.shaded(
                    border,
                    fill,
                    extent,
                    shades.is_opaque,
                    #[inline(always)]
                    |chunks, y, colors| {
                        for (chunk, colors) in chunks.zip(colors) {
                            *colors = ramp.colors(shades, chunk * CHUNK, y);
                        }
                    },
                )
            }
            Ink::Texture(texture) => self.shaded(
                border,
                fill,
                extent,
                texture.is_opaque(),
                #[inline(always)]
                |chunks, y, colors| texture.shade(simd, extent, chunks, y, colors),
            ),
            Ink::Group => self.clip(border, fill, extent),
        }
    }

    #[inline(always)]
    fn flat(&mut self, border: Border, fill: &Fill, command: &DrawCommand) {
        let (chunks, rows) = self.part(&command.extent);
        let simd = self.simd;
        let width = self.width;
        let brush = Brush::new(simd, command);
        for (strip, rows) in strips_of(rows) {
            let tiles = self.scratch.coverage.tiles(simd, border.in_strip(strip), fill);
            let pixels = &mut self.pixels[(strip * STRIP - self.rows.start) * width..];
            let row = |y: usize| y % STRIP * width..(y % STRIP + 1) * width;
            for (index, tile) in tiles.iter().enumerate() {
                let left = tile.chunk * CHUNK;
                match pixels.get_mut(left..left + (STRIP - 1) * width + CHUNK) {
                    _ if !chunks.contains(&tile.chunk) => {}
                    // Rows outside the extent have no share.
                    Some(mut rest) if left + CHUNK <= width => {
                        for pair in 0..STRIP / 2 {
                            let (upper, lower) = rest.split_at_mut(width);
                            let (lower, below) = lower.split_at_mut(width.min(lower.len()));
                            if let Some(both) = upper.first_chunk_mut().zip(lower.first_chunk_mut())
                            {
                                brush.paint_pair(both.into(), tile.pair(simd, pair));
                            }
                            rest = below;
                        }
                    }
                    _ => {
                        for y in rows.clone() {
                            brush.paint(&mut pixels[row(y)], tile.chunk, tile.shares(simd, y));
                        }
                    }
                }
                let next = tiles.get(index + 1).map_or(chunks.end, |next| next.chunk);
                if (tile.after != [0; STRIP]) & (next > tile.chunk + 1) {
                    let inside = overlap(&(tile.chunk + 1..next), &chunks);
                    for y in rows.clone() {
                        let inside = span(&mut pixels[row(y)], inside.clone());
                        brush.paint_span(inside, tile.after[y % STRIP].into());
                    }
                }
            }
        }
    }

    /// `shade` gives the colours of some chunks of a row.
    fn shaded(
        &mut self,
        border: Border,
        fill: &Fill,
        extent: &Extent,
        is_opaque: bool,
        shade: impl Fn(Range<usize>, usize, &mut [[Pixel; CHUNK]]),
    ) {
        let (chunks, rows) = self.part(extent);
        let Scratch { colors, coverage, .. } = &mut *self.scratch;
        colors.resize(colors.len().max(chunks.len()), Default::default());
        for (strip, rows) in strips_of(rows) {
            let tiles = coverage.tiles(self.simd, border.in_strip(strip), fill);
            for y in rows {
                let row = &mut self.pixels[(y - self.rows.start) * self.width..][..self.width];
                each_cover(tiles, y, &chunks, |cover| {
                    if !matches!(cover, Cover::Even(_, 0)) {
                        let pixels = span(row, cover.chunks());
                        self.simd.vectorize(
                            #[inline(always)]
                            || lay_shades(pixels, (cover, y), is_opaque, colors, &shade),
                        )
                    }
                });
            }
        }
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

/// `pixels` are those of the cover, in row `y`.
#[inline(always)]
fn lay_shades(
    pixels: &mut [Pixel],
    (cover, y): (Cover, usize),
    is_opaque: bool,
    colors: &mut [[Pixel; CHUNK]],
    shade: &impl Fn(Range<usize>, usize, &mut [[Pixel; CHUNK]]),
) {
    let replaces =
        is_opaque && matches!(cover, Cover::Even(_, FULL)) && pixels.len().is_multiple_of(CHUNK);
    let target = if replaces { pixels.as_chunks_mut().0 } else { &mut *colors };
    shade(cover.chunks(), y, target);
    let colors = colors.as_flattened();
    match cover {
        _ if replaces => {}
        Cover::Even(_, share) if is_opaque => {
            for (under, over) in pixels.iter_mut().zip(colors) {
                *under = mixed(*under, *over, share);
            }
        }
        Cover::Even(_, share) => {
            for (under, over) in pixels.iter_mut().zip(colors) {
                *under = laid(*under, *over, share);
            }
        }
        Cover::Edge(_, shares) => {
            let colors = &colors[..CHUNK];
            change_chunk(pixels, 0, |under, lane| laid(under, colors[lane], shares[lane]))
        }
    }
}
