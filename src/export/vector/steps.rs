//! A layer's pose as a chain of simple transforms with few keys each.

use kurbo::Vec2;

use super::curve::Curve;
use super::film::Layer;
use super::fit::Fitter;
use super::precision::{Precision, ink};
use super::series::Series;
use crate::display::Pose;

/// Angles are in degrees.
#[derive(Clone)]
pub enum Step {
    Move(Curve),
    /// x and y, each with keys of its own.
    MoveEach(Curve, Curve),
    Turn(Curve),
    SkewX(Curve),
    Scale(Curve),
}

/// Outermost first. Gives none that does nothing.
pub fn steps(
    layer: &Layer,
    fitter: Fitter,
    (around, inside): (Precision, Precision),
    has_skew: bool,
) -> Vec<Step> {
    let poses = &layer.distortion;
    if poses.values().all(Pose::only_moves) {
        return moves(&layer.position, fitter, around.length()).into_iter().collect();
    }
    let ink = ink(&layer.body);
    let reach = poses.most(|pose| {
        let ink = ink - pose.pivot;
        ink.x0.abs().max(ink.x1.abs()).hypot(ink.y0.abs().max(ink.y1.abs()))
    });
    let turn = |angle: &dyn Fn(&Pose) -> f64| {
        let curve = fitter.fit(poses, inside.ratio(reach).to_degrees(), |pose| [angle(pose)]);
        (!curve.is_always(&[0.0])).then_some(curve)
    };
    let placed = layer.position.zip(poses, |position, pose| *position + pose.pivot);
    let mut steps = Vec::from_iter(moves(&placed, fitter, around.length()));
    let stretch =
        poses.most(|pose| Pose { scale: Vec2::splat(1.0), ..*pose }.affine().spectral_norm());
    if poses.values().all(|pose| pose.skew.y == 0.0 && (has_skew || pose.skew.x == 0.0)) {
        steps.extend(turn(&|pose| pose.rotate).map(Step::Turn));
        steps.extend(turn(&|pose| pose.skew.x).map(Step::SkewX));
    } else {
        steps.extend(turn(&|pose| pose.rotate + Unskewed::of(pose).after).map(Step::Turn));
        let stretches = poses.map(|pose| Unskewed::of(pose).stretch);
        steps.extend(scales(&stretches, fitter, inside.ratio(reach)));
        steps.extend(turn(&|pose| Unskewed::of(pose).before).map(Step::Turn));
    }
    steps.extend(scales(&poses.map(|pose| pose.scale), fitter, around.ratio(reach * stretch)));
    let back = fitter.fit(poses, inside.length(), |pose| [-pose.pivot.x, -pose.pivot.y]);
    steps.extend((!back.is_always(&[0.0, 0.0])).then_some(Step::Move(back)));
    steps
}

/// A skew as a turn, a stretch and a turn (its singular value decomposition), which every player draws.
struct Unskewed {
    before: f64,
    stretch: Vec2,
    after: f64,
}

impl Unskewed {
    fn of(pose: &Pose) -> Unskewed {
        let [_, down, across, ..] = Pose { skew: pose.skew, ..Pose::IDENTITY }.affine().as_coeffs();
        let shear = (down + across) / 2.0;
        let twist = (down - across) / 2.0;
        let size = twist.hypot(1.0);
        let angle = twist.atan().to_degrees();
        Unskewed {
            before: angle / 2.0 - 45.0,
            stretch: Vec2::new(size + shear, size - shear),
            after: angle / 2.0 + 45.0,
        }
    }
}

enum Pair {
    Together(Curve),
    Apart(Curve, Curve),
}

/// One curve, unless x and y need far fewer keys by themselves.
fn pair(series: &Series<Vec2>, fitter: Fitter, tolerance: f64) -> Pair {
    let together = fitter.fit(series, tolerance, |both| [both.x, both.y]);
    if together.keys.len() <= 2 || !series.varies(|both| both.x) || !series.varies(|both| both.y) {
        return Pair::Together(together);
    }
    let x = fitter.fit(series, tolerance, |both| [both.x]);
    let y = fitter.fit(series, tolerance, |both| [both.y]);
    if together.keys.len() <= x.keys.len() + y.keys.len() {
        Pair::Together(together)
    } else {
        Pair::Apart(x, y)
    }
}

fn moves(positions: &Series<Vec2>, fitter: Fitter, tolerance: f64) -> Option<Step> {
    match pair(positions, fitter, tolerance) {
        Pair::Together(both) => (!both.is_always(&[0.0, 0.0])).then_some(Step::Move(both)),
        Pair::Apart(x, y) => Some(Step::MoveEach(x, y)),
    }
}

fn scales(scales: &Series<Vec2>, fitter: Fitter, tolerance: f64) -> Vec<Step> {
    match pair(scales, fitter, tolerance) {
        Pair::Together(both) if both.is_always(&[1.0, 1.0]) => Vec::new(),
        Pair::Together(both) => vec![Step::Scale(both)],
        Pair::Apart(x, y) => {
            vec![Step::Scale(x.map(|x| [x[0], 1.0])), Step::Scale(y.map(|y| [1.0, y[0]]))]
        }
    }
}
