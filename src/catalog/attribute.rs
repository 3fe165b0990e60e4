//! An attribute: its type, its default, what it refuses, and what reading or setting it involves.

use std::fmt;

use super::{BaseType, Cardinality, Choice, Fields, Hook, Type};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::time::Time;
use crate::motion::color::Color;

/// An object keeps one bit for each. The language as a whole may have any number.
pub const MOST_IN_A_CLASS: usize = 128;
/// Lower indexes mean the same in every class, so code can ask any object for those.
pub const FIRST_OWN: u8 = 64;

/// The index of every member of a script's class. Those are kept apart, so this bit is never set.
pub const MEMBER: u8 = MOST_IN_A_CLASS as u8 - 1;

pub type Attr = &'static Attribute;

#[derive(Clone, Copy)]
pub struct Attribute {
    pub name: &'static str,
    /// Its place in each class that has it.
    pub index: u8,
    pub of: Type,
    pub initial: Initial,
    pub access: Access,
    pub role: Role,
    pub check: Option<Check>,
    /// Whether a tween leaves it to the scene to show both of its ends at once.
    pub glides: bool,
    /// Whether a class of the standard library declares it.
    pub is_from_library: bool,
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
    /// Of a member: its initial value as it is written, or a function's parameters.
    Written(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// May be assigned, bound and animated.
    Full,
    AssignOnly,
    ReadOnly,
    /// Stands for two stored attributes, as a Point.
    Both(Attr, Attr),
}

/// What there is to an attribute besides its slot.
#[derive(Clone, Copy)]
pub enum Role {
    Stored,
    /// Stored, and no script can name it.
    Internal,
    /// A `var` or `def` of a script's class, with its slot among the object's members.
    Member(u32),
    /// A function of a script's class.
    Method,
    /// The scene may work its value out.
    Derived(Hook),
    /// Called with a record of these fields.
    Handler {
        event: Fields,
        needs_hover: bool,
    },
    FrameRate,
    PlayRate,
    PlayPosition,
    PlayStatus(PlayStatus),
    CycleLength,
    TotalLength,
}

/// What only a timeline's playhead can tell.
#[derive(Clone, Copy)]
pub enum PlayStatus {
    Position,
    Time,
    Running,
    Paused,
}

/// Refuses some values of the right type, in a literal and in an assignment alike.
#[derive(Clone, Copy)]
pub enum Check {
    Number(fn(f64) -> Fallible<()>),
    Time(fn(Time) -> Fallible<()>),
}

/// Declares the attributes of a module's classes as constants, and numbers them.
macro_rules! attributes {
    (from $first:expr; $($visible:vis $name:ident = $attribute:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum AttributeOrder { $($name),* }

        $($visible const $name: $crate::catalog::Attr =
            &$attribute.numbered($first + AttributeOrder::$name as u8);)*
    };
    ($($declarations:tt)*) => {
        attributes! { from $crate::catalog::attribute::FIRST_OWN; $($declarations)* }
    };
}
pub(crate) use attributes;

pub const fn stored(
    name: &'static str,
    of: Type,
    initial: Initial,
    doc: &'static str,
) -> Attribute {
    let role = Role::Stored;
    Attribute {
        name,
        index: 0,
        of,
        initial,
        access: Access::Full,
        role,
        check: None,
        glides: false,
        is_from_library: false,
        doc,
    }
}

pub const fn number(name: &'static str, initial: f64, doc: &'static str) -> Attribute {
    stored(name, BaseType::Number.one(), Initial::Number(initial), doc)
}

pub const fn boolean(name: &'static str, initial: bool, doc: &'static str) -> Attribute {
    stored(name, BaseType::Boolean.one(), Initial::Boolean(initial), doc)
}

pub const fn string(name: &'static str, doc: &'static str) -> Attribute {
    stored(name, BaseType::String.one(), Initial::Text(""), doc)
}

pub const fn point(name: &'static str, doc: &'static str) -> Attribute {
    stored(name, BaseType::Point.one(), Initial::Origin, doc)
}

pub const fn optional(name: &'static str, base: BaseType, doc: &'static str) -> Attribute {
    stored(name, base.optional(), Initial::Null, doc)
}

pub const fn sequence(name: &'static str, base: BaseType, doc: &'static str) -> Attribute {
    stored(name, base.sequence(), Initial::Empty, doc)
}

pub const fn several(name: &'static str, base: BaseType, doc: &'static str) -> Attribute {
    stored(name, Type { base, cardinality: Cardinality::Several }, Initial::Empty, doc)
}

/// The first choice is the default.
pub const fn choice(name: &'static str, among: &'static [Choice], doc: &'static str) -> Attribute {
    stored(name, BaseType::Choice(among).one(), Initial::Choice(among[0]), doc)
}

/// `role` says where its value comes from.
pub const fn read_only(name: &'static str, of: Type, role: Role, doc: &'static str) -> Attribute {
    assert!(!matches!(role, Role::Stored), "nothing would ever be stored in it");
    stored(name, of, Initial::Null, doc).access(Access::ReadOnly).role(role)
}

impl Attribute {
    /// Whether messages and editors mention it. What the library does not document is its own.
    pub fn is_offered(&self) -> bool {
        !(self.is_from_library && self.doc.is_empty())
    }

    pub const fn access(self, access: Access) -> Attribute {
        Attribute { access, ..self }
    }

    pub const fn role(self, role: Role) -> Attribute {
        Attribute { role, ..self }
    }

    pub const fn checked(self, check: Check) -> Attribute {
        Attribute { check: Some(check), ..self }
    }

    pub const fn gliding(self) -> Attribute {
        Attribute { glides: true, ..self }
    }

    pub const fn numbered(self, index: u8) -> Attribute {
        Attribute { index, ..self }
    }

    #[inline(always)]
    pub const fn bit(&self) -> u128 {
        1 << self.index
    }

    /// Whether it is one that only some classes have.
    pub fn is_own(&self) -> bool {
        self.index >= FIRST_OWN
    }

    /// Whether a tween of it matches the parts of two texts.
    pub fn takes_words(&self) -> bool {
        self.glides && matches!(self.of.base, BaseType::String | BaseType::Words)
    }

    pub fn read_only_error(&self) -> Diagnostic {
        let help = matches!(self.role, Role::Member(_))
            .then(|| "declare it with `var` in its class to let it change".into());
        Diagnostic::error(format!("`{self}` is read-only")).maybe_help(help)
    }
}

/// For asking at once whether an object has been given any of these.
pub const fn bits(attrs: &[Attr]) -> u128 {
    match attrs {
        [] => 0,
        [first, rest @ ..] => first.bit() | bits(rest),
    }
}

impl PartialEq for Attribute {
    #[inline]
    fn eq(&self, other: &Attribute) -> bool {
        self.index == other.index && self.name == other.name
    }
}

impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
