//! What a Timeline's methods and its `position` do.

use std::rc::Rc;

use super::clock::Clock;
use super::playhead::{Moment, Playhead, Status};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::limits;
use crate::base::time::Time;
use crate::catalog::PlayStatus;
use crate::interpreter::{Control, Playback, Speech};
use crate::timeline::FlatTimeline;
use crate::timeline::classes::POSITION;
use crate::timeline::objects::{TimelineState, plan_of};
use crate::value::{Context, Driver, Place, Store, Value};

impl Playback for Rc<Clock> {
    fn now(&self) -> Time {
        self.was_read.set(true);
        self.now.get()
    }

    fn clock_time(&self) -> Time {
        self.now.get()
    }

    fn speech(&self, context: &mut dyn Context) -> Fallible<Option<Speech>> {
        Clock::speech(self, context)
    }

    fn control(
        &self,
        timeline: &Rc<Store>,
        control: Control,
        context: &mut dyn Context,
    ) -> Fallible<()> {
        if matches!(control, Control::Start | Control::Reverse | Control::PlayTo(_)) {
            super::ownership::free_spent_position(timeline, context)?;
        }
        let existing = playhead_of(timeline);
        let outcome = match (control, existing) {
            (Control::Start, existing) => start(timeline, existing, self, context),
            (Control::Follow, _) => follow(timeline, self, context),
            (Control::SetPosition(position), _) => {
                engaged(timeline, self, context)?.jump(position, context)
            }
            (Control::Reverse, _) => play(timeline, None, self, context),
            (Control::PlayTo(goal), _) => play(timeline, Some(goal), self, context),
            (Control::Stop, Some(playhead)) if playhead.following.borrow().is_none() => {
                playhead.arrived.borrow_mut().clear();
                let stopped = playhead.come_to_rest(Some(Time::ZERO), context);
                stopped.and_then(|()| playhead.end_pursuits(context))
            }
            (control, Some(playhead)) => {
                playhead.change(|state| match (control, state.status) {
                    (Control::Pause, Status::Playing) => state.status = Status::Paused,
                    (Control::Resume, Status::Paused) => state.status = Status::Playing,
                    (Control::SetRate(rate), _) => state.rate = rate,
                    _ => {}
                });
                Ok(())
            }
            (_, None) => Ok(()),
        };
        context.note_change();
        outcome
    }

    fn status(
        &self,
        timeline: &Store,
        wanted: PlayStatus,
        context: &mut dyn Context,
    ) -> Fallible<Value> {
        let playhead = playhead_of(timeline);
        let status = playhead.as_ref().map_or(Status::Idle, |playhead| playhead.status());
        Ok(match (wanted, playhead) {
            (PlayStatus::Running, _) => Value::Boolean(status != Status::Idle),
            (PlayStatus::Paused, _) => Value::Boolean(status == Status::Paused),
            (PlayStatus::Time, Some(playhead)) => Value::Time(playhead.local(context)?),
            (PlayStatus::Time, None) => Value::Time(Time::ZERO),
            (PlayStatus::Position, Some(playhead)) => playhead.position(context)?,
            (PlayStatus::Position, None) if plan_of(timeline, context)?.body.cycle.is_never() => {
                Value::Null
            }
            (PlayStatus::Position, None) => Value::Number(0.0),
        })
    }
}

pub fn playhead_of(timeline: &Store) -> Option<Rc<Playhead>> {
    timeline.attachment::<TimelineState>()?.playhead.borrow().clone()?.downcast().ok()
}

/// Takes a new copy of a Timeline.
fn copied(
    timeline: &Store,
    clock: &Rc<Clock>,
    context: &mut dyn Context,
) -> Fallible<Rc<Playhead>> {
    let plan = plan_of(timeline, context)?;
    context.charge(plan.body.size as usize);
    let flat = FlatTimeline::new(&plan, context)?;
    for &(later, earlier) in flat.overlaps.iter().filter(|_| clock.is_checking.get()) {
        context.warn(
            Diagnostic::warning("two stretches overlap on one target")
                .at(later)
                .label("this one begins later, and wins while it lasts")
                .related(earlier, "this one is still under way")
                .help("let one end before the other begins, or animate a Group around the node"),
        );
    }
    let playhead = Rc::new(Playhead::new(plan, flat, clock.clone()));
    timeline.attachment_or_default::<TimelineState>().playhead.replace(Some(playhead.clone()));
    Ok(playhead)
}

fn engaged(
    timeline: &Store,
    clock: &Rc<Clock>,
    context: &mut dyn Context,
) -> Fallible<Rc<Playhead>> {
    playhead_of(timeline).map_or_else(|| copied(timeline, clock, context), Ok)
}

fn start(
    timeline: &Rc<Store>,
    old: Option<Rc<Playhead>>,
    clock: &Rc<Clock>,
    context: &mut dyn Context,
) -> Fallible<()> {
    let link = link_of(timeline)?;
    if let Some(old) = old {
        old.arrived.borrow_mut().clear();
        old.leading.take();
        old.following.take();
        // Each place of a slider stands for the same picture on every play.
        if link.is_some() {
            old.undo();
        }
        old.come_to_rest(None, context)?;
    }
    let playhead = copied(timeline, clock, context)?;
    clock.note_start(&playhead);
    playhead.meet_first_triggers();
    playhead.set_out(true, None, timeline, link, context)
}

/// Plays toward `goal`, or with none turns around.
fn play(
    timeline: &Rc<Store>,
    goal: Option<Time>,
    clock: &Rc<Clock>,
    context: &mut dyn Context,
) -> Fallible<()> {
    let link = link_of(timeline)?;
    let playhead = engaged(timeline, clock, context)?;
    if playhead.following.borrow().is_some() {
        let local = playhead.local(context)?;
        playhead.following.take();
        playhead.change(|state| state.stood.1 = playhead.moment_in(0, local));
    }
    let state = playhead.state.get();
    let goal = goal.map(|goal| goal.clamp(Time::ZERO, playhead.flat.repeat.end));
    let forward = match goal {
        Some(goal) => Moment::at(goal) >= playhead.moment(),
        None => state.status == Status::Playing && !state.forward,
    };
    playhead.set_out(forward, goal, timeline, link, context)
}

/// The target that a Timeline's `position` goes both ways with. Fails if it only goes one way.
fn link_of(timeline: &Store) -> Fallible<Option<Place>> {
    let is_plain = |place: &Place| !matches!(place.content(), Value::Bound(_));
    match timeline.given(POSITION) {
        Some(Value::Bound(bind)) => bind.linked.clone().filter(is_plain).map(Some).ok_or_else(|| {
            Diagnostic::error("cannot play a timeline whose `position` is bound to an expression")
                .related(bind.span, "bound here")
                .help("bind it to a plain target, as in `position: bind slider.value`, and playing moves that")
        }),
        Some(Value::Driven(_)) => Err(Diagnostic::error("cannot play a timeline while its `position` is animated")),
        _ => Ok(None),
    }
}

/// Lets a Timeline's bound or animated `position` decide its place.
pub fn follow(timeline: &Rc<Store>, clock: &Rc<Clock>, context: &mut dyn Context) -> Fallible<()> {
    let playhead = engaged(timeline, clock, context)?;
    playhead.check_has_positions()?;
    if playhead.status() == Status::Playing {
        timeline.put(POSITION, Value::Null);
        return Err(Diagnostic::error(
            "cannot bind or animate the `position` of a timeline that is playing",
        )
        .help("`stop()` or `pause()` it first"));
    }
    playhead.following.replace(Some(timeline.clone()));
    playhead.change(|state| state.status = Status::Idle);
    // A frame must not depend on which positions were looked at before it, so all is taken now.
    // That may be another's `position`, and so on to any depth.
    limits::with_stack(|| {
        playhead.retake(context)?;
        playhead.take_up_to(Time::NEVER, context)
    })
}

pub fn stop_following(timeline: &Store, context: &mut dyn Context) -> Fallible<()> {
    let Some(playhead) = playhead_of(timeline) else { return Ok(()) };
    let local = playhead.local(context)?;
    playhead.following.take();
    playhead.change(|state| state.stood.1 = playhead.moment_in(0, local));
    limits::with_stack(|| playhead.let_go(context))
}

impl Playhead {
    fn position(&self, context: &mut dyn Context) -> Fallible<Value> {
        Ok(match self.flat.repeat.period {
            Time::NEVER => Value::Null,
            Time::ZERO => Value::Number(0.0),
            period => Value::Number(self.local(context)?.ratio(period)),
        })
    }

    fn check_has_positions(&self) -> Fallible<()> {
        if !self.flat.repeat.period.is_never() {
            return Ok(());
        }
        Err(Diagnostic::error("a timeline with an endless cycle has no `position`")
            .related(self.plan.span, "this includes something that repeats for ever"))
    }

    fn moment_in(&self, cycle: i64, local: Time) -> Moment {
        let repeat = self.flat.repeat;
        let elapsed = repeat.time_of(cycle, local).min(repeat.end);
        Moment {
            elapsed,
            wrapped: local < repeat.period || repeat.auto_reverse || elapsed == repeat.end,
        }
    }

    fn jump(self: &Rc<Self>, position: f64, context: &mut dyn Context) -> Fallible<()> {
        self.check_has_positions()?;
        let is_idle = self.status() == Status::Idle;
        let now = self.moment();
        let cycle = if is_idle { 0 } else { self.flat.repeat.split(now.elapsed, !now.wrapped).0 };
        let moment = self.moment_in(cycle, self.time_at(position));
        self.moves.set(self.moves.get() + 1);
        self.retake(context)?;
        let taken = self.take_up_to(moment.elapsed, context);
        self.change(|state| {
            state.stood.1 = moment;
            state.forward = state.goal.map_or(state.forward, |goal| Moment::at(goal) >= moment);
        });
        if is_idle { self.let_go(context).and(taken) } else { taken }
    }

    fn set_out(
        self: &Rc<Self>,
        forward: bool,
        goal: Option<Time>,
        timeline: &Rc<Store>,
        link: Option<Place>,
        context: &mut dyn Context,
    ) -> Fallible<()> {
        if let Some(link) = link.filter(|_| self.leading.borrow().is_none()) {
            link.evict_owner(context)?;
            self.leading.replace(Some(timeline.clone()));
            link.put(Value::Driven(Rc::new(Lead(self.clone()))));
        }
        self.moves.set(self.moves.get() + u64::from(forward != self.state.get().forward));
        let taken =
            self.retake(context).and_then(|()| self.take_up_to(self.moment().elapsed, context));
        if let Err(error) = taken {
            self.arrived.borrow_mut().clear();
            return self.come_to_rest(None, context).and(Err(error));
        }
        self.change(|state| {
            if state.status == Status::Idle {
                state.start_order = self.clock.next_start_order();
            }
            state.status = Status::Playing;
            state.forward = forward;
            state.goal = goal;
        });
        Ok(())
    }

    /// Stops playing, leaves its targets as they are, and then stands at `place` if one is given.
    pub fn come_to_rest(
        self: &Rc<Self>,
        place: Option<Time>,
        context: &mut dyn Context,
    ) -> Fallible<()> {
        self.change(|state| (state.status, state.goal, state.forward) = (Status::Idle, None, true));
        let left = self.let_go(context);
        self.change(|state| state.stood.1 = place.map_or(state.stood.1, Moment::at));
        context.note_change();
        let Some(timeline) = self.leading.take() else { return left };
        if let Some(link) = link_of(&timeline)? {
            link.put(self.position(context)?);
        }
        follow(&timeline, &self.clock, context).and(left)
    }
}

/// Shows a playing timeline's `position` in the target that it is bound to.
struct Lead(Rc<Playhead>);

impl Driver for Lead {
    fn value(&self, context: &mut dyn Context) -> Fallible<Value> {
        self.0.position(context)
    }

    fn assign(&self, value: Value, context: &mut dyn Context) -> Fallible<()> {
        self.0.jump(value.number().unwrap_or_default(), context)
    }

    fn evicted(&self, context: &mut dyn Context) -> Fallible<()> {
        if self.0.status() == Status::Idle { Ok(()) } else { self.0.come_to_rest(None, context) }
    }
}
