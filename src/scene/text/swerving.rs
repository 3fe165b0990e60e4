//! Terms that would run through each other on their way go round in an arc, so that both stay readable.

use kurbo::{Rect, Vec2};

use super::pairing::Pair;
use super::typeset::{Glyph, Typeset};
use crate::base::interpolation::mix;

/// The work grows with the square of their number, and so many cannot be followed by eye anyway.
const MOST_MOVERS: usize = 120;
const LOOKS: usize = 12;
/// In ems. Those that go right try upward first, and the others downward.
const HEIGHTS: [f64; 9] = [0.0, 0.6, -0.6, 1.0, -1.0, 1.5, -1.5, 2.2, -2.2];
/// What a swerve of one em costs, as a share of the mover's area that is covered all the way.
const RELUCTANCE: f64 = 0.04;

/// How much of its swerve a term has made, at a fraction of its way.
pub fn arc(progress: f64) -> f64 {
    (4.0 * progress * (1.0 - progress)).max(0.0)
}

/// Pairs that move as one.
struct Mover {
    pairs: Vec<usize>,
    from: Rect,
    to: Rect,
    swerve: f64,
}

impl Mover {
    fn travel(&self) -> Vec2 {
        self.to.center() - self.from.center()
    }

    /// As a root and what is under it, or the parts of a fraction, when all of that goes elsewhere.
    fn is_stacked_with(&self, other: &Mover) -> bool {
        let share_a_column = |a: Rect, b: Rect| a.x0 < b.x1 && b.x0 < a.x1;
        let shorter = self.travel().hypot().min(other.travel().hypot());
        let of_left_edge = |it: &Mover| Vec2::new(it.to.x0 - it.from.x0, it.travel().y);
        let drifts = [self.travel() - other.travel(), of_left_edge(self) - of_left_edge(other)];
        share_a_column(self.from, other.from)
            && share_a_column(self.to, other.to)
            && drifts.iter().any(|drift| drift.hypot() < shorter / 2.0)
    }

    fn at(&self, progress: f64, swerve: f64) -> Rect {
        let (from, to) = (self.from, self.to);
        let side = |a, b| mix(a, b, progress);
        Rect::new(
            side(from.x0, to.x0),
            side(from.y0, to.y0),
            side(from.x1, to.x1),
            side(from.y1, to.y1),
        ) + Vec2::new(0.0, swerve * arc(progress))
    }

    /// The share of the smaller of the two that the other covers, on average.
    fn overlap(&self, swerve: f64, other: &Mover) -> f64 {
        let share_at = |progress| {
            let (own, theirs) = (self.at(progress, swerve), other.at(progress, other.swerve));
            own.intersect(theirs).area() / own.area().min(theirs.area()).max(f64::MIN_POSITIVE)
        };
        // One may lie in the other's box all along, as under a root.
        let usual = share_at(0.0).max(share_at(1.0));
        let extra = (1..LOOKS).map(|look| (share_at(look as f64 / LOOKS as f64) - usual).max(0.0));
        extra.sum::<f64>() / LOOKS as f64
    }
}

pub fn choose(pairs: &mut [Pair], old: &Typeset, new: &Typeset) {
    let mut movers = movers(pairs, old, new);
    if movers.len() > MOST_MOVERS {
        return;
    }
    let em = old.letters.iter().map(|glyph| glyph.size).fold(0.0, f64::max);
    movers.sort_by(|a, b| a.travel().hypot().total_cmp(&b.travel().hypot()));
    for index in 0..movers.len() {
        let (settled, [mover, ..]) = movers.split_at_mut(index) else { continue };
        let step = if mover.travel().x > 0.0 { -em } else { em };
        let cost = |height: f64| {
            let overlaps = settled.iter().map(|other| mover.overlap(height * step, other));
            overlaps.sum::<f64>() + RELUCTANCE * height.abs()
        };
        let best = HEIGHTS.map(|it| (cost(it), it)).into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        mover.swerve = best.map_or(0.0, |(_, height)| height * step);
        mover.pairs.iter().for_each(|&pair| pairs[pair].swerve = mover.swerve);
    }
}

fn movers(pairs: &[Pair], old: &Typeset, new: &Typeset) -> Vec<Mover> {
    let union =
        |glyphs: &[Glyph]| glyphs.iter().map(|it| it.cell).reduce(|all, one| all.union(one));
    let mut order: Vec<usize> = (0..pairs.len()).collect();
    order.sort_by_key(|&index| pairs[index].old.start);
    let mut movers = Vec::<Mover>::new();
    for index in order {
        let pair = &pairs[index];
        let before = old.letters_in(std::slice::from_ref(&pair.old));
        let after = new.letters_in(std::slice::from_ref(&pair.new));
        let (Some(from), Some(to)) = (union(&before), union(&after)) else { continue };
        let own = Mover { pairs: vec![index], from, to, swerve: 0.0 };
        let goes_along = |last: &&mut Mover| {
            last.pairs.iter().any(|&it| pairs[it].group == pair.group)
                || last.is_stacked_with(&own)
                || ((last.travel() - own.travel()).hypot() < 1e-6
                    && from.x0 - last.from.x1 < before[0].size / 2.0)
        };
        match movers.last_mut().filter(goes_along) {
            Some(last) => {
                last.pairs.push(index);
                last.from = last.from.union(from);
                last.to = last.to.union(to);
            }
            None => movers.push(own),
        }
    }
    movers
}
