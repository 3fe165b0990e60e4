//! Flattens a plan into a flat timeline. Includes that play once are inlined; repeating ones stay loops.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cues::Cues;
use super::exits::{Exits, Restore, exit_before};
use super::lane::Lane;
use super::objects::includes_itself;
use super::plays::Plays;
use super::track::{Kind, Stretch};
use super::{Body, Deferred, Item, Key, Plan, Readings, Repeat, Track, Trigger};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::limits;
use crate::base::memory::Meter;
use crate::base::source::Span;
use crate::base::time::Time;
use crate::value::{Axis, Context, Place, PlaceId, Recheck, Value};

pub struct FlatTimeline {
    pub repeat: Repeat,
    pub tracks: Vec<Track>,
    /// What must be done as the playhead first reaches each time, in order.
    pub steps: Vec<(Time, Step)>,
    /// The targets and the readings that steps name.
    pub restored: Vec<Place>,
    pub readings: Vec<Readings>,
    pub cues: Rc<Cues>,
    pub plays: Plays,
    pub marks: Vec<Mark>,
    /// Each stretch that begins while another covers its target, with that other one.
    pub overlaps: Vec<(Span, Span)>,
    /// The loops that make its cycle endless, and when the last of all else is over.
    pub endless_loops: Vec<Repeat>,
    pub steady_from: Time,
}

/// Each has an index: of a track, or in `restored` or `readings`.
#[derive(Clone, Copy)]
pub enum Step {
    Take(usize),
    /// Undoes an exit of another timeline.
    Restore(usize),
    Settle(usize),
    /// Of one half of a Point, which must not show before the other has been read.
    SettleHalf(usize),
    RecheckAtBegin(usize),
    RecheckAtArrival(usize),
}

/// The order of steps at one time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Take,
    Restore,
    Settle { lasts: bool, listed: u32 },
    Recheck,
}

/// A key frame, as a player shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub time: Time,
    pub label: Option<String>,
}

impl FlatTimeline {
    pub fn new(plan: &Plan, context: &mut dyn Context) -> Fallible<FlatTimeline> {
        let mut builder = Builder::default();
        builder.open.extend(plan.origin);
        builder
            .body(&plan.body, &Mapping::default(), plan.cut())
            .map_err(|error| error.at(plan.span))?;
        builder.restore_after_exits(0, 0);
        let Builder { drafts, mut cues, plays, marks, mut overlaps, loops, exits, .. } = builder;
        let mut tracks = Vec::with_capacity(drafts.len());
        let mut steps = Vec::with_capacity(drafts.len());
        let mut readings = Vec::new();
        for Draft { place, mut stretches, outermost } in drafts {
            let lane = Lane::sweep(&mut stretches, outermost, &mut overlaps);
            let Some((track, waits)) = Track::new(place, stretches, lane, &exits) else { continue };
            let index = tracks.len();
            steps.push(((track.begin, Turn::Take), Step::Take(index)));
            steps.extend(waits.into_iter().map(|((time, lasts, listed), axis)| {
                let step = if axis == Some(Axis::X) { Step::SettleHalf } else { Step::Settle };
                ((time, Turn::Settle { lasts, listed }), step(index))
            }));
            for (times, own) in track.readings() {
                steps.push(((times.start, Turn::Recheck), Step::RecheckAtBegin(readings.len())));
                steps.push(((times.end, Turn::Recheck), Step::RecheckAtArrival(readings.len())));
                context.recheck(&*own.0, Recheck::Scheduled);
                readings.push(own.clone());
            }
            tracks.push(track);
        }
        let restores = exits.restores.iter().enumerate();
        steps.extend(restores.map(|(index, it)| ((it.time, Turn::Restore), Step::Restore(index))));
        steps.sort_by_key(|(rank, _)| *rank);
        check_wholes_and_parts(&tracks, context)?;
        cues.direct.sort_by_key(|cue| (cue.0, cue.1));
        let last_changes = loops.iter().map(|repeat| repeat.end.finite().unwrap_or(repeat.begin));
        let period = plan.body.cycle;
        let auto_reverse = plan.auto_reverse;
        Ok(FlatTimeline {
            repeat: Repeat {
                id: Repeat::OUTERMOST,
                begin: Time::ZERO,
                period,
                end: plan.length,
                auto_reverse,
            },
            tracks,
            steps: steps.into_iter().map(|((time, _), step)| (time, step)).collect(),
            restored: exits.restores.into_iter().map(|restore| restore.place).collect(),
            readings,
            cues: Rc::new(cues),
            plays: plays.sorted(),
            steady_from: last_changes
                .chain(marks.iter().map(|mark| mark.time))
                .max()
                .unwrap_or_default(),
            marks,
            overlaps,
            endless_loops: loops.into_iter().filter(|repeat| repeat.end.is_never()).collect(),
        })
    }
}

/// From a time in an included timeline to the time in the cycle being built. Each level with a
/// rate rounds by itself, so that what meets within a level still meets.
#[derive(Clone, Default)]
struct Mapping {
    shift: Time,
    scaled: Option<Rc<(f64, Mapping)>>,
}

impl Mapping {
    fn at(&self, time: Time) -> Time {
        let mut level = self;
        let mut time = time + self.shift;
        while let Some((rate, outer)) = level.scaled.as_deref() {
            time = time.finite().and_then(|time| time.divided_by(*rate)).unwrap_or(Time::NEVER)
                + outer.shift;
            level = outer;
        }
        time
    }

    fn including(&self, time: Time, rate: f64) -> Mapping {
        let shifted = Mapping { shift: self.shift + time, scaled: self.scaled.clone() };
        if rate == 1.0 {
            shifted
        } else {
            Mapping { shift: Time::ZERO, scaled: Some(Rc::new((rate, shifted))) }
        }
    }

    fn rates(&self) -> impl Iterator<Item = f64> {
        std::iter::successors(self.scaled.as_deref(), |(_, outer)| outer.scaled.as_deref())
            .map(|(rate, _)| *rate)
    }
}

struct Draft {
    place: Place,
    stretches: Vec<Stretch>,
    /// The stretches that are not inside a finished loop, in listed order.
    outermost: Vec<u32>,
}

impl Draft {
    fn add(&mut self, times: Range<Time>, listed: u32, kind: Kind) -> u32 {
        let index = self.stretches.len() as u32;
        self.outermost.push(index);
        self.stretches.push(Stretch {
            begin: times.start,
            end: times.end,
            listed,
            before: None,
            previous: None,
            inside: None,
            is_cut_off: false,
            kind,
        });
        index
    }

    /// Where those that were listed from `first` on begin in `outermost`.
    fn since(&self, first: u32) -> usize {
        self.outermost.partition_point(|&index| self.stretches[index as usize].listed < first)
    }
}

#[derive(Default)]
struct Builder {
    drafts: Vec<Draft>,
    by_place: FxHashMap<PlaceId, u32>,
    /// The draft of each outermost stretch, in listed order.
    touched: Vec<u32>,
    listed: u32,
    cues: Cues,
    plays: Plays,
    marks: Vec<Mark>,
    loops: Vec<Repeat>,
    overlaps: Vec<(Span, Span)>,
    exits: Exits,
    /// When the first cycle of the innermost loop begins.
    origin: Time,
    /// The timelines being flattened.
    open: FxHashSet<u64>,
    loop_depth: usize,
    work: u64,
    memory: Meter,
}

/// How far each list of the builder had come.
#[derive(Clone, Copy)]
struct Progress {
    listed: u32,
    touched: usize,
    direct_cues: usize,
    looped_cues: usize,
    plays: usize,
    marks: usize,
    loops: usize,
    restores: usize,
}

impl Builder {
    fn progress(&self) -> Progress {
        Progress {
            listed: self.listed + 1,
            touched: self.touched.len(),
            direct_cues: self.cues.direct.len(),
            looped_cues: self.cues.loops.len(),
            plays: self.plays.len(),
            marks: self.marks.len(),
            loops: self.loops.len(),
            restores: self.exits.restores.len(),
        }
    }

    fn next_listed(&mut self) -> u32 {
        self.listed += 1;
        self.listed
    }

    /// Looking back over nested timelines at every level could take for ever.
    fn count_work(&mut self, amount: usize) -> Fallible<()> {
        self.work += amount as u64;
        if self.work <= 10 * limits::TIMELINE_KEYS {
            return Ok(());
        }
        Err(Diagnostic::error("this timeline's nesting is too deep for its size")
            .help("build a long timeline in one `sequence { for (…) … }`"))
    }

    fn body(&mut self, body: &Body, mapping: &Mapping, cut: Option<Time>) -> Fallible<()> {
        let before = self.progress();
        let mut tweened = Vec::new();
        for (time, item) in &body.entries {
            // The most that an item takes is a stretch for each half of a Point.
            self.memory.take(2 * size_of::<Stretch>())?;
            match item {
                Item::Key(key) => {
                    self.key(key, mapping.at(*time), mapping.at(Time::ZERO), &mut tweened)
                }
                Item::Trigger(trigger) => self.trigger(trigger, mapping.at(*time)),
                Item::Include(plan) => limits::with_stack(|| self.include(plan, *time, mapping))?,
                Item::Play(play) => {
                    let times = mapping.at(*time)..mapping.at(*time + play.length);
                    self.plays.add(times, play.clone(), mapping.rates().product());
                }
                Item::Mark(label) => {
                    self.marks.push(Mark {
                        time: mapping.at(*time),
                        label: label.as_deref().map(String::from),
                    });
                }
            }
        }
        tweened.sort_unstable();
        for own in tweened.chunk_by(|a, b| a.0 == b.0) {
            self.link_to_previous_keys(own, before.listed)?;
        }
        cut.map_or(Ok(()), |cut| self.cut(before, mapping.at(cut)))
    }

    fn key(&mut self, key: &Rc<Key>, time: Time, start: Time, tweened: &mut Vec<(u32, u32)>) {
        let deferred = key.value.opaque::<Deferred>();
        if let Some(Deferred::Exit { node, .. }) = deferred {
            self.exits.note(*node, self.origin + start, self.listed);
        }
        for (place, axis) in key.place.parts() {
            if matches!(deferred, Some(Deferred::Restore)) {
                let listed = self.next_listed();
                self.exits.restores.push(Restore { time, listed, key: key.clone(), place, axis });
                continue;
            }
            let draft = *self.by_place.entry(place.id()).or_insert_with(|| {
                self.drafts.push(Draft {
                    place,
                    stretches: Vec::with_capacity(1),
                    outermost: Vec::new(),
                });
                self.drafts.len() as u32 - 1
            });
            let kind = Kind::Key { key: key.clone(), axis, arrives: time, way: OnceCell::new() };
            let index =
                self.stretch(draft, if key.curve.is_null() { time } else { start }, time, kind);
            if !key.curve.is_null() {
                tweened.push((draft, index));
            }
        }
    }

    fn stretch(&mut self, draft: u32, begin: Time, end: Time, kind: Kind) -> u32 {
        let listed = self.next_listed();
        self.touched.push(draft);
        self.drafts[draft as usize].add(begin..end, listed, kind)
    }

    /// Makes keys of the restores from `first` on that follow an exit listed from `first_listed` on.
    fn restore_after_exits(&mut self, first: usize, first_listed: u32) {
        if self.exits.are_none() {
            return;
        }
        let mut sweeps: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
        retain_from(&mut self.exits.restores, first, |restore| {
            let Some(&index) = self.by_place.get(&restore.place.id()) else { return true };
            let draft = &mut self.drafts[index as usize];
            let sorted = sweeps.entry(index).or_insert_with(|| {
                let mut members = draft.outermost[draft.since(first_listed)..].to_vec();
                members.sort_unstable_by_key(|&member| draft.stretches[member as usize].rank());
                members
            });
            let Some(exit) = exit_before(&draft.stretches, sorted, restore) else { return true };
            let time = restore.time;
            let exit = &mut draft.stretches[exit as usize];
            exit.end = exit.end.min(time);
            let (key, axis) = (restore.key.clone(), restore.axis);
            draft.add(
                time..time,
                restore.listed,
                Kind::Key { key, axis, arrives: time, way: OnceCell::new() },
            );
            false
        });
    }

    fn trigger(&mut self, trigger: &Rc<Trigger>, time: Time) {
        let listed = self.next_listed();
        self.cues.direct.push((time, listed, trigger.clone()));
    }

    /// `own` is the tweens that one body has for one target, sorted.
    fn link_to_previous_keys(&mut self, own: &[(u32, u32)], first_listed: u32) -> Fallible<()> {
        let draft = &mut self.drafts[own[0].0 as usize];
        let mut by_end = draft.outermost[draft.since(first_listed)..].to_vec();
        by_end.sort_by_key(|&index| draft.stretches[index as usize].end);
        for pair in by_end.windows(2).filter(|pair| own.binary_search(&(own[0].0, pair[1])).is_ok())
        {
            let time = draft.stretches[pair[0] as usize].end;
            let tween = &mut draft.stretches[pair[1] as usize];
            tween.begin = time;
            tween.previous = Some((pair[0], time));
        }
        self.count_work(by_end.len())
    }

    fn include(&mut self, plan: &Plan, time: Time, outer: &Mapping) -> Fallible<()> {
        if plan.origin.is_some_and(|origin| !self.open.insert(origin)) {
            return Err(includes_itself(plan.span));
        }
        let mapping = outer.including(time, plan.rate);
        let cycle = plan.body.cycle;
        if plan.rate != 1.0 && mapping.rates().count() > limits::NESTING {
            return Err(too_deep("a rate", plan.span));
        }
        if plan.count <= 1.0 || cycle.is_never() {
            self.body(&plan.body, &mapping, plan.cut())?;
        } else {
            self.repeating(plan, &mapping)?;
        }
        if let (Some(last), Some(total)) = (&plan.on_finished, plan.total.finite()) {
            self.trigger(last, outer.at(time + total));
        }
        plan.origin.map(|origin| self.open.remove(&origin));
        Ok(())
    }

    fn repeating(&mut self, plan: &Plan, mapping: &Mapping) -> Fallible<()> {
        if self.loop_depth >= limits::NESTING {
            return Err(too_deep("repeats", plan.span));
        }
        // Rounded down, so that the last cycle is over when what follows begins.
        let cycle = plan.body.cycle;
        let rate = mapping.rates().product::<f64>();
        let period =
            if rate == 1.0 { cycle } else { Time(((cycle.0 as f64 / rate + 1e-4) as i64).max(1)) };
        let begin = mapping.at(Time::ZERO);
        let end =
            (begin + period.times(plan.count).unwrap_or(Time::NEVER)).min(mapping.at(plan.length));
        let repeat =
            Repeat { id: self.next_listed(), begin, period, end, auto_reverse: plan.auto_reverse };

        let outer_cues = std::mem::take(&mut self.cues);
        let outer_plays = std::mem::take(&mut self.plays);
        let before = self.progress();
        let before = Progress { direct_cues: 0, looped_cues: 0, ..before };
        self.loop_depth += 1;
        let within = Mapping::default().including(Time::ZERO, cycle.ratio(period));
        let outer_origin = self.origin;
        self.origin = outer_origin + begin;
        self.body(&plan.body, &within, plan.cut())?;
        self.origin = outer_origin;
        self.loop_depth -= 1;
        self.restore_after_exits(before.restores, before.listed);
        // The others undo what came before the loop, in its first cycle.
        self.exits.restores[before.restores..].iter_mut().for_each(|it| it.time = begin + it.time);

        self.loops.truncate(before.loops);
        self.loops.push(repeat);
        self.marks.truncate(before.marks);
        let mut cues = std::mem::replace(&mut self.cues, outer_cues);
        if !cues.is_empty() {
            cues.direct.sort_by_key(|cue| (cue.0, cue.1));
            self.cues.loops.push((repeat, repeat.id, Rc::new(cues)));
        }
        let plays = std::mem::replace(&mut self.plays, outer_plays);
        self.plays.add_loop(repeat, plays);
        let drafts = self.drafts_touched_since(before)?;
        self.touched.truncate(before.touched);
        for index in drafts {
            let draft = &mut self.drafts[index as usize];
            let members = draft.outermost.split_off(draft.since(before.listed));
            let outer = draft.stretches.len();
            members
                .iter()
                .for_each(|&member| draft.stretches[member as usize].inside = Some(outer as u32));
            let has_exit =
                members.iter().any(|&member| match &draft.stretches[member as usize].kind {
                    Kind::Key { key, .. } => key.is_exit(),
                    Kind::Loop { has_exit, .. } => *has_exit,
                });
            let lane = Lane::sweep(&mut draft.stretches, members, &mut self.overlaps);
            if let Some((first_write, _)) = lane.first() {
                self.stretch(
                    index,
                    (begin + first_write).min(end),
                    end,
                    Kind::Loop { repeat, lane, span: plan.span, has_exit },
                );
            }
        }
        Ok(())
    }

    fn drafts_touched_since(&mut self, before: Progress) -> Fallible<Vec<u32>> {
        let mut drafts = self.touched[before.touched..].to_vec();
        self.count_work(drafts.len())?;
        drafts.sort_unstable();
        drafts.dedup();
        Ok(drafts)
    }

    /// Cuts off, at `end`, all that was added since `before`.
    fn cut(&mut self, before: Progress, end: Time) -> Fallible<()> {
        for index in self.drafts_touched_since(before)? {
            let draft = &mut self.drafts[index as usize];
            let since = draft.since(before.listed);
            retain_from(&mut draft.outermost, since, |index| {
                let stretch = &mut draft.stretches[*index as usize];
                stretch.is_cut_off = stretch.begin >= end && stretch.end > end;
                stretch.end = stretch.end.min(end);
                if let Kind::Loop { repeat, .. } = &mut stretch.kind {
                    repeat.end = stretch.end;
                }
                !stretch.is_cut_off
            });
        }
        let shorten = |repeat: &mut Repeat| {
            repeat.end = repeat.end.min(end);
            repeat.begin <= end
        };
        retain_from(&mut self.cues.direct, before.direct_cues, |cue| cue.0 <= end);
        retain_from(&mut self.cues.loops, before.looped_cues, |(repeat, ..)| shorten(repeat));
        retain_from(&mut self.loops, before.loops, shorten);
        retain_from(&mut self.exits.restores, before.restores, |restore| restore.time <= end);
        self.plays.cut(before.plays, end);
        retain_from(&mut self.marks, before.marks, |mark| mark.time <= end);
        Ok(())
    }
}

fn retain_from<T>(list: &mut Vec<T>, first: usize, mut keep: impl FnMut(&mut T) -> bool) {
    list.extract_if(first.., |item| !keep(item)).for_each(drop);
}

fn too_deep(what: &str, span: Span) -> Diagnostic {
    let limit = limits::NESTING;
    Diagnostic::error(format!("the nesting of timelines with {what} is over the limit of {limit}"))
        .at(span)
}

fn check_wholes_and_parts(tracks: &[Track], context: &mut dyn Context) -> Fallible<()> {
    let mut wholes = FxHashMap::default();
    for track in tracks {
        let mut pending = vec![track.place.content().resolved(context)?];
        while let Some(value) = pending.pop() {
            if let Value::Sequence(store) | Value::Record(store) = &value
                && wholes.insert(store.serial, track.span).is_none()
            {
                pending.extend(
                    store.slots.borrow().iter().filter(|part| part.store().is_some()).cloned(),
                );
            }
        }
    }
    match tracks.iter().find_map(|part| Some((part, wholes.get(&part.place.store.serial)?))) {
        None => Ok(()),
        Some((part, whole)) => {
            Err(Diagnostic::error("one timeline animates both a whole and a part of it")
                .at(part.span)
                .label("the part")
                .related(*whole, "the whole")
                .help("animate the parts, one by one, or only the whole"))
        }
    }
}
