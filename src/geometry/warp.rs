//! Bends a path by a function of points.

use kurbo::{BezPath, ParamCurve, PathEl, Point, Shape};

const MOST_PIECES: f64 = 200.0;

/// Each segment is cut into pieces of about `step`, and each of those becomes the cubic through four
/// of its moved points. The cuts do not depend on `moved`, so a vector export can tween the result.
pub fn warp<E>(
    path: &BezPath,
    step: f64,
    moved: &mut impl FnMut(Point) -> Result<Point, E>,
) -> Result<BezPath, E> {
    let mut warped = BezPath::new();
    for contour in super::trim::contours(path) {
        let mut last = None;
        for segment in kurbo::segments(contour.iter().copied()) {
            let mut start = match last {
                Some(last) => last,
                None => moved(segment.start()).inspect(|start| warped.move_to(*start))?,
            };
            let size = segment.bounding_box().size().to_vec2().hypot();
            let count = (size / step).ceil().clamp(1.0, MOST_PIECES);
            for piece in 0..count as usize {
                let mut at = |third: f64| moved(segment.eval((piece as f64 + third / 3.0) / count));
                let [a, b, c, d] = [start, at(1.0)?, at(2.0)?, at(3.0)?].map(Point::to_vec2);
                let first = (-5.0 * a + 18.0 * b - 9.0 * c + 2.0 * d) / 6.0;
                let second = (2.0 * a - 9.0 * b + 18.0 * c - 5.0 * d) / 6.0;
                start = d.to_point();
                warped.curve_to(first.to_point(), second.to_point(), start);
            }
            last = Some(start);
        }
        if last.is_some() && contour.last() == Some(&PathEl::ClosePath) {
            warped.close_path();
        }
    }
    Ok(warped)
}
