//! `anim fmt`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::print;
use crate::app::terminal;
use crate::base::diagnostic::{Diagnostic, Failure};
use crate::base::source::Sources;
use crate::io::rewrite::rewrite;
use crate::io::scripts;
use crate::syntax;

/// Much data happens to parse as a script, and `anim fmt *` would rewrite it.
const NOT_SCRIPTS: &str = "json csv tsv svg srt vtt md toml yaml yml ini css js py sh";

/// Gives whether every file could be read and written, and with `only_checks` whether each was formatted already.
pub fn fmt(paths: &[PathBuf], only_checks: bool) -> Result<bool, Failure> {
    let mut is_well = true;
    for path in paths.iter().flat_map(|path| {
        if path.is_dir() { scripts::scripts_below(path) } else { vec![path.clone()] }
    }) {
        match formatted(&path) {
            Ok((_, new)) if path == Path::new("-") && !only_checks => print(&new)?,
            Ok((old, new)) if old == new => {}
            Ok(_) if only_checks => {
                is_well = false;
                print(&format!("{} is not formatted\n", path.display()))?;
            }
            Ok((_, new)) => {
                if let Err(error) = rewrite(&path, new.as_bytes()) {
                    is_well = false;
                    terminal::show(&error.into());
                }
            }
            Err(failure) => {
                is_well = false;
                terminal::show(&failure);
            }
        }
    }
    Ok(is_well)
}

/// Its text before and after. A file with Windows line ends keeps them.
fn formatted(path: &Path) -> Result<(String, String), Failure> {
    let extension = path.extension().unwrap_or_default();
    if NOT_SCRIPTS.split(' ').any(|other| extension.eq_ignore_ascii_case(other)) {
        let message = format!("`{}` is not a script, so it is left alone", path.display());
        return Err(Diagnostic::error(message)
            .help("`anim fmt .` formats the scripts in a folder")
            .into());
    }
    let (old, source) = super::read_script_as_written(path)?;
    let mut sources = Sources::default();
    let source = Arc::new(source);
    let new = syntax::format(&source.text, sources.add(source.clone()))
        .map_err(|errors| Failure::new(errors, sources))?;
    let new = if old.contains("\r\n") { new.replace('\n', "\r\n") } else { new };
    Ok((old, new))
}
