//! Morphing: two outlines cut into matching cubics, so that each point has somewhere near to go.

use kurbo::{BezPath, CubicBez, ParamCurve, ParamCurveArclen, PathEl, Point, Shape, Vec2};

use super::outline::Outline;
use crate::base::interpolation::unit;

#[derive(Debug)]
pub struct Morph(Vec<Pair>);

/// Two contours with equally many cubics.
#[derive(Debug)]
struct Pair {
    cubics: Vec<(CubicBez, CubicBez)>,
    closed: bool,
}

#[derive(Clone)]
struct Contour {
    cubics: Vec<CubicBez>,
    /// The fraction of the length at which each cubic ends.
    ends: Vec<f64>,
    closed: bool,
}

/// How many points stand for a contour when it is compared with another.
const PROBES: usize = 96;

impl Morph {
    pub fn new(from: &BezPath, to: &BezPath) -> Morph {
        let from = sort_by_role(from);
        let to = sort_by_role(to);
        let mut pairs = Vec::new();
        // Solids go to solids and holes to holes, so that no contour has to turn inside out.
        for (from, to) in from.into_iter().zip(to) {
            pairs.extend(match_up(from, to).into_iter().map(|(from, to)| Pair::new(from, to)));
        }
        Morph(pairs)
    }

    pub fn at(&self, progress: f64) -> Outline {
        let mut path = BezPath::new();
        for pair in &self.0 {
            for (index, (from, to)) in pair.cubics.iter().enumerate() {
                if index == 0 {
                    path.move_to(from.p0.lerp(to.p0, progress));
                }
                let ends = [(from.p1, to.p1), (from.p2, to.p2), (from.p3, to.p3)];
                let [a, b, c] = ends.map(|(from, to)| from.lerp(to, progress));
                path.curve_to(a, b, c);
            }
            path.extend((pair.closed && !pair.cubics.is_empty()).then_some(PathEl::ClosePath));
        }
        Outline::new(path, None)
    }
}

/// The solid contours, wound clockwise, and the holes, wound the other way. Largest first.
fn sort_by_role(path: &BezPath) -> [Vec<Contour>; 2] {
    let starts = |_: &PathEl, next: &PathEl| !matches!(next, PathEl::MoveTo(_));
    let mut parts: Vec<(f64, &[PathEl])> =
        path.elements().chunk_by(starts).map(|part| (part.area(), part)).collect();
    parts.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
    let boxes: Vec<_> = parts.iter().map(|(_, part)| part.bounding_box()).collect();
    let mut roles = [Vec::new(), Vec::new()];
    for (index, (area, part)) in parts.iter().enumerate() {
        let Some(contour) = Contour::of(part) else { continue };
        let probe = contour.point(0.37);
        let around = (0..index).filter(|&outer| {
            let (_, larger) = parts[outer];
            larger.last() == Some(&PathEl::ClosePath)
                && boxes[outer].contains_rect(boxes[index])
                && larger.winding(probe) != 0
        });
        let hole = contour.closed && around.count() % 2 == 1;
        let backward = contour.closed && (*area < 0.0) != hole;
        roles[usize::from(hole)].push(if backward { contour.reversed() } else { contour });
    }
    roles
}

/// Gives each contour the likest one on the other side. Those left over shrink to their centre.
fn match_up(from: Vec<Contour>, to: Vec<Contour>) -> Vec<(Contour, Contour)> {
    let describe = |contours: Vec<Contour>| {
        let mut described: Vec<(Vec2, f64, Contour)> = Vec::new();
        for contour in contours {
            let (centre, probes) = contour.centred_probes();
            let size = probes.iter().map(|probe| probe.length()).sum::<f64>() / PROBES as f64;
            described.push((centre, size, contour));
        }
        // Places count from the middle of the whole, in units of its size.
        let count = described.len() as f64;
        let middle = described.iter().fold(Vec2::ZERO, |sum, one| sum + one.0) / count;
        let reach = described.iter().map(|one| (one.0 - middle).length() + one.1);
        let reach = reach.fold(1e-9, f64::max);
        let scaled = |(centre, size, contour)| ((centre - middle) / reach, size / reach, contour);
        described.into_iter().map(scaled).collect::<Vec<(Vec2, f64, Contour)>>()
    };
    let swapped = from.len() > to.len();
    let (fewer, more) = if swapped { (to, from) } else { (from, to) };
    let mut free = describe(more);
    let mut pairs = Vec::new();
    for (centre, size, contour) in describe(fewer) {
        let unlike = |index: &usize| {
            (free[*index].0 - centre).length() + 2.0 * (free[*index].1 - size).abs()
        };
        let best = (0..free.len()).min_by(|a, b| unlike(a).total_cmp(&unlike(b)));
        pairs.extend(best.map(|best| (contour, free.swap_remove(best).2)));
    }
    pairs.extend(free.into_iter().map(|(_, _, contour)| (contour.shrunk(), contour)));
    pairs.into_iter().map(|(a, b)| if swapped { (b, a) } else { (a, b) }).collect()
}

impl Pair {
    fn new(from: Contour, to: Contour) -> Pair {
        let closed = from.closed && to.closed;
        let (from, to) = if to.closed || !from.closed {
            let to = to.aligned_with(&from);
            (from, to)
        } else {
            (from.aligned_with(&to), to)
        };
        if let Some(cubics) = corner_to_corner(&from, &to) {
            return Pair { cubics, closed };
        }
        let mut cuts: Vec<f64> = from.ends.iter().chain(&to.ends).copied().collect();
        cuts.push(0.0);
        cuts.sort_by(f64::total_cmp);
        cuts.dedup_by(|a, b| (*a - *b).abs() < 1e-9);
        let cubics =
            cuts.windows(2).map(|cut| (from.part(cut[0], cut[1]), to.part(cut[0], cut[1])));
        Pair { cubics: cubics.collect(), closed }
    }
}

/// Contours with equally many pieces were usually drawn to correspond, such as a wide and a tall
/// rectangle. They go piece to piece, unless that travels much further than going by length.
fn corner_to_corner(from: &Contour, to: &Contour) -> Option<Vec<(CubicBez, CubicBez)>> {
    let count = from.cubics.len();
    let mut to_cubics = to.cubics.clone();
    // Aligning may have cut one piece in two, at the ends of the list.
    if to.closed && to_cubics.len() == count + 1 {
        let head = to_cubics.remove(0);
        let tail = to_cubics.pop()?;
        let share = unit_share(tail.arclen(1e-6), head.arclen(1e-6));
        let whole = CubicBez::new(
            tail.p0,
            tail.p0.lerp(tail.p1, 1.0 / share),
            head.p3.lerp(head.p2, 1.0 / (1.0 - share)),
            head.p3,
        );
        if whole.eval(share).distance(head.p0) > 1e-3 {
            return None;
        }
        to_cubics.insert(0, whole);
    }
    if to_cubics.len() != count || count > 2000 {
        return None;
    }
    let (from_centre, from_probes) = from.centred_probes();
    let (to_centre, to_probes) = to.centred_probes();
    let travel = |shift: usize| {
        let moves = (0..count).map(|i| to_cubics[(i + shift) % count].p0 - from.cubics[i].p0);
        moves.map(|step| (step - to_centre + from_centre).hypot2()).sum::<f64>() / count as f64
    };
    let shifts = 0..if from.closed && to.closed { count } else { 1 };
    let shift = shifts.min_by(|a, b| travel(*a).total_cmp(&travel(*b)))?;
    if travel(shift) > 4.0 * spread(&from_probes, &to_probes, 0) / PROBES as f64 + 1e-9 {
        return None;
    }
    to_cubics.rotate_left(shift);
    Some(from.cubics.iter().copied().zip(to_cubics).collect())
}

fn unit_share(part: f64, rest: f64) -> f64 {
    (part / (part + rest)).clamp(1e-9, 1.0 - 1e-9)
}

/// The summed squares of how far the points go, when `to` starts `shift` probes later.
fn spread(from: &[Vec2], to: &[Vec2], shift: usize) -> f64 {
    from.iter().zip(to.iter().cycle().skip(shift)).map(|(a, b)| (*a - *b).hypot2()).sum()
}

impl Contour {
    fn of(part: &[PathEl]) -> Option<Contour> {
        // A line becomes a cubic of even speed, so that cutting it by length is exact.
        let cubics = kurbo::segments(part.iter().copied()).map(|segment| match segment.as_line() {
            Some(line) => {
                CubicBez::new(line.p0, line.eval(1.0 / 3.0), line.eval(2.0 / 3.0), line.p1)
            }
            None => segment.to_cubic(),
        });
        let closed = part.last() == Some(&PathEl::ClosePath);
        let first = part.first()?.end_point()?;
        Some(Contour::new(cubics.collect(), closed).unwrap_or(Contour::dot(first, closed)))
    }

    fn new(mut cubics: Vec<CubicBez>, closed: bool) -> Option<Contour> {
        let mut ends = Vec::new();
        let mut total = 0.0;
        cubics.retain(|cubic| {
            let length = cubic.arclen(1e-6);
            let counts = length > 1e-9 && length.is_finite();
            if counts {
                total += length;
                ends.push(total);
            }
            counts
        });
        ends.iter_mut().for_each(|end| *end /= total);
        (!cubics.is_empty()).then_some(Contour { cubics, ends, closed })
    }

    fn dot(point: Point, closed: bool) -> Contour {
        Contour { cubics: vec![CubicBez::new(point, point, point, point)], ends: vec![1.0], closed }
    }

    fn shrunk(&self) -> Contour {
        Contour::dot(self.centred_probes().0.to_point(), self.closed)
    }

    fn reversed(&self) -> Contour {
        let cubics = self.cubics.iter().rev().map(|c| CubicBez::new(c.p3, c.p2, c.p1, c.p0));
        Contour::new(cubics.collect(), self.closed).unwrap_or_else(|| self.clone())
    }

    /// The same contour, with the direction and the start that lie nearest to `other`'s.
    fn aligned_with(&self, other: &Contour) -> Contour {
        let wanted = other.centred_probes().1;
        let mut ways = vec![self.clone()];
        if !(self.closed && other.closed) {
            ways.push(self.reversed());
        }
        let mut best = (f64::INFINITY, self.clone());
        for way in ways {
            // A corner is tried as a start too, and wins a tie, so that a shape matches itself.
            let corners = way.ends.iter().map(|end| end.fract()).take(4 * PROBES);
            let starts = corners.rev().chain((0..PROBES).map(|probe| probe as f64 / PROBES as f64));
            let starts: Vec<f64> = if way.closed { starts.collect() } else { vec![0.0] };
            let centre = way.centred_probes().0;
            for start in starts {
                let probes: Vec<Vec2> = way.probes(start).map(|probe| probe - centre).collect();
                let cost = spread(&wanted, &probes, 0);
                if cost < best.0 * (1.0 - 1e-6) {
                    best = (cost, way.starting_at(start));
                }
            }
        }
        best.1
    }

    fn starting_at(&self, fraction: f64) -> Contour {
        let (index, t) = self.locate(fraction);
        let cut = self.cubics[index];
        let mut cubics = vec![cut.subsegment(t..1.0)];
        cubics.extend(self.cubics[index + 1..].iter().chain(&self.cubics[..index]));
        cubics.push(cut.subsegment(0.0..t));
        Contour::new(cubics, self.closed).unwrap_or_else(|| self.clone())
    }

    fn probes(&self, start: f64) -> impl Iterator<Item = Vec2> {
        let fraction = move |probe| (start + (probe as f64 + 0.5) / PROBES as f64).fract();
        (0..PROBES).map(move |probe| self.point(fraction(probe)).to_vec2())
    }

    fn centred_probes(&self) -> (Vec2, Vec<Vec2>) {
        let probes: Vec<Vec2> = self.probes(0.0).collect();
        let centre = probes.iter().fold(Vec2::ZERO, |sum, probe| sum + *probe) / PROBES as f64;
        (centre, probes.into_iter().map(|probe| probe - centre).collect())
    }

    fn point(&self, fraction: f64) -> Point {
        let (index, t) = self.locate(fraction);
        self.cubics[index].eval(t)
    }

    /// Between two fractions that lie in one cubic.
    fn part(&self, from: f64, to: f64) -> CubicBez {
        let (index, _) = self.locate((from + to) / 2.0);
        self.cubics[index].subsegment(self.within(index, from)..self.within(index, to))
    }

    fn locate(&self, fraction: f64) -> (usize, f64) {
        let index = self.ends.partition_point(|&end| end <= fraction).min(self.ends.len() - 1);
        (index, self.within(index, fraction))
    }

    fn within(&self, index: usize, fraction: f64) -> f64 {
        let start = index.checked_sub(1).map_or(0.0, |before| self.ends[before]);
        unit((fraction - start) / (self.ends[index] - start))
    }
}
