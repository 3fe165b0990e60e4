//! The declarations, labels and Stage of a script, as a tree.

use serde_json::{Value, json};

use super::documents::View;
use crate::base::source::{FileId, Span};
use crate::ide::analysis::DeclarationKind;
use crate::syntax::ast::Syntax;

/// The protocol's `SymbolKind`.
#[derive(Clone, Copy)]
enum Icon {
    Module = 2,
    Function = 12,
    Variable = 13,
    Constant = 14,
    Object = 19,
    Event = 24,
}

pub fn symbols(view: &View) -> Value {
    let analysis = view.analysis();
    let own = analysis.declarations.iter().filter(|(name, _)| name.file == FileId::default());
    let declared = own.filter_map(|(&name, declaration)| {
        let icon = match declaration.kind {
            DeclarationKind::Variable(variable) if variable.constant => Icon::Constant,
            DeclarationKind::Variable(_) => Icon::Variable,
            DeclarationKind::Function => Icon::Function,
            DeclarationKind::Label => Icon::Event,
            DeclarationKind::Namespace => Icon::Module,
            DeclarationKind::Parameter(..) | DeclarationKind::Item(_) => return None,
        };
        Some((analysis.span(declaration.node), name, icon))
    });
    let stage = analysis.own_nodes().filter_map(|node| match *analysis.syntax(node) {
        Syntax::Object(class, _)
            if analysis.text(class) == "Stage" && analysis.parent(node).is_none() =>
        {
            Some((analysis.span(node), class, Icon::Object))
        }
        _ => None,
    });
    let mut all: Vec<(Span, Span, Icon)> = declared.chain(stage).collect();
    all.sort_by_key(|(whole, ..)| whole.start);
    // From the last to the first, each takes in those after it that it spans.
    let mut later: Vec<(u32, Value)> = Vec::new();
    for (whole, name, icon) in all.into_iter().rev() {
        let children = std::iter::from_fn(|| later.pop_if(|(start, _)| *start < whole.end))
            .map(|(_, child)| child);
        let symbol = json!({
            "name": analysis.text(name), "kind": icon as u8,
            "detail": analysis.type_of_declared(name).name().unwrap_or_default(),
            "range": view.lines.range(whole.range()), "selectionRange": view.lines.range(name.range()),
            "children": children.collect::<Vec<_>>(),
        });
        later.push((whole.start, symbol));
    }
    later.into_iter().rev().map(|(_, symbol)| symbol).collect()
}
