//! What kinds of cell a line has, and how they compare with those under it.

use super::lines::Line;
use super::numbers::{Decimal, is_year};

const NO_VALUE: [&str; 10] =
    ["na", "n/a", "#n/a", "nan", "null", "none", "inf", "unknown", "missing", "tbd"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Empty,
    NoValue,
    Word,
    Year,
    Number,
    /// Such as a date, `12%` or `$4`.
    Figure,
}

/// A line, with what each of its cells is.
pub struct Outline {
    pub line: Line,
    pub kinds: Vec<Kind>,
    pub filled: usize,
}

/// How a line compares with the rows under it.
pub struct Look {
    /// Words over numbers, and runs of years or dates over other things.
    pub names: usize,
    /// Numbers, and years or dates over more of them.
    pub values: usize,
}

impl Kind {
    pub fn of(cell: &str) -> Kind {
        let cell = cell.trim();
        match cell.chars().find(|letter| letter.is_alphanumeric()) {
            None if cell.is_empty() => Kind::Empty,
            None => Kind::NoValue,
            _ if is_color(cell) => Kind::Figure,
            Some(letter) if !letter.is_numeric() => {
                let is_error = cell.starts_with('#') && cell.ends_with(['!', '?']);
                let is_mark = NO_VALUE.iter().any(|mark| cell.eq_ignore_ascii_case(mark));
                if is_error || is_mark { Kind::NoValue } else { Kind::Word }
            }
            _ if is_year(cell) => Kind::Year,
            _ if Decimal::Point.read(cell).or_else(|| Decimal::Comma.read(cell)).is_some() => {
                Kind::Number
            }
            _ => Kind::Figure,
        }
    }
}

fn is_color(cell: &str) -> bool {
    let digits = cell.strip_prefix('#').filter(|it| [3, 6, 8].contains(&it.len()));
    digits.is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

impl Outline {
    pub fn new(line: Line) -> Outline {
        let kinds: Vec<Kind> = line.cells.iter().take(line.width()).map(Kind::of).collect();
        let filled = kinds.iter().filter(|kind| **kind != Kind::Empty).count();
        Outline { line, kinds, filled }
    }

    pub fn look(&self, rows: &[Outline]) -> Look {
        let mut look = Look { names: 0, values: 0 };
        let mut dates = Look { names: 0, values: 0 };
        for (column, &kind) in self.kinds.iter().enumerate() {
            let under = rows.iter().filter_map(|row| row.kinds.get(column).copied());
            let under = under.filter(|kind| !matches!(kind, Kind::Empty | Kind::NoValue));
            let is_usual = |kind: Kind| {
                2 * under.clone().filter(|other| *other == kind).count() > under.clone().count()
            };
            let is_over_figures = under.clone().next().is_some_and(|next| next != Kind::Word)
                && !is_usual(Kind::Word);
            match kind {
                Kind::Word => look.names += usize::from(is_over_figures),
                Kind::Number => look.values += 1,
                Kind::Year | Kind::Figure if is_usual(kind) => dates.values += 1,
                Kind::Year | Kind::Figure => dates.names += usize::from(is_over_figures),
                Kind::Empty | Kind::NoValue => {}
            }
        }
        if dates.names > dates.values.max(1) {
            look.names += dates.names;
        } else {
            look.values += dates.values;
        }
        look
    }

    /// As a data frame's header does, over its index.
    pub fn starts_empty(&self) -> bool {
        self.kinds[0] == Kind::Empty
    }

    /// A title, or a name and its value. With a number for its value, it could be data.
    pub fn is_plain_note(&self) -> bool {
        let kinds = self.kinds.iter().skip_while(|kind| **kind == Kind::Empty);
        self.filled <= 2
            && match kinds.collect::<Vec<_>>()[..] {
                [value] | [Kind::Word, value] => *value != Kind::Number,
                _ => false,
            }
    }

    /// Such as `Source:,a survey`, or a comment.
    pub fn is_labelled(&self) -> bool {
        let has_colon = |column: usize| self.line.cell(column).ends_with(':');
        self.line.is_comment() || (self.filled == 2 && has_colon(0) && !has_colon(1))
    }

    /// Whether it may be one phrase with commas in it.
    pub fn is_prose(&self) -> bool {
        let mut later = self.line.cells.iter().take(self.kinds.len()).skip(1);
        self.filled > 1 && later.all(|cell| cell.starts_with(' '))
    }

    /// Such as `age,10,20,30`: after the first cell, whole numbers that rise evenly.
    pub fn counts_its_columns(&self) -> bool {
        let numbers: Vec<i64> = (1..self.kinds.len())
            .filter_map(|column| self.line.cell(column).parse::<i32>().ok().map(i64::from))
            .collect();
        let steps: Vec<i64> = numbers.windows(2).map(|pair| pair[1] - pair[0]).collect();
        matches!(self.kinds[0], Kind::Empty | Kind::Word)
            && match steps[..] {
                [] => self.starts_empty(),
                [step] => step == 1,
                [step, ..] => step > 0 && steps.iter().all(|other| *other == step),
            }
    }
}
