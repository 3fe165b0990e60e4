//! Curves that are given by a function, as points. `None` among them is a gap.

use kurbo::{Point, Rect};

/// How far a chord may stray from the curve, in pixels.
const TOLERANCE: f64 = 0.2;
/// What is still apart after so many splits is a jump or a pole.
const DEPTH: u32 = 40;
/// For each interval, so that noise costs only so much.
const MOST_SPLITS: u32 = 200;
/// Off centre, since a function such as `sign` is on its chord at the very middle.
const SPLIT: f64 = 0.46;
const FARTHEST: f64 = 1e9;

type Sample = (f64, Option<Point>);

struct Tracer<F> {
    curve: F,
    window: Rect,
    splits_left: u32,
    points: Vec<Option<Point>>,
}

/// Evenly spaced points, and more where the curve bends within `window`. It has a gap at each jump
/// and pole, and where `curve` gives none.
pub fn trace<E>(
    curve: impl FnMut(f64) -> Result<Option<Point>, E>,
    [from, to]: [f64; 2],
    intervals: usize,
    window: Rect,
) -> Result<Vec<Option<Point>>, E> {
    let mut tracer = Tracer { curve, window, splits_left: 0, points: Vec::new() };
    let mut last = tracer.sample(from)?;
    add(&mut tracer.points, last.1);
    for index in 1..=intervals {
        let share = index as f64 / intervals as f64;
        let next =
            tracer.sample(if index == intervals { to } else { from + (to - from) * share })?;
        tracer.splits_left = MOST_SPLITS;
        tracer.join(last, next, 0)?;
        last = next;
    }
    tracer.points.pop_if(|last| last.is_none());
    Ok(tracer.points)
}

impl<E, F: FnMut(f64) -> Result<Option<Point>, E>> Tracer<F> {
    fn sample(&mut self, parameter: f64) -> Result<Sample, E> {
        let near = |part: f64| part.clamp(-FARTHEST, FARTHEST);
        let point = (self.curve)(parameter)?.filter(|point| point.is_finite());
        Ok((parameter, point.map(|point| Point::new(near(point.x), near(point.y)))))
    }

    /// Adds what comes after `first`, up to `last`.
    fn join(&mut self, first: Sample, last: Sample, depth: u32) -> Result<(), E> {
        if depth == DEPTH {
            if first.1.zip(last.1).is_some_and(|(a, b)| a.distance(b) > 1.0) {
                add(&mut self.points, None);
            }
        } else if self.splits_left > 0 && (first.1.is_some() || last.1.is_some()) {
            self.splits_left -= 1;
            let middle = self.sample(first.0 + (last.0 - first.0) * SPLIT)?;
            let is_done = match [first.1, middle.1, last.1] {
                [Some(a), Some(b), Some(c)] => {
                    b.distance(a.lerp(c, SPLIT)) < TOLERANCE.min(0.1 * a.distance(c)).max(0.01)
                        || !Rect::from_points(a, c).union_pt(b).overlaps(self.window)
                }
                _ => false,
            };
            if !is_done {
                self.join(first, middle, depth + 1)?;
                return self.join(middle, last, depth + 1);
            }
        }
        add(&mut self.points, last.1);
        Ok(())
    }
}

/// No gap comes first, and none follows another.
fn add(points: &mut Vec<Option<Point>>, point: Option<Point>) {
    if point.is_some() || points.last().is_some_and(Option::is_some) {
        points.push(point);
    }
}

/// What lies within `window`.
pub fn clipped(points: &[Option<Point>], window: Rect) -> Vec<Option<Point>> {
    let window = window.inflate(1e-6, 1e-6);
    let mut kept = Vec::with_capacity(points.len());
    let mut is_joined = false;
    for pair in points.windows(2) {
        let ends = pair[0].zip(pair[1]);
        let Some(((a, b), (enter, leave))) = ends.zip(ends.and_then(|it| share_within(it, window)))
        else {
            is_joined = false;
            continue;
        };
        if !is_joined {
            add(&mut kept, None);
            kept.push(Some(a.lerp(b, enter)));
        }
        is_joined = leave == 1.0;
        kept.push(Some(if is_joined { b } else { a.lerp(b, leave) }));
    }
    kept
}

/// The fractions of a line between which it is within `window`, after Liang and Barsky.
fn share_within((a, b): (Point, Point), window: Rect) -> Option<(f64, f64)> {
    let mut share = (0.0f64, 1.0f64);
    for (start, way, low, high) in
        [(a.x, b.x - a.x, window.x0, window.x1), (a.y, b.y - a.y, window.y0, window.y1)]
    {
        if way == 0.0 {
            (low..=high).contains(&start).then_some(())?;
            continue;
        }
        let [first, second] = [low, high].map(|edge| (edge - start) / way);
        share = (share.0.max(first.min(second)), share.1.min(first.max(second)));
    }
    (share.0 < share.1 && a.is_finite() && b.is_finite()).then_some(share)
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOW: Rect = Rect::new(-400.0, -300.0, 400.0, 300.0);

    /// At 100 pixels to the unit.
    fn runs(f: impl Fn(f64) -> f64) -> Vec<Vec<Point>> {
        let curve = |x: f64| Ok::<_, ()>(Some(Point::new(x * 100.0, f(x) * 100.0)));
        let points = clipped(&trace(curve, [-4.0, 4.0], 100, WINDOW).unwrap(), WINDOW);
        points.split(Option::is_none).map(|run| run.iter().flatten().copied().collect()).collect()
    }

    #[test]
    fn breaks_where_the_function_does() {
        assert_eq!(runs(f64::tan).len(), 3);
        assert_eq!(runs(|x| 1.0 / x).len(), 2);
        assert_eq!(runs(|x| 0.01 / (x - 0.3).powi(2)).len(), 2);
        assert_eq!(runs(|x| (x / 2.0 + 0.25).floor()).len(), 5);
        assert_eq!(runs(|x| (x * x - 1.0).sqrt()).len(), 2);
    }

    #[test]
    fn stays_whole_where_it_is_only_steep() {
        for f in [f64::cbrt, f64::abs, |x: f64| (500.0 * x).tanh(), |x: f64| (x - 0.013).cbrt()] {
            assert_eq!(runs(f).len(), 1);
        }
    }

    #[test]
    fn reaches_the_end_of_a_domain_and_the_edge_of_the_window() {
        assert!(runs(|x| (x - 0.013).sqrt())[0][0].distance(Point::new(1.3, 0.0)) < 0.01);
        assert!((runs(f64::ln)[0][0].y + 300.0).abs() < 1e-3);
    }

    #[test]
    fn chords_stay_near_the_curve() {
        for pair in runs(|x| (9.0 * x).sin())[0].windows(2) {
            let middle = pair[0].midpoint(pair[1]);
            assert!((middle.y - 100.0 * (0.09 * middle.x).sin()).abs() < 0.5);
        }
    }
}
