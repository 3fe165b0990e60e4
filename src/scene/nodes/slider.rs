//! The Slider node.

use std::rc::Rc;

use kurbo::{Point, Rect, Vec2};

use crate::base::diagnostic::Fallible;
use crate::base::interpolation::unit;
use crate::catalog::attribute::{attributes, number, stored};
use crate::catalog::{BaseType, ClassInfo, Initial};
use crate::display::{Content, Geometry, Item, Paint, Pose, Shape};
use crate::motion::color::Color;
use crate::scene::Reader;
use crate::scene::descriptor::{Behavior, Descriptor, Extras, Leaf, Node, Pivot, describe};
use crate::value::{Store, Value};

attributes! {
    WIDTH = number("width", 200.0, "The length of the line.");
    VALUE = number("value", 0.0, "Where the knob is, from 0 to 1.");
    FILL = stored("fill", BaseType::Paint.optional(), Initial::Color(KNOB), "The paint of the knob.");
}

pub static SLIDER: ClassInfo = describe(&Descriptor {
    name: "Slider",
    doc: "A knob to drag along a line that starts at `(x, y)`.",
    example: "Slider { x: 40, y: 300, width: 200, value: 0.5 }",
    attributes: &[&[WIDTH, VALUE, FILL]],
    validation: None,
    behavior: Behavior::Node(Node::Leaf(Leaf {
        pivot: Pivot::Center,
        frame,
        content,
        extras: Extras { drag: Some((VALUE, value_at)), ..Extras::NONE },
    })),
});

const KNOB: Color = Color([0.25, 0.55, 1.0, 1.0]);
const KNOB_RADIUS: f64 = 10.0;
const RAIL_RADIUS: f64 = 3.0;
/// Half-transparent grey shows on light and dark alike.
const RAIL: Color = Color([0.5, 0.5, 0.55, 0.4]);

fn frame(reader: &mut Reader, slider: &Rc<Store>) -> Fallible<Rect> {
    Ok(Rect::new(0.0, 0.0, reader.size(slider, WIDTH)?, 0.0).inflate(KNOB_RADIUS, KNOB_RADIUS))
}

fn content(reader: &mut Reader, slider: &Rc<Store>) -> Fallible<Content> {
    let width = reader.size(slider, WIDTH)?;
    let frame = frame(reader, slider)?;
    let knob = width * unit(reader.number(slider, VALUE)?);
    let paint = reader.paint(slider, FILL, frame)?.unwrap_or(Paint::Color(Color::TRANSPARENT));
    let filled = |geometry, paint| Content::Shape(Shape::filled(geometry, paint));
    let rail = |end: f64| {
        Geometry::Rect(Rect::new(0.0, 0.0, end, 0.0).inflate(RAIL_RADIUS, RAIL_RADIUS), RAIL_RADIUS)
    };
    let disc = |radius, paint| {
        Item::posed(
            Pose::at(Vec2::new(knob, 0.0)),
            filled(Geometry::Ellipse(Vec2::splat(radius)), paint),
        )
    };
    Ok(Content::group(vec![
        Item::piece(filled(
            Geometry::Rect(frame.inflate(4.0, 4.0), 0.0),
            Paint::Color(Color::TRANSPARENT),
        )),
        Item::piece(filled(rail(width), Paint::Color(RAIL))),
        Item::piece(filled(rail(knob), paint.clone())),
        disc(KNOB_RADIUS, paint),
        disc(KNOB_RADIUS * 0.45, Paint::Color(Color::WHITE)),
    ]))
}

/// The value that puts the knob nearest to a point.
fn value_at(reader: &mut Reader, slider: &Store, point: Point) -> Fallible<Value> {
    Ok(Value::Number(unit(point.x / reader.size(slider, WIDTH)?)))
}
