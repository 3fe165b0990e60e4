//! `class`: describes a file's classes before anything else, and then compiles their bodies.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::code::{ClassCode, ClassStep, Expr, Kind, Member, Variable};
use super::statements::Purpose;
use super::{Binding, Compiler, Meaning};
use crate::base::diagnostic::{Diagnostic, Fallible, with_article};
use crate::base::limits;
use crate::base::number::grouped;
use crate::base::source::Span;
use crate::catalog::script_class::{
    self, ClassDraft, ClassReference, MemberDraft, MemberKind, TypeDraft,
};
use crate::catalog::{Access, BaseType, Cardinality, Class, Role, Type};
use crate::syntax::ast::{self, NodeId, Syntax};
use crate::syntax::doc_above;

/// The object, under a name that no script can hide.
const THIS: &str = "this object";

/// In a script and all that it imports.
const MOST_CLASSES: usize = 2_000;
/// Of one class, which has a copy of each that it inherits.
const MOST_MEMBERS: usize = 1_000;

/// A `class` statement.
struct Written<'a> {
    class: &'a ast::Class,
    span: Span,
    /// By its place among those of the file.
    base: Option<ClassReference>,
}

impl Compiler<'_> {
    /// Gives each class among the top-level statements its name.
    pub(super) fn declare_classes(&mut self, nodes: &[NodeId]) {
        let text = self.text.clone();
        let mut written: Vec<Written> = (nodes.iter().map(|&node| &text.tree[node]))
            .filter_map(|node| match &node.syntax {
                Syntax::Class(class) => Some(Written { class, span: node.span, base: None }),
                _ => None,
            })
            .collect();
        if written.is_empty() {
            return;
        }
        let mut places: FxHashMap<&str, usize> =
            written.iter().enumerate().map(|(at, it)| (text.at(it.class.name), at)).collect();
        for (at, one) in written.iter_mut().enumerate() {
            // `class Grid extends Grid` means the one that it hides.
            let own = |base: Span| places.get(text.at(base)).copied().filter(|found| *found != at);
            one.base = one.class.base.and_then(|base| match own(base) {
                Some(found) => Some(ClassReference::Drafted(found)),
                None => self.outside_base(base).map(ClassReference::Known),
            });
        }
        let order = self.bases_first(&mut written);
        if let Err(error) = self.check_sizes(&written, &order) {
            return self.undeclared.get_or_insert_default().push(error);
        }
        let mut ranks = vec![0; order.len()];
        order.iter().enumerate().for_each(|(rank, &at)| ranks[at] = rank);
        places.values_mut().for_each(|at| *at = ranks[*at]);
        let mut drafts = Vec::with_capacity(order.len());
        for Written { class, span, base } in order.iter().map(|&at| &written[at]) {
            drafts.push(ClassDraft {
                name: text.at(class.name).into(),
                doc: doc_above(&text.source.text, span.start),
                ordinal: self.program.classes.len(),
                base: base.map(|base| match base {
                    ClassReference::Drafted(at) => ClassReference::Drafted(ranks[at]),
                    known => known,
                }),
                members: class
                    .statements
                    .iter()
                    .filter_map(|&it| self.member_draft(it, &places))
                    .collect(),
            });
            self.program.classes.push(Rc::default());
        }
        let classes = script_class::described(drafts);
        for (one, rank) in written.iter().zip(ranks) {
            self.declare_as(one.class.name, Meaning::Class(classes[rank]));
            self.note_class(one.class.name, classes[rank]);
        }
        for one in &written {
            if let (Some(base), Some(ClassReference::Drafted(_))) = (one.class.base, one.base) {
                self.own_class(base);
            }
        }
    }

    /// In `order`, a class comes after its base.
    fn check_sizes(&self, written: &[Written], order: &[usize]) -> Fallible<()> {
        let room = MOST_CLASSES.saturating_sub(self.program.classes.len());
        if let Some(extra) = written.get(room) {
            let message = format!(
                "the number of classes is over the limit of {}",
                grouped(MOST_CLASSES as u64)
            );
            return Err(Diagnostic::error(message).at(extra.class.name));
        }
        let is_member = |node: &&NodeId| match &self.text.tree[**node].syntax {
            Syntax::Function(function) => function.name.is_some(),
            other => matches!(other, Syntax::Variable(_)),
        };
        let mut sizes = vec![0; written.len()];
        for &at in order {
            let Written { class, base, .. } = written[at];
            let inherited = match base {
                Some(ClassReference::Drafted(base)) => sizes[base],
                Some(ClassReference::Known(base)) => base.members().len(),
                None => 0,
            };
            sizes[at] = inherited + class.statements.iter().filter(is_member).count();
            if sizes[at] > MOST_MEMBERS {
                let message = format!(
                    "this class is over the limit of {} members",
                    grouped(MOST_MEMBERS as u64)
                );
                let error = Diagnostic::error(message).at(class.name);
                return Err(error.help("those that it inherits count too; data can go in a record"));
            }
        }
        Ok(())
    }

    fn outside_base(&mut self, name: Span) -> Option<Class> {
        let base = self.class_to_make(name)?;
        if base.is_node() || base.script.is_some() {
            return Some(base);
        }
        let error = Diagnostic::error(format!("a class cannot extend `{base}`")).at(name);
        self.errors
            .push(error.help("it extends a node, such as `Group`, or another class of yours"));
        None
    }

    /// An order for the classes. One that extends itself, or too long a line, loses its base.
    fn bases_first(&mut self, written: &mut [Written]) -> Vec<usize> {
        let base_of = |one: &Written| match one.base {
            Some(ClassReference::Drafted(base)) => Some(base),
            _ => None,
        };
        let depth_of = |written: &[Written], at| {
            let line = std::iter::successors(Some(at), |&at| base_of(&written[at]));
            line.take(limits::NESTING + 1).count()
        };
        for at in 0..written.len() {
            if let Some(base) =
                written[at].class.base.filter(|_| depth_of(written, at) > limits::NESTING)
            {
                let message = format!(
                    "this class extends itself, or its line is over the limit of {} classes",
                    limits::NESTING
                );
                self.errors.push(Diagnostic::error(message).at(base));
                written[at].base = None;
            }
        }
        let mut order: Vec<usize> = (0..written.len()).collect();
        order.sort_by_cached_key(|&at| depth_of(written, at));
        order
    }

    fn member_draft(&self, node: NodeId, places: &FxHashMap<&str, usize>) -> Option<MemberDraft> {
        let text = &*self.text;
        let ast::Node { syntax, span } = &text.tree[node];
        let (name, kind, of, written) = match syntax {
            Syntax::Variable(variable) => {
                let value = variable.value.map_or("", |value| text.at(text.tree[value].span));
                let is_short = value.len() <= 24 && !value.contains('\n');
                let of = variable.declared.and_then(|declared| self.type_draft(declared, places));
                (
                    variable.name,
                    if variable.constant { MemberKind::Constant } else { MemberKind::Variable },
                    of.unwrap_or(TypeDraft::Known(BaseType::Any.one())),
                    if is_short { value } else { "…" },
                )
            }
            Syntax::Function(function) => {
                let name = function.name?;
                let head =
                    Span { start: name.end, end: text.tree[function.body].span.start, ..name };
                (
                    name,
                    MemberKind::Function,
                    TypeDraft::Known(BaseType::Function.one()),
                    text.at(head).trim(),
                )
            }
            _ => return None,
        };
        let doc = doc_above(&text.source.text, span.start);
        let is_from_library = self.program.catalog.is_module(&text.source.name);
        // Only the library can see both ends of a glide.
        let glides = is_from_library
            && kind == MemberKind::Variable
            && matches!(of, TypeDraft::Known(Type { base: BaseType::Any | BaseType::Node, .. }));
        Some(MemberDraft {
            name: text.at(name).into(),
            doc,
            kind,
            of,
            written: written.into(),
            glides,
            is_from_library,
        })
    }

    /// An unknown type is reported as the body is compiled.
    fn type_draft(
        &self,
        written: ast::TypeName,
        places: &FxHashMap<&str, usize>,
    ) -> Option<TypeDraft> {
        let cardinality = Cardinality::written(written.sequence, written.optional);
        let name = self.text.at(written.name);
        if let Some(&place) = places.get(name) {
            return Some(TypeDraft::Drafted(place, cardinality));
        }
        let own = self.class_binding(name).map(|(class, _)| BaseType::Class(class));
        let base = own.or_else(|| self.program.catalog.base_type(name))?;
        Some(TypeDraft::Known(Type { base, cardinality }))
    }

    /// A class of the script's that `Name` or `lib.Name` stands for, and where it is declared.
    fn class_binding(&self, written: &str) -> Option<(Class, Span)> {
        let binding = match written.split_once('.') {
            None => self.names.get(written)?,
            Some((prefix, name)) => match &self.names.get(prefix.trim())?.meaning {
                Meaning::Namespace(names) => names.get(name.trim())?,
                _ => return None,
            },
        };
        if let Meaning::Class(class) = binding.meaning { Some((class, binding.span)) } else { None }
    }

    pub(super) fn own_class(&mut self, name: Span) -> Option<Class> {
        let text = self.text.clone();
        let written = text.at(name);
        let (class, declaration) = self.class_binding(written)?;
        let last = written.rsplit('.').next().unwrap_or_default().trim();
        self.note_use(Span { start: name.end - last.len() as u32, ..name }, declaration);
        if let Some((prefix, _)) = written.split_once('.') {
            let prefix = prefix.trim();
            self.meaning_of(prefix, Span { end: name.start + prefix.len() as u32, ..name });
        }
        self.note_class(name, class);
        Some(class)
    }

    /// The class of a literal or of `extends`. If there is none, that is an error.
    pub(super) fn class_to_make(&mut self, name: Span) -> Option<Class> {
        let text = self.text.clone();
        let written = text.at(name);
        let built_in = self.program.catalog.class(written).filter(|class| !class.is_piece);
        let found = self.own_class(name).or(built_in);
        if found.is_none() {
            self.unknown_class(name);
        }
        found
    }

    pub(super) fn class_body(&mut self, written: &ast::Class, span: Span) -> Kind {
        let text = self.text.clone();
        if !self.is_top_level() {
            return self
                .fail(Diagnostic::error("a `class` belongs at the top level of a file").at(span));
        }
        let declared = self.class_binding(text.at(written.name));
        let Some((class, _)) = declared.filter(|(_, at)| *at == written.name) else {
            return Kind::Constant(Default::default());
        };
        self.begin_function();
        let slot = self.new_slot();
        self.name_slot(THIS.into(), slot, written.name);
        self.class = Some(class);
        written.statements.iter().for_each(|&node| self.declare_member(class, node));
        let mut code = ClassCode::default();
        written.statements.iter().for_each(|&node| self.class_statement(class, node, &mut code));
        self.class = None;
        self.functions.pop();
        if let Some(script) = class.script {
            self.program.classes[script.ordinal] = Rc::new(code);
        }
        Kind::Constant(Default::default())
    }

    fn declare_member(&mut self, class: Class, node: NodeId) {
        let (name, is_constant, declared, is_function) = match &self.text.clone().tree[node].syntax
        {
            Syntax::Variable(it) => (it.name, it.constant, self.declared_type(it.declared), false),
            Syntax::Function(function) if let Some(name) = function.name => {
                (name, true, None, true)
            }
            _ => return,
        };
        let word = self.text.at(name);
        if let Some((base, inherited)) =
            class.base.and_then(|base| Some((base, base.member(word)?)))
            && !(is_function && matches!(inherited.role, Role::Method))
        {
            let message = format!("{} has `{word}` already", with_article(base.name));
            let help = match inherited.access {
                Access::Full => {
                    format!("to give it another default, write `{word}: …`")
                }
                _ => "only a function may be overridden, and only by a function".into(),
            };
            self.errors.push(Diagnostic::error(message).at(name).help(help));
        }
        self.declare_binding(Binding::member(name, is_constant, declared));
    }

    fn class_statement(&mut self, class: Class, node: NodeId, code: &mut ClassCode) {
        let text = self.text.clone();
        let ast::Node { syntax, span } = &text.tree[node];
        let span = *span;
        if let Syntax::Function(function) = syntax
            && let Some(name) = function.name
        {
            return code.methods.push((text.at(name).into(), self.function(function, span)));
        }
        self.begin_function();
        self.function_scope().can_return = false;
        let (attr, body) = match syntax {
            Syntax::Variable(variable) => {
                let attr = class.member(text.at(variable.name));
                let value = variable.value.map(|value| self.bindable(value));
                self.check_initial(variable, value.as_ref(), attr.map(|attr| attr.of));
                (attr, value)
            }
            Syntax::Default(field) => {
                let inherited = class.base.filter(|base| {
                    class.member(&field.name).is_none() || base.member(&field.name).is_some()
                });
                if inherited.is_none() && class.member(&field.name).is_some() {
                    let message = format!("`{}` is declared in this class", field.name);
                    let error = Diagnostic::error(message).at(field.name_span);
                    self.errors.push(error.help("give it its value there, with `=`"));
                }
                let (attr, value) = self.attribute(class, field).unzip();
                if attr.is_some()
                    && code.steps.iter().any(|step| step.attr == attr)
                    && inherited.is_some()
                {
                    let error = Diagnostic::error(format!("`{}` is given twice", field.name));
                    self.errors.push(error.at(field.name_span));
                }
                (attr, value)
            }
            _ if let Some(error) = self.function_without_keyword(syntax) => {
                self.errors.push(error);
                (None, None)
            }
            _ => (None, Some(self.statement(node, Purpose::COLLECTED))),
        };
        let span = body.as_ref().map_or(span, |body| body.span);
        let function = match body {
            Some(body) => Some(self.finish_function(None, span, Vec::new(), None, body)),
            None => self.functions.pop().and(None),
        };
        code.steps.push(ClassStep { attr, function, span });
    }

    /// `go() { … }`, as JavaScript declares a method, where there is no `go` to call.
    fn function_without_keyword(&mut self, statement: &Syntax) -> Option<Diagnostic> {
        let text = self.text.clone();
        let Syntax::Call(callee, arguments) = statement else { return None };
        let Syntax::Name(span, _) = text.tree[*callee].syntax else { return None };
        let name = text.at(span);
        let has_block = matches!(text.tree[*arguments.last()?].syntax, Syntax::Argument(None, _));
        let is_known =
            self.look_up(name).is_some() || self.program.catalog.function(name).is_some();
        let help = match name {
            "constructor" | "init" | "__init__" => "a class has no constructor: declare `var size = 1`, and give it in braces, as in `Box { size: 2 }`".into(),
            _ => format!("to declare it, write `function {name}(…) {{ … }}`"),
        };
        let error = Diagnostic::error(format!("unknown name `{name}`")).at(span).help(help);
        (has_block && !is_known).then_some(error)
    }

    /// The object whose class is being compiled.
    pub(super) fn this(&mut self) -> Option<Variable> {
        if let Meaning::Variable(variable) = self.look_up(THIS)?.meaning {
            Some(variable)
        } else {
            None
        }
    }

    /// A member that is named by itself.
    pub(super) fn bare_member(&mut self, name: Span) -> Kind {
        let Some(this) = self.this() else { return self.unknown_name(name) };
        let this = Expr { kind: Kind::Variable(this), span: name };
        Kind::Member(Box::new(this), Member::new(self.text.at(name), None, false, name))
    }
}
