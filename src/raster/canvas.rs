//! Pixels in memory.

use std::ops::{Deref, DerefMut, Range};

use kurbo::Size;

use super::direct::{BAND_HEIGHT, CommandList};
use crate::base::memory::{HUGE_PAGE, prefer_huge_pages};

/// RGBA with premultiplied alpha, row by row.
#[derive(Default)]
pub struct Canvas {
    pub width: usize,
    pub height: usize,
    pub(super) pixels: AlignedPixels,
    /// What the pixels show, if that is known, so that the next frame can leave alone what is the same.
    pub(super) shows: Option<CommandList>,
    /// How many times it has been changed, and that count as each band of rows was last changed.
    changes: u64,
    bands_changed: Vec<u64>,
}

const CACHE_LINE: usize = 64;

/// They start at a cache line, so that no chunk of them lies across two.
#[derive(Default)]
pub(super) struct AlignedPixels {
    memory: Vec<[u8; 4]>,
    used: Range<usize>,
}

impl Deref for AlignedPixels {
    type Target = [[u8; 4]];
    fn deref(&self) -> &[[u8; 4]] {
        &self.memory[self.used.clone()]
    }
}

impl DerefMut for AlignedPixels {
    fn deref_mut(&mut self) -> &mut [[u8; 4]] {
        &mut self.memory[self.used.clone()]
    }
}

impl Canvas {
    pub fn new(width: usize, height: usize) -> Canvas {
        Canvas::aligned(width, height, CACHE_LINE)
    }

    /// For one that many frames are drawn on.
    pub fn lasting(width: usize, height: usize) -> Canvas {
        let is_large = 4 * width * height >= HUGE_PAGE;
        let mut canvas =
            Canvas::aligned(width, height, if is_large { HUGE_PAGE } else { CACHE_LINE });
        prefer_huge_pages(canvas.pixels.memory.as_flattened_mut());
        canvas
    }

    /// Its memory starts and ends at multiples of so many bytes.
    fn aligned(width: usize, height: usize, bytes: usize) -> Canvas {
        let memory = vec![[0; 4]; (width * height).next_multiple_of(bytes / 4) + bytes / 4];
        let start = (memory.as_ptr().addr().wrapping_neg() % bytes) / 4;
        Canvas {
            pixels: AlignedPixels { memory, used: start..start + width * height },
            ..Canvas::of(width, height, Vec::new())
        }
    }

    pub fn of(width: usize, height: usize, pixels: Vec<[u8; 4]>) -> Canvas {
        Canvas {
            width,
            height,
            pixels: AlignedPixels { used: 0..pixels.len(), memory: pixels },
            shows: None,
            changes: 1,
            bands_changed: vec![1; height.div_ceil(BAND_HEIGHT)],
        }
    }

    pub fn size(&self) -> Size {
        Size::new(self.width as f64, self.height as f64)
    }

    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    pub fn pixels_mut(&mut self) -> &mut [[u8; 4]] {
        self.shows = None;
        self.note_change(std::iter::repeat(true));
        &mut self.pixels
    }

    /// `bands` says for each whether it is part of the change.
    pub(super) fn note_change(&mut self, bands: impl Iterator<Item = bool>) {
        self.changes += 1;
        self.bands_changed
            .iter_mut()
            .zip(bands)
            .filter(|(_, is_changed)| *is_changed)
            .for_each(|(changed, _)| *changed = self.changes);
    }

    /// Rises with each change, from 1.
    pub fn version(&self) -> u64 {
        self.changes
    }

    /// From the first to the last row that may differ from that version's. It starts at an even row.
    pub fn rows_changed_since(&self, version: u64) -> Range<usize> {
        let bands = &self.bands_changed;
        let is_newer = |changed: &u64| *changed > version;
        let ends = bands.iter().position(is_newer).zip(bands.iter().rposition(is_newer));
        ends.map_or(0..0, |(first, last)| {
            first * BAND_HEIGHT..((last + 1) * BAND_HEIGHT).min(self.height)
        })
    }

    pub fn bytes(&self) -> &[u8] {
        self.pixels.as_flattened()
    }

    pub fn is_opaque(&self) -> bool {
        self.shows.as_ref().is_some_and(CommandList::is_opaque)
            || self.pixels.iter().fold(255, |all, pixel| all & pixel[3]) == 255
    }

    /// Its pixels with straight alpha.
    pub fn straight(&self) -> Vec<[u8; 4]> {
        let straight = |&pixel: &[u8; 4]| match u32::from(pixel[3]) {
            0 | 255 => pixel,
            alpha => {
                let channel = |index: usize| {
                    ((u32::from(pixel[index]) * 255 + alpha / 2) / alpha).min(255) as u8
                };
                [channel(0), channel(1), channel(2), pixel[3]]
            }
        };
        self.pixels.iter().map(straight).collect()
    }

    /// Lays it over white, for a format or a window that has no transparency.
    pub fn flatten(&mut self) {
        for pixel in self.pixels_mut() {
            *pixel = pixel.map(|channel| channel.saturating_add(255 - pixel[3]));
        }
    }
}
