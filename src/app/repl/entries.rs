//! Running what is typed, with the help that a person at a terminal gets, and taking it back.

use std::rc::Rc;
use std::sync::Arc;

use crate::base::diagnostic::Failure;
use crate::base::source::{FileId, Source};
use crate::catalog::Class;
use crate::catalog::signature::Purity;
use crate::interpreter::Entry;
use crate::interpreter::library::CATALOG;
use crate::runtime::{NodeKey, Replay, Submission};
use crate::scene::attributes::CONTENT;
use crate::syntax;
use crate::syntax::ast::{NodeId, Syntax, Tree};
use crate::value::{Store, Value};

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
    let typed =
        Submission { picked: picked.filter(|_| mentions(tree, text, "picked")), ..entry(text) };
    if replay.config.settings.terminal_width.is_none() || !parsed.errors.is_empty() {
        return replay.run(typed).map(|()| Vec::new());
    }
    let declarations =
        tree.statements.iter().filter_map(|&statement| match &tree[statement].syntax {
            Syntax::Variable(variable) => Some(&text[variable.name.range()]),
            _ => None,
        });
    let mut names = Vec::new();
    for name in declarations {
        let old =
            node_named(replay, name).filter(|node| replay.session.holder_on_stage(node).is_some());
        // Replacing is done by entries of its own, so that it is replayed and saved as any other is.
        if old.is_some() {
            replay.run(entry(&format!("var {name}Before = {name}")))?;
        }
        names.push((name, old.is_some()));
    }
    replay.run(typed)?;
    let mut notes = Vec::new();
    for (name, was_shown) in names {
        let Some(new) = node_named(replay, name) else { continue };
        let old = node_named(replay, &format!("{name}Before"))
            .filter(|old| was_shown && !Rc::ptr_eq(old, &new));
        if let Some(old) = old {
            replacement(replay, name, &old, &new).map(|it| replay.run(entry(&it))).transpose()?;
            notes.push(format!("note: this replaces the earlier `{name}` on the Stage; that one is now `{name}Before`"));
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

/// The statement that has `new` seen in place of `old`, unless a bind has seen to that.
fn replacement(
    replay: &mut Replay,
    name: &str,
    old: &Rc<Store>,
    new: &Rc<Store>,
) -> Option<String> {
    let holder = replay.session.holder_on_stage(old)?;
    let is_shown = replay.session.holder_on_stage(new).is_some();
    Some(match holder.given(CONTENT).and_then(|content| indices_of(old, &content, 0)) {
        _ if is_shown => format!("hide({name}Before)"),
        Some(indices) => format!("{name}Before.parent.content{indices} = {name}"),
        None => format!("hide({name}Before); var {name} = show({name})"),
    })
}

/// Such as "[2][0]".
fn indices_of(node: &Rc<Store>, content: &Value, depth: usize) -> Option<String> {
    match content {
        Value::Object(other) => Rc::ptr_eq(other, node).then(String::new),
        Value::Sequence(items) if depth < 8 => (0..items.len()).find_map(|index| {
            Some(format!("[{index}]{}", indices_of(node, &items.slot(index), depth + 1)?))
        }),
        _ => None,
    }
}

pub fn mentions(tree: &Tree, text: &str, name: &str) -> bool {
    tree.walk().any(|(node, _)| matches!(tree[node].syntax, Syntax::Name(span, _) if &text[span.range()] == name))
}

/// Whether a statement surely does no more than give a value, or print one.
pub fn only_looks(tree: &Tree, text: &str, statement: NodeId) -> bool {
    let is_harmless = |callee: NodeId| {
        let signature = match tree[callee].syntax {
            Syntax::Name(name, _) => CATALOG.functions().find(|it| it.name == &text[name.range()]),
            Syntax::Member(_, name) => CATALOG.methods().find(|it| it.name == &text[name.range()]),
            _ => None,
        };
        signature.is_some_and(|it| {
            !matches!(it.purity, Purity::Impure(_)) || ["print", "println"].contains(&it.name)
        })
    };
    tree.walk_from(&[statement]).all(|(node, _)| match tree[node].syntax {
        Syntax::Call(callee, _) => is_harmless(callee),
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

/// Takes back the last entry that did anything, and gives what to call it.
pub fn undo(replay: &mut Replay) -> Result<Option<String>, Failure> {
    let has_an_effect = |run: &&Submission| {
        let tree = syntax::parse(&run.source.text, FileId::default()).tree;
        run.has_started_a_timeline
            || !tree.statements.iter().all(|it| only_looks(&tree, &run.source.text, *it))
    };
    let runs = &replay.config.submissions;
    let has_failed = |number: usize| runs.iter().any(|run| run.number == number && run.has_failed);
    let done =
        runs.iter().filter(|run| run.number > 0 && !has_failed(run.number)).filter(has_an_effect);
    let Some(last) = done.max_by_key(|run| run.number) else { return Ok(None) };
    let number = last.number;
    let what = if last.entry == Entry::Script {
        format!("the `:load` of {}", last.source.name)
    } else {
        last.source.name.clone()
    };
    replay.forget(|run| run.number >= number).map(|()| Some(what))
}
