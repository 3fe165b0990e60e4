//! Adds voices up. A sample depends only on its place in the film, so any range can be mixed by itself.
//! That is why resampling is done here: a streaming resampler's phase depends on where it began.

use std::f64::consts::PI;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

pub use super::audio::Sample;

use super::Audio;
use crate::base::diagnostic::{At, Fallible};
use crate::base::interpolation::mix;
use crate::base::source::Span;
use crate::base::time::Time;

/// Samples a second.
pub const RATE: u32 = 48_000;
/// A voice fades out over its last 5 ms.
const RELEASE: f64 = 240.0;
/// A voice that takes more of its file's samples for each of ours is silent.
const LARGEST_STEP: f64 = 128.0;
/// Of the windowed sinc, on each side.
const ZERO_CROSSINGS: usize = 24;
const TABLE_STEPS: usize = 512;
/// The share of the narrower band that is kept, which leaves the filter room to fall.
const BANDWIDTH: f64 = 0.93;

/// One play of a sound, in the film's time.
#[derive(Clone)]
pub struct Voice {
    pub audio: Arc<Audio>,
    pub times: Range<Time>,
    /// When its file's start would sound.
    pub zero: Time,
    pub rate: f64,
    /// Rising times, with straight lines between them. Never empty.
    pub volume: Vec<(Time, f32)>,
    /// False if another voice goes on where it ends.
    pub fades_out: bool,
    pub span: Span,
}

/// The nearest.
pub fn sample_at(time: Time) -> i64 {
    const FLICKS: i64 = Time::SECOND.0 / RATE as i64;
    time.0.saturating_add(FLICKS / 2).div_euclid(FLICKS)
}

impl Voice {
    pub fn samples(&self) -> Range<i64> {
        sample_at(self.times.start)..sample_at(self.times.end)
    }

    /// The time in its file that sounds at a time of the film.
    pub fn in_file(&self, time: Time) -> Time {
        (time - self.zero)
            .times(self.rate)
            .unwrap_or(Time::NEVER)
            .min(self.audio.duration + Time::SECOND)
    }

    /// Waits until all of it before `time` can be mixed.
    pub fn load(&self, time: Time) -> Fallible<()> {
        self.audio.prepare(self.in_file(self.times.end));
        self.audio.load(self.in_file(time.min(self.times.end))).at(self.span)
    }

    /// Whether they are one play, seen at two times.
    pub fn is_like(&self, other: &Voice) -> bool {
        Arc::ptr_eq(&self.audio, &other.audio)
            && self.rate == other.rate
            && sample_at(self.zero).abs_diff(sample_at(other.zero)) <= 1
    }

    pub fn volume_at(&self, sample: f64) -> f32 {
        let place = |point: &(Time, f32)| sample_at(point.0) as f64;
        let after = self.volume.partition_point(|point| place(point) <= sample);
        match (self.volume.get(after.wrapping_sub(1)), self.volume.get(after)) {
            (Some(a), Some(b)) => {
                mix(a.1.into(), b.1.into(), (sample - place(a)) / (place(b) - place(a))) as f32
            }
            (one, other) => one.or(other).map_or(1.0, |point| point.1),
        }
    }

    /// `out[i]` is the film's sample `first + i × stride`. `gain` is by that index.
    pub fn add_to(&self, out: &mut [Sample], first: f64, stride: f64, gain: impl Fn(usize) -> f32) {
        let Range { start, end } = self.samples();
        let index_of =
            |sample: i64| (((sample as f64 - first) / stride).ceil() as usize).min(out.len());
        let indices = index_of(start)..index_of(end);
        let scale = self.rate * f64::from(self.audio.rate) / f64::from(RATE);
        if indices.is_empty() || scale * stride > LARGEST_STEP {
            return;
        }
        let in_film = |index: usize| first + index as f64 * stride;
        let zero = sample_at(self.zero) as f64;
        let in_file = |index: usize| (in_film(index) - zero) * scale;
        let is_exact = scale * stride == 1.0 && in_file(indices.start).fract() == 0.0;
        let cutoff = BANDWIDTH / (scale * stride).max(1.0);
        let reach = if is_exact { 0.0 } else { ZERO_CROSSINGS as f64 / cutoff };
        let base = (in_file(indices.start) - reach).floor();
        let mut source = vec![[0.0; 2]; (in_file(indices.end) + reach - base) as usize + 2];
        self.audio.read(base as i64, &mut source);
        let release = RELEASE.min((end - start) as f64 / 2.0).max(1.0);
        for index in indices {
            let place = in_file(index);
            let sample = match is_exact {
                true => source[(place - base) as usize],
                false => interpolated(&source, base, place, cutoff),
            };
            let left = ((end as f64 - in_film(index)) / release).min(1.0) as f32;
            let fade = if self.fades_out { left * left * (3.0 - 2.0 * left) } else { 1.0 };
            let gain = gain(index) * fade * self.volume_at(in_film(index));
            out[index][0] += sample[0] * gain;
            out[index][1] += sample[1] * gain;
        }
    }

    /// Whether `next`, which begins where this ends, goes on with no jump in the wave.
    fn runs_into(&self, next: &Voice) -> bool {
        let audio = &self.audio;
        let place = |time: Time| (time.seconds() * f64::from(audio.rate)).round() as i64;
        let (end, start) =
            (place(self.in_file(self.times.end)), place(next.in_file(next.times.start)));
        if !Arc::ptr_eq(audio, &next.audio)
            || self.volume.last().map(|it| it.1) != next.volume.first().map(|it| it.1)
        {
            return false;
        }
        if end.abs_diff(start) <= 1 {
            return true;
        }
        let mut seam = [[0.0; 2]; 4];
        audio.read(end - 2, &mut seam[..2]);
        audio.read(start, &mut seam[2..]);
        let step = |at: usize, side: usize| (seam[at + 1][side] - seam[at][side]).abs();
        let is_smooth = |side| step(1, side) <= 2.0 * step(0, side).max(step(2, side)) + 0.002;
        start == 0 && end >= place(audio.duration) - 1 && is_smooth(0) && is_smooth(1)
    }
}

/// Takes the fade from each voice that another goes on from, as in a seamless loop. `load` may wait for a voice.
pub fn join(voices: &mut [Voice], mut load: impl FnMut(&Voice) -> Fallible<()>) -> Fallible<()> {
    let by_start = voices.iter().enumerate();
    let by_start =
        by_start.map(|(index, it)| ((it.samples().start, Arc::as_ptr(&it.audio)), index));
    let by_start = FxHashMap::from_iter(by_start);
    for index in 0..voices.len() {
        let voice = &voices[index];
        if let Some(&next) = by_start.get(&(voice.samples().end, Arc::as_ptr(&voice.audio))) {
            load(voice)?;
            voices[index].fades_out = !voice.runs_into(&voices[next]);
        }
    }
    Ok(())
}

/// One side of a sinc under a Blackman window.
static KERNEL: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let value = |step: usize| {
        let x = (step as f64 / TABLE_STEPS as f64).max(1e-9) * PI;
        let turn = (x / ZERO_CROSSINGS as f64).min(PI);
        (x.sin() / x * (0.42 + 0.5 * turn.cos() + 0.08 * (2.0 * turn).cos())) as f32
    };
    (0..ZERO_CROSSINGS * TABLE_STEPS + 3).map(value).collect()
});

/// `source` begins at the file's sample `base`.
fn interpolated(source: &[Sample], base: f64, place: f64, cutoff: f64) -> Sample {
    let (kernel, reach) = (&KERNEL[..], ZERO_CROSSINGS as f64 / cutoff);
    let (first, last) = ((place - reach).ceil(), (place + reach).floor());
    let pitch = (cutoff * TABLE_STEPS as f64) as f32;
    let start = (first - place) as f32 * pitch;
    let mut sum = [0.0; 2];
    for (tap, sample) in source[(first - base) as usize..=(last - base) as usize].iter().enumerate()
    {
        let at = (start + tap as f32 * pitch).abs();
        let step = at as u32;
        let (below, above) = (kernel[step as usize], kernel[step as usize + 1]);
        let weight = below + (above - below) * (at - step as f32);
        sum = [sum[0] + sample[0] * weight, sum[1] + sample[1] * weight];
    }
    sum.map(|side| side * cutoff as f32)
}
