//! The REPL. In a terminal it plays by the wall clock; with piped input, only `:step` moves the clock.

mod commands;
mod editor;
mod entries;
mod piped;
mod plot;
mod transcript;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};

use crate::app::moment::Moment;
use crate::app::player::{Console, Message, Options, Player, Situation};
use crate::app::terminal;
use crate::base::diagnostic::{Diagnostic, Failure};
use crate::base::source::Source;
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
    /// That of the run which the last job was done in.
    interrupt: Arc<AtomicBool>,
    /// What to call each entry so far. They are numbered from 1.
    entries: Vec<String>,
    has_failed: bool,
    is_done: bool,
}

/// The script that the command names, with its `--from` and `--to`.
struct Opening {
    file: Option<PathBuf>,
    range: [Option<Moment>; 2],
}

/// Gives whether all went well. In a terminal, an entry that fails does not count.
pub fn run(
    mut config: RunConfig,
    file: Option<PathBuf>,
    options: Options,
) -> Result<bool, Failure> {
    config.settings.is_interactive = true;
    let interrupt = config.settings.interrupt.clone();
    let opening = Opening { file: file.clone(), range: options.range.clone() };
    if !std::io::stdin().is_terminal() {
        return piped::converse(
            Shell::new(
                Host::Here(Box::new(Replay::new(config, Some(Console::Standard.output())))),
                interrupt,
            ),
            opening,
        );
    }
    let (mut editor, console) = editor::Editor::new()?;
    config.settings.terminal_width = Some(editor.width());
    // Each version of the script has a flag of its own, and the player passes Ctrl-C on to that.
    config.settings.interrupt = Arc::default();
    let first_flag = config.settings.interrupt.clone();
    // The window must have the main thread, so it is the prompt that moves to another.
    let player = Player::new(config, file, Options { is_repl: true, ..options }, console);
    let sender = player.sender();
    let prompt = std::thread::spawn(move || {
        editor.converse(Shell::new(Host::Live(sender.clone()), first_flag), opening);
        drop(sender.send(Message::Quit));
    });
    let has_lasted = player.serve_repl(&interrupt);
    Ok(prompt.join().is_ok() && has_lasted)
}

fn is_unfinished(entry: &str) -> bool {
    !entry.trim_start().starts_with(':') && syntax::is_unfinished(entry)
}

impl Shell {
    fn new(host: Host, interrupt: Arc<AtomicBool>) -> Shell {
        Shell { host, interrupt, entries: Vec::new(), has_failed: false, is_done: false }
    }

    fn open(&mut self, Opening { file, range }: Opening) -> Result<(), Failure> {
        let Some(file) = file else { return Ok(()) };
        self.load(file, 0)?;
        self.with_replay(move |replay| {
            let [from, to] = range.map(|end| end.map(|it| it.time_in(&replay.session)).transpose());
            match (from?, to?) {
                (Some(from), Some(to)) if from >= to => {
                    Err(Diagnostic::error("`--from` is not before `--to`").into())
                }
                (from, _) => from.map_or(Ok(()), |from| replay.seek(from)),
            }
        })
    }

    /// Runs `job` where the session is, shows its warnings, and waits for it.
    fn with_replay<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&mut Replay) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        self.in_situation(|replay, _| job(replay))
    }

    fn in_situation<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&mut Replay, Situation) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let is_live = matches!(self.host, Host::Live(_));
        let job = move |replay: &mut Replay, situation| {
            let outcome = job(replay, situation);
            let interrupt = replay.config.settings.interrupt.clone();
            if is_live {
                interrupt.store(false, Ordering::Relaxed);
            }
            replay.session.flush_output();
            (outcome, replay.take_warnings(), interrupt)
        };
        let (outcome, warnings, interrupt) = match &mut self.host {
            Host::Here(replay) => job(replay, Situation::default()),
            Host::Live(player) => {
                let (answer, answered) = channel();
                let job =
                    move |replay: &mut Replay, situation| drop(answer.send(job(replay, situation)));
                drop(player.send(Message::Job(Box::new(job))));
                answered.recv().map_err(|_| Diagnostic::error("the session has ended"))?
            }
        };
        self.interrupt = interrupt;
        warnings.iter().for_each(terminal::show);
        outcome
    }

    fn number_entry(&mut self, name: String) -> usize {
        self.entries.push(name);
        self.entries.len()
    }

    fn enter(&mut self, text: &str) -> Result<(), Failure> {
        if let Some(command) = text.trim().strip_prefix(':') {
            return self.command(command);
        }
        if text.trim().is_empty() {
            return Ok(());
        }
        let text = Source::new("", "", text.trim_end()).text;
        let start: String = text.chars().take_while(|letter| *letter != '\n').take(60).collect();
        let number = self.number_entry(format!("`{start}`"));
        let notes = self.in_situation(move |replay, situation| {
            let starts = replay.session.starts();
            let mut notes = entries::run(replay, &text, number, situation.picked)?;
            let waits = situation.is_paused
                && replay.session.starts() > starts
                && replay.session.is_moving();
            notes.extend(waits.then(|| "note: the clock is paused; `:play` lets it run".into()));
            Ok(notes)
        })?;
        notes.iter().for_each(|note| terminal::notice(note));
        Ok(())
    }

    fn report(&mut self, outcome: Result<(), Failure>) {
        if let Err(failure) = outcome {
            self.has_failed = true;
            terminal::show(&failure);
        }
    }
}
