//! Counts evaluation steps, and now and then looks at the interrupt and at memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Beat, Settings, Work};
use crate::base::diagnostic::{Cause, Diagnostic, Fallible};
use crate::base::{memory, number};

const STEPS_TO_A_BEAT: u64 = 1 << 19;

pub struct StepBudget {
    /// The steps until the next look at `interrupt`, and those allowed after them.
    fuel: i64,
    reserve: u64,
    /// Since memory was last looked at, counting the fuel that is left.
    steps_taken: i64,
    max_steps: u64,
    interrupt: Arc<AtomicBool>,
    heartbeat: Option<fn(Beat)>,
}

impl StepBudget {
    pub fn new(settings: &Settings) -> StepBudget {
        let Settings { max_steps, heartbeat, .. } = *settings;
        let interrupt = settings.interrupt.clone();
        StepBudget { fuel: 0, reserve: 0, steps_taken: 0, max_steps, interrupt, heartbeat }
    }

    pub fn beat(&self, work: Work, is_first: bool) {
        if let Some(listen) = self.heartbeat {
            listen(Beat { work, is_first });
        }
    }

    /// For work that a checked step is sure to follow.
    #[inline]
    pub fn spend_unchecked(&mut self, steps: usize) {
        self.fuel -= steps as i64;
    }

    pub fn check_interrupt(&self) -> Fallible<()> {
        match self.interrupt.load(Ordering::Relaxed) {
            true => Err(Diagnostic::interrupted()),
            false => Ok(()),
        }
    }

    pub fn refuel(&mut self) {
        self.steps_taken -= self.fuel;
        self.fuel = 0;
        self.reserve = self.max_steps;
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Fallible<()> {
        self.fuel -= steps as i64;
        if self.fuel < 0 { self.draw_on_reserve() } else { Ok(()) }
    }

    #[cold]
    fn draw_on_reserve(&mut self) -> Fallible<()> {
        self.check_interrupt()?;
        if self.steps_taken - self.fuel > 1 << 18 {
            self.steps_taken = self.fuel;
            memory::check(0)?;
        }
        let drawn = self.reserve.min(self.fuel.unsigned_abs() + (1 << 14));
        self.steps_taken += drawn as i64;
        self.fuel += drawn as i64;
        let beats = (self.max_steps - self.reserve) / STEPS_TO_A_BEAT;
        self.reserve -= drawn;
        let steps = (self.max_steps - self.reserve) / STEPS_TO_A_BEAT * STEPS_TO_A_BEAT;
        if steps > beats * STEPS_TO_A_BEAT {
            self.beat(Work::Evaluating { steps, limit: self.max_steps }, beats == 0);
        }
        if self.fuel >= 0 {
            return Ok(());
        }
        let limit = number::grouped(self.max_steps);
        Err(Diagnostic::error(format!("this is over the limit of {limit} evaluation steps"))
            .caused_by(Cause::OutOfSteps)
            .label("still running here")
            .help("look for a loop that never ends; if it only needs longer, raise `--max-steps`"))
    }
}
