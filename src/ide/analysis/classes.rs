//! The classes that a script declares, and their members.

use super::{Analysis, DeclarationKind, Inferred, Node};
use crate::base::source::Span;
use crate::catalog::{BaseType, Class, ValueType};
use crate::interpreter::library::CATALOG;
use crate::syntax::ast::Syntax;

impl Analysis {
    /// Of the script and of what it imports.
    pub fn script_classes(&self) -> Vec<Class> {
        self.classes.iter().map(|(class, _)| *class).collect()
    }

    /// The class that the name written there stands for.
    pub fn class_named(&self, name: Span) -> Option<Class> {
        self.index.classes.get(&name).copied().or_else(|| CATALOG.class(self.text(name)))
    }

    /// The one in whose body `node` stands.
    pub fn class_around(&self, node: Node) -> Option<Class> {
        self.around(node).find_map(|outer| match self.syntax(outer) {
            Syntax::Class(class) => self.class_named(class.name),
            _ => None,
        })
    }

    /// Whether a declaration stands directly in a class's body.
    pub fn is_member(&self, name: Span) -> bool {
        self.declarations.get(&name).is_some_and(|declaration| {
            matches!(declaration.kind, DeclarationKind::Variable(_) | DeclarationKind::Function)
                && self
                    .parent(declaration.node)
                    .is_some_and(|it| matches!(self.syntax(it), Syntax::Class(_)))
        })
    }

    /// Where `class`, or a class that it extends, declares a member.
    pub fn member_declaration(&self, class: Class, name: &str) -> Option<Span> {
        class.member(name)?;
        class.lineage().find_map(|class| self.members.get(&(class, name.into())).copied())
    }

    /// Whether what is known as an `owner` may be of a subclass that has its own member of this name.
    pub(super) fn may_hide(&self, owner: &Inferred, name: &str) -> bool {
        let declared = match owner.present() {
            Inferred::Among(base) => Some(*base),
            other => other.class().map(BaseType::Class),
        };
        self.classes.iter().any(|&(class, _)| {
            Some(class) != owner.class()
                && declared.is_some_and(|declared| declared.admits(ValueType::Object(class)))
                && self.members.contains_key(&(class, name.into()))
        })
    }

    /// The type of a member's value, given what its declaration alone says.
    pub(super) fn as_member(&self, name: Span, first: Inferred) -> Inferred {
        let Some(declaration) = self.declarations.get(&name).filter(|_| !self.guesses) else {
            return first;
        };
        let is_overridden = || {
            let class = self.class_around(declaration.node);
            class.is_some_and(|class| self.may_hide(&Inferred::object(class), self.text(name)))
        };
        match (declaration.kind, first) {
            (DeclarationKind::Function, function) if !is_overridden() => function,
            (DeclarationKind::Variable(variable), first) if variable.constant => match first {
                Inferred::Sequence(_) => Inferred::Sequence(Default::default()),
                Inferred::OrNull(_) => Inferred::Unknown,
                first => first,
            },
            _ => Inferred::Unknown,
        }
    }

    /// Each name that may be a member's or a parameter's and that the compiler does not resolve, as in
    /// `a.level`, `Gauge { level: 2 }` and `f(length: 2s)`. With it comes its declaration, if that can be told.
    pub fn indirect_uses(&self, name: &str) -> Vec<(Span, Option<Span>)> {
        let mut found = Vec::new();
        for &node in &self.nodes {
            let mut of_owner = |span: Span, owner: &dyn Fn() -> Inferred| {
                if self.text(span) != name || self.index.uses.contains_key(&span) {
                    return;
                }
                let owner = owner();
                match owner.class().and_then(|class| self.member_declaration(class, name)) {
                    Some(declaration) => found.push((span, Some(declaration))),
                    None if matches!(owner, Inferred::Unknown) || self.may_hide(&owner, name) => {
                        found.push((span, None))
                    }
                    None => {}
                }
            };
            match *self.syntax(node) {
                Syntax::Member(owner, span) => of_owner(span, &|| self.type_of(node.with(owner))),
                Syntax::Object(..) | Syntax::Record(_) | Syntax::Default(_) => {
                    for field in self.fields(node) {
                        of_owner(field.name_span, &|| self.owner_of_fields(node));
                    }
                }
                Syntax::Argument(Some(span), _) if self.text(span) == name => {
                    let parameters = self.parent(node).and_then(|call| self.parameters_of(call));
                    let parameter =
                        parameters.into_iter().flatten().find(|it| self.text(*it) == name);
                    found.push((span, parameter));
                }
                _ => {}
            }
        }
        found
    }

    pub fn is_argument_name(&self, span: Span) -> bool {
        self.nodes.iter().any(
            |node| matches!(*self.syntax(*node), Syntax::Argument(Some(name), _) if name == span),
        )
    }

    /// The names of those of the script's function that `call` calls.
    pub fn parameters_of(&self, call: Node) -> Option<Vec<Span>> {
        let &Syntax::Call(callee, _) = self.syntax(call) else { return None };
        let Inferred::Function(function) = self.type_of(call.with(callee)) else { return None };
        let Syntax::Function(function) = self.syntax(function) else { return None };
        Some(function.parameters.iter().map(|parameter| parameter.name).collect())
    }

    /// Whether a class that extends its class, or that its class extends, has a member of the same name.
    pub fn has_override(&self, member: Span) -> bool {
        let name = self.text(member);
        let class = self.declarations.get(&member).and_then(|it| self.class_around(it.node));
        class.filter(|_| self.is_member(member)).is_some_and(|class| {
            class.base.is_some_and(|base| base.member(name).is_some())
                || self.may_hide(&Inferred::object(class), name)
        })
    }
}
