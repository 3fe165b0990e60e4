//! usvg tells what it leaves out only in its log.

use std::cell::RefCell;

use log::{Level, LevelFilter, Log, Metadata, Record};

thread_local! {
    static HEARD: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// Shapes of no size, which no browser draws either, and what `parse` says in its own words.
const HARMLESS: &[&str] = &[
    "has an invalid 'width'",
    "has an invalid 'height'",
    "has an invalid 'r",
    "has less than 2 points",
    "Fallback from",
    "No match for",
    "No fonts with",
];

struct Listener;

impl Log for Listener {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= Level::Warn && metadata.target().starts_with("usvg")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            HEARD.with_borrow_mut(|heard| {
                heard.as_mut().map(|it| it.push(record.args().to_string()))
            });
        }
    }

    fn flush(&self) {}
}

/// A process has one logger, so this is for the command alone: a host keeps its own.
pub fn listen_to_log() {
    if log::set_logger(&Listener).is_ok() {
        log::set_max_level(LevelFilter::Warn);
    }
}

/// Also gives what usvg complained of meanwhile.
pub fn heard_during<T>(work: impl FnOnce() -> T) -> (T, Vec<String>) {
    HEARD.set(Some(Vec::new()));
    let result = work();
    let mut heard = HEARD.take().unwrap_or_default();
    heard.retain(|message| !HARMLESS.iter().any(|it| message.contains(it)));
    let described = |message: &String| {
        let message: String = message.replace(" ''", "").chars().take(160).collect();
        format!("is not drawn in full: {}", message.trim_end_matches('.'))
    };
    (result, heard.iter().map(described).collect())
}
