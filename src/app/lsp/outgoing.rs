//! Messages to the editor, from any thread.

use std::io;
use std::sync::atomic::{AtomicI32, Ordering};

use gen_lsp_types::{Notification, Request};
use lsp_server::Message;

/// If the editor has gone, the next read ends the server.
pub fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut io::stdout().lock());
}

pub fn notify<N: Notification>(params: N::Params) {
    send(lsp_server::Notification::new(N::METHOD.into(), params));
}

/// Nothing that the server asks has an answer worth waiting for.
pub fn request<R: Request>(params: R::Params) {
    static NEXT_ID: AtomicI32 = AtomicI32::new(1);
    let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
    send(lsp_server::Request::new(id.into(), R::METHOD.into(), params));
}
