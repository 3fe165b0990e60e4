//! What is known of the type of an expression that has not run.

use std::rc::Rc;

use super::Node;
use crate::base::source::Span;
use crate::catalog::{BaseType, Cardinality, Class, Fields, Type, ValueType};
use crate::interpreter::library::CATALOG;
use crate::syntax::ast::Binary;
use crate::value::{Found, Value};

#[derive(Clone, Default)]
pub enum Inferred {
    #[default]
    Unknown,
    /// Its very value, which is no reference.
    Constant(Value),
    Exactly(ValueType),
    /// `Node` or `Shape`.
    Among(BaseType),
    OrNull(Rc<Inferred>),
    Sequence(Rc<Inferred>),
    /// As written there.
    Record(Node),
    BuiltInRecord(Fields),
    Function(Node),
    Namespace(Span),
}

impl Inferred {
    pub fn object(class: Class) -> Inferred {
        Inferred::Exactly(ValueType::Object(class))
    }

    pub(super) fn of_base(base: BaseType) -> Inferred {
        match base {
            BaseType::Number | BaseType::Integer => Inferred::Exactly(ValueType::Number),
            BaseType::Boolean => Inferred::Exactly(ValueType::Boolean),
            BaseType::String => Inferred::Exactly(ValueType::String),
            BaseType::Time => Inferred::Exactly(ValueType::Time),
            BaseType::Date => Inferred::Exactly(ValueType::Date),
            BaseType::Color => Inferred::Exactly(ValueType::Color),
            BaseType::Point => Inferred::Exactly(ValueType::Point),
            BaseType::Class(class) => Inferred::object(class),
            BaseType::RecordOf(fields) => Inferred::BuiltInRecord(fields),
            BaseType::Node | BaseType::Shape => Inferred::Among(base),
            _ => Inferred::Unknown,
        }
    }

    pub(super) fn of_type(declared: Type) -> Inferred {
        let one = Inferred::of_base(declared.base);
        match declared.cardinality {
            Cardinality::One => one,
            Cardinality::Optional if matches!(one, Inferred::Unknown) => one,
            Cardinality::Optional => Inferred::OrNull(Rc::new(one)),
            Cardinality::Sequence | Cardinality::Several => Inferred::Sequence(Rc::new(one)),
            Cardinality::OptionalSequence => {
                Inferred::OrNull(Rc::new(Inferred::Sequence(Rc::new(one))))
            }
        }
    }

    /// What it is where it is not null.
    pub fn present(&self) -> &Inferred {
        if let Inferred::OrNull(present) = self { present } else { self }
    }

    pub fn value_type(&self) -> Option<ValueType> {
        match self.present() {
            Inferred::Constant(value) => Some(value.value_type()),
            Inferred::Exactly(exact) => Some(*exact),
            Inferred::Sequence(_) => Some(ValueType::Sequence),
            Inferred::Record(_) | Inferred::BuiltInRecord(_) => Some(ValueType::Record),
            _ => None,
        }
    }

    pub(super) fn found(&self) -> Option<Found<'_>> {
        let value = if let Inferred::Constant(value) = self { Some(value) } else { None };
        Some(Found { of: self.value_type()?, value })
    }

    /// Any value of its type.
    pub(super) fn widened(self) -> Inferred {
        if let Inferred::Constant(value) = &self {
            Inferred::Exactly(value.value_type())
        } else {
            self
        }
    }

    pub fn class(&self) -> Option<Class> {
        self.value_type()?.class()
    }

    /// Those that it may be.
    pub fn classes(&self) -> Vec<Class> {
        let Inferred::Among(base) = self.present() else { return Vec::from_iter(self.class()) };
        CATALOG
            .classes
            .iter()
            .copied()
            .filter(|class| base.admits(ValueType::Object(*class)))
            .collect()
    }

    pub(super) fn is_node(&self) -> bool {
        matches!(self.present(), Inferred::Among(_)) || self.class().is_some_and(Class::is_node)
    }

    /// As a script would declare it.
    pub fn name(&self) -> Option<String> {
        Some(match self {
            Inferred::OrNull(present) => present.name()? + "?",
            Inferred::Among(base) => base.name().into(),
            Inferred::Sequence(item) => {
                item.name().filter(|name| !name.ends_with(['*', '?'])).unwrap_or("Any".into()) + "*"
            }
            Inferred::Function(_) => "Function".into(),
            _ if let Some(class) = self.class() => class.to_string(),
            _ => {
                let exact = self.value_type()?;
                let fits = |base: &BaseType| *base != BaseType::Any && base.admits(exact);
                BaseType::DECLARABLE.iter().find(|(_, base)| fits(base))?.0.into()
            }
        })
    }

    pub fn item(&self) -> Inferred {
        if let Inferred::Sequence(item) = self.present() {
            Inferred::clone(item)
        } else {
            Inferred::Unknown
        }
    }

    /// How many sequences lie inside each other in it.
    pub(super) fn nesting(&self) -> usize {
        if let Inferred::Sequence(item) = self.present() { 1 + item.nesting() } else { 0 }
    }

    /// What something is that is one or the other.
    pub(super) fn or(self, other: Inferred) -> Inferred {
        match (self.widened(), other.widened()) {
            (Inferred::OrNull(a), b) | (b, Inferred::OrNull(a)) => {
                match Inferred::clone(&a).or(b.present().clone()) {
                    Inferred::Unknown => Inferred::Unknown,
                    present => Inferred::OrNull(Rc::new(present)),
                }
            }
            (Inferred::Exactly(a), Inferred::Exactly(b)) if a == b => Inferred::Exactly(a),
            (Inferred::Record(a), Inferred::Record(b)) if a == b => Inferred::Record(a),
            (Inferred::Function(a), Inferred::Function(b)) if a == b => Inferred::Function(a),
            (Inferred::Sequence(a), Inferred::Sequence(b)) => {
                Inferred::Sequence(Rc::new(Inferred::clone(&a).or(Inferred::clone(&b))))
            }
            (a, b) if a.is_node() && b.is_node() => Inferred::Among(BaseType::Node),
            _ => Inferred::Unknown,
        }
    }

    /// What an operator gives.
    pub(super) fn operated(&self, operator: Binary, right: &Inferred) -> Inferred {
        use Binary::*;
        use ValueType::{Boolean, Date, Number, Point, String, Time};
        Inferred::Exactly(match (operator, self.value_type(), right.value_type()) {
            (Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual | And | Or, ..) => {
                Boolean
            }
            (_, Some(Number), Some(Number)) | (Divide, Some(Time), Some(Time)) => Number,
            (Subtract, Some(Date), Some(Date)) => Number,
            (Add, Some(Date), _)
            | (Add, _, Some(Date))
            | (Subtract, Some(Date), Some(Number | Time)) => Date,
            (Subtract, Some(Time), _)
            | (Add, Some(Time), Some(_))
            | (Multiply | Divide, Some(Time), Some(Number))
            | (Multiply, _, Some(Time)) => Time,
            (Add | Subtract | Multiply | Divide, Some(Point), _) | (Multiply, _, Some(Point)) => {
                Point
            }
            (Add, Some(String), _) => String,
            _ => return Inferred::Unknown,
        })
    }
}
