//! Steps back without playing all of a long run again: a copy of the run keeps a little behind the
//! playhead, on a thread of its own, and gives the pictures of the frames in between.

use std::collections::BTreeMap;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::understudy::{Orders, Understudy};
use crate::base::diagnostic::Failure;
use crate::base::locked;
use crate::base::time::Time;
use crate::display::Picture;
use crate::runtime::{Replay, RunConfig};

/// It keeps as many frames behind as it can picture in about this time, and at most so many.
const PICTURING: Duration = Duration::from_millis(20);
const MOST_FRAMES: i64 = 90;

type Pictures = Arc<Mutex<BTreeMap<i64, Recalled>>>;

#[derive(Clone)]
pub struct Recalled {
    pub picture: Picture,
    pub title: String,
}

/// Frames go by their numbers.
enum Order {
    Follow(i64),
    /// The sender is dropped once the frame is pictured, or cannot be.
    Picture(i64, Sender<()>),
    /// The frames before these will soon be wanted.
    Prepare(i64),
}

pub struct Hindsight {
    copy: Understudy<Order>,
    pictures: Pictures,
    fps: f64,
}

impl Hindsight {
    pub fn start(config: &RunConfig, fps: f64) -> Hindsight {
        let pictures = Pictures::default();
        let shared = pictures.clone();
        let copy = Understudy::start(config, move |replay, orders| {
            Follower { replay, pictures: shared, fps, cost: PICTURING }.obey(orders)
        });
        Hindsight { copy, pictures, fps }
    }

    pub fn follow(&self, time: Time) {
        self.copy.order(Order::Follow(time.nearest_frame(self.fps) as i64));
    }

    /// If `time` is that of a frame, and is a step or a few from what is `shown`.
    pub fn recall(&self, time: Time, shown: Time) -> Option<Recalled> {
        let [frame, shown] = [time, shown].map(|it| it.nearest_frame(self.fps) as i64);
        let is_near = frame.abs_diff(shown) <= MOST_FRAMES as u64;
        if !is_near || Time::from_frames(frame as f64, self.fps) != Some(time) {
            return None;
        }
        if !locked(&self.pictures).contains_key(&frame) {
            // No later order can overtake it, since this waits.
            let (done, is_done) = channel();
            self.copy.order(Order::Picture(frame, done));
            let _ = is_done.recv();
        }
        self.copy.order(Order::Prepare(frame));
        locked(&self.pictures).get(&frame).cloned()
    }
}

struct Follower {
    replay: Replay,
    pictures: Pictures,
    fps: f64,
    /// Of a picture.
    cost: Duration,
}

impl Follower {
    /// In frames.
    fn lag(&self) -> i64 {
        (PICTURING.div_duration_f64(self.cost) as i64).clamp(1, MOST_FRAMES)
    }

    fn obey(&mut self, orders: Orders<Order>) -> Result<(), Failure> {
        let mut has_measured = false;
        for order in orders {
            match order {
                Order::Follow(frame) => {
                    self.forget_far_from(frame);
                    if !std::mem::replace(&mut has_measured, true) {
                        self.measure(frame)?;
                    }
                    let behind = self.time_of(frame - self.lag());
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
                    let mut near = ((frame - self.lag()).max(0)..frame).rev();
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

    fn take(&mut self, frame: i64) -> Result<Recalled, Failure> {
        self.replay.seek(self.time_of(frame))?;
        let began = Instant::now();
        let picture = self.replay.picture_at(self.time_of(frame))?;
        // One that was held up by other threads must not count for much.
        self.cost = began.elapsed().min(self.cost * 5 / 4 + Duration::from_micros(10));
        Ok(Recalled { picture, title: self.replay.session.title().unwrap_or_default().to_string() })
    }

    fn picture_up_to(&mut self, last: i64) -> Result<(), Failure> {
        let has_passed = self.replay.now() > self.time_of(last);
        for frame in (last - self.lag()).max(0)..=last {
            // Each picture tells anew how many can be afforded.
            let is_wanted = last - frame <= self.lag();
            if is_wanted && (has_passed || self.time_of(frame) >= self.replay.now()) {
                let picture = self.take(frame)?;
                locked(&self.pictures).insert(frame, picture);
            }
        }
        Ok(())
    }

    fn forget_far_from(&self, frame: i64) {
        locked(&self.pictures).retain(|own, _| own.abs_diff(frame) <= 3 * self.lag() as u64);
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
        let hindsight = Hindsight::start(&config, 60.0);
        hindsight.follow(time(300));
        for frame in (0..300).rev().chain(1..9) {
            let found = hindsight.recall(time(frame), time(frame + 1)).map(|it| it.picture);
            assert_eq!(found.map(place), right[frame as usize], "frame {frame}");
        }
        assert!(hindsight.recall(time(7) + Time::FLICK, time(8)).is_none());
        assert!(hindsight.recall(time(8), time(300)).is_none());
    }
}
