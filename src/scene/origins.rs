//! Pictures whose items can be followed from one moment to the next, for vector export.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Reader;
use crate::base::diagnostic::{Fallible, Severity};
use crate::base::source::Span;
use crate::catalog::{Attr, Class};
use crate::display::{Content, Item, Picture};
use crate::value::{Store, next_serial};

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

pub(super) struct Following {
    origins: Origins,
    /// A node with a later serial was made by a bind, for this picture alone.
    began: u64,
}

const HANDLERS: u128 = Attr::OnClick.bit()
    | Attr::OnPress.bit()
    | Attr::OnRelease.bit()
    | Attr::OnDrag.bit()
    | Attr::OnEnter.bit()
    | Attr::OnExit.bit()
    | Attr::OnKey.bit();

impl Reader<'_> {
    /// Keeps nodes of opacity 0, and gives every node its pivot, so that neither jumps as a tween begins.
    pub fn followed_picture(&mut self, stage: &Store, origins: &mut Origins) -> Fallible<Picture> {
        self.following = Some(Following { origins: std::mem::take(origins), began: next_serial() });
        let picture = self.note_origin(0, stage, Class::Stage).and_then(|()| self.picture(stage));
        *origins = self.following.take().map(|following| following.origins).unwrap_or_default();
        picture
    }

    #[cold]
    pub(super) fn followed_item(
        &mut self,
        node: &Rc<Store>,
        class: Class,
        opacity: f32,
        content: impl FnOnce(&mut Self) -> Fallible<Content>,
    ) -> Fallible<Option<Item>> {
        let is_new = self.following.as_ref().is_some_and(|following| node.serial > following.began);
        // Nodes that one expression makes again for each picture count as the same.
        let id = if is_new { FxBuildHasher.hash_one(node.span()) | 1 << 63 } else { node.serial };
        let follow = |this: &mut Self| {
            if !this.is_visible(node)? {
                return Ok(None);
            }
            let mut item = Item { id, ..this.shown_item(node, class, opacity, content)? };
            if item.pose.only_moves() {
                item.pose.pivot = this.pivot(node, class)?;
            }
            this.note_origin(id, node, class)?;
            Ok(Some(item))
        };
        let item: Fallible<_> = follow(self);
        // No other format looks into what is unseen, so it may hold what cannot be drawn.
        item.or_else(|error| {
            if opacity == 0.0 && error.severity == Severity::Error { Ok(None) } else { Err(error) }
        })
    }

    fn note_origin(&mut self, id: u64, node: &Store, class: Class) -> Fallible<()> {
        let effect = if node.has(Attr::Effect) { self.object(node, Attr::Effect)? } else { None };
        if let Some(following) = &mut self.following {
            let new = Origin { class, span: node.span(), effect: None, takes_input: false };
            let origin = following.origins.entry(id).or_insert(new);
            origin.effect = origin.effect.or(effect.map(|effect| effect.span()));
            origin.takes_input |= node.present() & HANDLERS != 0 || class == Class::Slider;
        }
        Ok(())
    }
}
