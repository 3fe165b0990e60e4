//! A class, as far as values and the compiler know it: its name, its kind and its attributes.

use std::fmt;

use super::attribute::MOST_IN_A_CLASS;
use super::script_class::ScriptClass;
use super::{Attr, Attribute, BaseType, Hook, Role};

/// Compared by identity.
#[derive(Clone, Copy)]
pub struct Class(pub &'static ClassInfo);

/// Lists of attributes, so that classes can share them.
type Groups = &'static [&'static [Attr]];

#[derive(Clone, Copy)]
pub struct ClassInfo {
    pub name: &'static str,
    pub kind: ClassKind,
    pub doc: &'static str,
    /// A script that runs without error.
    pub example: &'static str,
    /// Whether only the scene makes these, as pieces of another node.
    pub is_piece: bool,
    /// Whether a paint that it is not given comes from elsewhere.
    pub inherits: bool,
    /// Whether it can stand in a Text's `text`.
    pub is_inline: bool,
    /// What its objects do in a scene, if anything.
    pub behavior: Option<Hook>,
    /// What it extends. Only a script's classes extend any.
    pub base: Option<Class>,
    pub script: Option<&'static ScriptClass>,
    own: Groups,
    shared: Groups,
    by_index: [Option<Attr>; MOST_IN_A_CLASS],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClassKind {
    Stage,
    Camera,
    Node,
    /// A node that has an outline.
    Shape,
    /// It holds one shape, and a bare shape stands for it.
    Clip,
    Gradient,
    Effect,
    Span,
    Sound,
    Timeline,
    KeyFrame,
    KeyValue,
    TweenedValue,
    /// Its literal gives a Time, and no object.
    Time,
    /// A script's class that extends no node.
    Plain,
}

impl ClassInfo {
    /// Does not compile if two attributes have one name or one index.
    pub const fn new(
        name: &'static str,
        kind: ClassKind,
        doc: &'static str,
        example: &'static str,
        own: Groups,
    ) -> ClassInfo {
        let by_index = indexed(own, [None; _]);
        ClassInfo {
            name,
            kind,
            doc,
            example,
            is_piece: false,
            inherits: false,
            is_inline: false,
            behavior: None,
            base: None,
            script: None,
            own,
            shared: &[],
            by_index,
        }
    }

    pub const fn inline(self) -> ClassInfo {
        ClassInfo { is_inline: true, ..self }
    }

    /// With the attributes that all classes of its kind have.
    pub const fn sharing(self, shared: Groups) -> ClassInfo {
        ClassInfo { shared, by_index: indexed(shared, self.by_index), ..self }
    }
}

const fn indexed(
    mut groups: Groups,
    mut by_index: [Option<Attr>; MOST_IN_A_CLASS],
) -> [Option<Attr>; MOST_IN_A_CLASS] {
    while let [group, later_groups @ ..] = groups {
        let mut rest = *group;
        while let [attr, later @ ..] = rest {
            let mut index = 0;
            while index < MOST_IN_A_CLASS {
                if let Some(known) = by_index[index] {
                    let is_twin = known.index == attr.index
                        || known.name.as_bytes().eq_ignore_ascii_case(attr.name.as_bytes());
                    assert!(!is_twin, "two attributes of a class have one name or one index");
                }
                index += 1;
            }
            by_index[attr.index as usize] = Some(*attr);
            rest = later;
        }
        groups = later_groups;
    }
    by_index
}

impl Class {
    /// All that a script can name: its members, its own built-in ones, and those that it shares.
    pub fn attributes(self) -> impl Iterator<Item = Attr> {
        let built_in = self.built_in_attributes().filter(move |it| self.member(it.name).is_none());
        self.members().iter().chain(built_in)
    }

    /// Also those that a member hides.
    pub fn built_in_attributes(self) -> impl Iterator<Item = Attr> {
        let all = self.0.own.iter().chain(self.0.shared).copied().flatten().copied();
        all.filter(|attr| !matches!(attr.role, Role::Internal))
    }

    /// The `var`s, `def`s and functions of a script's class.
    #[inline]
    pub fn members(self) -> &'static [Attribute] {
        self.0.script.map_or(&[], ScriptClass::members)
    }

    pub fn member(self, name: &str) -> Option<Attr> {
        self.members().iter().find(|member| member.name == name)
    }

    /// The members that have a value, in the order of their slots.
    pub fn stored_members(self) -> impl Iterator<Item = Attr> {
        self.members().iter().filter(|member| matches!(member.role, Role::Member(_)))
    }

    /// Whether it is a class of the standard library, or extends one.
    pub fn is_from_library(self) -> bool {
        self.members().iter().any(|member| member.is_from_library)
    }

    pub fn member_slots(self) -> usize {
        self.stored_members().count()
    }

    /// Those that set it apart from other classes.
    pub fn main_attributes(self) -> impl Iterator<Item = Attr> {
        self.members()
            .iter()
            .filter(|member| member.is_offered())
            .chain(self.0.own.first().copied().unwrap_or_default().iter().copied())
    }

    pub fn attribute(self, name: &str) -> Option<Attr> {
        self.member(name).or_else(|| self.built_in_attributes().find(|attr| attr.name == name))
    }

    /// Itself, and then what it extends.
    pub fn lineage(self) -> impl Iterator<Item = Class> {
        std::iter::successors(Some(self), |class| class.base)
    }

    #[inline]
    pub fn is_a(self, other: Class) -> bool {
        self.lineage().any(|class| class == other)
    }

    #[inline]
    pub fn attribute_at(self, index: usize) -> Option<Attr> {
        *self.0.by_index.get(index)?
    }

    pub fn has(self, attr: Attr) -> bool {
        self.attribute_at(attr.index.into()).or_else(|| self.member(attr.name)) == Some(attr)
    }

    #[inline]
    pub fn is_node(self) -> bool {
        matches!(self.kind, ClassKind::Node | ClassKind::Shape)
    }

    pub fn is_shape(self) -> bool {
        self.kind == ClassKind::Shape
    }

    /// What its name means as a type.
    pub fn declared_type(self) -> BaseType {
        match self.kind {
            ClassKind::KeyFrame => BaseType::KeyFrame,
            ClassKind::Time => BaseType::Time,
            _ => BaseType::Class(self),
        }
    }
}

impl std::ops::Deref for Class {
    type Target = ClassInfo;
    #[inline]
    fn deref(&self) -> &ClassInfo {
        self.0
    }
}

impl PartialEq for Class {
    #[inline]
    fn eq(&self, other: &Class) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Class {}

impl std::hash::Hash for Class {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl fmt::Debug for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
