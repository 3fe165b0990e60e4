//! Reload on save. The new script runs beside the old one, and replaces it only if it works.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Player;
use super::engine::{Engine, Frame};
use crate::base::diagnostic::{Diagnostic, Failure};
use crate::io::scripts;
use crate::runtime::RunConfig;

/// Looking at a few files this often costs next to nothing, and works with every editor and disk.
const LOOK_EVERY: Duration = Duration::from_millis(20);
/// An editor may save in steps: rename, then write.
const SETTLE: Duration = Duration::from_millis(15);

pub struct Watch {
    /// The last one that was tried, whose files are the ones to watch.
    tried: RunConfig,
    next_look: Instant,
    has_seen_change: bool,
    pub candidate: Option<Engine>,
    engines_made: u64,
}

impl Watch {
    pub fn new(config: RunConfig) -> Watch {
        Watch {
            tried: config,
            next_look: Instant::now(),
            has_seen_change: false,
            candidate: None,
            engines_made: 0,
        }
    }
}

impl Player {
    pub(super) fn reload_if_saved(&mut self) {
        let watch = &mut self.watch;
        let Some(path) = self.options.script.clone().filter(|_| Instant::now() >= watch.next_look)
        else {
            return;
        };
        if !std::mem::take(&mut watch.has_seen_change) {
            watch.has_seen_change = watch.tried.files.have_changed();
            watch.next_look =
                Instant::now() + if watch.has_seen_change { SETTLE } else { LOOK_EVERY };
            return;
        }
        watch.tried.files = Arc::new(watch.tried.files.afresh());
        watch.tried.files.watch(&path);
        watch.tried.settings.interrupt = Arc::default();
        watch.candidate = None;
        match scripts::read_script(&path) {
            Err(error) => self.refuse(&error.into()),
            Ok(source) => {
                watch.tried = watch.tried.clone().with_script(source);
                watch.engines_made += 1;
                let mut config = watch.tried.clone();
                // What was played by hand is played again, unless the old script is too busy to tell it.
                if self.frame.wants_input || self.options.record_input.is_some() {
                    config.input = self.input_so_far().unwrap_or(config.input);
                }
                let id = self.watch.engines_made;
                let console = self.console.clone();
                let messages = self.sender.clone();
                self.watch.candidate =
                    Some(Engine::start(id, config, self.transport.now(), console, messages));
            }
        }
    }

    /// The first frame of a reloaded script.
    pub(super) fn judge_candidate(&mut self, mut frame: Frame) {
        let Some(candidate) =
            self.watch.candidate.take_if(|candidate| candidate.id == frame.engine)
        else {
            return;
        };
        let no_stage = || {
            frame.stage.is_none().then(|| Diagnostic::error("the script has no Stage now").into())
        };
        if let Some(error) = frame.error.take().or(frame.drawing_error.take()).or_else(no_stage) {
            return self.refuse(&error);
        }
        if self.load_error.take().is_some() {
            self.console.notice("reloaded");
        }
        if self.play_error.take().is_some() {
            self.transport.is_playing = true;
        }
        self.engine = candidate;
        self.config = self.watch.tried.clone();
        self.transport.busy_until = Default::default();
        self.engine.measure(self.config.clone(), self.sender.clone());
        self.accept(frame);
    }

    fn refuse(&mut self, error: &Failure) {
        self.console.report(error);
        self.load_error = Some(error.summary());
    }
}
