//! Diagnostics, from a thread of their own so that no script can hold up an answer.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use gen_lsp_types::{PublishDiagnosticsNotification, PublishDiagnosticsParams, Uri};

use super::diagnostics::described;
use super::documents::{Documents, View};
use super::outgoing::notify;
use crate::base::diagnostic::Failure;
use crate::base::locked;
use crate::base::source::Source;
use crate::ide::check;
use crate::interpreter::Settings;
use crate::io::files::Files;

/// A tenth of what a run allows, so that an endless loop is named while its author still looks at it.
const STEPS: u64 = crate::base::limits::EVALUATION_STEPS / 10;
/// After this long, what reading finds is shown while the script runs on.
const PATIENCE: Duration = Duration::from_millis(400);
const LONGEST_RUN: Duration = Duration::from_secs(20);

/// For each URI, the text that was last checked and what was found in it.
type Findings = Arc<Mutex<HashMap<Uri, (Arc<Source>, Failure)>>>;

enum Change {
    /// The documents as they now are, and which has changed.
    Document(Documents, Uri),
    Disk,
}

pub struct Checker {
    changes: Sender<Change>,
    findings: Findings,
}

struct Worker {
    changes: Receiver<Change>,
    findings: Findings,
    documents: Documents,
    /// The URIs still to be checked. The last is next.
    due: Vec<Uri>,
    /// For each URI, the files that its latest run has asked for.
    reads: HashMap<Uri, Arc<Files>>,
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
            reads: HashMap::new(),
        };
        std::thread::spawn(move || worker.work());
        Checker { changes: sender, findings }
    }
}

impl Checker {
    /// Checks the document that has changed, and then the others, which may import it.
    pub fn check(&self, documents: Documents, changed: Uri) {
        let _ = self.changes.send(Change::Document(documents, changed));
    }

    /// Checks only the documents that read a file which is no longer as it was.
    pub fn check_after_disk_change(&self) {
        let _ = self.changes.send(Change::Disk);
    }

    /// What the check of this very text found, or until that is done, what reading finds.
    pub fn findings(&self, view: &View) -> Failure {
        let known = locked(&self.findings)
            .get(&view.uri)
            .filter(|(source, _)| Arc::ptr_eq(source, &view.source))
            .cloned();
        let by_reading = || {
            check::findings_by_reading(&view.documents.config(&view.source, Settings::default()))
        };
        known.map_or_else(by_reading, |(_, found)| found)
    }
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

    fn next(&mut self) -> Option<Uri> {
        self.catch_up();
        self.due.pop()
    }

    /// Whether the check of `uri` that is under way is not yet outdated.
    fn is_still_wanted(&mut self, uri: &Uri) -> bool {
        self.catch_up();
        self.documents.open.contains_key(uri.as_ref()) && !self.due.contains(uri)
    }

    fn catch_up(&mut self) {
        while let Ok(change) = self.changes.try_recv() {
            self.note(change);
        }
    }

    fn note(&mut self, change: Change) {
        match change {
            Change::Document(documents, changed) => self.note_document(documents, changed),
            Change::Disk => {
                for (uri, files) in &self.reads {
                    if !self.due.contains(uri) && files.have_changed() {
                        self.due.push(uri.clone());
                    }
                }
            }
        }
    }

    fn note_document(&mut self, documents: Documents, changed: Uri) {
        self.due = documents.open.keys().cloned().map(Uri).collect();
        self.due.sort_by_key(|uri| *uri == changed);
        let was_open = self.documents.open.contains_key(changed.as_ref());
        if was_open && !documents.open.contains_key(changed.as_ref()) {
            locked(&self.findings).remove(&changed);
            self.reads.remove(&changed);
            notify::<PublishDiagnosticsNotification>(PublishDiagnosticsParams {
                uri: changed,
                version: None,
                diagnostics: Vec::new(),
            });
        }
        self.documents = documents;
    }

    /// Gives up if a document changes meanwhile, or a file that this run has read.
    fn check(&mut self, uri: &Uri) {
        let documents = self.documents.clone();
        let Some(view) = documents.view(uri) else { return };
        let config = view
            .documents
            .config(&view.source, Settings { max_steps: STEPS, ..Settings::default() });
        self.reads.insert(uri.clone(), config.files.clone());
        let interrupt = config.settings.interrupt.clone();
        let began = Instant::now();
        let (done, outcome) = mpsc::channel();
        let played = config.clone();
        std::thread::spawn(move || done.send(check::findings(played)));
        let mut has_shown = false;
        while self.is_still_wanted(uri) && began.elapsed() < LONGEST_RUN {
            match outcome.recv_timeout(Duration::from_millis(20)) {
                Ok(found) => return self.publish(&view, found),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => {}
            }
            if began.elapsed() > PATIENCE && !std::mem::replace(&mut has_shown, true) {
                self.publish(&view, check::findings_by_reading(&config));
            }
        }
        interrupt.store(true, Ordering::Relaxed);
    }

    fn publish(&self, view: &View, found: Failure) {
        let diagnostics =
            found.diagnostics.iter().map(|one| described(one, &found, view)).collect();
        let version = view.client().diagnostic_versions.then_some(view.version);
        locked(&self.findings).insert(view.uri.clone(), (view.source.clone(), found));
        notify::<PublishDiagnosticsNotification>(PublishDiagnosticsParams {
            uri: view.uri.clone(),
            version,
            diagnostics,
        });
    }
}
