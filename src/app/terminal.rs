//! Diagnostics and notices on standard error.

use std::io::{IsTerminal, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashSet;

use crate::base::diagnostic::{Diagnostic, Failure, Fallible, Severity};
use crate::base::locked;
use crate::ide::report::render;

static HAS_WARNED: AtomicBool = AtomicBool::new(false);
/// What has been said, if nothing is to be said twice.
static SAID: Mutex<Option<FxHashSet<String>>> = Mutex::new(None);

pub fn wants_color() -> bool {
    std::io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|kind| kind != "dumb")
}

/// Writes to standard error, which may be closed.
pub fn show(failure: &Failure) {
    show_with(failure, notice);
}

/// Every diagnostic is shown by way of this, so that `--deny-warnings` misses none.
pub fn show_with(failure: &Failure, print: impl FnOnce(&str)) {
    let warns = failure.diagnostics.iter().any(|one| one.severity == Severity::Warning);
    HAS_WARNED.fetch_or(warns, Ordering::Relaxed);
    print(render(failure, wants_color()).trim_end());
}

pub fn notice(text: &str) {
    if locked(&SAID).as_mut().is_none_or(|said| said.insert(text.into())) {
        let _ = writeln!(std::io::stderr(), "{text}");
    }
}

/// For a batch, whose every row would bring the same notes.
pub fn say_each_thing_once() {
    locked(&SAID).get_or_insert_default();
}

pub fn forget_warnings() {
    HAS_WARNED.store(false, Ordering::Relaxed);
}

/// Fails if a warning has been shown since the last call.
pub fn deny_warnings() -> Fallible<()> {
    match HAS_WARNED.swap(false, Ordering::Relaxed) {
        true => Err(Diagnostic::error("there was a warning, and `--deny-warnings` is given")),
        false => Ok(()),
    }
}
