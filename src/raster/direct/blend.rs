//! The arithmetic of pixels, a chunk at a time. It gives the same bytes on every processor.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u8x32, u16x16, u32x8};

use super::CHUNK;

/// The share of a pixel that a colour replaces wholly.
pub const FULL: u32 = 256;
const EVERY_OTHER: u32 = 0x00ff_00ff;
const HALVES: u32 = 0x0080_0080;

pub const LANES: [f32; CHUNK] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];

pub type Pixel = [u8; 4];

/// `coverage` is kept within 0 and 1, and then scaled and rounded.
#[inline(always)]
pub fn share(coverage: f32, scale: f32) -> u32 {
    whole(at_most(at_least(coverage, 0.0), 1.0) * scale)
}

/// [`share`] for a chunk.
#[inline(always)]
pub fn shares<S: Simd>(coverage: f32x8<S>, scale: f32) -> u32x8<S> {
    rounded(coverage.max(0.0).min(1.0) * scale)
}

/// [`whole`] for a chunk.
#[inline(always)]
pub fn rounded<S: Simd>(numbers: f32x8<S>) -> u32x8<S> {
    (numbers + 8_388_608.0).bitcast::<u32x8<S>>() & 0xffff
}

/// A colour, ready to be mixed into many chunks.
#[derive(Clone, Copy)]
pub struct Brush<S: Simd> {
    color: Pixel,
    even: u16x16<S>,
    odd: u16x16<S>,
}

impl<S: Simd> Brush<S> {
    #[inline(always)]
    pub fn new(simd: S, color: Pixel) -> Brush<S> {
        let pairs: u16x16<S> = u32x8::splat(simd, u32::from_ne_bytes(color)).bitcast();
        Brush { color, even: pairs & 0xff, odd: pairs >> 8 }
    }

    /// [`mixed`] for a chunk, which may be the short last one of `row`.
    #[inline(always)]
    pub fn paint(self, row: &mut [Pixel], chunk: usize, shares: u32x8<S>) {
        let Some(pixels) = row.get_mut(chunk * CHUNK..(chunk + 1) * CHUNK) else {
            return paint_row_end(&mut row[chunk * CHUNK..], self.color, *shares);
        };
        let bytes = pixels.as_flattened_mut();
        let twice: u16x16<S> = (shares | shares << 16).bitcast();
        let under: u16x16<S> = u8x32::from_slice(shares.simd, bytes).bitcast();
        let even = (under << 8) + (self.even - (under & 0xff)) * twice + 0x80;
        let odd = (under & 0xff00) + (self.odd - (under >> 8)) * twice + 0x80;
        (even >> 8 | odd & 0xff00).bitcast::<u8x32<S>>().store_slice(bytes);
    }
}

#[cold]
fn paint_row_end(pixels: &mut [Pixel], color: Pixel, shares: [u32; CHUNK]) {
    pixels.iter_mut().zip(shares).for_each(|(pixel, share)| *pixel = mixed(*pixel, color, share));
}

/// Rounds a number from 0 to 65,535.
#[inline(always)]
pub fn whole(number: f32) -> u32 {
    // Adding 2²³ leaves the rounded number in the low bits. A cast would not be vectorised.
    (number + 8_388_608.0).to_bits() & 0xffff
}

/// Unlike `f32::max`, one instruction.
#[inline(always)]
pub fn at_least(value: f32, least: f32) -> f32 {
    if value > least { value } else { least }
}

#[inline(always)]
pub fn at_most(value: f32, most: f32) -> f32 {
    if value < most { value } else { most }
}

/// Two channels at a time.
#[inline(always)]
pub fn mixed(under: Pixel, over: Pixel, share: u32) -> Pixel {
    let under = u32::from_ne_bytes(under);
    let over = u32::from_ne_bytes(over);
    let mix = |under: u32, over: u32| {
        (under << 8).wrapping_add(over.wrapping_sub(under).wrapping_mul(share)).wrapping_add(HALVES)
    };
    let even = mix(under & EVERY_OTHER, over & EVERY_OTHER);
    let odd = mix(under >> 8 & EVERY_OTHER, over >> 8 & EVERY_OTHER);
    (even >> 8 & EVERY_OTHER | odd & !EVERY_OTHER).to_ne_bytes()
}

/// A pixel that may be transparent, faded by `share`, on top of another.
#[inline(always)]
pub fn laid(under: Pixel, over: Pixel, share: u32) -> Pixel {
    let under = u32::from_le_bytes(under);
    let over = u32::from_le_bytes(mixed([0; 4], over, share));
    // Dividing by exactly 255 keeps an opaque canvas opaque. No channel is above its alpha, so no sum overflows.
    let remaining = |channels: u32| {
        let product = channels * (255 - (over >> 24)) + HALVES;
        (product + (product >> 8 & EVERY_OTHER)) >> 8 & EVERY_OTHER
    };
    over.wrapping_add(remaining(under & EVERY_OTHER) | remaining(under >> 8 & EVERY_OTHER) << 8)
        .to_le_bytes()
}

/// Changes each pixel of a chunk, by its place in that.
#[inline(always)]
pub fn change_chunk(row: &mut [Pixel], chunk: usize, change: impl Fn(Pixel, usize) -> Pixel) {
    let pixels = &mut row[chunk * CHUNK..];
    match pixels.first_chunk_mut::<CHUNK>() {
        Some(whole) => {
            for (lane, pixel) in whole.iter_mut().enumerate() {
                *pixel = change(*pixel, lane);
            }
        }
        None => {
            std::hint::cold_path();
            pixels.iter_mut().enumerate().for_each(|(lane, pixel)| *pixel = change(*pixel, lane));
        }
    }
}

/// The last chunk of a row may be short.
#[inline(always)]
pub fn span(row: &mut [Pixel], chunks: Range<usize>) -> &mut [Pixel] {
    let end = (chunks.end * CHUNK).min(row.len());
    row.get_mut(chunks.start * CHUNK..end).unwrap_or_default()
}

#[inline(always)]
pub fn blend_span(span: &mut [Pixel], color: Pixel, share: u32) {
    match share {
        0 => {}
        FULL => span.fill(color),
        _ => span.iter_mut().for_each(|pixel| *pixel = mixed(*pixel, color, share)),
    }
}
