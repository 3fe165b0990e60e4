//! All the stretches of a run in clock time, by scene and node, for the player's timeline.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::naming::{Drawn, Naming, NodeKey};
use super::playhead::Playhead;
use super::{Replay, RunConfig, Session};
use crate::base::diagnostic::Fallible;
use crate::base::source::{Sources, Span};
use crate::base::time::Time;
use crate::scene::Uses;
use crate::scene::attributes::SHOWN;
use crate::timeline::{Deferred, Key, Played, Track};
use crate::value::{Holds, Place, Store};

#[derive(Default)]
pub struct Schedule {
    pub sections: Vec<Section>,
    pub sources: Sources,
    pub uses: Uses,
}

/// A scene, or what comes before the first.
pub struct Section {
    pub name: Option<String>,
    pub start: Time,
    pub lanes: Vec<Lane>,
}

pub struct Lane {
    pub name: String,
    pub node: Option<NodeKey>,
    /// In the order in which they begin.
    pub bars: Vec<Bar>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bar {
    pub times: Range<Time>,
    /// What it animates, or the library's function that does.
    pub label: String,
    pub span: Span,
    /// Whether it stands for all the cycles after the first.
    pub repeats: bool,
    /// Whether its whole timeline has a `rate`.
    pub has_rate: bool,
    pub is_in_library: bool,
}

/// A busy scene is shown as far as this gets.
const MOST_TRIGGERS: u64 = 20_000;

impl Schedule {
    /// Plays a copy of the run, as far as it goes, so that what triggers and input start is there too.
    pub fn of(config: &RunConfig) -> Schedule {
        let mut probe = Replay::new(config.clone(), None);
        probe.session.clock.start_log.replace(Some(Vec::new()));
        if probe.seek(config.submissions.last().map_or(Time::ZERO, |last| last.time)).is_ok() {
            drop(probe.session.play_out());
        }
        probe.session.schedule()
    }
}

impl Session {
    /// The triggers of endless timelines may start others, once all else is at rest.
    fn play_out(&mut self) -> Fallible<()> {
        self.settle(MOST_TRIGGERS)?;
        let end = self.stated_duration()?.unwrap_or(Time::NEVER);
        for _ in 0..MOST_TRIGGERS {
            match self.next_event() {
                Some(due) if due < end && self.actions_run() < MOST_TRIGGERS => {
                    self.advance_to(due)?
                }
                _ => break,
            }
        }
        Ok(())
    }

    fn schedule(&mut self) -> Schedule {
        let naming = self.naming();
        let sources = self.sources();
        let scenes = self
            .interpreter
            .scene
            .film
            .starts()
            .into_iter()
            .map(|(name, start)| (Some(name), start));
        let section = |(name, start)| Section { name, start, lanes: Vec::new() };
        let mut sections: Vec<Section> =
            [(None, Time::ZERO)].into_iter().chain(scenes).map(section).collect();
        let mut places: FxHashMap<(usize, u64), usize> = FxHashMap::default();
        let starts = self.clock.start_log.take().unwrap_or_default();
        // Only the Groups of scenes are nodes that no script has made.
        let is_scene = |store: &Store| {
            store.class().is_some_and(|it| it.is_node() && !it.is_piece) && !naming.knows(store)
        };
        let tracks = starts.iter().flat_map(|(_, playhead)| &playhead.flat.tracks);
        let transitions: FxHashSet<Span> =
            tracks.filter(|it| is_scene(&it.place.store)).map(|it| it.span).collect();
        let mut uses = self.interpreter.scene.census().map(|it| it.uses()).unwrap_or_default();
        for (start, playhead) in starts {
            for track in &playhead.flat.tracks {
                let owner = self.owner_of(&track.place.store);
                if is_scene(&owner) && track.place.attr() == Some(SHOWN) {
                    continue;
                }
                // A key that is made once may be included many times.
                let mut counts = FxHashMap::<Span, usize>::default();
                for bar in self.bars_of(&playhead, track, start, &sources) {
                    let count = counts.entry(bar.span).or_default();
                    *count += usize::from(!bar.repeats);
                    uses.keys
                        .entry(bar.span)
                        .and_modify(|site| site.count = site.count.max(*count));
                    let at = section_of(&sections, &bar);
                    let lanes = &mut sections[at].lanes;
                    let is_transition = is_scene(&owner) || transitions.contains(&bar.span);
                    let serial = if is_transition { 0 } else { owner.serial };
                    let place = *places.entry((at, serial)).or_insert_with(|| {
                        lanes.push(match is_transition {
                            true => {
                                Lane { name: "transition".into(), node: None, bars: Vec::new() }
                            }
                            false => self.lane_for(&owner, &bar, &naming, &sources),
                        });
                        lanes.len() - 1
                    });
                    lanes[place].bars.push(bar);
                }
            }
            for (object, bar) in bars_of_plays(&playhead, start) {
                let at = section_of(&sections, &bar);
                let lanes = &mut sections[at].lanes;
                let serial = object.map_or(u64::MAX, |it| it.serial);
                let place = *places.entry((at, serial)).or_insert_with(|| {
                    let name =
                        object.map(|it| naming.path_of(it).map_or("Sound".into(), String::from));
                    lanes.push(Lane {
                        name: name.unwrap_or("speech".into()),
                        node: None,
                        bars: Vec::new(),
                    });
                    lanes.len() - 1
                });
                lanes[place].bars.push(bar);
            }
        }
        for section in &mut sections {
            section.lanes.iter_mut().for_each(|lane| lane.merge_bars(&sources));
            section.lanes.sort_by_key(|lane| lane.bars.first().map(|bar| bar.times.start));
        }
        sections.retain(|section| section.name.is_some() || !section.lanes.is_empty());
        Schedule { sections, sources, uses }
    }

    /// A glyph's keys go in the lane of its Text.
    fn owner_of(&mut self, target: &Rc<Store>) -> Rc<Store> {
        let is_piece = |node: &Store| node.class().is_some_and(|class| class.is_piece);
        let lineage =
            is_piece(target).then(|| self.interpreter.with_scene(|scene| scene.ancestry(target)));
        let host =
            lineage.and_then(|lineage| lineage.ok()?.into_iter().find(|node| !is_piece(node)));
        host.unwrap_or_else(|| target.clone())
    }

    fn lane_for(&self, owner: &Store, first: &Bar, naming: &Naming, sources: &Sources) -> Lane {
        let scene = &self.interpreter.scene;
        let written =
            || sources.text(first.span).split("=>").next().unwrap_or_default().trim().into();
        let name = match owner.class() {
            Some(_) => {
                naming.name_of(owner, scene.census().map_or(0, |it| it.count_at(owner.span())))
            }
            None => naming.path_of(owner).map_or_else(written, String::from),
        };
        Lane { name, node: naming.key_of(owner, &Drawn::default()), bars: Vec::new() }
    }

    fn bars_of(
        &self,
        playhead: &Playhead,
        track: &Track,
        start: Time,
        sources: &Sources,
    ) -> Vec<Bar> {
        let scene = &self.interpreter.scene;
        let on_the_clock = |time: Time| on_the_clock(playhead, start, time);
        let repeat = playhead.flat.repeat;
        let mut stretches = track.stretches();
        let rest = stretches.last().map(|(_, key, _)| (repeat.period..repeat.end, *key, true));
        stretches.extend(rest.filter(|_| repeat.end > repeat.period));
        let bar = |(times, key, repeats): (Range<Time>, &Key, bool)| {
            let is_in_library =
                scene.census().is_some_and(|it| it.key_site(key.span).is_in_library);
            let label = match is_in_library {
                true => sources.text(key.span).split('(').next().unwrap_or_default().into(),
                false => label_of(key),
            };
            let times = on_the_clock(times.start)..on_the_clock(times.end);
            Bar {
                times,
                label,
                span: key.span,
                repeats,
                has_rate: playhead.plan.rate != 1.0,
                is_in_library,
            }
        };
        stretches.into_iter().map(bar).collect()
    }
}

/// Each with its Sound, unless it is a speech. A Video has the bars of its `time`, and a recording those of its speech.
fn bars_of_plays(playhead: &Playhead, start: Time) -> Vec<(Option<&Rc<Store>>, Bar)> {
    let mut bars = Vec::new();
    for (times, play, repeats) in playhead.flat.plays.first_plays() {
        let (object, label) = match &play.what {
            Played::Sound(object, _)
                if object.class().is_some_and(|it| it.is_node()) || object.span() == play.span =>
            {
                continue;
            }
            Played::Sound(object, src) => (Some(object), src),
            Played::Speech(text) => (None, text),
        };
        for (times, repeats) in [(times, false)].into_iter().chain(repeats.map(|it| (it, true))) {
            let [start, end] = [times.start, times.end].map(|it| on_the_clock(playhead, start, it));
            let has_rate = playhead.plan.rate != 1.0;
            let label = label.to_string();
            bars.push((
                object,
                Bar {
                    times: start..end,
                    label,
                    span: play.span,
                    repeats,
                    has_rate,
                    is_in_library: true,
                },
            ));
        }
    }
    bars
}

fn section_of(sections: &[Section], bar: &Bar) -> usize {
    sections.partition_point(|it| it.start <= bar.times.start).saturating_sub(1)
}

fn on_the_clock(playhead: &Playhead, start: Time, time: Time) -> Time {
    let later = time.finite().and_then(|time| time.divided_by(playhead.plan.rate));
    later.and_then(|later| later.checked_add(start)).unwrap_or(Time::NEVER)
}

fn label_of(key: &Key) -> String {
    let Place { store, key: index } = &key.place;
    match (key.place.attr().or(key.place.member()), &store.holds) {
        (Some(attr), _) if attr == SHOWN => {
            let hides = matches!(key.value.opaque(), Some(Deferred::Exit { to, .. }) if to.number() == Some(0.0));
            if hides { "hide" } else { "show" }.into()
        }
        (Some(attr), _) => attr.name.into(),
        (None, Holds::Record(keys)) => keys.borrow().names[*index as usize].to_string(),
        _ => String::new(),
    }
}

impl Lane {
    /// One statement is one bar, however many attributes it animates.
    fn merge_bars(&mut self, sources: &Sources) {
        self.bars.sort_by_key(|bar| (bar.times.start, bar.span));
        self.bars.dedup_by(|next, bar| {
            let is_one_call = bar.is_in_library
                && next.span == bar.span
                && next.label == bar.label
                && next.repeats == bar.repeats
                && next.times.start <= bar.times.end;
            let is_one_statement = || {
                let between = Span { end: next.span.start, ..bar.span };
                next.span.file == bar.span.file
                    && (next.repeats || !sources.text(between).contains(['\n', ';']))
            };
            if !is_one_call
                && (next.times != bar.times || next.is_in_library || !is_one_statement())
            {
                return false;
            }
            bar.times.end = bar.times.end.max(next.times.end);
            if !bar.label.split(", ").any(|known| known == next.label) {
                bar.label = format!("{}, {}", bar.label, next.label);
            }
            true
        });
    }
}
