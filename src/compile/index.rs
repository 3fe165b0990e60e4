//! What each name in a script stands for, noted as it is compiled, for tools that look without running.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::{Compiler, Meaning, Names, ParsedFile, Program, Unit};
use crate::base::source::{FileId, Source, Span};
use crate::catalog::Class;

/// A declaration is known by the span of its name.
#[derive(Default)]
pub struct SymbolIndex {
    /// The script, and then what it imports.
    pub texts: Vec<Rc<ParsedFile>>,
    pub has_syntax_errors: bool,
    pub declared_twice: usize,
    /// From each use of a name to its declaration.
    pub uses: BTreeMap<Span, Span>,
    /// The script's class that each name stands for, in its declaration too.
    pub classes: BTreeMap<Span, Class>,
    /// By the span of the path.
    pub imports: BTreeMap<Span, FileId>,
    /// The script's own and imported top-level declarations.
    pub top_level: Vec<Span>,
    /// Those in each `import … as`, by its name.
    pub namespaces: BTreeMap<Span, Vec<Span>>,
}

impl Program {
    /// Goes on past every error.
    pub fn index(mut self, source: Arc<Source>) -> SymbolIndex {
        self.index = Some(SymbolIndex::default());
        let (_, names) = self.add(source, Unit::Script).unwrap_or_default();
        SymbolIndex { top_level: declarations(&names), ..self.index.unwrap_or_default() }
    }
}

impl Compiler<'_> {
    /// What a script's own name, written at `span`, means here.
    pub(super) fn meaning_of(&mut self, name: &str, span: Span) -> Option<Meaning> {
        let binding = self.look_up(name)?;
        self.note_use(span, binding.span);
        Some(binding.meaning)
    }

    pub(super) fn note_use(&mut self, span: Span, declaration: Span) {
        if let Some(index) = &mut self.program.index {
            index.uses.insert(span, declaration);
        }
    }

    pub(super) fn note_class(&mut self, name: Span, class: Class) {
        if let Some(index) = &mut self.program.index {
            index.classes.insert(name, class);
        }
    }

    pub(super) fn note_import(&mut self, path: Span, alias: Option<Span>, module: usize) {
        let program = &mut *self.program;
        if let (Some(index), module) = (&mut program.index, &program.modules[module]) {
            index.imports.insert(path, module.file);
            index.namespaces.extend(alias.map(|alias| (alias, declarations(&module.names))));
        }
    }
}

fn declarations(names: &Names) -> Vec<Span> {
    let mut spans: Vec<Span> = names.values().map(|binding| binding.span).collect();
    spans.sort();
    spans
}
