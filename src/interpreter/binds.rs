//! The values of binds, plain and eased.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use super::Interpreter;
use super::collectable::is_key_values;
use crate::base::diagnostic::{At, Cause, Diagnostic, Fallible};
use crate::base::source::Span;
use crate::base::time::Time;
use crate::catalog::{BaseType, ClassKind};
use crate::motion::easing::Easing;
use crate::value::{Bind, Context, Pace, Trail, Value};

/// The eased binds of a run.
#[derive(Default)]
pub struct Trails {
    all: RefCell<Vec<Weak<Trail>>>,
    /// Whether one has been read before its `right_from`.
    has_early_read: bool,
}

impl Interpreter {
    pub(super) fn bound_value(&mut self, bind: &Bind) -> Fallible<Value> {
        let version = self.changes.version_for(bind.serial);
        if let Some((_, value)) = bind.cache.borrow().as_ref().filter(|known| known.0 == version) {
            return Ok(value.clone());
        }
        if bind.evaluating.replace(true) {
            return Err(Diagnostic::error("these binds form a cycle")
                .caused_by(Cause::BindCycle)
                .at(bind.span)
                .label("this needs its own value"));
        }
        let value = match &bind.trail {
            None => self.purely(|this| this.call_quietly(&bind.function)),
            Some(trail) => self.eased_value(bind, trail),
        };
        let value = value.and_then(|value| match bind.declared {
            Some(declared) => value.fitted(declared, &|| "what this bind gives".into(), self),
            None => Ok(value),
        });
        bind.evaluating.set(false);
        let value = value.map_err(|error| match error.span {
            Some(span)
                if span.file != bind.span.file
                    || !bind.span.range().contains(&(span.start as usize)) =>
            {
                error.during("in the bind", bind.span)
            }
            _ => error.at(bind.span),
        });
        let value = value.map_err(|error| match self.library_object_of(bind) {
            Some(made) => self.blame(error, made),
            None => error,
        })?;
        let value = bind.axis.map(|axis| axis.of(&value)).unwrap_or(value);
        bind.cache.replace(Some((self.changes.version_for(bind.serial), value.clone())));
        Ok(value)
    }

    /// The bind's own function is the one for its pace.
    pub(super) fn eased_bind(&mut self, goal: u32, pace: u32, span: Span) -> Value {
        let goal = Bind::new(self.closure(goal), span, None);
        let function = self.closure(pace);
        let pace = self.pace(&function, span);
        let trail = self.new_trail(goal, pace);
        Value::Bound(Rc::new(Bind { trail: Some(trail), ..Bind::new(function, span, None) }))
    }

    /// Looks at what `function` gives as an eased bind would, and keeps that for `length`.
    pub(super) fn history(&mut self, function: Value, length: Time, span: Span) -> Value {
        let pace = Pace { curve: Value::Null, length };
        Value::Opaque(self.new_trail(Bind::new(function, span, None), Ok(pace)))
    }

    /// The last is the present value.
    pub(super) fn past_of(&mut self, trail: &Trail) -> Fallible<Vec<Value>> {
        let now = self.playback.clock_time();
        self.trails.has_early_read |= now < trail.right_from.get();
        let mut past = trail.past(now)?;
        past.push(self.bound_value(&trail.goal)?);
        self.spend(past.len()).map(|()| past)
    }

    fn new_trail(&mut self, goal: Bind, pace: Fallible<Pace>) -> Rc<Trail> {
        let has_history = self.changes.pure_since().is_none();
        let trail = Rc::new(Trail {
            goal,
            pace,
            has_history,
            looks: RefCell::default(),
            right_from: Cell::default(),
        });
        if has_history && trail.length() > Time::ZERO {
            self.trails.all.get_mut().push(Rc::downgrade(&trail));
        }
        trail
    }

    fn pace(&mut self, function: &Value, span: Span) -> Fallible<Pace> {
        let parts = self.purely(|this| this.call_quietly(function))?;
        let part = |index| parts.store().filter(|it| index < it.len()).map(|it| it.slot(index));
        let curve = part(1).unwrap_or_else(|| Value::Easing(Rc::new(Easing::EaseBoth)));
        let curve = curve
            .fitted(BaseType::Interpolator.one(), &|| "what follows `tween`".into(), self)
            .at(span)?;
        let length = super::keys::length_of_dur(part(0).unwrap_or_default()).at(span)?;
        Ok(Pace { curve, length })
    }

    fn eased_value(&mut self, bind: &Bind, trail: &Trail) -> Fallible<Value> {
        let now = self.playback.clock_time();
        self.trails.has_early_read |= now < trail.right_from.get();
        let eased = trail.value_at(now, self);
        if let Ok(Some(value)) = eased {
            return Ok(value);
        }
        let goal = self.bound_value(&trail.goal);
        if let Some(keys) = goal.as_ref().ok().filter(|goal| is_key_values(goal)) {
            let Pace { curve, length } = self.pace(&bind.function, bind.span)?;
            return self.timeline_of_keys(keys, &curve, length, bind.span);
        }
        // In `bind if (a) b else c dur 1s`, `b` may be a Timeline already, or missing.
        if goal
            .as_ref()
            .is_ok_and(|it| matches!(it, Value::Null) || it.kind() == Some(ClassKind::Timeline))
        {
            return goal;
        }
        eased?;
        if !trail.has_history {
            let warning =
                Diagnostic::warning("this bind is not eased, since another bind makes it afresh");
            let help = "declare it outside, as `var x = bind … dur 1s`, and bind to that";
            self.warn(warning.at(bind.span).label("it has no past to trail").help(help));
        }
        Trail::snapshot(goal?, 0, self)
    }

    #[inline]
    pub fn has_trails(&self) -> bool {
        !self.trails.all.borrow().is_empty()
    }

    /// Those that are still in use.
    pub fn trails(&self) -> Vec<Rc<Trail>> {
        let mut all = self.trails.all.borrow_mut();
        all.retain(|trail| trail.strong_count() > 0);
        all.iter().filter_map(Weak::upgrade).collect()
    }

    /// What a look at its expression sees. An error there waits until the bind is read, unless it stops the run.
    pub fn look_at(&mut self, trail: &Trail) -> Fallible<Fallible<Value>> {
        match self.bound_value(&trail.goal).and_then(|goal| Trail::snapshot(goal, 0, self)) {
            Err(error) if error.stops_the_run() => Err(error),
            seen => Ok(seen),
        }
    }

    /// Whether an eased bind has been read too early since the last call. If so, no cache hides the next such read.
    pub fn take_early_read(&mut self) -> bool {
        let has_early_read = std::mem::take(&mut self.trails.has_early_read);
        if has_early_read {
            self.note_change();
        }
        has_early_read
    }
}
