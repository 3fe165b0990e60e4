//! Plays the session again, to learn what each entry did that its text does not tell.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::base::diagnostic::{Failure, Severity};
use crate::base::source::{FileId, Span};
use crate::base::time::Time;
use crate::interpreter::Entry;
use crate::runtime::{Replay, RunConfig, Submission};
use crate::syntax;
use crate::syntax::ast::{NodeId, Syntax, Tree};
use crate::value::Value;

pub struct Step {
    pub run: Submission,
    pub tree: Tree,
    /// Those that ran to their end.
    pub statements: Vec<NodeId>,
    /// The top-level names before it: all, those that were bound, and those that a timeline had.
    pub known: FxHashSet<String>,
    pub bound: FxHashSet<String>,
    pub driven: FxHashSet<String>,
    pub had_a_picture: bool,
    /// Whether it left anything playing.
    pub has_motion: bool,
    /// What `_` and `picked` mean in it.
    pub last_value: Option<Written>,
    pub picked: Option<Picked>,
}

/// A step, and a place in its text.
pub type Written = (usize, Range<usize>);

pub enum Picked {
    Path(String),
    /// With how many nodes that place made before it.
    MadeAt(Written, usize),
}

impl Step {
    pub fn text(&self, span: Span) -> &str {
        &self.run.source.text[span.range()]
    }

    pub fn is_script(&self) -> bool {
        self.run.entry == Entry::Script
    }

    pub fn has_scenes(&self) -> bool {
        self.statements.iter().any(|it| matches!(self.tree[*it].syntax, Syntax::Scene { .. }))
    }
}

pub fn of(config: &RunConfig) -> Result<Vec<Step>, Failure> {
    let mut replay = Replay::new(RunConfig { submissions: Vec::new(), ..config.clone() }, None);
    let mut steps: Vec<Step> = Vec::new();
    for run in &config.submissions {
        if !steps.is_empty() || run.time > Time::ZERO {
            tolerated(replay.seek(run.time))?;
        }
        let session = &replay.session;
        let written = |span: Span| {
            let step = steps
                .iter()
                .rposition(|it| Arc::ptr_eq(&it.run.source, session.sources().get(span.file)))?;
            Some((step, span.range()))
        };
        let picked = run.picked.as_ref().and_then(|key| {
            let birth = || {
                session
                    .birth_of(key)
                    .and_then(|(span, ordinal)| Some(Picked::MadeAt(written(span)?, ordinal)))
            };
            session.path_to(key).map(Picked::Path).or_else(birth)
        });
        let last_value = session.last_value().and_then(|(_, span)| written(span));
        let variables = session.variables();
        let having = |test: fn(&Value) -> bool| {
            variables.iter().filter(|it| test(&it.1)).map(|it| it.0.to_string()).collect()
        };
        let (bound, driven) = (
            having(|it| matches!(it, Value::Bound(_))),
            having(|it| matches!(it, Value::Driven(_))),
        );
        let known = session.top_level_names().into_iter().collect();
        let (runs_begun, had_a_picture) = (session.runs_begun(), session.stage_span().is_some());

        let failure = tolerated(replay.run(run.clone()))?;
        let tree = syntax::parse(&run.source.text, FileId::default()).tree;
        // The error may also be of a trigger that it has started.
        let kept =
            replay.config.submissions.last().filter(|kept| Arc::ptr_eq(&kept.source, &run.source));
        let run = &kept.cloned().unwrap_or(Submission { has_failed: true, ..run.clone() });
        let end = match failure.filter(|_| run.has_failed) {
            None => Some(u32::MAX),
            Some(failure) if replay.session.runs_begun() > runs_begun => {
                Some(offset_of(&failure, run))
            }
            Some(_) => None,
        };
        let is_hoisted = |syntax: &Syntax| {
            matches!(syntax, Syntax::Function(_) | Syntax::Class(_) | Syntax::Import { .. })
        };
        let has_run = |it: &NodeId| {
            end.is_some_and(|end| tree[*it].span.end <= end || is_hoisted(&tree[*it].syntax))
        };
        let statements = tree.statements.iter().copied().filter(has_run).collect();
        let has_motion = replay.session.is_moving();
        steps.push(Step {
            run: run.clone(),
            tree,
            statements,
            known,
            bound,
            driven,
            had_a_picture,
            has_motion,
            last_value,
            picked,
        });
    }
    Ok(steps)
}

/// The session went on after an error, but Ctrl-C ends this.
pub fn tolerated(outcome: Result<(), Failure>) -> Result<Option<Failure>, Failure> {
    match outcome {
        Err(failure) if failure.severity() != Severity::Error => Err(failure),
        outcome => Ok(outcome.err()),
    }
}

/// Where in its own text `run` stopped.
fn offset_of(failure: &Failure, run: &Submission) -> u32 {
    let errors = failure.diagnostics.iter().take(1);
    let mut spans = errors
        .flat_map(|error| error.span.into_iter().chain(error.calls.iter().map(|call| call.span)));
    spans
        .rfind(|span| Arc::ptr_eq(failure.sources.get(span.file), &run.source))
        .map_or(0, |span| span.start)
}
