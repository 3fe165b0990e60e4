//! How exact each property must be, so that no point is ever a quarter of a pixel off.

use kurbo::{Affine, Rect};

use super::film::{Body, Layer, Stack};
use crate::base::limits;
use crate::display::Pose;

/// For opacities and colour channels, which run from 0 to 1.
pub const SHADE: f64 = 1.0 / 255.0;

#[derive(Clone, Copy)]
pub struct Precision {
    /// The most pixels that one unit ever covers.
    magnification: f64,
    /// The error in pixels that is left for what moves from here inward.
    budget: f64,
    /// What each number of the current layer may use of that.
    share: f64,
}

impl Precision {
    pub fn new(magnification: f64) -> Precision {
        Precision { magnification, budget: 0.25, share: 0.25 }
    }

    /// For a layer's position, and then for all in its own coordinates. Errors add up from a parent
    /// to its children, so they share the budget.
    pub fn around_and_inside(self, layer: &Layer) -> (Precision, Precision) {
        let share = self.budget / (own_load(layer) + inner_load(&layer.body)).max(1.25);
        let stretch = layer.distortion.most(|pose| pose.affine().spectral_norm());
        let inside = Precision {
            magnification: (self.magnification * stretch).clamp(1e-6, 1e6),
            budget: (self.budget - share * own_load(layer)).max(share),
            share,
        };
        (Precision { share, ..self }, inside)
    }

    /// The tolerance for a length.
    pub fn length(self) -> f64 {
        self.share / self.magnification
    }

    /// The tolerance for a factor, or an angle in radians, that acts on a length.
    pub fn ratio(self, length: f64) -> f64 {
        (self.length() / length.max(1e-6)).min(0.01)
    }
}

/// About how many errors of one share each a layer's pose can add up to.
fn own_load(layer: &Layer) -> f64 {
    let load = |is_moving: bool, load: f64| if is_moving { load } else { 0.0 };
    let poses = &layer.distortion;
    let pivots = poses.varies(|pose| pose.pivot) && !poses.values().all(Pose::only_moves);
    load(pivots || layer.position.varies(|position| *position), 1.5)
        + load(pivots, 1.5)
        + load(poses.varies(|pose| pose.rotate), 1.0)
        + load(poses.varies(|pose| pose.scale), 1.0)
        + load(poses.varies(|pose| pose.skew), 3.0)
}

fn inner_load(body: &Body) -> f64 {
    let deepest = |stack: &Stack| {
        let loads = stack.layers.iter().map(|layer| own_load(layer) + inner_load(&layer.body));
        limits::with_stack(|| loads.fold(0.0, f64::max))
    };
    match body {
        Body::Image(..) => 0.0,
        Body::Shape(shapes) => {
            let widens =
                shapes.varies(|shape| shape.stroke.as_ref().map(|stroke| stroke.style.width));
            1.5 * f64::from(shapes.varies(|shape| shape.geometry.clone())) + 0.5 * f64::from(widens)
        }
        Body::Group(group) => {
            let clip = group.clip.as_ref().is_some_and(|clip| clip.varies(Clone::clone));
            let mask = group.mask.as_ref().map_or(0.0, |mask| deepest(&mask.content));
            deepest(&group.content).max(mask).max(1.5 * f64::from(clip))
        }
    }
}

/// A box, in its own coordinates, that all its ink stays within.
pub fn ink(body: &Body) -> Rect {
    match body {
        Body::Image(bitmap, _) => bitmap.size().to_rect(),
        Body::Shape(shapes) => union(shapes.values().map(|shape| {
            let reach = shape.stroke.as_ref().map_or(0.0, |stroke| stroke.reach());
            shape.geometry.bounds().inflate(reach, reach)
        })),
        Body::Group(group) => {
            let ink = limits::with_stack(|| union(group.content.layers.iter().map(placed_ink)));
            let Some(effects) = &group.effect else { return ink };
            union(effects.values().map(|effect| effect.spread(ink, Affine::IDENTITY)))
        }
    }
}

/// [`ink`] in whole units, with a margin, and no larger than players can make a layer.
pub fn region(body: &Body) -> Rect {
    const FARTHEST: f64 = 100_000.0;
    ink(body).inflate(2.0, 2.0).expand().intersect(Rect::ZERO.inflate(FARTHEST, FARTHEST))
}

/// [`ink`] in the coordinates of its parent.
pub fn placed_ink(layer: &Layer) -> Rect {
    let own = ink(&layer.body);
    let turned =
        union(layer.distortion.values().map(|pose| pose.affine().transform_rect_bbox(own)));
    union(layer.position.values().map(|position| turned + *position))
}

fn union(boxes: impl Iterator<Item = Rect>) -> Rect {
    boxes.reduce(|all, one| all.union(one)).unwrap_or_default()
}
