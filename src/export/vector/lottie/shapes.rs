//! The graphic elements of a shape layer.

use std::sync::Arc;

use kurbo::{Cap, Join, PathEl, PathSeg, Point, Size, Vec2};

use super::json::{Json, Object, number, numbers, object};
use super::properties::{Frames, channel, fixed};
use super::transforms::Transform;
use crate::display::{Geometry, Gradient, GradientForm, Shape, Stroke};
use crate::export::vector::curve::Curve;
use crate::export::vector::fit::Fitter;
use crate::export::vector::forms::{coordinates, is_trimmed, length, longest, with_coordinates};
use crate::export::vector::paints::{self, Paints};
use crate::export::vector::precision::Precision;
use crate::export::vector::series::Series;
use crate::geometry::trim::contours;

struct Elements<'a> {
    fitter: Fitter<'a>,
    precision: Precision,
    frames: Frames,
}

/// Earlier elements are drawn on top.
pub fn elements(
    shapes: &Series<Shape>,
    fitter: Fitter,
    precision: Precision,
    frames: Frames,
) -> Json {
    let this = Elements { fitter, precision, frames };
    let geometries = shapes.map(|shape| shape.geometry.clone());
    let outline = this.outline(&geometries);
    let fill = Paints::of(shapes, |shape| shape.fill.as_ref()).map(|paints| {
        this.style(&paints, ["fl", "gf"]).with("r", 1 + usize::from(shapes.first().even_odd))
    });
    let strokes = shapes
        .first()
        .stroke
        .as_ref()
        .map(|first| shapes.map(|shape| Stroke::clone(shape.stroke.as_ref().unwrap_or(first))));
    let stroke = strokes.as_ref().and_then(|strokes| this.stroke(strokes, &geometries));
    let trim = strokes
        .filter(|_| shapes.values().any(is_trimmed))
        .map(|strokes| this.trim(&strokes, &geometries));
    let group = |outline: Vec<Object>, styles: [Option<Object>; 2]| {
        let transform = Transform::default().written_in(object! { "ty": "tr" }, None, frames);
        let items = outline.into_iter().chain(styles.into_iter().flatten()).chain([transform]);
        object! { "ty": "gr", "it": Json::from_iter(items) }
    };
    match (trim, fill) {
        // A trim would cut the fill too.
        (trim @ Some(_), fill @ Some(_)) => {
            Json::from_iter([group(outline.clone(), [trim, stroke]), group(outline, [fill, None])])
        }
        (trim, fill) => {
            outline.into_iter().chain([trim, stroke, fill].into_iter().flatten()).collect()
        }
    }
}

/// A box from the origin that leaves no ink.
pub fn unseen_box(size: Size) -> Json {
    let pair = |size: Size| fixed(numbers([size.width, size.height], 1));
    Json::from_iter([
        object! { "ty": "rc", "d": 1, "p": pair(size / 2.0), "s": pair(size), "r": fixed(0) },
        object! { "ty": "fl", "c": fixed(Json::from_iter([0, 0, 0, 1])), "o": fixed(0), "r": 1 },
    ])
}

/// One property for each contour, moved by `offset`.
pub fn paths(
    geometries: &Series<Geometry>,
    offset: Vec2,
    fitter: Fitter,
    precision: Precision,
    frames: Frames,
) -> Vec<Json> {
    let like = geometries.first().outline();
    let all = fitter.fit(geometries, precision.length(), coordinates);
    let mut taken = 0;
    let contours = contours(&like.path).filter_map(|contour| {
        let like = kurbo::BezPath::from_vec(contour.into());
        let own = taken..taken + coordinates(&Geometry::of(like.clone())).len();
        taken = own.end;
        let is_only = own.len() == all.first().len();
        let part = (!is_only).then(|| all.map(|numbers| numbers[own.clone()].to_vec()));
        let curve = part.as_ref().unwrap_or(&all);
        let is_closed = contour.last() == Some(&PathEl::ClosePath);
        let ends_at_start =
            |numbers: &[f64]| numbers.len() > 4 && numbers[..2] == numbers[numbers.len() - 2..];
        let lands = is_closed && curve.keys.iter().all(|key| ends_at_start(&key.value));
        let write = |numbers: &[f64]| {
            let path = kurbo::Affine::translate(offset) * with_coordinates(&like, numbers);
            bezier(
                &path.elements()[..contour.len() - usize::from(is_closed)],
                is_closed,
                lands,
                curve.decimals,
            )
        };
        (own.len() > 2).then(|| frames.property(curve, write))
    });
    contours.collect()
}

/// If it `lands`, its last point is its first.
fn bezier(elements: &[PathEl], is_closed: bool, lands: bool, decimals: i32) -> Json {
    let start = elements.first().and_then(PathEl::end_point).unwrap_or_default();
    let mut vertices = vec![start.to_vec2()];
    let mut ins = vec![Vec2::ZERO];
    let mut outs = Vec::new();
    for segment in kurbo::segments(elements.iter().copied()) {
        let cubic = segment.to_cubic();
        let is_curved = f64::from(!matches!(segment, PathSeg::Line(_)));
        outs.push((cubic.p1 - cubic.p0) * is_curved);
        ins.push((cubic.p2 - cubic.p3) * is_curved);
        vertices.push(cubic.p3.to_vec2());
    }
    if lands {
        vertices.pop();
        ins.swap_remove(0);
    } else {
        outs.push(Vec2::ZERO);
    }
    let points = |points: Vec<Vec2>| {
        Json::from_iter(points.into_iter().map(|point| numbers([point.x, point.y], decimals)))
    };
    object! { "c": is_closed, "v": points(vertices), "i": points(ins), "o": points(outs) }.into()
}

impl Elements<'_> {
    fn lengths<T: PartialEq, const N: usize>(
        &self,
        series: &Series<T>,
        lengths: impl Fn(&T) -> [f64; N],
    ) -> Json {
        let curve = self.fitter.fit(series, self.precision.length(), lengths);
        if N == 1 { self.frames.scalar(&curve) } else { self.frames.vector(&curve) }
    }

    fn outline(&self, geometries: &Series<Geometry>) -> Vec<Object> {
        let boxed = |kind: &str| {
            let center = self.lengths(geometries, |geometry| xy(geometry.bounds().center()));
            let size = self
                .lengths(geometries, |geometry| xy(geometry.bounds().size().to_vec2().to_point()));
            object! { "ty": kind, "d": 1, "p": center, "s": size }
        };
        match geometries.first() {
            Geometry::Ellipse(_) => vec![boxed("el")],
            Geometry::Rect(..) => {
                let radius = self.lengths(geometries, |geometry| [geometry.corner_radius()]);
                vec![boxed("rc").with("r", radius)]
            }
            Geometry::Path(_) => {
                let paths = paths(geometries, Vec2::ZERO, self.fitter, self.precision, self.frames);
                paths.into_iter().map(|path| object! { "ty": "sh", "ks": path }).collect()
            }
        }
    }

    fn style(&self, paints: &Paints, [flat, graded]: [&str; 2]) -> Object {
        match paints {
            Paints::Colors(colors) => object! {
                "ty": flat,
                "c": self.frames.property(&paints::hues(colors, self.fitter), |hue| {
                    numbers(hue.iter().copied().map(channel).chain([1.0]), 3)
                }),
                "o": self.frames.percent(&paints::opacities(colors, self.fitter)),
            },
            Paints::Gradients(gradients) => self.gradient(gradients, graded),
        }
    }

    fn gradient(&self, gradients: &Series<Arc<Gradient>>, kind: &str) -> Object {
        let forms = gradients.map(|gradient| gradient.placed_form());
        let ends = |form: &GradientForm| match *form {
            GradientForm::Linear { start, end } => (start, end),
            GradientForm::Radial { center, radius, .. } => {
                (center, center + Vec2::new(radius, 0.0))
            }
        };
        let style = object! {
            "ty": kind, "o": fixed(100),
            "s": self.lengths(&forms, |form| xy(ends(form).0)),
            "e": self.lengths(&forms, |form| xy(ends(form).1)),
            "g": self.stops(&paints::stops(gradients, self.fitter)),
        };
        // Only the gradients of SVG files have a focus, and those do not move.
        match *forms.first() {
            GradientForm::Linear { .. } => style.with("t", 1),
            GradientForm::Radial { center, radius, focus, .. } => style
                .with("t", 2)
                .with("h", fixed(number(100.0 * center.distance(focus) / radius.max(1e-9), 2)))
                .with("a", fixed(number((focus - center).atan2().to_degrees(), 2))),
        }
    }

    /// All the colours, and then all the opacities if any is below 1.
    fn stops(&self, stops: &Curve) -> Object {
        let is_opaque = stops.keys.iter().all(|key| key.value.chunks(5).all(|stop| stop[4] == 1.0));
        let write = |value: &[f64]| {
            // Skottie drops one of two stops at the same offset.
            let stops = value.as_chunks::<5>().0.iter().scan(-1.0, |last, &(mut stop)| {
                stop[0] = stop[0].max(*last + 0.0002).min(1.0);
                *last = stop[0];
                Some(stop)
            });
            let colors =
                stops.clone().flat_map(|[offset, red, green, blue, _]| [offset, red, green, blue]);
            let opacities =
                stops.filter(|_| !is_opaque).flat_map(|[offset, .., opacity]| [offset, opacity]);
            numbers(colors.chain(opacities), 4)
        };
        object! { "p": stops.first().len() / 5, "k": self.frames.property(stops, write) }
    }

    fn stroke(&self, strokes: &Series<Stroke>, geometries: &Series<Geometry>) -> Option<Object> {
        let stroke = self.style(&Paints::of(strokes, |stroke| Some(&stroke.paint))?, ["st", "gs"]);
        let style = &strokes.first().style;
        let stroke = stroke.with("w", self.lengths(strokes, |stroke| [stroke.style.width]));
        let cap = match style.start_cap {
            Cap::Butt => 1,
            Cap::Round => 2,
            Cap::Square => 3,
        };
        let join = match style.join {
            Join::Miter => 1,
            Join::Round => 2,
            Join::Bevel => 3,
        };
        let stroke =
            stroke.with("lc", cap).with("lj", join).with("ml", number(style.miter_limit, 3));
        if style.dash_pattern.is_empty() {
            return Some(stroke);
        }
        // An error in a dash adds up along the outline.
        let repeats = longest(geometries) / style.dash_pattern.iter().sum::<f64>();
        let dashes = (0..style.dash_pattern.len()).map(|index| {
            let tolerance = self.precision.length() / repeats.max(1.0);
            let length =
                self.fitter.fit(strokes, tolerance, |stroke| [stroke.style.dash_pattern[index]]);
            let kind = if index % 2 == 0 { "d" } else { "g" };
            object! { "n": kind, "nm": index.to_string().as_str(), "v": self.frames.scalar(&length) }
        });
        // Players dash what is left after the trim.
        let offsets = strokes.zip(geometries, |stroke, geometry| {
            let trimmed = if stroke.trim.0 > 0.0 { stroke.trim.0 * length(geometry) } else { 0.0 };
            stroke.style.dash_offset + trimmed
        });
        let offset =
            object! { "n": "o", "nm": "offset", "v": self.lengths(&offsets, |offset| [*offset]) };
        Some(stroke.with("d", Json::from_iter(dashes.chain([offset]))))
    }

    fn trim(&self, strokes: &Series<Stroke>, geometries: &Series<Geometry>) -> Object {
        let tolerance = self.precision.ratio(longest(geometries));
        // Players swap a start that is past the end.
        let start =
            self.fitter.fit(strokes, tolerance, |stroke| [stroke.trim.0.min(stroke.trim.1)]);
        let end = self.fitter.fit(strokes, tolerance, |stroke| [stroke.trim.1]);
        object! { "ty": "tm", "s": self.frames.percent(&start), "e": self.frames.percent(&end), "o": fixed(0), "m": 1 }
    }
}

fn xy(point: Point) -> [f64; 2] {
    [point.x, point.y]
}
