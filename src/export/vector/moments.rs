//! The moments at which a scene is looked at: often, and on both sides of everything that may jump.

use std::collections::BTreeMap;

use crate::base::diagnostic::{Diagnostic, Failure, Fallible};
use crate::base::time::Time;
use crate::base::{limits, number};
use crate::export::schedule::Schedule;
use crate::runtime::{KeyTimes, Outlook, Replay, RunConfig};

/// Players show the times between frames too, on screens this fast.
const LOOKS_A_SECOND: f64 = 120.0;
/// Two times this many flicks apart are the two sides of one instant.
const NEAR: i64 = 16;

/// A moment, by its place among them.
pub type Moment = u32;

pub struct Moments {
    /// In the scene's own time.
    pub times: Vec<Time>,
    /// Whether each is a frame or a key, and not merely a look between those.
    is_major: Vec<bool>,
    pieces: BTreeMap<(Time, Time), Vec<[f64; 4]>>,
    /// With their seconds from the start.
    pub labels: Vec<(f64, String)>,
    /// Whether the scene goes on for ever.
    pub is_endless: bool,
}

impl Moments {
    /// Plays a quiet copy of the run to find its keys.
    pub fn new(config: &RunConfig, schedule: &Schedule) -> Result<Moments, Failure> {
        check_length(schedule)?;
        let mut moments = grid(schedule);
        let (Some((&first, _)), Some((&last, _))) =
            (moments.first_key_value(), moments.last_key_value())
        else {
            return Err(Diagnostic::error("there are no frames to export").into());
        };
        let most_instants = moments.len().max(2000);
        let mut probe = Replay::new(config.clone(), None);
        let mut key_times = KeyTimes::default();
        probe.seek(Time::ZERO)?;
        key_times.look_at(&probe.session);
        probe.seek(first)?;
        for &time in moments.keys() {
            while let Some(due) = probe.session.next_event().filter(|due| *due <= time)
                && key_times.instants.len() <= most_instants
            {
                probe.seek(due)?;
                key_times.instants.insert(due);
            }
            probe.seek(time)?;
            key_times.look_at(&probe.session);
        }
        // Each instant costs two looks at the whole scene, which a crowd of staggered tweens is not worth.
        let is_crowded = key_times.instants.len() > most_instants;
        for &instant in
            key_times.instants.iter().filter(|instant| first < **instant && **instant <= last)
        {
            if !is_crowded || moments.contains_key(&instant) {
                moments.entry(instant - Time(NEAR / 4)).or_insert(false);
                moments.insert(instant, true);
            }
        }
        let most_triggers = probe.session.actions_run() + 1000;
        let is_endless = !schedule.shows_end
            && probe.session.settle(most_triggers).is_ok_and(|outlook| outlook != Outlook::AtRest);
        let labels = key_times.labels.into_iter().filter(|(time, _)| (first..=last).contains(time));
        Ok(Moments {
            labels: labels.map(|(time, label)| ((time - first).seconds(), label)).collect(),
            is_major: moments.values().copied().collect(),
            times: moments.into_keys().collect(),
            pieces: key_times.pieces,
            is_endless,
        })
    }

    pub fn count(&self) -> Moment {
        self.times.len() as Moment
    }

    /// From the start of the export. Past the last moment, it is endless.
    pub fn seconds(&self, moment: Moment) -> f64 {
        let time = self.times.get(moment as usize);
        time.map_or(f64::INFINITY, |time| (*time - self.times[0]).seconds())
    }

    pub fn is_major(&self, moment: Moment) -> bool {
        self.is_major[moment as usize]
    }

    pub fn are_one_instant(&self, earlier: Moment, later: Moment) -> bool {
        (self.times[later as usize] - self.times[earlier as usize]).0 <= NEAR
    }

    /// The pieces of tweens that begin at a moment, longest first: the moments of the instant at which
    /// each ends, and its likely handles.
    pub fn pieces_from(
        &self,
        moment: Moment,
    ) -> impl Iterator<Item = (std::ops::Range<Moment>, &[[f64; 4]])> {
        let time = self.times[moment as usize];
        let begins = (time - Time(NEAR), Time::ZERO)..(time + Time(NEAR), Time::NEVER);
        self.pieces.range(begins).rev().map(|(&(_, end), handles)| {
            let place = |time: Time| self.times.partition_point(|other| *other < time) as Moment;
            (place(end - Time(NEAR))..place(end + Time(NEAR)), &handles[..])
        })
    }
}

fn check_length(schedule: &Schedule) -> Fallible<()> {
    let times = schedule.times();
    let limit = if schedule.count() > limits::VECTOR_FRAMES {
        format!("{} frames", number::grouped(limits::VECTOR_FRAMES))
    } else if (times.end - times.start).seconds() > f64::from(limits::VECTOR_HOURS * 3600) {
        format!("{} hours", limits::VECTOR_HOURS)
    } else {
        return Ok(());
    };
    let message = format!("this is over the limit of {limit} in a vector file");
    Err(Diagnostic::error(message).help("export less of it with `--to`"))
}

/// Evenly spaced times, each with whether it is a frame's.
fn grid(schedule: &Schedule) -> BTreeMap<Time, bool> {
    let first = schedule.time_of(schedule.frames.start);
    let last_frame = schedule.frames.end - 1;
    let end = (first + schedule.duration).min(schedule.from + schedule.length);
    // A loop ends just before it would begin again.
    let last = schedule.time_of(last_frame).max(end - Time(i64::from(!schedule.shows_end)));
    let looks = (LOOKS_A_SECOND / schedule.fps).ceil().max(2.0);
    let mut times = BTreeMap::from([(last, true)]);
    for frame in schedule.frames.clone().take_while(|frame| !schedule.is_held(*frame)) {
        let time = schedule.time_of(frame);
        let between = (1..looks as u32)
            .filter_map(|look| Time::from_frames(f64::from(look) / looks, schedule.fps));
        times.extend(between.map(|later| (time + later, false)).filter(|(time, _)| *time < last));
        times.insert(time, true);
    }
    times
}
