//! The declarations, labels and Stage of a script, as a tree or a list.

use gen_lsp_types::{
    BaseSymbolInformation, DocumentSymbol, DocumentSymbolResponse, Location, SymbolInformation,
    SymbolKind, Uri,
};

use super::documents::View;
use crate::base::source::{FileId, Span};
use crate::ide::analysis::DeclarationKind;
use crate::interpreter::library::CATALOG;
use crate::syntax::ast::Syntax;

pub fn symbols(view: &View) -> DocumentSymbolResponse {
    let tree = tree(view);
    if view.client().nested_symbols { tree.into() } else { flattened(tree, None, &view.uri).into() }
}

fn tree(view: &View) -> Vec<DocumentSymbol> {
    let analysis = view.analysis();
    let own = analysis.declarations.iter().filter(|(name, _)| name.file == FileId::default());
    let declared = own.filter_map(|(&name, declaration)| {
        let kind = match declaration.kind {
            DeclarationKind::Class => SymbolKind::Class,
            DeclarationKind::Variable(_) if analysis.is_member(name) => SymbolKind::Property,
            DeclarationKind::Function if analysis.is_member(name) => SymbolKind::Method,
            DeclarationKind::Variable(variable) if variable.constant => SymbolKind::Constant,
            DeclarationKind::Variable(_) => SymbolKind::Variable,
            DeclarationKind::Function => SymbolKind::Function,
            DeclarationKind::Label => SymbolKind::Event,
            DeclarationKind::Namespace => SymbolKind::Module,
            DeclarationKind::Parameter(..) | DeclarationKind::Item(_) => return None,
        };
        Some((analysis.span(declaration.node), name, kind))
    });
    let stage = analysis.own_nodes().filter_map(|node| match *analysis.syntax(node) {
        Syntax::Object(class, _)
            if CATALOG.is_stage(analysis.text(class)) && analysis.parent(node).is_none() =>
        {
            Some((analysis.span(node), class, SymbolKind::Object))
        }
        _ => None,
    });
    let mut all: Vec<(Span, Span, SymbolKind)> = declared.chain(stage).collect();
    all.sort_by_key(|(whole, ..)| whole.start);
    // From the last to the first, each takes in those after it that it spans.
    let mut later: Vec<(u32, DocumentSymbol)> = Vec::new();
    for (whole, name, kind) in all.into_iter().rev() {
        let children = std::iter::from_fn(|| later.pop_if(|(start, _)| *start < whole.end))
            .map(|(_, child)| child);
        #[expect(deprecated, reason = "the struct has no default")]
        let symbol = DocumentSymbol {
            name: analysis.text(name).into(),
            kind: view.client().symbol_kind(kind),
            detail: analysis.type_of_declared(name).name(),
            range: view.lines.range(whole.range()),
            selection_range: view.lines.range(name.range()),
            children: Some(children.collect()),
            tags: None,
            deprecated: None,
        };
        later.push((whole.start, symbol));
    }
    later.into_iter().rev().map(|(_, symbol)| symbol).collect()
}

fn flattened(
    tree: Vec<DocumentSymbol>,
    container: Option<&str>,
    uri: &Uri,
) -> Vec<SymbolInformation> {
    let mut list = Vec::new();
    for symbol in tree {
        let base_symbol_information = BaseSymbolInformation {
            name: symbol.name.clone(),
            kind: symbol.kind,
            container_name: container.map(String::from),
            tags: None,
        };
        let location = Location { uri: uri.clone(), range: symbol.range };
        #[expect(deprecated, reason = "the struct has no default")]
        list.push(SymbolInformation { base_symbol_information, location, deprecated: None });
        list.extend(flattened(symbol.children.unwrap_or_default(), Some(&symbol.name), uri));
    }
    list
}
