//! Time as a whole number of flicks, so that milliseconds and frames add up exactly.

use std::fmt;
use std::ops::{Add, Sub};

use crate::base::number;

pub(crate) const FLICKS_PER_SECOND: i64 = 705_600_000;

/// A moment or a length of time, exact to a flick (1/705,600,000 s).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub(crate) i64);

impl Time {
    /// The start of every animation.
    pub const ZERO: Time = Time(0);
    pub(crate) const FLICK: Time = Time(1);
    pub(crate) const SECOND: Time = Time(FLICKS_PER_SECOND);
    /// The end of something endless. No script can make it.
    pub(crate) const NEVER: Time = Time(i64::MAX);
    /// About 207 years: half the range, so that two valid times add without wrapping.
    const LARGEST: i64 = i64::MAX / 2;

    /// The time nearest to `seconds`, or `None` if that is not finite or is beyond 207 years.
    pub fn from_seconds(seconds: f64) -> Option<Time> {
        Time::from_flicks(seconds * FLICKS_PER_SECOND as f64)
    }

    /// This time in seconds.
    pub fn seconds(self) -> f64 {
        self.0 as f64 / FLICKS_PER_SECOND as f64
    }

    pub(crate) fn millis(self) -> f64 {
        self.0 as f64 / (FLICKS_PER_SECOND / 1000) as f64
    }

    pub(crate) fn from_flicks(flicks: f64) -> Option<Time> {
        (flicks.abs() <= Time::LARGEST as f64).then(|| Time(flicks.round() as i64))?.in_range()
    }

    pub(crate) fn from_frames(frames: f64, fps: f64) -> Option<Time> {
        Time::from_flicks(frames * FLICKS_PER_SECOND as f64 / fps)
    }

    pub(crate) fn nearest_frame(self, fps: f64) -> f64 {
        (self.seconds() * fps).round()
    }

    /// The one that is on at this time. A frame's own time may have been rounded down to a flick.
    pub(crate) fn frame(self, fps: f64) -> f64 {
        (self.seconds() * fps + 1e-6).floor()
    }

    pub(crate) fn checked_add(self, other: Time) -> Option<Time> {
        Time(self.0.checked_add(other.0)?).in_range()
    }

    pub(crate) fn checked_sub(self, other: Time) -> Option<Time> {
        Time(self.0.checked_sub(other.0)?).in_range()
    }

    pub(crate) fn times(self, factor: f64) -> Option<Time> {
        // Whole factors stay exact past the 53 bits of an f64.
        if factor.fract() == 0.0 && factor.abs() < 1e18 {
            return Time(self.0.checked_mul(factor as i64)?).in_range();
        }
        Time::from_flicks(self.0 as f64 * factor)
    }

    pub(crate) fn divided_by(self, divisor: f64) -> Option<Time> {
        if divisor == 1.0 { Some(self) } else { Time::from_flicks(self.0 as f64 / divisor) }
    }

    pub(crate) fn ratio(self, whole: Time) -> f64 {
        self.0 as f64 / whole.0 as f64
    }

    pub(crate) fn is_never(self) -> bool {
        self == Time::NEVER
    }

    /// `None` for the end of something endless.
    pub(crate) fn finite(self) -> Option<Time> {
        (!self.is_never()).then_some(self)
    }

    fn in_range(self) -> Option<Time> {
        (self.0.unsigned_abs() <= Time::LARGEST as u64).then_some(self)
    }
}

/// Saturates, so that an endless end stays endless.
impl Add for Time {
    type Output = Time;
    fn add(self, other: Time) -> Time {
        Time(self.0.saturating_add(other.0))
    }
}

/// Saturates, and an endless end stays endless.
impl Sub for Time {
    type Output = Time;
    fn sub(self, other: Time) -> Time {
        if self.is_never() { self } else { Time(self.0.saturating_sub(other.0)) }
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}s", number::shortest(self.seconds()))
    }
}
