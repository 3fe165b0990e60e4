//! `load`: tables, JSON, subtitles and text, as values.

use std::rc::Rc;

use serde_json::Value as Json;

use super::{Builtin, Call, function};
use crate::base::date::Date;
use crate::base::diagnostic::{Diagnostic, Fallible, listed};
use crate::base::limits;
use crate::base::memory::{self, Meter};
use crate::base::parts::part;
use crate::base::source::with_plain_line_ends;
use crate::catalog::BaseType;
use crate::catalog::signature::{Returns, parameter};
use crate::interpreter::Interpreter;
use crate::interpreter::cells::CellType;
use crate::io::subtitles::{self, Subtitle};
use crate::io::table::{DateColumn, Decimal, Hints, Lints, Table, is_missing};
use crate::io::text;
use crate::value::{Context, Keys, Store, Value, check_item_count};

const TYPES: usize = 1;
const DECIMAL: usize = 2;
const ENCODING: usize = 3;
const HEADER: usize = 4;

#[rustfmt::skip]
pub const BUILTINS: &[Builtin] = &[
    function("load",
        &[
            parameter("file", BaseType::String), parameter("types", BaseType::Record).nullable().naming_types(),
            parameter("decimal", BaseType::String).nullable(), parameter("encoding", BaseType::String).nullable(),
            parameter("header", BaseType::Number).nullable(),
        ],
        Returns::Any,
        "Reads a `.csv` or `.tsv` file as one record for each row, `.srt` or `.vtt` as `{ start, end, text }` records, `.json` as it is, and `.txt` as a String. Numeric cells are Numbers, and empty ones null, unless `types` says otherwise.",
        "for (row in load(\"rainfall.csv\", types: { month: String })) println(row.month)",
        |this, call| {
            let load = part!(data, load as fn(&mut Interpreter, &Call) -> Fallible<Value>);
            load(this, call).map_err(|error| call.placed(0, error))
        }),
];

#[derive(PartialEq)]
enum Kind {
    Table,
    Json,
    Subtitles,
    Text,
}

fn load(this: &mut Interpreter, call: &Call) -> Fallible<Value> {
    let name = call.text(0)?;
    let kind = match &*name.rsplit_once('.').map(|(_, it)| it.to_lowercase()).unwrap_or_default() {
        "csv" | "tsv" => Kind::Table,
        "json" => Kind::Json,
        "srt" | "vtt" => Kind::Subtitles,
        "txt" => Kind::Text,
        _ => {
            let error = Diagnostic::error(format!(
                "cannot load `{name}`: `load` reads `.csv`, `.tsv`, `.json`, `.srt`, `.vtt` and `.txt` files"
            ));
            return Err(
                error.help("`Image`, `Svg`, `Sound`, `Video` and `Code` read their own, by `src`")
            );
        }
    };
    let mut for_tables = [TYPES, DECIMAL, HEADER].into_iter().filter(|_| kind != Kind::Table);
    if let Some(index) = for_tables.find(|index| !call.value(*index).is_null()) {
        return Err(call.error(index, "is only for a `.csv` or `.tsv` file"));
    }
    let folder = this.program.sources.borrow().get(call.span().file).folder.clone();
    let file = this.program.files.read(&folder, name, limits::DATA_FILE_BYTES)?;
    this.spend(file.bytes.len() / 8)?;
    let text = match call.value(ENCODING) {
        Value::String(label) => text::decode_as(&file.bytes, name, label).map_err(|it| call.placed(ENCODING, it))?,
        _ => text::decode(&file.bytes, name).map_err(|error| {
            error.help("if it is in Windows-1252, as older programs save it, give `load` the argument `encoding: \"windows-1252\"`; or save it again as UTF-8")
        })?,
    };
    let (value, lints) = match kind {
        Kind::Table => rows(this, call, &text)?,
        Kind::Subtitles => subtitles(&text, name)?,
        Kind::Json => {
            memory::check(parsed_size(&text))?;
            return from_json(
                serde_json::from_str(&text).map_err(|it| not_json(&text, name, &it))?,
            );
        }
        Kind::Text => return Value::checked_text(with_plain_line_ends(&text)),
    };
    lints.into_iter().for_each(|lint| this.warn(call.placed(0, lint)));
    Ok(value)
}

fn subtitles(text: &str, name: &str) -> Fallible<(Value, Vec<Diagnostic>)> {
    let (subtitles, lints) = subtitles::read(text, name)?;
    check_item_count(subtitles.len())?;
    let keys: Rc<Keys> = Rc::new(["start", "end", "text"].into_iter().map(Rc::from).collect());
    let record = |Subtitle { times, text }| {
        let fields = vec![Value::Time(times.start), Value::Time(times.end), Value::text(text)];
        Value::Record(Store::record(keys.clone(), fields))
    };
    Ok((Value::sequence(subtitles.into_iter().map(record).collect()), lints))
}

/// Roughly the bytes that the parser needs for the items of `json`. It cannot be stopped on the way.
fn parsed_size(json: &str) -> u64 {
    const ITEM: u64 = 100;
    // Each sequence and record starts with room for several items.
    const CONTAINER: u64 = 3 * ITEM;
    let mut size = 0;
    let mut is_in_string = false;
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => _ = bytes.next(),
            b',' if !is_in_string => size += ITEM,
            b'[' | b'{' if !is_in_string => size += CONTAINER,
            _ => {}
        }
    }
    size
}

/// With advice for what people and other programs write, and JSON does not allow.
fn not_json(text: &str, name: &str, error: &serde_json::Error) -> Diagnostic {
    if text.trim().is_empty() {
        return Diagnostic::error(format!("`{name}` is empty"));
    }
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let found = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let has = |starts: &[&str]| starts.iter().any(|start| found.starts_with(start));
    let first_value = serde_json::Deserializer::from_str(text).into_iter::<Json>().next();
    let help = match found {
        _ if has(&["```"]) => Some("take out the lines with ``` around it"),
        _ if has(&["//", "/*", "#"]) => Some("JSON has no comments"),
        _ if has(&["NaN", "Infinity"]) => Some("JSON has no `NaN` or `Infinity`; write `null`"),
        _ if has(&["'"]) => Some("JSON's strings and names go in double quotes"),
        _ if has(&["{", "["]) && first_value.is_some_and(|first| first.is_ok()) => {
            Some("a file holds one value; put `[ ]` around several, and commas between them")
        }
        _ => None,
    };
    Diagnostic::error(format!("`{name}` is not valid JSON: {error}"))
        .maybe_help(help.map(String::from))
}

struct TypedColumn {
    name: String,
    of: CellType,
    /// How its dates are written.
    pattern: Option<String>,
}

fn column_types(this: &mut Interpreter, call: &Call) -> Fallible<Vec<TypedColumn>> {
    let Value::Record(types) = call.value(TYPES) else { return Ok(Vec::new()) };
    let (keys, values) = (types.keys(), types.values(this)?);
    let typed = |(column, value): (&Rc<str>, Value)| {
        let name = value.printed(this)?;
        if Date::is_pattern(&name) {
            return Ok(TypedColumn {
                name: column.to_string(),
                of: CellType::Date,
                pattern: Some(name),
            });
        }
        let found = CellType::NAMED.iter().find(|(known, _)| *known == name).ok_or_else(|| {
            let names = CellType::NAMED.map(|(name, _)| name);
            let error = Diagnostic::error(format!("`{name}` is no type for the column `{column}`"));
            call.placed(TYPES, error.help(format!("a column may be {}", listed(names, "or"))))
        })?;
        Ok(TypedColumn { name: column.to_string(), of: found.1, pattern: None })
    };
    keys.names.iter().zip(values).map(typed).collect()
}

fn hints(call: &Call, types: &[TypedColumn]) -> Fallible<Hints> {
    let decimal = match call.value(DECIMAL) {
        Value::Null => None,
        Value::String(mark) if &**mark == "." => Some(Decimal::Point),
        Value::String(mark) if &**mark == "," => Some(Decimal::Comma),
        _ => return Err(call.error(DECIMAL, "must be \".\" or \",\"")),
    };
    let header = call.value(HEADER).number();
    if header.is_some_and(|line| line < 1.0 || line.fract() != 0.0) {
        return Err(call.error(HEADER, "must be the number of a line, from 1"));
    }
    let typed =
        types.iter().map(|column| (column.name.clone(), column.of == CellType::Number)).collect();
    Ok(Hints { decimal, header: header.map(|line| line as usize), typed, has_unknown_types: false })
}

/// Also gives warnings about what may not be data.
fn rows(this: &mut Interpreter, call: &Call, text: &str) -> Fallible<(Value, Vec<Diagnostic>)> {
    let types = column_types(this, call)?;
    let mut table = Table::with_hints(text, call.text(0)?, &hints(call, &types)?)?;
    let keys: Rc<Keys> =
        Rc::new(table.columns.iter().map(|column| Rc::from(column.as_str())).collect());
    let typed = table.columns.iter().map(|column| types.iter().find(|it| it.name == *column));
    let patterns = typed.clone().map(|column| column.and_then(|it| it.pattern.clone()));
    let mut dates = Vec::from_iter(patterns.map(DateColumn::new));
    let types = Vec::from_iter(typed.map(|column| column.map(|it| it.of)));
    let fps = this.frame_rate.get();
    let mut rows = Vec::new();
    let mut lints = Lints::default();
    let mut meter = Meter::default();
    while let Some(row) = table.next_row()? {
        // A short line is filled up with nulls, so the file's size does not bound this.
        meter.take(size_of::<Store>() + types.len() * size_of::<Value>())?;
        let numbers = types.iter().enumerate().map(|(column, of)| match of {
            None => row.optional_number(column),
            Some(CellType::Number) => row.amount(column),
            Some(_) => Ok(None),
        });
        let numbers = numbers.collect::<Fallible<Vec<_>>>()?;
        lints.note(&row, &numbers);
        let cell = |(column, number): (usize, Option<f64>)| match (types[column], row.cell(column))
        {
            (_, "") => Ok(Value::Null),
            (None, text) => Ok(number.map_or_else(|| Value::text(text), Value::Number)),
            (Some(of), text) if of != CellType::String && is_missing(text) => Ok(Value::Null),
            (Some(CellType::Date), _) => {
                dates[column].read(&row, rows.len(), column).map(Value::Date)
            }
            (Some(of), text) => of.read(text, number, fps).ok_or_else(|| {
                row.error(&format!(
                    "`{}` must be {}, not \"{text}\"",
                    keys.names[column],
                    of.described()
                ))
            }),
        };
        let cells = numbers.into_iter().enumerate().map(cell).collect::<Fallible<_>>()?;
        rows.push(Store::record(keys.clone(), cells));
        check_item_count(rows.len())?;
    }
    let mut warnings = lints.warnings(&table);
    for (column, mut dates) in dates.into_iter().enumerate() {
        warnings.extend(dates.warning.take());
        for (row, date) in dates.corrections()? {
            rows[row].put_slot(column, Value::Date(date));
        }
    }
    Ok((Value::sequence(rows.into_iter().map(Value::Record).collect()), warnings))
}

fn from_json(json: Json) -> Fallible<Value> {
    Ok(match json {
        Json::Null => Value::Null,
        Json::Bool(boolean) => Value::Boolean(boolean),
        Json::Number(number) => number.as_f64().map_or(Value::Null, Value::Number),
        Json::String(text) => Value::checked_text(text)?,
        Json::Array(items) => {
            check_item_count(items.len())?;
            Value::sequence(items.into_iter().map(from_json).collect::<Fallible<_>>()?)
        }
        Json::Object(fields) => {
            let keys = fields.keys().map(|key| Rc::from(key.as_str())).collect();
            Value::Record(Store::record(
                Rc::new(keys),
                fields.into_iter().map(|(_, value)| from_json(value)).collect::<Fallible<_>>()?,
            ))
        }
    })
}

#[cfg(test)]
mod tests {
    use super::parsed_size;

    #[test]
    fn the_size_of_json_counts_items_and_not_what_strings_hold() {
        assert_eq!(parsed_size("[1, 2, {}]"), 800);
        assert_eq!(parsed_size(r#"["a, \"[b,", "\\", 3]"#), 500);
    }
}
