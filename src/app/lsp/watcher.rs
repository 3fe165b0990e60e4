//! Asks the editor to tell of changes on disk.
//!
//! A script may read a file of any name, so every file is watched, and the checker tells which matter.

use std::collections::BTreeSet;

use gen_lsp_types::{
    BaseUri, DidChangeWatchedFilesNotification, DidChangeWatchedFilesRegistrationOptions,
    FileSystemWatcher, GlobPattern, Notification, Registration, RegistrationParams,
    RegistrationRequest, RelativePattern, Unregistration, UnregistrationParams,
    UnregistrationRequest, Uri,
};

use super::documents::Documents;
use super::{outgoing, uris};

pub struct Watcher {
    /// The URIs of the folders that are watched besides the workspace. Each is its registration's id.
    outside: BTreeSet<String>,
}

impl Watcher {
    pub fn of_workspace() -> Watcher {
        register("workspace", GlobPattern::Pattern("**/*".into()));
        Watcher { outside: BTreeSet::new() }
    }

    /// Watches the folder of each open script that is outside the workspace.
    pub fn follow(&mut self, documents: &Documents) {
        if !documents.client.watches_any_folder {
            return;
        }
        let folders = documents.open.values().map(|(source, _)| &source.folder);
        let wanted: BTreeSet<String> = folders
            .filter(|folder| !documents.folders.iter().any(|root| folder.starts_with(root)))
            .filter(|folder| folder.is_dir())
            .filter_map(|folder| Some(uris::uri_of(folder)?.0))
            .collect();
        self.outside.difference(&wanted).for_each(|folder| unregister(folder));
        for folder in wanted.difference(&self.outside) {
            // Not the folders below it, for it may be the user's home.
            let pattern = RelativePattern {
                base_uri: BaseUri::Uri(Uri(folder.clone())),
                pattern: "*".into(),
            };
            register(folder, pattern.into());
        }
        self.outside = wanted;
    }
}

fn register(id: &str, glob_pattern: GlobPattern) {
    let watchers = vec![FileSystemWatcher { glob_pattern, kind: None }];
    let options = DidChangeWatchedFilesRegistrationOptions { watchers };
    let registrations = vec![Registration {
        id: id.into(),
        method: DidChangeWatchedFilesNotification::METHOD.into(),
        register_options: serde_json::to_value(options).ok(),
    }];
    outgoing::request::<RegistrationRequest>(RegistrationParams { registrations });
}

fn unregister(id: &str) {
    let method = DidChangeWatchedFilesNotification::METHOD.into();
    let unregisterations = vec![Unregistration { id: id.into(), method }];
    outgoing::request::<UnregistrationRequest>(UnregistrationParams { unregisterations });
}
