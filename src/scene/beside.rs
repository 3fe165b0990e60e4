//! `beside`: places a node by another's box.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use kurbo::{Affine, Vec2};

use super::Reader;
use super::attributes::{BESIDE, MARGIN, SIDE, X, Y};
use super::coordinates::Link;
use super::memo::Memo;
use super::outlines::NodeCache;
use super::placement::shares_of;
use crate::base::diagnostic::{Cause, Diagnostic, Fallible};
use crate::base::limits;
use crate::catalog::ClassKind;
use crate::value::{Glide, Store, Value};

/// How many nodes of a cycle an error shows.
const MOST_LINKS: usize = 8;

#[derive(Default)]
pub(super) struct BesideCache {
    shift: RefCell<Memo<(), Vec2>>,
    is_being_placed: Cell<bool>,
}

impl Reader<'_> {
    /// How far `beside` moves a node from where it would be, in its parent's coordinates.
    pub(super) fn beside_shift(&mut self, node: &Rc<Store>) -> Fallible<Vec2> {
        let cache = node.attachment_or_default::<NodeCache>();
        let cache = cache.beside.get_or_init(Box::default);
        self.remembered(&cache.shift, node, (), |this| {
            if cache.is_being_placed.replace(true) {
                return Err(this.cycle_through(node));
            }
            this.scene.being_placed.borrow_mut().push(node.clone());
            // A long chain of nodes is no nesting.
            let shift = this.afresh(|this| limits::with_stack(|| this.weighted_shift(node)));
            this.scene.being_placed.borrow_mut().pop();
            cache.is_being_placed.set(false);
            shift
        })
    }

    fn weighted_shift(&mut self, node: &Rc<Store>) -> Fallible<Vec2> {
        let mut direction = Vec2::ZERO;
        for (side, weight) in Glide::parts(&self.value(node, SIDE)?) {
            if let Value::Choice(side) = side {
                let [across, down] = shares_of(side);
                direction += Vec2::new(2.0 * across - 1.0, 2.0 * down - 1.0) * weight;
            }
        }
        let mut shift = Vec2::ZERO;
        for (other, weight) in Glide::parts(&self.value(node, BESIDE)?) {
            if let Value::Object(other) = other {
                shift += self.shift_to(node, &other, direction)? * weight;
            }
        }
        Ok(shift)
    }

    /// Each half of `direction` is from -1 to 1.
    fn shift_to(&mut self, node: &Rc<Store>, other: &Rc<Store>, direction: Vec2) -> Fallible<Vec2> {
        let mut ours = self.lineage(node)?;
        let mut theirs = self.lineage(other)?;
        // Where the ancestors that they share lie makes no difference, and may itself depend on this node.
        let mut shared = Affine::IDENTITY;
        while let Some(link) = pop_shared(&mut ours, &mut theirs) {
            if ours.is_empty() || theirs.is_empty() {
                return Err(within_each_other(node, other));
            }
            let turn = link.into_parent * self.distortion(&link.node)?.affine();
            shared *= turn.with_translation(Vec2::ZERO);
        }
        let Some((own, ancestors)) = ours.split_first() else { return Ok(Vec2::ZERO) };
        let target = self.box_along(other, &theirs, shared)?;
        let from_parent = shared * self.transform_along(ancestors)? * own.into_parent;
        if !from_parent.determinant().is_normal() {
            return Ok(Vec2::ZERO);
        }
        let unplaced = self.in_slot(node, |this, slot| {
            Ok(this.own_box(node)? - this.anchor_shift(node)? + slot)
        })?;
        let size = from_parent.transform_rect_bbox(unplaced).size().to_vec2();
        let outward = if other.kind() == Some(ClassKind::Stage) { -1.0 } else { 1.0 };
        let clearance = (size / 2.0 + Vec2::splat(self.number(node, MARGIN)?)) * outward;
        let reach = target.size().to_vec2() / 2.0 + clearance;
        let center = target.center() + Vec2::new(reach.x * direction.x, reach.y * direction.y);
        Ok(from_parent.inverse() * center - unplaced.center())
    }

    /// A node that is off the Stage, and was given no place of its own, lies at the origin.
    #[cold]
    pub(super) fn warn_if_adrift(&mut self, node: &Store) -> Fallible<()> {
        for (other, weight) in Glide::parts(&self.value(node, BESIDE)?) {
            if let Value::Object(other) = other
                && weight != 0.0
                && self.root_of(&other).is_none()
                && let Some(Link { node: top, .. }) = self.lineage(&other)?.pop()
                && self.root_of(&top).is_none()
                && ![X, Y, BESIDE].into_iter().any(|attr| top.has(attr))
            {
                let warning = Diagnostic::warning("this lies beside a node that is not on the Stage")
                    .at(node.span())
                    .label("so it goes to the top left corner")
                    .related(other.span(), "nothing holds this, or no longer")
                    .help("`show` that node; or move `beside` on before it leaves its container, or while it does");
                self.context.warn(warning);
            }
        }
        Ok(())
    }

    fn cycle_through(&self, node: &Rc<Store>) -> Diagnostic {
        let all = self.scene.being_placed.borrow();
        let chain = &all[all.iter().rposition(|it| Rc::ptr_eq(it, node)).unwrap_or_default()..];
        let error = cycle(node);
        if chain.len() == 1 {
            return error.label("where this lies depends on the box of a container around it").help(
                "that box depends on this node in turn: move the node out, or place the container by `x` and `y`",
            );
        }
        let links = chain.iter().enumerate().skip(1).take(MOST_LINKS);
        let error = links.fold(error, |error, (at, link)| {
            error.related(
                link.span(),
                format!("({}) needs the place of ({})", at + 1, (at + 1) % chain.len() + 1),
            )
        });
        error
            .label("(1) needs the place of (2)")
            .help("place one of them by `x` and `y`, or `beside: stage`")
    }
}

pub(super) fn pop_shared(ours: &mut Vec<Link>, theirs: &mut Vec<Link>) -> Option<Link> {
    let top =
        theirs.pop_if(|top| ours.last().is_some_and(|own| Rc::ptr_eq(&own.node, &top.node)))?;
    ours.pop();
    Some(top)
}

fn cycle(node: &Store) -> Diagnostic {
    Diagnostic::error("`beside` forms a cycle").caused_by(Cause::BindCycle).at(node.span())
}

fn within_each_other(node: &Rc<Store>, other: &Rc<Store>) -> Diagnostic {
    if Rc::ptr_eq(node, other) {
        return cycle(node).label("this is beside itself");
    }
    cycle(node)
        .label("this is to lie beside another node")
        .related(other.span(), "but one of the two holds the other")
        .help("a container's box includes its children; put the node beside a sibling, or take it out")
}
