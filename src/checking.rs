//! Finds a script's errors and warnings by playing it unseen, for a bounded while.

use crate::diagnostic::{Diagnostic, Failure};
use crate::export;
use crate::runtime::{Recipe, Replay, Session};
use crate::time::Time;

const MOST_TRIGGERS: u64 = 20_000;
/// How many moments are drawn, spread over the scene.
const LOOKS: u32 = 24;
const LENGTH_IF_ENDLESS: Time = Time(Time::SECOND.0 * 10);

/// Warnings first, and then errors.
pub fn findings(recipe: Recipe) -> Failure {
    let mut replay = Replay::new(recipe, None);
    replay.session.warn_of_overlaps();
    let errors = play(&mut replay).err().map(|failure| failure.diagnostics).unwrap_or_default();
    let warnings = replay.take_warnings().into_iter().flat_map(|warning| warning.diagnostics);
    replay.failure(warnings.chain(errors).collect::<Vec<Diagnostic>>())
}

fn play(replay: &mut Replay) -> Result<(), Failure> {
    replay.seek(Time::ZERO)?;
    let stated = match export::extent(&replay.recipe, MOST_TRIGGERS) {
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
                return Ok(());
            }
            replay.seek(due)?;
        }
        replay.seek(time)?;
        replay.attempt(look_at_everything)?;
    }
    Ok(())
}

/// Binds and interpolators only run when something reads them.
fn look_at_everything(session: &mut Session) -> Result<(), Diagnostic> {
    if session.stage().is_ok() {
        session.picture()?;
    }
    let mut variables = session.interpreter.variables().into_iter();
    let outcome = variables
        .try_for_each(|(_, store)| store.slot(0).resolved(&mut session.interpreter).map(drop));
    session.done(outcome)
}
