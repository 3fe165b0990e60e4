//! `anim lsp`: the Language Server Protocol over standard input and output.

mod checker;
mod colors;
mod completions;
mod documents;
mod highlight;
mod hover;
mod navigation;
mod outline;
mod positions;
mod rename;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::base::source::FileId;
use crate::syntax;
use checker::Checker;
use documents::{Documents, View};
use positions::Encoding;

/// The error is what the user is told.
type Answer = Result<Value, String>;

#[derive(Default)]
struct Server {
    documents: Documents,
    checker: Checker,
    stage: Stage,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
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
            Ok(Some(Message::Notification(notification))) if notification.method == "exit" => break,
            Ok(Some(Message::Notification(notification))) => server.notified(&notification),
            Ok(Some(Message::Request(request))) => send(server.respond(request)),
            Ok(Some(Message::Response(_))) => {}
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                crate::app::terminal::notice(&error.to_string())
            }
            Ok(None) | Err(_) => break,
        }
    }
    server.stage == Stage::ShutDown
}

/// If the editor has gone, the next read ends the server.
fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut io::stdout().lock());
}

impl Server {
    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let refuse = |code: ErrorCode, message: &str| {
            Response::new_err(id.clone(), code as i32, message.into())
        };
        let answer = match (self.stage, method.as_str()) {
            (Stage::New, "initialize") => Ok(self.initialize(&params)),
            (Stage::New, _) => {
                return refuse(ErrorCode::ServerNotInitialized, "`initialize` comes first");
            }
            (Stage::ShutDown, _) => {
                return refuse(ErrorCode::InvalidRequest, "the server has been shut down");
            }
            (_, "shutdown") => {
                self.stage = Stage::ShutDown;
                Ok(Value::Null)
            }
            _ => match handler(&method) {
                None => return refuse(ErrorCode::MethodNotFound, &method),
                Some(handle) => catch_unwind(AssertUnwindSafe(|| {
                    self.documents
                        .view(&params["textDocument"]["uri"])
                        .map_or(Ok(Value::Null), |view| handle(self, &view, &params))
                }))
                .unwrap_or_else(|_| Err("this is a fault in `anim lsp`; please report it".into())),
            },
        };
        answer.map_or_else(
            |message| refuse(ErrorCode::RequestFailed, &message),
            |result| Response::new_ok(id.clone(), result),
        )
    }

    fn initialize(&mut self, params: &Value) -> Value {
        self.stage = Stage::Running;
        let encoding = Encoding::agreed(&params["capabilities"]["general"]["positionEncodings"]);
        self.documents = Documents::new(params, encoding);
        json!({
            "serverInfo": { "name": "anim", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": encoding.name(),
                "textDocumentSync": { "openClose": true, "change": 1, "save": true },
                "completionProvider": { "triggerCharacters": ["."] },
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "renameProvider": { "prepareProvider": true },
                "documentSymbolProvider": true,
                "colorProvider": true,
                "documentFormattingProvider": true,
                "codeActionProvider": { "codeActionKinds": ["quickfix"] },
                "semanticTokensProvider": { "legend": highlight::legend(), "full": true },
            },
        })
    }

    fn notified(&mut self, Notification { method, params }: &Notification) {
        let document = &params["textDocument"];
        let uri = document["uri"].as_str().unwrap_or_default();
        match method.as_str() {
            _ if self.stage != Stage::Running => return,
            "textDocument/didOpen" => {
                self.documents.change(document, std::slice::from_ref(document))
            }
            "textDocument/didChange" => self
                .documents
                .change(document, params["contentChanges"].as_array().map_or(&[], Vec::as_slice)),
            "textDocument/didClose" => self.documents.close(uri),
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {}
            _ => return,
        }
        self.checker.check(self.documents.clone(), uri);
    }
}

fn handler(method: &str) -> Option<fn(&Server, &View, &Value) -> Answer> {
    Some(match method.strip_prefix("textDocument/")? {
        "completion" => |_, view, params| Ok(completions::complete(view, view.offset(params))),
        "hover" => |_, view, params| Ok(hover::hover(view, view.offset(params)).into()),
        "definition" => {
            |_, view, params| Ok(navigation::definition(view, view.offset(params)).into())
        }
        "references" => |_, view, params| {
            let with_declaration = params["context"]["includeDeclaration"] != false;
            Ok(navigation::references(view, view.offset(params), with_declaration))
        },
        "prepareRename" => |_, view, params| rename::prepare(view, view.offset(params)),
        "rename" => |_, view, params| {
            rename::rename(
                view,
                view.offset(params),
                params["newName"].as_str().unwrap_or_default(),
            )
        },
        "documentSymbol" => |_, view, _| Ok(outline::symbols(view)),
        "documentColor" => |_, view, _| Ok(colors::swatches(view)),
        "colorPresentation" => |_, _, params| Ok(colors::spellings(&params["color"])),
        "formatting" => |_, view, _| Ok(formatted(view).into()),
        "codeAction" => |server, view, params| Ok(server.checker.fixes(view, &params["range"])),
        "semanticTokens/full" => |_, view, _| Ok(highlight::tokens(view)),
        _ => return None,
    })
}

/// `None` if it has syntax errors, which are on show already.
fn formatted(view: &View) -> Option<Value> {
    let text = &view.source.text;
    let new = syntax::format(text, FileId::default()).ok()?;
    let edit =
        (new != *text).then(|| json!({ "range": view.lines.range(0..text.len()), "newText": new }));
    Some(edit.into_iter().collect())
}
