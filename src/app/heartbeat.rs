//! Tells someone at a terminal that a script is still at work, once that has gone on for a second.

use std::cell::Cell;
use std::io::IsTerminal;
use std::sync::Once;
use std::time::{Duration, Instant};

use super::terminal;
use crate::base::number::grouped;
use crate::interpreter::{Beat, Work};

const PATIENCE: Duration = Duration::from_secs(1);

thread_local! {
    /// When the evaluation, and the playing, that are under way gave their first beats.
    static BEGAN: [Cell<Option<Instant>>; 2] = const { [Cell::new(None), Cell::new(None)] };
}

pub fn for_terminal() -> Option<fn(Beat)> {
    std::io::stderr().is_terminal().then_some(listen)
}

fn listen(beat: Beat) {
    // A script may be run again, to find its length or to go back.
    static SAID: Once = Once::new();
    let began = BEGAN.with(|began| {
        let began = &began[usize::from(matches!(beat.work, Work::Playing { .. }))];
        let since = began.get().filter(|_| !beat.is_first).unwrap_or_else(Instant::now);
        began.set(Some(since));
        since
    });
    if began.elapsed() >= PATIENCE {
        SAID.call_once(|| terminal::notice(&note(beat.work)));
    }
}

fn note(work: Work) -> String {
    let what = match work {
        Work::Evaluating { steps, limit } => {
            format!("running, after {} of at most {} steps", grouped(steps), grouped(limit))
        }
        Work::Playing { triggers, time } => {
            format!("playing, at {time}, after {} triggers", grouped(triggers))
        }
    };
    format!("note: the script is still {what}; Ctrl-C stops it")
}
