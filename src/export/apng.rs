//! Animated PNG: lossless, with full transparency. Each frame holds only the part that changed.

use std::fs::File;
use std::io;
use std::path::Path;

use super::pipeline::{Convert, Sink};
use super::schedule::Schedule;
use super::{changed_box, still};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::io::atomic::AtomicFile;

pub struct Apng {
    writer: png::Writer<File>,
    destination: AtomicFile,
    size: (usize, usize),
    previous: Vec<[u8; 4]>,
}

impl Apng {
    pub fn new(output: &Path, size: (usize, usize), schedule: &Schedule) -> Fallible<Apng> {
        let destination = AtomicFile::new(output)?;
        let mut encoder = png::Encoder::new(destination.file()?, size.0 as u32, size.1 as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_deflate_compression(png::DeflateCompression::Level(4));
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        let (seconds, frames) = as_fraction(schedule.fps);
        let animated = encoder
            .set_animated(u32::try_from(schedule.count()).unwrap_or(u32::MAX), 0)
            .and_then(|()| encoder.set_frame_delay(seconds, frames));
        let writer = animated
            .and_then(|()| encoder.write_header())
            .map_err(|error| failed(&destination, error))?;
        Ok(Apng { writer, destination, size, previous: Vec::new() })
    }

    fn add(&mut self, pixels: &[[u8; 4]], is_repeat: bool) -> Result<(), png::EncodingError> {
        let (width, height) = self.size;
        if self.previous.is_empty() {
            self.previous = pixels.into();
            return self.writer.write_image_data(pixels.as_flattened());
        }
        let changed = (!is_repeat)
            .then(|| changed_box(width, height, |index| pixels[index] != self.previous[index]));
        let (columns, rows) = changed.flatten().unwrap_or((0..1, 0..1));
        self.previous.copy_from_slice(pixels);
        self.writer.reset_frame_position()?;
        self.writer.set_frame_dimension(columns.len() as u32, rows.len() as u32)?;
        self.writer.set_frame_position(columns.start as u32, rows.start as u32)?;
        let part: Vec<[u8; 4]> =
            rows.flat_map(|y| &pixels[y * width..][columns.clone()]).copied().collect();
        self.writer.write_image_data(part.as_flattened())
    }
}

/// So many seconds for so many frames.
fn as_fraction(fps: f64) -> (u16, u16) {
    let fractions = (1..=u16::MAX)
        .map(|seconds| (seconds, f64::from(seconds) * fps))
        .filter(|(_, frames)| (1.0..=65535.0).contains(&frames.round()));
    let error = |(_, frames): &(u16, f64)| ((frames.round() / frames - 1.0).abs() * 1e9) as u64;
    fractions
        .min_by_key(error)
        .map_or((u16::MAX, 1), |(seconds, frames)| (seconds, frames.round() as u16))
}

fn failed(destination: &AtomicFile, error: png::EncodingError) -> Diagnostic {
    destination.error(&match error {
        png::EncodingError::IoError(error) => error,
        other => io::Error::other(other),
    })
}

impl Sink for Apng {
    fn converter(&self) -> Convert {
        still::straight_unless_opaque
    }

    fn write(&mut self, frame: &[u8], is_repeat: bool) -> Fallible<()> {
        self.add(frame.as_chunks().0, is_repeat).map_err(|error| failed(&self.destination, error))
    }

    fn finish(self: Box<Self>) -> Fallible<()> {
        self.writer.finish().map_err(|error| failed(&self.destination, error))?;
        self.destination.commit()
    }
}
