//! What must be known of all the rows before the first one is read.

use super::amounts;
use super::lines::{Line, Lines};
use super::marks::{self, Mark, Tally};

pub struct Survey {
    /// One for each column.
    pub marks: Vec<Mark>,
    pub has_numbers: bool,
    /// With a footer's lines.
    pub rows: u64,
    /// The byte at which the rows end: the start of a footer, if there is one.
    pub end: usize,
    /// The start of last lines that may be a footer or data.
    pub possible_footer: Option<usize>,
}

/// The last lines so far, if they follow a blank one and fill only their first cell.
struct Tail {
    start: usize,
    is_labelled: bool,
    /// One line such as `Dune: Part Two` may be a row, unless its label says otherwise.
    is_clear: bool,
}

const FOOTER_LABELS: [&str; 3] = ["source", "note", "updated"];

impl Survey {
    pub fn new(text: &str, separator: u8, header: &Line, has_amounts: &[bool]) -> Survey {
        let width = has_amounts.len();
        let mut tallies = vec![Tally::default(); width];
        let mut tail: Option<Tail> = None;
        let mut rows = 0;
        let mut has_rows = false;
        let mut are_rows_spaced = false;
        let mut has_rows_of_one_cell = false;
        let mut lines = Lines::new(text, separator);
        let mut line = Line::default();
        while lines.read(&mut line) {
            if line.start <= header.start || line.repeats(header) {
                continue;
            }
            rows += 1;
            for ((tally, cell), has_amounts) in tallies.iter_mut().zip(&line.cells).zip(has_amounts)
            {
                match cell.trim() {
                    cell if !has_amounts => tally.note(cell, line.start),
                    cell if !amounts::is_missing(cell) => {
                        tally.note(&amounts::numeral(cell), line.start)
                    }
                    _ => {}
                }
            }
            let first = line.cell(0);
            let is_one_cell = width > 1 && line.width() == 1;
            let may_be_note = is_one_cell && has_rows && first.contains(' ');
            let is_apart = line.follows_blank && !are_rows_spaced;
            let has_footers_label = may_be_note
                && first.split_once(':').is_some_and(|(label, _)| {
                    FOOTER_LABELS.iter().any(|it| label.to_lowercase().contains(it))
                });
            let is_clear = tail.is_some() || has_footers_label;
            if may_be_note && (is_apart || line.is_comment() || is_clear) {
                let tail =
                    tail.get_or_insert(Tail { start: line.start, is_labelled: true, is_clear });
                tail.is_clear |= is_clear;
                tail.is_labelled &= line.is_comment() || first.contains(": ");
            } else {
                has_rows_of_one_cell |= tail.take().is_some() || is_one_cell;
                are_rows_spaced = line.follows_blank && (are_rows_spaced || !has_rows);
                has_rows = true;
            }
        }
        // In two columns, one cell is a row with a value missing.
        let is_footer =
            |tail: &Tail| tail.is_labelled && tail.is_clear && width > 2 && !has_rows_of_one_cell;
        Survey {
            marks: marks::decide(&tallies, separator),
            has_numbers: width > 1 && tallies.iter().any(|tally| tally.numbers > 0),
            rows,
            end: tail.as_ref().filter(|tail| is_footer(tail)).map_or(text.len(), |tail| tail.start),
            possible_footer: tail.filter(|tail| !is_footer(tail)).map(|tail| tail.start),
        }
    }
}
