//! `:save`: the entries of a session as a script that does the same.
//!
//! An entry acts at once and may declare a name again, and a script can do neither. So there are
//! several ways to write one, each more exact and less readable than the last. Each is run beside
//! the session, and the first that gives the same is taken.

mod comparison;
mod names;
mod steps;
mod wording;
mod writer;

use std::path::Path;

use crate::base::diagnostic::Failure;
use crate::base::time::Time;
use crate::interpreter::Entry;
use crate::runtime::RunConfig;
use comparison::{Comparison, Outcome};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Care {
    /// Declarations stay as they were typed, and so happen at set-up.
    Readable,
    /// They happen at their time, as assignments.
    Timed,
    /// Each entry also waits for the triggers that the earlier ones have at its instant.
    Ordered,
}

pub struct Transcript {
    pub script: String,
    /// How it differs from the session, if no way of writing it gives the same.
    pub flaw: Option<String>,
}

/// `now` is where the session's clock is.
pub fn transcript(
    config: &RunConfig,
    now: Time,
    destination: &Path,
) -> Result<Transcript, Failure> {
    let comparison = Comparison::new(config, now)?;
    let folder = destination.parent().unwrap_or(Path::new(""));
    let mut best: Option<(bool, Transcript)> = None;
    for config in [Some(config.clone()), without_earlier_loads(config)].into_iter().flatten() {
        let steps = steps::of(&config)?;
        let cares = [Care::Readable, Care::Timed, Care::Ordered];
        for (keeps_types, care) in
            [false, true].into_iter().flat_map(|keeps| cares.map(|care| (keeps, care)))
        {
            let names = names::Names::of(&steps, keeps_types);
            let script = writer::script(&steps, &names, folder, care);
            let (runs, flaw) = match comparison.with(&script, destination, &steps, &names)? {
                Outcome::Same => return Ok(Transcript { script, flaw: None }),
                Outcome::Differs(flaw) => (true, flaw),
                Outcome::Fails(flaw) => (false, flaw),
            };
            if best.as_ref().is_none_or(|(best_runs, _)| runs && !best_runs) {
                best = Some((runs, Transcript { script, flaw: Some(flaw) }));
            }
        }
    }
    Ok(best.map_or(Transcript { script: String::new(), flaw: None }, |(_, best)| best))
}

/// `None` if no file was loaded twice.
fn without_earlier_loads(config: &RunConfig) -> Option<RunConfig> {
    let runs = &config.submissions;
    let is_loaded_again = |index: usize| {
        runs[index].entry == Entry::Script
            && runs[index + 1..].iter().any(|later| later.source.name == runs[index].source.name)
    };
    let submissions: Vec<_> = (0..runs.len())
        .filter(|index| !is_loaded_again(*index))
        .map(|index| runs[index].clone())
        .collect();
    (submissions.len() < runs.len()).then(|| RunConfig { submissions, ..config.clone() })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::base::source::Source;
    use crate::interpreter::Settings;
    use crate::io::files::Files;
    use crate::runtime::{Replay, Submission};

    #[test]
    fn a_named_argument_still_finds_its_file_and_a_mere_look_is_left_out() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        std::fs::write(folder.join("plan.txt"), "a").unwrap();
        std::fs::create_dir(folder.join("saved")).unwrap();
        let settings = Settings { is_interactive: true, ..Settings::default() };
        let files = Files::below([folder.to_owned()]);
        let mut replay = Replay::new(RunConfig::new(settings, files), None);
        for text in ["var blueprint = load(file: 'plan.txt')", "blueprint == 'a'"] {
            let source = Arc::new(Source::new("entry", folder, text));
            assert!(replay.run(Submission::new(source, Entry::Typed)).is_ok());
        }
        let saved =
            transcript(&replay.config, Time::ZERO, &folder.join("saved/a.anim")).ok().unwrap();
        assert_eq!(saved.script, "var blueprint = load(file: \"../plan.txt\")\n");
    }
}
