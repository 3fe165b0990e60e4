//! The functions that the standard library declares.

use crate::base::source::FileId;
use crate::catalog::Catalog;
use crate::syntax;
use crate::syntax::ast::Syntax;

pub struct StandardFunction {
    pub module: &'static str,
    pub name: &'static str,
    /// From its name to its body.
    pub head: &'static str,
    /// Its `///` comment, if it has one.
    pub doc: String,
}

/// Parses the library, so it is for messages and manuals.
pub fn functions(catalog: &Catalog) -> Vec<StandardFunction> {
    let mut functions = Vec::new();
    for &(module, text) in catalog.modules {
        let tree = syntax::parse(text, FileId::default()).tree;
        for node in tree.statements.iter().map(|&node| &tree[node]) {
            let Syntax::Function(function) = &node.syntax else { continue };
            let Some(name) = function.name else { continue };
            let head = &text[name.start as usize..tree[function.body].span.start as usize];
            let above = text[..node.span.start as usize].lines().rev();
            let mut doc: Vec<&str> = above.map_while(|line| line.strip_prefix("/// ")).collect();
            doc.reverse();
            functions.push(StandardFunction {
                module,
                name: &text[name.range()],
                head: head.trim_end(),
                doc: doc.join(" "),
            });
        }
    }
    functions
}

/// The module that has a function of this name.
pub fn module_with(catalog: &Catalog, name: &str) -> Option<&'static str> {
    functions(catalog).iter().find(|function| function.name == name).map(|function| function.module)
}
