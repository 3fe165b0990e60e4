//! The Pixels node.

use std::rc::Rc;
use std::sync::Arc;

use kurbo::{Rect, Size};

use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::{limits, number};
use crate::catalog::attribute::{attributes, optional, stored};
use crate::catalog::{BaseType, ClassInfo, Initial};
use crate::display::{Content, Image, Sampling};
use crate::scene::Reader;
use crate::scene::attributes::{FITTED_HEIGHT, FITTED_WIDTH};
use crate::scene::bitmap::computed;
use crate::scene::descriptor::{
    Behavior, Descriptor, Extras, Leaf, Node, Pivot, Sizing, Validation, describe, read_in,
};
use crate::scene::outlines::cache;
use crate::value::{Context, Recall, Store, Value, answer_or_null, mismatch};

attributes! {
    COLORS = optional("colors", BaseType::Picture,
        "Rows of Colors, from the top; or a function of `x` and `y`, each from 0 to 1, that gives one. Null is see-through.");
    RESOLUTION = stored("resolution", BaseType::Scale.one(), Initial::Number(256.0), "How many pixels a function gives across and down.");
    SMOOTH = optional("smooth", BaseType::Boolean, "Whether its pixels blend when it is enlarged. With none, those of a function do.");
}

pub static PIXELS: ClassInfo = describe(&Descriptor {
    name: "Pixels",
    doc: "An image from a grid of colours or from a function, whose top left is `(x, y)`.",
    example: "Pixels { colors: (x, y) -> hsl(360 * x, 0.8, y), resolution: 32, width: 320 }",
    attributes: &[&[COLORS, FITTED_WIDTH, FITTED_HEIGHT, RESOLUTION, SMOOTH]],
    validation: Some(Validation {
        reads: &[COLORS, RESOLUTION],
        check: |reader, node| natural_size(reader, node).map(drop),
    }),
    behavior: Behavior::Node(Node::Leaf(Leaf {
        pivot: Pivot::Center,
        frame,
        content: read_in!(images, content as Content),
        extras: Extras { sizing: Sizing::FlexibleFrame, ..Extras::NONE },
    })),
});

fn natural_size(reader: &mut Reader, node: &Store) -> Fallible<Size> {
    let size = match (reader.value(node, COLORS)?, reader.value(node, RESOLUTION)?) {
        (Value::Null, _) => Size::ZERO,
        (Value::Sequence(rows), _) => {
            let mut width = None;
            for row in rows.values(reader.context)? {
                let Value::Sequence(row) = row else {
                    let error = mismatch("each row of `colors`", BaseType::Color.sequence(), &row);
                    return Err(error.help("two rows of two are `[[red, blue], [gold, navy]]`"));
                };
                if *width.get_or_insert(row.len()) != row.len() {
                    return Err(Diagnostic::error("the rows of `colors` must be equally long"));
                }
            }
            Size::new(width.unwrap_or(0) as f64, rows.len() as f64)
        }
        (_, Value::Point(sides)) => Size::new(sides.x, sides.y).round().max(Size::new(1.0, 1.0)),
        (_, side) => Size::new(1.0, 1.0) * side.number().unwrap_or_default().round().max(1.0),
    };
    if size.area() <= limits::COMPUTED_PIXELS as f64
        && size.max_side() <= limits::PICTURE_SIDE.into()
    {
        return Ok(size);
    }
    let [pixels, side] =
        [limits::COMPUTED_PIXELS, limits::PICTURE_SIDE.into()].map(number::grouped);
    Err(Diagnostic::error(format!(
        "this is over the limit of {pixels} pixels, or of {side} a side"
    )))
}

fn frame(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Rect> {
    let size = natural_size(reader, node)?;
    reader.fitted_box(node, size.max(Size::new(1.0, 1.0)))
}

fn content(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Content> {
    let size = natural_size(reader, node)?;
    if size.is_zero_area() {
        return Ok(Content::group(Vec::new()));
    }
    let colors = reader.value(node, COLORS)?;
    let inputs = [colors.clone(), Value::Point(size.to_vec2().to_point())];
    let bitmap = cache::<Recall<Arc<_>>>(node).get(&inputs, reader.context, |context| {
        let bytes = bytes_of(&colors, size, node, context)?;
        Ok(computed::of_bytes(size.width as u32, size.height as u32, bytes))
    })?;
    reader.memory.take(size.area() as usize * 4)?;
    let is_smooth = match reader.value(node, SMOOTH)? {
        Value::Boolean(is_smooth) => is_smooth,
        _ => colors.is(BaseType::Function),
    };
    Ok(Content::Image(Image {
        rect: frame(reader, node)?,
        sampling: Sampling::of(is_smooth),
        origin: Some(node.span()),
        bitmap,
    }))
}

fn bytes_of(
    colors: &Value,
    size: Size,
    node: &Store,
    context: &mut dyn Context,
) -> Fallible<Vec<u8>> {
    let mut bytes = Vec::with_capacity(size.area() as usize * 4);
    for y in 0..size.height as usize {
        let row = colors.store().map(|rows| rows.slot(y).resolved(context)).transpose()?;
        for x in 0..size.width as usize {
            let color = match row.as_ref().and_then(Value::store) {
                Some(row) => row.slot(x).resolved(context)?,
                None => {
                    let center = [(x as f64 + 0.5) / size.width, (y as f64 + 0.5) / size.height];
                    answer_or_null(context.call_pure(
                        colors,
                        &center.map(Value::Number),
                        node.span(),
                    ))?
                }
            };
            bytes.extend(match color {
                Value::Color(color) => color.bytes(),
                Value::Null => [0; 4],
                other => {
                    let error = mismatch("each pixel of `colors`", BaseType::Color.one(), &other);
                    return Err(error.help("`lerp(black, white, 0.3)` makes one from a Number"))
                        .at(node.span());
                }
            });
        }
    }
    Ok(bytes)
}
