//! What each name means at each point of a script.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Compiler, Program, Unit, globals, standard};
use crate::base::diagnostic::{Cause, Diagnostic};
use crate::base::source::Span;
use crate::base::suggestions;
use crate::catalog::{BaseType, Cardinality, Class, Type};
use crate::compile::code::{Declaration, Expr, FunctionCode, Kind, Path, Variable};
use crate::compile::formula::Formula;
use crate::syntax::ast::{Syntax, TypeName};
use crate::value::{Store, Value};

pub type Names = FxHashMap<Rc<str>, Binding>;

#[derive(Clone)]
pub struct Binding {
    pub meaning: Meaning,
    pub span: Span,
    pub is_constant: bool,
    pub is_imported: bool,
    pub(super) declared: Option<Type>,
    /// False above its declaration, where only functions may name it.
    is_ready: bool,
}

#[derive(Clone)]
pub enum Meaning {
    Variable(Variable),
    Namespace(Rc<Names>),
    Class(Class),
    /// Of the class that is being compiled.
    Member,
}

/// What becomes of the reads in an expression.
#[derive(Clone, Default)]
pub(super) enum Reads {
    #[default]
    Plain,
    /// In a key's value.
    Watched,
    /// In `current` or `follow`, with the variable that has the picks.
    Picked(Variable),
}

#[derive(Default)]
pub(super) struct FunctionScope {
    pub blocks: Vec<Names>,
    pub slots: u32,
    /// Each with the depth of the function that declared it, and its slot there.
    captures: Vec<((usize, u32), Variable)>,
    globals: FxHashMap<u64, Rc<Store>>,
    pub in_loop: bool,
    pub can_return: bool,
    pub reads: Reads,
    pub paths: Vec<Path>,
}

impl Binding {
    pub(super) fn constant(meaning: Meaning, span: Span) -> Binding {
        Binding {
            meaning,
            span,
            is_constant: true,
            is_imported: false,
            declared: None,
            is_ready: true,
        }
    }

    pub(super) fn member(span: Span, is_constant: bool, declared: Option<Type>) -> Binding {
        Binding { is_constant, declared, ..Binding::constant(Meaning::Member, span) }
    }

    pub fn store(&self) -> Option<&Rc<Store>> {
        if let Meaning::Variable(Variable::Global(store)) = &self.meaning {
            Some(store)
        } else {
            None
        }
    }
}

impl Compiler<'_> {
    pub(super) fn function_scope(&mut self) -> &mut FunctionScope {
        let innermost = self.functions.len() - 1;
        &mut self.functions[innermost]
    }

    pub(super) fn is_top_level(&self) -> bool {
        matches!(&self.functions[..], [only] if only.blocks.is_empty())
    }

    fn innermost_names(&mut self) -> &mut Names {
        let block = self.functions.last_mut().and_then(|function| function.blocks.last_mut());
        block.unwrap_or(&mut self.names)
    }

    pub(super) fn new_slot(&mut self) -> u32 {
        let function = self.function_scope();
        function.slots += 1;
        function.slots - 1
    }

    /// Adds a name to the innermost block. It stays unready until `make_ready`.
    pub(super) fn declare(&mut self, span: Span, is_constant: bool, declared: Option<Type>) {
        let name: Rc<str> = self.text.at(span).into();
        if self.is_declared_twice(span) {
            return;
        }
        let earlier =
            self.innermost_names().get(&name).filter(|earlier| !earlier.is_imported).cloned();
        let mut is_ready = false;
        let variable = match earlier {
            // Functions from earlier REPL entries go on to see the new value.
            Some(Binding { meaning: Meaning::Variable(variable), .. })
                if self.unit != Unit::Module =>
            {
                is_ready = true;
                variable
            }
            _ if self.is_top_level() => Variable::Global(Store::variable(Value::Unset)),
            _ => Variable::Local(self.new_slot()),
        };
        let meaning = Meaning::Variable(variable);
        self.innermost_names().insert(
            name,
            Binding { meaning, span, is_constant, is_imported: false, declared, is_ready },
        );
    }

    pub(super) fn declare_as(&mut self, span: Span, meaning: Meaning) {
        self.declare_binding(Binding::constant(meaning, span));
    }

    pub(super) fn declare_binding(&mut self, binding: Binding) {
        if !self.is_declared_twice(binding.span) {
            let name = self.text.at(binding.span).into();
            self.innermost_names().insert(name, binding);
        }
    }

    /// If it is, that is an error.
    fn is_declared_twice(&mut self, span: Span) -> bool {
        let text = self.text.clone();
        let name = text.at(span);
        let is_own = |earlier: &&Binding| !earlier.is_imported && earlier.span.file == span.file;
        let Some(earlier) = self.innermost_names().get(name).filter(is_own).map(|it| it.span)
        else {
            return false;
        };
        self.program.index.iter_mut().for_each(|index| index.declared_twice += 1);
        let is_variable =
            |at: Span| text.source.text[..at.start as usize].trim_end().ends_with("var");
        let (first, again) = (earlier.min(span), earlier.max(span));
        let help = match is_variable(first) && is_variable(again) {
            true => format!("to change it, write `{name} = …` with no `var`"),
            false => "give one of them another name".into(),
        };
        let error = Diagnostic::error(format!("`{name}` is declared twice")).at(again);
        self.errors.push(
            error.label("declared again here").related(first, "first declared here").help(help),
        );
        true
    }

    /// Whether it means anything here.
    pub(super) fn is_known(&self, name: &str) -> bool {
        let blocks = self.functions.iter().flat_map(|function| &function.blocks);
        blocks.chain([&self.names]).any(|names| names.contains_key(name))
            || self.program.catalog.class(name).is_some()
    }

    pub(super) fn name_slot(&mut self, name: String, slot: u32, span: Span) {
        let binding = Binding::constant(Meaning::Variable(Variable::Local(slot)), span);
        self.innermost_names().insert(name.into(), binding);
    }

    /// Gives the variable and the type of a name that `declare` has added.
    pub(super) fn make_ready(&mut self, span: Span) -> (Variable, Option<Type>) {
        let text = self.text.clone();
        match self.innermost_names().get_mut(text.at(span)) {
            Some(Binding { meaning: Meaning::Variable(variable), declared, is_ready, .. }) => {
                *is_ready = true;
                (variable.clone(), *declared)
            }
            _ => (Variable::Local(self.new_slot()), None),
        }
    }

    pub(super) fn is_declared_at(&mut self, span: Span) -> bool {
        let text = self.text.clone();
        self.innermost_names().get(text.at(span)).is_some_and(|binding| binding.span == span)
    }

    /// What a script's own name means here.
    pub(super) fn look_up(&mut self, name: &str) -> Option<Binding> {
        let innermost = self.functions.len() - 1;
        let blocks = self.functions.iter().enumerate().rev();
        let blocks = blocks.flat_map(|(depth, function)| {
            function.blocks.iter().rev().map(move |names| (depth, names))
        });
        let mut found = blocks
            .chain([(0, &self.names)])
            .filter_map(|(depth, names)| Some((depth, names.get(name)?)));
        let (depth, mut binding) = found
            .find(|(depth, binding)| binding.is_ready || *depth < innermost)
            .map(|(depth, binding)| (depth, binding.clone()))?;
        drop(found);
        if let Meaning::Variable(variable) = &mut binding.meaning {
            *variable = self.reach(variable.clone(), depth);
        }
        Some(binding)
    }

    /// How the innermost function names a variable that the function at `depth` declared.
    pub(super) fn reach(&mut self, mut variable: Variable, depth: usize) -> Variable {
        if let Variable::Global(store) = &variable {
            self.functions[1..]
                .iter_mut()
                .for_each(|function| drop(function.globals.insert(store.serial, store.clone())));
        }
        let Variable::Local(slot) = variable else { return variable };
        for function in &mut self.functions[depth + 1..] {
            let known = function.captures.iter().position(|(origin, _)| *origin == (depth, slot));
            let index = known.unwrap_or_else(|| {
                function.captures.push(((depth, slot), variable.clone()));
                function.captures.len() - 1
            });
            variable = Variable::Captured(index as u32);
        }
        variable
    }

    fn visible(&self) -> impl Iterator<Item = (&Rc<str>, &Binding)> {
        self.functions.iter().flat_map(|function| &function.blocks).chain([&self.names]).flatten()
    }

    pub(super) fn unknown_name(&mut self, span: Span) -> Kind {
        let name = self.text.at(span);
        let error = Diagnostic::error(format!("unknown name `{name}`"))
            .caused_by(Cause::UnknownName)
            .at(span)
            .label("not declared");
        let error = if self.has_enough_errors() {
            error
        } else if let Some((_, later)) = self.visible().find(|(known, _)| &***known == name) {
            Diagnostic::error(format!("`{name}` is used before its declaration"))
                .at(span)
                .related(later.span, "declared here")
        } else if self.class.is_some_and(|class| class.attribute(name).is_some()) {
            let written = format!("this.{name}");
            error.help(format!("what a class inherits is named `{written}`")).replace_with(written)
        } else if self.unit == Unit::Entry && name == "_" {
            error.help("`_` is the last value that was shown, and there has been none")
        } else if self.unit == Unit::Entry && name == "picked" {
            let error = Diagnostic::error("no node is selected, so there is no `picked`").at(span);
            error.help("press I in the window, and click one")
        } else if is_in_tex_group(&self.text.source.text[..span.start as usize]) {
            error.help("in quotes, braces put a value in; write a formula between backticks")
        } else if name == "this" {
            error.help("`this` is the object in the body of a `class`")
        } else if let Some((scene, span)) = self.scene_declaring(name) {
            let help = "each scene has its own names; declare it above the scenes to share it";
            error.related(span, format!("this one belongs to the scene `{scene}`")).help(help)
        } else if self.program.catalog.is_stage(name) {
            error
                .help("the Stage is named `stage`, and `Stage { … }` sets it up")
                .replace_with("stage")
        } else if self.program.catalog.class(name).is_some() {
            // `Math.sin(x)` comes from elsewhere.
            let is_prefix = self.text.source.text[span.end as usize..].starts_with('.');
            let advice = suggestions::foreign(error.clone(), name, &[]).filter(|_| is_prefix);
            advice.unwrap_or_else(|| error.help(format!("make one with braces: `{name} {{ … }}`")))
        } else if let Some(module) = standard::module_with(self.program.catalog, name) {
            error.help(format!("put `import \"{module}\"` at the top"))
        } else if self.program.catalog.methods().any(|method| method.name == name) {
            error.help(format!("`{name}` is a method: write `value.{name}(…)`"))
        } else if let Some(class) = suggestions::counterparts(name)
            .find(|ours| self.program.catalog.class(ours).is_some())
            .filter(|_| name.starts_with(char::is_uppercase))
        {
            error.help(format!("that is a `{class}` here, made with braces: `{class} {{ … }}`"))
        } else {
            let built_in = globals::names(self.program.catalog);
            let known =
                self.visible().map(|(name, _)| &**name).chain(built_in.iter().map(String::as_str));
            suggestions::suggest(error, name, known)
        };
        self.fail(error)
    }

    /// The name of a scene that has `name` for itself, and where it declares that.
    fn scene_declaring(&self, name: &str) -> Option<(&str, Span)> {
        let tree = &self.text.tree;
        tree.statements.iter().find_map(|&node| {
            let Syntax::Scene { name: scene, body, .. } = tree[node].syntax else { return None };
            tree[body].syntax.children().into_iter().find_map(|inner| match &tree[inner].syntax {
                Syntax::Variable(it) if self.text.at(it.name) == name => {
                    Some((self.text.at(scene), it.name))
                }
                _ => None,
            })
        })
    }

    pub(super) fn declared_type(&mut self, written: Option<TypeName>) -> Option<Type> {
        let TypeName { name, sequence, optional } = written?;
        let cardinality = Cardinality::written(sequence, optional);
        let own = self.own_class(name).map(BaseType::Class);
        let text = self.text.at(name);
        if let Some(base) = own.or_else(|| self.program.catalog.base_type(text)) {
            return Some(Type { base, cardinality });
        }
        let known = BaseType::DECLARABLE
            .iter()
            .map(|(name, _)| *name)
            .chain(self.program.catalog.classes.iter().map(|class| class.name))
            .chain(self.own_class_names());
        self.errors.push(suggestions::suggest(
            Diagnostic::error(format!("unknown type `{text}`")).at(name),
            text,
            known,
        ));
        None
    }

    /// Compiles `inside` in a block of its own, and gives the slots that it declared.
    pub(super) fn in_block<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> (Box<[u32]>, T) {
        self.function_scope().blocks.push(Names::default());
        let result = inside(self);
        let names = self.function_scope().blocks.pop().unwrap_or_default();
        let slots = names.values().filter_map(|binding| match binding.meaning {
            Meaning::Variable(Variable::Local(slot)) => Some(slot),
            _ => None,
        });
        (slots.collect(), result)
    }

    pub(super) fn begin_function(&mut self) {
        self.functions.push(FunctionScope {
            blocks: vec![Names::default()],
            can_return: true,
            ..FunctionScope::default()
        });
    }

    pub(super) fn finish_function(
        &mut self,
        name: Option<Rc<str>>,
        span: Span,
        parameters: Vec<Declaration>,
        result: Option<Type>,
        body: Expr,
    ) -> u32 {
        let scope = self.functions.pop().unwrap_or_default();
        let captures = scope.captures.into_iter().map(|(_, variable)| variable).collect();
        let slots = scope.slots as usize;
        let globals = scope.globals.into_values().collect();

        let code = FunctionCode {
            name,
            span,
            parameters,
            result,
            slots,
            captures,
            globals,
            body,
            formula: None,
        };
        let formula = Formula::of_function(&code, self.program.catalog);
        self.program.functions.push(Rc::new(FunctionCode { formula, ..code }));
        self.program.functions.len() as u32 - 1
    }
}

impl Program {
    /// The top-level variables, in order of declaration.
    pub fn variables(&self) -> Vec<(Rc<str>, Rc<Store>)> {
        let named = self
            .names
            .iter()
            .filter_map(|(name, binding)| Some((name.clone(), binding.store()?.clone())));
        let mut variables: Vec<_> = named.collect();
        variables.sort_by_key(|(_, store)| store.serial);
        variables
    }

    /// The classes that are named at the top level.
    pub fn named_classes(&self) -> Vec<Class> {
        let class =
            |it: &Binding| if let Meaning::Class(class) = it.meaning { Some(class) } else { None };
        self.names.values().filter_map(class).collect()
    }

    /// Every top-level name.
    pub fn top_level_names(&self) -> Vec<String> {
        self.names.keys().map(|name| name.to_string()).collect()
    }

    /// The name of each `import … as`, with the names in it.
    pub fn namespaces(&self) -> Vec<(String, Vec<String>)> {
        let inner = |(name, binding): (&Rc<str>, &Binding)| match &binding.meaning {
            Meaning::Namespace(names) => {
                Some((name.to_string(), names.keys().map(|name| name.to_string()).collect()))
            }
            _ => None,
        };
        self.names.iter().filter_map(inner).collect()
    }
}

/// Whether what comes after `before` is in the braces of `x^{…}` or `\\frac{…}`.
fn is_in_tex_group(before: &str) -> bool {
    before.strip_suffix('{').is_some_and(|before| {
        let word = before.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
        before.ends_with('^') || (word.len() < before.len() && word.ends_with("\\\\"))
    })
}
