//! `anim sample`.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde_json::Value as Json;

use super::arguments::Sample;
use super::{print, standard_error, time_of, with_warnings};
use crate::base::diagnostic::{Failure, Fallible};
use crate::base::number::shortest;
use crate::base::time::Time;
use crate::interpreter::Query;
use crate::io::table;
use crate::runtime::Replay;
use crate::syntax::WrittenTime;
use crate::value::{Context, Value, check_nesting};

pub fn sample(options: &Sample, interrupt: &Arc<AtomicBool>) -> Result<(), Failure> {
    let mut replay = options.script.replay(&options.file, interrupt, Some(standard_error()))?;
    let outcome = write_rows(&mut replay, options);
    with_warnings(&mut replay, outcome)
}

fn write_rows(replay: &mut Replay, options: &Sample) -> Result<(), Failure> {
    let compiled = |(index, text): (usize, &String)| {
        replay.attempt(|session| session.compile_query(&format!("expression {}", index + 1), text))
    };
    let queries =
        options.expressions.iter().enumerate().map(compiled).collect::<Result<Vec<_>, _>>()?;
    let fps = replay.session.fps();
    let header: Vec<String> = options.expressions.iter().map(|text| table::quoted(text)).collect();
    let mut lead =
        if options.json { "[\n  ".into() } else { format!("time,{}\n", header.join(",")) };
    let mut write = |row: &str| {
        print(&(std::mem::replace(&mut lead, if options.json { ",\n  " } else { "" }.into()) + row))
    };

    if let (Some(every), Some(until)) = (options.every, &options.until) {
        let until = time_of(until, replay, "sample");
        let times = (0..).map_while(|count| multiple(every, count, fps));
        for time in times.take_while(|time| *time <= until) {
            replay.session.check_interrupt()?;
            write(&row(replay, time, &queries, options)?)?;
        }
    }
    // The script plays forward once, whatever order the times were given in.
    let mut rows: Vec<(Time, usize, String)> = options
        .at
        .iter()
        .enumerate()
        .map(|(index, time)| (time_of(time, replay, "sample"), index, String::new()))
        .collect();
    rows.sort();
    for (time, _, text) in &mut rows {
        *text = row(replay, *time, &queries, options)?;
    }
    rows.sort_by_key(|(_, index, _)| *index);
    rows.iter().try_for_each(|(.., text)| write(text))?;
    Ok(print(if options.json { "\n]\n" } else { "" })?)
}

/// A frame need not be a whole number of flicks, so adding steps up would drift off the frames.
fn multiple(step: WrittenTime, count: i64, fps: f64) -> Option<Time> {
    let without_frames = step.at(f64::INFINITY);
    let frames = (step.at(1.0) - without_frames).seconds();
    Time::from_frames(frames * count as f64, fps)?
        .checked_add(Time(without_frames.0.checked_mul(count)?))
}

fn row(
    replay: &mut Replay,
    time: Time,
    queries: &[Query],
    options: &Sample,
) -> Result<String, Failure> {
    replay.seek(time)?;
    replay.attempt(|session| {
        let mut cells = vec![if options.json {
            format!("\"time\": {}", shortest(time.seconds()))
        } else {
            shortest(time.seconds())
        }];
        for (query, text) in queries.iter().zip(&options.expressions) {
            let value = session.answer(query)?;
            let printed = session.inspect(|context| value.printed(context))?;
            cells.push(match value {
                _ if options.json => {
                    let json = session.inspect(|context| json(&value, 0, context))?;
                    format!("{}: {json}", Json::from(text.as_str()))
                }
                // A spreadsheet would run this as a formula.
                Value::String(_)
                    if printed.starts_with(['=', '+', '-', '@', '\t', '\r'])
                        && table::numeric(&printed).is_none() =>
                {
                    table::quoted(&format!("'{printed}"))
                }
                _ => table::quoted(&printed),
            });
        }
        Fallible::Ok(if options.json {
            format!("{{{}}}", cells.join(", "))
        } else {
            cells.join(",") + "\n"
        })
    })
}

/// What JSON has no type for is a string, as `println` prints it.
fn json(value: &Value, depth: usize, context: &mut dyn Context) -> Fallible<Json> {
    check_nesting(depth)?;
    let parts = value
        .store()
        .filter(|_| value.object().is_none())
        .map(|store| store.values(context))
        .transpose()?
        .unwrap_or_default();
    let parts =
        parts.iter().map(|part| json(part, depth + 1, context)).collect::<Fallible<Vec<_>>>()?;
    Ok(match value {
        Value::Null => Json::Null,
        Value::Boolean(boolean) => Json::from(*boolean),
        Value::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
            Json::from(*number as i64)
        }
        Value::Number(number) if number.is_finite() => Json::from(*number),
        Value::Sequence(_) => Json::Array(parts),
        Value::Record(record) => Json::Object(
            record.keys().names.iter().map(|name| name.to_string()).zip(parts).collect(),
        ),
        other => Json::from(other.printed(context)?),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_steps_end_where_their_sum_is_written() {
        let written = |text: &str| text.parse::<WrittenTime>().unwrap();
        for (step, sum) in [("1f", "3000f"), ("0.5f", "1500f"), ("100ms", "300s")] {
            for fps in [23.976, 29.97, 60.0] {
                assert_eq!(multiple(written(step), 3000, fps), Some(written(sum).at(fps)));
            }
        }
    }
}
