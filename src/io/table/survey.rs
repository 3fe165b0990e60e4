//! What must be known of all the rows before the first one is read.

use super::lines::{Line, Lines};
use super::marks::{self, Mark, Tally};

pub struct Survey {
    /// One for each column.
    pub marks: Vec<Mark>,
    pub has_numbers: bool,
    /// The byte at which the rows end: the start of a footer, if there is one.
    pub end: usize,
    /// The start of last lines that may be a footer or data.
    pub possible_footer: Option<usize>,
}

/// The last lines so far, if they follow a blank one and fill only their first cell.
struct Tail {
    start: usize,
    is_labelled: bool,
}

impl Survey {
    pub fn new(text: &str, separator: u8, header: &Line, width: usize) -> Survey {
        let mut tallies = vec![Tally::default(); width];
        let mut tail: Option<Tail> = None;
        let mut has_rows = false;
        let mut has_rows_of_one_cell = false;
        let mut lines = Lines::new(text, separator);
        let mut line = Line::default();
        while lines.read(&mut line) {
            if line.start <= header.start || line.repeats(header) {
                continue;
            }
            for (tally, cell) in tallies.iter_mut().zip(&line.cells) {
                tally.note(cell.trim(), line.start);
            }
            let first = line.cell(0);
            let is_one_cell = width > 1 && line.width() == 1;
            let may_be_note = is_one_cell && has_rows && first.contains(' ');
            if may_be_note && (line.follows_blank || line.is_comment() || tail.is_some()) {
                let tail = tail.get_or_insert(Tail { start: line.start, is_labelled: true });
                tail.is_labelled &= line.is_comment() || first.contains(": ");
            } else {
                has_rows_of_one_cell |= tail.take().is_some() || is_one_cell;
                has_rows = true;
            }
        }
        // In two columns, one cell is a row with a value missing.
        let is_footer = |tail: &Tail| tail.is_labelled && width > 2 && !has_rows_of_one_cell;
        Survey {
            marks: marks::decide(&tallies, separator),
            has_numbers: width > 1 && tallies.iter().any(|tally| tally.numbers > 0),
            end: tail.as_ref().filter(|tail| is_footer(tail)).map_or(text.len(), |tail| tail.start),
            possible_footer: tail.filter(|tail| !is_footer(tail)).map(|tail| tail.start),
        }
    }
}
