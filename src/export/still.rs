//! PNG, as one picture or as numbered frames, and raw frames.

use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::pipeline::{Convert, Sink};
use super::schedule::Schedule;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::io::atomic::{AtomicFile, AtomicFiles, cannot_write, is_standard_output, write_file};
use crate::io::files;
use crate::raster::Canvas;

pub fn encode(canvas: &Canvas) -> Fallible<Vec<u8>> {
    let straight = (!canvas.is_opaque()).then(|| canvas.straight());
    let pixels = straight.as_ref().map_or(canvas.bytes(), |straight| straight.as_flattened());
    encode_straight(pixels, (canvas.width as u32, canvas.height as u32), png::Compression::Fast)
}

pub fn encode_straight(
    pixels: &[u8],
    (width, height): (u32, u32),
    compression: png::Compression,
) -> Fallible<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(compression);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let written = encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(pixels).and_then(|()| writer.finish()));
    written.map_err(|error| Diagnostic::error(format!("cannot encode the PNG: {error}")))?;
    Ok(bytes)
}

pub fn straight_bytes(canvas: &mut Canvas, bytes: &mut Vec<u8>) {
    bytes.clear();
    if canvas.is_opaque() {
        bytes.extend_from_slice(canvas.bytes())
    } else {
        *bytes = canvas.straight().into_flattened()
    }
}

pub fn straight_unless_opaque(canvas: &mut Canvas, bytes: &mut Vec<u8>, _: u64) -> Fallible<()> {
    *bytes = if canvas.is_opaque() { Vec::new() } else { canvas.straight().into_flattened() };
    Ok(())
}

/// A file name with `%d` or `%04d` in it.
pub struct Numbering {
    before: String,
    digits: usize,
    after: String,
}

impl Numbering {
    pub fn of(path: &Path) -> Option<Numbering> {
        let name = path.file_name()?.to_str()?;
        name.match_indices('%').find_map(|(at, _)| {
            let (digits, after) = name[at + 1..].split_once('d')?;
            let digits = if digits.is_empty() {
                0
            } else {
                digits.parse().ok().filter(|digits| *digits <= 20)?
            };
            Some(Numbering { before: name[..at].into(), digits, after: after.into() })
        })
    }

    pub fn name(&self, frame: u64) -> String {
        format!("{}{frame:0digits$}{}", self.before, self.after, digits = self.digits)
    }

    /// The only frame that could have this name, even where capitals make no difference.
    pub fn frame_in(&self, name: &str) -> Option<u64> {
        name.get(self.before.len()..name.len().checked_sub(self.after.len())?)?.parse().ok()
    }
}

pub fn sink(output: &Path, schedule: &Schedule) -> Fallible<Box<dyn Sink>> {
    let target = match Numbering::of(output) {
        Some(numbering) => Target::Numbered(
            AtomicFiles::new(files::or_here(output.parent().unwrap_or(output)))?,
            numbering,
        ),
        None => Target::One(output.into(), Vec::new()),
    };
    Ok(Box::new(Png { target, written: schedule.frames.start..schedule.frames.start }))
}

struct Png {
    target: Target,
    written: Range<u64>,
}

enum Target {
    One(PathBuf, Vec<u8>),
    Numbered(AtomicFiles, Numbering),
}

impl Sink for Png {
    fn converter(&self) -> Convert {
        |canvas, bytes, _| encode(canvas).map(|encoded| *bytes = encoded)
    }

    fn write(&mut self, frame: &[u8], _: bool) -> Fallible<()> {
        match &mut self.target {
            Target::One(_, bytes) => *bytes = frame.into(),
            Target::Numbered(drafts, numbering) => {
                drafts.add(&numbering.name(self.written.end), frame)?
            }
        }
        self.written.end += 1;
        Ok(())
    }

    fn finish(self: Box<Self>) -> Fallible<()> {
        match self.target {
            Target::One(path, bytes) => write_file(&path, &bytes),
            Target::Numbered(drafts, numbering) => {
                drafts.commit(self.written.map(|frame| numbering.name(frame)))
            }
        }
    }
}

/// Frames go to standard output as they come.
pub struct Raw {
    path: PathBuf,
    // Declared first, so that it is closed before its draft is removed.
    writer: Box<dyn Write + Send>,
    destination: Option<AtomicFile>,
}

impl Raw {
    pub fn new(output: &Path) -> Fallible<Raw> {
        let destination =
            (!is_standard_output(output)).then(|| AtomicFile::new(output)).transpose()?;
        let writer: Box<dyn Write + Send> = match &destination {
            Some(destination) => Box::new(destination.file()?),
            // Rust's own standard output searches all that it is given for a line break.
            #[cfg(unix)]
            None if let Ok(pipe) = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned() => {
                Box::new(std::fs::File::from(pipe))
            }
            None => Box::new(io::stdout()),
        };
        Ok(Raw { path: output.into(), destination, writer })
    }
}

impl Sink for Raw {
    fn converter(&self) -> Convert {
        straight_unless_opaque
    }

    fn write(&mut self, frame: &[u8], _: bool) -> Fallible<()> {
        self.writer
            .write_all(frame)
            .and_then(|()| self.writer.flush())
            .map_err(|error| cannot_write(&self.path, &error))
    }

    fn finish(self: Box<Self>) -> Fallible<()> {
        self.destination.map_or(Ok(()), AtomicFile::commit)
    }
}
