//! The form that every shape ends up in: Bézier segments, with the shape's own parameter.

use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::sync::Arc;

use kurbo::{Affine, BezPath, PathEl, Point, Rect, Shape, Vec2};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outline {
    pub path: BezPath,
    /// The shape's parameter where each segment ends, rising from 0 to any total. `None` when
    /// each segment is one piece of the shape.
    pub parameters: Option<Vec<f64>>,
    /// The tight box, kept because every frame may ask for the centre.
    pub bounds: Rect,
    /// If it is text, what the path is made of.
    pub letters: Vec<Letter>,
    /// In a morph where contours come or go, the share of a stroke's width that each contour has.
    pub stroke_shares: Vec<f64>,
}

#[derive(Clone, Debug)]
pub struct Letter {
    /// In ems. All texts in a font share it.
    pub form: Arc<Outline>,
    pub origin: Vec2,
    /// How long an em is.
    pub size: f64,
}

impl PartialEq for Letter {
    fn eq(&self, other: &Letter) -> bool {
        (self.origin, self.size) == (other.origin, other.size)
            && (Arc::ptr_eq(&self.form, &other.form) || self.form.path == other.form.path)
    }
}

/// A cubic that spans this angle strays from its circle by under 1e-7 of the radius.
const ARC_STEP: f64 = TAU / 16.0;

impl Outline {
    pub fn new(path: BezPath, parameters: Option<Vec<f64>>) -> Outline {
        let bounds = match path.elements() {
            [PathEl::MoveTo(only)] | [PathEl::MoveTo(only), PathEl::ClosePath] => {
                Rect::from_points(*only, *only)
            }
            _ => path.bounding_box(),
        };
        Outline { path, parameters, bounds, letters: Vec::new(), stroke_shares: Vec::new() }
    }

    pub fn of_letters(letters: Vec<Letter>) -> Outline {
        let count = letters.iter().map(|letter| letter.form.path.elements().len()).sum();
        let mut elements = Vec::with_capacity(count);
        let mut bounds: Option<Rect> = None;
        for letter in letters.iter().filter(|letter| !letter.form.path.is_empty()) {
            let transform = Affine::scale(letter.size).then_translate(letter.origin);
            elements.extend(letter.form.path.iter().map(|element| transform * element));
            let own = transform.transform_rect_bbox(letter.form.bounds);
            bounds = Some(bounds.map_or(own, |all| all.union(own)));
        }
        let path = BezPath::from_vec(elements);
        Outline { path, bounds: bounds.unwrap_or_default(), letters, ..Outline::default() }
    }

    pub fn polyline(points: impl IntoIterator<Item = Point>, closed: bool) -> Outline {
        let mut points = points.into_iter();
        let first = points.next().map(PathEl::MoveTo);
        let close = first.and(closed.then_some(PathEl::ClosePath));
        let path = first.into_iter().chain(points.map(PathEl::LineTo)).chain(close);
        Outline::new(path.collect(), None)
    }

    /// Clockwise from the top left.
    pub fn rect(rect: Rect, corner_radius: f64) -> Outline {
        let Rect { x0, y0, x1, y1 } = rect;
        let radius = corner_radius.min(rect.width() / 2.0).min(rect.height() / 2.0);
        if radius <= 0.0 {
            return Outline::polyline(
                [(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(Point::from),
                true,
            );
        }
        let x0 = x0 + radius;
        let y0 = y0 + radius;
        let x1 = x1 - radius;
        let y1 = y1 - radius;
        let mut pen = Pen::default();
        pen.move_to(Point::new(x0, rect.y0));
        for (quarter, centre) in [(x1, y0), (x1, y1), (x0, y1), (x0, y0)].into_iter().enumerate() {
            let (x, y) = [(0.0, -1.0), (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)][quarter];
            pen.add(PathEl::LineTo(Point::from(centre) + Vec2::new(x, y) * radius));
            let place = Affine::translate(centre) * Affine::scale(radius);
            pen.arc(place, (quarter as f64 - 1.0) * FRAC_PI_2, FRAC_PI_2);
        }
        pen.close();
        pen.finish()
    }

    /// About the origin, clockwise from its rightmost point.
    pub fn ellipse(radii: Vec2) -> Outline {
        Outline::arc(radii, 0.0, TAU)
    }

    /// Angles are in radians. A whole turn is closed.
    pub fn arc(radii: Vec2, start: f64, sweep: f64) -> Outline {
        let place = Affine::scale_non_uniform(radii.x, radii.y);
        let mut pen = Pen::default();
        pen.move_to(place * Vec2::from_angle(start).to_point());
        pen.arc(place, start, sweep.clamp(-TAU, TAU));
        if sweep.abs() >= TAU {
            pen.land_on(pen.start);
            pen.close();
        }
        pen.finish()
    }

    /// Clockwise from a tip at the top.
    pub fn star(corners: usize, radius: f64, inner_radius: f64) -> Outline {
        let points = (0..2 * corners).map(|index| {
            let direction = Vec2::from_angle(index as f64 * PI / corners as f64 - FRAC_PI_2);
            (direction * if index % 2 == 0 { radius } else { inner_radius }).to_point()
        });
        Outline::polyline(points, true)
    }

    /// Clockwise from the top, with a level side at the bottom. What a fraction of a side adds opens at the top.
    pub fn regular_polygon(sides: f64, radius: f64) -> Outline {
        let half = (sides / 2.0).ceil() as i32;
        let steps =
            (-half..half).map(|index| (f64::from(index) + 0.5).clamp(-sides / 2.0, sides / 2.0));
        let mut corners =
            Vec::from_iter(steps.map(|step| direction(FRAC_PI_2 + step * TAU / sides)));
        corners.pop_if(|last| last.x == 0.0);
        Outline::polyline(corners.into_iter().map(|corner| (corner * radius).to_point()), true)
    }

    pub fn transformed(&self, transform: Affine) -> Outline {
        let stroke_shares = self.stroke_shares.clone();
        Outline { stroke_shares, ..Outline::new(transform * &self.path, self.parameters.clone()) }
    }

    /// Each with its share of a stroke's width.
    pub fn contours(&self) -> impl Iterator<Item = (&[PathEl], f64)> {
        super::trim::contours(&self.path)
            .zip(self.stroke_shares.iter().copied().chain(std::iter::repeat(1.0)))
    }

    pub fn is_closed(&self) -> bool {
        self.path.elements().last() == Some(&PathEl::ClosePath)
    }
}

/// Builds an outline piece by piece, where one piece may take several segments.
#[derive(Default)]
pub struct Pen {
    path: BezPath,
    parameters: Vec<f64>,
    start: Point,
    pub at: Point,
}

impl Pen {
    pub fn move_to(&mut self, point: Point) {
        self.path.move_to(point);
        self.start = point;
        self.at = point;
    }

    /// Adds a piece that is one segment.
    pub fn add(&mut self, segment: PathEl) {
        self.add_part(segment, 1.0);
    }

    /// Adds a segment that takes `share` of the parameter.
    pub fn add_part(&mut self, segment: PathEl, share: f64) {
        if self.path.elements().last() == Some(&PathEl::ClosePath) {
            self.path.move_to(self.at);
        }
        self.at = segment.end_point().unwrap_or(self.at);
        self.path.push(segment);
        self.parameters.push(self.parameters.last().unwrap_or(&0.0) + share);
    }

    /// Adds, as one piece, an arc of the unit circle as `place` moves it.
    pub fn arc(&mut self, place: Affine, start: f64, sweep: f64) {
        let count = (sweep.abs() / ARC_STEP - 1e-9).ceil().max(1.0);
        let step = sweep / count;
        let handle = 4.0 / 3.0 * (step / 4.0).tan();
        for index in 0..count as usize {
            let from = direction(start + step * index as f64);
            let to = direction(start + step * (index + 1) as f64);
            let [a, b, c] = [from + from.turn_90() * handle, to - to.turn_90() * handle, to]
                .map(|point| place * point.to_point());
            self.add_part(PathEl::CurveTo(a, b, c), 1.0 / count);
        }
    }

    /// Moves the end of the last curve by its rounding error.
    pub fn land_on(&mut self, point: Point) {
        if let Some(PathEl::CurveTo(_, _, end)) = self.path.elements_mut().last_mut() {
            *end = point;
            self.at = point;
        }
    }

    pub fn close(&mut self) {
        if self.at.distance(self.start) < 1e-9 {
            self.land_on(self.start);
        }
        if self.at != self.start {
            self.parameters.push(self.parameters.last().unwrap_or(&0.0) + 1.0);
        }
        self.path.close_path();
        self.at = self.start;
    }

    pub fn finish(self) -> Outline {
        Outline::new(self.path, Some(self.parameters))
    }
}

/// Exact on the axes, so that a circle's quarters print as whole numbers.
fn direction(angle: f64) -> Vec2 {
    let exact = |part: f64| if part.abs() < 1e-15 { 0.0 } else { part };
    Vec2::new(exact(angle.cos()), exact(angle.sin()))
}
