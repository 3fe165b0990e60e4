//! Reads CSV as spreadsheets write it: data, recordings and input events all come through here.

use crate::diagnostic::{Diagnostic, Fallible, counted, listed};

pub struct Table<'a> {
    /// Trimmed, and each different from the others.
    pub columns: Vec<String>,
    name: &'a str,
    text: &'a str,
    reader: csv::Reader<&'a [u8]>,
    record: csv::StringRecord,
}

pub struct Row<'a> {
    table: &'a Table<'a>,
}

impl<'a> Table<'a> {
    /// The separator is the comma, semicolon or tab that the header has most of.
    pub fn new(text: &'a str, name: &'a str) -> Fallible<Table<'a>> {
        let unquoted = text.split('"').step_by(2).flat_map(str::bytes);
        let header: Vec<u8> = unquoted
            .skip_while(u8::is_ascii_whitespace)
            .take_while(|byte| !b"\r\n".contains(byte))
            .collect();
        let count = |separator: &u8| header.iter().filter(|byte| *byte == separator).count();
        let separator = [b'\t', b';', b','].into_iter().max_by_key(count).unwrap_or(b',');
        let reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut table =
            Table { columns: Vec::new(), name, text, reader, record: csv::StringRecord::new() };
        if !table.advance()? {
            return Err(Diagnostic::error(format!("`{name}` is empty"))
                .help("its first line must name the columns"));
        }
        let mut seen = std::collections::HashSet::new();
        for (index, column) in table.record.iter().map(str::trim).enumerate() {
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
        let (row, columns) = (Row { table: self }, self.columns.len());
        let (cells, has_extra) = (
            self.record.len(),
            self.record.iter().skip(columns).any(|cell| !cell.trim().is_empty()),
        );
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
            if self.record.iter().any(|cell| !cell.trim().is_empty()) {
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
        self.table.record.get(column).unwrap_or_default()
    }

    pub fn number(&self, column: usize) -> Fallible<f64> {
        let (name, cell) = (&self.table.columns[column], self.cell(column));
        numeric(cell)
            .ok_or_else(|| self.error(&format!("`{name}` must be a number, not \"{cell}\"")))
    }

    pub fn error(&self, problem: &str) -> Diagnostic {
        let Table { text, name, .. } = self.table;
        let start = text.len()
            - text
                .get(self.table.start()..)
                .unwrap_or_default()
                .trim_start_matches(['\r', '\n'])
                .len();
        let line = text[..start].replace("\r\n", "\n").matches(['\n', '\r']).count() + 1;
        Diagnostic::error(format!("`{name}`, line {line}: {problem}"))
    }
}

/// A finite number in plain or scientific notation. `NaN` and `inf` are words.
pub fn numeric(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// `text` as one CSV cell.
pub fn quoted(text: &str) -> String {
    if text.contains([',', '"', '\n', '\r']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text.to_owned()
    }
}
