//! The polygon of a stroke along an open contour that has no corner and no tight bend, as most dashes are.
//! Its sides are then the contour moved along its normals, which needs no fitting of curves.

use std::f64::consts::PI;

use kurbo::{
    Cap, CubicBez, ParamCurve, ParamCurveDeriv, PathEl, PathSeg, Point, Stroke, Vec2, segments,
};

/// A curve is halved at most so often, to show that it bends gently.
const MOST_HALVINGS: u32 = 5;
/// Steps are even, so a piece that needs more is halved, and each half gets what it needs.
const STEPS_TO_A_PIECE: f64 = 8.0;
/// More points than this on one piece or cap are left to the general stroker.
const MOST_STEPS: f64 = 1000.0;

pub struct Ribbon {
    half_width: f64,
    tolerance: f64,
    /// The points inside each cap, in half widths ahead and to the side.
    caps: [Vec<Vec2>; 2],
    /// Points of the contour, each with its direction, as long as the half width.
    spine: Vec<(Point, Vec2)>,
}

impl Ribbon {
    pub fn new(style: &Stroke, tolerance: f64) -> Option<Ribbon> {
        let half_width = style.width / 2.0;
        let steps = (PI / (8.0 * tolerance / half_width).sqrt()).ceil().max(2.0);
        let cap = |cap: Cap| match cap {
            Cap::Butt => Vec::new(),
            Cap::Square => vec![Vec2::new(1.0, -1.0), Vec2::new(1.0, 1.0)],
            Cap::Round => Vec::from_iter(
                (1..steps as u32).map(|it| Vec2::from_angle(PI * (f64::from(it) / steps - 0.5))),
            ),
        };
        (steps <= MOST_STEPS).then(|| Ribbon {
            half_width,
            tolerance,
            caps: [style.start_cap, style.end_cap].map(cap),
            spine: Vec::new(),
        })
    }

    /// It winds as kurbo's strokes do. `None`, with nothing added, for any other contour.
    pub fn trace(&mut self, contour: &[PathEl], add: &mut impl FnMut(PathEl)) -> Option<()> {
        if contour.last() == Some(&PathEl::ClosePath) {
            return None;
        }
        self.spine.clear();
        for segment in segments(contour.iter().copied()) {
            match segment {
                PathSeg::Line(line) => {
                    self.begin(line.p0, line.p1 - line.p0)?;
                    self.spine.push((line.p1, self.ahead(line.p1 - line.p0)));
                }
                curve => self.follow(curve.to_cubic(), 0)?,
            }
        }
        let (&first, &last) = self.spine.first().zip(self.spine.last())?;
        add(PathEl::MoveTo(first.0 - first.1.turn_90()));
        let mut line_to = |point| add(PathEl::LineTo(point));
        let on_cap =
            |(end, ahead): (Point, Vec2), at: &Vec2| end + ahead * at.x + ahead.turn_90() * at.y;
        self.spine[1..].iter().for_each(|(point, ahead)| line_to(*point - ahead.turn_90()));
        self.caps[1].iter().for_each(|at| line_to(on_cap(last, at)));
        self.spine.iter().rev().for_each(|(point, ahead)| line_to(*point + ahead.turn_90()));
        self.caps[0].iter().for_each(|at| line_to(on_cap((first.0, -first.1), at)));
        Some(())
    }

    fn ahead(&self, way: Vec2) -> Vec2 {
        way * (self.half_width / way.length_squared().sqrt())
    }

    /// Fails at a corner, and where there is no direction.
    fn begin(&mut self, point: Point, way: Vec2) -> Option<()> {
        let ahead = Some(self.ahead(way)).filter(|it| it.is_finite())?;
        match self.spine.last() {
            None => self.spine.push((point, ahead)),
            Some(last) if (last.1 - ahead).length_squared() < (self.tolerance / 16.0).powi(2) => {}
            Some(_) => return None,
        }
        Some(())
    }

    fn follow(&mut self, curve: CubicBez, halvings: u32) -> Option<()> {
        let velocity = curve.deriv();
        let acceleration = velocity.deriv();
        let chord = curve.p3 - curve.p0;
        let handles = [velocity.p0, velocity.p1, velocity.p2].map(Point::to_vec2);
        let along = handles.map(|it| it.dot(chord));
        let slowest = along[0].min(along[1]).min(along[2]) / chord.length_squared().sqrt();
        // At most so much of the acceleration is sideways, and takes the curve from its chords.
        let turns = |push: Point| handles.map(|way| way.cross(push.to_vec2()).abs());
        let turns = [turns(acceleration.p0), turns(acceleration.p1)];
        let sharpest = turns.as_flattened().iter().fold(0.0, |most, it| it.max(most)) / slowest;
        // At most the half width over the radius of the bend.
        let tightness = self.half_width * sharpest / (slowest * slowest);
        // The general stroker spends the tolerance twice: on fitting curves, and on flattening them.
        let steps = (sharpest * (1.0 + tightness) / (8.0 * 2.0 * self.tolerance)).sqrt();
        let most_steps = if halvings < MOST_HALVINGS { STEPS_TO_A_PIECE } else { MOST_STEPS };
        if slowest > 0.0 && tightness < 0.5 && steps <= most_steps {
            let steps = steps as u32 + 1;
            self.begin(curve.p0, velocity.p0.to_vec2())?;
            for t in (1..=steps).map(|step| f64::from(step) / f64::from(steps)) {
                self.spine.push((curve.eval(t), self.ahead(velocity.eval(t).to_vec2())));
            }
            return Some(());
        }
        let (first, second) = (halvings < MOST_HALVINGS).then(|| curve.subdivide())?;
        self.follow(first, halvings + 1)?;
        self.follow(second, halvings + 1)
    }
}
