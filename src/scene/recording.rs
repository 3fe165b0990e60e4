//! The Recording node: samples from a file, from records, or added as the scene runs.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use kurbo::Point;

use super::geometry::kept;
use super::{Reader, finite_point};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::number::shortest;
use crate::base::time::Time;
use crate::catalog::{Attr, BaseType};
use crate::geometry::outline::Outline;
use crate::geometry::recording::Recording;
use crate::io::files;
use crate::io::table::Table;
use crate::value::{Store, Value, check_item_count};

/// Seconds, and where it was then.
struct Samples(Vec<(f64, Point)>);

#[derive(Default)]
struct Kept(RefCell<State>);

/// `src`, and the serial and length of `samples`.
type Origin = (Option<Rc<str>>, Option<(u64, usize)>);

#[derive(Default)]
struct State {
    /// With `minDistance`.
    made_from: Option<(Origin, f64)>,
    given: Option<Rc<Samples>>,
    added: Vec<(f64, Point)>,
    recording: Rc<Recording>,
    outline: Option<Arc<Outline>>,
}

impl Reader<'_> {
    pub(super) fn recording(&mut self, node: &Store) -> Fallible<Rc<Recording>> {
        let src = self.string(node, Attr::Src)?;
        let min_distance = self.size(node, Attr::MinDistance)?;
        let listed = self
            .value(node, Attr::Samples)?
            .store()
            .filter(|_| node.has(Attr::Samples))
            .map(|list| (list.serial, list.len()));
        let kept = kept::<Kept>(node);
        let made_from = Some(((src.clone(), listed), min_distance));
        if kept.0.borrow().made_from != made_from {
            let samples = match src {
                Some(_) if listed.is_some_and(|(_, count)| count > 0) => {
                    return Err(Diagnostic::error(
                        "a Recording takes `src` or `samples`, not both",
                    ));
                }
                Some(name) => self.assets.load(node, &name, |bytes, _| {
                    from_csv(&files::decode(&bytes, &name)?, &name)
                })?,
                None => Rc::new(self.listed_samples(node)?),
            };
            let mut recording = Recording::new(min_distance);
            let mut state = kept.0.borrow_mut();
            // Another set of samples starts afresh; another `minDistance` does not.
            if state.made_from.as_ref().map(|(origin, _)| origin)
                != made_from.as_ref().map(|(origin, _)| origin)
            {
                state.added.clear();
            }
            samples
                .0
                .iter()
                .chain(&state.added)
                .for_each(|&(seconds, point)| recording.add(seconds, point));
            state.given = Some(samples);
            state.made_from = made_from;
            state.recording = Rc::new(recording);
            state.outline = None;
        }
        Ok(kept.0.borrow().recording.clone())
    }

    fn listed_samples(&mut self, node: &Store) -> Fallible<Samples> {
        let records = self.items(node, Attr::Samples, BaseType::Record, |item| {
            item.store().filter(|_| item.is(BaseType::Record)).cloned()
        })?;
        let mut samples = Samples(Vec::with_capacity(records.len()));
        for (index, record) in records.iter().enumerate() {
            let mut field = |name: &str| match record.field(name, self.context)? {
                Some(Value::Time(time)) if name == "time" => Ok(time.seconds()),
                Some(Value::Number(number)) if number.is_finite() => Ok(number),
                _ => Err(Diagnostic::error(format!(
                    "sample {index} needs a `{name}` that is a {}",
                    if name == "time" { "Time" } else { "finite Number" }
                ))),
            };
            let seconds = field("time")?;
            let point = Point::new(field("x")?, field("y")?);
            samples
                .add(seconds, point)
                .map_err(|problem| Diagnostic::error(format!("sample {index}: {problem}")))?;
        }
        Ok(samples)
    }

    pub(super) fn recorded_outline(&mut self, node: &Store) -> Fallible<Arc<Outline>> {
        let recording = self.recording(node)?;
        let kept = kept::<Kept>(node);
        let mut state = kept.0.borrow_mut();
        Ok(state
            .outline
            .get_or_insert_with(|| Arc::new(Outline::polyline(recording.points(), false)))
            .clone())
    }

    /// All its samples as new records, unless `samples` itself holds them all.
    pub fn gathered_samples(&mut self, node: &Store) -> Fallible<Option<Value>> {
        let _ = self.recording(node)?;
        let kept = kept::<Kept>(node);
        let state = kept.0.borrow();
        if state.added.is_empty() && !node.has(Attr::Src) {
            return Ok(None);
        }
        let record = |&(seconds, point): &(f64, Point)| {
            Value::record([
                ("time", Time::from_seconds(seconds).into()),
                ("x", Value::Number(point.x)),
                ("y", Value::Number(point.y)),
            ])
        };
        Ok(Some(Value::sequence(
            state.given.iter().flat_map(|given| &given.0).chain(&state.added).map(record).collect(),
        )))
    }

    /// Adds a sample.
    pub fn record(&mut self, node: &Store, now: Time, point: Point) -> Fallible<()> {
        let point = finite_point(point, Attr::Samples)?;
        let last = self.recording(node)?.last_seconds();
        if let Some(last) = last.filter(|last| *last > now.seconds()) {
            return Err(Diagnostic::error(format!(
                "cannot add a sample at {now}: this Recording goes on to {}s",
                shortest(last)
            )));
        }
        let kept = kept::<Kept>(node);
        let mut state = kept.0.borrow_mut();
        check_item_count(state.added.len() + 1)?;
        state.added.push((now.seconds(), point));
        Rc::make_mut(&mut state.recording).add(now.seconds(), point);
        state.outline = None;
        self.context.note_change();
        Ok(())
    }
}

impl Samples {
    fn add(&mut self, seconds: f64, point: Point) -> Result<(), String> {
        match self.0.last() {
            Some(&(last, _)) if last > seconds => Err(format!(
                "its time, {}s, is before the {}s of the sample before it",
                shortest(seconds),
                shortest(last)
            )),
            _ => {
                self.0.push((
                    seconds,
                    finite_point(point, Attr::Samples).map_err(|error| error.message.clone())?,
                ));
                Ok(())
            }
        }
    }
}

fn from_csv(text: &str, name: &str) -> Fallible<Samples> {
    let mut table = Table::new(text, name)?;
    let mut samples = Samples(Vec::new());
    let [time, x, y] = table.find(["time", "x", "y"])?;
    while let Some(row) = table.next_row()? {
        samples
            .add(row.number(time)?, Point::new(row.number(x)?, row.number(y)?))
            .map_err(|problem| row.error(&problem))?;
    }
    Ok(samples)
}
