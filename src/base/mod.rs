//! What every layer may use: time, source places, diagnostics, limits, number formats and suggestions.

#[cfg(anim_web)]
pub mod browser;
pub mod date;
pub mod diagnostic;
pub mod format;
pub mod interpolation;
pub mod limits;
pub mod memory;
pub mod number;
pub mod parts;
pub mod source;
pub mod suggestions;
pub mod threads;
pub mod time;
pub mod xml;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Nothing here is left half done by a panic, so a poisoned lock is as good as any.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
