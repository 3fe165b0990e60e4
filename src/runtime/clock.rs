//! The virtual clock, and the one queue of what each playhead does next.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use super::playhead::{Playhead, Status};
use super::traces::Traces;
use crate::base::time::Time;

#[derive(Default)]
pub struct Clock {
    pub now: Cell<Time>,
    /// Set whenever a script reads `now`, since a picture that does is never still.
    pub was_read: Cell<bool>,
    /// Rises each time script code has run to its end.
    pub turn: Cell<u64>,
    /// Whether overlaps are worth a warning.
    pub is_checking: Cell<bool>,
    pub started: Cell<u64>,
    pub agenda: RefCell<BTreeMap<Appointment, Rc<Playhead>>>,
    /// The playheads that are moving, by start order.
    pub moving: RefCell<BTreeMap<u64, Rc<Playhead>>>,
    /// How many of those will stop by themselves.
    pub finite: Cell<usize>,
    /// Each that was started, and when, if a schedule is being made.
    pub start_log: RefCell<Option<Vec<Start>>>,
    /// The playheads that have sounds or speeches, and are playing, paused or driven.
    sounding: RefCell<Vec<Weak<Playhead>>>,
    /// Only if a player may inspect the run.
    pub traces: OnceCell<Traces>,
}

pub type Start = (Time, Rc<Playhead>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Appointment {
    pub time: Time,
    pub phase: Phase,
    pub start_order: u64,
}

/// Every playhead arrives at an instant before any trigger of that instant runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Arrive,
    Act,
}

impl Clock {
    pub fn next_start_order(&self) -> u64 {
        self.started.replace(self.started.get() + 1)
    }

    pub fn note_start(&self, playhead: &Rc<Playhead>) {
        const MOST_STARTS: usize = 5000;
        if let Some(log) = self.start_log.borrow_mut().as_mut().filter(|it| it.len() < MOST_STARTS)
        {
            log.push((self.now.get(), playhead.clone()));
        }
    }

    /// Has `playhead` count among those with sounds or speeches, for as long as it is not idle.
    pub fn note_plays(&self, playhead: &Rc<Playhead>) {
        let own = Rc::downgrade(playhead);
        let is_engaged = playhead.status() != Status::Idle || playhead.following.borrow().is_some();
        let mut all = self.sounding.borrow_mut();
        match all.iter().position(|it| it.ptr_eq(&own)) {
            None if is_engaged => all.push(own),
            Some(at) if !is_engaged => drop(all.remove(at)),
            _ => {}
        }
    }

    pub fn with_plays(&self) -> Vec<Rc<Playhead>> {
        self.sounding.borrow().iter().filter_map(Weak::upgrade).collect()
    }

    pub fn next_appointment(&self) -> Option<Appointment> {
        self.agenda.borrow().first_key_value().map(|(appointment, _)| *appointment)
    }

    /// Playheads refer to their clock, so nothing is freed until this is called.
    pub fn clear(&self) {
        drop((self.agenda.take(), self.moving.take(), self.start_log.take()));
    }
}
