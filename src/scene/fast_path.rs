//! A short way to the item of a Circle or Rect that has only a place, a size, a colour and an opacity.
//! Scenes with many nodes are mostly made of those.

use kurbo::{Rect, Vec2};

use super::FARTHEST;
use crate::catalog::Attr::{self, *};
use crate::catalog::Class;
use crate::display::{Content, Geometry, Item, Paint, Pose, Shape};
use crate::motion::color::Space;
use crate::motion::unit;
use crate::value::Store;

const PLAIN: u128 = X.bit()
    | Y.bit()
    | Opacity.bit()
    | Fill.bit()
    | Radius.bit()
    | Width.bit()
    | Height.bit()
    | CornerRadius.bit();

/// `None`, with nothing added, if it takes the long way to tell.
#[inline(always)]
pub fn add(node: &Store, space: Space, items: &mut Vec<Item>) -> Option<()> {
    if node.present() & !PLAIN != 0 {
        return None;
    }
    let number = |attr: Attr, usual: f64| {
        Some(node.slot_of(attr).map_or(usual, |index| node.ready_number(index)))
            .filter(|number| number.abs() <= FARTHEST)
    };
    let size = |attr| number(attr, 0.0).map(|size| if size > 0.0 { size } else { 0.0 });
    let geometry = match node.class()? {
        Class::Circle => Geometry::Ellipse(Vec2::splat(size(Radius)?)),
        Class::Rect => {
            let rect = Rect::new(0.0, 0.0, size(Width)?, size(Height)?);
            Geometry::Rect(rect, size(CornerRadius)?.min(rect.size().min_side() / 2.0))
        }
        _ => return None,
    };
    let opacity = Some(unit(number(Opacity, 1.0)?) as f32).filter(|opacity| *opacity > 0.0)?;
    let pose = Pose::at(Vec2::new(number(X, 0.0)?, number(Y, 0.0)?));
    let fill = Paint::Color(node.ready_color(node.slot_of(Fill)?, space)?);
    items.push(Item {
        id: node.serial,
        pose,
        opacity,
        content: Content::Shape(Shape::filled(geometry, fill)),
    });
    Some(())
}
