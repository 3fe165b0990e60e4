//! Notices rows and cells that read without error, yet are probably not data.

use super::header::Doubt;
use super::marks::Certainty;
use super::numbers::{Decimal, is_near_miss};
use super::{PLAIN_NUMBERS, Row, Table};
use crate::base::diagnostic::Diagnostic;

/// A word among numbers is named for this many columns.
const MOST_STRAYS: usize = 20;

#[derive(Default)]
pub struct Lints {
    columns: Vec<Column>,
    /// About the first row that adds up those above it.
    total: Option<String>,
    /// About the first decimal comma in a file where commas also separate.
    comma: Option<String>,
    /// About the first number whose decimal mark is a guess.
    guess: Option<String>,
    /// About the first row that is the same as the header.
    repeat: Option<String>,
}

#[derive(Clone, Default)]
struct Column {
    numbers: usize,
    /// Not those that are nearly numbers.
    texts: usize,
    sum: f64,
    /// With where its line starts.
    first_text: Option<(usize, String)>,
}

impl Lints {
    /// `numbers` has each cell of `row` that is one.
    pub fn note(&mut self, row: &Row, numbers: &[Option<f64>]) {
        self.columns.resize(numbers.len(), Column::default());
        let is_sum = |(column, number): (&Column, &Option<f64>)| {
            column.numbers > 1
                && number.is_some_and(|number| (number - column.sum).abs() < 1e-6 * number.abs())
        };
        let is_total = self.total.is_none()
            && self.columns.iter().zip(numbers).any(is_sum)
            && ["total", "sum"].iter().any(|word| row.cell(0).to_lowercase().contains(word));
        if is_total {
            self.total =
                Some(row.placed("this row is the total of those above it, and is read as data"));
        }
        if self.repeat.is_none() && row.table.line.repeats(&row.table.header.line) {
            self.repeat = Some(row.placed("this row is the header again, and is read as data"));
        }
        for (index, (column, number)) in self.columns.iter_mut().zip(numbers).enumerate() {
            match (number, row.cell(index)) {
                (Some(number), text) => {
                    column.numbers += 1;
                    column.sum += number;
                    let mark = row.table.survey.marks[index];
                    if mark.certainty == Certainty::Guessed
                        && self.guess.is_none()
                        && let Some((a, b)) = row.two_readings(index)
                    {
                        let other = if a == *number { b } else { a };
                        self.guess = Some(row.placed(&format!(
                            "\"{text}\" is read as {number}, but could be {other}"
                        )));
                    }
                    let has_decimal_comma = mark.decimal == Decimal::Comma && text.contains(',');
                    if row.table.separator == b',' && has_decimal_comma {
                        self.comma.get_or_insert_with(|| {
                            row.placed(&format!("\"{text}\" is read as the Number {number}"))
                        });
                    }
                }
                (None, "") => {}
                (None, text) => {
                    column.texts += usize::from(!is_near_miss(text));
                    column.first_text.get_or_insert_with(|| (row.table.line.start, text.into()));
                }
            }
        }
    }

    pub fn warnings(self, table: &Table) -> Vec<Diagnostic> {
        let total = self.total.map(|message| {
            Diagnostic::warning(message).help("take it out of the file; `.sum()` gives a total")
        });
        let strays = (self.columns.into_iter().zip(&table.columns))
            .filter(|(column, _)| column.numbers >= (2 * column.texts).max(1))
            .filter_map(|(column, name)| Some((column.first_text?, name)));
        let strays = strays.take(MOST_STRAYS).map(|((start, text), name)| {
            let problem = format!("\"{text}\" is read as a String, among the Numbers of `{name}`");
            Diagnostic::warning(table.placed(start, &problem))
                .help("write a plain number there, or leave the cell empty to get null")
        });
        let comma = self.comma.map(|message| {
            Diagnostic::warning(message).help("if that is right, save the file with decimal points, or with semicolons between cells")
        });
        let guess = self.guess.map(|message| Diagnostic::warning(message).help(PLAIN_NUMBERS));
        let footer = table.survey.possible_footer.map(|start| {
            table.placed(start, "this looks like a note under the table, and is read as data")
        });
        let [repeat, footer] = [self.repeat, footer].map(|message| {
            Some(Diagnostic::warning(message?).help("if it is no data, take it out of the file"))
        });
        let of_rows = [about_header(table), repeat, total, footer, guess, comma];
        of_rows.into_iter().flatten().chain(strays).collect()
    }
}

fn about_header(table: &Table) -> Option<Diagnostic> {
    let header = table.header.line.start;
    let (start, problem, help) = match table.header.doubt? {
        Doubt::LeftOut => (
            header,
            "this is read as the header, and what is above it is left out".into(),
            "if that is right, delete the lines above it; else name every column in the first line",
        ),
        Doubt::LikeData => (
            header,
            "this is read as the header, but looks like data".into(),
            "put a line above it that names every column",
        ),
        Doubt::Rival(start) => (
            start,
            format!(
                "this looks like a header, but is read as data under line {}",
                table.line_at(header)
            ),
            "keep one table in the file, with one line of names at its top",
        ),
    };
    Some(Diagnostic::warning(table.placed(start, &problem)).help(help))
}
