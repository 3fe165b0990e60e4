//! The only door from a script to files: it reads, and only below the allowed folders.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf, Prefix};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::file_system::{Disk, FileSystem, Opened, Stamp};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::{limits, locked, suggestions};

pub struct Files {
    system: Arc<dyn FileSystem>,
    roots: Mutex<Vec<PathBuf>>,
    /// A replay must see what the first run saw, whatever has been saved since.
    read: Mutex<BTreeMap<PathBuf, File>>,
    /// Every path that was asked for, found or not, with how it looked just before it was read.
    asked: Mutex<BTreeMap<PathBuf, Option<Stamp>>>,
    /// What the user named, such as the script itself.
    given: Mutex<Vec<PathBuf>>,
    /// How much of `read` came through [`Files::open`].
    asset_bytes: AtomicU64,
}

#[derive(Clone)]
pub struct File {
    /// With links and `..` resolved, so that one file has one path.
    pub real_path: PathBuf,
    pub bytes: Arc<[u8]>,
}

/// A file that may be too large to keep, and is then read each time that it is needed.
#[derive(Clone)]
pub struct LazyFile {
    system: Arc<dyn FileSystem>,
    real_path: PathBuf,
    name: String,
    /// How it looked when the run first asked for it.
    pub stamp: Option<Stamp>,
    kept: Option<Arc<[u8]>>,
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
            given: Mutex::default(),
            asset_bytes: AtomicU64::default(),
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
        let files = Files::new(self.system.clone(), locked(&self.roots).clone());
        Files { given: locked(&self.given).clone().into(), ..files }
    }

    /// The run has read this file by another way.
    pub fn note_given(&self, path: &Path) {
        locked(&self.given).push(path.into());
    }

    /// Those of all files that the run has read, or tried to.
    pub fn paths(&self) -> Vec<PathBuf> {
        let mut paths = locked(&self.given).clone();
        paths.extend(locked(&self.asked).keys().cloned());
        paths
    }

    pub fn watch(&self, path: &Path) {
        locked(&self.asked).entry(path.to_owned()).or_insert_with(|| self.system.stamp(path));
    }

    pub fn is_watching(&self, path: &Path) -> bool {
        locked(&self.asked).contains_key(path)
    }

    /// Whether a file that was asked for has been saved, made or removed since.
    pub fn have_changed(&self) -> bool {
        locked(&self.asked).iter().any(|(path, seen)| self.system.stamp(path) != *seen)
    }

    /// Reads the file that a script in `folder` calls `name`.
    pub fn read(&self, folder: &Path, name: &str, most_bytes: usize) -> Fallible<File> {
        self.keep(&self.find(folder, name)?, most_bytes)
    }

    /// As `read`, for an image or another asset. A film may have more of those than memory holds.
    pub fn open(&self, folder: &Path, name: &str) -> Fallible<LazyFile> {
        let mut file = self.find(folder, name)?;
        let length = file.stamp.map_or(0, |stamp| stamp.length);
        let total = self.asset_bytes.load(Ordering::Relaxed).saturating_add(length);
        if file.kept.is_none() && total <= limits::KEPT_ASSET_FILE_BYTES {
            file.kept = Some(self.keep(&file, limits::DATA_FILE_BYTES)?.bytes);
            self.asset_bytes.fetch_add(length, Ordering::Relaxed);
        }
        Ok(file)
    }

    /// As `open`, for a file that is never read whole, and so may have any size.
    pub fn find(&self, folder: &Path, name: &str) -> Fallible<LazyFile> {
        // Windows would sign in to that server merely to see whether the file is there.
        if let Some(server) = server_of(Path::new(name)) {
            let is_on_it =
                |root: &PathBuf| server_of(root).is_some_and(|it| it.eq_ignore_ascii_case(server));
            if !locked(&self.roots).iter().any(is_on_it) {
                return Err(outside(name));
            }
        }
        let path = folder.join(name);
        self.watch(&path);
        let real_path = self.system.real_path(&path);
        let real_path =
            real_path.map_err(|error| unreadable(&*self.system, &path, name, &error))?;
        if !locked(&self.roots).iter().any(|root| real_path.starts_with(root)) {
            return Err(outside(name));
        }
        let kept = locked(&self.read).get(&real_path).map(|file| file.bytes.clone());
        // It may have been made since it was first asked for.
        let stamp = locked(&self.asked)[&path].or_else(|| self.system.stamp(&path));
        Ok(LazyFile { system: self.system.clone(), real_path, name: name.into(), stamp, kept })
    }

    fn keep(&self, file: &LazyFile, most_bytes: usize) -> Fallible<File> {
        let bytes = file.kept.clone().map_or_else(|| file.read(most_bytes), Ok)?;
        let read = File { real_path: file.real_path.clone(), bytes };
        Ok(locked(&self.read).entry(file.real_path.clone()).or_insert(read).clone())
    }
}

fn outside(name: &str) -> Diagnostic {
    Diagnostic::error(format!("`{name}` is outside what a script may read"))
        .label("not below the script's folder or the working folder")
        .help("allow its folder with `--root FOLDER`")
}

/// On Windows, the server or the device that a path such as `\\server\share` begins with.
fn server_of(path: &Path) -> Option<&OsStr> {
    let Component::Prefix(prefix) = path.components().next()? else { return None };
    match prefix.kind() {
        Prefix::Disk(_) | Prefix::VerbatimDisk(_) => None,
        Prefix::UNC(server, _) | Prefix::VerbatimUNC(server, _) => Some(server),
        Prefix::DeviceNS(device) | Prefix::Verbatim(device) => Some(device),
    }
}

impl LazyFile {
    /// Always the same ones, or an error.
    pub fn bytes(&self) -> Fallible<Arc<[u8]>> {
        if let Some(bytes) = &self.kept {
            return Ok(bytes.clone());
        }
        let bytes = self.read(limits::DATA_FILE_BYTES)?;
        self.check_unchanged().map(|()| bytes)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    #[cfg(anim_web)]
    pub fn real_path(&self) -> &Path {
        &self.real_path
    }

    pub fn reader(&self) -> Fallible<Box<dyn Opened>> {
        self.check_unchanged().and_then(|()| self.opened())
    }

    /// For a reader that opens it by itself.
    pub fn path_on_disk(&self) -> Fallible<&Path> {
        self.reader()?;
        let elsewhere = || Diagnostic::error(format!("`{}` must be a file on a disk", self.name));
        self.system.is_on_disk(&self.real_path).then_some(&*self.real_path).ok_or_else(elsewhere)
    }

    fn check_unchanged(&self) -> Fallible<()> {
        if self.system.stamp(&self.real_path) != self.stamp {
            let message = format!("`{}` has changed while it was in use", self.name);
            return Err(Diagnostic::error(message).help("run the script again"));
        }
        Ok(())
    }

    /// How much memory it holds.
    pub fn kept_bytes(&self) -> usize {
        self.kept.as_ref().map_or(0, |bytes| bytes.len())
    }

    fn read(&self, most_bytes: usize) -> Fallible<Arc<[u8]>> {
        Ok(read_at_most(self.opened()?, &self.name, most_bytes)?.into())
    }

    fn opened(&self) -> Fallible<Box<dyn Opened>> {
        let LazyFile { system, real_path, name, .. } = self;
        // Opening a pipe or a device could wait for ever.
        if system.stamp(real_path).is_some() && !system.is_file(real_path) {
            return Err(Diagnostic::error(format!("cannot read `{name}`: it is not a file")));
        }
        system.open(real_path).map_err(|error| unreadable(&**system, real_path, name, &error))
    }
}

pub fn read_at_most(reader: impl Read, name: &str, most_bytes: usize) -> Fallible<Vec<u8>> {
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
    // Windows ends each with a full stop.
    let mut letters = text.trim_end_matches('.').chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

/// The parent of a bare file name is the empty path, which the system does not accept.
pub fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}
