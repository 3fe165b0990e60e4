//! The curves that are made from points: Bezier, CubicSpline, CatmullRom, BSpline and Nurbs.

use std::rc::Rc;

use kurbo::Point;

use crate::base::diagnostic::Fallible;
use crate::catalog::attribute::{attributes, boolean, number, sequence};
use crate::catalog::{BaseType, ClassInfo};
use crate::display::Geometry;
use crate::geometry::outline::Outline;
use crate::geometry::spline;
use crate::scene::Reader;
use crate::scene::attributes::{ARROWS, POINTS};
use crate::scene::descriptor::{Descriptor, Ends, Pivot, Validation, describe, shape};
use crate::value::Store;

attributes! {
    ALPHA = number("alpha", 0.5, "0 is uniform, 0.5 centripetal and 1 chordal.");
    CLOSED = boolean("closed", false, "Whether it returns to its first point.");
    DEGREE = number("degree", 3.0, "The degree of its pieces.");
    WEIGHTS = sequence("weights", BaseType::Number, "One for each point, above 0. With none, all are 1.");
    KNOTS = sequence("knots", BaseType::Number, "Points + degree + 1 numbers that never fall. With none, they are clamped and uniform.");
}

pub static BEZIER: ClassInfo = describe(&Descriptor {
    name: "Bezier",
    doc: "Cubic pieces: 3n + 1 points make n of them.",
    example: "Bezier { points: [(0, 0), (50, -80), (100, 80), (150, 0)] }",
    attributes: &[&[POINTS], ARROWS],
    validation: Some(Validation { reads: &[POINTS], check }),
    behavior: shape(Pivot::Center, Ends::Open, bezier),
});

pub static CUBIC_SPLINE: ClassInfo = describe(&Descriptor {
    name: "CubicSpline",
    doc: "The natural cubic through its points.",
    example: "CubicSpline { points: [(0, 0), (50, -40), (100, 0)] }",
    attributes: &[&[POINTS], ARROWS],
    validation: Some(Validation { reads: &[POINTS], check }),
    behavior: shape(Pivot::Center, Ends::Open, natural_cubic),
});

pub static CATMULL_ROM: ClassInfo = describe(&Descriptor {
    name: "CatmullRom",
    doc: "A smooth curve through all its points.",
    example: "CatmullRom { points: [(0, 0), (80, 0), (40, 60)], closed: true }",
    attributes: &[&[POINTS, ALPHA, CLOSED], ARROWS],
    validation: Some(Validation { reads: &[POINTS, ALPHA, CLOSED], check }),
    behavior: shape(
        Pivot::Center,
        Ends::ClosedIf(|reader, node| reader.boolean(node, CLOSED)),
        catmull_rom,
    ),
});

pub static B_SPLINE: ClassInfo = describe(&Descriptor {
    name: "BSpline",
    doc: "A smooth curve near its points, from the first to the last.",
    example: "BSpline { points: [(0, 0), (50, -80), (100, 80), (150, 0)] }",
    attributes: &[&[POINTS, DEGREE], ARROWS],
    validation: Some(Validation { reads: &[POINTS, DEGREE], check }),
    behavior: shape(Pivot::Center, Ends::Open, b_spline),
});

pub static NURBS: ClassInfo = describe(&Descriptor {
    name: "Nurbs",
    doc: "A B-spline whose points pull with different weights.",
    example: "Nurbs { points: [(50, 0), (50, 50), (0, 50)], degree: 2, weights: [1, sqrt(0.5), 1] }",
    attributes: &[&[POINTS, DEGREE, WEIGHTS, KNOTS], ARROWS],
    validation: Some(Validation { reads: &[POINTS, DEGREE, WEIGHTS, KNOTS], check }),
    behavior: shape(Pivot::Center, Ends::Open, nurbs),
});

fn check(reader: &mut Reader, node: &Rc<Store>) -> Fallible<()> {
    reader.geometry(node).map(drop)
}

fn bezier(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Geometry> {
    curve(reader, node, (), |points, ()| spline::bezier(points))
}

fn natural_cubic(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Geometry> {
    curve(reader, node, (), |points, ()| spline::natural_cubic(points))
}

fn catmull_rom(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Geometry> {
    let settings = (reader.number(node, ALPHA)?.clamp(0.0, 1.0), reader.boolean(node, CLOSED)?);
    curve(reader, node, settings, |points, &(alpha, is_closed)| {
        spline::catmull_rom(points, alpha, is_closed)
    })
}

fn b_spline(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Geometry> {
    let degree = reader.number(node, DEGREE)?;
    curve(reader, node, degree, |points, &degree| spline::nurbs(points, degree, &[], &[]))
}

fn nurbs(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Geometry> {
    let degree = reader.number(node, DEGREE)?;
    let settings = (degree, reader.numbers(node, WEIGHTS)?, reader.numbers(node, KNOTS)?);
    curve(reader, node, settings, |points, (degree, weights, knots)| {
        spline::nurbs(points, *degree, weights, knots)
    })
}

/// A curve that gets its points later is nothing until then.
fn curve<Settings: PartialEq + 'static>(
    reader: &mut Reader,
    node: &Store,
    settings: Settings,
    make: fn(&[Point], &Settings) -> Result<Outline, String>,
) -> Fallible<Geometry> {
    let points = reader.points(node)?;
    reader.outline_from(node, (points, settings), |(points, settings)| {
        if points.is_empty() { Ok(Outline::default()) } else { make(points, settings) }
    })
}
