//! Checks values against declared types.

use std::sync::Arc;

use super::{Context, Store, Value};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::{number, suggestions};
use crate::catalog::{Attr, BaseType, Cardinality, Choice, Class, Type};
use crate::geometry::outline::Outline;
use crate::geometry::path_data;
use crate::motion::easing::Easing;

impl Value {
    /// This value as a place of type `wanted` stores it. `what` names the place in an error.
    #[inline]
    pub fn fitted(
        self,
        wanted: Type,
        what: &dyn Fn() -> String,
        context: &mut dyn Context,
    ) -> Fallible<Value> {
        match (&self, wanted.base, wanted.cardinality) {
            (Value::Number(_), BaseType::Number, Cardinality::One) => Ok(self),
            _ => self.fitted_slowly(wanted, what, context),
        }
    }

    fn fitted_slowly(
        self,
        wanted: Type,
        what: &dyn Fn() -> String,
        context: &mut dyn Context,
    ) -> Fallible<Value> {
        let Type { base, cardinality } = wanted;
        let wrong_item = |item: &Value| {
            let message = format!("{} must be {wanted}, but it holds {}", what(), item.described());
            Diagnostic::error(message).maybe_help(advice(base, item))
        };
        match (cardinality, &self) {
            (Cardinality::Optional | Cardinality::OptionalSequence, Value::Null) => Ok(self),
            (Cardinality::Several, Value::Null) => Ok(Value::sequence(Vec::new())),
            (Cardinality::Several, Value::Sequence(_)) => {
                self.each_thing(context, &mut |_, thing| match thing.is(base) {
                    true => Ok(()),
                    false => Err(wrong_item(thing)),
                })?;
                Ok(self)
            }
            (Cardinality::Several, _) if self.is(base) => Ok(Value::sequence(vec![self])),
            (Cardinality::Sequence | Cardinality::OptionalSequence, Value::Sequence(items)) => {
                let items = items.values(context)?;
                if let Some(wrong) = items.iter().find(|item| !item.is(base)) {
                    return Err(wrong_item(wrong));
                }
                let has_fraction = |item: &Value| item.number().is_some_and(|n| n.fract() != 0.0);
                if base == BaseType::Integer && items.iter().any(has_fraction) {
                    return Ok(Value::sequence(items.into_iter().map(Value::rounded).collect()));
                }
                Ok(self)
            }
            (Cardinality::One | Cardinality::Optional, _) if self.is(base) => match (base, &self) {
                (BaseType::Integer, _) => Ok(self.rounded()),
                (BaseType::Outline, Value::String(data)) => parse_outline(data).map(|_| self),
                _ => Ok(self),
            },
            (Cardinality::One | Cardinality::Optional, _)
                if base == BaseType::Class(Class::Clip) && self.is(BaseType::Shape) =>
            {
                let span = self.object().map(|shape| shape.span()).unwrap_or_default();
                Ok(Value::Object(Store::object(Class::Clip, span, vec![(Attr::Shape, self)])))
            }
            _ => Err(mismatch(&what(), wanted, &self)),
        }
    }

    pub fn rounded(self) -> Value {
        self.number().map_or(self, |number| Value::Number(number.round()))
    }

    pub fn is(&self, base: BaseType) -> bool {
        use Value as V;
        let class = self.class();
        match (base, self) {
            (BaseType::Any, _)
            | (
                BaseType::Number
                | BaseType::Integer
                | BaseType::Arrow
                | BaseType::Weight
                | BaseType::Scale,
                V::Number(_),
            )
            | (BaseType::Boolean | BaseType::Arrow, V::Boolean(_))
            | (BaseType::String | BaseType::Outline, V::String(_))
            | (BaseType::Time, V::Time(_))
            | (BaseType::Color | BaseType::Paint | BaseType::Stop, V::Color(_))
            | (BaseType::Point | BaseType::Scale, V::Point(_))
            | (BaseType::Record | BaseType::Stop, V::Record(_))
            | (BaseType::Function, V::Function(_) | V::Easing(_))
            | (BaseType::Pointer, V::Pointer(_))
            | (BaseType::Shape | BaseType::Outline, V::Outline(_))
            | (BaseType::Weight, V::Choice(Choice::Normal | Choice::Bold))
            | (BaseType::Interpolator, V::Easing(_)) => true,
            (BaseType::Interpolator, V::Function(function)) => {
                function.arity.0 <= 2 && function.arity.1 >= 1
            }
            (BaseType::Choice(among), V::Choice(choice)) => among.contains(choice),
            (BaseType::Paint, _) => {
                matches!(class, Some(Class::LinearGradient | Class::RadialGradient))
            }
            (BaseType::Effect, _) => matches!(class, Some(Class::Blur | Class::DropShadow)),
            (BaseType::Node, _) => class.is_some_and(Class::is_node),
            (BaseType::Shape | BaseType::Outline, _) => class.is_some_and(Class::is_shape),
            // A function that collected its key frames gives a Timeline, which serves for them.
            (BaseType::Class(Class::KeyFrame), _) => {
                matches!(class, Some(Class::KeyFrame | Class::Timeline))
            }
            (BaseType::Class(wanted), _) => class == Some(wanted),
            _ => false,
        }
    }

    /// The outline that path data, a shape or a morph stands for.
    pub fn outline(&self, context: &mut dyn Context) -> Fallible<Arc<Outline>> {
        match self {
            Value::Outline(outline) => Ok(outline.clone()),
            Value::String(data) => parse_outline(data),
            Value::Object(shape) if self.is(BaseType::Shape) => context.outline_of(shape),
            _ => Err(mismatch("this", BaseType::Shape.one(), self)),
        }
    }
}

fn parse_outline(data: &str) -> Fallible<Arc<Outline>> {
    path_data::parse(data).map(Arc::new).map_err(|problem| {
        Diagnostic::error(format!("this is not SVG path data: {problem}"))
            .help("path data looks like \"M0 0 L100 0 C120 0 120 40 100 40 Z\"")
    })
}

/// The error for `found` where `what` must be of type `wanted`.
pub fn mismatch(what: &str, wanted: Type, found: &Value) -> Diagnostic {
    let described = found.described();
    let error = Diagnostic::error(format!("{what} must be {wanted}, not {described}"))
        .label(format!("this is {described}"));
    match (wanted.base, found) {
        (BaseType::Choice(among), Value::String(text)) if text.len() < 40 => {
            suggestions::suggest(error, text, among.iter().map(|choice| choice.name()))
        }
        (BaseType::Interpolator, Value::String(text)) if text.len() < 40 => {
            let easings: Vec<String> = Easing::constants().map(|(name, _)| name).collect();
            let error = error.help("an easing has no quotes, as in `tween EASEBOTH`");
            suggestions::suggest(error, text, easings.iter().map(String::as_str))
        }
        _ => error.maybe_help(advice(wanted.base, found)),
    }
}

fn advice(wanted: BaseType, found: &Value) -> Option<String> {
    Some(match (wanted, found) {
        (BaseType::Time, Value::Number(amount)) => {
            let amount = number::shortest(*amount);
            format!("give it a unit: `{amount}s` or `{amount}ms`")
        }
        (BaseType::Number | BaseType::Integer, Value::Time(_)) => {
            "`.seconds` gives a Time as a Number".into()
        }
        (BaseType::Color | BaseType::Paint | BaseType::Stop, Value::String(text))
            if text.len() < 40 =>
        {
            format!("a colour has no quotes: `{}`", text.to_lowercase())
        }
        (BaseType::String, Value::Number(_) | Value::Time(_) | Value::Boolean(_)) => {
            "put it in a string: `\"{value}\"`".into()
        }
        (BaseType::Point, Value::Sequence(_) | Value::Record(_) | Value::Number(_)) => {
            "a Point is written `(x, y)`".into()
        }
        (BaseType::Boolean, Value::Number(_)) => "compare it with something, as in `n != 0`".into(),
        (BaseType::Interpolator, Value::Function(_)) => {
            "an interpolator is `function(p) { … }` or `function(values, p) { … }`".into()
        }
        (BaseType::Interpolator, Value::Time(_)) => {
            "a length comes after `dur`, as in `x => 1 dur 2s`".into()
        }
        (BaseType::Function, Value::Null) => {
            "give the function itself, as in `function() { … }`, and do not call it".into()
        }
        (BaseType::Class(Class::KeyFrame), _)
            if found.class() == Some(Class::InterpolatedLValue) =>
        {
            "put key values in a key frame: `at (1s) { … }`".into()
        }
        (_, Value::Function(_)) => "to call a function, put `()` after it".into(),
        (_, Value::Opaque(opaque)) => {
            format!("`{}` only has a meaning in a timeline", opaque.name())
        }
        _ if found.class() == Some(Class::InterpolatedValue) => {
            "`tween` belongs in a key value, as in `x => 100 tween LINEAR`".into()
        }
        _ => return None,
    })
}
