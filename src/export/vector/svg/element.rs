//! XML elements whose attributes may be animated with SMIL.

use std::fmt::{self, Display};

use crate::base::xml::escaped;
use crate::export::vector::curve::{Curve, Key, rounded};
use crate::export::vector::easing::LINEAR;

/// The one clock that all animations of a file share.
#[derive(Clone, Copy)]
pub struct Clock {
    pub seconds: f64,
    pub loops: bool,
}

pub struct Element {
    name: &'static str,
    attributes: String,
    pub children: String,
}

impl Element {
    pub fn new(name: &'static str) -> Element {
        Element { name, attributes: String::new(), children: String::new() }
    }

    pub fn with(mut self, name: &str, value: impl Display) -> Element {
        self.set(name, value);
        self
    }

    pub fn set(&mut self, name: &str, value: impl Display) {
        self.attributes += &format!(" {name}=\"{}\"", escaped(&value.to_string()));
    }

    pub fn add(&mut self, child: impl Display) {
        self.children += &child.to_string();
    }

    /// Its text without the closing tag, for a caller that writes further children itself.
    pub fn left_open(self) -> String {
        format!("<{}{}>{}", self.name, self.attributes, self.children)
    }

    pub fn is_bare(&self) -> bool {
        self.attributes.is_empty()
    }

    /// Its first value is also the attribute's own, for a viewer that shows no animation.
    pub fn key(
        &mut self,
        name: &str,
        curve: &Curve,
        clock: Clock,
        write: impl Fn(&[f64]) -> String,
    ) {
        self.set(name, write(curve.first()));
        if !curve.is_constant() {
            self.add(clock.keyed(
                Element::new("animate").with("attributeName", name),
                curve,
                write,
            ));
        }
    }

    /// Leaves the attribute out if it is always `usual`.
    pub fn key_numbers(&mut self, name: &str, curve: &Curve, usual: f64, clock: Clock) {
        if !curve.is_always(&[usual]) {
            self.key(name, curve, clock, spaced);
        }
    }
}

impl Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Element { name, attributes, children } = self;
        match children.is_empty() {
            true => writeln!(f, "<{name}{attributes}/>"),
            false => writeln!(f, "<{name}{attributes}>{children}</{name}>"),
        }
    }
}

impl Clock {
    pub fn keyed(
        self,
        mut animation: Element,
        curve: &Curve,
        write: impl Fn(&[f64]) -> String,
    ) -> Element {
        let is_discrete = curve.keys.iter().all(|key| key.onward.is_none());
        let keys = self.in_fractions(curve, is_discrete);
        let joined = |parts: Vec<String>| parts.join(";");
        animation.set("values", joined(keys.iter().map(|key| write(&key.value)).collect()));
        animation.set("keyTimes", joined(keys.iter().map(|key| key.seconds.to_string()).collect()));
        let easings = keys[..keys.len() - 1].iter().map(|key| key.onward.unwrap_or(LINEAR));
        if is_discrete {
            animation.set("calcMode", "discrete");
        } else if easings.clone().any(|easing| easing != LINEAR) {
            animation.set("calcMode", "spline");
            let splines = easings.map(|easing| spaced(&easing.map(|part| part.clamp(0.0, 1.0))));
            animation.set("keySplines", joined(splines.collect()));
        }
        animation.set("dur", format!("{}s", rounded(self.seconds, 6)));
        if self.loops {
            animation.with("repeatCount", "indefinite")
        } else {
            animation.with("fill", "freeze")
        }
    }

    /// Keys from 0 to 1. Among keys that are not all holds, a jump is two keys at one time.
    fn in_fractions(self, curve: &Curve, is_discrete: bool) -> Vec<Key> {
        let decimals = (self.seconds / 2e-5).log10().ceil().clamp(1.0, 7.0) as i32;
        let mut keys: Vec<Key> = Vec::with_capacity(curve.keys.len() + 2);
        for key in &curve.keys {
            let held = keys
                .last()
                .filter(|last| last.onward.is_none() && last.value != key.value)
                .cloned();
            // A jump comes a shade early, so that it has happened when its own time is drawn.
            let early = if held.is_some() { 1.5 * 10f64.powi(-decimals) } else { 0.0 };
            let fraction = rounded(key.seconds / self.seconds - early, decimals).clamp(0.0, 1.0);
            keys.iter_mut()
                .rev()
                .take_while(|last| last.seconds > fraction)
                .for_each(|last| last.seconds = fraction);
            let held = held.filter(|held| !is_discrete && held.seconds < fraction);
            keys.extend(held.map(|held| Key { seconds: fraction, ..held }));
            keys.push(Key { seconds: fraction, ..key.clone() });
        }
        if keys[0].seconds > 0.0 {
            keys.insert(0, Key { seconds: 0.0, onward: None, ..keys[0].clone() });
        }
        let last = keys.last().filter(|last| last.seconds < 1.0 && !is_discrete).cloned();
        keys.extend(last.map(|last| Key { seconds: 1.0, ..last }));
        keys
    }
}

pub fn spaced(numbers: &[f64]) -> String {
    numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(" ")
}
