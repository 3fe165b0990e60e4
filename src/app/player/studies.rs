//! Copies of the run, with all its entries and input, that find its length, its schedule and its wave.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::sound::Wave;
use super::{Message, Player};
use crate::runtime::{RunConfig, SceneLength, Schedule};

/// Finding a scene's length must not take long, so a busy scene counts as endless.
const TRIGGERS_TO_FIND_LENGTH: u64 = 100_000;

/// The latest of its kind. Any key may ask for another, so the earlier ones must not run on.
#[derive(Default)]
pub struct Study {
    pub number: u64,
    interrupt: Arc<AtomicBool>,
}

impl Study {
    fn supersede(&mut self) -> (u64, Arc<AtomicBool>) {
        std::mem::take(&mut self.interrupt).store(true, Ordering::Relaxed);
        self.number += 1;
        (self.number, self.interrupt.clone())
    }
}

fn length_of(config: &RunConfig) -> Option<SceneLength> {
    SceneLength::of(config, TRIGGERS_TO_FIND_LENGTH).ok()
}

impl Player {
    /// The run has changed, which also outdates a survey that is under way.
    pub(super) fn measure(&mut self) {
        self.surveying.supersede();
        let (number, interrupt) = self.measuring.supersede();
        self.study(interrupt, move |config| Message::SceneLength(number, length_of(config)));
    }

    pub(super) fn survey(&mut self) {
        let (number, interrupt) = self.surveying.supersede();
        self.study(interrupt.clone(), move |config| {
            Message::Schedule(number, Box::new(Schedule::of(config)))
        });
        let may_sound = self.state.frame.may_sound;
        let seen = self.state.transport.length();
        self.study(interrupt, move |config| {
            let end = || length_of(config).and_then(SceneLength::end).unwrap_or(seen);
            Message::Wave(number, if may_sound { Wave::of(config, end()) } else { Wave::default() })
        });
    }

    /// On a thread of its own. With no thread to be had, the player goes without.
    fn study(
        &mut self,
        interrupt: Arc<AtomicBool>,
        work: impl FnOnce(&RunConfig) -> Message + Send + 'static,
    ) {
        let messages = self.sender.clone();
        self.engine.call(move |replay| {
            if interrupt.load(Ordering::Relaxed) {
                return;
            }
            let mut config = replay.config.unheard();
            config.settings.interrupt = interrupt;
            let _ = std::thread::Builder::new().spawn(move || drop(messages.send(work(&config))));
        });
    }
}
