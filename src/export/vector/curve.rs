//! Key frames, as both formats have them.

use smallvec::SmallVec;

use super::easing::Handles;

/// The value of a property, which has as many numbers at every key.
pub type Numbers = SmallVec<[f64; 4]>;

#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub seconds: f64,
    pub value: Numbers,
    /// The easing on to the next key. With none, the value holds until then.
    pub onward: Option<Handles>,
}

/// Never empty. Its first value also shows before its first key.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    pub keys: Vec<Key>,
    /// How many decimals its values need.
    pub decimals: i32,
}

impl Curve {
    /// Leaves out the keys that say nothing.
    pub fn new(mut keys: Vec<Key>, decimals: i32) -> Curve {
        keys.dedup_by(|key, last| {
            let is_hidden = last.seconds == key.seconds;
            if is_hidden {
                std::mem::swap(key, last);
            }
            is_hidden
        });
        for index in 0..keys.len() {
            if keys.get(index + 1).is_none_or(|next| next.value == keys[index].value) {
                keys[index].onward = None;
            }
        }
        keys.dedup_by(|key, last| {
            last.onward.is_none() && key.onward.is_none() && last.value == key.value
        });
        if keys.len() > 1 && keys[0].value == keys[1].value {
            keys.remove(0);
        }
        Curve { keys, decimals }
    }

    pub fn constant(value: &[f64]) -> Curve {
        Curve { keys: vec![Key { seconds: 0.0, value: value.into(), onward: None }], decimals: 3 }
    }

    pub fn first(&self) -> &[f64] {
        &self.keys[0].value
    }

    pub fn is_constant(&self) -> bool {
        self.keys.len() == 1
    }

    pub fn is_always(&self, value: &[f64]) -> bool {
        self.is_constant() && self.first() == value
    }

    /// `change` must be linear, so that the easings stay right.
    pub fn map<V: IntoIterator<Item = f64>>(&self, change: impl Fn(&[f64]) -> V) -> Curve {
        let key = |key: &Key| Key {
            value: change(&key.value)
                .into_iter()
                .map(|part| rounded(part, self.decimals))
                .collect(),
            ..*key
        };
        Curve::new(self.keys.iter().map(key).collect(), self.decimals)
    }

    /// Is 0 from the start of each gap, in seconds, to its end. Nothing may be under way as one starts.
    pub fn zero_in(&self, gaps: impl Iterator<Item = (f64, f64)>) -> Curve {
        let mut keys = vec![Key { seconds: 0.0, onward: None, ..self.keys[0].clone() }];
        let mut own = self.keys.iter().peekable();
        for (start, end) in gaps {
            keys.extend(std::iter::from_fn(|| own.next_if(|key| key.seconds < start)).cloned());
            let mut held = Key { seconds: end, onward: None, ..keys[keys.len() - 1].clone() };
            keys.push(Key { seconds: start, value: [0.0].into_iter().collect(), onward: None });
            while let Some(key) = own.next_if(|key| key.seconds <= end) {
                held = Key { seconds: end, ..key.clone() };
            }
            keys.extend(end.is_finite().then_some(held));
        }
        keys.extend(own.cloned());
        Curve::new(keys, self.decimals)
    }
}

pub fn rounded(number: f64, decimals: i32) -> f64 {
    let factor = 10f64.powi(decimals);
    // Adding 0 turns -0 into 0.
    (number * factor).round() / factor + 0.0
}

/// The fewest decimals with which rounding takes at most a sixteenth of `tolerance`.
pub fn decimals_for(tolerance: f64) -> i32 {
    (-(tolerance / 8.0).log10()).ceil().clamp(0.0, 9.0) as i32
}
