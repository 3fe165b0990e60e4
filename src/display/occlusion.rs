//! Drops the images that later items hide, so that a slide show needs only its top slides in memory.

use kurbo::{Affine, Rect};

use super::{Content, Geometry, Item, Paint, Picture, Shape};
use crate::base::limits;

/// Only so many of the largest opaque boxes are remembered.
const MOST_COVERS: usize = 8;

pub fn drop_hidden_images(picture: &mut Picture) {
    sift(&mut picture.items, Affine::IDENTITY, Some(picture.size.to_rect()), &mut Vec::new());
}

/// From the top down. `covers` are the boxes that what lies above fills; outside `view` nothing counts.
fn sift(items: &mut Vec<Item>, outer: Affine, view: Option<Rect>, covers: &mut Vec<Rect>) {
    items.reverse();
    items.retain_mut(|item| {
        let Some(transform) = item.shown_with(outer) else { return true };
        let seen = |rect: Rect| {
            let bounds = transform.transform_rect_bbox(rect);
            view.map_or(bounds, |view| bounds.intersect(view))
        };
        let solid = match &mut item.content {
            Content::Image(image) => {
                let own = seen(image.rect);
                if covers.iter().any(|cover| cover.inflate(1e-6, 1e-6).contains_rect(own)) {
                    return false;
                }
                image.bitmap.is_opaque.then_some(own)
            }
            Content::Shape(Shape {
                geometry: Geometry::Rect(rect, 0.0),
                fill: Some(Paint::Color(color)),
                ..
            }) => (color.alpha() == 1.0).then(|| seen(*rect)),
            Content::Shape(_) => None,
            Content::Group(group) => {
                let hides_as_its_items_do = item.opacity == 1.0
                    && group.clip.is_none()
                    && group.mask.is_none()
                    && group.blend.is_none();
                let items = &mut group.items;
                limits::with_stack(|| match group.effect {
                    // An effect may show an item elsewhere.
                    Some(_) => sift(items, Affine::IDENTITY, None, &mut Vec::new()),
                    None if hides_as_its_items_do => sift(items, transform, view, covers),
                    None => sift(items, transform, view, &mut covers.clone()),
                });
                None
            }
        };
        let [_, b, c, ..] = transform.as_coeffs();
        if let Some(solid) = solid.filter(|_| item.opacity == 1.0 && b == 0.0 && c == 0.0) {
            covers.insert(covers.partition_point(|cover| cover.area() >= solid.area()), solid);
            covers.truncate(MOST_COVERS);
        }
        true
    });
    items.reverse();
}
