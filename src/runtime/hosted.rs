//! A run that another program drives: the library's `Animation`, or a web page.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::input::{Action, Event, Message};
use super::{Replay, RunConfig, Session};
use crate::base::diagnostic::{Diagnostic, Failure, Fallible, Severity};
use crate::base::time::Time;
use crate::interpreter::Output;
use crate::value::Data;

/// Its input is all in the past.
pub struct HostedRun {
    replay: Replay,
    labels: Vec<(String, Time)>,
    /// Where the run is to stand, if something was left half done. It is played again when it is next used.
    spoiled_at: Option<Time>,
}

impl HostedRun {
    pub fn start(config: RunConfig, output: Output) -> Result<HostedRun, Failure> {
        let mut replay = Replay::new(config, Some(output));
        replay.seek(Time::ZERO)?;
        let mut labels = replay.session.labels();
        let mut seen = FxHashSet::default();
        labels.retain(|label| seen.insert(label.clone()));
        labels.sort_by_key(|(_, time)| *time);
        Ok(HostedRun { replay, labels, spoiled_at: None })
    }

    pub fn now(&self) -> Time {
        self.spoiled_at.unwrap_or(self.replay.now())
    }

    pub fn config(&self) -> &RunConfig {
        &self.replay.config
    }

    pub fn labels(&self) -> &[(String, Time)] {
        &self.labels
    }

    pub fn ask<T, E: Into<Vec<Diagnostic>>>(
        &mut self,
        question: impl FnOnce(&mut Session) -> Result<T, E>,
    ) -> Result<T, Failure> {
        self.restore()?;
        self.replay.attempt(question)
    }

    pub fn explained<T>(&self, outcome: Fallible<T>) -> Result<T, Failure> {
        self.replay.explained(outcome)
    }

    pub fn take_warnings(&mut self) -> Vec<Failure> {
        self.replay.take_warnings()
    }

    pub fn value(&mut self, expression: &str) -> Result<Data, Failure> {
        self.ask(|session| session.value_of(expression))
    }

    /// If it is interrupted, the run stays where it was.
    pub fn seek(&mut self, time: Time) -> Result<(), Failure> {
        let (before, time) = (self.now(), time.max(Time::ZERO));
        let input = &mut self.replay.config.input;
        let has_input = !input.is_empty();
        let later = input.split_off(input.partition_point(|event| event.time <= time));
        let outcome = if time < before && (has_input || self.spoiled_at.is_some()) {
            self.spoiled_at = Some(time);
            self.restore()
        } else {
            self.restore().and_then(|()| self.replay.seek(time))
        };
        if outcome.as_ref().is_err_and(is_interrupted) {
            self.spoiled_at = Some(before);
            self.replay.config.input.extend(later);
        } else {
            self.set_again(&later);
        }
        outcome
    }

    pub fn input(&mut self, action: Action) -> Result<(), Failure> {
        if let Action::Move(point) | Action::Press(point, _) | Action::Release(point, _) = action
            && !point.is_finite()
        {
            return Err(Diagnostic::error("the mouse must be at a finite point").into());
        }
        self.send(action.clone()).inspect_err(|_| {
            // Or else the button would stay down.
            if let Action::Release(_, button) = action {
                let time = self.now();
                self.replay.config.input.push(Event { time, action: Action::Cancel(button) });
            }
        })
    }

    pub fn set(&mut self, target: &str, value: Data) -> Result<(), Failure> {
        self.send(Action::Message(Arc::new(Message::Set(target.into(), value))))
    }

    pub fn call(&mut self, function: &str, arguments: Vec<Data>) -> Result<Data, Failure> {
        self.send(Action::Message(Arc::new(Message::Call(function.into(), arguments))))?;
        self.ask(Session::take_result).inspect_err(|_| self.take_back_last())
    }

    /// Back to `time`, with so much of its input, and with every asset read again.
    #[cfg(anim_web)]
    pub fn start_over(&mut self, time: Time, events: usize) {
        self.replay.config.input.truncate(events);
        self.replay.config.assets = Arc::default();
        self.spoiled_at = Some(time);
    }

    fn send(&mut self, action: Action) -> Result<(), Failure> {
        self.restore()?;
        self.replay.send_input(action, true).inspect_err(|_| self.take_back_last())
    }

    fn take_back_last(&mut self) {
        self.replay.config.input.pop();
        self.spoiled_at = Some(self.replay.now());
    }

    /// The last assignment to each target. One whose target is not there yet is left out.
    fn set_again(&mut self, events: &[Event]) {
        let mut seen = FxHashSet::default();
        let is_last =
            |event: &&Event| target_of(event).is_some_and(|it| seen.insert(it.to_owned()));
        let last = Vec::from_iter(events.iter().rev().filter(is_last));
        for event in last.into_iter().rev() {
            drop(self.send(event.action.clone()));
        }
    }

    fn restore(&mut self) -> Result<(), Failure> {
        let Some(time) = self.spoiled_at else { return Ok(()) };
        self.replay.rewind();
        self.replay.quietly(|replay| {
            replay.seek(Time::ZERO)?;
            // The host has had the error of each trigger on the way.
            loop {
                let before = replay.session.actions_run();
                match replay.seek(time) {
                    Err(it) if !is_interrupted(&it) && replay.session.actions_run() > before => {}
                    outcome => return outcome,
                }
            }
        })?;
        self.spoiled_at = None;
        Ok(())
    }
}

fn is_interrupted(failure: &Failure) -> bool {
    failure.severity() == Severity::Interrupted
}

fn target_of(event: &Event) -> Option<&str> {
    let Action::Message(message) = &event.action else { return None };
    if let Message::Set(target, _) = &**message { Some(target) } else { None }
}
