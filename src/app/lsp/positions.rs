//! Between byte offsets and the protocol's lines and columns.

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
}

impl Lines {
    pub fn new(source: Arc<Source>, encoding: Encoding) -> Lines {
        let starts = [0]
            .into_iter()
            .chain(source.text.match_indices('\n').map(|(end, _)| end + 1))
            .collect();
        Lines { source, starts, encoding }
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
        let column = self.width(&self.source.text[self.starts[line]..offset]);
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
