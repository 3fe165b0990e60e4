//! The types of attributes and of declared variables.

use std::fmt;

use super::{Choice, Class};
use crate::diagnostic::{listed, with_article};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Type {
    pub base: Base,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    One,
    Optional,
    Sequence,
    OptionalSequence,
    /// One thing, or sequences of them nested to any depth.
    Several,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Base {
    Any,
    Number,
    /// A Number that is rounded whenever it is stored.
    Integer,
    Boolean,
    String,
    Time,
    Color,
    Point,
    Record,
    Function,
    Pointer,
    Interpolator,
    Paint,
    Node,
    Shape,
    Effect,
    /// Path data, or a shape to take the outline of.
    Outline,
    /// A colour, or a record with `offset` and `color`.
    Stop,
    /// A Boolean, or a length.
    Arrow,
    /// A Number, `NORMAL` or `BOLD`.
    Weight,
    /// A Number or a Point.
    Scale,
    Class(Class),
    Choice(&'static [Choice]),
}

impl Form {
    /// From the marks `*` and `?` after a type's name.
    pub fn written(is_sequence: bool, is_optional: bool) -> Form {
        match (is_sequence, is_optional) {
            (false, false) => Form::One,
            (false, true) => Form::Optional,
            (true, false) => Form::Sequence,
            (true, true) => Form::OptionalSequence,
        }
    }
}

impl Base {
    /// The types that a script can declare, besides the classes.
    pub const DECLARABLE: [(&str, Base); 16] = [
        ("Any", Base::Any),
        ("Number", Base::Number),
        ("Integer", Base::Integer),
        ("Boolean", Base::Boolean),
        ("String", Base::String),
        ("Time", Base::Time),
        ("Color", Base::Color),
        ("Point", Base::Point),
        ("Record", Base::Record),
        ("Function", Base::Function),
        ("Pointer", Base::Pointer),
        ("Interpolator", Base::Interpolator),
        ("Paint", Base::Paint),
        ("Node", Base::Node),
        ("Shape", Base::Shape),
        ("Effect", Base::Effect),
    ];

    pub fn named(name: &str) -> Option<Base> {
        let plain = Base::DECLARABLE.iter().find(|(known, _)| *known == name);
        plain.map(|(_, base)| *base).or_else(|| Class::named(name).map(Base::Class))
    }

    pub const fn one(self) -> Type {
        Type { base: self, form: Form::One }
    }

    pub const fn optional(self) -> Type {
        Type { base: self, form: Form::Optional }
    }

    fn name(self) -> &'static str {
        match self {
            Base::Class(class) => class.name(),
            Base::Outline => "String or Shape",
            Base::Stop => "Color or `{ offset, color }`",
            Base::Arrow => "Boolean or Number",
            Base::Weight => "Number, `NORMAL` or `BOLD`",
            Base::Scale => "Number or Point",
            _ => {
                Base::DECLARABLE.iter().find(|(_, base)| *base == self).map_or("", |(name, _)| name)
            }
        }
    }
}

/// As the object of "must be".
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.base.name();
        match (self.base, self.form) {
            (Base::Choice(among), _) => {
                f.write_str(&listed(among.iter().map(|one| one.name()), "or"))
            }
            (Base::Paint, _) => f.write_str("a Color or a gradient"),
            (_, Form::One) => f.write_str(&with_article(name)),
            (_, Form::Optional) => write!(f, "{} or null", with_article(name)),
            (_, Form::Sequence) => write!(f, "a sequence of {name}s"),
            (_, Form::OptionalSequence) => write!(f, "a sequence of {name}s or null"),
            (_, Form::Several) => write!(f, "{} or a sequence of them", with_article(name)),
        }
    }
}
