//! GIF. A pixel is written only when the scene changes it, so what stands still never flickers.

use std::fs::File;
use std::io::{self, BufWriter};
use std::ops::Range;

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use super::palette::{Census, Palette, Rgb, distance};
use super::pipeline::{Convert, Sink};
use super::schedule::Schedule;
use super::{Request, changed_box};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::io::atomic::AtomicFile;

/// Opaque, or all 0.
type Pixel = [u8; 4];
/// Columns and rows.
type Area = (Range<usize>, Range<usize>);

const CLEAR: Pixel = [0; 4];
/// In hundredths of a second.
const SHORTEST_DELAY: u64 = 2;

pub struct Gif {
    encoder: Encoder<BufWriter<File>>,
    destination: AtomicFile,
    width: usize,
    height: usize,
    most_colors: usize,
    fps: f64,
    /// In hundredths of a second.
    end: u64,
    frames_seen: u64,
    /// The scene as it was last written, and what a viewer shows for it.
    wanted: Vec<Pixel>,
    shown: Vec<Pixel>,
    /// Waits until the next frame tells how long it lasts, and what it must erase.
    pending: Option<Patch>,
}

struct Patch {
    start: u64,
    area: Area,
    colors: Vec<Rgb>,
    /// One past the last colour leaves a pixel as it is.
    indexes: Vec<u8>,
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
        Ok(Gif {
            encoder,
            destination,
            width,
            height,
            most_colors: ((f64::from(request.quality) / 16.0 + 3.0).exp2() as usize).min(255),
            fps: schedule.fps,
            end: ((schedule.duration.seconds() * 100.0).round() as u64).max(SHORTEST_DELAY),
            frames_seen: 0,
            wanted: vec![CLEAR; width * height],
            shown: vec![CLEAR; width * height],
            pending: None,
        })
    }

    fn indexes_in(&self, (columns, rows): Area) -> impl Iterator<Item = usize> + use<> {
        let width = self.width;
        rows.flat_map(move |y| columns.clone().map(move |x| y * width + x))
    }

    /// Writes the pending frame. GIF can only erase a frame's whole area, so that grows to take in `erase`.
    fn flush(&mut self, until: u64, erase: Option<Area>) -> Fallible<()> {
        let Some(Patch { start, mut area, colors, mut indexes }) = self.pending.take() else {
            return Ok(());
        };
        let keep = colors.len() as u8;
        if let Some((columns, rows)) = &erase {
            let join = |a: &Range<usize>, b: &Range<usize>| a.start.min(b.start)..a.end.max(b.end);
            let grown = (join(&area.0, columns), join(&area.1, rows));
            let mut old = indexes.into_iter();
            let was_inside = |index: usize| {
                area.0.contains(&(index % self.width)) && area.1.contains(&(index / self.width))
            };
            indexes = self
                .indexes_in(grown.clone())
                .map(|index| was_inside(index).then(|| old.next()).flatten().unwrap_or(keep))
                .collect();
            self.indexes_in(grown.clone())
                .for_each(|index| (self.wanted[index], self.shown[index]) = (CLEAR, CLEAR));
            area = grown;
        }
        let mut frame = Frame {
            left: area.0.start as u16,
            top: area.1.start as u16,
            width: area.0.len() as u16,
            height: area.1.len() as u16,
            transparent: Some(keep),
            palette: Some([colors.as_flattened(), &[255; 3]].concat()),
            buffer: indexes.into(),
            ..Frame::default()
        };
        let mut left = until - start;
        while left > 0 {
            frame.delay = if left > u16::MAX.into() { 60_000 } else { left as u16 };
            left -= u64::from(frame.delay);
            frame.dispose = if erase.is_some() && left == 0 {
                DisposalMethod::Background
            } else {
                DisposalMethod::Keep
            };
            self.encoder.write_frame(&frame).map_err(|error| failed(&self.destination, error))?;
        }
        Ok(())
    }

    fn patch(&mut self, pixels: &[Pixel], area: Area, start: u64) -> Patch {
        let rgb = |[red, green, blue, _]: Pixel| [red, green, blue];
        let mut census = Census::default();
        for y in area.1.clone() {
            let mut at = y * self.width + area.0.start;
            for run in pixels[y * self.width..][area.0.clone()].chunk_by(|a, b| a == b) {
                let changed =
                    self.wanted[at..at + run.len()].iter().filter(|old| **old != run[0]).count()
                        as u32;
                let goes_on_below = |rows: usize| {
                    pixels.get(at + run.len() / 2 + rows * self.width) == Some(&run[0])
                };
                if changed > 0 {
                    let is_flat = (run.len() >= 3
                        || pixels.get(at + 2) == Some(&run[0])
                        || at >= 2 && pixels[at - 2] == run[0])
                        && goes_on_below(1)
                        && goes_on_below(2);
                    census.add(rgb(run[0]), changed, if is_flat { changed } else { 0 });
                }
                at += run.len();
            }
        }
        let mut palette = Palette::new(&census, self.most_colors);
        let keep = palette.colors.len() as u8;
        let mut last = (CLEAR, 0);
        let indexes = self.indexes_in(area.clone()).map(|at| {
            let pixel = pixels[at];
            if std::mem::replace(&mut self.wanted[at], pixel) == pixel {
                return keep;
            }
            if last.0 != pixel {
                last = (pixel, palette.index_of(rgb(pixel)));
            }
            let [red, green, blue] = palette.colors[usize::from(last.1)];
            if self.shown[at] != CLEAR
                && distance(rgb(self.shown[at]), rgb(pixel))
                    <= distance([red, green, blue], rgb(pixel))
            {
                return keep;
            }
            self.shown[at] = [red, green, blue, 255];
            last.1
        });
        Patch { start, area, indexes: indexes.collect(), colors: palette.colors }
    }
}

impl Sink for Gif {
    fn converter(&self) -> Convert {
        |canvas, bytes, _| {
            super::still::straight_bytes(canvas, bytes)?;
            for pixel in bytes.as_chunks_mut().0 {
                let [red, green, blue, alpha] = *pixel;
                *pixel = if alpha >= 128 { [red, green, blue, 255] } else { CLEAR };
            }
            Ok(())
        }
    }

    fn write(&mut self, frame: &[u8], is_repeat: bool) -> Fallible<()> {
        let (pixels, (width, height)): (&[Pixel], _) =
            (frame.as_chunks().0, (self.width, self.height));
        // Each frame starts at its true time, rounded, so that the delays add up to the length.
        let start = (self.frames_seen as f64 * 100.0 / self.fps).round() as u64;
        self.frames_seen += 1;
        let mut area = (0..width, 0..height);
        if self.pending.is_some() {
            if is_repeat || start + SHORTEST_DELAY > self.end || pixels == self.wanted {
                return Ok(());
            }
            self.flush(
                start,
                changed_box(width, height, |index| {
                    pixels[index] == CLEAR && self.wanted[index] != CLEAR
                }),
            )?;
            area = changed_box(width, height, |index| pixels[index] != self.wanted[index])
                .unwrap_or((0..1, 0..1));
        }
        self.pending = Some(self.patch(pixels, area, start));
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Fallible<()> {
        // Some viewers draw the first frame over the last.
        let drawn = changed_box(self.width, self.height, |index| self.wanted[index] != CLEAR)
            .filter(|_| self.wanted.contains(&CLEAR));
        self.flush(self.end, drawn)?;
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
