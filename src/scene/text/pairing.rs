//! Decides which tokens of one text become which of another.
//!
//! Pairs made by hand come first; then lines that a diff finds unchanged; then whole terms, the
//! longest first; and last single tokens. Among equal candidates, like surroundings and then nearness decide.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::selection::Pattern;
use super::tokens::{Reach, Token, Tokens, key_of};
use super::typeset::Typeset;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::limits;
use crate::base::number::grouped;

/// A part of the old text that becomes a part of the new.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// Pairs that were made together have the same number, and move as one.
    pub group: usize,
    /// How far down it swerves, halfway.
    pub swerve: f64,
}

/// How many tokens on each side count as surroundings.
const CONTEXT: usize = 12;
/// Of many equal tokens, each looks at only so many of the other text, around its own rank.
const MOST_CANDIDATES: usize = 32;
/// A part that is paired with many is copied for each. Any two texts can be paired whole.
const MOST_BYTES_BY_HAND: usize = 2 * limits::TEXT_BYTES;

struct Side<'a> {
    tokens: &'a Tokens,
    is_taken: Vec<bool>,
    /// Which stretch of changed lines each token is in.
    hunks: Vec<usize>,
}

impl<'a> Side<'a> {
    fn new(typeset: &'a Typeset) -> Side<'a> {
        let tokens = typeset.tokens();
        Side { tokens, is_taken: vec![false; tokens.all.len()], hunks: vec![0; tokens.all.len()] }
    }

    fn key(&self, tokens: &Range<usize>) -> u64 {
        self.tokens.all[tokens.clone()].iter().fold(0, |key, token| key_of((key, token.key)))
    }

    fn is_free(&self, tokens: &Range<usize>) -> bool {
        !self.is_taken[tokens.clone()].contains(&true)
    }

    /// Gives those of its tokens that have ink, unless it cuts one.
    fn take_text(&mut self, range: &Range<usize>) -> Vec<&'a Token> {
        let first = self.tokens.all.partition_point(|token| token.range.end <= range.start);
        let end = self.tokens.all.partition_point(|token| token.range.start < range.end);
        self.is_taken[first.min(end)..end].fill(true);
        let taken = &self.tokens.all[first.min(end)..end];
        let are_whole =
            taken.iter().all(|it| range.start <= it.range.start && it.range.end <= range.end);
        taken.iter().filter(|it| are_whole && it.reach != Reach::Nowhere).collect()
    }

    fn free_by_key(
        &self,
        units: impl Iterator<Item = Range<usize>>,
    ) -> FxHashMap<u64, Vec<Range<usize>>> {
        let mut units: Vec<_> = units.filter(|unit| self.is_free(unit)).collect();
        units.sort_by_key(|unit| (unit.start, unit.end));
        units.dedup();
        let mut by_key = FxHashMap::<_, Vec<_>>::default();
        units.into_iter().for_each(|unit| by_key.entry(self.key(&unit)).or_default().push(unit));
        by_key
    }

    fn terms(&self) -> impl Iterator<Item = Range<usize>> {
        self.tokens.terms.iter().chain(&self.tokens.lines).cloned()
    }

    fn singles(&self) -> impl Iterator<Item = Range<usize>> {
        let all = self.tokens.all.iter().enumerate();
        all.filter(|(_, token)| token.reach != Reach::Nowhere).map(|(index, _)| index..index + 1)
    }

    /// How far through the text a token is.
    fn place(&self, index: usize) -> f64 {
        (index as f64 + 0.5) / self.tokens.all.len() as f64
    }
}

struct Pairing<'a> {
    old: Side<'a>,
    new: Side<'a>,
    pairs: Vec<Pair>,
}

pub fn pairs(old: &Typeset, new: &Typeset, by_hand: &[[Pattern; 2]]) -> Fallible<Vec<Pair>> {
    let mut pairing = Pairing { old: Side::new(old), new: Side::new(new), pairs: Vec::new() };
    let mut bytes = 0;
    for [before, after] in by_hand {
        let all_of = |pattern: &Pattern, it: &Typeset| {
            pattern.matches(&it.text, &[Range { start: 0, end: it.text.len() }])
        };
        let (before, after) = (all_of(before, old), all_of(after, new));
        for (from, to) in shared_out(before.len(), after.len()) {
            bytes += before[from].len() + after[to].len();
            if bytes > MOST_BYTES_BY_HAND {
                let limit = grouped(MOST_BYTES_BY_HAND as u64);
                let problem =
                    format!("the parts of this `matching` are over the limit of {limit} bytes");
                return Err(Diagnostic::error(problem)
                    .help("a part counts once for each match that it is paired with"));
            }
            pairing.pair_by_hand(&before[from], &after[to]);
        }
    }
    pairing.pair_unchanged_lines();
    pairing.pair_best(pairing.candidates(pairing.old.terms(), pairing.new.terms()));
    pairing.pair_best(pairing.candidates(pairing.old.singles(), pairing.new.singles()));
    Ok(pairing.pairs)
}

/// Pairs of indices in which each of both lists occurs, in order. The shorter list's repeat.
pub fn shared_out(old: usize, new: usize) -> impl Iterator<Item = (usize, usize)> {
    let count = if old == 0 || new == 0 { 0 } else { old.max(new) };
    (0..count).map(move |index| (index * old / count, index * new / count))
}

type Candidate = (Range<usize>, Range<usize>);

impl Pairing<'_> {
    /// Tokens that both parts have in the same order glide. Those between them morph, or else fade.
    fn pair_by_hand(&mut self, old: &Range<usize>, new: &Range<usize>) {
        let (before, after) = (self.old.take_text(old), self.new.take_text(new));
        let group = self.pairs.len();
        let mut add = |old, new| self.pairs.push(Pair { old, new, group, swerve: 0.0 });
        if before.is_empty() || after.is_empty() {
            return add(old.clone(), new.clone());
        }
        let keys = |tokens: &[&Token]| Vec::from_iter(tokens.iter().map(|it| it.key));
        let range_of =
            |tokens: &[&Token]| Some(tokens.first()?.range.start..tokens.last()?.range.end);
        for change in capture_diff_slices(Algorithm::Myers, &keys(&before), &keys(&after)) {
            let old = range_of(&before[change.old_range()]);
            let new = range_of(&after[change.new_range()]);
            old.zip(new).into_iter().for_each(|(old, new)| add(old, new));
        }
    }

    fn pair(&mut self, old: Range<usize>, new: Range<usize>) {
        if !self.old.is_free(&old) || !self.new.is_free(&new) {
            return;
        }
        let group = self.pairs.len();
        for (from, to) in old.zip(new) {
            self.old.is_taken[from] = true;
            self.new.is_taken[to] = true;
            let (from, to) = (&self.old.tokens.all[from], &self.new.tokens.all[to]);
            if from.reach != Reach::Nowhere {
                self.pairs.push(Pair {
                    old: from.range.clone(),
                    new: to.range.clone(),
                    group,
                    swerve: 0.0,
                });
            }
        }
    }

    fn pair_unchanged_lines(&mut self) {
        let keys =
            |side: &Side| side.tokens.lines.iter().map(|it| side.key(it)).collect::<Vec<_>>();
        let (old_lines, new_lines) = (&self.old.tokens.lines, &self.new.tokens.lines);
        let changes = capture_diff_slices(Algorithm::Myers, &keys(&self.old), &keys(&self.new));
        for (hunk, change) in changes.iter().enumerate() {
            let (before, after) = (&old_lines[change.old_range()], &new_lines[change.new_range()]);
            before.iter().for_each(|line| self.old.hunks[line.clone()].fill(hunk));
            after.iter().for_each(|line| self.new.hunks[line.clone()].fill(hunk));
            if let DiffOp::Equal { .. } = change {
                before.iter().zip(after).for_each(|(old, new)| self.pair(old.clone(), new.clone()));
            }
        }
    }

    fn candidates(
        &self,
        old: impl Iterator<Item = Range<usize>>,
        new: impl Iterator<Item = Range<usize>>,
    ) -> Vec<Candidate> {
        let new = self.new.free_by_key(new);
        let mut candidates = Vec::new();
        for (key, ours) in self.old.free_by_key(old) {
            let Some(theirs) = new.get(&key) else { continue };
            for (rank, unit) in ours.iter().enumerate() {
                let first = (rank * theirs.len() / ours.len()).saturating_sub(MOST_CANDIDATES / 2);
                let near = theirs[first..].iter().take(MOST_CANDIDATES);
                let may_travel =
                    self.old.tokens.all[unit.clone()].iter().any(|it| it.reach == Reach::Anywhere);
                let in_reach = near.filter(|other| may_travel || self.share_a_hunk(unit, other));
                candidates.extend(in_reach.map(|other| (unit.clone(), other.clone())));
            }
        }
        candidates
    }

    fn share_a_hunk(&self, old: &Range<usize>, new: &Range<usize>) -> bool {
        self.old.hunks[old.start] == self.new.hunks[new.start]
    }

    fn pair_best(&mut self, mut candidates: Vec<Candidate>) {
        candidates.sort_by_cached_key(|(old, new)| {
            let distance = (self.old.place(old.start) - self.new.place(new.start)).abs();
            let merit = (old.len(), self.share_a_hunk(old, new), self.like_surroundings(old, new));
            (Reverse(merit), distance.to_bits(), old.start, new.start)
        });
        candidates.into_iter().for_each(|(old, new)| self.pair(old, new));
    }

    fn like_surroundings(&self, old: &Range<usize>, new: &Range<usize>) -> usize {
        let (ours, theirs) = (&self.old.tokens.all, &self.new.tokens.all);
        let before = ours[..old.start].iter().rev().zip(theirs[..new.start].iter().rev());
        let after = ours[old.end..].iter().zip(&theirs[new.end..]);
        before.take(CONTEXT).take_while(|(a, b)| a.key == b.key).count()
            + after.take(CONTEXT).take_while(|(a, b)| a.key == b.key).count()
    }
}
