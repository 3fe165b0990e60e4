//! Warnings for set-up code that runs without error, yet draws what its author did not mean.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Interpreter;
use super::evaluate::Evaluated;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::catalog::{ClassKind, Role};
use crate::compile::code::{Expr, Kind, Variable};
use crate::scene::nodes::stage;
use crate::value::{Code, Context, Place, PlaceId, Store, Value, next_serial};

#[derive(Default)]
pub struct Lints {
    keyed: FxHashMap<PlaceId, Span>,
    /// The serial that stores had reached when the cursor last moved.
    cursor_moved: Option<u64>,
    /// The stores that each assignment changed after that.
    assigned: FxHashMap<Span, FxHashSet<u64>>,
}

impl Interpreter {
    pub(super) fn note_keyed(&mut self, place: &Place, span: Span) {
        if let Some(lints) = &mut self.lints {
            lints.keyed.extend(place.parts().map(|(part, _)| (part.id(), span)));
        }
    }

    /// Evaluates a read in a key's value, and warns if it is of a target that is already keyed.
    pub(super) fn watched(&mut self, read: &Expr) -> Evaluated {
        let (value, place) = match &read.kind {
            _ if self.lints.is_none() => return self.evaluate_expr(read),
            Kind::Member(owner, member) => {
                let owner = self.evaluate_expr(owner)?;
                let value = self.member(&owner, member)?;
                (value, owner.store().and_then(|_| self.member_place(&owner, member, false).ok()))
            }
            Kind::Index(parts) => {
                let owner = self.evaluate_expr(&parts[0])?;
                let index = self.evaluate_expr(&parts[1])?;
                let place = owner
                    .store()
                    .zip(index.number())
                    .map(|(items, index)| Place::slot(items.clone(), index as usize));
                (self.element(&owner, &index, parts[1].span)?, place)
            }
            Kind::Variable(Variable::Local(slot))
                if !matches!(self.stack[*slot], Value::Shared(_)) =>
            {
                return self.evaluate_expr(read);
            }
            Kind::Variable(variable) => {
                (self.evaluate_expr(read)?, Some(Place::slot(self.cell(variable), 0)))
            }
            _ => return self.evaluate_expr(read),
        };
        let keyed = self.lints.as_ref().zip(place).and_then(|(lints, place)| {
            place.parts().find_map(|(part, _)| lints.keyed.get(&part.id()).copied())
        });
        if let Some(key) = keyed {
            let text = self.program.sources.borrow().text(read.span).to_owned();
            self.warn(
                Diagnostic::warning(format!("`{text}` is read at set-up, before any key has changed it"))
                    .at(read.span)
                    .label("this is its first value, not its value at this point of the animation")
                    .related(key, "it is keyed here")
                    .help(format!("`current({text})` is its value when the tween starts, and `by(…)` moves a target from where it is")),
            );
        }
        Ok(value)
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

    pub(super) fn warn_of_late_assignments(&mut self) {
        let assigned = self.lints.take().map(|lints| lints.assigned).unwrap_or_default();
        let Some(stage) = self.scene.stage().filter(|_| !assigned.is_empty()) else { return };
        let drawn = self.reachable_from(stage);
        let mut spans: Vec<Span> = assigned
            .into_iter()
            .filter(|(_, stores)| !stores.is_disjoint(&drawn))
            .map(|(span, _)| span)
            .collect();
        spans.sort();
        for span in spans {
            self.warn(
                Diagnostic::warning(
                    "this `=` happens at set-up, so it shows from the very first frame",
                )
                .at(span)
                .label("the cursor has already moved on")
                .help("write `=>` to change it at the cursor"),
            );
        }
    }

    /// The serials of all that a picture can depend on, through binds too.
    fn reachable_from(&self, stage: Rc<Store>) -> FxHashSet<u64> {
        let mut pending = vec![stage];
        let mut seen = FxHashSet::default();
        while let Some(store) = pending.pop() {
            if !seen.insert(store.serial) || store.kind() == Some(ClassKind::Timeline) {
                continue;
            }
            for slot in store.slots.borrow().iter() {
                let function = match slot {
                    Value::Bound(bind) => &bind.function,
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
