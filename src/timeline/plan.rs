//! An immutable copy of a timeline, with its length and size worked out once.

use std::rc::Rc;

use super::classes::{check_count, check_rate};
use super::{Key, Play};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::Span;
use crate::base::time::Time;
use crate::base::{limits, number};
use crate::value::{Value, time_overflow};

/// A key may have a key frame and a `wait` to itself.
const MOST_MARKS: u64 = 2 * limits::TIMELINE_KEYS;

#[derive(Clone)]
pub enum Item {
    Key(Rc<Key>),
    Trigger(Rc<Trigger>),
    Include(Rc<Plan>),
    Play(Rc<Play>),
    /// A key frame's time, with its label if it has one.
    Mark(Option<Rc<str>>),
}

pub struct Trigger {
    pub action: Value,
    pub span: Span,
}

/// One cycle.
#[derive(Default)]
pub struct Body {
    /// In listed order.
    pub entries: Vec<(Time, Item)>,
    pub cycle: Time,
    /// Whether the cycle ends before its entries do.
    is_cut: bool,
    /// Its keys and includes, counting each inclusion.
    pub size: u64,
    /// Likewise its marks.
    marks: u64,
}

pub struct Plan {
    pub body: Rc<Body>,
    pub count: f64,
    pub auto_reverse: bool,
    pub rate: f64,
    pub on_finished: Option<Rc<Trigger>>,
    /// The serial of the Timeline that this is a copy of.
    pub origin: Option<u64>,
    pub span: Span,
    /// All its cycles, at a rate of 1.
    pub length: Time,
    /// All its cycles, at its rate.
    pub total: Time,
}

impl Body {
    pub fn add(&mut self, time: Time, item: Item) -> Fallible<()> {
        let (size, marks, length) = match &item {
            Item::Include(plan) => (plan.body.size + 1, plan.body.marks, plan.total),
            Item::Play(play) => (1, 0, play.length),
            Item::Mark(_) => (0, 1, Time::ZERO),
            Item::Key(_) | Item::Trigger(_) => (1, 0, Time::ZERO),
        };
        self.size += size;
        self.marks += marks;
        if self.size > limits::TIMELINE_KEYS {
            return Err(too_many(limits::TIMELINE_KEYS, "keys and includes"));
        }
        if self.marks > MOST_MARKS {
            return Err(too_many(MOST_MARKS, "key frames and waits"));
        }
        let end = if length.is_never() {
            length
        } else {
            time.checked_add(length).ok_or_else(time_overflow)?
        };
        self.cycle = self.cycle.max(end);
        self.entries.push((time, item));
        Ok(())
    }

    pub fn cut_at(&mut self, end: Time) {
        self.is_cut |= end < self.cycle;
        self.cycle = end;
    }
}

fn too_many(limit: u64, what: &str) -> Diagnostic {
    let limit = number::grouped(limit);
    Diagnostic::error(format!("this timeline is over the limit of {limit} {what}"))
        .help("each inclusion counts; a timeline that repeats counts once")
}

/// Timelines may be nested to any depth, and dropping them is recursive.
impl Drop for Body {
    fn drop(&mut self) {
        let entries = std::mem::take(&mut self.entries);
        limits::with_stack(|| drop(entries));
    }
}

impl Plan {
    /// Plays `body` once.
    pub fn once(body: Rc<Body>, span: Span) -> Plan {
        let length = body.cycle;
        let total = body.cycle;
        Plan {
            body,
            count: 1.0,
            auto_reverse: false,
            rate: 1.0,
            on_finished: None,
            origin: None,
            span,
            length,
            total,
        }
    }

    pub fn repeated(self, count: f64, auto_reverse: bool, rate: f64) -> Fallible<Plan> {
        check_count(count)?;
        check_rate(rate)?;
        let cycle = self.body.cycle;
        if cycle == Time::ZERO && count > 1.0 {
            return Err(Diagnostic::error("a timeline of length 0 cannot repeat")
                .label("all of its key frames are at 0s")
                .help("give it a later key frame, such as `at (1s) {}`"));
        }
        let (length, total) = if cycle.is_never() || count.is_infinite() {
            (Time::NEVER, Time::NEVER)
        } else {
            let length = cycle.times(count).ok_or_else(time_overflow)?;
            (length, length.divided_by(rate).ok_or_else(time_overflow)?)
        };
        Ok(Plan { count, auto_reverse, rate, length, total, ..self })
    }

    /// Where its first cycle is cut short, if it is.
    pub fn cut(&self) -> Option<Time> {
        (self.body.is_cut || self.length < self.body.cycle)
            .then_some(self.length.min(self.body.cycle))
    }
}
