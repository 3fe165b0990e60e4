//! Taking targets and letting them go. A playhead owns a target while its hold is in that slot.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use super::control;
use super::playhead::Playhead;
use crate::base::diagnostic::{At, Fallible};
use crate::base::interpolation::mix;
use crate::base::time::Time;
use crate::motion::color::{Color, Space};
use crate::timeline::classes::POSITION;
use crate::timeline::{Ends, Piece, Step, Track, check_unbound};
use crate::value::{Context, Driver, Place, Store, Value};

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
        match self.assigned.borrow().as_deref() {
            Some((value, Lasts::Turn(turn))) if *turn == playhead.clock.turn.get() => {
                return Ok(value.clone());
            }
            Some((value, Lasts::Move(moves))) if *moves == playhead.moves.get() => {
                return Ok(value.clone());
            }
            _ => {}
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
        while let Some(&(due, step)) =
            self.flat.steps.get(self.steps_done.get()).filter(|step| step.0 <= time)
        {
            self.steps_done.set(self.steps_done.get() + 1);
            self.looking_at.set(Some(due));
            context.note_change();
            let done = match step {
                Step::Settle(track) => self.flat.tracks[track].settle_next(context),
                Step::Take(index) => {
                    let track = &self.flat.tracks[index];
                    let start = context.read(&track.place);
                    let begun = start.and_then(|start| track.begin_with(start, context));
                    begun.and_then(|()| self.take(index, context)).at(track.span)
                }
            };
            self.looking_at.set(None);
            context.note_change();
            done?;
        }
        Ok(())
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

    fn holds(self: &Rc<Self>, place: &Place) -> bool {
        let Value::Driven(owner) = place.content() else { return false };
        (&*owner as &dyn Any)
            .downcast_ref::<Hold>()
            .is_some_and(|hold| Rc::ptr_eq(&hold.playhead, self))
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
        for track in self
            .taken()
            .map(|track| &self.flat.tracks[track])
            .filter(|track| self.holds(&track.place))
        {
            let place = &track.place;
            // A target whose interpolator fails must still be let go of.
            let value = place.content().resolved(context).or_else(|error| {
                outcome = Err(error);
                track.value(track.end, &[], context)
            });
            place.put(value?);
            if place.is_play_position() {
                control::stop_following(&place.store, context)?;
            }
        }
        outcome
    }
}
