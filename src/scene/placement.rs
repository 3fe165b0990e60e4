//! Where nodes are in their parents: poses, anchors, boxes and bounds.

use std::rc::Rc;

use kurbo::{Affine, Point, Rect, Shape, Size, Vec2};

use super::Reader;
use super::arrangement::ContainerCache;
use super::attributes::{
    ANCHOR, BESIDE, FITTED_HEIGHT, FITTED_WIDTH, PIVOT, ROCK, ROTATE, SCALE_X, SCALE_Y, SKEW_X,
    SKEW_Y, SWELL, VISIBLE, X, Y,
};
use super::descriptor::{Node, Pivot, Sizing};
use super::outlines::cache;
use crate::base::diagnostic::{At, Fallible};
use crate::catalog::attribute::bits;
use crate::catalog::{Attr, Choice};
use crate::display::{Geometry, Pose};
use crate::value::{Store, Value};

const DISTORTING: u128 = bits(&[ROTATE, SCALE_X, SCALE_Y, SKEW_X, SKEW_Y]);

impl Reader<'_> {
    /// Without the slot that a layout gives it.
    #[inline]
    pub(super) fn pose(&mut self, node: &Rc<Store>) -> Fallible<Pose> {
        let mut pose = Pose { position: self.pair(node, X, Y)?, ..self.distortion(node)? };
        if !pose.only_moves() {
            pose.pivot = self.pivot(node)?;
        }
        if node.has(ANCHOR) {
            pose.position -= self.anchor_shift(node)?;
        }
        if node.has(BESIDE) {
            pose.position += self.beside_shift(node)?;
        }
        match node.present() & const { bits(&[SWELL, ROCK]) } {
            0 => Ok(pose),
            _ => self.emphasized(node, pose),
        }
    }

    /// The centre of its box stays where it is, whatever its pivot.
    fn emphasized(&mut self, node: &Rc<Store>, plain: Pose) -> Fallible<Pose> {
        let (swell, rock) = (self.number(node, SWELL)?, self.number(node, ROCK)?);
        let center = self.own_box(node)?.center();
        let mut pose = Pose { scale: plain.scale * swell, rotate: plain.rotate + rock, ..plain };
        pose.position += plain.affine() * center - pose.affine() * center;
        Ok(pose)
    }

    /// The point in its own coordinates that lies at `(x, y)`. A piece stays where its host has it.
    pub(super) fn anchor_shift(&mut self, node: &Rc<Store>) -> Fallible<Vec2> {
        let is_moved = node.has(ANCHOR) && node.class().is_some_and(|class| !class.is_piece);
        Ok(if is_moved { self.anchor_point(node)?.unwrap_or_default() } else { Vec2::ZERO })
    }

    /// In its own coordinates.
    fn anchor_point(&mut self, node: &Rc<Store>) -> Fallible<Option<Vec2>> {
        Ok(match (self.choice(node, ANCHOR)?, Node::of(node).map(Node::sizing)) {
            (None, _) => None,
            (Some(anchor), Some(Sizing::Geometry)) => {
                Some(point_of(self.own_box(node)?, anchor).to_vec2())
            }
            _ => Some(Vec2::ZERO),
        })
    }

    #[inline]
    pub(super) fn distortion(&mut self, node: &Store) -> Fallible<Pose> {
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
        self.at_slot_size(node, |this| {
            Ok(this.kept_box(node, transform)?.unwrap_or_default().size())
        })
    }

    /// In its own coordinates.
    pub(super) fn pivot(&mut self, node: &Rc<Store>) -> Fallible<Vec2> {
        if let Some(pivot) = self.point(node, PIVOT)? {
            return Ok(pivot.to_vec2() + self.anchor_shift(node)?);
        }
        Ok(match (self.anchor_point(node)?, Node::of(node).map_or(Pivot::Origin, Node::pivot)) {
            (Some(anchor), _) => anchor,
            (None, Pivot::Center) => self.own_box(node)?.center().to_vec2(),
            (None, Pivot::Origin) => Vec2::ZERO,
        })
    }

    pub(super) fn pose_in_parent(&mut self, node: &Rc<Store>) -> Fallible<Pose> {
        self.in_slot(node, |this, offset| this.pose_at(node, offset))
    }

    /// `offset` is that of its slot.
    pub(super) fn pose_at(&mut self, node: &Rc<Store>, offset: Vec2) -> Fallible<Pose> {
        let pose = self.pose(node)?;
        Ok(Pose { position: pose.position + offset, ..pose })
    }

    /// In its own coordinates, without the stroke.
    pub(super) fn own_box(&mut self, node: &Rc<Store>) -> Fallible<Rect> {
        Ok(self.kept_box(node, Affine::IDENTITY)?.unwrap_or_default())
    }

    /// One that has nothing in it is a point.
    pub(super) fn box_or_origin(&mut self, node: &Rc<Store>, transform: Affine) -> Fallible<Rect> {
        let origin = transform.translation().to_point();
        Ok(self.kept_box(node, transform)?.unwrap_or(Rect::from_points(origin, origin)))
    }

    /// `box_after`, which for a container is worth keeping.
    fn kept_box(&mut self, node: &Rc<Store>, transform: Affine) -> Fallible<Option<Rect>> {
        let Some(Node::Container(_)) = Node::of(node) else {
            return self.box_after(node, transform);
        };
        let question = (transform, self.given_size(node));
        let cache = cache::<ContainerCache>(node);
        self.remembered(&cache.boxes, node, question, |this| this.box_after(node, transform))
    }

    /// The tight box of a node's geometry after `transform`. `None` if it has nothing in it.
    fn box_after(&mut self, node: &Rc<Store>, transform: Affine) -> Fallible<Option<Rect>> {
        self.count_visit(node)?;
        Ok(match Node::of(node) {
            Some(Node::Shape(shape)) => {
                let geometry = (shape.geometry)(self, node).at(node.span())?;
                self.tight_box(&geometry, transform, node)?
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

    fn tight_box(
        &mut self,
        geometry: &Geometry,
        transform: Affine,
        node: &Store,
    ) -> Fallible<Option<Rect>> {
        let [_, b, c, ..] = transform.as_coeffs();
        Ok(match geometry {
            Geometry::Path(outline) if outline.path.elements().is_empty() => None,
            _ if b == 0.0 && c == 0.0 => Some(transform.transform_rect_bbox(geometry.bounds())),
            Geometry::Ellipse(radii) => {
                Some((transform * kurbo::Ellipse::new((0.0, 0.0), *radii, 0.0)).bounding_box())
            }
            _ => {
                let outline = geometry.outline();
                self.count_points(outline.path.elements().len(), node)?;
                Some(outline.transformed(transform).bounds)
            }
        })
    }

    fn box_of_children(&mut self, parent: &Rc<Store>, transform: Affine) -> Fallible<Option<Rect>> {
        let arrangement = self.arrangement(parent)?;
        if let Some(frame) = arrangement.frame {
            return Ok(Some(transform.transform_rect_bbox(frame)));
        }
        let mut all: Option<Rect> = None;
        for slot in &arrangement.slots {
            let child = &slot.node;
            if self.boolean(child, VISIBLE)? {
                let own = self.with_size(child, slot.size, |this| {
                    let placed =
                        transform * Affine::translate(slot.offset) * this.pose(child)?.affine();
                    this.box_after(child, placed)
                })?;
                all = own.map(|one| all.map_or(one, |all| all.union(one))).or(all);
            }
        }
        Ok(all)
    }

    /// A box of this size, with its anchor at the origin.
    pub(super) fn anchored(&mut self, node: &Store, size: Size) -> Fallible<Rect> {
        let anchor = if node.has(ANCHOR) { self.choice(node, ANCHOR)? } else { None };
        let [across, down] = anchor.map(shares_of).unwrap_or_default();
        Ok(Rect::from_origin_size((-across * size.width, -down * size.height), size))
    }

    /// The box of a node with a width and a height, which a layout may replace.
    #[inline]
    pub(super) fn sized_box(&mut self, node: &Store, width: Attr, height: Attr) -> Fallible<Rect> {
        let given = self.given_size(node);
        let width = given[0].unwrap_or(self.size(node, width)?);
        let height = given[1].unwrap_or(self.size(node, height)?);
        self.anchored(node, Size::new(width, height))
    }

    /// The box of an Image or Svg. A side that is not given follows the file's proportions.
    pub(super) fn fitted_box(&mut self, node: &Store, natural: Size) -> Fallible<Rect> {
        let [width, height] = self.given_size(node);
        let size = match (
            width.or(self.optional_number(node, FITTED_WIDTH)?),
            height.or(self.optional_number(node, FITTED_HEIGHT)?),
        ) {
            (Some(width), Some(height)) => Size::new(width, height),
            (Some(width), None) => natural * (width / natural.width),
            (None, Some(height)) => natural * (height / natural.height),
            (None, None) => natural,
        };
        self.anchored(node, size.max(Size::ZERO))
    }
}

/// How far across a box an anchor lies, and how far down.
pub(super) fn shares_of(anchor: Choice) -> [f64; 2] {
    use Choice::*;
    let across = match anchor {
        Top | Center | Bottom => 0.5,
        TopRight | Right | BottomRight => 1.0,
        _ => 0.0,
    };
    let down = match anchor {
        Left | Center | Right => 0.5,
        BottomLeft | Bottom | BottomRight => 1.0,
        _ => 0.0,
    };
    [across, down]
}

pub(super) fn point_of(frame: Rect, anchor: Choice) -> Point {
    let [across, down] = shares_of(anchor);
    Point::new(frame.x0 + frame.width() * across, frame.y0 + frame.height() * down)
}

pub(super) fn bounds(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Value> {
    reader.in_slot(node, |reader, offset| {
        let transform = reader.pose_at(node, offset)?.affine();
        Ok(box_record(reader.box_or_origin(node, transform)?, "bounds"))
    })
}

pub(super) fn box_record(bounds: Rect, name: &'static str) -> Value {
    let fields = [
        ("x", Value::Number(bounds.x0)),
        ("y", Value::Number(bounds.y0)),
        ("width", Value::Number(bounds.width())),
        ("height", Value::Number(bounds.height())),
        ("center", Value::Point(bounds.center())),
    ];
    Value::Record(Store::record_of(fields, Some(name)))
}

pub(super) fn pivot_value(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Value> {
    reader.at_slot_size(node, |reader| {
        Ok(Value::Point((reader.pivot(node)? - reader.anchor_shift(node)?).to_point()))
    })
}

pub(super) fn own_width(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Value> {
    Ok(Value::Number(reader.own_box(node)?.width()))
}

pub(super) fn own_height(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Value> {
    Ok(Value::Number(reader.own_box(node)?.height()))
}
