//! Decodes and halves bitmaps, and keeps their texels within a budget.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use vello_cpu::Pixmap;

use super::texels::Texels;
use crate::base::diagnostic::Fallible;
use crate::base::{limits, locked, memory};
use crate::display::Bitmap;

pub const MOST_HALVINGS: u32 = 14;

static CACHE: Mutex<Cache> = Mutex::new(Cache::new(limits::PIXEL_CACHE_BYTES));
/// Large images are decoded one at a time, however many threads draw.
static DECODING_LARGE: Mutex<()> = Mutex::new(());

/// A bitmap's serial, and how often it was halved.
type Key = (u64, u32);

struct Cache {
    entries: BTreeMap<Key, Entry>,
    bytes: usize,
    budget: usize,
    uses: u64,
}

#[derive(Clone)]
struct Entry {
    texels: Arc<Texels>,
    pin: Pin,
    last_use: u64,
}

/// Keeps one size of a bitmap in the cache, in whichever form.
#[derive(Clone, Default)]
pub struct Pin(Arc<()>);

/// A bitmap's claim on the cache, which ends with it.
struct Ticket {
    serial: u64,
    decoding: Mutex<()>,
}

/// Halves step by step, so that it does not matter which larger version it starts from.
pub fn texels(bitmap: &Bitmap, halvings: u32) -> Fallible<(Arc<Texels>, Pin)> {
    let ticket = Ticket::of(bitmap);
    let find = || locked(&CACHE).nearest(ticket.serial, halvings);
    // Another thread may be decoding another size, which this need not wait for.
    if let Some((_, entry)) = find().filter(|(done, _)| *done == halvings) {
        return Ok((entry.texels, entry.pin));
    }
    let _decoding = locked(&ticket.decoding);
    let nearest = find();
    let turn = (bitmap.is_large() && nearest.is_none()).then(|| locked(&DECODING_LARGE));
    let (done, mut texels) = match nearest {
        Some((done, entry)) if done == halvings => return Ok((entry.texels, entry.pin)),
        Some((done, larger)) => (done, larger.texels),
        None => {
            let pixels = bitmap.source.decode()?;
            (0, Arc::new(Texels::new(pixels, bitmap.width as u16, bitmap.height as u16)))
        }
    };
    let mut larger = None;
    for _ in done..halvings {
        texels = Arc::new(larger.insert(texels).halved());
    }
    let mut cache = locked(&CACHE);
    let (pin, was_full) = cache.insert((ticket.serial, halvings), texels.clone());
    // A zoom would need it next, and a photo is slow to decode again.
    if let Some(larger) = larger.filter(|_| bitmap.is_photo()) {
        cache.insert_if_there_is_room((ticket.serial, halvings - 1), larger);
    }
    drop((cache, turn));
    if was_full || bitmap.is_large() {
        memory::release();
    }
    Ok((texels, pin))
}

/// From now on, the cache has that size in this form.
pub fn pixmap(bitmap: &Bitmap, halvings: u32) -> Fallible<Arc<Pixmap>> {
    let (texels, _pin) = texels(bitmap, halvings)?;
    if let Texels::Rgba(pixmap) = &*texels {
        return Ok(pixmap.clone());
    }
    let ticket = Ticket::of(bitmap);
    let _converting = locked(&ticket.decoding);
    // Another thread may have done it meanwhile.
    let latest = locked(&CACHE).nearest(ticket.serial, halvings);
    let pixmap = latest.map_or(texels, |(_, entry)| entry.texels).to_pixmap();
    locked(&CACHE).insert((ticket.serial, halvings), Arc::new(Texels::Rgba(pixmap.clone())));
    Ok(pixmap)
}

impl Cache {
    const fn new(budget: usize) -> Cache {
        Cache { entries: BTreeMap::new(), bytes: 0, budget, uses: 0 }
    }

    /// The smallest version that was halved no more often than this.
    fn nearest(&mut self, serial: u64, halvings: u32) -> Option<(u32, Entry)> {
        let ((_, done), entry) =
            self.entries.range_mut((serial, 0)..=(serial, halvings)).next_back()?;
        self.uses += 1;
        entry.last_use = self.uses;
        Some((*done, entry.clone()))
    }

    /// It is the first to go.
    fn insert_if_there_is_room(&mut self, key: Key, texels: Arc<Texels>) {
        let bytes = self.bytes + texels.bytes().0.len();
        if bytes <= self.budget && !self.entries.contains_key(&key) {
            self.bytes = bytes;
            self.entries.insert(key, Entry { texels, pin: Pin::default(), last_use: 0 });
        }
    }

    /// The least recently used go first. Also gives whether it was full.
    fn insert(&mut self, key: Key, texels: Arc<Texels>) -> (Pin, bool) {
        let pin = self.remove(key).map(|replaced| replaced.pin).unwrap_or_default();
        self.uses += 1;
        self.bytes += texels.bytes().0.len();
        self.entries.insert(key, Entry { texels, pin: pin.clone(), last_use: self.uses });
        if self.bytes <= self.budget {
            return (pin, false);
        }
        let idle = self.entries.iter().filter(|(_, entry)| entry.is_idle());
        let mut idle = Vec::from_iter(idle.map(|(key, entry)| (entry.last_use, *key)));
        idle.sort_unstable();
        for (_, key) in idle {
            // With room to spare, since releasing memory takes a while.
            if self.bytes > self.budget / 8 * 7 {
                self.remove(key);
            }
        }
        (pin, true)
    }

    fn remove(&mut self, key: Key) -> Option<Entry> {
        self.entries.remove(&key).inspect(|entry| self.bytes -= entry.texels.bytes().0.len())
    }
}

impl Entry {
    /// Dropping texels that are held elsewhere would free nothing.
    fn is_idle(&self) -> bool {
        Arc::strong_count(&self.pin.0) == 1 && Arc::strong_count(&self.texels) == 1
    }
}

impl Ticket {
    fn of(bitmap: &Bitmap) -> &Ticket {
        static ISSUED: AtomicU64 = AtomicU64::new(0);
        let ticket = bitmap.prepared.get_or_init(|| {
            let serial = ISSUED.fetch_add(1, Ordering::Relaxed);
            Box::new(Ticket { serial, decoding: Mutex::default() })
        });
        ticket.downcast_ref().expect("only this module prepares a bitmap")
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut cache = locked(&CACHE);
        (0..=MOST_HALVINGS).for_each(|halvings| drop(cache.remove((self.serial, halvings))));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::display::Pixels;

    #[test]
    fn what_is_pinned_stays_past_the_budget_and_through_a_change_of_form() {
        let photo = || Arc::new(Texels::new(Pixels::Rgb(vec![0; 300]), 10, 10));
        let serials = |cache: &Cache| Vec::from_iter(cache.entries.keys().map(|key| key.0));
        let mut cache = Cache::new(1000);
        let _pins = [1, 2].map(|serial| cache.insert((serial, 0), photo()));
        [3, 4].into_iter().for_each(|serial| cache.insert_if_there_is_room((serial, 0), photo()));
        assert_eq!((serials(&cache), cache.bytes), (vec![1, 2, 3], 900));
        for serial in [1, 2] {
            cache.insert((serial, 0), Arc::new(Texels::Rgba(photo().to_pixmap())));
        }
        cache.insert((5, 0), photo());
        assert_eq!((serials(&cache), cache.bytes), (vec![1, 2, 5], 1100));
    }
}
