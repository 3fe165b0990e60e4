//! Decides, for each column, whether a point or a comma comes before the decimals.

use super::numbers::{Decimal, numeric};

/// What the cells of one column show.
#[derive(Clone, Default)]
pub struct Tally {
    pub numbers: usize,
    texts: usize,
    /// Cells that only a decimal point explains, such as `1.5`.
    points: usize,
    commas: usize,
    /// The mark of the first such cell, and where its line starts.
    first: Option<(usize, Decimal)>,
    /// Cells such as `1.234`.
    open_points: usize,
    /// Cells such as `1,234`.
    open_commas: usize,
    /// Whether it has a cell such as `1.234,5`.
    has_grouping_points: bool,
    /// Whether it has a cell such as `987`, which is how a count looks beside `1.234`.
    has_small_counts: bool,
    /// Whether it has a cell such as `1,2,3`.
    has_lists: bool,
}

#[derive(Clone, Copy)]
pub struct Mark {
    pub decimal: Decimal,
    pub certainty: Certainty,
    /// Whether the column's own cells show it.
    pub is_shown: bool,
}

/// Only matters for a cell that the two marks read differently.
#[derive(Clone, Copy, PartialEq)]
pub enum Certainty {
    /// By the script.
    Given,
    Sure,
    Guessed,
    Unknown,
}

impl Tally {
    /// `start` is where the cell's line starts.
    pub fn note(&mut self, cell: &str, start: usize) {
        let shown = match cell.split_once('.') {
            _ if cell.is_empty() => return,
            // Most cells are settled here, without being taken apart.
            Some((_, decimals)) if decimals.len() != 3 && numeric(cell).is_some() => {
                Some(Decimal::Point)
            }
            None if !cell.contains(',') => {
                if Decimal::Point.read(cell).is_none() {
                    self.texts += 1;
                    return;
                }
                self.has_small_counts |= cell.trim_start_matches('-').len() <= 3;
                None
            }
            _ => match (Decimal::Point.read(cell), Decimal::Comma.read(cell)) {
                (Some(_), None) => Some(Decimal::Point),
                (None, Some(_)) => Some(Decimal::Comma),
                (Some(_), Some(_)) => {
                    self.open_points += usize::from(cell.contains('.'));
                    self.open_commas += usize::from(cell.contains(','));
                    None
                }
                (None, None) => {
                    self.texts += 1;
                    self.has_lists |= cell.split(',').all(|item| item.parse::<u64>().is_ok());
                    return;
                }
            },
        };
        self.numbers += 1;
        self.first = self.first.or(shown.map(|decimal| (start, decimal)));
        self.points += usize::from(shown == Some(Decimal::Point));
        self.commas += usize::from(shown == Some(Decimal::Comma));
        self.has_grouping_points |=
            shown == Some(Decimal::Comma) && cell.contains('.') && cell.contains(',');
    }
}

/// What the columns of numbers show together.
struct Witnesses {
    separator: u8,
    points: usize,
    commas: usize,
    first: Option<Decimal>,
    has_grouping_points: bool,
}

pub fn decide(columns: &[Tally], separator: u8) -> Vec<Mark> {
    let of_numbers =
        || columns.iter().filter(|column| !column.has_lists && column.numbers >= column.texts);
    let first = of_numbers().filter_map(|column| column.first).min_by_key(|(start, _)| *start);
    let file = Witnesses {
        separator,
        points: of_numbers().map(|column| column.points).sum(),
        commas: of_numbers().map(|column| column.commas).sum(),
        first: first.map(|(_, decimal)| decimal),
        has_grouping_points: of_numbers().any(|column| column.has_grouping_points),
    };
    let mark = |column: &Tally| {
        let (decimal, certainty) = match column.first {
            Some((_, decimal)) => by_own_cells(column, decimal, &file),
            None => by_other_columns(column, &file),
        };
        Mark { decimal, certainty, is_shown: column.first.is_some() }
    };
    columns.iter().map(mark).collect()
}

/// Where the cells of these columns show one mark and no other, it holds in all of them.
pub fn share(marks: &mut [Mark], columns: &[usize]) {
    let shown = Vec::from_iter(columns.iter().map(|&at| marks[at]).filter(|mark| mark.is_shown));
    if let Some(&first) = shown.first()
        && shown.iter().all(|it| it.decimal == first.decimal && it.certainty != Certainty::Unknown)
    {
        columns.iter().for_each(|&at| marks[at] = Mark { certainty: Certainty::Sure, ..first });
    }
}

fn by_own_cells(column: &Tally, first: Decimal, file: &Witnesses) -> (Decimal, Certainty) {
    let is_in_point_file = file.separator == b',' && file.first == Some(Decimal::Point);
    let decides_others =
        column.open_points > 0 || (column.open_commas > 0 && file.separator != b';');
    let may_be_slip = column.commas == 1 && decides_others && !column.has_grouping_points;
    match first {
        // Here `1,2` is a list, and stays a String.
        _ if column.has_lists || is_in_point_file => (Decimal::Point, Certainty::Sure),
        _ if column.points > 0 && column.commas > 0 => (first, Certainty::Unknown),
        Decimal::Comma if may_be_slip => (first, Certainty::Guessed),
        _ => (first, Certainty::Sure),
    }
}

/// For a column in which `1.234` or `1,234` is all there is to go by.
fn by_other_columns(column: &Tally, file: &Witnesses) -> (Decimal, Certainty) {
    use Certainty::{Guessed, Sure, Unknown};
    use Decimal::{Comma, Point};
    match (file.separator, file.points > 0, file.commas) {
        (b',', true, _) | (b',', _, 0) => (Point, Sure),
        // Where semicolons separate, a point often groups thousands.
        (b';', false, 0) if column.open_commas == 0 => (Point, Guessed),
        (_, false, 0) | (_, true, 1..) => (Point, Unknown),
        (b';', true, 0) if column.open_commas > 0 => (Point, Guessed),
        (_, true, 0) => (Point, Sure),
        // The other columns have decimal commas, and no decimal points.
        _ if file.has_grouping_points => (Comma, Sure),
        (b',', _, 1) if column.open_commas > 0 => (Point, Guessed),
        (b'\t', _, 1) if column.open_points == 0 => (Comma, Guessed),
        _ if column.open_points == 0 => (Comma, Sure),
        // Semicolons separate where the comma is the decimal mark.
        (b';', _, 2..) => (Comma, if column.has_small_counts { Sure } else { Guessed }),
        (b';', ..) | (_, _, 2..) => (Point, Guessed),
        _ if column.open_commas > 0 => (Point, Unknown),
        _ => (Point, Sure),
    }
}
