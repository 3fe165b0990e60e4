//! The values of a store. One alone needs no allocation, and taking the first away moves no other.

use std::ops::{Deref, DerefMut};

use super::Value;

#[derive(Clone)]
pub enum Slots {
    One(Value),
    /// Those before `start` have been taken away, and are null.
    Many {
        values: Vec<Value>,
        start: u32,
    },
}

impl Slots {
    /// It is then of many.
    fn parts(&mut self) -> (&mut Vec<Value>, &mut u32) {
        if let Slots::One(only) = self {
            *self = Slots::Many { values: vec![std::mem::take(only)], start: 0 };
        }
        match self {
            Slots::Many { values, start } => (values, start),
            Slots::One(_) => unreachable!("it was just made of many"),
        }
    }

    #[inline]
    pub fn push(&mut self, value: Value) {
        self.parts().0.push(value);
    }

    pub fn insert(&mut self, index: usize, value: Value) {
        let (values, start) = self.parts();
        values.insert(*start as usize + index, value);
    }

    pub fn retain(&mut self, keeps: impl FnMut(&Value) -> bool) {
        let (values, start) = self.parts();
        values.drain(..std::mem::take(start) as usize);
        values.retain(keeps);
    }

    /// Moves the shorter side.
    pub fn remove(&mut self, index: usize) -> Value {
        let is_in_first_half = index < self.len() / 2;
        let (values, start) = self.parts();
        let first = *start as usize;
        if !is_in_first_half {
            return values.remove(first + index);
        }
        values[first..=first + index].rotate_right(1);
        let removed = std::mem::take(&mut values[first]);
        *start += 1;
        if first >= values.len() / 2 {
            values.drain(..=first);
            *start = 0;
        }
        removed
    }
}

impl Default for Slots {
    fn default() -> Slots {
        Slots::Many { values: Vec::new(), start: 0 }
    }
}

impl From<Vec<Value>> for Slots {
    fn from(mut values: Vec<Value>) -> Slots {
        match &mut values[..] {
            [only] => Slots::One(std::mem::take(only)),
            _ => Slots::Many { values, start: 0 },
        }
    }
}

impl FromIterator<Value> for Slots {
    fn from_iter<Values: IntoIterator<Item = Value>>(values: Values) -> Slots {
        Vec::from_iter(values).into()
    }
}

impl Deref for Slots {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        match self {
            Slots::One(only) => std::slice::from_ref(only),
            Slots::Many { values, start } => &values[*start as usize..],
        }
    }
}

impl DerefMut for Slots {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Value] {
        match self {
            Slots::One(only) => std::slice::from_mut(only),
            Slots::Many { values, start } => &mut values[*start as usize..],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::motion::noise::Random;

    #[test]
    fn they_change_as_a_plain_list_does() {
        let mut random = Random::new(1);
        let mut slots = Slots::One(Value::Number(0.0));
        let mut plain = vec![0.0];
        for number in (1..5000).map(f64::from) {
            let index = (random.next().powi(3) * plain.len() as f64) as usize;
            let leaves = if number % 500.0 < 250.0 { 0.3 } else { 0.7 };
            if random.next() < leaves && !plain.is_empty() {
                assert!(slots.remove(index).is_same(&Value::Number(plain.remove(index))));
            } else if random.next() < 0.2 {
                slots.insert(index, Value::Number(number));
                plain.insert(index, number);
            } else {
                slots.push(Value::Number(number));
                plain.push(number);
            }
            assert_eq!(slots.len(), plain.len());
            assert!(
                slots.iter().zip(&plain).all(|(own, plain)| own.is_same(&Value::Number(*plain)))
            );
        }
    }
}
