//! Script texts, and places in them.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

/// A range of bytes in one source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Span {
        Span { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.end), ..self }
    }

    /// The empty span just after this one.
    pub fn after(self) -> Span {
        Span { start: self.end, ..self }
    }

    pub fn overlaps(self, other: Span) -> bool {
        self.file == other.file && self.start < other.end && other.start < self.end
    }

    /// A cursor at either end counts.
    pub fn touches(self, offset: u32) -> bool {
        (self.start..=self.end).contains(&offset)
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Debug)]
pub struct Source {
    /// As messages show it.
    pub name: String,
    /// Where the paths that it names start from.
    pub folder: PathBuf,
    /// Every line end is `\n`.
    pub text: String,
}

impl Source {
    pub fn new(name: impl Into<String>, folder: impl Into<PathBuf>, text: &str) -> Source {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let text = with_plain_line_ends(text);
        Source { name: name.into(), folder: folder.into(), text }
    }

    /// As `main.anim:12`.
    pub fn name_and_line(&self, offset: u32) -> String {
        format!("{}:{}", self.name, self.line_and_column(offset).0)
    }

    /// The line and the column in characters, both from 1.
    pub fn line_and_column(&self, offset: u32) -> (usize, usize) {
        let before = &self.text[..self.text.floor_char_boundary(offset as usize)];
        let line = before.rsplit('\n').next().unwrap_or_default();
        (before.bytes().filter(|&byte| byte == b'\n').count() + 1, line.chars().count() + 1)
    }
}

/// Every source of one run. Cloning shares the texts.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Arc<Source>>);

impl Sources {
    pub fn add(&mut self, source: Arc<Source>) -> FileId {
        self.0.push(source);
        FileId(self.0.len() as u32 - 1)
    }

    pub fn get(&self, file: FileId) -> &Arc<Source> {
        &self.0[file.0 as usize]
    }

    pub fn has(&self, span: Span) -> bool {
        (span.file.0 as usize) < self.0.len()
    }

    pub fn text(&self, span: Span) -> &str {
        self.get(span.file).text.get(span.range()).unwrap_or_default()
    }

    /// `file:line:column`.
    pub fn location(&self, span: Span) -> String {
        let source = self.get(span.file);
        let (line, column) = source.line_and_column(span.start);
        format!("{}:{line}:{column}", source.name)
    }
}

/// With `\n` for CRLF and for CR.
pub fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
