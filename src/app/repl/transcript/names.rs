//! Which variable of the script each name of the session is.
//!
//! A name that is declared again is the same variable, as it is in the REPL. But nothing can be assigned to
//! a bind, a class or a scene, so there the name passes to a new variable, and the earlier one gets another.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::steps::Step;
use crate::base::source::Span;
use crate::ide::completion;
use crate::syntax::ast::{NodeId, Syntax, TypeName};

#[derive(Default)]
pub struct Names {
    pub variables: Vec<Variable>,
    by_name: FxHashMap<String, Vec<usize>>,
    taken: FxHashSet<String>,
}

pub struct Variable {
    pub name: String,
    pub spelling: String,
    /// Each step that declares it, with the statement.
    pub declarations: Vec<(usize, NodeId)>,
    /// The step, and the place in that, from which the name means it.
    from: (usize, u32),
    is_assignable: bool,
    /// The one that takes its name over.
    pub heir: Option<usize>,
}

/// The name that a top-level statement declares, and whether another value can be assigned to that.
pub fn declared_by(syntax: &Syntax) -> Option<(Span, bool)> {
    match *syntax {
        Syntax::Variable(ref variable) => Some((variable.name, true)),
        Syntax::Function(ref function) => Some((function.name?, true)),
        Syntax::Class(ref class) => Some((class.name, false)),
        Syntax::Scene { name, .. }
        | Syntax::KeyFrame { label: Some(name), .. }
        | Syntax::Import { alias: Some(name), .. } => Some((name, false)),
        _ => None,
    }
}

impl Names {
    /// If it `keeps_types`, a name also passes on when it is declared with another type, which earlier functions do not see.
    pub fn of(steps: &[Step], keeps_types: bool) -> Names {
        let mut names = Names::default();
        let mut types: FxHashMap<&str, Option<&str>> = FxHashMap::default();
        let built_in: FxHashSet<String> = completion::built_in_names().collect();
        let mut hiding = FxHashSet::default();
        for (index, step) in steps.iter().enumerate() {
            for &statement in &step.statements {
                let Some((span, is_assignable)) = declared_by(&step.tree[statement].syntax) else {
                    continue;
                };
                let name = step.text(span);
                // Earlier entries mean the built-in or the imported thing, which a script cannot reach past its own.
                let is_other = built_in.contains(name) || step.known.contains(name);
                if is_other && !names.by_name.contains_key(name) && names.taken.contains(name) {
                    hiding.insert(name);
                }
                let declared = match &step.tree[statement].syntax {
                    Syntax::Variable(variable) => variable.declared.map(|it| step.text(it.name)),
                    _ => None,
                };
                let is_retyped = types.insert(name, declared) != Some(declared) && keeps_types;
                // A scene's body runs at set-up, and so must all that it reads.
                let starts_afresh = is_retyped || step.bound.contains(name) || step.has_scenes();
                names.declare(name, step, (index, statement), is_assignable, starts_afresh);
            }
            names.taken.extend(mentions(step).into_iter().map(|span| step.text(span).to_owned()));
        }
        for index in 0..names.variables.len() {
            let Variable { name, heir, .. } = &names.variables[index];
            if heir.is_some() || hiding.contains(&**name) {
                names.variables[index].spelling = names.unused(name);
                names.taken.insert(names.variables[index].spelling.clone());
            }
        }
        names
    }

    fn declare(
        &mut self,
        name: &str,
        step: &Step,
        (index, statement): (usize, NodeId),
        is_assignable: bool,
        starts_afresh: bool,
    ) {
        let own = self.by_name.entry(name.into()).or_default();
        let new = self.variables.len();
        if let Some(last) = own.last().map(|last| &mut self.variables[*last]) {
            if last.is_assignable && is_assignable && !starts_afresh {
                return last.declarations.push((index, statement));
            }
            last.heir = Some(new);
        }
        let reads_the_earlier =
            !own.is_empty() && matches!(step.tree[statement].syntax, Syntax::Variable(_));
        let from = (index, if reads_the_earlier { step.tree[statement].span.end } else { 0 });
        own.push(new);
        let declarations = vec![(index, statement)];
        self.variables.push(Variable {
            name: name.into(),
            spelling: name.into(),
            declarations,
            from,
            is_assignable,
            heir: None,
        });
    }

    /// Like `name`, and nowhere in the session.
    pub fn unused(&self, name: &str) -> String {
        let mut candidates = (1..).map(|number| format!("{name}_{number}"));
        candidates.find(|it| !self.taken.contains(it)).unwrap_or_default()
    }

    /// The variable that `name` means at that place of that step.
    pub fn meaning(&self, name: &str, step: usize, offset: u32) -> Option<&Variable> {
        let own = self.by_name.get(name)?.iter().map(|index| &self.variables[*index]);
        own.rev().find(|variable| variable.from <= (step, offset))
    }

    pub fn declared_at(&self, step: usize, statement: NodeId) -> Option<(usize, &Variable)> {
        self.variables
            .iter()
            .enumerate()
            .find(|(_, it)| it.declarations.contains(&(step, statement)))
    }

    /// Local names are changed along with the top-level ones, which keeps them apart as they were.
    pub fn renamings(&self, step: &Step, index: usize) -> Vec<(Range<usize>, String)> {
        let declares = |span: Span| {
            step.statements
                .iter()
                .find(|it| declared_by(&step.tree[**it].syntax).is_some_and(|it| it.0 == span))
        };
        let renaming = |span: Span| {
            let variable = match declares(span) {
                Some(&statement) => self.declared_at(index, statement)?.1,
                None => self.meaning(step.text(span), index, span.start)?,
            };
            (variable.spelling != variable.name).then(|| (span.range(), variable.spelling.clone()))
        };
        mentions(step).into_iter().filter_map(renaming).collect()
    }
}

/// Every name in it that is not that of a member, a field or an argument.
pub fn mentions(step: &Step) -> Vec<Span> {
    let tree = &step.tree;
    let type_name = |declared: Option<TypeName>| declared.map(|it| it.name);
    // Of `lib.Name`, only `lib`.
    let first_word = |span: Span| {
        let length = step.text(span).split(['.', ' ']).next().unwrap_or_default().len();
        Span { end: span.start + length as u32, ..span }
    };
    let mut spans = Vec::new();
    for (node, parent) in tree.walk_from(&step.statements) {
        let syntax = &tree[node].syntax;
        let is_member =
            parent.is_some_and(|parent| matches!(tree[parent].syntax, Syntax::Class(_)));
        spans.extend(declared_by(syntax).filter(|_| !is_member).map(|(name, _)| name));
        match *syntax {
            Syntax::Name(name, _)
            | Syntax::Indexof(name)
            | Syntax::For { name, .. }
            | Syntax::Object(name, _) => spans.push(name),
            Syntax::Variable(ref variable) => spans.extend(type_name(variable.declared)),
            Syntax::Class(ref class) => spans.extend(class.base),
            Syntax::Function(ref function) => {
                spans.extend(
                    function
                        .parameters
                        .iter()
                        .flat_map(|it| [Some(it.name), type_name(it.declared)])
                        .flatten(),
                );
                spans.extend(type_name(function.result));
            }
            _ => {}
        }
    }
    spans.into_iter().map(first_word).collect()
}
