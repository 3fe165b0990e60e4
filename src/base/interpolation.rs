//! The arithmetic of fractions, which outlines and easings share.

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

/// How far a blend moves toward its latest part, where `total` includes that one's `weight`.
pub fn share_of(weight: f64, total: f64) -> f64 {
    if total.abs() < 1e-9 { 1.0 } else { weight / total }
}
