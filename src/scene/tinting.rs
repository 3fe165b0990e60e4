//! What `indicate` does: every paint in a node blends toward one colour, whatever gave it.

use crate::base::limits;
use crate::display::Content;
use crate::motion::color::{Color, Space};

/// The alpha of `tint` says how far.
pub(super) fn tint_all(content: &mut Content, tint: Color) {
    let blend =
        |color: Color| color.mix(tint.with_alpha(color.alpha()), tint.alpha().into(), Space::Srgb);
    match content {
        Content::Shape(shape) => shape.paints_mut().for_each(|paint| paint.recolor(blend)),
        Content::Group(group) => {
            group
                .items
                .iter_mut()
                .for_each(|item| limits::with_stack(|| tint_all(&mut item.content, tint)));
        }
        Content::Image(_) => {}
    }
}
