//! Finds a script's errors and warnings by reading it, and by playing it unseen for a bounded while.

use crate::base::diagnostic::{Diagnostic, Failure, Severity};
use crate::base::source::Span;
use crate::base::time::Time;
use crate::compile::Unit;
use crate::ide::analysis::Analysis;
use crate::runtime::{Replay, RunConfig, SceneLength, Session};
use crate::syntax::MOST_ERRORS;

const MOST_TRIGGERS: u64 = 20_000;
/// How many moments are drawn, spread over the scene.
const LOOKS: u32 = 24;
const LENGTH_IF_ENDLESS: Time = Time(Time::SECOND.0 * 10);

/// Warnings first, and then errors.
pub fn findings(config: RunConfig) -> Failure {
    let mut replay = Replay::new(config, None);
    replay.session.look_for_faults();
    let last = play(&mut replay).unwrap_or_else(|failure| failure.diagnostics);
    let warnings = replay.take_warnings().into_iter().flat_map(|warning| warning.diagnostics);
    with_what_reading_finds(
        replay.failure(warnings.chain(last).collect::<Vec<_>>()),
        &replay.config,
    )
}

/// Only what can be told without running the script.
pub fn findings_by_reading(config: &RunConfig) -> Failure {
    let mut program = config.program();
    let compiled =
        config.submissions.iter().map(|run| program.add(run.source.clone(), Unit::Script));
    let errors = compiled.filter_map(Result::err).flatten().collect();
    with_what_reading_finds(Failure::new(errors, program.sources.take()), config)
}

fn with_what_reading_finds(mut found: Failure, config: &RunConfig) -> Failure {
    let analysis = Analysis::new(config);
    // With a statement missing, anything may seem wrong.
    if analysis.has_syntax_errors() {
        return found;
    }
    let known: Vec<Span> = found.diagnostics.iter().filter_map(|known| known.span).collect();
    // A run that stops at an error may have numbered its files otherwise.
    let name = |span: Span| analysis.file(span.file).map(|text| &text.source.name);
    let is_placed = |span: Span| {
        found.sources.has(span) && name(span) == Some(&found.sources.get(span.file).name)
    };
    let is_new = |new: &Diagnostic| {
        new.span.is_some_and(|new| is_placed(new) && !known.iter().any(|known| known.overlaps(new)))
    };
    found.diagnostics.extend(analysis.mistakes().into_iter().filter(is_new).take(MOST_ERRORS));
    // Code that is wrong may have been meant to use them.
    if found.diagnostics.iter().all(|one| one.severity == Severity::Warning) {
        let lints = analysis.unused().into_iter().chain(analysis.interruptions());
        found.diagnostics.extend(lints.take(MOST_ERRORS));
    }
    found
}

/// Gives the warnings that only the end can tell.
fn play(replay: &mut Replay) -> Result<Vec<Diagnostic>, Failure> {
    replay.seek(Time::ZERO)?;
    let stated = match SceneLength::of(&replay.config, MOST_TRIGGERS) {
        Ok(extent) => extent.end().unwrap_or(LENGTH_IF_ENDLESS),
        // This run will meet the same error, after any warnings and errors that come before it.
        Err(failure) => {
            failure.diagnostics.first().and_then(|error| error.time).unwrap_or_default()
        }
    };
    let length = replay.session.marks().last().map_or(stated, |last| last.time.max(stated));
    for look in 0..=LOOKS {
        let time = length
            .times(f64::from(look) / f64::from(LOOKS))
            .filter(|_| look < LOOKS)
            .unwrap_or(length);
        while let Some(due) = replay.session.next_event().filter(|due| *due <= time) {
            if replay.session.actions_run() > 2 * MOST_TRIGGERS {
                return Ok(Vec::new());
            }
            replay.seek(due)?;
            replay.session.vain_searches();
        }
        replay.seek(time)?;
        replay.attempt(look_at_everything)?;
        replay.session.vain_searches();
    }
    // Input may bring any text.
    Ok(if replay.session.listens() { Vec::new() } else { replay.session.vain_searches() })
}

/// Binds and interpolators only run when something reads them.
fn look_at_everything(session: &mut Session) -> Result<(), Diagnostic> {
    if session.stage_span().is_some() {
        session.picture()?;
    }
    let mut values = session.variables().into_iter().map(|(_, value)| value);
    session.inspect(|context| values.try_for_each(|value| value.resolved(context).map(drop)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::source::Source;
    use crate::interpreter::Settings;
    use crate::io::files::Files;

    fn read(script: &str) -> Vec<Diagnostic> {
        let config = RunConfig::new(Settings::default(), Files::below([]));
        findings_by_reading(&config.with_script(Source::new("", "", script))).diagnostics
    }

    fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
        (0..count).map(|index| line(index) + "\n").collect()
    }

    #[test]
    fn classes_and_their_members_have_limits() {
        let classes = lines(2_001, |n| format!("class A{n} {{}}"));
        assert_eq!(read(&classes)[0].message, "the number of classes is over the limit of 2,000");
        let full = format!("class A {{\n{}}}\n", lines(1_000, |n| format!("var a{n} = 1")));
        assert!(read(&full).is_empty());
        let errors = read(&format!("var b = B {{}}\n{full}class B extends A {{ var more }}"));
        assert_eq!(errors[0].message, "this class is over the limit of 1,000 members");
    }

    #[test]
    fn a_field_that_is_given_twice_points_to_its_first() {
        let script = "var r = { a: 1, a: 2, b: 3, b: 4 }";
        assert_eq!(read(script)[1].related[0].0.start as usize, script.find("b: 3").unwrap());
    }

    #[test]
    fn a_long_chain_of_indexes_is_followed() {
        let chain = "[0]".repeat(20_000);
        let found = read(&format!("Stage {{}}\nvar rects = [Rect {{}}]\nrects{chain}.x = 1"));
        assert_eq!(found.last().unwrap().message, "`rects` is never shown");
    }
}
