//! The only door from a script to files: it reads, and only below the allowed folders.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::file_system::{Disk, FileSystem, Stamp};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::{locked, suggestions};

pub struct Files {
    system: Arc<dyn FileSystem>,
    roots: Mutex<Vec<PathBuf>>,
    /// A replay must see what the first run saw, whatever has been saved since.
    read: Mutex<BTreeMap<PathBuf, File>>,
    /// Every path that was asked for, found or not, with how it looked just before it was read.
    asked: Mutex<BTreeMap<PathBuf, Option<Stamp>>>,
}

#[derive(Clone)]
pub struct File {
    /// With links and `..` resolved, so that one file has one path.
    pub real_path: PathBuf,
    pub bytes: Arc<[u8]>,
    /// Tells whether a later run has read the same bytes.
    pub digest: u64,
}

impl Files {
    /// On the disk.
    pub fn below(roots: impl IntoIterator<Item = PathBuf>) -> Files {
        Files::new(Arc::new(Disk), roots)
    }

    pub fn new(system: Arc<dyn FileSystem>, roots: impl IntoIterator<Item = PathBuf>) -> Files {
        let files = Files {
            system,
            roots: Mutex::default(),
            read: Mutex::default(),
            asked: Mutex::default(),
        };
        roots.into_iter().for_each(|root| files.allow(&root));
        files
    }

    pub fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.system.real_path(path).ok()
    }

    pub fn allow(&self, root: &Path) {
        locked(&self.roots).extend(self.real_path(or_here(root)));
    }

    /// The same roots, with nothing read yet.
    pub fn afresh(&self) -> Files {
        Files::new(self.system.clone(), locked(&self.roots).clone())
    }

    pub fn watch(&self, path: &Path) {
        locked(&self.asked).entry(path.to_owned()).or_insert_with(|| self.system.stamp(path));
    }

    /// Whether a file that was asked for has been saved, made or removed since.
    pub fn have_changed(&self) -> bool {
        locked(&self.asked).iter().any(|(path, seen)| self.system.stamp(path) != *seen)
    }

    /// Reads the file that a script in `folder` calls `name`.
    pub fn read(&self, folder: &Path, name: &str, most_bytes: usize) -> Fallible<File> {
        let path = folder.join(name);
        self.watch(&path);
        let failed = |error| unreadable(&*self.system, &path, name, &error);
        let real_path = self.system.real_path(&path).map_err(failed)?;
        if !locked(&self.roots).iter().any(|root| real_path.starts_with(root)) {
            return Err(Diagnostic::error(format!("`{name}` is outside what a script may read"))
                .label("not below the script's folder or the working folder")
                .help("allow its folder with `--root FOLDER`"));
        }
        if let Some(file) = locked(&self.read).get(&real_path) {
            return Ok(file.clone());
        }
        // Opening a pipe or a device could wait for ever.
        if !self.system.is_file(&real_path) {
            return Err(Diagnostic::error(format!("cannot read `{name}`: it is not a file")));
        }
        let reader = self.system.open(&real_path).map_err(failed)?;
        let bytes: Arc<[u8]> = read_at_most(reader, name, most_bytes)?.into();
        let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one(&bytes);
        let file = File { real_path: real_path.clone(), bytes, digest };
        Ok(locked(&self.read).entry(real_path).or_insert(file).clone())
    }
}

pub(super) fn read_at_most(reader: impl Read, name: &str, most_bytes: usize) -> Fallible<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = reader.take(most_bytes as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|error| Diagnostic::error(format!("cannot read `{name}`: {}", reason(&error))))?;
    if bytes.len() > most_bytes {
        let megabytes = most_bytes >> 20;
        return Err(Diagnostic::error(format!("`{name}` is over the limit of {megabytes} MB")));
    }
    Ok(bytes)
}

pub(super) fn unreadable(
    system: &dyn FileSystem,
    path: &Path,
    name: &str,
    error: &io::Error,
) -> Diagnostic {
    let diagnostic = Diagnostic::error(format!("cannot read `{name}`: {}", reason(error)));
    if error.kind() != io::ErrorKind::NotFound {
        return diagnostic;
    }
    let folder = or_here(path.parent().unwrap_or(path));
    let neighbours = system.names_in(folder);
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
