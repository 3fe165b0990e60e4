//! What to say of a name, a type or a class that is not there.

use std::rc::Rc;

use super::code::Kind;
use super::{Binding, Compiler, Meaning, Unit, globals, standard};
use crate::base::diagnostic::{Cause, Diagnostic};
use crate::base::source::Span;
use crate::base::suggestions;
use crate::catalog::BaseType;
use crate::syntax::ast::Syntax;

impl Compiler<'_> {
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

    pub(super) fn unknown_type(&mut self, span: Span) {
        let name = self.text.at(span);
        let mut error = Diagnostic::error(format!("unknown type `{name}`")).at(span);
        if !self.has_enough_errors() {
            let known = BaseType::DECLARABLE
                .iter()
                .map(|(name, _)| *name)
                .chain(self.program.catalog.classes.iter().map(|class| class.name))
                .chain(self.own_class_names());
            error = suggestions::suggest(error, name, known);
        }
        self.errors.push(error);
    }

    pub(super) fn unknown_class(&mut self, span: Span) {
        let name = self.text.at(span);
        let error = Diagnostic::error(format!("unknown class `{name}`"))
            .caused_by(Cause::UnknownName)
            .at(span);
        let error = if self.has_enough_errors() {
            error
        } else if let Some(module) = standard::module_with(self.program.catalog, name) {
            error.help(format!("put `import \"{module}\"` at the top"))
        } else {
            let known = self.program.catalog.constructible().map(|class| class.name);
            suggestions::suggest(error, name, known.chain(self.own_class_names()))
        };
        self.errors.push(error);
    }

    fn own_class_names(&self) -> impl Iterator<Item = &'static str> {
        self.names.values().filter_map(|binding| match binding.meaning {
            Meaning::Class(class) => Some(class.name),
            _ => None,
        })
    }
}

/// Whether what comes after `before` is in the braces of `x^{…}` or `\\frac{…}`.
fn is_in_tex_group(before: &str) -> bool {
    before.strip_suffix('{').is_some_and(|before| {
        let word = before.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
        before.ends_with('^') || (word.len() < before.len() && word.ends_with("\\\\"))
    })
}
