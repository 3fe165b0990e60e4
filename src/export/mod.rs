//! Draws a run into a file.

mod apng;
mod gif;
#[cfg(anim_web)]
pub mod in_memory;
mod pipeline;
mod schedule;
mod sheet;
mod sound;
mod still;
mod subtitles;
mod vector;
mod video;

use std::ops::Range;
use std::path::{Path, PathBuf};

use kurbo::Size;
use tempfile::NamedTempFile;

pub use still::{Numbering, encode as png_bytes};

use crate::base::diagnostic::{Diagnostic, Failure, Fallible};
use crate::base::time::Time;
use crate::base::{limits, number};
use crate::io::atomic::AtomicFile;
use crate::io::files;
use crate::io::inputs::Inputs;
use crate::runtime::Replay;
use pipeline::Sink;
use schedule::Schedule;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Png,
    Gif,
    Apng,
    Mp4,
    Webm,
    Mov,
    Lottie,
    /// Lottie in a zip archive.
    DotLottie,
    Svg,
    Wav,
    Srt,
    Vtt,
    /// Raw frames with straight alpha.
    Rgba,
}

impl Format {
    pub const NAMED: [(&str, Format); 13] = [
        ("png", Format::Png),
        ("gif", Format::Gif),
        ("apng", Format::Apng),
        ("mp4", Format::Mp4),
        ("webm", Format::Webm),
        ("mov", Format::Mov),
        ("json", Format::Lottie),
        ("lottie", Format::DotLottie),
        ("svg", Format::Svg),
        ("wav", Format::Wav),
        ("srt", Format::Srt),
        ("vtt", Format::Vtt),
        ("rgba", Format::Rgba),
    ];

    pub fn named(name: &str) -> Result<Format, String> {
        let known = Format::NAMED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let names = crate::base::diagnostic::listed(Format::NAMED.map(|(name, _)| name), "and");
        known
            .map(|(_, format)| *format)
            .ok_or_else(|| format!("`{name}` is not a format; the formats are {names}"))
    }

    pub fn is_vector(self) -> bool {
        matches!(self, Format::Lottie | Format::DotLottie | Format::Svg)
    }

    pub fn has_picture(self) -> bool {
        !matches!(self, Format::Wav | Format::Srt | Format::Vtt)
    }

    fn has_sound(self) -> bool {
        matches!(self, Format::Mp4 | Format::Webm | Format::Mov | Format::Wav)
    }

    pub fn of(path: &Path) -> Result<Format, String> {
        match path.extension() {
            Some(extension) => Format::named(&extension.to_string_lossy()),
            None => Err(format!(
                "`{}` has no extension to tell its format by, such as `.mp4`",
                path.display()
            )),
        }
    }
}

#[derive(Clone)]
pub struct Request {
    /// `-` is standard output.
    pub output: PathBuf,
    pub format: Format,
    pub at: Option<Time>,
    pub from: Option<Time>,
    pub to: Option<Time>,
    pub frames: Option<Range<u64>>,
    /// Which of how many pieces of the frames, from 1.
    pub part: Option<(u32, u32)>,
    pub fps: Option<f64>,
    pub scale: f64,
    pub width: Option<u32>,
    pub hold: Time,
    pub jobs: usize,
    /// From 1 to 100.
    pub quality: u8,
    /// How many moments are averaged into each frame.
    pub motion_blur: u32,
    /// How many frames a contact sheet has.
    pub sheet: Option<u32>,
    /// Whether it is an error to leave anything out.
    pub is_strict: bool,
}

/// What an export tells its caller while it works.
pub trait Observer {
    fn notice(&mut self, text: &str);
    fn warning(&mut self, warning: Failure);
    fn progress(&mut self, done: u64, total: u64);
    /// It is asked before the output takes its name.
    fn consent(&self) -> Fallible<()> {
        Ok(())
    }
}

/// What was written.
pub struct Summary {
    pub frames: u64,
    pub size: (usize, usize),
    pub fps: f64,
}

impl Request {
    pub const DEFAULT_QUALITY: u8 = 80;

    pub fn new(output: PathBuf, format: Format) -> Request {
        let jobs = crate::raster::cores();
        Request {
            output,
            format,
            at: None,
            from: None,
            to: None,
            frames: None,
            part: None,
            fps: None,
            scale: 1.0,
            width: None,
            hold: Time::ZERO,
            jobs,
            quality: Request::DEFAULT_QUALITY,
            motion_blur: 1,
            sheet: None,
            is_strict: false,
        }
    }

    /// Whether it is one picture.
    pub fn is_still(&self) -> bool {
        self.at.is_some()
            || (self.format == Format::Png && still::Numbering::of(&self.output).is_none())
    }

    fn pixel_size(&self, stage: Size) -> Fallible<(usize, usize)> {
        pixel_size(stage * self.width.map_or(self.scale, |width| f64::from(width) / stage.width))
    }
}

pub fn pixel_size(size: Size) -> Fallible<(usize, usize)> {
    let Size { width, height } = size.round();
    if width.max(height) > limits::PICTURE_SIDE.into() {
        let limit = number::grouped(limits::PICTURE_SIDE.into());
        return Err(Diagnostic::error(format!(
            "the picture would be {width}×{height}, and the limit is {limit} pixels a side"
        )));
    }
    Ok(((width as usize).max(1), (height as usize).max(1)))
}

/// An earlier file of the same name stays as it is unless the export succeeds.
pub fn export(
    replay: &mut Replay,
    request: &Request,
    observer: &mut dyn Observer,
) -> Result<Summary, Failure> {
    let outcome = draw(replay, request, observer);
    pass_on_warnings(replay, observer);
    outcome
}

fn pass_on_warnings(replay: &mut Replay, observer: &mut dyn Observer) {
    replay.take_warnings().into_iter().for_each(|warning| observer.warning(warning));
}

fn draw(
    replay: &mut Replay,
    request: &Request,
    observer: &mut dyn Observer,
) -> Result<Summary, Failure> {
    replay.seek(Time::ZERO)?;
    pass_on_warnings(replay, observer);
    let schedule = Schedule::new(replay, request, observer)?;
    check_before_writing(replay, request, &schedule, observer)?;
    if let Some(count) = request.sheet {
        return sheet::export(replay, request, &schedule, count, observer);
    }
    if !request.format.has_picture() {
        let export =
            if request.format == Format::Wav { sound::export_wave } else { subtitles::export };
        export(replay, request, &schedule, observer)?;
        return Ok(Summary { frames: schedule.count(), size: (0, 0), fps: schedule.fps });
    }
    let sound = sound_for(replay, request, &schedule, observer)?;
    let first = replay.picture_at(schedule.time_of(schedule.frames.start))?;
    let size = request.pixel_size(first.size)?;
    let summary = Summary { frames: schedule.count(), size, fps: schedule.fps };
    let mut sink: Box<dyn Sink> = match request.format {
        Format::Lottie | Format::DotLottie | Format::Svg => {
            let pieces = vector::export(replay, request, &schedule, (first.size, size), observer)?;
            check_before_writing(replay, request, &schedule, observer)?;
            let destination = AtomicFile::new(&request.output)?;
            let written = vector::write(request.format, &pieces, destination.file()?);
            written.map_err(|error| destination.error(&error))?;
            destination.commit()?;
            return Ok(summary);
        }
        Format::Png => still::sink(&request.output, &schedule)?,
        Format::Rgba => Box::new(still::Raw::new(&request.output)?),
        Format::Gif => Box::new(gif::GifFile::new(request, size, &schedule)?),
        Format::Apng => Box::new(apng::Apng::new(&request.output, size, &schedule)?),
        Format::Mp4 | Format::Webm | Format::Mov => {
            Box::new(video::Video::new(request, size, &first, schedule.fps, sound, observer)?)
        }
        Format::Wav | Format::Srt | Format::Vtt => unreachable!("it has no picture"),
    };
    pipeline::run(replay, request, &schedule, size, &mut *sink, observer)?;
    check_before_writing(replay, request, &schedule, observer)?;
    sink.finish()?;
    Ok(summary)
}

/// The mixed sound, if there is any and the format carries it.
fn sound_for(
    replay: &Replay,
    request: &Request,
    schedule: &Schedule,
    observer: &mut dyn Observer,
) -> Result<Option<NamedTempFile>, Failure> {
    if request.is_still() || request.part.is_some() {
        return Ok(None);
    }
    let length = Time::from_frames(schedule.count() as f64, schedule.fps).unwrap_or_default();
    match sound::Mix::new(replay, schedule, length)? {
        mix if mix.is_silent() => Ok(None),
        mix if request.format.has_sound() => mix.into_file(replay, observer).map(Some),
        _ => {
            observer.notice("this format has no sound; `.mp4`, `.webm` and `.mov` carry it, and `.wav` is the sound alone");
            Ok(None)
        }
    }
}

/// A script may read a file, or warn, at any time, so this is asked again just before the output takes its name.
fn check_before_writing(
    replay: &mut Replay,
    request: &Request,
    schedule: &Schedule,
    observer: &mut dyn Observer,
) -> Fallible<()> {
    pass_on_warnings(replay, observer);
    protect_inputs(replay, request, schedule).and_then(|()| observer.consent())
}

fn protect_inputs(replay: &Replay, request: &Request, schedule: &Schedule) -> Fallible<()> {
    let inputs = Inputs::of(&replay.config.files);
    let output = &request.output;
    let is_numbered = request.format == Format::Png && request.sheet.is_none();
    let Some(numbering) = still::Numbering::of(output).filter(|_| is_numbered) else {
        return inputs.protect_from(output);
    };
    // There may be far more frames than files.
    let existing = std::fs::read_dir(files::or_here(output.parent().unwrap_or(output)));
    (existing.into_iter().flatten().flatten())
        .filter_map(|file| numbering.frame_in(file.file_name().to_str()?))
        .filter(|frame| schedule.frames.contains(frame))
        .try_for_each(|frame| inputs.protect_from(&output.with_file_name(numbering.name(frame))))
}

/// The smallest box around the pixels for which `differs` is true, as ranges of columns and rows.
fn changed_box(
    width: usize,
    height: usize,
    differs: impl Fn(usize) -> bool,
) -> Option<(Range<usize>, Range<usize>)> {
    let mut found: Option<(Range<usize>, Range<usize>)> = None;
    for y in 0..height {
        let Some(left) = (0..width).find(|x| differs(y * width + x)) else { continue };
        let right = (left..width).rfind(|x| differs(y * width + x)).unwrap_or(left) + 1;
        let (columns, rows) = found.get_or_insert((left..right, y..y));
        *columns = columns.start.min(left)..columns.end.max(right);
        rows.end = y + 1;
    }
    found
}
