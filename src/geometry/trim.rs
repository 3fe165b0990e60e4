//! Parts of a path, by length.

use kurbo::{BezPath, ParamCurve, ParamCurveArclen, PathEl, PathSeg};

/// A path whose segments have been measured.
pub struct Trimmer {
    /// Each with its length, and whether it starts a contour.
    segments: Vec<(PathSeg, f64, bool)>,
    pub length: f64,
    accuracy: f64,
}

impl Trimmer {
    pub fn new(path: &BezPath) -> Trimmer {
        let size = path.control_box().size();
        let accuracy = (size.width + size.height).max(f64::MIN_POSITIVE) * 1e-7;
        let segments =
            contours(path).flat_map(|contour| kurbo::segments(contour.iter().copied()).enumerate());
        let segments: Vec<_> = segments
            .map(|(index, segment)| (segment, segment.arclen(accuracy), index == 0))
            .collect();
        Trimmer { length: segments.iter().map(|(_, length, _)| length).sum(), segments, accuracy }
    }

    /// What lies between two distances from the start.
    pub fn between(&self, from: f64, to: f64) -> BezPath {
        let mut part = BezPath::new();
        let mut passed = 0.0;
        let mut is_joined = false;
        for &(segment, length, starts_contour) in &self.segments {
            let start = (from - passed).max(0.0);
            let end = (to - passed).min(length);
            passed += length;
            is_joined &= !starts_contour;
            if start >= end {
                continue;
            }
            let parameter = |distance: f64| {
                if distance >= length { 1.0 } else { segment.inv_arclen(distance, self.accuracy) }
            };
            let piece = segment.subsegment(parameter(start)..parameter(end));
            if !std::mem::replace(&mut is_joined, true) {
                part.move_to(piece.start());
            }
            part.push(piece.as_path_el());
        }
        part
    }
}

/// The path with every contour closed, as a fill sees it.
pub fn closed(path: &BezPath) -> BezPath {
    contours(path).flat_map(|contour| contour.iter().copied().chain([PathEl::ClosePath])).collect()
}

pub fn contours(path: &BezPath) -> impl Iterator<Item = &[PathEl]> {
    path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)))
}
