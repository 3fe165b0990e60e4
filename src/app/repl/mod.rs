//! The REPL. In a terminal it plays by the wall clock; with piped input, only `:step` moves the clock.

mod commands;
mod editor;
mod plot;
mod transcript;

use std::io::{BufRead, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};

use crate::app::player::{Console, Message, Options, Player};
use crate::base::diagnostic::{Diagnostic, Failure, Severity};
use crate::base::source::Source;
use crate::interpreter::Entry;
use crate::io::text;
use crate::runtime::{Replay, RunConfig};
use crate::syntax;

/// Where the session is.
enum Host {
    Here(Box<Replay>),
    /// Behind the player, which keeps the clock and the window.
    Live(Sender<Message>),
}

struct Shell {
    host: Host,
    interrupt: Arc<AtomicBool>,
    entries: usize,
    has_failed: bool,
    is_done: bool,
}

/// Gives whether all went well, which in a terminal it always has.
pub fn run(mut config: RunConfig, file: Option<PathBuf>) -> Result<bool, Failure> {
    config.settings.is_interactive = true;
    let interrupt = config.settings.interrupt.clone();
    if !std::io::stdin().is_terminal() {
        return piped(
            Shell::new(
                Host::Here(Box::new(Replay::new(config, Some(Console::Standard.output())))),
                interrupt,
            ),
            file,
        );
    }
    let (editor, console) = editor::Editor::new()?;
    // The window must have the main thread, so it is the prompt that moves to another.
    let player = Player::new(config, Options::default(), console);
    let sender = player.sender();
    let prompt = std::thread::spawn(move || {
        editor.converse(Shell::new(Host::Live(sender.clone()), interrupt), file);
        drop(sender.send(Message::Quit));
    });
    player.serve_repl();
    Ok(prompt.join().is_ok())
}

fn piped(mut shell: Shell, file: Option<PathBuf>) -> Result<bool, Failure> {
    if let Some(file) = file {
        shell.load(file)?;
    }
    let mut lines = std::io::stdin().lock().split(b'\n');
    let mut entry = String::new();
    while !shell.is_done {
        let line = lines
            .next()
            .transpose()
            .map_err(|error| Diagnostic::error(format!("cannot read the input: {error}")))?;
        let outcome = match line.map(|line| text::decode(&line, "the input")) {
            Some(Ok(line)) => {
                entry = entry + &line + "\n";
                if is_unfinished(&entry) {
                    continue;
                }
                shell.enter(&std::mem::take(&mut entry))
            }
            Some(Err(error)) => Err(error.into()),
            None => {
                shell.is_done = true;
                shell.enter(&entry)
            }
        };
        match outcome {
            Err(failure) if failure.severity() != Severity::Error => return Err(failure),
            outcome => shell.report(outcome),
        }
    }
    Ok(!shell.has_failed)
}

fn is_unfinished(entry: &str) -> bool {
    !entry.trim_start().starts_with(':') && syntax::is_unfinished(entry)
}

impl Shell {
    fn new(host: Host, interrupt: Arc<AtomicBool>) -> Shell {
        Shell { host, interrupt, entries: 0, has_failed: false, is_done: false }
    }

    /// Runs `job` where the session is, shows its warnings, and waits for it.
    fn with_replay<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&mut Replay) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let interrupt = self.interrupt.clone();
        let is_live = matches!(self.host, Host::Live(_));
        let job = move |replay: &mut Replay| {
            let outcome = job(replay);
            if is_live {
                interrupt.store(false, Ordering::Relaxed);
            }
            replay.session.flush_output();
            (outcome, replay.take_warnings())
        };
        let (outcome, warnings) = match &mut self.host {
            Host::Here(replay) => job(replay),
            Host::Live(player) => {
                let (answer, answered) = channel();
                drop(
                    player
                        .send(Message::Job(Box::new(move |replay| drop(answer.send(job(replay)))))),
                );
                answered.recv().map_err(|_| Diagnostic::error("the session has ended"))?
            }
        };
        warnings.iter().for_each(crate::app::terminal::show);
        outcome
    }

    fn enter(&mut self, text: &str) -> Result<(), Failure> {
        if let Some(command) = text.trim().strip_prefix(':') {
            return self.command(command);
        }
        if text.trim().is_empty() {
            return Ok(());
        }
        self.entries += 1;
        let source = Arc::new(Source::new(format!("entry {}", self.entries), "", text.trim_end()));
        self.with_replay(|replay| replay.run(source, Entry::Typed))
    }

    fn report(&mut self, outcome: Result<(), Failure>) {
        if let Err(failure) = outcome {
            self.has_failed = true;
            crate::app::terminal::show(&failure);
        }
    }
}
