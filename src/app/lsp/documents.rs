//! The texts that the editor has open, which scripts see in place of what is saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gen_lsp_types::{
    InitializeParams, Location, TextDocumentContentChangeEvent as Change, Uri, WorkspaceFolders,
};
use tempfile::TempDir;

use super::client::Client;
use super::positions::Lines;
use super::uris;
use crate::base::source::{FileId, Source, Span};
use crate::ide::analysis::Analysis;
use crate::interpreter::Settings;
use crate::interpreter::library::CATALOG;
use crate::io::file_system::{Disk, Memory};
use crate::io::files::Files;
use crate::io::scripts;
use crate::runtime::RunConfig;
use crate::syntax;
use crate::syntax::token::Token;

#[derive(Clone, Default)]
pub struct Documents {
    /// By URI as the editor spells it, each with its version.
    pub open: BTreeMap<String, (Arc<Source>, i32)>,
    /// Those of the workspace.
    pub folders: Vec<PathBuf>,
    pub client: Arc<Client>,
    /// Has a copy of the standard library, once someone has asked to see it.
    library: Arc<OnceLock<Option<TempDir>>>,
}

/// One document, ready for questions.
pub struct View<'a> {
    pub documents: &'a Documents,
    pub uri: Uri,
    pub version: i32,
    pub source: Arc<Source>,
    pub lines: Lines,
}

impl Documents {
    pub fn new(params: InitializeParams) -> Documents {
        let listed = match params.workspace_folders_initialize_params.workspace_folders {
            Some(WorkspaceFolders::WorkspaceFolderList(folders)) => folders,
            Some(WorkspaceFolders::Null) | None => Vec::new(),
        };
        #[expect(deprecated, reason = "an editor without workspace folders sends only this")]
        let roots = listed.into_iter().map(|folder| folder.uri).chain(params.root_uri);
        Documents {
            folders: roots.filter_map(|uri| uris::path_of(&uri)).collect(),
            client: Arc::new(Client::new(params.capabilities)),
            ..Documents::default()
        }
    }

    pub fn set(&mut self, uri: &Uri, version: i32, text: &str) {
        // The editor counts a byte order mark as a column, so it gives way to a blank of its size.
        let text = text
            .strip_prefix('\u{feff}')
            .map_or_else(|| text.into(), |rest| format!("\u{200b}{rest}"));
        self.open.insert(uri.to_string(), (source_at(&uris::script_path(uri), &text), version));
    }

    pub fn change(&mut self, uri: &Uri, version: i32, change: Change) {
        let Some(view) = self.view(uri) else { return };
        let text = match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => whole.text,
            Change::TextDocumentContentChangePartial(part) => {
                let start = view.lines.offset(part.range.start);
                let end = view.lines.offset(part.range.end).max(start);
                let mut text = view.source.text.clone();
                text.replace_range(start..end, &part.text);
                text
            }
        };
        self.set(uri, version, &text);
    }

    pub fn close(&mut self, uri: &Uri) {
        self.open.remove(uri.as_ref());
    }

    pub fn view(&self, uri: &Uri) -> Option<View<'_>> {
        let (source, version) = self.open.get(uri.as_ref())?;
        Some(View {
            documents: self,
            uri: uri.clone(),
            version: *version,
            source: source.clone(),
            lines: Lines::new(source.clone(), self.client.encoding),
        })
    }

    pub fn config(&self, script: &Source, settings: Settings) -> RunConfig {
        let mut unsaved = Memory::in_front_of(Disk);
        for (source, _) in self.open.values() {
            unsaved.add(Path::new(&source.name), source.text.as_bytes());
        }
        let files = Files::new(Arc::new(unsaved), self.folders.iter().cloned());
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

    /// An editor may not see that a real path is in a workspace that it reached by a link, or a mapped drive.
    fn through_workspace(&self, real_path: PathBuf) -> PathBuf {
        let through = |folder: &PathBuf| {
            Some(folder.join(real_path.strip_prefix(folder.canonicalize().ok()?).ok()?))
        };
        self.folders.iter().find_map(through).unwrap_or(real_path)
    }

    fn library_copy(&self, module: &Source) -> Option<PathBuf> {
        let folder =
            self.library.get_or_init(|| TempDir::with_prefix("anim-std-").ok()).as_ref()?;
        let path = folder.path().join(Path::new(&module.name).file_name()?).with_extension("anim");
        std::fs::write(&path, &module.text).ok().map(|()| path)
    }

    /// The checker's thread shares it, and does not end in time to drop it.
    pub fn remove_library_copy(&self) {
        if let Some(Some(folder)) = self.library.get() {
            let _ = std::fs::remove_dir_all(folder.path());
        }
    }
}

impl View<'_> {
    pub fn client(&self) -> &Client {
        &self.documents.client
    }

    /// As the editor spells it, if it has the file open.
    pub fn uri_of(&self, source: &Source) -> Option<Uri> {
        let path = match CATALOG.modules.iter().any(|(name, _)| *name == source.name) {
            true => self.documents.library_copy(source)?,
            false => real_path(source),
        };
        // One file may be open under two URIs.
        if path == real_path(&self.source) {
            return Some(self.uri.clone());
        }
        match self.documents.open.iter().find(|(_, (open, _))| real_path(open) == path) {
            Some((uri, _)) => Some(Uri(uri.clone())),
            None => uris::uri_of(&self.documents.through_workspace(path)),
        }
    }

    pub fn location(&self, source: &Arc<Source>, span: Span) -> Option<Location> {
        self.locations(source, [span]).pop()
    }

    /// Empty if the source has no URI.
    pub fn locations(
        &self,
        source: &Arc<Source>,
        spans: impl IntoIterator<Item = Span>,
    ) -> Vec<Location> {
        let Some(uri) = self.uri_of(source) else { return Vec::new() };
        let lines = Lines::new(source.clone(), self.client().encoding);
        let located = |span: Span| Location { uri: uri.clone(), range: lines.range(span.range()) };
        spans.into_iter().map(located).collect()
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
    Arc::new(scripts::script_at(path, text))
}

pub fn real_path(source: &Source) -> PathBuf {
    Path::new(&source.name).canonicalize().unwrap_or_else(|_| (&source.name).into())
}
