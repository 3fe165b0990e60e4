//! A part of a track over which its value is one plain tween, and so can be read with no search.

use std::ops::Range;
use std::rc::Rc;

use super::Repeat;
use crate::base::time::Time;
use crate::motion::color::Color;
use crate::motion::easing::Easing;

#[derive(Default)]
pub struct Piece {
    /// The times that it answers for.
    pub times: Range<Time>,
    pub ends: Ends,
    /// With none, it shows its second end throughout.
    pub easing: Option<Rc<Easing>>,
    /// When the tween is at its first end, and how much later at its second. A mirrored cycle makes that negative.
    pub origin: Time,
    pub length: Time,
}

#[derive(Clone, Copy, Default)]
pub enum Ends {
    /// Only the whole track can tell the value.
    #[default]
    Other,
    Numbers(f64, f64),
    Colors(Color, Color),
}

impl Piece {
    /// The same, in the time outside a loop, for one cycle of that.
    pub fn in_cycle(self, repeat: &Repeat, cycle: i64) -> Piece {
        let inner =
            self.times.start.max(Time::ZERO)..self.times.end.min(repeat.period + Time::FLICK);
        let first = repeat.time_of(cycle, inner.start);
        let last = repeat.time_of(cycle, inner.end - Time::FLICK);
        let start = repeat.time_of(cycle, repeat.mirror(cycle, Time::ZERO));
        let end = (start + repeat.period).min(repeat.end);
        Piece {
            times: first.min(last)..end.min(first.max(last) + Time::FLICK),
            origin: repeat.time_of(cycle, self.origin),
            length: if repeat.is_mirrored(cycle) { Time::ZERO - self.length } else { self.length },
            ..self
        }
    }

    pub fn within(self, times: Range<Time>) -> Piece {
        Piece { times: self.times.start.max(times.start)..self.times.end.min(times.end), ..self }
    }

    #[inline]
    pub fn fraction(&self, time: Time) -> f64 {
        (time.0 - self.origin.0) as f64 / self.length.0 as f64
    }
}
