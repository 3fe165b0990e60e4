//! An image's colours at the canvas's pixels, from the nearest of its own or between the nearest four.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u8x32, u8x64, u16x16, u16x32, u32x8};
use kurbo::{Affine, Point};
use vello_cpu::Pixmap;

use super::blend::{FULL, LANES, Pixel, mixed_chunk, mixed_pairs, rounded};
use super::{CHUNK, Extent};
use crate::display::{Image, Sampling};
use crate::raster::images;

/// The neighbouring pixels of a row that a chunk can be shuffled out of.
const WINDOW: usize = 2 * CHUNK;

pub struct Texture {
    pixmap: Arc<Pixmap>,
    /// From a pixel of the canvas to a place among the pixmap's, whose middles are whole numbers.
    to_pixmap: Affine,
    is_smooth: bool,
    /// If it is upright: one for each chunk across its extent, since all rows take the same columns.
    taps: OnceLock<Option<Vec<Taps>>>,
}

struct Taps {
    /// The bytes of the window that lie to each side of each pixel.
    left: [u8; 4 * CHUNK],
    right: [u8; 4 * CHUNK],
    /// Those of the right side, each twice.
    shares: [u16; 2 * CHUNK],
    window: usize,
}

impl PartialEq for Texture {
    fn eq(&self, other: &Texture) -> bool {
        Arc::ptr_eq(&self.pixmap, &other.pixmap)
            && self.to_pixmap == other.to_pixmap
            && self.is_smooth == other.is_smooth
    }
}

impl Texture {
    /// `None` if it cannot be decoded, which the rasteriser has reported.
    pub fn new(image: &Image, transform: Affine) -> Option<Texture> {
        let pixmap = images::pixmap_for(image, transform).ok()?;
        let to_canvas =
            transform * images::fit(image, pixmap.width().into(), pixmap.height().into());
        let middle = Affine::translate((0.5, 0.5));
        Some(Texture {
            pixmap,
            to_pixmap: middle.inverse() * to_canvas.inverse() * middle,
            is_smooth: images::sampling(image, transform) != Sampling::Nearest,
            taps: OnceLock::new(),
        })
    }

    pub fn is_opaque(&self) -> bool {
        !self.pixmap.may_have_transparency()
    }

    /// The two neighbours of a place among `count` pixels, and the share of the second.
    fn neighbours(&self, place: f64, count: u16) -> (usize, usize, u32) {
        let place = if self.is_smooth { place } else { (place + 0.5).floor() };
        let last = usize::from(count) - 1;
        let fixed = ((place * f64::from(FULL) + 0.5) as usize).min(last * FULL as usize);
        let first = fixed / FULL as usize;
        (first, (first + 1).min(last), fixed as u32 % FULL)
    }

    fn taps(&self, chunk: usize) -> Option<Taps> {
        let [step, _, _, _, start, _] = self.to_pixmap.as_coeffs();
        let columns: [_; CHUNK] = std::array::from_fn(|lane| {
            self.neighbours(start + step * (chunk * CHUNK + lane) as f64, self.pixmap.width())
        });
        let last_window = usize::from(self.pixmap.width()).checked_sub(WINDOW)?;
        let window = columns[0].0.min(columns[CHUNK - 1].0).min(last_window);
        let byte = |column: usize, index: usize| ((column - window) * 4 + index % 4) as u8;
        columns.iter().all(|it| window <= it.0 && it.1 < window + WINDOW).then(|| Taps {
            left: std::array::from_fn(|index| byte(columns[index / 4].0, index)),
            right: std::array::from_fn(|index| byte(columns[index / 4].1, index)),
            shares: std::array::from_fn(|index| columns[index / 2].2 as u16),
            window,
        })
    }

    /// Fills `colors` for `chunks` of a row of the extent.
    #[inline(always)]
    pub fn shade<S: Simd>(
        &self,
        simd: S,
        extent: &Extent,
        chunks: Range<usize>,
        y: usize,
        colors: &mut [[Pixel; CHUNK]],
    ) {
        let [_, b, c, d, _, f] = self.to_pixmap.as_coeffs();
        let upright = self.taps.get_or_init(|| {
            extent.chunks().map(|chunk| (b == 0.0 && c == 0.0).then(|| self.taps(chunk))?).collect()
        });
        let Some(taps) = upright else {
            for (chunk, colors) in chunks.zip(colors) {
                self.gathered(simd, chunk * CHUNK, y).store_slice(colors.as_flattened_mut());
            }
            return;
        };
        let taps = &taps[chunks.start - extent.chunks().start..][..chunks.len()];
        let (upper, lower, share) = self.neighbours(f + d * y as f64, self.pixmap.height());
        let width = usize::from(self.pixmap.width());
        let upper = &self.pixels()[upper * width..][..width];
        let lower = &self.pixels()[lower * width..][..width];
        let share = u16x32::splat(simd, share as u16);
        for (taps, colors) in taps.iter().zip(colors) {
            let upper = u8x64::from_slice(simd, upper[taps.window..][..WINDOW].as_flattened());
            let lower = u8x64::from_slice(simd, lower[taps.window..][..WINDOW].as_flattened());
            let between: u8x64<S> = mixed_pairs(upper.bitcast(), lower.bitcast(), share).bitcast();
            let (low, high) = between.split();
            let left = low.concat_swizzle_dyn(high, u8x32::load_array(simd, taps.left));
            let right = low.concat_swizzle_dyn(high, u8x32::load_array(simd, taps.right));
            mixed_chunk(left, right, u16x16::load_array(simd, taps.shares))
                .store_slice(colors.as_flattened_mut());
        }
    }

    #[inline(always)]
    fn pixels(&self) -> &[Pixel] {
        self.pixmap.data_as_u8_slice().as_chunks().0
    }

    /// The chunk that starts at a pixel, however the image is turned.
    #[inline(always)]
    fn gathered<S: Simd>(&self, simd: S, x: usize, y: usize) -> u8x32<S> {
        let [across, down, ..] = self.to_pixmap.as_coeffs();
        let start = self.to_pixmap * Point::new(x as i32 as f64, y as i32 as f64);
        let [left, right, rightward] = self.lanes(simd, start.x, across, self.pixmap.width());
        let [top, bottom, downward] = self.lanes(simd, start.y, down, self.pixmap.height());
        let top = top * u32::from(self.pixmap.width());
        let bottom = bottom * u32::from(self.pixmap.width());
        let rightward = (rightward | rightward << 16).bitcast();
        mixed_chunk(
            mixed_chunk(self.at(top + left), self.at(top + right), rightward),
            mixed_chunk(self.at(bottom + left), self.at(bottom + right), rightward),
            (downward | downward << 16).bitcast(),
        )
    }

    /// [`Texture::neighbours`] for a chunk.
    #[inline(always)]
    fn lanes<S: Simd>(&self, simd: S, start: f64, step: f64, count: u16) -> [u32x8<S>; 3] {
        let places = f32x8::load_array(simd, LANES) * step as f32 + start as f32;
        let places = if self.is_smooth { places } else { (places + 0.5).floor() };
        let places = places.max_precise(0.0).min(f32::from(count - 1));
        let first = rounded(places.floor());
        let shares = rounded((places - places.floor()) * FULL as f32);
        [first, (first + 1).min(u32::from(count - 1)), shares]
    }

    #[inline(always)]
    fn at<S: Simd>(&self, indices: u32x8<S>) -> u8x32<S> {
        let pixels = self.pixels();
        let mut found = [0; CHUNK];
        for (found, index) in found.iter_mut().zip(*indices) {
            *found = u32::from_ne_bytes(pixels[index as usize]);
        }
        u32x8::load_array(indices.simd, found).bitcast()
    }
}
