//! Mixes block after block for a device, and keeps to a clock that may stop, jump and drift.

use crate::base::time::Time;
use crate::media::mixing::{RATE, Sample, Voice};

const MILLISECOND: f64 = RATE as f64 / 1000.0;
/// A device asks in bursts, so only the mean of many distances from the clock counts, unless one is large.
const MOST_DRIFT: f64 = 6.0 * MILLISECOND;
const MOST_DISTANCE: f64 = 60.0 * MILLISECOND;
const DRIFT_IS_OVER: f64 = 200.0 * MILLISECOND;
/// Volumes come once a frame, and are followed over about that long.
const VOLUME_IS_OVER: f64 = 12.0 * MILLISECOND;
/// A short sound that a trigger or a handler starts is known a frame late. It is played late, and whole.
const MOST_DELAY: f64 = 30.0 * MILLISECOND;
const SHORT: f64 = 2000.0 * MILLISECOND;

/// Of the clock.
#[derive(Clone, Copy)]
pub struct Place {
    pub sample: f64,
    pub speed: f64,
    /// Differs after each jump.
    pub jumps: u64,
}

#[derive(Default)]
pub struct Live {
    /// Those from a little before now, each with the volume that it has now.
    pub voices: Vec<Voice>,
    sounding: Vec<Sounding>,
    /// Of the next block.
    place: Option<Place>,
    /// The sample at which the clock last started or jumped.
    began: f64,
    drift: f64,
}

struct Sounding {
    /// At full volume.
    voice: Voice,
    gain: f32,
    delay: f64,
}

impl Sounding {
    fn add_to(&mut self, out: &mut [Sample], place: Place, goal: f32) {
        let (from, length) = (std::mem::replace(&mut self.gain, goal), out.len() as f32);
        let gain = |index: usize| from + (goal - from) * index as f32 / length;
        self.voice.add_to(out, place.sample - self.delay, place.speed, gain);
    }
}

impl Live {
    pub fn fill(&mut self, out: &mut [Sample], clock: Option<Place>) {
        out.fill([0.0; 2]);
        let length = out.len() as f64;
        let next = clock.map(|clock| self.keep_to(clock, length));
        if let Some(old) = self
            .place
            .filter(|old| next.is_none_or(|it| (it.sample, it.speed) != (old.sample, old.speed)))
        {
            self.sounding.drain(..).for_each(|mut it| it.add_to(out, old, 0.0));
        }
        self.place = next.map(|it| Place { sample: it.sample + length * it.speed, ..it });
        if let Some(place) = next {
            self.add_voices(out, place);
        }
        out.as_flattened_mut().iter_mut().for_each(|it| *it = it.clamp(-1.0, 1.0));
    }

    /// Where the block is to begin.
    fn keep_to(&mut self, clock: Place, length: f64) -> Place {
        let own = self.place.filter(|it| it.jumps == clock.jumps);
        let distance = own.map_or(f64::INFINITY, |it| (it.sample - clock.sample) / clock.speed);
        let sample = match own {
            Some(own) if distance.abs() < MOST_DISTANCE => {
                self.drift += (distance - self.drift) * (length / DRIFT_IS_OVER).min(1.0);
                if self.drift.abs() < MOST_DRIFT {
                    return own;
                }
                own.sample - self.drift * clock.speed
            }
            _ => clock.sample,
        };
        self.drift = 0.0;
        self.began = sample.round();
        Place { sample: self.began, ..clock }
    }

    fn add_voices(&mut self, out: &mut [Sample], place: Place) {
        let end = place.sample + out.len() as f64 * place.speed;
        let easing = (out.len() as f64 / VOLUME_IS_OVER).min(1.0) as f32;
        let mut earlier = std::mem::take(&mut self.sounding);
        for voice in self.voices.iter().filter(|it| (it.samples().start as f64) < end) {
            let (volume, samples) = (voice.volume_at(place.sample), voice.samples());
            let known = earlier.iter().position(|it| it.voice.is_like(voice));
            let (start, lateness) = (samples.start as f64, place.sample - samples.start as f64);
            let is_short = ((samples.end - samples.start) as f64) < SHORT;
            let (gain, delay) = match known.map(|at| earlier.swap_remove(at)) {
                Some(known) => (known.gain, known.delay),
                None if lateness <= 0.0 => (volume, 0.0),
                None if start >= self.began && is_short && lateness < MOST_DELAY => {
                    (volume, lateness)
                }
                None if (samples.end as f64) <= place.sample => continue,
                None => (0.0, 0.0),
            };
            let voice = Voice { volume: vec![(Time::ZERO, 1.0)], ..voice.clone() };
            let mut sounding = Sounding { voice, gain, delay };
            sounding.add_to(out, place, gain + (volume - gain) * easing);
            self.sounding.push(sounding);
        }
        // One that has been stopped fades. One that has ended by the picture's time plays its last samples.
        for mut gone in earlier {
            let left = gone.voice.samples().end as f64 + gone.delay - place.sample;
            let plays_out = (0.0..2.0 * MOST_DELAY).contains(&left);
            gone.add_to(out, place, if plays_out { gone.gain } else { 0.0 });
            self.sounding.extend(plays_out.then_some(gone));
        }
    }
}
