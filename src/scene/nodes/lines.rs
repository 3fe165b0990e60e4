//! Line, Polygon and Polyline.

use std::rc::Rc;

use kurbo::{PathEl, Point};

use crate::base::diagnostic::Fallible;
use crate::catalog::attribute::{attributes, point, sequence};
use crate::catalog::{BaseType, ClassInfo};
use crate::display::Geometry;
use crate::geometry::outline::Outline;
use crate::scene::Reader;
use crate::scene::attributes::{ARROWS, POINTS};
use crate::scene::descriptor::{Descriptor, Ends, Pivot, describe, shape};
use crate::scene::reader::finite_point;
use crate::value::{Store, Value};

attributes! {
    START = point("start", "One end, relative to `(x, y)`.");
    END = point("end", "The other end, relative to `(x, y)`.");
    POINTS_AND_GAPS = sequence("points", BaseType::PointOrGap, "The points, relative to `(x, y)`. A null among them is a gap.");
}

pub static LINE: ClassInfo = describe(&Descriptor {
    name: "Line",
    doc: "A straight line.",
    example: "Line { start: (0, 0), end: (100, 40), endArrow: true }",
    attributes: &[&[START, END], ARROWS],
    validation: None,
    behavior: shape(Pivot::Origin, Ends::Open, line),
});

pub static POLYGON: ClassInfo = describe(&Descriptor {
    name: "Polygon",
    doc: "Straight lines through points, closed.",
    example: "Polygon { points: [(0, 0), (80, 0), (40, 60)] }",
    attributes: &[&[POINTS]],
    validation: None,
    behavior: shape(Pivot::Center, Ends::Closed, polygon),
});

pub static POLYLINE: ClassInfo = describe(&Descriptor {
    name: "Polyline",
    doc: "Straight lines through points.",
    example: "Polyline { points: [(0, 0), (80, 0), (80, 60)] }",
    attributes: &[&[POINTS_AND_GAPS], ARROWS],
    validation: None,
    behavior: shape(Pivot::Center, Ends::Open, polyline),
});

fn line(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Geometry> {
    let ends = [reader.point(node, START)?, reader.point(node, END)?];
    reader.outline_from(node, ends, |_| Ok(Outline::polyline(ends.into_iter().flatten(), false)))
}

fn polygon(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Geometry> {
    let points = reader.points(node)?;
    reader.outline_from(node, points, |points| Ok(Outline::polyline(points.iter().copied(), true)))
}

fn polyline(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Geometry> {
    let or_gap = |item: &Value| if item.is_null() { Some(None) } else { item.point().map(Some) };
    let mut points = reader.items(node, POINTS_AND_GAPS, BaseType::Point, or_gap)?;
    for point in points.iter_mut().flatten() {
        *point = finite_point(*point, POINTS_AND_GAPS)?;
    }
    reader.outline_from(node, points, |points| {
        let runs = points.split(Option::is_none).flat_map(|run| run.iter().flatten().enumerate());
        let element = |(index, point): (usize, &Point)| {
            if index == 0 { PathEl::MoveTo(*point) } else { PathEl::LineTo(*point) }
        };
        Ok(Outline::new(runs.map(element).collect(), None))
    })
}
