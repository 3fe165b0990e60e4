//! Everything that one flat timeline does to one target, and its value at any time.

use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::rc::Rc;

use super::deferred::WayEnds;
use super::exits::Exits;
use super::lane::Lane;
use super::{Deferred, Ends, Key, Piece, Pursuit, Readings, Repeat};
use crate::base::diagnostic::{At, Fallible};
use crate::base::limits;
use crate::base::source::Span;
use crate::base::time::Time;
use crate::catalog::{BaseType, Type};
use crate::geometry::course::Course;
use crate::motion::easing::Easing;
use crate::value::{Axis, Blend, Context, Glide, Matched, Place, Recheck, Rest, Value};

pub struct Track {
    pub place: Place,
    /// When the first stretch begins, and when the last one ends.
    pub begin: Time,
    pub end: Time,
    pub span: Span,
    declared: Option<Type>,
    /// Those of its loops too, each before its loop.
    stretches: Vec<Stretch>,
    lane: Lane,
    /// The keys in the order in which their ends are worked out, and how many of them are.
    order: Vec<u32>,
    settled: Cell<usize>,
    /// The keys after this place in `order` may start from a `follow`, and so wait for their time.
    first_follow: usize,
    /// The first stretch, if it is a `from(…)`, which then shows before its time too.
    entrance: Option<u32>,
    start: OnceCell<(Value, Option<Box<Rest>>)>,
}

pub struct Stretch {
    pub begin: Time,
    pub end: Time,
    pub listed: u32,
    /// What shows as it begins. `None` is what shows before its loop, or else the start value.
    pub before: Option<Sample>,
    /// The end of the previous key, which a tween runs from.
    pub previous: Option<Sample>,
    pub inside: Option<u32>,
    pub is_cut_off: bool,
    pub kind: Kind,
}

/// The key that shows at some time, seen from that time.
pub struct Passage {
    /// How far off its two ends are. `ahead` is negative if it is over.
    pub behind: Time,
    pub ahead: Time,
    pub easing: Option<Rc<Easing>>,
    pub is_reversed: bool,
}

impl Passage {
    pub fn reversed_if(self, is_reversed: bool) -> Passage {
        match is_reversed {
            true => Passage {
                behind: self.ahead,
                ahead: self.behind,
                is_reversed: !self.is_reversed,
                ..self
            },
            false => self,
        }
    }
}

/// When it begins, whether it lasts, and its listed order.
pub type Rank = (Time, bool, u32);

/// A key that waits for its tween's start, and the half of its target that the track has.
pub type Wait = (Rank, Option<Axis>);

/// A stretch at a time.
pub type Sample = (u32, Time);

pub enum Kind {
    /// `arrives` is later than the stretch's end if the tween is cut short.
    Key {
        key: Rc<Key>,
        axis: Option<Axis>,
        arrives: Time,
        way: OnceCell<Way>,
    },
    Loop {
        repeat: Repeat,
        lane: Lane,
        span: Span,
        has_exit: bool,
    },
}

pub struct Way {
    from: Value,
    to: Value,
    between: Between,
    rest: Option<Box<Rest>>,
}

enum Between {
    Nothing,
    Blend(Blend),
    Along(Box<Course>),
    Heading(Box<Course>),
    Follow(Rc<Pursuit>),
    /// The script's `function(values, p)`.
    Function,
}

impl Stretch {
    /// Its place in the sweep.
    pub fn rank(&self) -> Rank {
        (self.begin, self.begin < self.end, self.listed)
    }

    /// `None` once its key has arrived.
    #[inline]
    fn fraction(&self, time: Time, arrives: Time) -> Option<f64> {
        (time < arrives).then(|| (time - self.begin).ratio(arrives - self.begin))
    }

    pub fn span(&self) -> Span {
        match &self.kind {
            Kind::Key { key, .. } => key.span,
            Kind::Loop { span, .. } => *span,
        }
    }
}

impl Track {
    /// Also gives each key that waits. `None` if nothing is left of it.
    pub(super) fn new(
        place: Place,
        stretches: Vec<Stretch>,
        lane: Lane,
        exits: &Exits,
    ) -> Option<(Track, Vec<Wait>)> {
        let mut scopes: Vec<u32> = (0..stretches.len() as u32)
            .filter(|&index| !stretches[index as usize].is_cut_off)
            .collect();
        scopes.sort_unstable_by_key(|&index| {
            (stretches[index as usize].inside, stretches[index as usize].rank())
        });
        let mut ranked = Vec::with_capacity(scopes.len());
        list_keys(&stretches, &scopes, None, Time::ZERO, &mut ranked);
        // Stable, so that at one time a key comes after all that it can start from.
        ranked.sort_by_key(|((begin, ..), ..)| *begin);
        let &(rank @ (begin, ..), first, first_key, _) = ranked.first()?;
        let entrance = exits.holds_from_start(first_key, rank).then_some(first);
        if entrance.is_some() {
            ranked[0].0.0 = Time::ZERO;
        }
        let first_follow =
            ranked.iter().position(|(_, _, key, _)| key.follows()).unwrap_or(usize::MAX);
        let waits = (ranked.iter().enumerate())
            .filter(|(place, (_, _, key, axis))| key.waits(*axis) || *place > first_follow)
            .map(|(_, (rank, .., axis))| (*rank, *axis))
            .collect();
        let outermost =
            stretches.iter().filter(|stretch| stretch.inside.is_none() && !stretch.is_cut_off);
        let track = Track {
            declared: place.declared(),
            place,
            begin: if entrance.is_some() { Time::ZERO } else { begin },
            end: outermost.map(|stretch| stretch.end).max()?,
            span: first_key.span,
            order: ranked.iter().map(|(_, index, ..)| *index).collect(),
            stretches,
            lane,
            settled: Cell::new(0),
            first_follow,
            entrance,
            start: OnceCell::new(),
        };
        Some((track, waits))
    }

    /// Gives it its start value, and works out every key that need not wait.
    pub fn begin_with(
        &self,
        start: Value,
        rest: Option<Rest>,
        context: &mut dyn Context,
    ) -> Fallible<()> {
        self.start.get_or_init(|| (start, rest.map(Box::new)));
        self.settle(false, context)
    }

    /// Works out the key that waited for now, and those after it that need not wait.
    pub fn settle_next(&self, context: &mut dyn Context) -> Fallible<()> {
        self.settle(true, context)
    }

    fn settle(&self, mut is_due: bool, context: &mut dyn Context) -> Fallible<()> {
        while let Some(&index) = self.order.get(self.settled.get()) {
            let stretch = &self.stretches[index as usize];
            if let Kind::Key { key, axis, arrives, way } = &stretch.kind {
                let waits = key.waits(*axis) || self.settled.get() > self.first_follow;
                if waits && !std::mem::take(&mut is_due) {
                    break;
                }
                let found =
                    self.way(stretch, key, *axis, stretch.begin < *arrives, context).at(key.span)?;
                way.get_or_init(|| found);
            }
            self.settled.set(self.settled.get() + 1);
        }
        Ok(())
    }

    fn way(
        &self,
        stretch: &Stretch,
        key: &Key,
        axis: Option<Axis>,
        lasts: bool,
        context: &mut dyn Context,
    ) -> Fallible<Way> {
        let takes_wholes = lasts && key.curve.interpolates_itself() && axis.is_some();
        let previous = stretch.previous.filter(|_| lasts);
        let start = match previous {
            _ if takes_wholes => context.read(&key.place)?,
            Some((index, time)) => self.sample(index, time, &[], context)?,
            None => self.before(stretch, false, context)?,
        };
        if let Some(readings) = key.readings.as_ref().filter(|_| !takes_wholes) {
            context.recheck(&*readings.0, Recheck::StartValue(&self.place, &start));
        }
        let deferred = key.value.opaque::<Deferred>();
        let glides = self.place.attr().or(self.place.member()).is_some_and(|attr| attr.glides);
        if let Some(Deferred::Follow(goal)) = deferred {
            let between = Between::Follow(Rc::new(Pursuit {
                goal: goal.clone(),
                from: start.clone(),
                curve: key.curve.clone(),
                axis,
                declared: self.declared,
                glides,
                target: self.place.described(),
            }));
            return Ok(Way { from: start, to: Value::Null, between, rest: None });
        }
        let rest =
            || self.rest_of(previous.or_else(|| self.sample_before(stretch))).map(|it| it.value);
        let WayEnds { mut from, mut to, rest } =
            Deferred::ends(&key.value, start, rest, axis.filter(|_| !takes_wholes), context)?;
        if takes_wholes {
            return Ok(Way { from, to, between: Between::Function, rest: None });
        }
        if deferred.is_some() {
            from = self.fitted(from, context)?;
            to = self.fitted(to, context)?;
        }
        let between = match (deferred, &key.curve) {
            _ if !lasts => Between::Nothing,
            (_, Value::Easing(easing)) if **easing == Easing::Discrete => Between::Nothing,
            (Some(Deferred::Along(course)), _) => Between::Along(Box::new(course.clone())),
            (Some(Deferred::Heading(course)), _) => Between::Heading(Box::new(course.clone())),
            _ if key.curve.interpolates_itself() => Between::Function,
            _ if key.value.opaque::<Matched>().is_some() => {
                Between::Blend(Blend::Glide(Box::new([from.clone(), key.value.clone()])))
            }
            _ => Between::Blend(Blend::of_target(&from, &to, self.declared, glides, context)?),
        };
        Ok(Way { from, to, between, rest: rest.map(Box::new) })
    }

    /// A stretch, and then the loops around it.
    fn outward_from<'a>(&'a self, stretch: &'a Stretch) -> impl Iterator<Item = &'a Stretch> {
        std::iter::successors(Some(stretch), |inner| Some(&self.stretches[inner.inside? as usize]))
    }

    /// The time from which a stretch's own times count, in the first cycle of each loop around it.
    fn origin_of(&self, stretch: &Stretch) -> Time {
        self.outward_from(stretch).skip(1).fold(Time::ZERO, |sum, outer| match outer.kind {
            Kind::Loop { repeat, .. } => sum + repeat.begin,
            Kind::Key { .. } => sum,
        })
    }

    /// What shows as a stretch begins, unless that is the start value.
    fn sample_before(&self, stretch: &Stretch) -> Option<Sample> {
        self.outward_from(stretch).find_map(|stretch| stretch.before)
    }

    /// The key that a sample shows, and how much of its time is over, unless all of it is.
    fn way_at(&self, mut sample: Sample) -> Option<(&Way, Option<f64>)> {
        loop {
            let stretch = &self.stretches[sample.0 as usize];
            let time = sample.1.min(stretch.end);
            let inner = match &stretch.kind {
                Kind::Key { arrives, way, .. } if let Some(way) = way.get() => {
                    return Some((way, stretch.fraction(time, *arrives)));
                }
                Kind::Key { .. } => None,
                Kind::Loop { repeat, lane, .. } => {
                    let local = repeat.local(time, false);
                    lane.at(local).map(|inner| (inner, local))
                }
            };
            sample = inner.or_else(|| self.sample_before(stretch))?;
        }
    }

    fn rest_of(&self, sample: Option<Sample>) -> Option<Rest> {
        match sample.and_then(|sample| self.way_at(sample)) {
            Some((way, _)) => way.rest.as_deref().cloned(),
            None => self.start.get()?.1.as_deref().cloned(),
        }
    }

    /// If an entrance or an exit has the target at this time.
    pub fn rest(&self, time: Time) -> Option<Rest> {
        self.rest_of(self.lane.at(time).or(self.entrance).map(|index| (index, time)))
    }

    /// If it shows a `follow` at this time: that, and the fraction to ask it for.
    pub fn pursuit(&self, time: Time) -> Option<(Rc<Pursuit>, Option<f64>)> {
        let (way, fraction) = self.way_at((self.lane.at(time)?, time))?;
        if let Between::Follow(pursuit) = &way.between {
            Some((pursuit.clone(), fraction))
        } else {
            None
        }
    }

    /// The value at a time within the cycle. The repeats in `unwrapped` show the end of a cycle
    /// at a boundary.
    #[inline]
    pub fn value(
        &self,
        time: Time,
        unwrapped: &[u32],
        context: &mut dyn Context,
    ) -> Fallible<Value> {
        match self.lane.at(time) {
            Some(index) => self.sample(index, time, unwrapped, context),
            None => Ok(self.first_value(true)),
        }
    }

    /// What `value` gives around `time`, while no repeat is unwrapped.
    pub fn piece(&self, time: Time) -> Piece {
        self.piece_of(&self.lane, time)
    }

    fn piece_of(&self, lane: &Lane, time: Time) -> Piece {
        let (index, times) = lane.span_at(time);
        let other = Piece { times: times.clone(), ..Piece::default() };
        let Some(stretch) = index.map(|index| &self.stretches[index as usize]) else {
            return other;
        };
        let (key, arrives, way) = match &stretch.kind {
            Kind::Loop { repeat, lane, .. } if time < stretch.end.min(repeat.end) => {
                let (cycle, run) = repeat.split(time, false);
                let inner = limits::with_stack(|| self.piece_of(lane, repeat.mirror(cycle, run)));
                return inner
                    .in_cycle(repeat, cycle)
                    .within(times.start..times.end.min(stretch.end));
            }
            Kind::Loop { repeat, .. } => {
                return other.within(stretch.end.min(repeat.end)..Time::NEVER);
            }
            Kind::Key { key, arrives, way, .. } => match way.get() {
                Some(way) => (key, *arrives, way),
                // It may be worked out at any moment.
                None => return Piece::default(),
            },
        };
        let is_rounded = self.declared.is_some_and(|declared| declared.base == BaseType::Integer);
        let (ends, easing) = match (&way.between, &way.to, &key.curve) {
            _ if stretch.end < arrives || is_rounded => return other,
            (_, &Value::Number(to), _) if time >= arrives => (Ends::Numbers(to, to), None),
            (_, &Value::Color(to), _) if time >= arrives => (Ends::Colors(to, to), None),
            (&Between::Blend(Blend::Number(from, to)), _, Value::Easing(easing)) => {
                (Ends::Numbers(from, to), Some(easing.clone()))
            }
            (&Between::Blend(Blend::Color(from, to)), _, Value::Easing(easing)) => {
                (Ends::Colors(from, to), Some(easing.clone()))
            }
            _ => return other,
        };
        let part = if easing.is_some() { Time::ZERO..arrives } else { arrives..Time::NEVER };
        Piece { times, ends, easing, origin: stretch.begin, length: arrives - stretch.begin }
            .within(part)
    }

    /// The last key that `counts` and has had an effect by `time`, with the half of its value that this track has.
    pub fn key_at(&self, time: Time, counts: fn(&Key) -> bool) -> Option<(Rc<Key>, Option<Axis>)> {
        let mut sample = self.lane.at(time).map(|index| (index, time));
        loop {
            let (index, time) = sample?;
            let stretch = &self.stretches[index as usize];
            sample = match &stretch.kind {
                Kind::Loop { repeat, lane, .. } => {
                    let local = repeat.local(time.min(stretch.end), time >= stretch.end);
                    lane.at(local)
                        .map(|inner| (inner, local))
                        .or_else(|| self.sample_before(stretch))
                }
                Kind::Key { key, axis, .. }
                    if counts(key) && (time > stretch.begin || time >= stretch.end) =>
                {
                    return Some((key.clone(), *axis));
                }
                Kind::Key { .. } => self.sample_before(stretch),
            };
        }
    }

    /// Each with its key, and whether it stands for repeats. A loop gives its first cycle, and then the rest as one.
    pub fn stretches(&self) -> Vec<(Range<Time>, &Key, bool)> {
        let mut all = Vec::new();
        let mut last_key = None;
        for stretch in self.stretches.iter().filter(|it| !it.is_cut_off) {
            let origin = self.origin_of(stretch);
            match &stretch.kind {
                Kind::Key { key, .. } if matches!(key.value.opaque(), Some(Deferred::Restore)) => {}
                Kind::Key { key, .. } => all.push((
                    origin + stretch.begin..origin + stretch.end,
                    *last_key.insert(&**key),
                    false,
                )),
                Kind::Loop { repeat, .. } => {
                    let rest = origin + repeat.begin + repeat.period..origin + stretch.end;
                    all.extend(last_key.filter(|_| !rest.is_empty()).map(|key| (rest, key, true)));
                }
            }
        }
        all
    }

    pub fn passage(&self, time: Time) -> Option<Passage> {
        let mut lane = &self.lane;
        let mut time = time;
        let mut is_mirrored = false;
        loop {
            let stretch = &self.stretches[lane.at(time)? as usize];
            match &stretch.kind {
                Kind::Key { key, arrives, .. } => {
                    let easing = if let Value::Easing(easing) = &key.curve {
                        Some(easing.clone())
                    } else {
                        None
                    };
                    let behind = time - stretch.begin;
                    let ahead = *arrives - time;
                    return Some(
                        Passage { behind, ahead, easing, is_reversed: false }
                            .reversed_if(is_mirrored),
                    );
                }
                Kind::Loop { .. } if time > stretch.end => return None,
                Kind::Loop { repeat, lane: inner, .. } => {
                    is_mirrored ^= repeat.is_mirrored(repeat.split(time, false).0);
                    lane = inner;
                    time = repeat.local(time, false);
                }
            }
        }
    }

    /// Those of its keys, each with when the key first begins and arrives.
    pub(super) fn readings(&self) -> impl Iterator<Item = (Range<Time>, &Readings)> {
        self.order.iter().filter_map(|&index| {
            let stretch = &self.stretches[index as usize];
            let Kind::Key { key, .. } = &stretch.kind else { return None };
            let readings = key.readings.as_ref()?;
            let origin = self.origin_of(stretch);
            Some((origin + stretch.begin..origin + stretch.end, readings))
        })
    }

    pub fn start_value(&self) -> Value {
        self.first_value(false)
    }

    fn first_value(&self, with_entrance: bool) -> Value {
        if let Some(entrance) = self.entrance.filter(|_| with_entrance)
            && let Kind::Key { way, axis, .. } = &self.stretches[entrance as usize].kind
            && let Some(way) = way.get()
        {
            return half(way.from.clone(), *axis);
        }
        self.start.get().map(|(start, _)| start.clone()).unwrap_or_default()
    }

    fn before(
        &self,
        stretch: &Stretch,
        with_entrance: bool,
        context: &mut dyn Context,
    ) -> Fallible<Value> {
        match (stretch.before, stretch.inside) {
            (Some((index, time)), _) => {
                limits::with_stack(|| self.sample(index, time, &[], context))
            }
            (None, Some(outer)) => {
                self.before(&self.stretches[outer as usize], with_entrance, context)
            }
            (None, None) => Ok(self.first_value(with_entrance)),
        }
    }

    fn sample(
        &self,
        index: u32,
        time: Time,
        unwrapped: &[u32],
        context: &mut dyn Context,
    ) -> Fallible<Value> {
        let stretch = &self.stretches[index as usize];
        let time = time.min(stretch.end);
        match &stretch.kind {
            Kind::Key { key, axis, arrives, way } => {
                match (way.get(), stretch.fraction(time, *arrives)) {
                    (None, _) => self.before(stretch, false, context),
                    (Some(Way { between: Between::Follow(pursuit), .. }), None) => {
                        pursuit.at(None, context)
                    }
                    (Some(way), None) => Ok(half(way.to.clone(), *axis)),
                    (Some(way), Some(fraction)) => self
                        .tweened(key, way, fraction, context)
                        .map(|value| half(value, *axis))
                        .at(key.span),
                }
            }
            Kind::Loop { repeat, lane, .. } => {
                let local = repeat.local(time, unwrapped.contains(&repeat.id));
                match lane.at(local) {
                    Some(inner) => self.sample(inner, local, unwrapped, context),
                    None => self.before(stretch, true, context),
                }
            }
        }
    }

    #[inline]
    fn tweened(
        &self,
        key: &Key,
        way: &Way,
        fraction: f64,
        context: &mut dyn Context,
    ) -> Fallible<Value> {
        let value = match &way.between {
            Between::Blend(blend) => blend.at(eased(key, fraction, context)?, context)?,
            Between::Nothing => way.from.clone(),
            Between::Follow(pursuit) => pursuit.at(Some(fraction), context)?,
            Between::Along(course) => Value::Point(course.point(eased(key, fraction, context)?)),
            Between::Heading(course) => {
                Value::Number(course.heading(eased(key, fraction, context)?))
            }
            Between::Function => {
                let ends = Value::sequence(vec![Glide::as_read(way.from.clone()), way.to.clone()]);
                let value =
                    context.call_pure(&key.curve, &[ends, Value::Number(fraction)], key.span)?;
                let Some(declared) = key.place.declared() else { return Ok(value) };
                return value.fitted(declared, &|| "what this interpolator gives".into(), context);
            }
        };
        match self.declared {
            Some(Type { base: BaseType::Integer, .. }) => self.fitted(value, context),
            _ => Ok(value),
        }
    }

    fn fitted(&self, value: Value, context: &mut dyn Context) -> Fallible<Value> {
        let Some(declared) = self.declared.filter(|_| value.opaque::<Glide>().is_none()) else {
            return Ok(value);
        };
        value.fitted(declared, &|| self.place.described(), context)
    }
}

/// The keys in a loop, or outside all loops, in sweep order and with the times of the first cycle.
/// `scopes` is sorted by loop and then by rank.
fn list_keys<'a>(
    stretches: &'a [Stretch],
    scopes: &[u32],
    inside: Option<u32>,
    origin: Time,
    keys: &mut Vec<(Rank, u32, &'a Key, Option<Axis>)>,
) {
    let first = scopes.partition_point(|&index| stretches[index as usize].inside < inside);
    for &index in
        scopes[first..].iter().take_while(|&&index| stretches[index as usize].inside == inside)
    {
        let (begin, lasts, listed) = stretches[index as usize].rank();
        match &stretches[index as usize].kind {
            Kind::Key { key, axis, .. } => {
                keys.push(((origin + begin, lasts, listed), index, key, *axis))
            }
            Kind::Loop { repeat, .. } => {
                list_keys(stretches, scopes, Some(index), origin + repeat.begin, keys)
            }
        }
    }
}

#[inline]
pub(super) fn half(value: Value, axis: Option<Axis>) -> Value {
    match axis {
        Some(axis) => axis.of(&value),
        None => value,
    }
}

#[inline]
fn eased(key: &Key, fraction: f64, context: &mut dyn Context) -> Fallible<f64> {
    key.curve.eased(fraction, key.span, context)
}
