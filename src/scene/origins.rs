//! Pictures whose items keep their identity from one moment to the next, for vector export.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::attributes::{EFFECT, OPACITY};
use super::descriptor::Node;
use super::{Reader, takes_input};
use crate::base::diagnostic::{Fallible, Severity};
use crate::base::source::Span;
use crate::catalog::Class;
use crate::display::{Content, Item, Picture};
use crate::value::{Store, Value, next_serial};

/// Where the script made a node.
#[derive(Clone, Copy)]
pub struct Origin {
    pub class: Class,
    pub span: Span,
    pub effect: Option<Span>,
    pub takes_input: bool,
}

/// By the `id` of items. The Stage's is 0.
pub type Origins = FxHashMap<u64, Origin>;

pub(super) struct OriginLog {
    origins: Origins,
    /// A node with a later serial was made by a bind, for this picture alone.
    began: u64,
}

impl Reader<'_> {
    /// Keeps nodes of opacity 0, and gives every node its pivot, so that neither jumps as a tween begins.
    /// But a container that stays unseen is left out, or each picture would cost as much as the whole film.
    pub fn picture_with_origins(
        &mut self,
        stage: &Store,
        origins: &mut Origins,
    ) -> Fallible<Picture> {
        self.origins = Some(OriginLog { origins: std::mem::take(origins), began: next_serial() });
        let picture = self.note_origin(0, stage).and_then(|()| self.picture(stage));
        *origins = self.origins.take().map(|log| log.origins).unwrap_or_default();
        picture
    }

    #[cold]
    pub(super) fn item_with_origin(
        &mut self,
        node: &Rc<Store>,
        opacity: f32,
        content: impl FnOnce(&mut Self) -> Fallible<Content>,
    ) -> Fallible<Option<Item>> {
        let is_new = self.origins.as_ref().is_some_and(|log| node.serial > log.began);
        // Nodes that one expression makes again for each picture count as the same.
        let id = if is_new { FxBuildHasher.hash_one(node.span()) | 1 << 63 } else { node.serial };
        let draw = |this: &mut Self| {
            if !this.is_visible(node)? || opacity == 0.0 && this.is_a_still_container(node)? {
                return Ok(None);
            }
            let mut item = Item { id, ..this.shown_item(node, opacity, content)? };
            if item.pose.only_moves() {
                item.pose.pivot = this.pivot(node)?;
            }
            this.note_origin(id, node)?;
            Ok(Some(item))
        };
        let item: Fallible<_> = draw(self);
        // No other format looks into what is unseen, so it may hold what cannot be drawn.
        item.or_else(|error| {
            if opacity == 0.0 && error.severity == Severity::Error { Ok(None) } else { Err(error) }
        })
    }

    /// As to its opacity. A bind may do anything.
    fn is_a_still_container(&mut self, node: &Store) -> Fallible<bool> {
        match (Node::of(node), node.given(OPACITY)) {
            (Some(Node::Container(_)), Some(Value::Driven(it))) => it.stands_still(self.context),
            (Some(Node::Container(_)), Some(Value::Number(_))) => Ok(true),
            _ => Ok(false),
        }
    }

    fn note_origin(&mut self, id: u64, node: &Store) -> Fallible<()> {
        let effect = if node.has(EFFECT) { self.effects(node)? } else { Vec::new() };
        if let Some((log, class)) = self.origins.as_mut().zip(node.class()) {
            let new = Origin { class, span: node.span(), effect: None, takes_input: false };
            let origin = log.origins.entry(id).or_insert(new);
            origin.effect =
                origin.effect.or(effect.iter().find(|it| it.0.is_some()).map(|it| it.1.span()));
            origin.takes_input |= takes_input(node);
        }
        Ok(())
    }
}
