//! Expressions: literals, names, operators, calls and object literals.

use std::rc::Rc;

use super::globals::{self, RunValue};
use super::scope::Reads;
use super::statements::Purpose;
use super::{Binding, Compiler, Meaning, Names, Unit};
use crate::base::diagnostic::{Cause, Diagnostic};
use crate::base::source::Span;
use crate::base::suggestions;
use crate::catalog::{Access, Attr, Choice, Class, Role, Type, ValueType};
use crate::compile::code::{Expr, Kind, Member, Range};
use crate::compile::formula;
use crate::syntax::ast::{Field, Literal, NodeId, Syntax, Unary};
use crate::value::{Axis, Code, Keys, Value};

impl Compiler<'_> {
    pub(super) fn expression(&mut self, node: NodeId) -> Expr {
        self.statement(node, Purpose::VALUE)
    }

    pub(super) fn pair(&mut self, first: NodeId, second: NodeId) -> Box<[Expr; 2]> {
        Box::new([self.expression(first), self.expression(second)])
    }

    fn boxed(&mut self, node: NodeId) -> Box<Expr> {
        Box::new(self.expression(node))
    }

    /// An expression in a position where `bind` is allowed.
    pub(super) fn bindable(&mut self, node: NodeId) -> Expr {
        let Syntax::Bind(inner) = self.text.tree[node].syntax else {
            return self.function_with_wrong_arrow(node).unwrap_or_else(|| self.expression(node));
        };
        let span = self.span(node);
        let kind = self.eased_bind(inner, span).unwrap_or_else(|| {
            Kind::Bind(self.pure_function(span, |this| this.expression(inner)), None)
        });
        Expr { kind, span }
    }

    /// One that the script did not write as a function.
    pub(super) fn pure_function(
        &mut self,
        span: Span,
        body: impl FnOnce(&mut Self) -> Expr,
    ) -> u32 {
        self.begin_function();
        self.function_scope().can_return = false;
        let body = body(self);
        self.finish_function(None, span, Vec::new(), None, body)
    }

    pub(super) fn value(&mut self, syntax: &Syntax, span: Span) -> Kind {
        let kind = match *syntax {
            Syntax::Boolean(boolean) => Kind::Constant(Value::Boolean(boolean)),
            Syntax::Literal(ref literal) => match *literal {
                Literal::Number(number) => Kind::Constant(Value::Number(number)),
                Literal::Time { time, frames: None } => Kind::Constant(Value::Time(time)),
                Literal::Time { time, frames: Some(frames) } => Kind::Frames(time, frames),
                Literal::Color(color) => Kind::Constant(Value::Color(color)),
                Literal::Text(ref text, _) => Kind::Constant(Value::text(text.as_str())),
            },
            Syntax::Template(ref first, ref parts) => {
                let parts = parts.iter().map(|part| {
                    (self.expression(part.value), part.format.clone(), part.text.clone())
                });
                Kind::Template(first.clone(), parts.collect())
            }
            Syntax::Name(name, long_form) => {
                self.declared_type(long_form.map(|name| crate::syntax::ast::TypeName {
                    name,
                    sequence: false,
                    optional: false,
                }));
                self.name(name, false)
            }
            Syntax::Point(x, y) => Kind::Point(self.pair(x, y)),
            Syntax::Sequence(ref items) => {
                let items: Vec<Expr> = items.iter().map(|&item| self.bindable(item)).collect();
                self.program.usage.binds_items |=
                    items.iter().any(|it| matches!(it.kind, Kind::Bind(..)));
                Kind::Sequence(items)
            }
            Syntax::Range { from, to, inclusive, step } => {
                let from = self.expression(from);
                let to = self.expression(to);
                let step = step.map(|step| self.expression(step));
                Kind::Range(Box::new(Range { from, to, inclusive, step }))
            }
            Syntax::Record(ref fields) => {
                let keys = self.distinct_names(fields);
                Kind::Record(
                    Rc::new(keys),
                    fields
                        .iter()
                        .map(|field| (field.name_span, self.bindable(field.value)))
                        .collect(),
                )
            }
            Syntax::Object(class, ref fields) => self.object(class, fields),
            Syntax::Function(ref function) => Kind::Function(self.function(function, span)),
            Syntax::Member(owner, name) => match self.qualified(owner, name) {
                Some(kind) => kind,
                None => Kind::Member(self.boxed(owner), self.member(owner, name)),
            },
            Syntax::Index(sequence, index)
                if matches!(self.function_scope().reads, Reads::Picked(_)) =>
            {
                Kind::Index(Box::new([self.expression(sequence), self.unwatched(index)]))
            }
            Syntax::Index(sequence, index) => Kind::Index(self.pair(sequence, index)),
            Syntax::Call(callee, ref arguments) => self.call(callee, arguments, span),
            Syntax::Unary(Unary::Negate, operand) => Kind::Negate(self.boxed(operand)),
            Syntax::Unary(Unary::Not, operand) => Kind::Not(self.boxed(operand)),
            Syntax::Unary(Unary::Sizeof, operand) => Kind::Sizeof(self.boxed(operand)),
            Syntax::Unary(Unary::Dereference, operand) => Kind::Dereference(self.boxed(operand)),
            Syntax::Unary(Unary::AddressOf, operand) => {
                Kind::AddressOf(Box::new(self.place(operand, "point at")))
            }
            Syntax::Binary(mut first, operator, last) => {
                let mut rest = vec![(operator, last)];
                while let Syntax::Binary(left, operator, right) = self.text.tree[first].syntax {
                    rest.push((operator, right));
                    first = left;
                }
                let first = self.boxed(first);
                let rest = rest
                    .into_iter()
                    .rev()
                    .map(|(operator, operand)| (operator, self.expression(operand)))
                    .collect();
                formula::chain(first, rest, span, self.program.catalog)
            }
            Syntax::Indexof(name) => self.indexof(name),
            Syntax::Bind(_) => self.fail(
                Diagnostic::error(
                    "`bind` must be the whole value of a variable, attribute, field or element",
                )
                .at(span)
                .help("put it first: `var y = bind x * 2`"),
            ),
            _ => self.animation(syntax, span),
        };
        let is_read = matches!(
            kind,
            Kind::Variable(_) | Kind::Member(..) | Kind::Index(_) | Kind::Method(..)
        );
        match self.function_scope().reads.clone() {
            Reads::Watched if is_read => Kind::Watched(Box::new(Expr { kind, span })),
            Reads::Picked(picks) => self.as_path(kind, span, picks),
            _ => kind,
        }
    }

    pub(super) fn name(&mut self, span: Span, is_called: bool) -> Kind {
        let text = self.text.clone();
        let name = text.at(span);
        match self.meaning_of(name, span) {
            Some(Meaning::Variable(variable)) => Kind::Variable(variable),
            Some(Meaning::Namespace(_)) => {
                let error = Diagnostic::error(format!("`{name}` is an imported file, not a value"))
                    .at(span);
                self.fail(error.help(format!("name something in it: `{name}.something`")))
            }
            Some(Meaning::Class(_)) => self.class_is_no_value(span),
            Some(Meaning::Member) => self.bare_member(span),
            None if name == "this"
                && let Some(this) = self.this() =>
            {
                Kind::Variable(this)
            }
            None if self.is_in_standard_library()
                && let Some(index) = self.program.catalog.internal_function(name) =>
            {
                Kind::Constant(globals::function(self.program.catalog, index))
            }
            None if let Some(value) = self.repl_value(name) => Kind::Constant(value),
            None if let Some(value) = globals::run_value(name) => {
                self.program.usage.reads_mouse |= value == RunValue::Mouse;
                Kind::Run(value)
            }
            None => {
                let Some(value) = globals::value(self.program.catalog, name, is_called) else {
                    return self.unknown_name(span);
                };
                self.program.usage.stretches |= matches!(value, Value::Choice(Choice::Stretch));
                self.program.usage.sounds |= matches!(&value, Value::Function(it)
                    if matches!(it.code, Code::Library(index) if self.program.catalog.signature(index).sounds));
                Kind::Constant(value)
            }
        }
    }

    fn repl_value(&self, name: &str) -> Option<Value> {
        match (self.unit, name) {
            (Unit::Entry | Unit::Query, "_") => {
                self.program.last_value.clone().map(|(value, _)| value)
            }
            (Unit::Entry | Unit::Query, "picked") => self.program.picked.clone(),
            _ => None,
        }
    }

    fn class_is_no_value(&mut self, span: Span) -> Kind {
        let name = self.text.at(span);
        let error = Diagnostic::error(format!("`{name}` is a class, not a value")).at(span);
        self.fail(error.help(format!("make one with braces: `{name} {{ … }}`")))
    }

    /// `lib.name`, or another language's `Color.RED`. `None` if `owner` is a value.
    pub(super) fn qualified(&mut self, owner: NodeId, member: Span) -> Option<Kind> {
        let text = self.text.clone();
        let Syntax::Name(owner, _) = text.tree[owner].syntax else { return None };
        let prefix = text.at(owner);
        let name = text.at(member);
        match self.meaning_of(prefix, owner) {
            Some(Meaning::Namespace(names)) => Some(self.imported(&names, prefix, member)),
            None if globals::value(self.program.catalog, prefix, false).is_none()
                && globals::run_value(prefix).is_none()
                && !self
                    .class
                    .is_some_and(|class| prefix == "this" || class.attribute(prefix).is_some())
                && !self.has_enough_errors() =>
            {
                let is_class_like = prefix.starts_with(char::is_uppercase) || prefix == "console";
                let known = globals::names(self.program.catalog);
                let known = known.iter().map(String::as_str).collect::<Vec<_>>();
                let whole = format!("{prefix}.{name}");
                let error = Diagnostic::error(format!("unknown name `{whole}`"))
                    .caused_by(Cause::UnknownName)
                    .at(owner.to(member));
                let foreign = [Some(&*whole), is_class_like.then_some(name)].into_iter().flatten();
                let mut explained =
                    foreign.filter_map(|name| suggestions::foreign(error.clone(), name, &known));
                Some(self.fail(explained.next()?))
            }
            _ => None,
        }
    }

    fn imported(&mut self, names: &Names, namespace: &str, member: Span) -> Kind {
        let name = self.text.at(member);
        if let Some(Binding { meaning: Meaning::Variable(variable), span, .. }) = names.get(name) {
            self.note_use(member, *span);
            return Kind::Variable(self.reach(variable.clone(), 0));
        }
        if let Some(Binding { meaning: Meaning::Class(_), .. }) = names.get(name) {
            return self.class_is_no_value(member);
        }
        let error = Diagnostic::error(format!("`{namespace}` has no `{name}`")).at(member);
        if self.has_enough_errors() {
            return self.fail(error);
        }
        self.fail(suggestions::suggest(error, name, names.keys().map(|name| &**name)))
    }

    pub(super) fn member(&self, owner: NodeId, span: Span) -> Rc<Member> {
        let name = self.text.at(span);
        let outer = match self.text.tree[owner].syntax {
            Syntax::Member(_, outer) => self.text.at(outer),
            _ => "",
        };
        let size_axis = match (outer, name) {
            ("bounds", "width") => Some(Axis::X),
            ("bounds", "height") => Some(Axis::Y),
            _ => None,
        };
        Member::new(name, size_axis, self.is_in_standard_library(), span)
    }

    fn indexof(&mut self, span: Span) -> Kind {
        let name = self.text.at(span).to_owned();
        match self.meaning_of(&format!("indexof {name}"), span) {
            Some(Meaning::Variable(variable)) => Kind::Variable(variable),
            _ => {
                let error = Diagnostic::error(format!(
                    "`{name}` is not the variable of a `for` around this"
                ))
                .at(span);
                self.fail(error.help("`xs.indexOf(value)` finds a value in a sequence"))
            }
        }
    }

    pub(super) fn distinct_names(&mut self, fields: &[Field]) -> Keys {
        let mut keys = Keys::default();
        let mut spans = Vec::new();
        for field in fields {
            match keys.find(&field.name) {
                None => {
                    keys.extend([field.name.as_str().into()]);
                    spans.push(field.name_span);
                }
                Some(first) => {
                    let error = Diagnostic::error(format!("`{}` is given twice", field.name))
                        .at(field.name_span);
                    self.errors.push(error.related(spans[first], "first given here"));
                }
            }
        }
        keys
    }

    fn object(&mut self, name: Span, fields: &[Field]) -> Kind {
        let Some(class) = self.class_to_make(name) else {
            fields.iter().for_each(|field| drop(self.bindable(field.value)));
            return Kind::Constant(Value::Null);
        };
        self.distinct_names(fields);
        let mut methods = self.program.catalog.methods_of(ValueType::Object(class));
        self.program.usage.sounds |= methods.any(|method| method.sounds);
        let made = &mut self.program.usage.classes_made_in_functions;
        if self.functions.len() > 1 && !made.contains(&class) {
            made.push(class);
        }
        Kind::Object(
            class,
            fields.iter().filter_map(|field| self.attribute(class, field)).collect(),
        )
    }

    pub(super) fn attribute(&mut self, class: Class, field: &Field) -> Option<(Attr, Expr)> {
        let mut value = self.bindable(field.value);
        let Some(attribute) = class.attribute(&field.name) else {
            let mut error = self.program.catalog.unknown_attribute(class, &field.name, false);
            if self.class == Some(class) && error.replacement.is_none() {
                error = error.help(match class.base {
                    None if field.name == "content" => {
                        "a class that is a node `extends Group`".into()
                    }
                    _ => format!("a new attribute is declared with `var {} = …`", field.name),
                });
            }
            self.errors.push(error.at(field.name_span));
            return None;
        };
        if attribute.access == Access::ReadOnly {
            self.errors.push(attribute.read_only_error().at(field.name_span));
        }
        self.check_constant(&value, attribute.of, &format!("`{}`", field.name));
        if let (Kind::Bind(_, link), &Syntax::Bind(target)) =
            (&mut value.kind, &self.text.tree[field.value].syntax)
            && matches!(attribute.role, Role::PlayPosition)
        {
            *link = self.plain_target(target);
        }
        Some((attribute, value))
    }

    /// What `position: bind target` goes both ways with.
    pub(super) fn plain_target(&mut self, node: NodeId) -> Option<Box<Expr>> {
        let is_plain = matches!(
            self.text.tree[node].syntax,
            Syntax::Name(..)
                | Syntax::Member(..)
                | Syntax::Index(..)
                | Syntax::Unary(Unary::Dereference, _)
        );
        // It is compiled a second time here, which would double with each bind inside it.
        let is_plain =
            is_plain && !self.text.tree.contains(node, |it| matches!(it, Syntax::Bind(_)));
        let known = self.errors.len();
        let place = is_plain.then(|| self.place(node, "bind"))?;
        (self.errors.drain(known..).count() == 0).then(|| Box::new(place))
    }

    /// Finds a literal of the wrong type, also in code that never runs.
    pub(super) fn check_constant(&mut self, value: &Expr, wanted: Type, what: &str) {
        if let Kind::Constant(constant) = &value.kind
            && !constant.is_null()
            && let Err(error) = constant.found().check_fit(wanted, &|| what.into())
        {
            self.errors.push(error.at(value.span));
        }
    }
}
