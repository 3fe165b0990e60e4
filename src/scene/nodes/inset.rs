//! The Inset node.

use std::rc::Rc;

use kurbo::Rect;

use super::stage::{self, CAMERA};
use crate::base::diagnostic::Fallible;
use crate::base::limits;
use crate::catalog::attribute::{attributes, number, optional};
use crate::catalog::{BaseType, Class, ClassInfo};
use crate::display::{Clip, Content, Geometry, Group, Item, Paint, Shape, Stroke};
use crate::motion::color::Color;
use crate::scene::Reader;
use crate::scene::attributes::{STROKE, STROKE_WIDTH};
use crate::scene::descriptor::{Behavior, Descriptor, Extras, Leaf, Node, Pivot, Sizing, describe};
use crate::value::Store;

attributes! {
    VIEW = optional("camera", BaseType::Class(Class(&CAMERA)), "What it looks through. With none, it shows the whole Stage.");
    WIDTH = number("width", 320.0, "The width.");
    HEIGHT = number("height", 180.0, "The height.");
    CORNER_RADIUS = number("cornerRadius", 0.0, "How round the corners are.");
}

pub static INSET: ClassInfo = describe(&Descriptor {
    name: "Inset",
    doc: "A window, whose top left is `(x, y)`, that shows the scene through a camera of its own, without the `overlay` or any Inset.",
    example: "Inset { x: 400, camera: Camera { x: 100, y: 100, zoom: 6 }, stroke: gray }",
    attributes: &[&[VIEW, WIDTH, HEIGHT, CORNER_RADIUS, STROKE, STROKE_WIDTH]],
    validation: None,
    behavior: Behavior::Node(Node::Leaf(Leaf {
        pivot: Pivot::Center,
        frame,
        content,
        extras: Extras { sizing: Sizing::FlexibleFrame, ..Extras::NONE },
    })),
});

fn frame(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Rect> {
    reader.sized_box(node, WIDTH, HEIGHT)
}

fn content(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Content> {
    let frame = frame(reader, node)?;
    if std::mem::replace(&mut reader.is_in_inset, true) {
        return Ok(Content::group(Vec::new()));
    }
    let seen = reader
        .object(node, VIEW)
        .and_then(|camera| stage::seen_in(reader, camera.as_deref(), frame));
    reader.is_in_inset = false;
    let mut items = seen?;
    if reader.drawn.is_some() {
        forget_ids(&mut items);
    }
    let geometry = Geometry::rounded(frame, reader.size(node, CORNER_RADIUS)?);
    let clip = Some(Clip { geometry: geometry.clone(), ..Clip::rect(frame) });
    let view = Group { items, clip, is_isolated: true, ..Group::default() };
    // The pane takes the clicks, which would reach the nodes in it with the wrong coordinates.
    let mut pane = Shape::filled(geometry, Paint::Color(Color::TRANSPARENT));
    if let Some(paint) = reader.paint(node, STROKE, frame)? {
        let mut stroke = Stroke::new(paint);
        stroke.style.width = reader.size(node, STROKE_WIDTH)?;
        pane.stroke = Some(Box::new(stroke));
    }
    let parts = [Content::Group(Box::new(view)), Content::Shape(pane)];
    Ok(Content::group(parts.map(Item::piece).into()))
}

/// So that a search for a node finds it where it is, and not its likeness here.
fn forget_ids(items: &mut [Item]) {
    for item in items {
        item.id = 0;
        if let Content::Group(group) = &mut item.content {
            limits::with_stack(|| forget_ids(&mut group.items));
        }
    }
}
