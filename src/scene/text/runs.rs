//! Gathers glyphs into runs that look and move alike, so that a frame costs by the run and not by the glyph.
//!
//! A text that glides is several wordings at once, each with a weight. Runs do not depend on the weights.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use kurbo::{BezPath, PathEl, Vec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::pairing::{Pair, shared_out};
use super::selection::Selector;
use super::swerving::arc;
use super::tokens::key_of;
use super::typeset::{Glyph, Tint, Typeset, beginning_in, outline_of};
use crate::base::interpolation::share_of;
use crate::display::Pose;
use crate::geometry::morph::Morph;
use crate::geometry::outline::Outline;

pub type Each<T> = SmallVec<[T; 2]>;

pub enum Branch {
    Run(Box<Run>),
    /// By its place among the selectors.
    Piece(usize, Vec<Branch>),
}

pub struct Run {
    /// The same for the same letters, however they are set.
    pub id: u64,
    /// As the first wording that has them sets them, each with how many letters come up to its end.
    pub members: Vec<(Glyph, usize)>,
    /// How many letters that wording has.
    pub total: usize,
    /// One for each wording.
    pub stops: Each<Stop>,
    /// For a glyph that changes its form: its outline in each wording.
    outlines: Vec<Arc<Outline>>,
    morph: OnceCell<Morph>,
    whole: OnceCell<Arc<Outline>>,
    pieces: Pieces,
    /// Whether another run draws the same glyphs, for the wordings in which other pieces have them.
    has_twin: bool,
}

/// Where a run is in one wording. In one that lacks it, it waits as the nearest before or after has it.
#[derive(Clone, Copy)]
pub struct Stop {
    pub is_present: bool,
    /// The wording that the rest is from.
    pub wording: usize,
    pub tint: Tint,
    pub line: usize,
    shift: Vec2,
    scale: f64,
    /// On the way here.
    swerve: f64,
}

/// From the outside in, each with the match that has the glyph.
type Pieces = SmallVec<[(usize, usize); 2]>;

/// A wording whose ligatures are cut where pieces end.
struct Cut<'a> {
    typeset: &'a Typeset,
    /// Letters, and then ornaments.
    glyphs: Vec<Glyph>,
    letters: usize,
    pieces: Vec<Pieces>,
}

impl<'a> Cut<'a> {
    fn new(typeset: &'a Typeset, selectors: &[Selector]) -> Cut<'a> {
        let selections = selectors.iter().map(|selector| typeset.select(selector));
        let mut selections: Vec<(usize, Rc<[Range<usize>]>)> = selections.enumerate().collect();
        selections.sort_by_key(|(piece, ranges)| nesting(&selectors[*piece], ranges));
        let ends = selections
            .iter()
            .flat_map(|(_, ranges)| ranges.iter().flat_map(|it| [it.start, it.end]));
        let mut cuts: Vec<usize> = ends.collect();
        cuts.sort_unstable();
        cuts.dedup();
        let mut glyphs = Vec::with_capacity(typeset.letters.len() + typeset.ornaments.len());
        typeset.letters.iter().for_each(|glyph| glyph.split(&typeset.text, &cuts, &mut glyphs));
        let letters = glyphs.len();
        typeset.ornaments.iter().for_each(|glyph| glyph.split(&typeset.text, &cuts, &mut glyphs));
        let mut cut = Cut { typeset, pieces: vec![Pieces::new(); glyphs.len()], glyphs, letters };
        for (piece, ranges) in selections {
            for (nth, range) in ranges.iter().enumerate() {
                cut.beginning_in(range)
                    .into_iter()
                    .flatten()
                    .for_each(|it| cut.pieces[it].push((piece, nth)));
            }
        }
        cut
    }

    /// Of the letters, and of the ornaments.
    fn beginning_in(&self, range: &Range<usize>) -> [Range<usize>; 2] {
        let (letters, ornaments) = self.glyphs.split_at(self.letters);
        let later = beginning_in(ornaments, range);
        [beginning_in(letters, range), later.start + self.letters..later.end + self.letters]
    }
}

/// A piece with a lesser one lies around one with a greater.
pub fn nesting<'a>(selector: &'a Selector, ranges: &[Range<usize>]) -> impl Ord + use<'a> {
    (std::cmp::Reverse(ranges.iter().map(Range::len).max()), selector)
}

/// A glyph through the wordings: its index in each that has it, and its swerve on the way there.
type Career = Each<Option<(usize, f64)>>;

fn careers(cuts: &[Cut], pairs: &[Rc<[Pair]>]) -> Vec<Career> {
    let mut careers = Vec::<Career>::new();
    // The careers that each glyph of the wording before has.
    let mut holders = Vec::<SmallVec<[usize; 1]>>::new();
    for (wording, cut) in cuts.iter().enumerate() {
        let mut next = vec![SmallVec::new(); cut.glyphs.len()];
        let is_inked = |cut: &Cut, range: Range<usize>| -> SmallVec<[usize; 8]> {
            range.filter(|it| !cut.glyphs[*it].is_blank()).collect()
        };
        for pair in wording.checked_sub(1).into_iter().flat_map(|before| pairs[before].iter()) {
            let earlier = &cuts[wording - 1];
            for (old, new) in
                earlier.beginning_in(&pair.old).into_iter().zip(cut.beginning_in(&pair.new))
            {
                let (old, new) = (is_inked(earlier, old), is_inked(cut, new));
                for (from, to) in
                    shared_out(old.len(), new.len()).map(|(from, to)| (old[from], new[to]))
                {
                    if !earlier.glyphs[from].form.can_become(&cut.glyphs[to].form) {
                        continue;
                    }
                    let own = &holders[from];
                    // A glyph that splits copies only one of those that merged into it, or they would multiply.
                    let copy = [careers.len()];
                    let heirs = if careers[own[0]][wording].is_some() {
                        careers.push(careers[own[to % own.len()]].clone());
                        &copy[..]
                    } else {
                        &own[..]
                    };
                    for &career in heirs {
                        careers[career][wording] = Some((to, pair.swerve));
                        next[to].push(career);
                    }
                }
            }
        }
        for (index, holders) in next.iter_mut().enumerate().filter(|(_, it)| it.is_empty()) {
            let mut career = Career::from_elem(None, cuts.len());
            career[wording] = Some((index, 0.0));
            holders.push(careers.len());
            careers.push(career);
        }
        holders = next;
    }
    careers
}

/// `pairs` lead from each wording to the next. With `is_by_letter`, each glyph is a run.
pub fn gather(
    typesets: &[&Typeset],
    pairs: &[Rc<[Pair]>],
    selectors: &[Selector],
    is_by_letter: bool,
) -> Vec<Branch> {
    let cuts: Vec<Cut> = typesets.iter().map(|typeset| Cut::new(typeset, selectors)).collect();
    let mut runs = Vec::<Run>::new();
    let mut by_look = FxHashMap::default();
    for career in careers(&cuts, pairs) {
        let places = || {
            career.iter().enumerate().filter_map(|(wording, it)| Some((wording, it.as_ref()?.0)))
        };
        let Some((home, index)) = places().next() else { continue };
        let (cut, glyph) = (&cuts[home], &cuts[home].glyphs[index]);
        if glyph.is_blank() && !(is_by_letter && cuts.len() == 1) {
            continue;
        }
        let mut nearest = (home, glyph);
        let shown: Each<(usize, &Glyph)> = (career.iter().enumerate())
            .map(|(wording, place)| {
                nearest =
                    place.map_or(nearest, |(index, _)| (wording, &cuts[wording].glyphs[index]));
                nearest
            })
            .collect();
        let morphs = shown.iter().any(|(_, it)| {
            !Rc::ptr_eq(&it.form, &glyph.form) && it.form.outline.path != glyph.form.outline.path
        });
        let rank =
            cut.typeset.letters.partition_point(|letter| letter.range.start <= glyph.range.start);
        // A line's number comes with its first letter.
        let letters = &cut.typeset.letters;
        let rank = match glyph.range.start < cut.typeset.text.len() {
            true => rank,
            false => (letters.partition_point(|it| it.line < glyph.line) + 1).min(letters.len()),
        };
        // A contour with no partner shrinks where it is, so the forms morph in one place.
        let travel = |there: &Glyph| there.cell.center() - glyph.cell.center();
        let same_pieces =
            |a: &Pieces, b: &Pieces| a.iter().map(|it| it.0).eq(b.iter().map(|it| it.0));
        let mut all_pieces: Each<&Pieces> =
            places().map(|(wording, index)| &cuts[wording].pieces[index]).collect();
        all_pieces.dedup_by(|a, b| same_pieces(a, b));
        for &pieces in &all_pieces {
            let stop =
                |(place, &(wording, there)): (&Option<(usize, f64)>, &(usize, &Glyph))| Stop {
                    is_present: place.is_some_and(|(index, _)| {
                        same_pieces(&cuts[wording].pieces[index], pieces)
                    }),
                    wording,
                    tint: there.tint,
                    line: there.line,
                    shift: if morphs { travel(there) } else { there.origin - glyph.origin },
                    scale: if morphs || there.size == glyph.size {
                        1.0
                    } else {
                        there.size / glyph.size.max(1e-9)
                    },
                    swerve: place.map_or(0.0, |(_, swerve)| swerve),
                };
            let stops: Each<Stop> = career.iter().zip(&shown).map(stop).collect();
            let is_alone = is_by_letter
                || morphs
                || glyph.form.inset.is_some()
                || stops.iter().any(|it| it.scale != 1.0);
            let look = (
                stops.iter().map(Stop::look).collect::<Each<_>>(),
                pieces.clone(),
                index >= cut.letters,
                all_pieces.len(),
            );
            let run =
                if is_alone { runs.len() } else { *by_look.entry(look).or_insert(runs.len()) };
            if run == runs.len() {
                runs.push(Run {
                    id: 0,
                    members: Vec::new(),
                    total: cut.typeset.letters.len(),
                    stops,
                    outlines: shown
                        .iter()
                        .filter(|_| morphs)
                        .map(|(_, it)| {
                            outline_of([&Glyph { origin: it.origin - travel(it), ..(*it).clone() }])
                        })
                        .collect(),
                    morph: OnceCell::new(),
                    whole: OnceCell::new(),
                    pieces: pieces.clone(),
                    has_twin: all_pieces.len() > 1,
                });
            }
            let run = &mut runs[run];
            run.id = key_of((
                run.id,
                cut.typeset.text.get(glyph.range.clone()),
                run.members.is_empty().then_some(rank),
            )) | 1 << 63;
            run.members.push((glyph.clone(), rank));
        }
    }
    // A run is solid to clicks all over its box, and must not cover a piece.
    runs.sort_by_key(|run| (!run.is_backdrop(), !is_by_letter && !run.pieces.is_empty()));
    nested(runs, 0)
}

fn nested(runs: Vec<Run>, depth: usize) -> Vec<Branch> {
    let mut branches = Vec::new();
    let mut inside = FxHashMap::<usize, Vec<Run>>::default();
    for run in runs {
        match run.pieces.get(depth) {
            None => branches.push(Branch::Run(Box::new(run))),
            Some(&(piece, _)) => {
                let runs = inside.entry(piece).or_default();
                branches.extend(runs.is_empty().then(|| Branch::Piece(piece, Vec::new())));
                runs.push(run);
            }
        }
    }
    for branch in &mut branches {
        if let Branch::Piece(piece, inner) = branch {
            let runs = inside.remove(piece).unwrap_or_default();
            *inner = crate::base::limits::with_stack(|| nested(runs, depth + 1));
        }
    }
    branches
}

impl Stop {
    fn look(&self) -> u64 {
        let tint = match self.tint {
            Tint::Host => (0, 0),
            Tint::Fixed(color) => (1, u32::from_le_bytes(color.bytes()) as usize),
            Tint::Backdrop(color) => (2, u32::from_le_bytes(color.bytes()) as usize),
            Tint::Span(index) => (3, index),
        };
        let way = [self.shift.x, self.shift.y, self.swerve].map(|it| (it * 1024.0).round() as i64);
        key_of((self.is_present, tint, self.line, way))
    }
}

/// What comes or goes is unseen for this share of its tween, so that it is not in the way of what glides.
const UNSEEN_SHARE: f64 = 0.45;

impl Run {
    /// A glyph that stays as it is.
    pub fn of(glyph: Glyph, wording: usize) -> Run {
        let stop = Stop {
            is_present: true,
            wording,
            tint: glyph.tint,
            line: glyph.line,
            shift: Vec2::ZERO,
            scale: 1.0,
            swerve: 0.0,
        };
        Run {
            id: key_of(glyph.range.start) | 1 << 63,
            members: vec![(glyph, 0)],
            total: 0,
            stops: Each::from_elem(stop, 1),
            outlines: Vec::new(),
            morph: OnceCell::new(),
            whole: OnceCell::new(),
            pieces: Pieces::new(),
            has_twin: false,
        }
    }

    pub fn is_backdrop(&self) -> bool {
        matches!(self.stops[0].tint, Tint::Backdrop(_))
    }

    pub fn opacity(&self, weights: &[f64]) -> f64 {
        if self.stops.iter().all(|stop| stop.is_present) {
            return 1.0;
        }
        let share = self.blended(weights, |stop| f64::from(stop.is_present));
        // One of two twins is always whole, or the glyph would dim as they change places.
        let opacity =
            if self.has_twin { 2.0 * share } else { (share - UNSEEN_SHARE) / (1.0 - UNSEEN_SHARE) };
        opacity.clamp(0.0, 1.0)
    }

    pub fn blended(&self, weights: &[f64], of: impl Fn(&Stop) -> f64) -> f64 {
        let first = of(&self.stops[0]);
        first
            + self
                .stops
                .iter()
                .zip(weights)
                .map(|(stop, weight)| (of(stop) - first) * weight)
                .sum::<f64>()
    }

    pub fn pose(&self, weights: &[f64]) -> Pose {
        let shift = Vec2::new(
            self.blended(weights, |it| it.shift.x),
            self.blended(weights, |it| it.shift.y),
        );
        let swerve = swerve(weights, |wording| self.stops[wording].swerve);
        let scales = self.stops.iter().any(|stop| stop.scale != 1.0);
        Pose {
            pivot: if scales { self.members[0].0.origin } else { Vec2::ZERO },
            scale: Vec2::splat(self.blended(weights, |it| it.scale).max(0.0)),
            ..Pose::at(shift + Vec2::new(0.0, swerve))
        }
    }

    /// Of its first members.
    pub fn outline(&self, weights: &[f64], count: usize) -> Arc<Outline> {
        let first = |count: usize| outline_of(self.members[..count].iter().map(|(glyph, _)| glyph));
        let [start, later @ ..] = &self.outlines[..] else {
            return if count < self.members.len() {
                first(count)
            } else {
                self.whole.get_or_init(|| first(count)).clone()
            };
        };
        let mut outline = start.clone();
        let mut weight_so_far = weights[0];
        for (index, (next, weight)) in later.iter().zip(&weights[1..]).enumerate() {
            weight_so_far += weight;
            let progress = share_of(*weight, weight_so_far);
            outline = Arc::new(match stretched(&outline.path, &next.path, progress) {
                Some(path) => Outline::new(path, None),
                None if index == 0 => {
                    self.morph.get_or_init(|| Morph::new(start, next)).at(progress)
                }
                None => Morph::new(&outline, next).at(progress),
            });
        }
        outline
    }
}

/// How far down something has swerved, given its swerve on the way to each wording.
pub fn swerve(weights: &[f64], on_way_to: impl Fn(usize) -> f64) -> f64 {
    let mut before = weights[0];
    let mut swerve = 0.0;
    for (wording, weight) in weights.iter().enumerate().skip(1) {
        before += weight;
        if before.abs() > 1e-9 {
            swerve += before * on_way_to(wording) * arc(weight / before);
        }
    }
    swerve
}

/// Point by point, if the two have the same kinds of segment, as a bar or a root has at any length.
fn stretched(from: &BezPath, to: &BezPath, progress: f64) -> Option<BezPath> {
    use PathEl::*;
    let blend = |pair| {
        Some(match pair {
            (MoveTo(a), MoveTo(b)) => MoveTo(a.lerp(b, progress)),
            (LineTo(a), LineTo(b)) => LineTo(a.lerp(b, progress)),
            (QuadTo(a1, a2), QuadTo(b1, b2)) => {
                QuadTo(a1.lerp(b1, progress), a2.lerp(b2, progress))
            }
            (CurveTo(a1, a2, a3), CurveTo(b1, b2, b3)) => {
                CurveTo(a1.lerp(b1, progress), a2.lerp(b2, progress), a3.lerp(b3, progress))
            }
            (ClosePath, ClosePath) => ClosePath,
            _ => return None,
        })
    };
    (from.elements().len() == to.elements().len())
        .then(|| from.iter().zip(to).map(blend).collect())?
}
