//! The only door from a script to the disk: it reads, and only below the allowed folders.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::locked;
use crate::base::source::Source;
use crate::base::{limits, suggestions};

pub struct Files {
    roots: Mutex<Vec<PathBuf>>,
    /// A replay must see what the first run saw, whatever has been saved since.
    read: Mutex<BTreeMap<PathBuf, Arc<[u8]>>>,
    /// Every path that was asked for, found or not, with how it looked just before it was read.
    asked: Mutex<BTreeMap<PathBuf, Stamp>>,
}

/// When a file was last written, and its size. `None` if it is not there.
type Stamp = Option<(Option<std::time::SystemTime>, u64)>;

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).ok().map(|metadata| (metadata.modified().ok(), metadata.len()))
}

pub struct File {
    /// With links and `..` resolved, so that one file has one path.
    pub real_path: PathBuf,
    pub bytes: Arc<[u8]>,
}

impl Files {
    pub fn below(roots: impl IntoIterator<Item = PathBuf>) -> Files {
        let files =
            Files { roots: Mutex::default(), read: Mutex::default(), asked: Mutex::default() };
        roots.into_iter().for_each(|root| files.allow(&root));
        files
    }

    pub fn allow(&self, root: &Path) {
        locked(&self.roots).extend(or_here(root).canonicalize());
    }

    /// The same roots, with nothing read yet.
    pub fn afresh(&self) -> Files {
        Files::below(locked(&self.roots).clone())
    }

    /// Has scripts see `bytes` in place of what a file holds, as an editor does before it saves.
    pub fn pretend(&self, path: &Path, bytes: &[u8]) {
        locked(&self.read).extend(path.canonicalize().map(|real_path| (real_path, bytes.into())));
    }

    pub fn watch(&self, path: &Path) {
        locked(&self.asked).entry(path.to_owned()).or_insert_with(|| stamp(path));
    }

    /// Whether a file that was asked for has been saved, made or removed since.
    pub fn have_changed(&self) -> bool {
        locked(&self.asked).iter().any(|(path, seen)| stamp(path) != *seen)
    }

    /// Reads the file that a script in `folder` calls `name`.
    pub fn read(&self, folder: &Path, name: &str, most_bytes: usize) -> Fallible<File> {
        let path = folder.join(name);
        self.watch(&path);
        let real_path = path.canonicalize().map_err(|error| unreadable(&path, name, &error))?;
        if !locked(&self.roots).iter().any(|root| real_path.starts_with(root)) {
            return Err(Diagnostic::error(format!("`{name}` is outside what a script may read"))
                .label("not below the script's folder or the working folder")
                .help("allow its folder with `--root FOLDER`"));
        }
        if let Some(bytes) = locked(&self.read).get(&real_path) {
            return Ok(File { bytes: bytes.clone(), real_path });
        }
        // Opening a pipe or a device could wait for ever.
        if !real_path.is_file() {
            return Err(Diagnostic::error(format!("cannot read `{name}`: it is not a file")));
        }
        let file = fs::File::open(&real_path).map_err(|error| unreadable(&path, name, &error))?;
        let bytes: Arc<[u8]> = read_at_most(file, name, most_bytes)?.into();
        locked(&self.read).insert(real_path.clone(), bytes.clone());
        Ok(File { real_path, bytes })
    }
}

/// Reads the script that the user named, which may be anywhere.
pub fn read_script(path: &Path) -> Fallible<Source> {
    read_text(path).map(|text| script_at(path, &text))
}

pub fn script_at(path: &Path, text: &str) -> Source {
    Source::new(path.display().to_string(), path.parent().unwrap_or(Path::new("")), text)
}

/// With its line ends as they are.
pub fn read_text(path: &Path) -> Fallible<String> {
    let name = path.display().to_string();
    read_text_from(fs::File::open(path).map_err(|error| unreadable(path, &name, &error))?, &name)
}

pub fn read_text_from(reader: impl Read, name: &str) -> Fallible<String> {
    decode(&read_at_most(reader, name, limits::SOURCE_BYTES)?, name)
}

/// In order. Links to folders, hidden folders and those of build tools are passed over.
pub fn scripts_below(folder: &Path) -> Vec<PathBuf> {
    const MOST_FOLDERS: usize = 20_000;
    let mut pending = vec![folder.to_owned()];
    let mut scripts = Vec::new();
    for _ in 0..MOST_FOLDERS {
        let Some(folder) = pending.pop() else { break };
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            match entry.file_type() {
                _ if name.starts_with('.') || ["node_modules", "target"].contains(&&*name) => {}
                Ok(kind) if kind.is_dir() => pending.push(entry.path()),
                _ if name.ends_with(".anim") && entry.path().is_file() => {
                    scripts.push(entry.path())
                }
                _ => {}
            }
        }
    }
    scripts.sort();
    scripts
}

/// Text in UTF-8, or in UTF-16 with a byte order mark.
pub fn decode(bytes: &[u8], name: &str) -> Fallible<String> {
    let wrong = |problem: String| {
        Diagnostic::error(format!("`{name}` is not UTF-8 text: {problem}"))
            .help("save it again with the encoding UTF-8")
    };
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = rest.as_chunks::<2>();
        let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
        let text = String::from_utf16(&units).ok().filter(|_| odd.is_empty());
        text.ok_or_else(|| wrong("it starts as UTF-16, but is damaged".into()))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ if bytes.contains(&0) => {
            Err(wrong("it is binary, or UTF-16 without a byte order mark".into()))
        }
        _ => match std::str::from_utf8(bytes) {
            Ok(text) => Ok(text.strip_prefix('\u{feff}').unwrap_or(text).to_owned()),
            Err(error) => {
                let (before, rest) = bytes.split_at(error.valid_up_to());
                let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
                let byte = rest[0];
                Err(wrong(format!("the byte {byte:#04x} on line {line} looks like Windows-1252")))
            }
        },
    }
}

fn read_at_most(reader: impl Read, name: &str, most_bytes: usize) -> Fallible<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = reader.take(most_bytes as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|error| Diagnostic::error(format!("cannot read `{name}`: {}", reason(&error))))?;
    if bytes.len() > most_bytes {
        let megabytes = most_bytes >> 20;
        return Err(Diagnostic::error(format!("`{name}` is over the limit of {megabytes} MB")));
    }
    Ok(bytes)
}

fn unreadable(path: &Path, name: &str, error: &io::Error) -> Diagnostic {
    let diagnostic = Diagnostic::error(format!("cannot read `{name}`: {}", reason(error)));
    if error.kind() != io::ErrorKind::NotFound {
        return diagnostic;
    }
    let folder = or_here(path.parent().unwrap_or(path));
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let neighbours: Vec<String> =
        entries.take(2000).filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let wanted = path.file_name().unwrap_or_default().to_string_lossy();
    let with_extension = format!("{wanted}.anim");
    let similar = neighbours.iter().map(String::as_str).find(|name| *name == with_extension);
    let similar =
        similar.or_else(|| suggestions::closest(&wanted, neighbours.iter().map(String::as_str)));
    let help = similar.map(|similar| {
        format!("did you mean `{}`?", Path::new(name).with_file_name(similar).display())
    });
    diagnostic.label(format!("not found in `{}`", folder.display())).maybe_help(help)
}

/// An operating system's complaint, without its error number.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    let text = text.split(" (os error").next().unwrap_or_default();
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

/// The parent of a bare file name is the empty path, which the system does not accept.
pub fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}
