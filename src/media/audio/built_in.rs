//! WAV, FLAC, MP3 and Ogg Vorbis, through miniaudio.

use std::io::Read;

use maudio::data_source::sources::decoder::{DecoderBuilder, DecoderOps};

use super::{Audio, Decoder};
use crate::base::diagnostic::Fallible;
use crate::base::time::Time;
use crate::io::files::LazyFile;
use crate::media::damaged;

/// `None` if it is of another kind.
pub fn open(file: &LazyFile) -> Fallible<Option<Audio>> {
    let mut head = Vec::new();
    let _ = file.reader()?.take(12).read_to_end(&mut head);
    // Left to itself, miniaudio would look for MP3 frames in anything.
    let is_known = ["RIFF", "RF64", "fLaC", "OggS", "ID3"]
        .iter()
        .any(|it| head.starts_with(it.as_bytes()))
        || matches!(head[..], [0xff, second, ..] if second & 0xe0 == 0xe0 && second & 0x06 != 0);
    if !is_known || head.ends_with(b"AVI ") {
        return Ok(None);
    }
    let Ok(decoder) = DecoderBuilder::new_f32().from_file(file.path_on_disk()?) else {
        return Ok(None);
    };
    // miniaudio mixes surround down at wrong levels.
    let Some(format) = decoder.data_format().ok().filter(|it| it.channels <= 2) else {
        return Ok(None);
    };
    let rate = u32::from(format.sample_rate);
    let length = decoder.length_pcm().unwrap_or(0);
    let duration = Time::from_frames(length as f64, rate.into());
    let Some(duration) = duration.filter(|_| length > 0) else { return Ok(None) };
    let file = file.clone();
    Ok(Some(Audio::new(rate, duration, move || {
        let name = file.name().to_owned();
        let decoder = DecoderBuilder::new_f32().channels(2).from_file(file.path_on_disk()?);
        let mut decoder = decoder.map_err(|_| damaged(&name, "it cannot be read again"))?;
        let mut done = 0;
        Ok(Box::new(move |samples: &mut [_]| {
            let count = decoder.read_pcm_frames_into(samples.as_flattened_mut()).unwrap_or(0);
            done += count as u64;
            match count < samples.len() && done + u64::from(rate / 10) < length {
                true => Err(damaged(
                    &name,
                    &format!("it ends at {:.2}s of {duration}", done as f64 / f64::from(rate)),
                )),
                false => Ok(count),
            }
        }) as Decoder)
    })))
}
