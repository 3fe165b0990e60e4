//! Hands each request of a running server, with its parameters read, to what answers it.

use gen_lsp_types::{
    CodeActionRequest, ColorPresentationRequest, CompletionRequest, Definition, DefinitionRequest,
    DocumentColorRequest, DocumentFormattingRequest, DocumentSymbolRequest, ExecuteCommandRequest,
    HoverRequest, LspRequestMethod as Method, PrepareRenameRequest, ReferencesRequest,
    RenameRequest, Request, SemanticTokensRequest, TextDocumentIdentifier,
    TextDocumentPositionParams,
};
use lsp_server::ErrorCode;
use serde_json::Value;

use super::checker::Checker;
use super::documents::Documents;
use super::{
    colors, completions, fixes, formatting, highlight, hover, navigation, outline, rename,
};

pub type Answer<T> = Result<T, Refusal>;

pub struct Refusal {
    pub code: ErrorCode,
    /// What the user is told.
    pub message: String,
}

impl Refusal {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Refusal {
        Refusal { code, message: message.into() }
    }
}

impl From<String> for Refusal {
    fn from(message: String) -> Refusal {
        Refusal::new(ErrorCode::RequestFailed, message)
    }
}

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Refusal {
        Refusal::new(ErrorCode::InvalidParams, error.to_string())
    }
}

/// About a document that is not open, there is nothing to say.
pub fn answer(
    documents: &Documents,
    checker: &Checker,
    method: Method,
    params: Value,
) -> Answer<Value> {
    let view = |document: &TextDocumentIdentifier| documents.view(&document.uri);
    let cursor = |at: &TextDocumentPositionParams| {
        let view = view(&at.text_document)?;
        let offset = view.lines.offset(at.position);
        Some((view, offset))
    };
    match method {
        Method::TextDocumentCompletion => handle::<CompletionRequest>(params, |params| {
            let (view, offset) = cursor(&params.text_document_position_params)?;
            Some(completions::complete(&view, offset).into())
        }),
        Method::TextDocumentHover => handle::<HoverRequest>(params, |params| {
            let (view, offset) = cursor(&params.text_document_position_params)?;
            hover::hover(&view, offset)
        }),
        Method::TextDocumentDefinition => handle::<DefinitionRequest>(params, |params| {
            let (view, offset) = cursor(&params.text_document_position_params)?;
            Some(Definition::Location(navigation::definition(&view, offset)?).into())
        }),
        Method::TextDocumentReferences => handle::<ReferencesRequest>(params, |params| {
            let (view, offset) = cursor(&params.text_document_position_params)?;
            navigation::references(&view, offset, params.context.include_declaration)
        }),
        Method::TextDocumentPrepareRename => try_handle::<PrepareRenameRequest>(params, |params| {
            let Some((view, offset)) = cursor(&params.text_document_position_params) else {
                return Ok(None);
            };
            Ok(rename::prepare(&view, offset)?.map(Into::into))
        }),
        Method::TextDocumentRename => try_handle::<RenameRequest>(params, |params| {
            let Some((view, offset)) = cursor(&params.text_document_position_params) else {
                return Ok(None);
            };
            Ok(Some(rename::rename(&view, offset, &params.new_name)?))
        }),
        Method::TextDocumentDocumentSymbol => handle::<DocumentSymbolRequest>(params, |params| {
            Some(outline::symbols(&view(&params.text_document)?))
        }),
        Method::TextDocumentDocumentColor => handle::<DocumentColorRequest>(params, |params| {
            view(&params.text_document).map(|view| colors::swatches(&view)).unwrap_or_default()
        }),
        Method::TextDocumentColorPresentation => {
            handle::<ColorPresentationRequest>(params, |params| colors::spellings(params.color))
        }
        Method::TextDocumentFormatting => handle::<DocumentFormattingRequest>(params, |params| {
            formatting::edits(&view(&params.text_document)?)
        }),
        Method::TextDocumentCodeAction => handle::<CodeActionRequest>(params, |params| {
            Some(fixes::offered(&view(&params.text_document)?, checker, &params))
        }),
        Method::TextDocumentSemanticTokensFull => {
            handle::<SemanticTokensRequest>(params, |params| {
                Some(highlight::tokens(&view(&params.text_document)?))
            })
        }
        Method::WorkspaceExecuteCommand if documents.client.applies_edits => {
            try_handle::<ExecuteCommandRequest>(params, |params| {
                fixes::apply(params).map(|()| None)
            })
        }
        _ => Err(Refusal::new(ErrorCode::MethodNotFound, method)),
    }
}

pub fn reply<R: Request>(result: R::Result) -> Answer<Value> {
    serde_json::to_value(result)
        .map_err(|error| Refusal::new(ErrorCode::InternalError, error.to_string()))
}

fn handle<R: Request>(
    params: Value,
    handler: impl FnOnce(R::Params) -> R::Result,
) -> Answer<Value> {
    try_handle::<R>(params, |params| Ok(handler(params)))
}

fn try_handle<R: Request>(
    params: Value,
    handler: impl FnOnce(R::Params) -> Answer<R::Result>,
) -> Answer<Value> {
    reply::<R>(handler(serde_json::from_value(params)?)?)
}
