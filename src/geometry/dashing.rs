//! Cuts a path into dashes. It measures each curve once, where kurbo does so for each dash.

use kurbo::{BezPath, ParamCurve, ParamCurveArclen, ParamCurveDeriv, PathEl, PathSeg, segments};

use super::trim::contours;

/// A curve's table is split at most so often in one place.
const MOST_SPLITS: u32 = 24;

/// Each dash is a contour. `pattern` has dashes and gaps in turn, and a length above 0.
pub fn dashes(path: &BezPath, offset: f64, pattern: &[f64], accuracy: f64) -> BezPath {
    let start = Phase::at(offset, pattern);
    let mut dashes = Vec::new();
    let mut ruler = Ruler { marks: Vec::new(), accuracy };
    for contour in contours(path) {
        let first = dashes.len();
        let mut phase = start;
        let mut is_drawing = false;
        let mut is_broken = false;
        for segment in segments(contour.iter().copied()) {
            let mut remaining = ruler.measure(segment);
            let length = remaining;
            let mut from = 0.0;
            loop {
                let ends_here = phase.remaining >= remaining;
                let step = phase.remaining.min(remaining);
                remaining -= step;
                phase.remaining -= step;
                let to = if ends_here { 1.0 } else { ruler.parameter_at(length - remaining) };
                is_broken |= !phase.is_dash;
                if phase.is_dash {
                    let piece = segment.subsegment(from..to);
                    dashes.extend((!is_drawing).then(|| PathEl::MoveTo(piece.start())));
                    dashes.push(piece.as_path_el());
                    is_drawing = true;
                }
                if !ends_here || (phase.is_dash && phase.remaining <= 0.0) {
                    phase = phase.next(pattern);
                    is_drawing = false;
                }
                if ends_here {
                    break;
                }
                from = to;
            }
        }
        if contour.last() == Some(&PathEl::ClosePath) && start.is_dash {
            match &mut dashes[first..] {
                [] => dashes.extend(contour),
                _ if !is_broken => dashes.push(PathEl::ClosePath),
                // The last dash goes on into the first.
                own if is_drawing => {
                    let is_start = |element: &PathEl| matches!(element, PathEl::MoveTo(_));
                    let second = own[1..].iter().position(is_start).map_or(0, |it| it + 1);
                    let joined = Vec::from_iter(dashes.drain(first..first + second).skip(1));
                    dashes.extend(joined);
                }
                _ => {}
            }
        }
    }
    BezPath::from_vec(dashes)
}

#[derive(Clone, Copy)]
struct Phase {
    index: usize,
    is_dash: bool,
    remaining: f64,
}

impl Phase {
    /// `offset` is within the pattern.
    fn at(offset: f64, pattern: &[f64]) -> Phase {
        let mut phase = Phase { index: 0, is_dash: true, remaining: pattern[0] - offset };
        while phase.remaining <= 0.0 {
            let over = phase.remaining;
            phase = phase.next(pattern);
            phase.remaining += over;
        }
        phase
    }

    fn next(self, pattern: &[f64]) -> Phase {
        let index = if self.index + 1 == pattern.len() { 0 } else { self.index + 1 };
        Phase { index, is_dash: !self.is_dash, remaining: pattern[index] }
    }
}

/// From distances along one segment to its parameter.
struct Ruler {
    marks: Vec<Mark>,
    accuracy: f64,
}

#[derive(Clone, Copy)]
struct Mark {
    distance: f64,
    parameter: f64,
    speed: f64,
}

impl Ruler {
    /// Gives its length.
    fn measure(&mut self, segment: PathSeg) -> f64 {
        let distance = segment.arclen(self.accuracy / 100.0);
        let ends = [(0.0, 0.0), (distance, 1.0)];
        let [first, last] =
            ends.map(|(distance, parameter)| Mark::on(segment, distance, parameter));
        self.marks.clear();
        self.marks.push(first);
        if !matches!(segment, PathSeg::Line(_)) {
            self.mark_between(segment, first, last, 0, 0);
        }
        self.marks.push(last);
        distance
    }

    fn mark_between(&mut self, segment: PathSeg, from: Mark, to: Mark, splits: u32, hits: u32) {
        // Off the middle, where the error of a symmetric curve would not show.
        let parameter = from.parameter + (to.parameter - from.parameter) * 0.4;
        let part = segment.subsegment(from.parameter..parameter).arclen(self.accuracy / 100.0);
        let inner = Mark::on(segment, from.distance + part, parameter);
        let miss = (from.toward(to, inner.distance) - parameter).abs();
        let fastest = from.speed.max(inner.speed).max(to.speed);
        // One hit may be luck.
        let hits = if miss * fastest <= self.accuracy { hits + 1 } else { 0 };
        let splits_again =
            hits < 2 && splits < MOST_SPLITS && to.distance - from.distance > self.accuracy;
        if splits_again {
            self.mark_between(segment, from, inner, splits + 1, hits);
        }
        self.marks.push(inner);
        if splits_again {
            self.mark_between(segment, inner, to, splits + 1, hits);
        }
    }

    fn parameter_at(&self, distance: f64) -> f64 {
        let inner = &self.marks[1..self.marks.len() - 1];
        let before = inner.partition_point(|mark| mark.distance <= distance);
        self.marks[before].toward(self.marks[before + 1], distance)
    }
}

impl Mark {
    fn on(segment: PathSeg, distance: f64, parameter: f64) -> Mark {
        let velocity = match segment {
            PathSeg::Line(line) => line.p1 - line.p0,
            curve => curve.to_cubic().deriv().eval(parameter).to_vec2(),
        };
        Mark { distance, parameter, speed: velocity.length_squared().sqrt() }
    }

    /// The parameter at a distance before `next`, by Hermite's cubic, whose slopes are kept from overshooting.
    fn toward(self, next: Mark, distance: f64) -> f64 {
        let length = (next.distance - self.distance).max(f64::MIN_POSITIVE);
        let span = next.parameter - self.parameter;
        let [first, last] =
            [self.speed, next.speed].map(|speed| (length / speed).min(3.0 * span) - span);
        let share = ((distance - self.distance) / length).min(1.0);
        self.parameter + share * (span + (1.0 - share) * (first * (1.0 - share) - last * share))
    }
}

#[cfg(test)]
mod tests {
    use kurbo::{Point, Rect, Shape};
    use proptest::prelude::RngExt;
    use proptest::test_runner::{RngAlgorithm, TestRng};

    use super::*;

    const ACCURACY: f64 = 0.002;

    fn ends(dashes: &BezPath) -> Vec<(Point, Point)> {
        let ends = |dash: &[PathEl]| {
            let mut points = dash.iter().filter_map(PathEl::end_point);
            points.next().zip(points.next_back())
        };
        contours(dashes).filter_map(ends).collect()
    }

    #[track_caller]
    fn assert_as_in_kurbo(path: &BezPath, offset: f64, pattern: &[f64]) {
        let ours = ends(&dashes(path, offset, pattern, ACCURACY));
        let mut lines = BezPath::new();
        kurbo::flatten(path, 1e-4, |element| lines.push(element));
        let theirs = ends(&kurbo::dash(lines.iter(), offset, pattern).collect());
        let case = format!("{} by {pattern:?} from {offset}", path.to_svg());
        assert_eq!(ours.len(), theirs.len(), "{case}");
        for (start, end) in theirs {
            let miss = |own: &(Point, Point)| own.0.distance(start).max(own.1.distance(end));
            let found = ours.iter().map(miss).fold(f64::MAX, f64::min);
            assert!(found < 4.0 * ACCURACY, "the dash from {start} is off by {found}: {case}");
        }
    }

    #[test]
    fn dashes_of_curves_are_those_of_kurbo_along_fine_lines() {
        let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
        for round in 0..300 {
            let mut point =
                || Point::new(random.random::<f64>() * 100.0, random.random::<f64>() * 100.0);
            let mut path = BezPath::new();
            for contour in 0..2 {
                let start = point();
                path.move_to(start);
                path.curve_to(if round % 5 == 0 { start } else { point() }, point(), point());
                path.line_to(point());
                path.quad_to(point(), point());
                path.extend((round % 3 == contour).then_some(PathEl::ClosePath));
            }
            let longest = [5.0, 20.0, 60.0][round % 7 % 3];
            let pattern = [0; 4].map(|_| random.random::<f64>() * longest);
            assert_as_in_kurbo(&path, random.random::<f64>() * (pattern[0] + pattern[1]), &pattern);
        }
    }

    #[test]
    fn dashes_end_on_corners_and_go_round_the_start() {
        let square = Rect::new(0.0, 0.0, 20.0, 20.0).to_path(0.0);
        let dashed =
            |offset, pattern: [f64; 2]| dashes(&square, offset, &pattern, ACCURACY).to_svg();
        assert_eq!(dashed(0.0, [20.0, 20.0]), "M0,0 L20,0 M20,20 L0,20");
        assert_eq!(dashed(20.0, [20.0, 20.0]), "M20,0 L20,20 M0,20 L0,0");
        assert_eq!(dashed(10.0, [20.0, 60.0]), "M0,10 L0,0 L10,0");
        for whole in [80.0, 90.0] {
            assert_eq!(dashed(0.0, [whole, 5.0]), "M0,0 L20,0 L20,20 L0,20 L0,0 Z");
        }
    }
}
