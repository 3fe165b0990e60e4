//! How loud a run is at each moment, for the timeline.

use std::ops::Range;
use std::sync::atomic::Ordering;

use crate::base::time::Time;
use crate::media::mixing::{Voice, sample_at};
use crate::runtime::{RunConfig, Soundtrack};

/// Each peak is of 5 ms.
const STEP: Time = Time(Time::SECOND.0 / 200);
const LONGEST: Time = Time(Time::SECOND.0 * 3600);

/// The voices' peaks, added up. So it may be above 1 where the mix only just does not clip.
#[derive(Default)]
pub struct Wave(Vec<f32>);

impl Wave {
    /// Empty if nothing is heard before `end`, or if the run fails.
    pub fn of(config: &RunConfig, end: Time) -> Wave {
        let end = end.min(LONGEST);
        let mut wave = Wave::default();
        for voice in Soundtrack::of(config, end).unwrap_or_default().voices {
            if config.settings.interrupt.load(Ordering::Relaxed) {
                break;
            }
            if voice.load(end).is_ok() {
                wave.add(&voice, end);
            }
        }
        wave
    }

    fn add(&mut self, voice: &Voice, end: Time) {
        const MOST_SAMPLES: i64 = 4096;
        let Range { start, end } = voice.times.start..voice.times.end.min(end);
        let steps = (start.0 / STEP.0) as usize..((end + STEP - Time::FLICK).0 / STEP.0) as usize;
        self.0.resize(self.0.len().max(steps.end), 0.0);
        let mut samples = Vec::new();
        for step in steps {
            let [from, to] =
                [step, step + 1].map(|it| Time(it as i64 * STEP.0).clamp(start, end.max(start)));
            let [first, last] = [from, to]
                .map(|it| (voice.in_file(it).seconds() * f64::from(voice.audio.rate)) as i64);
            samples.resize((last - first).clamp(0, MOST_SAMPLES) as usize, [0.0; 2]);
            voice.audio.read(first, &mut samples);
            let peak = samples.as_flattened().iter().fold(0.0, |peak, it| it.abs().max(peak));
            self.0[step] += peak * voice.volume_at(sample_at(from) as f64);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn peak(&self, times: Range<Time>) -> f32 {
        let [first, last] = [times.start, times.end].map(|it| (it.0 / STEP.0) as usize);
        let steps = self.0.get(first..(last + 1).min(self.0.len())).unwrap_or_default();
        steps.iter().copied().fold(0.0, f32::max)
    }
}
