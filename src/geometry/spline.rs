//! Splines through, or near, a list of points. An error says what the spline needs.

use kurbo::{BezPath, CubicBez, ParamCurve, PathEl, Point, Vec2};

use super::outline::{Outline, Pen};
use crate::base::interpolation::mix;

pub fn bezier(points: &[Point]) -> Result<Outline, String> {
    let count = points.len();
    if count < 4 || count % 3 != 1 {
        let fewer = count.saturating_sub(1) / 3 * 3 + 1;
        let choices = if count < 4 { "4".into() } else { format!("{fewer} or {}", fewer + 3) };
        return Err(format!(
            "3n + 1 points (a start, then two handles and an end for each piece): {choices}, not {count}"
        ));
    }
    Ok(cubics(points[0], points[1..].as_chunks().0.iter().copied(), false))
}

/// The natural cubic: no curvature at its ends, and an evenly spaced parameter.
pub fn natural_cubic(points: &[Point]) -> Result<Outline, String> {
    at_least(2, points)?;
    let last = points.len() - 1;
    // The slopes solve a tridiagonal system with ones beside the diagonal (Thomas's algorithm).
    let mut slopes: Vec<Vec2> = Vec::with_capacity(points.len());
    let mut factors: Vec<f64> = Vec::with_capacity(points.len());
    for index in 0..=last {
        let diagonal = if index == 0 || index == last { 2.0 } else { 4.0 };
        let right = (points[(index + 1).min(last)] - points[index.saturating_sub(1)]) * 3.0;
        let pivot = diagonal - factors.last().unwrap_or(&0.0);
        slopes.push((right - *slopes.last().unwrap_or(&Vec2::ZERO)) / pivot);
        factors.push(1.0 / pivot);
    }
    for index in (0..last).rev() {
        slopes[index] = slopes[index] - slopes[index + 1] * factors[index];
    }
    let pieces = (0..last).map(|i| hermite(points[i], slopes[i], points[i + 1], slopes[i + 1]));
    Ok(cubics(points[0], pieces, false))
}

/// `alpha` 0 is the uniform spline, 0.5 the centripetal one and 1 the chordal one.
pub fn catmull_rom(points: &[Point], alpha: f64, closed: bool) -> Result<Outline, String> {
    at_least(2, points)?;
    let count = points.len() as isize;
    let point = |index: isize| match index {
        _ if closed => points[index.rem_euclid(count) as usize],
        -1 => points[0] + (points[0] - points[1]),
        _ if index == count => {
            let [.., before, end] = *points else { return points[0] };
            end + (end - before)
        }
        _ => points[index as usize],
    };
    // The slope at `middle`, by the parameter of the piece that runs from there to `next`.
    let slope = |before: Point, middle: Point, next: Point| {
        let behind = middle - before;
        let ahead = next - middle;
        let gone = behind.length().powf(alpha);
        let coming = ahead.length().powf(alpha);
        if gone == 0.0 || coming == 0.0 {
            return ahead;
        }
        (behind * (coming * coming / gone) + ahead * gone) / (gone + coming)
    };
    let pieces = (0..if closed { count } else { count - 1 }).map(|index| {
        let [a, b, c, d] = [-1, 0, 1, 2].map(|offset| point(index + offset));
        hermite(b, slope(a, b, c), c, -slope(d, c, b))
    });
    Ok(cubics(points[0], pieces, closed))
}

/// A rational B-spline. No `weights` means all 1, and no `knots` means clamped uniform ones.
pub fn nurbs(
    points: &[Point],
    degree: f64,
    weights: &[f64],
    knots: &[f64],
) -> Result<Outline, String> {
    const HIGHEST_DEGREE: f64 = 25.0;
    if !(1.0..=HIGHEST_DEGREE).contains(&degree) {
        return Err(format!("a `degree` from 1 to {HIGHEST_DEGREE}, not {degree}"));
    }
    let degree = degree as usize;
    let count = points.len();
    at_least(degree + 1, points).map_err(|need| format!("{need}, for degree {degree}"))?;
    if !weights.is_empty() && weights.len() != count {
        return Err(format!("one weight for each point: {count}, not {}", weights.len()));
    }
    if let Some(weight) = weights.iter().find(|weight| !(weight.is_finite() && **weight > 0.0)) {
        return Err(format!("weights above 0, not {weight}"));
    }
    let uniform = (0..=count + degree).map(|index| (index.clamp(degree, count) - degree) as f64);
    let knots = if knots.is_empty() { uniform.collect() } else { knots.to_vec() };
    check_knots(&knots, degree, count)?;

    let spline = Nurbs { points, weights, knots: &knots, degree };
    let mut pen = Pen::default();
    let mut spans = (degree..count).filter(|&span| knots[span] < knots[span + 1]).peekable();
    pen.move_to(spans.peek().map_or(points[0], |&span| spline.at(span, knots[span]).0));
    let halvings = most_halvings(count - degree);
    for span in spans {
        spline.trace(&mut pen, span, knots[span], knots[span + 1], halvings);
    }
    Ok(pen.finish())
}

/// Of each span. A spline of very many is followed less closely, so that it fits in memory.
fn most_halvings(spans: usize) -> u32 {
    const MOST_HALVINGS: u32 = 9;
    const MOST_CUBICS: usize = 1 << 21;
    (MOST_CUBICS / spans).max(1).ilog2().min(MOST_HALVINGS)
}

fn check_knots(knots: &[f64], degree: usize, count: usize) -> Result<(), String> {
    let needed = count + degree + 1;
    if knots.len() != needed {
        return Err(format!(
            "{needed} knots ({count} points + degree {degree} + 1), not {}",
            knots.len()
        ));
    }
    if knots.iter().any(|knot| !knot.is_finite()) {
        return Err("knots that are finite".into());
    }
    if let Some(pair) = knots.windows(2).find(|pair| pair[1] < pair[0]) {
        return Err(format!("knots that never decrease, but {} follows {}", pair[1], pair[0]));
    }
    let first = knots[degree];
    let last = knots[count];
    if first == last {
        return Err(format!(
            "`knots[{degree}]` below `knots[{count}]`: the curve runs between them"
        ));
    }
    let breaks = |run: &&[f64]| run[0] == run[degree] && first < run[0] && run[0] < last;
    match knots.windows(degree + 1).find(breaks) {
        Some(run) => Err(format!("the inner knot {} at most {degree} times, its degree", run[0])),
        None => Ok(()),
    }
}

struct Nurbs<'a> {
    points: &'a [Point],
    weights: &'a [f64],
    knots: &'a [f64],
    degree: usize,
}

impl Nurbs<'_> {
    /// The point and the derivative at `u`, by de Boor's algorithm in homogeneous coordinates.
    fn at(&self, span: usize, u: f64) -> (Point, Vec2) {
        let degree = self.degree;
        let mut level: Vec<(Vec2, f64)> = (span - degree..=span)
            .map(|index| {
                let weight = *self.weights.get(index).unwrap_or(&1.0);
                (self.points[index].to_vec2() * weight, weight)
            })
            .collect();
        let mut slope = (Vec2::ZERO, 0.0);
        for round in 1..=degree {
            for index in (round..=degree).rev() {
                let low = self.knots[span - degree + index];
                let width = self.knots[span + 1 + index - round] - low;
                let a = level[index - 1];
                let b = level[index];
                let share = (u - low) / width;
                slope =
                    ((b.0 - a.0) * (degree as f64 / width), (b.1 - a.1) * degree as f64 / width);
                level[index] = (a.0 * (1.0 - share) + b.0 * share, mix(a.1, b.1, share));
            }
        }
        let (weighted, weight) = level[degree];
        let point = weighted / weight;
        (point.to_point(), (slope.0 - point * slope.1) / weight)
    }

    /// Adds cubics that match the curve in position and in parameter, halving until they do.
    fn trace(&self, pen: &mut Pen, span: usize, from: f64, to: f64, halvings_left: u32) {
        const TOLERANCE: f64 = 1e-4;
        let width = to - from;
        let (start, leaving) = self.at(span, from);
        let (end, arriving) = self.at(span, to);
        let [a, b, c] = hermite(start, leaving * width, end, arriving * width);
        let cubic = CubicBez::new(start, a, b, c);
        let strays = |t: f64| cubic.eval(t).distance(self.at(span, from + width * t).0) > TOLERANCE;
        if halvings_left > 0 && [0.25, 0.5, 0.75].into_iter().any(strays) {
            self.trace(pen, span, from, from + width / 2.0, halvings_left - 1);
            self.trace(pen, span, from + width / 2.0, to, halvings_left - 1);
        } else {
            pen.add_part(PathEl::CurveTo(a, b, c), width);
        }
    }
}

/// The handles and the end of the cubic with these ends and slopes.
fn hermite(start: Point, leaving: Vec2, end: Point, arriving: Vec2) -> [Point; 3] {
    [start + leaving / 3.0, end - arriving / 3.0, end]
}

fn cubics(start: Point, pieces: impl Iterator<Item = [Point; 3]>, closed: bool) -> Outline {
    let mut path = BezPath::new();
    path.move_to(start);
    path.extend(pieces.map(|[a, b, c]| PathEl::CurveTo(a, b, c)));
    path.extend(closed.then_some(PathEl::ClosePath));
    Outline::new(path, None)
}

pub fn at_least(needed: usize, points: &[Point]) -> Result<(), String> {
    if points.len() >= needed {
        return Ok(());
    }
    Err(format!("at least {needed} points, not {}", points.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_spline_of_many_spans_is_halved_less() {
        assert_eq!([1, 4096, 4097, 200_000, 10_000_000].map(most_halvings), [9, 9, 8, 3, 0]);
    }
}
