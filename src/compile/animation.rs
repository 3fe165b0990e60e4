//! Key values, key frames, triggers and the blocks that arrange them.

use super::Compiler;
use super::statements::Purpose;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::catalog::BaseType;
use crate::compile::code::{Arrangement, Expr, KeyFrame, Kind};
use crate::syntax::ast::{self, Literal, NodeId, Syntax};
use crate::value::Value;

impl Compiler<'_> {
    pub(super) fn animation(&mut self, syntax: &Syntax, span: Span) -> Kind {
        match *syntax {
            Syntax::Tween(value, curve) => {
                let value = self.expression(value);
                let curve = self.unwatched(curve);
                self.check_constant(&curve, BaseType::Interpolator.one(), "what follows `tween`");
                Kind::Tween(Box::new([value, curve]))
            }
            Syntax::Key(target, value) => self.key(target, value),
            Syntax::Dur(keys, length) => {
                Kind::Dur(Box::new([self.expression(keys), self.time(length, "`dur`")]))
            }
            Syntax::KeyFrame { .. } => self.key_frame(syntax, false),
            Syntax::Trigger(body) => {
                self.begin_function();
                let body = self.statement(body, Purpose::COLLECTED);
                Kind::Trigger(self.finish_function(None, span, Vec::new(), None, body))
            }
            Syntax::Arrange(arrangement, body) => {
                let arrangement = match arrangement {
                    ast::Arrangement::Sequence => Arrangement::Sequence,
                    ast::Arrangement::Parallel => Arrangement::Parallel,
                    ast::Arrangement::Meanwhile => Arrangement::Meanwhile,
                    ast::Arrangement::Stagger(gap) => {
                        Arrangement::Stagger(Box::new(self.time(gap, "`stagger`'s gap")))
                    }
                };
                Kind::Arrange(arrangement, Box::new(self.collecting_body(body)))
            }
            _ => Kind::Constant(Value::Null),
        }
    }

    fn time(&mut self, node: NodeId, what: &str) -> Expr {
        let time = self.unwatched(node);
        self.check_constant(&time, BaseType::Time.one(), what);
        time
    }

    /// An expression that is not part of a key's value, even if it stands in one.
    pub(super) fn unwatched(&mut self, node: NodeId) -> Expr {
        self.watching(false, node)
    }

    fn watching(&mut self, in_key_value: bool, node: NodeId) -> Expr {
        let before = std::mem::replace(&mut self.function_scope().in_key_value, in_key_value);
        let expression = self.expression(node);
        self.function_scope().in_key_value = before;
        expression
    }

    fn key(&mut self, target: NodeId, value: NodeId) -> Kind {
        let text = self.text.clone();
        let binding = self.binding_named_by(target);
        if let Syntax::Name(name, _) = text.tree[target].syntax
            && let (None, Some(class)) = (&binding, self.program.catalog.class(text.at(name)))
        {
            return Kind::OfClass(class, Box::new(self.expression(value)));
        }
        let mut plain = value;
        while let Syntax::Tween(inner, _) = text.tree[plain].syntax {
            plain = inner;
        }
        let target = match text.tree[plain].syntax {
            Syntax::Literal(_) | Syntax::Boolean(_) | Syntax::Point(..) => {
                self.place(target, "animate")
            }
            _ => self.unwatched(target),
        };
        let is_whole = target.is_place() && binding.is_none_or(|binding| !binding.is_constant);
        Kind::Key(Box::new([target, self.watching(true, value)]), is_whole)
    }

    pub(super) fn key_frame(&mut self, syntax: &Syntax, is_collected: bool) -> Kind {
        let &Syntax::KeyFrame { after, time, label, body } = syntax else {
            return Kind::Constant(Value::Null);
        };
        let time = self.time(time, "a key frame's time");
        let label =
            label.map(|label| {
                if after && !is_collected {
                    let error = Diagnostic::error(
                        "this `after` cannot have a label: its time is not known yet",
                    )
                    .at(label);
                    self.errors.push(error.help(
                        "use `at`, or write the key frames as statements of a `sequence { … }`",
                    ));
                }
                if !self.is_declared_at(label)
                    && self.errors.iter().all(|error| error.span != Some(label))
                {
                    self.declare(label, true, None);
                }
                (self.text.at(label).into(), self.make_ready(label).0)
            });
        Kind::KeyFrame(Box::new(KeyFrame { after, time, label, body: self.collecting_body(body) }))
    }

    fn collecting_body(&mut self, body: NodeId) -> Expr {
        let scope = self.function_scope();
        let outer = (scope.in_loop, scope.can_return, scope.in_key_value);
        scope.in_loop = false;
        scope.can_return = false;
        scope.in_key_value = false;
        let body = self.statement(body, Purpose::COLLECTED);
        let scope = self.function_scope();
        (scope.in_loop, scope.can_return, scope.in_key_value) = outer;
        body
    }

    pub(super) fn include(&mut self, included: &[NodeId]) -> Kind {
        for &node in included {
            if let Syntax::Literal(Literal::Text(path, _)) = &self.text.tree[node].syntax {
                let error =
                    Diagnostic::error("`include` takes Timelines, not a file").at(self.span(node));
                self.errors
                    .push(error.help(format!("to use another file, write `import \"{path}\"`")));
            }
        }
        Kind::Include(included.iter().map(|&node| self.expression(node)).collect())
    }
}
