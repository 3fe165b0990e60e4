//! The triggers of a flat timeline, and a walk that meets them in time order without unrolling repeats.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use smallvec::SmallVec;

use super::{Repeat, Trigger};
use crate::base::time::Time;

/// The triggers of one cycle. The `u32` is the listed order.
#[derive(Default)]
pub struct Cues {
    /// Sorted.
    pub(super) direct: Vec<(Time, u32, Rc<Trigger>)>,
    /// None of these is empty.
    pub(super) loops: Vec<(Repeat, u32, Rc<Cues>)>,
}

pub struct Cue {
    pub time: Time,
    pub trigger: Rc<Trigger>,
    /// The repeats that wrap at this instant, and must still show the end of a cycle.
    pub unwrapped: SmallVec<[u32; 2]>,
}

impl Cues {
    pub fn is_empty(&self) -> bool {
        self.direct.is_empty() && self.loops.is_empty()
    }
}

/// Meets the triggers of every cycle of a repeat, from a time on, that time included.
pub struct Walk {
    repeat: Repeat,
    forward: bool,
    cycle: i64,
    inner: CycleWalk,
    upcoming: Option<Cue>,
}

impl Walk {
    pub fn new(repeat: Repeat, cues: Rc<Cues>, from: Time, forward: bool) -> Walk {
        let is_past = if forward { from > repeat.end } else { from < repeat.begin };
        let (cycle, run) = repeat.split(from, forward);
        let inner =
            CycleWalk::new(cues, repeat.mirror(cycle, run), forward != repeat.is_mirrored(cycle));
        let mut walk = Walk { repeat, forward, cycle, inner, upcoming: None };
        if !is_past {
            walk.upcoming = walk.find();
        }
        walk
    }

    pub fn peek(&self) -> Option<&Cue> {
        self.upcoming.as_ref()
    }

    pub fn pop_if(&mut self, wanted: impl FnOnce(&Cue) -> bool) -> Option<Cue> {
        let cue = self.upcoming.take_if(|cue| wanted(cue))?;
        self.upcoming = self.find();
        Some(cue)
    }

    fn find(&mut self) -> Option<Cue> {
        let repeat = self.repeat;
        // Every second cycle has a trigger to meet, unless all were cut off.
        for _ in 0..3 {
            if let Some(mut cue) = self.inner.pop() {
                let ends_cycle = cue.time == repeat.period && !repeat.auto_reverse;
                cue.time = repeat.time_of(self.cycle, cue.time);
                if ends_cycle && cue.time < repeat.end {
                    cue.unwrapped.push(repeat.id);
                }
                return (cue.time <= repeat.end).then_some(cue);
            }
            self.cycle += if self.forward { 1 } else { -1 };
            let begins = repeat.begin + Time(self.cycle.saturating_mul(repeat.period.0));
            if self.cycle < 0 || begins >= repeat.end {
                return None;
            }
            // At a turn, the cycle before has met the triggers that the two share.
            let shared = if repeat.auto_reverse { Time::FLICK } else { Time::ZERO };
            let forward = self.forward != repeat.is_mirrored(self.cycle);
            let from = if forward { shared } else { repeat.period - shared };
            self.inner = CycleWalk::new(self.inner.cues.clone(), from, forward);
        }
        None
    }
}

/// Merges the direct triggers of one cycle with the walks of its loops.
struct CycleWalk {
    cues: Rc<Cues>,
    forward: bool,
    /// The direct triggers that are left.
    direct: std::ops::Range<usize>,
    loops: Vec<Walk>,
    /// Each loop that has a trigger left, by the rank of that trigger.
    queue: BinaryHeap<Reverse<(Rank, usize)>>,
}

/// Time, then listed order; both negated when going backward.
type Rank = (i64, i64);

impl CycleWalk {
    fn new(cues: Rc<Cues>, from: Time, forward: bool) -> CycleWalk {
        let direct = match forward {
            true => cues.direct.partition_point(|cue| cue.0 < from)..cues.direct.len(),
            false => 0..cues.direct.partition_point(|cue| cue.0 <= from),
        };
        let loops = cues
            .loops
            .iter()
            .map(|(repeat, _, inner)| Walk::new(*repeat, inner.clone(), from, forward));
        let mut walk =
            CycleWalk { loops: loops.collect(), cues, forward, direct, queue: BinaryHeap::new() };
        (0..walk.loops.len()).for_each(|index| walk.enqueue(index));
        walk
    }

    fn rank(&self, time: Time, listed: u32) -> Rank {
        if self.forward { (time.0, listed.into()) } else { (-time.0, -i64::from(listed)) }
    }

    fn enqueue(&mut self, index: usize) {
        if let Some(cue) = self.loops[index].peek() {
            self.queue.push(Reverse((self.rank(cue.time, self.cues.loops[index].1), index)));
        }
    }

    fn pop(&mut self) -> Option<Cue> {
        let mut rest = self.direct.clone();
        let direct = if self.forward { rest.next() } else { rest.next_back() };
        if let Some((time, listed, trigger)) = direct.map(|index| &self.cues.direct[index])
            && self.queue.peek().is_none_or(|Reverse((rank, _))| self.rank(*time, *listed) < *rank)
        {
            self.direct = rest;
            return Some(Cue { time: *time, trigger: trigger.clone(), unwrapped: SmallVec::new() });
        }
        let Reverse((_, index)) = self.queue.pop()?;
        let cue = self.loops[index].pop_if(|_| true);
        self.enqueue(index);
        cue
    }
}
