//! The Rect node.

use std::rc::Rc;

use kurbo::Size;

use crate::base::diagnostic::Fallible;
use crate::catalog::ClassInfo;
use crate::catalog::attribute::{attributes, number};
use crate::display::Geometry;
use crate::scene::Reader;
use crate::scene::attributes::ANCHOR;
use crate::scene::descriptor::{Descriptor, Ends, Pivot, describe, shape};
use crate::value::Store;

attributes! {
    pub WIDTH = number("width", 0.0, "The width.");
    pub HEIGHT = number("height", 0.0, "The height.");
    pub CORNER_RADIUS = number("cornerRadius", 0.0, "How round the corners are.");
}

pub static RECT: ClassInfo = describe(&Descriptor {
    name: "Rect",
    doc: "A rectangle whose top left is `(x, y)`.",
    example: "Rect { width: 120, height: 80, cornerRadius: 12, fill: teal }",
    attributes: &[&[WIDTH, HEIGHT, CORNER_RADIUS], &[ANCHOR]],
    validation: None,
    behavior: shape(Pivot::Center, Ends::Closed, rect),
});

fn rect(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Geometry> {
    let size = Size::new(reader.size(node, WIDTH)?, reader.size(node, HEIGHT)?);
    let rect = reader.anchored(node, size)?;
    Ok(Geometry::Rect(rect, reader.size(node, CORNER_RADIUS)?.min(size.min_side() / 2.0)))
}
