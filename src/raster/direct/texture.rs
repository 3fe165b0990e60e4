//! An image's colours at the canvas's pixels, from the nearest of its own or between the nearest four.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u8x32, u8x64, u16x16, u16x32, u32x8};
use kurbo::{Affine, Point};

use super::blend::{FULL, LANES, Pixel, mixed_chunk, mixed_pairs, rounded};
use super::prefetch::prefetch;
use super::{CHUNK, Extent};
use crate::display::{Image, Sampling};
use crate::raster::images;
use crate::raster::texels::Texels;

/// The neighbouring pixels of a row that a chunk can be shuffled out of.
const WINDOW: usize = 2 * CHUNK;
const WINDOW_BYTES: usize = 4 * WINDOW;

pub struct Texture {
    texels: Arc<Texels>,
    /// From a pixel of the canvas to a place among the texels, whose middles are whole numbers.
    to_texels: Affine,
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
    /// In bytes, from the start of a row.
    window: usize,
}

impl PartialEq for Texture {
    fn eq(&self, other: &Texture) -> bool {
        Arc::ptr_eq(&self.texels, &other.texels)
            && self.to_texels == other.to_texels
            && self.is_smooth == other.is_smooth
    }
}

impl Texture {
    /// `None` if it cannot be decoded, which the rasteriser has reported.
    pub fn new(image: &Image, transform: Affine) -> Option<Texture> {
        let texels = images::texels_for(image, transform).ok()?;
        let (width, height) = texels.size();
        let to_canvas = transform * images::fit(image, width.into(), height.into());
        let middle = Affine::translate((0.5, 0.5));
        Some(Texture {
            texels,
            to_texels: middle.inverse() * to_canvas.inverse() * middle,
            is_smooth: images::sampling(image, transform) != Sampling::Nearest,
            taps: OnceLock::new(),
        })
    }

    pub fn is_opaque(&self) -> bool {
        self.texels.is_opaque()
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
        let [step, _, _, _, start, _] = self.to_texels.as_coeffs();
        let (width, _) = self.texels.size();
        let (_, channels) = self.texels.bytes();
        let columns: [_; CHUNK] = std::array::from_fn(|lane| {
            self.neighbours(start + step * (chunk * CHUNK + lane) as f64, width)
        });
        // Whether it has taps must not depend on the form of its texels.
        let width = Some(usize::from(width)).filter(|width| 3 * width >= WINDOW_BYTES)?;
        let first = columns[0].0.min(columns[CHUNK - 1].0);
        let window = (first * channels).min(width * channels - WINDOW_BYTES);
        let byte = |column: usize, index: usize| {
            (column * channels - window + (index % 4).min(channels - 1)) as u8
        };
        columns.iter().all(|it| first <= it.0 && it.1 < first + WINDOW).then(|| Taps {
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
        let [a, b, c, d, e, f] = self.to_texels.as_coeffs();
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
        let (width, height) = self.texels.size();
        let (bytes, channels) = self.texels.bytes();
        let length = usize::from(width) * channels;
        let rows_around = |y: usize| {
            let (upper, lower, share) = self.neighbours(f + d * y as f64, height);
            (&bytes[upper * length..][..length], &bytes[lower * length..][..length], share)
        };
        let (upper, lower, share) = rows_around(y);
        let alpha = u32::from_ne_bytes([0, 0, 0, if channels == 3 { 255 } else { 0 }]);
        let alpha: u8x32<S> = u32x8::splat(simd, alpha).bitcast();
        if share == 0 && a == 1.0 && e.fract() == 0.0 {
            for (taps, colors) in taps.iter().zip(colors) {
                let (low, high) =
                    u8x64::from_slice(simd, &upper[taps.window..][..WINDOW_BYTES]).split();
                (low.concat_swizzle_dyn(high, u8x32::load_array(simd, taps.left)) | alpha)
                    .store_slice(colors.as_flattened_mut());
            }
            return;
        }
        let share = u16x32::splat(simd, share as u16);
        let (next_upper, next_lower, _) = rows_around(y + 1);
        for (taps, colors) in taps.iter().zip(colors) {
            // It saves three tenths of the time of `photos`.
            prefetch(simd, &next_upper[taps.window]);
            prefetch(simd, &next_lower[taps.window]);
            let upper = u8x64::from_slice(simd, &upper[taps.window..][..WINDOW_BYTES]);
            let lower = u8x64::from_slice(simd, &lower[taps.window..][..WINDOW_BYTES]);
            let between: u8x64<S> = mixed_pairs(upper.bitcast(), lower.bitcast(), share).bitcast();
            let (low, high) = between.split();
            let left = low.concat_swizzle_dyn(high, u8x32::load_array(simd, taps.left));
            let right = low.concat_swizzle_dyn(high, u8x32::load_array(simd, taps.right));
            (mixed_chunk(left, right, u16x16::load_array(simd, taps.shares)) | alpha)
                .store_slice(colors.as_flattened_mut());
        }
    }

    /// The chunk that starts at a pixel, however the image is turned.
    #[inline(always)]
    fn gathered<S: Simd>(&self, simd: S, x: usize, y: usize) -> u8x32<S> {
        let [across, down, ..] = self.to_texels.as_coeffs();
        let start = self.to_texels * Point::new(x as i32 as f64, y as i32 as f64);
        let (width, height) = self.texels.size();
        let [left, right, rightward] = self.lanes(simd, start.x, across, width);
        let [top, bottom, downward] = self.lanes(simd, start.y, down, height);
        let top = top * u32::from(width);
        let bottom = bottom * u32::from(width);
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
        let (bytes, channels) = self.texels.bytes();
        let mut found = [0; CHUNK];
        for (found, index) in found.iter_mut().zip(*indices) {
            *found = u32::from_ne_bytes(match channels {
                3 => {
                    let [red, green, blue] = bytes.as_chunks().0[index as usize];
                    [red, green, blue, 255]
                }
                _ => bytes.as_chunks().0[index as usize],
            });
        }
        u32x8::load_array(indices.simd, found).bitcast()
    }
}
