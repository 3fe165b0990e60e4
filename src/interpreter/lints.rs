//! Warnings for set-up code that runs without error, yet draws what its author did not mean.

use std::rc::{Rc, Weak};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Interpreter;
use super::readings::{KeyReadings, Reading};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::catalog::{BaseType, Class, ClassKind, Role};
use crate::scene::attributes::{CONTENT, INK, OPACITY, SCALE_X, SHOWN, TRIM_END, VISIBLE};
use crate::scene::nodes::stage;
use crate::scene::nodes::text::MATH;
use crate::value::{Code, Context, Place, PlaceId, Store, Value, next_serial};

#[derive(Default)]
pub struct Lints {
    pub(super) keyed: FxHashMap<PlaceId, Keyed>,
    /// Those of the key's value that is being evaluated, and those that keys have taken.
    pub(super) readings: Vec<Reading>,
    pub(super) handed: Vec<Rc<KeyReadings>>,
    /// The serial that stores had reached when the cursor last moved.
    cursor_moved: Option<u64>,
    /// The stores that each assignment changed after that.
    assigned: FxHashMap<Span, FxHashSet<u64>>,
    /// Which of those are a `delete`.
    deleted: FxHashSet<Span>,
    /// The first node that each `insert` added after that.
    inserted: FxHashMap<Span, Insertion>,
    /// Sounds and Videos.
    pub(super) played: Vec<Rc<Store>>,
    pub(super) sampled: Vec<super::sampled::Sampled>,
}

pub(super) struct Keyed {
    pub latest: Span,
    /// The serial that stores had reached at its first key.
    first: u64,
    store: Weak<Store>,
    key: u32,
}

impl Keyed {
    pub fn place(&self) -> Option<Place> {
        Some(Place { store: self.store.upgrade()?, key: self.key })
    }
}

struct Insertion {
    node: Rc<Store>,
    list: Rc<Store>,
    cursor_moved: u64,
}

impl Interpreter {
    pub(super) fn note_keyed(&mut self, place: &Place, span: Span) {
        if let Some(lints) = &mut self.lints {
            for (part, _) in place.parts() {
                lints
                    .keyed
                    .entry(part.id())
                    .or_insert_with(|| Keyed {
                        latest: span,
                        first: next_serial(),
                        store: Rc::downgrade(&part.store),
                        key: part.key,
                    })
                    .latest = span;
            }
        }
    }

    pub(super) fn note_cursor_move(&mut self) {
        self.restore_cursor_move(Some(next_serial()));
    }

    #[inline]
    pub(super) fn last_cursor_move(&self) -> Option<u64> {
        self.lints.as_ref()?.cursor_moved
    }

    #[inline]
    pub(super) fn restore_cursor_move(&mut self, serial: Option<u64>) {
        if let Some(lints) = &mut self.lints {
            lints.cursor_moved = serial;
        }
    }

    /// What was made since the cursor moved is still being set up, and may be assigned to freely.
    #[inline]
    pub(super) fn note_assignment(&mut self, place: &Place, span: Span) {
        if let Some(lints) = &mut self.lints
            && lints.cursor_moved.is_some_and(|moved| place.store.serial < moved)
            && !place.attr().is_some_and(|attr| {
                matches!(attr.role, Role::Handler { .. }) || attr == stage::DURATION
            })
        {
            lints.assigned.entry(span).or_default().insert(place.store.serial);
        }
    }

    pub(super) fn note_deletion(&mut self, list: &Store, span: Span) {
        if let Some(lints) = &mut self.lints
            && lints.cursor_moved.is_some_and(|moved| list.born() < moved)
        {
            lints.assigned.entry(span).or_default().insert(list.serial);
            lints.deleted.insert(span);
        }
    }

    #[inline]
    pub(super) fn note_insertion(&mut self, list: &Rc<Store>, value: &Value, span: Span) {
        if let Some(lints) = &mut self.lints
            && let Some(cursor_moved) = lints.cursor_moved.filter(|moved| list.born() < *moved)
            && let Some(Value::Object(node)) = super::collectable::first_thing(value)
        {
            lints.inserted.entry(span).or_insert_with(|| Insertion {
                node,
                list: list.clone(),
                cursor_moved,
            });
        }
    }

    /// `eq => Math { … }` is how other tools transform a formula.
    pub(super) fn warn_of_replaced_formula(&mut self, place: &Place, value: &Value, span: Span) {
        let is_formula = |value: &Value| value.is(BaseType::Class(Class(&MATH)));
        if place.attr().is_none() && is_formula(value) && is_formula(&place.content()) {
            let warning =
                Diagnostic::warning("this tweens the variable, and not the formula in it");
            self.warn(warning.at(span).help("tween its `tex`: `eq.tex => newTex dur 1s`"));
        }
    }

    /// What can be told only once `main` has started.
    pub(super) fn warn_after_start(&mut self, mut lints: Lints) {
        self.warn_of_unscheduled(std::mem::take(&mut lints.handed));
        let mut late: Vec<_> = lints.inserted.iter().collect();
        late.sort_by_key(|(span, _)| **span);
        for (&span, insertion) in late {
            if !self.is_standard(span) && self.shows_too_early(insertion, &lints) {
                self.warn(
                    Diagnostic::warning("this `insert` happens at set-up, so the node shows before its turn")
                        .at(span)
                        .label("the cursor has already moved on")
                        .help("`show(node)` keeps a node unseen until the cursor, wherever it has been put; to tween `content`, start it as a copy, `content: nodes.slice(0)`"),
                );
            }
        }
    }

    fn shows_too_early(&mut self, insertion: &Insertion, lints: &Lints) -> bool {
        let Insertion { node, list, cursor_moved } = insertion;
        let Ok(Some(lineage)) = self.with_scene(|scene| scene.lineage_on_stage(node)) else {
            return false;
        };
        let parent = lineage.get(1).cloned().or_else(|| self.scene.stage());
        let holds_list = |holder: &Rc<Store>| {
            let lists = holder.slots.borrow();
            holder.has(CONTENT)
                && lists.iter().any(|it| it.store().is_some_and(|it| Rc::ptr_eq(it, list)))
        };
        let hides = |(depth, outer): (usize, &Rc<Store>)| {
            [SHOWN, OPACITY, SCALE_X, VISIBLE, TRIM_END, INK].into_iter().any(|attr| {
                let keyed = lints.keyed.get(&(outer.serial, attr.index.into()));
                (depth == 0 || keyed.is_some_and(|keyed| keyed.first > *cursor_moved))
                    && matches!(
                        outer.get(attr, self),
                        Ok(Value::Number(0.0) | Value::Boolean(false))
                    )
            })
        };
        parent.as_ref().is_some_and(holds_list) && !lineage.iter().enumerate().any(hides)
    }

    pub(super) fn warn_of_late_assignments(&mut self, lints: &mut Lints) {
        let assigned = std::mem::take(&mut lints.assigned);
        if assigned.is_empty() {
            return;
        }
        let drawn =
            self.reachable_from(self.scene.stage().into_iter().chain(lints.played.drain(..)));
        let mut spans: Vec<Span> = assigned
            .into_iter()
            .filter(|(_, stores)| !stores.is_disjoint(&drawn))
            .map(|(span, _)| span)
            .collect();
        spans.sort();
        for span in spans {
            let (word, help) = match lints.deleted.contains(&span) {
                true => (
                    "delete",
                    "`hide(node)` acts at the cursor; to tween `content`, start it as a copy, `content: nodes.slice(0)`",
                ),
                false => ("=", "write `=>` to change it at the cursor"),
            };
            let message =
                format!("this `{word}` happens at set-up, so it shows from the very first frame");
            self.warn(
                Diagnostic::warning(message)
                    .at(span)
                    .label("the cursor has already moved on")
                    .help(help),
            );
        }
    }

    /// The serials of all that a picture can depend on, through binds too.
    fn reachable_from(&self, roots: impl Iterator<Item = Rc<Store>>) -> FxHashSet<u64> {
        let mut pending = self.scene.film.groups();
        pending.extend(roots);
        let mut seen = FxHashSet::default();
        while let Some(store) = pending.pop() {
            if !seen.insert(store.serial) || store.kind() == Some(ClassKind::Timeline) {
                continue;
            }
            pending.extend(store.members());
            for slot in store.slots.borrow().iter() {
                let function = match slot {
                    Value::Bound(bind) => {
                        bind.trail.as_ref().map_or(&bind.function, |it| &it.goal.function)
                    }
                    // An object's functions are handlers, which draw nothing.
                    Value::Function(_) if store.class().is_none() => slot,
                    _ => {
                        pending.extend(slot.store().cloned());
                        continue;
                    }
                };
                if let Value::Function(function) = function
                    && let Code::Script(index) = function.code
                {
                    pending.extend(
                        function
                            .captures
                            .iter()
                            .chain(&self.program.functions[index as usize].globals)
                            .cloned(),
                    );
                }
            }
        }
        seen
    }
}
