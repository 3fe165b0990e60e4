//! Diagnostics and notices on standard error.

use std::io::{IsTerminal, Write};

use crate::base::diagnostic::Failure;
use crate::ide::report::render;

pub fn wants_color() -> bool {
    std::io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Writes to standard error, which may be closed.
pub fn show(failure: &Failure) {
    notice(render(failure, wants_color()).trim_end());
}

pub fn notice(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}
