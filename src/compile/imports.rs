//! `import`: finds and compiles each file once.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::{Binding, Compiler, Meaning, Module, Names, Unit, standard};
use crate::base::diagnostic::{Diagnostic, Fallible, listed};
use crate::base::limits;
use crate::base::source::{Source, Span};
use crate::catalog::{StandardModule, whole_module};
use crate::io::text;
use crate::syntax::ast::{Literal, NodeId, Syntax};
use crate::syntax::doc_above;

impl Compiler<'_> {
    /// Brings in the names of every `import` among `nodes`.
    pub(super) fn import_all(&mut self, nodes: &[NodeId]) {
        let text = self.text.clone();
        for node in nodes.iter().map(|&node| &text.tree[node]) {
            let Syntax::Import { path, alias } = node.syntax else { continue };
            let Syntax::Literal(Literal::Text(name, _)) = &text.tree[path].syntax else { continue };
            match limits::with_stack(|| self.module(name, text.tree[path].span)) {
                Ok(module) => {
                    self.imports.insert(node.span.start, module);
                    self.note_import(text.tree[path].span, alias, module);
                    self.bring_in(self.program.modules[module].names.clone(), alias, node.span);
                }
                Err(errors) => self.undeclared.get_or_insert_default().extend(errors),
            }
        }
    }

    fn bring_in(&mut self, names: Rc<Names>, alias: Option<Span>, at: Span) {
        if let Some(alias) = alias {
            self.names.insert(
                self.text.at(alias).into(),
                Binding::constant(Meaning::Namespace(names), alias),
            );
            return;
        }
        for (name, binding) in names.iter().filter(|(_, binding)| !binding.is_imported) {
            let mut binding = binding.clone();
            binding.is_imported = true;
            let earlier = self.names.get(name).cloned();
            if earlier.is_some() && self.is_new_in_library(&binding) {
                continue;
            }
            let is_another = |earlier: &Binding| match earlier.meaning {
                Meaning::Variable(_) | Meaning::Class(_) => earlier.span != binding.span,
                Meaning::Namespace(_) | Meaning::Member => false,
            };
            let hidden = earlier.filter(|it| is_another(it) && !self.is_new_in_library(it));
            self.names.insert(name.clone(), binding);
            if let Some(earlier) = hidden.filter(|_| self.unit != Unit::Entry) {
                let warning =
                    Diagnostic::warning(format!("this `import` replaces another `{name}`")).at(at);
                let warning = warning.related(earlier.span, "the one that is hidden");
                self.program
                    .warnings
                    .push(warning.help("`import \"…\" as lib` keeps the names apart"));
            }
        }
    }

    /// Such a name yields to any other, so that adding it breaks no script.
    fn is_new_in_library(&self, binding: &Binding) -> bool {
        let sources = self.program.sources.borrow();
        let module = &sources.get(binding.span.file).name;
        self.program.catalog.is_module(module)
            && !standard::is_from_first_release(module, sources.text(binding.span))
    }

    fn module(&mut self, name: &str, at: Span) -> Result<usize, Vec<Diagnostic>> {
        let (path, source) = self.find(name).map_err(|error| error.at(at))?;
        let program = &mut *self.program;
        if let Some(&module) = program.by_path.get(&path) {
            return Ok(module);
        }
        if program.failed.contains(&path) {
            return Err(Vec::new());
        }
        if let Some(first) = program.importing.iter().position(|(open, ..)| *open == path) {
            let chain = &program.importing[first..];
            let names: Vec<&str> =
                chain.iter().chain(&chain[..1]).map(|(_, name, _)| name.as_str()).collect();
            let error =
                Diagnostic::error(format!("these imports form a cycle: {}", names.join(" → ")))
                    .at(at);
            let links = chain[1..].iter().filter_map(|(.., span)| *span);
            let error = links.fold(error, |error, span| error.related(span, "imported here"));
            return Err(error.help("move what they share to a third file").into());
        }
        if program.importing.len() > limits::NESTING {
            let message =
                format!("the nesting of imports is over the limit of {}", limits::NESTING);
            return Err(Diagnostic::error(message).at(at).into());
        }
        program.importing.push((path.clone(), source.name.clone(), Some(at)));
        let source = Arc::new(source);
        let compiled = self.program.compile(source.clone(), Unit::Module, Names::default());
        let program = &mut *self.program;
        program.importing.pop();
        let (function, mut names) = compiled.inspect_err(|_| {
            program.failed.insert(path.clone());
        })?;
        if program.catalog.is_module(name) && whole_module(name) == name {
            // What the library does not document is its own.
            let sources = program.sources.borrow();
            names.retain(|_, it| {
                let home = sources.get(it.span.file);
                whole_module(&home.name) == name && !doc_above(&home.text, it.span.start).is_empty()
            });
            names.values_mut().for_each(|it| it.is_imported = false);
        }
        let file = program.functions[function as usize].span.file;
        program.modules.push(Module { function, names: Rc::new(names), file });
        program.by_path.insert(path, program.modules.len() - 1);
        Ok(program.modules.len() - 1)
    }

    fn find(&self, name: &str) -> Fallible<(PathBuf, Source)> {
        let folder = &self.text.source.folder;
        let is_in_reach =
            |it: &&StandardModule| whole_module(it.0) == it.0 || self.is_in_standard_library();
        let mut modules = self.program.catalog.modules.iter().filter(is_in_reach);
        if let Some((_, text)) = modules.find(|(known, _)| *known == name) {
            let text = text();
            return Ok((name.into(), Source::new(name, folder, text)));
        }
        let standard = name.starts_with("std/").then(|| {
            format!(
                "the standard library has {}",
                listed(self.program.catalog.public_modules(), "and")
            )
        });
        let file = self.program.files.read(folder, name, limits::SOURCE_BYTES);
        let file = file.map_err(|error| error.maybe_help(standard))?;
        let shown = folder.join(name);
        let text = text::decode(&file.bytes, name)?;
        Ok((
            file.real_path,
            Source::new(
                shown.display().to_string(),
                shown.parent().unwrap_or(Path::new("")),
                &text,
            ),
        ))
    }
}
