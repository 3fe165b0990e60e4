//! Lottie's animatable properties.

use serde_json::{Value, json};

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
    pub fn property(self, curve: &Curve, write: impl Fn(&[f64]) -> Value) -> Value {
        if curve.is_constant() {
            return fixed(write(curve.first()));
        }
        let mut keys = Vec::with_capacity(curve.keys.len());
        let mut next = f64::INFINITY;
        for (index, key) in curve.keys.iter().enumerate().rev() {
            let follows_a_hold = index > 0 && curve.keys[index - 1].onward.is_none();
            let frame = if follows_a_hold { self.by(key.seconds) } else { self.at(key.seconds) };
            // Players differ on which of two keys at one time shows.
            next = frame.min(next - TICK);
            let value = write(&key.value);
            let mut own = json!({ "t": number(next, 3), "s": if value.is_array() { value } else { json!([value]) } });
            match key.onward {
                Some([x1, y1, x2, y2]) => {
                    own["o"] = json!({ "x": number(x1, 9), "y": number(y1, 9) });
                    own["i"] = json!({ "x": number(x2, 9), "y": number(y2, 9) });
                }
                None if follows_a_hold || index + 1 < curve.keys.len() => own["h"] = 1.into(),
                None => {}
            }
            keys.push(own);
        }
        keys.reverse();
        json!({ "a": 1, "k": keys })
    }

    pub fn scalar(self, curve: &Curve) -> Value {
        self.property(curve, |value| number(value[0], curve.decimals))
    }

    pub fn vector(self, curve: &Curve) -> Value {
        self.property(curve, |value| numbers(value.iter().copied(), curve.decimals))
    }

    /// Fractions, which Lottie has in hundredths.
    pub fn percent(self, curve: &Curve) -> Value {
        let hundredths =
            curve.map(|value| value.iter().map(|part| part * 100.0).collect::<Vec<_>>());
        if curve.first().len() == 1 { self.scalar(&hundredths) } else { self.vector(&hundredths) }
    }
}

pub fn fixed(value: impl Into<Value>) -> Value {
    json!({ "a": 0, "k": value.into() })
}

/// With no `.0`.
pub fn number(number: f64, decimals: i32) -> Value {
    let number = rounded(number, decimals);
    if number.fract() == 0.0 && number.abs() < 1e15 {
        (number as i64).into()
    } else {
        number.into()
    }
}

pub fn numbers(all: impl IntoIterator<Item = f64>, decimals: i32) -> Value {
    all.into_iter().map(|one| number(one, decimals)).collect()
}

/// A colour channel, rounded up, because lottie-web rounds down to a byte.
pub fn channel(value: f64) -> f64 {
    ((value * 255.0).round() / 0.255 - 1e-6).ceil() / 1000.0
}
