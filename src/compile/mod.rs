//! From a syntax tree to code: resolves names, and reports all that is wrong before anything runs.

mod animation;
pub mod code;
mod expressions;
pub mod formula;
mod imports;
mod index;
mod scope;
mod statements;

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use imports::{STANDARD_LIBRARY, standard_module_with};
pub use index::SymbolIndex;
pub use scope::{Binding, Meaning, Names};

use crate::base::diagnostic::Diagnostic;
use crate::base::source::{FileId, Source, Span};
use crate::interpreter::Interpreter;
use crate::syntax::ast::{NodeId, Syntax, Tree};
use crate::syntax::{self, MOST_ERRORS};
use crate::value::Value;
use code::{Expr, FunctionCode, Kind};
use scope::FunctionScope;

/// All the code of one run.
#[derive(Default)]
pub struct Program {
    pub functions: Vec<Rc<FunctionCode>>,
    pub modules: Vec<Module>,
    /// The top-level names of the script, or of the REPL.
    pub names: Names,
    /// Only while a script is compiled to be looked at, and not to be run.
    index: Option<SymbolIndex>,
    by_path: FxHashMap<PathBuf, usize>,
    /// The files being compiled, each with its name and the `import` that led to it.
    importing: Vec<(PathBuf, String, Option<Span>)>,
}

pub struct Module {
    pub function: u32,
    pub has_run: bool,
    names: Rc<Names>,
    file: FileId,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Script,
    Module,
    /// A REPL entry, which prints its values and may declare a name again.
    Entry,
    /// One expression, whose value is wanted.
    Query,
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
    interpreter: &'a mut Interpreter,
    text: Rc<ParsedFile>,
    unit: Unit,
    names: Names,
    /// Innermost last. The first stands for the top level.
    functions: Vec<FunctionScope>,
    /// The module of each `import` statement, by where it starts.
    imports: FxHashMap<u32, usize>,
    errors: Vec<Diagnostic>,
    depth: usize,
}

impl Interpreter {
    /// Gives the function that runs `source`, and `names` with its top-level names added.
    pub fn compile(
        &mut self,
        source: Arc<Source>,
        unit: Unit,
        names: Names,
    ) -> Result<(u32, Names), Vec<Diagnostic>> {
        let text = self.parse(source)?;
        let functions = vec![FunctionScope::default()];
        let (imports, errors) = Default::default();
        let mut compiler = Compiler {
            interpreter: self,
            text: text.clone(),
            unit,
            names,
            functions,
            imports,
            errors,
            depth: 0,
        };
        let body = match unit {
            Unit::Query => compiler.only_expression(),
            _ => compiler.top_level(&text.tree.statements),
        };
        let function = compiler.finish_function(None, text.whole(), Vec::new(), None, body);
        let Compiler { mut errors, names, .. } = compiler;
        errors.sort_by_key(|error| error.span);
        errors.truncate(MOST_ERRORS);
        if errors.is_empty() || self.program.index.is_some() {
            Ok((function, names))
        } else {
            Err(errors)
        }
    }

    fn parse(&mut self, source: Arc<Source>) -> Result<Rc<ParsedFile>, Vec<Diagnostic>> {
        let file = self.sources.borrow_mut().add(source.clone());
        let parsed = syntax::parse(&source.text, file);
        let text = Rc::new(ParsedFile { source, file, tree: parsed.tree });
        match &mut self.program.index {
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

impl Program {
    /// Lets an import of the script itself be seen as a cycle.
    pub fn begin_with(&mut self, source: &Source) {
        let path = PathBuf::from(&source.name).canonicalize().ok();
        self.importing = path.map(|path| (path, source.name.clone(), None)).into_iter().collect();
    }

    pub fn end_script(&mut self) {
        self.importing.clear();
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
        self.errors.len() >= MOST_ERRORS || self.interpreter.program.index.is_some()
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
                    Syntax::Variable(_) | Syntax::Import { .. }
                ) =>
            {
                self.expression(only)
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
