//! Line, Polygon and Polyline.

use std::rc::Rc;

use crate::base::diagnostic::Fallible;
use crate::catalog::ClassInfo;
use crate::catalog::attribute::{attributes, point};
use crate::display::Geometry;
use crate::geometry::outline::Outline;
use crate::scene::Reader;
use crate::scene::attributes::{ARROWS, POINTS};
use crate::scene::descriptor::{Descriptor, Ends, Pivot, describe, shape};
use crate::value::Store;

attributes! {
    START = point("start", "One end, relative to `(x, y)`.");
    END = point("end", "The other end, relative to `(x, y)`.");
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
    behavior: shape(Pivot::Center, Ends::Closed, |reader, node| lines(reader, node, true)),
});

pub static POLYLINE: ClassInfo = describe(&Descriptor {
    name: "Polyline",
    doc: "Straight lines through points.",
    example: "Polyline { points: [(0, 0), (80, 0), (80, 60)] }",
    attributes: &[&[POINTS], ARROWS],
    validation: None,
    behavior: shape(Pivot::Center, Ends::Open, |reader, node| lines(reader, node, false)),
});

fn line(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Geometry> {
    let ends = [reader.point(node, START)?, reader.point(node, END)?];
    reader.outline_from(node, ends, |_| Ok(Outline::polyline(ends.into_iter().flatten(), false)))
}

fn lines(reader: &mut Reader, node: &Store, is_closed: bool) -> Fallible<Geometry> {
    let points = reader.points(node)?;
    reader.outline_from(node, points, |points| {
        Ok(Outline::polyline(points.iter().copied(), is_closed))
    })
}
