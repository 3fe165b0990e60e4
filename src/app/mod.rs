//! The `anim` command: all that needs a terminal, a window, a wall clock or signals.

pub mod cli;
mod heartbeat;
mod lsp;
mod memory_limit;
mod moment;
mod player;
mod progress;
mod recordings;
mod repl;
mod terminal;
