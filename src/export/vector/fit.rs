//! From the values at many moments to few keys.

use super::curve::{Curve, Key, Numbers, decimals_for, rounded};
use super::easing::{self, Handles, LINEAR, Progress};
use super::moments::{Moment, Moments};
use super::series::{Presence, Series};

/// Within this share of the tolerance, an easing is taken for the very one that the script has.
const EXACT: f64 = 0.004;
/// How many of the tweens that begin at a moment are tried on each property.
const MOST_GUESSES: usize = 24;

#[derive(Clone, Copy)]
pub struct Fitter<'a> {
    pub moments: &'a Moments,
    /// When the values matter.
    pub presence: &'a Presence,
    /// Whether the format lets an easing's handles leave 0..1.
    pub overshoots: bool,
}

struct Sample {
    moment: Moment,
    seconds: f64,
    value: Numbers,
}

/// Where a stretch ends among the samples, and its easing.
type Stretch = (usize, Handles);

/// Samples that change with no jump and no rest.
struct Movement<'a> {
    samples: &'a [Sample],
    fitter: Fitter<'a>,
    tolerance: f64,
}

impl Fitter<'_> {
    /// Keys that keep each of `numbers` within `tolerance` at every moment.
    pub fn fit<T: PartialEq, V: IntoIterator<Item = f64>>(
        self,
        series: &Series<T>,
        tolerance: f64,
        numbers: impl Fn(&T) -> V,
    ) -> Curve {
        let mut keys = Vec::new();
        let decimals = decimals_for(tolerance);
        let key = |sample: &Sample, onward| Key {
            seconds: sample.seconds,
            value: sample.value.iter().map(|part| rounded(*part, decimals)).collect(),
            onward,
        };
        for range in &self.presence.0 {
            let mut samples: Vec<Sample> = Vec::new();
            for (run, value) in series.runs(range.clone()) {
                let value: Numbers = numbers(value).into_iter().collect();
                let ends = [run.start, run.end - 1].into_iter().take(run.len());
                samples.extend(ends.map(|moment| Sample {
                    moment,
                    seconds: self.moments.seconds(moment),
                    value: value.clone(),
                }));
            }
            // The two sides of an instant matter only where they differ.
            samples.dedup_by(|later, earlier| {
                let is_same = self.moments.are_one_instant(earlier.moment, later.moment)
                    && distance(earlier, later) <= EXACT * tolerance;
                if is_same {
                    std::mem::swap(earlier, later);
                }
                is_same
            });
            let mut start = 0;
            for end in 1..=samples.len() {
                if end == samples.len() || self.is_break(&samples, end, tolerance) {
                    let movement =
                        Movement { samples: &samples[start..end], fitter: self, tolerance };
                    let mut from = 0;
                    for (to, handles) in movement.stretches() {
                        keys.push(key(&movement.samples[from], Some(handles)));
                        from = to;
                    }
                    keys.push(key(&movement.samples[from], None));
                    start = end;
                }
            }
        }
        Curve::new(keys, decimals)
    }

    /// Whether the value rests or jumps on its way to the sample at `index`.
    fn is_break(self, samples: &[Sample], index: usize, tolerance: f64) -> bool {
        let before = &samples[index - 1];
        let after = &samples[index];
        if before.value == after.value || self.moments.are_one_instant(before.moment, after.moment)
        {
            return true;
        }
        let speed = |index: usize| {
            let before = samples.get(index.checked_sub(1)?)?;
            let after = samples.get(index)?;
            let is_jump = self.moments.are_one_instant(before.moment, after.moment);
            (!is_jump).then(|| distance(before, after) / (after.seconds - before.seconds))
        };
        let around = speed(index - 1).unwrap_or(0.0).max(speed(index + 1).unwrap_or(0.0));
        (around == 0.0 || distance(before, after) > tolerance)
            && speed(index).is_some_and(|own| own > 8.0 * around)
    }
}

fn distance(a: &Sample, b: &Sample) -> f64 {
    a.value.iter().zip(&b.value).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

impl Movement<'_> {
    fn last(&self) -> usize {
        self.samples.len() - 1
    }

    /// The script's own tweens, unless fewer stretches will do.
    fn stretches(&self) -> Vec<Stretch> {
        let mut own = Vec::new();
        let mut done = 0;
        let mut from = 0;
        while from < self.last() {
            match self.own_tween(from) {
                Some(tween) => {
                    own.extend(self.fewest(done, from));
                    own.push(tween);
                    done = tween.0;
                    from = tween.0;
                }
                None => from += 1,
            }
        }
        own.extend(self.fewest(done, self.last()));
        if done == 0 || own.len() == 1 {
            return own;
        }
        let fitted: Vec<Stretch> = self.fewest(0, self.last()).take(own.len()).collect();
        if fitted.len() < own.len() { fitted } else { own }
    }

    /// The longest piece of a tween that begins at a sample, and that the values follow exactly.
    fn own_tween(&self, from: usize) -> Option<Stretch> {
        let pieces = self.fitter.moments.pieces_from(self.samples[from].moment);
        let within = pieces.filter_map(|(instant, splines)| {
            let to = self.samples.partition_point(|sample| sample.moment < instant.start);
            (to > from && instant.contains(&self.samples.get(to)?.moment)).then_some((to, splines))
        });
        within.take(MOST_GUESSES).find_map(|(to, splines)| {
            let line = Line::new(&self.samples[from..=to], EXACT * self.tolerance)?;
            let guesses = [LINEAR].into_iter().chain(splines.iter().copied());
            let handles = guesses
                .chain(easing::polynomial(&line.progress).filter(|_| to - from > 3))
                .find(|handles| self.allows(*handles) && line.error(*handles) <= 1.0)?;
            let decimals = decimals_for(self.tolerance / line.length).max(4);
            Some((to, handles.map(|part| rounded(part, decimals))))
        })
    }

    /// Takes the longest stretch that fits, again and again.
    fn fewest(&self, mut from: usize, end: usize) -> impl Iterator<Item = Stretch> {
        let mut guess = 4;
        std::iter::from_fn(move || {
            let mut best = (from < end).then_some((from + 1, LINEAR))?;
            let mut too_far = end + 1;
            let mut to = end.min(from + guess);
            while best.0 + 1 < too_far {
                match self.easing(from, to) {
                    Some(handles) => best = (to, handles),
                    None => too_far = to,
                }
                to = if too_far > end { end.min(2 * to - from) } else { (best.0 + too_far) / 2 };
            }
            // Going on past a turn leaves a stub that needs more keys than were saved.
            let turn = (from + 2..best.0).rfind(|&index| best.0 < end && self.turns_at(index));
            best = turn.and_then(|turn| Some((turn, self.easing(from, turn)?))).unwrap_or(best);
            guess = (best.0 - from).max(2);
            from = best.0;
            Some(best)
        })
    }

    fn turns_at(&self, index: usize) -> bool {
        let [before, here, after] = [index - 1, index, index + 1].map(|at| &self.samples[at].value);
        let turns = before
            .iter()
            .zip(here)
            .zip(after)
            .map(|((before, here), after)| (here - before) * (after - here));
        turns.sum::<f64>() < 0.0
    }

    fn heights(&self) -> (f64, f64) {
        if self.fitter.overshoots { (-3.0, 4.0) } else { (0.0, 1.0) }
    }

    fn allows(&self, [_, y1, _, y2]: Handles) -> bool {
        let (low, high) = self.heights();
        [y1, y2].iter().all(|y| (low - 1e-6..=high + 1e-6).contains(y))
    }

    fn easing(&self, from: usize, to: usize) -> Option<Handles> {
        // The rest of the tolerance is for rounding.
        let line = Line::new(&self.samples[from..=to], 0.9 * self.tolerance)?;
        if line.error(LINEAR) <= 1.0 {
            return Some(LINEAR);
        }
        let decimals = decimals_for(4.0 * self.tolerance / line.length);
        let written = |handles: Handles| handles.map(|part| rounded(part, decimals));
        // With few samples, handles that go far could swing wide between them.
        let heights = if to - from > 4 { self.heights() } else { (0.0, 1.0) };
        let polynomial = easing::within(easing::polynomial(&line.progress)?, heights);
        match line.error(written(polynomial)) {
            ..=1.0 => Some(written(polynomial)),
            ..=400.0 if to - from > 7 => {
                let step = line.progress.len().div_ceil(24);
                let some: Vec<Progress> = line.progress.iter().copied().step_by(step).collect();
                let handles = written(easing::refined(polynomial, &some, heights));
                (line.error(handles) <= 1.0).then_some(handles)
            }
            _ => None,
        }
    }
}

/// Samples that lie along the straight line from the first to the last, as all numbers of a key share one easing.
struct Line {
    /// Of the samples between the ends.
    progress: Vec<Progress>,
    /// For each of those, how far its progress may be off.
    slack: Vec<f64>,
    /// The largest change of any one number.
    length: f64,
}

impl Line {
    fn new(samples: &[Sample], tolerance: f64) -> Option<Line> {
        let [first, between @ .., last] = samples else { return None };
        let mut line =
            Line { progress: Vec::new(), slack: Vec::new(), length: distance(first, last) };
        for sample in between {
            // The range of progress in which every number is near enough.
            let mut low = -1e9f64;
            let mut high = 1e9f64;
            for ((from, to), value) in first.value.iter().zip(&last.value).zip(&sample.value) {
                let whole = to - from;
                let gone = value - from;
                if whole != 0.0 {
                    let middle = gone / whole;
                    let leeway = tolerance / whole.abs();
                    low = low.max(middle - leeway);
                    high = high.min(middle + leeway);
                } else if gone.abs() > tolerance {
                    return None;
                }
            }
            if low >= high {
                return None;
            }
            let time = (sample.seconds - first.seconds) / (last.seconds - first.seconds);
            line.progress.push((time, (low + high) / 2.0));
            line.slack.push((high - low) / 2.0);
        }
        Some(line)
    }

    /// At most 1 if the easing is within the tolerance.
    fn error(&self, handles: Handles) -> f64 {
        let errors = self
            .progress
            .iter()
            .zip(&self.slack)
            .map(|(&(time, way), slack)| (easing::progress(handles, time) - way).abs() / slack);
        errors.fold(0.0, f64::max)
    }
}
