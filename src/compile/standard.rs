//! The functions and classes that the standard library declares.

use crate::base::source::FileId;
use crate::catalog::{Catalog, whole_module};
use crate::syntax::ast::Syntax;
use crate::syntax::{self, doc_above};

pub struct Declaration {
    pub module: &'static str,
    pub name: &'static str,
    /// From its name to its body.
    pub head: &'static str,
    /// Its `///` comment.
    pub doc: String,
}

/// An `import` of one of these replaces an earlier name, as it always has.
pub fn is_from_first_release(module: &str, name: &str) -> bool {
    let names = match module {
        "std/effects" => "fadeIn fadeOut crossFade slideIn slideOut popIn popOut drawOn typeOut",
        "std/plot" => "ticks axes graph bars",
        _ => "",
    };
    names.split(' ').any(|known| known == name)
}

/// Those that scripts can import. It parses the library, so it is for messages and manuals.
pub fn declarations(catalog: &Catalog) -> Vec<Declaration> {
    let mut declarations: Vec<Declaration> = Vec::new();
    for &(module, text) in catalog.modules {
        let text = text();
        let tree = syntax::parse(text, FileId::default()).tree;
        for node in tree.statements.iter().map(|&node| &tree[node]) {
            let (name, head) = match &node.syntax {
                Syntax::Function(function) if let Some(name) = function.name => {
                    (name, &text[name.start as usize..tree[function.body].span.start as usize])
                }
                Syntax::Class(class) => {
                    let end = class.base.unwrap_or(class.name).end;
                    (class.name, &text[node.span.start as usize..end as usize])
                }
                // It hands on a function of an earlier module.
                Syntax::Variable(alias)
                    if let Some(same) =
                        declarations.iter().find(|it| it.name == &text[alias.name.range()]) =>
                {
                    (alias.name, same.head)
                }
                _ => continue,
            };
            let doc = doc_above(text, node.span.start);
            if !doc.is_empty() {
                let name = &text[name.range()];
                declarations.push(Declaration {
                    module: whole_module(module),
                    name,
                    head: head.trim_end(),
                    doc,
                });
            }
        }
    }
    declarations
}

/// The module that declares this name.
pub fn module_with(catalog: &Catalog, name: &str) -> Option<&'static str> {
    declarations(catalog).iter().find(|it| it.name == name).map(|it| it.module)
}
