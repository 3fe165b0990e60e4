//! Input events, and the CSV file that holds them.

use std::sync::Arc;

use kurbo::Point;

use crate::base::diagnostic::Fallible;
use crate::base::number::shortest;
use crate::base::time::Time;
use crate::catalog::Choice;
use crate::io::table::{Row, Table};
use crate::value::Data;

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub time: Time,
    pub action: Action,
}

/// Points are on the stage. A button is `LEFT`, `RIGHT` or `MIDDLE`.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Move(Point),
    Press(Point, Choice),
    Release(Point, Choice),
    /// A button comes up, and no handler is told.
    Cancel(Choice),
    Key(String),
    Message(Arc<Message>),
}

/// From a program that embeds a script. Each names its target by an expression.
#[derive(Debug, PartialEq)]
pub enum Message {
    Set(String, Data),
    Call(String, Vec<Data>),
}

const COLUMNS: [&str; 5] = ["time", "event", "x", "y", "detail"];

/// In order of time; events of one time keep the order of the file.
pub fn from_csv(text: &str, name: &str) -> Fallible<Vec<Event>> {
    let mut table = Table::new(text, name)?;
    let mut events = Vec::new();
    let [time, event, x, y, detail] = table.find(COLUMNS)?;
    table.share_decimal_mark(&[time, x, y]);
    while let Some(row) = table.next_row()? {
        let seconds = row.number(time)?;
        let time = Time::from_seconds(seconds).filter(|time| *time >= Time::ZERO);
        let time = time.ok_or_else(|| {
            row.error(&format!("`time` must be seconds from 0 on, not {}", shortest(seconds)))
        })?;
        let point = || {
            Ok::<_, crate::base::diagnostic::Diagnostic>(Point::new(row.number(x)?, row.number(y)?))
        };
        let actions =
            match (row.cell(event).trim().to_lowercase().as_str(), row.cell(detail).trim()) {
                ("move", _) => vec![Action::Move(point()?)],
                ("press", detail) => vec![Action::Press(point()?, button(detail, &row)?)],
                ("release", detail) => vec![Action::Release(point()?, button(detail, &row)?)],
                ("click", detail) => vec![
                    Action::Press(point()?, button(detail, &row)?),
                    Action::Release(point()?, button(detail, &row)?),
                ],
                ("key", "") => {
                    return Err(row
                        .error("a `key` event needs the key in `detail`, such as `a` or `space`"));
                }
                ("key", key) => vec![Action::Key(key.into())],
                (other, _) => return Err(row.error(&format!(
                    "`event` must be `move`, `press`, `release`, `click` or `key`, not \"{other}\""
                ))),
            };
        events.extend(actions.into_iter().map(|action| Event { time, action }));
    }
    events.sort_by_key(|event| event.time);
    Ok(events)
}

fn button(detail: &str, row: &Row) -> Fallible<Choice> {
    match detail.to_lowercase().as_str() {
        "" | "left" => Ok(Choice::Left),
        "right" => Ok(Choice::Right),
        "middle" => Ok(Choice::Middle),
        _ => Err(
            row.error(&format!("the button must be `left`, `right` or `middle`, not \"{detail}\""))
        ),
    }
}

pub fn to_csv(events: &[Event]) -> String {
    let mut text = COLUMNS.join(",") + "\n";
    for Event { time, action } in events {
        let (name, point, detail) = match action {
            Action::Move(point) => ("move", Some(point), String::new()),
            Action::Press(point, button) => ("press", Some(point), button.name().to_lowercase()),
            Action::Release(point, button) => {
                ("release", Some(point), button.name().to_lowercase())
            }
            Action::Key(key) => ("key", None, crate::io::table::quoted(key)),
            Action::Cancel(_) | Action::Message(_) => continue,
        };
        let place = point
            .map_or(",".into(), |point| format!("{},{}", shortest(point.x), shortest(point.y)));
        text += &format!("{},{name},{place},{detail}\n", shortest(time.seconds()));
    }
    text
}
