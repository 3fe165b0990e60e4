//! What sort of thing an expression gives, where that can be told without running it.

use std::rc::Rc;

use kurbo::Point;

use super::{Analysis, Form, Node};
use crate::catalog::{self, Attr, Base, Choice, Class, Type};
use crate::interpreter::library;
use crate::motion::color::Color;
use crate::source::Span;
use crate::syntax::ast::{Arrangement, Binary, Field, Literal, Syntax, TypeName, Unary};
use crate::time::Time;
use crate::value::{Code, Store, Value};

/// How many expressions deep an answer is looked for.
const DEEPEST: usize = 48;

#[derive(Clone, Default)]
pub enum Sort {
    #[default]
    Unknown,
    /// Of the same type as this value, which for a literal is the very one.
    Like(Value),
    /// `Node` or `Shape`.
    Among(Base),
    Sequence(Rc<Sort>),
    /// As written there.
    Record(Node),
    Function(Node),
    Namespace(Span),
}

impl Sort {
    pub fn object(class: Class) -> Sort {
        Sort::Like(Value::Object(Store::object(class, Span::default(), Vec::new())))
    }

    fn numbers(names: &[&'static str], last: (&'static str, Value)) -> Sort {
        Sort::Like(Value::record(
            names.iter().map(|name| (*name, Value::Number(1.0))).chain([last]),
        ))
    }

    fn of_type(declared: Type) -> Sort {
        let one = match declared.base {
            Base::Number | Base::Integer => Sort::Like(Value::Number(1.0)),
            Base::Boolean => Sort::Like(Value::Boolean(true)),
            Base::String => Sort::Like(Value::text("")),
            Base::Time | Base::Class(Class::Time) => Sort::Like(Value::Time(Time::SECOND)),
            Base::Color => Sort::Like(Value::Color(Color::BLACK)),
            Base::Point => Sort::Like(Value::Point(Point::ZERO)),
            // A Timeline may stand for a KeyFrame.
            Base::Class(class) if class != Class::KeyFrame => Sort::object(class),
            Base::Node | Base::Shape => Sort::Among(declared.base),
            _ => Sort::Unknown,
        };
        match declared.form {
            catalog::Form::One | catalog::Form::Optional => one,
            _ => Sort::Sequence(Rc::new(one)),
        }
    }

    /// A value that has the same members, and fits the same places.
    pub fn sample(&self) -> Option<Value> {
        match self {
            Sort::Like(value) => Some(value.clone()),
            Sort::Sequence(_) => Some(Value::sequence(Vec::new())),
            _ => None,
        }
    }

    pub fn class(&self) -> Option<Class> {
        self.sample()?.class()
    }

    /// Those that it may be.
    pub fn classes(&self) -> Vec<Class> {
        match self {
            Sort::Among(Base::Shape) => {
                Class::ALL.iter().copied().filter(|class| class.is_shape()).collect()
            }
            Sort::Among(_) => Class::ALL.iter().copied().filter(|class| class.is_node()).collect(),
            _ => Vec::from_iter(self.class()),
        }
    }

    /// As a script would declare it.
    pub fn name(&self) -> Option<String> {
        Some(match self {
            Sort::Like(value) => match value.class() {
                Some(class) => class.to_string(),
                None => Base::DECLARABLE[1..].iter().find(|(_, base)| value.is(*base))?.0.into(),
            },
            Sort::Among(base) => Base::DECLARABLE.iter().find(|(_, known)| known == base)?.0.into(),
            Sort::Sequence(item) => {
                item.name().filter(|name| !name.ends_with('*')).unwrap_or("Any".into()) + "*"
            }
            Sort::Record(_) => "Record".into(),
            Sort::Function(_) => "Function".into(),
            Sort::Unknown | Sort::Namespace(_) => return None,
        })
    }

    pub fn item(&self) -> Sort {
        if let Sort::Sequence(item) = self { Sort::clone(item) } else { Sort::Unknown }
    }

    /// What something is that is one or the other.
    fn or(self, other: Sort) -> Sort {
        let is_node = |sort: &Sort| sort.classes().first().is_some_and(|class| class.is_node());
        match (&self, &other) {
            (Sort::Like(Value::Choice(_) | Value::Record(_) | Value::Function(_)), _) => {
                Sort::Unknown
            }
            (Sort::Like(a), Sort::Like(b)) if a.described() == b.described() => self,
            (Sort::Sequence(a), Sort::Sequence(b)) => {
                Sort::Sequence(Rc::new(Sort::clone(a).or(Sort::clone(b))))
            }
            _ if is_node(&self) && is_node(&other) => Sort::Among(Base::Node),
            _ => Sort::Unknown,
        }
    }
}

impl Analysis {
    pub fn sort(&self, node: Node) -> Sort {
        self.sort_within(node, 0)
    }

    pub fn sort_of_declared(&self, name: Span) -> Sort {
        self.declared_sort(name, 0)
    }

    fn sort_within(&self, node: Node, depth: usize) -> Sort {
        if let Some(known) = self.sorts.borrow().get(&node) {
            return known.clone();
        }
        if depth > DEEPEST {
            return Sort::Unknown;
        }
        // This stands if the answer depends on itself.
        self.sorts.borrow_mut().insert(node, Sort::Unknown);
        let sort = self.worked_out(node, depth + 1);
        self.sorts.borrow_mut().insert(node, sort.clone());
        sort
    }

    fn worked_out(&self, node: Node, depth: usize) -> Sort {
        let of = |id| self.sort_within(node.with(id), depth);
        let one = |base: Base| Sort::of_type(base.one());
        if let Some(name) = self.declared_at(node) {
            return self.declared_sort(name, depth);
        }
        if let Some(value) = self.constant(node) {
            return if value.is_null() { Sort::Unknown } else { Sort::Like(value) };
        }
        match *self.syntax(node) {
            Syntax::Name(name, _) => match self.text(name) {
                "now" | "cursor" => one(Base::Time),
                "main" => Sort::object(Class::Timeline),
                "mouse" => Sort::numbers(&["x", "y"], ("down", Value::Boolean(true))),
                _ => Sort::Unknown,
            },
            Syntax::Template(..) => one(Base::String),
            Syntax::Point(..) => one(Base::Point),
            Syntax::Indexof(_) | Syntax::Unary(Unary::Sizeof, _) => one(Base::Number),
            Syntax::Unary(Unary::Not, _) => one(Base::Boolean),
            Syntax::Unary(Unary::Negate, operand) | Syntax::Bind(operand) => of(operand),
            Syntax::Binary(left, operator, right) => operated(of(left), operator, of(right)),
            Syntax::Sequence(ref items) => {
                Sort::Sequence(Rc::new(self.any_of(items.iter().map(|item| of(*item)))))
            }
            Syntax::Range { from, .. } => Sort::Sequence(Rc::new(of(from))),
            Syntax::For { body, .. } => Sort::Sequence(Rc::new(of(body))),
            Syntax::Block(ref statements) => {
                statements.last().map_or(Sort::Unknown, |last| of(*last))
            }
            Syntax::If(ref branches, Some(otherwise)) => {
                self.any_of(branches.iter().map(|(_, body)| *body).chain([otherwise]).map(of))
            }
            Syntax::Return(Some(value)) => of(value),
            Syntax::Record(_) => Sort::Record(node),
            Syntax::Function(_) => Sort::Function(node),
            Syntax::Object(class, _) => Class::named(self.text(class))
                .map_or(Sort::Unknown, |class| one(Base::Class(class))),
            Syntax::Arrange(Arrangement::Meanwhile, _) => Sort::Unknown,
            Syntax::Dur(..) | Syntax::Arrange(..) => Sort::object(Class::Timeline),
            Syntax::Member(owner, name) => self.member_sort(&of(owner), self.text(name), depth),
            Syntax::Index(owner, _) => of(owner).item(),
            Syntax::Call(callee, ref arguments) => {
                self.result(node.with(callee), arguments.first().map(|first| of(*first)), depth)
            }
            _ => Sort::Unknown,
        }
    }

    fn any_of(&self, sorts: impl Iterator<Item = Sort>) -> Sort {
        sorts
            .filter(|sort| !(self.guesses && matches!(sort, Sort::Unknown)))
            .reduce(Sort::or)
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
    pub(super) fn formula(&self, node: Node) -> Option<crate::diagnostic::Fallible<Value>> {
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

    pub(super) fn written_type(&self, written: Option<TypeName>) -> Option<Type> {
        let written = written?;
        let form = catalog::Form::written(written.sequence, written.optional);
        Some(Type { base: Base::named(self.text(written.name))?, form })
    }

    fn declared_sort(&self, name: Span, depth: usize) -> Sort {
        let Some(declaration) = self.declarations.get(&name) else { return Sort::Unknown };
        // The declaring node is no expression, so its place among the answers is free.
        let is_remembered = matches!(declaration.form, Form::Variable(_));
        if let Some(known) = self.sorts.borrow().get(&declaration.node).filter(|_| is_remembered) {
            return known.clone();
        }
        let of = |id| self.sort_within(declaration.node.with(id), depth);
        let declared = match declaration.form {
            Form::Variable(variable) | Form::Parameter(variable, _) => {
                self.written_type(variable.declared).map(Sort::of_type)
            }
            _ => None,
        };
        let first = match declaration.form {
            Form::Variable(variable) => variable.value.map_or(Sort::Unknown, of),
            Form::Parameter(parameter, place) => {
                let usual = parameter.value.filter(|_| self.guesses).map(of);
                usual
                    .or_else(|| self.event(declaration.node).filter(|_| place == 0))
                    .unwrap_or_default()
            }
            Form::Item(over) => of(over).item(),
            Form::Function => return Sort::Function(declaration.node),
            Form::Label => return Sort::of_type(Base::Time.one()),
            Form::Namespace => return Sort::Namespace(name),
        };
        let mut uses = declaration.uses.iter().copied();
        let sort = match (declared, first) {
            (Some(declared), _) if !matches!(declared, Sort::Unknown) => declared,
            (_, Sort::Unknown) if self.guesses => self.any_of(uses.filter_map(|used| {
                let Syntax::Assign(target, None, value) = *self.syntax(self.parent(used)?) else {
                    return None;
                };
                (target == used.id).then(|| self.sort_within(used.with(value), depth))
            })),
            (_, first) if self.guesses || matches!(first, Sort::Unknown) => first,
            _ if uses.clone().any(|used| self.is_written(used)) => Sort::Unknown,
            (_, Sort::Sequence(_)) if uses.any(|used| self.may_change_items(used)) => {
                Sort::Sequence(Rc::default())
            }
            (_, first) => first,
        };
        if is_remembered {
            self.sorts.borrow_mut().insert(declaration.node, sort.clone());
        }
        sort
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
    fn event(&self, function: Node) -> Option<Sort> {
        let name = match self.syntax(self.parent(function)?) {
            Syntax::Object(_, fields) => {
                &*fields.iter().find(|field| field.value == function.id)?.name
            }
            &Syntax::Assign(target, ..) => match *self.syntax(function.with(target)) {
                Syntax::Member(owner, name)
                    if !self.sort(function.with(owner)).classes().is_empty() =>
                {
                    self.text(name)
                }
                _ => return None,
            },
            _ => return None,
        };
        match Attr::named(name).filter(|attr| Attr::HANDLERS.contains(attr))? {
            Attr::OnKey => Some(Sort::numbers(&[], ("key", Value::text("")))),
            _ => Some(Sort::numbers(&["x", "y"], ("button", Value::Choice(Choice::Left)))),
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
    pub fn owner_of_fields(&self, node: Node) -> Sort {
        let holder =
            self.around(node).find(|outer| !matches!(self.syntax(*outer), Syntax::Tween(..)));
        match (self.syntax(node), holder.map(|holder| (holder, self.syntax(holder)))) {
            (Syntax::Record(_), Some((key, &Syntax::Key(target, _)))) => {
                let class = Class::named(self.text(self.span(key.with(target))));
                class.map_or_else(|| self.sort(key.with(target)), Sort::object)
            }
            (Syntax::Record(_), Some((outer, Syntax::Record(fields)))) => {
                let field =
                    fields.iter().find(|field| self.untweened(outer.with(field.value)) == node);
                field.map_or(Sort::Unknown, |field| {
                    self.member_sort(&self.owner_of_fields(outer), &field.name, 0)
                })
            }
            _ => self.sort(node),
        }
    }

    /// Whether the script may give some record a field of this name, or another value in it.
    pub(super) fn may_change_field(&self, name: &str) -> bool {
        self.changes.elements || self.changes.members.contains(name)
    }

    pub fn member_sort(&self, owner: &Sort, name: &str, depth: usize) -> Sort {
        match owner {
            Sort::Record(_) | Sort::Like(Value::Record(_))
                if !self.guesses && self.may_change_field(name) =>
            {
                Sort::Unknown
            }
            Sort::Record(record) => {
                let field = self.fields(*record).iter().find(|field| field.name == name);
                match field.map(|field| self.sort_within(record.with(field.value), depth)) {
                    Some(Sort::Sequence(_)) if !self.guesses => Sort::Sequence(Rc::default()),
                    sort => sort.unwrap_or_default(),
                }
            }
            Sort::Like(Value::Record(record)) => {
                match record.index_of(name).map(|index| record.slot(index)) {
                    Some(Value::Choice(_)) | None => Sort::Unknown,
                    Some(value) => Sort::Like(value),
                }
            }
            Sort::Like(value) if value.part_names().contains(&name) => {
                Sort::of_type(Base::Number.one())
            }
            _ => {
                let (Some(attr), classes) = (Attr::named(name), owner.classes()) else {
                    return Sort::Unknown;
                };
                let types = classes.iter().filter_map(|class| class.attribute(attr));
                let sorts = types.map(|attribute| match attr {
                    Attr::Glyphs => Sort::Sequence(Rc::new(Sort::object(Class::Glyph))),
                    Attr::Parts => Sort::Sequence(Rc::new(Sort::object(Class::Part))),
                    Attr::Bounds => Sort::numbers(
                        &["x", "y", "width", "height"],
                        ("center", Value::Point(Point::ZERO)),
                    ),
                    // Its items may be sequences too.
                    _ if attribute.of.form == catalog::Form::Several && !self.guesses => {
                        Sort::Sequence(Rc::default())
                    }
                    _ => Sort::of_type(attribute.of),
                });
                sorts.reduce(Sort::or).unwrap_or_default()
            }
        }
    }

    fn result(&self, callee: Node, argument: Option<Sort>, depth: usize) -> Sort {
        if let Sort::Function(function) = self.sort_within(callee, depth) {
            return self.result_of(function, depth);
        }
        let Syntax::Member(owner, name) = *self.syntax(callee) else { return Sort::Unknown };
        match (self.sort_within(callee.with(owner), depth), self.text(name), argument) {
            (owner, "repeat", _) if owner.class() == Some(Class::Timeline) => owner,
            (owner, "find", _) if owner.class() == Some(Class::Svg) => Sort::object(Class::Part),
            (owner, "pointAt" | "pointAlong", _) if !owner.classes().is_empty() => {
                Sort::of_type(Base::Point.one())
            }
            (Sort::Sequence(_), "map", Some(Sort::Function(function))) => {
                Sort::Sequence(Rc::new(self.result_of(function, depth)))
            }
            (
                items @ Sort::Sequence(_),
                "filter" | "sort" | "sortBy" | "shuffle" | "reverse" | "slice",
                _,
            ) => items,
            _ => Sort::Unknown,
        }
    }

    fn result_of(&self, node: Node, depth: usize) -> Sort {
        let Syntax::Function(function) = self.syntax(node) else { return Sort::Unknown };
        if let Some(declared) = self.written_type(function.result) {
            return Sort::of_type(declared);
        }
        let body = node.with(function.body);
        let last =
            self.syntax(body).children().last().map(|last| self.span(node.with(*last)).start);
        let span = self.span(body);
        let before_last = &self.text(span)[..last.map_or(0, |last| (last - span.start) as usize)];
        match self.sort_within(body, depth) {
            sort if self.guesses => sort,
            _ if before_last.contains("return")
                || self.text(span).matches("return").count() > 1 =>
            {
                Sort::Unknown
            }
            // What a loop or a list gives here may be collected into one Timeline.
            Sort::Sequence(item) if item.classes().first().is_none_or(|class| !class.is_node()) => {
                Sort::Unknown
            }
            sort => sort,
        }
    }
}

fn operated(left: Sort, operator: Binary, right: Sort) -> Sort {
    use Binary::*;
    use Value::{Number, Point, String, Time};
    let base = match (operator, left.sample(), right.sample()) {
        (Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual | And | Or, ..) => {
            Base::Boolean
        }
        (_, Some(Number(_)), Some(Number(_))) | (Divide, Some(Time(_)), Some(Time(_))) => {
            Base::Number
        }
        (Add | Subtract, Some(Time(_)), _)
        | (Multiply | Divide, Some(Time(_)), Some(Number(_)))
        | (Multiply, _, Some(Time(_))) => Base::Time,
        (Add | Subtract | Multiply | Divide, Some(Point(_)), _) | (Multiply, _, Some(Point(_))) => {
            Base::Point
        }
        (Add, Some(String(_)), _) => Base::String,
        _ => Base::Any,
    };
    Sort::of_type(base.one())
}
