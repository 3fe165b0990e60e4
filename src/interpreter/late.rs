//! The expression in `current(…)` or `follow(…)`. The objects and indices on its paths are picked
//! as it is written, and the rest is read later.

use std::rc::Rc;

use super::Interpreter;
use super::evaluate::Evaluated;
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::source::Span;
use crate::catalog::{BaseType, ClassKind};
use crate::compile::code::{Expr, Kind, Path, PathStep, Picking, Variable};
use crate::value::{Bind, Context, Opaque, Place, Value, mismatch};

struct Picks {
    paths: Rc<[Path]>,
    /// For each path so far.
    picks: std::cell::RefCell<Vec<Rc<Pick>>>,
}

struct Pick {
    /// What the path has led to, and after how many steps.
    reached: Option<(Value, usize)>,
    /// For each step, its index, if it is one and could be had.
    indices: Vec<Option<Value>>,
}

impl Opaque for Picks {
    fn name(&self) -> &'static str {
        "current(…)"
    }
}

impl Interpreter {
    pub(super) fn late(&mut self, function: u32, picks: u32, span: Span) -> Fallible<Value> {
        self.stack[picks] = Value::Null;
        let function = self.closure(function);
        self.call_quietly(&function)?;
        Ok(Value::Bound(Rc::new(Bind::new(function, span, None))))
    }

    pub(super) fn picking(&mut self, picking: &Picking) -> Evaluated {
        let cell = self.cell(&picking.picks);
        if !cell.slot(0).is_null() {
            return self.evaluate_expr(&picking.body);
        }
        let picks = Rc::new(Picks { paths: picking.paths.clone(), picks: Default::default() });
        cell.put_slot(0, Value::Opaque(picks.clone()));
        for (index, path) in picking.paths.iter().enumerate() {
            let is_whole = matches!(picking.body.bare().kind, Kind::Path(only, _) if only == index);
            let pick = self.pick(path, is_whole, is_whole && !picking.is_live);
            picks.picks.borrow_mut().push(Rc::new(pick));
        }
        Ok(Value::Null)
    }

    /// What fails now is left for later, when it may be guarded by an `if`, or fails again.
    /// A target picks each sequence and record on its way, and any other path only those that stay put.
    fn pick(&mut self, path: &Path, is_whole: bool, is_target: bool) -> Pick {
        let index = |step: &PathStep| match step {
            PathStep::Index(index) => self.evaluate_expr(index).ok(),
            _ => None,
        };
        let indices: Vec<Option<Value>> = path.steps.iter().map(index).collect();
        let mut reached: Option<(Value, usize)> = None;
        for done in 0..=path.steps.len() {
            let step = done.checked_sub(1).map(|last| (&path.steps[last], &indices[last]));
            let is_last = done == path.steps.len();
            // The last step is what is read later, unless it only names a node to work with.
            if is_last && (is_whole || matches!(step, Some((PathStep::Member(_), _)))) {
                break;
            }
            let (value, is_stored) = match (step, &reached) {
                (Some((step, index)), Some((owner, _))) => {
                    let Ok(place) = self.place_of_step(owner, step, index.as_ref()) else { break };
                    (self.read(&place).ok(), is_stored(&place))
                }
                _ => {
                    let place = if let Kind::Variable(variable) = &path.root.kind {
                        Some(Place::slot(self.cell(variable), 0))
                    } else {
                        None
                    };
                    (self.evaluate_expr(&path.root).ok(), place.as_ref().is_some_and(is_stored))
                }
            };
            let is_picked = |value: &Value| match value {
                _ if is_last => value.is(BaseType::Node) || value.kind() == Some(ClassKind::Plain),
                Value::Object(_) | Value::Pointer(_) => true,
                Value::Sequence(store) | Value::Record(store) => {
                    (is_stored || is_target) && !store.is_read_only()
                }
                _ => false,
            };
            let Some(value) = value.filter(is_picked) else { break };
            reached = Some((value, done));
        }
        Pick { reached, indices }
    }

    fn place_of_step(
        &mut self,
        owner: &Value,
        step: &PathStep,
        index: Option<&Value>,
    ) -> Fallible<Place> {
        match (step, owner) {
            (PathStep::Member(member), _) => self.member_place(owner, member, false),
            (PathStep::Index(_), _) => self.indexed(owner, index.unwrap_or(&Value::Null), false),
            (PathStep::Dereference, Value::Pointer(place)) => Ok(place.clone()),
            (PathStep::Dereference, _) => {
                Err(mismatch("what follows `*`", BaseType::Pointer.one(), owner))
            }
        }
    }

    pub(super) fn path_value(&mut self, index: usize, picks: &Variable) -> Evaluated {
        let picks = self.cell(picks).slot(0);
        let Some(picks) = picks.opaque::<Picks>() else { return Ok(Value::Null) };
        let path = &picks.paths[index];
        let pick = picks.picks.borrow().get(index).cloned();
        let (mut value, mut done) = match pick.as_ref().and_then(|pick| pick.reached.clone()) {
            Some(reached) => reached,
            None => (self.evaluate_expr(&path.root)?, 0),
        };
        while done < path.steps.len() {
            value = match &path.steps[done..] {
                [PathStep::Member(bounds), PathStep::Member(side), ..]
                    if side.size_axis.is_some() =>
                {
                    done += 1;
                    self.side_of_bounds(&value, bounds, side)?
                }
                [PathStep::Member(member), ..] => self.member(&value, member)?,
                [PathStep::Index(written), ..] => {
                    let picked = pick.as_ref().and_then(|pick| pick.indices[done].clone());
                    let index = picked.map_or_else(|| self.evaluate_expr(written), Ok)?;
                    self.element(&value, &index, written.span)?
                }
                _ => {
                    let place = self.place_of_step(&value, &PathStep::Dereference, None);
                    self.read(&place.at(path.root.span)?)?
                }
            };
            done += 1;
        }
        Ok(value)
    }

    /// Adds to the error of an operator how to write it, if an operand is such as `current(x)`.
    #[cold]
    pub(super) fn with_bracket_moved<'e>(
        &self,
        error: Diagnostic,
        operands: impl Iterator<Item = &'e Expr> + Clone,
    ) -> Diagnostic {
        let sources = self.program.sources.borrow();
        let late = |operand: &'e Expr| match &operand.bare().kind {
            Kind::Call(callee, arguments)
                if let [only] = &arguments[..]
                    && matches!(only.kind, Kind::Late(..)) =>
            {
                Some((operand.span, callee.span, only.span))
            }
            _ => None,
        };
        let calls: Vec<(Span, Span, Span)> = operands.clone().filter_map(late).collect();
        let (Some(&(_, name, _)), Some(whole)) =
            (calls.first(), operands.map(|it| it.span).reduce(Span::to))
        else {
            return error;
        };
        let whole = balanced(whole, &sources.get(whole.file).text);
        let mut inside = String::new();
        let mut done = whole.start;
        for (call, _, argument) in &calls {
            inside += sources.text(Span { start: done, end: call.start, ..whole });
            let argument = sources.text(*argument);
            inside +=
                &if argument.contains(' ') { format!("({argument})") } else { argument.into() };
            done = call.end;
        }
        inside += sources.text(Span { start: done, ..whole });
        let fixed = format!("{}({inside})", sources.text(name));
        let help = format!(
            "`{}(…)` has no value until its tween starts, so put all of it inside: `{fixed}`",
            sources.text(name)
        );
        error.at(whole).help(help).replace_with(fixed)
    }
}

fn is_stored(place: &Place) -> bool {
    place.attr().is_none_or(|attr| place.store.has(attr))
        && !matches!(place.content(), Value::Bound(_) | Value::Driven(_))
}

/// A node's span leaves out the parentheses around it, so that of several may cut some off.
fn balanced(mut span: Span, text: &str) -> Span {
    let mut depth = 0;
    for letter in text[span.range()].chars() {
        match letter {
            '(' => depth += 1,
            ')' if depth > 0 => depth -= 1,
            ')' => {
                span.start =
                    text[..span.start as usize].rfind('(').map_or(span.start, |at| at as u32)
            }
            _ => {}
        }
    }
    for _ in 0..depth {
        span.end += text[span.end as usize..].find(')').map_or(0, |at| at as u32 + 1);
    }
    span
}
