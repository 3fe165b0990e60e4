//! Steps back without playing all of a long run again: a copy of the run keeps a little behind the
//! playhead, on a thread of its own, and gives the pictures of the frames in between.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::base::diagnostic::Failure;
use crate::base::locked;
use crate::base::time::Time;
use crate::display::Picture;
use crate::runtime::{Replay, RunConfig};

/// It keeps as many frames behind as it can picture in about this time, and at most so many.
const PICTURING: Duration = Duration::from_millis(20);
const MOST_FRAMES: i64 = 90;

type Pictures = Arc<Mutex<BTreeMap<i64, Picture>>>;

/// Frames go by their numbers.
enum Order {
    Follow(i64),
    /// The sender is dropped once the frame is pictured, or cannot be.
    Picture(i64, Sender<()>),
    /// The frames before these will soon be wanted.
    Prepare(i64),
}

pub struct Hindsight {
    orders: Sender<Order>,
    pictures: Pictures,
    interrupt: Arc<AtomicBool>,
    fps: f64,
}

impl Hindsight {
    pub fn start(mut config: RunConfig, fps: f64) -> Hindsight {
        let interrupt = Arc::<AtomicBool>::default();
        config.settings.interrupt = interrupt.clone();
        config.settings.heartbeat = None;
        let (orders, queue) = channel();
        let pictures = Pictures::default();
        let shared = pictures.clone();
        // With no thread, or after an error, orders go nowhere and a step back takes the long way.
        let _ = std::thread::Builder::new().spawn(move || {
            let replay = Replay::new(config, None);
            let _ =
                Follower { replay, pictures: shared, fps, cost: PICTURING, lag: 1 }.obey(&queue);
        });
        Hindsight { orders, pictures, interrupt, fps }
    }

    fn frame_at(&self, time: Time) -> i64 {
        (time.seconds() * self.fps).round() as i64
    }

    pub fn follow(&self, time: Time) {
        let _ = self.orders.send(Order::Follow(self.frame_at(time)));
    }

    /// If `time` is that of a frame, and is a step or a few from what is `shown`.
    pub fn picture_at(&self, time: Time, shown: Time) -> Option<Picture> {
        let frame = self.frame_at(time);
        let is_near = frame.abs_diff(self.frame_at(shown)) <= MOST_FRAMES as u64;
        if !is_near || Time::from_frames(frame as f64, self.fps) != Some(time) {
            return None;
        }
        if !locked(&self.pictures).contains_key(&frame) {
            let (done, is_done) = channel();
            self.orders.send(Order::Picture(frame, done)).ok()?;
            let _ = is_done.recv();
        }
        self.orders.send(Order::Prepare(frame)).ok()?;
        locked(&self.pictures).get(&frame).cloned()
    }
}

impl Drop for Hindsight {
    fn drop(&mut self) {
        self.interrupt.store(true, Ordering::Relaxed);
    }
}

struct Follower {
    replay: Replay,
    pictures: Pictures,
    fps: f64,
    /// Of a picture.
    cost: Duration,
    /// In frames.
    lag: i64,
}

impl Follower {
    fn obey(&mut self, orders: &Receiver<Order>) -> Result<(), Failure> {
        let mut has_measured = false;
        while let Ok(first) = orders.recv() {
            // Only the last counts, since its sender waits for a picture before it orders more.
            match orders.try_iter().last().unwrap_or(first) {
                Order::Follow(frame) => {
                    self.forget_far_from(frame);
                    if !std::mem::replace(&mut has_measured, true) {
                        self.measure(frame)?;
                    }
                    let behind = self.time_of(frame - self.lag);
                    let is_covered = locked(&self.pictures).contains_key(&(frame - 1).max(0));
                    if behind > self.replay.now()
                        || !is_covered && self.time_of(frame) <= self.replay.now()
                    {
                        self.replay.seek(behind)?;
                    }
                }
                Order::Picture(frame, _done) => self.picture_up_to(frame)?,
                Order::Prepare(frame) => {
                    self.forget_far_from(frame);
                    let mut near = ((frame - self.lag).max(0)..frame).rev();
                    let missing = near.find(|it| !locked(&self.pictures).contains_key(it));
                    missing.map_or(Ok(()), |frame| self.picture_up_to(frame))?;
                }
            }
        }
        Ok(())
    }

    fn time_of(&self, frame: i64) -> Time {
        Time::from_frames(frame.max(0) as f64, self.fps).unwrap_or_default()
    }

    /// Finds how many frames it can afford to lag. The first picture also loads what it shows.
    fn measure(&mut self, frame: i64) -> Result<(), Failure> {
        (0..3).rev().try_for_each(|more| self.take(frame - MOST_FRAMES - more).map(drop))
    }

    fn take(&mut self, frame: i64) -> Result<Picture, Failure> {
        self.replay.seek(self.time_of(frame))?;
        let began = Instant::now();
        let picture = self.replay.picture_at(self.time_of(frame))?;
        // One that was held up by other threads must not count for much.
        self.cost = began.elapsed().min(self.cost * 5 / 4 + Duration::from_micros(10));
        self.lag = (PICTURING.div_duration_f64(self.cost) as i64).clamp(1, MOST_FRAMES);
        Ok(picture)
    }

    fn picture_up_to(&mut self, last: i64) -> Result<(), Failure> {
        let has_passed = self.replay.now() > self.time_of(last);
        for frame in (last - self.lag).max(0)..=last {
            // Each picture tells anew how many can be afforded.
            let is_wanted = last - frame <= self.lag;
            if is_wanted && (has_passed || self.time_of(frame) >= self.replay.now()) {
                let picture = self.take(frame)?;
                locked(&self.pictures).insert(frame, picture);
            }
        }
        Ok(())
    }

    fn forget_far_from(&self, frame: i64) {
        locked(&self.pictures).retain(|own, _| own.abs_diff(frame) <= 3 * self.lag as u64);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::source::Source;
    use crate::interpreter::Settings;
    use crate::io::file_system::Memory;
    use crate::io::files::Files;

    #[test]
    fn it_gives_the_pictures_that_the_run_itself_would() {
        let script = "var dot = show(Circle { radius: 9 })
            Timeline { repeatCount: INFINITY, keyFrames: at (1f) { trigger { dot.x += random() } } }.start()";
        let files = Files::new(Arc::new(Memory::default()), []);
        let config = RunConfig::new(Settings::default(), files)
            .with_script(Source::new("a.anim", "", script));
        let time = |frame: i64| Time::from_frames(frame as f64, 60.0).unwrap();
        let mut run = Replay::new(config.clone(), None);
        let place = |picture: Picture| picture.items[0].pose.position;
        let right =
            Vec::from_iter((0..=300).map(|frame| run.picture_at(time(frame)).ok().map(place)));
        assert!(right[299].is_some() && right[299] != right[298]);
        let hindsight = Hindsight::start(config, 60.0);
        hindsight.follow(time(300));
        for frame in (0..300).rev().chain(1..9) {
            let found = hindsight.picture_at(time(frame), time(frame + 1));
            assert_eq!(found.map(place), right[frame as usize], "frame {frame}");
        }
        assert!(hindsight.picture_at(time(7) + Time::FLICK, time(8)).is_none());
        assert!(hindsight.picture_at(time(8), time(300)).is_none());
    }
}
