//! Which contour of one outline turns into which of another.

use std::f64::consts::FRAC_PI_4;

use kurbo::Vec2;

/// Where a contour is, and roughly what it is like.
#[derive(Clone, Copy)]
pub struct Sketch {
    centre: Vec2,
    /// How far it spreads in four directions, which tells a lying bar from a standing one.
    spreads: [f64; 4],
}

impl Sketch {
    /// `probes` lie evenly along it, and count from `centre`.
    pub fn new(centre: Vec2, probes: &[Vec2]) -> Sketch {
        let spreads = [0.0, 1.0, 2.0, 3.0].map(|eighths| {
            let direction = Vec2::from_angle(eighths * FRAC_PI_4);
            let squares = probes.iter().map(|probe| probe.dot(direction).powi(2));
            (squares.sum::<f64>() / probes.len() as f64).sqrt()
        });
        Sketch { centre, spreads }
    }

    fn size(&self) -> f64 {
        self.spreads[0].hypot(self.spreads[2])
    }

    fn unlikeness(&self, other: &Sketch) -> f64 {
        let spreads = self.spreads.iter().zip(other.spreads).map(|(a, b)| (a - b).abs());
        (self.centre - other.centre).length() + 0.7 * spreads.sum::<f64>()
    }
}

/// For each of `from`, its partner's index in `to`. As many are paired as can be.
pub fn partners(from: &[Sketch], to: &[Sketch]) -> Vec<Option<usize>> {
    let fitted = fitted(from, to);
    let the_same = |from: &[Sketch]| {
        let mut partners = vec![None; from.len()];
        pair_off(from, to, &mut partners, |sketch| 0.01 * sketch.size() + 1e-9);
        partners
    };
    // A row of bars that moves by one bar moves as a whole, though most of it would fit where it is.
    if from.len() == to.len() {
        let moved = the_same(&fitted);
        if moved.iter().all(Option::is_some) {
            return moved;
        }
    }
    let unmoved = the_same(from);
    // The rest go by their places as they are, or by their places in the whole, which may have moved and grown.
    let ways = [from, &fitted].map(|from| {
        let mut partners = unmoved.clone();
        (pair_off(from, to, &mut partners, |_| f64::INFINITY), partners)
    });
    let [(as_they_are, by_place), (in_the_whole, by_role)] = ways;
    if as_they_are <= in_the_whole { by_place } else { by_role }
}

/// Pairs those that have no partner yet and are at most `bound` unlike, and gives their summed unlikeness.
fn pair_off(
    from: &[Sketch],
    to: &[Sketch],
    partners: &mut [Option<usize>],
    bound: fn(&Sketch) -> f64,
) -> f64 {
    let mut is_free = vec![true; to.len()];
    partners.iter().flatten().for_each(|&taken| is_free[taken] = false);
    let likest = |index: usize, is_free: &[bool]| {
        let free = (0..to.len()).filter(|&other| is_free[other]);
        free.map(|other| (from[index].unlikeness(&to[other]), other))
            .min_by(|a, b| a.0.total_cmp(&b.0))
    };
    // The surest choose first, so that none takes what is plainly another's.
    let single = (0..from.len()).filter(|&index| partners[index].is_none());
    let mut turns: Vec<_> =
        single.filter_map(|index| Some((likest(index, &is_free)?.0, index))).collect();
    turns.sort_by(|a, b| a.0.total_cmp(&b.0));
    turns.retain(|&(unlikeness, index)| unlikeness <= bound(&from[index]));
    let mut sum = 0.0;
    for (_, index) in turns {
        if let Some((unlikeness, other)) = likest(index, &is_free)
            && unlikeness <= bound(&from[index])
        {
            partners[index] = Some(other);
            is_free[other] = false;
            sum += unlikeness;
        }
    }
    sum
}

/// `sketches`, moved and scaled as a whole to where `others` are.
fn fitted(sketches: &[Sketch], others: &[Sketch]) -> Vec<Sketch> {
    let (middle, reach) = middle_and_reach(sketches);
    let (new_middle, new_reach) = middle_and_reach(others);
    let scale = new_reach / reach;
    let fit = |sketch: &Sketch| Sketch {
        centre: new_middle + (sketch.centre - middle) * scale,
        spreads: sketch.spreads.map(|spread| spread * scale),
    };
    sketches.iter().map(fit).collect()
}

fn middle_and_reach(sketches: &[Sketch]) -> (Vec2, f64) {
    let middle =
        sketches.iter().fold(Vec2::ZERO, |sum, one| sum + one.centre) / sketches.len() as f64;
    let reaches = sketches.iter().map(|one| (one.centre - middle).length() + one.size());
    (middle, reaches.fold(1e-9, f64::max))
}
