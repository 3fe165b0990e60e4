//! The ways into the interpreter: a script, a REPL entry, a query, and a trigger or handler.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::collect::{Collector, Mode};
use super::lints::Lints;
use super::{Control, Interpreter};
use crate::base::diagnostic::{At, Cause, Diagnostic, Fallible};
use crate::base::source::{Source, Span};
use crate::compile::{Binding, Names, Unit};
use crate::timeline::objects;
use crate::value::{Context, Place, Store, Value};

/// A compiled expression over the top-level names.
#[derive(Clone)]
pub struct Query {
    function: Value,
    pub span: Span,
}

/// How a source that runs at the top level is to be taken.
#[derive(Clone, Copy, PartialEq)]
pub enum Entry {
    /// What it collects is `main`.
    Script,
    /// Typed in the REPL: its values are printed.
    Typed,
}

impl Interpreter {
    /// Compiles and runs `source`, and starts what it collects.
    pub fn run(&mut self, source: Arc<Source>, entry: Entry) -> Result<(), Vec<Diagnostic>> {
        let unit = if entry == Entry::Script { Unit::Script } else { Unit::Entry };
        let compiled = self.program.add(source, unit);
        for warning in std::mem::take(&mut self.program.warnings) {
            self.warn(warning);
        }
        let (function, names) = compiled?;
        self.runs_begun += 1;
        self.prepare_scene();
        let earlier = std::mem::replace(&mut self.program.names, names);
        let contents =
            earlier.values().filter_map(Binding::store).map(|it| (it.serial, it.slot(0))).collect();
        self.lints = (entry == Entry::Script).then(Lints::default);
        self.budget.refuel();
        let outcome = self.run_and_start(function, entry);
        self.lints = None;
        self.settle_newcomers();
        if outcome.is_err() {
            self.forget_unset_names(earlier, &contents);
        }
        Ok(outcome?)
    }

    /// Tells the scene what the code may do, whether or not it comes to.
    fn prepare_scene(&self) {
        let usage = &self.program.usage;
        if usage.reads_mouse {
            self.scene.note_listener(true);
        }
        if usage.binds_items {
            self.scene.note_bound_content();
        }
        if usage.stretches {
            self.scene.note_resizing();
        }
        for class in &usage.classes_made_in_functions {
            self.scene.note_made_in_a_function(*class);
        }
    }

    fn run_and_start(&mut self, function: u32, entry: Entry) -> Fallible<()> {
        let span = self.program.functions[function as usize].span;
        let collected = self.collecting(Mode::Sequence, |this| this.run_top_level(function));
        let ranges = self.refuse_what_is_out_of_range();
        let (collector, ()) = collected?;
        ranges?;
        self.settle_newcomers();
        let mut lints = self.lints.take().unwrap_or_default();
        self.warn_of_late_assignments(&mut lints);
        self.check_binds_for_cycles()?;
        self.warn_of_sampled(&lints);
        if entry == Entry::Typed {
            return self.start_collected(*collector, span);
        }
        let main = self.main.clone();
        objects::set_body(&main, collector.into_body()?);
        self.control(&main, Control::Start).at(span)?;
        self.warn_after_start(lints);
        Ok(())
    }

    fn settle_newcomers(&mut self) {
        if self.with_scene(|scene| scene.settle_newcomers()) {
            self.note_change();
        }
    }

    /// After an error, the names whose declarations never ran mean what they did before.
    /// `contents` is what the earlier variables held, by their serials.
    fn forget_unset_names(&mut self, earlier: Names, contents: &FxHashMap<u64, Value>) {
        let is_unset = |store: &Rc<Store>| {
            matches!(store.slot(0), Value::Unset)
                || contents.get(&store.serial).is_some_and(|it| it.is_same(&store.slot(0)))
        };
        self.program.names.retain(|_, binding| !binding.store().is_some_and(is_unset));
        for (name, binding) in earlier {
            self.program.names.entry(name).or_insert(binding);
        }
    }

    /// Other errors of a bind wait until it is looked at, since it may never be.
    fn check_binds_for_cycles(&mut self) -> Fallible<()> {
        let stores: Vec<_> = self.program.variables().into_iter().map(|(_, store)| store).collect();
        for store in stores.iter().filter(|store| matches!(store.slot(0), Value::Bound(_))) {
            match store.slot(0).resolved(self) {
                Err(error)
                    if error.cause == Some(Cause::BindCycle) && !self.settings.is_interactive =>
                {
                    return Err(error);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn start_collected(&mut self, collector: Collector, span: Span) -> Fallible<()> {
        match collector.into_timeline(span)? {
            Some(timeline) => self.control(&timeline, Control::Start).at(span),
            None => Ok(()),
        }
    }

    /// Calls a trigger, a handler or `onFinished`, and starts what it gives. Gives any other result.
    pub fn run_action(
        &mut self,
        action: &Value,
        arguments: &[Value],
        span: Span,
    ) -> Fallible<Value> {
        self.budget.refuel();
        let given = self.call_back(action, arguments, span);
        let ranges = self.refuse_what_is_out_of_range();
        let collected = given.and_then(|given| ranges.and_then(|()| self.collect(given, span)));
        // It has what the action showed or hid, if that was all that it collected.
        let collector = self.collector.take();
        self.settle_newcomers();
        let result = collected?;
        collector.map_or(Ok(()), |collector| self.start_collected(*collector, span))?;
        Ok(result)
    }

    /// An assignment by a host.
    pub fn assign_from_outside(&mut self, place: &Place, value: Value) -> Fallible<()> {
        let written = self.write(place, value);
        let ranges = self.refuse_what_is_out_of_range();
        self.settle_newcomers();
        written.and(ranges)
    }

    pub fn compile_query(
        &mut self,
        name: &str,
        text: &str,
        unit: Unit,
    ) -> Result<Query, Vec<Diagnostic>> {
        let source = Arc::new(Source::new(name, "", text));
        let (function, _) = self.program.add(source, unit)?;
        let span = self.program.functions[function as usize].span;
        Ok(Query { function: self.closure(function), span })
    }

    /// A query may change nothing, or the answer would depend on which were asked before.
    pub fn answer(&mut self, query: &Query) -> Fallible<Value> {
        self.purely(|this| this.call_quietly(&query.function))
    }

    pub fn set_mouse(&mut self, x: f64, y: f64, is_down: bool) {
        let values = [Value::Number(x), Value::Number(y), Value::Boolean(is_down)];
        values.into_iter().enumerate().for_each(|(index, value)| self.mouse.put_slot(index, value));
        self.note_change();
    }
}
