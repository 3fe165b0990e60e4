//! Counts changes, so that what was worked out from values can be cached, and knows when code is pure.

use crate::value::next_serial;

#[derive(Default)]
pub struct Changes {
    /// Rises with every change.
    count: u64,
    /// The count at the last change that any code could see.
    version: u64,
    pure: Option<Pure>,
}

/// A bind, an interpolator or a query that is being evaluated. It may change only what it has made.
#[derive(Clone, Copy)]
pub struct Pure {
    /// The serial that stores had reached when it began, and when the outermost one around it did.
    since: u64,
    outermost_since: u64,
    /// Whether no script code asked for it, as when a frame is drawn.
    is_a_look: bool,
}

impl Changes {
    #[inline]
    pub fn pure_since(&self) -> Option<u64> {
        self.pure.map(|pure| pure.since)
    }

    /// What happens in a look must leave no trace, or a run would depend on which frames are drawn.
    pub fn is_in_a_look(&self) -> bool {
        self.pure.is_some_and(|pure| pure.is_a_look)
    }

    /// Gives what `leave_pure` needs.
    #[inline]
    pub fn enter_pure(&mut self, is_a_look: bool) -> Option<Pure> {
        let since = next_serial();
        let outermost = self.pure.unwrap_or(Pure { since, outermost_since: since, is_a_look });
        // What it caches for its own stores must never pass for good afterwards.
        self.count += u64::from(self.count == self.version);
        self.pure.replace(Pure { since, ..outermost })
    }

    #[inline]
    pub fn leave_pure(&mut self, outer: Option<Pure>) {
        self.pure = outer;
    }

    #[inline]
    pub fn note_change(&mut self) {
        self.count += 1;
        self.version = self.count;
    }

    /// What pure code writes is its own, so nothing older can have seen the old value.
    #[inline]
    pub fn note_write(&mut self) {
        if self.pure.is_some() { self.count += 1 } else { self.note_change() }
    }

    #[inline]
    pub fn version_for(&self, serial: u64) -> u64 {
        match self.pure {
            Some(pure) if serial > pure.outermost_since => self.count,
            _ => self.version,
        }
    }
}
