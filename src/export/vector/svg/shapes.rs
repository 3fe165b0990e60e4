//! Shapes, with their paints and strokes.

use std::sync::Arc;

use kurbo::{BezPath, Cap, Join, PathEl};

use super::Writer;
use super::element::{Element, spaced};
use crate::display::{Geometry, Gradient, GradientForm, Shape, Spread, Stroke};
use crate::export::vector::curve::rounded;
use crate::export::vector::fit::Fitter;
use crate::export::vector::forms::{coordinates, is_trimmed, length, longest};
use crate::export::vector::paints::{self, Paints};
use crate::export::vector::precision::{Precision, SHADE};
use crate::export::vector::series::Series;
use crate::motion::color::Color;

/// A still outline with more characters than this is written once, however often it is used.
const WORTH_SHARING: usize = 120;
/// The least that a trimmed outline claims as its length. Skia rounds dashes that are far below 1.
const LEAST_TRIMMED_LENGTH: f64 = 20.0;

impl Writer<'_> {
    pub(super) fn shape(
        &mut self,
        shapes: &Series<Shape>,
        fitter: Fitter,
        precision: Precision,
    ) -> Element {
        let geometries = shapes.map(|shape| shape.geometry.clone());
        let trims = shapes.values().any(is_trimmed);
        let mut element = self.outline(&geometries, fitter, precision);
        if !trims && element.children.is_empty() && element.to_string().len() > WORTH_SHARING {
            element = Element::new("use").with("href", format!("#{}", self.define(element)));
        }
        match Paints::of(shapes, |shape| shape.fill.as_ref()) {
            Some(paints) => self.paint(&mut element, "fill", &paints, fitter, precision),
            None => element.set("fill", "none"),
        }
        if shapes.first().even_odd {
            element.set("fill-rule", "evenodd");
        }
        if let Some(first) = &shapes.first().stroke {
            let strokes = shapes.map(|shape| Stroke::clone(shape.stroke.as_ref().unwrap_or(first)));
            self.stroke(&mut element, &strokes, fitter, precision);
            if trims {
                self.trim(&mut element, &strokes, &geometries, fitter, precision);
            } else if !first.style.dash_pattern.is_empty() {
                self.dash(&mut element, &strokes, fitter, precision, longest(&geometries));
            }
        }
        element
    }

    pub(super) fn outline(
        &self,
        geometries: &Series<Geometry>,
        fitter: Fitter,
        precision: Precision,
    ) -> Element {
        type Length = (&'static str, fn(&Geometry) -> f64);
        let (name, lengths): (_, &[Length]) = match geometries.first() {
            Geometry::Path(like) => {
                let mut path = Element::new("path");
                let curve = fitter.fit(geometries, precision.length(), coordinates);
                path.key("d", &curve, self.clock, |numbers| {
                    path_data(&like.path, numbers, curve.decimals)
                });
                return path;
            }
            Geometry::Ellipse(_)
                if geometries.values().all(|it| it.bounds().x1 == it.bounds().y1) =>
            {
                ("circle", &[("r", |it| it.bounds().x1)])
            }
            Geometry::Ellipse(_) => {
                ("ellipse", &[("rx", |it| it.bounds().x1), ("ry", |it| it.bounds().y1)])
            }
            Geometry::Rect(..) => (
                "rect",
                &[
                    ("x", |it| it.bounds().x0),
                    ("y", |it| it.bounds().y0),
                    ("width", |it| it.bounds().width()),
                    ("height", |it| it.bounds().height()),
                    ("rx", Geometry::corner_radius),
                ],
            ),
        };
        let mut element = Element::new(name);
        for (attribute, length) in lengths {
            // The far side of a box has the errors of its place and of its size.
            let curve =
                fitter.fit(geometries, precision.length() / 2.0, |geometry| [length(geometry)]);
            element.key_numbers(
                attribute,
                &curve,
                if matches!(geometries.first(), Geometry::Ellipse(_)) { -1.0 } else { 0.0 },
                self.clock,
            );
        }
        element
    }

    fn paint(
        &mut self,
        element: &mut Element,
        name: &str,
        paints: &Paints,
        fitter: Fitter,
        precision: Precision,
    ) {
        match paints {
            Paints::Colors(colors) => {
                element.key(name, &paints::hues(colors, fitter), self.clock, hex);
                element.key_numbers(
                    &format!("{name}-opacity"),
                    &paints::opacities(colors, fitter),
                    1.0,
                    self.clock,
                );
            }
            Paints::Gradients(gradients) => {
                let gradient = self.gradient(gradients, fitter, precision);
                element.set(name, self.url(gradient));
            }
        }
    }

    fn gradient(
        &self,
        gradients: &Series<Arc<Gradient>>,
        fitter: Fitter,
        precision: Precision,
    ) -> Element {
        let first = gradients.first();
        let (name, attributes): (_, &[&str]) = match first.form {
            GradientForm::Linear { .. } => ("linearGradient", &["x1", "y1", "x2", "y2"]),
            GradientForm::Radial { center, focus, focus_radius: 0.0, .. } if center == focus => {
                ("radialGradient", &["cx", "cy", "r"])
            }
            GradientForm::Radial { .. } => ("radialGradient", &["cx", "cy", "r", "fx", "fy", "fr"]),
        };
        let mut element = Element::new(name).with("gradientUnits", "userSpaceOnUse");
        let mut tolerance = precision.length();
        if first.is_stretched() {
            let matrix = first.transform.as_coeffs().map(|part| rounded(part, 6));
            element.set("gradientTransform", format!("matrix({})", spaced(&matrix)));
            tolerance /= first.transform.spectral_norm();
        }
        let numbers = gradients.map(|it| {
            match if first.is_stretched() { it.form } else { it.placed_form() } {
                GradientForm::Linear { start, end } => [start.x, start.y, end.x, end.y, 0.0, 0.0],
                GradientForm::Radial { center, radius, focus, focus_radius } => {
                    [center.x, center.y, radius, focus.x, focus.y, focus_radius]
                }
            }
        });
        for (index, attribute) in attributes.iter().enumerate() {
            element.key(
                attribute,
                &fitter.fit(&numbers, tolerance, |all| [all[index]]),
                self.clock,
                spaced,
            );
        }
        match first.spread {
            Spread::Pad => {}
            Spread::Repeat => element.set("spreadMethod", "repeat"),
            Spread::Reflect => element.set("spreadMethod", "reflect"),
        }
        let stops = paints::stops(gradients, fitter);
        for at in (0..stops.first().len()).step_by(5) {
            let mut stop = Element::new("stop");
            stop.key("offset", &stops.map(|all| [all[at]]), self.clock, spaced);
            stop.key("stop-color", &stops.map(|all| all[at + 1..at + 4].to_vec()), self.clock, hex);
            stop.key_numbers("stop-opacity", &stops.map(|all| [all[at + 4]]), 1.0, self.clock);
            element.add(stop);
        }
        element
    }

    fn stroke(
        &mut self,
        element: &mut Element,
        strokes: &Series<Stroke>,
        fitter: Fitter,
        precision: Precision,
    ) {
        if let Some(paints) = Paints::of(strokes, |stroke| Some(&stroke.paint)) {
            self.paint(element, "stroke", &paints, fitter, precision);
        }
        let style = &strokes.first().style;
        // A dash of no length still has caps.
        let is_gone =
            |stroke: &Stroke| stroke.trim.0 >= stroke.trim.1 && style.start_cap != Cap::Butt;
        let width = fitter.fit(strokes, precision.length(), |stroke| {
            [if is_gone(stroke) { 0.0 } else { stroke.style.width }]
        });
        element.key_numbers("stroke-width", &width, 1.0, self.clock);
        match style.start_cap {
            Cap::Butt => {}
            Cap::Round => element.set("stroke-linecap", "round"),
            Cap::Square => element.set("stroke-linecap", "square"),
        }
        match style.join {
            Join::Miter if style.miter_limit == 4.0 => {}
            Join::Miter => element.set("stroke-miterlimit", rounded(style.miter_limit.max(1.0), 3)),
            Join::Round => element.set("stroke-linejoin", "round"),
            Join::Bevel => element.set("stroke-linejoin", "bevel"),
        }
    }

    /// One dash, and a gap that is longer than the outline.
    fn trim(
        &self,
        element: &mut Element,
        strokes: &Series<Stroke>,
        geometries: &Series<Geometry>,
        fitter: Fitter,
        precision: Precision,
    ) {
        // Its true length at first, since viewers that show no animation also ignore the claim.
        let claimed = rounded(length(geometries.first()), 2).max(LEAST_TRIMMED_LENGTH);
        let tolerance = claimed * precision.ratio(longest(geometries)).min(SHADE) / 2.0;
        let fit = |fraction: fn((f64, f64)) -> f64| {
            fitter.fit(strokes, tolerance, |stroke| [claimed * fraction(stroke.trim)])
        };
        element.set("pathLength", claimed);
        let dash = fit(|(start, end)| (end - start).max(0.0));
        element.key("stroke-dasharray", &dash, self.clock, |dash| {
            spaced(&[dash[0], (2.0 * claimed).ceil()])
        });
        element.key_numbers("stroke-dashoffset", &fit(|(start, _)| -start), 0.0, self.clock);
    }

    fn dash(
        &self,
        element: &mut Element,
        strokes: &Series<Stroke>,
        fitter: Fitter,
        precision: Precision,
        longest: f64,
    ) {
        // An error in a dash adds up along the outline.
        let repeats = longest / strokes.first().style.dash_pattern.iter().sum::<f64>();
        let pattern = fitter.fit(strokes, precision.length() / repeats.max(1.0), |stroke| {
            stroke.style.dash_pattern.clone()
        });
        element.key("stroke-dasharray", &pattern, self.clock, spaced);
        let offset = fitter.fit(strokes, precision.length(), |stroke| [stroke.style.dash_offset]);
        element.key_numbers("stroke-dashoffset", &offset, 0.0, self.clock);
    }
}

pub fn hex(hue: &[f64]) -> String {
    Color::new([hue[0], hue[1], hue[2], 1.0].map(|channel| channel as f32)).to_string()
}

/// Relative, which is shorter. The numbers are rounded already, so no error adds up.
fn path_data(like: &BezPath, numbers: &[f64], decimals: i32) -> String {
    let mut data = String::new();
    let mut points = numbers.as_chunks::<2>().0;
    let mut pen = [0.0; 2];
    let mut start = [0.0; 2];
    for element in like {
        let (command, count) = match element {
            PathEl::MoveTo(_) => ('m', 1),
            PathEl::LineTo(_) => ('l', 1),
            PathEl::QuadTo(..) => ('q', 2),
            PathEl::CurveTo(..) => ('c', 3),
            PathEl::ClosePath => ('z', 0),
        };
        let (own, rest) = points.split_at(count);
        let ways = own
            .iter()
            .flat_map(|point| [0, 1].map(|axis| rounded(point[axis] - pen[axis], decimals)));
        data += &format!("{command}{}", spaced(&ways.collect::<Vec<_>>()).replace(" -", "-"));
        points = rest;
        pen = own.last().copied().unwrap_or(start);
        if command == 'm' {
            start = pen;
        }
    }
    data
}
