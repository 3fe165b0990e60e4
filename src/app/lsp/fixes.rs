//! Quick fixes for diagnostics.

use gen_lsp_types::{
    ApplyWorkspaceEditParams, ApplyWorkspaceEditRequest, CodeAction, CodeActionKind,
    CodeActionParams, CodeActionResponse, Command, ExecuteCommandParams, TextEdit, WorkspaceEdit,
};
use lsp_server::ErrorCode;

use super::checker::Checker;
use super::diagnostics::described;
use super::documents::View;
use super::outgoing;
use super::requests::{Answer, Refusal};
use crate::base::diagnostic::{Cause, Diagnostic};
use crate::base::source::{FileId, Span};
use crate::compile::standard;
use crate::interpreter::library::CATALOG;

/// For an editor that takes no edit in a code action. Its one argument is the edit.
pub const COMMAND: &str = "anim.applyFix";

pub fn offered(
    view: &View,
    checker: &Checker,
    params: &CodeActionParams,
) -> Vec<CodeActionResponse> {
    let includes_fixes = |kind| matches!(kind, &CodeActionKind::QuickFix | &CodeActionKind::Empty);
    if params.context.only.as_ref().is_some_and(|kinds| !kinds.iter().any(includes_fixes)) {
        return Vec::new();
    }
    let client = view.client();
    let found = checker.findings(view);
    let fix = |diagnostic: &Diagnostic| {
        let span = diagnostic.span.filter(|span| span.file == FileId::default())?;
        let place = view.lines.range(span.range());
        if place.start.line > params.range.end.line || place.end.line < params.range.start.line {
            return None;
        }
        let (title, edits) = edits(diagnostic, span, &view.source.text)?;
        let edits = edits
            .into_iter()
            .map(|(range, new_text)| TextEdit { range: view.lines.range(range), new_text });
        let changes = Some([(view.uri.clone(), edits.collect())].into());
        let edit = WorkspaceEdit { changes, ..Default::default() };
        if !client.code_action_literals {
            return command(title, edit).filter(|_| client.applies_edits).map(Into::into);
        }
        Some(CodeActionResponse::CodeAction(CodeAction {
            title,
            kind: Some(CodeActionKind::QuickFix),
            is_preferred: client.preferred_actions.then_some(true),
            diagnostics: Some(vec![described(diagnostic, &found, view)]),
            edit: Some(edit),
            ..Default::default()
        }))
    };
    found.diagnostics.iter().filter_map(fix).collect()
}

fn command(title: String, edit: WorkspaceEdit) -> Option<Command> {
    let arguments = Some(vec![serde_json::to_value(edit).ok()?]);
    Some(Command { title, command: COMMAND.into(), arguments, tooltip: None })
}

pub fn apply(params: ExecuteCommandParams) -> Answer<()> {
    if params.command != COMMAND {
        let message = format!("there is no command `{}`", params.command);
        return Err(Refusal::new(ErrorCode::InvalidParams, message));
    }
    let argument = params.arguments.into_iter().flatten().next().unwrap_or_default();
    let edit = serde_json::from_value(argument)?;
    outgoing::request::<ApplyWorkspaceEditRequest>(ApplyWorkspaceEditParams {
        edit,
        ..Default::default()
    });
    Ok(())
}

type Edit = (std::ops::Range<usize>, String);

fn edits(diagnostic: &Diagnostic, span: Span, text: &str) -> Option<(String, Vec<Edit>)> {
    if let Some(replacement) = &diagnostic.replacement {
        return Some((
            format!("Change to `{}`", replacement.trim()),
            vec![(span.range(), replacement.clone())],
        ));
    }
    let module = standard::module_with(&CATALOG, text.get(span.range())?)
        .filter(|_| diagnostic.cause == Some(Cause::UnknownName))?;
    let at = place_for_import(text)?;
    Some((format!("Import \"{module}\""), vec![(at..at, format!("import \"{module}\"\n"))]))
}

/// Before the first statement, and the `///` comment that belongs to that.
fn place_for_import(text: &str) -> Option<usize> {
    let first = crate::syntax::tokens(text).first()?.start as usize;
    let line = text[..first].rfind('\n').map_or(0, |end| end + 1);
    // A line that begins inside a comment is no place for it.
    if text[line..first].contains("*/") {
        return Some(first);
    }
    let is_doc = |it: &&str| it.trim_start().starts_with("///") && !it.contains("*/");
    let docs = text[..line].split_inclusive('\n').rev().take_while(is_doc);
    Some(line - docs.map(str::len).sum::<usize>())
}

#[cfg(test)]
mod tests {
    use super::place_for_import;

    #[test]
    fn an_import_parts_no_declaration_from_its_comment() {
        assert_eq!(place_for_import("// A film.\n/// One.\n/// Two.\nclass A {}"), Some(11));
        assert_eq!(place_for_import("/* a\nb */ f()"), Some(10));
    }
}
