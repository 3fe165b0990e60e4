//! What `along` and `heading` follow: a path at constant speed, or a recording at its own pace.

use std::rc::Rc;

use kurbo::{Affine, Point, Vec2};

use super::arc_length::{PathMeasure, degrees};
use super::recording::Recording;
use super::unwrapped;

#[derive(Clone, Debug)]
pub enum Course {
    Steady(Rc<PathMeasure>),
    /// The transform is applied to each answer, because a recording may be long.
    Recorded(Rc<Recording>, Affine),
}

impl Course {
    pub fn point(&self, fraction: f64) -> Point {
        match self {
            Course::Steady(path) => path.point_along(fraction),
            Course::Recorded(recording, transform) => *transform * recording.point_at(fraction),
        }
    }

    /// In degrees, with no jump at ±180.
    pub fn heading(&self, fraction: f64) -> f64 {
        match self {
            Course::Steady(path) => path.heading_along(fraction),
            Course::Recorded(recording, transform) => {
                let heading = recording.heading_at(fraction);
                let linear = transform.with_translation(Vec2::ZERO);
                if linear == Affine::IDENTITY {
                    return heading;
                }
                let turned = |angle: f64| {
                    degrees((linear * Vec2::from_angle(angle.to_radians()).to_point()).to_vec2())
                };
                unwrapped(turned(heading), turned(0.0) + heading * linear.determinant().signum())
            }
        }
    }
}
