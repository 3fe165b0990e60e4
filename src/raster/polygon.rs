//! Turns curves into lines on the canvas, finely where they show and coarsely far outside it.

use kurbo::{Affine, BezPath, ParamCurve, PathSeg, Point, Rect};

use crate::geometry::trim;

/// In pixels. vello's own quarter of a pixel makes small circles visibly smaller.
pub const TOLERANCE: f64 = 0.04;

/// `path` after `transform`, as lines that fill the same within `view`.
pub fn flatten(path: &BezPath, transform: Affine, view: Rect, lines: &mut BezPath) {
    lines.truncate(0);
    let near = view.inflate(4096.0, 4096.0);
    let placed = path.iter().map(|element| transform * element);
    if near.contains_rect(transform.transform_rect_bbox(path.control_box())) {
        return kurbo::flatten(placed, TOLERANCE, |element| lines.push(element));
    }
    let placed = trim::closed(&placed.collect());
    if !placed.is_finite() {
        return;
    }
    let mut tamed = BezPath::new();
    for contour in trim::contours(&placed) {
        for (index, segment) in kurbo::segments(contour.iter().copied()).enumerate() {
            if index == 0 {
                tamed.move_to(clamped(segment.start(), near));
            }
            tame(segment, view, near, 0, &mut tamed);
        }
    }
    kurbo::flatten(&tamed, TOLERANCE, |element| lines.push(element));
}

/// Halves a segment until each piece is near the view, or so far to one side that a line will do.
fn tame(segment: PathSeg, view: Rect, near: Rect, depth: usize, tamed: &mut BezPath) {
    let cubic = segment.to_cubic();
    let hull = Rect::from_points(cubic.p0, cubic.p3).union_pt(cubic.p1).union_pt(cubic.p2);
    if near.contains_rect(hull) {
        tamed.push(segment.as_path_el());
    } else if depth >= 48 || !hull.overlaps(view) {
        tamed.line_to(clamped(cubic.p3, near));
    } else {
        let (first, second) = segment.subdivide();
        tame(first, view, near, depth + 1, tamed);
        tame(second, view, near, depth + 1, tamed);
    }
}

fn clamped(point: Point, within: Rect) -> Point {
    Point::new(point.x.clamp(within.x0, within.x1), point.y.clamp(within.y0, within.y1))
}
