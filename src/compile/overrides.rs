//! The initial values that come from outside a script: from `--set`, and from the row of a batch.

use std::sync::Arc;

use super::code::Expr;
use super::{Compiler, Names, Unit};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Source;
use crate::base::suggestions;
use crate::io::batch::Cell;
use crate::syntax::ast;

impl Compiler<'_> {
    fn is_settable(&self, written: &ast::Variable) -> bool {
        self.unit == Unit::Script && self.is_top_level() && !written.constant
    }

    pub(super) fn cell_for(&self, written: &ast::Variable) -> Option<Arc<Cell>> {
        let mut cells = self.program.cells.iter().filter(|_| self.is_settable(written));
        cells.find(|cell| cell.column == self.text.at(written.name)).cloned()
    }

    /// The initial value that `--set` gives a variable.
    pub(super) fn overriding(&mut self, written: &ast::Variable) -> Option<Expr> {
        let name = self.text.at(written.name).to_owned();
        let applies = self.is_settable(written);
        let mut overrides = self.program.overrides.iter().rev();
        let (_, code) = overrides.find(|(target, _)| applies && *target == name)?.clone();
        let source = Source::new(format!("--set {name}"), self.text.source.folder.clone(), &code);
        let known = self.errors.len();
        let value = match self.program.parse(Arc::new(source)) {
            Ok(text) => {
                let script = std::mem::replace(&mut self.text, text);
                let value = self.only_expression();
                self.text = script;
                Some(value)
            }
            Err(errors) => {
                self.errors.extend(errors);
                None
            }
        };
        let quoting =
            format!("text needs quotes that the shell leaves alone: --set '{name}=\"{code}\"'");
        self.errors[known..].iter_mut().for_each(|error| *error = error.clone().help(&quoting));
        value
    }

    pub(super) fn check_cells(&mut self) {
        let settable = Vec::from_iter(settable(&self.names));
        for cell in &self.program.cells {
            let name = &*cell.column;
            let warning = Diagnostic::warning(format!(
                "the column `{name}` sets nothing, since the script has no top-level `var {name}`"
            ));
            match self.names.get(name) {
                Some(binding) if binding.is_constant && !binding.is_imported => self
                    .program
                    .warnings
                    .push(warning.at(binding.span).label("this one is a constant")),
                _ if cell.is_in_name || settable.contains(&name) => {}
                _ => self.program.warnings.push(suggestions::suggest(
                    warning,
                    name,
                    settable.iter().copied(),
                )),
            }
        }
    }

    pub(super) fn check_overrides(&mut self) {
        for (name, _) in self.program.overrides.clone() {
            let error = Diagnostic::error(format!(
                "`--set {name}`: the script has no top-level `var {name}`"
            ));
            self.errors.push(match self.names.get(&*name) {
                None => suggestions::suggest(error, &name, settable(&self.names)),
                Some(binding) if binding.is_imported => {
                    error.at(binding.span).label("this one is imported")
                }
                Some(binding) if binding.is_constant => {
                    error.at(binding.span).label("this one is a constant")
                }
                Some(_) => continue,
            });
        }
    }
}

fn settable(names: &Names) -> impl Iterator<Item = &str> {
    names.iter().filter(|(_, it)| !it.is_constant && !it.is_imported).map(|(name, _)| &**name)
}
