//! Saves what was played by hand, which cannot be made again.

use std::path::Path;

use crate::base::diagnostic::Fallible;
use crate::io::atomic::{AtomicFile, write_file};
use crate::io::files::Files;
use crate::io::inputs::Inputs;

/// To be asked before the user plays.
pub fn check_destination(path: &Path, files: &Files) -> Fallible<()> {
    Inputs::of(files).protect_from(path)?;
    AtomicFile::new(path).map(drop)
}

/// If the script has come to read `path` meanwhile, the recording goes beside it.
pub fn save(path: &Path, csv: &str, files: &Files) -> Fallible<()> {
    let Err(refusal) = check_destination(path, files) else {
        return write_file(path, csv.as_bytes());
    };
    let mut names = (1..).map(|number| path.with_extension(format!("{number}.csv")));
    let free = names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
    write_file(&free, csv.as_bytes())?;
    Err(refusal.help(format!("the recording is in `{}` instead", free.display())))
}
