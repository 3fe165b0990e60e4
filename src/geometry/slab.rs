//! The part of a filled path that lies between two upright lines.

use std::ops::Range;

use kurbo::{BezPath, Line, ParamCurve, ParamCurveExtrema, PathEl, PathSeg};

/// Either end of `kept` may be infinite. Where the path leaves and comes back, a line joins the two points.
pub fn between(path: &BezPath, kept: Range<f64>) -> BezPath {
    let mut result = BezPath::new();
    for contour in super::trim::contours(path) {
        let closed = contour.iter().copied().chain([PathEl::ClosePath]);
        let pieces = kurbo::segments(closed).flat_map(|segment| split(segment, &kept));
        let mut end = None;
        for piece in pieces.filter(|piece| kept.contains(&piece.eval(0.5).x)) {
            match end.replace(piece.end()) {
                None => result.move_to(piece.start()),
                Some(last) if last.distance(piece.start()) > 1e-9 => result.line_to(piece.start()),
                Some(_) => {}
            }
            result.push(piece.as_path_el());
        }
        result.extend(end.map(|_| PathEl::ClosePath));
    }
    result
}

fn split(segment: PathSeg, kept: &Range<f64>) -> Vec<PathSeg> {
    let reach = segment.bounding_box().inflate(0.0, 1.0);
    let edges = [kept.start, kept.end].into_iter().filter(|x| reach.x0 < *x && *x < reach.x1);
    let crossings =
        edges.flat_map(|x| segment.intersect_line(Line::new((x, reach.y0), (x, reach.y1))));
    let mut cuts: Vec<f64> =
        crossings.map(|it| it.segment_t.clamp(0.0, 1.0)).chain([0.0, 1.0]).collect();
    cuts.sort_by(f64::total_cmp);
    cuts.dedup();
    cuts.windows(2).map(|ends| segment.subsegment(ends[0]..ends[1])).collect()
}

#[cfg(test)]
mod tests {
    use kurbo::{Circle, Shape};

    use super::*;

    #[test]
    fn the_parts_of_a_ring_add_up_to_it() {
        let mut ring = Circle::new((0.0, 0.0), 10.0).to_path(1e-6);
        ring.extend(Circle::new((2.0, 0.0), 4.0).to_path(1e-6).reverse_subpaths());
        let edges = [f64::NEG_INFINITY, -3.0, 1.5, 8.0, f64::INFINITY];
        let parts: Vec<BezPath> = edges.windows(2).map(|it| between(&ring, it[0]..it[1])).collect();
        assert!((parts.iter().map(Shape::area).sum::<f64>() - ring.area()).abs() < 1e-6);
        let middle = parts[1].bounding_box();
        assert!((middle.x0 + 3.0).abs() < 1e-6 && (middle.x1 - 1.5).abs() < 1e-6);
    }
}
