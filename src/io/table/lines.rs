//! Splits a file into lines of cells, and finds the separator that does so.

use super::numbers::{Decimal, is_year};

/// How many lines are looked at to tell the separator and the width.
const GLANCE: usize = 50;

/// A line that is not blank. Quotes may make it several lines of the file.
#[derive(Clone, Default)]
pub struct Line {
    pub cells: csv::StringRecord,
    /// In bytes.
    pub start: usize,
    pub follows_blank: bool,
}

impl Line {
    /// Trimmed, and empty where the line is short.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default().trim()
    }

    /// Up to the last cell that is not empty.
    pub fn width(&self) -> usize {
        self.cells.len() - self.cells.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
    }

    pub fn is_comment(&self) -> bool {
        self.cell(0).starts_with("# ")
    }

    /// Files that were joined have a byte order mark before each header.
    pub fn repeats(&self, header: &Line) -> bool {
        self.cell(0).trim_matches(['\u{feff}', '"']) == header.cell(0)
            && self.width() == header.width()
            && (1..self.width()).all(|column| self.cell(column) == header.cell(column))
    }
}

pub struct Lines<'a> {
    text: &'a str,
    separator: char,
    reader: csv::Reader<&'a [u8]>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str, separator: u8) -> Lines<'a> {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true);
        Lines { text, separator: separator.into(), reader: builder.from_reader(text.as_bytes()) }
    }

    /// Reads into the room that `line` has. False at the end.
    pub fn read(&mut self, line: &mut Line) -> bool {
        const ENDS: [char; 2] = ['\r', '\n'];
        line.follows_blank = false;
        // With text in memory and any number of cells allowed, the reader has no errors.
        while self.reader.read_record(&mut line.cells).unwrap_or(false) {
            let at = line.cells.position().map_or(0, |position| position.byte() as usize);
            let rest = self.text.get(at..).unwrap_or_default().trim_start_matches(ENDS);
            line.start = self.text.len() - rest.len();
            let before = &self.text[..line.start];
            let ends = &before[before.trim_end_matches(ENDS).len()..];
            line.follows_blank |= ends.len() > 1 && ends != "\r\n";
            if line.cells.iter().any(opens_late) {
                line.cells = self.with_late_quotes_read(line);
            }
            // A table that was copied from a chat or a README may still have its fence.
            let is_fence = line.cells.len() == 1 && line.cells[0].starts_with("```");
            if !is_fence && line.width() > 0 {
                return true;
            }
            line.follows_blank = true;
        }
        false
    }

    /// In `a, "b, c"` the reader takes the quotes for text, since a space comes first.
    fn with_late_quotes_read(&self, line: &Line) -> csv::StringRecord {
        let written = self.text.get(line.start..self.reader.position().byte() as usize);
        if !written.is_some_and(|written| written.split(self.separator).any(opens_late)) {
            return line.cells.clone();
        }
        let mut cells = csv::StringRecord::new();
        let pieces: Vec<&str> = line.cells.iter().collect();
        let mut rest = &pieces[..];
        while let [first, ..] = rest {
            let mut quotes = 0;
            let closes = |piece: &&str| {
                quotes += piece.matches('"').count();
                quotes % 2 == 0
            };
            let last = opens_late(first).then(|| rest.iter().position(closes)).flatten();
            let joined = rest[..=last.unwrap_or(0)].join(&self.separator.to_string());
            let inside = joined.trim().strip_prefix('"').and_then(|it| it.strip_suffix('"'));
            match inside.zip(last).filter(|(it, _)| !it.replace("\"\"", "").contains('"')) {
                Some((inside, last)) => {
                    cells.push_field(&inside.replace("\"\"", "\""));
                    rest = &rest[last + 1..];
                }
                None => {
                    cells.push_field(first);
                    rest = &rest[1..];
                }
            }
        }
        cells
    }

    /// Whether `line`, which was just read, has swallowed later lines for want of a closing quote.
    pub fn has_open_quote(&self, line: &Line) -> bool {
        self.ends_in_open_quote(line) || self.runs_into_next_quote(line)
    }

    /// The reader then drops the quote that opens a later cell, so the cell is not as it is written.
    fn runs_into_next_quote(&self, line: &Line) -> bool {
        let has_lines = |text: &str| text.contains('\n') || text.contains('\r');
        let written = self.text.get(line.start..self.reader.position().byte() as usize);
        written.filter(|_| has_lines(line.cells.as_slice())).is_some_and(|written| {
            let mut long_cells = line.cells.iter().filter(|cell| has_lines(cell));
            let after_all = long_cells.try_fold(written, |rest, cell| {
                Some(rest.split_once(&cell.trim().replace('"', "\"\""))?.1)
            });
            after_all.is_none() && written.matches('"').count() % 2 == 1
        })
    }

    fn ends_in_open_quote(&self, line: &Line) -> bool {
        let written = &self.text[line.start..];
        let last_cell = line.cells.iter().next_back().unwrap_or_default();
        self.reader.position().byte() as usize >= self.text.len()
            && written.matches('"').count() % 2 == 1
            && written.ends_with(&format!("\"{}", last_cell.replace('"', "\"\"")))
            && !last_cell.is_empty()
    }
}

impl Iterator for Lines<'_> {
    type Item = Line;

    fn next(&mut self) -> Option<Line> {
        let mut line = Line::default();
        self.read(&mut line).then_some(line)
    }
}

fn opens_late(cell: &str) -> bool {
    cell.starts_with(' ') && cell.trim_start().starts_with('"')
}

/// The number, from 1, of the line that starts at this byte.
pub fn number_at(text: &str, start: usize) -> usize {
    let before = &text[..start];
    before.matches(['\n', '\r']).count() - before.matches("\r\n").count() + 1
}

/// The text from that line on, unless the line is blank or not there.
pub fn from_number(text: &str, number: usize) -> Option<&str> {
    let rest = (1..number).try_fold(text, |rest, _| {
        let end = &rest[rest.find(['\r', '\n'])?..];
        Some(end.strip_prefix("\r\n").unwrap_or(&end[1..]))
    })?;
    let line = rest.split(['\r', '\n']).next()?;
    line.contains(|letter: char| !letter.is_whitespace() && !",;".contains(letter)).then_some(rest)
}

/// How many of the first lines split alike, and into how many columns. `None` if they do not split.
pub fn evenness(lines: impl Iterator<Item = Line>) -> Option<(usize, usize)> {
    let sizes: Vec<_> = lines.take(GLANCE).map(|line| (line.cells.len(), line.width())).collect();
    let with_length = |length: usize| sizes.iter().filter(move |size| size.0 == length);
    let lengths = sizes.iter().map(|size| size.0).filter(|length| *length > 1);
    let length = lengths.max_by_key(|length| with_length(*length).count())?;
    let count = with_length(length).count();
    // One cell with a comma in it does not make a table of a single column a wider one.
    let width = with_length(length).map(|size| size.1).max()?;
    (count >= 2 || sizes.len() == 1).then_some((count, width))
}

/// The separator that splits the most lines evenly, and into how many columns. In a tie the comma
/// loses, since it may be in the numbers.
pub fn separator_and_width(text: &str) -> (u8, usize) {
    let split_by = |separator: u8| {
        let lines = || Lines::new(text, separator);
        let (count, width) =
            evenness(lines().filter(|line| !line.is_comment())).or_else(|| evenness(lines()))?;
        Some((count, separator, width))
    };
    let best = [b',', b';', b'\t'].into_iter().filter_map(split_by).max_by_key(|split| split.0);
    match best.map_or((b',', 1), |(_, separator, width)| (separator, width)) {
        (b',', ..=2) if is_one_column_with_decimal_commas(text) => (b';', 1),
        layout => layout,
    }
}

/// A spreadsheet that separates with semicolons has none to write for a single column.
fn is_one_column_with_decimal_commas(text: &str) -> bool {
    let mut lines = Lines::new(text, b',').take(GLANCE);
    let has_name = lines.next().is_some_and(|first| first.cells.len() == 1);
    let rest: Vec<Line> = lines.collect();
    let is_number = |line: &Line| {
        Decimal::Comma.read(&line.cells.iter().collect::<Vec<_>>().join(",")).is_some()
    };
    has_name
        && rest.iter().all(is_number)
        && rest.iter().any(|line| line.width() == 2)
        && !rest[0].cells.iter().all(is_year)
}
