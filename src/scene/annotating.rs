//! Where a node is as another sees it, which is what `std/annotate` draws from.

use std::rc::Rc;

use kurbo::{Affine, BezPath, Line, Point, Rect, Vec2};

use super::Reader;
use super::beside::pop_shared;
use super::descriptor::Node;
use super::placement::box_record;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::geometry::outline::Outline;
use crate::value::{Store, Value};

impl Reader<'_> {
    /// From `target`'s own coordinates to those that `mark` is placed in.
    pub fn seen_from(&mut self, mark: &Rc<Store>, target: &Rc<Store>) -> Fallible<Affine> {
        let (mut ours, mut theirs) = (self.lineage(mark)?, self.lineage(target)?);
        // Where their shared ancestors lie makes no difference, and may itself depend on the mark.
        while pop_shared(&mut ours, &mut theirs).is_some() {
            if ours.is_empty() || theirs.is_empty() {
                return Err(Diagnostic::error(
                    "this annotates a node that holds it, or that it holds",
                )
                .at(mark.span())
                .help(
                    "a container's box includes its children; put the two side by side in a Group",
                ));
            }
        }
        let own = self.transform_along(ours.get(1..).unwrap_or_default())?;
        let theirs = self.transform_along(&theirs)?;
        Ok(if own.determinant().is_normal() { own.inverse() * theirs } else { Affine::scale(0.0) })
    }

    /// As `bounds` gives one, blended by the targets' weights. That of a Point is the Point.
    pub fn box_seen_from(&mut self, mark: &Rc<Store>, targets: &[(Value, f64)]) -> Fallible<Value> {
        let mut corners = [Vec2::ZERO; 2];
        let mut total = 0.0;
        for (target, weight) in targets {
            let seen = match target {
                Value::Point(point) => Rect::from_points(*point, *point),
                Value::Object(node) => {
                    let transform = self.seen_from(mark, node)?;
                    self.at_slot_size(node, |this| this.box_or_origin(node, transform))?
                }
                _ => continue,
            };
            corners[0] += Vec2::new(seen.x0, seen.y0) * *weight;
            corners[1] += Vec2::new(seen.x1, seen.y1) * *weight;
            total += weight;
        }
        let [first, last] = corners.map(|it| if total == 0.0 { it } else { it / total }.to_point());
        Ok(box_record(Rect::from_points(first, last), "bounds"))
    }

    /// Where a ray from the centre of `target`'s box along `way` last leaves its outline.
    pub fn rim_seen_from(
        &mut self,
        mark: &Rc<Store>,
        target: &Rc<Store>,
        way: Vec2,
    ) -> Fallible<Point> {
        let transform = self.seen_from(mark, target)?;
        let mut outline = BezPath::new();
        let frame = self.at_slot_size(target, |this| {
            this.add_outline(target, transform, &mut outline)?;
            this.box_or_origin(target, transform)
        })?;
        let center = frame.center();
        let way = way.normalize() * (frame.width() + frame.height());
        if !way.is_finite() {
            return Ok(center);
        }
        let ray = Line::new(center, center + way);
        let farthest = |path: &BezPath| {
            let hits = path.segments().flat_map(|segment| segment.intersect_line(ray));
            hits.map(|hit| hit.line_t).max_by(f64::total_cmp)
        };
        let share = farthest(&outline).or_else(|| farthest(&Outline::rect(frame, 0.0).path));
        Ok(center + way * share.unwrap_or(0.0))
    }

    /// Texts, images and layouts count as their boxes.
    fn add_outline(
        &mut self,
        node: &Rc<Store>,
        transform: Affine,
        all: &mut BezPath,
    ) -> Fallible<()> {
        self.count_visit(node)?;
        match Node::of(node) {
            Some(Node::Shape(_)) => all.extend(transform * &self.geometry(node)?.outline().path),
            Some(Node::Container(_))
                if let arrangement = self.arrangement(node)?
                    && (arrangement.frame.is_none() || arrangement.background.is_some()) =>
            {
                for slot in arrangement.background.iter().chain(&arrangement.slots) {
                    let child = &slot.node;
                    if self.is_visible(child)? {
                        self.inside(node, |this| {
                            this.with_size(child, slot.size, |this| {
                                let placed = transform * this.pose_at(child, slot.offset)?.affine();
                                this.add_outline(child, placed, all)
                            })
                        })?;
                    }
                }
            }
            _ => all.extend(transform * Outline::rect(self.own_box(node)?, 0.0).path),
        }
        Ok(())
    }
}
