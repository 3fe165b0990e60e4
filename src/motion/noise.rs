//! Seeded randomness in integer and basic arithmetic only, so that every machine agrees.

use crate::base::interpolation::mix;

/// SplitMix64.
#[derive(Clone)]
pub struct Random(u64);

const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

impl Random {
    pub fn new(seed: u64) -> Random {
        Random(scramble(seed))
    }

    /// From 0 up to, but never, 1.
    pub fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(GOLDEN_GAMMA);
        fraction(scramble(self.0))
    }
}

/// Smooth value noise in -1..1, with one new random height at each whole coordinate.
pub fn noise(seed: u64, x: f64, y: f64) -> f64 {
    let height = |column: f64, row: f64| {
        let hash = [column, row].iter().fold(scramble(seed), |hash, &whole| {
            scramble(hash.wrapping_add(GOLDEN_GAMMA) ^ (whole as i64 as u64))
        });
        2.0 * fraction(hash) - 1.0
    };
    let smooth = |t: f64| t * t * t * (10.0 + t * (6.0 * t - 15.0));
    let left = x.floor();
    let top = y.floor();
    let along = |row| mix(height(left, row), height(left + 1.0, row), smooth(x - left));
    mix(along(top), along(top + 1.0), smooth(y - top))
}

fn scramble(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

fn fraction(bits: u64) -> f64 {
    (bits >> 11) as f64 / (1u64 << 53) as f64
}
