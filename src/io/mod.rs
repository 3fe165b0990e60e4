//! Files: what a script may read, text and tables from bytes, and writing all or nothing.

pub mod atomic;
pub mod batch;
pub mod file_system;
pub mod files;
pub mod inputs;
#[cfg(not(target_family = "wasm"))]
pub mod patch;
pub mod rewrite;
pub mod scripts;
pub mod subtitles;
pub mod table;
pub mod text;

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
