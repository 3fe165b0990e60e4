//! How far the direct path and vello may differ in each pixel, cause by cause.

use kurbo::{Affine, BezPath, CubicBez, ParamCurve, PathSeg, Rect};

use crate::display::{
    BlendMode, Content, Effect, Geometry, Group, Item, Picture, Shape, any_blends,
};
use crate::geometry::{stroking, trim};
use crate::raster::layers::Softening;

/// Of 255. Each side rounds to bytes after every draw, and they do so in different ways.
const ROUNDING: f64 = 6.0;
/// In pixels. Each side turns a curve into lines of its own, which stray from it by this much.
const FLATTENING: f64 = 0.04;
/// In pixels. A block takes coverage from the distance to a round edge, as if that were upright.
/// Where it leans by 45°, that is off by (3 - 2√2) / 4 of a pixel.
const BLOCK_FORMULA: f64 = 0.043;
/// In pixels. A letter is mixed from places a sixth of one apart, which is off by a quarter of that
/// where its edge passes from one pixel to the next.
const LETTER_PLACE: f64 = std::f64::consts::SQRT_2 / 24.0;
/// In pixels. Curves are measured in pieces of at most this size.
const PIECE: f64 = 0.25;

/// They can make anything of a byte's rounding. `blending.rs` has them on bytes that are the same.
const STEEP_MODES: [BlendMode; 4] =
    [BlendMode::ColorDodge, BlendMode::ColorBurn, BlendMode::Hue, BlendMode::Saturation];

pub struct Allowance {
    view: Rect,
    /// For each pixel, the area by which the curves in it may be out of place.
    doubt: Vec<f64>,
}

impl Allowance {
    /// For a canvas of the picture's own size.
    pub fn of(picture: &Picture) -> Allowance {
        let doubt = vec![0.0; picture.size.area() as usize];
        let mut allowance = Allowance { view: picture.size.to_rect(), doubt };
        allowance.items(&picture.items, Affine::IDENTITY);
        allowance
    }

    /// Of 255, for each byte of a pixel.
    pub fn at(&self, pixel: usize) -> u8 {
        (ROUNDING + 255.0 * self.doubt[pixel]) as u8
    }

    fn items(&mut self, items: &[Item], outer: Affine) {
        for item in items {
            let Some(transform) = item.shown_with(outer) else { continue };
            match &item.content {
                Content::Shape(shape) => self.shape(shape, transform),
                Content::Group(group) => self.group(group, transform),
                Content::Image(..) => {}
            }
        }
    }

    /// What is blurred is drawn in one way for both sides, so the curves of that get nothing.
    fn group(&mut self, group: &Group, transform: Affine) {
        if let Some(mask) = &group.mask {
            self.items(&mask.items, transform);
        }
        if let Some(clip) = &group.clip {
            let path = &clip.geometry.outline().path;
            let transform = transform * clip.pose.affine();
            self.path(path, transform, FLATTENING);
            // There vello clips each draw by itself, and what is hidden shows at the edge.
            if group.blend == Some(BlendMode::Add) || any_blends(&group.items) {
                let edges = trim::closed(path);
                edges
                    .segments()
                    .for_each(|it| self.curve(transform * it.to_cubic(), FLATTENING, 1e6));
            }
        }
        if group.blend.is_some_and(|mode| STEEP_MODES.contains(&mode)) {
            let ink = Content::Group(Box::new(group.clone())).ink(transform);
            self.add(ink.unwrap_or_default().inflate(2.0, 2.0), 1.0);
        }
        let effect = group.effect.as_ref().filter(|effect| Softening::shows(effect, transform));
        if effect.is_none_or(Effect::keeps_original) {
            self.items(&group.items, transform);
        }
    }

    fn shape(&mut self, shape: &Shape, transform: Affine) {
        let outline = shape.geometry.outline();
        if shape.fill.is_some() {
            for segment in outline.path.segments().filter(|_| !outline.letters.is_empty()) {
                self.curve(transform * segment.to_cubic(), 4.0 * LETTER_PLACE, 0.25);
            }
            let formula = match shape.geometry {
                Geometry::Ellipse(radii) if radii.x == radii.y => BLOCK_FORMULA,
                Geometry::Rect(..) => BLOCK_FORMULA,
                Geometry::Ellipse(_) | Geometry::Path(_) => 0.0,
            };
            self.path(&outline.path, transform, FLATTENING + formula);
        }
        if let Some(stroke) = &shape.stroke {
            let tolerance = FLATTENING / transform.spectral_norm();
            let (ink, _) = stroking::expand(&outline, &stroke.style, stroke.trim, tolerance);
            // Its edges are fitted with curves first, and those are then flattened.
            self.path(&ink, transform, 2.0 * FLATTENING);
        }
    }

    /// Straight edges get nothing: both sides work out their exact areas.
    fn path(&mut self, path: &BezPath, transform: Affine, drift: f64) {
        for segment in path.segments().filter(|segment| !matches!(segment, PathSeg::Line(_))) {
            self.curve(transform * segment.to_cubic(), drift, 1.0);
        }
    }

    /// Gives each pixel the length of the curve near it, times the distance that it may drift and `weight`.
    fn curve(&mut self, curve: CubicBez, drift: f64, weight: f64) {
        let hull = Rect::from_points(curve.p0, curve.p3).union_pt(curve.p1).union_pt(curve.p2);
        let reach = hull.inflate(drift, drift);
        if !reach.overlaps(self.view) {
            return;
        }
        if hull.size().max_side() > PIECE {
            let (first, second) = curve.subdivide();
            self.curve(first, drift, weight);
            return self.curve(second, drift, weight);
        }
        self.add(reach, weight * drift * hull.width().hypot(hull.height()));
    }

    fn add(&mut self, rect: Rect, area: f64) {
        let pixels = rect.expand().intersect(self.view);
        for y in pixels.y0 as usize..pixels.y1 as usize {
            for x in pixels.x0 as usize..pixels.x1 as usize {
                self.doubt[y * self.view.width() as usize + x] += area;
            }
        }
    }
}
