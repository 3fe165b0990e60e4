//! The values that the text alone decides.

use super::{Analysis, Node};
use crate::base::diagnostic::Fallible;
use crate::catalog::{Signature, ValueType};
use crate::compile::globals;
use crate::interpreter::library::{self, Arguments, CATALOG};
use crate::syntax::ast::{Literal, Syntax, Unary};
use crate::value::{Code, Value};

impl Analysis {
    /// Of a literal, of a built-in name, or of a call such as `rgb(0, 9, 0)`.
    pub fn constant(&self, node: Node) -> Option<Value> {
        self.literal(node).or_else(|| self.folded(node)?.ok())
    }

    fn literal(&self, node: Node) -> Option<Value> {
        Some(match *self.syntax(node) {
            Syntax::Null => Value::Null,
            Syntax::Boolean(boolean) => Value::Boolean(boolean),
            Syntax::Literal(Literal::Number(number)) => Value::Number(number),
            Syntax::Literal(Literal::Time { time, frames: None }) => Value::Time(time),
            Syntax::Literal(Literal::Color(color)) => Value::Color(color),
            Syntax::Literal(Literal::Text(ref text, _)) => Value::text(text.as_str()),
            Syntax::Unary(Unary::Negate, operand)
                if let Syntax::Literal(Literal::Number(number)) =
                    self.syntax(node.with(operand)) =>
            {
                Value::Number(-number)
            }
            Syntax::Name(name, _) if self.declared_at(node).is_none() => {
                globals::value(&CATALOG, self.text(name), self.is_called(node))?
            }
            _ => return None,
        })
    }

    /// What a call gives, if its function needs no run and its arguments are literals.
    pub(super) fn folded(&self, call: Node) -> Option<Fallible<Value>> {
        let Syntax::Call(callee, ref arguments) = *self.syntax(call) else { return None };
        let builtin = library::builtin(self.built_in_function(call.with(callee))?);
        let values = arguments.iter().map(|argument| self.literal(call.with(*argument)));
        let values = &values.collect::<Option<Vec<Value>>>()?;
        builtin.fold(Arguments {
            receiver: &Value::Null,
            values,
            written: &[],
            span: self.span(call),
        })
    }

    fn built_in_function(&self, callee: Node) -> Option<u32> {
        let Value::Function(function) = self.literal(callee)? else { return None };
        if let Code::Library(index) = function.code { Some(index) } else { None }
    }

    /// Of the built-in function or method that `callee` names.
    pub(super) fn signature(&self, callee: Node, depth: usize) -> Option<&'static Signature> {
        let index = match *self.syntax(callee) {
            Syntax::Member(owner, name) if self.declared_at(callee).is_none() => {
                let owner = self.type_within(callee.with(owner), depth);
                if self.may_hide(&owner, self.text(name)) {
                    return None;
                }
                let some_class = || owner.classes().into_iter().map(ValueType::Object);
                let mut types = owner.value_type().into_iter().chain(some_class());
                types.find_map(|owner| CATALOG.method(owner, self.text(name)))
            }
            _ => self.built_in_function(callee),
        };
        index.map(|index| CATALOG.signature(index))
    }
}
