//! Robert Penner's ten families of easing. Each is given by its ease-in, from which the other two
//! forms follow by symmetry.

use std::f64::consts::{FRAC_PI_2, TAU};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    Quad,
    Cubic,
    Quart,
    Quint,
    Sine,
    Expo,
    Circ,
    Back,
    Elastic,
    Bounce,
}

/// Makes `BACK` overshoot by a tenth.
const OVERSHOOT: f64 = 1.70158;
const PERIOD: f64 = 0.3;

impl Family {
    pub const ALL: [Family; 10] = {
        use Family::*;
        [Quad, Cubic, Quart, Quint, Sine, Expo, Circ, Back, Elastic, Bounce]
    };

    pub fn name(self) -> &'static str {
        match self {
            Family::Quad => "QUAD",
            Family::Cubic => "CUBIC",
            Family::Quart => "QUART",
            Family::Quint => "QUINT",
            Family::Sine => "SINE",
            Family::Expo => "EXPO",
            Family::Circ => "CIRC",
            Family::Back => "BACK",
            Family::Elastic => "ELASTIC",
            Family::Bounce => "BOUNCE",
        }
    }

    #[inline]
    pub fn ease_in(self, p: f64) -> f64 {
        match self {
            Family::Quad => p * p,
            Family::Cubic => p * p * p,
            Family::Quart => (p * p) * (p * p),
            Family::Quint => (p * p) * (p * p) * p,
            Family::Sine => 1.0 - (p * FRAC_PI_2).cos(),
            Family::Expo => (10.0 * (p - 1.0)).exp2(),
            Family::Circ => 1.0 - (1.0 - p * p).sqrt(),
            Family::Back => back(p, OVERSHOOT),
            Family::Elastic => elastic(p, PERIOD),
            Family::Bounce => bounce(p),
        }
    }

    #[inline]
    pub fn ease_out(self, p: f64) -> f64 {
        1.0 - self.ease_in(1.0 - p)
    }

    #[inline]
    pub fn ease_in_out(self, p: f64) -> f64 {
        // Squeezed into half the time, these two are widened to look as they do alone.
        let half = |p: f64| match self {
            Family::Back => back(p, OVERSHOOT * 1.525),
            Family::Elastic => elastic(p, PERIOD * 1.5),
            _ => self.ease_in(p),
        };
        if p < 0.5 { half(2.0 * p) / 2.0 } else { 1.0 - half(2.0 - 2.0 * p) / 2.0 }
    }
}

fn back(p: f64, overshoot: f64) -> f64 {
    p * p * (p + overshoot * (p - 1.0))
}

fn elastic(p: f64, period: f64) -> f64 {
    (10.0 * (p - 1.0)).exp2() * (TAU * (p - 1.0) / period).cos()
}

/// Three arcs and a half of one parabola, each half as wide as the next.
fn bounce(p: f64) -> f64 {
    // In units of the last half arc's width, counted back from the end.
    let back = (1.0 - p) * 2.75;
    let (apex, half_width) = match back {
        ..1.0 => (0.0, 1.0),
        ..2.0 => (1.5, 0.5),
        ..2.5 => (2.25, 0.25),
        _ => (2.625, 0.125),
    };
    half_width * half_width - (back - apex) * (back - apex)
}
