//! The Path node.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use crate::base::diagnostic::Fallible;
use crate::catalog::attribute::{attributes, stored};
use crate::catalog::{BaseType, ClassInfo, Initial};
use crate::display::Geometry;
use crate::geometry::outline::Outline;
use crate::geometry::path_data;
use crate::scene::Reader;
use crate::scene::attributes::ARROWS;
use crate::scene::descriptor::{Descriptor, Ends, Pivot, describe, shape};
use crate::scene::memo::Memo;
use crate::scene::outlines::cache;
use crate::value::{Store, Value};

attributes! {
    pub DATA = stored("d", BaseType::Outline.one(), Initial::Text(""), "SVG path data, or another shape to take the outline of.");
}

pub static PATH: ClassInfo = describe(&Descriptor {
    name: "Path",
    doc: "Any outline. Tweening `d` morphs it.",
    example: "Path { d: \"M0 0 C50 -80 100 80 150 0\" }",
    attributes: &[&[DATA], ARROWS],
    validation: None,
    behavior: shape(Pivot::Center, Ends::ClosedIf(is_closed), path),
});

fn path(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Geometry> {
    match reader.value(node, DATA)? {
        Value::String(data) => reader.outline_from(node, data, |data| path_data::parse(data)),
        Value::Object(shape) => {
            // A pivot or an anchor asks again, which would double the work at each Path of a chain.
            let taken = cache::<RefCell<Memo<u64, Arc<Outline>>>>(node);
            let outline = reader.remembered(&taken, node, shape.serial, |reader| {
                reader.inside(node, |reader| reader.placed_outline(&shape))
            });
            outline.map(Geometry::Path)
        }
        other => other.outline(reader.context).map(Geometry::Path),
    }
}

/// One whose data comes later is filled.
fn is_closed(reader: &mut Reader, node: &Rc<Store>) -> Fallible<bool> {
    let outline = path(reader, node).map(|geometry| geometry.outline());
    Ok(outline.map_or(true, |outline| outline.path.is_empty() || outline.is_closed()))
}
