//! Star and RegularPolygon.

use std::rc::Rc;

use crate::base::diagnostic::Fallible;
use crate::catalog::attribute::{attributes, number, optional};
use crate::catalog::{BaseType, ClassInfo, Role};
use crate::display::Geometry;
use crate::geometry::outline::Outline;
use crate::scene::Reader;
use crate::scene::attributes::RADIUS;
use crate::scene::descriptor::{Descriptor, Ends, Getter, Pivot, describe, shape};
use crate::value::{Store, Value};

attributes! {
    CORNERS = number("corners", 5.0, "How many tips it has.");
    SIDES = number("sides", 6.0, "How many sides it has. A fraction grows the next one, so it tweens.");
    INNER_RADIUS = optional("innerRadius", BaseType::Number, "The distance to the dents. With none, it is 0.4 of `radius`.")
        .role(Role::Derived(&Getter::UnlessGiven(|reader, node| inner_radius(reader, node).map(Value::Number))));
}

pub static STAR: ClassInfo = describe(&Descriptor {
    name: "Star",
    doc: "A star about `(x, y)`, with a tip at the top.",
    example: "Star { corners: 5, radius: 50, fill: gold }",
    attributes: &[&[CORNERS, RADIUS, INNER_RADIUS]],
    validation: None,
    behavior: shape(Pivot::Origin, Ends::Closed, star),
});

pub static REGULAR_POLYGON: ClassInfo = describe(&Descriptor {
    name: "RegularPolygon",
    doc: "A polygon of equal sides about `(x, y)`, which stands on one of them. `radius` reaches to its corners.",
    example: "RegularPolygon { sides: 3, radius: 50, fill: coral }",
    attributes: &[&[SIDES, RADIUS]],
    validation: None,
    behavior: shape(Pivot::Origin, Ends::Closed, |reader, node| {
        let radius = reader.size(node, RADIUS)?;
        let sides = reader.number(node, SIDES)?.clamp(3.0, 10_000.0);
        reader.outline_from(node, (sides, radius), |_| Ok(Outline::regular_polygon(sides, radius)))
    }),
});

fn star(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Geometry> {
    let radius = reader.size(node, RADIUS)?;
    let corners = reader.number(node, CORNERS)?.round().clamp(2.0, 10_000.0) as usize;
    let inner = inner_radius(reader, node)?;
    reader
        .outline_from(node, (corners, radius, inner), |_| Ok(Outline::star(corners, radius, inner)))
}

fn inner_radius(reader: &mut Reader, node: &Store) -> Fallible<f64> {
    let usual = 0.4 * reader.size(node, RADIUS)?;
    Ok(reader.number_or(node, INNER_RADIUS, usual)?.max(0.0))
}
