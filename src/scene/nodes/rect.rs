//! The Rect node.

use std::rc::Rc;

use crate::base::diagnostic::Fallible;
use crate::catalog::ClassInfo;
use crate::catalog::attribute::{attributes, number};
use crate::display::Geometry;
use crate::scene::Reader;
use crate::scene::descriptor::{Behavior, Descriptor, Ends, Node, Pivot, Shape, Sizing, describe};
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
    attributes: &[&[WIDTH, HEIGHT, CORNER_RADIUS]],
    validation: None,
    behavior: Behavior::Node(Node::Shape(Shape {
        pivot: Pivot::Center,
        ends: Ends::Closed,
        geometry: rect,
        pace: None,
        sizing: Sizing::FlexibleFrame,
    })),
});

fn rect(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Geometry> {
    let rect = reader.sized_box(node, WIDTH, HEIGHT)?;
    Ok(Geometry::rounded(rect, reader.size(node, CORNER_RADIUS)?))
}
