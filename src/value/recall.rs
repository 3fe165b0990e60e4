//! Keeps what pure code has worked out, for as long as all that it can reach stays the same.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Code, Context, Glide, Holds, Keys, Store, Value};
use crate::base::diagnostic::Fallible;
use crate::motion::color::Space;

/// Past either, nothing is kept. Binds can lead on without end.
const MOST_BINDS: usize = 2_000;
const MOST_PARTS: usize = 4_000_000;

pub struct Recall<T>(RefCell<Option<(Inputs, T)>>);

/// By content, since a bind makes its sequences and functions anew for each frame.
#[derive(PartialEq)]
struct Inputs {
    parts: Vec<Part>,
    color_space: Space,
}

enum Part {
    Plain(Value),
    Function(Code),
    /// A slot that is looked into afterwards.
    Later,
    /// Its slots follow.
    Store {
        length: usize,
        keys: Option<Rc<Keys>>,
    },
    /// The store that was met at this index.
    Again(usize),
}

impl<T> Default for Recall<T> {
    fn default() -> Self {
        Recall(RefCell::new(None))
    }
}

impl<T: Clone> Recall<T> {
    /// `work` may depend only on `roots`, and on what the functions among them read.
    pub fn get<C: Context + ?Sized>(
        &self,
        roots: &[Value],
        context: &mut C,
        work: impl FnOnce(&mut C) -> Fallible<T>,
    ) -> Fallible<T> {
        let inputs = Inputs::of(roots, context.as_dyn());
        if let Some((known, result)) = &*self.0.borrow()
            && inputs.as_ref() == Some(known)
        {
            return Ok(result.clone());
        }
        let reads = context.untracked_reads();
        let result = work(context)?;
        let inputs = inputs.filter(|_| context.untracked_reads() == reads);
        self.0.replace(inputs.map(|inputs| (inputs, result.clone())));
        Ok(result)
    }
}

impl Inputs {
    /// `None` if they lead to an object, whose attributes may depend on the whole scene.
    fn of(roots: &[Value], context: &mut dyn Context) -> Option<Inputs> {
        let mut parts = Vec::new();
        let mut met = FxHashMap::default();
        let mut pending = roots.to_vec();
        let mut binds = 0;
        while let Some(value) = pending.pop() {
            binds += usize::from(matches!(value, Value::Bound(_)));
            if binds > MOST_BINDS || parts.len() > MOST_PARTS {
                return None;
            }
            match value.resolved(context).ok()? {
                Value::Sequence(store) | Value::Record(store) | Value::Shared(store) => {
                    // One that a single slot holds cannot be met again.
                    if Rc::strong_count(&store) > 2
                        && let Some(first) = met.insert(store.serial, parts.len())
                    {
                        met.insert(store.serial, first);
                        parts.push(Part::Again(first));
                        continue;
                    }
                    let keys = matches!(store.holds, Holds::Record(_)).then(|| store.keys());
                    parts.push(Part::Store { length: store.len(), keys });
                    for slot in store.slots.borrow().iter() {
                        match slot {
                            Value::Number(_) | Value::String(_) | Value::Date(_) => {
                                parts.push(Part::Plain(slot.clone()))
                            }
                            _ => {
                                parts.push(Part::Later);
                                pending.push(slot.clone());
                            }
                        }
                    }
                }
                Value::Function(function) => {
                    parts.push(Part::Function(function.code));
                    let globals: &[Rc<Store>] = context.globals_of(function.code);
                    pending.extend(
                        function.captures.iter().chain(globals).cloned().map(Value::Shared),
                    );
                }
                Value::Object(_) | Value::Pointer(_) => return None,
                glide if glide.opaque::<Glide>().is_some() => return None,
                plain => parts.push(Part::Plain(plain)),
            }
        }
        Some(Inputs { parts, color_space: context.color_space().ok()? })
    }
}

impl PartialEq for Part {
    fn eq(&self, other: &Part) -> bool {
        match (self, other) {
            (Part::Plain(Value::Unset), Part::Plain(Value::Unset)) => true,
            (Part::Plain(a), Part::Plain(b)) => a.is_identical(b),
            (Part::Function(a), Part::Function(b)) => a == b,
            (Part::Later, Part::Later) => true,
            (Part::Again(a), Part::Again(b)) => a == b,
            (Part::Store { length: a, keys: ours }, Part::Store { length: b, keys: theirs }) => {
                a == b
                    && match (ours, theirs) {
                        (Some(a), Some(b)) => Rc::ptr_eq(a, b) || a.names == b.names,
                        _ => ours.is_none() && theirs.is_none(),
                    }
            }
            _ => false,
        }
    }
}
