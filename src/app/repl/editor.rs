//! The prompt: rustyline with history, completion, hints and colours.

use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use rustyline::completion::{Completer, FilenameCompleter};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{ColorMode, CompletionType, Config, Context, ExternalPrinter};

use super::commands::COMMANDS;
use super::{Opening, Shell, is_unfinished};
use crate::app::player::Console;
use crate::app::terminal;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::locked;
use crate::base::number::shortest;
use crate::catalog::{Attr, Class, Role};
use crate::ide::completion::{self, Wanted};
use crate::ide::manual;
use crate::interpreter::library::CATALOG;
use crate::runtime::Session;
use crate::syntax;
use crate::syntax::token::Kind;
use crate::value::{Place, Store, Value};

pub struct Editor(rustyline::Editor<Helper, FileHistory>);

#[derive(Default)]
struct Helper {
    /// Those of each variable and of its members, by path. The variables are those of "".
    members: BTreeMap<String, Vec<String>>,
    classes: Vec<Class>,
    is_paused: bool,
}

fn history_file() -> Option<PathBuf> {
    let folder = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let state = folder("XDG_STATE_HOME")
        .or_else(|| folder("LOCALAPPDATA"))
        .or_else(|| Some(folder("HOME")?.join(".local/state")))?;
    std::fs::create_dir_all(state.join("anim")).ok().map(|()| state.join("anim/history"))
}

impl Editor {
    pub fn new() -> Fallible<(Editor, Console)> {
        let colors = if terminal::wants_color() { ColorMode::Enabled } else { ColorMode::Disabled };
        let config = Config::builder()
            .completion_type(CompletionType::List)
            .color_mode(colors)
            .auto_add_history(true)
            .max_history_size(1000);
        let editor = config.and_then(|config| rustyline::Editor::with_config(config.build()));
        let mut editor = editor
            .map_err(|error| Diagnostic::error(format!("cannot use this terminal: {error}")))?;
        editor.set_helper(Some(Helper::default()));
        let console = editor.create_external_printer().map_or(Console::Standard, |printer| {
            let printer = Mutex::new(printer);
            Console::AbovePrompt(Arc::new(move |text| drop(locked(&printer).print(text))))
        });
        Ok((Editor(editor), console))
    }

    pub fn width(&mut self) -> usize {
        self.0.dimensions().map_or(80, |(columns, _)| usize::from(columns).max(20))
    }

    pub(super) fn converse(mut self, mut shell: Shell, opening: Opening) {
        let history = history_file();
        history.iter().for_each(|path| drop(self.0.load_history(path)));
        terminal::notice(&format!(
            "anim {}. `:help` lists the commands, and Ctrl-D leaves.",
            env!("CARGO_PKG_VERSION")
        ));
        let loaded = shell.open(opening);
        shell.report(loaded);
        while !shell.is_done {
            shell.interrupt.store(false, Ordering::Relaxed);
            let told = shell.in_situation(|replay, situation| {
                let prompt = prompt(&replay.session, situation.is_paused);
                replay.session.pick(situation.picked.as_ref());
                let classes = replay.session.classes();
                let members = members(&mut replay.session);
                Ok((Helper { members, classes, is_paused: situation.is_paused }, prompt))
            });
            let (helper, prompt) = told.unwrap_or_else(|_| (Helper::default(), "anim> ".into()));
            self.0.set_helper(Some(helper));
            match self.0.readline(&prompt) {
                Ok(entry) => {
                    history.iter().for_each(|path| drop(self.0.append_history(path)));
                    let outcome = shell.enter(&entry);
                    shell.report(outcome);
                }
                Err(ReadlineError::Interrupted | ReadlineError::Signal(_)) => {}
                Err(ReadlineError::Io(error))
                    if error.kind() == std::io::ErrorKind::InvalidData => {}
                Err(_) => break,
            }
        }
    }
}

fn prompt(session: &Session, is_paused: bool) -> String {
    let seconds = shortest((session.now().seconds() * 1000.0).round() / 1000.0);
    let state = match (is_paused, session.is_moving()) {
        (true, _) => " paused",
        (false, true) => " playing",
        (false, false) => "",
    };
    format!("[{seconds}s{state}] anim> ")
}

fn members(session: &mut Session) -> BTreeMap<String, Vec<String>> {
    const MOST_PATHS: usize = 2000;
    let mut names = session.top_level_names();
    names.extend(session.picked().map(|_| "picked".into()));
    let mut found = BTreeMap::from([(String::new(), names)]);
    found.extend(session.namespaces());
    let last = session.last_value().map(|(value, _)| ("_".into(), value));
    let own = last.into_iter().chain(session.picked().map(|node| ("picked".into(), node)));
    let variables = own.chain(session.variables()).chain(session.built_in_variables());
    let mut pending: VecDeque<_> =
        variables.map(|(name, value)| (name.to_string(), value)).collect();
    while let Some((path, value)) = pending.pop_front().filter(|_| found.len() < MOST_PATHS) {
        let value = session.inspect(|context| value.resolved(context)).unwrap_or_default();
        let parts: Vec<(String, Value)> = match &value {
            Value::Record(record) => record
                .keys()
                .names
                .iter()
                .enumerate()
                .take(MOST_PATHS)
                .map(|(index, name)| (name.to_string(), record.slot(index)))
                .collect(),
            Value::Object(object) => {
                let attributes = object.class().into_iter().flat_map(Class::attributes);
                attributes
                    .map(|attribute| (attribute.name.into(), given(object, attribute)))
                    .collect()
            }
            _ => value
                .value_type()
                .components()
                .iter()
                .map(|it| (it.name().into(), Value::Null))
                .collect(),
        };
        if let Value::Sequence(items) = &value {
            pending.push_back((format!("{path}[]"), items.slot(0)));
        }
        let methods = CATALOG.methods_of(value.value_type()).map(|method| method.name.to_owned());
        found.insert(
            path.clone(),
            parts.iter().map(|(name, _)| name.clone()).chain(methods).collect(),
        );
        pending.extend(
            parts
                .into_iter()
                .filter(|(_, part)| part.store().is_some())
                .map(|(name, part)| (format!("{path}.{name}"), part)),
        );
    }
    found
}

/// Unresolved, and with no default made up.
fn given(object: &Rc<Store>, attribute: Attr) -> Value {
    match attribute.role {
        Role::Member(_) => Place::attribute(object.clone(), attribute).content(),
        _ => object.given(attribute).unwrap_or_default(),
    }
}

impl Helper {
    /// Where the word that ends `before` starts, and each way to finish it.
    fn candidates(&self, before: &str) -> (usize, Vec<String>) {
        let (start, wanted) = completion::wanted(before, &self.classes);
        let members = |path: &str| self.members.get(path).cloned().unwrap_or_default();
        let mut names = match wanted {
            _ if before[..start].trim_start() == ":" => {
                COMMANDS.map(|(name, ..)| name.to_owned()).into()
            }
            _ if before.starts_with(":help ") => manual::names(),
            Wanted::Nothing => Vec::new(),
            Wanted::MemberOf(path) | Wanted::FieldOf(path) => members(&path),
            Wanted::AttributeOf(class) => {
                completion::settable(class).map(|attribute| attribute.name.into()).collect()
            }
            Wanted::Easing => completion::easings().chain(members("")).collect(),
            Wanted::Choice(among) => {
                among.iter().map(|choice| choice.name().into()).chain(members("")).collect()
            }
            Wanted::Anything | Wanted::InClassBody(_) => {
                completion::built_in_names().chain(members("")).collect()
            }
        };
        names.retain(|name| name.starts_with(&before[start..]));
        names.sort();
        names.dedup();
        (start, names)
    }
}

impl Completer for Helper {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        if [":load ", ":save ", ":render "].iter().any(|command| line.starts_with(command)) {
            let (start, paths) = FilenameCompleter::new().complete_path(line, at)?;
            return Ok((start, paths.into_iter().map(|path| path.replacement).collect()));
        }
        Ok(self.candidates(&line[..at]))
    }
}

/// Grey text after the cursor, and whether the right arrow accepts it.
struct Suggestion(String, bool);

impl Hint for Suggestion {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        self.1.then_some(&self.0)
    }
}

impl Hinter for Helper {
    type Hint = Suggestion;

    fn hint(&self, line: &str, at: usize, _: &Context) -> Option<Suggestion> {
        if at < line.len() || !terminal::wants_color() {
            return None;
        }
        if let Some((_, argument, _)) =
            COMMANDS.iter().find(|(name, ..)| line == format!(":{name} "))
        {
            return Some(Suggestion(argument.to_string(), false));
        }
        if let Some(call) = line.strip_suffix('(') {
            let name = &call[completion::wanted(call, &[]).0..];
            let builtin = CATALOG.signatures.iter().find(|builtin| builtin.name == name)?;
            return Some(Suggestion(builtin.parameter_names() + ")", false));
        }
        match self.candidates(line) {
            (start, only) if start < at && only.len() == 1 && only[0].len() > at - start => {
                Some(Suggestion(only[0][at - start..].into(), true))
            }
            _ => None,
        }
    }
}

impl Highlighter for Helper {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        if line.starts_with(':') {
            return line.into();
        }
        let mut colored = String::new();
        let mut done = 0;
        let tokens = syntax::tokens(line);
        for (index, token) in tokens.iter().enumerate() {
            let start = token.start as usize;
            let end = token.end as usize;
            let code = match token.kind {
                Kind::String | Kind::TemplateStart | Kind::TemplateMiddle | Kind::TemplateEnd => 32,
                Kind::Number | Kind::Color => 33,
                Kind::Name if token.text(line).starts_with(char::is_uppercase) => 36,
                Kind::Arrow | Kind::Gives => 35,
                _ if syntax::is_keyword_at(&tokens, index, line) => 35,
                _ => continue,
            };
            if let (Some(gap), Some(text)) = (line.get(done..start), line.get(start..end)) {
                colored += &format!("{gap}\x1b[{code}m{text}\x1b[0m");
                done = end;
            }
        }
        (colored + &line[done..]).into()
    }

    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        let color = if self.is_paused { 33 } else { 2 };
        prompt.split_once(']').map_or(prompt.into(), |(clock, rest)| {
            format!("\x1b[{color}m{clock}]\x1b[0m{rest}").into()
        })
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        format!("\x1b[2m{hint}\x1b[0m").into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl Validator for Helper {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if is_unfinished(context.input()) {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

impl rustyline::Helper for Helper {}
