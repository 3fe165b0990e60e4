//! What each name means at each point of a script.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Compiler, Program, Unit};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::catalog::{BaseType, Cardinality, Class, Type};
use crate::compile::code::{Declaration, Expr, FunctionCode, Path, Variable};
use crate::compile::formula::Formula;
use crate::syntax::ast::TypeName;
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
    captures: Vec<Variable>,
    /// The place of each of those, by the depth of the function that declared it and its slot there.
    capture_places: FxHashMap<(usize, u32), u32>,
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
            let place = *function.capture_places.entry((depth, slot)).or_insert_with(|| {
                function.captures.push(variable.clone());
                function.captures.len() as u32 - 1
            });
            variable = Variable::Captured(place);
        }
        variable
    }

    pub(super) fn declared_type(&mut self, written: Option<TypeName>) -> Option<Type> {
        let TypeName { name, sequence, optional } = written?;
        let cardinality = Cardinality::written(sequence, optional);
        let own = self.own_class(name).map(BaseType::Class);
        let text = self.text.at(name);
        if let Some(base) = own.or_else(|| self.program.catalog.base_type(text)) {
            return Some(Type { base, cardinality });
        }
        self.unknown_type(name);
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
        let captures = scope.captures;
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
