//! What the word under the cursor means.

use gen_lsp_types::{Hover, MarkupContent, MarkupKind};

use super::documents::View;
use crate::base::diagnostic::listed;
use crate::base::source::Span;
use crate::catalog::Class;
use crate::ide::analysis::{Analysis, DeclarationKind, Inferred};
use crate::ide::manual;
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

/// A line of code that stands for a declaration, and the comment above it.
pub fn about(analysis: &Analysis, name: Span) -> Option<(String, String)> {
    let declaration = analysis.declarations.get(&name)?;
    let written = analysis.text(name);
    let statement = analysis.span(declaration.node);
    let typed = || {
        analysis
            .type_of_declared(name)
            .name()
            .map_or(written.into(), |inferred| format!("{written}: {inferred}"))
    };
    let head = match (declaration.kind, analysis.syntax(declaration.node)) {
        (DeclarationKind::Function, Syntax::Function(function)) => {
            let body = analysis.span(declaration.node.with(function.body));
            analysis.text(Span { end: body.start, ..statement }).trim_end().to_owned()
        }
        (DeclarationKind::Variable(variable), _) => {
            let value = variable
                .value
                .map(|value| analysis.text(analysis.span(declaration.node.with(value))));
            let value = value
                .filter(|value| value.len() <= 40 && !value.contains('\n'))
                .map(|value| format!(" = {value}"));
            format!(
                "{} {}{}",
                if variable.constant { "def" } else { "var" },
                typed(),
                value.unwrap_or_default()
            )
        }
        (DeclarationKind::Namespace, _) => analysis.text(statement).to_owned(),
        (DeclarationKind::Class, Syntax::Class(class)) => {
            analysis.text(Span { end: class.base.unwrap_or(name).end, ..statement }).to_owned()
        }
        (DeclarationKind::Label, Syntax::Scene { .. }) => format!("scene {}", typed()),
        _ => return Some((typed(), String::new())),
    };
    let before = analysis.text(Span { start: 0, end: statement.start, ..statement });
    let above = before.rsplit('\n').skip(1).map_while(|line| line.trim().strip_prefix("//"));
    let mut comment: Vec<&str> = above.map(|line| line.trim_start_matches('/').trim()).collect();
    comment.reverse();
    let mut text = comment.join("\n");
    if let Some(class) =
        analysis.index.classes.get(&name).filter(|class| !class.members().is_empty())
    {
        text += &format!(
            "\n\nIt has {}.",
            listed(class.members().iter().filter(|it| it.is_offered()).map(|it| it.name), "and")
        );
    }
    Some((head, text.trim_start().into()))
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
