//! Where nodes are: poses, boxes, bounds, and the slots that containers give them.

use std::cell::RefCell;
use std::rc::Rc;

use kurbo::{Affine, Rect, Shape, Size, Vec2};

use super::Reader;
use super::attributes::{
    ANCHOR, CONTENT, FITTED_HEIGHT, FITTED_WIDTH, PIVOT, ROTATE, SCALE_X, SCALE_Y, SKEW_X, SKEW_Y,
    VISIBLE, X, Y,
};
use super::descriptor::{Node, Pivot};
use super::outlines::cache;
use crate::base::diagnostic::{At, Fallible};
use crate::catalog::Choice;
use crate::catalog::attribute::bits;
use crate::display::{Geometry, Pose};
use crate::value::{Store, Value};

/// Each child, with how far its parent moves it.
pub(super) type Slots = Rc<[(Rc<Store>, Vec2)]>;

/// With the version that they are good for.
#[derive(Default)]
struct SlotCache(RefCell<Option<(u64, Slots)>>);

const DISTORTING: u128 = bits(&[ROTATE, SCALE_X, SCALE_Y, SKEW_X, SKEW_Y]);

impl Reader<'_> {
    /// Without the slot that a Row or Column gives it.
    #[inline]
    pub(super) fn pose(&mut self, node: &Rc<Store>) -> Fallible<Pose> {
        let mut pose = Pose { position: self.pair(node, X, Y)?, ..self.distortion(node)? };
        if !pose.only_moves() {
            pose.pivot = self.pivot(node)?;
        }
        Ok(pose)
    }

    #[inline]
    fn distortion(&mut self, node: &Store) -> Fallible<Pose> {
        let mut pose = Pose::IDENTITY;
        if node.present() & DISTORTING != 0 {
            pose.rotate = self.number(node, ROTATE)?;
            pose.scale = self.pair(node, SCALE_X, SCALE_Y)?;
            pose.skew = self.pair(node, SKEW_X, SKEW_Y)?;
        }
        Ok(pose)
    }

    pub fn size_in_parent(&mut self, node: &Rc<Store>) -> Fallible<Size> {
        let transform = self.distortion(node)?.affine();
        Ok(self.box_after(node, transform)?.unwrap_or_default().size())
    }

    pub(super) fn pivot(&mut self, node: &Rc<Store>) -> Fallible<Vec2> {
        if let Some(pivot) = self.point(node, PIVOT)? {
            return Ok(pivot.to_vec2());
        }
        Ok(match Node::of(node).map_or(Pivot::Origin, Node::pivot) {
            Pivot::Center if self.choice(node, ANCHOR)?.is_none() => {
                self.own_box(node)?.center().to_vec2()
            }
            Pivot::Center | Pivot::Origin => Vec2::ZERO,
        })
    }

    pub(super) fn pose_in_parent(&mut self, node: &Rc<Store>) -> Fallible<Pose> {
        let mut pose = self.pose(node)?;
        if let Some(layout) = self.layout_of(node) {
            let slots = self.slots(&layout)?;
            let own = slots.iter().find(|(child, _)| Rc::ptr_eq(child, node));
            pose.position += own.map_or(Vec2::ZERO, |(_, slot)| *slot);
        }
        Ok(pose)
    }

    /// In its own coordinates, without the stroke.
    pub(super) fn own_box(&mut self, node: &Rc<Store>) -> Fallible<Rect> {
        Ok(self.box_after(node, Affine::IDENTITY)?.unwrap_or_default())
    }

    /// The tight box of a node's geometry after `transform`. `None` if it has nothing in it.
    fn box_after(&mut self, node: &Rc<Store>, transform: Affine) -> Fallible<Option<Rect>> {
        self.count_visit(node)?;
        Ok(match Node::of(node) {
            Some(Node::Shape(shape)) => {
                tight_box(&(shape.geometry)(self, node).at(node.span())?, transform)
            }
            Some(Node::Leaf(leaf)) => {
                Some(transform.transform_rect_bbox((leaf.frame)(self, node).at(node.span())?))
            }
            Some(Node::Container(_)) => {
                self.inside(node, |this| this.box_of_children(node, transform))?
            }
            None => None,
        })
    }

    fn box_of_children(&mut self, parent: &Rc<Store>, transform: Affine) -> Fallible<Option<Rect>> {
        let mut all: Option<Rect> = None;
        for (child, slot) in self.slots(parent)?.iter() {
            if self.boolean(child, VISIBLE)? {
                let placed = transform * Affine::translate(*slot) * self.pose(child)?.affine();
                let own = self.box_after(child, placed)?;
                all = own.map(|one| all.map_or(one, |all| all.union(one))).or(all);
            }
        }
        Ok(all)
    }

    pub(super) fn slots(&mut self, parent: &Rc<Store>) -> Fallible<Slots> {
        let Some(layout) = Node::of(parent).and_then(Node::layout) else {
            let children = self.children(parent, CONTENT)?;
            return Ok(children.into_iter().map(|child| (child, Vec2::ZERO)).collect());
        };
        let cache = cache::<SlotCache>(parent);
        let version = self.context.version_for(parent.serial);
        if let Some((_, slots)) = cache.0.borrow().as_ref().filter(|known| known.0 == version) {
            return Ok(slots.clone());
        }
        let children = self.children(parent, CONTENT)?;
        let offsets = self.inside(parent, |this| layout(this, parent, &children))?;
        let slots: Slots = children.into_iter().zip(offsets).collect();
        cache.0.replace(Some((version, slots.clone())));
        Ok(slots)
    }

    /// A box of this size, with its anchor at the origin.
    pub(super) fn anchored(&mut self, node: &Store, size: Size) -> Fallible<Rect> {
        use Choice::*;
        let anchor = if node.has(ANCHOR) { self.choice(node, ANCHOR)? } else { None };
        let across = match anchor {
            Some(Top | Center | Bottom) => 0.5,
            Some(TopRight | Right | BottomRight) => 1.0,
            _ => 0.0,
        };
        let down = match anchor {
            Some(Left | Center | Right) => 0.5,
            Some(BottomLeft | Bottom | BottomRight) => 1.0,
            _ => 0.0,
        };
        Ok(Rect::from_origin_size((-across * size.width, -down * size.height), size))
    }

    /// The box of an Image or Svg. A side that is not given follows the file's proportions.
    pub(super) fn fitted_box(&mut self, node: &Store, natural: Size) -> Fallible<Rect> {
        let size = match (
            self.optional_number(node, FITTED_WIDTH)?,
            self.optional_number(node, FITTED_HEIGHT)?,
        ) {
            (Some(width), Some(height)) => Size::new(width, height),
            (Some(width), None) => natural * (width / natural.width),
            (None, Some(height)) => natural * (height / natural.height),
            (None, None) => natural,
        };
        self.anchored(node, size.max(Size::ZERO))
    }
}

pub(super) fn bounds(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Value> {
    let transform = reader.pose_in_parent(node)?.affine();
    let origin = transform.translation().to_point();
    let bounds = reader.box_after(node, transform)?.unwrap_or(Rect::from_points(origin, origin));
    let fields = [
        ("x", Value::Number(bounds.x0)),
        ("y", Value::Number(bounds.y0)),
        ("width", Value::Number(bounds.width())),
        ("height", Value::Number(bounds.height())),
        ("center", Value::Point(bounds.center())),
    ];
    Ok(Value::Record(Store::record_of(fields, Some("bounds"))))
}

pub(super) fn pivot_value(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Value> {
    Ok(Value::Point(reader.pivot(node)?.to_point()))
}

pub(super) fn own_width(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Value> {
    Ok(Value::Number(reader.own_box(node)?.width()))
}

pub(super) fn own_height(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Value> {
    Ok(Value::Number(reader.own_box(node)?.height()))
}

fn tight_box(geometry: &Geometry, transform: Affine) -> Option<Rect> {
    let [_, b, c, ..] = transform.as_coeffs();
    match geometry {
        Geometry::Path(outline) if outline.path.elements().is_empty() => None,
        _ if b == 0.0 && c == 0.0 => Some(transform.transform_rect_bbox(geometry.bounds())),
        Geometry::Ellipse(radii) => {
            Some((transform * kurbo::Ellipse::new((0.0, 0.0), *radii, 0.0)).bounding_box())
        }
        _ => Some(geometry.outline().transformed(transform).bounds),
    }
}
