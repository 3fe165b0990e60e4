//! The Image node.

use std::rc::Rc;
use std::sync::Arc;

use kurbo::Rect;

use crate::base::diagnostic::Fallible;
use crate::catalog::ClassInfo;
use crate::catalog::attribute::{attributes, boolean};
use crate::display::{Content, Image, Sampling};
use crate::scene::Reader;
use crate::scene::attributes::{FROM_FILE, SRC};
use crate::scene::bitmap::ImageFile;
use crate::scene::descriptor::{
    Behavior, Descriptor, Extras, Leaf, Node, Pivot, Sizing, Validation, describe,
};
use crate::value::Store;

attributes! {
    SMOOTH = boolean("smooth", true, "Whether its pixels blend when it is enlarged. With `false` they are hard squares.");
}

pub static IMAGE: ClassInfo = describe(&Descriptor {
    name: "Image",
    doc: "A PNG, JPEG, GIF or WebP picture whose top left is `(x, y)`.",
    example: "Image { src: \"photo.jpg\", width: 320 }",
    attributes: &[FROM_FILE, &[SMOOTH]],
    validation: Some(Validation { reads: FROM_FILE, check }),
    behavior: Behavior::Node(Node::Leaf(Leaf {
        pivot: Pivot::Center,
        frame,
        content,
        extras: Extras { sizing: Sizing::FlexibleFrame, ..Extras::NONE },
    })),
});

fn check(reader: &mut Reader, node: &Rc<Store>) -> Fallible<()> {
    if node.has(SRC) { frame(reader, node).map(drop) } else { Ok(()) }
}

fn file_of(reader: &mut Reader, node: &Store) -> Fallible<Arc<ImageFile>> {
    let name = reader.src(node)?;
    let file = reader.scene.assets.load(node, &name, |file| ImageFile::read(file, &name))?;
    if reader.scene.is_checking.get() {
        file.check_pixels()?;
    }
    file.warnings.iter().for_each(|warning| reader.context.warn(warning.clone().at(node.span())));
    Ok(file)
}

fn frame(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Rect> {
    let size = file_of(reader, node)?.bitmap.size();
    reader.fitted_box(node, size)
}

fn content(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Content> {
    let bitmap = file_of(reader, node)?.bitmap.clone();
    reader.images += 1;
    Ok(Content::Image(Image {
        rect: reader.fitted_box(node, bitmap.size())?,
        sampling: Sampling::of(reader.boolean(node, SMOOTH)?),
        origin: Some(node.span()),
        bitmap,
    }))
}
