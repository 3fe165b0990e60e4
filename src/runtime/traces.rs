//! Which key has brought a target to where it is, also after its timeline has ended.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

use super::{Session, ownership};
use crate::base::source::Span;
use crate::base::time::Time;
use crate::timeline::{Deferred, Key, Track};
use crate::value::{Axis, Place, PlaceId, Store, Value};

#[derive(Clone, Copy)]
pub struct Trace {
    pub last_key: Option<Span>,
    pub reason: Reason,
}

/// What decides where a target comes to rest.
#[derive(Clone, Copy)]
pub enum Reason {
    /// With the half of its value that the target has.
    Key(Span, Option<Axis>),
    /// What the timeline found there, if that is a Number.
    Start(f64),
    Assignment,
}

impl Trace {
    pub const ASSIGNED: Trace = Trace { last_key: None, reason: Reason::Assignment };

    pub fn at(track: &Track, local: Time) -> Trace {
        let reason = match track.key_at(local, decides_a_place) {
            Some((key, axis)) => Reason::Key(key.span, axis),
            None => Reason::Start(track.start_value().number().unwrap_or_default()),
        };
        Trace { last_key: track.key_at(local, |_| true).map(|(key, _)| key.span), reason }
    }
}

/// An entrance or an exit only leads to a place, or away from it.
fn decides_a_place(key: &Key) -> bool {
    use Deferred::{Entrance, Exit, From, Restore};
    !matches!(key.value.opaque(), Some(From(_) | Entrance { .. } | Exit { .. } | Restore))
}

/// Those of the targets that have been let go of, each with the value that it was left with.
#[derive(Default)]
pub struct Traces(RefCell<FxHashMap<PlaceId, Left>>);

struct Left {
    store: Weak<Store>,
    trace: Trace,
    value: Value,
}

impl Traces {
    pub fn keep(&self, place: &Place, trace: Option<Trace>, value: &Value) {
        let mut all = self.0.borrow_mut();
        if all.len() == all.capacity() {
            all.retain(|_, left| left.store.strong_count() > 0);
            let live = all.len();
            all.reserve(live);
        }
        // Any other value could keep its own target alive.
        match trace.filter(|_| {
            matches!(
                value,
                Value::Number(_) | Value::Color(_) | Value::String(_) | Value::Boolean(_)
            )
        }) {
            Some(trace) => all.insert(
                place.id(),
                Left { store: Rc::downgrade(&place.store), trace, value: value.clone() },
            ),
            None => all.remove(&place.id()),
        };
    }
}

impl Session {
    pub(super) fn trace_of(&mut self, place: &Place) -> Option<Trace> {
        let earlier = self.clock.traces.get().and_then(|traces| {
            traces.0.borrow().get(&place.id()).map(|left| (left.trace, left.value.clone()))
        });
        match (ownership::trace_of(place, &mut self.interpreter), earlier) {
            (
                Some(Trace { reason: Reason::Start(start), last_key }),
                Some((trace, Value::Number(left))),
            ) if start == left => Some(Trace { last_key: last_key.or(trace.last_key), ..trace }),
            (None, Some((trace, left))) => {
                Some(if left.is_same(&place.content()) { trace } else { Trace::ASSIGNED })
            }
            (held, _) => held,
        }
    }
}
