//! GIF. A pixel is written only when the scene changes it, so what stands still never flickers.

mod canvas;
mod file;
mod nearest;
mod palette;

use std::collections::VecDeque;
use std::io::{self, Write};
use std::thread::{self, JoinHandle};

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

pub use file::GifFile;

use super::Request;
use super::schedule::Schedule;
use crate::base::diagnostic::Fallible;
use crate::base::threads::joined;
use crate::raster;
use canvas::{Area, CLEAR, Canvas, Patch};

/// In hundredths of a second.
const SHORTEST_DELAY: u64 = 2;

pub struct Gif<W: Write> {
    encoder: Encoder<W>,
    canvas: Canvas,
    jobs: usize,
    fps: f64,
    /// In hundredths of a second.
    end: u64,
    frames_seen: u64,
    /// With its start. It waits until the next frame tells how long it lasts, and what it must erase.
    pending: Option<(u64, Patch)>,
    /// Each with how long it lasts.
    compressing: VecDeque<(Compressing, u64)>,
}

enum Compressing {
    Done(Frame<'static>),
    OnThread(JoinHandle<Frame<'static>>),
}

impl<W: Write> Gif<W> {
    pub fn new(
        file: W,
        request: &Request,
        (width, height): (usize, usize),
        schedule: &Schedule,
    ) -> io::Result<Gif<W>> {
        let mut encoder = Encoder::new(file, width as u16, height as u16, &[]).map_err(failed)?;
        encoder.set_repeat(Repeat::Infinite).map_err(failed)?;
        let most_colors = ((f64::from(request.quality) / 16.0 + 3.0).exp2() as usize).min(255);
        let jobs = request.jobs.max(1);
        Ok(Gif {
            encoder,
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
    fn flush(&mut self, until: u64, erase: Option<Area>) -> io::Result<()> {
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
        let compress = move || {
            frame.make_lzw_pre_encoded();
            frame
        };
        let compressing = match cfg!(target_family = "wasm") {
            true => Compressing::Done(compress()),
            false => Compressing::OnThread(thread::Builder::new().spawn(compress)?),
        };
        self.compressing.push_back((compressing, until - start));
        Ok(())
    }

    fn write_all_but(&mut self, count: usize) -> io::Result<()> {
        let due = self.compressing.len().saturating_sub(count);
        for (compressing, mut left) in self.compressing.drain(..due) {
            let mut frame = match compressing {
                Compressing::Done(frame) => frame,
                Compressing::OnThread(thread) => joined(thread.join()),
            };
            let dispose = frame.dispose;
            while left > 0 {
                frame.delay = if left > u16::MAX.into() { 60_000 } else { left as u16 };
                left -= u64::from(frame.delay);
                frame.dispose = if left == 0 { dispose } else { DisposalMethod::Keep };
                self.encoder.write_lzw_pre_encoded_frame(&frame).map_err(failed)?;
            }
        }
        Ok(())
    }

    /// `frame` is as [`convert`] gives it. `is_repeat` says that the one before was the same.
    pub fn add(&mut self, frame: &[u8], is_repeat: bool) -> io::Result<()> {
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

    pub fn finish(mut self) -> io::Result<W> {
        // Some viewers draw the first frame over the last.
        self.flush(self.end, self.canvas.drawn_part())?;
        self.write_all_but(0)?;
        self.encoder.into_inner().map_err(failed)
    }
}

/// Makes each pixel opaque or clear. It leaves `bytes` empty if the canvas's own will do.
pub fn convert(canvas: &mut raster::Canvas, bytes: &mut Vec<u8>, _: u64) -> Fallible<()> {
    super::still::straight_unless_opaque(canvas, bytes, 0)?;
    for pixel in bytes.as_chunks_mut().0 {
        let [red, green, blue, alpha] = *pixel;
        *pixel = if alpha >= 128 { [red, green, blue, 255] } else { CLEAR };
    }
    Ok(())
}

fn failed(error: EncodingError) -> io::Error {
    match error {
        EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}
