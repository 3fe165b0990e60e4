//! Decodes photos before they come into view, so that playing does not wait for them: a copy of the
//! run keeps a little ahead of the playhead.

use super::understudy::{Orders, Understudy};
use crate::base::diagnostic::Failure;
use crate::base::time::Time;
use crate::raster;
use crate::runtime::{Replay, RunConfig};

/// It looks at one moment in so much time, and so many of those ahead.
const STRIDE: Time = Time(Time::SECOND.0 / 4);
const STRIDES: i64 = 3;

pub struct Foresight(Understudy<Time>);

impl Foresight {
    pub fn start(config: &RunConfig) -> Foresight {
        Foresight(Understudy::start(config, keep_ahead))
    }

    pub fn follow(&self, time: Time) {
        self.0.order(time);
    }
}

fn keep_ahead(mut replay: Replay, playheads: Orders<Time>) -> Result<(), Failure> {
    let mut seen = 0..0;
    for playhead in playheads {
        let next = playhead.0 / STRIDE.0 + 1;
        // A short way back is not worth playing the run again.
        if !(seen.start - STRIDES..=seen.end).contains(&next) {
            seen = next..next;
        }
        for stride in seen.end..next + STRIDES {
            let picture = replay.picture_at(Time(STRIDE.0.saturating_mul(stride)))?;
            raster::decode_photos(&picture);
        }
        seen = seen.start.max(next)..seen.end.max(next + STRIDES);
    }
    Ok(())
}
