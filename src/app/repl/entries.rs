//! Running what is typed, with the help that a person at a terminal gets, and taking it back.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::base::diagnostic::Failure;
use crate::base::source::{FileId, Source};
use crate::catalog::signature::{Purity, Signature};
use crate::catalog::{BaseType, Class};
use crate::interpreter::Entry;
use crate::interpreter::library::CATALOG;
use crate::runtime::{NodeKey, Replay, Submission};
use crate::scene::attributes::CONTENT;
use crate::syntax;
use crate::syntax::ast::{NodeId, Syntax, Tree};
use crate::value::{Store, Value, next_serial};

pub const PRINTERS: [&str; 2] = ["print", "println"];

/// Gives the notes for it.
pub fn run(
    replay: &mut Replay,
    text: &str,
    number: usize,
    picked: Option<NodeKey>,
) -> Result<Vec<String>, Failure> {
    let entry = |text: &str| {
        let source = Arc::new(Source::new(format!("entry {number}"), "", text));
        Submission { number, ..Submission::new(source, Entry::Typed) }
    };
    let parsed = syntax::parse(text, FileId::default());
    let tree = &parsed.tree;
    let typed = Submission {
        picked: picked.filter(|_| mentions(tree, text, &tree.statements, "picked")),
        ..entry(text)
    };
    if replay.config.settings.terminal_width.is_none() || !parsed.errors.is_empty() {
        return replay.run(typed).map(|()| Vec::new());
    }
    let mut names = Vec::new();
    for &statement in &tree.statements {
        let Syntax::Variable(variable) = &tree[statement].syntax else { continue };
        let is_alias = |value: NodeId| {
            matches!(tree[value].syntax, Syntax::Name(..) | Syntax::Member(..) | Syntax::Index(..))
        };
        let name = &text[variable.name.range()];
        let old = node_named(replay, name).filter(|_| !variable.value.is_none_or(is_alias));
        let before = old
            .and_then(|old| replay.session.holder_on_stage(&old))
            .map(|_| name_for_earlier(replay, name));
        // Replacing is done by entries of its own, so that it is replayed and saved as any other is.
        if let Some(before) = &before {
            replay.run(entry(&format!("var {before} = {name}")))?;
        }
        names.push((name, before));
    }
    let began = next_serial();
    let source = typed.source.clone();
    let outcome = replay.run(typed);
    if outcome.is_err() && names.iter().any(|(_, before)| before.is_some()) {
        replay.forget(|run| run.number == number && !Arc::ptr_eq(&run.source, &source))?;
    }
    outcome?;
    let mut notes = Vec::new();
    for (name, before) in names {
        let Some(new) = node_named(replay, name).filter(|new| new.serial > began) else { continue };
        if let Some(before) = before
            && let Some(statement) = replacement(replay, name, &before, &new)
        {
            replay.run(entry(&statement))?;
            notes.push(format!(
                "note: this replaces the earlier `{name}` on the Stage; that one is now `{before}`"
            ));
        } else if replay.session.holder_on_stage(&new).is_none() {
            notes.push(format!("hint: `{name}` is on no Stage yet; `show({name})` puts it there"));
        }
    }
    let is_literal = tree.statements.last().is_some_and(|&last| matches!(&tree[last].syntax, Syntax::Object(class, _) if !CATALOG.is_stage(&text[class.range()])));
    let last =
        replay.session.last_value().filter(|_| is_literal).and_then(|(value, _)| as_node(&value));
    if last.is_some_and(|node| replay.session.holder_on_stage(&node).is_none()) {
        notes.push("hint: it is on no Stage yet; `show(_)` puts it there".into());
    }
    Ok(notes)
}

fn as_node(value: &Value) -> Option<Rc<Store>> {
    value.object().filter(|object| object.class().is_some_and(Class::is_node)).cloned()
}

fn node_named(replay: &Replay, name: &str) -> Option<Rc<Store>> {
    as_node(&replay.session.variables().into_iter().find(|(known, _)| &**known == name)?.1)
}

/// One that the user has not taken.
fn name_for_earlier(replay: &Replay, name: &str) -> String {
    let known = replay.session.top_level_names();
    let is_ours = |it: &String| {
        replay.config.submissions.iter().any(|run| run.source.text == format!("var {it} = {name}"))
    };
    let mut candidates = (1..).map(|nth| {
        format!("{name}Before{}", if nth > 1 { nth.to_string() } else { String::new() })
    });
    candidates.find(|it| !known.contains(it) || is_ours(it)).unwrap_or_default()
}

/// The statement that has `new` seen in place of the node named `before`, unless a bind has seen to that.
fn replacement(replay: &mut Replay, name: &str, before: &str, new: &Rc<Store>) -> Option<String> {
    let old = node_named(replay, before)?;
    let holder = replay.session.holder_on_stage(&old)?;
    let is_shown = replay.session.holder_on_stage(new).is_some();
    let content = format!("{before}.parent.content");
    match holder.given(CONTENT).and_then(|it| place_of(&old, before, &it, &content)) {
        Some(place) if !is_shown => Some(format!("{place} = {name}")),
        // Hiding it would hide it there too.
        _ if holds(&Value::Object(new.clone()), &old, 0) => None,
        _ if is_shown => Some(format!("hide({before})")),
        _ => Some(format!("hide({before}); var {name} = show({name})")),
    }
}

const DEEPEST: usize = 16;

fn holds(value: &Value, node: &Rc<Store>, depth: usize) -> bool {
    match value {
        _ if depth > DEEPEST => false,
        Value::Object(it) => {
            Rc::ptr_eq(it, node)
                || it.has(CONTENT)
                    && it.given(CONTENT).is_some_and(|it| holds(&it, node, depth + 1))
        }
        Value::Sequence(items) => {
            (0..items.len()).any(|index| holds(&items.slot(index), node, depth + 1))
        }
        _ => false,
    }
}

/// Where `node`, called `name`, is in `content`, which `path` gives. It is looked up, since a reload may move it.
fn place_of(node: &Rc<Store>, name: &str, content: &Value, path: &str) -> Option<String> {
    let is_it = |value: &Value| value.object().is_some_and(|it| Rc::ptr_eq(it, node));
    let Value::Sequence(items) = content else { return is_it(content).then(|| path.into()) };
    let mut indices = (0..items.len()).filter(|_| path.matches('[').count() < DEEPEST);
    indices.find_map(|index| match items.slot(index) {
        item if is_it(&item) => Some(format!("{path}[{path}.indexOf({name})]")),
        item => place_of(node, name, &item, &format!("{path}[{index}]")),
    })
}

pub fn mentions(tree: &Tree, text: &str, statements: &[NodeId], name: &str) -> bool {
    tree.walk_from(statements).any(|(node, _)| matches!(tree[node].syntax, Syntax::Name(span, _) if &text[span.range()] == name))
}

/// Whether a statement surely does no more than give a value, or print one. `own` are the session's names.
pub fn only_looks(tree: &Tree, text: &str, statement: NodeId, own: &FxHashSet<String>) -> bool {
    let is_harmless = |callee: NodeId, arguments: &[NodeId]| {
        let signature = match tree[callee].syntax {
            Syntax::Name(name, _) if !own.contains(&text[name.range()]) => {
                CATALOG.functions().find(|it| it.name == &text[name.range()])
            }
            Syntax::Member(_, name) => CATALOG.methods().find(|it| it.name == &text[name.range()]),
            _ => None,
        };
        // A function that is written out is looked into, and one that is named cannot be.
        let is_written_out =
            arguments.iter().all(|it| matches!(tree[*it].syntax, Syntax::Function(_)));
        let calls_back =
            |it: &&Signature| it.parameters.iter().any(|it| it.of.base == BaseType::Function);
        signature.filter(|it| is_written_out || !calls_back(it)).is_some_and(|it| {
            !matches!(it.purity, Purity::Impure(_)) || PRINTERS.contains(&it.name)
        })
    };
    tree.walk_from(&[statement]).all(|(node, _)| match tree[node].syntax {
        Syntax::Call(callee, ref arguments) => is_harmless(callee, arguments),
        Syntax::Object(class, _) => CATALOG.class(&text[class.range()]).is_some_and(Class::is_node),
        Syntax::Function(ref function) => function.name.is_none(),
        Syntax::Null
        | Syntax::Boolean(_)
        | Syntax::Literal(_)
        | Syntax::Template(..)
        | Syntax::Name(..)
        | Syntax::Point(..)
        | Syntax::Sequence(_)
        | Syntax::Range { .. }
        | Syntax::Record(_)
        | Syntax::Member(..)
        | Syntax::Index(..)
        | Syntax::Argument(..)
        | Syntax::Unary(..)
        | Syntax::Binary(..)
        | Syntax::Indexof(_)
        | Syntax::If(..)
        | Syntax::For { .. }
        | Syntax::Block(_) => true,
        _ => false,
    })
}

/// Takes back the last entry that did anything, and gives its number.
pub fn undo(replay: &mut Replay) -> Result<Option<usize>, Failure> {
    let own = replay.session.top_level_names().into_iter().collect();
    let has_an_effect = |run: &&Submission| {
        let tree = syntax::parse(&run.source.text, FileId::default()).tree;
        run.has_started_a_timeline
            || !tree.statements.iter().all(|it| only_looks(&tree, &run.source.text, *it, &own))
    };
    let runs = &replay.config.submissions;
    let done = runs.iter().filter(|run| run.number > 0).filter(has_an_effect);
    let Some(number) = done.map(|run| run.number).max() else { return Ok(None) };
    replay.forget(|run| run.number >= number).map(|()| Some(number))
}
