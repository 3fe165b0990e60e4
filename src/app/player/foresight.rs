//! Decodes photos before they come into view, so that playing does not wait for them: a copy of the
//! run keeps a little ahead of the playhead.

use kurbo::Size;

use super::understudy::Understudy;
use crate::base::diagnostic::Failure;
use crate::base::time::Time;
use crate::raster;
use crate::runtime::{Replay, RunConfig};

/// It looks at one moment in so much time, and so many of those ahead.
const STRIDE: Time = Time(Time::SECOND.0 / 4);
const STRIDES: i64 = 3;

pub struct Foresight {
    copy: Understudy<(Time, Size)>,
    playhead: Time,
}

impl Foresight {
    pub fn start(config: &RunConfig) -> Foresight {
        Foresight { copy: Understudy::start(config, keep_ahead), playhead: Time::ZERO }
    }

    /// Steps back would each have the copy play the run again, for nothing.
    pub fn follow(&mut self, playhead: Time, canvas: Size) {
        if std::mem::replace(&mut self.playhead, playhead) < playhead || playhead == Time::ZERO {
            self.copy.order((playhead, canvas));
        }
    }
}

fn keep_ahead(
    mut replay: Replay,
    playheads: impl Iterator<Item = (Time, Size)>,
) -> Result<(), Failure> {
    let mut seen = 0..0;
    for (playhead, canvas) in playheads {
        let next = playhead.0 / STRIDE.0 + 1;
        // A short way back is not worth playing the run again.
        if !(seen.start - STRIDES..=seen.end).contains(&next) {
            seen = next..next;
        }
        for stride in seen.end..next + STRIDES {
            let picture = replay.picture_at(Time(STRIDE.0.saturating_mul(stride)))?;
            raster::decode_photos(&picture, canvas);
        }
        seen = seen.start.max(next)..seen.end.max(next + STRIDES);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::base::source::Source;
    use crate::display::Content;
    use crate::interpreter::Settings;
    use crate::io::file_system::Memory;
    use crate::io::files::Files;

    #[test]
    fn a_photo_is_decoded_shortly_before_it_is_shown() {
        let mut png = std::io::Cursor::new(Vec::new());
        image::RgbImage::new(2001, 2001).write_to(&mut png, image::ImageFormat::Png).unwrap();
        let mut memory = Memory::default();
        memory.add("/film/photo.png".as_ref(), &png.get_ref()[..]);
        let script = "Stage {}\nwait(5s)\nshow(Image { src: 'photo.png' })\nwait(1s)";
        let config = RunConfig::new(Settings::default(), Files::new(Arc::new(memory), []))
            .with_script(Source::new("a.anim", "/film", script));
        let seconds = |seconds| Time::from_seconds(seconds).unwrap();
        let later = Replay::new(config.clone(), None).picture_at(seconds(5.0)).ok().unwrap();
        let Content::Image(photo) = &later.items[0].content else { panic!("no image") };
        assert!(config.assets.has_had_a_photo());
        let is_decoded_after = |playheads: &[f64]| {
            let playheads = playheads.iter().map(|it| (seconds(*it), later.size));
            assert!(keep_ahead(Replay::new(config.clone(), None), playheads).is_ok());
            photo.bitmap.prepared.get().is_some()
        };
        assert!(!is_decoded_after(&[0.0, 0.1, 4.2, 1.0]));
        assert!(is_decoded_after(&[4.0, 4.3]));
    }
}
