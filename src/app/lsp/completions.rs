//! What could be written at the cursor, as the editor takes it.

use gen_lsp_types::{CompletionItem, CompletionItemKind, Documentation, MarkupContent, MarkupKind};

use super::client::Client;
use super::documents::View;
use crate::ide::offers::{self, Offer, OfferKind};

pub fn complete(view: &View, offset: usize) -> Vec<CompletionItem> {
    let (_, offers) = offers::at(&view.source, offset, |source| view.documents.analysis(source));
    offers.into_iter().enumerate().map(|(rank, offer)| item(view.client(), rank, offer)).collect()
}

fn item(client: &Client, rank: usize, offer: Offer) -> CompletionItem {
    let kind = match offer.kind {
        OfferKind::Keyword => CompletionItemKind::Keyword,
        OfferKind::Class => CompletionItemKind::Class,
        OfferKind::Function => CompletionItemKind::Function,
        OfferKind::Method => CompletionItemKind::Method,
        OfferKind::Property => CompletionItemKind::Property,
        OfferKind::Field => CompletionItemKind::Field,
        OfferKind::Variable => CompletionItemKind::Variable,
        OfferKind::Module => CompletionItemKind::Module,
        OfferKind::Constant => CompletionItemKind::Constant,
        OfferKind::Color => CompletionItemKind::Color,
    };
    let documentation = |value: String| match client.markdown_in_completions {
        true => MarkupContent { kind: MarkupKind::Markdown, value }.into(),
        false => Documentation::String(value),
    };
    CompletionItem {
        label: offer.label,
        kind: client.completion_kind(kind),
        detail: Some(offer.detail).filter(|it| !it.is_empty()),
        documentation: Some(offer.doc).filter(|it| !it.is_empty()).map(documentation),
        insert_text: offer.insert_text,
        sort_text: Some(format!("{rank:05}")),
        ..Default::default()
    }
}
