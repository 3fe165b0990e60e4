//! What a Text, a Math and a Code all come to: glyphs in their places.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use kurbo::{BezPath, Rect, Vec2};
use rustc_hash::FxHashMap;
use unicode_segmentation::UnicodeSegmentation;

use super::selection::Selector;
use super::tokens::Tokens;
use crate::base::parts::part;
use crate::display::{Item, Pose};
use crate::geometry::outline::{Letter, Outline};
use crate::geometry::slab;
use crate::motion::color::Color;

#[derive(Default)]
pub struct Typeset {
    /// What all ranges are of. A formula's is a spelling of its structure.
    pub text: Rc<str>,
    /// In the order of the text.
    pub letters: Vec<Glyph>,
    /// Underlines and line numbers, which are not among its `glyphs`. Also in order.
    pub ornaments: Vec<Glyph>,
    pub lines: Vec<Line>,
    pub bounds: Rect,
    /// What glides. Prose leaves that until it is needed.
    pub tokens: OnceCell<Tokens>,
    pub(super) whole: OnceCell<Option<Arc<Outline>>>,
    pub(super) words: OnceCell<Vec<Range<usize>>>,
    pub(super) selections: RefCell<FxHashMap<Selector, Rc<[Range<usize>]>>>,
}

pub struct Line {
    pub range: Range<usize>,
    pub cell: Rect,
}

/// A letter with its marks, a ligature, or a symbol or a rule of a formula.
#[derive(Clone)]
pub struct Glyph {
    pub range: Range<usize>,
    /// In prose and code, its advance by the font's ascent and descent. In a formula, its ink.
    pub cell: Rect,
    pub form: Rc<Form>,
    pub origin: Vec2,
    /// How long an em of its form is.
    pub size: f64,
    pub tint: Tint,
    /// Its line in a listing, from 0.
    pub line: usize,
    pub is_right_to_left: bool,
}

/// What a glyph looks like. Its lengths are in ems.
#[derive(Default, PartialEq)]
pub struct Form {
    pub outline: Arc<Outline>,
    /// What is drawn in place of that.
    pub inset: Option<Inset>,
}

#[derive(PartialEq)]
pub enum Inset {
    /// A colour glyph.
    Art(Vec<Item>),
    /// A Math in a paragraph, by its place in the `text`.
    Node { index: usize, tex: Rc<str> },
}

/// Where a glyph's fill comes from, unless a piece has one.
#[derive(Clone, Copy, PartialEq)]
pub enum Tint {
    Host,
    Fixed(Color),
    /// It lies behind the rest, and keeps its colour in any piece.
    Backdrop(Color),
    /// By its place in the `text`.
    Span(usize),
}

impl Form {
    pub fn new(path: BezPath, inset: Option<Inset>) -> Rc<Form> {
        Rc::new(Form { outline: Arc::new(Outline::new(path, None)), inset })
    }

    /// An outline can morph into any other, and an inset only stay what it is.
    pub fn can_become(&self, other: &Form) -> bool {
        match (&self.inset, &other.inset) {
            (Some(Inset::Node { tex, .. }), Some(Inset::Node { tex: theirs, .. })) => tex == theirs,
            (ours, theirs) => ours == theirs,
        }
    }

    pub fn of_rect(rect: Rect) -> Rc<Form> {
        Form::new(Outline::rect(rect, 0.0).path, None)
    }
}

impl Glyph {
    /// Puts in its place what is drawn with ems of this length.
    pub fn pose(&self, em: f64) -> Pose {
        Pose { scale: Vec2::splat(self.size / em.max(1e-9)), ..Pose::at(self.origin) }
    }

    pub fn is_blank(&self) -> bool {
        self.form.outline.path.is_empty() && self.form.inset.is_none()
    }

    pub fn shift(&mut self, by: Vec2) {
        self.cell = self.cell + by;
        self.origin += by;
    }

    /// The share of a ligature that `range` of `text` has. Each of its letters has an equal width, and
    /// belongs to the range that holds its first byte.
    pub fn share(&self, text: &str, range: &Range<usize>) -> Option<Glyph> {
        if range.start <= self.range.start && self.range.end <= range.end {
            return Some(self.clone());
        }
        let letters = text.get(self.range.clone())?.grapheme_indices(true);
        let mut edges: Vec<usize> = letters.map(|(at, _)| self.range.start + at).collect();
        if self.form.inset.is_some() {
            edges.truncate(1);
        }
        let count = edges.len();
        let [first, end] = [range.start, range.end].map(|at| edges.partition_point(|it| *it < at));
        if first == end || end - first == count {
            return (first < end).then(|| self.clone());
        }
        edges.push(self.range.end);
        let [left, right] =
            if self.is_right_to_left { [count - end, count - first] } else { [first, end] };
        let across = |index: usize| self.cell.x0 + self.cell.width() * index as f64 / count as f64;
        // Ink that hangs over the cell goes with the outer letters.
        let cut = |index, outermost, open: f64| match index == outermost {
            true => open,
            false => (across(index) - self.origin.x) / self.size.max(f64::MIN_POSITIVE),
        };
        let kept = cut(left, 0, f64::NEG_INFINITY)..cut(right, count, f64::INFINITY);
        Some(Glyph {
            range: edges[first]..edges[end],
            cell: Rect { x0: across(left), x1: across(right), ..self.cell },
            form: Form::new(slab::between(&self.form.outline.path, kept), None),
            ..self.clone()
        })
    }

    /// Itself, in parts that end at each of the sorted `cuts` that lies inside it.
    pub fn split(&self, text: &str, cuts: &[usize], parts: &mut Vec<Glyph>) {
        let later = &cuts[cuts.partition_point(|cut| *cut <= self.range.start)..];
        let inside = later.iter().take_while(|cut| **cut < self.range.end);
        let mut start = self.range.start;
        for &end in inside.chain([&self.range.end]) {
            parts.extend(self.share(text, &(start..end)));
            start = end;
        }
    }
}

impl Typeset {
    /// All its letters as one outline, if that is all there is to draw.
    pub fn whole(&self) -> Option<Arc<Outline>> {
        let is_plain = |glyph: &Glyph| glyph.tint == Tint::Host && glyph.form.inset.is_none();
        let make = || {
            (self.ornaments.is_empty() && self.letters.iter().all(is_plain))
                .then(|| outline_of(&self.letters))
        };
        self.whole.get_or_init(make).clone()
    }

    /// Its letters in these ranges, cut to them.
    pub fn letters_in(&self, ranges: &[Range<usize>]) -> Vec<Glyph> {
        type Cut = fn(&Typeset, &[Glyph], &[Range<usize>]) -> Vec<Glyph>;
        part!(text, Typeset::cut_to as Cut)(self, &self.letters, ranges)
    }

    pub fn cut_to(&self, glyphs: &[Glyph], ranges: &[Range<usize>]) -> Vec<Glyph> {
        let mut found = Vec::new();
        for range in ranges {
            let first = glyphs.partition_point(|glyph| glyph.range.end <= range.start);
            let touched = glyphs[first..].iter().take_while(|glyph| glyph.range.start < range.end);
            found.extend(touched.filter_map(|glyph| glyph.share(&self.text, range)));
        }
        found
    }

    pub fn shift(&mut self, by: Vec2) {
        self.letters.iter_mut().chain(&mut self.ornaments).for_each(|glyph| glyph.shift(by));
        self.lines.iter_mut().for_each(|line| line.cell = line.cell + by);
        self.bounds = self.bounds + by;
    }
}

/// The indices of the sorted `glyphs` that begin in `range`.
pub fn beginning_in(glyphs: &[Glyph], range: &Range<usize>) -> Range<usize> {
    let first_from = |at| glyphs.partition_point(|glyph| glyph.range.start < at);
    first_from(range.start)..first_from(range.end)
}

pub fn outline_of<'a>(glyphs: impl IntoIterator<Item = &'a Glyph>) -> Arc<Outline> {
    let letter =
        |it: &Glyph| Letter { form: it.form.outline.clone(), origin: it.origin, size: it.size };
    Arc::new(Outline::of_letters(glyphs.into_iter().map(letter).collect()))
}
