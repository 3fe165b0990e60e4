//! Decodes the images that are in view, halves them to near the size that they are shown at, and
//! keeps their pixels within a budget.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use kurbo::{Affine, Rect};
use vello_cpu::Pixmap;

use super::filters;
use super::texels::Texels;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::memory::Meter;
use crate::base::{limits, locked, memory};
use crate::display::{Bitmap, Content, Effect, Image, Item, Sampling};

const MOST_HALVINGS: u32 = 14;

static CACHE: Mutex<Cache> = Mutex::new(Cache { entries: BTreeMap::new(), bytes: 0, uses: 0 });
/// Those are decoded one at a time, however many threads draw.
static DECODING_LARGE: Mutex<()> = Mutex::new(());

struct Cache {
    /// By a bitmap's serial and how often it was halved, each with when it was last used.
    entries: BTreeMap<(u64, u32), (Arc<Texels>, u64)>,
    bytes: usize,
    uses: u64,
}

/// A bitmap's claim on the cache, which ends with it.
struct Ticket {
    serial: u64,
    decoding: Mutex<()>,
}

/// The pixels that a picture needs. They stay in the cache for as long as this lives.
#[derive(Default)]
pub struct LoadedImages(#[expect(dead_code)] Vec<Arc<Texels>>);

impl LoadedImages {
    pub(super) fn of(items: &[Item], transform: Affine, view: Rect) -> Fallible<LoadedImages> {
        let mut loaded = Vec::new();
        let mut load =
            |image: &Image, transform| texels_for(image, transform).map(|it| loaded.push(it));
        visit_seen(items, transform, Some(view), &mut load).map(|()| LoadedImages(loaded))
    }
}

pub(super) fn fetch(items: &[Item], transform: Affine, view: Rect) -> Fallible<()> {
    let mut fetch = |image: &Image, _| image.bitmap.source.fetch().map_err(|it| placed(it, image));
    visit_seen(items, transform, Some(view), &mut fetch)
}

/// An error is left for whoever draws them.
pub(super) fn decode_photos(items: &[Item], view: Rect) {
    let _ = visit_seen(items, Affine::IDENTITY, Some(view), &mut |image, transform| {
        if image.bitmap.is_photo() { texels_for(image, transform).map(drop) } else { Ok(()) }
    });
}

fn placed(error: Diagnostic, image: &Image) -> Diagnostic {
    image.origin.into_iter().fold(error, Diagnostic::at)
}

/// Each image that drawing needs, with its transform.
fn visit_seen(
    items: &[Item],
    outer: Affine,
    view: Option<Rect>,
    visit: &mut dyn FnMut(&Image, Affine) -> Fallible<()>,
) -> Fallible<()> {
    for item in items.iter().filter(|item| !matches!(item.content, Content::Shape(_))) {
        let Some(transform) = item.shown_with(outer) else { continue };
        match &item.content {
            Content::Image(image) => {
                let ink = transform.transform_rect_bbox(image.rect);
                if view.map_or(ink, |view| ink.intersect(view)).area() > 0.0 {
                    visit(image, transform)?;
                }
            }
            Content::Group(group) => limits::with_stack(|| {
                let clip = group.clip.as_ref().map(|clip| {
                    (transform * clip.pose.affine()).transform_rect_bbox(clip.geometry.bounds())
                });
                let view = view.into_iter().chain(clip).reduce(|a, b| a.intersect(b));
                if let Some(mask) = &group.mask {
                    visit_seen(&mask.items, transform, view, visit)?;
                }
                let Some(effect) = &group.effect else {
                    return visit_seen(&group.items, transform, view, visit);
                };
                let ink = item.content.ink(transform).unwrap_or_default();
                let seen = view.map_or(ink, |view| ink.intersect(view));
                if seen.area() <= 0.0 {
                    return Ok(());
                }
                if let Effect::Filter(filter) = effect {
                    Meter::default().take(filters::bytes_for(filter, seen.size()))?;
                }
                visit_seen(&group.items, transform, effect.sources(seen, transform), visit)
            })?,
            Content::Shape(_) => {}
        }
    }
    Ok(())
}

/// From the pixels of a `width` × `height` version of the image to its box.
pub fn fit(image: &Image, width: f64, height: f64) -> Affine {
    Affine::scale_non_uniform(image.rect.width() / width, image.rect.height() / height)
        .then_translate(image.rect.origin().to_vec2())
}

/// How many pixels of the canvas one of the bitmap's spans, at most.
fn scale_of(image: &Image, transform: Affine) -> f64 {
    (transform * fit(image, image.bitmap.width.into(), image.bitmap.height.into())).spectral_norm()
}

/// What it comes to at this size. All that is made smaller is linear.
pub fn sampling(image: &Image, transform: Affine) -> Sampling {
    match image.sampling {
        Sampling::Nearest if scale_of(image, transform) > 0.999 => Sampling::Nearest,
        Sampling::Cubic if scale_of(image, transform) > 1.001 => Sampling::Cubic,
        _ => Sampling::Linear,
    }
}

/// Of the smallest version that still has a pixel for each one that it covers.
fn halvings_for(image: &Image, transform: Affine) -> u32 {
    ((-scale_of(image, transform).log2() + 1e-6) as u32).min(MOST_HALVINGS)
}

pub fn texels_for(image: &Image, transform: Affine) -> Fallible<Arc<Texels>> {
    reduced(&image.bitmap, halvings_for(image, transform)).map_err(|error| placed(error, image))
}

/// From now on, the cache has that version in this form.
pub fn pixmap_for(image: &Image, transform: Affine) -> Fallible<Arc<Pixmap>> {
    let texels = texels_for(image, transform)?;
    let pixmap = texels.to_pixmap();
    if let Texels::Rgb { .. } = *texels {
        let key = (Ticket::of(&image.bitmap).serial, halvings_for(image, transform));
        locked(&CACHE).insert(key, Arc::new(Texels::Rgba(pixmap.clone())));
    }
    Ok(pixmap)
}

/// Halves step by step, so that it is no matter which larger version it starts from.
fn reduced(bitmap: &Bitmap, halvings: u32) -> Fallible<Arc<Texels>> {
    let ticket = Ticket::of(bitmap);
    let _decoding = locked(&ticket.decoding);
    let nearest = locked(&CACHE).nearest(ticket.serial, halvings);
    let is_large = bitmap.is_large();
    let turn = (is_large && nearest.is_none()).then(|| locked(&DECODING_LARGE));
    let (done, mut texels) = match nearest {
        Some((done, texels)) if done == halvings => return Ok(texels),
        Some(larger) => larger,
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
    let has_evicted = cache.insert((ticket.serial, halvings), texels.clone());
    // A zoom would need it next, and a large image is slow to decode again.
    if let Some(larger) = larger.filter(|_| is_large) {
        cache.insert_if_there_is_room((ticket.serial, halvings - 1), larger);
    }
    drop((cache, turn));
    if has_evicted || is_large {
        memory::release();
    }
    Ok(texels)
}

impl Cache {
    /// The smallest version that was halved no more often than this.
    fn nearest(&mut self, serial: u64, halvings: u32) -> Option<(u32, Arc<Texels>)> {
        let ((_, done), (texels, last_use)) =
            self.entries.range_mut((serial, 0)..=(serial, halvings)).next_back()?;
        self.uses += 1;
        *last_use = self.uses;
        Some((*done, texels.clone()))
    }

    /// It is the first to go.
    fn insert_if_there_is_room(&mut self, key: (u64, u32), texels: Arc<Texels>) {
        let bytes = self.bytes + texels.bytes().0.len();
        if bytes <= limits::PIXEL_CACHE_BYTES && !self.entries.contains_key(&key) {
            self.bytes = bytes;
            self.entries.insert(key, (texels, 0));
        }
    }

    /// The least recently used go first. Dropping what a picture still holds would free nothing.
    /// Gives whether it was full.
    fn insert(&mut self, key: (u64, u32), texels: Arc<Texels>) -> bool {
        self.remove(key);
        self.uses += 1;
        self.bytes += texels.bytes().0.len();
        self.entries.insert(key, (texels, self.uses));
        if self.bytes <= limits::PIXEL_CACHE_BYTES {
            return false;
        }
        let idle = self.entries.iter().filter(|(_, (texels, _))| Arc::strong_count(texels) == 1);
        let mut idle: Vec<_> = idle.map(|(key, (_, last_use))| (*last_use, *key)).collect();
        idle.sort_unstable();
        for (_, key) in idle {
            // With room to spare, since releasing memory takes a while.
            if self.bytes > limits::PIXEL_CACHE_BYTES / 8 * 7 {
                self.remove(key);
            }
        }
        true
    }

    fn remove(&mut self, key: (u64, u32)) {
        let removed = self.entries.remove(&key);
        self.bytes -= removed.map_or(0, |(texels, _)| texels.bytes().0.len());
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
        (0..=MOST_HALVINGS).for_each(|halvings| cache.remove((self.serial, halvings)));
    }
}
