//! Finds the cubic Bézier easing that passes nearest to some points.

use crate::motion::easing::{bezier, spline_parameter};

/// `x1, y1, x2, y2`.
pub type Handles = [f64; 4];

pub const LINEAR: Handles = [0.0, 0.0, 1.0, 1.0];

/// A fraction of the time, and the fraction of the way then.
pub type Progress = (f64, f64);

pub fn progress(handles: Handles, time: f64) -> f64 {
    let [x1, y1, x2, y2] = handles;
    if x1 == y1 && x2 == y2 { time } else { bezier(y1, y2, spline_parameter(x1, x2, time)) }
}

/// How much each of the two handles counts at `t`.
fn weights(t: f64) -> [f64; 2] {
    [3.0 * t * (1.0 - t) * (1.0 - t), 3.0 * t * t * (1.0 - t)]
}

/// With its handles at the thirds, an easing is a polynomial, which least squares finds at once.
pub fn polynomial(points: &[Progress]) -> Option<Handles> {
    if let [(time, way)] = *points {
        // One point decides only a parabola.
        let bulge = (way - time) / (time * (1.0 - time)) / 3.0;
        return Some([1.0 / 3.0, 1.0 / 3.0 + bulge, 2.0 / 3.0, 2.0 / 3.0 + bulge]);
    }
    let rows = points.iter().map(|&(time, way)| (weights(time), way - time.powi(3)));
    let [y1, y2] = least_squares(rows, 0.0)?;
    Some([1.0 / 3.0, y1, 2.0 / 3.0, y2])
}

pub fn within([x1, y1, x2, y2]: Handles, (lowest, highest): (f64, f64)) -> Handles {
    [x1.clamp(0.0, 1.0), y1.clamp(lowest, highest), x2.clamp(0.0, 1.0), y2.clamp(lowest, highest)]
}

/// Moves all four numbers, by Levenberg and Marquardt's method. The `y`s stay within `heights`.
pub fn refined(start: Handles, points: &[Progress], heights: (f64, f64)) -> Handles {
    let error = |handles| -> f64 {
        points.iter().map(|&(time, way)| (progress(handles, time) - way).powi(2)).sum()
    };
    let mut best = start;
    let mut damping = 1e-4;
    let mut least = error(best);
    for _ in 0..16 {
        let [x1, y1, x2, y2] = best;
        let rows = points.iter().map(|&(time, way)| {
            let t = spline_parameter(x1, x2, time);
            let rate = |a: f64, b: f64| {
                a * (1.0 - t).powi(2) + 2.0 * (b - a) * t * (1.0 - t) + (1.0 - b) * t * t
            };
            let [first, second] = weights(t);
            let slope = rate(y1, y2) / rate(x1, x2).max(1e-6);
            ([-slope * first, first, -slope * second, second], way - bezier(y1, y2, t))
        });
        let Some(step) = least_squares(rows, damping) else { break };
        let tried = within(std::array::from_fn(|index| best[index] + step[index]), heights);
        match error(tried) {
            smaller if smaller < least => {
                let has_settled = smaller > 0.98 * least && damping < 1e-5;
                best = tried;
                least = smaller;
                damping /= 10.0;
                if has_settled {
                    break;
                }
            }
            _ => damping *= 10.0,
        }
    }
    best
}

/// Solves the normal equations by elimination. `None` if the rows do not decide the answer.
fn least_squares<const N: usize>(
    rows: impl Iterator<Item = ([f64; N], f64)>,
    damping: f64,
) -> Option<[f64; N]> {
    let mut matrix = [[0.0; N]; N];
    let mut sums = [0.0; N];
    for (row, wanted) in rows {
        for (index, factor) in row.into_iter().enumerate() {
            matrix[index].iter_mut().zip(row).for_each(|(sum, other)| *sum += factor * other);
            sums[index] += factor * wanted;
        }
    }
    (0..N).for_each(|index| matrix[index][index] += damping);
    for pivot in 0..N {
        let pivot_row = matrix[pivot];
        let pivot_sum = sums[pivot];
        for row in (0..N).filter(|row| *row != pivot) {
            let factor = matrix[row][pivot] / pivot_row[pivot];
            matrix[row].iter_mut().zip(pivot_row).for_each(|(cell, other)| *cell -= factor * other);
            sums[row] -= factor * pivot_sum;
        }
    }
    let answer: [f64; N] = std::array::from_fn(|index| sums[index] / matrix[index][index]);
    answer.iter().all(|part| part.is_finite()).then_some(answer)
}
