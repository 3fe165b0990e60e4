//! Reads CSV as spreadsheets write it: data, recordings and input events all come through here.

mod amounts;
mod dates;
mod header;
mod hints;
mod lines;
mod lints;
mod marks;
mod names;
mod numbers;
mod outline;
mod survey;
#[cfg(test)]
mod tests;

pub use amounts::is_missing;
pub use dates::DateColumn;
pub use hints::Hints;
pub use lints::Lints;
pub use numbers::{Decimal, numeric};

use std::borrow::Cow;
use std::cell::Cell;

use crate::base::diagnostic::{Diagnostic, Fallible, counted, listed};
use crate::base::memory::Meter;
use crate::base::{limits, number, suggestions};
use header::{Doubt, Header};
use lines::{Line, Lines};
use marks::{Certainty, Mark};
use survey::Survey;

const PLAIN_NUMBERS: &str =
    "save the file with a point before decimals, and nothing between thousands";
/// About what a reader of the table keeps of each cell.
const CELL_BYTES: usize = 32;

/// A column's name as a script writes it before a `:`.
fn key(name: &str) -> String {
    let is_name = name.starts_with(char::is_alphabetic)
        && name.chars().all(|it| it.is_alphanumeric() || it == '_');
    if is_name { name.to_owned() } else { format!("{name:?}") }
}

/// `table` is its file's name.
pub fn no_such_column(table: &str, unknown: &str, columns: &[String]) -> Diagnostic {
    let names = || columns.iter().map(String::as_str);
    let error = Diagnostic::error(format!("`{table}` has no column `{unknown}`"))
        .help(format!("it has {}", listed(names().take(20), "and")));
    suggestions::suggest(error, unknown, names())
}

pub struct Table<'a> {
    /// Trimmed, and each different from the others.
    pub columns: Vec<String>,
    name: &'a str,
    text: &'a str,
    /// Of the file, before `text`.
    lines_above: usize,
    separator: u8,
    header: Header,
    survey: Survey,
    /// For each column, whether the script has given it a type, and whether it may have amounts.
    is_typed: Vec<bool>,
    has_amounts: Vec<bool>,
    lines: Lines<'a>,
    line: Line,
    /// Where a line starts, and its number.
    counted: Cell<(usize, usize)>,
    meter: Meter,
}

pub struct Row<'a> {
    table: &'a Table<'a>,
}

impl<'a> Table<'a> {
    pub fn new(text: &'a str, name: &'a str) -> Fallible<Table<'a>> {
        Table::with_hints(text, name, &Hints::default())
    }

    pub fn with_hints(text: &'a str, name: &'a str, hints: &Hints) -> Fallible<Table<'a>> {
        let (lines_above, text) = match hints.header {
            Some(number) => (
                number - 1,
                lines::from_number(text, number).ok_or_else(|| {
                    Diagnostic::error(format!(
                        "`header` is {number}, but `{name}` has nothing on that line"
                    ))
                    .help("it is the number of the line that names the columns, from 1")
                })?,
            ),
            None => (0, text),
        };
        let (separator, width) = lines::separator_and_width(text);
        let lines = || Lines::new(text, separator);
        let header = match hints.header {
            Some(_) => lines().next().map(|line| Header { line, doubt: None }),
            None => header::find(lines(), width),
        };
        let header = header.ok_or_else(|| {
            Diagnostic::error(format!("`{name}` is empty"))
                .help("its first line must name the columns")
        })?;
        let start = header.line.start;
        let width = lines::evenness(lines().skip_while(|line| line.start < start))
            .map_or(1, |(_, width)| width);
        let columns = names::distinct(&header.line, header.line.width().max(width));
        if let Some((unknown, _)) = hints.typed.iter().find(|(column, _)| !columns.contains(column))
        {
            return Err(no_such_column(name, unknown, &columns));
        }
        let hint = |column: &String| hints.typed.iter().find(|it| it.0 == *column).map(|it| it.1);
        let is_typed = Vec::from_iter(columns.iter().map(|column| hint(column).is_some()));
        let has_amounts =
            Vec::from_iter(columns.iter().map(|it| hint(it).unwrap_or(hints.has_unknown_types)));
        let mut survey = Survey::new(text, separator, &header.line, &has_amounts);
        if survey.rows * columns.len() as u64 > limits::TABLE_CELLS {
            let [rows, width, limit] =
                [survey.rows, columns.len() as u64, limits::TABLE_CELLS].map(number::grouped);
            return Err(Diagnostic::error(format!(
                "`{name}` has {rows} rows of {width} columns, which is over the limit of {limit} cells"
            )));
        }
        if let Some(decimal) = hints.decimal {
            survey.marks.fill(Mark { decimal, certainty: Certainty::Given, is_shown: true });
        }
        let line = Line::default();
        let mut table = Table {
            columns,
            name,
            text,
            separator,
            lines_above,
            header,
            survey,
            is_typed,
            has_amounts,
            lines: lines(),
            line,
            counted: Cell::new((0, lines_above + 1)),
            meter: Meter::default(),
        };
        while table.advance()? && table.line.start < start {}
        Ok(table)
    }

    /// The index of each of these columns, which must each be there once.
    pub fn find<const N: usize>(&self, wanted: [&str; N]) -> Fallible<[usize; N]> {
        let header = &self.header.line;
        let mut found = [0; N];
        for (index, name) in found.iter_mut().zip(wanted) {
            let mut named =
                (0..self.columns.len()).filter(|&at| header.cell(at).eq_ignore_ascii_case(name));
            *index = named.next().ok_or_else(|| {
                Diagnostic::error(format!("`{}` has no column `{name}`", self.name))
                    .help(format!("its first line must name {}", listed(wanted, "and")))
            })?;
            if named.any(|other| header.cell(other) == header.cell(*index)) {
                let message = format!("`{}` has two columns named `{name}`", self.name);
                return Err(Diagnostic::error(message).help("rename the one that is not meant"));
            }
        }
        Ok(found)
    }

    /// For columns that one program wrote, so that any of them shows the decimal mark of all.
    pub fn share_decimal_mark(&mut self, columns: &[usize]) {
        marks::share(&mut self.survey.marks, columns);
    }

    /// Skips blank lines, the header where it comes again, and a footer.
    pub fn next_row(&mut self) -> Fallible<Option<Row<'_>>> {
        loop {
            if !self.advance()? || self.line.start >= self.survey.end {
                return Ok(None);
            }
            if !(self.survey.has_numbers && self.line.repeats(&self.header.line)) {
                break;
            }
        }
        self.meter.take(self.columns.len() * CELL_BYTES)?;
        let row = Row { table: self };
        if self.line.width() <= self.columns.len() {
            return Ok(Some(row));
        }
        let error = row.error(&format!(
            "it has {}, but line {} names {}",
            counted(self.line.width(), "cell"),
            self.line_at(self.header.line.start),
            counted(self.columns.len(), "column")
        ));
        let separator = match self.separator {
            b',' => "comma",
            b';' => "semicolon",
            _ => "tab",
        };
        let quote = format!("put quotes around a cell that has a {separator} in it");
        Err(error.help(match self.header.doubt {
            Some(Doubt::Rival(start)) => {
                let rival = self.line_at(start);
                format!("if line {rival} is the header, delete the lines above it; else {quote}")
            }
            _ => quote,
        }))
    }

    fn advance(&mut self) -> Fallible<bool> {
        let has_read = self.lines.read(&mut self.line);
        if has_read && self.lines.has_open_quote(&self.line) {
            return Err(Row { table: self }.error("a quote is never closed"));
        }
        Ok(has_read)
    }

    fn line_at(&self, start: usize) -> usize {
        self.lines_above + lines::number_at(self.text, start)
    }

    fn placed(&self, start: usize, problem: &str) -> String {
        self.on_line(self.line_at(start), problem)
    }

    fn on_line(&self, number: usize, problem: &str) -> String {
        format!("`{}`, line {number}: {problem}", self.name)
    }
}

impl Row<'_> {
    /// Empty where the row is short.
    pub fn cell(&self, column: usize) -> &str {
        self.table.line.cell(column)
    }

    /// `None` if the cell is no number. [`Lints`] warns where the decimal mark is a guess.
    pub fn optional_number(&self, column: usize) -> Fallible<Option<f64>> {
        let cell = &*self.without_unit(column);
        let mark = self.table.survey.marks[column];
        // With nothing to say otherwise, `1.234` is what it is in a script.
        if mark.certainty == Certainty::Unknown
            && (mark.decimal == Decimal::Comma || cell.contains(','))
        {
            self.check_one_reading(column)?;
        }
        Ok(match mark.decimal {
            Decimal::Point => Decimal::Point.read(cell),
            Decimal::Comma if mark.certainty == Certainty::Given => Decimal::Comma.read(cell),
            Decimal::Comma => Decimal::Comma.read(cell).or_else(|| Decimal::Point.read(cell)),
        })
    }

    /// Likewise in a column that may have amounts, where `12%` is 0.12.
    pub fn amount(&self, column: usize) -> Fallible<Option<f64>> {
        let number = self.optional_number(column)?;
        // Dividing would leave 1.1% a little beside 0.011.
        let hundredth = |number: f64| numeric(&format!("{number}e-2"));
        Ok(if amounts::is_percentage(self.cell(column)) {
            number.and_then(hundredth)
        } else {
            number
        })
    }

    /// It counts on from the row before.
    pub fn line_number(&self) -> usize {
        let Table { text, line, counted, .. } = self.table;
        let (start, number) = counted.get();
        counted
            .set((line.start, number + lines::number_at(&text[start..], line.start - start) - 1));
        counted.get().1
    }

    fn without_unit(&self, column: usize) -> Cow<'_, str> {
        let cell = self.cell(column);
        if self.table.has_amounts[column] { amounts::numeral(cell) } else { cell.into() }
    }

    /// A guess at the decimal mark is an error here, unless it reads `1.234` as a script does.
    pub fn number(&self, column: usize) -> Fallible<f64> {
        let mark = self.table.survey.marks[column];
        let is_as_in_a_script = mark.decimal == Decimal::Point && !self.cell(column).contains(',');
        if mark.certainty == Certainty::Guessed && !is_as_in_a_script {
            self.check_one_reading(column)?;
        }
        let name = &self.table.columns[column];
        let cell = self.cell(column);
        self.optional_number(column)?
            .ok_or_else(|| self.error(&format!("`{name}` must be a number, not \"{cell}\"")))
    }

    pub fn error(&self, problem: &str) -> Diagnostic {
        Diagnostic::error(self.placed(problem))
    }

    /// With a decimal point and with a decimal comma, if those differ.
    fn two_readings(&self, column: usize) -> Option<(f64, f64)> {
        let cell = &*self.without_unit(column);
        Decimal::Point.read(cell).zip(Decimal::Comma.read(cell)).filter(|(a, b)| a != b)
    }

    fn check_one_reading(&self, column: usize) -> Fallible<()> {
        let Some((a, b)) = self.two_readings(column) else { return Ok(()) };
        let cell = self.cell(column);
        Err(self.error(&format!("\"{cell}\" could be {a} or {b}")).help(PLAIN_NUMBERS))
    }

    fn placed(&self, problem: &str) -> String {
        self.table.on_line(self.line_number(), problem)
    }
}

/// `text` as one CSV cell.
pub fn quoted(text: &str) -> String {
    if text.contains([',', '"', '\n', '\r']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text.to_owned()
    }
}
