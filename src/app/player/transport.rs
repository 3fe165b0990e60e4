//! The player's own clock: the wall clock, with pauses, jumps, a speed and a range.

use std::ops::Range;
use std::time::Duration;

use crate::base::time::Time;
use crate::runtime::SceneLength;
use crate::timeline::Mark;

pub struct Transport {
    /// The time at `since`; the time itself while the clock stands.
    time: Time,
    since: Option<Duration>,
    /// The wall clock, from any beginning, as it was last told.
    pub wall: Duration,
    /// The ends of the range, where they are not those of the scene.
    pub from: Option<Time>,
    pub to: Option<Time>,
    pub is_playing: bool,
    pub is_looping: bool,
    pub speed: f64,
    /// The clock does not run past this.
    limit: Time,
    pub scene_length: Option<SceneLength>,
    /// The latest time at which the scene was seen to change.
    pub busy_until: Time,
    pub marks: Vec<Mark>,
}

impl Default for Transport {
    fn default() -> Transport {
        Transport {
            time: Time::ZERO,
            since: None,
            wall: Duration::ZERO,
            from: None,
            to: None,
            is_playing: true,
            is_looping: false,
            speed: 1.0,
            limit: Time::NEVER,
            scene_length: None,
            busy_until: Time::ZERO,
            marks: Vec::new(),
        }
    }
}

impl Transport {
    pub fn has_range(&self) -> bool {
        self.from.or(self.to).is_some()
    }

    pub fn range(&self) -> Range<Time> {
        self.from.unwrap_or_default()..self.to.unwrap_or(self.length())
    }

    pub fn now(&self) -> Time {
        let Some(since) = self.since else { return self.time };
        // Whole milliseconds keep recorded input short and exact.
        let run = Time::from_seconds(
            ((self.wall - since).as_secs_f64() * self.speed * 1000.0).floor() / 1000.0,
        );
        (self.time + run.unwrap_or_default()).min(self.limit.max(self.time))
    }

    pub fn limit(&self) -> Option<Time> {
        self.limit.finite()
    }

    pub fn is_running(&self) -> bool {
        self.since.is_some()
    }

    /// Lets the clock run as far as `limit`, or holds it.
    pub fn set_running(&mut self, is_running: bool, limit: Time) {
        if is_running != self.is_running() || limit != self.limit {
            self.time = self.now();
            self.since = is_running.then_some(self.wall);
            self.limit = limit;
        }
    }

    pub fn pause(&mut self) {
        self.is_playing = false;
        self.set_running(false, Time::NEVER);
    }

    pub fn jump_to(&mut self, time: Time) {
        self.time = time.max(Time::ZERO);
        self.since = self.since.map(|_| self.wall);
    }

    pub fn change_speed(&mut self, factor: f64) {
        self.jump_to(self.now());
        self.speed = (self.speed * factor).clamp(1.0 / 16.0, 16.0);
    }

    /// How much time the bar covers.
    pub fn length(&self) -> Time {
        let last_mark = self.marks.last().map_or(Time::ZERO, |mark| mark.time);
        match self.scene_length {
            Some(SceneLength::Stated(length)) => length,
            Some(SceneLength::RestsAt(length)) => length.max(self.busy_until),
            Some(SceneLength::Repeats { from, period }) => from + period,
            Some(SceneLength::Endless(_)) => {
                let stride = Time::SECOND.0 * 30;
                Time((self.busy_until.max(last_mark).0 / stride + 1).saturating_mul(stride))
            }
            None => self.busy_until.max(last_mark),
        }
    }

    /// Where the bar shows the playhead.
    pub fn place(&self) -> Time {
        match (self.scene_length, self.now()) {
            (Some(SceneLength::Repeats { from, period }), now) if now > from + period => {
                from + Time((now - from).0 % period.0)
            }
            (_, now) => now.min(self.length()),
        }
    }

    pub fn labels(&self) -> impl DoubleEndedIterator<Item = Time> {
        self.marks.iter().filter(|mark| mark.label.is_some()).map(|mark| mark.time)
    }

    /// The next or the previous label. Key frames serve where there are none, and both ends always do.
    pub fn neighbour(&self, forward: bool) -> Time {
        let place = self.place();
        let has_labels = self.labels().next().is_some();
        let mut stops = self
            .marks
            .iter()
            .filter(|mark| mark.label.is_some() || !has_labels)
            .map(|mark| mark.time);
        if forward {
            stops.find(|time| *time > place).unwrap_or(self.length())
        } else {
            stops.rfind(|time| *time < place).unwrap_or_default()
        }
    }
}
