//! One run of a script: its interpreter, its clock, and the input still to come.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::RunConfig;
use super::clock::{Clock, Phase};
use super::input::{Action, Event};
use super::mouse::Mouse;
use super::naming::NodeKey;
use super::playhead::Playhead;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::{Source, Span};
use crate::base::time::Time;
use crate::base::{limits, number};
use crate::compile::Unit;
use crate::interpreter::{Entry, Interpreter, Output, Query, Work};
use crate::timeline::Item;
use crate::value::{Context, Value};

const TRIGGERS_TO_A_BEAT: u64 = 16;

/// The only way to a run from outside the runtime. `views.rs` has what can be asked of it.
pub struct Session {
    pub(super) interpreter: Interpreter,
    pub(super) clock: Rc<Clock>,
    input: VecDeque<Event>,
    pub(super) mouse: Mouse,
    /// How many triggers and handlers have run in all, and how many of them at this instant.
    pub(super) actions: u64,
    pub(super) actions_now: u64,
    /// When code last ran, or a playhead last had something to do.
    pub(super) last_event: Time,
    /// The expressions that a host has used, and what its last call gave.
    pub(super) queries: FxHashMap<(String, Unit), Query>,
    pub(super) result: Value,
}

/// How a scene goes on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outlook {
    AtRest,
    /// Only endless timelines are playing. This is where one of them was made.
    Endless(Span),
    /// It is still busy after as many triggers as were allowed.
    Busy,
}

impl Session {
    /// Runs nothing yet.
    pub(super) fn new(config: &RunConfig, output: Option<Output>) -> Session {
        let clock = Rc::new(Clock::default());
        if config.settings.is_inspected {
            clock.traces.get_or_init(Default::default);
        }
        let mut interpreter = Interpreter::new(
            config.program(),
            config.settings.clone(),
            config.assets.clone(),
            Rc::new(clock.clone()),
        );
        interpreter.messages.output = output;
        let input = config.input.iter().cloned().collect();
        Session {
            interpreter,
            clock,
            input,
            mouse: Mouse::default(),
            actions: 0,
            actions_now: 0,
            last_event: Time::ZERO,
            queries: FxHashMap::default(),
            result: Value::Null,
        }
    }

    /// Also looks for what costs too much to find in a run: overlaps, and damage in unseen files.
    pub fn look_for_faults(&mut self) {
        self.clock.is_checking.set(true);
        self.interpreter.scene.look_for_faults();
    }

    /// Warnings of each `find` that has matched nothing, now or whenever this was called before.
    pub fn vain_searches(&mut self) -> Vec<Diagnostic> {
        let warnings = self.interpreter.with_scene(|scene| scene.vain_searches());
        self.done(Ok(warnings)).unwrap_or_default()
    }

    pub fn check_interrupt(&self) -> Fallible<()> {
        self.interpreter.budget.check_interrupt()
    }

    pub fn flush_output(&self) {
        self.interpreter
            .messages
            .output
            .iter()
            .for_each(|output| drop(output.borrow_mut().flush()));
    }

    pub fn now(&self) -> Time {
        self.clock.now.get()
    }

    /// Runs a script or a REPL entry at the current time. What it starts waits for `advance_to`.
    pub fn run(&mut self, source: Arc<Source>, entry: Entry) -> Result<(), Vec<Diagnostic>> {
        let outcome = self.interpreter.run(source, entry);
        self.actions_now = 0;
        self.last_event = self.now();
        self.end_turn();
        outcome
    }

    /// Decides what `picked` means from now on.
    pub fn pick(&mut self, key: Option<&NodeKey>) {
        let node = key.and_then(|key| {
            let drawn = self.picture_with_nodes().map(|(_, drawn)| drawn).unwrap_or_default();
            self.node_of(key, &self.naming(), &drawn)
        });
        self.interpreter.program.picked = node.map(Value::Object);
    }

    /// When the next trigger, take, finish or input event is due.
    pub fn next_event(&self) -> Option<Time> {
        let times = [
            self.clock.next_appointment().map(|next| next.time),
            self.input.front().map(|event| event.time),
        ];
        times.into_iter().flatten().min()
    }

    pub fn is_moving(&self) -> bool {
        !self.clock.moving.borrow().is_empty() || self.is_easing()
    }

    /// How many times a timeline has been set going.
    pub fn starts(&self) -> u64 {
        self.clock.started.get()
    }

    /// How many scripts and entries have compiled, and so have begun to run.
    pub fn runs_begun(&self) -> usize {
        self.interpreter.runs_begun
    }

    pub fn actions_run(&self) -> u64 {
        self.actions
    }

    /// Does all that is due by `time`. After an error it stands where that happened, and can go on.
    pub fn advance_to(&mut self, time: Time) -> Fallible<()> {
        self.advance_since(self.actions, time)
    }

    /// Likewise, unless more than `most_actions` triggers run in all. Gives whether it got there.
    pub(super) fn advance_within(&mut self, time: Time, most_actions: u64) -> Fallible<bool> {
        let began = self.actions;
        while let Some(due) = self.next_event().filter(|due| *due <= time) {
            if self.actions > most_actions {
                return Ok(false);
            }
            self.advance_since(began, due)?;
        }
        self.set_time(time).map(|()| true)
    }

    /// As part of work that began after so many triggers.
    fn advance_since(&mut self, began: u64, time: Time) -> Fallible<()> {
        while let Some(due) = self.next_event().filter(|due| *due <= time) {
            self.set_time(due)?;
            self.last_event = self.now();
            self.check_interrupt()?;
            let before = self.actions;
            let outcome = self.step();
            self.done(outcome)?;
            if before != self.actions && (before - began).is_multiple_of(TRIGGERS_TO_A_BEAT) {
                let work = Work::Playing { triggers: self.actions, time: self.now() };
                self.interpreter.budget.beat(work, before == began);
            }
        }
        self.set_time(time)
    }

    fn set_time(&mut self, time: Time) -> Fallible<()> {
        if time <= self.now() {
            return Ok(());
        }
        if self.interpreter.has_trails() {
            let looked = self.look_until(time);
            self.done(looked)?;
        }
        self.clock.now.set(time);
        self.interpreter.note_change();
        self.actions_now = 0;
        Ok(())
    }

    fn step(&mut self) -> Fallible<()> {
        let due = self
            .clock
            .agenda
            .borrow()
            .first_key_value()
            .map(|(appointment, playhead)| (*appointment, playhead.clone()));
        let Some((appointment, playhead)) =
            due.filter(|(appointment, _)| appointment.time <= self.now())
        else {
            return self.input.pop_front().map_or(Ok(()), |event| self.dispatch(&event.action));
        };
        self.interpreter.note_change();
        if appointment.phase == Phase::Arrive {
            return playhead.arrive(&mut self.interpreter);
        }
        let Some(trigger) = playhead.act(&mut self.interpreter)? else { return Ok(()) };
        self.interpreter.note_change();
        let outcome = self.run_action(&trigger.action, &[], trigger.span);
        playhead.unwrapped.take();
        outcome
    }

    pub(super) fn run_action(
        &mut self,
        action: &Value,
        arguments: &[Value],
        span: Span,
    ) -> Fallible<()> {
        self.actions += 1;
        self.actions_now += 1;
        if self.actions_now > limits::TRIGGERS_AT_ONE_INSTANT {
            self.stop_what_is_due();
            let limit = number::grouped(limits::TRIGGERS_AT_ONE_INSTANT);
            return Err(Diagnostic::error(format!(
                "this is over the limit of {limit} triggers at one instant"
            ))
            .at(span)
            .help("a timeline that starts itself again needs some length before it does"));
        }
        let outcome = self.interpreter.run_action(action, arguments, span);
        self.end_turn();
        outcome.map(drop)
    }

    /// Lets the clock move on from an instant that would never end.
    fn stop_what_is_due(&mut self) {
        let now = self.now();
        let due: Vec<_> = self
            .clock
            .agenda
            .borrow()
            .iter()
            .take_while(|(next, _)| next.time <= now)
            .map(|(_, playhead)| playhead.clone())
            .collect();
        for playhead in due {
            playhead.arrived.borrow_mut().clear();
            drop(playhead.come_to_rest(None, &mut self.interpreter));
        }
    }

    pub(super) fn end_turn(&mut self) {
        self.clock.turn.set(self.clock.turn.get() + 1);
        self.interpreter.note_change();
        self.interpreter.tidy();
    }

    /// Input that happens now. `to_come` is all that is to follow it.
    pub fn send_input(&mut self, action: Action, to_come: &[Event]) -> Fallible<()> {
        self.input = [Event { time: self.now(), action }].into();
        self.input.extend(to_come.iter().cloned());
        self.advance_to(self.now())
    }

    /// Plays until nothing finite is left, or until `most_actions` triggers have run in all.
    pub fn settle(&mut self, most_actions: u64) -> Fallible<Outlook> {
        let began = self.actions;
        self.advance_to(self.now())?;
        while self.clock.finite.get() > 0 || !self.input.is_empty() {
            match self.next_event() {
                Some(due) if self.actions <= most_actions => self.advance_since(began, due)?,
                _ => return Ok(Outlook::Busy),
            }
        }
        if self.clock.moving.borrow().is_empty() {
            self.let_trails_settle()?;
        }
        let moving = self.clock.moving.borrow();
        Ok(moving
            .values()
            .next()
            .map_or(Outlook::AtRest, |playhead| Outlook::Endless(playhead.endless_span())))
    }

    /// Ends every piece of work, so that another session on this thread may run next.
    pub(super) fn done<T>(&mut self, outcome: Fallible<T>) -> Fallible<T> {
        self.interpreter.tidy();
        outcome.map_err(|error| error.when(self.now()))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.clock.clear();
    }
}

impl Playhead {
    fn endless_span(&self) -> Span {
        let mut plan = &self.plan;
        while plan.body.cycle.is_never()
            && let Some(inner) = plan.body.entries.iter().find_map(|(_, item)| match item {
                Item::Include(inner) if inner.total.is_never() => Some(inner),
                _ => None,
            })
        {
            plan = inner;
        }
        plan.span
    }
}
