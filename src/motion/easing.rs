//! Easings: curves from the fraction of time to the fraction of the way.

use std::rc::Rc;

use kurbo::{CubicBez, Shape};

pub use super::penner::Family;
use crate::geometry::arc_length::PathMeasure;

#[derive(Clone, Debug, PartialEq)]
pub enum Easing {
    Linear,
    Discrete,
    EaseIn,
    EaseOut,
    EaseBoth,
    In(Family),
    Out(Family),
    InOut(Family),
    Log,
    Steps(f64),
    /// By its bounce, in 0..1.
    Spring(f64),
    /// `x1, y1, x2, y2`, with both x in 0..1.
    Spline(Rc<[f64; 4]>),
    PacedSpline(Rc<PacedSpline>),
}

#[derive(Debug)]
pub struct PacedSpline {
    pub handles: [f64; 4],
    measure: PathMeasure,
}

impl PartialEq for PacedSpline {
    fn eq(&self, other: &Self) -> bool {
        self.handles == other.handles
    }
}

/// The share of the time that JavaFX's easings spend speeding up, or slowing down.
const RAMP: f64 = 0.2;

impl Easing {
    /// The easings that take no arguments, with their names.
    pub fn constants() -> impl Iterator<Item = (String, Easing)> {
        let plain = [
            ("LINEAR", Easing::Linear),
            ("DISCRETE", Easing::Discrete),
            ("EASEIN", Easing::EaseIn),
            ("EASEOUT", Easing::EaseOut),
            ("EASEBOTH", Easing::EaseBoth),
            ("LOG", Easing::Log),
        ];
        let forms = |family: Family| {
            let name = family.name();
            [
                ("IN", Easing::In(family)),
                ("OUT", Easing::Out(family)),
                ("IN_OUT", Easing::InOut(family)),
            ]
            .map(|(form, easing)| (format!("{name}_{form}"), easing))
        };
        let plain = plain.into_iter().map(|(name, easing)| (name.to_owned(), easing));
        plain.chain(Family::ALL.into_iter().flat_map(forms))
    }

    pub fn paced_spline(handles: [f64; 4]) -> Easing {
        let [x1, y1, x2, y2] = handles;
        let curve = CubicBez::new((0.0, 0.0), (x1, y1), (x2, y2), (1.0, 1.0));
        let measure = PathMeasure::new(&curve.to_path(0.0), None);
        Easing::PacedSpline(Rc::new(PacedSpline { handles, measure }))
    }

    /// The fractions of the time at which one smooth piece of it ends and the next begins.
    pub fn joints(&self) -> Vec<f64> {
        const LANDINGS: [f64; 3] = [4.0 / 11.0, 8.0 / 11.0, 10.0 / 11.0];
        let take_offs = || LANDINGS.into_iter().rev().map(|landing| 1.0 - landing);
        match self {
            Easing::EaseIn => vec![RAMP],
            Easing::EaseOut => vec![1.0 - RAMP],
            Easing::EaseBoth => vec![RAMP, 1.0 - RAMP],
            Easing::In(Family::Bounce) => take_offs().collect(),
            Easing::Out(Family::Bounce) => LANDINGS.into(),
            Easing::InOut(Family::Bounce) => take_offs()
                .chain([1.0])
                .chain(LANDINGS.map(|landing| 1.0 + landing))
                .map(|joint| joint / 2.0)
                .collect(),
            Easing::InOut(family) if *family != Family::Sine => vec![0.5],
            &Easing::Steps(count) if count <= 1000.0 => {
                (1..count as u32).map(|step| f64::from(step) / count).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Exactly 0 up to 0, and exactly 1 from 1 on.
    #[inline]
    pub fn at(&self, p: f64) -> f64 {
        if p <= 0.0 {
            return 0.0;
        }
        if p >= 1.0 {
            return 1.0;
        }
        match self {
            Easing::Linear => p,
            Easing::Discrete => 0.0,
            Easing::EaseIn => ramped(p) / (1.0 - RAMP / 2.0),
            Easing::EaseOut => 1.0 - ramped(1.0 - p) / (1.0 - RAMP / 2.0),
            Easing::EaseBoth if p < RAMP => 3.125 * p * p,
            Easing::EaseBoth if p > 1.0 - RAMP => 1.0 - 3.125 * (1.0 - p) * (1.0 - p),
            Easing::EaseBoth => 1.25 * p - 0.125,
            Easing::In(family) => family.ease_in(p),
            Easing::Out(family) => family.ease_out(p),
            Easing::InOut(family) => family.ease_in_out(p),
            Easing::Log => (1.0 + 9.0 * p).log10(),
            // The nudge keeps 29/100 of the time from falling just short of step 29 of 100.
            Easing::Steps(count) => (count * p * (1.0 + 4.0 * f64::EPSILON)).floor() / count,
            Easing::Spring(bounce) => spring(*bounce, p) / spring(*bounce, 1.0),
            Easing::Spline(handles) => spline(handles, p),
            Easing::PacedSpline(spline) => spline.measure.point_along(p).y,
        }
    }
}

/// The distance covered by reaching unit speed over `RAMP`, and keeping it.
fn ramped(p: f64) -> f64 {
    if p < RAMP { p * p / (2.0 * RAMP) } else { p - RAMP / 2.0 }
}

/// The step response of a damped spring that starts at rest.
fn spring(bounce: f64, p: f64) -> f64 {
    // Leaves at most 0.3% of the way at the end, which `Easing::at` scales away.
    const DECAY: f64 = 8.0;
    let damping = 1.0 - 0.85 * bounce;
    let frequency = DECAY * (1.0 - damping * damping).sqrt() / damping;
    let sine_share = if frequency < 1e-6 { p } else { (frequency * p).sin() / frequency };
    1.0 - (-DECAY * p).exp() * ((frequency * p).cos() + DECAY * sine_share)
}

fn spline(&[x1, y1, x2, y2]: &[f64; 4], x: f64) -> f64 {
    bezier(y1, y2, spline_parameter(x1, x2, x))
}

/// One coordinate of a cubic from 0 to 1, with handles at `a` and `b`.
pub fn bezier(a: f64, b: f64, t: f64) -> f64 {
    3.0 * t * (1.0 - t) * (a + (b - a) * t) + t * t * t
}

/// Where such a cubic reaches `x`. Newton's method inside a bracket, because the curve may stand vertical.
pub fn spline_parameter(x1: f64, x2: f64, x: f64) -> f64 {
    let mut low = 0.0;
    let mut high = 1.0;
    let mut t = x;
    for _ in 0..64 {
        let miss = bezier(x1, x2, t) - x;
        if miss.abs() < 1e-15 {
            break;
        }
        if miss < 0.0 {
            low = t
        } else {
            high = t
        }
        let s = 1.0 - t;
        let slope = 3.0 * (x1 * s * s + 2.0 * (x2 - x1) * s * t + (1.0 - x2) * t * t);
        let guess = t - miss / slope;
        t = if guess > low && guess < high { guess } else { (low + high) / 2.0 };
    }
    t
}
