//! Which part of a text a piece stands for. It is asked anew of each wording, so pieces are live.

use std::ops::Range;
use std::rc::Rc;

use kurbo::Rect;

use super::typeset::Typeset;

/// Of two pieces that are equally long, the lesser is the outer one.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Selector {
    Line(usize),
    Word(usize),
    /// All matches or one, in the whole or within a piece.
    Match {
        within: Option<Rc<Selector>>,
        nth: Option<usize>,
        pattern: Pattern,
    },
    Glyph {
        within: Option<Rc<Selector>>,
        index: usize,
    },
}

/// Spellings to look for in a Typeset's text. The first that occurs there counts.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pattern(pub Rc<[Rc<str>]>);

impl Pattern {
    pub fn literal(text: &str) -> Pattern {
        Pattern(Rc::new([text.into()]))
    }

    pub fn matches(&self, text: &str, scopes: &[Range<usize>]) -> Vec<Range<usize>> {
        let matches_of = |spelling: &Rc<str>| {
            let in_scope = |scope: &Range<usize>| {
                let found = text[scope.clone()].match_indices(&**spelling);
                let start = scope.start;
                found.map(move |(at, it)| start + at..start + at + it.len()).collect::<Vec<_>>()
            };
            scopes.iter().flat_map(in_scope).collect::<Vec<_>>()
        };
        let spellings = self.0.iter().filter(|spelling| !spelling.is_empty());
        spellings.map(matches_of).find(|found| !found.is_empty()).unwrap_or_default()
    }
}

impl Selector {
    pub fn within(&self) -> Option<&Selector> {
        match self {
            Selector::Match { within, .. } | Selector::Glyph { within, .. } => within.as_deref(),
            Selector::Line(_) | Selector::Word(_) => None,
        }
    }

    pub fn is_glyph(&self) -> bool {
        matches!(self, Selector::Glyph { .. })
    }
}

impl Typeset {
    /// What white space separates.
    pub fn words(&self) -> &[Range<usize>] {
        self.words.get_or_init(|| {
            let start_of = |word: &str| word.as_ptr().addr() - self.text.as_ptr().addr();
            let words = self.text.split_whitespace();
            words.map(|word| start_of(word)..start_of(word) + word.len()).collect()
        })
    }

    /// In order, and apart.
    pub fn select(&self, selector: &Selector) -> Rc<[Range<usize>]> {
        let only = |range: Option<&Range<usize>>| range.cloned().into_iter().collect();
        let (within, pattern) = match selector {
            Selector::Line(index) => return only(self.lines.get(*index).map(|line| &line.range)),
            Selector::Word(index) => return only(self.words().get(*index)),
            Selector::Glyph { within: None, index } => {
                return only(self.letters.get(*index).map(|glyph| &glyph.range));
            }
            Selector::Glyph { within: Some(outer), index } => {
                let key = Selector::Glyph { within: Some(outer.clone()), index: usize::MAX };
                let letters = || self.letters_in(&self.select(outer));
                let all =
                    self.remembered(key, || letters().into_iter().map(|it| it.range).collect());
                return only(all.get(*index));
            }
            Selector::Match { within, pattern, .. } => (within, pattern),
        };
        let key = Selector::Match { within: within.clone(), nth: None, pattern: pattern.clone() };
        let all = self.remembered(key, || {
            let whole = || only(Some(&(0..self.text.len())));
            let scopes = within.as_ref().map_or_else(whole, |outer| self.select(outer));
            pattern.matches(&self.text, &scopes)
        });
        match selector {
            Selector::Match { nth: Some(nth), .. } => only(all.get(*nth)),
            _ => all,
        }
    }

    fn remembered(
        &self,
        key: Selector,
        find: impl FnOnce() -> Vec<Range<usize>>,
    ) -> Rc<[Range<usize>]> {
        let known = self.selections.borrow().get(&key).cloned();
        known.unwrap_or_else(|| {
            let found: Rc<[_]> = find().into();
            self.selections.borrow_mut().insert(key, found.clone());
            found
        })
    }

    /// `None` if nothing is selected.
    pub fn box_of(&self, selector: &Selector) -> Option<Rect> {
        match selector {
            Selector::Line(index) => self.lines.get(*index).map(|line| line.cell),
            Selector::Glyph { within: None, index } => self.letters.get(*index).map(|it| it.cell),
            _ => {
                let letters = self.letters_in(&self.select(selector));
                letters.iter().map(|glyph| glyph.cell).reduce(|all, one| all.union(one))
            }
        }
    }
}
