//! A path measured by arc length, so that things can move along it at constant speed.

use kurbo::{BezPath, ParamCurve, ParamCurveArclen, ParamCurveDeriv, PathEl, PathSeg, Point, Vec2};

use super::unwrapped;
use crate::base::interpolation::unit;

#[derive(Debug)]
pub struct PathMeasure {
    start: Point,
    segments: Vec<PathSeg>,
    /// As in [`super::outline::Outline`].
    parameters: Option<Vec<f64>>,
    /// The stretches that have a length, in order. Each is short enough to turn only a little.
    legs: Vec<Leg>,
    length: f64,
}

#[derive(Debug)]
struct Leg {
    segment: u32,
    /// Which part of its segment it is.
    part: u32,
    /// The length of the path before it.
    before: f64,
    /// The heading half-way along it, counting the whole turns made so far.
    heading: f64,
}

const LEGS_PER_CURVE: u32 = 16;
/// Of a length, as a share of it.
const ACCURACY: f64 = 1e-10;

impl PathMeasure {
    pub fn new(path: &BezPath, parameters: Option<Vec<f64>>) -> PathMeasure {
        let start = path.elements().first().and_then(PathEl::end_point).unwrap_or_default();
        let segments: Vec<PathSeg> = path.segments().collect();
        let mut measure =
            PathMeasure { start, segments, parameters, legs: Vec::new(), length: 0.0 };
        let mut arrived = None;
        for (index, segment) in measure.segments.iter().enumerate() {
            let size = size_of(segment);
            if !(size.is_finite() && size > 1e-12 * segment.start().to_vec2().length()) {
                continue;
            }
            for part in 0..leg_count(segment) {
                let curve = part_of(segment, part);
                // Going from end to start makes a corner turn the short way, however the legs bend.
                let start = direction(&curve, 0.0);
                let heading =
                    unwrapped(direction(&curve, 0.5), unwrapped(start, arrived.unwrap_or(start)));
                arrived = Some(unwrapped(direction(&curve, 1.0), heading));
                measure.legs.push(Leg {
                    segment: index as u32,
                    part,
                    before: measure.length,
                    heading,
                });
                measure.length += curve.arclen(size * ACCURACY);
            }
        }
        measure
    }

    pub fn length(&self) -> f64 {
        self.length
    }

    /// By the shape's own parameter, scaled to 0..1.
    pub fn point_at(&self, u: f64) -> Point {
        let Some(last) = self.segments.len().checked_sub(1) else { return self.start };
        if u >= 1.0 {
            return self.segments[last].end();
        }
        let (index, t) = match self.parameters.as_deref().filter(|ends| ends.len() == last + 1) {
            Some(ends) => {
                let u = unit(u) * ends[last];
                let index = ends.partition_point(|&end| end <= u).min(last);
                let from = index.checked_sub(1).map_or(0.0, |before| ends[before]);
                (index, (u - from) / (ends[index] - from))
            }
            None => {
                let u = unit(u) * (last + 1) as f64;
                let index = (u as usize).min(last);
                (index, u - index as f64)
            }
        };
        self.segments[index].eval(unit(t))
    }

    /// By fraction of the length.
    pub fn point_along(&self, fraction: f64) -> Point {
        match self.locate(fraction) {
            Some((leg, ..)) if fraction >= 1.0 => self.segments[leg.segment as usize].end(),
            Some((_, curve, t)) => curve.eval(t),
            None => self.start,
        }
    }

    /// The direction of travel in degrees, which goes on past ±180 as the path keeps turning.
    pub fn heading_along(&self, fraction: f64) -> f64 {
        let heading =
            |(leg, curve, t): (&Leg, PathSeg, f64)| unwrapped(direction(&curve, t), leg.heading);
        self.locate(fraction).map_or(0.0, heading)
    }

    /// The direction of travel in degrees, above -180 and up to 180.
    pub fn angle_along(&self, fraction: f64) -> f64 {
        self.locate(fraction).map_or(0.0, |(_, curve, t)| direction(&curve, t))
    }

    /// The leg at `fraction` of the length, its curve, and the parameter in that curve.
    fn locate(&self, fraction: f64) -> Option<(&Leg, PathSeg, f64)> {
        let distance = unit(fraction) * self.length;
        let index = self.legs.partition_point(|leg| leg.before <= distance).checked_sub(1)?;
        let leg = &self.legs[index];
        let curve = part_of(&self.segments[leg.segment as usize], leg.part);
        let length = self.legs.get(index + 1).map_or(self.length, |next| next.before) - leg.before;
        let within = distance - leg.before;
        let t = match curve {
            _ if fraction >= 1.0 => 1.0,
            PathSeg::Line(_) => within / length,
            _ if within <= 0.0 || length <= 0.0 => 0.0,
            _ => curve.inv_arclen(within, length * ACCURACY),
        };
        Some((leg, curve, unit(t)))
    }
}

fn leg_count(segment: &PathSeg) -> u32 {
    if matches!(segment, PathSeg::Line(_)) { 1 } else { LEGS_PER_CURVE }
}

fn part_of(segment: &PathSeg, part: u32) -> PathSeg {
    match f64::from(leg_count(segment)) {
        1.0 => *segment,
        count => segment.subsegment(f64::from(part) / count..f64::from(part + 1) / count),
    }
}

/// The length of the control polygon.
fn size_of(segment: &PathSeg) -> f64 {
    let cubic = segment.to_cubic();
    cubic.p0.distance(cubic.p1) + cubic.p1.distance(cubic.p2) + cubic.p2.distance(cubic.p3)
}

/// In degrees. Where the curve stands still, its first derivative that does not vanish decides.
fn direction(segment: &PathSeg, t: f64) -> f64 {
    let vector = match segment {
        PathSeg::Line(line) => line.p1 - line.p0,
        _ => {
            let velocity = segment.to_cubic().deriv();
            let acceleration = velocity.deriv();
            let braking = if t > 0.5 { -1.0 } else { 1.0 };
            let candidates = [
                velocity.eval(t).to_vec2(),
                acceleration.eval(t).to_vec2() * braking,
                acceleration.p1 - acceleration.p0,
            ];
            let noise = size_of(segment) * 1e-7;
            candidates.into_iter().find(|vector| vector.length() > noise).unwrap_or_default()
        }
    };
    degrees(vector)
}

/// Above -180 and up to 180.
pub(super) fn degrees(vector: Vec2) -> f64 {
    let angle = vector.atan2().to_degrees();
    if angle <= -180.0 + 1e-9 { 180.0 } else { angle }
}
