//! How the REPL shows a value. A terminal gets records as a table, and nothing that would flood it.

use std::rc::Rc;

use super::Interpreter;
use crate::base::diagnostic::Fallible;
use crate::base::number::grouped;
use crate::base::source::Span;
use crate::value::{Store, Value};

const MOST_ROWS: usize = 20;
const MOST_LINES: usize = 6;
const WIDEST_CELL: usize = 32;

impl Interpreter {
    /// `span` is the statement that gave `value`.
    pub(super) fn echo(&mut self, value: Value, span: Span) -> Fallible<()> {
        let text = match self.settings.terminal_width {
            Some(width) => self.for_terminal(&value, width)?,
            None => value.printed(self)?,
        };
        self.program.last_value = Some((value, span));
        self.messages.print(&(text + "\n"))
    }

    fn for_terminal(&mut self, value: &Value, width: usize) -> Fallible<String> {
        let record = |item: &Value| match item {
            Value::Record(record) if record.len() > 0 => Some(record.clone()),
            _ => None,
        };
        let (rows, count) = match value {
            Value::Record(only) if only.len() > 0 => (self.fields_of(only)?, only.len()),
            Value::Sequence(items)
                if items.len() > 0
                    && let Some(records) =
                        items.values(self)?.iter().map(record).collect::<Option<Vec<_>>>() =>
            {
                (self.rows_of(&records)?, records.len())
            }
            _ => return Ok(cut_off(&value.printed(self)?, width)),
        };
        let mut lines = aligned(&rows, width);
        if count > MOST_ROWS {
            lines.push(format!("… {} rows in all; `println(_)` shows them", grouped(count as u64)));
        }
        Ok(lines.join("\n"))
    }

    fn printed_field(&mut self, record: &Store, name: &str) -> Fallible<String> {
        let text = record.field(name, self)?.map(|value| value.printed(self)).transpose()?;
        Ok(text.unwrap_or_default())
    }

    fn fields_of(&mut self, record: &Store) -> Fallible<Vec<Vec<String>>> {
        let keys = record.keys();
        let row = |name: &Rc<str>| Ok(vec![name.to_string(), self.printed_field(record, name)?]);
        keys.names.iter().take(MOST_ROWS).map(row).collect()
    }

    /// With a header, and a rule under that.
    fn rows_of(&mut self, records: &[Rc<Store>]) -> Fallible<Vec<Vec<String>>> {
        let records = &records[..records.len().min(MOST_ROWS)];
        let mut names: Vec<String> = Vec::new();
        for name in records.iter().flat_map(|record| record.keys().names.clone()).take(1000) {
            if !names.iter().any(|known| *known == *name) {
                names.push(name.to_string());
            }
        }
        let mut rows = vec![names.clone(), Vec::new()];
        for record in records {
            let cells = names
                .iter()
                .map(|name| Ok(shortened(&self.printed_field(record, name)?, WIDEST_CELL)));
            rows.push(cells.collect::<Fallible<_>>()?);
        }
        Ok(rows)
    }
}

/// An empty row is a rule. A column of numbers is set to the right.
fn aligned(rows: &[Vec<String>], width: usize) -> Vec<String> {
    let has_header = rows.get(1).is_some_and(Vec::is_empty);
    let column = |index: usize| {
        let cells = || rows.iter().filter_map(move |row| row.get(index));
        let is_number =
            |cell: &String| cell.parse::<f64>().is_ok() || ["", "null"].contains(&&**cell);
        let widest =
            cells().map(|cell| shortened(cell, width).chars().count()).max().unwrap_or_default();
        (widest, has_header && cells().skip(1).all(is_number))
    };
    let columns: Vec<(usize, bool)> = (0..rows.first().map_or(0, Vec::len)).map(column).collect();
    let line = |row: &Vec<String>| {
        let cell = |(index, &(widest, is_numeric)): (usize, &(usize, bool))| match row
            .get(index)
            .map(|cell| shortened(cell, width))
        {
            None => "─".repeat(widest),
            Some(cell) if is_numeric => format!("{cell:>widest$}"),
            Some(cell) => format!("{cell:<widest$}"),
        };
        let cells: Vec<String> = columns.iter().enumerate().map(cell).collect();
        shortened(cells.join("  ").trim_end(), width)
    };
    rows.iter().map(line).collect()
}

/// On one line, and with nothing in it that a terminal would obey.
fn shortened(text: &str, most: usize) -> String {
    let mut letters = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let start: String = letters.by_ref().take(most.saturating_sub(1)).collect();
    match (letters.next(), letters.next()) {
        (Some(_), Some(_)) => start + "…",
        (last, _) => start.chars().chain(last).collect(),
    }
}

fn cut_off(text: &str, width: usize) -> String {
    let lines = text.split_inclusive('\n').take(MOST_ROWS);
    let start: String = lines.flat_map(str::chars).take(MOST_LINES * width).collect();
    if start.len() == text.len() {
        return start;
    }
    let length = grouped(text.chars().count() as u64);
    format!("{}…\n… {length} characters in all; `println(_)` shows them", start.trim_end())
}
