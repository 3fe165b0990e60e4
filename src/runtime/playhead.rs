//! One copy of a timeline with a place in it: where that place is now, and what it meets next.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use smallvec::SmallVec;

use super::clock::{Appointment, Clock, Phase};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::interpolation::unit;
use crate::base::limits;
use crate::base::time::Time;
use crate::motion::easing::Easing;
use crate::timeline::classes::POSITION;
use crate::timeline::{Cue, FlatTimeline, Plan, Repeat, Trigger, Walk};
use crate::value::{Context, Store};

pub struct Playhead {
    pub clock: Rc<Clock>,
    pub plan: Plan,
    pub flat: FlatTimeline,
    pub state: Cell<State>,
    /// The Timeline whose `position` decides the place, while that is bound or animated.
    pub following: RefCell<Option<Rc<Store>>>,
    /// The Timeline whose `position` goes both ways with a target, while it plays.
    pub leading: RefCell<Option<Rc<Store>>>,
    /// The triggers of the instant that it has reached, which have not run yet.
    pub arrived: RefCell<VecDeque<Cue>>,
    pub unwrapped: RefCell<SmallVec<[u32; 2]>>,
    /// How many of the flat timeline's steps are done.
    pub steps_done: Cell<usize>,
    /// Shows this time in place of its own, while a step looks at its targets.
    pub looking_at: Cell<Option<Time>>,
    /// For each track, whether another timeline has taken its target.
    pub lost: Vec<Cell<bool>>,
    /// Rises each time it turns or jumps.
    pub moves: Cell<u64>,
    walk: RefCell<Option<Walk>>,
    appointment: Cell<Option<Appointment>>,
    /// Its start order and whether it will stop, while the clock counts it as moving.
    counted: Cell<Option<(u64, bool)>>,
    /// The last answer of `local`, with the clock time that it is good for.
    shown: Cell<Option<(Time, Time)>>,
    last_eased: Cell<((usize, u64), f64)>,
    is_asking: Cell<bool>,
}

#[derive(Clone, Copy)]
pub struct State {
    pub status: Status,
    pub forward: bool,
    pub rate: f64,
    /// Where `playTo` pauses it.
    pub goal: Option<Time>,
    pub start_order: u64,
    /// A clock time and the place then, which later times are measured from.
    pub anchor: (Time, Time),
    /// The last place that it is known to have stood at exactly, and when.
    pub stood: (Time, Moment),
    /// Where its next appointment is.
    next: Option<Moment>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Idle,
    Paused,
    Playing,
}

/// A place, counted through all cycles at a rate of 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub elapsed: Time,
    /// False only at a wrap, while the end of the earlier cycle still shows.
    pub wrapped: bool,
}

impl Moment {
    pub const fn at(elapsed: Time) -> Moment {
        Moment { elapsed, wrapped: true }
    }

    fn of(cue: &Cue) -> Moment {
        Moment { elapsed: cue.time, wrapped: !cue.unwrapped.contains(&Repeat::OUTERMOST) }
    }
}

impl Playhead {
    pub fn new(plan: Plan, flat: FlatTimeline, clock: Rc<Clock>) -> Playhead {
        let state = State {
            status: Status::Idle,
            forward: true,
            rate: plan.rate,
            goal: None,
            start_order: 0,
            anchor: (Time::ZERO, Time::ZERO),
            stood: (Time::ZERO, Moment::at(Time::ZERO)),
            next: None,
        };
        Playhead {
            lost: vec![Cell::new(false); flat.tracks.len()],
            clock,
            plan,
            flat,
            state: Cell::new(state),
            following: RefCell::default(),
            leading: RefCell::default(),
            arrived: RefCell::default(),
            unwrapped: RefCell::default(),
            steps_done: Cell::default(),
            looking_at: Cell::default(),
            moves: Cell::default(),
            walk: RefCell::default(),
            appointment: Cell::default(),
            counted: Cell::default(),
            shown: Cell::default(),
            last_eased: Cell::default(),
            is_asking: Cell::default(),
        }
    }

    pub fn status(&self) -> Status {
        self.state.get().status
    }

    pub fn moment(&self) -> Moment {
        let state = self.state.get();
        let now = self.clock.now.get();
        if state.status != Status::Playing || now == state.stood.0 {
            return state.stood.1;
        }
        if let (Some(next), Some(appointment)) = (state.next, self.appointment.get())
            && now >= appointment.time
        {
            return next;
        }
        // Rounding must not carry it onto a trigger before that trigger's time.
        let run = (now - state.anchor.0).times(state.rate).unwrap_or(Time::NEVER - Time::FLICK);
        let stood = state.stood.1.elapsed;
        let next = state.next.map(|next| next.elapsed);
        Moment::at(match state.forward {
            true => (state.anchor.1 + run)
                .min(next.unwrap_or(Time(i64::MAX / 2)) - Time::FLICK)
                .max(stood),
            false => (state.anchor.1 - run).max(next.unwrap_or_default() + Time::FLICK).min(stood),
        })
    }

    /// The time within the cycle that its targets show.
    #[inline]
    pub fn local(&self, context: &mut dyn Context) -> Fallible<Time> {
        match (self.looking_at.get(), self.shown.get()) {
            (Some(local), _) => Ok(local),
            (_, Some((when, local))) if when == self.clock.now.get() => Ok(local),
            _ => self.find_local(context),
        }
    }

    /// `local`, if it is known already and every repeat shows what it usually does.
    #[inline]
    pub fn known_local(&self) -> Option<Time> {
        let (when, local) = self.shown.get()?;
        (when == self.clock.now.get()
            && self.looking_at.get().is_none()
            && self.unwrapped.borrow().is_empty())
        .then_some(local)
    }

    /// Many targets move by one curve at one pace, so the last answer is kept. `easing` is one of the flat timeline's.
    #[inline]
    pub fn eased(&self, easing: &Rc<Easing>, fraction: f64) -> f64 {
        let question = (Rc::as_ptr(easing).addr(), fraction.to_bits());
        if self.last_eased.get().0 != question {
            self.last_eased.set((question, easing.at(fraction)));
        }
        self.last_eased.get().1
    }

    fn find_local(&self, context: &mut dyn Context) -> Fallible<Time> {
        let following = self.following.borrow().clone();
        let Some(timeline) = following else {
            let moment = self.moment();
            let local = self.flat.repeat.local(moment.elapsed, !moment.wrapped);
            self.shown.set(Some((self.clock.now.get(), local)));
            return Ok(local);
        };
        if self.is_asking.replace(true) {
            return Err(Diagnostic::error("this timeline's `position` depends on itself")
                .at(timeline.span()));
        }
        let position = limits::with_stack(|| timeline.get(POSITION, context));
        self.is_asking.set(false);
        Ok(self.time_at(position?.number().unwrap_or_default()))
    }

    /// The time within the cycle for a `position`.
    pub fn time_at(&self, position: f64) -> Time {
        self.flat.repeat.period.times(unit(position)).unwrap_or_default()
    }

    /// Changes its state, and plans its way afresh from where it then stands.
    pub fn change(self: &Rc<Self>, change: impl FnOnce(&mut State)) {
        let mut state = self.state.get();
        let now = self.clock.now.get();
        state.stood = (now, self.moment());
        change(&mut state);
        let moment = state.stood.1;
        let forward = state.forward;
        state.anchor = (now, moment.elapsed);
        self.state.set(state);
        self.walk.replace((state.status == Status::Playing && !self.flat.cues.is_empty()).then(
            || {
                let mut walk =
                    Walk::new(self.flat.repeat, self.flat.cues.clone(), moment.elapsed, forward);
                let is_behind = |cue: &Cue| {
                    if forward { Moment::of(cue) <= moment } else { Moment::of(cue) >= moment }
                };
                while walk.pop_if(is_behind).is_some() {}
                walk
            },
        ));
        if !self.flat.plays.is_empty() {
            self.clock.note_plays(self);
        }
        self.schedule();
    }

    /// Queues the triggers at 0, which only `start()` runs without passing them.
    pub fn meet_first_triggers(&self) {
        let mut walk = Walk::new(self.flat.repeat, self.flat.cues.clone(), Time::ZERO, true);
        let first = std::iter::from_fn(|| walk.pop_if(|cue| cue.time == Time::ZERO));
        self.arrived.borrow_mut().extend(first);
    }

    /// Where it stops or pauses, if ever.
    pub fn destination(&self) -> Time {
        let state = self.state.get();
        state.goal.unwrap_or(if state.forward { self.flat.repeat.end } else { Time::ZERO })
    }

    pub fn has_reached_destination(&self) -> bool {
        self.status() == Status::Playing && self.moment() == Moment::at(self.destination())
    }

    /// Keeps its one entry in the clock's agenda up to date.
    pub fn schedule(self: &Rc<Self>) {
        let mut state = self.state.get();
        let clock = &self.clock;
        self.shown.set(None);
        if let Some(old) = self.appointment.take() {
            clock.agenda.borrow_mut().remove(&old);
        }
        let is_playing = state.status == Status::Playing;
        self.count_as(is_playing.then(|| (state.start_order, !self.destination().is_never())));
        state.next = if is_playing { self.next_stop(state.forward) } else { None };
        let (time, phase) = match state.next {
            next if !self.arrived.borrow().is_empty()
                || (is_playing && next.is_none() && self.stands_at_destination()) =>
            {
                (Some(clock.now.get()), Phase::Act)
            }
            None => (None, Phase::Act),
            Some(next) => {
                let way = Time((next.elapsed - state.anchor.1).0.abs());
                let due = way
                    .divided_by(state.rate)
                    .map(|wait| (state.anchor.0 + wait).max(clock.now.get()));
                (due, Phase::Arrive)
            }
        };
        self.state.set(state);
        if let Some(time) = time {
            let appointment = Appointment { time, phase, start_order: state.start_order };
            self.appointment.set(Some(appointment));
            clock.agenda.borrow_mut().insert(appointment, self.clone());
        }
    }

    fn stands_at_destination(&self) -> bool {
        self.state.get().stood.1 == Moment::at(self.destination())
    }

    fn next_stop(&self, forward: bool) -> Option<Moment> {
        let cue = self.walk.borrow().as_ref().and_then(|walk| walk.peek().map(Moment::of));
        let step = self
            .flat
            .steps
            .get(self.steps_done.get())
            .filter(|_| forward)
            .map(|step| Moment::at(step.0));
        let destination = self.destination().finite().map(Moment::at);
        let stood = self.state.get().stood.1;
        let wrap = (forward && !stood.wrapped).then_some(Moment::at(stood.elapsed));
        let stops = [cue, step, wrap, destination].into_iter().flatten();
        if forward { stops.min() } else { stops.max() }.filter(|_| !self.stands_at_destination())
    }

    fn count_as(self: &Rc<Self>, moving: Option<(u64, bool)>) {
        let before = self.counted.replace(moving);
        let clock = &self.clock;
        if before == moving {
            return;
        }
        if let Some((order, is_finite)) = before {
            clock.moving.borrow_mut().remove(&order);
            clock.finite.set(clock.finite.get() - usize::from(is_finite));
        }
        if let Some((order, is_finite)) = moving {
            clock.moving.borrow_mut().insert(order, self.clone());
            clock.finite.set(clock.finite.get() + usize::from(is_finite));
        }
    }

    /// Keeps an appointment of the phase `Arrive`.
    pub fn arrive(self: &Rc<Self>, context: &mut dyn Context) -> Fallible<()> {
        let mut state = self.state.get();
        let moment = state.next.unwrap_or(state.stood.1);
        state.stood = (self.clock.now.get(), moment);
        self.state.set(state);
        self.shown.set(None);
        if let Some(walk) = &mut *self.walk.borrow_mut() {
            let here = std::iter::from_fn(|| walk.pop_if(|cue| Moment::of(cue) == moment));
            self.arrived
                .borrow_mut()
                .extend(here.take(limits::TRIGGERS_AT_ONE_INSTANT as usize + 1));
        }
        let taken = self.take_up_to(moment.elapsed, context);
        self.schedule();
        taken
    }

    /// Keeps an appointment of the phase `Act`, and gives the trigger to run.
    pub fn act(self: &Rc<Self>, context: &mut dyn Context) -> Fallible<Option<Rc<Trigger>>> {
        let cue = self.arrived.borrow_mut().pop_front();
        if let Some(cue) = cue {
            self.unwrapped.replace(cue.unwrapped);
            self.schedule();
            return Ok(Some(cue.trigger));
        }
        if !self.has_reached_destination() {
            self.schedule();
            return Ok(None);
        }
        if self.state.get().goal.is_some() {
            self.change(|state| {
                state.status = Status::Paused;
                state.goal = None;
                state.forward = true;
            });
            return Ok(None);
        }
        self.come_to_rest(None, context)?;
        Ok(self.plan.on_finished.clone())
    }
}
