//! `anim render --each`.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::arguments::Render;
use super::{render, wrong_usage};
use crate::app::terminal;
use crate::base::diagnostic::{Diagnostic, Failure, Severity};
use crate::export::Numbering;
use crate::io::batch::{self, Job};
use crate::io::scripts;

/// A row that fails does not stop the others. Gives whether none did.
pub fn render(options: &Render, rows: &Path, interrupt: &Arc<AtomicBool>) -> Result<bool, Failure> {
    let pattern = options.output.to_str().filter(|it| it.contains('{')).unwrap_or_else(|| {
        wrong_usage(
            "render",
            "`--each` needs a column in the output's name, as in `-o 'out/{name}.mp4'`",
        )
    });
    let request = render::request(options);
    let table = scripts::read_script(rows)?;
    let signs = |path: &Path| {
        path.file_name().map_or(0, |name| name.to_string_lossy().matches('%').count())
    };
    let is_plain = |path: &Path| {
        path != Path::new("-")
            && (Numbering::of(path).is_none() || signs(path) == signs(&options.output))
    };
    let (jobs, warnings) = batch::jobs(&table.text, &table.name, pattern, is_plain)?;
    let is_set = |name: &String| jobs[0].cells.iter().any(|cell| cell.column == *name);
    if let Some((name, _)) = options.script.set.iter().find(|(name, _)| is_set(name)) {
        wrong_usage("render", &format!("`{name}` is both a column and given to `--set`"));
    }
    warnings.into_iter().for_each(|warning| terminal::show(&warning.into()));
    if options.script.deny_warnings {
        terminal::deny_warnings()?;
    }
    let mut config = options.script.config_for(&options.file, interrupt)?;
    config.files.note_given(rows);
    terminal::say_each_thing_once();
    let (count, mut failed) = (jobs.len(), 0);
    for Job { cells, place, output } in jobs {
        config.settings.cells = cells;
        let request = crate::export::Request { output, ..request.clone() };
        match render::export(options, config.clone(), request) {
            Err(failure) if failure.severity() != Severity::Error => return Err(failure),
            Err(failure) => {
                terminal::show(&failure);
                terminal::notice(&format!("note: {place} was not exported"));
                failed += 1;
            }
            Ok(()) => {}
        }
    }
    if failed > 0 {
        terminal::show(&Diagnostic::error(format!("{failed} of {count} rows failed")).into());
    }
    Ok(failed == 0)
}
