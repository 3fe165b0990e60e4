//! `load`: CSV and JSON as records and sequences.

use std::rc::Rc;

use serde_json::Value as Json;

use super::{Builtin, Call, function};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::limits;
use crate::catalog::BaseType;
use crate::catalog::signature::{Returns, parameter};
use crate::interpreter::Interpreter;
use crate::io::table::{Lints, Table};
use crate::io::text;
use crate::value::{Context, Keys, Store, Value, check_item_count};

#[rustfmt::skip]
pub const BUILTINS: &[Builtin] = &[
    function("load", &[parameter("file", BaseType::String)], Returns::Any,
        "Reads a `.csv` or `.tsv` file as one record for each row, or a `.json` file as it is. Numeric cells are Numbers, and empty ones null.",
        "for (row in load(\"rainfall.csv\")) println(row.month)",
        |this, call| load(this, call).map_err(|error| call.placed(0, error))),
];

fn load(this: &mut Interpreter, call: &Call) -> Fallible<Value> {
    let name = call.text(0)?;
    let extension =
        name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default();
    if !["csv", "tsv", "json"].contains(&extension.as_str()) {
        return Err(Diagnostic::error(format!(
            "cannot load `{name}`: `load` reads `.csv`, `.tsv` and `.json` files"
        )));
    }
    let folder = this.program.sources.borrow().get(call.span().file).folder.clone();
    let file = this.program.files.read(&folder, name, limits::DATA_FILE_BYTES)?;
    this.spend(file.bytes.len() / 8)?;
    let text = text::decode(&file.bytes, name)?;
    if extension != "json" {
        let (rows, lints) = rows(&text, name)?;
        lints.into_iter().for_each(|lint| this.warn(call.placed(0, lint)));
        return Ok(rows);
    }
    from_json(serde_json::from_str(&text).map_err(|error| not_json(&text, name, &error))?)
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

/// Also gives warnings about what may not be data.
fn rows(text: &str, name: &str) -> Fallible<(Value, Vec<Diagnostic>)> {
    let mut table = Table::new(text, name)?;
    let keys: Rc<Keys> =
        Rc::new(table.columns.iter().map(|column| Rc::from(column.as_str())).collect());
    let mut rows = Vec::new();
    let mut lints = Lints::default();
    while let Some(row) = table.next_row()? {
        let numbers = (0..keys.names.len()).map(|column| row.optional_number(column));
        let numbers = numbers.collect::<Fallible<Vec<_>>>()?;
        lints.note(&row, &numbers);
        let cell = |(column, number)| match (number, row.cell(column)) {
            (Some(number), _) => Value::Number(number),
            (None, "") => Value::Null,
            (None, text) => Value::text(text),
        };
        let cells = numbers.into_iter().enumerate().map(cell).collect();
        rows.push(Value::Record(Store::record(keys.clone(), cells)));
        check_item_count(rows.len())?;
    }
    Ok((Value::sequence(rows), lints.warnings(&table)))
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
