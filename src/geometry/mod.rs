//! Outlines and what is worked out from them: splines, arc length, strokes and morphs.

pub mod arc_length;
pub mod boolean;
pub mod course;
mod dashing;
pub mod mesh;
pub mod morph;
pub mod outline;
mod pairing;
pub mod path_data;
pub mod projection;
pub mod recording;
mod ribbon;
pub mod sampling;
pub mod slab;
pub mod spline;
pub mod stroking;
pub mod trim;
pub mod warp;

/// `angle`, plus the whole turns that bring it nearest to `near`. In degrees.
fn unwrapped(angle: f64, near: f64) -> f64 {
    angle + 360.0 * ((near - angle) / 360.0).round()
}
