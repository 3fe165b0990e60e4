//! Reload on save. The new script runs beside the old one, and replaces it only if it works.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::engine::{Engine, Frame};
use super::{Job, PATIENCE, Player};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::interpreter::Entry;
use crate::io::files::Files;
use crate::io::scripts;
use crate::runtime::RunConfig;

/// Looking at a few files this often costs next to nothing, and works with every editor and disk.
const LOOK_EVERY: Duration = Duration::from_millis(20);
/// An editor may save in steps: rename, then write.
const SETTLE: Duration = Duration::from_millis(15);
/// A reload that takes longer says that it is under way.
const SLOW: Duration = Duration::from_millis(300);

pub struct Watch {
    /// Those of the last version that was tried.
    pub files: Arc<Files>,
    next_look: Instant,
    has_seen_change: bool,
    candidate: Option<Engine>,
    candidate_began: Instant,
    /// What a REPL has asked for since that was started, which must run in whichever version wins.
    held_back: Vec<Job>,
    engines_made: u64,
}

impl Watch {
    pub fn new(files: Arc<Files>) -> Watch {
        Watch {
            files,
            next_look: Instant::now(),
            has_seen_change: false,
            candidate: None,
            candidate_began: Instant::now(),
            held_back: Vec::new(),
            engines_made: 0,
        }
    }

    pub fn is_slow_to_reload(&self) -> bool {
        self.candidate.is_some() && self.candidate_began.elapsed() > SLOW
    }

    /// A disk whose times are coarse would not show a second edit of the same length.
    pub fn expect_change(&mut self) {
        (self.has_seen_change, self.next_look) = (true, Instant::now());
    }

    /// Gives `job` back if it can run now.
    pub fn hold_back(&mut self, job: Job) -> Option<Job> {
        if self.candidate.is_none() {
            return Some(job);
        }
        self.held_back.push(job);
        None
    }
}

impl Player {
    pub(super) fn reload_if_saved(&mut self) {
        let watch = &mut self.watch;
        // The new version starts at the player's time, which must first learn what a job has done.
        if Instant::now() < watch.next_look || self.engine.has_job {
            return;
        }
        if !std::mem::take(&mut watch.has_seen_change) {
            watch.has_seen_change = watch.files.have_changed();
            watch.next_look =
                Instant::now() + if watch.has_seen_change { SETTLE } else { LOOK_EVERY };
            return;
        }
        let Some(mut config) = self.run_so_far() else { return };
        let earlier = std::mem::replace(&mut config.files, Arc::new(self.watch.files.afresh()));
        config.settings.interrupt = Arc::default();
        let read = read_again(&mut config, &[&earlier, &self.watch.files]);
        self.watch.files = config.files.clone();
        self.watch.engines_made += 1;
        self.watch.candidate_began = Instant::now();
        self.watch.candidate = read.is_ok().then(|| {
            let (console, messages) = (self.console.clone(), self.sender.clone());
            Engine::start(
                self.watch.engines_made,
                config,
                self.state.transport.now(),
                console,
                messages,
            )
        });
        if let Err(error) = read {
            self.state.refuse_reload(error.into());
            self.release_jobs();
        }
    }

    /// What was typed, and played by hand, is played again. A REPL that is too busy to tell that is asked later.
    fn run_so_far(&mut self) -> Option<RunConfig> {
        let options = &self.state.options;
        let (is_repl, has_input) =
            (options.is_repl, options.records_input || self.state.frame.wants_input);
        let ask = || self.engine.call(|replay| replay.config.clone()).recv_timeout(PATIENCE).ok();
        let told = (is_repl || has_input).then(ask).flatten();
        told.or_else(|| (!is_repl).then(|| self.config.clone()))
    }

    /// The first frame of a reloaded script.
    pub(super) fn judge_candidate(&mut self, mut frame: Frame) {
        let Some(mut candidate) =
            self.watch.candidate.take_if(|candidate| candidate.id == frame.engine)
        else {
            return;
        };
        let needs_a_stage = frame.stage.is_none() && !self.state.options.is_repl;
        let no_stage =
            || needs_a_stage.then(|| Diagnostic::error("the script has no Stage now").into());
        let error = frame.error.take().or(frame.drawing_error.take()).or_else(no_stage);
        self.end_trial(error.is_some());
        match error {
            Some(error) => self.state.refuse_reload(error),
            None => {
                candidate.note_answer(&frame);
                self.engine = candidate;
                self.config.files = self.watch.files.clone();
                // A window that was closed stays so, though the Stage has moved in the text.
                self.dismissed = self.dismissed.and(frame.stage);
                self.state.accept_reload(frame);
            }
        }
        self.release_jobs();
    }

    /// Gives whether one was under way.
    pub(super) fn abandon_reload(&mut self) -> bool {
        let was_under_way = self.watch.candidate.take().is_some();
        self.state.drop_edit();
        self.release_jobs();
        was_under_way
    }

    fn release_jobs(&mut self) {
        std::mem::take(&mut self.watch.held_back).into_iter().for_each(|job| self.start_job(job));
    }
}

/// Gives each script that is a file, by the files that were `watched`, the text that it has now.
fn read_again(config: &mut RunConfig, watched: &[&Files]) -> Fallible<()> {
    let mut outcome = Ok(());
    for run in config.submissions.iter_mut().filter(|run| run.entry == Entry::Script) {
        let path = Path::new(&run.source.name);
        if !watched.iter().any(|files| files.is_watching(path)) {
            continue;
        }
        config.files.watch(path);
        match scripts::read_script(path) {
            Ok(source) if source.text == run.source.text => {}
            Ok(source) => (run.source, run.has_failed) = (Arc::new(source), false),
            Err(error) => outcome = Err(error),
        }
    }
    outcome
}
