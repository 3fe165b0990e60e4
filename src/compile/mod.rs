//! From a syntax tree to code: resolves names, and reports all that is wrong before anything runs.

mod animation;
mod calls;
mod classes;
pub mod code;
mod expressions;
pub mod formula;
pub mod globals;
mod imports;
mod index;
mod overrides;
mod scope;
pub mod standard;
mod statements;
mod unknown;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use index::SymbolIndex;
pub use scope::{Binding, Meaning, Names};

use crate::base::diagnostic::{Cause, Diagnostic};
use crate::base::source::{FileId, Source, Sources, Span};
use crate::catalog::{Catalog, Class};
use crate::io::files::Files;
use crate::syntax::ast::{NodeId, Syntax, Tree};
use crate::syntax::{self, MOST_ERRORS};
use crate::value::Value;
use code::{ClassCode, Expr, FunctionCode, Kind};
use scope::FunctionScope;

/// All the code of one run.
pub struct Program {
    pub catalog: &'static Catalog,
    pub sources: Rc<RefCell<Sources>>,
    pub functions: Vec<Rc<FunctionCode>>,
    /// By the ordinal of each class that a script declares.
    pub classes: Vec<Rc<ClassCode>>,
    pub modules: Vec<Module>,
    /// The top-level names of the script, or of the REPL.
    pub names: Names,
    pub usage: Usage,
    /// For whoever shows them to take.
    pub warnings: Vec<Diagnostic>,
    pub files: Arc<Files>,
    /// What `_` and `picked` mean in a REPL entry; the first with the statement that gave it.
    pub last_value: Option<(Value, Span)>,
    pub picked: Option<Value>,
    overrides: Vec<(String, String)>,
    /// The row of a batch.
    pub cells: Vec<Arc<crate::io::batch::Cell>>,
    /// Only while a script is compiled to be looked at, and not to be run.
    index: Option<SymbolIndex>,
    by_path: FxHashMap<PathBuf, usize>,
    /// The imported files whose errors have been reported.
    failed: FxHashSet<PathBuf>,
    /// The files being compiled, each with its name and the `import` that led to it.
    importing: Vec<(PathBuf, String, Option<Span>)>,
}

/// What the code may do, which a run must know before any bind has been read.
#[derive(Default)]
pub struct Usage {
    pub reads_mouse: bool,
    /// Whether an item of a sequence may be bound.
    pub binds_items: bool,
    /// Whether it names `STRETCH`.
    pub stretches: bool,
    /// Whether it names something that can be heard, or `say`.
    pub sounds: bool,
    pub classes_made_in_functions: Vec<Class>,
}

pub struct Module {
    pub function: u32,
    names: Rc<Names>,
    file: FileId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Unit {
    Script,
    Module,
    /// A REPL entry, which prints its values and may declare a name again.
    Entry,
    /// One expression, whose value is wanted.
    Query,
    /// One expression that a host assigns to. It gives a pointer.
    Target,
}

impl Unit {
    fn is_expression(self) -> bool {
        matches!(self, Unit::Query | Unit::Target)
    }
}

/// A parsed source.
pub struct ParsedFile {
    pub source: Arc<Source>,
    pub file: FileId,
    pub tree: Tree,
}

impl ParsedFile {
    pub fn at(&self, span: Span) -> &str {
        self.source.text.get(span.range()).unwrap_or_default()
    }

    fn whole(&self) -> Span {
        Span::new(self.file, 0..0)
    }
}

struct Compiler<'a> {
    program: &'a mut Program,
    text: Rc<ParsedFile>,
    unit: Unit,
    names: Names,
    /// Innermost last. The first stands for the top level.
    functions: Vec<FunctionScope>,
    /// The one whose body is being compiled.
    class: Option<Class>,
    /// The module of each `import` statement, by where it starts.
    imports: FxHashMap<u32, usize>,
    errors: Vec<Diagnostic>,
    /// Why some names could not be declared. It is empty if an import's errors were reported elsewhere.
    undeclared: Option<Vec<Diagnostic>>,
    depth: usize,
}

impl Program {
    /// `overrides` are names of top-level variables, each with the expression that replaces its initial value.
    pub fn new(
        catalog: &'static Catalog,
        files: Arc<Files>,
        overrides: Vec<(String, String)>,
    ) -> Program {
        Program {
            catalog,
            sources: Rc::default(),
            functions: Vec::new(),
            classes: Vec::new(),
            modules: Vec::new(),
            names: Names::default(),
            usage: Usage::default(),
            warnings: Vec::new(),
            files,
            last_value: None,
            picked: None,
            overrides,
            cells: Vec::new(),
            index: None,
            by_path: FxHashMap::default(),
            failed: FxHashSet::default(),
            importing: Vec::new(),
        }
    }

    /// Gives the function that runs `source`, and the top-level names that there are after it.
    pub fn add(
        &mut self,
        source: Arc<Source>,
        unit: Unit,
    ) -> Result<(u32, Names), Vec<Diagnostic>> {
        // An import of the script itself must be seen as a cycle.
        let name = Some(Path::new(&source.name)).filter(|_| !unit.is_expression());
        let path = name.and_then(|name| self.files.real_path(name));
        self.importing.extend(path.map(|path| (path, source.name.clone(), None)));
        let compiled = self.compile(source, unit, self.names.clone());
        self.importing.clear();
        self.failed.clear();
        compiled
    }

    fn compile(
        &mut self,
        source: Arc<Source>,
        unit: Unit,
        names: Names,
    ) -> Result<(u32, Names), Vec<Diagnostic>> {
        let text = self.parse(source)?;
        let functions = vec![FunctionScope::default()];
        let mut compiler = Compiler {
            program: self,
            text: text.clone(),
            unit,
            names,
            functions,
            class: None,
            imports: FxHashMap::default(),
            errors: Vec::new(),
            undeclared: None,
            depth: 0,
        };
        let body = match unit {
            Unit::Query | Unit::Target => compiler.only_expression(),
            _ => compiler.top_level(&text.tree.statements),
        };
        let function = compiler.finish_function(None, text.whole(), Vec::new(), None, body);
        let Compiler { mut errors, undeclared, names, .. } = compiler;
        let is_sound = errors.is_empty() && undeclared.is_none();
        errors.sort_by_key(|error| error.span);
        if let Some(first) = undeclared {
            // Those may well be the names that are missed.
            errors.retain(|error| error.cause != Some(Cause::UnknownName));
            errors.splice(..0, first);
        }
        errors.truncate(MOST_ERRORS);
        if is_sound || self.index.is_some() { Ok((function, names)) } else { Err(errors) }
    }

    fn parse(&mut self, source: Arc<Source>) -> Result<Rc<ParsedFile>, Vec<Diagnostic>> {
        let file = self.sources.borrow_mut().add(source.clone());
        let parsed = syntax::parse(&source.text, file);
        let text = Rc::new(ParsedFile { source, file, tree: parsed.tree });
        match &mut self.index {
            Some(index) => {
                index.has_syntax_errors |= !parsed.errors.is_empty();
                index.texts.push(text.clone());
            }
            None if parsed.errors.is_empty() => {}
            None => return Err(parsed.errors),
        }
        Ok(text)
    }
}

impl Compiler<'_> {
    /// Notes an error, and gives a stand-in for what was wrong.
    fn fail(&mut self, error: Diagnostic) -> Kind {
        self.errors.push(error);
        Kind::Constant(Value::Null)
    }

    /// Suggestions cost a look at every name, so they stop when no more errors will be shown.
    fn has_enough_errors(&self) -> bool {
        self.errors.len() >= MOST_ERRORS || self.program.index.is_some()
    }

    fn is_in_standard_library(&self) -> bool {
        self.unit == Unit::Module && self.program.catalog.is_module(&self.text.source.name)
    }

    fn span(&self, node: NodeId) -> Span {
        self.text.tree[node].span
    }

    fn only_expression(&mut self) -> Expr {
        let text = self.text.clone();
        match text.tree.statements[..] {
            [only]
                if !matches!(
                    text.tree[only].syntax,
                    Syntax::Variable(_)
                        | Syntax::Import { .. }
                        | Syntax::Class(_)
                        | Syntax::Scene { .. }
                ) =>
            {
                if self.unit != Unit::Target {
                    return self.expression(only);
                }
                let place = self.place(only, "set");
                Expr { span: place.span, kind: Kind::AddressOf(Box::new(place)) }
            }
            _ => {
                let span = Span::new(text.file, 0..text.source.text.len());
                Expr {
                    kind: self.fail(Diagnostic::error("expected one expression").at(span)),
                    span,
                }
            }
        }
    }
}
