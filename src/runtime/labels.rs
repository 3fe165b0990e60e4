//! The key frames and the scenes of a run, in clock time.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Session;
use super::control::playhead_of;
use super::playhead::Playhead;
use crate::base::diagnostic::{Diagnostic, Fallible, listed};
use crate::base::suggestions;
use crate::base::time::Time;
use crate::timeline::Mark;

impl Session {
    /// The key frames of `main`, and of the other timelines that are playing, in clock time.
    pub fn marks(&self) -> Vec<Mark> {
        let mut marks = self.every_mark();
        marks.dedup_by(|next, kept| {
            next.time == kept.time && (next.label.is_none() || next.label == kept.label)
        });
        marks
    }

    /// The scenes, and then the key frames that have a label.
    pub(super) fn labels(&self) -> Vec<(String, Time)> {
        let scenes = self.interpreter.scene.film.starts();
        let marks = self.every_mark().into_iter().filter_map(|mark| Some((mark.label?, mark.time)));
        scenes.into_iter().chain(marks).collect()
    }

    /// The time of a scene, or else of the first key frame with this label.
    pub fn time_of_label(&self, name: &str) -> Fallible<Time> {
        let labels = self.labels();
        if let Some((_, time)) = labels.iter().find(|(label, _)| label == name) {
            return Ok(*time);
        }
        let mut seen = FxHashSet::default();
        let known: Vec<&str> =
            labels.iter().map(|(label, _)| &**label).filter(|it| seen.insert(*it)).collect();
        let help = match known.is_empty() {
            true => "a time is such as `1.5s`; `scene name { … }` and `at (2s) as name { … }` make labels".into(),
            false => format!("its labels are {}", listed(known.iter().copied().take(20), "and")),
        };
        let error =
            Diagnostic::error(format!("the script has no scene or label `{name}`")).help(help);
        Err(suggestions::suggest(error, name, known))
    }

    fn every_mark(&self) -> Vec<Mark> {
        let main = playhead_of(&self.interpreter.main);
        let mut marks = Vec::new();
        // Those of `main` are places in the film, whatever has been done to its playhead.
        if let Some(main) = &main {
            marks.extend(main.marks_at(|time| time.divided_by(main.plan.rate)));
        }
        let is_other = |it: &&Rc<Playhead>| main.as_ref().is_none_or(|main| !Rc::ptr_eq(main, it));
        for other in self.clock.moving.borrow().values().filter(is_other) {
            marks.extend(other.marks_at(|time| other.passes(time)));
        }
        marks.sort_by_key(|mark| (mark.time, mark.label.is_none()));
        marks
    }
}

impl Playhead {
    fn marks_at(&self, when: impl Fn(Time) -> Option<Time>) -> impl Iterator<Item = Mark> {
        let marks = self.flat.marks.iter().cloned();
        marks.filter_map(move |mark| Some(Mark { time: when(mark.time)?, ..mark }))
    }

    /// The clock time at which it is at a place, going as it does now.
    fn passes(&self, place: Time) -> Option<Time> {
        let state = self.state.get();
        let (since, from) = state.anchor;
        let way = if state.forward { place - from } else { from - place };
        since.checked_add(way.divided_by(state.rate)?).filter(|time| *time >= Time::ZERO)
    }
}
