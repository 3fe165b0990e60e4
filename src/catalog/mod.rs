//! The one table of built-in classes, attributes and choices. The checker, the interpreter, the
//! scene, completion and the reference all read it.

mod animation;
mod names;
mod nodes;
mod types;

use std::sync::LazyLock;

pub use names::{Attr, Choice, Class};
pub use types::{BaseType, Cardinality, Type};

use crate::motion::color::Color;

pub struct ClassInfo {
    pub doc: &'static str,
    pub example: &'static str,
    /// The class's own attributes first, then those that it shares.
    pub groups: &'static [&'static [Attribute]],
}

pub struct Attribute {
    pub attr: Attr,
    pub of: Type,
    pub initial: Initial,
    pub access: Access,
    pub doc: &'static str,
}

#[derive(Clone, Copy)]
pub enum Initial {
    Null,
    Boolean(bool),
    Number(f64),
    Text(&'static str),
    Color(Color),
    Origin,
    NoTime,
    Choice(Choice),
    Empty,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Stored,
    /// May be assigned, but not bound or animated.
    Plain,
    ReadOnly,
    /// Stands for two stored attributes.
    Both(Attr, Attr),
}

const fn stored(attr: Attr, of: Type, initial: Initial, doc: &'static str) -> Attribute {
    Attribute { attr, of, initial, access: Access::Stored, doc }
}

const fn number(attr: Attr, initial: f64, doc: &'static str) -> Attribute {
    stored(attr, BaseType::Number.one(), Initial::Number(initial), doc)
}

const fn boolean(attr: Attr, initial: bool, doc: &'static str) -> Attribute {
    stored(attr, BaseType::Boolean.one(), Initial::Boolean(initial), doc)
}

const fn optional(attr: Attr, base: BaseType, doc: &'static str) -> Attribute {
    stored(attr, base.optional(), Initial::Null, doc)
}

const fn sequence(attr: Attr, base: BaseType, doc: &'static str) -> Attribute {
    stored(attr, Type { base, cardinality: Cardinality::Sequence }, Initial::Empty, doc)
}

const fn several(attr: Attr, base: BaseType, doc: &'static str) -> Attribute {
    stored(attr, Type { base, cardinality: Cardinality::Several }, Initial::Empty, doc)
}

/// The first choice is the default.
const fn choice(attr: Attr, among: &'static [Choice], doc: &'static str) -> Attribute {
    stored(attr, BaseType::Choice(among).one(), Initial::Choice(among[0]), doc)
}

const fn read_only(attr: Attr, of: Type, doc: &'static str) -> Attribute {
    stored(attr, of, Initial::Null, doc).with(Access::ReadOnly)
}

impl Attribute {
    const fn with(self, access: Access) -> Attribute {
        Attribute { access, ..self }
    }
}

type ByAttr = [Option<&'static Attribute>; Attr::ALL.len()];

static INDEX: LazyLock<Vec<ByAttr>> = LazyLock::new(|| {
    let index = |class: &Class| {
        let mut by_attr: ByAttr = [None; _];
        for attribute in class.info().groups.iter().copied().flatten() {
            by_attr[attribute.attr as usize].get_or_insert(attribute);
        }
        by_attr
    };
    Class::ALL.iter().map(index).collect()
});

impl Class {
    pub fn info(self) -> &'static ClassInfo {
        animation::info(self).unwrap_or_else(|| nodes::info(self))
    }

    #[inline]
    pub fn attribute(self, attr: Attr) -> Option<&'static Attribute> {
        INDEX[self as usize][attr as usize]
    }

    pub fn attributes(self) -> impl Iterator<Item = &'static Attribute> {
        let all = self.info().groups.iter().copied().flatten();
        // A class's own attribute hides a shared one of the same name.
        all.filter(move |one| self.attribute(one.attr).is_some_and(|used| std::ptr::eq(used, *one)))
    }

    pub fn is_node(self) -> bool {
        self.attribute(Attr::Opacity).is_some()
    }

    /// Whether it has an outline, and so is a track.
    pub fn is_shape(self) -> bool {
        self.attribute(Attr::Length).is_some()
    }

    /// Whether only the scene makes these, as pieces of another node.
    pub fn is_piece(self) -> bool {
        matches!(self, Class::Glyph | Class::Part)
    }
}
