//! Between the `Timeline` and `KeyFrame` objects that scripts see, and plans.
//!
//! What the short forms make keeps its items in listed order beside the object. The attributes
//! that list them are lent to a script that reads them, and take over once it changes them.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::classes::{
    ACTION, AUTO_REVERSE, KEY_FRAME, KEY_FRAMES, KEY_TIME, KEY_VALUES, ON_FINISHED, RATE,
    REPEAT_COUNT, TIMELINE, TIMELINES, check_time,
};
use super::{Body, Item, Key, Plan, Trigger};
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::limits;
use crate::base::source::Span;
use crate::base::time::Time;
use crate::catalog::{Attr, Cardinality, Class, ClassKind};
use crate::value::{Context, Store, Value, time_overflow};

/// What is attached to a Timeline.
#[derive(Default)]
pub struct TimelineState {
    /// With the version that it is good for, if it came from `keyFrames`.
    body: RefCell<Option<(u64, Rc<Body>)>>,
    compiling: Cell<bool>,
    /// The runtime's.
    pub playhead: RefCell<Option<Rc<dyn Any>>>,
}

/// What is attached to a KeyFrame that `at` or `after` made.
#[derive(Default)]
pub struct Written {
    pub after: bool,
    pub label: Option<Rc<str>>,
    pub items: Vec<Item>,
}

pub fn key_frame(time: Time, written: Written, span: Span) -> Value {
    let object = Store::object(Class(&KEY_FRAME), span, vec![(KEY_TIME, Value::Time(time))]);
    object.attach(written);
    Value::Object(object)
}

pub fn timeline(body: Rc<Body>, span: Span) -> Rc<Store> {
    let object = Store::object(Class(&TIMELINE), span, Vec::new());
    set_body(&object, body);
    object
}

pub fn set_body(timeline: &Store, body: Rc<Body>) {
    timeline.attachment_or_default::<TimelineState>().body.replace(Some((0, body)));
    timeline.recall(KEY_FRAMES);
}

/// A copy of a Timeline as it is now.
pub fn plan_of(timeline: &Store, context: &mut dyn Context) -> Fallible<Plan> {
    let span = timeline.span();
    let mut plan = Plan::once(body_of(timeline, context)?, span);
    plan.origin = Some(timeline.serial);
    plan.on_finished = trigger(timeline.get(ON_FINISHED, context)?, span);
    let count = timeline.get(REPEAT_COUNT, context)?.number().unwrap_or(1.0);
    let rate = timeline.get(RATE, context)?.number().unwrap_or(1.0);
    let auto_reverse = matches!(timeline.get(AUTO_REVERSE, context)?, Value::Boolean(true));
    plan.repeated(count, auto_reverse, rate).at(span)
}

fn body_of(timeline: &Store, context: &mut dyn Context) -> Fallible<Rc<Body>> {
    let state = timeline.attachment_or_default::<TimelineState>();
    let cached = state.body.borrow().clone();
    let version = context.version_for(timeline.serial);
    match cached {
        Some((good_for, body)) if good_for == version || !timeline.has(KEY_FRAMES) => {
            return Ok(body);
        }
        _ if state.compiling.replace(true) => return Err(includes_itself(timeline.span())),
        _ => {}
    }
    let body = limits::with_stack(|| listed(timeline, context));
    state.compiling.set(false);
    let body = Rc::new(body.at(timeline.span())?);
    state.body.replace(Some((version, body.clone())));
    Ok(body)
}

fn listed(timeline: &Store, context: &mut dyn Context) -> Fallible<Body> {
    let mut body = Body::default();
    let mut previous = Time::ZERO;
    timeline.get(KEY_FRAMES, context)?.each_thing(context, &mut |context, thing| {
        if let Some(frame) = thing.object_of(ClassKind::KeyFrame) {
            previous = add_key_frame(&mut body, frame, previous, context)?;
        } else {
            let plan = included(thing, "`keyFrames`", context)?;
            previous = plan.total.finite().unwrap_or_default();
            body.add(Time::ZERO, Item::Include(plan))?;
        }
        Ok(())
    })?;
    Ok(body)
}

pub fn includes_itself(span: Span) -> Diagnostic {
    Diagnostic::error("this timeline includes itself")
        .at(span)
        .help("`repeatCount` plays a timeline again")
}

pub fn is_after(frame: &Store) -> bool {
    frame.attachment::<Written>().is_some_and(|written| written.after)
}

/// Adds what a KeyFrame holds, and gives its time. `after` counts from `previous`.
pub fn add_key_frame(
    body: &mut Body,
    frame: &Store,
    previous: Time,
    context: &mut dyn Context,
) -> Fallible<Time> {
    let span = frame.span();
    let written = frame.attachment_or_default::<Written>();
    let Value::Time(mut time) = frame.get(KEY_TIME, context)? else { return Ok(previous) };
    check_time(time).at(span)?;
    if written.after {
        time = time.checked_add(previous).ok_or_else(time_overflow).at(span)?;
    }
    body.add(time, Item::Mark(written.label.clone())).at(span)?;
    let is_replaced = |item: &Item| attr_of(item).is_some_and(|attr| frame.has(attr));
    for item in written.items.iter().filter(|item| !is_replaced(item)) {
        body.add(time, item.clone()).at(span)?;
    }
    let mut items = Vec::new();
    for thing in things_given(frame, KEY_VALUES, context)? {
        let object = thing.object_of(ClassKind::KeyValue);
        let object =
            object.ok_or_else(|| misplaced(&thing, "`keyValues`", "key values").at(span))?;
        items.push(Item::Key(Key::of(object, &Value::Null, context)?));
    }
    items.extend(trigger(frame.get(ACTION, context)?, span).map(Item::Trigger));
    for thing in things_given(frame, TIMELINES, context)? {
        items.push(Item::Include(included(&thing, "`timelines`", context).at(span)?));
    }
    items.into_iter().try_for_each(|item| body.add(time, item)).at(span)?;
    Ok(time)
}

/// The copy that `holder` takes of `thing`.
pub fn included(thing: &Value, holder: &str, context: &mut dyn Context) -> Fallible<Rc<Plan>> {
    let timeline = thing
        .object_of(ClassKind::Timeline)
        .ok_or_else(|| misplaced(thing, holder, "Timelines"))?;
    plan_of(timeline, context).map(Rc::new)
}

fn misplaced(thing: &Value, holder: &str, wanted: &str) -> Diagnostic {
    let help = match thing {
        Value::String(_) => Some("to use another file, write `import \"lib.anim\"`".into()),
        Value::Function(_) => Some("to call a function, put `()` after it".into()),
        _ if thing.kind() == Some(ClassKind::KeyValue) => {
            Some("`dur 1s` makes key values a Timeline".into())
        }
        _ => None,
    };
    Diagnostic::error(format!("{holder} takes {wanted}, not {}", thing.described()))
        .maybe_help(help)
}

fn things_given(frame: &Store, attr: Attr, context: &mut dyn Context) -> Fallible<Vec<Value>> {
    frame.given(attr).unwrap_or_default().resolved(context)?.things(context)
}

fn trigger(action: Value, span: Span) -> Option<Rc<Trigger>> {
    (!action.is_null()).then(|| Rc::new(Trigger { action, span }))
}

fn attr_of(item: &Item) -> Option<Attr> {
    match item {
        Item::Key(_) => Some(KEY_VALUES),
        Item::Trigger(_) => Some(ACTION),
        Item::Include(_) => Some(TIMELINES),
        Item::Play(_) | Item::Mark(_) => None,
    }
}

/// What a script sees in an attribute that a short form left out.
pub fn spelled_out(object: &Rc<Store>, attr: Attr) -> Option<Value> {
    if let Some(lent) = object.lent_sequence(attr, |_| true) {
        return Some(Value::Sequence(lent));
    }
    let items = if attr == KEY_FRAMES {
        let (_, body) = object.attachment::<TimelineState>()?.body.borrow().clone()?;
        key_frames_of(&body, object.span())
    } else {
        let written = object.attachment::<Written>()?;
        let items = written.items.iter().filter(|item| attr_of(item) == Some(attr));
        let mut values = items.map(|item| match item {
            Item::Key(key) => key.to_object(),
            Item::Trigger(trigger) => trigger.action.clone(),
            Item::Include(plan) => timeline_like(plan),
            Item::Play(_) | Item::Mark(_) => Value::Null,
        });
        if attr.of.cardinality != Cardinality::Several {
            return values.next();
        }
        values.collect()
    };
    let sequence = object.lend_sequence(attr, items.clone());
    let list = sequence.store()?;
    items.iter().filter_map(Value::store).for_each(|item| list.lend(item));
    Some(sequence)
}

fn key_frames_of(body: &Body, span: Span) -> Vec<Value> {
    let same_frame =
        |a: &(Time, Item), b: &(Time, Item)| a.0 == b.0 && !matches!(b.1, Item::Mark(_));
    let frame = |entries: &[(Time, Item)]| {
        let items = entries.iter().map(|(_, item)| item.clone()).collect();
        key_frame(entries[0].0, Written { items, ..Written::default() }, span)
    };
    body.entries.chunk_by(same_frame).map(frame).collect()
}

fn timeline_like(plan: &Plan) -> Value {
    let object = timeline(plan.body.clone(), plan.span);
    object.put(REPEAT_COUNT, Value::Number(plan.count));
    object.put(AUTO_REVERSE, Value::Boolean(plan.auto_reverse));
    object.put(RATE, Value::Number(plan.rate));
    object.put(
        ON_FINISHED,
        plan.on_finished.as_ref().map(|last| last.action.clone()).unwrap_or_default(),
    );
    Value::Object(object)
}
