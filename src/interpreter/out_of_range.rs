//! An assignment refuses what a literal refuses. But a value may be out of range on the way to
//! another, so it is refused only if it is still there when the set-up, trigger or entry ends.

use super::Interpreter;
use crate::base::diagnostic::{At, Fallible};
use crate::base::source::Span;
use crate::catalog::Attr;
use crate::catalog::attribute::Check;
use crate::value::{Context, Place, Value};

pub struct OutOfRange {
    place: Place,
    before: Value,
    assignment: Span,
}

#[inline]
pub fn check_range(attr: Attr, value: &Value) -> Fallible<()> {
    match (attr.check, value) {
        (Some(Check::Number(check)), Value::Number(number)) => check(*number),
        (Some(Check::Time(check)), Value::Time(time)) => check(*time),
        _ => Ok(()),
    }
}

impl Interpreter {
    /// What pure code makes is checked when it is used.
    #[inline]
    pub(super) fn out_of_range(
        &self,
        place: &Place,
        new: &Value,
        span: Span,
    ) -> Option<OutOfRange> {
        check_range(place.attr()?, new).err().filter(|_| self.pure_since().is_none())?;
        Some(OutOfRange { place: place.clone(), before: place.content(), assignment: span })
    }

    /// Puts back what each refused assignment replaced, since a REPL goes on.
    pub(super) fn refuse_what_is_out_of_range(&mut self) -> Fallible<()> {
        let mut outcome = Ok(());
        while let Some(OutOfRange { place, before, assignment }) = self.out_of_range.pop() {
            let check = place.attr().map_or(Ok(()), |attr| check_range(attr, &place.content()));
            if check.is_err() {
                place.put(before);
                self.note_change();
            }
            outcome = outcome.and(check.at(assignment));
        }
        outcome
    }
}
