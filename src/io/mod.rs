//! Files: what a script may read, text and tables from bytes, and writing all or nothing.

pub mod atomic;
pub mod files;
pub mod table;

use std::io;

use crate::base::diagnostic::{Diagnostic, Severity};

pub fn unwritable(error: &io::Error) -> Diagnostic {
    let severity = if error.kind() == io::ErrorKind::BrokenPipe {
        Severity::ClosedPipe
    } else {
        Severity::Error
    };
    Diagnostic::new(severity, format!("cannot write the output: {}", files::reason(error)))
}
