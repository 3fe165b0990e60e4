//! Reads CSV as spreadsheets write it: data, recordings and input events all come through here.

mod lints;
mod numbers;

pub use lints::Lints;
pub use numbers::numeric;

use crate::base::diagnostic::{Diagnostic, Fallible, counted, listed};
use numbers::Decimal;

/// How many rows are looked at to tell how a file is laid out.
const GLANCE: usize = 50;

pub struct Table<'a> {
    /// Trimmed, and each different from the others.
    pub columns: Vec<String>,
    name: &'a str,
    text: &'a str,
    reader: csv::Reader<&'a [u8]>,
    record: csv::StringRecord,
    /// `None` if nothing in the file tells.
    decimal: Option<Decimal>,
    has_two_uses_for_commas: bool,
}

pub struct Row<'a> {
    table: &'a Table<'a>,
}

impl<'a> Table<'a> {
    pub fn new(text: &'a str, name: &'a str) -> Fallible<Table<'a>> {
        let (separator, width) = layout(text);
        let cells = reader(text, separator).into_records().flatten();
        let proven = cells.filter_map(|row| row.iter().find_map(Decimal::shown_by)).next();
        let mut table = Table {
            columns: Vec::new(),
            name,
            text,
            reader: reader(text, separator),
            record: csv::StringRecord::new(),
            decimal: proven.or((separator == b',').then_some(Decimal::Point)),
            has_two_uses_for_commas: separator == b',' && matches!(proven, Some(Decimal::Comma)),
        };
        // A title above the header fills only the first cell.
        while table.record.is_empty() || (width > 1 && filled_width(&table.record) == 1) {
            if !table.advance()? {
                return Err(Diagnostic::error(format!("`{name}` is empty"))
                    .help("its first line must name the columns"));
            }
        }
        let named = table.record.iter().take(filled_width(&table.record).max(width));
        let mut seen = std::collections::HashSet::new();
        for (index, column) in named.map(str::trim).enumerate() {
            // Data frames write their index, and spreadsheets their spare columns, with no name.
            let column =
                if column.is_empty() { format!("column{}", index + 1) } else { column.to_owned() };
            if !seen.insert(column.clone()) {
                return Err(Diagnostic::error(format!(
                    "`{name}` has two columns named `{column}`"
                )));
            }
            table.columns.push(column);
        }
        Ok(table)
    }

    /// The index of each of these columns, which must all be there.
    pub fn find<const N: usize>(&self, wanted: [&str; N]) -> Fallible<[usize; N]> {
        let found = wanted.map(|wanted| {
            self.columns.iter().position(|column| column.eq_ignore_ascii_case(wanted))
        });
        match wanted.iter().zip(found).find(|(_, index)| index.is_none()) {
            None => Ok(found.map(Option::unwrap_or_default)),
            Some((missing, _)) => {
                Err(Diagnostic::error(format!("`{}` has no column `{missing}`", self.name))
                    .help(format!("its first line must name {}", listed(wanted, "and"))))
            }
        }
    }

    /// Skips rows that are blank.
    pub fn next_row(&mut self) -> Fallible<Option<Row<'_>>> {
        if !self.advance()? {
            return Ok(None);
        }
        let row = Row { table: self };
        let columns = self.columns.len();
        let cells = self.record.len();
        let has_extra = self.record.iter().skip(columns).any(|cell| !cell.trim().is_empty());
        if has_extra {
            let error = row.error(&format!(
                "it has {}, but the first line names {}",
                counted(cells, "cell"),
                counted(columns, "column")
            ));
            return Err(error.help("put quotes around a cell that has a comma in it"));
        }
        Ok(Some(row))
    }

    fn advance(&mut self) -> Fallible<bool> {
        loop {
            let read = self.reader.read_record(&mut self.record);
            if !read.map_err(|error| {
                Diagnostic::error(format!("`{}` is not valid CSV: {error}", self.name))
            })? {
                return Ok(false);
            }
            self.check_quotes()?;
            // A table that was copied from a chat or a README may still have its fence.
            let is_fence = self.record.len() == 1 && self.record[0].starts_with("```");
            if !is_fence && self.record.iter().any(|cell| !cell.trim().is_empty()) {
                return Ok(true);
            }
        }
    }

    /// A quote that never closes would swallow the rest of the file as one cell.
    fn check_quotes(&self) -> Fallible<()> {
        let is_last = self.reader.position().byte() as usize >= self.text.len();
        let written = self.text.get(self.start()..).filter(|_| is_last).unwrap_or_default();
        let last_cell = self.record.iter().next_back().unwrap_or_default();
        if written.matches('"').count() % 2 == 1
            && written.ends_with(&format!("\"{}", last_cell.replace('"', "\"\"")))
            && !last_cell.is_empty()
        {
            return Err(Row { table: self }.error("a quote is never closed"));
        }
        Ok(())
    }

    fn start(&self) -> usize {
        self.record.position().map_or(0, |position| position.byte() as usize)
    }
}

impl Row<'_> {
    /// Empty where the row is short.
    pub fn cell(&self, column: usize) -> &str {
        self.table.record.get(column).unwrap_or_default().trim()
    }

    /// `None` if the cell is no number.
    pub fn optional_number(&self, column: usize) -> Fallible<Option<f64>> {
        let cell = self.cell(column);
        let with_point = || Decimal::Point.read(cell);
        let with_comma = || Decimal::Comma.read(cell);
        match self.table.decimal {
            Some(Decimal::Point) => Ok(with_point()),
            Some(Decimal::Comma) => Ok(with_comma().or_else(with_point)),
            None => match with_point()
                .zip(with_comma())
                .filter(|(a, b)| a != b && cell.contains(','))
            {
                None => Ok(with_point()),
                Some((a, b)) => Err(self.error(&format!("\"{cell}\" could be {a} or {b}")).help(
                    "save the file with a point before decimals, and nothing between thousands",
                )),
            },
        }
    }

    pub fn number(&self, column: usize) -> Fallible<f64> {
        let name = &self.table.columns[column];
        let cell = self.cell(column);
        self.optional_number(column)?
            .ok_or_else(|| self.error(&format!("`{name}` must be a number, not \"{cell}\"")))
    }

    pub fn error(&self, problem: &str) -> Diagnostic {
        Diagnostic::error(self.placed(problem))
    }

    fn placed(&self, problem: &str) -> String {
        let Table { text, name, .. } = self.table;
        let start = text.len()
            - text
                .get(self.table.start()..)
                .unwrap_or_default()
                .trim_start_matches(['\r', '\n'])
                .len();
        let line = text[..start].replace("\r\n", "\n").matches(['\n', '\r']).count() + 1;
        format!("`{name}`, line {line}: {problem}")
    }
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

fn filled_width(row: &csv::StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
}

/// The separator that splits the most rows evenly, and into how many cells. In a tie the comma
/// loses, since it may be in the numbers.
fn layout(text: &str) -> (u8, usize) {
    let evenness = |separator: u8| {
        let rows = reader(text, separator).into_records().flatten().take(GLANCE);
        let rows: Vec<_> = rows
            .map(|row| (row.len(), filled_width(&row)))
            .filter(|(_, filled)| *filled > 0)
            .collect();
        let with_length = |length: usize| rows.iter().filter(move |row| row.0 == length);
        let length = rows
            .iter()
            .map(|row| row.0)
            .filter(|length| *length > 1)
            .max_by_key(|length| with_length(*length).count());
        let count = length.map_or(0, |length| with_length(length).count());
        // One cell with a comma in it does not make a table of a single column a wider one.
        let width = length
            .filter(|_| count >= 2 || rows.len() == 1)
            .and_then(|length| with_length(length).map(|row| row.1).max());
        width.map(|width| (count, separator, width))
    };
    let best =
        [b',', b';', b'\t'].into_iter().filter_map(evenness).max_by_key(|(count, ..)| *count);
    best.map_or((b',', 1), |(_, separator, width)| (separator, width))
}

/// `text` as one CSV cell.
pub fn quoted(text: &str) -> String {
    if text.contains([',', '"', '\n', '\r']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text.to_owned()
    }
}
