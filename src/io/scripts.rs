//! The scripts that a user names, which may be anywhere on the disk.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::file_system::{Disk, FileSystem};
use super::files::{read_at_most, unreadable};
use super::text::decode;
use crate::base::diagnostic::Fallible;
use crate::base::limits;
use crate::base::source::Source;

pub fn read_script(path: &Path) -> Fallible<Source> {
    read_script_in(&Disk, path)
}

pub fn read_script_in(system: &dyn FileSystem, path: &Path) -> Fallible<Source> {
    read_text_in(system, path).map(|text| script_at(path, &text))
}

pub fn script_at(path: &Path, text: &str) -> Source {
    Source::new(path.display().to_string(), path.parent().unwrap_or(Path::new("")), text)
}

/// With its line ends as they are.
pub fn read_text(path: &Path) -> Fallible<String> {
    read_text_in(&Disk, path)
}

fn read_text_in(system: &dyn FileSystem, path: &Path) -> Fallible<String> {
    let name = path.display().to_string();
    let file = system.open(path).map_err(|error| unreadable(system, path, &name, &error))?;
    read_text_from(file, &name)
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
