//! The clock times at which keys fall, for an export that keeps keys as keys.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::Session;
use super::playhead::Playhead;
use crate::base::time::Time;
use crate::motion::easing::Easing;
use crate::timeline::Passage;

/// What has been seen by looking at a session again and again as it plays.
#[derive(Default)]
pub struct KeyTimes {
    /// The ends of tweens, and the times of discrete keys.
    pub instants: BTreeSet<Time>,
    /// From when to when each smooth piece of a tween runs, with the handles of the `SPLINE`s that do.
    pub pieces: BTreeMap<(Time, Time), Vec<[f64; 4]>>,
    pub labels: BTreeSet<(Time, String)>,
    /// For each playhead by start order, and each of its tracks: the ends that were last noted.
    last_seen: BTreeMap<u64, Vec<(Time, Time)>>,
    labelled: FxHashSet<u64>,
}

impl KeyTimes {
    pub fn look_at(&mut self, session: &Session) {
        let moving = session.clock.moving.borrow();
        self.last_seen.retain(|order, _| moving.contains_key(order));
        for (&order, playhead) in moving.iter() {
            if self.labelled.insert(order) {
                self.note_labels(playhead, session.now());
            }
            self.note_keys(order, playhead, session.now());
        }
    }

    fn note_labels(&mut self, playhead: &Playhead, now: Time) {
        let state = playhead.state.get();
        let elapsed = playhead.moment().elapsed;
        let labels = playhead.flat.marks.iter().filter(|_| state.forward).filter_map(|mark| {
            Some((now + (mark.time - elapsed).divided_by(state.rate)?, mark.label.clone()?))
        });
        self.labels.extend(labels);
    }

    fn note_keys(&mut self, order: u64, playhead: &Playhead, now: Time) {
        let state = playhead.state.get();
        let moment = playhead.moment();
        let flat = &playhead.flat;
        let (cycle, run) = flat.repeat.split(moment.elapsed, !moment.wrapped);
        let runs_back = state.forward == flat.repeat.is_mirrored(cycle);
        let mut seen = self.last_seen.remove(&order).unwrap_or_default();
        seen.resize(flat.tracks.len(), (Time::NEVER, Time::NEVER));
        for (track, seen) in flat.tracks.iter().zip(&mut seen) {
            let Some(passage) = track.passage(flat.repeat.mirror(cycle, run)) else { continue };
            let passage = passage.reversed_if(runs_back);
            let (Some(behind), Some(ahead)) =
                (passage.behind.divided_by(state.rate), passage.ahead.divided_by(state.rate))
            else {
                continue;
            };
            let ends = (now - behind, now + ahead);
            // Under a rate, the same key comes out a flick apart from one look to the next.
            let is_near = |a: Time, b: Time| a.0.abs_diff(b.0) <= 8;
            if !(is_near(ends.0, seen.0) && is_near(ends.1, seen.1)) {
                *seen = ends;
                self.note(ends, &passage);
            }
        }
        self.last_seen.insert(order, seen);
    }

    fn note(&mut self, (begin, end): (Time, Time), passage: &Passage) {
        let joints = passage.easing.as_deref().map(Easing::joints).unwrap_or_default();
        let fractions =
            joints.into_iter().map(|at| if passage.is_reversed { 1.0 - at } else { at });
        let mut times: Vec<Time> = fractions
            .filter_map(|fraction| Some(begin + (end - begin).times(fraction)?))
            .chain([begin, end])
            .collect();
        times.sort();
        times.dedup();
        for piece in times.windows(2) {
            let known = self.pieces.entry((piece[0], piece[1])).or_default();
            if let Some(Easing::Spline(handles)) = passage.easing.as_deref() {
                let [x1, y1, x2, y2] = **handles;
                let reversed = [x2, y2, x1, y1].map(|part| 1.0 - part);
                let handles = if passage.is_reversed { reversed } else { **handles };
                if known.len() < 16 && !known.contains(&handles) {
                    known.push(handles);
                }
            }
        }
        self.instants.extend(times);
    }
}
