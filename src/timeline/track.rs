//! Everything that one flat timeline does to one target, and its value at any time.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use super::lane::Lane;
use super::{Deferred, Ends, Key, Piece, Repeat};
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::limits;
use crate::base::source::Span;
use crate::base::time::Time;
use crate::catalog::{BaseType, Type};
use crate::geometry::course::Course;
use crate::motion::easing::Easing;
use crate::value::{Axis, Blend, Context, Place, Value};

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
    /// The first stretch, if it is a `from(…)`, which then shows before its time too.
    entrance: Option<u32>,
    start: OnceCell<Value>,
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
type Rank = (Time, bool, u32);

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
    },
}

pub struct Way {
    from: Value,
    to: Value,
    between: Between,
}

enum Between {
    Nothing,
    Blend(Blend),
    Along(Box<Course>),
    Heading(Box<Course>),
    /// The script's `function(values, p)`.
    Function,
}

impl Stretch {
    /// Its place in the sweep.
    pub fn rank(&self) -> Rank {
        (self.begin, self.begin < self.end, self.listed)
    }

    pub fn span(&self) -> Span {
        match &self.kind {
            Kind::Key { key, .. } => key.span,
            Kind::Loop { span, .. } => *span,
        }
    }
}

impl Track {
    /// Also gives the rank of each key that waits for its tween's start. `None` if nothing is left of it.
    pub(super) fn new(
        place: Place,
        stretches: Vec<Stretch>,
        lane: Lane,
    ) -> Option<(Track, Vec<Rank>)> {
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
        let &((begin, ..), first, first_key, _) = ranked.first()?;
        let entrance = matches!(first_key.value.opaque(), Some(Deferred::From(_))).then_some(first);
        if entrance.is_some() {
            ranked[0].0.0 = Time::ZERO;
        }
        let waits = ranked
            .iter()
            .filter(|(_, _, key, axis)| key.waits(*axis))
            .map(|(rank, ..)| *rank)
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
            entrance,
            start: OnceCell::new(),
        };
        Some((track, waits))
    }

    /// Gives it its start value, and works out every key that need not wait.
    pub fn begin_with(&self, start: Value, context: &mut dyn Context) -> Fallible<()> {
        self.start.get_or_init(|| start);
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
                if key.waits(*axis) && !std::mem::take(&mut is_due) {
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
        if lasts && key.interpolates_itself() && axis.is_some() {
            let (from, to) = key.ends(context.read(&key.place)?, None, context)?;
            return Ok(Way { from, to, between: Between::Function });
        }
        let start = match stretch.previous.filter(|_| lasts) {
            Some((index, time)) => self.sample(index, time, &[], context)?,
            None => self.before(stretch, false, context)?,
        };
        let (mut from, mut to) = key.ends(start, axis, context)?;
        let deferred = key.value.opaque::<Deferred>();
        if deferred.is_some() {
            from = self.fitted(from, context)?;
            to = self.fitted(to, context)?;
        }
        let between = match (deferred, &key.curve) {
            _ if !lasts => Between::Nothing,
            (_, Value::Easing(easing)) if **easing == Easing::Discrete => Between::Nothing,
            (Some(Deferred::Along(course)), _) => Between::Along(Box::new(course.clone())),
            (Some(Deferred::Heading(course)), _) => Between::Heading(Box::new(course.clone())),
            _ if key.interpolates_itself() => Between::Function,
            _ => Between::Blend(Blend::new(&from, &to, self.declared, context)?),
        };
        Ok(Way { from, to, between })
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
        self.start.get().cloned().unwrap_or_default()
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
            Kind::Key { key, axis, arrives, way } => match way.get() {
                None => self.before(stretch, false, context),
                Some(way) if time >= *arrives => Ok(half(way.to.clone(), *axis)),
                Some(way) => {
                    let fraction = (time - stretch.begin).ratio(*arrives - stretch.begin);
                    self.tweened(key, way, fraction, context)
                        .map(|value| half(value, *axis))
                        .at(key.span)
                }
            },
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
            Between::Along(course) => Value::Point(course.point(eased(key, fraction, context)?)),
            Between::Heading(course) => {
                Value::Number(course.heading(eased(key, fraction, context)?))
            }
            Between::Function => {
                let ends = Value::sequence(vec![way.from.clone(), way.to.clone()]);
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
        let Some(declared) = self.declared else { return Ok(value) };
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
fn half(value: Value, axis: Option<Axis>) -> Value {
    match axis {
        Some(axis) => axis.of(&value),
        None => value,
    }
}

#[inline]
fn eased(key: &Key, fraction: f64, context: &mut dyn Context) -> Fallible<f64> {
    if let Value::Easing(easing) = &key.curve {
        return Ok(easing.at(fraction));
    }
    match context.call_pure(&key.curve, &[Value::Number(fraction)], key.span)? {
        Value::Number(progress) if progress.is_finite() => Ok(progress),
        other => {
            let given =
                if other.number().is_some() { other.printed(context)? } else { other.described() };
            Err(Diagnostic::error(format!(
                "an interpolator must give a finite Number, and this one gave {given}"
            )))
        }
    }
}
