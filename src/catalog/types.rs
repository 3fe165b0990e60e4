//! The types of attributes and of declared variables.

use std::fmt;

use super::{Choice, Class};
use crate::base::diagnostic::{listed, with_article};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Type {
    pub base: BaseType,
    pub cardinality: Cardinality,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cardinality {
    One,
    Optional,
    Sequence,
    OptionalSequence,
    /// One thing, or sequences of them nested to any depth.
    Several,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BaseType {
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

impl Cardinality {
    /// From the marks `*` and `?` after a type's name.
    pub fn written(is_sequence: bool, is_optional: bool) -> Cardinality {
        match (is_sequence, is_optional) {
            (false, false) => Cardinality::One,
            (false, true) => Cardinality::Optional,
            (true, false) => Cardinality::Sequence,
            (true, true) => Cardinality::OptionalSequence,
        }
    }
}

impl BaseType {
    /// The types that a script can declare, besides the classes.
    pub const DECLARABLE: [(&str, BaseType); 16] = [
        ("Any", BaseType::Any),
        ("Number", BaseType::Number),
        ("Integer", BaseType::Integer),
        ("Boolean", BaseType::Boolean),
        ("String", BaseType::String),
        ("Time", BaseType::Time),
        ("Color", BaseType::Color),
        ("Point", BaseType::Point),
        ("Record", BaseType::Record),
        ("Function", BaseType::Function),
        ("Pointer", BaseType::Pointer),
        ("Interpolator", BaseType::Interpolator),
        ("Paint", BaseType::Paint),
        ("Node", BaseType::Node),
        ("Shape", BaseType::Shape),
        ("Effect", BaseType::Effect),
    ];

    pub fn named(name: &str) -> Option<BaseType> {
        let plain = BaseType::DECLARABLE.iter().find(|(known, _)| *known == name);
        plain.map(|(_, base)| *base).or_else(|| Class::named(name).map(BaseType::Class))
    }

    pub const fn one(self) -> Type {
        Type { base: self, cardinality: Cardinality::One }
    }

    pub const fn optional(self) -> Type {
        Type { base: self, cardinality: Cardinality::Optional }
    }

    fn name(self) -> &'static str {
        match self {
            BaseType::Class(class) => class.name(),
            BaseType::Outline => "String or Shape",
            BaseType::Stop => "Color or `{ offset, color }`",
            BaseType::Arrow => "Boolean or Number",
            BaseType::Weight => "Number, `NORMAL` or `BOLD`",
            BaseType::Scale => "Number or Point",
            _ => BaseType::DECLARABLE
                .iter()
                .find(|(_, base)| *base == self)
                .map_or("", |(name, _)| name),
        }
    }
}

/// As the object of "must be".
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.base.name();
        match (self.base, self.cardinality) {
            (BaseType::Choice(among), _) => {
                f.write_str(&listed(among.iter().map(|one| one.name()), "or"))
            }
            (BaseType::Paint, _) => f.write_str("a Color or a gradient"),
            (_, Cardinality::One) => f.write_str(&with_article(name)),
            (_, Cardinality::Optional) => write!(f, "{} or null", with_article(name)),
            (_, Cardinality::Sequence) => write!(f, "a sequence of {name}s"),
            (_, Cardinality::OptionalSequence) => write!(f, "a sequence of {name}s or null"),
            (_, Cardinality::Several) => write!(f, "{} or a sequence of them", with_article(name)),
        }
    }
}
