//! Lottie's animatable properties.

use super::json::{Json, number, numbers, object};
use crate::export::vector::curve::{Curve, rounded};

/// The clock of a file.
#[derive(Clone, Copy)]
pub struct Frames {
    pub rate: f64,
    pub count: f64,
}

const TICK: f64 = 0.001;

impl Frames {
    pub fn at(self, seconds: f64) -> f64 {
        rounded(seconds * self.rate, 3).min(self.count)
    }

    /// Never later, so that what jumps at a time has jumped when that time is drawn.
    pub fn by(self, seconds: f64) -> f64 {
        ((seconds * self.rate / TICK + 0.01).floor() * TICK).min(self.count)
    }

    /// `write` gives the JSON of one value.
    pub fn property(self, curve: &Curve, write: impl Fn(&[f64]) -> Json) -> Json {
        if curve.is_constant() {
            return fixed(write(curve.first()));
        }
        let follows_a_hold = |index: usize| index > 0 && curve.keys[index - 1].onward.is_none();
        let mut frames = vec![0.0; curve.keys.len()];
        let mut next = f64::INFINITY;
        for (index, key) in curve.keys.iter().enumerate().rev() {
            let frame =
                if follows_a_hold(index) { self.by(key.seconds) } else { self.at(key.seconds) };
            // Players differ on which of two keys at one time shows.
            next = frame.min(next - TICK);
            frames[index] = next;
        }
        let keys = curve.keys.iter().enumerate().map(|(index, key)| {
            let value = write(&key.value);
            let value =
                if value.text().starts_with('[') { value } else { Json::from_iter([value]) };
            let own = object! { "t": number(frames[index], 3), "s": value };
            let handle = |x, y| object! { "x": number(x, 9), "y": number(y, 9) };
            match key.onward {
                Some([x1, y1, x2, y2]) => own.with("o", handle(x1, y1)).with("i", handle(x2, y2)),
                None if follows_a_hold(index) || index + 1 < curve.keys.len() => own.with("h", 1),
                None => own,
            }
        });
        object! { "a": 1, "k": Json::from_iter(keys) }.into()
    }

    pub fn scalar(self, curve: &Curve) -> Json {
        self.property(curve, |value| number(value[0], curve.decimals))
    }

    pub fn vector(self, curve: &Curve) -> Json {
        self.property(curve, |value| numbers(value.iter().copied(), curve.decimals))
    }

    /// Fractions, which Lottie has in hundredths.
    pub fn percent(self, curve: &Curve) -> Json {
        let hundredths =
            curve.map(|value| value.iter().map(|part| part * 100.0).collect::<Vec<_>>());
        if curve.first().len() == 1 { self.scalar(&hundredths) } else { self.vector(&hundredths) }
    }
}

pub fn fixed(value: impl Into<Json>) -> Json {
    object! { "a": 0, "k": value }.into()
}

/// A colour channel, rounded up, because lottie-web rounds down to a byte.
pub fn channel(value: f64) -> f64 {
    ((value * 255.0).round() / 0.255 - 1e-6).ceil() / 1000.0
}
