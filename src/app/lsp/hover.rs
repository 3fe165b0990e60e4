//! What the word under the cursor means.

use gen_lsp_types::{Hover, MarkupContent, MarkupKind};

use super::documents::View;
use crate::base::source::Span;
use crate::catalog::Class;
use crate::ide::analysis::{Analysis, Inferred};
use crate::ide::manual;
use crate::ide::offers::about;
use crate::interpreter::library::CATALOG;
use crate::syntax::ast::Syntax;
use crate::syntax::token::Kind;

pub fn hover(view: &View, offset: usize) -> Option<Hover> {
    let (_, span) = view.token_at(offset).filter(|(token, _)| {
        token.kind.is_word() || matches!(token.kind, Kind::Arrow | Kind::Gives)
    })?;
    let analysis = view.analysis();
    let (head, text) = match analysis.declaration_of(span) {
        Some(name) => about(&analysis, name)?,
        None => built_in(&analysis, span)?,
    };
    let is_markdown = view.client().markdown_in_hover;
    let head = if is_markdown { format!("```anim\n{head}\n```") } else { head };
    let contents = MarkupContent {
        kind: if is_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText },
        value: format!("{head}\n\n{text}").trim_end().into(),
    };
    Some(Hover { contents: contents.into(), range: Some(view.lines.range(span.range())) })
}

fn built_in(analysis: &Analysis, span: Span) -> Option<(String, String)> {
    let word = analysis.text(span);
    let owner = analysis.node_at(span).and_then(|node| match *analysis.syntax(node) {
        Syntax::Member(owner, name) if name == span => Some(analysis.type_of(node.with(owner))),
        _ => analysis
            .fields(node)
            .iter()
            .any(|field| field.name_span == span)
            .then(|| analysis.owner_of_fields(node)),
    });
    let name = match owner {
        None | Some(Inferred::Unknown) => word.to_owned(),
        Some(owner) => match owner
            .classes()
            .into_iter()
            .flat_map(Class::lineage)
            .find(|class| manual::summary(&format!("{class}.{word}")).is_some())
        {
            Some(class) => format!("{class}.{word}"),
            None => format!(
                "{}.{word}",
                CATALOG.signature(CATALOG.method(owner.value_type()?, word)?).receiver.name()
            ),
        },
    };
    manual::summary(&name)
}
