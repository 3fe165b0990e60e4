//! The sound of an export: mixed offline, for a video or by itself.

use std::io::{self, BufWriter, Write};
use std::ops::Range;

use tempfile::NamedTempFile;

use super::schedule::Schedule;
use super::{Observer, Request};
use crate::base::diagnostic::{Diagnostic, Failure};
use crate::base::time::Time;
use crate::io::atomic::AtomicFile;
use crate::media::ffmpeg::temporary_file_error;
use crate::media::mixing::{self, RATE, Sample, Voice, sample_at};
use crate::runtime::{Replay, Soundtrack};

const BLOCK: usize = 4800;

/// The voices of an export, and which of the film's samples it has.
pub struct Mix {
    voices: Vec<Voice>,
    samples: Range<i64>,
}

pub fn soundtrack(replay: &Replay, end: Time) -> Result<Soundtrack, Failure> {
    match replay.session.may_sound() || replay.next_run().is_some() {
        true => Soundtrack::of(&replay.config, end),
        false => Ok(Soundtrack::default()),
    }
}

impl Mix {
    /// It lasts `length`, and is silent while the last frame is held.
    pub fn new(replay: &Replay, schedule: &Schedule, length: Time) -> Result<Mix, Failure> {
        let heard = schedule.times();
        let mut voices = soundtrack(replay, heard.end)?.voices;
        let first = sample_at(heard.start);
        let samples = first..sample_at(heard.start + length).max(first);
        if samples.end > sample_at(heard.end) {
            voices.iter_mut().for_each(|voice| voice.times.end = voice.times.end.min(heard.end));
        }
        Ok(Mix { voices, samples })
    }

    pub fn is_silent(&self) -> bool {
        self.voices.is_empty()
    }

    /// For ffmpeg: little-endian floats.
    pub fn into_file(
        self,
        replay: &Replay,
        observer: &mut dyn Observer,
    ) -> Result<NamedTempFile, Failure> {
        let file = NamedTempFile::new().map_err(|error| temporary_file_error(&error))?;
        let mut out = file.as_file();
        self.render(replay, observer, temporary_file_error, |block| {
            out.write_all(&Vec::from_iter(block.iter().flat_map(|it| it.to_le_bytes())))
        })?;
        Ok(file)
    }

    /// Gives `write` the samples, left and right in turn, from -1 to 1.
    fn render(
        mut self,
        replay: &Replay,
        observer: &mut dyn Observer,
        explain: impl Fn(&io::Error) -> Diagnostic,
        mut write: impl FnMut(&[f32]) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let time_of =
            |sample: i64| Time::from_frames(sample as f64, RATE.into()).unwrap_or_default();
        let range = self.samples.clone();
        self.voices.retain(|it| {
            it.samples().end >= range.start && it.samples().start <= range.end + i64::from(RATE)
        });
        replay.explained(mixing::join(&mut self.voices, |voice| voice.load(voice.times.end)))?;
        let mut waiting = self.voices.into_iter().peekable();
        let mut sounding = Vec::<Voice>::new();
        let mut clipping = None;
        let mut peak = 0.0_f32;
        for first in range.clone().step_by(BLOCK) {
            replay.session.check_interrupt()?;
            let end = range.end.min(first + BLOCK as i64);
            sounding.extend(std::iter::from_fn(|| waiting.next_if(|it| it.samples().start < end)));
            sounding.retain(|voice| voice.samples().end > first);
            let mut block: Vec<Sample> = vec![[0.0; 2]; (end - first) as usize];
            for voice in &sounding {
                replay.explained(voice.load(time_of(end)))?;
                voice.add_to(&mut block, first as f64, 1.0, |_| 1.0);
            }
            let values = block.as_flattened_mut();
            if let (None, Some(at)) = (clipping, values.iter().position(|it| it.abs() > 1.0)) {
                let sample = first + at as i64 / 2;
                let last_begun = sounding.iter().rfind(|it| it.samples().contains(&sample));
                clipping = last_begun.map(|voice| (time_of(sample), voice.span));
            }
            peak = values.iter().fold(peak, |peak, it| peak.max(it.abs()));
            values.iter_mut().for_each(|it| *it = it.clamp(-1.0, 1.0));
            write(values).map_err(|error| explain(&error))?;
        }
        // Resampling overshoots a file that is at full scale, by too little to be heard.
        if let Some((time, span)) = clipping.filter(|_| peak > 1.02) {
            let warning = Diagnostic::warning(format!(
                "the sound clips, first at {:.3}s, and its peak is {peak:.2} times what a file holds",
                time.seconds()
            ));
            let help =
                format!("multiply each `volume` by {:.2}", (100.0 / peak).floor().max(1.0) / 100.0);
            observer
                .warning(replay.failure(warning.at(span).label("this is playing then").help(help)));
        }
        Ok(())
    }
}

pub fn export_wave(
    replay: &mut Replay,
    request: &Request,
    schedule: &Schedule,
    observer: &mut dyn Observer,
) -> Result<(), Failure> {
    let times = schedule.times();
    let length = if request.frames.is_some() {
        schedule.duration
    } else {
        times.end - times.start + request.hold
    };
    let bytes = u32::try_from((sample_at(times.start + length) - sample_at(times.start)) * 4 + 36)
        .map_err(|_| {
            Diagnostic::error("this is over the limit of 6 hours that a WAV file holds")
                .help("export it in parts, with `--from` and `--to`")
        })?;
    let mix = Mix::new(replay, schedule, length)?;
    if mix.is_silent() {
        observer.notice("no sound plays, so the file is silent");
    }
    let destination = AtomicFile::new(&request.output)?;
    let mut file = BufWriter::new(destination.file()?);
    // PCM in two channels; the rate; bytes a second; 4 bytes a sample, of 16 bits a side.
    let format = [16, 0x0002_0001, RATE, RATE * 4, 0x0010_0004].map(u32::to_le_bytes).concat();
    let header = [
        b"RIFF",
        &bytes.to_le_bytes()[..],
        b"WAVEfmt ",
        &format,
        b"data",
        &(bytes - 36).to_le_bytes(),
    ];
    file.write_all(&header.concat()).map_err(|error| destination.error(&error))?;
    mix.render(
        replay,
        observer,
        |error| destination.error(error),
        |block| {
            let whole = block.iter().map(|it| (it * 32768.0).round() as i16);
            file.write_all(&Vec::from_iter(whole.flat_map(i16::to_le_bytes)))
        },
    )?;
    file.flush().map_err(|error| destination.error(&error))?;
    drop(file);
    replay.seek(times.end)?;
    super::check_before_writing(replay, request, schedule, observer)?;
    Ok(destination.commit()?)
}
