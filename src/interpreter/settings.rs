//! What a user chooses for a run.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::base::limits;
use crate::base::time::Time;
use crate::io::batch::Cell;

#[derive(Clone)]
pub struct Settings {
    pub seed: u64,
    pub max_steps: u64,
    /// Names of top-level variables, each with the expression that replaces its initial value.
    pub overrides: Vec<(String, String)>,
    /// The row of a batch, whose cells replace initial values too.
    pub cells: Vec<Arc<Cell>>,
    /// Whether this is a REPL, where a later Stage replaces an earlier one.
    pub is_interactive: bool,
    /// Whether a player may ask where its nodes and keys come from.
    pub is_inspected: bool,
    /// In characters, if a person reads what the REPL prints.
    pub terminal_width: Option<usize>,
    /// Stops the running code when it is set.
    pub interrupt: Arc<AtomicBool>,
    /// Is called many times a second during long work.
    pub heartbeat: Option<fn(Beat)>,
}

pub struct Beat {
    pub work: Work,
    /// Of this piece of work.
    pub is_first: bool,
}

pub enum Work {
    /// The set-up, or one trigger.
    Evaluating { steps: u64, limit: u64 },
    /// On the way to one time, or to rest.
    Playing { triggers: u64, time: Time },
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            seed: 0,
            max_steps: limits::EVALUATION_STEPS,
            overrides: Vec::new(),
            cells: Vec::new(),
            is_interactive: false,
            is_inspected: false,
            terminal_width: None,
            interrupt: Arc::default(),
            heartbeat: None,
        }
    }
}
