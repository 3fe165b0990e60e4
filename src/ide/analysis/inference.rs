//! Infers the type of an expression, where that can be told without running it.

use std::rc::Rc;

use super::{Analysis, DeclarationKind, Inferred, Node};
use crate::base::source::Span;
use crate::catalog::signature::Returns;
use crate::catalog::{BaseType, Cardinality, Class, ClassKind, Role, Type, ValueType};
use crate::compile::globals::{self, RunValue};
use crate::interpreter::MOUSE;
use crate::interpreter::library::CATALOG;
use crate::scene::nodes::stage::STAGE;
use crate::syntax::ast::{Arrangement, Field, Literal, NodeId, Syntax, TypeName, Unary};
use crate::timeline::classes::TIMELINE;

/// How many expressions deep an answer is looked for, and how many sequences deep it goes.
const DEEPEST: usize = 48;

impl Analysis {
    pub fn type_of(&self, node: Node) -> Inferred {
        self.type_within(node, 0)
    }

    pub fn type_of_declared(&self, name: Span) -> Inferred {
        self.declaration_type(name, 0)
    }

    pub(super) fn type_within(&self, node: Node, depth: usize) -> Inferred {
        if let Some(known) = self.types.borrow().get(&node) {
            return known.clone();
        }
        if depth > DEEPEST {
            return Inferred::Unknown;
        }
        // This stands if the answer depends on itself.
        self.types.borrow_mut().insert(node, Inferred::Unknown);
        let inferred = self.worked_out(node, depth + 1);
        self.types.borrow_mut().insert(node, inferred.clone());
        inferred
    }

    fn worked_out(&self, node: Node, depth: usize) -> Inferred {
        let of = |id| self.type_within(node.with(id), depth);
        let exactly = Inferred::Exactly;
        if let Some(name) = self.declared_at(node) {
            return self.declaration_type(name, depth);
        }
        if let Some(value) = self.constant(node) {
            let is_telling = !matches!(value.value_type(), ValueType::Null | ValueType::Opaque(_));
            return if is_telling { Inferred::Constant(value) } else { Inferred::Unknown };
        }
        match *self.syntax(node) {
            Syntax::Name(name, _) => match globals::run_value(self.text(name)) {
                Some(RunValue::Now | RunValue::Cursor) => exactly(ValueType::Time),
                Some(RunValue::Caption) => exactly(ValueType::String),
                Some(RunValue::Main) => Inferred::object(Class(&TIMELINE)),
                Some(RunValue::Mouse) => Inferred::BuiltInRecord(MOUSE),
                Some(RunValue::Stage) => Inferred::object(Class(&STAGE)),
                None => {
                    let this = self.class_around(node).filter(|_| self.text(name) == "this");
                    this.map_or(Inferred::Unknown, Inferred::object)
                }
            },
            Syntax::Literal(Literal::Time { .. }) => exactly(ValueType::Time),
            Syntax::Template(..) => exactly(ValueType::String),
            Syntax::Point(..) => exactly(ValueType::Point),
            Syntax::Indexof(_) | Syntax::Unary(Unary::Sizeof, _) => exactly(ValueType::Number),
            Syntax::Unary(Unary::Not, _) => exactly(ValueType::Boolean),
            Syntax::Unary(Unary::Negate, operand) => of(operand).widened(),
            Syntax::Bind(eased) if let Syntax::Dur(timed, _) = *self.syntax(node.with(eased)) => {
                use ValueType::{Color, Number, Point, Time};
                let goal = self.type_within(self.untweened(node.with(timed)), depth).value_type();
                goal.filter(|it| matches!(it, Number | Time | Point | Color))
                    .map_or(Inferred::Unknown, exactly)
            }
            Syntax::Bind(operand)
            | Syntax::Argument(_, operand)
            | Syntax::Return(Some(operand)) => of(operand),
            Syntax::Binary(left, operator, right) => of(left).operated(operator, &of(right)),
            Syntax::Sequence(ref items) => {
                self.sequence_of(self.any_of(items.iter().map(|item| of(*item))))
            }
            Syntax::Range { from, .. } => self.sequence_of(of(from).widened()),
            Syntax::For { body, .. } => self.sequence_of(of(body)),
            Syntax::Block(ref statements) => {
                let is_hoisted = |id: &NodeId| matches!(self.syntax(node.with(*id)), Syntax::Function(it) if it.name.is_some());
                statements
                    .last()
                    .filter(|last| !is_hoisted(last))
                    .map_or(Inferred::Unknown, |last| of(*last))
            }
            Syntax::If(ref branches, Some(otherwise)) => {
                self.any_of(branches.iter().map(|(_, body)| *body).chain([otherwise]).map(of))
            }
            Syntax::Record(_) => Inferred::Record(node),
            Syntax::Function(_) => Inferred::Function(node),
            Syntax::Object(class, _) => self
                .class_named(class)
                .map_or(Inferred::Unknown, |class| Inferred::of_base(class.declared_type())),
            Syntax::Arrange(Arrangement::Meanwhile, _) => Inferred::Unknown,
            Syntax::Dur(..) | Syntax::Arrange(..) => Inferred::object(Class(&TIMELINE)),
            Syntax::Member(owner, name) => self.member_type(&of(owner), self.text(name), depth),
            Syntax::Index(owner, _) => of(owner).item(),
            Syntax::Call(callee, ref arguments) => self.result(node.with(callee), arguments, depth),
            _ => Inferred::Unknown,
        }
    }

    /// A sequence inside another can be changed by many ways, which are not followed.
    fn sequence_of(&self, item: Inferred) -> Inferred {
        let may_change = !self.guesses && (self.changes.elements || self.changes.inserts);
        Inferred::Sequence(Rc::new(match item {
            Inferred::Sequence(_) if may_change => Inferred::Sequence(Rc::default()),
            Inferred::OrNull(_) if !self.guesses => Inferred::Unknown,
            item if item.nesting() >= DEEPEST => Inferred::Unknown,
            item => item,
        }))
    }

    fn any_of(&self, types: impl Iterator<Item = Inferred>) -> Inferred {
        types
            .filter(|inferred| !(self.guesses && matches!(inferred, Inferred::Unknown)))
            .reduce(Inferred::or)
            .unwrap_or_default()
    }

    pub(super) fn annotation(&self, written: Option<TypeName>) -> Option<Type> {
        let written = written?;
        let cardinality = Cardinality::written(written.sequence, written.optional);
        let own = self.index.classes.get(&written.name).copied().map(BaseType::Class);
        Some(Type {
            base: own.or_else(|| CATALOG.base_type(self.text(written.name)))?,
            cardinality,
        })
    }

    fn declaration_type(&self, name: Span, depth: usize) -> Inferred {
        let Some(declaration) = self.declarations.get(&name) else { return Inferred::Unknown };
        // The declaring node is no expression, so its place among the answers is free.
        let is_remembered = matches!(declaration.kind, DeclarationKind::Variable(_));
        if let Some(known) = self.types.borrow().get(&declaration.node).filter(|_| is_remembered) {
            return known.clone();
        }
        let of = |id| self.type_within(declaration.node.with(id), depth);
        let declared = match declaration.kind {
            DeclarationKind::Variable(variable) | DeclarationKind::Parameter(variable, _) => {
                self.annotation(variable.declared).map(Inferred::of_type)
            }
            _ => None,
        };
        let first = match declaration.kind {
            DeclarationKind::Variable(variable) => variable.value.map_or(Inferred::Unknown, of),
            DeclarationKind::Parameter(parameter, place) => {
                let usual = parameter.value.filter(|_| self.guesses).map(of);
                usual
                    .or_else(|| self.event(declaration.node).filter(|_| place == 0))
                    .unwrap_or_default()
            }
            DeclarationKind::Item(over) => of(over).item(),
            DeclarationKind::Function if self.is_member(name) => {
                Inferred::Function(declaration.node)
            }
            DeclarationKind::Function => return Inferred::Function(declaration.node),
            DeclarationKind::Class => return Inferred::Unknown,
            DeclarationKind::Label => return Inferred::of_base(BaseType::Time),
            DeclarationKind::Namespace => return Inferred::Namespace(name),
        };
        let mut uses = declaration.uses.iter().copied();
        let is_keyed = |used: Node| {
            self.parent(used).is_some_and(|it| matches!(self.syntax(it), Syntax::Key(..)))
        };
        let inferred = match (declared, first) {
            (Some(declared), _) if !matches!(declared, Inferred::Unknown) => declared,
            (_, first) if self.is_member(name) => self.as_member(name, first),
            (_, Inferred::Unknown) if self.guesses => self.any_of(uses.filter_map(|used| {
                let Syntax::Assign(target, None, value) = *self.syntax(self.parent(used)?) else {
                    return None;
                };
                (target == used.id).then(|| self.type_within(used.with(value), depth))
            })),
            (_, first) if self.guesses || matches!(first, Inferred::Unknown) => first,
            _ if uses.clone().any(|used| self.is_written(used)) => Inferred::Unknown,
            // Where there is null, `=> { … }` puts a record.
            (_, Inferred::OrNull(_)) if uses.any(is_keyed) => Inferred::Unknown,
            (_, Inferred::Sequence(_)) if uses.any(|used| self.may_change_items(used)) => {
                Inferred::Sequence(Rc::default())
            }
            (_, first) => first,
        };
        if is_remembered {
            self.types.borrow_mut().insert(declaration.node, inferred.clone());
        }
        inferred
    }

    fn may_change_items(&self, used: Node) -> bool {
        let Some(parent) = self.parent(used) else { return true };
        match self.syntax(parent) {
            Syntax::For { over, .. } => *over != used.id,
            Syntax::Unary(Unary::Sizeof, _) | Syntax::Member(..) => false,
            Syntax::Index(..) => self.is_written(parent),
            Syntax::Sequence(_) | Syntax::Object(..) => self.changes.elements,
            _ => true,
        }
    }

    /// What a function is given, if it is written as a handler.
    fn event(&self, function: Node) -> Option<Inferred> {
        let name = match self.syntax(self.parent(function)?) {
            Syntax::Default(field) => &field.name,
            Syntax::Object(_, fields) => {
                &*fields.iter().find(|field| field.value == function.id)?.name
            }
            &Syntax::Assign(target, ..) => match *self.syntax(function.with(target)) {
                Syntax::Member(owner, name)
                    if !self.type_of(function.with(owner)).classes().is_empty() =>
                {
                    self.text(name)
                }
                _ => return None,
            },
            _ => return None,
        };
        event_of(name).filter(|_| self.guesses || !self.changes.reads_handlers)
    }

    pub fn fields(&self, record: Node) -> &[Field] {
        match self.syntax(record) {
            Syntax::Record(fields) | Syntax::Object(_, fields) => fields,
            Syntax::Default(field) => std::slice::from_ref(field),
            _ => &[],
        }
    }

    /// Those of a record, or the components of a Point or a Time.
    pub fn field_names(&self, owner: &Inferred) -> Vec<&str> {
        match owner.present() {
            Inferred::Record(record) => {
                self.fields(*record).iter().map(|field| &*field.name).collect()
            }
            Inferred::BuiltInRecord(fields) => fields.iter().map(|(name, _)| *name).collect(),
            other => other
                .value_type()
                .into_iter()
                .flat_map(ValueType::components)
                .map(|it| it.name())
                .collect(),
        }
    }

    /// What the fields of an object, or of `target => { … }`, belong to.
    pub fn owner_of_fields(&self, node: Node) -> Inferred {
        let holder =
            self.around(node).find(|outer| !matches!(self.syntax(*outer), Syntax::Tween(..)));
        match (self.syntax(node), holder.map(|holder| (holder, self.syntax(holder)))) {
            (Syntax::Record(_), Some((key, &Syntax::Key(target, _)))) => {
                let class = self.class_named(self.span(key.with(target)));
                class.map_or_else(|| self.type_of(key.with(target)), Inferred::object)
            }
            (Syntax::Record(_), Some((outer, Syntax::Record(fields)))) => {
                let field =
                    fields.iter().find(|field| self.untweened(outer.with(field.value)) == node);
                field.map_or(Inferred::Unknown, |field| {
                    self.member_type(&self.owner_of_fields(outer), &field.name, 0)
                })
            }
            (Syntax::Default(_), _) => {
                self.class_around(node).map_or(Inferred::Unknown, Inferred::object)
            }
            _ => self.type_of(node),
        }
    }

    /// Whether the script may give some record a field of this name, or another value in it.
    pub(super) fn may_change_field(&self, name: &str) -> bool {
        self.changes.elements || self.changes.members.contains(name)
    }

    pub fn member_type(&self, owner: &Inferred, name: &str, depth: usize) -> Inferred {
        match owner.present() {
            Inferred::Record(_) | Inferred::BuiltInRecord(_)
                if !self.guesses && self.may_change_field(name) =>
            {
                Inferred::Unknown
            }
            Inferred::Record(record) => {
                let field = self.fields(*record).iter().find(|field| field.name == name);
                match field.map(|field| self.type_within(record.with(field.value), depth)) {
                    Some(Inferred::Sequence(_)) if !self.guesses => {
                        Inferred::Sequence(Rc::default())
                    }
                    Some(Inferred::OrNull(_)) if !self.guesses => Inferred::Unknown,
                    inferred => inferred.unwrap_or_default(),
                }
            }
            Inferred::BuiltInRecord(fields) => {
                let field = fields.iter().find(|(known, _)| *known == name);
                field.map_or(Inferred::Unknown, |(_, base)| Inferred::of_base(*base))
            }
            _ if self.field_names(owner).contains(&name) => Inferred::Exactly(ValueType::Number),
            _ if !self.guesses && self.may_hide(owner, name) => Inferred::Unknown,
            _ if let Some(member) =
                owner.class().and_then(|it| self.member_declaration(it, name)) =>
            {
                self.declaration_type(member, depth)
            }
            _ => {
                let attrs = owner.classes().into_iter().filter_map(|class| class.attribute(name));
                let types = attrs.map(|attr| match attr.of.cardinality {
                    // Its items may be sequences too.
                    Cardinality::Several if !self.guesses => Inferred::Sequence(Rc::default()),
                    _ => Inferred::of_type(attr.of),
                });
                types.reduce(Inferred::or).unwrap_or_default()
            }
        }
    }

    fn result(&self, callee: Node, arguments: &[NodeId], depth: usize) -> Inferred {
        let of = |id| self.type_within(callee.with(id), depth);
        if let Inferred::Function(function) = self.type_within(callee, depth) {
            return self.result_of(function, depth);
        }
        match (self.signature(callee, depth).map(|it| it.result), self.syntax(callee)) {
            (Some(Returns::Value(result)), _) => Inferred::of_type(result),
            (Some(Returns::SameItems), Syntax::Member(owner, _)) => {
                self.sequence_of(of(*owner).item())
            }
            (Some(Returns::SameClass), Syntax::Member(owner, _)) => of(*owner).present().clone(),
            (Some(Returns::FirstArgument), _) => {
                arguments.first().map(|it| of(*it)).unwrap_or_default()
            }
            (Some(Returns::MappedItems), _) => {
                self.sequence_of(match arguments.first().map(|it| of(*it)) {
                    Some(Inferred::Function(function)) => self.result_of(function, depth),
                    _ => Inferred::Unknown,
                })
            }
            _ => Inferred::Unknown,
        }
    }

    /// Whether the nodes that a function's body gives may come from a `show` that is its last statement.
    fn may_end_in_show(&self, body: Node, depth: usize) -> bool {
        let inner = |id| depth > DEEPEST || self.may_end_in_show(body.with(id), depth + 1);
        match *self.syntax(body) {
            Syntax::Block(ref statements) => statements.last().is_some_and(|last| inner(*last)),
            Syntax::For { body, .. } => inner(body),
            Syntax::If(ref branches, otherwise) => {
                branches.iter().map(|it| it.1).chain(otherwise).any(inner)
            }
            Syntax::Sequence(ref items) => items.iter().copied().any(inner),
            Syntax::Name(..) | Syntax::Return(_) => false,
            Syntax::Object(class, _) => self.index.classes.contains_key(&class) && self.has_show,
            _ => self.has_show,
        }
    }

    /// Of a script's function: whatever its last expression or any of its `return`s gives.
    fn result_of(&self, node: Node, depth: usize) -> Inferred {
        let Syntax::Function(function) = self.syntax(node) else { return Inferred::Unknown };
        if let Some(declared) = self.annotation(function.result) {
            return Inferred::of_type(declared);
        }
        let exits = self
            .returns
            .get(&node)
            .into_iter()
            .flatten()
            .copied()
            .chain([node.with(function.body)]);
        match self.any_of(exits.map(|exit| self.type_within(exit, depth))) {
            result if self.guesses => result,
            // With these, a function that has collected something gives a Timeline instead.
            Inferred::OrNull(_) => Inferred::Unknown,
            result
                if (result.is_node() || result.item().is_node())
                    && self.may_end_in_show(node.with(function.body), depth) =>
            {
                Inferred::Unknown
            }
            Inferred::Sequence(item) if !item.is_node() => Inferred::Unknown,
            result if result.class().is_some_and(|class| class.kind == ClassKind::KeyValue) => {
                Inferred::Unknown
            }
            result => result,
        }
    }
}

/// What is passed to the handler of this name, if there is one.
pub(super) fn event_of(name: &str) -> Option<Inferred> {
    CATALOG.attributes_named(name).find_map(|attr| match attr.role {
        Role::Handler { event, .. } => Some(Inferred::BuiltInRecord(event)),
        _ => None,
    })
}
