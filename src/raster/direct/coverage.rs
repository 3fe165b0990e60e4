//! How much of each pixel a polygon covers. Each edge adds its signed area to the cells that it
//! crosses, and summing along a row gives the coverage. Only chunks that an edge touched are summed.

use kurbo::Point;

use super::blend::{FULL, share};
use super::sketch::Area;
use super::{CHUNK, Extent};

/// A chunk that an edge crosses.
#[derive(Clone, Copy)]
pub struct Run {
    pub shares: [u16; CHUNK],
    pub chunk: u16,
    /// The share of every pixel from there to the next run.
    pub after: u16,
}

/// The runs of all the areas of one frame.
#[derive(Default)]
pub struct Coverage {
    runs: Vec<Run>,
    /// Where each row's runs start.
    rows: Vec<u32>,
    /// Both are all 0 between polygons.
    cells: Vec<f32>,
    touched: Vec<u8>,
}

/// The cells of one polygon's box.
struct Grid<'a> {
    cells: &'a mut [f32],
    touched: &'a mut [u8],
    /// In cells. It is a multiple of 8 chunks, so that a row's flags are whole words.
    stride: usize,
    width: f32,
    height: f32,
}

impl Coverage {
    pub fn clear(&mut self) {
        self.runs.clear();
        self.rows.clear();
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> &[Run] {
        &self.runs[self.rows[index] as usize..self.rows[index + 1] as usize]
    }

    /// Gives the index of its first row.
    #[inline(always)]
    pub fn add(&mut self, area: &Area, extent: &Extent, opacity: f32) -> u32 {
        let (chunks, height) = (extent.chunks.len(), extent.rows.len());
        let stride = (chunks + 1).next_multiple_of(8) * CHUNK;
        if self.cells.len() < stride * height {
            (self.cells, self.touched) =
                (vec![0.0; stride * height], vec![0; stride * height / CHUNK]);
        }
        let mut grid = Grid {
            cells: &mut self.cells,
            touched: &mut self.touched,
            stride,
            width: (chunks * CHUNK) as f32,
            height: height as f32,
        };
        let to_grid = area.transform.then_translate(
            (-f64::from(extent.chunks.start) * CHUNK as f64, -f64::from(extent.rows.start)).into(),
        );
        let placed = |point: Point| [(to_grid * point).x as f32, (to_grid * point).y as f32];
        for contour in area.polygon.contours() {
            let mut from = placed(contour[0]);
            for &point in &contour[1..] {
                let to = placed(point);
                grid.edge(from, to);
                from = to;
            }
        }

        let (first_row, even_odd, scale) =
            (self.rows.len() as u32, area.even_odd, opacity * f32::from(FULL));
        let rows =
            self.cells.chunks_exact_mut(stride).zip(self.touched.chunks_exact_mut(stride / CHUNK));
        for (cells, touched) in rows.take(height) {
            self.rows.push(self.runs.len() as u32);
            let (cells, mut sum) = (cells.as_chunks_mut::<CHUNK>().0, 0.0);
            for (word, flags) in touched.as_chunks_mut::<8>().0.iter_mut().enumerate() {
                let mut left = u64::from_le_bytes(std::mem::take(flags));
                while left != 0 {
                    let chunk = word * 8 + left.trailing_zeros() as usize / 8;
                    left &= left - 1;
                    let mut windings = std::mem::take(&mut cells[chunk]);
                    for winding in &mut windings {
                        sum += *winding;
                        *winding = sum;
                    }
                    let mut shares = [0; CHUNK];
                    for lane in 0..CHUNK {
                        shares[lane] = share(covered(windings[lane], even_odd), scale) as u16;
                    }
                    self.runs.push(Run {
                        shares,
                        chunk: (extent.chunks.start as usize + chunk) as u16,
                        after: shares[CHUNK - 1],
                    });
                }
            }
        }
        self.rows.push(self.runs.len() as u32);
        first_row
    }
}

#[inline(always)]
fn covered(winding: f32, even_odd: bool) -> f32 {
    if even_odd { winding - 2.0 * (0.5 * winding + 0.5).floor() } else { winding }.abs()
}

impl Grid<'_> {
    #[inline(always)]
    fn edge(&mut self, from: [f32; 2], to: [f32; 2]) {
        let (top, bottom, sign) = if from[1] < to[1] { (from, to, 1.0) } else { (to, from, -1.0) };
        let is_across = |x: f32| x >= 0.0 && x <= self.width;
        if top[1] >= 0.0 && bottom[1] <= self.height && is_across(top[0]) && is_across(bottom[0]) {
            self.inner_edge(top, bottom, sign);
        } else {
            self.clipped_edge(top, bottom, sign);
        }
    }

    /// What lies beside the grid is pressed flat against its side, where it winds the same.
    #[inline(never)]
    fn clipped_edge(&mut self, top: [f32; 2], bottom: [f32; 2], sign: f32) {
        let (first, last) = (top[1].max(0.0), bottom[1].min(self.height));
        if first >= last {
            return;
        }
        let (slope, width) = ((bottom[0] - top[0]) / (bottom[1] - top[1]), self.width);
        let crossing = |x: f32| (top[1] + (x - top[0]) / slope).max(first).min(last);
        let at = |y: f32| [(top[0] + (y - top[1]) * slope).max(0.0).min(width), y];
        let (left, right) = (crossing(0.0), crossing(width));
        for heights in [first, left.min(right), left.max(right), last].windows(2) {
            self.inner_edge(at(heights[0]), at(heights[1]), sign);
        }
    }

    #[inline(always)]
    fn inner_edge(&mut self, [mut x, mut y]: [f32; 2], [last_x, last_y]: [f32; 2], sign: f32) {
        let (slope, mut row) = ((last_x - x) / (last_y - y), y as i32 as usize);
        let (first_x, first_y, mut row_end) = (x, y, row as i32 as f32 + 1.0);
        while y < last_y {
            let (next_x, next_y) = if row_end < last_y {
                (first_x + (row_end - first_y) * slope, row_end)
            } else {
                (last_x, last_y)
            };
            let (left, right) = if x < next_x { (x, next_x) } else { (next_x, x) };
            self.cross_row(row * self.stride, left, right, (next_y - y) * sign);
            (x, y, row, row_end) = (next_x, next_y, row + 1, row_end + 1.0);
        }
    }

    /// An edge that goes from `left` to `right` while it goes down by `height`, within one row.
    #[inline(always)]
    fn cross_row(&mut self, row_start: usize, left: f32, right: f32, height: f32) {
        let (first, last) = (left as i32, right as i32);
        let (mut at, mut column) = (row_start + first as usize, first as f32);
        if first == last {
            return self.add(at, height, 0.5 * (left + right) - column);
        }
        let (per_column, mut x) = (height / (right - left), left);
        for _ in first..last {
            self.add(at, (column + 1.0 - x) * per_column, 0.5 * (x - column + 1.0));
            (at, column, x) = (at + 1, column + 1.0, column + 1.0);
        }
        self.add(at, (right - x) * per_column, 0.5 * (right - x));
    }

    /// `middle` is how far into the cell the edge is, on average.
    #[inline(always)]
    fn add(&mut self, at: usize, height: f32, middle: f32) {
        if let Some([cell, next]) = self.cells.get_mut(at..at + 2) {
            *cell += height - height * middle;
            *next += height * middle;
            self.touched[at / CHUNK] = 1;
            self.touched[(at + 1) / CHUNK] = 1;
        }
    }
}
