//! Errors that are certain if their code ever runs.

use super::{Analysis, DeclarationKind, Inferred, Node};
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::source::Span;
use crate::base::{limits, suggestions};
use crate::catalog::signature::{Label, match_arguments, wrong_count};
use crate::catalog::{Access, Attr, BaseType, Cardinality, ClassKind, Type, ValueType};
use crate::interpreter::library::CATALOG;
use crate::syntax::ast::{NodeId, Syntax, Unary};
use crate::value::Found;

impl Analysis {
    pub fn mistakes(&self) -> Vec<Diagnostic> {
        let nodes = self.nodes.iter().filter(|node| !self.is_standard(self.span(**node).file));
        let mut found: Vec<Diagnostic> =
            nodes.filter_map(|node| self.check(*node).err()).take(200).collect();
        found.sort_by_key(|error| error.span);
        found.dedup_by_key(|error| error.span);
        found
    }

    fn check(&self, node: Node) -> Fallible<()> {
        let condition =
            |test| self.check_fit(node.with(test), BaseType::Boolean.one(), "a condition");
        match *self.syntax(node) {
            Syntax::Member(owner, name)
                if self.declared_at(node).is_none() && !self.is_called(node) =>
            {
                self.check_member(&self.type_of(node.with(owner)), self.text(name), false).at(name)
            }
            Syntax::Call(callee, ref arguments) => {
                self.check_call(node, node.with(callee), arguments)
            }
            Syntax::Object(..) | Syntax::Default(_) => {
                self.fields(node).iter().try_for_each(|field| {
                    let attribute =
                        self.owner_of_fields(node).class().and_then(|it| it.attribute(&field.name));
                    attribute.map_or(Ok(()), |it| {
                        self.check_fit(node.with(field.value), it.of, &format!("`{}`", field.name))
                    })
                })
            }
            Syntax::Variable(ref variable) => {
                match (self.annotation(variable.declared), variable.value) {
                    (Some(declared), Some(value)) => self.check_fit(
                        node.with(value),
                        declared,
                        &format!("`{}`", self.text(variable.name)),
                    ),
                    _ => Ok(()),
                }
            }
            Syntax::Assign(target, operator, value) => {
                self.check_change(node.with(target), operator.is_none().then(|| node.with(value)))
            }
            Syntax::Key(target, goal) => {
                let target = node.with(target);
                let goal = self.untweened(node.with(goal));
                match self.syntax(goal) {
                    Syntax::Record(_) => self.check_goals(&self.type_of(target), goal),
                    _ => self.check_change(target, Some(goal)),
                }
            }
            Syntax::Dur(_, time) => self.check_fit(node.with(time), BaseType::Time.one(), "`dur`"),
            Syntax::KeyFrame { time, .. } => {
                self.check_fit(node.with(time), BaseType::Time.one(), "a key frame's time")
            }
            Syntax::If(ref branches, _) => {
                branches.iter().try_for_each(|(test, _)| condition(*test))
            }
            Syntax::While(test, _) | Syntax::For { filter: Some(test), .. } => condition(test),
            Syntax::Unary(Unary::Not, test) => {
                self.check_fit(node.with(test), BaseType::Boolean.one(), "what follows `not`")
            }
            _ => Ok(()),
        }
    }

    pub(super) fn is_called(&self, node: Node) -> bool {
        self.parent(node).is_some_and(
            |parent| matches!(*self.syntax(parent), Syntax::Call(callee, _) if callee == node.id),
        )
    }

    fn check_fit(&self, node: Node, wanted: Type, what: &str) -> Fallible<()> {
        let node = if let Syntax::Argument(_, value) = *self.syntax(node) {
            node.with(value)
        } else {
            node
        };
        let inferred = self.type_of(node);
        let may_be_null = |inferred: &Inferred| matches!(inferred, Inferred::OrNull(_));
        // In a key, a record and a tweened value stand for something else.
        let stands_for_itself = |found: &Found| {
            found.of != ValueType::Record
                && !may_be_subclass(found.of, wanted)
                && found.of.class().is_none_or(|it| it.kind != ClassKind::TweenedValue)
        };
        let Some(found) = inferred.found().filter(stands_for_itself) else { return Ok(()) };
        if !(may_be_null(&inferred) && wanted.admits_null()) {
            found.check_fit(wanted, &|| what.into()).at(self.span(node))?;
        }
        let Syntax::Sequence(items) = self.syntax(node) else { return Ok(()) };
        if wanted.base == BaseType::Any {
            return Ok(());
        }
        for item in items.iter().map(|item| self.type_of(node.with(*item))) {
            let is_passed_over = wanted.cardinality == Cardinality::Several
                && (may_be_null(&item) || item.value_type() == Some(ValueType::Sequence));
            if let Some(found) =
                item.found().filter(|it| !is_passed_over && !may_be_subclass(it.of, wanted))
            {
                found.check_item(wanted, &|| what.into()).at(self.span(node))?;
            }
        }
        Ok(())
    }

    fn check_member(&self, owner: &Inferred, name: &str, is_called: bool) -> Fallible<()> {
        if self.may_hide(owner, name) {
            return Ok(());
        }
        let has = |owner: ValueType| {
            (is_called && CATALOG.method(owner, name).is_some())
                || owner.class().is_some_and(|class| class.attribute(name).is_some())
        };
        if let Inferred::Among(base) = owner.present() {
            let classes = owner.classes();
            if classes.iter().any(|class| has(ValueType::Object(*class))) {
                return Ok(());
            }
            let kind = if *base == BaseType::Shape { "shape" } else { "node" };
            let known = classes.iter().flat_map(|class| class.attributes()).map(|attr| attr.name);
            let error = Diagnostic::error(format!("no {kind} has `{name}`"));
            return Err(suggestions::suggest(error, name, known));
        }
        let Some(exact) = owner.value_type() else { return Ok(()) };
        let fields = self.field_names(owner);
        let is_record = exact == ValueType::Record;
        if has(exact) || fields.contains(&name) || (is_record && self.may_change_field(name)) {
            return Ok(());
        }
        let fields = fields.into_iter().filter(|_| is_record);
        Err(CATALOG.unknown_member(exact, fields, name, is_called))
    }

    fn check_change(&self, target: Node, value: Option<Node>) -> Fallible<()> {
        let declared = self.declared_at(target).and_then(|name| self.declarations.get(&name));
        match (declared.map(|declaration| declaration.kind), self.syntax(target)) {
            (
                Some(DeclarationKind::Variable(variable) | DeclarationKind::Parameter(variable, _)),
                _,
            ) => {
                let what = format!("`{}`", self.text(variable.name));
                let wanted = self.annotation(variable.declared).zip(value);
                wanted.map_or(Ok(()), |(wanted, value)| self.check_fit(value, wanted, &what))
            }
            (None, &Syntax::Member(owner, name)) => self.check_attribute(
                &self.type_of(target.with(owner)),
                self.text(name),
                name,
                value,
            ),
            _ => Ok(()),
        }
    }

    fn check_attribute(
        &self,
        owner: &Inferred,
        name: &str,
        span: Span,
        value: Option<Node>,
    ) -> Fallible<()> {
        match (attribute_of(owner, name).filter(|_| !self.may_hide(owner, name)), value) {
            (Some(attribute), _) if attribute.access == Access::ReadOnly => {
                Err(attribute.read_only_error().at(span))
            }
            (Some(attribute), Some(value)) => {
                self.check_fit(value, attribute.of, &format!("`{attribute}`"))
            }
            _ => Ok(()),
        }
    }

    /// The fields of `owner => { … }`.
    fn check_goals(&self, owner: &Inferred, goals: Node) -> Fallible<()> {
        if owner.classes().is_empty() {
            return Ok(());
        }
        self.fields(goals).iter().try_for_each(|field| {
            self.check_member(owner, &field.name, false).at(field.name_span)?;
            let goal = self.untweened(goals.with(field.value));
            match self.syntax(goal) {
                Syntax::Record(_) => limits::with_stack(|| {
                    self.check_goals(&self.member_type(owner, &field.name, 0), goal)
                }),
                _ => self.check_attribute(owner, &field.name, field.name_span, Some(goal)),
            }
        })
    }

    fn check_call(&self, call: Node, callee: Node, arguments: &[NodeId]) -> Fallible<()> {
        if let Inferred::Function(declared) = self.type_of(callee) {
            return self.check_script_call(call, callee, declared, arguments);
        }
        if let (&Syntax::Member(owner, name), None) =
            (self.syntax(callee), self.declared_at(callee))
        {
            self.check_member(&self.type_of(call.with(owner)), self.text(name), true).at(name)?;
        }
        let Some(signature) = self.signature(callee, 0) else { return Ok(()) };
        let name = format!("`{}`", signature.name);
        let places = match self.places(call, &name, &signature.named_parameters(), arguments)? {
            Some(places) => places,
            None => signature
                .check_count(arguments.len())
                .at(self.span(call))
                .map(|()| (0..arguments.len()).collect())?,
        };
        for (index, argument) in places.into_iter().zip(arguments) {
            if let Some(parameter) = signature.parameter(index) {
                self.check_fit(
                    call.with(*argument),
                    parameter.of,
                    &signature.argument_name(index),
                )?;
            }
        }
        self.folded(call).transpose().map(drop).at(self.span(call))
    }

    /// The parameter of each argument, unless all go by position.
    fn places(
        &self,
        call: Node,
        name: &str,
        parameters: &[(&str, bool)],
        arguments: &[NodeId],
    ) -> Fallible<Option<Vec<usize>>> {
        let label = |argument: &NodeId| match *self.syntax(call.with(*argument)) {
            Syntax::Argument(Some(name), _) => (Label::Name(self.text(name)), name),
            Syntax::Argument(None, _) => (Label::Last, self.span(call.with(*argument))),
            _ => (Label::Position, self.span(call.with(*argument))),
        };
        let (labels, spans): (Vec<Label>, Vec<Span>) = arguments.iter().map(label).unzip();
        if labels.iter().all(|label| matches!(label, Label::Position)) {
            return Ok(None);
        }
        let places = match_arguments(name, parameters, &labels);
        places
            .map(Some)
            .map_err(|(argument, error)| error.at(argument.map_or(self.span(call), |at| spans[at])))
    }

    fn check_script_call(
        &self,
        call: Node,
        callee: Node,
        declared: Node,
        arguments: &[NodeId],
    ) -> Fallible<()> {
        let Syntax::Function(function) = self.syntax(declared) else { return Ok(()) };
        let needed = function.parameters.iter().rposition(|parameter| parameter.value.is_none());
        let arity = (needed.map_or(0, |last| last + 1), function.parameters.len());
        let name = format!("`{}`", self.text(self.span(callee)));
        let parameters: Vec<_> =
            function.parameters.iter().map(|it| (self.text(it.name), it.value.is_none())).collect();
        let places =
            self.places(call, &name, &parameters, arguments).and_then(|places| match places {
                Some(places) => Ok(places),
                None if (arity.0..=arity.1).contains(&arguments.len()) => {
                    Ok((0..arguments.len()).collect())
                }
                None => Err(wrong_count(&name, arity, arguments.len()).at(self.span(call))),
            });
        let places = places.map_err(|error| {
            error.related(function.name.unwrap_or(self.span(declared)), "declared here")
        })?;
        for (parameter, argument) in
            places.into_iter().map(|at| &function.parameters[at]).zip(arguments)
        {
            if let Some(wanted) = self.annotation(parameter.declared) {
                self.check_fit(
                    call.with(*argument),
                    wanted,
                    &format!("`{}`", self.text(parameter.name)),
                )?;
            }
        }
        Ok(())
    }
}

/// Whether what is known to be a `found` may be of the class that is wanted, which extends that.
fn may_be_subclass(found: ValueType, wanted: Type) -> bool {
    matches!((found, wanted.base), (ValueType::Object(found), BaseType::Class(wanted)) if wanted != found && wanted.is_a(found))
}

/// If all the classes that it may be, and that have the attribute, agree on it.
fn attribute_of(owner: &Inferred, name: &str) -> Option<Attr> {
    let all: Vec<Attr> =
        owner.classes().into_iter().filter_map(|class| class.attribute(name)).collect();
    all.first().copied().filter(|first| {
        all.iter().all(|other| other.of == first.of && other.access == first.access)
    })
}
