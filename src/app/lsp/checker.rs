//! Diagnostics, from a thread of their own so that no script can hold up an answer, and their quick fixes.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use lsp_server::Notification;
use serde_json::{Value, json};

use super::documents::{Documents, View};
use super::send;
use crate::base::diagnostic::{Cause, Diagnostic, Failure, Severity};
use crate::base::locked;
use crate::base::source::{FileId, Source, Span};
use crate::ide::analysis::Analysis;
use crate::ide::check;
use crate::interpreter::{Settings, standard_module_with};

/// A tenth of what a run allows, so that an endless loop is named while its author still looks at it.
const STEPS: u64 = crate::base::limits::EVALUATION_STEPS / 10;
/// After this long, what reading finds is shown while the script runs on.
const PATIENCE: Duration = Duration::from_millis(400);
const LONGEST_RUN: Duration = Duration::from_secs(20);

/// For each URI, the text that was last checked and what was found in it.
type Findings = Arc<Mutex<BTreeMap<String, (Arc<Source>, Failure)>>>;

pub struct Checker {
    changes: Sender<(Documents, String)>,
    findings: Findings,
}

struct Worker {
    changes: Receiver<(Documents, String)>,
    findings: Findings,
    documents: Documents,
    /// The URIs still to be checked. The last is next.
    due: Vec<String>,
}

impl Default for Checker {
    fn default() -> Checker {
        let (sender, changes) = mpsc::channel();
        let findings = Findings::default();
        let worker = Worker {
            changes,
            findings: findings.clone(),
            documents: Documents::default(),
            due: Vec::new(),
        };
        std::thread::spawn(move || worker.work());
        Checker { changes: sender, findings }
    }
}

impl Checker {
    /// Checks the document that has changed, and then the others, which may import it.
    pub fn check(&self, documents: Documents, changed: &str) {
        let _ = self.changes.send((documents, changed.into()));
    }

    pub fn fixes(&self, view: &View, range: &Value) -> Value {
        let known = locked(&self.findings)
            .get(view.uri)
            .filter(|(source, _)| Arc::ptr_eq(source, &view.source))
            .cloned();
        let by_reading = || {
            check::findings_by_reading(&view.documents.config(&view.source, Settings::default()))
        };
        let found = known.map_or_else(by_reading, |(_, found)| found);
        let line_of = |offset: u32| view.lines.line_and_column(offset as usize).0 as u64;
        let [first, last] = ["start", "end"].map(|end| range[end]["line"].as_u64().unwrap_or(0));
        let fix = |diagnostic: &Diagnostic| {
            let span = diagnostic.span.filter(|span| span.file == FileId::default())?;
            (line_of(span.start) <= last && first <= line_of(span.end)).then_some(())?;
            let (title, edits) = edits(diagnostic, span, &view.source.text)?;
            let edits = edits
                .into_iter()
                .map(|(range, new)| json!({ "range": view.lines.range(range), "newText": new }));
            Some(json!({
                "title": title, "kind": "quickfix", "isPreferred": true,
                "diagnostics": [described(diagnostic, &found, view)],
                "edit": { "changes": { view.uri: edits.collect::<Vec<_>>() } },
            }))
        };
        found.diagnostics.iter().filter_map(fix).collect()
    }
}

type Edit = (std::ops::Range<usize>, String);

fn edits(diagnostic: &Diagnostic, span: Span, text: &str) -> Option<(String, Vec<Edit>)> {
    if let Some(replacement) = &diagnostic.replacement {
        return Some((
            format!("Change to `{}`", replacement.trim()),
            vec![(span.range(), replacement.clone())],
        ));
    }
    let module = standard_module_with(text.get(span.range())?)
        .filter(|_| diagnostic.cause == Some(Cause::UnknownName))?;
    let first = crate::syntax::tokens(text).first()?.start as usize;
    let line = text[..first].rfind('\n').map_or(0, |end| end + 1);
    // A line that begins inside a comment is no place for it.
    let at = if text[line..first].contains("*/") { first } else { line };
    Some((format!("Import \"{module}\""), vec![(at..at, format!("import \"{module}\"\n"))]))
}

impl Worker {
    fn work(mut self) {
        while let Ok(change) = self.changes.recv() {
            self.note(change);
            while let Some(uri) = self.next() {
                self.check(&uri);
            }
        }
    }

    fn next(&mut self) -> Option<String> {
        while let Ok(change) = self.changes.try_recv() {
            self.note(change);
        }
        self.due.pop()
    }

    fn note(&mut self, (documents, changed): (Documents, String)) {
        if !documents.open.contains_key(&changed) && self.documents.open.contains_key(&changed) {
            locked(&self.findings).remove(&changed);
            send(Notification::new(
                "textDocument/publishDiagnostics".into(),
                json!({ "uri": changed, "diagnostics": [] }),
            ));
        }
        self.due = documents.open.keys().cloned().collect();
        self.due.sort_by_key(|uri| *uri == changed);
        self.documents = documents;
    }

    /// Gives up if a document changes meanwhile.
    fn check(&mut self, uri: &str) {
        let Some(view) = self.documents.view(&uri.into()) else { return };
        let config = view
            .documents
            .config(&view.source, Settings { max_steps: STEPS, ..Settings::default() });
        let interrupt = config.settings.interrupt.clone();
        let began = Instant::now();
        let (done, outcome) = mpsc::channel();
        let played = config.clone();
        std::thread::spawn(move || done.send(check::findings(played)));
        let mut has_shown = false;
        let mut change = None;
        while change.is_none() && began.elapsed() < LONGEST_RUN {
            match outcome.recv_timeout(Duration::from_millis(20)) {
                Ok(found) => return self.publish(&view, found),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => {}
            }
            if began.elapsed() > PATIENCE && !std::mem::replace(&mut has_shown, true) {
                self.publish(&view, check::findings_by_reading(&config));
            }
            change = self.changes.try_recv().ok();
        }
        interrupt.store(true, Ordering::Relaxed);
        change.into_iter().for_each(|change| self.note(change));
    }

    fn publish(&self, view: &View, found: Failure) {
        let diagnostics: Vec<Value> =
            found.diagnostics.iter().map(|one| described(one, &found, view)).collect();
        let version = &self.documents.open[view.uri].1;
        locked(&self.findings).insert(view.uri.into(), (view.source.clone(), found));
        let params = json!({ "uri": view.uri, "version": version, "diagnostics": diagnostics });
        send(Notification::new("textDocument/publishDiagnostics".into(), params));
    }
}

/// What happens in another file is shown at the call, or else at the `import`, that led there.
fn described(diagnostic: &Diagnostic, found: &Failure, view: &View) -> Value {
    let is_own = |span: &Span| span.file == FileId::default();
    let elsewhere = diagnostic.span.filter(|span| !is_own(span) && found.sources.has(*span));
    let mut near = diagnostic.span.into_iter().chain(diagnostic.calls.iter().map(|call| call.span));
    let span = near
        .find(is_own)
        .or_else(|| import_of(elsewhere?.file, &view.analysis()))
        .unwrap_or_default();
    let mut message = diagnostic.message.clone();
    message.extend(elsewhere.map(|span| format!(" (in {})", found.sources.location(span))));
    message.extend(diagnostic.time.map(|time| format!(" (at {time})")));
    let is_slow = diagnostic.cause == Some(Cause::OutOfSteps);
    let help = if is_slow {
        Some("look for a loop that never ends; `anim check` allows ten times as many")
    } else {
        diagnostic.help.as_deref()
    };
    message.extend(help.map(|help| format!("\n{help}")));
    let related = diagnostic
        .related
        .iter()
        .cloned()
        .chain(elsewhere.map(|span| (span, diagnostic.message.clone())));
    let related = related.filter(|(span, _)| found.sources.has(*span)).filter_map(|(span, message)| {
        Some(json!({ "location": view.documents.location(found.sources.get(span.file), span)?, "message": message }))
    });
    json!({
        "range": view.lines.range(span.range()),
        "severity": if is_slow || diagnostic.severity == Severity::Warning { 2 } else { 1 },
        "source": "anim",
        "message": message,
        "relatedInformation": related.collect::<Vec<_>>(),
    })
}

fn import_of(mut file: FileId, analysis: &Analysis) -> Option<Span> {
    loop {
        // A file is numbered after the one that first imports it.
        let (path, _) = analysis
            .index
            .imports
            .iter()
            .find(|(path, imported)| **imported == file && path.file < file)?;
        if path.file == FileId::default() {
            return Some(*path);
        }
        file = path.file;
    }
}
