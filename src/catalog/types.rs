//! The types that places and parameters are declared with, the types that values have, and which
//! of those fit which.

use std::fmt;

use super::signature::Arity;
use super::{Choice, Class, ClassKind};
use crate::base::diagnostic::{listed, with_article};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub base: BaseType,
    pub cardinality: Cardinality,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cardinality {
    One,
    Optional,
    Sequence,
    OptionalSequence,
    /// One thing, or sequences of them nested to any depth.
    Several,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BaseType {
    Any,
    Number,
    /// A Number that is rounded whenever it is stored.
    Integer,
    Boolean,
    String,
    Time,
    Date,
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
    /// One, or a sequence of them, which stays as it is given.
    Effects,
    /// A String, a Span or a Math, or a sequence of those, which stays as it is given.
    Words,
    /// A Number, or a sequence of two.
    Lines,
    /// A node, or the Stage.
    NodeOrStage,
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
    /// A Point, or null for a gap among Points.
    PointOrGap,
    /// Rows of colours, or a function that gives them.
    Picture,
    /// A Number or a Time.
    Amount,
    /// A KeyFrame, or a Timeline, as a function that collects its key frames gives.
    KeyFrame,
    /// A record that the product makes, and so knows the fields of.
    RecordOf(Fields),
    Class(Class),
    Choice(&'static [Choice]),
}

pub type Fields = &'static [(&'static str, BaseType)];

/// The type of one value, as far as a check of its type looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ValueType {
    Null,
    Boolean,
    Number,
    Time,
    Date,
    Color,
    Point,
    Choice(Choice),
    String,
    Sequence,
    Record,
    Object(Class),
    Pointer,
    Function(Arity),
    Easing,
    /// A shape on its way through a morph.
    Outline,
    /// What only a timeline knows what to do with, as a script would write it.
    Opaque(&'static str),
    /// The content of a slot that has not been resolved.
    Unresolved,
}

/// A member of a Point, a Time or a Date.
#[derive(Clone, Copy, PartialEq)]
pub enum Component {
    X,
    Y,
    Length,
    Hours,
    Minutes,
    Seconds,
    Millis,
    Year,
    Month,
    Day,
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
    pub const DECLARABLE: [(&str, BaseType); 17] = [
        ("Any", BaseType::Any),
        ("Number", BaseType::Number),
        ("Integer", BaseType::Integer),
        ("Boolean", BaseType::Boolean),
        ("String", BaseType::String),
        ("Time", BaseType::Time),
        ("Date", BaseType::Date),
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
        BaseType::DECLARABLE.iter().find(|(known, _)| *known == name).map(|(_, base)| *base)
    }

    pub const fn one(self) -> Type {
        Type { base: self, cardinality: Cardinality::One }
    }

    pub const fn optional(self) -> Type {
        Type { base: self, cardinality: Cardinality::Optional }
    }

    pub const fn sequence(self) -> Type {
        Type { base: self, cardinality: Cardinality::Sequence }
    }

    #[inline]
    pub fn admits(self, found: ValueType) -> bool {
        use ValueType as V;
        let kind = found.class().map(|class| class.kind);
        match self {
            BaseType::Any => true,
            BaseType::Number | BaseType::Integer => matches!(found, V::Number),
            BaseType::Boolean => matches!(found, V::Boolean),
            BaseType::String => matches!(found, V::String),
            BaseType::Time => matches!(found, V::Time),
            BaseType::Date => matches!(found, V::Date),
            BaseType::Color => matches!(found, V::Color),
            BaseType::Point => matches!(found, V::Point),
            BaseType::Record | BaseType::RecordOf(_) => matches!(found, V::Record),
            BaseType::Function => matches!(found, V::Function(_) | V::Easing),
            BaseType::Pointer => matches!(found, V::Pointer),
            BaseType::Interpolator => matches!(found, V::Easing | V::Function((..=2, 1..))),
            BaseType::Paint => matches!(found, V::Color) || kind == Some(ClassKind::Gradient),
            BaseType::Node => found.class().is_some_and(Class::is_node),
            BaseType::Shape => matches!(found, V::Outline) || kind == Some(ClassKind::Shape),
            BaseType::Effect => kind == Some(ClassKind::Effect),
            BaseType::Effects => matches!(found, V::Sequence) || kind == Some(ClassKind::Effect),
            BaseType::Words => {
                matches!(found, V::String | V::Sequence)
                    || found.class().is_some_and(|class| class.is_inline)
            }
            BaseType::Lines => matches!(found, V::Number | V::Sequence),
            BaseType::NodeOrStage => BaseType::Node.admits(found) || kind == Some(ClassKind::Stage),
            BaseType::Outline => {
                matches!(found, V::String | V::Outline) || kind == Some(ClassKind::Shape)
            }
            BaseType::Stop => matches!(found, V::Color | V::Record),
            BaseType::Arrow => matches!(found, V::Boolean | V::Number),
            BaseType::Weight => {
                matches!(found, V::Number | V::Choice(Choice::Normal | Choice::Bold))
            }
            BaseType::Scale => matches!(found, V::Number | V::Point),
            BaseType::PointOrGap => matches!(found, V::Point | V::Null),
            BaseType::Picture => matches!(found, V::Sequence | V::Function(_)),
            BaseType::Amount => matches!(found, V::Number | V::Time),
            BaseType::KeyFrame => matches!(kind, Some(ClassKind::KeyFrame | ClassKind::Timeline)),
            BaseType::Class(class) => found.class().is_some_and(|found| found.is_a(class)),
            BaseType::Choice(among) => {
                matches!(found, V::Choice(choice) if among.contains(&choice))
            }
        }
    }

    /// Whether all that it admits are nodes.
    #[inline]
    pub fn is_for_nodes(self) -> bool {
        self == BaseType::Node || matches!(self, BaseType::Class(class) if class.is_node())
    }

    /// The class whose object it makes around a value of the type `found`, if it does.
    pub fn wrapper_for(self, found: ValueType) -> Option<Class> {
        let BaseType::Class(class) = self else { return None };
        (class.kind == ClassKind::Clip && BaseType::Shape.admits(found)).then_some(class)
    }

    pub fn name(self) -> &'static str {
        match self {
            BaseType::Class(class) => class.name,
            BaseType::Effects => "Effect, a sequence of them,",
            BaseType::Words => "String, or a sequence of Strings, Spans and Maths",
            BaseType::Lines => "Number, `[first, last]`",
            BaseType::NodeOrStage => "Node or Stage",
            BaseType::Outline => "String or Shape",
            BaseType::Stop => "Color or `{ offset, color }`",
            BaseType::Arrow => "Boolean or Number",
            BaseType::Weight => "Number, `NORMAL` or `BOLD`",
            BaseType::Scale => "Number or Point",
            BaseType::PointOrGap => "Point",
            BaseType::Picture => "function, a sequence of rows,",
            BaseType::Amount => "Number or Time",
            BaseType::KeyFrame => "KeyFrame",
            BaseType::RecordOf(_) => "Record",
            _ => BaseType::DECLARABLE
                .iter()
                .find(|(_, base)| *base == self)
                .map_or("", |(name, _)| name),
        }
    }
}

impl Type {
    pub fn admits_null(self) -> bool {
        !matches!(self.cardinality, Cardinality::One | Cardinality::Sequence)
            || self == BaseType::Any.one()
    }

    /// As a script would declare it. `None` where that would say nothing.
    pub fn annotation(self) -> Option<String> {
        let marks = match self.cardinality {
            Cardinality::One => "",
            Cardinality::Optional => "?",
            Cardinality::Sequence | Cardinality::Several => "*",
            Cardinality::OptionalSequence => "*?",
        };
        (self != BaseType::Any.one()).then(|| format!("{}{marks}", self.base.name()))
    }
}

impl ValueType {
    #[inline]
    pub fn class(self) -> Option<Class> {
        if let ValueType::Object(class) = self { Some(class) } else { None }
    }

    pub fn components(self) -> &'static [Component] {
        use Component::*;
        match self {
            ValueType::Point => &[X, Y, Length],
            ValueType::Time => &[Hours, Minutes, Seconds, Millis],
            ValueType::Date => &[Year, Month, Day],
            _ => &[],
        }
    }

    /// Such as "a Number", for messages.
    pub fn described(self) -> String {
        match self {
            ValueType::Null => "null".into(),
            ValueType::Choice(choice) => format!("`{choice}`"),
            ValueType::Opaque(name) => format!("`{name}`"),
            _ => with_article(self.name()),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            ValueType::Null => "null",
            ValueType::Choice(_) => "choice",
            ValueType::Opaque(name) => name,
            ValueType::Boolean => "Boolean",
            ValueType::Number => "Number",
            ValueType::Time => "Time",
            ValueType::Date => "Date",
            ValueType::Color => "Color",
            ValueType::Point => "Point",
            ValueType::String => "String",
            ValueType::Sequence => "sequence",
            ValueType::Record => "record",
            ValueType::Object(class) if class.kind == ClassKind::KeyValue => "key value",
            ValueType::Object(class) => class.name,
            ValueType::Pointer => "pointer",
            ValueType::Function(_) => "function",
            ValueType::Easing => "Interpolator",
            ValueType::Outline => "shape",
            ValueType::Unresolved => "bound value",
        }
    }
}

impl Component {
    pub fn named(name: &str) -> Option<Component> {
        let mut all = [ValueType::Point, ValueType::Time, ValueType::Date]
            .into_iter()
            .flat_map(ValueType::components);
        all.find(|component| component.name() == name).copied()
    }

    pub fn name(self) -> &'static str {
        match self {
            Component::X => "x",
            Component::Y => "y",
            Component::Length => "length",
            Component::Hours => "hours",
            Component::Minutes => "minutes",
            Component::Seconds => "seconds",
            Component::Millis => "millis",
            Component::Year => "year",
            Component::Month => "month",
            Component::Day => "day",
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
            (BaseType::Any, Cardinality::Sequence) => f.write_str("a sequence"),
            (BaseType::Any, Cardinality::OptionalSequence) => f.write_str("a sequence or null"),
            (_, Cardinality::One) => f.write_str(&with_article(name)),
            (_, Cardinality::Optional) => write!(f, "{} or null", with_article(name)),
            (_, Cardinality::Sequence) => write!(f, "a sequence of {name}s"),
            (_, Cardinality::OptionalSequence) => write!(f, "a sequence of {name}s or null"),
            (_, Cardinality::Several) => write!(f, "{} or a sequence of them", with_article(name)),
        }
    }
}
