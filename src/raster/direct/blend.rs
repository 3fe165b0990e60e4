//! The arithmetic of pixels, a chunk at a time. It gives the same bytes on every processor.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u8x32, u16x16, u16x32, u32x8, u32x16};

use super::CHUNK;
use super::commands::DrawCommand;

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
    adds: bool,
    simd: S,
}

impl<S: Simd> Brush<S> {
    #[inline(always)]
    pub fn new(simd: S, &DrawCommand { color, adds, .. }: &DrawCommand) -> Brush<S> {
        Brush { color, adds, simd }
    }

    /// [`mixed`] or [`added`] for a chunk, which may be the short last one of `row`.
    #[inline(always)]
    pub fn paint(self, row: &mut [Pixel], chunk: usize, shares: u32x8<S>) {
        let Some(pixels) = row.get_mut(chunk * CHUNK..(chunk + 1) * CHUNK) else {
            return paint_row_end(&mut row[chunk * CHUNK..], self.color, self.adds, *shares);
        };
        let bytes = pixels.as_flattened_mut();
        let under = u8x32::from_slice(self.simd, bytes);
        let over = u32x8::splat(self.simd, u32::from_ne_bytes(self.color));
        self.painted::<_, u16x16<S>>(under, over.bitcast(), (shares | shares << 16).bitcast())
            .store_slice(bytes);
    }

    /// Two whole chunks at once.
    #[inline(always)]
    pub fn paint_pair(self, [upper, lower]: [&mut [Pixel; CHUNK]; 2], shares: u32x16<S>) {
        let simd = self.simd;
        let [upper, lower] = [upper.as_flattened_mut(), lower.as_flattened_mut()];
        let under = u8x32::from_slice(simd, upper).combine(u8x32::from_slice(simd, lower));
        let over = u32x16::splat(simd, u32::from_ne_bytes(self.color));
        let painted =
            self.painted::<_, u16x32<S>>(under, over.bitcast(), (shares | shares << 16).bitcast());
        let (first, second) = painted.split();
        first.store_slice(upper);
        second.store_slice(lower);
    }

    #[inline(always)]
    fn painted<Bytes, Pairs>(self, under: Bytes, over: Pairs, shares: Pairs) -> Bytes
    where
        Bytes: SimdInt<S, Element = u8>,
        Pairs: SimdInt<S, Element = u16, ByteVector = Bytes>,
    {
        match self.adds {
            true => under
                .saturating_add(mixed_pairs(Pairs::splat(self.simd, 0), over, shares).to_bytes()),
            false => mixed_pairs(Pairs::from_bytes(under), over, shares).to_bytes(),
        }
    }

    #[inline(always)]
    pub fn paint_span(self, span: &mut [Pixel], share: u32) {
        match (share, self.adds) {
            (0, _) => {}
            (FULL, false) => span.fill(self.color),
            (_, false) => span.iter_mut().for_each(|it| *it = mixed(*it, self.color, share)),
            (_, true) => span.iter_mut().for_each(|it| *it = added(*it, self.color, share)),
        }
    }
}

#[cold]
fn paint_row_end(pixels: &mut [Pixel], color: Pixel, adds: bool, shares: [u32; CHUNK]) {
    let paint = if adds { added } else { mixed };
    pixels.iter_mut().zip(shares).for_each(|(pixel, share)| *pixel = paint(*pixel, color, share));
}

#[inline(always)]
fn added(under: Pixel, over: Pixel, share: u32) -> Pixel {
    let over = mixed([0; 4], over, share);
    std::array::from_fn(|channel| under[channel].saturating_add(over[channel]))
}

/// [`mixed`] for a chunk. Each pixel's share is there twice.
#[inline(always)]
pub fn mixed_chunk<S: Simd>(under: u8x32<S>, over: u8x32<S>, shares: u16x16<S>) -> u8x32<S> {
    mixed_pairs(under.bitcast(), over.bitcast(), shares).bitcast()
}

/// [`mixed`] for any number of pairs of channels.
#[inline(always)]
pub fn mixed_pairs<S: Simd, V: SimdInt<S, Element = u16>>(under: V, over: V, shares: V) -> V {
    let even = (under << 8) + ((over & 0xff) - (under & 0xff)) * shares + 0x80;
    let odd = (under & 0xff00) + ((over >> 8) - (under >> 8)) * shares + 0x80;
    even >> 8 | odd & 0xff00
}

/// Rounds a number from 0 to 65,535.
#[inline(always)]
pub fn whole(number: f32) -> u32 {
    // Adding 2²³ leaves the rounded number in the low bits. A cast would not be vectorised.
    (number + 8_388_608.0).to_bits() & 0xffff
}

/// Rounds down, and a whole number perhaps to the one below. It is for numbers from 0 to 65,535, and
/// much quicker than `as`, which must saturate.
#[inline(always)]
pub fn whole_part(number: f32) -> (usize, f32) {
    /// An `f32` this large has no room for a fraction.
    const SHIFT: f32 = (3 << 22) as f32;
    let shifted = number - 0.5 + SHIFT;
    (usize::from(shifted.to_bits() as u16), shifted - SHIFT)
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
