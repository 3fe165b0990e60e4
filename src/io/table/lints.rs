//! Notices rows and cells that read without error, yet are probably not data.

use super::amounts;
use super::header::Doubt;
use super::marks::Certainty;
use super::numbers::{Decimal, is_near_miss};
use super::{PLAIN_NUMBERS, Row, Table};
use crate::base::diagnostic::Diagnostic;
use crate::base::number::shortest;

/// A word among numbers is named for this many columns.
const MOST_STRAYS: usize = 20;
const IF_NO_DATA: &str = "if it is no data, take it out of the file";

#[derive(Default)]
pub struct Lints {
    columns: Vec<Column>,
    /// About the first row that adds up those above it.
    total: Option<String>,
    /// About the first decimal comma in a file where commas also separate.
    comma: Option<String>,
    /// About the first number whose decimal mark is a guess.
    guess: Option<Diagnostic>,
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
    /// Its Strings that are amounts, such as `12%`, and those that mark a missing number.
    amounts: usize,
    missing: usize,
    /// About the first Number that has lost something of its cell.
    loss: Option<String>,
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
                    if column.loss.is_none() && !row.table.is_typed[index] {
                        column.loss = loss(text, *number).map(|it| row.placed(&it));
                    }
                    let mark = row.table.survey.marks[index];
                    if self.guess.is_none() {
                        self.guess = row.doubt_about_number(index);
                    }
                    let has_decimal_comma = mark.decimal == Decimal::Comma
                        && mark.certainty != Certainty::Given
                        && text.contains(',');
                    if row.table.separator == b',' && has_decimal_comma {
                        self.comma.get_or_insert_with(|| {
                            row.placed(&format!("\"{text}\" is read as the Number {number}"))
                        });
                    }
                }
                (None, "") => {}
                (None, _) if row.table.is_typed[index] => {}
                (None, text) => {
                    let is_amount =
                        |it: &str| Decimal::Point.read(it).or(Decimal::Comma.read(it)).is_some();
                    let numeral = amounts::numeral(text);
                    column.amounts +=
                        usize::from(!is_near_miss(text) && numeral != text && is_amount(&numeral));
                    column.missing += usize::from(amounts::is_missing(text));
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
        let strays = self.columns.into_iter().zip(&table.columns);
        let strays =
            strays.filter_map(|(column, name)| column.warning(name, table)).take(MOST_STRAYS);
        let comma = self.comma.map(|message| {
            Diagnostic::warning(message).help("if that is right, save the file with decimal points, or with semicolons between cells")
        });

        let repeat = self.repeat.map(|message| Diagnostic::warning(message).help(IF_NO_DATA));
        let of_rows = [
            table.doubt_about_header(),
            repeat,
            total,
            table.doubt_about_footer(),
            self.guess,
            comma,
        ];
        of_rows.into_iter().flatten().chain(strays).collect()
    }
}

impl Column {
    fn warning(self, name: &str, table: &Table) -> Option<Diagnostic> {
        let key = super::key(name);
        let advice = |of: &str| format!("give `load` the argument `types: {{ {key}: {of} }}`");
        if let Some(loss) = self.loss {
            return Some(
                Diagnostic::warning(loss)
                    .help(format!("to keep it as it is written, {}", advice("String"))),
            );
        }
        let (start, text) = self.first_text?;
        let are_marks = self.amounts + self.missing == self.texts && self.texts > 0;
        let (problem, help) = match self.numbers {
            0 if are_marks && self.amounts > 0 => {
                (String::new(), format!("to read numbers there, {}", advice("Number")))
            }
            1.. if are_marks => (
                format!(", among the Numbers of `{name}`"),
                format!("to read it as a Number or as null, {}", advice("Number")),
            ),
            count if count >= (2 * self.texts).max(1) => (
                format!(", among the Numbers of `{name}`"),
                "write a plain number there, or leave the cell empty to get null".into(),
            ),
            _ => return None,
        };
        let problem = format!("\"{text}\" is read as a String{problem}");
        Some(Diagnostic::warning(table.placed(start, &problem)).help(help))
    }
}

/// What a code or a long serial number loses as a Number.
fn loss(cell: &str, number: f64) -> Option<String> {
    let digits = cell.strip_prefix(['-', '+']).unwrap_or(cell);
    let is_whole = digits.len() > 1 && digits.bytes().all(|byte| byte.is_ascii_digit());
    let lost = match digits {
        _ if !is_whole => return None,
        _ if digits.starts_with('0') => "its leading zero",
        _ if digits.len() > 15 && format!("{}", number.abs()) != digits => "its last digits",
        _ => return None,
    };
    Some(format!("\"{cell}\" is read as the Number {}, without {lost}", shortest(number)))
}

impl Row<'_> {
    /// Where its decimal mark is a guess.
    pub fn doubt_about_number(&self, column: usize) -> Option<Diagnostic> {
        let (mark, text) = (self.table.survey.marks[column], self.cell(column));
        let is_guess = mark.certainty == Certainty::Guessed;
        (is_guess || (!mark.is_shown && amounts::is_money(text))).then_some(())?;
        let (a, b) = self.two_readings(column)?;
        let number = self.optional_number(column).ok()??;
        let other = if a == number { b } else { a };
        // Few prices have three decimals.
        (is_guess || number.abs() < other.abs()).then(|| {
            let problem = format!("\"{text}\" is read as {number}, but could be {other}");
            Diagnostic::warning(self.placed(&problem)).help(PLAIN_NUMBERS)
        })
    }
}

impl Table<'_> {
    pub fn doubt_about_footer(&self) -> Option<Diagnostic> {
        let problem = "this looks like a note under the table, and is read as data";
        Some(
            Diagnostic::warning(self.placed(self.survey.possible_footer?, problem))
                .help(IF_NO_DATA),
        )
    }

    pub fn doubt_about_header(&self) -> Option<Diagnostic> {
        let header = self.header.line.start;
        let (start, problem, help) = match self.header.doubt? {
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
                    self.line_at(header)
                ),
                "keep one table in the file, with one line of names at its top",
            ),
        };
        Some(Diagnostic::warning(self.placed(start, &problem)).help(help))
    }
}
