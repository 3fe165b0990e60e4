//! A path that keeps the pace at which it was made.

use kurbo::Point;

use super::arc_length::degrees;
use super::unwrapped;
use crate::base::interpolation::{mix, unit};

#[derive(Clone, Debug, Default)]
pub struct Recording {
    min_distance: f64,
    /// In order of time: the kept samples, and the last of each run of dropped ones.
    samples: Vec<Sample>,
    last_kept: Point,
    ends_dropped: bool,
    /// The first sample that has a heading of its own.
    first_move: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
struct Sample {
    seconds: f64,
    point: Point,
    /// On the way to this sample, in degrees, counting the whole turns made so far.
    heading: f64,
}

impl Recording {
    /// Samples nearer than `min_distance` to the last kept one will be dropped as jitter.
    pub fn new(min_distance: f64) -> Recording {
        Recording { min_distance, ..Recording::default() }
    }

    /// `seconds` must not be before the last sample's.
    pub fn add(&mut self, seconds: f64, point: Point) {
        let Some(&Sample { heading, .. }) = self.samples.last() else {
            self.last_kept = point;
            return self.samples.push(Sample { seconds, point, heading: 0.0 });
        };
        let mut sample = Sample { seconds, point, heading };
        let step = point - self.last_kept;
        let dropped = step.length() < self.min_distance;
        if dropped && self.ends_dropped {
            self.samples.pop();
        } else if !dropped && step.length() > 0.0 {
            let near = if self.first_move.is_some() { heading } else { degrees(step) };
            sample.heading = unwrapped(degrees(step), near);
            self.first_move.get_or_insert(self.samples.len());
            self.last_kept = point;
        }
        self.ends_dropped = dropped;
        self.samples.push(sample);
    }

    pub fn last_seconds(&self) -> Option<f64> {
        self.samples.last().map(|sample| sample.seconds)
    }

    /// From the first sample to the last.
    pub fn seconds(&self) -> f64 {
        self.last_seconds().map_or(0.0, |last| last - self.samples[0].seconds)
    }

    pub fn points(&self) -> impl Iterator<Item = Point> {
        self.samples.iter().map(|sample| sample.point)
    }

    /// By fraction of the recorded time.
    pub fn point_at(&self, fraction: f64) -> Point {
        let Some((next, seconds)) = self.next_sample(fraction) else { return Point::ZERO };
        let from = self.samples[next.saturating_sub(1)];
        let to = self.samples[next];
        if seconds >= to.seconds {
            return to.point;
        }
        let share = (seconds - from.seconds) / (to.seconds - from.seconds);
        Point::new(mix(from.point.x, to.point.x, share), mix(from.point.y, to.point.y, share))
    }

    /// A rest keeps the heading that it arrived with, and a rest at the start faces the first move.
    pub fn heading_at(&self, fraction: f64) -> f64 {
        match (self.next_sample(fraction), self.first_move) {
            (Some((next, _)), Some(first_move)) => self.samples[next.max(first_move)].heading,
            _ => 0.0,
        }
    }

    /// The sample being approached at `fraction`, and the time then.
    fn next_sample(&self, fraction: f64) -> Option<(usize, f64)> {
        let seconds = mix(self.samples.first()?.seconds, self.last_seconds()?, unit(fraction));
        let next = self.samples.partition_point(|sample| sample.seconds <= seconds);
        Some((next.min(self.samples.len() - 1), seconds))
    }
}
