//! Where nodes are: poses, boxes, bounds, and the slots of Row and Column.

use std::cell::RefCell;
use std::rc::Rc;

use kurbo::{Affine, Rect, Shape, Size, Vec2};

use super::Reader;
use super::geometry::kept;
use crate::base::diagnostic::{At, Fallible};
use crate::catalog::{Attr, Choice, Class};
use crate::display::{Geometry, Pose};
use crate::value::Store;

/// Each child, with how far its parent moves it.
pub(super) type Slots = Rc<[(Rc<Store>, Vec2)]>;

/// With the version that they are good for.
#[derive(Default)]
struct KeptSlots(RefCell<Option<(u64, Slots)>>);

const DISTORTING: u128 = Attr::Rotate.bit()
    | Attr::ScaleX.bit()
    | Attr::ScaleY.bit()
    | Attr::SkewX.bit()
    | Attr::SkewY.bit();

impl Reader<'_> {
    /// Without the slot that a Row or Column gives it.
    #[inline]
    pub(super) fn pose(&mut self, node: &Rc<Store>, class: Class) -> Fallible<Pose> {
        let mut pose =
            Pose { position: self.pair(node, Attr::X, Attr::Y, 0.0)?, ..self.distortion(node)? };
        if !pose.only_moves() {
            pose.pivot = self.pivot(node, class)?;
        }
        Ok(pose)
    }

    #[inline]
    fn distortion(&mut self, node: &Store) -> Fallible<Pose> {
        let mut pose = Pose::IDENTITY;
        if node.present() & DISTORTING != 0 {
            pose.rotate = self.number_or(node, Attr::Rotate, 0.0)?;
            pose.scale = self.pair(node, Attr::ScaleX, Attr::ScaleY, 1.0)?;
            pose.skew = self.pair(node, Attr::SkewX, Attr::SkewY, 0.0)?;
        }
        Ok(pose)
    }

    pub fn size_in_parent(&mut self, node: &Rc<Store>) -> Fallible<Size> {
        let transform = self.distortion(node)?.affine();
        Ok(self
            .box_after(node, node.class().unwrap_or(Class::Group), transform)?
            .unwrap_or_default()
            .size())
    }

    pub(super) fn pivot(&mut self, node: &Rc<Store>, class: Class) -> Fallible<Vec2> {
        use Class::*;
        if let Some(pivot) = self.point(node, Attr::Pivot)? {
            return Ok(pivot.to_vec2());
        }
        if matches!(class, Circle | Ellipse | Arc | Star | Line | Group)
            || self.choice(node, Attr::Anchor)?.is_some()
        {
            return Ok(Vec2::ZERO);
        }
        Ok(self.own_box(node, class)?.unwrap_or_default().center().to_vec2())
    }

    pub(super) fn pose_in_parent(&mut self, node: &Rc<Store>) -> Fallible<Pose> {
        let mut pose = self.pose(node, node.class().unwrap_or(Class::Group))?;
        let layouts: Vec<_> =
            self.assets.layouts.borrow().iter().filter_map(std::rc::Weak::upgrade).collect();
        for layout in layouts {
            let is_child = |child: &Rc<Store>| Rc::ptr_eq(child, node);
            if self
                .children(&layout, Attr::Content)
                .is_ok_and(|children| children.iter().any(is_child))
            {
                let slots = self.slots(&layout)?;
                pose.position += slots
                    .iter()
                    .find(|(child, _)| is_child(child))
                    .map_or(Vec2::ZERO, |(_, slot)| *slot);
                break;
            }
        }
        Ok(pose)
    }

    /// Its box in its own coordinates, without the stroke. `None` if it has nothing in it.
    pub(super) fn own_box(&mut self, node: &Rc<Store>, class: Class) -> Fallible<Option<Rect>> {
        self.box_after(node, class, Affine::IDENTITY)
    }

    /// The tight box of a node's geometry after `transform`.
    pub(super) fn box_after(
        &mut self,
        node: &Rc<Store>,
        class: Class,
        transform: Affine,
    ) -> Fallible<Option<Rect>> {
        self.count_visit(node)?;
        let rect = match class {
            Class::Group | Class::Row | Class::Column => {
                return self.inside(node, |this| this.box_of_children(node, transform));
            }
            Class::Text => Ok(self.text_layout(node)?.bounds),
            Class::Glyph => self.glyph_box(node),
            Class::Image => self.image(node).map(|(_, rect)| rect),
            Class::Svg => self.svg_box(node),
            Class::Part => self.part_box(node),
            Class::Slider => self.slider_box(node),
            _ => return Ok(tight_box(&self.geometry(node, class)?, transform)),
        };
        Ok(Some(transform.transform_rect_bbox(rect.at(node.span())?)))
    }

    fn box_of_children(&mut self, parent: &Rc<Store>, transform: Affine) -> Fallible<Option<Rect>> {
        let mut all: Option<Rect> = None;
        for (child, slot) in self.slots(parent)?.iter() {
            if let (Some(class), true) = (child.class(), self.boolean(child, Attr::Visible)?) {
                let placed =
                    transform * Affine::translate(*slot) * self.pose(child, class)?.affine();
                all = self
                    .box_after(child, class, placed)?
                    .map(|one| all.map_or(one, |all| all.union(one)))
                    .or(all);
            }
        }
        Ok(all)
    }

    /// A slot is as large as its child's own box, so that a child that pops or turns moves no other.
    pub(super) fn slots(&mut self, parent: &Rc<Store>) -> Fallible<Slots> {
        if parent.class() == Some(Class::Group) {
            return Ok(self
                .children(parent, Attr::Content)?
                .into_iter()
                .map(|child| (child, Vec2::ZERO))
                .collect());
        }
        let kept = kept::<KeptSlots>(parent);
        let version = self.context.version();
        if let Some((_, slots)) =
            kept.0.borrow().as_ref().filter(|(good_for, _)| *good_for == version)
        {
            return Ok(slots.clone());
        }
        let children = self.children(parent, Attr::Content)?;
        let is_row = parent.class() == Some(Class::Row);
        let gap = self.number(parent, Attr::Gap)?;
        let align = self.choice(parent, Attr::Align)?;
        let mut boxes = Vec::with_capacity(children.len());
        for child in &children {
            let own = self
                .inside(parent, |this| this.own_box(child, child.class().unwrap_or(Class::Group)))?
                .unwrap_or_default();
            // A Column is a Row with the axes exchanged.
            boxes.push(if is_row { own } else { Rect::new(own.y0, own.x0, own.y1, own.x1) });
        }
        let lined_up = |child: &Store, own: Rect| match align {
            Some(Choice::Center) => own.center().y,
            Some(Choice::Baseline) if child.class() == Some(Class::Text) => 0.0,
            Some(Choice::Bottom | Choice::Right | Choice::Baseline) => own.y1,
            _ => own.y0,
        };
        let line = children
            .iter()
            .zip(&boxes)
            .map(|(child, own)| lined_up(child, *own) - own.y0)
            .fold(0.0, f64::max);
        let mut along = 0.0;
        let slot = |(child, own): (Rc<Store>, Rect)| {
            let x = along - own.x0;
            let y = line - lined_up(&child, own);
            along += own.width() + gap;
            (child, if is_row { Vec2::new(x, y) } else { Vec2::new(y, x) })
        };
        let slots: Slots = children.into_iter().zip(boxes).map(slot).collect();
        kept.0.replace(Some((version, slots.clone())));
        Ok(slots)
    }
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
