//! Blocks, declarations, control flow and functions.

use super::{Compiler, Meaning, Unit};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Span;
use crate::catalog::{Cardinality, Type};
use crate::compile::code::{Declaration, Deep, Expr, For, Giving, Kind, Variable};
use crate::syntax::ast::{self, Binary, NodeId, Syntax};
use crate::value::Value;

/// What becomes of what a statement gives.
#[derive(Clone, Copy, PartialEq)]
pub struct Purpose {
    pub giving: Giving,
    pub keeps_value: bool,
}

impl Purpose {
    pub const COLLECTED: Purpose = Purpose { giving: Giving::Collect, keeps_value: false };
    pub const VALUE: Purpose = Purpose { giving: Giving::Drop, keeps_value: true };
    const RESULT: Purpose = Purpose { giving: Giving::CollectLast, keeps_value: true };
    const SHOWN: Purpose = Purpose { giving: Giving::Collect, keeps_value: true };

    /// For the statements before the last.
    fn without_value(self) -> Purpose {
        if self.giving == Giving::Drop {
            Purpose { keeps_value: false, ..self }
        } else {
            Purpose::COLLECTED
        }
    }
}

impl Compiler<'_> {
    pub(super) fn top_level(&mut self, nodes: &[NodeId]) -> Expr {
        self.import_all(nodes);
        self.declare_classes(nodes);
        let statements = self.statements(nodes, Purpose::COLLECTED);
        if self.unit == Unit::Script {
            self.check_overrides();
            self.check_cells();
        }
        Expr { kind: Kind::Block(Box::new([]), statements), span: self.text.whole() }
    }

    fn statements(&mut self, nodes: &[NodeId], last_purpose: Purpose) -> Vec<Expr> {
        let text = self.text.clone();
        nodes.iter().for_each(|&node| self.declare_ahead(&text.tree[node].syntax));
        let mut hoisted = Vec::new();
        let mut rest = Vec::new();
        for (index, &node) in nodes.iter().enumerate() {
            let syntax = &text.tree[node].syntax;
            let span = text.tree[node].span;
            if matches!(syntax, Syntax::Return(None)) && index + 1 < nodes.len() {
                let warning = Diagnostic::warning(
                    "this `return` gives nothing, and what follows it never runs",
                );
                let warning =
                    warning.at(span).help("a value must start on the same line as `return`");
                self.program.warnings.push(warning);
            }
            match syntax {
                Syntax::Function(function) if let Some(name) = function.name => {
                    let (variable, _) = self.make_ready(name);
                    let value =
                        Some(Expr { kind: Kind::Function(self.function(function, span)), span });
                    let declaration =
                        Declaration { variable, name, declared: None, value, cell: None };
                    hoisted.push(Expr { kind: Kind::Declare(Box::new(declaration)), span });
                }
                // A Stage shows in its window, and would print as the whole scene.
                Syntax::Object(class, _)
                    if self.is_top_level() && self.program.catalog.is_stage(text.at(*class)) =>
                {
                    rest.push(self.statement(node, Purpose::COLLECTED))
                }
                _ if self.unit == Unit::Entry && self.is_top_level() => {
                    let only_prints = matches!(syntax, Syntax::Name(..) | Syntax::Member(..));
                    let shown = self
                        .statement(node, if only_prints { Purpose::VALUE } else { Purpose::SHOWN });
                    rest.push(Expr { kind: Kind::Echo(Box::new(shown)), span });
                }
                _ if index + 1 == nodes.len() => rest.push(self.statement(node, last_purpose)),
                _ => rest.push(self.statement(node, last_purpose.without_value())),
            }
        }
        hoisted.extend(rest);
        hoisted
    }

    fn declare_ahead(&mut self, statement: &Syntax) {
        match statement {
            Syntax::Variable(variable) => {
                let declared = self.declared_type(variable.declared);
                self.declare(variable.name, variable.constant, declared);
            }
            Syntax::Function(function) if let Some(name) = function.name => {
                self.declare(name, true, None);
                self.make_ready(name);
            }
            Syntax::KeyFrame { label: Some(label), .. } | Syntax::Scene { name: label, .. } => {
                self.declare(*label, true, None)
            }
            _ => {}
        }
    }

    pub(super) fn statement(&mut self, node: NodeId, purpose: Purpose) -> Expr {
        self.nested(node, |this, syntax, span| match syntax {
            Syntax::Block(nodes) => {
                let (slots, statements) = this.in_block(|this| this.statements(nodes, purpose));
                match <[Expr; 1]>::try_from(statements) {
                    Ok([only])
                        if slots.is_empty()
                            && matches!(only.kind, Kind::If(..) | Kind::Simple(_)) =>
                    {
                        only.kind
                    }
                    Ok(only) => Kind::Block(slots, only.into()),
                    Err(statements) => Kind::Block(slots, statements),
                }
            }
            Syntax::If(branches, otherwise) => {
                let branches = branches
                    .iter()
                    .map(|&(test, body)| (this.expression(test), this.statement(body, purpose)));
                Kind::If(
                    branches.collect(),
                    otherwise.map(|body| Box::new(this.statement(body, purpose))),
                )
            }
            &Syntax::For { name, over, filter, body } => {
                this.for_loop(name, over, filter, body, purpose)
            }
            &Syntax::While(test, body) => Kind::While(Box::new([
                this.expression(test),
                this.loop_body(body, purpose.without_value()),
            ])),
            Syntax::Variable(variable) => this.variable(variable),
            &Syntax::Assign(target, operator, value) => this.assignment(target, operator, value),
            &Syntax::Insert { value, into } => {
                let value = this.expression(value);
                Kind::Insert(Box::new([this.as_item_of(into, value), this.expression(into)]))
            }
            &Syntax::Delete(element) => match this.text.tree[element].syntax {
                Syntax::Index(sequence, index) => Kind::Delete(this.pair(sequence, index)),
                _ => this.fail(
                    Diagnostic::error("`delete` takes an element, as in `delete xs[i]`").at(span),
                ),
            },
            Syntax::Return(value) if this.function_scope().can_return => {
                let nothing = Expr { kind: Kind::Constant(Value::Null), span };
                Kind::Return(Box::new(value.map_or(nothing, |value| this.expression(value))))
            }
            Syntax::Break if this.function_scope().in_loop => Kind::Break,
            Syntax::Continue if this.function_scope().in_loop => Kind::Continue,
            Syntax::Return(_) => this.stray("return", "a function", span),
            Syntax::Break => this.stray("break", "a loop", span),
            Syntax::Continue => this.stray("continue", "a loop", span),
            Syntax::Import { .. } => match this.imports.get(&span.start) {
                Some(&module) => Kind::Import(module),
                None if this.is_top_level() => Kind::Constant(Value::Null),
                None => this.fail(
                    Diagnostic::error("`import` belongs at the top level of a file").at(span),
                ),
            },
            Syntax::Class(class) => this.class_body(class, span),
            &Syntax::Scene { name, transition, body } => this.scene(name, transition, body),
            Syntax::Function(function) if function.is_short && !purpose.keeps_value => {
                let error = Diagnostic::error("this function is never used").at(span);
                this.fail(error.help("`->` makes a function; to animate, write `=>`"))
            }
            Syntax::Include(included) => this.include(included),
            Syntax::KeyFrame { .. } if purpose.giving != Giving::Drop => Kind::Give(
                purpose.giving,
                Box::new(Expr { kind: this.key_frame(syntax, true), span }),
            ),
            // No operator gives anything that could be collected.
            Syntax::Binary(..) => this.value(syntax, span),
            _ if purpose == Purpose::VALUE => this.value(syntax, span),
            _ => {
                Kind::Give(purpose.giving, Box::new(Expr { kind: this.value(syntax, span), span }))
            }
        })
    }

    /// Compiles one node, marking where the tree has grown deep.
    pub(super) fn nested(
        &mut self,
        node: NodeId,
        compile: impl FnOnce(&mut Self, &Syntax, Span) -> Kind,
    ) -> Expr {
        let text = self.text.clone();
        let ast::Node { syntax, span } = &text.tree[node];
        self.depth += 1;
        let expr = Expr { kind: limits::with_stack(|| compile(self, syntax, *span)), span: *span };
        self.depth -= 1;
        if self.depth % 32 != 31 {
            return expr;
        }
        Expr { kind: Kind::Deep(Deep(Some(Box::new(expr)))), span: *span }
    }

    fn stray(&mut self, keyword: &str, home: &str, span: Span) -> Kind {
        let error = Diagnostic::error(format!("`{keyword}` must be inside {home}")).at(span);
        self.fail(error.help("it cannot leave a key frame, a trigger or a `sequence` either"))
    }

    fn for_loop(
        &mut self,
        name: Span,
        over: NodeId,
        filter: Option<NodeId>,
        body: NodeId,
        purpose: Purpose,
    ) -> Kind {
        let over = self.expression(over);
        let (_, compiled) = self.in_block(|this| {
            this.declare(name, false, None);
            this.make_ready(name);
            let slot = this.new_slot() - 1;
            // No script can spell this name, so only `indexof` finds it.
            this.name_slot(format!("indexof {}", this.text.at(name)), slot + 1, name);
            let filter = filter.map(|filter| this.expression(filter));
            let body = this.loop_body(body, purpose);
            For {
                slot,
                over,
                filter,
                body,
                keeps_values: purpose.keeps_value,
                collects: purpose.giving != Giving::Drop,
            }
        });
        Kind::For(Box::new(compiled))
    }

    fn loop_body(&mut self, body: NodeId, purpose: Purpose) -> Expr {
        let was_in_loop = std::mem::replace(&mut self.function_scope().in_loop, true);
        let body = self.statement(body, purpose);
        self.function_scope().in_loop = was_in_loop;
        body
    }

    fn variable(&mut self, written: &ast::Variable) -> Kind {
        let name = written.name;
        let value =
            self.overriding(written).or_else(|| written.value.map(|value| self.bindable(value)));
        let (variable, declared) = self.make_ready(name);
        self.check_initial(written, value.as_ref(), declared);
        let cell = self.cell_for(written);
        Kind::Declare(Box::new(Declaration { variable, name, declared, value, cell }))
    }

    pub(super) fn check_initial(
        &mut self,
        written: &ast::Variable,
        value: Option<&Expr>,
        declared: Option<Type>,
    ) {
        match (value, declared) {
            (None, _) if written.constant => {
                let error = Diagnostic::error("a `def` needs a value").at(written.name);
                self.errors.push(error.help("write `def name = value`"));
            }
            (Some(value), Some(declared)) => {
                self.check_constant(value, declared, &format!("`{}`", self.text.at(written.name)))
            }
            _ => {}
        }
    }

    fn assignment(&mut self, target: NodeId, operator: Option<Binary>, value: NodeId) -> Kind {
        let place = self.place(target, "assign to");
        let text = self.text.clone();
        let written = value;
        let mut value =
            if operator.is_none() { self.bindable(value) } else { self.expression(value) };
        if let (Kind::Bind(_, link), &Syntax::Bind(source)) =
            (&mut value.kind, &text.tree[written].syntax)
            && matches!(text.tree[target].syntax, Syntax::Member(_, name) if self.program.catalog.is_play_position(text.at(name)))
        {
            *link = self.plain_target(source);
        }
        self.program.usage.binds_items |= matches!(value.kind, Kind::Bind(..))
            && matches!(place.bare().kind, Kind::Index(_) | Kind::Dereference(_));
        if let (&Syntax::Index(sequence, _), None) = (&self.text.tree[target].syntax, operator) {
            value = self.as_item_of(sequence, value);
        }
        Kind::Assign(Box::new([place, value]), operator)
    }

    /// `value`, checked against the declared type of the variable that `sequence` names.
    fn as_item_of(&mut self, sequence: NodeId, value: Expr) -> Expr {
        match self.binding_named_by(sequence).and_then(|binding| binding.declared) {
            Some(Type {
                base,
                cardinality: Cardinality::Sequence | Cardinality::OptionalSequence,
            }) => Expr { span: value.span, kind: Kind::Item(base.one(), Box::new(value)) },
            _ => value,
        }
    }

    /// Something that can be changed. `action` is such as "assign to".
    pub(super) fn place(&mut self, node: NodeId, action: &str) -> Expr {
        let known = self.errors.len();
        let place = self.unwatched(node);
        let text = self.text.clone();
        let span = place.span;
        let error = |why: &str| Diagnostic::error(format!("cannot {action} {why}")).at(span);
        let name = text.at(span);
        match (self.binding_named_by(node), &text.tree[node].syntax) {
            _ if self.errors.len() > known => {}
            (Some(binding), _) if binding.is_constant => {
                let error = error(&format!("`{name}`: it is a constant"))
                    .related(binding.span, "declared here");
                self.errors.push(error.help("declare it with `var` to let it change"));
            }
            (None, Syntax::Name(..)) if self.class.is_some() && name == "this" => {
                self.errors.push(error("`this`"))
            }
            (None, Syntax::Name(..)) => {
                let error = error(&format!("`{name}`: it is built in"));
                self.errors
                    .push(error.help(format!("`var {name} = …` declares a variable of your own")));
            }
            _ if place.is_place() => {}
            _ => self.errors.push(
                error("this").label("not a variable, attribute, field, element or `*pointer`"),
            ),
        }
        place
    }

    /// The script's own variable that `node` names, maybe through a namespace.
    pub(super) fn binding_named_by(&mut self, node: NodeId) -> Option<super::Binding> {
        let text = self.text.clone();
        match text.tree[node].syntax {
            Syntax::Name(name, _) => self.look_up(text.at(name)),
            Syntax::Member(owner, name) if let Syntax::Name(owner, _) = text.tree[owner].syntax => {
                let Meaning::Namespace(names) = self.look_up(text.at(owner))?.meaning else {
                    return None;
                };
                names.get(text.at(name)).cloned()
            }
            _ => None,
        }
    }

    pub(super) fn function(&mut self, function: &ast::Function, span: Span) -> u32 {
        self.begin_function();
        for parameter in &function.parameters {
            let declared = self.declared_type(parameter.declared);
            self.declare(parameter.name, false, declared);
        }
        let parameter = |written: &ast::Variable| {
            let value = written.value.map(|default| self.expression(default));
            let (variable, declared): (Variable, _) = self.make_ready(written.name);
            Declaration { variable, name: written.name, declared, value, cell: None }
        };
        let parameters = function.parameters.iter().map(parameter).collect();
        let result = self.declared_type(function.result);
        let body = self.statement(function.body, Purpose::RESULT);
        let name = function.name.map(|name| self.text.at(name).into());
        self.finish_function(name, function.name.unwrap_or(span), parameters, result, body)
    }
}
