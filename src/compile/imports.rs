//! `import`: finds and compiles each file once.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::{Binding, Compiler, Meaning, Module, Names, Unit};
use crate::base::diagnostic::{Diagnostic, Fallible, listed};
use crate::base::limits;
use crate::base::source::{Source, Span};
use crate::io::text;
use crate::syntax::ast::{Literal, NodeId, Syntax};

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
                Err(errors) => self.import_errors.get_or_insert_default().extend(errors),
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
            let serial = binding.store().map(|store| store.serial);
            if let Some(earlier) = self.names.insert(name.clone(), binding)
                && self.unit != Unit::Entry
                && earlier.store().is_some_and(|store| Some(store.serial) != serial)
            {
                let warning =
                    Diagnostic::warning(format!("this `import` replaces another `{name}`")).at(at);
                let warning = warning.related(earlier.span, "the one that is hidden");
                self.program
                    .warnings
                    .push(warning.help("`import \"…\" as lib` keeps the names apart"));
            }
        }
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
        let compiled = self.program.compile(Arc::new(source), Unit::Module, Names::default());
        let program = &mut *self.program;
        program.importing.pop();
        let (function, names) = compiled.inspect_err(|_| {
            program.failed.insert(path.clone());
        })?;
        let file = program.functions[function as usize].span.file;
        program.modules.push(Module { function, names: Rc::new(names), file });
        program.by_path.insert(path, program.modules.len() - 1);
        Ok(program.modules.len() - 1)
    }

    fn find(&self, name: &str) -> Fallible<(PathBuf, Source)> {
        let folder = &self.text.source.folder;
        let modules = self.program.catalog.modules;
        if let Some((_, text)) = modules.iter().find(|(known, _)| *known == name) {
            return Ok((name.into(), Source::new(name, folder, text)));
        }
        let standard = name.starts_with("std/").then(|| {
            format!(
                "the standard library has {}",
                listed(modules.iter().map(|(name, _)| *name), "and")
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
