//! For `check`: which calls of `find` have matched nothing in any wording that the script has had.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{MATH, pieces, wordings};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::catalog::Class;
use crate::scene::Reader;
use crate::scene::text::typeset::Typeset;
use crate::value::{Store, Value};

/// A function may search many texts, and it is enough that it finds something in one.
type Search = (Span, String, Option<usize>);
type PiecesBySerial = BTreeMap<u64, Rc<Store>>;

#[derive(Default)]
pub(super) struct Searches {
    /// The pieces of each, until one has matched.
    pieces: RefCell<BTreeMap<Search, Option<PiecesBySerial>>>,
    /// Those that keys give, by the node's serial.
    wordings: RefCell<FxHashMap<u64, Vec<Rc<Typeset>>>>,
}

impl Searches {
    pub fn note_wording(&self, node: &Store, typeset: Rc<Typeset>) {
        self.wordings.borrow_mut().entry(node.serial).or_default().push(typeset);
    }
}

impl Reader<'_> {
    pub(super) fn note_search(
        &mut self,
        piece: &Rc<Store>,
        what: &str,
        nth: Option<usize>,
        span: Span,
    ) {
        let matches = self.matches_now(piece);
        let mut all = self.scene.texts.searches.pieces.borrow_mut();
        match all.entry((span, what.into(), nth)).or_insert_with(|| Some(BTreeMap::new())) {
            Some(pieces) if !matches => drop(pieces.insert(piece.serial, piece.clone())),
            pieces => *pieces = None,
        }
    }

    fn matches_now(&mut self, piece: &Rc<Store>) -> bool {
        let Ok((host, selector)) = pieces::identity(piece) else { return false };
        // A bind may give any words between two looks.
        let source =
            wordings::Lettered::of(&host).ok().and_then(|it| host.given((it.source)(&host)));
        if matches!(source, Some(Value::Bound(_))) {
            return true;
        }
        let has_it = |typeset: &Typeset| !typeset.select(&selector).is_empty();
        let keyed = self.scene.texts.searches.wordings.borrow().get(&host.serial).cloned();
        keyed.iter().flatten().any(|it| has_it(it))
            || wordings::of(self, &host).is_ok_and(|it| it.typesets().any(has_it))
    }

    /// Looks at the texts as they are now, and gives a warning for each search that has still not matched.
    pub fn vain_searches(&mut self) -> Vec<Diagnostic> {
        let all = &self.scene.texts.searches.pieces;
        let open: Vec<_> = all
            .borrow()
            .iter()
            .filter_map(|(search, it)| Some((search.clone(), it.clone()?)))
            .collect();
        let mut warnings = Vec::new();
        for (search, pieces) in open {
            if pieces.values().any(|piece| self.matches_now(piece)) {
                all.borrow_mut().insert(search, None);
                continue;
            }
            let (span, what, nth) = search;
            let host = pieces.values().next().and_then(|piece| piece.companion(0));
            let help = match nth {
                Some(1..) => "matches count from 0",
                _ if host.and_then(|it| it.class()).is_some_and(|it| it.is_a(Class(&MATH))) => {
                    "a formula is searched by whole tokens and structures: `2` is not in `12`, and `x` is not `\\mathbf{x}`"
                }
                _ => "letter case and spaces count",
            };
            let problem = nth
                .filter(|it| *it > 0)
                .map_or("matches".into(), |it| format!("has a match at index {it}"));
            warnings.push(
                Diagnostic::warning(format!("`{what}` never {problem} in this text"))
                    .at(span)
                    .help(help),
            );
        }
        warnings
    }
}
