//! How much of each pixel a polygon covers. Where an edge crosses a chunk, the area to its right is
//! worked out for all the chunk's pixels at once, and the chunks after that get its whole height.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

use super::blend::{FULL, LANES, at_least, at_most, share, shares};
use super::commands::Area;
use super::{CHUNK, Extent};

/// An edge counts as leaning this much at least, so that nothing is divided by 0.
const LEAST_SLOPE: f32 = 1.0 / 256.0;

/// A chunk that an edge crosses.
#[derive(Clone, Copy)]
pub struct Run {
    pub shares: [u16; CHUNK],
    pub chunk: u16,
    /// The share of every pixel from there to the next run.
    pub after: u16,
}

/// The runs of all the areas that one thread has prepared for a frame.
#[derive(Default)]
pub struct Coverage {
    runs: Vec<Run>,
    /// Where each row's runs start.
    rows: Vec<u32>,
    /// Where each area's rows start.
    areas: Vec<u32>,
    /// These three are all 0 between polygons.
    cells: Vec<Cell>,
    /// What the edges in each cell add to the winding of all pixels after it.
    onward: Vec<f32>,
    touched: Vec<u64>,
    points: Vec<[f32; 2]>,
}

/// What the edges add to the winding of a chunk's pixels.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Cell([f32; CHUNK]);

/// The runs of one area.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    runs: &'a [Run],
    starts: &'a [u32],
}

/// The cells of one polygon's box, column by column, so that an edge's cells are close in memory.
struct Grid<'a, S: Simd> {
    simd: S,
    cells: &'a mut [Cell],
    onward: &'a mut [f32],
    /// A bit for each cell. A row has `words` of these.
    touched: &'a mut [u64],
    words: usize,
    /// It lies beyond the box, for edges on the right side of that.
    last_column: usize,
    /// The cells in a column.
    stride: usize,
    width: f32,
    height: f32,
}

impl Run {
    #[inline(always)]
    pub fn wide_shares(&self) -> [u32; CHUNK] {
        let mut wide = [0; CHUNK];
        for (wide, narrow) in wide.iter_mut().zip(self.shares) {
            *wide = narrow.into();
        }
        wide
    }
}

impl<'a> Rows<'a> {
    #[inline(always)]
    pub fn row(self, index: usize) -> &'a [Run] {
        &self.runs[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}

impl Coverage {
    pub fn clear(&mut self) {
        self.runs.clear();
        self.rows.clear();
        self.areas.clear();
    }

    /// Of the area at this place among those that were begun.
    #[inline(always)]
    pub fn rows(&self, place: usize) -> Rows<'_> {
        Rows { runs: &self.runs, starts: &self.rows[self.areas[place] as usize..] }
    }

    pub fn begin(&mut self) {
        self.areas.push(self.rows.len() as u32);
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, area: &Area, extent: &Extent, opacity: f32) {
        let last_column = extent.chunks.len();
        let rows = extent.rows.len();
        // A spare row takes what rounding carries past the last.
        let stride = rows + 1;
        let words = (last_column + 1).div_ceil(64);
        let count = stride * (last_column + 1);
        self.cells.resize(self.cells.len().max(count), Cell::default());
        self.onward.resize(self.cells.len(), 0.0);
        self.touched.resize(self.touched.len().max(words * stride), 0);
        let cells = &mut self.cells[..count];
        let onward = &mut self.onward[..count];
        let touched = &mut self.touched[..];
        let width = (last_column * CHUNK) as f32;
        let height = rows as f32;
        let mut grid =
            Grid { simd, cells, onward, touched, words, last_column, stride, width, height };
        let origin =
            (-f64::from(extent.chunks.start) * CHUNK as f64, -f64::from(extent.rows.start));
        let to_grid = area.transform.then_translate(origin.into());
        for contour in area.polygon.contours() {
            self.points.resize(contour.len(), [0.0; 2]);
            for (placed, point) in self.points.iter_mut().zip(contour) {
                let point = to_grid * *point;
                *placed = [point.x as f32, point.y as f32];
            }
            for index in 1..self.points.len() {
                grid.edge(self.points[index - 1], self.points[index]);
            }
        }
        let scale = opacity * FULL as f32;
        for (row, touched) in grid.touched.chunks_exact_mut(words).take(rows).enumerate() {
            self.rows.push(self.runs.len() as u32);
            let mut winding = 0.0;
            for (word, flags) in touched.iter_mut().enumerate() {
                let mut left = std::mem::take(flags);
                while left != 0 {
                    let chunk = word * 64 + left.trailing_zeros() as usize;
                    left &= left - 1;
                    let Cell(own) = std::mem::take(&mut grid.cells[chunk * stride + row]);
                    let onward = std::mem::take(&mut grid.onward[chunk * stride + row]);
                    let mut windings = f32x8::load_array(simd, own) + winding;
                    let mut after = winding + onward;
                    winding = after;
                    if area.even_odd {
                        windings -= (windings * 0.5 + 0.5).floor() * 2.0;
                        after -= (after * 0.5 + 0.5).floor() * 2.0;
                    }
                    self.runs.push(Run {
                        shares: narrowed(shares(windings.abs(), scale)),
                        chunk: (extent.chunks.start as usize + chunk) as u16,
                        after: share(after.abs(), scale) as u16,
                    });
                }
            }
        }
        self.rows.push(self.runs.len() as u32);
    }
}

#[inline(always)]
fn narrowed<S: Simd>(shares: u32x8<S>) -> [u16; CHUNK] {
    let (low, high) = shares.split();
    *low.relaxed_narrow(high)
}

impl<S: Simd> Grid<'_, S> {
    #[inline(always)]
    fn edge(&mut self, from: [f32; 2], to: [f32; 2]) {
        let (top, bottom, sign) = if from[1] < to[1] { (from, to, 1.0) } else { (to, from, -1.0) };
        let first = at_least(top[1], 0.0);
        let last = at_most(bottom[1], self.height);
        if first.partial_cmp(&last) != Some(std::cmp::Ordering::Less) {
            return;
        }
        let slope = (bottom[0] - top[0]) / (bottom[1] - top[1]);
        let width = self.width;
        let x_at = |y: f32| top[0] + (y - top[1]) * slope;
        if at_most(top[0], bottom[0]) >= 0.0 && at_least(top[0], bottom[0]) <= width {
            return self.inner_edge(x_at(first), first, last, slope, sign);
        }
        // What lies beside the grid is pressed flat against its side, where it winds the same.
        let crossing = |x: f32| (top[1] + (x - top[0]) / slope).max(first).min(last);
        let left = crossing(0.0);
        let right = crossing(width);
        let heights = [first, left.min(right), left.max(right), last];
        for piece in 0..3 {
            let from = heights[piece];
            let to = heights[piece + 1];
            let start = x_at(from).max(0.0).min(width);
            let end = x_at(to).max(0.0).min(width);
            if from < to {
                self.inner_edge(start, from, to, (end - start) / (to - from), sign);
            }
        }
    }

    #[inline(always)]
    fn inner_edge(&mut self, first_x: f32, first_y: f32, last_y: f32, slope: f32, sign: f32) {
        let lean = at_least(slope.abs(), LEAST_SLOPE);
        let weight = sign / lean;
        let (mut row, row_top) = whole_part(first_y);
        let mut y = first_y;
        let mut row_bottom = row_top + 1.0;
        // The edge's left end in a row is a weighted sum of where it enters and leaves that.
        let of_top = 0.5 * (slope + lean);
        let of_bottom = 0.5 * (slope - lean);
        loop {
            let next_y = at_most(row_bottom, last_y);
            let left = first_x + (y - first_y) * of_top + (next_y - first_y) * of_bottom;
            let left = at_most(at_least(left, 0.0), self.width);
            let height = next_y - y;
            let (mut chunk, chunks) = whole_part(left / CHUNK as f32);
            let length = height * lean;
            // From the edge's left end to the right side of the chunk's first pixel.
            let mut distance = chunks * CHUNK as f32 + 1.0 - left;
            let mut passed = 0.0;
            loop {
                let distances = f32x8::load_array(self.simd, LANES) + distance;
                let own = (swept(distances) - swept(distances - length)) * weight - passed;
                let index = chunk * self.stride + row;
                let Cell(cell) = &mut self.cells[index];
                let onward = &mut self.onward[index];
                (f32x8::load_array(self.simd, *cell) + own).store_array(cell);
                self.touched[row * self.words + chunk / 64] |= 1 << (chunk % 64);
                let reach = distance + (CHUNK - 1) as f32;
                if reach >= length || chunk == self.last_column {
                    *onward += height * sign - passed;
                    break;
                }
                *onward += reach * weight - passed;
                chunk += 1;
                distance = reach + 1.0;
                passed = reach * weight;
            }
            if row_bottom >= last_y {
                break;
            }
            row += 1;
            y = row_bottom;
            row_bottom += 1.0;
        }
    }
}

/// Rounds down, and a whole number perhaps to the one below. It is for numbers from 0 to 65,535, and
/// much quicker than `as`, which must saturate.
#[inline(always)]
fn whole_part(number: f32) -> (usize, f32) {
    /// An `f32` this large has no room for a fraction.
    const SHIFT: f32 = (3 << 22) as f32;
    let shifted = number - 0.5 + SHIFT;
    (usize::from(shifted.to_bits() as u16), shifted - SHIFT)
}

/// The integral, up to each distance, of how much of a pixel lies to the right of a point that far left of its right side.
#[inline(always)]
fn swept<S: Simd>(distances: f32x8<S>) -> f32x8<S> {
    let inside = distances.max(0.0).min(1.0);
    inside * (distances - inside * 0.5)
}
