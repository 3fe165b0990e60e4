//! Warns of a function that the set-up samples once, though it reads something that changes.

use std::cell::Cell;
use std::rc::Rc;

use super::Interpreter;
use super::lints::Lints;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::Span;
use crate::value::{Code, Context, Driver, Place, Value};

pub struct Sampled {
    function: Value,
    samples: Vec<Value>,
    span: Span,
}

/// Stands in a keyed place for a moment, and tells if it is read.
struct Probe {
    content: Value,
    key: Span,
    found: Rc<Cell<Option<Span>>>,
}

impl Driver for Probe {
    fn value(&self, context: &mut dyn Context) -> Fallible<Value> {
        self.found.set(self.found.get().or(Some(self.key)));
        self.content.clone().resolved(context)
    }

    fn assign(&self, _: Value, _: &mut dyn Context) -> Fallible<()> {
        Ok(())
    }

    fn evicted(&self, _: &mut dyn Context) -> Fallible<()> {
        Ok(())
    }
}

impl Interpreter {
    pub(super) fn note_sampled(&mut self, function: &Value, samples: Vec<Value>) {
        if let (Value::Function(called), Some(lints)) = (function, &mut self.lints)
            && let Code::Script(index) = called.code
        {
            let span = self.program.functions[index as usize].span;
            lints.sampled.push(Sampled { function: function.clone(), samples, span });
        }
    }

    pub(super) fn warn_of_sampled(&mut self, lints: &Lints) {
        if lints.sampled.is_empty() {
            return;
        }
        let found = Rc::new(Cell::new(None));
        let mut before = Vec::new();
        for keyed in lints.keyed.values() {
            let Some(place) = keyed.place().filter(|place| place.check_exists().is_ok()) else {
                continue;
            };
            let probe = Probe { content: place.content(), key: keyed.latest, found: found.clone() };
            before.push((swap(&place, Some(Value::Driven(Rc::new(probe)))), place));
        }
        for Sampled { function, samples, span } in &lints.sampled {
            self.note_change();
            let clock_reads = self.clock_reads;
            for sample in samples {
                // The set-up has met any error already.
                let _ = self.call_pure(function, std::slice::from_ref(sample), *span);
            }
            let key = found.take();
            if key.is_some() || self.clock_reads != clock_reads {
                let warning = Diagnostic::warning("this function reads something that is animated, but `graph` draws it only once")
                    .at(*span)
                    .label("the graph stays as it is at set-up")
                    .help("a `FunctionGraph` follows its function: `show(FunctionGraph { on: show(Axes {}), f: … })`");
                self.warn(
                    key.into_iter().fold(warning, |it, key| it.related(key, "it is keyed here")),
                );
            }
        }
        before.into_iter().for_each(|(content, place)| drop(swap(&place, content)));
        self.note_change();
    }
}

/// `None` is an attribute that has not been given.
fn swap(place: &Place, content: Option<Value>) -> Option<Value> {
    let old = place.attr().map_or_else(|| Some(place.content()), |attr| place.store.given(attr));
    match (place.attr(), content) {
        (Some(attr), Some(content)) => place.store.put(attr, content),
        (Some(attr), None) => place.store.remove(attr),
        (None, content) => place.store.put_slot(place.key as usize, content.unwrap_or_default()),
    }
    old
}
