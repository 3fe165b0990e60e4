//! Changes a few places in a script, and leaves every other byte as its editor saved it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::rewrite::rewrite;
use super::text::decode;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::Source;

/// A change that has been made.
pub struct Patch {
    path: PathBuf,
    before: Vec<u8>,
    after: Vec<u8>,
}

impl Patch {
    /// `changes` are in order, and are places in `source`, which is the file as it was read.
    pub fn apply(
        path: &Path,
        source: &Source,
        changes: &[(Range<usize>, String)],
    ) -> Fallible<Patch> {
        let before = std::fs::read(path).map_err(|_| changed(path))?;
        let mut text = decode(&before, &source.name)?;
        if Source::new("", "", &text).text != source.text {
            return Err(changed(path));
        }
        // Each CRLF is one byte in `source`.
        let doubled: Vec<usize> =
            text.match_indices("\r\n").enumerate().map(|(nth, (at, _))| at - nth).collect();
        let in_file = |offset: usize| offset + doubled.partition_point(|at| *at < offset);
        for (range, new) in changes.iter().rev() {
            text.replace_range(in_file(range.start)..in_file(range.end), new);
        }
        let after = encoded_like(&before, &text);
        rewrite(path, &after)?;
        Ok(Patch { path: path.into(), before, after })
    }

    pub fn undo(&self) -> Fallible<()> {
        if !std::fs::read(&self.path).is_ok_and(|now| now == self.after) {
            return Err(changed(&self.path));
        }
        rewrite(&self.path, &self.before)
    }
}

fn changed(path: &Path) -> Diagnostic {
    Diagnostic::error(format!("`{}` has changed on disk meanwhile", path.display()))
}

fn encoded_like(old: &[u8], text: &str) -> Vec<u8> {
    let (encoding, mark) = encoding_rs::Encoding::for_bom(old).unwrap_or((encoding_rs::UTF_8, 0));
    let mut bytes = old[..mark].to_vec();
    match encoding.name() {
        "UTF-16LE" => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        "UTF-16BE" => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend(text.bytes()),
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_other_byte_stays() {
        let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
            format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
        };
        type Saver<'a> = &'a dyn Fn(&str) -> Vec<u8>;
        let savers: [Saver; 5] = [
            &|text| text.into(),
            &|text| text.replace('\n', "\r").into(),
            &|text| format!("\u{feff}{}", text.replacen('\n', "\r\n", 2)).into(),
            &|text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
            &|text| utf16(text, u16::to_be_bytes),
        ];
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.anim");
        let old = "é\n1\n2\n";
        for saved in savers {
            std::fs::write(&path, saved(old)).unwrap();
            let changes = [(3..4, "10".into()), (5..6, "-2".into())];
            let patch = Patch::apply(&path, &Source::new("", "", old), &changes).unwrap();
            assert_eq!(std::fs::read(&path).unwrap(), saved("é\n10\n-2\n"));
            assert!(
                Patch::apply(&path, &Source::new("", "", old), &changes).is_err(),
                "it has changed"
            );
            patch.undo().unwrap();
            assert_eq!(std::fs::read(&path).unwrap(), saved(old));
        }
    }
}
