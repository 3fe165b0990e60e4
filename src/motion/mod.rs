//! The maths of motion, with no knowledge of scripts: easings, colours, curves and arc length.

pub mod color;
pub mod course;
pub mod easing;
pub mod morph;
pub mod noise;
pub mod outline;
pub mod path_data;
mod penner;
pub mod recording;
pub mod spline;
pub mod stroking;
pub mod track;
pub mod trim;

/// Exactly `from` at 0 and when the two are equal, and exactly `to` at 1.
#[inline]
pub fn mix(from: f64, to: f64, progress: f64) -> f64 {
    if progress == 0.0 || from == to {
        from
    } else if progress == 1.0 {
        to
    } else {
        from + (to - from) * progress
    }
}

/// Clamps to 0..1, where NaN counts as 0.
#[inline]
pub fn unit(fraction: f64) -> f64 {
    if fraction > 0.0 { fraction.min(1.0) } else { 0.0 }
}

/// `angle`, plus the whole turns that bring it nearest to `near`. In degrees.
fn unwrapped(angle: f64, near: f64) -> f64 {
    angle + 360.0 * ((near - angle) / 360.0).round()
}
