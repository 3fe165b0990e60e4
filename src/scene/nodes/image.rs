//! The Image node.

use std::rc::Rc;

use kurbo::{Rect, Size};

use crate::base::diagnostic::Fallible;
use crate::catalog::ClassInfo;
use crate::display::Content;
use crate::scene::attributes::{ANCHOR, FROM_FILE, SRC};
use crate::scene::descriptor::{
    Behavior, Descriptor, Extras, Leaf, Node, Pivot, Validation, describe,
};
use crate::scene::{Reader, bitmap};
use crate::value::Store;

pub static IMAGE: ClassInfo = describe(&Descriptor {
    name: "Image",
    doc: "A PNG, JPEG or WebP picture whose top left is `(x, y)`.",
    example: "Image { src: \"photo.jpg\", width: 320 }",
    attributes: &[FROM_FILE, &[ANCHOR]],
    validation: Some(Validation { reads: FROM_FILE, check }),
    behavior: Behavior::Node(Node::Leaf(Leaf {
        pivot: Pivot::Center,
        frame,
        content,
        extras: Extras::NONE,
    })),
});

fn check(reader: &mut Reader, node: &Rc<Store>) -> Fallible<()> {
    match (node.has(SRC), reader.scene.decodes_eagerly.get()) {
        (true, true) => content(reader, node).map(drop),
        (true, false) => frame(reader, node).map(drop),
        (false, _) => Ok(()),
    }
}

/// The size is in the file's header, so a picture that is never seen is never decoded.
fn frame(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Rect> {
    let name = reader.src(node)?;
    let size =
        reader.scene.assets.load(node, &name, |file| bitmap::measure(file.bytes(), &name))?;
    reader.fitted_box(node, *size)
}

fn content(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Content> {
    let name = reader.src(node)?;
    let bitmap =
        reader.scene.assets.load(node, &name, |file| bitmap::decode(file.bytes(), &name))?;
    let frame = reader.fitted_box(node, Size::new(bitmap.width.into(), bitmap.height.into()))?;
    Ok(Content::Image(bitmap, frame))
}
