//! Taking targets and letting them go. A playhead owns a target while its hold is in that slot.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use super::playhead::Playhead;
use super::traces::Trace;
use super::{control, remainder};
use crate::base::diagnostic::{At, Fallible};
use crate::base::interpolation::mix;
use crate::base::time::Time;
use crate::motion::color::{Color, Space};
use crate::timeline::classes::POSITION;
use crate::timeline::{Ends, Piece, Step, Track, check_unbound};
use crate::value::{Context, Driver, Place, Recheck, Rest, Store, Value};

struct Hold {
    playhead: Rc<Playhead>,
    /// Where it was last read. It is empty while an assignment may hide the track.
    piece: RefCell<Piece>,
    track: usize,
    assigned: RefCell<Option<Box<(Value, Lasts)>>>,
}

/// How long an assignment hides the track.
#[derive(Clone, Copy)]
enum Lasts {
    /// The owner has keys ahead, and overwrites it once the assigning code has returned.
    Turn(u64),
    /// Until the playhead turns or jumps.
    Move(u64),
}

impl Hold {
    /// What a script has assigned, for as long as that hides the track.
    fn assigned(&self) -> Option<Value> {
        let playhead = &*self.playhead;
        let assigned = self.assigned.borrow();
        let (value, lasts) = assigned.as_deref()?;
        let hides = match *lasts {
            Lasts::Turn(turn) => turn == playhead.clock.turn.get(),
            Lasts::Move(moves) => moves == playhead.moves.get(),
        };
        hides.then(|| value.clone())
    }

    /// What stays in its target when it lets go.
    fn remainder(&self, context: &mut dyn Context) -> Fallible<Value> {
        let playhead = &*self.playhead;
        let pursuit = playhead.flat.tracks[self.track].pursuit(playhead.local(context)?);
        match pursuit.filter(|_| self.assigned().is_none()) {
            Some((pursuit, fraction)) => {
                Ok(remainder::of_pursuit(pursuit, fraction, playhead.plan.origin))
            }
            None => Ok(remainder::of_value(self.value(context)?, self.rest(context)?)),
        }
    }

    /// The ends of its piece and the progress between them, if the playhead is still in that.
    #[inline]
    fn ready(&self) -> Option<(Ends, f64)> {
        let piece = self.piece.borrow();
        let local = self.playhead.known_local()?;
        if !piece.times.contains(&local) {
            return None;
        }
        let progress =
            piece.easing.as_ref().map(|easing| self.playhead.eased(easing, piece.fraction(local)));
        Some((piece.ends, progress.unwrap_or(1.0)))
    }

    /// Every test that reads an animated value holds the short way to the long one through this.
    fn agrees_with(&self, value: &Value, context: &mut dyn Context) -> bool {
        match value {
            Value::Number(number) => self.ready_number().is_nan() || self.ready_number() == *number,
            Value::Color(color) => context
                .color_space()
                .ok()
                .and_then(|space| self.ready_color(space))
                .is_none_or(|ready| ready == *color),
            _ => self.ready().is_none_or(|(ends, _)| matches!(ends, Ends::Other)),
        }
    }
}

impl Driver for Hold {
    fn value(&self, context: &mut dyn Context) -> Fallible<Value> {
        let playhead = &*self.playhead;
        if let Some(value) = self.assigned() {
            return Ok(value);
        }
        let local = playhead.local(context)?;
        let track = &playhead.flat.tracks[self.track];
        if !self.piece.borrow().times.contains(&local) {
            self.piece.replace(track.piece(local));
        }
        let value = track.value(local, &playhead.unwrapped.borrow(), context)?;
        debug_assert!(self.agrees_with(&value, context), "a piece differs from its track");
        Ok(value)
    }

    fn ready_number(&self) -> f64 {
        match self.ready() {
            Some((Ends::Numbers(from, to), progress)) => mix(from, to, progress),
            _ => f64::NAN,
        }
    }

    fn ready_color(&self, space: Space) -> Option<Color> {
        let (Ends::Colors(from, to), progress) = self.ready()? else { return None };
        Some(from.mix(to, progress, space))
    }

    fn stands_still(&self, context: &mut dyn Context) -> Fallible<bool> {
        let local = self.playhead.local(context)?;
        let passage = self.playhead.flat.tracks[self.track].passage(local);
        Ok(passage.is_none_or(|it| it.behind < Time::ZERO || it.ahead < Time::ZERO))
    }

    fn rest(&self, context: &mut dyn Context) -> Fallible<Option<Rest>> {
        let local = self.playhead.local(context)?;
        Ok(self.playhead.flat.tracks[self.track].rest(local).filter(|_| self.assigned().is_none()))
    }

    fn assign(&self, value: Value, _: &mut dyn Context) -> Fallible<()> {
        let playhead = &*self.playhead;
        let lasts = match playhead.has_keys_ahead(&playhead.flat.tracks[self.track]) {
            true => Lasts::Turn(playhead.clock.turn.get()),
            false => Lasts::Move(playhead.moves.get()),
        };
        self.assigned.replace(Some(Box::new((value, lasts))));
        self.piece.take();
        Ok(())
    }

    fn evicted(&self, _: &mut dyn Context) -> Fallible<()> {
        self.playhead.lost[self.track].set(self.playhead.following.borrow().is_none());
        Ok(())
    }
}

/// Which keys have brought the target of a timeline to where it is.
pub(super) fn trace_of(place: &Place, context: &mut dyn Context) -> Option<Trace> {
    let Value::Driven(owner) = place.content() else { return None };
    let hold = (&*owner as &dyn Any).downcast_ref::<Hold>()?;
    let local = hold.playhead.local(context).ok()?;
    Some(match hold.assigned() {
        Some(_) => Trace::ASSIGNED,
        None => Trace::at(&hold.playhead.flat.tracks[hold.track], local),
    })
}

/// What a timeline that takes `place` starts from. A glide under way goes on from where it is.
fn start_of(place: &Place, context: &mut dyn Context) -> Fallible<(Value, Option<Rest>)> {
    let start = match place.attr() {
        Some(attr) if attr.glides && place.store.has(attr) => place.content().resolved(context)?,
        None if place.member().is_some_and(|it| it.glides) => place.content().resolved(context)?,
        _ => context.read(place)?,
    };
    Ok((start, rest_of(place, context)?))
}

fn rest_of(place: &Place, context: &mut dyn Context) -> Fallible<Option<Rest>> {
    if let Value::Driven(owner) = place.content() { owner.rest(context) } else { Ok(None) }
}

/// Frees a Timeline's `position` from an owner that has no keys ahead for it, so that it can play again.
pub fn free_spent_position(timeline: &Store, context: &mut dyn Context) -> Fallible<()> {
    let Some(Value::Driven(owner)) = timeline.given(POSITION) else { return Ok(()) };
    let hold = (&*owner as &dyn Any).downcast_ref::<Hold>();
    if hold
        .is_some_and(|hold| !hold.playhead.has_keys_ahead(&hold.playhead.flat.tracks[hold.track]))
    {
        timeline.put(POSITION, owner.value(context)?);
        owner.evicted(context)?;
        control::stop_following(timeline, context)?;
    }
    Ok(())
}

impl Playhead {
    fn has_keys_ahead(&self, track: &Track) -> bool {
        if self.following.borrow().is_some() {
            return true;
        }
        let repeat = self.flat.repeat;
        let moment = self.moment();
        let (cycle, run) = repeat.split(moment.elapsed, !moment.wrapped);
        let local = repeat.mirror(cycle, run);
        let forward = self.state.get().forward;
        let last_cycle = if forward { repeat.split(repeat.end, true).0 } else { 0 };
        let rises = forward != repeat.is_mirrored(cycle);
        cycle != last_cycle || if rises { local < track.end } else { local >= track.begin }
    }

    /// Does the flat timeline's steps that are due by a time in the first cycle.
    pub fn take_up_to(self: &Rc<Self>, time: Time, context: &mut dyn Context) -> Fallible<()> {
        let mut outcome = Ok(());
        // What was worked out from values, such as a layout, stays good through steps that change none.
        let mut has_changed = false;
        let mut is_halfway = false;
        while let Some(&(due, step)) = self.flat.steps.get(self.steps_done.get())
            && due <= time
            && outcome.is_ok()
        {
            self.steps_done.set(self.steps_done.get() + 1);
            let is_other_half = is_halfway && matches!(step, Step::Settle(_));
            if self.looking_at.replace(Some(due)) != Some(due) || (has_changed && !is_other_half) {
                context.note_change();
                has_changed = false;
            }
            is_halfway = matches!(step, Step::SettleHalf(_));
            outcome = self.step(step, due, context).map(|changes| has_changed |= changes);
        }
        if self.looking_at.take().is_some() {
            context.note_change();
        }
        outcome
    }

    /// Gives whether that may have changed a value.
    fn step(self: &Rc<Self>, step: Step, due: Time, context: &mut dyn Context) -> Fallible<bool> {
        match step {
            Step::Take(index) => {
                let track = &self.flat.tracks[index];
                let (start, rest) = start_of(&track.place, context).at(track.span)?;
                let begun = track.begin_with(start, rest, context);
                begun.and_then(|()| self.take(index, context)).at(track.span).map(|()| true)
            }
            Step::Settle(index) | Step::SettleHalf(index) => {
                let track = &self.flat.tracks[index];
                let before = track.value(due, &[], context);
                track.settle_next(context)?;
                let ends = before.ok().zip(track.value(due, &[], context).ok());
                Ok(ends.is_none_or(|(before, after)| !before.is_same(&after)))
            }
            Step::Restore(index) => {
                let place = &self.flat.restored[index];
                let rest =
                    if self.hold_on(place).is_some() { None } else { rest_of(place, context)? };
                let Some(rest) = rest.filter(|rest| rest.is_exit) else { return Ok(false) };
                place.evict_owner(context)?;
                place.put(rest.value);
                Ok(true)
            }
            Step::RecheckAtBegin(index) => {
                context.recheck(&*self.flat.readings[index].0, Recheck::Begins);
                Ok(false)
            }
            Step::RecheckAtArrival(index) => {
                context.recheck(&*self.flat.readings[index].0, Recheck::Arrives);
                Ok(false)
            }
        }
    }

    fn take(self: &Rc<Self>, track: usize, context: &mut dyn Context) -> Fallible<()> {
        let place = &self.flat.tracks[track].place;
        place.check_exists()?;
        check_unbound(place)?;
        place.evict_owner(context)?;
        place.put(Value::Driven(Rc::new(Hold {
            playhead: self.clone(),
            track,
            piece: RefCell::default(),
            assigned: RefCell::default(),
        })));
        if place.is_play_position() {
            control::follow(&place.store, &self.clock, context)?;
        }
        Ok(())
    }

    /// The tracks whose targets it has taken at some time, and not lost.
    fn taken(&self) -> impl Iterator<Item = usize> {
        self.flat.steps[..self.steps_done.get()].iter().filter_map(|(_, step)| match *step {
            Step::Take(track) if !self.lost[track].get() => Some(track),
            _ => None,
        })
    }

    fn hold_on(self: &Rc<Self>, place: &Place) -> Option<Rc<Hold>> {
        let Value::Driven(owner) = place.content() else { return None };
        let hold = (owner as Rc<dyn Any>).downcast::<Hold>().ok()?;
        Rc::ptr_eq(&hold.playhead, self).then_some(hold)
    }

    fn holds(self: &Rc<Self>, place: &Place) -> bool {
        self.hold_on(place).is_some()
    }

    /// Takes back what it let go of when it came to rest.
    pub fn retake(self: &Rc<Self>, context: &mut dyn Context) -> Fallible<()> {
        for track in self.taken().filter(|&track| !self.holds(&self.flat.tracks[track].place)) {
            self.take(track, context).at(self.flat.tracks[track].span)?;
        }
        Ok(())
    }

    /// Leaves each target with its start value.
    pub fn undo(self: &Rc<Self>) {
        let tracks = self.taken().map(|track| &self.flat.tracks[track]);
        for track in
            tracks.filter(|track| self.holds(&track.place) && !track.place.is_play_position())
        {
            track.place.put(track.start_value());
        }
    }

    /// Leaves each target with the value that it shows.
    pub fn let_go(self: &Rc<Self>, context: &mut dyn Context) -> Fallible<()> {
        let mut outcome = Ok(());
        for track in self.taken().map(|track| &self.flat.tracks[track]) {
            let place = &track.place;
            let Some(hold) = self.hold_on(place) else { continue };
            // A target whose interpolator fails must still be let go of.
            let value = hold.remainder(context).or_else(|error| {
                outcome = Err(error);
                track.value(track.end, &[], context)
            });
            let value = value?;
            if let Some(traces) = self.clock.traces.get() {
                traces.keep(place, trace_of(place, context), &value);
            }
            place.put(value);
            if place.is_play_position() && !remainder::follows_for(place, self.plan.origin) {
                control::stop_following(&place.store, context)?;
            }
        }
        outcome
    }

    /// Leaves each target that goes on with one of its `follow`s with the value that it shows.
    pub fn end_pursuits(&self, context: &mut dyn Context) -> Fallible<()> {
        let places = self.flat.tracks.iter().map(|track| &track.place);
        for place in places.filter(|place| remainder::follows_for(place, self.plan.origin)) {
            place.put(place.content().resolved(context)?);
            if place.is_play_position() {
                control::stop_following(&place.store, context)?;
            }
        }
        Ok(())
    }
}
