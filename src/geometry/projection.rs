//! Surfaces and curves in space, as flat faces and lines from the back to the front. z is up.

use std::collections::VecDeque;

use kurbo::{Point, Vec2};

use super::mesh::{Mesh, Vector};

pub struct View {
    right: Vector,
    up: Vector,
    toward_eye: Vector,
    /// Nearly that. Pieces are sorted along it.
    sorting: Vector,
    /// From the origin to the eye. It may be infinite.
    distance: f64,
    /// The pixels of one unit at the origin, and where that is drawn.
    zoom: f64,
    center: Point,
}

pub struct Piece {
    /// The index of its mesh.
    pub mesh: usize,
    pub form: Form,
    /// How near it is to the eye.
    depth: f64,
}

pub enum Form {
    /// `normal` is of length 1, and on the side that is seen.
    Face {
        corners: [Point; 4],
        center: Vector,
        normal: Vector,
    },
    Line(VecDeque<Point>),
    Label,
}

/// Nearer to the eye than this share of its distance, nothing is drawn.
const NEAREST: f64 = 0.05;

/// In a space that reaches about 1 from the origin. Any more, and a line shows through a coarse surface.
const MOST_LIFT: f64 = 0.1;

/// In degrees. The order of the pieces changes only in such steps, and between them a vector export can
/// tween each piece. Pieces that overlap are so near side by side that the error does not show.
const SORTING_STEP: f64 = 12.0;

pub fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn minus(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

pub fn normalized(vector: Vector) -> Vector {
    let length = dot(vector, vector).sqrt().max(f64::MIN_POSITIVE);
    vector.map(|part| part / length)
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

fn direction(azimuth: f64, elevation: f64) -> Vector {
    let around = Vec2::from_angle(azimuth.to_radians());
    let (height, level) = elevation.to_radians().sin_cos();
    [around.x * level, around.y * level, height]
}

impl View {
    /// The eye is `azimuth` degrees from the x axis toward the y axis, and `elevation` above their plane.
    pub fn new(azimuth: f64, elevation: f64, distance: f64, zoom: f64, center: Point) -> View {
        let around = Vec2::from_angle(azimuth.to_radians());
        let toward_eye = direction(azimuth, elevation);
        let [rough_azimuth, rough_elevation] =
            [azimuth, elevation].map(|angle| ((angle / SORTING_STEP).floor() + 0.5) * SORTING_STEP);
        let sorting = direction(rough_azimuth, rough_elevation);
        let right = [-around.y, around.x, 0.0];
        View { right, up: cross(toward_eye, right), toward_eye, sorting, distance, zoom, center }
    }

    /// `None` at the eye or behind it.
    pub fn project(&self, point: Vector) -> Option<Point> {
        let away = 1.0 - dot(point, self.toward_eye) / self.distance;
        let flat = Vec2::new(dot(point, self.right), -dot(point, self.up));
        Some(self.center + flat * (self.zoom / away)).filter(|it| away > NEAREST && it.is_finite())
    }

    /// A direction above and to the left of the eye.
    pub fn over_the_shoulder(&self) -> Vector {
        normalized(
            [0, 1, 2].map(|at| self.toward_eye[at] + 0.8 * self.up[at] - 0.6 * self.right[at]),
        )
    }

    /// Each mesh comes with the share of it that is drawn, if it is a curve. The farthest piece is first.
    pub fn pieces(&self, meshes: &[(&Mesh, f64)]) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let mut lift = 0.0f64;
        for (index, (mesh, _)) in meshes.iter().enumerate() {
            if let Mesh::Faces(faces) = mesh {
                lift = lift.max(self.add_faces(index, faces, &mut pieces));
            }
        }
        for (index, (mesh, share)) in meshes.iter().enumerate() {
            let Mesh::Curve(points) = mesh else { continue };
            if let [Some(place)] = points[..] {
                let depth = dot(place, self.sorting) + 2.0 * lift;
                pieces.push(Piece { mesh: index, form: Form::Label, depth });
            }
            for [a, b] in segments(points, *share) {
                let Some((start, end)) = self.project(a).zip(self.project(b)) else { continue };
                let depth = (dot(a, self.sorting) + dot(b, self.sorting)) / 2.0 + lift;
                pieces.push(Piece { mesh: index, form: Form::Line([start, end].into()), depth });
            }
        }
        pieces.sort_by(|a, b| a.depth.total_cmp(&b.depth));
        pieces.dedup_by(|next, last| last.mesh == next.mesh && last.form.take_in(&next.form));
        pieces
    }

    /// Gives how far a curve that lies on it must be lifted to be drawn after its faces.
    fn add_faces(&self, mesh: usize, faces: &[[Vector; 4]], pieces: &mut Vec<Piece>) -> f64 {
        let mut diagonals = 0.0;
        for &[a, b, c, d] in faces {
            let placed = [a, b, c, d].map(|corner| self.project(corner));
            let [Some(p), Some(q), Some(r), Some(s)] = placed else { continue };
            let center = [0, 1, 2].map(|at| (a[at] + b[at] + c[at] + d[at]) / 4.0);
            let side = -(r - p).cross(s - q).signum();
            let normal = normalized(cross(minus(c, a), minus(d, b))).map(|part| part * side);
            let form = Form::Face { corners: [p, q, r, s], center, normal };
            pieces.push(Piece { mesh, form, depth: dot(center, self.sorting) });
            diagonals += dot(minus(c, a), minus(c, a)).sqrt();
        }
        (diagonals / faces.len().max(1) as f64).min(MOST_LIFT)
    }
}

/// Of the first `share` of a curve.
fn segments(points: &[Option<Vector>], share: f64) -> impl Iterator<Item = [Vector; 2]> {
    let reach = share * (points.len() as f64 - 1.0);
    points.windows(2).enumerate().filter_map(move |(index, pair)| {
        let (a, b) = pair[0].zip(pair[1])?;
        let part = Some(reach - index as f64).filter(|part| *part > 0.0)?;
        Some([a, if part >= 1.0 { b } else { [0, 1, 2].map(|at| a[at] + (b[at] - a[at]) * part) }])
    })
}

impl Form {
    /// Joins a line that goes on from either end of this one.
    fn take_in(&mut self, other: &Form) -> bool {
        let (Form::Line(own), Form::Line(other)) = (self, other) else { return false };
        if own.back() == other.front() {
            own.extend(other.range(1..));
        } else if own.front() == other.back() {
            own.push_front(other[0]);
        } else {
            return false;
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_is_one_line_whether_it_comes_or_goes() {
        let view = View::new(0.0, 0.0, f64::INFINITY, 1.0, Point::ZERO);
        for way in [1.0, -1.0] {
            let curve = Mesh::Curve([0.0, 1.0, 2.0, 3.0].map(|y| Some([way * y, y, 0.0])).into());
            let pieces = view.pieces(&[(&curve, 1.0)]);
            let [Piece { form: Form::Line(points), .. }] = &pieces[..] else { panic!() };
            assert_eq!(Vec::from_iter(points.iter().map(|it| it.x)), [0.0, 1.0, 2.0, 3.0]);
        }
    }
}
