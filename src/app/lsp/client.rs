//! What the editor has said that it understands. Where it is silent, the protocol's default holds.

use gen_lsp_types::{ClientCapabilities, CompletionItemKind, MarkupKind, SymbolKind};

use super::positions::Encoding;

#[derive(Default)]
pub struct Client {
    pub encoding: Encoding,
    pub markdown_in_hover: bool,
    pub markdown_in_completions: bool,
    pub nested_symbols: bool,
    pub code_action_literals: bool,
    pub preferred_actions: bool,
    pub applies_edits: bool,
    pub prepares_rename: bool,
    pub related_information: bool,
    pub diagnostic_versions: bool,
    pub watches_files: bool,
    pub watches_any_folder: bool,
    pub token_types: Vec<String>,
    completion_kinds: Option<Vec<CompletionItemKind>>,
    symbol_kinds: Option<Vec<SymbolKind>>,
}

impl Client {
    pub fn new(capabilities: ClientCapabilities) -> Client {
        let general = capabilities.general.unwrap_or_default();
        let workspace = capabilities.workspace.unwrap_or_default();
        let watching = workspace.did_change_watched_files.unwrap_or_default();
        let document = capabilities.text_document.unwrap_or_default();
        let completion = document.completion.unwrap_or_default();
        let symbols = document.document_symbol.unwrap_or_default();
        let actions = document.code_action.unwrap_or_default();
        let diagnostics = document.publish_diagnostics.unwrap_or_default();
        Client {
            encoding: Encoding::agreed(&general.position_encodings.unwrap_or_default()),
            markdown_in_hover: prefers_markdown(document.hover.and_then(|it| it.content_format)),
            markdown_in_completions: prefers_markdown(
                completion.completion_item.and_then(|it| it.documentation_format),
            ),
            nested_symbols: symbols.hierarchical_document_symbol_support == Some(true),
            code_action_literals: actions.code_action_literal_support.is_some(),
            preferred_actions: actions.is_preferred_support == Some(true),
            applies_edits: workspace.apply_edit == Some(true),
            prepares_rename: document.rename.and_then(|it| it.prepare_support) == Some(true),
            related_information: diagnostics.diagnostics_capabilities.related_information
                == Some(true),
            diagnostic_versions: diagnostics.version_support == Some(true),
            watches_files: watching.dynamic_registration == Some(true),
            watches_any_folder: watching.relative_pattern_support == Some(true),
            token_types: document.semantic_tokens.map(|it| it.token_types).unwrap_or_default(),
            completion_kinds: completion.completion_item_kind.and_then(|it| it.value_set),
            symbol_kinds: symbols.symbol_kind.and_then(|it| it.value_set),
        }
    }

    /// `wanted`, or a plainer kind if the editor does not know that one.
    pub fn completion_kind(&self, wanted: CompletionItemKind) -> Option<CompletionItemKind> {
        [wanted, CompletionItemKind::Value]
            .into_iter()
            .find(|kind| knows(&self.completion_kinds, *kind, CompletionItemKind::Reference))
    }

    /// A symbol must have a kind. An editor that lists its kinds promises to bear with any other.
    pub fn symbol_kind(&self, wanted: SymbolKind) -> SymbolKind {
        [wanted, SymbolKind::Variable]
            .into_iter()
            .find(|kind| knows(&self.symbol_kinds, *kind, SymbolKind::Array))
            .unwrap_or(wanted)
    }
}

/// The formats are in order of preference.
fn prefers_markdown(formats: Option<Vec<MarkupKind>>) -> bool {
    let known = formats.into_iter().flatten().find(|kind| !matches!(kind, MarkupKind::Custom(_)));
    known == Some(MarkupKind::Markdown)
}

/// An editor that lists no kinds knows those of the protocol's first version.
fn knows<Kind: PartialEq + Into<u32>>(
    listed: &Option<Vec<Kind>>,
    kind: Kind,
    last_original: Kind,
) -> bool {
    match listed {
        Some(listed) => listed.contains(&kind),
        None => kind.into() <= last_original.into(),
    }
}
