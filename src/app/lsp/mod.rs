//! `anim lsp`: the Language Server Protocol over standard input and output.

mod capabilities;
mod checker;
mod client;
mod colors;
mod completions;
mod diagnostics;
mod documents;
mod fixes;
mod formatting;
mod highlight;
mod hover;
mod navigation;
mod outgoing;
mod outline;
mod params;
mod positions;
mod rename;
mod requests;
mod uris;
mod watcher;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use gen_lsp_types::{
    DidChangeWatchedFilesParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    DidSaveTextDocumentParams, InitializeRequest, InitializeResult, LspNotificationMethod,
    LspRequestMethod, ServerInfo, ShutdownRequest,
};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, from_value};

use crate::app::terminal::notice;
use checker::Checker;
use documents::Documents;
use requests::{Answer, Refusal, reply};
use watcher::Watcher;

const FAULT: &str = "this is a fault in `anim lsp`; please report it";

#[derive(Default)]
struct Server {
    documents: Documents,
    checker: Checker,
    watcher: Option<Watcher>,
    phase: Phase,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    New,
    Running,
    ShutDown,
}

/// Gives whether the editor ended it in good order.
pub fn serve() -> bool {
    let mut server = Server::default();
    let mut input = io::stdin().lock();
    loop {
        match Message::read(&mut input) {
            Ok(Some(Message::Notification(notification))) if is_exit(&notification) => break,
            Ok(Some(Message::Notification(notification))) => server.notified(notification),
            Ok(Some(Message::Request(request))) => outgoing::send(server.respond(request)),
            Ok(Some(Message::Response(_))) => {}
            Err(error) if error.kind() == io::ErrorKind::InvalidData => notice(&error.to_string()),
            Ok(None) | Err(_) => break,
        }
    }
    server.documents.remove_library_copy();
    server.phase == Phase::ShutDown
}

fn is_exit(notification: &Notification) -> bool {
    LspNotificationMethod::from(&*notification.method) == LspNotificationMethod::Exit
}

impl Server {
    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let answer = catch_unwind(AssertUnwindSafe(|| self.answer(method.as_str().into(), params)));
        match answer.unwrap_or_else(|_| Err(Refusal::new(ErrorCode::InternalError, FAULT))) {
            Ok(result) => Response::new_ok(id, result),
            Err(refusal) => Response::new_err(id, refusal.code as i32, refusal.message),
        }
    }

    fn answer(&mut self, method: LspRequestMethod, params: Value) -> Answer<Value> {
        match (self.phase, method) {
            (Phase::New, LspRequestMethod::Initialize) => self.initialize(params),
            (Phase::New, _) => {
                Err(Refusal::new(ErrorCode::ServerNotInitialized, "`initialize` comes first"))
            }
            (Phase::ShutDown, _) => {
                Err(Refusal::new(ErrorCode::InvalidRequest, "the server has been shut down"))
            }
            (Phase::Running, LspRequestMethod::Initialize) => {
                Err(Refusal::new(ErrorCode::InvalidRequest, "`initialize` comes only once"))
            }
            (Phase::Running, LspRequestMethod::Shutdown) => {
                self.phase = Phase::ShutDown;
                reply::<ShutdownRequest>(())
            }
            (Phase::Running, _) => requests::answer(&self.documents, &self.checker, method, params),
        }
    }

    fn initialize(&mut self, params: Value) -> Answer<Value> {
        self.documents = Documents::new(params::initialize(params)?);
        self.phase = Phase::Running;
        let version = Some(env!("CARGO_PKG_VERSION").into());
        reply::<InitializeRequest>(InitializeResult {
            capabilities: capabilities::offered_to(&self.documents.client),
            server_info: Some(ServerInfo { name: "anim".into(), version }),
        })
    }

    fn notified(&mut self, Notification { method, params }: Notification) {
        if self.phase != Phase::Running {
            return;
        }
        match catch_unwind(AssertUnwindSafe(|| self.heed(method.as_str().into(), params))) {
            Ok(Ok(())) => {}
            Ok(Err(error)) => notice(&format!("ignored a malformed `{method}`: {error}")),
            Err(_) => notice(FAULT),
        }
    }

    fn heed(&mut self, method: LspNotificationMethod, params: Value) -> serde_json::Result<()> {
        let changed = match method {
            LspNotificationMethod::Initialized => {
                if self.documents.client.watches_files {
                    self.watcher.get_or_insert_with(Watcher::of_workspace).follow(&self.documents);
                }
                return Ok(());
            }
            LspNotificationMethod::WorkspaceDidChangeWatchedFiles => {
                from_value::<DidChangeWatchedFilesParams>(params)?;
                self.checker.check_after_disk_change();
                return Ok(());
            }
            LspNotificationMethod::TextDocumentDidOpen => {
                let document = from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                self.documents.set(&document.uri, document.version, &document.text);
                document.uri
            }
            LspNotificationMethod::TextDocumentDidChange => {
                let params = params::did_change(params)?;
                let uri = params.text_document.text_document_identifier.uri;
                for change in params.content_changes {
                    self.documents.change(&uri, params.text_document.version, change);
                }
                uri
            }
            LspNotificationMethod::TextDocumentDidSave => {
                from_value::<DidSaveTextDocumentParams>(params)?.text_document.uri
            }
            LspNotificationMethod::TextDocumentDidClose => {
                let uri = from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri;
                self.documents.close(&uri);
                uri
            }
            _ => return Ok(()),
        };
        if let Some(watcher) = &mut self.watcher {
            watcher.follow(&self.documents);
        }
        self.checker.check(self.documents.clone(), changed);
        Ok(())
    }
}
