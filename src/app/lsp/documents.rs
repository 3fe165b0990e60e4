//! The texts that the editor has open, which scripts see in place of what is saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::positions::{Encoding, Lines};
use crate::base::source::{FileId, Source, Span};
use crate::ide::analysis::Analysis;
use crate::interpreter::{STANDARD_LIBRARY, Settings};
use crate::io::files::Files;
use crate::runtime::RunConfig;
use crate::syntax;
use crate::syntax::token::Token;

#[derive(Clone, Default)]
pub struct Documents {
    /// By URI, each with its version.
    pub open: BTreeMap<String, (Arc<Source>, Value)>,
    /// Those of the workspace.
    pub folders: Vec<PathBuf>,
    pub encoding: Encoding,
    /// Has a copy of the standard library, once someone has asked to see it.
    library: Arc<OnceLock<Option<TempDir>>>,
}

/// One document, ready for questions.
pub struct View<'a> {
    pub documents: &'a Documents,
    pub uri: &'a str,
    pub source: Arc<Source>,
    pub lines: Lines,
}

impl Documents {
    pub fn new(initialize: &Value, encoding: Encoding) -> Documents {
        let folders = initialize["workspaceFolders"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|folder| &folder["uri"]);
        let folders =
            folders.chain([&initialize["rootUri"]]).filter_map(|uri| path_of(uri.as_str()?));
        Documents { folders: folders.collect(), encoding, ..Documents::default() }
    }

    pub fn change(&mut self, document: &Value, changes: &[Value]) {
        let Some(uri) = document["uri"].as_str() else { return };
        let path = path_of(uri).unwrap_or_else(|| uri.into());
        let mut source =
            self.open.get(uri).map_or_else(|| source_at(&path, ""), |(source, _)| source.clone());
        for change in changes {
            let lines = Lines::new(source.clone(), self.encoding);
            let mut text = source.text.clone();
            let [start, end] = ["start", "end"].map(|key| lines.offset(&change["range"][key]));
            let range =
                if change["range"].is_object() { start..end.max(start) } else { 0..text.len() };
            text.replace_range(range, change["text"].as_str().unwrap_or_default());
            // The editor counts a byte order mark as a column, so it gives way to a blank of its size.
            let text = text
                .strip_prefix('\u{feff}')
                .map_or(text.clone(), |rest| format!("\u{200b}{rest}"));
            source = source_at(&path, &text);
        }
        self.open.insert(uri.into(), (source, document["version"].clone()));
    }

    pub fn close(&mut self, uri: &str) {
        self.open.remove(uri);
    }

    pub fn view(&self, uri: &Value) -> Option<View<'_>> {
        let (uri, (source, _)) = self.open.get_key_value(uri.as_str()?)?;
        Some(View {
            documents: self,
            uri,
            source: source.clone(),
            lines: Lines::new(source.clone(), self.encoding),
        })
    }

    pub fn config(&self, script: &Source, settings: Settings) -> RunConfig {
        let files = Files::below(self.folders.iter().cloned());
        for (source, _) in self.open.values() {
            files.pretend(Path::new(&source.name), source.text.as_bytes());
        }
        RunConfig::new(settings, files).with_script(Source::new(
            &script.name,
            &script.folder,
            &script.text,
        ))
    }

    pub fn analysis(&self, script: &Source) -> Analysis {
        let mut analysis = Analysis::new(&self.config(script, Settings::default()));
        analysis.guesses = true;
        analysis
    }

    /// As the editor spells it, if it has the file open.
    pub fn uri_of(&self, source: &Source) -> Option<String> {
        let path = match STANDARD_LIBRARY.iter().any(|(name, _)| *name == source.name) {
            true => self.library_copy(source)?,
            false => real_path(source),
        };
        let open = self.open.iter().find(|(_, (open, _))| real_path(open) == path);
        Some(open.map_or_else(|| uri_of(&path), |(uri, _)| uri.clone()))
    }

    pub fn location(&self, source: &Arc<Source>, span: Span) -> Option<Value> {
        Some(
            json!({ "uri": self.uri_of(source)?, "range": Lines::new(source.clone(), self.encoding).range(span.range()) }),
        )
    }

    fn library_copy(&self, module: &Source) -> Option<PathBuf> {
        let folder =
            self.library.get_or_init(|| TempDir::with_prefix("anim-std-").ok()).as_ref()?;
        let path = folder.path().join(Path::new(&module.name).file_name()?).with_extension("anim");
        std::fs::write(&path, &module.text).ok().map(|()| path)
    }
}

impl View<'_> {
    pub fn offset(&self, params: &Value) -> usize {
        self.lines.offset(&params["position"])
    }

    pub fn analysis(&self) -> Analysis {
        self.documents.analysis(&self.source)
    }

    /// A word that the cursor is in or just after, else whatever it is on.
    pub fn token_at(&self, offset: usize) -> Option<(Token, Span)> {
        let touched = syntax::tokens(&self.source.text)
            .into_iter()
            .map(|token| (token, token.span(FileId::default())));
        touched
            .filter(|(_, span)| span.touches(offset as u32))
            .max_by_key(|(token, _)| token.kind.is_word())
    }
}

pub fn source_at(path: &Path, text: &str) -> Arc<Source> {
    Arc::new(crate::io::files::script_at(path, text))
}

pub fn real_path(source: &Source) -> PathBuf {
    Path::new(&source.name).canonicalize().unwrap_or_else(|_| (&source.name).into())
}

fn path_of(uri: &str) -> Option<PathBuf> {
    let path = percent_decode_str(uri.strip_prefix("file://")?.trim_start_matches("localhost"))
        .decode_utf8()
        .ok()?;
    Some(if cfg!(windows) { path.trim_start_matches('/').into() } else { PathBuf::from(&*path) })
}

fn uri_of(path: &Path) -> String {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    let path = path.to_string_lossy();
    let path = if cfg!(windows) {
        path.trim_start_matches(r"\\?\").replace('\\', "/")
    } else {
        path.into()
    };
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), RESERVED))
}
