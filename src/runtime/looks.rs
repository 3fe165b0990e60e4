//! Has the eased binds look at their expressions, at the Stage's frame times.
//!
//! The look of an instant is taken as the clock leaves it, and so after its triggers and input.
//! Between two events nothing changes but the time, so only the looks that still count at the
//! second one are taken.

use std::ops::Range;
use std::rc::Rc;

use super::Session;
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::number;
use crate::base::time::Time;
use crate::value::{Context, Looks, Trail};

/// Between two events.
const MOST_LOOKS: i64 = 10_000_000;

impl Session {
    /// Takes the looks from now until just before `end`, which no event comes before.
    pub(super) fn look_until(&mut self, end: Time) -> Fallible<()> {
        let trails = self.interpreter.trails();
        let frames = self.first_frame_from(self.now())..self.first_frame_from(end);
        let Some(longest) = trails.iter().max_by_key(|it| it.length()) else { return Ok(()) };
        let mut needed = self.first_frame_from(longest.length()) + 2;
        while frames.end - frames.start > needed {
            check_look_count(needed, longest)?;
            let before: Vec<Looks> = trails.iter().map(|trail| trail.looks.take()).collect();
            if self.look_afresh(&trails, frames.end - needed..frames.end, end)? {
                return Ok(());
            }
            trails.iter().zip(before).for_each(|(trail, looks)| drop(trail.looks.replace(looks)));
            needed = needed.saturating_mul(2);
        }
        check_look_count(frames.end - frames.start, longest)?;
        frames.into_iter().try_for_each(|frame| self.look(&trails, frame, &mut |_, _| {}))
    }

    /// With no memory of earlier looks. Gives whether these were enough for the values at `end`: an
    /// eased bind that reads another needs that one to be right already.
    fn look_afresh(
        &mut self,
        trails: &[Rc<Trail>],
        frames: Range<i64>,
        end: Time,
    ) -> Fallible<bool> {
        let now = self.now();
        let first = self.frame_time(frames.start);
        let frame = self.frame_time(1) + Time::FLICK;
        trails.iter().for_each(|trail| trail.right_from.set(first + trail.length()));
        let mut outcome = Ok(());
        for index in frames {
            let time = self.frame_time(index);
            outcome = outcome.and_then(|()| {
                self.look(trails, index, &mut |trail, has_read_too_early| {
                    if has_read_too_early {
                        trail.right_from.set(time + frame + trail.length());
                    }
                })
            });
        }
        let is_enough = trails.iter().all(|trail| trail.right_from.get() <= end);
        trails.iter().for_each(|trail| trail.right_from.set(Time::ZERO));
        if !is_enough && outcome.is_ok() {
            self.clock.now.set(now);
            self.interpreter.note_change();
        }
        outcome.map(|()| is_enough)
    }

    fn look(
        &mut self,
        trails: &[Rc<Trail>],
        frame: i64,
        afterwards: &mut dyn FnMut(&Trail, bool),
    ) -> Fallible<()> {
        self.check_interrupt()?;
        let time = self.frame_time(frame);
        self.clock.now.set(time);
        self.interpreter.note_change();
        for trail in trails {
            let seen = self.interpreter.look_at(trail).at(trail.goal.span)?;
            trail.note(time, seen);
            afterwards(trail, self.interpreter.take_early_read());
        }
        self.interpreter.tidy();
        Ok(())
    }

    fn frame_time(&self, frame: i64) -> Time {
        Time::from_frames(frame as f64, self.fps()).unwrap_or(Time::NEVER)
    }

    /// The first frame that is at `time` or later.
    fn first_frame_from(&self, time: Time) -> i64 {
        let near = (time.seconds() * self.fps()) as i64;
        ((near - 1).max(0)..).find(|frame| self.frame_time(*frame) >= time).unwrap_or(near)
    }

    /// Whether an eased bind is under way, or has yet to look at what the last event did.
    pub(super) fn is_easing(&self) -> bool {
        let next_look = self.frame_time(self.first_frame_from(self.last_event));
        let trails = self.interpreter.trails();
        trails.iter().any(|trail| self.now() <= next_look || self.now() < trail.settles_at())
    }

    /// Lets the eased binds settle, each for at most its length after the last event.
    pub(super) fn let_trails_settle(&mut self) -> Fallible<()> {
        loop {
            let mut end = self.now();
            for trail in self.interpreter.trails() {
                let latest = self.last_event + trail.settling_time();
                let seen = self.interpreter.look_at(&trail).at(trail.goal.span)?;
                let has_changed = trail.has_seen(&seen) == Some(false);
                end = end.max(if has_changed { latest } else { trail.settles_at().min(latest) });
            }
            if end == self.now() {
                return Ok(());
            }
            self.advance_to(end)?;
        }
    }
}

fn check_look_count(count: i64, longest: &Trail) -> Fallible<()> {
    if count <= MOST_LOOKS {
        return Ok(());
    }
    let limit = number::grouped(MOST_LOOKS as u64);
    let message = format!("this is over the limit of {limit} frames to look back on");
    let error = Diagnostic::error(message)
        .help("give an eased bind a shorter `dur`, or a Trail a shorter `lasting`");
    Err(error.at(longest.goal.span))
}
