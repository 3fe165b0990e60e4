//! Keeps what is written from replacing what was read.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::atomic::is_standard_output;
use super::files::Files;
use crate::base::diagnostic::{Diagnostic, Fallible};

/// The files that a run has read so far, each with the path by which it did.
pub struct Inputs(FxHashMap<Identity, PathBuf>);

impl Inputs {
    pub fn of(files: &Files) -> Inputs {
        Inputs(
            files.paths().into_iter().filter_map(|path| Some((identity(&path)?, path))).collect(),
        )
    }

    /// Fails if `output` is one of them, by any path or link.
    pub fn protect_from(&self, output: &Path) -> Fallible<()> {
        let written = identity(output).filter(|_| !is_standard_output(output));
        let Some(input) = written.and_then(|written| self.0.get(&written)) else { return Ok(()) };
        let alias = match input == output {
            true => String::new(),
            false => format!(" as `{}`", input.display()),
        };
        let message =
            format!("will not replace `{}`, which this run reads{alias}", output.display());
        Err(Diagnostic::error(message).help("write to another name"))
    }
}

/// The same for all the names of one file.
#[cfg(unix)]
type Identity = (u64, u64);
#[cfg(not(unix))]
type Identity = PathBuf;

/// `None` for a pipe or a device, which writing does not replace.
fn identity(path: &Path) -> Option<Identity> {
    // Writing makes missing folders, so `new/../logo.svg` leads to a file, though not yet.
    let mut reached = PathBuf::new();
    for part in path.components() {
        if part == std::path::Component::ParentDir && !super::files::or_here(&reached).exists() {
            reached.pop();
        } else {
            reached.push(part);
        }
    }
    let _metadata = reached.metadata().ok().filter(std::fs::Metadata::is_file)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        Some((_metadata.dev(), _metadata.ino()))
    }
    #[cfg(not(unix))]
    reached.canonicalize().ok()
}
