//! Blend modes, by the formulas of Compositing and Blending Level 1.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u8x32, u32x8};

use super::blend::rounded;
use crate::display::BlendMode;

/// Red, green and blue of a chunk, from 0 to 1, not premultiplied.
type Colors<S> = [f32x8<S>; 3];

/// Stands for 0 in a divisor.
const TINY: f32 = 1e-9;

/// A chunk of `source`, faded by `opacity`, on one of `backdrop`.
#[inline(always)]
pub fn blended<S: Simd>(
    mode: BlendMode,
    backdrop: u8x32<S>,
    source: u8x32<S>,
    opacity: f32,
) -> u8x32<S> {
    let (under, under_alpha) = unpacked(backdrop);
    let (over, over_alpha) = unpacked(source);
    let over_alpha = over_alpha * opacity;
    // Where the two overlap, `ADD` keeps all of both.
    let both = if mode == BlendMode::Add { over_alpha * 0.0 } else { over_alpha * under_alpha };
    let alpha = (over_alpha + under_alpha - both).min(1.0);
    let mut mixed = match mode {
        BlendMode::Hue => with_luminosity(with_saturation(over, under), under),
        BlendMode::Saturation => with_luminosity(with_saturation(under, over), under),
        BlendMode::Color => with_luminosity(over, under),
        BlendMode::Luminosity => with_luminosity(under, over),
        _ => over,
    };
    let mut packed = rounded(alpha * 255.0) << 24;
    for channel in 0..3 {
        mixed[channel] = separable(mode, under[channel], mixed[channel]);
        let sum = over[channel] * (over_alpha - both)
            + under[channel] * (under_alpha - both)
            + mixed[channel] * both;
        packed |= rounded(sum.max(0.0).min(alpha) * 255.0) << (8 * channel as u32);
    }
    packed.bitcast()
}

#[inline(always)]
fn unpacked<S: Simd>(pixels: u8x32<S>) -> (Colors<S>, f32x8<S>) {
    let pixels: u32x8<S> = pixels.bitcast();
    let alpha: f32x8<S> = (pixels >> 24).cast_signed().to_float();
    let mut colors = [alpha; 3];
    for (channel, color) in (0..).zip(&mut colors) {
        let premultiplied: f32x8<S> = (pixels >> (8 * channel) & 0xff).cast_signed().to_float();
        *color = premultiplied / alpha.max(1.0);
    }
    (colors, alpha / 255.0)
}

/// Any other mode gives `over`.
#[inline(always)]
fn separable<S: Simd>(mode: BlendMode, under: f32x8<S>, over: f32x8<S>) -> f32x8<S> {
    match mode {
        BlendMode::Multiply => under * over,
        BlendMode::Screen => under + over - under * over,
        BlendMode::Overlay => hard_light(over, under),
        BlendMode::Darken => under.min(over),
        BlendMode::Lighten => under.max(over),
        BlendMode::ColorDodge => (under / (-over + 1.0).max(TINY)).min(1.0),
        BlendMode::ColorBurn => -((-under + 1.0) / over.max(TINY)).min(1.0) + 1.0,
        BlendMode::HardLight => hard_light(under, over),
        BlendMode::SoftLight => {
            let dark = ((under * 16.0 - 12.0) * under + 4.0) * under;
            let lighter = under.simd_le(0.25).select(dark, under.sqrt()) - under;
            under + (over * 2.0 - 1.0) * over.simd_le(0.5).select(under - under * under, lighter)
        }
        BlendMode::Difference => (under - over).abs(),
        BlendMode::Exclusion => under + over - under * over * 2.0,
        BlendMode::Hue
        | BlendMode::Saturation
        | BlendMode::Color
        | BlendMode::Luminosity
        | BlendMode::Add => over,
    }
}

#[inline(always)]
fn hard_light<S: Simd>(under: f32x8<S>, over: f32x8<S>) -> f32x8<S> {
    let screened = -((-under + 1.0) * (-over + 1.0) * 2.0) + 1.0;
    over.simd_le(0.5).select(under * over * 2.0, screened)
}

#[inline(always)]
fn luminosity<S: Simd>([red, green, blue]: Colors<S>) -> f32x8<S> {
    red * 0.3 + green * 0.59 + blue * 0.11
}

/// The least and the greatest channel.
#[inline(always)]
fn extremes<S: Simd>([red, green, blue]: Colors<S>) -> (f32x8<S>, f32x8<S>) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

/// Each channel's distance from `from`, times `factor`, from `to`.
#[inline(always)]
fn stretched<S: Simd>(
    [red, green, blue]: Colors<S>,
    from: f32x8<S>,
    factor: f32x8<S>,
    to: f32x8<S>,
) -> Colors<S> {
    [(red - from) * factor + to, (green - from) * factor + to, (blue - from) * factor + to]
}

/// What would leave 0 to 1 is drawn towards its grey.
#[inline(always)]
fn with_luminosity<S: Simd>(colors: Colors<S>, like: Colors<S>) -> Colors<S> {
    let own = luminosity(colors);
    let wanted = luminosity(like);
    let (least, most) = extremes(colors);
    let room_below = wanted / (own - least).max(TINY);
    let room_above = (-wanted + 1.0) / (most - own).max(TINY);
    stretched(colors, own, room_below.min(room_above).min(1.0), wanted)
}

#[inline(always)]
fn with_saturation<S: Simd>(colors: Colors<S>, like: Colors<S>) -> Colors<S> {
    let (least, most) = extremes(colors);
    let (low, high) = extremes(like);
    stretched(colors, least, (high - low) / (most - least).max(TINY), least * 0.0)
}
