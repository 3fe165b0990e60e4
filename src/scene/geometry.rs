//! The outline of each kind of shape, and shapes as tracks.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use kurbo::{Affine, Point, Rect, Size, Vec2};

use super::Reader;
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::catalog::{Attr, Choice, Class};
use crate::display::Geometry;
use crate::geometry::arc_length::PathMeasure;
use crate::geometry::course::Course;
use crate::geometry::outline::Outline;
use crate::geometry::spline;
use crate::value::{Store, Value};

/// What is kept with a shape from frame to frame.
#[derive(Default)]
pub(super) struct Kept {
    outline: RefCell<Option<(OutlineKey, Arc<Outline>)>>,
    track: RefCell<Option<(Geometry, Affine, Rc<PathMeasure>)>>,
    /// What its class keeps besides, such as a laid-out text.
    own: RefCell<Option<Rc<dyn std::any::Any>>>,
}

/// All that an outline is made from.
#[derive(Clone, PartialEq)]
enum OutlineKey {
    Arc { radius: f64, start: f64, sweep: f64, closed: bool },
    Star { corners: usize, radius: f64, inner: f64 },
    Lines(Vec<Point>, bool),
    Data(Rc<str>),
    Bezier(Vec<Point>),
    Cubic(Vec<Point>),
    CatmullRom(Vec<Point>, f64, bool),
    Nurbs { points: Vec<Point>, degree: f64, weights: Vec<f64>, knots: Vec<f64> },
}

/// What a node's class keeps with it.
pub(super) fn kept<T: Default + 'static>(node: &Store) -> Rc<T> {
    let kept = node.native_or_default::<Kept>();
    let known = kept.own.borrow().clone().and_then(|own| own.downcast().ok());
    known.unwrap_or_else(|| {
        let own = Rc::new(T::default());
        kept.own.replace(Some(own.clone()));
        own
    })
}

pub(super) const STAR_INNER_SHARE: f64 = 0.4;

impl OutlineKey {
    fn outline(&self) -> Result<Outline, String> {
        match self {
            &OutlineKey::Arc { radius, start, sweep, closed } => {
                let mut arc = Outline::arc(
                    Vec2::splat(radius),
                    start.to_radians(),
                    sweep.clamp(-360.0, 360.0).to_radians(),
                );
                if closed && sweep.abs() < 360.0 && !arc.path.elements().is_empty() {
                    arc.path.line_to(Point::ZERO);
                    arc.path.close_path();
                    arc = Outline::new(arc.path, None);
                }
                Ok(arc)
            }
            &OutlineKey::Star { corners, radius, inner } => {
                Ok(Outline::star(corners, radius, inner))
            }
            OutlineKey::Lines(points, closed) => {
                Ok(Outline::polyline(points.iter().copied(), *closed))
            }
            OutlineKey::Data(data) => crate::geometry::path_data::parse(data),
            // A curve that gets its points later is nothing until then.
            OutlineKey::Bezier(points)
            | OutlineKey::Cubic(points)
            | OutlineKey::CatmullRom(points, ..)
            | OutlineKey::Nurbs { points, .. }
                if points.is_empty() =>
            {
                Ok(Outline::default())
            }
            OutlineKey::Bezier(points) => spline::bezier(points),
            OutlineKey::Cubic(points) => spline::natural_cubic(points),
            OutlineKey::CatmullRom(points, alpha, closed) => {
                spline::catmull_rom(points, *alpha, *closed)
            }
            OutlineKey::Nurbs { points, degree, weights, knots } => {
                spline::nurbs(points, *degree, weights, knots)
            }
        }
    }
}

impl Reader<'_> {
    /// A shape in its own coordinates.
    #[inline]
    pub(super) fn geometry(&mut self, node: &Rc<Store>, class: Class) -> Fallible<Geometry> {
        Ok(match class {
            Class::Circle => Geometry::Ellipse(Vec2::splat(self.size(node, Attr::Radius)?)),
            Class::Ellipse => Geometry::Ellipse(Vec2::new(
                self.size(node, Attr::RadiusX)?,
                self.size(node, Attr::RadiusY)?,
            )),
            Class::Rect => {
                let size = Size::new(self.size(node, Attr::Width)?, self.size(node, Attr::Height)?);
                Geometry::Rect(
                    self.anchored(node, size)?,
                    self.size(node, Attr::CornerRadius)?.min(size.min_side() / 2.0),
                )
            }
            _ => Geometry::Path(self.outline(node, class).at(node.span())?),
        })
    }

    fn outline(&mut self, node: &Rc<Store>, class: Class) -> Fallible<Arc<Outline>> {
        let key = match class {
            Class::Text => return Ok(self.text_layout(node)?.whole()),
            Class::Recording => return self.recorded_outline(node),
            Class::Part => return self.part_outline(node),
            Class::Path => match self.value(node, Attr::D)? {
                Value::String(data) => OutlineKey::Data(data),
                Value::Object(shape) => {
                    return self.inside(node, |this| this.placed_outline(&shape));
                }
                other => return other.outline(self.context),
            },
            Class::Arc => OutlineKey::Arc {
                radius: self.size(node, Attr::Radius)?,
                start: self.number(node, Attr::StartAngle)?,
                sweep: self.number(node, Attr::Sweep)?,
                closed: self.boolean(node, Attr::Closed)?,
            },
            Class::Star => {
                let radius = self.size(node, Attr::Radius)?;
                let corners = self.number(node, Attr::Corners)?;
                let inner =
                    self.number_or(node, Attr::InnerRadius, radius * STAR_INNER_SHARE)?.max(0.0);
                OutlineKey::Star {
                    corners: corners.round().clamp(2.0, 10_000.0) as usize,
                    radius,
                    inner,
                }
            }
            Class::Line => OutlineKey::Lines(
                [self.point(node, Attr::Start)?, self.point(node, Attr::End)?]
                    .into_iter()
                    .flatten()
                    .collect(),
                false,
            ),
            Class::Polygon | Class::Polyline => {
                OutlineKey::Lines(self.points(node)?, class == Class::Polygon)
            }
            Class::Bezier => OutlineKey::Bezier(self.points(node)?),
            Class::CubicSpline => OutlineKey::Cubic(self.points(node)?),
            Class::CatmullRom => OutlineKey::CatmullRom(
                self.points(node)?,
                self.number(node, Attr::Alpha)?.clamp(0.0, 1.0),
                self.boolean(node, Attr::Closed)?,
            ),
            _ => OutlineKey::Nurbs {
                points: self.points(node)?,
                degree: self.number(node, Attr::Degree)?,
                weights: self.numbers(node, Attr::Weights)?,
                knots: self.numbers(node, Attr::Knots)?,
            },
        };
        let kept = node.native_or_default::<Kept>();
        if let Some((_, outline)) =
            kept.outline.borrow().as_ref().filter(|(known, _)| *known == key)
        {
            return Ok(outline.clone());
        }
        let needs = |problem: &str| Diagnostic::error(format!("this {class} needs {problem}"));
        let outline = Arc::new(key.outline().map_err(|problem| needs(&problem))?);
        if !outline.path.is_finite() {
            return Err(needs("less extreme numbers"));
        }
        self.memory.take(size_of_val(outline.path.elements()))?;
        kept.outline.replace(Some((key, outline.clone())));
        Ok(outline)
    }

    /// A box of this size, with its anchor at the origin.
    pub(super) fn anchored(&mut self, node: &Store, size: Size) -> Fallible<Rect> {
        use Choice::*;
        let anchor = if node.has(Attr::Anchor) { self.choice(node, Attr::Anchor)? } else { None };
        let across = match anchor {
            Some(Top | Center | Bottom) => 0.5,
            Some(TopRight | Right | BottomRight) => 1.0,
            _ => 0.0,
        };
        let down = match anchor {
            Some(Left | Center | Right) => 0.5,
            Some(BottomLeft | Bottom | BottomRight) => 1.0,
            _ => 0.0,
        };
        Ok(Rect::from_origin_size((-across * size.width, -down * size.height), size))
    }

    /// A shape's geometry, and the way from its coordinates to its parent's.
    fn placed(&mut self, shape: &Rc<Store>) -> Fallible<(Geometry, Affine)> {
        let geometry = self.geometry(shape, shape.class().unwrap_or(Class::Path))?;
        Ok((geometry, self.pose_in_parent(shape)?.affine()))
    }

    pub fn placed_outline(&mut self, shape: &Rc<Store>) -> Fallible<Arc<Outline>> {
        let (geometry, transform) = self.placed(shape)?;
        let outline = geometry.outline();
        Ok(if transform == Affine::IDENTITY {
            outline
        } else {
            Arc::new(outline.transformed(transform))
        })
    }

    pub fn track(&mut self, shape: &Rc<Store>) -> Fallible<Rc<PathMeasure>> {
        let (geometry, transform) = self.placed(shape)?;
        let kept = shape.native_or_default::<Kept>();
        if let Some((.., track)) =
            kept.track.borrow().as_ref().filter(|known| known.0 == geometry && known.1 == transform)
        {
            return Ok(track.clone());
        }
        let outline = geometry.outline().transformed(transform);
        if outline.path.elements().is_empty() {
            return Err(no_points(shape));
        }
        let track = Rc::new(PathMeasure::new(&outline.path, outline.parameters));
        kept.track.replace(Some((geometry, transform, track.clone())));
        Ok(track)
    }

    pub fn course(&mut self, shape: &Rc<Store>) -> Fallible<Course> {
        if shape.class() != Some(Class::Recording) {
            return self.track(shape).map(Course::Steady);
        }
        let recording = self.recording(shape).at(shape.span())?;
        recording.last_seconds().ok_or_else(|| no_points(shape))?;
        Ok(Course::Recorded(recording, self.pose_in_parent(shape)?.affine()))
    }
}

fn no_points(shape: &Store) -> Diagnostic {
    Diagnostic::error("a shape needs at least one point to be a track")
        .related(shape.span(), "this has none")
}
