//! Checks values against declared types.

use std::sync::Arc;

use super::{Context, Store, Value};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::{number, suggestions};
use crate::catalog::{BaseType, Cardinality, ClassKind, Type, ValueType};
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
        // The library hands a glide on, whose ends have been checked.
        if self.opaque::<super::Glide>().is_some() {
            return Ok(self);
        }
        let Type { base, cardinality } = wanted;
        self.found().check_fit(wanted, what)?;
        let check_item = |item: &Value| item.found().check_item(wanted, what);
        Ok(match (cardinality, &self) {
            (Cardinality::Several, Value::Null) => Value::sequence(Vec::new()),
            (Cardinality::Several, Value::Sequence(_)) => {
                self.each_thing(context, &mut |_, thing| check_item(thing))?;
                self
            }
            (Cardinality::Several, _) => Value::sequence(vec![self]),
            (Cardinality::Sequence | Cardinality::OptionalSequence, Value::Sequence(items)) => {
                let items = items.values(context)?;
                items.iter().try_for_each(check_item)?;
                let has_fraction = |item: &Value| item.number().is_some_and(|n| n.fract() != 0.0);
                match base == BaseType::Integer && items.iter().any(has_fraction) {
                    true => Value::sequence(items.into_iter().map(Value::rounded).collect()),
                    false => self,
                }
            }
            _ if base == BaseType::Effects => {
                let several = Type { base: BaseType::Effect, cardinality: Cardinality::Several };
                self.each_thing(context, &mut |_, it| it.found().check_item(several, what))?;
                self
            }
            (_, Value::Sequence(_)) if base == BaseType::Words => {
                self.each_thing(context, &mut |_, thing| check_item(thing))?;
                self
            }
            (_, Value::Sequence(items)) if base == BaseType::Lines => {
                match items.values(context)?[..] {
                    [Value::Number(_), Value::Number(_)] => self,
                    _ => {
                        let error = Diagnostic::error(format!("{} must be {wanted}", what()));
                        return Err(error.help("lines 2 to 5 are `[2, 5]`; for lines that lie apart, animate the `opacity` of `lines`"));
                    }
                }
            }
            _ if base == BaseType::Integer => self.rounded(),
            _ if let Some(class) = base.wrapper_for(self.value_type()) => {
                let span = self.object().map(|shape| shape.span()).unwrap_or_default();
                let fields = class.attributes().zip([self]).collect();
                Value::Object(Store::object(class, span, fields))
            }
            _ => self,
        })
    }

    pub fn rounded(self) -> Value {
        self.number().map_or(self, |number| Value::Number(number.round()))
    }

    #[inline]
    pub fn is(&self, base: BaseType) -> bool {
        base.admits(self.value_type())
    }

    pub fn found(&self) -> Found<'_> {
        Found { of: self.value_type(), value: Some(self) }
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
    found.found().mismatch(what, wanted)
}

/// What stands where some type is wanted. Code that has not run may tell only the type.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub of: ValueType,
    pub value: Option<&'a Value>,
}

impl Found<'_> {
    /// Does not look into a sequence. `what` names the place in an error.
    #[inline]
    pub fn check_fit(self, wanted: Type, what: &dyn Fn() -> String) -> Fallible<()> {
        let base = wanted.base;
        let fits = match (wanted.cardinality, self.of) {
            (_, ValueType::Null) => wanted.admits_null(),
            (Cardinality::Several, of) => of == ValueType::Sequence || base.admits(of),
            (Cardinality::Sequence | Cardinality::OptionalSequence, of) => {
                of == ValueType::Sequence
            }
            (Cardinality::One | Cardinality::Optional, of) => {
                base.admits(of) || base.wrapper_for(of).is_some()
            }
        };
        match (base, self.value) {
            _ if !fits => Err(self.mismatch(&what(), wanted)),
            (BaseType::Outline, Some(Value::String(data))) => parse_outline(data).map(drop),
            _ => Ok(()),
        }
    }

    /// As one of the things in a sequence of the type `wanted`.
    #[inline]
    pub fn check_item(self, wanted: Type, what: &dyn Fn() -> String) -> Fallible<()> {
        if wanted.base.admits(self.of) {
            return Ok(());
        }
        let message = format!("{} must be {wanted}, but it holds {}", what(), self.of.described());
        Err(Diagnostic::error(message).maybe_help(self.advice(wanted.base)))
    }

    pub fn mismatch(self, what: &str, wanted: Type) -> Diagnostic {
        let described = self.of.described();
        let error = Diagnostic::error(format!("{what} must be {wanted}, not {described}"))
            .label(format!("this is {described}"));
        match (wanted.base, self.short_text()) {
            (BaseType::Choice(among), Some(text)) => {
                suggestions::suggest(error, text, among.iter().map(|choice| choice.name()))
            }
            (BaseType::Interpolator, Some(text)) => {
                let easings: Vec<String> = Easing::constants().map(|(name, _)| name).collect();
                let error = error.help("an easing has no quotes, as in `tween EASEBOTH`");
                suggestions::suggest(error, text, easings.iter().map(String::as_str))
            }
            _ => error.maybe_help(self.advice(wanted.base)),
        }
    }

    /// A String that may be a name in quotes.
    fn short_text(&self) -> Option<&str> {
        let Some(Value::String(text)) = self.value else { return None };
        (text.len() < 40).then_some(text)
    }

    fn advice(self, wanted: BaseType) -> Option<String> {
        use ValueType as V;
        let kind = self.of.class().map(|class| class.kind);
        Some(match (wanted, self.of) {
            (BaseType::Time, V::Number) => match self.value.and_then(Value::number) {
                Some(amount) => {
                    format!("give it a unit: `{0}s` or `{0}ms`", number::shortest(amount))
                }
                None => "give it a unit: multiply it by `1s` or `1ms`".into(),
            },
            (BaseType::Number | BaseType::Integer, V::Time) => {
                "`.seconds` gives a Time as a Number".into()
            }
            (BaseType::Color | BaseType::Paint | BaseType::Stop, V::String) => {
                match self.short_text() {
                    Some(text) => format!("a colour has no quotes: `{}`", text.to_lowercase()),
                    None => "`color(text)` reads a colour from a String".into(),
                }
            }
            (BaseType::Date, V::String) => {
                "`date(text)` reads a Date from a String, and `load` does so with `types: { day: Date }`".into()
            }
            (BaseType::String | BaseType::Words, V::Number | V::Time | V::Date | V::Boolean) => {
                "put it in a string: `\"{value}\"`".into()
            }
            (BaseType::Point | BaseType::PointOrGap, V::Sequence | V::Record | V::Number) => {
                "a Point is written `(x, y)`".into()
            }
            (BaseType::Boolean, V::Number) => "compare it with something, as in `n != 0`".into(),
            (BaseType::Interpolator, V::Function(_)) => {
                "an interpolator is `function(p) { … }` or `function(values, p) { … }`".into()
            }
            (BaseType::Interpolator, V::Time) => {
                "a length comes after `dur`, as in `x => 1 dur 2s`".into()
            }
            (BaseType::Function, V::Null) => {
                "give the function itself, as in `function() { … }`, and do not call it".into()
            }
            (BaseType::Function, _) if kind == Some(ClassKind::KeyValue) => {
                "`=>` animates; a function is written with `->`, as in `x -> x * 2`".into()
            }
            (BaseType::Class(class), V::Color) if class.is_shape() => {
                format!("give it a shape to draw: `{class} {{ fill: … }}`")
            }
            (BaseType::KeyFrame, _) if kind == Some(ClassKind::KeyValue) => {
                "put key values in a key frame: `at (1s) { … }`".into()
            }
            (_, V::Function(_)) => "to call a function, put `()` after it".into(),
            (_, V::Opaque(name)) => format!("`{name}` only has a meaning in a timeline"),
            _ if kind == Some(ClassKind::TweenedValue) => {
                "`tween` belongs in a key value, as in `x => 100 tween LINEAR`".into()
            }
            _ => return None,
        })
    }
}
