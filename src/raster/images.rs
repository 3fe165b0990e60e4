//! Which images are in view, and at what size each is needed.

use std::sync::Arc;

use kurbo::{Affine, Rect};
use vello_cpu::Pixmap;

use super::layers;
use super::texel_cache::{self, MOST_HALVINGS, Pin};
use super::texels::Texels;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::limits;
use crate::base::memory::Meter;
use crate::display::{Content, Image, Item, Sampling};

/// The pixels that a picture needs. They stay in the cache for as long as this lives.
#[derive(Default)]
pub struct LoadedImages(#[expect(dead_code)] Vec<Pin>);

impl LoadedImages {
    pub(super) fn of(items: &[Item], transform: Affine, view: Rect) -> Fallible<LoadedImages> {
        let mut loaded = Vec::new();
        let mut pin =
            |image: &Image, transform| load(image, transform).map(|(_, pin)| loaded.push(pin));
        visit_seen(items, transform, Some(view), 0, &mut pin).map(|()| LoadedImages(loaded))
    }
}

pub(super) fn fetch(items: &[Item], transform: Affine, view: Rect) -> Fallible<()> {
    let mut fetch = |image: &Image, _| image.bitmap.source.fetch().map_err(|it| placed(it, image));
    visit_seen(items, transform, Some(view), 0, &mut fetch)
}

/// An error is left for whoever draws them.
pub(super) fn decode_photos(items: &[Item], transform: Affine, view: Rect) {
    let _ = visit_seen(items, transform, Some(view), 0, &mut |image, transform| {
        if image.bitmap.is_photo() { texels_for(image, transform).map(drop) } else { Ok(()) }
    });
}

fn placed(error: Diagnostic, image: &Image) -> Diagnostic {
    image.origin.into_iter().fold(error, Diagnostic::at)
}

/// Each image that drawing needs, with its transform. It also asks for the memory of each effect,
/// on top of the bytes that the effects around it have `held`.
fn visit_seen(
    items: &[Item],
    outer: Affine,
    view: Option<Rect>,
    held: usize,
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
                    visit_seen(&mask.items, transform, view, held, visit)?;
                }
                let Some(effect) = &group.effect else {
                    return visit_seen(&group.items, transform, view, held, visit);
                };
                let ink = item.content.ink(transform).unwrap_or_default();
                let seen = view.map_or(ink, |view| ink.intersect(view));
                if seen.area() <= 0.0 {
                    return Ok(());
                }
                let held = held.saturating_add(layers::bytes_for(effect, transform, seen.size()));
                Meter::default().take(held)?;
                visit_seen(&group.items, transform, effect.sources(seen, transform), held, visit)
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

fn load(image: &Image, transform: Affine) -> Fallible<(Arc<Texels>, Pin)> {
    texel_cache::texels(&image.bitmap, halvings_for(image, transform))
        .map_err(|error| placed(error, image))
}

pub fn texels_for(image: &Image, transform: Affine) -> Fallible<Arc<Texels>> {
    load(image, transform).map(|(texels, _)| texels)
}

pub fn pixmap_for(image: &Image, transform: Affine) -> Fallible<Arc<Pixmap>> {
    texel_cache::pixmap(&image.bitmap, halvings_for(image, transform))
}
