//! What nodes look like: their geometry, text, files and layout, turned into a display list.

mod annotating;
mod arrangement;
mod arrows;
mod assets;
pub mod attributes;
mod beside;
mod bitmap;
mod census;
mod compositing;
mod coordinates;
mod descriptor;
mod draw;
mod fast_path;
mod film;
mod memo;
pub mod nodes;
mod objects;
mod origins;
mod outlines;
mod parents;
mod pen;
mod placement;
mod reader;
mod stage_state;
mod strokes;
mod style;
mod svg;
pub mod text;
mod tinting;
mod tracks;
mod tree;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

pub use assets::{AssetCache, Assets};
pub use census::{Census, KeySite, Uses};
pub use objects::{is_extended, note_assigned, takes_input, takes_presses};
pub use origins::{Origin, Origins};
pub use reader::Reader;
pub use stage_state::side_of;
pub use svg::listen_to_log;

use crate::catalog::{Attr, Class, Role};
use crate::motion::color::Space;
use crate::value::{Bind, Store, Value};

/// What one run knows of its scene, besides the nodes themselves.
pub struct Scene {
    stage: stage_state::StageState,
    pub film: film::Film,
    assets: Assets,
    fonts: text::Fonts,
    texts: nodes::text::Texts,
    parents: parents::Parents,
    /// The nodes whose `beside` is being worked out, outermost first.
    being_placed: RefCell<Vec<Rc<Store>>>,
    /// The last answer, with the version that it is good for.
    color_space: Cell<Option<(u64, Space)>>,
    listens: Cell<bool>,
    /// Whether it has `onDrag`, a control or a use of `mouse`.
    follows_drags: Cell<bool>,
    has_hover_handlers: Cell<bool>,
    /// Whether a bind may decide which nodes there are, so that not all have been made yet.
    has_bound_content: Cell<bool>,
    /// Whether a layout may resize a node that has no `grow`.
    may_resize: Cell<bool>,
    has_sound: Cell<bool>,
    is_checking: Cell<bool>,
    census: OnceCell<Census>,
}

impl Scene {
    /// `lexer` is for listings of our own language.
    pub fn new(assets: Assets, lexer: text::Lexer) -> Scene {
        let stage = stage_state::StageState::default();
        Scene {
            parents: parents::Parents::new(&stage.object()),
            stage,
            film: film::Film::default(),
            being_placed: RefCell::default(),
            may_resize: Cell::default(),
            assets,
            fonts: text::Fonts::default(),
            texts: nodes::text::Texts::new(lexer),
            color_space: Cell::default(),
            listens: Cell::default(),
            follows_drags: Cell::default(),
            has_hover_handlers: Cell::default(),
            has_bound_content: Cell::default(),
            has_sound: Cell::default(),
            is_checking: Cell::default(),
            census: OnceCell::new(),
        }
    }

    pub fn take_census(&self) {
        self.census.get_or_init(Census::default);
    }

    #[inline]
    pub fn census(&self) -> Option<&Census> {
        self.census.get()
    }

    /// Whether the script has a handler, a control or a use of `mouse`, and so wants input.
    pub fn listens(&self) -> bool {
        self.listens.get()
    }

    /// Whether a file with sound has been opened.
    pub fn has_sound(&self) -> bool {
        self.has_sound.get()
    }

    #[cfg(anim_web)]
    pub fn follows_drags(&self) -> bool {
        self.follows_drags.get()
    }

    pub fn note_listener(&self, follows_drags: bool) {
        self.listens.set(true);
        self.follows_drags.update(|known| known || follows_drags);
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
                self.note_listener(attr == attributes::ON_DRAG);
                self.has_hover_handlers.update(|known| known || needs_hover);
            }
            _ if attr.index == attributes::BACKDROP.index => self.note_resizing(),
            _ => {}
        }
        if matches!(value, Value::Bound(_)) && attr.of.base.is_for_nodes() {
            self.note_bound_content()
        }
    }

    pub fn note_resizing(&self) {
        self.may_resize.set(true);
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

    /// From now on a file is decoded as soon as it is named, to find what is wrong with it, and searches of texts are noted.
    pub fn look_for_faults(&self) {
        self.is_checking.set(true);
    }

    #[inline]
    pub fn known_color_space(&self, version: u64) -> Option<Space> {
        let (good_for, space) = self.color_space.get()?;
        (good_for == version).then_some(space)
    }
}
