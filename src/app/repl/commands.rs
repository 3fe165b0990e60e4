//! The commands that start with a colon.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustyline::completion::unescape;

use super::{Host, Shell, entries, plot, transcript};
use crate::app::moment::Moment;
use crate::app::player::Message;
use crate::app::progress::Progress;
use crate::app::terminal;
use crate::base::diagnostic::{Diagnostic, Failure};
use crate::base::suggestions;
use crate::base::time::Time;
use crate::export::{self, Format, Request};
use crate::ide::manual;
use crate::interpreter::Entry;
use crate::io::rewrite::rewrite_with_backup;
use crate::io::{scripts, unwritable};
use crate::runtime::{Replay, Submission};
use crate::value::time_overflow;

/// Each with its argument, and what it does.
pub const COMMANDS: [(&str, &str, &str); 13] = [
    ("help", "[NAME]", "these commands, or what a built-in name or a class means"),
    ("load", "FILE", "run a script here"),
    ("save", "FILE", "write what was entered as a script; an old file stays as FILE.bak"),
    ("vars", "", "list the variables"),
    ("undo", "", "take back the last entry that did anything"),
    ("reset", "", "forget everything, and let the clock run"),
    ("seek", "T", "pause at a time, a scene or a label, also an earlier one"),
    ("step", "T", "advance the clock by that much, running triggers, and pause"),
    ("play", "", "let the clock run"),
    ("pause", "", "hold the clock"),
    ("plot", "EXPR", "draw an easing, or a value over time"),
    ("render", "OUT", "export the scene; a .png shows this moment"),
    ("quit", "", "leave, as Ctrl-D does"),
];

fn say(text: &str) -> Result<(), Failure> {
    write!(std::io::stdout(), "{text}").map_err(|error| unwritable(&error).into())
}

impl Shell {
    pub(super) fn command(&mut self, line: &str) -> Result<(), Failure> {
        let (name, argument) = line
            .split_once(char::is_whitespace)
            .map_or((line, ""), |(name, rest)| (name, rest.trim()));
        let Some((_, wanted, _)) = COMMANDS.iter().find(|(known, ..)| *known == name) else {
            let meant =
                suggestions::closest(name, COMMANDS.map(|(name, ..)| name))
                    .or(["q", "exit"].contains(&name).then_some("quit"));
            let help = meant.map_or("`:help` lists the commands".into(), |meant| {
                format!("did you mean `:{meant}`?")
            });
            return Err(Diagnostic::error(format!("there is no command `:{name}`"))
                .help(help)
                .into());
        };
        if argument.is_empty() != wanted.is_empty() && !wanted.starts_with('[') {
            return Err(Diagnostic::error(format!(
                "write it as `{}`",
                format!(":{name} {wanted}").trim_end()
            ))
            .into());
        }
        let path = path_of(argument);
        match name {
            "help" if argument.is_empty() => say(&overview()),
            "help" => {
                say(&manual::page(argument, &self.with_replay(|it| Ok(it.session.classes()))?)?)
            }
            "load" => {
                let number = self.number_entry(format!("the `:load` of {}", path.display()));
                self.load(path, number)
            }
            "undo" => {
                let undone = self.with_replay(entries::undo)?.map(|it| &self.entries[it - 1]);
                terminal::notice(
                    &undone.map_or("there is nothing to undo".into(), |it| format!("undid {it}")),
                );
                Ok(())
            }
            "save" => self.save(&path),
            "vars" => say(&self.with_replay(|replay| Ok(variables(replay)))?),
            "reset" => self
                .with_replay(|replay| {
                    replay.config.submissions = Vec::new();
                    replay.config.input = Vec::new();
                    replay.config.files = Arc::new(replay.config.files.afresh());
                    replay.rewind();
                    Ok(())
                })
                .map(|()| self.set_playing(true)),
            "seek" => self.move_clock(argument.parse().map_err(Diagnostic::error)?, false),
            "step" => {
                self.move_clock(Moment::Time(argument.parse().map_err(Diagnostic::error)?), true)
            }
            "play" if matches!(self.host, Host::Here(_)) => {
                self.with_replay(|replay| replay.play_to_rest("advance the clock with `:step 1s`"))
            }
            "play" | "pause" => {
                self.set_playing(name == "play");
                Ok(())
            }
            "plot" => {
                let expression = argument.to_owned();
                say(&self.with_replay(move |replay| plot::plot(replay, &expression))?)
            }
            "render" => self.render(path),
            _ => {
                self.is_done = true;
                Ok(())
            }
        }
    }

    fn set_playing(&mut self, is_playing: bool) {
        if let Host::Live(player) = &self.host {
            drop(player.send(Message::SetPlaying(is_playing)));
        }
    }

    /// `number` is that of its entry, or 0 for the file that the REPL began with.
    pub(super) fn load(&mut self, path: PathBuf, number: usize) -> Result<(), Failure> {
        let is_live = matches!(self.host, Host::Live(_));
        self.with_replay(move |replay| {
            let files = replay.config.files.clone();
            files.note_given(&path);
            files.watch(&path);
            let source = Arc::new(scripts::read_script(&path)?);
            files.allow(&source.folder);
            let run = Submission { number, ..Submission::new(source, Entry::Script) };
            let Some(index) = followed(replay, &path).filter(|_| is_live) else {
                return replay.run(run);
            };
            // It is run again whenever it is saved, so a second copy would only double its nodes.
            let (earlier, now) = (replay.config.submissions.clone(), replay.now());
            replay.config.submissions[index] =
                Submission { time: earlier[index].time, number: earlier[index].number, ..run };
            replay.forget(|_| false).inspect_err(|_| {
                replay.config.submissions = earlier;
                replay.rewind();
                drop(replay.quietly(|replay| replay.seek(now)));
            })
        })
    }

    fn save(&mut self, path: &Path) -> Result<(), Failure> {
        let (target, is_live) = (path.to_owned(), matches!(self.host, Host::Live(_)));
        let (config, now) = self.with_replay(move |replay| {
            check_nothing_is_lost(replay, &target, is_live).map_err(Failure::from)?;
            Ok((replay.config.clone(), replay.now()))
        })?;
        // The script is tried as if it were there, and may name files by way of `..`.
        path.parent().filter(|_| !config.submissions.is_empty()).map(std::fs::create_dir_all);
        let transcript::Transcript { script, flaw } = transcript::transcript(&config, now, path)?;
        if script.is_empty() {
            let error = Diagnostic::error("there is nothing to save yet")
                .help("`:save` writes the statements that were entered; `:load` runs a script");
            return Err(error.into());
        }
        let (target, text) = (path.to_owned(), script);
        let backup = self.with_replay(move |replay| {
            let backup = rewrite_with_backup(&target, text.as_bytes())?;
            // The entries are in the followed file now, and must not be typed again on top of it.
            if let Some(earlier) = followed(replay, &target).filter(|_| is_live) {
                let name = PathBuf::from(&replay.config.submissions[earlier].source.name);
                replay.config = replay.config.clone().with_script(scripts::script_at(&name, &text));
                replay.forget(|_| false)?;
            }
            Ok(backup)
        })?;
        if let Some(flaw) = flaw {
            let warning =
                Diagnostic::warning(format!("the script differs from this session: {flaw}"));
            terminal::show(
                &warning.help("a script cannot do all that entries can; look it over").into(),
            );
        }
        let kept = backup.map(|backup| format!(", and kept the old one as {}", backup.display()));
        terminal::notice(&format!("saved {}{}", path.display(), kept.unwrap_or_default()));
        Ok(())
    }

    fn move_clock(&mut self, moment: Moment, is_relative: bool) -> Result<(), Failure> {
        self.set_playing(false);
        self.with_replay(move |replay| {
            let start = if is_relative { replay.now() } else { Time::ZERO };
            let time =
                moment.time_in(&replay.session)?.checked_add(start).ok_or_else(time_overflow)?;
            replay.seek(time)
        })
    }

    fn render(&mut self, path: PathBuf) -> Result<(), Failure> {
        let format = Format::of(&path).map_err(Diagnostic::error)?;
        let (config, now) = self.with_replay(|replay| Ok((replay.config.clone(), replay.now())))?;
        let mut request = Request::new(path, format);
        request.at = request.is_still().then_some(now);
        if request.at.is_none() && format.has_picture() {
            // The clock may have moved before anything was shown.
            let mut probe = Replay::new(config.clone(), None);
            let mut times = config.submissions.iter().map(|it| it.time);
            let first = times
                .find(|time| probe.seek(*time).is_ok() && probe.session.stage_span().is_some());
            request.from = first.filter(|time| *time > Time::ZERO);
        }
        let mut progress = Progress::default();
        let outcome = export::export(&mut Replay::new(config, None), &request, &mut progress);
        progress.finish(&request, outcome)
    }
}

/// A saved session holds only what has run, and still needs the files that it reads.
fn check_nothing_is_lost(replay: &Replay, path: &Path, is_live: bool) -> Result<(), Diagnostic> {
    let files = &replay.config.files;
    let Some(real) = files.real_path(path).filter(|_| path.exists()) else { return Ok(()) };
    let is_on_disk = |text: &str| scripts::read_script(path).is_ok_and(|it| *it.text == *text);
    let problem = match followed(replay, path).map(|index| &replay.config.submissions[index]) {
        Some(run) if run.has_failed || (is_live && !is_on_disk(&run.source.text)) => {
            "not all of it has run"
        }
        None if files.paths().iter().any(|it| files.real_path(it).as_ref() == Some(&real)) => {
            "the session reads it"
        }
        _ => return Ok(()),
    };
    let message = format!("will not replace `{}`, since {problem}", path.display());
    Err(Diagnostic::error(message).help("save under another name"))
}

/// Which of the session's runs is of this file.
fn followed(replay: &Replay, path: &Path) -> Option<usize> {
    let files = &replay.config.files;
    let real = files.real_path(path)?;
    let is_it = |run: &Submission| {
        run.entry == Entry::Script
            && files.real_path(Path::new(&run.source.name)).as_ref() == Some(&real)
    };
    replay.config.submissions.iter().position(is_it)
}

/// As Tab completes it: in quotes or with escapes, and with `~` for the home folder.
fn path_of(argument: &str) -> PathBuf {
    let bare = argument.trim_matches(['"', '\'']);
    let is_literal = argument.starts_with('\'') || Path::new(bare).exists();
    let path = PathBuf::from(&*unescape(bare, (!is_literal).then_some('\\')));
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

fn overview() -> String {
    let lines = COMMANDS.map(|(name, argument, action)| {
        format!("  {:<14} {action}\n", format!(":{name} {argument}"))
    });
    let advice = "Enter any statement. What it gives starts at once: `ball.x => 300 dur 1s`.\n`_` is the last value, and `picked` the node that is selected in the window.\nTab completes, and Ctrl-C stops an evaluation.\n";
    format!("{advice}\n{}", lines.concat())
}

fn variables(replay: &mut Replay) -> String {
    const WIDEST: usize = 72;
    let mut lines = String::new();
    for (name, value) in replay.session.variables() {
        let shown = replay
            .session
            .inspect(|context| value.printed(context))
            .unwrap_or_else(|error| format!("({})", error.message));
        let cut = if shown.chars().count() > WIDEST { "…" } else { "" };
        lines += &format!(
            "{name} = {}{cut}\n",
            shown.chars().take(WIDEST).collect::<String>().replace('\n', "\\n")
        );
    }
    lines
}
