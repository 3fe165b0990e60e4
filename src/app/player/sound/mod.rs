//! The player's sound. The wall clock leads, as it does the picture, so a slow frame holds no sound up.

#[cfg_attr(not(feature = "sound"), path = "no_device.rs")]
mod device;
mod live;
mod wave;

use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Instant;

pub use wave::Wave;

use super::Console;
use crate::base::locked;
use crate::base::time::Time;
use crate::media::mixing::{RATE, Sample, Voice, sample_at};
use live::{Live, Place};

/// A step of the clock that is further than this from the wall clock's is a jump. In samples.
const LEAST_JUMP: f64 = 0.003 * RATE as f64;

#[derive(Default)]
pub struct Speaker {
    shared: Arc<Mutex<Shared>>,
    /// The device is open for as long as this is kept.
    device: Option<Sender<()>>,
}

#[derive(Default)]
struct Shared {
    live: Live,
    /// Where the clock was, and when. `None` while nothing is to be heard.
    clock: Option<(Place, Instant)>,
    jumps: u64,
}

impl Shared {
    fn place_at(&self, wall: Instant) -> Option<Place> {
        let (place, then) = self.clock?;
        let run =
            wall.saturating_duration_since(then).as_secs_f64() * f64::from(RATE) * place.speed;
        Some(Place { sample: place.sample + run, ..place })
    }
}

impl Speaker {
    /// Does nothing the second time. Finding a device may take a while, so that has a thread.
    pub fn open(&mut self, console: &Console) {
        if self.device.is_some() {
            return;
        }
        let (keep, closed) = channel();
        self.device = Some(keep);
        let (shared, console) = (self.shared.clone(), console.clone());
        std::thread::spawn(move || {
            let fill = move |out: &mut [Sample]| {
                let shared = &mut *locked(&shared);
                shared.live.fill(out, shared.place_at(Instant::now()));
            };
            match device::open(fill) {
                Ok(_device) => drop(closed.recv()),
                Err(reason) => console.notice(&format!("note: {reason}, so this plays in silence")),
            }
        });
    }

    pub fn set_voices(&mut self, voices: Vec<Voice>) {
        let old = std::mem::replace(&mut locked(&self.shared).live.voices, voices);
        drop(old);
    }

    /// `clock` is its time at `wall` and its speed, unless it stands or is muted.
    pub fn follow(&mut self, clock: Option<(Time, f64)>, wall: Instant) {
        let shared = &mut *locked(&self.shared);
        let expected = shared.place_at(wall);
        shared.clock = clock.map(|(time, speed)| {
            let sample = sample_at(time) as f64;
            let is_steady = |it: Place| {
                it.speed == speed && (it.sample - sample).abs() < LEAST_JUMP * speed.max(1.0)
            };
            shared.jumps += u64::from(!expected.is_some_and(is_steady));
            (Place { sample, speed, jumps: shared.jumps }, wall)
        });
    }
}
