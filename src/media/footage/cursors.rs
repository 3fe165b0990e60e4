//! The decoders that are open, each at its place in a file. Playing forward goes on with one of them.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex};

use rustc_hash::FxBuildHasher;

use super::{Decoder, Footage, RawFrame};
use crate::base::diagnostic::Fallible;
use crate::base::{limits, locked};

/// Starting a decoder takes about as long as passing over so many frames.
const WORTH_PASSING: usize = 30;
/// One that is left alone while others give so many frames is closed.
const PATIENCE: u64 = 240;
/// A file may be shown at several times at once. More cursors than this are left from seeking.
const IDLE_USES_OF_A_SPARE: u64 = 2 * limits::OPEN_CLIPS as u64;

static OPEN: Mutex<Open> = Mutex::new(Open { cursors: Vec::new(), uses: 0 });

struct Open {
    /// The one used last comes last.
    cursors: Vec<Cursor>,
    uses: u64,
}

struct Cursor {
    footage: usize,
    decoder: Decoder,
    next: usize,
    /// Those just before `next`.
    recent: VecDeque<RawFrame>,
    last_use: u64,
}

impl Cursor {
    fn first(&self) -> usize {
        self.next - self.recent.len()
    }

    /// Keeps no more than `most` frames.
    fn frame(&mut self, index: usize, most: usize) -> Fallible<RawFrame> {
        while self.next <= index {
            self.recent.drain(..(self.recent.len() + 1).saturating_sub(most));
            self.recent.push_back(Arc::new((self.decoder)()?));
            self.next += 1;
        }
        Ok(self.recent[index - self.first()].clone())
    }
}

pub fn frame(footage: &Footage, index: usize) -> Fallible<RawFrame> {
    try_frame(footage, index).or_else(|_| {
        footage.source.take_more_care();
        try_frame(footage, index)
    })
}

fn try_frame(footage: &Footage, index: usize) -> Fallible<RawFrame> {
    let frame_bytes = footage.pixels.0 as usize * footage.pixels.1 as usize * 4;
    let batch = (limits::REVERSED_CLIP_BYTES / frame_bytes).clamp(2, 60);
    let key = footage.source.key_before(index);
    let (found, goes_back) = {
        let cursors = &mut locked(&OPEN).cursors;
        let own = || cursors.iter().enumerate().filter(|(_, it)| it.footage == footage.address());
        let nearest = own()
            .filter(|(_, it)| it.first() <= index && key <= it.next + WORTH_PASSING)
            .max_by_key(|(_, it)| it.next.min(index + 1));
        let passed = own().find(|(_, it)| (index + 1..=index + 4).contains(&it.first()));
        match (nearest, passed) {
            (Some((at, it)), _) if passed.is_none() || index <= it.next => {
                (Some(cursors.remove(at)), false)
            }
            (_, Some((at, _))) => (Some(cursors.remove(at)), true),
            _ => (None, false),
        }
    };
    let mut cursor = match found.filter(|_| !goes_back) {
        Some(cursor) => cursor,
        None => {
            // Going back a frame at a time would start a decoder for each.
            let next = if goes_back { (index + 1).saturating_sub(batch) } else { index };
            let decoder = footage.source.decoder(next)?;
            Cursor {
                footage: footage.address(),
                decoder,
                next,
                recent: VecDeque::new(),
                last_use: 0,
            }
        }
    };
    let frame = cursor.frame(index, if goes_back { batch } else { 2 })?;
    // They are dropped outside the lock, since that waits for a process.
    drop(put_back(cursor));
    Ok(frame)
}

/// Gives those that are to be closed.
fn put_back(cursor: Cursor) -> Vec<Cursor> {
    let Open { cursors, uses } = &mut *locked(&OPEN);
    *uses += 1;

    let is_stale = |it: &mut Cursor| {
        let patience = if it.footage == cursor.footage { IDLE_USES_OF_A_SPARE } else { PATIENCE };
        *uses - it.last_use > patience
    };
    let mut closed = Vec::from_iter(cursors.extract_if(.., is_stale));
    if cursors.len() >= limits::OPEN_CLIPS {
        // Clips take turns, so the one that has been idle longest is the very next.
        let any = FxBuildHasher.hash_one(*uses) as usize % cursors.len();
        closed.push(cursors.remove(any));
    }
    cursors.push(Cursor { last_use: *uses, ..cursor });
    closed
}

pub fn close_all_of(footage: usize) {
    let closed = Vec::from_iter(locked(&OPEN).cursors.extract_if(.., |it| it.footage == footage));
    drop(closed);
}
