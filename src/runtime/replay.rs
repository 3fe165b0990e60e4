//! Any time, in any order: going back runs the script again, quietly, with the same files and input.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::input::{Action, Event};
use super::{NodeKey, Outlook, Session};
use crate::base::diagnostic::{Cause, Diagnostic, Failure, Severity};
use crate::base::source::Source;
use crate::base::time::Time;
use crate::base::{limits, number};
use crate::compile::Program;
use crate::display::Picture;
use crate::interpreter::library::CATALOG;
use crate::interpreter::{Entry, Output, Settings};
use crate::io::files::Files;
use crate::scene::AssetCache;

/// All that decides what a run shows. Any thread can make the same run from it.
#[derive(Clone)]
pub struct RunConfig {
    pub settings: Settings,
    pub files: Arc<Files>,
    /// What earlier runs have decoded. It saves time, and decides nothing.
    pub assets: Arc<AssetCache>,
    /// In order of time: a script, or what was typed in a REPL.
    pub submissions: Vec<Submission>,
    pub input: Vec<Event>,
}

#[derive(Clone)]
pub struct Submission {
    pub time: Time,
    pub source: Arc<Source>,
    pub entry: Entry,
    /// It runs again all the same, since it may have changed something before its error.
    pub has_failed: bool,
    pub has_started_a_timeline: bool,
    /// What `picked` means in it.
    pub picked: Option<NodeKey>,
    /// Which of the REPL's entries it belongs to, in the order in which they were typed.
    pub number: usize,
}

impl Submission {
    pub fn new(source: Arc<Source>, entry: Entry) -> Submission {
        Submission {
            time: Time::ZERO,
            source,
            entry,
            has_failed: false,
            has_started_a_timeline: true,
            picked: None,
            number: 0,
        }
    }
}

impl RunConfig {
    pub fn new(settings: Settings, files: Files) -> RunConfig {
        RunConfig {
            settings,
            files: Arc::new(files),
            assets: Arc::default(),
            submissions: Vec::new(),
            input: Vec::new(),
        }
    }

    /// For a copy of the run that nobody waits for, and that so must not say that it is slow.
    pub fn unheard(&self) -> RunConfig {
        let mut copy = self.clone();
        copy.settings.heartbeat = None;
        copy
    }

    /// With nothing compiled yet.
    pub fn program(&self) -> Program {
        let mut program =
            Program::new(&CATALOG, self.files.clone(), self.settings.overrides.clone());
        program.cells = self.settings.cells.clone();
        program
    }

    /// The script may read what is below its own folder.
    pub fn with_script(mut self, source: Source) -> RunConfig {
        self.files.allow(&source.folder);
        self.submissions = vec![Submission::new(Arc::new(source), Entry::Script)];
        self
    }
}

pub struct Replay {
    pub session: Session,
    pub config: RunConfig,
    output: Option<Output>,
    /// How many of the config's runs the session has done.
    submitted: usize,
    warnings: Vec<Failure>,
    warned: FxHashSet<String>,
}

impl Replay {
    /// Runs nothing until the first `seek`.
    pub fn new(config: RunConfig, output: Option<Output>) -> Replay {
        let session = Session::new(&config, output.clone());
        Replay {
            session,
            config,
            output,
            submitted: 0,
            warnings: Vec::new(),
            warned: FxHashSet::default(),
        }
    }

    pub fn now(&self) -> Time {
        self.session.now()
    }

    /// Gives an error the sources that it points into.
    pub fn explained<T>(
        &self,
        outcome: Result<T, impl Into<Vec<Diagnostic>>>,
    ) -> Result<T, Failure> {
        outcome.map_err(|errors| self.failure(errors))
    }

    pub fn failure(&self, diagnostics: impl Into<Vec<Diagnostic>>) -> Failure {
        Failure::new(diagnostics.into(), self.session.sources())
    }

    pub fn attempt<T, E: Into<Vec<Diagnostic>>>(
        &mut self,
        work: impl FnOnce(&mut Session) -> Result<T, E>,
    ) -> Result<T, Failure> {
        let outcome = work(&mut self.session);
        self.explained(outcome)
    }

    /// Those that are new since the last call. Running the script again does not repeat them.
    pub fn take_warnings(&mut self) -> Vec<Failure> {
        for warning in self.session.interpreter.messages.take_warnings() {
            let warning = self.failure(warning);
            if self.warned.insert(warning.summary()) {
                self.warnings.push(warning);
            }
        }
        std::mem::take(&mut self.warnings)
    }

    /// After an error it stands where that happened, and a later `seek` goes on from there.
    pub fn seek(&mut self, time: Time) -> Result<(), Failure> {
        if time >= self.now() {
            return self.play_to(time);
        }
        self.rewind();
        self.quietly(|this| this.play_to(time))
    }

    /// Plays until no playhead moves and no input is left. `advice` says how to bound a scene that never rests.
    pub fn play_to_rest(&mut self, advice: &str) -> Result<(), Failure> {
        self.seek(
            self.config.submissions.last().map_or(Time::ZERO, |last| last.time).max(self.now()),
        )?;
        let most = self.session.actions_run() + limits::TRIGGERS_WITHOUT_UNTIL;
        let error = match self.attempt(|session| session.settle(most))? {
            Outlook::AtRest => return Ok(()),
            Outlook::Endless(span) => Diagnostic::error("this scene never comes to rest")
                .at(span)
                .label("this plays for ever"),
            Outlook::Busy => {
                let limit = number::grouped(limits::TRIGGERS_WITHOUT_UNTIL);
                Diagnostic::error(format!(
                    "this scene has not come to rest after the limit of {limit} triggers"
                ))
                .when(self.now())
            }
        };
        Err(self.failure(error.help(advice)))
    }

    pub fn picture_at(&mut self, time: Time) -> Result<Picture, Failure> {
        self.seek(time)?;
        self.attempt(Session::picture)
    }

    /// Back to before the script ran.
    pub fn rewind(&mut self) {
        self.warnings = self.take_warnings();
        self.session = Session::new(&self.config, self.output.clone());
        self.submitted = 0;
    }

    pub fn quietly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let output = self.session.interpreter.messages.output.take();
        let result = work(self);
        self.session.interpreter.messages.output = output;
        result
    }

    /// When the next REPL entry that the clock has gone back past is due.
    pub fn next_run(&self) -> Option<Time> {
        self.config.submissions.get(self.submitted).map(|run| run.time)
    }

    fn play_to(&mut self, time: Time) -> Result<(), Failure> {
        while let Some(run) =
            self.config.submissions.get(self.submitted).filter(|run| run.time <= time).cloned()
        {
            if self.submitted > 0 || run.time > Time::ZERO {
                self.attempt(|session| session.advance_to(run.time))?;
            }
            self.submitted += 1;
            match run.entry {
                Entry::Script => self
                    .submit(&run)
                    .or_else(|error| if run.has_failed { Ok(()) } else { Err(error) })?,
                Entry::Typed => self.type_again(&run)?,
            }
        }
        self.attempt(|session| session.advance_to(time))
    }

    fn submit(&mut self, run: &Submission) -> Result<(), Failure> {
        self.session.pick(run.picked.as_ref());
        self.attempt(|session| session.run(run.source.clone(), run.entry))
    }

    /// It printed its values, and its error, when it was typed. But the script may have changed since.
    fn type_again(&mut self, run: &Submission) -> Result<(), Failure> {
        let outcome = self.quietly(|this| this.submit(run));
        if outcome.as_ref().is_err_and(|failure| failure.severity() != Severity::Error) {
            return outcome;
        }
        self.config.submissions[self.submitted - 1].has_failed = outcome.is_err();
        if let (Err(mut failure), false) = (outcome, run.has_failed) {
            for error in &mut failure.diagnostics {
                let warning = error.clone().with_severity(Severity::Warning);
                *error = warning.label("this entry worked when it was typed, and is now left out");
            }
            self.warnings.push(failure);
        }
        Ok(())
    }

    /// Takes some of its runs back, as if they had never been.
    pub fn forget(&mut self, is_unwanted: impl Fn(&Submission) -> bool) -> Result<(), Failure> {
        let now = self.now();
        self.config.submissions.retain(|run| !is_unwanted(run));
        self.rewind();
        self.quietly(|this| this.play_to(now))
    }

    /// Runs more source now, and keeps it for replays.
    pub fn run(&mut self, run: Submission) -> Result<(), Failure> {
        let time = self.now();
        let (starts, runs_begun) = (self.session.starts(), self.session.runs_begun());
        let outcome = self.submit(&run);
        let lacks_a_name = |failure: &Failure| failure.has_cause(Cause::UnknownName);
        if outcome.as_ref().is_err_and(lacks_a_name) && self.next_run().is_some() {
            // The clock has gone back past what may have declared it, so that happens now instead.
            self.config.submissions[self.submitted..]
                .iter_mut()
                .for_each(|later| later.time = time);
            return self.play_to(time).and_then(|()| self.run(run));
        }
        // An entry that did not compile must not come to life later. A file may be mended.
        let counts = self.session.runs_begun() > runs_begun || run.entry == Entry::Script;
        // What was cut short would take for ever, or end elsewhere, if it ran again.
        if counts && !outcome.as_ref().is_err_and(Failure::is_runaway) {
            let has_failed = outcome.is_err();
            let has_started_a_timeline = self.session.starts() > starts;
            self.config.submissions.insert(
                self.submitted,
                Submission { time, has_failed, has_started_a_timeline, ..run },
            );
            self.submitted += 1;
        }
        outcome?;
        self.play_to(time)
    }

    /// Input that happens now. A press or a key replaces the input that was to come. A move yields to that
    /// while the clock runs, and else goes before it.
    pub fn send_input(&mut self, action: Action, is_paused: bool) -> Result<(), Failure> {
        let now = self.now();
        let input = &mut self.config.input;
        let past = input.partition_point(|event| event.time <= now);
        match action {
            Action::Move(_) if past < input.len() && !is_paused => return Ok(()),
            Action::Move(_) => {}
            _ => input.truncate(past),
        }
        input.insert(past, Event { time: now, action: action.clone() });
        let outcome = self.session.send_input(action, &input[past + 1..]);
        self.explained(outcome)
    }
}
