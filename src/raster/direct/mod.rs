//! Draws a frame band by band, so that the pixels being worked on stay in the cache, and skips the
//! parts of each band that are the same as on the canvas already.

mod band;
mod blend;
mod block;
mod builder;
mod commands;
mod coverage;
mod edges;
mod groups;
mod modes;
mod polygon_cache;
mod prefetch;
mod ramp;
mod sprite;
mod stamps;
mod texture;

use std::ops::Range;
use std::sync::Mutex;

use fearless_simd::{Level, Simd, dispatch};
use kurbo::{Affine, Rect};

pub use commands::CommandList;

use super::Canvas;
use crate::base::locked;
use crate::base::threads::side_by_side;
use crate::display::{Item, Shape};
use band::{Band, Scratch};
use builder::CommandListBuilder;
use commands::{DrawCommand, Primitive};
use edges::{Edges, strips_touched};
use stamps::Stamps;

/// Pixels are worked on this many at a time, in chunks that start at a multiple of it.
const CHUNK: usize = 8;
pub const BAND_HEIGHT: usize = 32;
/// Starting a thread takes about as long as drawing this many chunks.
const CHUNKS_FOR_A_THREAD: usize = 40_000;

#[derive(Default)]
pub struct Direct {
    builder: CommandListBuilder,
    bands: Vec<Work>,
    /// The commands in the damage that need work before any band can have them. Threads take them in turn.
    to_prepare: Vec<u32>,
    /// One for each thread, of which so many took turns in this frame.
    prepared: Vec<(Edges, Stamps)>,
    turns: usize,
    scratches: Vec<Scratch>,
    /// The memory of an earlier command list.
    spare: Vec<DrawCommand>,
}

/// What there is to do in one band.
#[derive(Default)]
struct Work {
    /// The chunks of each row that must be drawn again.
    damage: Range<usize>,
    /// Each command that touches them, with its place in `to_prepare` if it has one.
    commands: Vec<(u32, u32)>,
}

/// A box of whole chunks and rows.
#[derive(Clone, Default, PartialEq)]
struct Extent {
    chunks: Range<u32>,
    rows: Range<u32>,
}

impl Extent {
    fn bands(&self) -> Range<usize> {
        self.rows.start as usize / BAND_HEIGHT..(self.rows.end as usize).div_ceil(BAND_HEIGHT)
    }

    fn strips(&self) -> Range<usize> {
        strips_touched(&self.rows())
    }

    fn chunks(&self) -> Range<usize> {
        self.chunks.start as usize..self.chunks.end as usize
    }

    fn rows(&self) -> Range<usize> {
        self.rows.start as usize..self.rows.end as usize
    }

    fn rect(&self) -> Rect {
        let [left, right] = [self.chunks.start, self.chunks.end].map(|it| it * CHUNK as u32);
        Rect::new(left.into(), self.rows.start.into(), right.into(), self.rows.end.into())
    }

    fn union(self, other: Extent) -> Extent {
        let both = |a: Range<u32>, b: Range<u32>| a.start.min(b.start)..a.end.max(b.end);
        Extent { chunks: both(self.chunks, other.chunks), rows: both(self.rows, other.rows) }
    }
}

#[inline(always)]
fn overlap(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.max(b.start)..a.end.min(b.end)
}

impl Direct {
    /// `None` if its sprites would take too much memory.
    pub fn list(
        &mut self,
        background: Option<&Shape>,
        items: &[Item],
        transform: Affine,
        canvas: &Canvas,
    ) -> Option<CommandList> {
        let size = (canvas.width, canvas.height);
        self.builder.build(background, items, transform, size, std::mem::take(&mut self.spare))
    }

    /// `list` is for this canvas.
    pub fn draw(&mut self, list: CommandList, canvas: &mut Canvas, most_threads: usize) {
        let size = (canvas.width, canvas.height);
        let before = canvas.shows.take();
        self.find_damage(&list, before.as_ref(), size);
        let threads = (self.share_out(&list) / CHUNKS_FOR_A_THREAD).clamp(1, most_threads.max(1));
        self.prepare(&list, threads);
        self.redraw(&list, canvas, threads);
        self.spare = before.map(|before| before.commands).unwrap_or_default();
        self.spare.clear();
        canvas.shows = Some(list);
        canvas.note_change(self.bands.iter().map(|band| !band.damage.is_empty()));
    }

    /// How many threads prepared the last frame that it drew.
    #[cfg(test)]
    pub fn threads_used(&self) -> usize {
        self.turns
    }

    fn find_damage(
        &mut self,
        list: &CommandList,
        before: Option<&CommandList>,
        (width, height): (usize, usize),
    ) {
        let before = before.filter(|before| before.background == list.background);
        let whole = 0..width.div_ceil(CHUNK);
        self.bands.resize_with(height.div_ceil(BAND_HEIGHT), Work::default);
        for band in &mut self.bands {
            band.damage = if before.is_some() { 0..0 } else { whole.clone() };
            band.commands.clear();
        }
        let Some(before) = before else { return };
        // Lining the two up from both ends finds a command that was added or taken away.
        let old = &before.commands;
        let new = &list.commands;
        let same_at_end =
            old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
        let old = &old[..old.len() - same_at_end];
        let new = &new[..new.len() - same_at_end];
        let changed =
            (0..old.len().max(new.len())).filter(|&index| old.get(index) != new.get(index));
        for (count, index) in changed.enumerate() {
            if count > 32 * self.bands.len() && self.is_mostly_damaged(count, whole.end) {
                return self.bands.iter_mut().for_each(|band| band.damage = whole.clone());
            }
            for extent in [old.get(index), new.get(index)]
                .into_iter()
                .flatten()
                .map(|command| &command.extent)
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

    /// Looks only now and then.
    fn is_mostly_damaged(&self, count: usize, width: usize) -> bool {
        count.is_multiple_of(256)
            && 10 * self.bands.iter().map(|band| band.damage.len()).sum::<usize>()
                > 9 * width * self.bands.len()
    }

    /// Gives each band its commands. Gives about how many chunks there are to draw.
    fn share_out(&mut self, list: &CommandList) -> usize {
        self.to_prepare.clear();
        let mut work = self.bands.iter().map(|band| band.damage.len() * BAND_HEIGHT / 4).sum();
        for (index, command) in (0..).zip(&list.commands) {
            let place = self.to_prepare.len() as u32;
            let mut is_seen = false;
            for band in &mut self.bands[command.extent.bands()] {
                if !overlap(&band.damage, &command.extent.chunks()).is_empty() {
                    band.commands.push((index, place));
                    is_seen = true;
                }
            }
            if is_seen {
                work += command.extent.chunks.len() * command.extent.rows.len();
                self.to_prepare.extend(
                    matches!(
                        command.primitive,
                        Primitive::Area(_) | Primitive::Letters(_) | Primitive::Sprite(_)
                    )
                    .then_some(index),
                );
            }
        }
        work
    }

    fn prepare(&mut self, list: &CommandList, threads: usize) {
        let turns = threads.min(self.to_prepare.len()).max(1);
        self.turns = turns;
        self.prepared.resize_with(self.prepared.len().max(turns), Default::default);
        let due = &self.to_prepare;
        side_by_side(self.prepared[..turns].iter_mut().enumerate(), |(turn, prepared)| {
            let commands =
                due.iter().skip(turn).step_by(turns).map(|&index| &list.commands[index as usize]);
            prepare(commands, prepared, threads / turns);
        });
    }

    fn redraw(&mut self, list: &CommandList, canvas: &mut Canvas, threads: usize) {
        let width = canvas.width;
        let mut scratches = std::mem::take(&mut self.scratches);
        scratches.resize_with(scratches.len().max(threads), Scratch::default);
        let bands = canvas.pixels.chunks_mut(width * BAND_HEIGHT).zip(&self.bands).enumerate();
        let bands = Mutex::new(bands.filter(|(_, (_, work))| !work.damage.is_empty()));
        side_by_side(scratches[..threads].iter_mut(), |scratch| {
            while let Some((index, (pixels, work))) = { locked(&bands).next() } {
                let top = index * BAND_HEIGHT;
                let rows = top..top + pixels.len() / width;
                let chunks = work.damage.clone();
                let scratch = &mut *scratch;
                dispatch!(Level::new(), simd => self.draw_band(Band { simd, rows, pixels, width, chunks, scratch }, work, list));
            }
        });
        self.scratches = scratches;
    }

    #[inline(never)]
    fn draw_band<S: Simd>(&self, mut band: Band<S>, work: &Work, list: &CommandList) {
        macro_rules! apart {
            ($method:ident($($argument:expr),*)) => {
                band.apart(#[inline(always)] |band| band.$method($($argument),*))
            };
        }
        apart!(fill(list.background));
        for &(command, place) in &work.commands {
            let command = &list.commands[command as usize];
            let extent = &command.extent;
            let prepared = || {
                let place = place as usize;
                (&self.prepared[place % self.turns], place / self.turns)
            };
            match &command.primitive {
                Primitive::Block(block) => apart!(block(block, command)),
                Primitive::Area(area) => {
                    let ((edges, _), place) = prepared();
                    band.area(edges.border(place), area, command)
                }
                Primitive::Letters(_) => {
                    let ((_, stamps), place) = prepared();
                    apart!(letters(stamps.page(place), command))
                }
                Primitive::Sprite(sprite) => apart!(sprite(sprite.drawn(1), command)),
                Primitive::Open => band.open(extent, false),
                Primitive::OpenLayer => band.open(extent, true),
                Primitive::Fade => apart!(fade(command)),
                Primitive::Composite(mode) => apart!(composite(*mode, command)),
                Primitive::Mask { by_luminance } => apart!(mask(extent, *by_luminance)),
            }
        }
    }
}

fn prepare<'a>(
    commands: impl Iterator<Item = &'a DrawCommand>,
    (edges, stamps): &mut (Edges, Stamps),
    threads: usize,
) {
    edges.clear();
    stamps.clear();
    for DrawCommand { primitive, extent, .. } in commands {
        edges.begin(extent);
        stamps.begin();
        match primitive {
            Primitive::Area(area) => edges.add(&area.polygon, area.transform, extent),
            Primitive::Letters(text) => {
                dispatch!(Level::new(), simd => stamps.add(simd, text, extent))
            }
            Primitive::Sprite(sprite) => _ = sprite.drawn(threads),
            _ => {}
        }
    }
}
