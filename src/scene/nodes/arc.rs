//! The Arc node.

use std::rc::Rc;

use kurbo::{Point, Vec2};

use crate::base::diagnostic::Fallible;
use crate::catalog::ClassInfo;
use crate::catalog::attribute::{attributes, boolean, number};
use crate::display::Geometry;
use crate::geometry::outline::Outline;
use crate::scene::Reader;
use crate::scene::attributes::{ARROWS, RADIUS};
use crate::scene::descriptor::{Descriptor, Ends, Pivot, describe, shape};
use crate::value::Store;

attributes! {
    START_ANGLE = number("startAngle", 0.0, "Where it starts, in degrees clockwise from the right.");
    SWEEP = number("sweep", 90.0, "How many degrees it goes on clockwise.");
    CLOSED = boolean("closed", false, "Whether its ends join the centre, as a slice of a pie does.");
}

pub static ARC: ClassInfo = describe(&Descriptor {
    name: "Arc",
    doc: "A part of a circle about `(x, y)`.",
    example: "Arc { radius: 50, startAngle: -90, sweep: 270, stroke: gold, strokeWidth: 8 }",
    attributes: &[&[RADIUS, START_ANGLE, SWEEP, CLOSED], ARROWS],
    validation: None,
    behavior: shape(
        Pivot::Origin,
        Ends::ClosedIf(|reader, node| reader.boolean(node, CLOSED)),
        arc,
    ),
});

fn arc(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Geometry> {
    let radius = reader.size(node, RADIUS)?;
    let start = reader.number(node, START_ANGLE)?;
    let sweep = reader.number(node, SWEEP)?.clamp(-360.0, 360.0);
    let is_closed = reader.boolean(node, CLOSED)?;
    reader.outline_from(node, (radius, start, sweep, is_closed), |_| {
        let mut arc = Outline::arc(Vec2::splat(radius), start.to_radians(), sweep.to_radians());
        if is_closed && sweep.abs() < 360.0 && !arc.path.elements().is_empty() {
            arc.path.line_to(Point::ZERO);
            arc.path.close_path();
            arc = Outline::new(arc.path, None);
        }
        Ok(arc)
    })
}
