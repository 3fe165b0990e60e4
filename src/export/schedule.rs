//! Which frames an export has, and which moment each shows.

use std::ops::Range;

use super::{Format, Observer, Request};
use crate::base::diagnostic::{Diagnostic, Failure};
use crate::base::limits;
use crate::base::time::Time;
use crate::runtime::{Replay, SceneLength};

/// Browsers slow a GIF down if a frame lasts less than 20 ms.
const FASTEST_GIF: f64 = 50.0;

pub struct Schedule {
    pub fps: f64,
    /// The frames to write, counting those that are held.
    pub frames: Range<u64>,
    pub from: Time,
    /// How much of the scene the whole export covers.
    pub length: Time,
    /// Whether that is to where the scene comes to rest.
    pub shows_end: bool,
    /// How long the frames to write last, which the last of them may be cut short to fit.
    pub duration: Time,
    /// Later frames show the same as this one.
    last_moving: u64,
}

impl Schedule {
    pub fn new(
        replay: &mut Replay,
        request: &Request,
        observer: &mut dyn Observer,
    ) -> Result<Schedule, Failure> {
        let fps = request.fps.unwrap_or(replay.session.fps());
        let is_still = request.is_still() && request.sheet.is_none();
        let (from, to, shows_end) = match request.at {
            Some(at) => (at, at, true),
            None => span(replay, request, is_still, observer)?,
        };
        let (from, length) = if is_still { (to, Time::ZERO) } else { (from, to - from) };
        if length < Time::ZERO {
            return Err(Diagnostic::error(format!(
                "`--from` is {from}, but the export ends at {to}"
            ))
            .into());
        }
        let moving = (frames_in(length, fps) + u64::from(shows_end)).max(1);
        let total = moving
            + if request.format == Format::Png && is_still {
                0
            } else {
                frames_in(request.hold, fps)
            };
        if let Some((_, count)) = request.part.filter(|(_, count)| u64::from(*count) > total) {
            let message =
                format!("`--part` asks for {count} pieces, but there are only {total} frames");
            return Err(Diagnostic::error(message).into());
        }
        let part = request.part.map(|(index, count)| {
            let end_of =
                |index: u32| (u128::from(total) * u128::from(index) / u128::from(count)) as u64;
            end_of(index - 1)..end_of(index)
        });
        let frames = part
            .or(request.frames.clone())
            .filter(|_| !is_still)
            .map_or(0..total, |wanted| wanted.start..wanted.end.min(total));
        if frames.is_empty() {
            return Err(Diagnostic::error(format!(
                "`--frames` starts at {}, but the last frame is {}",
                frames.start,
                total - 1
            ))
            .into());
        }
        let whole_frames =
            Time::from_frames((frames.end - frames.start) as f64, fps).unwrap_or(Time::NEVER);
        let duration = if frames == (0..total) && !shows_end && length > Time::ZERO {
            length + request.hold
        } else {
            whole_frames
        };
        let schedule =
            Schedule { fps, frames, from, length, shows_end, duration, last_moving: moving - 1 };
        if request.format != Format::Gif || fps <= FASTEST_GIF {
            return Ok(schedule);
        }
        observer.notice(&format!(
            "a GIF shows at most {FASTEST_GIF} frames a second, so that is its rate"
        ));
        Ok(schedule.at_rate(FASTEST_GIF))
    }

    fn at_rate(self, fps: f64) -> Schedule {
        let from = self.time_of(self.frames.start);
        let moving =
            (frames_in(self.from + self.length - from, fps) + u64::from(self.shows_end)).max(1);
        let mut count = frames_in(self.duration, fps).max(1);
        let mut duration = self.duration;
        if self.shows_end && self.frames.end > self.last_moving {
            count = count.max(moving);
            duration = Time::from_frames(count as f64, fps).unwrap_or(duration);
        }
        Schedule { fps, frames: 0..count, from, duration, last_moving: moving - 1, ..self }
    }

    pub fn count(&self) -> u64 {
        self.frames.end - self.frames.start
    }

    /// The part of the scene that its frames cover, without what is held.
    pub fn times(&self) -> Range<Time> {
        let time_of = |frame: u64| {
            let later = Time::from_frames(frame as f64, self.fps).unwrap_or(Time::NEVER);
            self.from + later.min(self.length)
        };
        time_of(self.frames.start)..time_of(self.frames.end)
    }

    pub fn is_held(&self, frame: u64) -> bool {
        frame > self.last_moving.max(self.frames.start)
    }

    pub fn time_of(&self, frame: u64) -> Time {
        self.from
            + Time::from_frames(frame.min(self.last_moving) as f64, self.fps).unwrap_or_default()
    }
}

fn frames_in(length: Time, fps: f64) -> u64 {
    // At a rate that does not divide a second's flicks, a time in frames is rounded to a flick.
    ((length - Time::FLICK).seconds() * fps).ceil() as u64
}

/// From when to when, and whether that is to where the scene comes to rest.
fn span(
    replay: &mut Replay,
    request: &Request,
    is_still: bool,
    observer: &mut dyn Observer,
) -> Result<(Time, Time, bool), Failure> {
    let from = request.from.unwrap_or_default();
    if let Some(to) = request.to {
        return Ok((from, to, false));
    }
    let found = match replay.session.stated_duration() {
        Ok(Some(duration)) => SceneLength::Stated(duration),
        Err(error) if replay.next_run().is_none() && request.format.has_picture() => {
            return Err(replay.failure(error));
        }
        _ => SceneLength::of(&replay.config, limits::TRIGGERS_WITHOUT_UNTIL)?,
    };
    match found {
        SceneLength::Stated(to) => Ok((from, to, false)),
        SceneLength::RestsAt(to) => {
            if to == Time::ZERO && !is_still && request.format.has_picture() {
                observer.notice("no timeline plays, so this is one frame; `--to 5s` or `duration` on the Stage gives it a length");
            }
            Ok((from, to, true))
        }
        SceneLength::Repeats { from: steady, period }
            if !is_still && request.from.is_some_and(|from| from < steady) =>
        {
            observer.notice(&format!("the scene repeats every {period} from {steady} on, so this ends after one period of that"));
            Ok((from, steady + period, false))
        }
        SceneLength::Repeats { from: steady, period } if !is_still => {
            let from = request.from.unwrap_or(steady);
            let start = if from > Time::ZERO {
                format!(", from {from} on (`--from 0` adds what comes before)")
            } else {
                String::new()
            };
            observer.notice(&format!("the scene is endless, so this is one seamless period of {period}{start}; `--to` sets another length"));
            Ok((from, from + period, false))
        }
        SceneLength::Endless(_)
            if let Some(frames) = request.frames.as_ref().filter(|_| !is_still) =>
        {
            let fps = request.fps.unwrap_or(replay.session.fps());
            Ok((from, from + Time::from_frames(frames.end as f64, fps).unwrap_or_default(), false))
        }
        _ => {
            let error = match is_still {
                true => Diagnostic::error("the scene is endless, so it has no end state to draw")
                    .help("choose a moment with `--at 1s`"),
                false => {
                    Diagnostic::error("the scene is endless, and does not repeat within 5 minutes")
                        .help("give a length with `--to 10s`, or with `duration` on the Stage")
                }
            };
            Err(error.into())
        }
    }
}
