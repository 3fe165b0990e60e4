//! Collecting: lays what statements give on a timeline, at the cursor.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Interpreter;
use super::collectable::{holds_only, is_key_values, is_nothing};
use super::evaluate::{Evaluated, Exit};
use super::keys::Taker;
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::source::Span;
use crate::base::time::Time;
use crate::catalog::ClassKind;
use crate::compile::code::{Expr, Giving};
use crate::timeline::{Body, Item, Key, Plan, Trigger, objects};
use crate::value::{Opaque, Store, Value, time_overflow};

/// What only a body that collects knows what to do with.
pub enum Direction {
    Wait(Time),
    Trigger(Rc<Trigger>),
    Meanwhile(Rc<Plan>),
}

impl Opaque for Direction {
    fn name(&self) -> &'static str {
        match self {
            Direction::Wait(_) => "wait(…)",
            Direction::Trigger(_) => "trigger { … }",
            Direction::Meanwhile(_) => "meanwhile { … }",
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    #[default]
    Sequence,
    /// `parallel` has a gap of 0.
    Stagger(Time),
    KeyFrame,
}

#[derive(Default)]
pub struct Collector {
    mode: Mode,
    body: Body,
    cursor: Time,
    /// How many things it has, and the statement that gave the first.
    count: usize,
    first: Option<Span>,
    /// The Timeline that was the first thing.
    first_timeline: Option<Rc<Store>>,
    /// What made the cursor endless.
    endless: Option<Span>,
    /// Key values from a function's last expression, which stay uncollected unless more follows.
    pending: Vec<(Value, Span)>,
    /// The index in the body of each `meanwhile`, and how many things there were by then.
    meanwhiles: Vec<(usize, usize)>,
    /// The count of `show`s and `hide`s in the whole run as of its own latest, or 0.
    latest_sight: u64,
    /// The serials of the nodes that a function's last statement has shown and given.
    shown_results: FxHashSet<u64>,
}

impl Collector {
    /// Notes one more thing, and gives the time at which it starts.
    fn next(&mut self, span: Span) -> Fallible<Time> {
        self.check_reachable(span)?;
        self.count += 1;
        self.first.get_or_insert(span);
        let start = self.cursor;
        match self.mode {
            Mode::Stagger(gap) => self.cursor = start.checked_add(gap).ok_or_else(time_overflow)?,
            Mode::KeyFrame => return Ok(Time::ZERO),
            Mode::Sequence => {}
        }
        Ok(start)
    }

    fn check_reachable(&self, span: Span) -> Fallible<()> {
        let Some(endless) = self.endless else { return Ok(()) };
        Err(Diagnostic::error("nothing can follow an endless timeline")
            .at(span)
            .label("this would never be reached")
            .related(endless, "this never ends")
            .help("let it run beside what follows: `meanwhile { … }`"))
    }

    fn is_empty(&self) -> bool {
        self.first.is_none() && self.latest_sight == 0
    }

    fn add_timeline(&mut self, plan: Rc<Plan>, span: Span) -> Fallible<()> {
        let start = self.next(span)?;
        let length = plan.total;
        self.body.add(start, Item::Include(plan))?;
        if self.mode == Mode::Sequence {
            self.endless = length.is_never().then_some(span);
            self.cursor = start + length;
        }
        Ok(())
    }

    fn add_direction(&mut self, direction: &Direction, span: Span) -> Fallible<()> {
        let start = self.next(span)?;
        match direction {
            Direction::Trigger(trigger) => self.body.add(start, Item::Trigger(trigger.clone())),
            Direction::Wait(_) if self.mode == Mode::KeyFrame => Err(not_in_a_key_frame("`wait`")),
            Direction::Wait(length) => {
                let end = start.checked_add(*length).ok_or_else(time_overflow)?;
                if end < Time::ZERO {
                    return Err(Diagnostic::error(format!(
                        "this would move the cursor to {end}, before the start"
                    )));
                }
                self.cursor = if self.mode == Mode::Sequence { end } else { self.cursor };
                self.body.add(end, Item::Mark(None))
            }
            Direction::Meanwhile(plan) => {
                let cycle = self.body.cycle;
                self.count -= 1;
                self.meanwhiles.push((self.body.entries.len(), self.count));
                self.body.add(start, Item::Include(plan.clone()))?;
                self.body.cycle = cycle;
                Ok(())
            }
        }
    }

    pub fn into_items(mut self) -> Vec<Item> {
        self.body.entries.drain(..).map(|(_, item)| item).collect()
    }

    pub fn into_body(mut self) -> Fallible<Rc<Body>> {
        let end = self.body.cycle;
        for (index, things_before) in self.meanwhiles {
            let (start, Item::Include(plan)) = &mut self.body.entries[index] else { continue };
            let has_rest = self.count > things_before || end > *start;
            if has_rest && *start + plan.total > end {
                let mut cut = Body::default();
                cut.add(Time::ZERO, Item::Include(plan.clone()))?;
                cut.cut_at((end - *start).max(Time::ZERO));
                *plan = Rc::new(Plan::once(Rc::new(cut), plan.span));
            }
            self.body.cycle = self.body.cycle.max(*start + plan.total);
        }
        Ok(Rc::new(self.body))
    }

    /// One Timeline for all that it collected, if that is anything.
    pub fn into_timeline(mut self, span: Span) -> Fallible<Option<Rc<Store>>> {
        match self.first_timeline.take() {
            _ if self.is_empty() => Ok(None),
            Some(only) if self.count == 1 && self.meanwhiles.is_empty() => Ok(Some(only)),
            _ => Ok(Some(objects::timeline(self.into_body()?, span))),
        }
    }
}

impl Interpreter {
    /// What a function gives, whose body collected this and gave `value`.
    pub(super) fn function_result(
        &mut self,
        collector: Collector,
        value: Value,
        is_returned: bool,
        function: Span,
    ) -> Fallible<Value> {
        let Some(first) = collector.first else {
            for item in collector.into_items() {
                if let Item::Key(key) = item {
                    self.collect_sight_key(key)?;
                }
            }
            return Ok(value);
        };
        let is_collected = |thing: &Value| {
            thing.kind() == Some(ClassKind::KeyValue)
                || thing.object().is_some_and(|node| collector.shown_results.contains(&node.serial))
        };
        if holds_only(&value, |thing| !is_returned && is_collected(thing)) {
            return Ok(collector.into_timeline(function)?.map_or(Value::Null, Value::Object));
        }
        Err(Diagnostic::error(format!(
            "this function collects a timeline, and also gives {}",
            value.described()
        ))
        .at(function)
        .related(first, "collected here")
        .help("a function gives one or the other; to give both, put them in a record"))
    }

    /// Adds the key of a `show` or a `hide` at the cursor, which stays.
    pub(super) fn collect_sight_key(&mut self, key: Rc<Key>) -> Fallible<()> {
        self.sight_keys += 1;
        let latest = self.sight_keys;
        let collector = self.collector();
        collector.check_reachable(key.span)?;
        collector.latest_sight = latest;
        collector.count += usize::from(collector.mode == Mode::Sequence);
        let time = if collector.mode == Mode::KeyFrame { Time::ZERO } else { collector.cursor };
        collector.body.add(time, Item::Key(key))
    }

    /// A statement that gave `value` may have shown or hidden something since `sight_keys` was `before`.
    #[cold]
    pub(super) fn note_sights(
        &mut self,
        before: u64,
        value: &Value,
        giving: Giving,
        span: Span,
    ) -> Fallible<()> {
        if self.collector().latest_sight <= before || self.first_collectable(value).is_some() {
            return Ok(());
        }
        let collector = self.collector();
        // With nothing else to start with, they are a thing of their own.
        if matches!(collector.mode, Mode::Stagger(_)) {
            collector.next(span)?;
        }
        if giving == Giving::CollectLast {
            let own = collector
                .body
                .entries
                .iter()
                .rev()
                .take((collector.latest_sight - before) as usize);
            let keys = own
                .filter_map(|(_, item)| if let Item::Key(key) = item { Some(key) } else { None });
            collector.shown_results.extend(keys.map(|key| key.place.store.serial));
        }
        Ok(())
    }

    pub(super) fn start_of_scene(&mut self, span: Span) -> Fallible<Time> {
        self.collector().check_reachable(span)?;
        self.cursor()
    }

    /// Runs `work` with a collector of its own.
    pub(super) fn collecting<T, E>(
        &mut self,
        mode: Mode,
        work: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<(Box<Collector>, T), E> {
        let outer_cursor =
            self.collector.as_ref().map(|outer| outer.cursor).filter(|_| mode == Mode::KeyFrame);
        let fresh =
            Collector { mode, cursor: outer_cursor.unwrap_or_default(), ..Collector::default() };
        let outer = self.collector.replace(Box::new(fresh));
        let outer_move = self.last_cursor_move();
        let outcome = work(self);
        let collector = std::mem::replace(&mut self.collector, outer).unwrap_or_default();
        if self.collector.is_some() || self.stack.depth > 0 {
            self.restore_cursor_move(outer_move);
        }
        Ok((collector, outcome?))
    }

    fn collector(&mut self) -> &mut Collector {
        self.collector.get_or_insert_default()
    }

    pub(super) fn cursor(&mut self) -> Fallible<Time> {
        let cursor = self.collector.as_ref().map_or(Time::ZERO, |collector| collector.cursor);
        cursor.finite().ok_or_else(|| {
            Diagnostic::error("the cursor is past an endless timeline")
                .help("put that in `meanwhile { … }`")
        })
    }

    pub(super) fn lays_side_by_side(&self) -> bool {
        self.collector.as_ref().is_some_and(|collector| matches!(collector.mode, Mode::Stagger(_)))
    }

    /// One round of a `for` in `parallel` or `stagger`. What it collected counts even if it breaks.
    pub(super) fn as_one_sequence(&mut self, body: &Expr, span: Span) -> Fallible<Evaluated> {
        let (round, outcome) =
            self.collecting(Mode::Sequence, |this| match this.evaluate_expr(body) {
                Err(Exit::Error(error)) => Err(error),
                outcome => Ok(outcome),
            })?;
        if !round.is_empty() {
            let plan = Rc::new(Plan::once(round.into_body()?, span));
            self.collector().add_timeline(plan, span)?;
        }
        Ok(outcome)
    }

    /// Collects what a statement gave, if it belongs in a timeline. If not, gives it back.
    pub(super) fn give(&mut self, value: Value, giving: Giving, span: Span) -> Fallible<Value> {
        let Some(thing) = self.first_collectable(&value) else { return Ok(value) };
        if giving == Giving::CollectLast
            && is_key_values(&thing)
            && self.collector().first.is_none()
        {
            self.collector().pending.push((value.clone(), span));
            return Ok(value);
        }
        self.collect(value, span)
    }

    pub(super) fn collect(&mut self, value: Value, span: Span) -> Fallible<Value> {
        if self.first_collectable(&value).is_none() {
            return Ok(value);
        }
        for (earlier, span) in std::mem::take(&mut self.collector().pending) {
            self.add(&earlier, span, 0).at(span)?;
        }
        let before = self.collector().cursor;
        self.add(&value, span, 0).at(span)?;
        if self.collector().cursor != before {
            self.note_cursor_move();
        }
        Ok(Value::Null)
    }

    fn add(&mut self, thing: &Value, span: Span, depth: usize) -> Fallible<()> {
        self.spend(2)?;
        if is_key_values(thing) && is_nothing(thing, true) {
            return self.add_keys(thing, span);
        }
        match (thing, thing.kind()) {
            (Value::Null, _) => Ok(()),
            (Value::Sequence(things), _) => {
                crate::value::check_nesting(depth)?;
                things.values(self)?.iter().try_for_each(|thing| self.add(thing, span, depth + 1))
            }
            (Value::Object(timeline), Some(ClassKind::Timeline)) => {
                let plan = Rc::new(objects::plan_of(timeline, self)?);
                let collector = self.collector();
                if collector.first.is_none() {
                    collector.first_timeline = Some(timeline.clone());
                }
                collector.add_timeline(plan, span)
            }
            (Value::Object(frame), Some(ClassKind::KeyFrame)) => {
                let mut collector = self.collector.take().unwrap_or_default();
                let added = self.add_key_frame(&mut collector, frame, span);
                self.collector = Some(collector);
                added
            }
            (_, _) if let Some(direction) = thing.opaque() => {
                self.collector().add_direction(direction, span)
            }
            _ => Err(Diagnostic::error(format!(
                "this gives {} among things for a timeline",
                thing.described()
            ))),
        }
    }

    fn add_keys(&mut self, key_values: &Value, span: Span) -> Fallible<()> {
        let keys = self.keys_in(key_values, &Value::Null, Taker::KeyFrame)?;
        let collector = self.collector();
        if let Some(tween) =
            keys.iter().find(|key| !key.curve.is_null() && collector.mode != Mode::KeyFrame)
        {
            return Err(Diagnostic::error("this tween has no length")
                .at(tween.span)
                .help("add `dur 1s`, or put it in `at (1s) { … }`; a function gives several as `[a => 1, b => 2]`"));
        }
        let start = collector.next(span)?;
        keys.into_iter().try_for_each(|key| collector.body.add(start, Item::Key(key)))
    }

    fn add_key_frame(
        &mut self,
        collector: &mut Collector,
        frame: &Store,
        span: Span,
    ) -> Fallible<()> {
        let start = collector.next(span)?;
        match collector.mode {
            Mode::KeyFrame => {
                return Err(not_in_a_key_frame(if objects::is_after(frame) {
                    "`after`"
                } else {
                    "`at`"
                }));
            }
            Mode::Sequence => {
                collector.cursor = objects::add_key_frame(&mut collector.body, frame, start, self)?
            }
            Mode::Stagger(Time::ZERO) => {
                objects::add_key_frame(&mut collector.body, frame, start, self)?;
            }
            Mode::Stagger(_) => {
                let mut own = Body::default();
                objects::add_key_frame(&mut own, frame, Time::ZERO, self)?;
                collector
                    .body
                    .add(start, Item::Include(Rc::new(Plan::once(Rc::new(own), span))))?;
            }
        }
        Ok(())
    }

    /// Timelines that start together.
    pub(super) fn include(&mut self, plans: Vec<Rc<Plan>>, span: Span) -> Fallible<()> {
        if self.collector().mode == Mode::KeyFrame {
            return plans
                .into_iter()
                .try_for_each(|plan| self.collector().add_timeline(plan, span));
        }
        let mut together = Body::default();
        plans.into_iter().try_for_each(|plan| together.add(Time::ZERO, Item::Include(plan)))?;
        self.collect(Value::Object(objects::timeline(Rc::new(together), span)), span).map(drop)
    }

    pub(super) fn check_droppable(&mut self, value: Value) -> Fallible<Value> {
        let Some(thing) = self.first_collectable(&value) else { return Ok(value) };
        let thing = thing.described();
        Err(Diagnostic::error(format!("this gives {thing}, which would be lost"))
            .label("only the last statement of this block is its value")
            .help("put the statements in `sequence { … }`, or list them in `[ … ]`"))
    }
}

fn not_in_a_key_frame(what: &str) -> Diagnostic {
    Diagnostic::error(format!("{what} cannot stand directly in a key frame"))
        .help("put it in `sequence { … }`, which then starts at the key frame's time")
}
