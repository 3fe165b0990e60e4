//! The arithmetic of cycles.

use crate::base::time::Time;

#[derive(Clone, Copy)]
pub struct Repeat {
    /// Tells it from the other repeats of its flat timeline.
    pub id: u32,
    pub begin: Time,
    pub period: Time,
    pub end: Time,
    pub auto_reverse: bool,
}

impl Repeat {
    pub const OUTERMOST: u32 = 0;

    /// The cycle at `time`, and how long that has run. At a boundary it is the new cycle, except
    /// at the very end or if `earlier` is asked for.
    #[inline]
    pub fn split(&self, time: Time, earlier: bool) -> (i64, Time) {
        let elapsed = (time.min(self.end) - self.begin).0.max(0);
        let period = self.period.0.max(1);
        if elapsed < period {
            return (0, Time(elapsed));
        }
        let cycle = (elapsed - i64::from(earlier || time >= self.end)) / period;
        (cycle, Time(elapsed - cycle * period))
    }

    #[inline]
    pub fn is_mirrored(&self, cycle: i64) -> bool {
        self.auto_reverse && cycle % 2 == 1
    }

    /// Between how long a cycle has run and the time that it shows, either way.
    #[inline]
    pub fn mirror(&self, cycle: i64, time: Time) -> Time {
        if self.is_mirrored(cycle) { self.period - time } else { time }
    }

    /// The time within the cycle that shows at `time`.
    #[inline]
    pub fn local(&self, time: Time, earlier: bool) -> Time {
        let (cycle, run) = self.split(time, earlier);
        self.mirror(cycle, run)
    }

    /// When `cycle` shows `local`.
    pub fn time_of(&self, cycle: i64, local: Time) -> Time {
        self.begin + Time(cycle.saturating_mul(self.period.0)) + self.mirror(cycle, local)
    }

    /// After how long it shows the same again.
    pub fn full_period(&self) -> Time {
        if self.auto_reverse { self.period + self.period } else { self.period }
    }
}
