//! GIF. A pixel is written only when the scene changes it, so what stands still never flickers.

mod canvas;
mod nearest;
mod palette;

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufWriter};
use std::thread::{self, JoinHandle};

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use super::Request;
use super::pipeline::{Convert, Sink, no_thread};
use super::schedule::Schedule;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::threads::joined;
use crate::io::atomic::AtomicFile;
use canvas::{Area, CLEAR, Canvas, Patch};

/// In hundredths of a second.
const SHORTEST_DELAY: u64 = 2;

pub struct Gif {
    encoder: Encoder<BufWriter<File>>,
    destination: AtomicFile,
    canvas: Canvas,
    jobs: usize,
    fps: f64,
    /// In hundredths of a second.
    end: u64,
    frames_seen: u64,
    /// With its start. It waits until the next frame tells how long it lasts, and what it must erase.
    pending: Option<(u64, Patch)>,
    /// Each with how long it lasts.
    compressing: VecDeque<(JoinHandle<Frame<'static>>, u64)>,
}

impl Gif {
    pub fn new(
        request: &Request,
        (width, height): (usize, usize),
        schedule: &Schedule,
    ) -> Fallible<Gif> {
        let destination = AtomicFile::new(&request.output)?;
        let mut encoder =
            Encoder::new(BufWriter::new(destination.file()?), width as u16, height as u16, &[])
                .map_err(|error| failed(&destination, error))?;
        encoder.set_repeat(Repeat::Infinite).map_err(|error| failed(&destination, error))?;
        let most_colors = ((f64::from(request.quality) / 16.0 + 3.0).exp2() as usize).min(255);
        let jobs = request.jobs.max(1);
        Ok(Gif {
            encoder,
            destination,
            canvas: Canvas::new((width, height), most_colors, jobs),
            jobs,
            fps: schedule.fps,
            end: ((schedule.duration.seconds() * 100.0).round() as u64).max(SHORTEST_DELAY),
            frames_seen: 0,
            pending: None,
            compressing: VecDeque::new(),
        })
    }

    /// Sends the pending frame on its way.
    fn flush(&mut self, until: u64, erase: Option<Area>) -> Fallible<()> {
        let Some((start, mut patch)) = self.pending.take() else { return Ok(()) };
        let dispose =
            if erase.is_some() { DisposalMethod::Background } else { DisposalMethod::Keep };
        erase.into_iter().for_each(|area| self.canvas.erase(&mut patch, area));
        let Patch { area: (columns, rows), colors, indexes } = patch;
        let mut frame = Frame {
            left: columns.start as u16,
            top: rows.start as u16,
            width: columns.len() as u16,
            height: rows.len() as u16,
            dispose,
            transparent: Some(colors.len() as u8),
            palette: Some([colors.as_flattened(), &[255; 3]].concat()),
            buffer: indexes.into(),
            ..Frame::default()
        };
        self.write_all_but(self.jobs - 1)?;
        let compressing = thread::Builder::new().spawn(move || {
            frame.make_lzw_pre_encoded();
            frame
        });
        self.compressing.push_back((compressing.map_err(no_thread)?, until - start));
        Ok(())
    }

    fn write_all_but(&mut self, count: usize) -> Fallible<()> {
        let due = self.compressing.len().saturating_sub(count);
        for (compressing, mut left) in self.compressing.drain(..due) {
            let mut frame = joined(compressing.join());
            let dispose = frame.dispose;
            while left > 0 {
                frame.delay = if left > u16::MAX.into() { 60_000 } else { left as u16 };
                left -= u64::from(frame.delay);
                frame.dispose = if left == 0 { dispose } else { DisposalMethod::Keep };
                let written = self.encoder.write_lzw_pre_encoded_frame(&frame);
                written.map_err(|error| failed(&self.destination, error))?;
            }
        }
        Ok(())
    }
}

impl Sink for Gif {
    fn converter(&self) -> Convert {
        |canvas, bytes, _| {
            super::still::straight_unless_opaque(canvas, bytes, 0)?;
            for pixel in bytes.as_chunks_mut().0 {
                let [red, green, blue, alpha] = *pixel;
                *pixel = if alpha >= 128 { [red, green, blue, 255] } else { CLEAR };
            }
            Ok(())
        }
    }

    fn write(&mut self, frame: &[u8], is_repeat: bool) -> Fallible<()> {
        let pixels = frame.as_chunks().0;
        // Each frame starts at its true time, rounded, so that the delays add up to the length.
        let start = (self.frames_seen as f64 * 100.0 / self.fps).round() as u64;
        self.frames_seen += 1;
        let mut area = self.canvas.whole();
        if self.pending.is_some() {
            if is_repeat || start + SHORTEST_DELAY > self.end || self.canvas.shows(pixels) {
                return Ok(());
            }
            self.flush(start, self.canvas.cleared_by(pixels))?;
            area = self.canvas.changed_by(pixels).unwrap_or((0..1, 0..1));
        }
        self.pending = Some((start, self.canvas.patch(pixels, area)));
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Fallible<()> {
        // Some viewers draw the first frame over the last.
        self.flush(self.end, self.canvas.drawn_part())?;
        self.write_all_but(0)?;
        let writer = self.encoder.into_inner().map_err(|error| failed(&self.destination, error))?;
        writer.into_inner().map_err(|error| self.destination.error(error.error()))?;
        self.destination.commit()
    }
}

fn failed(destination: &AtomicFile, error: EncodingError) -> Diagnostic {
    destination.error(&match error {
        EncodingError::Io(error) => error,
        other => io::Error::other(other),
    })
}
