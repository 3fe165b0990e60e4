//! From a name to its declaration, and to its uses in every file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::Location;

use super::documents::{Documents, View, real_path};
use crate::base::source::{Source, Span};
use crate::ide::analysis::{Analysis, DeclarationKind, Inferred};
use crate::io::scripts;
use crate::syntax::ast::Syntax;

pub fn definition(view: &View, offset: usize) -> Option<Location> {
    let (_, span) = view.token_at(offset)?;
    let analysis = view.analysis();
    let imported = || analysis.index.imports.get(&span).map(|file| Span::new(*file, 0..0));
    let field = || {
        let node = analysis.node_at(span)?;
        let Syntax::Member(owner, _) = *analysis.syntax(node) else { return None };
        let Inferred::Record(record) = analysis.type_of(node.with(owner)) else { return None };
        Some(
            analysis
                .fields(record)
                .iter()
                .find(|field| field.name == analysis.text(span))?
                .name_span,
        )
    };
    let target = analysis.declaration_of(span).or_else(imported).or_else(field)?;
    view.location(&analysis.file(target.file)?.source, target)
}

pub fn references(view: &View, offset: usize, with_declaration: bool) -> Option<Vec<Location>> {
    let found = Mentions::at(view, offset)?;
    let locations = found.by_file.iter().flat_map(|(path, (source, spans))| {
        let declaration = (*path == found.declaration.0).then_some(found.declaration.1);
        let spans =
            spans.iter().filter(move |span| with_declaration || Some(span.start) != declaration);
        view.locations(source, spans.copied())
    });
    Some(locations.collect())
}

/// Everywhere that one declared name is written.
pub struct Mentions {
    declaration: (PathBuf, u32),
    pub is_standard: bool,
    /// Where the name is written and may or may not be this one, as `file:line`.
    pub doubtful: Option<String>,
    /// By real path. The spans are in order, and their `file` means nothing.
    pub by_file: BTreeMap<PathBuf, (Arc<Source>, Vec<Span>)>,
}

impl Mentions {
    pub fn at(view: &View, offset: usize) -> Option<Mentions> {
        let analysis = view.analysis();
        let name = analysis.declaration_of(view.token_at(offset)?.1)?;
        let declaration = (real_path(&analysis.file(name.file)?.source), name.start);
        let mut found = Mentions {
            declaration,
            is_standard: analysis.is_standard(name.file),
            doubtful: None,
            by_file: BTreeMap::new(),
        };
        found.add(&analysis);
        for script in known_scripts(view.documents, &view.source.folder) {
            if script.text.contains(analysis.text(name)) && script.text.contains("import") {
                found.add(&view.documents.analysis(&script));
            }
        }
        Some(found)
    }

    fn add(&mut self, analysis: &Analysis) {
        let home =
            analysis.index.texts.iter().find(|text| real_path(&text.source) == self.declaration.0);
        let is_it = |name: &Span| {
            Some(name.file) == home.map(|home| home.file) && name.start == self.declaration.1
        };
        let uses = analysis.index.uses.iter().filter(|(_, name)| is_it(name)).map(|(span, _)| span);
        let Some((&name, declaration)) = analysis.declarations.iter().find(|(name, _)| is_it(name))
        else {
            return;
        };
        let mut spans: Vec<Span> = uses.copied().chain([name]).collect();
        let is_parameter = matches!(declaration.kind, DeclarationKind::Parameter(..));
        if is_parameter || analysis.is_member(name) {
            let mut doubtful = analysis.has_override(name).then_some(name);
            for (span, meant) in analysis.indirect_uses(analysis.text(name)) {
                spans.extend((meant == Some(name)).then_some(span));
                let is_argument = analysis.is_argument_name(span);
                let is_unsure = meant.is_none()
                    && is_argument == is_parameter
                    && !analysis.is_standard(span.file);
                doubtful = doubtful.or(is_unsure.then_some(span));
            }
            let place =
                |span: Span| Some(analysis.file(span.file)?.source.name_and_line(span.start));
            self.doubtful = self.doubtful.take().or(doubtful.and_then(place));
        }
        for text in &analysis.index.texts {
            let mut own: Vec<Span> =
                spans.iter().copied().filter(|span| span.file == text.file).collect();
            own.sort();
            if !own.is_empty() {
                self.by_file.entry(real_path(&text.source)).or_insert((text.source.clone(), own));
            }
        }
    }
}

/// Those that are open, and those in the workspace, or with none in the document's own folder.
fn known_scripts(documents: &Documents, own_folder: &Path) -> Vec<Arc<Source>> {
    let folders = if documents.folders.is_empty() {
        vec![own_folder.into()]
    } else {
        documents.folders.clone()
    };
    let paths = folders.iter().flat_map(|folder| scripts::scripts_below(folder));
    let saved = paths.filter_map(|path| scripts::read_script(&path).ok()).map(Arc::new);
    let all = saved.chain(documents.open.values().map(|(source, _)| source.clone()));
    let by_path: BTreeMap<PathBuf, Arc<Source>> =
        all.map(|source| (real_path(&source), source)).collect();
    by_path.into_values().collect()
}
