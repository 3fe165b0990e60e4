//! Between byte offsets and the protocol's lines and columns.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use gen_lsp_types::{self as lsp, Position, PositionEncodingKind};

use crate::base::source::Source;

/// What a column counts.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl Encoding {
    /// The first that the editor offers. Every editor knows UTF-16.
    pub fn agreed(offered: &[PositionEncodingKind]) -> Encoding {
        let named = |kind: &PositionEncodingKind| {
            [Encoding::Utf8, Encoding::Utf16, Encoding::Utf32]
                .into_iter()
                .find(|it| *kind == it.kind())
        };
        offered.iter().find_map(named).unwrap_or_default()
    }

    pub fn kind(self) -> PositionEncodingKind {
        match self {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
            Encoding::Utf32 => PositionEncodingKind::UTF32,
        }
    }

    fn width(self, letter: char) -> usize {
        match self {
            Encoding::Utf8 => letter.len_utf8(),
            Encoding::Utf16 => letter.len_utf16(),
            Encoding::Utf32 => 1,
        }
    }
}

pub struct Lines {
    source: Arc<Source>,
    starts: Vec<usize>,
    encoding: Encoding,
    /// The last offset that was asked for, and its column, so that a long line is measured only once.
    last: Cell<(usize, usize)>,
}

impl Lines {
    pub fn new(source: Arc<Source>, encoding: Encoding) -> Lines {
        let starts = [0]
            .into_iter()
            .chain(source.text.match_indices('\n').map(|(end, _)| end + 1))
            .collect();
        Lines { source, starts, encoding, last: Cell::default() }
    }

    pub fn width(&self, text: &str) -> usize {
        if text.is_ascii() {
            text.len()
        } else {
            text.chars().map(|letter| self.encoding.width(letter)).sum()
        }
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.source.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        let (start, (last, last_column)) = (self.starts[line], self.last.get());
        let (from, passed) =
            if (start..=offset).contains(&last) { (last, last_column) } else { (start, 0) };
        let column = passed + self.width(&self.source.text[from..offset]);
        self.last.set((offset, column));
        Position { line: line as u32, character: column as u32 }
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp::Range {
        lsp::Range { start: self.position(bytes.start), end: self.position(bytes.end) }
    }

    /// Past the end of a line is its end, and inside a character is its start.
    pub fn offset(&self, position: Position) -> usize {
        let mut column = position.character as usize;
        let Some(&start) = self.starts.get(position.line as usize) else {
            return self.source.text.len();
        };
        let letters = self.source.text[start..].chars().take_while(|letter| *letter != '\n');
        let passed = letters.map_while(|letter| {
            column = column.checked_sub(self.encoding.width(letter))?;
            Some(letter.len_utf8())
        });
        start + passed.sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_does_not_depend_on_the_one_before() {
        let lines = Lines::new(Arc::new(Source::new("", "", "é😀a\nbc")), Encoding::Utf16);
        let places = [(0, 0, 0), (2, 0, 1), (6, 0, 3), (7, 0, 4), (8, 1, 0), (10, 1, 2)];
        for (before, ..) in places {
            for (offset, line, character) in places {
                lines.position(before);
                assert_eq!(lines.position(offset), Position { line, character });
            }
        }
    }
}
