//! What a Text, Math or Code says now. While it glides that is several wordings, each with its weight.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use kurbo::{Rect, Vec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::parts::part;
use crate::base::source::Span;
use crate::catalog::Attr;
use crate::motion::color::Color;
use crate::scene::Reader;
use crate::scene::descriptor::{Node, Read};
use crate::scene::outlines::cache;
use crate::scene::text::pairing::{self, Pair};
use crate::scene::text::runs::{self, Branch, Each};
use crate::scene::text::selection::{Pattern, Selector};
use crate::scene::text::swerving;
use crate::scene::text::typeset::Typeset;
use crate::value::{Glide, Matched, Store, Value};

/// Of tweens that interrupt each other, the wordings before these count as the first of them.
const MOST_WORDINGS: usize = 6;

/// How a class sets its words.
pub struct Lettered {
    /// Which attribute has them.
    pub(super) source: fn(&Store) -> Attr,
    pub(super) set: fn(&mut Reader, &Rc<Store>, Words, &mut Shelf) -> Fallible<Set>,
    /// What `find` looks for. It was written at that span.
    pub(super) pattern: fn(&mut Reader, &Store, &str, Span) -> Fallible<Pattern>,
    /// What it fills with if it is given no paint.
    pub(super) plain_fill: Read<Color>,
}

impl Lettered {
    pub(super) fn of(node: &Store) -> Fallible<&'static Lettered> {
        Node::of(node)
            .and_then(|it| Some(it.extras().lettered?()))
            .ok_or_else(|| Diagnostic::error("this needs a Text, a Math or a Code"))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Words<'a> {
    pub attr: Attr,
    pub value: &'a Value,
    /// Where they may be written.
    pub near: Span,
}

pub(super) struct Set {
    pub typeset: Rc<Typeset>,
    /// The items of a `text` that is a sequence.
    pub items: Vec<Value>,
}

type Shelved = SmallVec<[(Rc<dyn Any>, Rc<Typeset>); 1]>;
/// From each wording to the next.
type Pairings = Rc<[Rc<[Pair]>]>;

/// The typesets that a node had last time, each with all that it was made from, and those that it has now.
#[derive(Default)]
pub(super) struct Shelf {
    old: Shelved,
    new: Shelved,
}

impl Shelf {
    pub fn get<Key: PartialEq + 'static>(
        &mut self,
        key: Key,
        make: impl FnOnce(&Key) -> Fallible<Typeset>,
    ) -> Fallible<Rc<Typeset>> {
        let known = self.old.iter().find(|(known, _)| known.downcast_ref() == Some(&key)).cloned();
        let (key, typeset) = match known {
            Some(known) => known,
            None => {
                let typeset = Rc::new(make(&key)?);
                (Rc::new(key) as Rc<dyn Any>, typeset)
            }
        };
        self.new.push((key, typeset.clone()));
        Ok(typeset)
    }
}

/// What is attached to the node. Its companions are its pieces.
#[derive(Default)]
pub(super) struct Cache {
    typesets: RefCell<Shelved>,
    /// The index of each piece among the companions.
    pub pieces: RefCell<FxHashMap<Selector, usize>>,
    /// Those of all but the node's own glyphs, which may be thousands.
    pub wide_pieces: RefCell<Vec<usize>>,
    /// Whether a key has given a Code its `text`.
    has_keyed_text: Cell<bool>,
    pairs: RefCell<Option<(Basis, Pairings)>>,
    pub runs: RefCell<Option<GatheredRuns>>,
}

pub(super) struct GatheredRuns {
    pub basis: Basis,
    /// The serials of the pieces, and whether it is letter by letter.
    pub division: (Vec<u64>, bool),
    pub branches: Rc<[Branch]>,
}

/// All that pairs are made from.
pub(super) struct Basis(Each<(Rc<Typeset>, Option<Rc<Matched>>)>);

pub(super) struct Wordings {
    pub all: Each<Wording>,
    pub weights: Each<f64>,
}

pub(super) struct Wording {
    pub set: Set,
    /// How the one before leads to it, if a script has said so.
    by_hand: Option<Rc<Matched>>,
}

pub(super) fn of(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Wordings> {
    let lettered = Lettered::of(node)?;
    let attr = (lettered.source)(node);
    let value = reader.value(node, attr)?;
    let cache = cache::<Cache>(node);
    let mut shelf = Shelf { old: cache.typesets.borrow().clone(), new: Shelved::new() };
    let mut wordings = Wordings { all: Each::new(), weights: Each::new() };
    let mut add = |value: &Value, weight| {
        let (by_hand, value) = (Matched::of(value), Matched::goal_of(value));
        let set =
            (lettered.set)(reader, node, Words { attr, value, near: node.span() }, &mut shelf);
        wordings.all.push(Wording { set: set.at(node.span())?, by_hand });
        wordings.weights.push(weight);
        Fallible::Ok(())
    };
    if value.opaque::<Glide>().is_none() {
        add(&value, 1.0)?;
    } else {
        let mut parts = Glide::parts(&value);
        let faded: f64 =
            parts.drain(..parts.len().saturating_sub(MOST_WORDINGS)).map(|it| it.1).sum();
        parts[0].1 += faded;
        parts.iter().try_for_each(|(value, weight)| add(value, weight.clamp(-1e6, 1e6)))?;
    }
    cache.typesets.replace(shelf.new);
    Ok(wordings)
}

/// As `sizeof` counts them in a String.
pub fn letter_count(reader: &mut Reader, node: &Rc<Store>) -> Fallible<usize> {
    Ok(of(reader, node)?.as_read().set.typeset.letters.len())
}

impl Wordings {
    /// The one that a script reads: where the latest tween set out from.
    pub fn as_read(&self) -> &Wording {
        &self.all[self.all.len().saturating_sub(2)]
    }

    pub fn heaviest(&self) -> usize {
        (0..self.all.len())
            .max_by(|a, b| self.weights[*a].total_cmp(&self.weights[*b]))
            .unwrap_or(0)
    }

    pub fn most_seen(&self) -> &Set {
        &self.all[self.heaviest()].set
    }

    pub fn typesets(&self) -> impl Iterator<Item = &Typeset> {
        self.all.iter().map(|wording| &*wording.set.typeset)
    }

    pub fn bounds(&self) -> Rect {
        self.blended_box(|typeset| Some(typeset.bounds)).unwrap_or_default()
    }

    /// A wording that has no such box takes the one before it, or else the first.
    pub fn blended_box(&self, box_in: impl Fn(&Typeset) -> Option<Rect>) -> Option<Rect> {
        let boxes: Each<Option<Rect>> = self.typesets().map(box_in).collect();
        let first = boxes.iter().flatten().copied().next()?;
        let (mut sum, mut nearest) = (first, first);
        for (own, weight) in boxes.iter().zip(&self.weights) {
            nearest = own.unwrap_or(nearest);
            sum.x0 += (nearest.x0 - first.x0) * weight;
            sum.y0 += (nearest.y0 - first.y0) * weight;
            sum.x1 += (nearest.x1 - first.x1) * weight;
            sum.y1 += (nearest.y1 - first.y1) * weight;
        }
        Some(sum.abs())
    }

    /// How far the part that `selector` picks is off its straight way.
    pub fn swerve(&self, reader: &mut Reader, node: &Store, selector: &Selector) -> Fallible<Vec2> {
        if self.all.len() == 1 || !self.all[0].set.typeset.tokens().swerves {
            return Ok(Vec2::ZERO);
        }
        let pairs = self.pairs(reader, node)?;
        let on_way_to = |wording: usize| {
            let [old, new] =
                [wording - 1, wording].map(|it| self.all[it].set.typeset.select(selector));
            let holds = |all: &[std::ops::Range<usize>], part: &std::ops::Range<usize>| {
                all.iter().any(|range| range.start < part.end && part.start < range.end)
            };
            let own =
                pairs[wording - 1].iter().filter(|it| holds(&old, &it.old) && holds(&new, &it.new));
            let (sum, count) =
                own.fold((0.0, 0.0), |(sum, count), it| (sum + it.swerve, count + 1.0));
            sum / f64::max(count, 1.0)
        };
        Ok(Vec2::new(0.0, runs::swerve(&self.weights, on_way_to)))
    }

    pub fn basis(&self) -> Basis {
        Basis(self.all.iter().map(|it| (it.set.typeset.clone(), it.by_hand.clone())).collect())
    }

    pub fn have(&self, basis: &Basis) -> bool {
        let address = |by_hand: &Option<Rc<Matched>>| by_hand.as_ref().map(Rc::as_ptr);
        basis.0.len() == self.all.len()
            && basis.0.iter().zip(&self.all).all(|((typeset, by_hand), own)| {
                Rc::ptr_eq(typeset, &own.set.typeset) && address(by_hand) == address(&own.by_hand)
            })
    }

    pub fn pairs(&self, reader: &mut Reader, node: &Store) -> Fallible<Pairings> {
        type Find = fn(&Wordings, &mut Reader, &Store) -> Fallible<Pairings>;
        part!(text, Wordings::find_pairs as Find)(self, reader, node)
    }

    fn find_pairs(&self, reader: &mut Reader, node: &Store) -> Fallible<Pairings> {
        let cache = cache::<Cache>(node);
        if let Some((_, pairs)) =
            cache.pairs.borrow().as_ref().filter(|(basis, _)| self.have(basis))
        {
            return Ok(pairs.clone());
        }
        let mut all = Vec::new();
        for [before, after] in self.all.array_windows() {
            let (old, new) = (&*before.set.typeset, &*after.set.typeset);
            let by_hand =
                after.by_hand.as_ref().map(|it| patterns(reader, node, it, [Some(old), Some(new)]));
            let span = after.by_hand.as_ref().map_or(node.span(), |it| it.span);
            let mut pairs =
                pairing::pairs(old, new, &by_hand.transpose()?.unwrap_or_default()).at(span)?;
            if new.tokens().swerves {
                swerving::choose(&mut pairs, old, new);
            }
            all.push(pairs.into());
        }
        let all: Rc<[_]> = all.into();
        cache.pairs.replace(Some((self.basis(), all.clone())));
        Ok(all)
    }
}

/// It warns of a part that its text, where that is known, lacks.
fn patterns(
    reader: &mut Reader,
    node: &Store,
    matched: &Matched,
    texts: [Option<&Typeset>; 2],
) -> Fallible<Vec<[Pattern; 2]>> {
    let lettered = Lettered::of(node)?;
    let mut pattern = |part: &str, side: usize| {
        let pattern = (lettered.pattern)(reader, node, part, matched.span).at(matched.span)?;
        let selector = Selector::Match { within: None, nth: None, pattern: pattern.clone() };
        if texts[side].is_some_and(|text| text.select(&selector).is_empty()) {
            let warning = Diagnostic::warning(format!(
                "`{part}` is not in the {} text",
                ["old", "new"][side]
            ));
            reader.context.warn(
                warning
                    .at(matched.span)
                    .help("each pair is `[a part of the old text, a part of the new]`"),
            );
        }
        Fallible::Ok(pattern)
    };
    matched.pairs.iter().map(|[old, new]| Ok([pattern(old, 0)?, pattern(new, 1)?])).collect()
}

impl Reader<'_> {
    /// Sets the words that a key or an assignment at `near` gives `node`. So a mistake in them shows at once and
    /// there, and a listing has its colours before it plays.
    pub fn rehearse(
        &mut self,
        node: &Rc<Store>,
        attr: Attr,
        value: &Value,
        near: Span,
    ) -> Fallible<()> {
        let Ok(lettered) = Lettered::of(node) else { return Ok(()) };
        let (by_hand, value) = (Matched::of(value), Matched::goal_of(value));
        let is_checking = self.scene.is_checking.get();
        let is_prose = attr == super::WORDS;
        let has_keyed_text = &cache::<Cache>(node).has_keyed_text;
        has_keyed_text.update(|known| known || (attr == super::LISTING));
        if attr == super::FILE && has_keyed_text.get() {
            let warning =
                Diagnostic::warning("once a Code has been given a `text`, `src` is not seen");
            let help = "go on with `text`: `code.text => Code { src: \"next.py\" }.text dur 1s`";
            self.context.warn(warning.at(near).help(help));
        }
        // A bind may read what has not been declared yet.
        let is_settled = !node
            .all_given()
            .any(|(attr, value)| attr.is_own() && matches!(value, Value::Bound(_)));
        if !attr.takes_words() || matches!(value, Value::Opaque(_)) || (is_prose && !is_checking) {
            return Ok(());
        }
        let set = (lettered.set)(self, node, Words { attr, value, near }, &mut Shelf::default());
        let typeset = match set {
            Err(error)
                if !is_settled && error.severity == crate::base::diagnostic::Severity::Error =>
            {
                return Ok(());
            }
            set => set.at(near)?.typeset,
        };
        by_hand.map(|it| patterns(self, node, &it, [None, Some(&typeset)])).transpose()?;
        if is_checking {
            self.scene.texts.searches.note_wording(node, typeset);
        }
        Ok(())
    }
}
