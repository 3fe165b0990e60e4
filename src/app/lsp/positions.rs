//! Between byte offsets and the protocol's lines and columns.

use std::ops::Range;
use std::sync::Arc;

use serde_json::{Value, json};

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
    pub fn agreed(offered: &Value) -> Encoding {
        let named = |name: &Value| {
            [Encoding::Utf8, Encoding::Utf16, Encoding::Utf32]
                .into_iter()
                .find(|it| name == it.name())
        };
        offered.as_array().into_iter().flatten().find_map(named).unwrap_or_default()
    }

    pub fn name(self) -> &'static str {
        match self {
            Encoding::Utf8 => "utf-8",
            Encoding::Utf16 => "utf-16",
            Encoding::Utf32 => "utf-32",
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

    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let offset = self.source.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        (line, self.width(&self.source.text[self.starts[line]..offset]))
    }

    pub fn range(&self, bytes: Range<usize>) -> Value {
        let [start, end] = [bytes.start, bytes.end].map(|offset| {
            let (line, column) = self.line_and_column(offset);
            json!({ "line": line, "character": column })
        });
        json!({ "start": start, "end": end })
    }

    /// Past the end of a line is its end, and inside a character is its start.
    pub fn offset(&self, position: &Value) -> usize {
        let [line, mut column] =
            ["line", "character"].map(|key| position[key].as_u64().unwrap_or(0) as usize);
        let Some(&start) = self.starts.get(line) else { return self.source.text.len() };
        let letters = self.source.text[start..].chars().take_while(|letter| *letter != '\n');
        let passed = letters.map_while(|letter| {
            column = column.checked_sub(self.encoding.width(letter))?;
            Some(letter.len_utf8())
        });
        start + passed.sum::<usize>()
    }
}
