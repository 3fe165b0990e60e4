//! The sounds and speeches of a flat timeline, and those that are on during some stretch of time.

use std::ops::Range;
use std::rc::Rc;

use super::Repeat;
use crate::base::source::Span;
use crate::base::time::Time;
use crate::value::Store;

/// Something that is on for a while, and has no target. So any number may be on at once.
pub struct Play {
    pub what: Played,
    /// Where in its file it starts.
    pub from: Time,
    pub length: Time,
    pub span: Span,
}

pub enum Played {
    /// A Sound or a Video, with its `src` at the time.
    Sound(Rc<Store>, Rc<str>),
    Speech(Rc<str>),
}

/// Those of one cycle.
#[derive(Default)]
pub struct Plays {
    entries: Vec<(Range<Time>, Entry)>,
    /// Once they are sorted: the latest end up to each.
    reach: Vec<Time>,
}

enum Entry {
    /// With its rate.
    Once(Rc<Play>, f64),
    Loop(Repeat, Plays),
}

/// A part of a play, in the asker's time.
pub struct Excerpt {
    pub play: Rc<Play>,
    pub times: Range<Time>,
    /// When the start of its file would be on.
    pub zero: Time,
    /// Negative if it goes backward.
    pub rate: f64,
}

/// A timeline's time `t` is the asker's `origin + t / rate`.
#[derive(Clone, Copy)]
pub struct TimeMap {
    pub origin: Time,
    pub rate: f64,
}

pub struct Excerpts {
    pub found: Vec<Excerpt>,
    /// How many more cycles and plays may be looked at.
    pub allowance: usize,
}

impl TimeMap {
    pub const SAME: TimeMap = TimeMap { origin: Time::ZERO, rate: 1.0 };

    fn at(self, time: Time) -> Time {
        self.origin + time.divided_by(self.rate).unwrap_or(Time::NEVER)
    }
}

/// With its times, and those of the cycles after the first.
type FirstPlay<'a> = (Range<Time>, &'a Rc<Play>, Option<Range<Time>>);

impl Plays {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn add(&mut self, times: Range<Time>, play: Rc<Play>, rate: f64) {
        self.entries.push((times, Entry::Once(play, rate)));
    }

    pub(super) fn add_loop(&mut self, repeat: Repeat, inner: Plays) {
        if !inner.is_empty() {
            self.entries.push((repeat.begin..repeat.end, Entry::Loop(repeat, inner.sorted())));
        }
    }

    /// Those from the index `first` on.
    pub(super) fn cut(&mut self, first: usize, end: Time) {
        self.entries[first..].iter_mut().for_each(|(times, _)| times.end = times.end.min(end));
    }

    pub(super) fn sorted(mut self) -> Plays {
        self.entries.retain(|(times, _)| !times.is_empty());
        self.entries.sort_by_key(|(times, _)| times.start);
        let ends = self.entries.iter().scan(Time::ZERO, |latest, (times, _)| {
            *latest = times.end.max(*latest);
            Some(*latest)
        });
        Plays { reach: ends.collect(), ..self }
    }

    /// Each that is outside any loop, and each loop's own, with its times in the first cycle.
    pub fn first_plays(&self) -> Vec<FirstPlay<'_>> {
        let mut all = Vec::new();
        for (times, entry) in &self.entries {
            match entry {
                Entry::Once(play, _) => all.push((times.clone(), play, None)),
                Entry::Loop(repeat, inner) => {
                    let placed = |time: Time| (repeat.begin + time).min(times.end);
                    let rest = Some(placed(repeat.period)..times.end).filter(|it| !it.is_empty());
                    all.extend(inner.first_plays().into_iter().map(|(own, play, _)| {
                        (placed(own.start)..placed(own.end), play, rest.clone())
                    }));
                }
            }
        }
        all
    }

    /// `window` is counted through all the cycles of `repeat`.
    pub fn during(&self, repeat: Repeat, window: Range<Time>, map: TimeMap, out: &mut Excerpts) {
        let (mut time, end) = (window.start.max(repeat.begin), window.end.min(repeat.end));
        while time < end && out.allowance > 0 {
            out.allowance -= 1;
            let (cycle, run) = repeat.split(time, false);
            let begins = time - run;
            let next = (begins + repeat.period.max(Time::FLICK)).min(end);
            let ends = [run, next - begins].map(|run| repeat.mirror(cycle, run));
            let inner = match repeat.is_mirrored(cycle) {
                true => TimeMap { origin: map.at(begins + repeat.period), rate: -map.rate },
                false => TimeMap { origin: map.at(begins), ..map },
            };
            self.in_cycle(ends[0].min(ends[1])..ends[0].max(ends[1]), inner, out);
            time = next;
        }
    }

    fn in_cycle(&self, window: Range<Time>, map: TimeMap, out: &mut Excerpts) {
        let first = self.reach.partition_point(|end| *end <= window.start);
        let begun = self.entries[first..].iter().take_while(|(times, _)| times.start < window.end);
        for (times, entry) in begun.filter(|(times, _)| times.end > window.start) {
            let shared = times.start.max(window.start)..times.end.min(window.end);
            match entry {
                _ if out.allowance == 0 => return,
                Entry::Loop(repeat, inner) => {
                    crate::base::limits::with_stack(|| inner.during(*repeat, shared, map, out))
                }
                Entry::Once(play, rate) => {
                    let [start, end] = [shared.start, shared.end].map(|time| map.at(time));
                    let lead = play.from.divided_by(*rate).unwrap_or_default();
                    out.allowance -= 1;
                    out.found.push(Excerpt {
                        play: play.clone(),
                        times: start.min(end)..start.max(end),
                        zero: map.at(times.start - lead),
                        rate: rate * map.rate,
                    });
                }
            }
        }
    }
}
