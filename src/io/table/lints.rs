//! Notices rows and cells that read without error, yet are probably not data.

use super::Row;
use crate::base::diagnostic::Diagnostic;

#[derive(Default)]
pub struct Lints {
    columns: Vec<Column>,
    /// About the first row that adds up those above it.
    total: Option<String>,
    /// About the first decimal comma in a file where commas also separate.
    comma: Option<String>,
}

#[derive(Clone, Default)]
struct Column {
    numbers: usize,
    texts: usize,
    sum: f64,
    first_text: Option<String>,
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
        for (index, (column, number)) in self.columns.iter_mut().zip(numbers).enumerate() {
            match (number, row.cell(index)) {
                (Some(number), text) => {
                    column.numbers += 1;
                    column.sum += number;
                    if row.table.has_two_uses_for_commas && text.contains(',') {
                        self.comma.get_or_insert_with(|| {
                            row.placed(&format!("\"{text}\" is read as the Number {number}"))
                        });
                    }
                }
                (None, "") => {}
                (None, text) => {
                    column.texts += 1;
                    column.first_text.get_or_insert_with(|| {
                        let name = &row.table.columns[index];
                        row.placed(&format!(
                            "\"{text}\" is read as a String, among the Numbers of `{name}`"
                        ))
                    });
                }
            }
        }
    }

    pub fn warnings(self) -> Vec<Diagnostic> {
        let total = self.total.map(|message| {
            Diagnostic::warning(message).help("take it out of the file; `.sum()` gives a total")
        });
        let strays = self.columns.into_iter().filter(|column| column.numbers >= 2 * column.texts);
        let strays = strays.filter_map(|column| column.first_text).map(|message| {
            Diagnostic::warning(message)
                .help("write a plain number there, or leave the cell empty to get null")
        });
        let comma = self.comma.map(|message| {
            Diagnostic::warning(message).help("if that is right, save the file with decimal points, or with semicolons between cells")
        });
        total.into_iter().chain(comma).chain(strays).collect()
    }
}
