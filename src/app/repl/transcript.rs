//! `:save`: the entries of a session as a script that does the same.
//!
//! An entry acts at once, while a script collects one thing after another. So declarations stay as
//! they are, and what was entered later, or started a timeline, becomes a trigger at its time.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::base::source::FileId;
use crate::base::time::Time;
use crate::interpreter::Entry;
use crate::interpreter::library::CATALOG;
use crate::io::files;
use crate::runtime::Submission;
use crate::syntax;
use crate::syntax::ast::{Literal, Syntax};

#[derive(Default)]
struct Script {
    lines: Vec<String>,
    /// The line of each name's declaration, and whether that is a `var`. The Stage is one of them.
    declared: FxHashMap<String, (usize, bool)>,
}

pub fn script(submissions: &[Submission], destination: &Path) -> String {
    let mut script = Script::default();
    let folder = destination.parent().unwrap_or(Path::new(""));
    for run in submissions.iter().filter(|run| !run.has_failed) {
        let text = &run.source.text;
        let mut has_scene = false;
        let tree = syntax::parse(&run.source.text, FileId::default()).tree;
        for node in tree.statements.iter().map(|&node| &tree[node]) {
            let written = balanced(text, node.span.range());
            let is_stage = |syntax: &Syntax| matches!(syntax, Syntax::Object(class, _) if CATALOG.is_stage(&text[class.range()]));
            match &node.syntax {
                Syntax::Import { path, alias }
                    if let Syntax::Literal(Literal::Text(name, _)) = &tree[*path].syntax =>
                {
                    let name = if name.starts_with("std/") {
                        name.into()
                    } else {
                        relative(&run.source.folder.join(name), folder)
                    };
                    let alias = alias
                        .map(|alias| format!(" as {}", &text[alias.range()]))
                        .unwrap_or_default();
                    script.lines.push(format!(
                        "import \"{}\"{alias}",
                        name.display().to_string().replace('\\', "/")
                    ));
                }
                Syntax::Variable(variable) => {
                    let name = &text[variable.name.range()];
                    let value = variable.value.map(|value| &tree[value].syntax);
                    let is_plain = !variable.constant
                        && !value.is_some_and(|value| {
                            is_stage(value) || matches!(value, Syntax::Bind(_))
                        });
                    match (
                        script.declared.get(name),
                        text[variable.name.end as usize..node.span.end as usize].split_once('='),
                    ) {
                        (Some((_, true)), Some((_, value))) if is_plain => {
                            script.act(run, &format!("{name} ={value}"))
                        }
                        _ => {
                            script.move_cursor_to(run);
                            script.declare(name, written, is_plain)
                        }
                    }
                }
                Syntax::Class(class) => script.declare(&text[class.name.range()], written, false),
                Syntax::Scene { name, .. } => {
                    if !std::mem::replace(&mut has_scene, true) {
                        script.move_cursor_to(run);
                    }
                    script.declare(&text[name.range()], written, false)
                }
                Syntax::Function(function) if let Some(name) = function.name => {
                    script.declare(&text[name.range()], written, false)
                }
                syntax if is_stage(syntax) => script.declare("Stage {", written, false),
                _ if run.entry == Entry::Script => script.lines.push(written.into()),
                Syntax::Name(..)
                | Syntax::Member(..)
                | Syntax::Literal(_)
                | Syntax::Binary(..)
                | Syntax::Unary(..)
                | Syntax::Template(..) => {}
                _ => script.act(run, written),
            }
        }
    }
    script.lines.iter().filter(|line| !line.is_empty()).map(|line| format!("{line}\n")).collect()
}

impl Script {
    /// A later declaration replaces an earlier one.
    fn declare(&mut self, name: &str, written: &str, is_variable: bool) {
        if let Some((earlier, _)) =
            self.declared.insert(name.into(), (self.lines.len(), is_variable))
        {
            self.lines[earlier].clear();
        }
        self.lines.push(written.into());
    }

    /// For an entry that cannot go in a trigger, and may show something.
    fn move_cursor_to(&mut self, run: &Submission) {
        let may_have_moved =
            self.lines.iter().any(|line| line.starts_with("at (") || line.starts_with("scene "));
        if run.entry == Entry::Typed
            && run.has_started_a_timeline
            && (run.time > Time::ZERO || may_have_moved)
        {
            self.lines.push(format!("at ({}) {{}}", run.time));
        }
    }

    fn act(&mut self, run: &Submission, statement: &str) {
        let is_set_up = run.time == Time::ZERO && !run.has_started_a_timeline;
        self.lines.push(if is_set_up {
            statement.into()
        } else {
            format!("at ({}) {{ trigger {{ {statement} }} }}", run.time)
        });
    }
}

/// A statement's span leaves out brackets around the whole of it, which may hold line breaks.
fn balanced(text: &str, span: std::ops::Range<usize>) -> &str {
    let mut start = span.start;
    let mut end = span.end;
    while let (Some(before), Some(after)) =
        (text[..start].trim_end().strip_suffix('('), text[end..].trim_start().strip_prefix(')'))
    {
        start = before.len();
        end = text.len() - after.len();
    }
    &text[start..end]
}

/// How a script in `folder` names `file`.
fn relative(file: &Path, folder: &Path) -> PathBuf {
    let (Ok(file), Ok(folder)) = (file.canonicalize(), std::path::absolute(files::or_here(folder)))
    else {
        return file.into();
    };
    let folder = folder.canonicalize().unwrap_or(folder);
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    folder
        .components()
        .skip(shared)
        .map(|_| Path::new(".."))
        .chain(file.components().skip(shared).map(|part| Path::new(part.as_os_str())))
        .collect()
}
