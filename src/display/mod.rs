//! The display list: one frame as plain, immutable data that any thread can draw.

mod adjustment;
mod effect;
pub mod hit;
mod image;
pub mod occlusion;

use std::sync::Arc;

use kurbo::{Affine, BezPath, Point, Rect, Shape as _, Size, Vec2};

pub use adjustment::Adjustment;
pub use effect::{Effect, Filter, Tiles, with_primitives};
pub use image::{Bitmap, EncodedImage, Image, PixelSource, Pixels, Sampling};

use crate::base::limits;
use crate::geometry::outline::Outline;
use crate::motion::color::Color;

#[derive(Clone, Default, PartialEq)]
pub struct Picture {
    pub size: Size,
    pub background: Option<Paint>,
    /// Later ones are on top.
    pub items: Vec<Item>,
}

#[derive(Clone, PartialEq)]
pub struct Item {
    /// The serial of the node that it shows; 0 for a piece of its parent.
    pub id: u64,
    pub pose: Pose,
    pub opacity: f32,
    pub content: Content,
}

#[derive(Clone, PartialEq)]
pub enum Content {
    Shape(Shape),
    Image(Image),
    Group(Box<Group>),
}

/// Scales, skews and turns about `pivot`, in that order, and then moves. Angles are in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub position: Vec2,
    pub pivot: Vec2,
    pub rotate: f64,
    pub scale: Vec2,
    pub skew: Vec2,
}

#[derive(Clone, PartialEq)]
pub struct Shape {
    pub geometry: Geometry,
    pub fill: Option<Paint>,
    pub stroke: Option<Box<Stroke>>,
    pub even_odd: bool,
    /// Whether a click anywhere in its box hits it, as between the strokes of letters.
    pub is_solid_to_clicks: bool,
}

#[derive(Clone)]
pub enum Geometry {
    /// About the origin, by its radii.
    Ellipse(Vec2),
    /// With its corner radius, which is at most half its shorter side.
    Rect(Rect, f64),
    Path(Arc<Outline>),
}

#[derive(Clone, PartialEq)]
pub struct Stroke {
    pub paint: Paint,
    pub style: kurbo::Stroke,
    /// The fractions of the length between which it is drawn.
    pub trim: (f64, f64),
}

#[derive(Clone, PartialEq)]
pub enum Paint {
    Color(Color),
    Gradient(Arc<Gradient>),
}

#[derive(Clone, PartialEq)]
pub struct Gradient {
    pub form: GradientForm,
    /// At least two, with offsets that never fall.
    pub stops: Vec<(f32, Color)>,
    pub transform: Affine,
    pub spread: Spread,
}

#[derive(Clone, Copy, PartialEq)]
pub enum GradientForm {
    Linear {
        start: Point,
        end: Point,
    },
    /// From the circle about `focus` to the one about `center`.
    Radial {
        center: Point,
        radius: f64,
        focus: Point,
        focus_radius: f64,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Spread {
    Pad,
    Repeat,
    Reflect,
}

/// Its items get the effect, then the clip, then the mask, all in its own coordinates.
#[derive(Clone, Default, PartialEq)]
pub struct Group {
    pub items: Vec<Item>,
    pub effect: Option<Effect>,
    pub clip: Option<Clip>,
    pub mask: Option<Mask>,
    /// With none, it is laid over what is behind it.
    pub blend: Option<BlendMode>,
    /// Whether its items blend only with each other. So do those of any group with an effect.
    pub is_isolated: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum BlendMode {
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColorDodge,
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
    Hue,
    Saturation,
    Color,
    Luminosity,
    Add,
}

#[derive(Clone, PartialEq)]
pub struct Clip {
    pub geometry: Geometry,
    pub pose: Pose,
    pub even_odd: bool,
}

#[derive(Clone, PartialEq)]
pub struct Mask {
    pub items: Vec<Item>,
    /// Whether brightness counts as well as opacity.
    pub by_luminance: bool,
}

impl PartialEq for Geometry {
    fn eq(&self, other: &Geometry) -> bool {
        match (self, other) {
            (Geometry::Ellipse(a), Geometry::Ellipse(b)) => a == b,
            (Geometry::Rect(a, a_radius), Geometry::Rect(b, b_radius)) => {
                a == b && a_radius == b_radius
            }
            (Geometry::Path(a), Geometry::Path(b)) => Arc::ptr_eq(a, b) || a.path == b.path,
            _ => false,
        }
    }
}

impl Pose {
    pub const IDENTITY: Pose = Pose {
        position: Vec2::ZERO,
        pivot: Vec2::ZERO,
        rotate: 0.0,
        scale: Vec2::new(1.0, 1.0),
        skew: Vec2::ZERO,
    };

    pub fn at(position: Vec2) -> Pose {
        Pose { position, ..Pose::IDENTITY }
    }

    #[inline]
    pub fn only_moves(&self) -> bool {
        self.rotate == 0.0 && self.scale == Pose::IDENTITY.scale && self.skew == Vec2::ZERO
    }

    #[inline]
    pub fn affine(&self) -> Affine {
        if self.only_moves() {
            return Affine::translate(self.position);
        }
        let slope = |degrees: f64| degrees.to_radians().tan().clamp(-1e6, 1e6);
        let (sin, cos) = (self.rotate % 360.0).to_radians().sin_cos();
        // Quarter turns are exact, so that edges stay on pixels.
        let exact = |ratio: f64| if ratio.abs() < 1e-15 { 0.0 } else { ratio };
        let turn = Affine::new([exact(cos), exact(sin), -exact(sin), exact(cos), 0.0, 0.0]);
        let linear = turn
            * Affine::skew(slope(self.skew.x), slope(self.skew.y))
            * Affine::scale_non_uniform(self.scale.x, self.scale.y);
        Affine::translate(self.position + self.pivot) * linear * Affine::translate(-self.pivot)
    }
}

impl From<Affine> for Pose {
    fn from(affine: Affine) -> Pose {
        let [a, b, c, d, ..] = affine.as_coeffs();
        let width = a.hypot(b).max(f64::MIN_POSITIVE);
        let height = affine.determinant() / width;
        let lean = (a * c + b * d) / width;
        Pose {
            position: affine.translation(),
            pivot: Vec2::ZERO,
            rotate: b.atan2(a).to_degrees(),
            scale: Vec2::new(width, height),
            skew: Vec2::new(
                if height == 0.0 { 0.0 } else { (lean / height).atan().to_degrees() },
                0.0,
            ),
        }
    }
}

impl Paint {
    pub fn recolor(&mut self, change: impl Fn(Color) -> Color) {
        match self {
            Paint::Color(color) => *color = change(*color),
            Paint::Gradient(gradient) => {
                for (_, color) in &mut Arc::make_mut(gradient).stops {
                    *color = change(*color);
                }
            }
        }
    }
}

impl Gradient {
    /// Its form in the shape's coordinates. A stretched radial one comes out round.
    pub fn placed_form(&self) -> GradientForm {
        let transform = self.transform;
        match self.form {
            _ if transform == Affine::IDENTITY => self.form,
            GradientForm::Linear { start, end } => {
                // Lines of one colour stay parallel under a transform, but not square to the gradient.
                let across = moved_by(transform, (end - start).turn_90()).turn_90().normalize();
                let length = moved_by(transform, end - start).dot(across);
                GradientForm::Linear {
                    start: transform * start,
                    end: transform * start + across * length,
                }
            }
            GradientForm::Radial { center, radius, focus, focus_radius } => GradientForm::Radial {
                center: transform * center,
                radius: radius * magnification(transform),
                focus: transform * focus,
                focus_radius: focus_radius * magnification(transform),
            },
        }
    }

    /// Whether it is radial, and its rings are not circles.
    pub fn is_stretched(&self) -> bool {
        matches!(self.form, GradientForm::Radial { .. })
            && self.transform.spectral_norm() > 1.0001 * magnification(self.transform)
    }
}

impl Geometry {
    pub fn of(path: BezPath) -> Geometry {
        Geometry::Path(Arc::new(Outline::new(path, None)))
    }

    /// With no larger a radius than it has room for.
    #[inline]
    pub fn rounded(rect: Rect, corner_radius: f64) -> Geometry {
        Geometry::Rect(rect, corner_radius.min(rect.size().min_side() / 2.0))
    }

    pub fn outline(&self) -> Arc<Outline> {
        match self {
            Geometry::Ellipse(radii) => Arc::new(Outline::ellipse(*radii)),
            Geometry::Rect(rect, radius) => Arc::new(Outline::rect(*rect, *radius)),
            Geometry::Path(outline) => outline.clone(),
        }
    }

    #[inline]
    pub fn bounds(&self) -> Rect {
        match self {
            Geometry::Ellipse(radii) => Rect::new(-radii.x, -radii.y, radii.x, radii.y),
            Geometry::Rect(rect, _) => *rect,
            Geometry::Path(outline) => outline.bounds,
        }
    }

    pub fn corner_radius(&self) -> f64 {
        if let Geometry::Rect(_, radius) = self { *radius } else { 0.0 }
    }

    pub fn contains(&self, point: Point, even_odd: bool) -> bool {
        if !self.bounds().contains(point) {
            return false;
        }
        let winding = crate::geometry::trim::closed(&self.outline().path).winding(point);
        if even_odd { winding % 2 != 0 } else { winding != 0 }
    }
}

impl Clip {
    pub fn rect(rect: Rect) -> Clip {
        Clip { geometry: Geometry::Rect(rect, 0.0), pose: Pose::IDENTITY, even_odd: false }
    }
}

impl Shape {
    pub fn bare(geometry: Geometry) -> Shape {
        Shape { geometry, fill: None, stroke: None, even_odd: false, is_solid_to_clicks: false }
    }

    pub fn filled(geometry: Geometry, paint: Paint) -> Shape {
        Shape { fill: Some(paint), ..Shape::bare(geometry) }
    }

    pub fn paints_mut(&mut self) -> impl Iterator<Item = &mut Paint> {
        self.fill.iter_mut().chain(self.stroke.as_mut().map(|stroke| &mut stroke.paint))
    }
}

impl Stroke {
    pub fn new(paint: Paint) -> Stroke {
        let style =
            kurbo::Stroke::new(1.0).with_caps(kurbo::Cap::Butt).with_join(kurbo::Join::Miter);
        Stroke { paint, style, trim: (0.0, 1.0) }
    }

    /// How far its ink can be from the outline.
    pub fn reach(&self) -> f64 {
        let corner = if self.style.join == kurbo::Join::Miter {
            self.style.miter_limit.max(1.5)
        } else {
            1.5
        };
        self.style.width / 2.0 * corner
    }
}

impl Item {
    /// A piece of its parent, in the same coordinates.
    pub fn piece(content: Content) -> Item {
        Item { id: 0, pose: Pose::IDENTITY, opacity: 1.0, content }
    }

    /// The way from its coordinates to the canvas's. `None` if nothing of it can be seen.
    #[inline]
    pub fn shown_with(&self, outer: Affine) -> Option<Affine> {
        let transform = outer * self.pose.affine();
        (self.opacity > 0.0 && transform.determinant().is_normal() && transform.is_finite())
            .then_some(transform)
    }

    pub fn posed(pose: Pose, content: Content) -> Item {
        Item { pose, ..Item::piece(content) }
    }
}

impl Content {
    pub fn group(items: Vec<Item>) -> Content {
        Content::Group(Box::new(Group { items, ..Group::default() }))
    }

    /// A box around all its ink, after `transform`. It may be larger than needed.
    pub fn ink(&self, transform: Affine) -> Option<Rect> {
        match self {
            Content::Image(image) => Some(transform.transform_rect_bbox(image.rect)),
            Content::Shape(shape) => {
                let reach = shape.stroke.as_ref().map_or(0.0, |stroke| stroke.reach());
                Some(transform.transform_rect_bbox(shape.geometry.bounds().inflate(reach, reach)))
            }
            Content::Group(group) => match &group.effect {
                None => ink_of(&group.items, transform),
                Some(effect) => effect.ink(&group.items, transform),
            },
        }
    }

    pub fn blends_with_backdrop(&self) -> bool {
        let Content::Group(group) = self else { return false };
        group.blend.is_some()
            || (!group.is_isolated && group.effect.is_none() && any_blends(&group.items))
    }
}

pub fn any_blends(items: &[Item]) -> bool {
    limits::with_stack(|| items.iter().any(|item| item.content.blends_with_backdrop()))
}

pub fn ink_of(items: &[Item], transform: Affine) -> Option<Rect> {
    items
        .iter()
        .filter_map(|item| item.content.ink(transform * item.pose.affine()))
        .reduce(|all, one| all.union(one))
}

/// How much `transform` enlarges lengths, on average.
pub fn magnification(transform: Affine) -> f64 {
    transform.determinant().abs().sqrt()
}

/// How long a step of 1 along each axis becomes.
pub fn axis_scales(transform: Affine) -> Vec2 {
    let [a, b, c, d, ..] = transform.as_coeffs();
    Vec2::new(a.hypot(b), c.hypot(d))
}

pub fn moved_by(transform: Affine, offset: Vec2) -> Vec2 {
    (transform.with_translation(Vec2::ZERO) * offset.to_point()).to_vec2()
}
