//! The Recording node: samples from a file, from records, or added as the scene runs.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use kurbo::Point;

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::number::shortest;
use crate::base::parts::part;
use crate::base::time::Time;
use crate::catalog::attribute::{attributes, number, optional, sequence};
use crate::catalog::{BaseType, ClassInfo, Role};
use crate::display::Geometry;
use crate::geometry::outline::Outline;
use crate::geometry::recording::Recording;
use crate::io::table::Table;
use crate::io::text;
use crate::scene::Reader;
use crate::scene::assets::{Asset, AssetFile};
use crate::scene::attributes::ARROWS;
use crate::scene::descriptor::{
    Behavior, Descriptor, Ends, Getter, Node, Pivot, Shape, Sizing, Validation, computed, describe,
};
use crate::scene::outlines::cache;
use crate::scene::reader::finite_point;
use crate::value::{Store, Value, check_item_count, time_overflow};

attributes! {
    FILE = optional("src", BaseType::String, "A CSV file with the columns `time,x,y`, in seconds.");
    SAMPLES = sequence("samples", BaseType::Record, "`{ time, x, y }` records, in order of time. Assigning it also forgets what was added.")
        .role(Role::Derived(&Getter::Extended { get: gathered_samples, reset: forget_added }));
    MIN_DISTANCE = number("minDistance", 0.0, "A sample nearer than this to the last kept one is dropped as jitter.");
    DURATION = computed("duration", BaseType::Time.one(), &Getter::Always(duration), "From the first sample to the last.");
}

pub static RECORDING: ClassInfo = describe(&Descriptor {
    name: "Recording",
    doc: "A path that keeps the pace it was made at.",
    example: "Recording { samples: [{ time: 0s, x: 0, y: 0 }, { time: 2s, x: 90, y: 30 }] }",
    attributes: &[&[FILE, SAMPLES, MIN_DISTANCE, DURATION], ARROWS],
    validation: Some(Validation {
        reads: &[FILE, SAMPLES, MIN_DISTANCE],
        check: |reader, node| recording(reader, node).map(drop),
    }),
    behavior: Behavior::Node(Node::Shape(Shape {
        pivot: Pivot::Center,
        ends: Ends::Open,
        geometry,
        pace: Some(recording),
        sizing: Sizing::Geometry,
    })),
});

/// Seconds, and where it was then.
struct Samples(Vec<(f64, Point)>);

/// `src`, and the serial and length of `samples`.
type SampleSource = (Option<Rc<str>>, Option<(u64, usize)>);

#[derive(Default)]
struct State {
    /// What `add` gave it, which counts only while it has the source that it had then.
    added: Vec<(f64, Point)>,
    added_to: SampleSource,
    cache: Option<Cache>,
}

struct Cache {
    source: SampleSource,
    min_distance: f64,
    freshness: Freshness,
    given: Arc<Samples>,
    recording: Rc<Recording>,
    outline: Option<Arc<Outline>>,
}

/// Tells whether the given samples have changed, without a look at each of them.
#[derive(Clone, Copy)]
enum Freshness {
    FromFile,
    WatchedWrites(u64),
    /// Some are bound or animated.
    Version(u64),
}

impl State {
    /// Given samples that were changed after an `add` may have come to end later than it.
    fn added_to(&self, source: &SampleSource, given: &Samples) -> &[(f64, Point)] {
        let added = if self.added_to == *source { &self.added[..] } else { &[] };
        let end = given.0.last().map_or(f64::MIN, |last| last.0);
        &added[added.partition_point(|sample| sample.0 < end)..]
    }
}

fn state(node: &Store) -> Rc<RefCell<State>> {
    cache(node)
}

fn recording(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Rc<Recording>> {
    let file = if node.has(FILE) { reader.string(node, FILE)? } else { None };
    let min_distance = reader.size(node, MIN_DISTANCE)?;
    let list = reader.value(node, SAMPLES)?.store().filter(|_| node.has(SAMPLES)).cloned();
    let source = (file, list.as_ref().map(|list| (list.serial, list.len())));
    let version = reader.context.version_for(node.serial);
    let is_current = |cache: &&Cache| {
        let is_fresh = match cache.freshness {
            Freshness::FromFile => true,
            Freshness::WatchedWrites(writes) => writes == Store::watched_writes(),
            Freshness::Version(known) => known == version,
        };
        is_fresh && cache.source == source && cache.min_distance == min_distance
    };
    let state = state(node);
    if let Some(cache) = state.borrow().cache.as_ref().filter(is_current) {
        return Ok(cache.recording.clone());
    }
    let (given, freshness) = match (&source.0, list) {
        (Some(_), Some(list)) if list.len() > 0 => {
            return Err(Diagnostic::error("a Recording takes `src` or `samples`, not both"));
        }
        (Some(name), _) => {
            let decode = |file: &AssetFile| {
                part!(data, from_csv as fn(&str, &str) -> Fallible<Samples>)(
                    &text::decode(file.bytes(), name)?,
                    name,
                )
            };
            (reader.scene.assets.load(node, name, decode)?, Freshness::FromFile)
        }
        (None, list) => {
            let samples = Arc::new(listed_samples(reader, node)?);
            match list.is_some_and(|list| watch(&list)) {
                true => (samples, Freshness::Version(version)),
                false => (samples, Freshness::WatchedWrites(Store::watched_writes())),
            }
        }
    };
    let mut state = state.borrow_mut();
    let mut recording = Recording::new(min_distance);
    let added = state.added_to(&source, &given);
    given.0.iter().chain(added).for_each(|&(seconds, point)| recording.add(seconds, point));
    let recording = Rc::new(recording);
    state.cache = Some(Cache {
        source,
        min_distance,
        freshness,
        given,
        recording: recording.clone(),
        outline: None,
    });
    Ok(recording)
}

/// Watches a sequence and its records. Gives whether any of them can change with no write.
fn watch(store: &Store) -> bool {
    let is_live = |slot: &Value| matches!(slot, Value::Bound(_) | Value::Driven(_));
    let mut has_live_slot = false;
    store.watch();
    for slot in store.slots.borrow().iter() {
        slot.store().into_iter().for_each(|record| record.watch());
        has_live_slot |=
            is_live(slot) || slot.store().is_some_and(|it| it.slots.borrow().iter().any(is_live));
    }
    has_live_slot
}

fn listed_samples(reader: &mut Reader, node: &Store) -> Fallible<Samples> {
    let records = reader.items(node, SAMPLES, BaseType::Record, |item| {
        item.store().filter(|_| item.is(BaseType::Record)).cloned()
    })?;
    let mut samples = Samples(Vec::with_capacity(records.len()));
    for (index, record) in records.iter().enumerate() {
        let mut field = |name: &str| match record.field(name, reader.context)? {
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

fn geometry(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Geometry> {
    let recording = recording(reader, node)?;
    let outline = || Arc::new(Outline::polyline(recording.points(), false));
    let cached = state(node)
        .borrow_mut()
        .cache
        .as_mut()
        .map(|it| it.outline.get_or_insert_with(outline).clone());
    Ok(Geometry::Path(cached.unwrap_or_default()))
}

fn duration(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Value> {
    Time::from_seconds(recording(reader, node)?.seconds())
        .map(Value::Time)
        .ok_or_else(time_overflow)
}

/// All its samples as new records, unless `samples` itself holds them all.
fn gathered_samples(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Option<Value>> {
    recording(reader, node)?;
    let state = state(node);
    let state = state.borrow();
    let Some(cache) = &state.cache else { return Ok(None) };
    let added = state.added_to(&cache.source, &cache.given);
    if added.is_empty() && cache.source.0.is_none() {
        return Ok(None);
    }
    let record = |&(seconds, point): &(f64, Point)| {
        Value::record([
            ("time", Time::from_seconds(seconds).into()),
            ("x", Value::Number(point.x)),
            ("y", Value::Number(point.y)),
        ])
    };
    Ok(Some(Value::sequence(cache.given.0.iter().chain(added).map(record).collect())))
}

fn forget_added(node: &Store) {
    state(node).take();
}

pub fn add_sample(reader: &mut Reader, node: &Rc<Store>, now: Time, point: Point) -> Fallible<()> {
    let point = finite_point(point, SAMPLES)?;
    if let Some(last) = recording(reader, node)?.last_seconds().filter(|last| *last > now.seconds())
    {
        return Err(Diagnostic::error(format!(
            "cannot add a sample at {now}: this Recording goes on to {}s",
            shortest(last)
        )));
    }
    let state = state(node);
    let State { added, added_to, cache: Some(cache) } = &mut *state.borrow_mut() else {
        return Ok(());
    };
    if *added_to != cache.source {
        added.clear();
        *added_to = cache.source.clone();
    }
    check_item_count(added.len() + 1)?;
    added.push((now.seconds(), point));
    Rc::make_mut(&mut cache.recording).add(now.seconds(), point);
    cache.outline = None;
    reader.context.note_change();
    Ok(())
}

impl Asset for Samples {
    fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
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
                    finite_point(point, SAMPLES).map_err(|error| error.message.clone())?,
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
    table.share_decimal_mark(&[time, x, y]);
    while let Some(row) = table.next_row()? {
        check_item_count(samples.0.len() + 1)?;
        samples
            .add(row.number(time)?, Point::new(row.number(x)?, row.number(y)?))
            .map_err(|problem| row.error(&problem))?;
    }
    Ok(samples)
}
