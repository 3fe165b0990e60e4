//! Errors that are certain if their code ever runs.

use super::{Analysis, DeclarationKind, Inferred, Node};
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::source::Span;
use crate::base::{limits, suggestions};
use crate::catalog::{Access, Attr, Attribute, BaseType, Class, Type};
use crate::interpreter::{library, read_only, unknown_member};
use crate::syntax::ast::{NodeId, Syntax, Unary};
use crate::value::{Store, Value};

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
                self.check_member(&self.type_of(node.with(owner)), name, false)
            }
            Syntax::Call(callee, ref arguments) => {
                self.check_call(node, node.with(callee), arguments)
            }
            Syntax::Object(_, ref fields) => fields.iter().try_for_each(|field| {
                let attribute = attribute_of(&self.type_of(node), &field.name);
                attribute.map_or(Ok(()), |it| {
                    self.check_fit(node.with(field.value), it.of, &format!("`{}`", field.name))
                })
            }),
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
        let sample = match self.syntax(node) {
            Syntax::Sequence(items) => Some(Value::sequence(
                items.iter().filter_map(|item| self.type_of(node.with(*item)).sample()).collect(),
            )),
            _ => self.type_of(node).sample(),
        };
        // What `by` and `from` give, and a record, stand for something else in a key.
        let Some(sample) =
            sample.filter(|sample| !matches!(sample, Value::Opaque(_) | Value::Record(_)))
        else {
            return Ok(());
        };
        let fitted =
            sample.fitted(wanted, &|| what.into(), &mut self.session.borrow_mut().interpreter);
        fitted.map(drop).at(self.span(node))
    }

    fn check_member(&self, owner: &Inferred, span: Span, is_called: bool) -> Fallible<()> {
        let name = self.text(span).trim_matches(['"', '\'']);
        let has = |sample: &Value| {
            (is_called && library::method(sample, name).is_some())
                || sample.part_names().contains(&name)
                || sample.store().is_some_and(|store| {
                    store.index_of(name).is_some()
                        || Attr::named(name)
                            .is_some_and(|attr| store.attribute_info(attr).is_some())
                })
        };
        let sample = match owner {
            Inferred::Record(_) | Inferred::Like(Value::Record(_))
                if self.may_change_field(name) =>
            {
                return Ok(());
            }
            Inferred::Record(record) => {
                let names = self.fields(*record).iter().map(|field| field.name.as_str().into());
                let nulls = vec![Value::Null; names.len()];
                Value::Record(Store::record(std::rc::Rc::new(names.collect()), nulls))
            }
            Inferred::Among(base) => {
                let classes = owner.classes();
                let object = |class: &Class| Store::object(*class, span, Vec::new());
                if classes.iter().any(|class| has(&Value::Object(object(class)))) {
                    return Ok(());
                }
                let kind = if *base == BaseType::Shape { "shape" } else { "node" };
                let known = classes
                    .iter()
                    .flat_map(|class| class.attributes())
                    .map(|attribute| attribute.attr.name());
                return Err(suggestions::suggest(
                    Diagnostic::error(format!("no {kind} has `{name}`")).at(span),
                    name,
                    known,
                ));
            }
            _ => match owner.sample() {
                Some(sample) => sample,
                None => return Ok(()),
            },
        };
        if has(&sample) { Ok(()) } else { Err(unknown_member(&sample, name, is_called).at(span)) }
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
            (None, &Syntax::Member(owner, name)) => {
                self.check_attribute(&self.type_of(target.with(owner)), name, value)
            }
            _ => Ok(()),
        }
    }

    fn check_attribute(&self, owner: &Inferred, name: Span, value: Option<Node>) -> Fallible<()> {
        match (attribute_of(owner, self.text(name)), value) {
            (Some(attribute), _) if attribute.access == Access::ReadOnly => {
                Err(read_only(attribute.attr).at(name))
            }
            (Some(attribute), Some(value)) => {
                self.check_fit(value, attribute.of, &format!("`{}`", attribute.attr))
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
            self.check_member(owner, field.name_span, false)?;
            let goal = self.untweened(goals.with(field.value));
            match self.syntax(goal) {
                Syntax::Record(_) => limits::with_stack(|| {
                    self.check_goals(&self.member_type(owner, &field.name, 0), goal)
                }),
                _ => self.check_attribute(owner, field.name_span, Some(goal)),
            }
        })
    }

    fn check_call(&self, call: Node, callee: Node, arguments: &[NodeId]) -> Fallible<()> {
        if let Some(outcome) = self.formula(call) {
            return outcome.map(drop).at(self.span(call));
        }
        if let Inferred::Function(declared) = self.type_of(callee)
            && let Syntax::Function(function) = self.syntax(declared)
        {
            let needed =
                function.parameters.iter().rposition(|parameter| parameter.value.is_none());
            let arity = (needed.map_or(0, |last| last + 1), function.parameters.len());
            if !(arity.0..=arity.1).contains(&arguments.len()) {
                let error = library::wrong_count(
                    &format!("`{}`", self.text(self.span(callee))),
                    arity,
                    arguments.len(),
                );
                return Err(error
                    .at(self.span(call))
                    .related(function.name.unwrap_or(self.span(declared)), "declared here"));
            }
            return function.parameters.iter().zip(arguments).try_for_each(
                |(parameter, argument)| {
                    let wanted = self.annotation(parameter.declared);
                    let what = format!("`{}`", self.text(parameter.name));
                    wanted.map_or(Ok(()), |wanted| {
                        self.check_fit(call.with(*argument), wanted, &what)
                    })
                },
            );
        }
        let (&Syntax::Member(owner, name), None) = (self.syntax(callee), self.declared_at(callee))
        else {
            return Ok(());
        };
        let owner = self.type_of(call.with(owner));
        self.check_member(&owner, name, true)?;
        let Some(method) =
            owner.sample().and_then(|sample| library::method(&sample, self.text(name)))
        else {
            return Ok(());
        };
        method.check_count(arguments.len()).at(self.span(call))?;
        let mut times = method
            .builtin()
            .parameters()
            .zip(arguments)
            .filter(|(parameter, _)| *parameter == "time");
        times.try_for_each(|(_, time)| {
            self.check_fit(call.with(*time), BaseType::Time.one(), "`time`")
        })
    }
}

/// If all the classes that it may be, and that have the attribute, agree on it.
fn attribute_of(owner: &Inferred, name: &str) -> Option<&'static Attribute> {
    let attr = Attr::named(name)?;
    let all: Vec<&Attribute> =
        owner.classes().into_iter().filter_map(|class| class.attribute(attr)).collect();
    all.first().copied().filter(|first| {
        all.iter().all(|other| other.of == first.of && other.access == first.access)
    })
}
