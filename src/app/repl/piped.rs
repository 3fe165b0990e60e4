//! Entries from a pipe or a file.

use std::io::{BufRead, Read};

use super::{Opening, Shell, is_unfinished};
use crate::base::diagnostic::{Diagnostic, Failure, Fallible, Severity};
use crate::base::limits;
use crate::io::text;
use crate::syntax;

/// Gives whether no entry failed.
pub(super) fn converse(mut shell: Shell, opening: Opening) -> Result<bool, Failure> {
    shell.open(opening)?;
    let mut input = std::io::stdin().lock();
    let mut entry = PartialEntry::default();
    while !shell.is_done {
        let line = read_line(&mut input, limits::SOURCE_BYTES.saturating_sub(entry.text.len()))?;
        let outcome = match line.map(|line| text::decode(&line, "the input")) {
            Some(Ok(line)) => {
                if !entry.is_completed_by(&line) {
                    continue;
                }
                shell.enter(&std::mem::take(&mut entry).text)
            }
            Some(Err(error)) => Err(error.into()),
            None => {
                shell.is_done = true;
                shell.enter(&entry.text)
            }
        };
        match outcome {
            Err(failure) if failure.severity() != Severity::Error => return Err(failure),
            outcome => shell.report(outcome),
        }
    }
    Ok(!shell.has_failed)
}

/// Without its line break. `room` is how many bytes the entry may still grow by.
fn read_line(input: impl BufRead, room: usize) -> Fallible<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let length = Read::take(input, room as u64 + 1)
        .read_until(b'\n', &mut line)
        .map_err(|error| Diagnostic::error(format!("cannot read the input: {error}")))?;
    if length > room {
        let megabytes = limits::SOURCE_BYTES >> 20;
        return Err(Diagnostic::error(format!("an entry is over the limit of {megabytes} MB")));
    }
    line.pop_if(|last| *last == b'\n');
    Ok((length > 0).then_some(line))
}

/// It remembers what is open, so that a long table is not read again for each of its lines.
#[derive(Default)]
struct PartialEntry {
    text: String,
    /// So many bytes have no mistake, and end between two tokens with `depth` brackets open.
    settled: usize,
    depth: isize,
    is_in_comment_or_raw_string: bool,
}

impl PartialEntry {
    /// Adds the line.
    fn is_completed_by(&mut self, line: &str) -> bool {
        self.text.extend([line, "\n"]);
        if self.is_in_comment_or_raw_string && !line.contains('`') && !line.contains("*/") {
            return false;
        }
        let rest = &self.text[self.settled..];
        // A comment or a raw string that is still open swallows this bracket.
        let mut tokens = syntax::tokens(&format!("{rest})"));
        let is_swallowed = tokens.pop_if(|last| last.start as usize == rest.len()).is_none();
        let opened: isize = tokens.iter().map(|token| token.kind.nesting()).sum();
        let depth = self.depth + opened;
        let goes_on = if self.settled > 0 && depth > 0 {
            is_unfinished(&("(".repeat(1 + opened.min(0).unsigned_abs()) + rest))
        } else {
            is_unfinished(&self.text)
        };
        self.is_in_comment_or_raw_string = is_swallowed;
        if depth > 0 && !is_swallowed {
            (self.settled, self.depth) = (self.text.len(), depth);
        }
        !goes_on
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_ends_where_the_whole_text_says() {
        let lines = [
            "f([",
            "(1, 2),",
            "]",
            ")",
            "`",
            "/* (",
            "*/",
            "1 +",
            "'open",
            "\"{x}\" // )",
            ":vars (",
        ];
        for number in 0..lines.len().pow(4) {
            let mut entry = PartialEntry::default();
            for place in 0..4 {
                let line = lines[number / lines.len().pow(place) % lines.len()];
                let is_complete = entry.is_completed_by(line);
                assert_eq!(is_complete, !is_unfinished(&entry.text), "{}", entry.text);
                if is_complete {
                    break;
                }
            }
        }
    }

    #[test]
    fn a_line_must_fit_the_room_that_is_left() {
        let read = |bytes: &[u8]| read_line(bytes, 3).map_err(|error| error.message.clone());
        assert_eq!(read(b"ab\ncd"), Ok(Some(b"ab".to_vec())));
        assert_eq!(read(b""), Ok(None));
        assert_eq!(read(b"abcd"), Err("an entry is over the limit of 32 MB".into()));
    }
}
