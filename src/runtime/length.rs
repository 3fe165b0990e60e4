//! How long a scene is.

use super::{Outlook, Replay, RunConfig, Session};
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
        let outlook = probe.attempt(|session| session.settle(most_triggers))?;
        Ok(match outlook {
            Outlook::AtRest => SceneLength::RestsAt(probe.now()),
            Outlook::Endless(_)
                if let Some((from, period)) = probe.session.period()
                    && let Some(period) = true_period(&mut probe, from, period, most_triggers)? =>
            {
                SceneLength::Repeats { from, period }
            }
            _ => SceneLength::Endless(outlook),
        })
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

impl Session {
    /// When the endless timelines that are playing have all begun to repeat, and their common period.
    fn period(&self) -> Option<(Time, Time)> {
        let trails = self.interpreter.trails();
        if trails.iter().any(|trail| trail.forgets_nothing()) {
            return None;
        }
        let mut from = self.now();
        let mut period = Time::FLICK;
        for playhead in self.clock.moving.borrow().values() {
            let flat = &playhead.flat;
            let rate = playhead.state.get().rate;
            let mut own = flat.repeat.full_period();
            if own.is_never() {
                own = flat.endless_loops.iter().try_fold(Time::FLICK, |all, one| {
                    least_common_multiple(all, one.full_period())
                })?;
                from = from.max(
                    self.now() + (flat.steady_from - playhead.moment().elapsed).divided_by(rate)?,
                );
            }
            period = least_common_multiple(period, own.divided_by(rate)?)?;
        }
        let lag = trails.iter().map(|trail| trail.length()).max();
        Some((from + lag.unwrap_or_default(), period))
    }
}

fn least_common_multiple(a: Time, b: Time) -> Option<Time> {
    let mut divisor = a.0.max(1);
    let mut rest = b.finite()?.0.max(1);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (a.0 / divisor).checked_mul(b.0.max(1)).map(Time)
}

/// Triggers, and binds that read `now`, may keep the picture from repeating when the timelines do.
/// Then this looks for a small multiple of their period after which it does.
fn true_period(
    probe: &mut Replay,
    from: Time,
    period: Time,
    most_triggers: u64,
) -> Result<Option<Time>, Failure> {
    const MOST_MULTIPLES: i64 = 12;
    if period > LONGEST_PERIOD || probe.session.stage_span().is_none() {
        return Ok((period <= LONGEST_PERIOD).then_some(period));
    }
    let most_actions = probe.session.actions_run().saturating_add(most_triggers);
    // `None` if there are too many triggers on the way.
    let pictures_from = |probe: &mut Replay, start: Time| {
        let picture = |phase: f64| {
            let time = start + period.times(phase).unwrap_or_default();
            let is_reached = probe.attempt(|session| session.advance_within(time, most_actions))?;
            is_reached.then(|| probe.attempt(Session::picture)).transpose()
        };
        [0.0, 0.23, 0.61].into_iter().map(picture).collect::<Result<Option<Vec<_>>, Failure>>()
    };
    probe.session.forget_read_of_now();
    let Some(first) = pictures_from(probe, from)? else { return Ok(None) };
    if probe.session.next_event().is_none() && !probe.session.has_read_now() {
        return Ok(Some(period));
    }
    let multiples = (1..=MOST_MULTIPLES).map(|count| Time(period.0 * count));
    for multiple in multiples.take_while(|multiple| *multiple <= LONGEST_PERIOD) {
        if pictures_from(probe, from + multiple)?.is_some_and(|later| later == first) {
            return Ok(Some(multiple));
        }
    }
    Ok(None)
}
