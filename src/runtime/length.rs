//! How long a scene is.

use super::{Outlook, Replay, RunConfig};
use crate::base::diagnostic::Failure;
use crate::base::time::Time;

const LONGEST_PERIOD: Time = Time(Time::SECOND.0 * 300);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SceneLength {
    /// By `Stage.duration`.
    Stated(Time),
    RestsAt(Time),
    Repeats {
        from: Time,
        period: Time,
    },
    Endless(Outlook),
}

impl SceneLength {
    /// Plays a copy of the run, with its printing off, for at most so many triggers.
    pub fn of(config: &RunConfig, most_triggers: u64) -> Result<SceneLength, Failure> {
        let mut probe = Replay::new(config.clone(), None);
        probe.seek(config.submissions.last().map_or(Time::ZERO, |last| last.time))?;
        if let Ok(Some(duration)) = probe.session.stated_duration() {
            return Ok(SceneLength::Stated(duration));
        }
        Ok(
            match (probe.attempt(|session| session.settle(most_triggers))?, probe.session.period())
            {
                (Outlook::AtRest, _) => SceneLength::RestsAt(probe.now()),
                (Outlook::Endless(_), Some((from, period)))
                    if let Some(period) = true_period(&mut probe, from, period)? =>
                {
                    SceneLength::Repeats { from, period }
                }
                (outlook, _) => SceneLength::Endless(outlook),
            },
        )
    }

    /// When all that the scene has to show has been seen.
    pub fn end(self) -> Option<Time> {
        match self {
            SceneLength::Stated(end) | SceneLength::RestsAt(end) => Some(end),
            SceneLength::Repeats { from, period } => Some(from + period),
            SceneLength::Endless(_) => None,
        }
    }
}

/// Triggers, and binds that read `now`, may keep the picture from repeating when the timelines do.
/// Then this looks for a small multiple of their period after which it does.
fn true_period(probe: &mut Replay, from: Time, period: Time) -> Result<Option<Time>, Failure> {
    const MOST_MULTIPLES: i64 = 12;
    if period > LONGEST_PERIOD || probe.session.stage_span().is_none() {
        return Ok((period <= LONGEST_PERIOD).then_some(period));
    }
    let looks = |probe: &mut Replay, start: Time| {
        [0.0, 0.23, 0.61]
            .into_iter()
            .map(|phase| probe.picture_at(start + period.times(phase).unwrap_or_default()))
            .collect::<Result<Vec<_>, _>>()
    };
    probe.session.forget_read_of_now();
    let first = looks(probe, from)?;
    if probe.session.next_event().is_none() && !probe.session.has_read_now() {
        return Ok(Some(period));
    }
    for multiple in (1..=MOST_MULTIPLES)
        .map(|count| Time(period.0 * count))
        .take_while(|multiple| *multiple <= LONGEST_PERIOD)
    {
        if looks(probe, from + multiple)? == first {
            return Ok(Some(multiple));
        }
    }
    Ok(None)
}
