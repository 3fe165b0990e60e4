//! A call of a built-in: its arguments, held to its signature.

use std::rc::Rc;

use kurbo::Point;

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::Span;
use crate::base::time::Time;
use crate::catalog::{BaseType, Signature};
use crate::compile::code::Expr;
use crate::value::{Store, Value, mismatch};

pub struct Arguments<'a> {
    pub receiver: &'a Value,
    pub values: &'a [Value],
    /// Empty when the library itself is the caller.
    pub written: &'a [Expr],
    pub span: Span,
}

pub struct Call<'a> {
    pub signature: &'a Signature,
    pub arguments: Arguments<'a>,
}

impl<'a> Call<'a> {
    #[inline]
    pub fn checked(signature: &'a Signature, arguments: Arguments<'a>) -> Fallible<Call<'a>> {
        signature.check_count(arguments.values.len())?;
        let is_wrong = |(index, value): (usize, &Value)| {
            signature.parameter(index).is_some_and(|it| !it.admits(value.value_type()))
        };
        let wrong = arguments.values.iter().enumerate().position(is_wrong);
        let call = Call { signature, arguments };
        wrong.map_or(Ok(()), |index| Err(call.wrong(index))).map(|()| call)
    }

    pub fn count(&self) -> usize {
        self.arguments.values.len()
    }

    pub fn span(&self) -> Span {
        self.arguments.span
    }

    pub fn receiver(&self) -> &Value {
        self.arguments.receiver
    }

    pub fn value(&self, index: usize) -> &Value {
        self.arguments.values.get(index).unwrap_or(&Value::Null)
    }

    /// An error about one argument. `problem` follows its name.
    pub fn error(&self, index: usize, problem: &str) -> Diagnostic {
        self.placed(
            index,
            Diagnostic::error(format!("{} {problem}", self.signature.argument_name(index))),
        )
    }

    pub fn placed(&self, index: usize, error: Diagnostic) -> Diagnostic {
        match self.arguments.written.get(index) {
            Some(written) => error.at(written.span),
            None => error,
        }
    }

    #[cold]
    pub fn wrong(&self, index: usize) -> Diagnostic {
        self.unlike(index, BaseType::Any)
    }

    /// `needed` is what this call needs, where its parameter takes anything.
    #[cold]
    fn unlike(&self, index: usize, needed: BaseType) -> Diagnostic {
        let declared = self.signature.parameter(index).map(|it| it.of);
        let wanted = declared
            .filter(|of| of.base != BaseType::Any || needed == BaseType::Any)
            .unwrap_or(needed.one());
        self.placed(
            index,
            mismatch(&self.signature.argument_name(index), wanted, self.value(index)),
        )
    }

    pub fn number(&self, index: usize) -> Fallible<f64> {
        self.value(index).number().ok_or_else(|| self.unlike(index, BaseType::Number))
    }

    pub fn number_or(&self, index: usize, default: f64) -> Fallible<f64> {
        if index < self.count() { self.number(index) } else { Ok(default) }
    }

    pub fn time(&self, index: usize) -> Fallible<Time> {
        if let Value::Time(time) = self.value(index) { Ok(*time) } else { Err(self.wrong(index)) }
    }

    pub fn point(&self, index: usize) -> Fallible<Point> {
        self.value(index).point().ok_or_else(|| self.wrong(index))
    }

    pub fn text(&self, index: usize) -> Fallible<&str> {
        if let Value::String(text) = self.value(index) {
            Ok(text)
        } else {
            Err(self.unlike(index, BaseType::String))
        }
    }

    pub fn sequence(&self, index: usize) -> Fallible<&Rc<Store>> {
        match self.value(index) {
            Value::Sequence(items) => Ok(items),
            _ => Err(self.wrong(index)),
        }
    }

    pub fn node(&self, index: usize) -> Fallible<&Rc<Store>> {
        self.value(index).object().ok_or_else(|| self.wrong(index))
    }

    /// The object that a method is called on.
    pub fn object(&self) -> Fallible<&Rc<Store>> {
        self.receiver().object().ok_or_else(|| Diagnostic::error("this method needs an object"))
    }

    /// `from` and `to` as indexes into something of this length. Negative ones count from the end.
    pub fn slice(&self, length: usize) -> Fallible<std::ops::Range<usize>> {
        let index = |at: f64| (if at < 0.0 { length as f64 + at } else { at } as usize).min(length);
        let from = index(self.number(0)?);
        let to = index(self.number_or(1, f64::INFINITY)?);
        Ok(from..to.max(from))
    }
}
