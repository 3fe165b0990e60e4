//! Union, intersection, difference and exclusion of filled outlines.

use kurbo::{BezPath, Line, ParamCurve, Point, Rect, Vec2};
pub use linesweeper::BinaryOp as Operation;
use linesweeper::{FillRule, binary_op};

use super::trim::closed;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::number::grouped;
use crate::base::parts::part;

const MOST_CROSSINGS: usize = 1_000_000;

/// What a path fills.
#[derive(Debug)]
pub struct Region {
    pub path: BezPath,
    pub even_odd: bool,
}

/// The first region, with each of the others in turn. It fills the same by either rule.
pub fn combine(regions: &[Region], operation: Operation) -> Fallible<BezPath> {
    if has_too_many_crossings(regions) {
        let limit = grouped(MOST_CROSSINGS as u64);
        let message = format!("these shapes are over the limit of {limit} crossings");
        return Err(Diagnostic::error(message));
    }
    part!(booleans, swept as fn(&[Region], Operation) -> Option<BezPath>)(regions, operation)
        .ok_or_else(|| Diagnostic::error("these shapes need less extreme numbers"))
}

/// A curve counts as its chord.
fn has_too_many_crossings(regions: &[Region]) -> bool {
    let segments = || regions.iter().flat_map(|region| region.path.segments());
    // The sweep goes along the axis on which fewer chords overlap.
    let (reach, bounds) =
        segments().fold((Vec2::ZERO, None), |(reach, bounds): (_, Option<Rect>), it| {
            let own = Rect::from_points(it.start(), it.end());
            (reach + own.size().to_vec2(), Some(bounds.map_or(own, |all| all.union(own))))
        });
    let is_tall = bounds.is_some_and(|all| reach.x * all.height() > reach.y * all.width());
    let turned = |point: Point| if is_tall { Point::new(point.y, point.x) } else { point };
    let rightward = |a: Point, b: Point| if a.x <= b.x { Line::new(a, b) } else { Line::new(b, a) };
    let mut chords =
        Vec::from_iter(segments().map(|it| rightward(turned(it.start()), turned(it.end()))));
    chords.sort_by(|a, b| a.p0.x.total_cmp(&b.p0.x));
    let separates = |line: &Line, other: &Line| {
        let side = |point: Point| (line.p1 - line.p0).cross(point - line.p0);
        side(other.p0) * side(other.p1) < 0.0
    };
    let mut crossings = 0;
    chords.iter().enumerate().any(|(index, own)| {
        let beside = chords[index + 1..].iter().take_while(|other| other.p0.x <= own.p1.x);
        crossings += beside.filter(|other| separates(own, other) && separates(other, own)).count();
        crossings > MOST_CROSSINGS
    })
}

fn swept(regions: &[Region], operation: Operation) -> Option<BezPath> {
    let mut paths = regions.iter().map(|region| match region.even_odd {
        true => apply(&closed(&region.path), &BezPath::new(), FillRule::EvenOdd, Operation::Union),
        false => Some(closed(&region.path)),
    });
    let first = paths.next().unwrap_or(Some(BezPath::new()))?;
    if regions.len() == 1 {
        return apply(&first, &BezPath::new(), FillRule::NonZero, Operation::Union);
    }
    paths.try_fold(first, |all, path| apply(&all, &path?, FillRule::NonZero, operation))
}

fn apply(a: &BezPath, b: &BezPath, rule: FillRule, operation: Operation) -> Option<BezPath> {
    let contours = binary_op(a, b, rule, operation).ok()?;
    Some(contours.into_contours().flat_map(|contour| contour.path).collect())
}

#[cfg(test)]
mod tests {
    use kurbo::{Affine, ParamCurveNearest, Point, Rect, Shape, Vec2};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::geometry::outline::Outline;

    /// On a coarse grid, so that edges touch and coincide.
    fn region() -> impl Strategy<Value = Region> {
        let corner = (0..6, 0..6).prop_map(|(x, y)| Point::new(f64::from(x), f64::from(y)));
        (0..5, prop::collection::vec(corner, 6), 0..3, any::<bool>()).prop_map(
            |(kind, points, turn, even_odd)| {
                let frame = Rect::from_points(points[0], points[1]);
                let outline = match kind {
                    0 => Outline::rect(frame, 0.0),
                    1 => Outline::rect(frame, 1.0),
                    2 => Outline::ellipse(Vec2::new(frame.width(), frame.height())),
                    3 => Outline::star(5, 3.0, 1.0),
                    _ => Outline::polyline(points.iter().copied(), false),
                };
                let place = Affine::scale(20.0)
                    * Affine::translate(points[2].to_vec2())
                    * Affine::rotate(f64::from(turn) * std::f64::consts::FRAC_PI_4);
                Region { path: place * outline.path, even_odd }
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(20), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn fills_what_the_operation_says(regions in prop::collection::vec(region(), 1..4), which in 0..4usize) {
            let (operation, rule): (_, fn(bool, bool) -> bool) = [
                (Operation::Union, (|a, b| a || b) as fn(bool, bool) -> bool),
                (Operation::Intersection, |a, b| a && b),
                (Operation::Difference, |a, b| a && !b),
                (Operation::Xor, |a, b| a != b),
            ][which];
            let result = combine(&regions, operation).unwrap();
            for index in 0..400 {
                let point = Point::new(f64::from(index % 20) * 13.1 - 60.3, f64::from(index / 20) * 13.1 - 60.7);
                let is_near = |it: &Region| closed(&it.path).segments().any(|it| it.nearest(point, 1e-3).distance_sq < 1e-4);
                let fills = |it: &Region| {
                    let winding = closed(&it.path).winding(point);
                    if it.even_odd { winding % 2 != 0 } else { winding != 0 }
                };
                let expected = regions.iter().map(fills).reduce(rule).unwrap();
                prop_assert!(result.winding(point).abs() == i32::from(expected) || regions.iter().any(is_near));
            }
        }
    }
}
