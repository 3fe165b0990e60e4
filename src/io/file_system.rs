//! Where files come from: the disk, or memory.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Cursor, Read, Seek};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::files::or_here;

pub trait Opened: Read + Seek {}

impl<T: Read + Seek> Opened for T {}

pub trait FileSystem: Send + Sync {
    /// With links and `..` resolved, so that one file or folder has one path.
    fn real_path(&self, path: &Path) -> io::Result<PathBuf>;
    /// False for a folder, a pipe or a device.
    fn is_file(&self, path: &Path) -> bool;
    fn open(&self, path: &Path) -> io::Result<Box<dyn Opened>>;
    /// Whether another program, or a library in C, finds it by its path.
    fn is_on_disk(&self, path: &Path) -> bool;
    /// `None` if it is not there.
    fn stamp(&self, path: &Path) -> Option<Stamp>;
    /// Some of the names in a folder, to suggest one.
    fn names_in(&self, folder: &Path) -> Vec<String>;
}

/// Differs once a file has been saved again.
#[derive(Clone, Copy, PartialEq)]
pub struct Stamp {
    written: Option<SystemTime>,
    /// Of a file in memory, which has no time.
    digest: u64,
    pub length: u64,
}

#[cfg(anim_web)]
impl Stamp {
    /// Of a file that never changes.
    pub fn lasting(length: u64) -> Stamp {
        Stamp { written: None, digest: 0, length }
    }
}

pub struct Disk;

impl FileSystem for Disk {
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Opened>> {
        Ok(Box::new(fs::File::open(path)?))
    }

    fn is_on_disk(&self, _: &Path) -> bool {
        true
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        let metadata = fs::metadata(path).ok()?;
        Some(Stamp { written: metadata.modified().ok(), digest: 0, length: metadata.len() })
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries.take(2000).filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }
}

/// Files in memory: alone, or in front of others, as an editor's unsaved texts are.
#[derive(Default)]
pub struct Memory {
    /// By real path.
    files: BTreeMap<PathBuf, Arc<[u8]>>,
    behind: Option<Box<dyn FileSystem>>,
}

impl Memory {
    pub fn in_front_of(behind: impl FileSystem + 'static) -> Memory {
        Memory { behind: Some(Box::new(behind)), ..Memory::default() }
    }

    pub fn add(&mut self, path: &Path, bytes: impl Into<Arc<[u8]>>) {
        self.files.insert(self.resolved(path), bytes.into());
    }

    fn resolved(&self, path: &Path) -> PathBuf {
        // A file that has never been saved is still below a real folder.
        let below_real = |folder: &Path| {
            let real = self.behind.as_ref()?.real_path(or_here(folder)).ok()?;
            Some(without_dots(&real.join(path.strip_prefix(folder).ok()?)))
        };
        path.ancestors().find_map(below_real).unwrap_or_else(|| without_dots(path))
    }

    fn bytes(&self, path: &Path) -> Option<&Arc<[u8]>> {
        self.files.get(&self.resolved(path))
    }

    fn behind(&self) -> io::Result<&dyn FileSystem> {
        self.behind.as_deref().ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

impl FileSystem for Memory {
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        let resolved = self.resolved(path);
        if self.files.keys().any(|file| file.starts_with(&resolved)) {
            return Ok(resolved);
        }
        self.behind()?.real_path(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.bytes(path).is_some() || self.behind().is_ok_and(|behind| behind.is_file(path))
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Opened>> {
        match self.bytes(path) {
            Some(bytes) => Ok(Box::new(Cursor::new(bytes.clone()))),
            None => self.behind()?.open(path),
        }
    }

    fn is_on_disk(&self, path: &Path) -> bool {
        self.bytes(path).is_none() && self.behind().is_ok_and(|behind| behind.is_on_disk(path))
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        let own = self.bytes(path).map(|bytes| Stamp {
            written: None,
            digest: BuildHasherDefault::<DefaultHasher>::new().hash_one(bytes),
            length: bytes.len() as u64,
        });
        own.or_else(|| self.behind().ok()?.stamp(path))
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        let real_folder = self.resolved(folder);
        let own = self.files.keys().filter(|file| file.parent() == Some(&real_folder));
        let own = own.filter_map(|file| Some(file.file_name()?.to_str()?.to_owned()));
        own.chain(self.behind().into_iter().flat_map(|behind| behind.names_in(folder))).collect()
    }
}

pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}
