//! The `anim` command.

mod arguments;
mod check;
mod each;
mod fmt;
mod new;
mod render;
mod sample;
mod signals;

use std::cell::RefCell;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::{CommandFactory, Parser};

use super::{memory_limit, recordings, terminal};
use crate::app::moment::Moment;
use crate::app::player::{self, Console, Player, recorder};
use crate::app::{lsp, repl};
use crate::base::diagnostic::{Failure, Fallible, Severity};
use crate::base::memory;
use crate::base::source::Source;
use crate::base::time::Time;
use crate::catalog::Class;
use crate::ide::analysis::Analysis;
use crate::ide::manual;
use crate::interpreter::{Output, Settings};
use crate::io::files::Files;
use crate::io::{scripts, unwritable};
use crate::runtime::{Replay, RunConfig, input};
use arguments::{Command, CommandLine, RunArguments, ScriptOptions};

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    memory::set_limit(memory_limit::check);
    crate::scene::listen_to_log();
    let command =
        CommandLine::parse_from(arguments::with_default_command(std::env::args_os().collect()))
            .command;
    let is_prompt =
        matches!(command, Command::Repl { .. } | Command::Run(RunArguments { repl: true, .. }))
            && io::stdin().is_terminal();
    let interrupt = signals::catch(is_prompt);
    let denies_warnings = command.script_options().is_some_and(|it| it.deny_warnings);
    let outcome =
        execute(command, &interrupt).and_then(|is_success| match is_success && denies_warnings {
            true => Ok(terminal::deny_warnings().map(|()| true)?),
            false => Ok(is_success),
        });
    let flushed = io::stdout().flush().map_err(|error| Failure::from(unwritable(&error)));
    match outcome.and_then(|is_success| flushed.map(|()| is_success)) {
        Ok(is_success) => ExitCode::from(u8::from(!is_success)),
        Err(failure) => match failure.severity() {
            Severity::ClosedPipe => ExitCode::SUCCESS,
            Severity::Interrupted => ExitCode::from(signals::INTERRUPTED),
            _ => {
                terminal::show(&failure);
                ExitCode::FAILURE
            }
        },
    }
}

/// Gives whether it succeeded, having shown why if not.
fn execute(command: Command, interrupt: &Arc<AtomicBool>) -> Result<bool, Failure> {
    match command {
        Command::Run(options) if options.repl => {
            return repl::run(
                options.script.config(interrupt)?,
                Some(options.file.clone()),
                options.for_player(),
            );
        }
        Command::Run(options) => run(&options, interrupt)?,
        Command::Repl { file, script } => {
            return repl::run(script.config(interrupt)?, file, player::Options::default());
        }
        Command::Render(options) => return render::render(&options, interrupt),
        Command::Sample(options) => sample::sample(&options, interrupt)?,
        Command::Check { files, format, script } => {
            return check::check(&files, format, &script, interrupt);
        }
        Command::Record { output, over, script } => {
            let mut over = over
                .map(|file| script.replay(&file, interrupt, Some(Console::Standard.output())))
                .transpose()?;
            let files =
                over.as_ref().map_or(Arc::new(Files::below([])), |it| it.config.files.clone());
            recordings::check_destination(&output, &files)?;
            let drag = recorder::record(over.as_mut(), interrupt)?;
            recordings::save(&output, &drag.to_csv(), &files)?;
            terminal::notice(&format!("wrote {} samples to {}", drag.0.len(), output.display()));
        }
        Command::Fmt { files, check } => return fmt::fmt(&files, check),
        Command::New { name, template } => new::new(&name, template)?,
        Command::Lsp { .. } => return Ok(lsp::serve()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut CommandLine::command(), "anim", &mut script);
            print(&String::from_utf8_lossy(&script))?
        }
        Command::Doc { markdown: true, .. } => print(&manual::reference())?,
        Command::Doc { notices: true, .. } => print(&crate::scene::text::notices())?,
        Command::Doc { name: None, .. } => print(&manual::index())?,
        Command::Doc { name: Some(name), file, .. } => {
            let classes = file.map(|file| classes_in(&file)).transpose()?.unwrap_or_default();
            print(&manual::page(&name, &classes)?)?
        }
    }
    Ok(true)
}

/// Those that the script can name. It is not run.
fn classes_in(file: &Path) -> Result<Vec<Class>, Failure> {
    let source = read_script(file)?;
    let config =
        RunConfig::new(Settings::default(), Files::below([".".into()])).with_script(source);
    Ok(Analysis::new(&config).script_classes())
}

/// A label that the script lacks is wrong usage of `command`.
fn time_of(moment: &Moment, replay: &Replay, command: &str) -> Time {
    moment.time_in(&replay.session).unwrap_or_else(|error| {
        let help = error.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
        wrong_usage(command, &format!("{}{help}", error.message))
    })
}

fn print(text: &str) -> Fallible<()> {
    io::stdout().write_all(text.as_bytes()).map_err(|error| unwritable(&error))
}

fn standard_error() -> Output {
    Rc::new(RefCell::new(io::stderr()))
}

fn wrong_usage(command: &str, message: &str) -> ! {
    let mut line = CommandLine::command();
    line.build();
    let command = line.find_subcommand(command).cloned();
    command.unwrap_or(line).error(clap::error::ErrorKind::ValueValidation, message).exit()
}

fn read_script(file: &Path) -> Fallible<Source> {
    read_script_as_written(file).map(|(_, source)| source)
}

/// Also gives its text with the line ends that it has.
fn read_script_as_written(file: &Path) -> Fallible<(String, Source)> {
    let (text, name) = match file == Path::new("-") {
        true => (scripts::read_text_from(io::stdin(), "<stdin>")?, Path::new("<stdin>")),
        false => (scripts::read_text(file)?, file),
    };
    let source = scripts::script_at(name, &text);
    Ok((text, source))
}

impl ScriptOptions {
    fn config(&self, interrupt: &Arc<AtomicBool>) -> Fallible<RunConfig> {
        let settings = Settings {
            seed: self.seed,
            max_steps: self.max_steps,
            overrides: self.set.clone(),
            interrupt: interrupt.clone(),
            heartbeat: super::heartbeat::for_terminal(),
            ..Settings::default()
        };
        let mut config =
            RunConfig::new(settings, Files::below(self.root.iter().cloned().chain([".".into()])));
        if let Some(path) = &self.input {
            let events = scripts::read_script(path)?;
            config.files.note_given(path);
            config.input = input::from_csv(&events.text, &events.name)?;
        }
        Ok(config)
    }

    /// The script after its set-up, with the warnings of that shown.
    fn replay(
        &self,
        file: &Path,
        interrupt: &Arc<AtomicBool>,
        output: Option<Output>,
    ) -> Result<Replay, Failure> {
        set_up(self.config_for(file, interrupt)?, output)
    }

    fn config_for(&self, file: &Path, interrupt: &Arc<AtomicBool>) -> Fallible<RunConfig> {
        let config = self.config(interrupt)?.with_script(read_script(file)?);
        let is_piped = file == Path::new("-");
        config.files.note_given(if is_piped { Path::new("/dev/stdin") } else { file });
        Ok(config)
    }
}

fn set_up(config: RunConfig, output: Option<Output>) -> Result<Replay, Failure> {
    let mut replay = Replay::new(config, output);
    let outcome = replay.seek(Time::ZERO);
    with_warnings(&mut replay, outcome).map(|()| replay)
}

fn with_warnings<T>(replay: &mut Replay, outcome: T) -> T {
    replay.take_warnings().iter().for_each(terminal::show);
    outcome
}

fn run(options: &RunArguments, interrupt: &Arc<AtomicBool>) -> Result<(), Failure> {
    let until = options.until.clone();
    if options.headless {
        return run_headless(
            &mut options.script.replay(
                &options.file,
                interrupt,
                Some(Console::Standard.output()),
            )?,
            until,
        );
    }
    let config = options.script.config(&Arc::default())?;
    let script = Some(options.file.clone()).filter(|file| file.is_file());
    script.iter().for_each(|script| config.files.watch(script));
    let config = config.with_script(read_script(&options.file)?);
    let files = config.files.clone();
    let mut player = Player::new(config, script, options.for_player(), Console::Standard);
    if !player.load(interrupt)? {
        return player.call(move |replay| run_headless(replay, until), interrupt)?;
    }
    if let Some(output) = &options.record_input {
        recordings::check_destination(output, &files)?;
    }
    let moments = [options.from.clone(), options.to.clone(), until];
    let timed = move |replay: &mut Replay| {
        moments.map(|moment| moment.map(|it| time_of(&it, replay, "run")))
    };
    let [from, to, until] = player.call(timed, interrupt)?;
    if from.zip(to).is_some_and(|(from, to)| from >= to) {
        wrong_usage("run", "`--from` is not before `--to`");
    }
    player.play_script(until, options.record_input.clone(), interrupt)
}

impl RunArguments {
    fn for_player(&self) -> player::Options {
        player::Options {
            presents: self.present,
            range: [self.from.clone(), self.to.clone()],
            loops: self.loops,
            records_input: self.record_input.is_some(),
            ..player::Options::default()
        }
    }
}

fn run_headless(replay: &mut Replay, until: Option<Moment>) -> Result<(), Failure> {
    let outcome = match until {
        Some(until) => replay.seek(time_of(&until, replay, "run")),
        None => replay.play_to_rest("say when to stop with `--until 10s`"),
    };
    with_warnings(replay, outcome)
}
