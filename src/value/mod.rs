//! What scripts compute with. Everything that can change lives in a [`Store`].

mod blend;
mod compare;
pub mod cycles;
mod data;
mod glide;
pub mod gradient;
mod keys;
mod lazy;
mod links;
mod loans;
mod place;
mod print;
mod recall;
mod slots;
mod store;
mod trail;
mod typing;

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use kurbo::Point;

pub use blend::Blend;
pub use data::Data;
pub use glide::{Glide, Matched};
pub use keys::Keys;
pub use lazy::{Axis, Bind, Context, Driver, Recheck, Rest};
pub use place::{Place, PlaceId};
pub use recall::Recall;
pub use store::{Holds, Store, next_serial};
pub use trail::{FOR_GOOD, Looks, Pace, Trail};
pub use typing::{Found, mismatch};

use crate::base::date::Date;
use crate::base::diagnostic::{Cause, Diagnostic, Fallible};
use crate::base::time::Time;
use crate::base::{limits, number};
use crate::catalog::signature::Arity;
use crate::catalog::{Choice, Class, ClassKind, Initial, ValueType};
use crate::geometry::outline::Outline;
use crate::motion::color::Color;
use crate::motion::easing::Easing;

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Null,
    Boolean(bool),
    Number(f64),
    Time(Time),
    Date(Date),
    Color(Color),
    Point(Point),
    Choice(Choice),
    /// A variable whose declaration has not run yet. Scripts never see it.
    Unset,
    String(Rc<str>),
    Sequence(Rc<Store>),
    Record(Rc<Store>),
    Object(Rc<Store>),
    Pointer(Place),
    Function(Rc<Function>),
    Easing(Rc<Easing>),
    /// A shape on its way through a morph.
    Outline(Arc<Outline>),
    /// What `by(…)`, `wait(…)` and their like give: only a timeline knows what to do with it.
    Opaque(Rc<dyn Opaque>),
    /// A local variable that has moved to a store, because something refers to it.
    Shared(Rc<Store>),
    /// A slot that shows a `bind`. Reading the slot resolves it.
    Bound(Rc<Bind>),
    /// A slot that a timeline owns. Reading the slot resolves it.
    Driven(Rc<dyn Driver>),
}

const _: () = assert!(size_of::<Value>() == 24);

pub trait Opaque: Any {
    /// As a script would write it, such as `by(…)`.
    fn name(&self) -> &'static str;
}

pub struct Function {
    pub code: Code,
    pub name: Option<Rc<str>>,
    pub arity: Arity,
    pub captures: Box<[Rc<Store>]>,
}

/// An index into the program's functions, or into the catalog's.
#[derive(Clone, Copy, PartialEq)]
pub enum Code {
    Script(u32),
    Library(u32),
}

impl Value {
    pub fn text(text: impl Into<Rc<str>>) -> Value {
        Value::String(text.into())
    }

    /// A String that a script built, and so might have made too long.
    pub fn checked_text(text: String) -> Fallible<Value> {
        check_text_length(text.len())?;
        Ok(Value::text(text))
    }

    pub fn sequence(items: Vec<Value>) -> Value {
        Value::Sequence(Store::new(Holds::Sequence, items.into()))
    }

    pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
        Value::Record(Store::record_of(fields, None))
    }

    pub fn opaque<T: Opaque>(&self) -> Option<&T> {
        let Value::Opaque(opaque) = self else { return None };
        (&**opaque as &dyn Any).downcast_ref()
    }

    pub fn class(&self) -> Option<Class> {
        self.object().and_then(|store| store.class())
    }

    pub fn object(&self) -> Option<&Rc<Store>> {
        if let Value::Object(store) = self { Some(store) } else { None }
    }

    pub fn kind(&self) -> Option<ClassKind> {
        self.class().map(|class| class.kind)
    }

    pub fn object_of(&self, kind: ClassKind) -> Option<&Rc<Store>> {
        self.object().filter(|store| store.kind() == Some(kind))
    }

    pub fn number(&self) -> Option<f64> {
        if let Value::Number(number) = *self { Some(number) } else { None }
    }

    pub fn point(&self) -> Option<Point> {
        if let Value::Point(point) = *self { Some(point) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    /// The store that it refers to, if it is a reference.
    pub fn store(&self) -> Option<&Rc<Store>> {
        match self {
            Value::Sequence(store) | Value::Record(store) | Value::Object(store) => Some(store),
            _ => None,
        }
    }

    #[inline]
    pub fn value_type(&self) -> ValueType {
        match self {
            Value::Null | Value::Unset => ValueType::Null,
            Value::Boolean(_) => ValueType::Boolean,
            Value::Number(_) => ValueType::Number,
            Value::Time(_) => ValueType::Time,
            Value::Date(_) => ValueType::Date,
            Value::Color(_) => ValueType::Color,
            Value::Point(_) => ValueType::Point,
            Value::Choice(choice) => ValueType::Choice(*choice),
            Value::String(_) => ValueType::String,
            Value::Sequence(_) => ValueType::Sequence,
            Value::Record(_) => ValueType::Record,
            Value::Object(store) => store.class().map_or(ValueType::Record, ValueType::Object),
            Value::Pointer(_) | Value::Shared(_) => ValueType::Pointer,
            Value::Function(function) => ValueType::Function(function.arity),
            Value::Easing(_) => ValueType::Easing,
            Value::Outline(_) => ValueType::Outline,
            Value::Opaque(opaque) => ValueType::Opaque(opaque.name()),
            Value::Bound(_) | Value::Driven(_) => ValueType::Unresolved,
        }
    }

    /// Such as "a Number", for messages.
    pub fn described(&self) -> String {
        self.value_type().described()
    }

    /// Calls `visit` with each thing in it, through nested sequences. Nulls are no things.
    pub fn each_thing<C: Context + ?Sized>(
        &self,
        context: &mut C,
        visit: &mut impl FnMut(&mut C, &Value) -> Fallible<()>,
    ) -> Fallible<()> {
        self.each_thing_within(0, &mut 0, context, visit)
    }

    fn each_thing_within<C: Context + ?Sized>(
        &self,
        depth: usize,
        seen: &mut usize,
        context: &mut C,
        visit: &mut impl FnMut(&mut C, &Value) -> Fallible<()>,
    ) -> Fallible<()> {
        let Value::Sequence(items) = self else {
            return if self.is_null() { Ok(()) } else { visit(context, self) };
        };
        check_nesting(depth)?;
        // Sequences that share their parts can hold far more than their size suggests.
        *seen += items.len();
        check_item_count(*seen / 2)?;
        for index in 0..items.len() {
            let item = items.slot(index).resolved(context.as_dyn())?;
            item.each_thing_within(depth + 1, seen, context, visit)?;
        }
        Ok(())
    }

    pub fn things(&self, context: &mut dyn Context) -> Fallible<Vec<Value>> {
        let mut things = Vec::new();
        self.each_thing(context, &mut |_, thing| {
            things.push(thing.clone());
            Ok(())
        })?;
        Ok(things)
    }
}

impl From<Initial> for Value {
    #[inline]
    fn from(initial: Initial) -> Value {
        match initial {
            Initial::Null | Initial::Written(_) => Value::Null,
            Initial::Boolean(boolean) => Value::Boolean(boolean),
            Initial::Number(number) => Value::Number(number),
            Initial::Text(text) => Value::text(text),
            Initial::Color(color) => Value::Color(color),
            Initial::Origin => Value::Point(Point::ZERO),
            Initial::NoTime => Value::Time(Time::ZERO),
            Initial::Choice(choice) => Value::Choice(choice),
            Initial::Empty => Value::sequence(Vec::new()),
        }
    }
}

impl Value {
    /// Whatever works out a Number or a Point passes it through here, so that no script sees a NaN.
    #[inline]
    pub fn unless_nan(self) -> Fallible<Value> {
        match self {
            Value::Number(number) if number.is_nan() => Err(no_answer()),
            Value::Point(point) if point.is_nan() => Err(no_answer()),
            _ => Ok(self),
        }
    }
}

impl From<Option<Time>> for Value {
    fn from(time: Option<Time>) -> Value {
        time.map_or(Value::Null, Value::Time)
    }
}

pub fn check_item_count(count: usize) -> Fallible<()> {
    if count <= limits::SEQUENCE_ITEMS {
        return Ok(());
    }
    let limit = number::grouped(limits::SEQUENCE_ITEMS as u64);
    Err(Diagnostic::error(format!("this sequence is over the limit of {limit} items")))
}

pub fn check_text_length(bytes: usize) -> Fallible<()> {
    if bytes <= limits::STRING_BYTES {
        return Ok(());
    }
    Err(Diagnostic::error(format!(
        "this string is over the limit of {} MB",
        limits::STRING_BYTES >> 20
    )))
}

pub fn check_nesting(depth: usize) -> Fallible<()> {
    if depth <= limits::NESTING {
        return Ok(());
    }
    let message =
        format!("this contains itself, or its nesting is over the limit of {}", limits::NESTING);
    Err(Diagnostic::error(message))
}

#[cold]
pub fn no_answer() -> Diagnostic {
    Diagnostic::error("this has no answer that is a Number").caused_by(Cause::NoAnswer)
}

/// For a function that is drawn, which has a gap where it has no answer.
pub fn answer_or_null(result: Fallible<Value>) -> Fallible<Value> {
    result.or_else(
        |error| if error.cause == Some(Cause::NoAnswer) { Ok(Value::Null) } else { Err(error) },
    )
}

pub fn time_overflow() -> Diagnostic {
    Diagnostic::error("this Time overflows")
        .help("a Time is finite, and at most 207 years either way")
}
