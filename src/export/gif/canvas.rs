//! What a viewer of the GIF sees, and the patch that takes it to the next frame.

use std::ops::Range;

use super::nearest::Nearest;
use super::palette::{self, Census, Rgb, distance};
use crate::base::threads::side_by_side;
use crate::export::changed_box;

/// Opaque, or all 0.
pub type Pixel = [u8; 4];
/// Columns and rows.
pub type Area = (Range<usize>, Range<usize>);

pub const CLEAR: Pixel = [0; 4];
/// A patch with more colours is like a photo, whose palette is as good if it comes from a sample.
const MOST_COUNTED_COLORS: usize = 1 << 14;
const SAMPLES: usize = 1 << 16;
/// Fewer are not worth a thread.
const PIXELS_FOR_A_THREAD: usize = 1 << 16;

pub struct Canvas {
    width: usize,
    height: usize,
    most_colors: usize,
    threads: usize,
    /// The scene as it was last written, and what a viewer shows for it.
    wanted: Vec<Pixel>,
    shown: Vec<Pixel>,
}

pub struct Patch {
    pub area: Area,
    pub colors: Vec<Rgb>,
    /// One past the last colour leaves a pixel as it is.
    pub indexes: Vec<u8>,
}

fn rgb([red, green, blue, _]: Pixel) -> Rgb {
    [red, green, blue]
}

impl Canvas {
    pub fn new((width, height): (usize, usize), most_colors: usize, threads: usize) -> Canvas {
        let clear = vec![CLEAR; width * height];
        Canvas { width, height, most_colors, threads, wanted: clear.clone(), shown: clear }
    }

    pub fn shows(&self, pixels: &[Pixel]) -> bool {
        pixels == self.wanted
    }

    pub fn whole(&self) -> Area {
        (0..self.width, 0..self.height)
    }

    pub fn changed_by(&self, pixels: &[Pixel]) -> Option<Area> {
        changed_box(self.width, self.height, |index| pixels[index] != self.wanted[index])
    }

    /// Around what is drawn now, and clear in `pixels`.
    pub fn cleared_by(&self, pixels: &[Pixel]) -> Option<Area> {
        let is_cleared = |index: usize| pixels[index] == CLEAR && self.wanted[index] != CLEAR;
        has_clear(pixels).then(|| changed_box(self.width, self.height, is_cleared))?
    }

    /// Around what is drawn, if anything is not.
    pub fn drawn_part(&self) -> Option<Area> {
        let is_drawn = |index: usize| self.wanted[index] != CLEAR;
        has_clear(&self.wanted).then(|| changed_box(self.width, self.height, is_drawn))?
    }

    /// GIF can only erase a frame's whole area, so that of `last` grows to take in `area`.
    pub fn erase(&mut self, last: &mut Patch, area: Area) {
        let join = |a: &Range<usize>, b: &Range<usize>| a.start.min(b.start)..a.end.max(b.end);
        let (columns, rows) = (join(&last.area.0, &area.0), join(&last.area.1, &area.1));
        let mut indexes = vec![last.colors.len() as u8; columns.len() * rows.len()];
        for (y, old) in last.area.1.clone().zip(last.indexes.chunks_exact(last.area.0.len())) {
            let start = (y - rows.start) * columns.len() + last.area.0.start - columns.start;
            indexes[start..][..old.len()].copy_from_slice(old);
        }
        for y in rows.clone() {
            self.wanted[y * self.width..][columns.clone()].fill(CLEAR);
            self.shown[y * self.width..][columns.clone()].fill(CLEAR);
        }
        last.indexes = indexes;
        last.area = (columns, rows);
    }

    pub fn patch(&mut self, pixels: &[Pixel], area: Area) -> Patch {
        let (columns, rows) = area.clone();
        let width = self.width;
        let count = columns.len() * rows.len();
        let threads = (count / PIXELS_FOR_A_THREAD).clamp(1, self.threads);
        let each = rows.len().div_ceil(threads);
        let census = |every: usize, most: usize| {
            let parts = rows.clone().step_by(each).map(|top| top..rows.end.min(top + each));
            let count = |rows| self.census(pixels, (columns.clone(), rows), every, most);
            let parts: Option<Vec<Census>> = side_by_side(parts, count).into_iter().collect();
            parts?.into_iter().reduce(Census::joined).filter(|all| all.color_count() <= most)
        };
        let census = census(1, MOST_COUNTED_COLORS).or_else(|| {
            let changed = pixels.iter().zip(&self.wanted).filter(|(new, old)| new != old).count();
            let sample = census(changed / SAMPLES + 1, usize::MAX);
            sample.filter(|it| it.color_count() > 0).or_else(|| census(1, usize::MAX))
        });
        let colors = palette::choose(&census.unwrap_or_default(), self.most_colors);
        let nearest = Nearest::among(&colors, count);
        let mut indexes = vec![colors.len() as u8; count];
        let own = rows.start * width..rows.end * width;
        let parts = (pixels[own.clone()].chunks(each * width))
            .zip(self.wanted[own.clone()].chunks_mut(each * width))
            .zip(self.shown[own].chunks_mut(each * width))
            .zip(indexes.chunks_mut(each * columns.len()));
        side_by_side(parts, |(((pixels, wanted), shown), indexes)| {
            let mut last = (CLEAR, (0, 0));
            for (y, indexes) in indexes.chunks_exact_mut(columns.len()).enumerate() {
                for (at, index) in (y * width + columns.start..).zip(indexes) {
                    let pixel = pixels[at];
                    if std::mem::replace(&mut wanted[at], pixel) == pixel {
                        continue;
                    }
                    if last.0 != pixel {
                        last = (pixel, nearest.to(rgb(pixel)));
                    }
                    let (miss, best) = last.1;
                    // Writing what is hardly nearer would make a photo's file a sixth larger.
                    if shown[at] == CLEAR || distance(rgb(shown[at]), rgb(pixel)) > miss + miss / 5
                    {
                        let [red, green, blue] = colors[usize::from(best)];
                        shown[at] = [red, green, blue, 255];
                        *index = best;
                    }
                }
            }
        });
        drop(nearest);
        Patch { area, indexes, colors }
    }

    /// Of the pixels that change. Outside flat areas, one in `every` stands for the others.
    /// `None` once it has more than `most` colours.
    fn census(
        &self,
        pixels: &[Pixel],
        (columns, rows): Area,
        every: usize,
        most: usize,
    ) -> Option<Census> {
        let mut census = Census::default();
        for y in rows {
            let mut at = y * self.width + columns.start;
            // Scattered, so that the samples do not stand in columns.
            let mut passed = (y as u32).wrapping_mul(0x9e37_79b9) as usize / 256 % every;
            for run in pixels[y * self.width..][columns.clone()].chunk_by(|a, b| a == b) {
                let is_same = |index: usize| pixels.get(index) == Some(&run[0]);
                let middle = at + run.len() / 2;
                let is_flat = is_same(middle + 2 * self.width)
                    && is_same(middle + self.width)
                    && (run.len() >= 3 || is_same(at + 2) || at >= 2 && is_same(at - 2));
                let wanted = &self.wanted[at..at + run.len()];
                let changed = wanted.iter().filter(|old| **old != run[0]).count();
                passed += if is_flat { 0 } else { changed };
                if is_flat {
                    census.add(rgb(run[0]), changed as u32, true);
                } else if passed >= every {
                    census.add(rgb(run[0]), (passed - passed % every) as u32, false);
                    passed %= every;
                }
                at += run.len();
            }
            if census.color_count() > most {
                return None;
            }
        }
        Some(census)
    }
}

fn has_clear(pixels: &[Pixel]) -> bool {
    pixels.iter().fold(u32::MAX, |all, pixel| all & u32::from_le_bytes(*pixel)) >> 24 == 0
}
