//! How much of each pixel of a strip a polygon covers, in tiles of 8 × 8 pixels where an edge crosses.
//!
//! An edge is followed column by column, for all the rows at once. Each column gets how much more of it
//! lies to the right of the edge than of the one before, so the sum along a row is the winding.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, u8x32, u16x8, u16x16, u32x8, u32x16};

use super::CHUNK;
use super::blend::{FULL, LANES, at_least, at_most, shares, whole_part};
use super::edges::{Edge, STRIP};

/// An edge counts as leaning this much at least, so that nothing is divided by 0.
const LEAST_SLOPE: f32 = 1.0 / 256.0;
/// Flags are looked through so many at a time.
const FLAGS: usize = 32;

/// A chunk of each row of a strip.
#[derive(Clone, Copy)]
pub struct Tile {
    shares: [[u16; CHUNK]; STRIP],
    /// In each row, the share of its last pixel, and of every pixel from there to the next tile.
    pub after: [u16; STRIP],
    pub chunk: usize,
}

/// Working memory.
#[derive(Default)]
pub struct Coverage {
    tiles: Vec<Tile>,
    /// These two are all 0 between strips. There is a flag for each tile.
    columns: Vec<Column>,
    touched: Vec<u8>,
}

/// What the edges add to the winding, from one pixel to the next, in each row.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Column([f32; STRIP]);

/// How an area's edges are turned into shares.
pub struct Fill {
    /// Those of its extent.
    pub chunks: Range<usize>,
    pub even_odd: bool,
    pub opacity: f32,
}

/// How much of some chunks of a row an area covers.
pub enum Cover {
    Edge(usize, [u32; CHUNK]),
    Even(Range<usize>, u32),
}

impl Tile {
    /// Of the canvas's row `y`.
    #[inline(always)]
    pub fn shares<S: Simd>(&self, simd: S, y: usize) -> u32x8<S> {
        let (low, high) = u16x8::load_array(simd, self.shares[y % STRIP]).widen();
        low.combine(high)
    }

    /// Of the strip's rows `2 * pair` and the next.
    #[inline(always)]
    pub fn pair<S: Simd>(&self, simd: S, pair: usize) -> u32x16<S> {
        let (low, high) =
            u16x16::from_slice(simd, self.shares[2 * pair..][..2].as_flattened()).widen();
        low.combine(high)
    }
}

/// Goes over all of `chunks` of the canvas's row `y`, from left to right.
#[inline(always)]
pub fn each_cover(tiles: &[Tile], y: usize, chunks: &Range<usize>, mut draw: impl FnMut(Cover)) {
    let mut next = chunks.start;
    let mut even = 0;
    for tile in tiles.iter().take_while(|tile| tile.chunk < chunks.end) {
        let shares = tile.shares[y % STRIP];
        if tile.chunk >= next && shares != [even; CHUNK] {
            if tile.chunk > next {
                draw(Cover::Even(next..tile.chunk, even.into()));
            }
            draw(Cover::Edge(tile.chunk, shares.map(u32::from)));
            next = tile.chunk + 1;
        }
        even = tile.after[y % STRIP];
    }
    if next < chunks.end {
        draw(Cover::Even(next..chunks.end, even.into()));
    }
}

impl Cover {
    #[inline(always)]
    pub fn chunks(&self) -> Range<usize> {
        match self {
            Cover::Edge(chunk, _) => *chunk..chunk + 1,
            Cover::Even(chunks, _) => chunks.clone(),
        }
    }
}

impl Coverage {
    /// From left to right. The last may lie just past the extent.
    #[inline(never)]
    pub fn tiles<S: Simd>(&mut self, simd: S, edges: &[Edge], fill: &Fill) -> &[Tile] {
        self.tiles.clear();
        let flags = (fill.chunks.len() + 1).next_multiple_of(FLAGS);
        if self.touched.len() < flags {
            self.touched.resize(flags, 0);
            self.columns.resize(flags * CHUNK, Column::default());
        }
        let Coverage { tiles, columns, touched } = self;
        let (columns, touched) = (&mut columns[..], &mut touched[..flags]);
        simd.vectorize(
            #[inline(always)]
            || {
                for edge in edges {
                    add(simd, edge, columns, touched);
                }
                add_up(simd, columns, touched, fill, tiles);
            },
        );
        &self.tiles
    }

    pub fn last_tiles(&self) -> &[Tile] {
        &self.tiles
    }
}

#[inline(always)]
fn add<S: Simd>(simd: S, edge: &Edge, columns: &mut [Column], touched: &mut [u8]) {
    let &Edge { top, x_at_top, x_at_bottom, height } = edge;
    let left = at_most(x_at_top, x_at_bottom);
    let right = at_least(x_at_top, x_at_bottom);
    let (first, left_side) = whole_part(left);
    let (last, _) = whole_part(right);
    let down = at_least(height.abs(), 1e-9);
    let slope = (right - left) / down;
    let lean = at_least(slope, LEAST_SLOPE);
    // From the edge's left end to the side of each row that is nearer to that.
    let rows = f32x8::load_array(simd, LANES) - top;
    let rows = if x_at_top <= x_at_bottom { rows } else { -rows + (down - 1.0) };
    let nearer = rows.max(0.0).min(down);
    let further = (rows + 1.0).max(0.0).min(down);
    // From where it enters and leaves each row to the right side of the column.
    let from_entry = -nearer * slope + (left_side + 1.0 - left);
    let mut distances = from_entry.combine(from_entry - (further - nearer) * lean);
    let weight = down.copysign(height) / at_least(right - left, LEAST_SLOPE * down);
    let mut passed = f32x8::splat(simd, 0.0);
    let Some((Column(after), crossed)) = columns[first..last + 2].split_last_mut() else { return };
    for Column(column) in crossed {
        let (entered, exited) = swept(distances).split();
        let covered = (entered - exited) * weight;
        (f32x8::load_array(simd, *column) + (covered - passed)).store_array(column);
        passed = covered;
        distances += 1.0;
    }
    let rest = (further - nearer) * 1f32.copysign(height) - passed;
    (f32x8::load_array(simd, *after) + rest).store_array(after);
    let tiles = first / CHUNK..(last + 1) / CHUNK;
    touched[tiles.start] = 1;
    touched[tiles.end] = 1;
    touched[(tiles.start + tiles.end) / 2] = 1;
    if tiles.len() > 2 {
        touched[tiles].fill(1);
    }
}

#[inline(always)]
fn add_up<S: Simd>(
    simd: S,
    columns: &mut [Column],
    touched: &mut [u8],
    fill: &Fill,
    tiles: &mut Vec<Tile>,
) {
    let scale = fill.opacity * FULL as f32;
    let columns = columns.as_chunks_mut::<CHUNK>().0;
    let mut windings = f32x8::splat(simd, 0.0);
    for (word, flags) in touched.as_chunks_mut::<FLAGS>().0.iter_mut().enumerate() {
        let mut left = u8x32::load_array(simd, std::mem::take(flags)).simd_eq(1).to_bitmask();
        while left != 0 {
            let chunk = word * FLAGS + left.trailing_zeros() as usize;
            left &= left - 1;
            let mut own = [u32x8::splat(simd, 0); CHUNK];
            for (own, column) in own.iter_mut().zip(&mut columns[chunk]) {
                windings += f32x8::load_array(simd, std::mem::take(column).0);
                let covered = match fill.even_odd {
                    true => windings - (windings * 0.5 + 0.5).floor() * 2.0,
                    false => windings,
                };
                *own = shares(covered.abs(), scale);
            }
            let (low, high) = own[CHUNK - 1].split();
            let after = *low.relaxed_narrow(high);
            tiles.push(Tile { shares: as_rows(own), after, chunk: fill.chunks.start + chunk });
        }
    }
}

#[inline(always)]
fn as_rows<S: Simd>([a, b, c, d, e, f, g, h]: [u32x8<S>; CHUNK]) -> [[u16; CHUNK]; STRIP] {
    let (upper_even, lower_even) = (a | b << 16).interleave(e | f << 16);
    let (upper_odd, lower_odd) = (c | d << 16).interleave(g | h << 16);
    let (first, second) = upper_even.interleave(upper_odd);
    let (third, fourth) = lower_even.interleave(lower_odd);
    bytemuck::cast([*first, *second, *third, *fourth])
}

/// The integral, up to each distance, of how much of a pixel lies to the right of a point that far left of its right side.
#[inline(always)]
fn swept<S: Simd>(distances: f32x16<S>) -> f32x16<S> {
    let inside = distances.max(0.0).min(1.0);
    inside * (distances - inside * 0.5)
}
