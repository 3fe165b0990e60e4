//! `anim render --each`.

use std::path::{Component, Path};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::arguments::Render;
use super::{render, wrong_usage};
use crate::app::terminal;
use crate::base::diagnostic::{Diagnostic, Failure, Severity};
use crate::base::time::Time;
use crate::export::Numbering;
use crate::io::batch::{self, Job};
use crate::io::scripts;
use crate::runtime::Replay;

/// A row that fails does not stop the others. Gives whether none did.
pub fn render(options: &Render, rows: &Path, interrupt: &Arc<AtomicBool>) -> Result<bool, Failure> {
    let pattern = options.output.to_str().filter(|it| it.contains('{')).unwrap_or_else(|| {
        wrong_usage(
            "render",
            "`--each` needs a column in the output's name, as in `-o 'out/{name}.mp4'`",
        )
    });
    let after_a_column = pattern.split_once('{').map_or("", |(_, rest)| rest);
    if Path::new(after_a_column).components().any(|part| part == Component::ParentDir) {
        wrong_usage("render", "with `--each`, `..` may come only before the first `{column}`");
    }
    if pattern.contains("}%d") || pattern.contains("%d{") {
        wrong_usage(
            "render",
            "put something between `{column}` and `%d`, or rows may share a name",
        );
    }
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
    // No row may replace a file that a later one reads. Its errors are shown in its turn.
    if jobs.iter().any(|job| job.output.exists()) {
        for job in &jobs[1..] {
            config.settings.cells = job.cells.clone();
            let _ = Replay::new(config.clone(), None).seek(Time::ZERO);
        }
    }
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
                terminal::forget_warnings();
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
