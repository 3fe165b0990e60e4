//! What `indicate` does: every paint in a node blends toward one colour, whatever gave it.

use std::sync::Arc;

use crate::base::limits;
use crate::display::{Content, Paint};
use crate::motion::color::{Color, Space};

/// The alpha of `tint` says how far.
pub(super) fn tint_all(content: &mut Content, tint: Color) {
    let blend = |color: &mut Color| {
        *color = color.mix(tint.with_alpha(color.alpha()), tint.alpha().into(), Space::Srgb)
    };
    match content {
        Content::Shape(shape) => {
            for paint in shape.fill.iter_mut().chain(shape.stroke.as_mut().map(|it| &mut it.paint))
            {
                match paint {
                    Paint::Color(color) => blend(color),
                    Paint::Gradient(gradient) => {
                        Arc::make_mut(gradient).stops.iter_mut().for_each(|it| blend(&mut it.1))
                    }
                }
            }
        }
        Content::Group(group) => {
            group
                .items
                .iter_mut()
                .for_each(|item| limits::with_stack(|| tint_all(&mut item.content, tint)));
        }
        Content::Image(_) => {}
    }
}
