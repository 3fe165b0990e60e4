//! Morphing: two outlines cut into matching cubics, so that each point has somewhere near to go.

use kurbo::{BezPath, CubicBez, ParamCurve, ParamCurveArclen, PathEl, Point, Shape, Vec2};

use super::outline::Outline;
use super::pairing::{self, Sketch};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::interpolation::{mix, unit};
use crate::base::number::grouped;

#[derive(Debug)]
pub struct Morph(Vec<Pair>);

/// Two contours with equally many cubics.
#[derive(Debug)]
struct Pair {
    cubics: Vec<(CubicBez, CubicBez)>,
    closed: bool,
    stroke_shares: (f64, f64),
}

#[derive(Clone)]
struct Contour {
    cubics: Vec<CubicBez>,
    /// The fraction of the length at which each cubic ends.
    ends: Vec<f64>,
    closed: bool,
    /// Of a stroke's width. It is 0 for the point that a contour grows from, which would else be a dot.
    stroke_share: f64,
}

/// How many points stand for a contour when it is compared with another.
const PROBES: usize = 96;

/// Each contour is compared with every other.
const MOST_CONTOURS: usize = 20_000;

impl Morph {
    /// For outlines that a script gives.
    pub fn checked(from: &Outline, to: &Outline) -> Fallible<Morph> {
        if from.contours().count().max(to.contours().count()) > MOST_CONTOURS {
            let limit = grouped(MOST_CONTOURS as u64);
            let message = format!("this morph is over the limit of {limit} contours");
            return Err(Diagnostic::error(message).help("fade from one shape to the other"));
        }
        Ok(Morph::new(from, to))
    }

    pub fn new(from: &Outline, to: &Outline) -> Morph {
        let from = sort_by_role(from);
        let to = sort_by_role(to);
        // Solids go to solids and holes to holes, so that no contour has to turn inside out.
        Morph(from.iter().zip(&to).flat_map(|(from, to)| match_up(from, to)).collect())
    }

    pub fn at(&self, progress: f64) -> Outline {
        let mut path = BezPath::new();
        let mut stroke_shares = Vec::new();
        for pair in self.0.iter().filter(|pair| !pair.cubics.is_empty()) {
            // What has shrunk to nothing does not come back in an overshoot.
            let progress = match pair.stroke_shares {
                (0.0, _) => progress.max(0.0),
                (_, 0.0) => progress.min(1.0),
                _ => progress,
            };
            let (first, last) = pair.stroke_shares;
            stroke_shares.push(if first == last {
                first
            } else {
                unit(mix(first, last, progress))
            });
            for (index, (from, to)) in pair.cubics.iter().enumerate() {
                if index == 0 {
                    path.move_to(from.p0.lerp(to.p0, progress));
                }
                let ends = [(from.p1, to.p1), (from.p2, to.p2), (from.p3, to.p3)];
                let [a, b, c] = ends.map(|(from, to)| from.lerp(to, progress));
                path.curve_to(a, b, c);
            }
            path.extend(pair.closed.then_some(PathEl::ClosePath));
        }
        if stroke_shares.iter().all(|share| *share == 1.0) {
            stroke_shares.clear();
        }
        Outline { stroke_shares, ..Outline::new(path, None) }
    }
}

/// The solid contours, wound clockwise, and the holes, wound the other way. Largest first.
fn sort_by_role(outline: &Outline) -> [Vec<Contour>; 2] {
    let mut parts: Vec<(f64, &[PathEl], f64)> =
        outline.contours().map(|(part, share)| (part.area(), part, share)).collect();
    parts.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
    let boxes: Vec<_> = parts.iter().map(|(_, part, _)| part.bounding_box()).collect();
    let mut roles = [Vec::new(), Vec::new()];
    for (index, (area, part, share)) in parts.iter().enumerate() {
        let Some(contour) = Contour::of(part) else { continue };
        let probe = contour.point(0.37);
        let around = (0..index).filter(|&outer| {
            let (_, larger, _) = parts[outer];
            larger.last() == Some(&PathEl::ClosePath)
                && boxes[outer].contains_rect(boxes[index])
                && larger.winding(probe) != 0
        });
        let hole = contour.closed && around.count() % 2 == 1;
        let backward = contour.closed && (*area < 0.0) != hole;
        let contour = if backward { contour.reversed() } else { contour };
        // A lone move draws nothing.
        let stroke_share = if part.len() == 1 { 0.0 } else { *share };
        roles[usize::from(hole)].push(Contour { stroke_share, ..contour });
    }
    roles
}

/// Gives each contour its partner on the other side. Those left over shrink to their centre.
fn match_up(from: &[Contour], to: &[Contour]) -> Vec<Pair> {
    let sketches = |contours: &[Contour]| -> Vec<Sketch> {
        let probes = contours.iter().map(Contour::centred_probes);
        probes.map(|(centre, probes)| Sketch::new(centre, &probes)).collect()
    };
    let partners = pairing::partners(&sketches(from), &sketches(to));
    let mut is_taken = vec![false; to.len()];
    let mut pairs = Vec::new();
    let mut leaving = Vec::new();
    for (contour, partner) in from.iter().zip(partners) {
        match partner {
            Some(index) => {
                is_taken[index] = true;
                pairs.push(Pair::new(contour.clone(), to[index].clone()));
            }
            None => leaving.push(Pair::new(contour.clone(), contour.shrunk())),
        }
    }
    let coming = to.iter().zip(is_taken).filter(|(_, is_taken)| !is_taken);
    pairs.extend(leaving);
    pairs.extend(coming.map(|(contour, _)| Pair::new(contour.shrunk(), contour.clone())));
    pairs
}

impl Pair {
    fn new(from: Contour, to: Contour) -> Pair {
        let closed = from.closed && to.closed;
        let stroke_shares = (from.stroke_share, to.stroke_share);
        let (from, to) = if to.closed || !from.closed {
            let to = to.aligned_with(&from);
            (from, to)
        } else {
            (from.aligned_with(&to), to)
        };
        if let Some(cubics) = corner_to_corner(&from, &to) {
            return Pair { cubics, closed, stroke_shares };
        }
        let mut cuts: Vec<f64> = from.ends.iter().chain(&to.ends).copied().collect();
        cuts.push(0.0);
        cuts.sort_by(f64::total_cmp);
        cuts.dedup_by(|a, b| (*a - *b).abs() < 1e-9);
        let cubics =
            cuts.windows(2).map(|cut| (from.part(cut[0], cut[1]), to.part(cut[0], cut[1])));
        Pair { cubics: cubics.collect(), closed, stroke_shares }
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
        (!cubics.is_empty()).then_some(Contour { cubics, ends, closed, stroke_share: 1.0 })
    }

    fn dot(point: Point, closed: bool) -> Contour {
        Contour {
            cubics: vec![CubicBez::new(point, point, point, point)],
            ends: vec![1.0],
            closed,
            stroke_share: 0.0,
        }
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
        let mut least_cost = f64::INFINITY;
        let mut best = None;
        for way in &ways {
            // A corner is tried as a start too, and wins a tie, so that a shape matches itself.
            let corners = way.ends.iter().map(|end| end.fract()).take(4 * PROBES);
            let starts = corners.rev().chain((0..PROBES).map(|probe| probe as f64 / PROBES as f64));
            let starts: Vec<f64> = if way.closed { starts.collect() } else { vec![0.0] };
            let centre = way.centred_probes().0;
            for start in starts {
                let probes: Vec<Vec2> = way.probes(start).map(|probe| probe - centre).collect();
                let cost = spread(&wanted, &probes, 0);
                if cost < least_cost * (1.0 - 1e-6) {
                    least_cost = cost;
                    best = Some((way, start));
                }
            }
        }
        best.map_or_else(|| self.clone(), |(way, start)| way.starting_at(start))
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
