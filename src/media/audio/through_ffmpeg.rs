//! The sound of videos, and of the formats that are not built in.

use std::io::Read;

use super::{Audio, Decoder, Sample};
use crate::base::diagnostic::Fallible;
use crate::base::time::Time;
use crate::io::files::LazyFile;
use crate::media::damaged;
use crate::media::ffmpeg::Process;
use crate::media::probe::{Probe, Stream};

/// What a file states may be missing, a guess from its bit rate, or the length of its picture.
pub fn duration(file: &LazyFile, probe: &Probe, stream: Stream) -> Fallible<Time> {
    let packets = probe.packets(file, stream)?;
    let ticks = packets.iter().map(|it| it.length as f64).sum::<f64>();
    let span = packets.first().zip(packets.last()).and_then(|(first, last)| {
        Some(last.shown_at? as f64 + last.length as f64 - first.shown_at? as f64)
    });
    let counted = span.unwrap_or(0.0).max(ticks) * stream.number("time_base").unwrap_or(0.0);
    // Packets are padded, so a statement that agrees with them is the more exact.
    let stated = stream.number("duration").or(probe.duration());
    let seconds = stated.filter(|it| (it - counted).abs() < 0.1 || ticks == 0.0 && counted < *it);
    Ok(Time::from_seconds(seconds.unwrap_or(counted).max(0.0)).unwrap_or_default())
}

/// `origin` is the time in the file that counts as 0. With none, it is the first sample's.
pub fn open(file: &LazyFile, stream: Stream, duration: Time, origin: Option<f64>) -> Option<Audio> {
    let rate = stream.number("sample_rate").filter(|it| (1.0..1e7).contains(it))?;

    // It fills gaps too, so that the sound keeps to the picture.
    let timing = origin.map(|it| format!("aresample=async=1:first_pts={},", (it * rate).round()));
    // ffmpeg would make mono 3 dB softer on each side.
    let sides = match stream.number("channels") {
        Some(1.0) => "pan=stereo|c0=c0|c1=c0",
        _ => "aformat=channel_layouts=stereo",
    };
    let options = format!(
        "-map 0:{} -af {}{sides} -ar {rate} -f f32le pipe:1",
        stream.index(),
        timing.unwrap_or_default()
    );
    let file = file.clone();
    Some(Audio::new(rate as u32, duration, move || {
        let name = file.name().to_owned();
        let mut process = Process::reading("ffmpeg", &file, "-nostdin -copyts", &options)?;
        let mut bytes = Vec::new();
        Ok(Box::new(move |samples: &mut [Sample]| {
            bytes.clear();
            let _ = (&mut process).take(size_of_val(samples) as u64).read_to_end(&mut bytes);
            let values = bytes.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it));
            samples.as_flattened_mut().iter_mut().zip(values).for_each(|(own, it)| *own = it);
            let count = bytes.len() / size_of::<Sample>();
            match (count < samples.len()).then(|| process.end()) {
                Some(ending) if ending.failure.is_some() || ending.is_cut_short() => {
                    Err(damaged(&name, &ending.reason()))
                }
                _ => Ok(count),
            }
        }) as Decoder)
    }))
}
