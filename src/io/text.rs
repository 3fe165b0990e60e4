//! From bytes to text.

use crate::base::diagnostic::{Diagnostic, Fallible};

/// UTF-8, or UTF-16 with a byte order mark. Anything else is an error, and never a guess.
pub fn decode(bytes: &[u8], name: &str) -> Fallible<String> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let Some(at) = text.find(|letter| letter == '\0' || (is_malformed && letter == '\u{fffd}'))
    else {
        return Ok(text.into_owned());
    };
    let line = text[..at].matches('\n').count() + 1;
    let expected = encoding.name();
    Err(Diagnostic::error(format!("`{name}` is not {expected} text: line {line} has other bytes"))
        .help("it may be in Windows-1252, UTF-32, or UTF-16 with no byte order mark; save it again as UTF-8"))
}
