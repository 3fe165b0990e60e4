//! Between a node's coordinates and the Stage's.

use std::rc::Rc;

use kurbo::{Affine, Point, Rect};

use super::Reader;
use super::descriptor::Node;
use super::nodes::stage;
use super::placement::{box_record, point_of};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::catalog::{Choice, Class};
use crate::value::{Store, Value};

/// A node on the way up to the Stage.
pub(super) struct Link {
    pub node: Rc<Store>,
    /// From the coordinates that it is placed in to its parent's own. Only for a piece are those two.
    pub into_parent: Affine,
}

impl Reader<'_> {
    /// What holds `node`, and the `into_parent` of its link.
    pub(super) fn parent_of(&mut self, node: &Rc<Store>) -> Fallible<Option<(Rc<Store>, Affine)>> {
        match (self.container_of(node), Node::of(node).and_then(|it| it.extras().host)) {
            (None, Some(host)) => host(self, node),
            (container, _) => Ok(container.map(|container| (container, Affine::IDENTITY))),
        }
    }

    /// `node` and then its ancestors, without a scene's Group and the Stage.
    pub(super) fn lineage(&mut self, node: &Rc<Store>) -> Fallible<Vec<Link>> {
        let mut links = Vec::new();
        let mut next = Some(node.clone());
        while let Some(node) = next.take()
            && node.class().is_some_and(Class::is_node)
            && !self.scene.film.is_scene(&node)
        {
            super::reader::check_depth(links.len(), &node)?;
            let (parent, into_parent) = self.parent_of(&node)?.unzip();
            links.push(Link { node, into_parent: into_parent.unwrap_or(Affine::IDENTITY) });
            next = parent;
        }
        Ok(links)
    }

    /// The nodes of its lineage. `None` if it is not on the Stage.
    pub fn lineage_on_stage(&mut self, node: &Rc<Store>) -> Fallible<Option<Vec<Rc<Store>>>> {
        self.root_of(node).map(|_| self.ancestry(node)).transpose()
    }

    /// The nodes of its lineage.
    pub fn ancestry(&mut self, node: &Rc<Store>) -> Fallible<Vec<Rc<Store>>> {
        Ok(self.lineage(node)?.into_iter().map(|link| link.node).collect())
    }

    /// In its own coordinates, at the size that its layout gives it.
    pub fn drawn_box(&mut self, node: &Rc<Store>) -> Fallible<Rect> {
        self.at_slot_size(node, |this| this.own_box(node))
    }

    /// From the coordinates of the first link's node to those of the last one's parent.
    pub(super) fn transform_along(&mut self, links: &[Link]) -> Fallible<Affine> {
        links.iter().rev().try_fold(Affine::IDENTITY, |outer, link| {
            Ok(outer * link.into_parent * self.pose_in_parent(&link.node)?.affine())
        })
    }

    /// The box of a node or the Stage, after the transform along `links` and then `outer`.
    pub(super) fn box_along(
        &mut self,
        node: &Rc<Store>,
        links: &[Link],
        outer: Affine,
    ) -> Fallible<Rect> {
        if !node.class().is_some_and(Class::is_node) {
            return stage::frame(self);
        }
        let transform = outer * self.transform_along(links)?;
        self.at_slot_size(node, |this| this.box_or_origin(node, transform))
    }

    fn stage_box(&mut self, node: &Rc<Store>) -> Fallible<Rect> {
        let links = self.lineage(node)?;
        self.box_along(node, &links, Affine::IDENTITY)
    }

    pub fn stage_point(&mut self, node: &Rc<Store>, anchor: Choice) -> Fallible<Point> {
        Ok(point_of(self.stage_box(node)?, anchor))
    }

    pub fn point_to_stage(&mut self, node: &Rc<Store>, point: Point) -> Fallible<Point> {
        let links = self.lineage(node)?;
        Ok(self.transform_along(&links)? * point)
    }

    pub fn point_to_local(&mut self, node: &Rc<Store>, point: Point) -> Fallible<Point> {
        let links = self.lineage(node)?;
        let transform = self.transform_along(&links)?;
        if transform.determinant() == 0.0 {
            return Err(Diagnostic::error(
                "this node is scaled to nothing, so no point of it lies there",
            )
            .related(node.span(), "it, or a node around it, has a scale of 0"));
        }
        Ok(transform.inverse() * point)
    }
}

pub(super) fn stage_bounds(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Value> {
    reader.stage_box(node).map(|bounds| box_record(bounds, "stageBounds"))
}

pub(super) fn parent(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Value> {
    Ok(reader.parent_of(node)?.map_or(Value::Null, |(parent, _)| Value::Object(parent)))
}
