//! Surfaces and curves in space, from the functions that give their points.

pub type Vector = [f64; 3];

pub enum Mesh {
    /// Some have only three different corners.
    Faces(Vec<[Vector; 4]>),
    /// `None` is a gap. One point alone is the place of a label.
    Curve(Vec<Option<Vector>>),
}

const BISECTIONS: usize = 14;

impl Mesh {
    /// A face for each cell of the grid, cut off where `at` stops giving points.
    pub fn surface<E>(
        us: &[f64],
        vs: &[f64],
        mut at: impl FnMut([f64; 2]) -> Result<Option<Vector>, E>,
    ) -> Result<Mesh, E> {
        let grid = vs.iter().flat_map(|v| us.iter().map(|u| [*u, *v]));
        let grid = grid.map(|place| Ok((place, at(place)?))).collect::<Result<Vec<_>, E>>()?;
        let columns = us.len().max(1);
        let mut faces = Vec::with_capacity(grid.len());
        for first in (0..grid.len().saturating_sub(columns)).filter(|at| (at + 1) % columns != 0) {
            let cell = [0, 1, columns + 1, columns].map(|step| grid[first + step]);
            let mut corners = Vec::with_capacity(6);
            for (own, next) in (0..4).map(|side| (cell[side], cell[(side + 1) % 4])) {
                corners.extend(own.1);
                match (own, next) {
                    ((inside, Some(point)), (outside, None))
                    | ((outside, None), (inside, Some(point))) => {
                        corners.push(last_point(inside, point, outside, &mut at)?);
                    }
                    _ => {}
                }
            }
            let corner = |index: usize| corners[index.min(corners.len() - 1)];
            let fan = (1..corners.len().saturating_sub(1)).step_by(2);
            faces.extend(fan.map(|second| [0, second, second + 1, second + 2].map(corner)));
        }
        Ok(Mesh::Faces(faces))
    }

    pub fn points(&self) -> impl Iterator<Item = &Vector> {
        let (faces, curve): (&[_], &[_]) = match self {
            Mesh::Faces(faces) => (faces, &[]),
            Mesh::Curve(points) => (&[], points),
        };
        faces.iter().flatten().chain(curve.iter().flatten())
    }
}

/// On the way from `inside`, where it is `point`, to `outside`, where there is none.
fn last_point<E>(
    mut inside: [f64; 2],
    mut point: Vector,
    mut outside: [f64; 2],
    at: &mut impl FnMut([f64; 2]) -> Result<Option<Vector>, E>,
) -> Result<Vector, E> {
    for _ in 0..BISECTIONS {
        let middle = [0, 1].map(|way| (inside[way] + outside[way]) / 2.0);
        match at(middle)? {
            Some(found) => (inside, point) = (middle, found),
            None => outside = middle,
        }
    }
    Ok(point)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disc_is_cut_at_its_rim() {
        let steps = Vec::from_iter((0..=40).map(|step| f64::from(step) * 0.06 - 1.2));
        let disc = |[u, v]: [f64; 2]| Ok::<_, ()>((u.hypot(v) <= 1.0).then_some([u, v, 0.0]));
        let Ok(Mesh::Faces(faces)) = Mesh::surface(&steps, &steps, disc) else { panic!() };
        let area = |[a, b, c, d]: &[Vector; 4]| {
            ((c[0] - a[0]) * (d[1] - b[1]) - (c[1] - a[1]) * (d[0] - b[0])) / 2.0
        };
        assert!((faces.iter().map(area).sum::<f64>() - std::f64::consts::PI).abs() < 0.003);
    }
}
