//! What an eased bind remembers of its expression, and the value that follows from that.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use kurbo::Point;

use super::{Bind, Context, Opaque, Store, Value, check_item_count, check_nesting, time_overflow};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::memory::Meter;
use crate::base::time::Time;
use crate::catalog::BaseType;
use crate::motion::color::Color;

/// The curve and the length of each step.
#[derive(Clone)]
pub struct Pace {
    pub curve: Value,
    pub length: Time,
}

/// Each look that saw a change, oldest first.
pub type Looks = VecDeque<(Time, Fallible<Value>)>;

pub struct Trail {
    /// The expression that it trails.
    pub goal: Bind,
    pub pace: Fallible<Pace>,
    /// False if another bind made it, and so makes it again whenever it is read.
    pub has_history: bool,
    pub looks: RefCell<Looks>,
    /// While a seek leaves looks out, its value is right only from this time on.
    pub right_from: Cell<Time>,
}

/// The length of one that forgets nothing, and that rest does not wait for.
pub const FOR_GOOD: Time = Time(i64::MAX / 8);

thread_local! {
    /// A snapshot takes no evaluation steps, and those are what else leads to a check of memory.
    static SNAPSHOTS: RefCell<Meter> = RefCell::default();
}

impl Opaque for Trail {
    fn name(&self) -> &'static str {
        "a history"
    }
}

impl Trail {
    pub fn forgets_nothing(&self) -> bool {
        self.length() == FOR_GOOD
    }

    /// How long it goes on changing after its expression has stopped.
    pub fn settling_time(&self) -> Time {
        if self.forgets_nothing() { Time::ZERO } else { self.length() }
    }

    /// What its expression was at its length ago, and at each look since.
    pub fn past(&self, now: Time) -> Fallible<Vec<Value>> {
        let looks = self.looks.borrow();
        let expired = looks.partition_point(|(time, _)| *time + self.length() <= now);
        let recent =
            looks.iter().skip(expired.saturating_sub(1)).take_while(|(time, _)| *time < now);
        recent.map(|(_, seen)| seen.clone()).collect()
    }

    pub fn length(&self) -> Time {
        self.pace.as_ref().map_or(Time::ZERO, |pace| pace.length)
    }

    /// Whether `seen` is what the last look saw. `None` before the first.
    pub fn has_seen(&self, seen: &Fallible<Value>) -> Option<bool> {
        Some(match (&self.looks.borrow().back()?.1, seen) {
            (Ok(last), Ok(seen)) => is_unchanged(last, seen),
            (last, seen) => last.is_err() && seen.is_err(),
        })
    }

    /// `seen` is a [`Trail::snapshot`].
    pub fn note(&self, time: Time, seen: Fallible<Value>) {
        let is_new = self.has_seen(&seen) != Some(true);
        let mut looks = self.looks.borrow_mut();
        looks.extend(is_new.then_some((time, seen)));
        while looks.get(1).is_some_and(|(changed, _)| *changed + self.length() <= time) {
            looks.pop_front();
        }
    }

    /// When its last step is over.
    pub fn settles_at(&self) -> Time {
        let looks = self.looks.borrow();
        looks
            .back()
            .filter(|_| looks.len() > 1)
            .map_or(Time::ZERO, |last| last.0 + self.settling_time())
    }

    /// `value` as it is now, if it is of a type that can be eased.
    pub fn snapshot(value: Value, depth: usize, context: &mut dyn Context) -> Fallible<Value> {
        snapshot_within(value, depth, &mut 0, context)
    }

    /// `None` until it has had a look.
    pub fn value_at(&self, now: Time, context: &mut dyn Context) -> Fallible<Option<Value>> {
        let Pace { curve, length } = self.pace.clone()?;
        if curve.interpolates_itself() {
            let error = Diagnostic::error("an eased bind adds its steps up, so it needs a curve");
            return Err(error.help("give it an easing, or `p -> …` with one parameter"));
        }
        let looks = self.looks.borrow();
        let settled = looks.partition_point(|(time, _)| *time + length <= now);
        let mut steps = Vec::new();
        for (time, seen) in looks.iter().skip(settled.saturating_sub(1)) {
            // A look at this very instant has had no time to count, unless it is the first.
            let progress = match steps.is_empty() {
                true => 1.0,
                false if *time >= now => break,
                false => curve.eased((now - *time).ratio(length), self.goal.span, context)?,
            };
            steps.push((seen.clone()?, progress));
        }
        (!steps.is_empty()).then(|| sum_of_steps(&steps, context)).transpose()
    }
}

fn snapshot_within(
    value: Value,
    depth: usize,
    size: &mut usize,
    context: &mut dyn Context,
) -> Fallible<Value> {
    use Value::{Color, Date, Number, Point, Sequence, Time};
    const OF_NODES: &str = "to glide, tween it where it changes: `label.beside => other dur 1s`, or `row.content => nodes dur 1s`";
    const OF_OTHERS: &str =
        "an eased bind takes Numbers, Times, Dates, Points, Colors, and sequences of them";
    check_nesting(depth)?;
    match value {
        Number(_) | Time(_) | Date(_) | Point(_) | Color(_) => Ok(value),
        Sequence(items) => {
            *size += items.len();
            check_item_count(*size)?;
            let bytes = size_of::<Store>() + items.len() * size_of::<Value>();
            SNAPSHOTS.with_borrow_mut(|meter| meter.take(bytes))?;
            let items = items.values(context)?.into_iter();
            let items = items.map(|item| snapshot_within(item, depth + 1, size, context));
            items.collect::<Fallible<_>>().map(Value::sequence)
        }
        _ => {
            let help = if value.is(BaseType::Node) { OF_NODES } else { OF_OTHERS };
            Err(Diagnostic::error(format!("cannot ease {}", value.described())).help(help))
        }
    }
}

fn is_unchanged(last: &Value, seen: &Value) -> bool {
    match (last, seen) {
        (Value::Sequence(last), Value::Sequence(seen)) => {
            last.len() == seen.len()
                && (0..last.len()).all(|at| is_unchanged(&last.slot(at), &seen.slot(at)))
        }
        _ => last.is_identical(seen),
    }
}

/// The first value, plus each change times its progress. There is at least one step.
fn sum_of_steps(steps: &[(Value, f64)], context: &mut dyn Context) -> Fallible<Value> {
    let first = &steps[0].0;
    let unlike = |(value, _): &&(Value, f64)| {
        value.value_type() != first.value_type()
            || value.store().map(|items| items.len()) != first.store().map(|items| items.len())
    };
    if let Some((other, _)) = steps.iter().find(unlike) {
        let message = match first.store().zip(other.store()) {
            Some((a, b)) => {
                format!("cannot ease from a sequence of {} to one of {}", a.len(), b.len())
            }
            None => format!("cannot ease from {} to {}", first.described(), other.described()),
        };
        return Err(
            Diagnostic::error(message).help("all its values must be of one type and length")
        );
    }
    let change = |part: fn(&Value) -> f64| -> f64 {
        steps.windows(2).map(|pair| (part(&pair[1].0) - part(&pair[0].0)) * pair[1].1).sum()
    };
    match first {
        Value::Number(start) => {
            Value::Number(start + change(|it| it.number().unwrap_or_default())).unless_nan()
        }
        Value::Point(start) => {
            let x = change(|it| it.point().unwrap_or_default().x);
            let y = change(|it| it.point().unwrap_or_default().y);
            Value::Point(Point::new(start.x + x, start.y + y)).unless_nan()
        }
        Value::Time(start) => {
            let flicks = change(|it| if let Value::Time(time) = it { time.0 as f64 } else { 0.0 });
            let sum = Time::from_flicks(flicks).and_then(|change| start.checked_add(change));
            sum.map(Value::Time).ok_or_else(time_overflow)
        }
        Value::Date(start) => {
            let days = change(|it| if let Value::Date(date) = it { date.days() } else { 0.0 });
            start.plus_days(days).map(Value::Date)
        }
        Value::Sequence(items) => {
            let item = |at| {
                let slot = |it: &Value| it.store().map(|items| items.slot(at)).unwrap_or_default();
                let steps: Vec<_> =
                    steps.iter().map(|(value, progress)| (slot(value), *progress)).collect();
                sum_of_steps(&steps, context)
            };
            (0..items.len()).map(item).collect::<Fallible<_>>().map(Value::sequence)
        }
        _ => {
            let color =
                |it: &Value| if let Value::Color(color) = it { *color } else { Color::TRANSPARENT };
            let steps: Vec<_> =
                steps.iter().map(|(value, progress)| (color(value), *progress)).collect();
            Ok(Value::Color(Color::sum_of_steps(&steps, context.color_space()?)))
        }
    }
}
