//! What nodes look like: their geometry, text, files and layout, turned into a display list.

mod arrows;
mod assets;
pub mod attributes;
mod bitmap;
mod descriptor;
mod draw;
mod fast_path;
pub mod nodes;
mod objects;
mod origins;
mod outlines;
mod parents;
mod placement;
mod reader;
mod strokes;
mod style;
mod svg;
pub mod text;
mod tree;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub use assets::{AssetCache, Assets};
pub use objects::{note_assigned, takes_input, takes_presses};
pub use origins::{Origin, Origins};
pub use reader::Reader;
pub use svg::listen_to_log;

use crate::catalog::{Attr, BaseType, Class, Role};
use crate::motion::color::Space;
use crate::value::{Bind, Store, Value};

/// What one run knows of its scene, besides the nodes themselves.
pub struct Scene {
    stage: RefCell<Option<Rc<Store>>>,
    assets: Assets,
    fonts: text::Fonts,
    parents: parents::Parents,
    /// The last answer, with the version that it is good for.
    color_space: Cell<Option<(u64, Space)>>,
    listens: Cell<bool>,
    has_hover_handlers: Cell<bool>,
    /// Whether a bind may decide which nodes there are, so that not all have been made yet.
    has_bound_content: Cell<bool>,
    decodes_eagerly: Cell<bool>,
}

impl Scene {
    pub fn new(assets: Assets) -> Scene {
        Scene {
            stage: RefCell::default(),
            assets,
            fonts: text::Fonts::default(),
            parents: parents::Parents::default(),
            color_space: Cell::default(),
            listens: Cell::default(),
            has_hover_handlers: Cell::default(),
            has_bound_content: Cell::default(),
            decodes_eagerly: Cell::default(),
        }
    }

    pub fn stage(&self) -> Option<Rc<Store>> {
        self.stage.borrow().clone()
    }

    pub fn set_stage(&self, stage: Rc<Store>) {
        self.stage.replace(Some(stage));
    }

    /// Whether the script has a handler, a control or a use of `mouse`, and so wants input.
    pub fn listens(&self) -> bool {
        self.listens.get()
    }

    pub fn note_listener(&self) {
        self.listens.set(true);
    }

    /// Whether every move of the mouse needs a hit test.
    pub fn needs_hover(&self) -> bool {
        self.has_hover_handlers.get() || self.has_bound_content.get()
    }

    /// A script gives `value` to some object's `attr`.
    #[inline]
    pub fn note_given(&self, attr: Attr, value: &Value) {
        match attr.role {
            Role::Handler { needs_hover, .. } => {
                self.note_listener();
                self.has_hover_handlers.update(|known| known || needs_hover);
            }
            _ if matches!((attr.of.base, value), (BaseType::Node, Value::Bound(_))) => {
                self.note_bound_content()
            }
            _ => {}
        }
    }

    pub fn note_bound_content(&self) {
        self.has_bound_content.set(true);
    }

    /// The script has code that makes objects of this class, and that a bind may run.
    pub fn note_made_in_a_function(&self, class: Class) {
        self.parents.note_made_in_a_function(class);
    }

    pub fn note_bound_variable(&self, bind: &Rc<Bind>) {
        self.parents.add_bound_variable(bind);
    }

    /// From now on a file is decoded as soon as it is named, to find what is wrong with it.
    pub fn decode_eagerly(&self) {
        self.decodes_eagerly.set(true);
    }

    #[inline]
    pub fn known_color_space(&self, version: u64) -> Option<Space> {
        let (good_for, space) = self.color_space.get()?;
        (good_for == version).then_some(space)
    }
}
