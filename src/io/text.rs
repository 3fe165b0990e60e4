//! From bytes to text.

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::parts::part;

/// UTF-8, or UTF-16 with a byte order mark. Anything else is an error, and never a guess.
pub fn decode(bytes: &[u8], name: &str) -> Fallible<String> {
    // So that a page fetches the tables of every encoding only for a file that is not plain.
    #[cfg(anim_web)]
    if let Some(plain) = str::from_utf8(bytes).ok().filter(|it| !it.contains(['\0', '\u{feff}'])) {
        return Ok(plain.into());
    }
    part!(encodings, decode_unicode as fn(&[u8], &str) -> Fallible<String>)(bytes, name)
}

fn decode_unicode(bytes: &[u8], name: &str) -> Fallible<String> {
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

/// In the encoding that `label` names, unless a byte order mark says otherwise.
pub fn decode_as(bytes: &[u8], name: &str, label: &str) -> Fallible<String> {
    part!(encodings, decode_labelled as fn(&[u8], &str, &str) -> Fallible<String>)(
        bytes, name, label,
    )
}

fn decode_labelled(bytes: &[u8], name: &str, label: &str) -> Fallible<String> {
    let encoding = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Diagnostic::error(format!("unknown encoding \"{label}\""))
            .help("the usual ones are \"windows-1252\", \"macintosh\", \"shift_jis\", \"gbk\" and \"utf-16le\"")
    })?;
    match encoding.decode(bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        (_, encoding, _) => {
            Err(Diagnostic::error(format!("`{name}` is not {} text", encoding.name())))
        }
    }
}
