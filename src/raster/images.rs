//! Decodes the images that are in view, at no more than twice the size that they are shown at, and
//! keeps their pixels within a budget.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use kurbo::{Affine, Rect};
use vello_cpu::peniko::ImageAlphaType;
use vello_cpu::{PixelMetadata, Pixmap};

use super::filters;
use super::paints::scaled;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::memory::Meter;
use crate::base::{limits, locked, memory};
use crate::display::{Bitmap, Content, Effect, Image, Item, Pixels, Sampling};

const MOST_HALVINGS: u32 = 14;
/// Images with more pixels are decoded one at a time, however many threads draw.
const LARGE: f64 = 4e6;

static CACHE: Mutex<Cache> = Mutex::new(Cache { entries: BTreeMap::new(), bytes: 0, uses: 0 });
static DECODING_LARGE: Mutex<()> = Mutex::new(());

struct Cache {
    /// By a bitmap's serial and how often it was halved, each with when it was last used.
    entries: BTreeMap<(u64, u32), (Arc<Pixmap>, u64)>,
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
pub struct LoadedImages(#[expect(dead_code)] Vec<Arc<Pixmap>>);

impl LoadedImages {
    pub(super) fn of(items: &[Item], transform: Affine, view: Rect) -> Fallible<LoadedImages> {
        let mut loaded = Vec::new();
        let mut load =
            |image: &Image, transform| pixmap_for(image, transform).map(|it| loaded.push(it));
        visit_seen(items, transform, Some(view), &mut load).map(|()| LoadedImages(loaded))
    }
}

pub(super) fn fetch(items: &[Item], transform: Affine, view: Rect) -> Fallible<()> {
    let mut fetch = |image: &Image, _| image.bitmap.source.fetch().map_err(|it| placed(it, image));
    visit_seen(items, transform, Some(view), &mut fetch)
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

/// The smallest version that still has a pixel for each one that it covers.
pub fn pixmap_for(image: &Image, transform: Affine) -> Fallible<Arc<Pixmap>> {
    let halvings = ((-scale_of(image, transform).log2() + 1e-6) as u32).min(MOST_HALVINGS);
    reduced(&image.bitmap, halvings).map_err(|error| placed(error, image))
}

fn reduced(bitmap: &Bitmap, halvings: u32) -> Fallible<Arc<Pixmap>> {
    let ticket = bitmap.prepared.get_or_init(|| Box::new(Ticket::new()));
    let ticket: &Ticket = ticket.downcast_ref().expect("only this module prepares a bitmap");
    let _decoding = locked(&ticket.decoding);
    let nearest = locked(&CACHE).nearest(ticket.serial, halvings);
    let pixmap = match nearest {
        Some((done, pixmap)) if done == halvings => return Ok(pixmap),
        Some((done, larger)) => {
            let size = (larger.width().into(), larger.height().into());
            to_pixmap::<4>(larger.data_as_u8_slice(), size, halvings - done)
        }
        None => {
            let _turn = (bitmap.size().area() > LARGE).then(|| locked(&DECODING_LARGE));
            let size = (bitmap.width as usize, bitmap.height as usize);
            match bitmap.source.decode()? {
                Pixels::Rgb(bytes) => to_pixmap::<3>(&bytes, size, halvings),
                Pixels::Opaque(bytes) if halvings == 0 => {
                    let metadata = PixelMetadata::new(ImageAlphaType::AlphaPremultiplied, false);
                    Pixmap::from_parts(bytes, size.0 as u16, size.1 as u16, metadata)
                }
                Pixels::Opaque(bytes) => to_pixmap::<4>(&bytes, size, halvings),
                Pixels::Rgba(mut bytes) => {
                    for [colors @ .., alpha] in bytes.as_chunks_mut::<4>().0 {
                        *colors = colors.map(|channel| scaled(channel, *alpha));
                    }
                    to_pixmap::<4>(&bytes, size, halvings)
                }
            }
        }
    };
    let pixmap = Arc::new(pixmap);
    let has_evicted = locked(&CACHE).insert((ticket.serial, halvings), pixmap.clone());
    if has_evicted || bitmap.size().area() > LARGE {
        memory::release();
    }
    Ok(pixmap)
}

/// Halves step by step, so that it is no matter which larger version it starts from.
fn to_pixmap<const N: usize>(
    bytes: &[u8],
    (width, height): (usize, usize),
    halvings: u32,
) -> Pixmap {
    let pixels = bytes.as_chunks::<N>().0;
    if halvings > 0 {
        let size = (width.div_ceil(2), height.div_ceil(2));
        return to_pixmap::<N>(halved(pixels, width).as_flattened(), size, halvings - 1);
    }
    let mut bytes = vec![0; 4 * width * height];
    memory::prefer_huge_pages(&mut bytes);
    for (own, pixel) in bytes.as_chunks_mut::<4>().0.iter_mut().zip(pixels) {
        *own = std::array::from_fn(|channel| pixel.get(channel).copied().unwrap_or(255));
    }
    let metadata = PixelMetadata::new(ImageAlphaType::AlphaPremultiplied, true);
    let mut pixmap = Pixmap::from_parts(bytes, width as u16, height as u16, metadata);
    pixmap.recompute_may_have_transparency();
    pixmap
}

/// An odd last row or column counts twice.
fn halved<const N: usize>(pixels: &[[u8; N]], width: usize) -> Vec<[u8; N]> {
    let mut half = Vec::with_capacity(width.div_ceil(2) * (pixels.len() / width).div_ceil(2));
    for rows in pixels.chunks(2 * width) {
        let lower = &rows[rows.len() - width..];
        half.extend(rows[..width].chunks(2).zip(lower.chunks(2)).map(|(upper, lower)| {
            let four = [upper[0], upper[upper.len() - 1], lower[0], lower[lower.len() - 1]];
            std::array::from_fn(|channel| {
                ((four.iter().map(|one| u16::from(one[channel])).sum::<u16>() + 2) / 4) as u8
            })
        }));
    }
    half
}

impl Cache {
    /// The smallest version that was halved no more often than this.
    fn nearest(&mut self, serial: u64, halvings: u32) -> Option<(u32, Arc<Pixmap>)> {
        let ((_, done), (pixmap, last_use)) =
            self.entries.range_mut((serial, 0)..=(serial, halvings)).next_back()?;
        self.uses += 1;
        *last_use = self.uses;
        Some((*done, pixmap.clone()))
    }

    /// The least recently used go first. Dropping what a picture still holds would free nothing.
    /// Gives whether it was full.
    fn insert(&mut self, key: (u64, u32), pixmap: Arc<Pixmap>) -> bool {
        self.uses += 1;
        self.bytes += pixmap.data_as_u8_slice().len();
        self.entries.insert(key, (pixmap, self.uses));
        if self.bytes <= limits::PIXEL_CACHE_BYTES {
            return false;
        }
        let idle = self.entries.iter().filter(|(_, (pixmap, _))| Arc::strong_count(pixmap) == 1);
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
        self.bytes -= removed.map_or(0, |(pixmap, _)| pixmap.data_as_u8_slice().len());
    }
}

impl Ticket {
    fn new() -> Ticket {
        static ISSUED: AtomicU64 = AtomicU64::new(0);
        Ticket { serial: ISSUED.fetch_add(1, Ordering::Relaxed), decoding: Mutex::default() }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut cache = locked(&CACHE);
        (0..=MOST_HALVINGS).for_each(|halvings| cache.remove((self.serial, halvings)));
    }
}
