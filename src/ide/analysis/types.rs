//! What type of thing an expression gives, where that can be told without running it.

use std::rc::Rc;

use kurbo::Point;

use super::{Analysis, DeclarationKind, Node};
use crate::base::source::Span;
use crate::base::time::Time;
use crate::catalog::{self, Attr, BaseType, Choice, Class, Type};
use crate::interpreter::library;
use crate::motion::color::Color;
use crate::syntax::ast::{Arrangement, Binary, Field, Literal, Syntax, TypeName, Unary};
use crate::value::{Code, Store, Value};

/// How many expressions deep an answer is looked for.
const DEEPEST: usize = 48;

#[derive(Clone, Default)]
pub enum Inferred {
    #[default]
    Unknown,
    /// Of the same type as this value, which for a literal is the very one.
    Like(Value),
    /// `Node` or `Shape`.
    Among(BaseType),
    Sequence(Rc<Inferred>),
    /// As written there.
    Record(Node),
    Function(Node),
    Namespace(Span),
}

impl Inferred {
    pub fn object(class: Class) -> Inferred {
        Inferred::Like(Value::Object(Store::object(class, Span::default(), Vec::new())))
    }

    fn numbers(names: &[&'static str], last: (&'static str, Value)) -> Inferred {
        Inferred::Like(Value::record(
            names.iter().map(|name| (*name, Value::Number(1.0))).chain([last]),
        ))
    }

    fn of_type(declared: Type) -> Inferred {
        let one = match declared.base {
            BaseType::Number | BaseType::Integer => Inferred::Like(Value::Number(1.0)),
            BaseType::Boolean => Inferred::Like(Value::Boolean(true)),
            BaseType::String => Inferred::Like(Value::text("")),
            BaseType::Time | BaseType::Class(Class::Time) => {
                Inferred::Like(Value::Time(Time::SECOND))
            }
            BaseType::Color => Inferred::Like(Value::Color(Color::BLACK)),
            BaseType::Point => Inferred::Like(Value::Point(Point::ZERO)),
            // A Timeline may stand for a KeyFrame.
            BaseType::Class(class) if class != Class::KeyFrame => Inferred::object(class),
            BaseType::Node | BaseType::Shape => Inferred::Among(declared.base),
            _ => Inferred::Unknown,
        };
        match declared.cardinality {
            catalog::Cardinality::One | catalog::Cardinality::Optional => one,
            _ => Inferred::Sequence(Rc::new(one)),
        }
    }

    /// A value that has the same members, and fits the same places.
    pub fn sample(&self) -> Option<Value> {
        match self {
            Inferred::Like(value) => Some(value.clone()),
            Inferred::Sequence(_) => Some(Value::sequence(Vec::new())),
            _ => None,
        }
    }

    pub fn class(&self) -> Option<Class> {
        self.sample()?.class()
    }

    /// Those that it may be.
    pub fn classes(&self) -> Vec<Class> {
        match self {
            Inferred::Among(BaseType::Shape) => {
                Class::ALL.iter().copied().filter(|class| class.is_shape()).collect()
            }
            Inferred::Among(_) => {
                Class::ALL.iter().copied().filter(|class| class.is_node()).collect()
            }
            _ => Vec::from_iter(self.class()),
        }
    }

    /// As a script would declare it.
    pub fn name(&self) -> Option<String> {
        Some(match self {
            Inferred::Like(value) => match value.class() {
                Some(class) => class.to_string(),
                None => {
                    BaseType::DECLARABLE[1..].iter().find(|(_, base)| value.is(*base))?.0.into()
                }
            },
            Inferred::Among(base) => {
                BaseType::DECLARABLE.iter().find(|(_, known)| known == base)?.0.into()
            }
            Inferred::Sequence(item) => {
                item.name().filter(|name| !name.ends_with('*')).unwrap_or("Any".into()) + "*"
            }
            Inferred::Record(_) => "Record".into(),
            Inferred::Function(_) => "Function".into(),
            Inferred::Unknown | Inferred::Namespace(_) => return None,
        })
    }

    pub fn item(&self) -> Inferred {
        if let Inferred::Sequence(item) = self { Inferred::clone(item) } else { Inferred::Unknown }
    }

    /// What something is that is one or the other.
    fn or(self, other: Inferred) -> Inferred {
        let is_node =
            |inferred: &Inferred| inferred.classes().first().is_some_and(|class| class.is_node());
        match (&self, &other) {
            (Inferred::Like(Value::Choice(_) | Value::Record(_) | Value::Function(_)), _) => {
                Inferred::Unknown
            }
            (Inferred::Like(a), Inferred::Like(b)) if a.described() == b.described() => self,
            (Inferred::Sequence(a), Inferred::Sequence(b)) => {
                Inferred::Sequence(Rc::new(Inferred::clone(a).or(Inferred::clone(b))))
            }
            _ if is_node(&self) && is_node(&other) => Inferred::Among(BaseType::Node),
            _ => Inferred::Unknown,
        }
    }
}

impl Analysis {
    pub fn type_of(&self, node: Node) -> Inferred {
        self.type_within(node, 0)
    }

    pub fn type_of_declared(&self, name: Span) -> Inferred {
        self.declaration_type(name, 0)
    }

    fn type_within(&self, node: Node, depth: usize) -> Inferred {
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
        let one = |base: BaseType| Inferred::of_type(base.one());
        if let Some(name) = self.declared_at(node) {
            return self.declaration_type(name, depth);
        }
        if let Some(value) = self.constant(node) {
            return if value.is_null() { Inferred::Unknown } else { Inferred::Like(value) };
        }
        match *self.syntax(node) {
            Syntax::Name(name, _) => match self.text(name) {
                "now" | "cursor" => one(BaseType::Time),
                "main" => Inferred::object(Class::Timeline),
                "mouse" => Inferred::numbers(&["x", "y"], ("down", Value::Boolean(true))),
                _ => Inferred::Unknown,
            },
            Syntax::Template(..) => one(BaseType::String),
            Syntax::Point(..) => one(BaseType::Point),
            Syntax::Indexof(_) | Syntax::Unary(Unary::Sizeof, _) => one(BaseType::Number),
            Syntax::Unary(Unary::Not, _) => one(BaseType::Boolean),
            Syntax::Unary(Unary::Negate, operand) | Syntax::Bind(operand) => of(operand),
            Syntax::Binary(left, operator, right) => operated(of(left), operator, of(right)),
            Syntax::Sequence(ref items) => {
                Inferred::Sequence(Rc::new(self.any_of(items.iter().map(|item| of(*item)))))
            }
            Syntax::Range { from, .. } => Inferred::Sequence(Rc::new(of(from))),
            Syntax::For { body, .. } => Inferred::Sequence(Rc::new(of(body))),
            Syntax::Block(ref statements) => {
                statements.last().map_or(Inferred::Unknown, |last| of(*last))
            }
            Syntax::If(ref branches, Some(otherwise)) => {
                self.any_of(branches.iter().map(|(_, body)| *body).chain([otherwise]).map(of))
            }
            Syntax::Return(Some(value)) => of(value),
            Syntax::Record(_) => Inferred::Record(node),
            Syntax::Function(_) => Inferred::Function(node),
            Syntax::Object(class, _) => Class::named(self.text(class))
                .map_or(Inferred::Unknown, |class| one(BaseType::Class(class))),
            Syntax::Arrange(Arrangement::Meanwhile, _) => Inferred::Unknown,
            Syntax::Dur(..) | Syntax::Arrange(..) => Inferred::object(Class::Timeline),
            Syntax::Member(owner, name) => self.member_type(&of(owner), self.text(name), depth),
            Syntax::Index(owner, _) => of(owner).item(),
            Syntax::Call(callee, ref arguments) => {
                self.result(node.with(callee), arguments.first().map(|first| of(*first)), depth)
            }
            _ => Inferred::Unknown,
        }
    }

    fn any_of(&self, types: impl Iterator<Item = Inferred>) -> Inferred {
        types
            .filter(|inferred| !(self.guesses && matches!(inferred, Inferred::Unknown)))
            .reduce(Inferred::or)
            .unwrap_or_default()
    }

    /// The value of a literal, of a built-in name, or of a formula such as `rgb(0, 9, 0)`.
    pub fn constant(&self, node: Node) -> Option<Value> {
        self.plain_constant(node).or_else(|| self.formula(node)?.ok())
    }

    fn plain_constant(&self, node: Node) -> Option<Value> {
        Some(match *self.syntax(node) {
            Syntax::Null => Value::Null,
            Syntax::Boolean(boolean) => Value::Boolean(boolean),
            Syntax::Literal(Literal::Number(number)) => Value::Number(number),
            Syntax::Literal(Literal::Time { time, frames }) => {
                Value::Time(time + Time(frames.map_or(0, |_| 1)))
            }
            Syntax::Literal(Literal::Color(color)) => Value::Color(color),
            Syntax::Literal(Literal::Text(ref text, _)) => Value::text(text.as_str()),
            Syntax::Unary(Unary::Negate, operand)
                if let Syntax::Literal(Literal::Number(number)) =
                    self.syntax(node.with(operand)) =>
            {
                Value::Number(-number)
            }
            Syntax::Name(name, _) if self.declared_at(node).is_none() => {
                library::global(self.text(name), self.is_called(node))?
            }
            _ => return None,
        })
    }

    /// What a call of a built-in formula with constant arguments gives.
    pub(super) fn formula(&self, node: Node) -> Option<crate::base::diagnostic::Fallible<Value>> {
        let Syntax::Call(callee, ref arguments) = *self.syntax(node) else { return None };
        let function = self.plain_constant(node.with(callee))?;
        let Value::Function(ref built_in) = function else { return None };
        let Code::Library(index) = built_in.code else { return None };
        let builtin =
            Some(library::builtin(index)).filter(|builtin| builtin.builtin().is_formula())?;
        let values = arguments.iter().map(|argument| self.plain_constant(node.with(*argument)));
        let values = values.collect::<Option<Vec<Value>>>()?;
        let call = library::Arguments {
            receiver: &Value::Null,
            values: &values,
            written: &[],
            span: self.span(node),
        };
        Some(
            self.session
                .borrow_mut()
                .interpreter
                .purely(|interpreter| builtin.call(interpreter, call)),
        )
    }

    pub(super) fn annotation(&self, written: Option<TypeName>) -> Option<Type> {
        let written = written?;
        let cardinality = catalog::Cardinality::written(written.sequence, written.optional);
        Some(Type { base: BaseType::named(self.text(written.name))?, cardinality })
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
            DeclarationKind::Function => return Inferred::Function(declaration.node),
            DeclarationKind::Label => return Inferred::of_type(BaseType::Time.one()),
            DeclarationKind::Namespace => return Inferred::Namespace(name),
        };
        let mut uses = declaration.uses.iter().copied();
        let inferred = match (declared, first) {
            (Some(declared), _) if !matches!(declared, Inferred::Unknown) => declared,
            (_, Inferred::Unknown) if self.guesses => self.any_of(uses.filter_map(|used| {
                let Syntax::Assign(target, None, value) = *self.syntax(self.parent(used)?) else {
                    return None;
                };
                (target == used.id).then(|| self.type_within(used.with(value), depth))
            })),
            (_, first) if self.guesses || matches!(first, Inferred::Unknown) => first,
            _ if uses.clone().any(|used| self.is_written(used)) => Inferred::Unknown,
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
        match Attr::named(name).filter(|attr| Attr::HANDLERS.contains(attr))? {
            Attr::OnKey => Some(Inferred::numbers(&[], ("key", Value::text("")))),
            _ => Some(Inferred::numbers(&["x", "y"], ("button", Value::Choice(Choice::Left)))),
        }
    }

    pub fn fields(&self, record: Node) -> &[Field] {
        if let Syntax::Record(fields) | Syntax::Object(_, fields) = self.syntax(record) {
            fields
        } else {
            &[]
        }
    }

    /// What the fields of an object, or of `target => { … }`, belong to.
    pub fn owner_of_fields(&self, node: Node) -> Inferred {
        let holder =
            self.around(node).find(|outer| !matches!(self.syntax(*outer), Syntax::Tween(..)));
        match (self.syntax(node), holder.map(|holder| (holder, self.syntax(holder)))) {
            (Syntax::Record(_), Some((key, &Syntax::Key(target, _)))) => {
                let class = Class::named(self.text(self.span(key.with(target))));
                class.map_or_else(|| self.type_of(key.with(target)), Inferred::object)
            }
            (Syntax::Record(_), Some((outer, Syntax::Record(fields)))) => {
                let field =
                    fields.iter().find(|field| self.untweened(outer.with(field.value)) == node);
                field.map_or(Inferred::Unknown, |field| {
                    self.member_type(&self.owner_of_fields(outer), &field.name, 0)
                })
            }
            _ => self.type_of(node),
        }
    }

    /// Whether the script may give some record a field of this name, or another value in it.
    pub(super) fn may_change_field(&self, name: &str) -> bool {
        self.changes.elements || self.changes.members.contains(name)
    }

    pub fn member_type(&self, owner: &Inferred, name: &str, depth: usize) -> Inferred {
        match owner {
            Inferred::Record(_) | Inferred::Like(Value::Record(_))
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
                    inferred => inferred.unwrap_or_default(),
                }
            }
            Inferred::Like(Value::Record(record)) => {
                match record.index_of(name).map(|index| record.slot(index)) {
                    Some(Value::Choice(_)) | None => Inferred::Unknown,
                    Some(value) => Inferred::Like(value),
                }
            }
            Inferred::Like(value) if value.part_names().contains(&name) => {
                Inferred::of_type(BaseType::Number.one())
            }
            _ => {
                let (Some(attr), classes) = (Attr::named(name), owner.classes()) else {
                    return Inferred::Unknown;
                };
                let types = classes.iter().filter_map(|class| class.attribute(attr));
                let types = types.map(|attribute| match attr {
                    Attr::Glyphs => Inferred::Sequence(Rc::new(Inferred::object(Class::Glyph))),
                    Attr::Parts => Inferred::Sequence(Rc::new(Inferred::object(Class::Part))),
                    Attr::Bounds => Inferred::numbers(
                        &["x", "y", "width", "height"],
                        ("center", Value::Point(Point::ZERO)),
                    ),
                    // Its items may be sequences too.
                    _ if attribute.of.cardinality == catalog::Cardinality::Several
                        && !self.guesses =>
                    {
                        Inferred::Sequence(Rc::default())
                    }
                    _ => Inferred::of_type(attribute.of),
                });
                types.reduce(Inferred::or).unwrap_or_default()
            }
        }
    }

    fn result(&self, callee: Node, argument: Option<Inferred>, depth: usize) -> Inferred {
        if let Inferred::Function(function) = self.type_within(callee, depth) {
            return self.result_of(function, depth);
        }
        let Syntax::Member(owner, name) = *self.syntax(callee) else { return Inferred::Unknown };
        match (self.type_within(callee.with(owner), depth), self.text(name), argument) {
            (owner, "repeat", _) if owner.class() == Some(Class::Timeline) => owner,
            (owner, "find", _) if owner.class() == Some(Class::Svg) => {
                Inferred::object(Class::Part)
            }
            (owner, "pointAt" | "pointAlong", _) if !owner.classes().is_empty() => {
                Inferred::of_type(BaseType::Point.one())
            }
            (Inferred::Sequence(_), "map", Some(Inferred::Function(function))) => {
                Inferred::Sequence(Rc::new(self.result_of(function, depth)))
            }
            (
                items @ Inferred::Sequence(_),
                "filter" | "sort" | "sortBy" | "shuffle" | "reverse" | "slice",
                _,
            ) => items,
            _ => Inferred::Unknown,
        }
    }

    fn result_of(&self, node: Node, depth: usize) -> Inferred {
        let Syntax::Function(function) = self.syntax(node) else { return Inferred::Unknown };
        if let Some(declared) = self.annotation(function.result) {
            return Inferred::of_type(declared);
        }
        let body = node.with(function.body);
        let last =
            self.syntax(body).children().last().map(|last| self.span(node.with(*last)).start);
        let span = self.span(body);
        let before_last = &self.text(span)[..last.map_or(0, |last| (last - span.start) as usize)];
        match self.type_within(body, depth) {
            inferred if self.guesses => inferred,
            _ if before_last.contains("return")
                || self.text(span).matches("return").count() > 1 =>
            {
                Inferred::Unknown
            }
            // What a loop or a list gives here may be collected into one Timeline.
            Inferred::Sequence(item)
                if item.classes().first().is_none_or(|class| !class.is_node()) =>
            {
                Inferred::Unknown
            }
            inferred => inferred,
        }
    }
}

fn operated(left: Inferred, operator: Binary, right: Inferred) -> Inferred {
    use Binary::*;
    use Value::{Number, Point, String, Time};
    let base = match (operator, left.sample(), right.sample()) {
        (Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual | And | Or, ..) => {
            BaseType::Boolean
        }
        (_, Some(Number(_)), Some(Number(_))) | (Divide, Some(Time(_)), Some(Time(_))) => {
            BaseType::Number
        }
        (Add | Subtract, Some(Time(_)), _)
        | (Multiply | Divide, Some(Time(_)), Some(Number(_)))
        | (Multiply, _, Some(Time(_))) => BaseType::Time,
        (Add | Subtract | Multiply | Divide, Some(Point(_)), _) | (Multiply, _, Some(Point(_))) => {
            BaseType::Point
        }
        (Add, Some(String(_)), _) => BaseType::String,
        _ => BaseType::Any,
    };
    Inferred::of_type(base.one())
}
