//! A short way to the item of a Circle or Rect that has only a place, a size, a colour, an opacity
//! and a blend mode. Scenes with many nodes are mostly made of those.

use kurbo::{Rect, Vec2};

use super::attributes::{BLEND_MODE, FILL, OPACITY, RADIUS, SHOWN, X, Y};
use super::compositing::blend_mode;
use super::nodes::ellipse::CIRCLE;
use super::nodes::rect::{CORNER_RADIUS, HEIGHT, RECT, WIDTH};
use super::reader::FARTHEST;
use crate::base::interpolation::unit;
use crate::catalog::attribute::bits;
use crate::catalog::{Attr, Class};
use crate::display::{Content, Geometry, Group, Item, Paint, Pose, Shape};
use crate::motion::color::Space;
use crate::value::{Store, Value};

const SIMPLE_CIRCLE: u128 = bits(&[X, Y, OPACITY, SHOWN, FILL, RADIUS]);
const SIMPLE_RECT: u128 = bits(&[X, Y, OPACITY, SHOWN, FILL, WIDTH, HEIGHT, CORNER_RADIUS]);

/// `None`, with nothing added, if it takes the long way to tell.
#[inline(always)]
pub fn add(node: &Store, space: Space, items: &mut Vec<Item>) -> Option<()> {
    let class = node.class()?;
    let has_only = |simple: u128| node.present() & !(simple | BLEND_MODE.bit()) == 0;
    let number = |attr: Attr, usual: f64| {
        Some(node.slot_of(attr).map_or(usual, |index| node.ready_number(index)))
            .filter(|number| number.abs() <= FARTHEST)
    };
    let size = |attr| number(attr, 0.0).map(|size| if size > 0.0 { size } else { 0.0 });
    let geometry = match class {
        _ if class == Class(&CIRCLE) && has_only(SIMPLE_CIRCLE) => {
            Geometry::Ellipse(Vec2::splat(size(RADIUS)?))
        }
        _ if class == Class(&RECT) && has_only(SIMPLE_RECT) => {
            let rect = Rect::new(0.0, 0.0, size(WIDTH)?, size(HEIGHT)?);
            Geometry::rounded(rect, size(CORNER_RADIUS)?)
        }
        _ => return None,
    };
    number(SHOWN, 1.0).filter(|shown| *shown != 0.0)?;
    let opacity = Some(unit(number(OPACITY, 1.0)?) as f32).filter(|opacity| *opacity > 0.0)?;
    let pose = Pose::at(Vec2::new(number(X, 0.0)?, number(Y, 0.0)?));
    let fill = Paint::Color(node.ready_color(node.slot_of(FILL)?, space)?);
    let mut content = Content::Shape(Shape::filled(geometry, fill));
    if let Some(mode) = node.given(BLEND_MODE) {
        let Value::Choice(mode) = mode else { return None };
        let items = vec![Item::piece(content)];
        content =
            Content::Group(Box::new(Group { items, blend: blend_mode(mode), ..Group::default() }));
    }
    items.push(Item { id: node.serial, pose, opacity, content });
    Some(())
}
