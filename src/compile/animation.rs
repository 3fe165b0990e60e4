//! Key values, key frames, triggers and the blocks that arrange them.

use super::Compiler;
use super::scope::Reads;
use super::statements::Purpose;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::catalog::BaseType;
use crate::compile::code::{Arrangement, Expr, KeyFrame, Kind, Scene};
use crate::syntax::MOST_ERRORS;
use crate::syntax::ast::{self, Literal, NodeId, Syntax};
use crate::value::Value;

impl Compiler<'_> {
    pub(super) fn animation(&mut self, syntax: &Syntax, span: Span) -> Kind {
        match *syntax {
            Syntax::Tween(value, curve) => {
                Kind::Tween(Box::new([self.expression(value), self.curve(curve)]))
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

    fn curve(&mut self, node: NodeId) -> Expr {
        let curve = self.unwatched(node);
        self.check_constant(&curve, BaseType::Interpolator.one(), "what follows `tween`");
        curve
    }

    /// `bind value tween curve dur length`, unless the value is plainly key values.
    pub(super) fn eased_bind(&mut self, bound: NodeId, span: Span) -> Option<Kind> {
        let tree = &self.text.clone().tree;
        let Syntax::Dur(timed, length) = tree[bound].syntax else { return None };
        if tree.contains(timed, |syntax| matches!(syntax, Syntax::Key(..))) {
            return None;
        }
        let (value, curve) = match tree[timed].syntax {
            Syntax::Tween(value, curve) => (value, Some(curve)),
            _ => (timed, None),
        };
        let goal = self.pure_function(span, |this| this.expression(value));
        let pace = self.pure_function(span, |this| {
            let mut parts = vec![this.time(length, "`dur`")];
            parts.extend(curve.map(|curve| this.curve(curve)));
            Expr { kind: Kind::Sequence(parts), span }
        });
        Some(Kind::EasedBind(goal, pace))
    }

    pub(super) fn scene(&mut self, name: Span, transition: Option<NodeId>, body: NodeId) -> Kind {
        if !self.is_top_level() || self.unit.is_expression() {
            let error = Diagnostic::error("a `scene` belongs at the top level of a file").at(name);
            return self.fail(error.help("`sequence { … }` groups statements anywhere"));
        }
        let transition = transition.map(|transition| self.unwatched(transition));
        if let Some(transition) = &transition {
            self.check_constant(transition, BaseType::Function.one(), "a transition");
        }
        let label = self.make_ready(name).0;
        let body = self.collecting_body(body);
        Kind::Scene(Box::new(Scene { name: self.text.at(name).into(), label, transition, body }))
    }

    fn time(&mut self, node: NodeId, what: &str) -> Expr {
        let time = self.unwatched(node);
        self.check_constant(&time, BaseType::Time.one(), what);
        time
    }

    /// An expression that is not part of a key's value, even if it stands in one.
    pub(super) fn unwatched(&mut self, node: NodeId) -> Expr {
        self.reading(Reads::Plain, node)
    }

    pub(super) fn reading(&mut self, reads: Reads, node: NodeId) -> Expr {
        let before = std::mem::replace(&mut self.function_scope().reads, reads);
        let expression = self.expression(node);
        self.function_scope().reads = before;
        expression
    }

    fn key(&mut self, target: NodeId, value: NodeId) -> Kind {
        let text = self.text.clone();
        let binding = self.binding_named_by(target);
        let built_in = || self.program.catalog.class(text.at(text.tree[target].span));
        let class = match binding.as_ref().map(|binding| &binding.meaning) {
            Some(super::Meaning::Class(_)) => self.own_class(text.tree[target].span),
            Some(_) => None,
            None => built_in(),
        };
        if let Some(class) = class {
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
        Kind::Key(Box::new([target, self.reading(Reads::Watched, value)]), is_whole)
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
                    && self.errors.iter().take(MOST_ERRORS).all(|error| error.span != Some(label))
                {
                    self.declare(label, true, None);
                }
                (self.text.at(label).into(), self.make_ready(label).0)
            });
        Kind::KeyFrame(Box::new(KeyFrame { after, time, label, body: self.collecting_body(body) }))
    }

    fn collecting_body(&mut self, body: NodeId) -> Expr {
        let scope = self.function_scope();
        let outer = (scope.in_loop, scope.can_return, std::mem::take(&mut scope.reads));
        scope.in_loop = false;
        scope.can_return = false;
        let body = self.statement(body, Purpose::COLLECTED);
        let scope = self.function_scope();
        (scope.in_loop, scope.can_return, scope.reads) = outer;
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
