//! Renames a declared name everywhere, unless that would change what any name means.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use gen_lsp_types::{Range, TextEdit, WorkspaceEdit};

use super::documents::{Documents, View, real_path, source_at};
use super::navigation::Mentions;
use super::positions::Lines;
use crate::base::source::{Source, Span};
use crate::ide::analysis::Analysis;
use crate::syntax;
use crate::syntax::token::Kind;

pub fn prepare(view: &View, offset: usize) -> Result<Option<Range>, String> {
    mentions(view, offset)?;
    Ok(view.token_at(offset).map(|(_, span)| view.lines.range(span.range())))
}

fn mentions(view: &View, offset: usize) -> Result<Mentions, String> {
    Mentions::at(view, offset)
        .filter(|found| !found.is_standard)
        .ok_or("only a name that a script declares can be renamed".into())
}

pub fn rename(view: &View, offset: usize, new: &str) -> Result<WorkspaceEdit, String> {
    let found = mentions(view, offset)?;
    if !matches!(syntax::tokens(new)[..], [only] if only.kind == Kind::Name && only.text(new) == new)
    {
        return Err(format!("`{new}` cannot be a name"));
    }
    if let Some(place) = &found.doubtful {
        return Err(format!(
            "the name at {place} may be this one too, or override it; give that a type, or rename by hand"
        ));
    }
    let mut changes = HashMap::new();
    let mut renamed = Vec::new();
    for (source, spans) in found.by_file.values() {
        let lines = Lines::new(source.clone(), view.client().encoding);
        let mut text = source.text.clone();
        spans.iter().rev().for_each(|span| text.replace_range(span.range(), new));
        renamed.push(source_at(Path::new(&source.name), &text));
        let edits = spans
            .iter()
            .map(|span| TextEdit { range: lines.range(span.range()), new_text: new.into() });
        let uri = view.uri_of(source).ok_or_else(|| format!("cannot find `{}`", source.name))?;
        changes.insert(uri, edits.collect());
    }
    let after = with_texts(view.documents, &renamed);
    for ((old, _), source) in found.by_file.values().zip(&renamed) {
        let before = view.documents.analysis(old);
        if before.has_syntax_errors() {
            return Err(format!("mend the syntax of `{}` first, or a use may be missed", old.name));
        }
        if links(&before) != links(&after.analysis(source)) {
            return Err(format!("`{new}` already means something else in `{}`", old.name));
        }
    }
    Ok(WorkspaceEdit { changes: Some(changes), ..Default::default() })
}

fn with_texts(documents: &Documents, sources: &[Arc<Source>]) -> Documents {
    let mut documents = documents.clone();
    documents
        .open
        .retain(|_, (open, _)| sources.iter().all(|source| real_path(source) != real_path(open)));
    documents.open.extend(sources.iter().map(|source| (source.name.clone(), (source.clone(), 0))));
    documents
}

/// For each use, in order, the place of its declaration among them all; and how many names are distinct, or clash.
fn links(analysis: &Analysis) -> (Vec<usize>, usize, usize) {
    let declared: Vec<Span> = analysis.declarations.keys().copied().collect();
    let places =
        analysis.index.uses.values().map(|name| declared.partition_point(|other| other < name));
    (places.collect(), analysis.index.top_level.len(), analysis.index.declared_twice)
}
