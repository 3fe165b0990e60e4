//! What the server offers to one editor.

use gen_lsp_types::{
    CodeActionKind, CodeActionOptions, CompletionOptions, ExecuteCommandOptions, RenameOptions,
    SemanticTokensOptions, ServerCapabilities, TextDocumentSyncKind, TextDocumentSyncOptions,
};

use super::client::Client;
use super::{fixes, highlight};

pub fn offered_to(client: &Client) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::Full),
        save: Some(true.into()),
        ..Default::default()
    };
    let completion =
        CompletionOptions { trigger_characters: Some(vec![".".into()]), ..Default::default() };
    let rename = RenameOptions { prepare_provider: Some(true), ..Default::default() };
    let actions = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QuickFix]),
        ..Default::default()
    };
    let fixes_by_command = !client.code_action_literals && client.applies_edits;
    let commands =
        ExecuteCommandOptions { commands: vec![fixes::COMMAND.into()], ..Default::default() };
    let tokens = SemanticTokensOptions {
        legend: highlight::legend(client),
        full: Some(true.into()),
        ..Default::default()
    };
    ServerCapabilities {
        position_encoding: Some(client.encoding.kind()),
        text_document_sync: Some(sync.into()),
        completion_provider: Some(completion),
        hover_provider: Some(true.into()),
        definition_provider: Some(true.into()),
        references_provider: Some(true.into()),
        rename_provider: Some(if client.prepares_rename { rename.into() } else { true.into() }),
        document_symbol_provider: Some(true.into()),
        color_provider: Some(true.into()),
        document_formatting_provider: Some(true.into()),
        code_action_provider: Some(if client.code_action_literals {
            actions.into()
        } else {
            fixes_by_command.into()
        }),
        execute_command_provider: fixes_by_command.then_some(commands),
        semantic_tokens_provider: (!tokens.legend.token_types.is_empty()).then(|| tokens.into()),
        ..Default::default()
    }
}
