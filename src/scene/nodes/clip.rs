//! The Clip, which limits where a node shows.

use crate::base::diagnostic::Fallible;
use crate::catalog::attribute::{attributes, optional};
use crate::catalog::{BaseType, Choice, ClassInfo, ClassKind};
use crate::display::{Clip, Geometry, Pose};
use crate::scene::Reader;
use crate::scene::attributes::FILL_RULE;
use crate::value::{Store, Value};

attributes! {
    SHAPE = optional("shape", BaseType::Shape, "Its outline.");
}

/// It has no `Descriptor`: `describe` needs the attributes of every node, and `clip` needs this.
pub static CLIP: ClassInfo = ClassInfo::new(
    "Clip",
    ClassKind::Clip,
    "The region in which a node shows.",
    "Rect { width: 100, height: 100, clip: Clip { shape: Circle { x: 50, y: 50, radius: 40 } } }",
    &[&[SHAPE]],
);

pub fn region(reader: &mut Reader, clip: &Store) -> Fallible<Option<Clip>> {
    Ok(match reader.value(clip, SHAPE)? {
        Value::Object(shape) => Some(Clip {
            geometry: reader.geometry(&shape)?,
            pose: reader.pose(&shape)?,
            even_odd: reader.choice(&shape, FILL_RULE)? == Some(Choice::EvenOdd),
        }),
        Value::Outline(morph) => {
            Some(Clip { geometry: Geometry::Path(morph), pose: Pose::IDENTITY, even_odd: false })
        }
        _ => None,
    })
}
