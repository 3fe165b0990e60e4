//! Draws a frame band by band, so that the pixels being worked on stay in the cache, and skips the
//! parts of each band that are the same as on the canvas already.

mod blend;
mod coverage;
mod outlines;
mod sketch;

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use kurbo::Affine;

pub use sketch::Sketch;

use super::Canvas;
use crate::picture::Picture;
use blend::Band;
use coverage::Coverage;
use sketch::{Mark, Sketcher};

/// Pixels are worked on this many at a time, in chunks that start at a multiple of it.
const CHUNK: usize = 8;
pub const BAND_HEIGHT: usize = 32;

#[derive(Default)]
pub struct Direct {
    sketcher: Sketcher,
    coverage: Coverage,
    bands: Vec<Work>,
    /// The memory of an earlier sketch.
    spare: Vec<sketch::Stroke>,
}

/// What there is to do in one band.
#[derive(Default)]
struct Work {
    /// The chunks of each row that must be drawn again.
    damage: Range<usize>,
    /// Each stroke that touches them, with its first row in `Coverage` if it is an area.
    strokes: Vec<(u32, u32)>,
}

/// A box of whole chunks and rows.
#[derive(Clone, PartialEq)]
struct Extent {
    chunks: Range<u32>,
    rows: Range<u32>,
}

impl Extent {
    fn bands(&self) -> Range<usize> {
        self.rows.start as usize / BAND_HEIGHT..(self.rows.end as usize).div_ceil(BAND_HEIGHT)
    }

    fn chunks(&self) -> Range<usize> {
        self.chunks.start as usize..self.chunks.end as usize
    }

    fn rows(&self) -> Range<usize> {
        self.rows.start as usize..self.rows.end as usize
    }
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.max(b.start)..a.end.min(b.end)
}

impl Direct {
    /// Gives false, and draws nothing, if vello alone will do it better.
    pub fn draw(&mut self, picture: &Picture, transform: Affine, canvas: &mut Canvas) -> bool {
        let size = (canvas.width, canvas.height);
        let Some(sketch) =
            self.sketcher.sketch(picture, transform, size, std::mem::take(&mut self.spare))
        else {
            return false;
        };
        let before = canvas.shows.take();
        self.find_damage(&sketch, before.as_ref(), size);
        dispatch!(Level::new(), _ => self.redraw(&sketch, canvas));
        self.spare = before.map(|before| before.strokes).unwrap_or_default();
        self.spare.clear();
        canvas.shows = Some(sketch);
        canvas.note_change(self.bands.iter().map(|band| !band.damage.is_empty()));
        true
    }

    fn find_damage(
        &mut self,
        sketch: &Sketch,
        before: Option<&Sketch>,
        (width, height): (usize, usize),
    ) {
        let before = before.filter(|before| before.background == sketch.background);
        self.bands.resize_with(height.div_ceil(BAND_HEIGHT), Work::default);
        for band in &mut self.bands {
            band.damage = if before.is_some() { 0..0 } else { 0..width.div_ceil(CHUNK) };
            band.strokes.clear();
        }
        let Some(before) = before else { return };
        // Lining the two up from both ends finds a stroke that was added or taken away.
        let (old, new) = (&before.strokes, &sketch.strokes);
        let same_at_end =
            old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
        let (old, new) = (&old[..old.len() - same_at_end], &new[..new.len() - same_at_end]);
        for index in (0..old.len().max(new.len())).filter(|&index| old.get(index) != new.get(index))
        {
            for extent in
                [old.get(index), new.get(index)].into_iter().flatten().map(|stroke| &stroke.extent)
            {
                for Work { damage, .. } in &mut self.bands[extent.bands()] {
                    let chunks = extent.chunks();
                    *damage = if damage.end == 0 {
                        chunks
                    } else {
                        damage.start.min(chunks.start)..damage.end.max(chunks.end)
                    };
                }
            }
        }
    }

    /// Inlined, with all that it calls, into a copy for each kind of processor.
    #[inline(always)]
    fn redraw(&mut self, sketch: &Sketch, canvas: &mut Canvas) {
        self.coverage.clear();
        for (index, stroke) in sketch.strokes.iter().enumerate() {
            let mut first_row = None;
            for band in &mut self.bands[stroke.extent.bands()] {
                if overlap(&band.damage, &stroke.extent.chunks()).is_empty() {
                    continue;
                }
                if let (Mark::Area(area), None) = (&stroke.mark, first_row) {
                    first_row = Some(self.coverage.add(area, &stroke.extent, stroke.opacity));
                }
                band.strokes.push((index as u32, first_row.unwrap_or_default()));
            }
        }
        let width = canvas.width;
        for (index, (pixels, work)) in
            canvas.pixels.chunks_mut(width * BAND_HEIGHT).zip(&self.bands).enumerate()
        {
            let top = index * BAND_HEIGHT;
            let mut band = Band {
                rows: top..top + pixels.len() / width,
                pixels,
                width,
                chunks: work.damage.clone(),
            };
            band.fill(sketch.background);
            for &(stroke, first_row) in &work.strokes {
                let stroke = &sketch.strokes[stroke as usize];
                match &stroke.mark {
                    Mark::Block(block) => band.block(block, stroke),
                    Mark::Area(_) => band.area(&self.coverage, first_row as usize, stroke),
                    Mark::Sprite(sprite) => band.sprite(sprite.canvas(), stroke),
                }
            }
        }
    }
}
