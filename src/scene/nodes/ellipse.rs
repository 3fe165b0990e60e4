//! Circle and Ellipse.

use std::rc::Rc;

use kurbo::Vec2;

use crate::base::diagnostic::Fallible;
use crate::catalog::ClassInfo;
use crate::catalog::attribute::{attributes, number};
use crate::display::Geometry;
use crate::scene::Reader;
use crate::scene::attributes::RADIUS;
use crate::scene::descriptor::{Descriptor, Ends, Pivot, describe, shape};
use crate::value::Store;

attributes! {
    RADIUS_X = number("radiusX", 0.0, "Half the width.");
    RADIUS_Y = number("radiusY", 0.0, "Half the height.");
}

pub static CIRCLE: ClassInfo = describe(&Descriptor {
    name: "Circle",
    doc: "A circle about `(x, y)`.",
    example: "Circle { x: 100, y: 100, radius: 40, fill: tomato }",
    attributes: &[&[RADIUS]],
    validation: None,
    behavior: shape(Pivot::Origin, Ends::Closed, circle),
});

pub static ELLIPSE: ClassInfo = describe(&Descriptor {
    name: "Ellipse",
    doc: "An ellipse about `(x, y)`.",
    example: "Ellipse { radiusX: 60, radiusY: 20 }",
    attributes: &[&[RADIUS_X, RADIUS_Y]],
    validation: None,
    behavior: shape(Pivot::Origin, Ends::Closed, ellipse),
});

fn circle(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Geometry> {
    Ok(Geometry::Ellipse(Vec2::splat(reader.size(node, RADIUS)?)))
}

fn ellipse(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Geometry> {
    Ok(Geometry::Ellipse(Vec2::new(reader.size(node, RADIUS_X)?, reader.size(node, RADIUS_Y)?)))
}
