//! Writes beside the file that was asked for, and takes its name only when all has gone well.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::{Builder, NamedTempFile, TempDir};

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::locked;
use crate::io::{files, unwritable};

const PREFIX: &str = ".anim-";

/// The files and folders that are being written now.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Has a path in [`DRAFTS`] for as long as it lives.
struct Listed(PathBuf);

impl Listed {
    fn new(draft: &Path) -> Listed {
        locked(&DRAFTS).push(draft.into());
        Listed(draft.into())
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        locked(&DRAFTS).retain(|draft| *draft != self.0);
    }
}

/// For a process that is about to end without tidying up.
#[cfg(not(target_family = "wasm"))]
pub fn remove_drafts() {
    for draft in locked(&DRAFTS).iter() {
        let _ = fs::remove_file(draft).or_else(|_| fs::remove_dir_all(draft));
    }
}

pub struct AtomicFile {
    path: PathBuf,
    draft: NamedTempFile,
    listed: Listed,
    /// A pipe or a device is written to, since it cannot be replaced.
    is_stream: bool,
    folders: NewFolders,
}

pub fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    match is_standard_output(path) {
        true => unwritable(error),
        false => Diagnostic::error(format!(
            "cannot write `{}`: {}",
            path.display(),
            files::reason(error)
        )),
    }
}

/// A rename would replace a read-only file too, since it asks only the folder.
pub fn check_writable(path: &Path) -> Fallible<()> {
    let existing = fs::metadata(path).ok().filter(|it| it.is_file() && !is_standard_output(path));
    match existing {
        Some(existing) if existing.permissions().readonly() => {
            Err(Diagnostic::error(format!("cannot write `{}`: it is read-only", path.display())))
        }
        Some(_) => match File::options().write(true).open(path) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied || is_in_use(&error) => {
                Err(cannot_write(path, &error))
            }
            _ => Ok(()),
        },
        None => Ok(()),
    }
}

/// Windows does not replace a file that a player has open, which is best known before an export.
fn is_in_use(error: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    cfg!(windows) && error.raw_os_error() == Some(SHARING_VIOLATION)
}

pub fn write_file(path: &Path, bytes: &[u8]) -> Fallible<()> {
    let destination = AtomicFile::new(path)?;
    destination.file()?.write_all(bytes).map_err(|error| destination.error(&error))?;
    destination.commit()
}

impl AtomicFile {
    pub fn new(path: &Path) -> Fallible<AtomicFile> {
        let failed = |error: io::Error| cannot_write(path, &error);
        let existing = fs::metadata(path).ok().filter(|_| !is_standard_output(path));
        if existing.as_ref().is_some_and(fs::Metadata::is_dir) {
            return Err(failed(io::ErrorKind::IsADirectory.into()));
        }
        check_writable(path)?;
        let is_stream = is_standard_output(path)
            || existing.as_ref().is_some_and(|existing| !existing.is_file());
        // Through a link, it is the file at its end that is replaced.
        let path = if path.is_symlink() && !is_stream {
            path.canonicalize().unwrap_or_else(|_| path.into())
        } else {
            path.into()
        };
        let folder = if is_stream {
            std::env::temp_dir()
        } else {
            files::or_here(path.parent().unwrap_or(&path)).into()
        };
        let folders = NewFolders::make(&folder).map_err(failed)?;
        let draft = Builder::new().prefix(PREFIX).make_in(folder, |draft| {
            File::options().read(true).write(true).create_new(true).open(draft)
        });
        let draft = draft.map_err(|error| failed(error.kind().into()))?;
        if let Some(existing) = existing.filter(|_| !is_stream) {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Each of the two is kept where this user may give it.
                let _ = fchown(draft.as_file(), None, Some(existing.gid()));
                let _ = fchown(draft.as_file(), Some(existing.uid()), None);
            }
            draft.as_file().set_permissions(existing.permissions()).map_err(failed)?;
        }
        Ok(AtomicFile { path, listed: Listed::new(draft.path()), draft, is_stream, folders })
    }

    pub fn file(&self) -> Fallible<File> {
        self.draft.as_file().try_clone().map_err(|error| self.error(&error))
    }

    pub fn draft_path(&self) -> &Path {
        self.draft.path()
    }

    pub fn error(&self, error: &io::Error) -> Diagnostic {
        cannot_write(&self.path, error)
    }

    pub fn commit(self) -> Fallible<()> {
        let AtomicFile { path, draft, listed, is_stream, folders } = self;
        let outcome = match is_stream {
            true if is_standard_output(&path) => draft
                .reopen()
                .and_then(|mut draft| io::copy(&mut draft, &mut io::stdout().lock()))
                .and_then(|_| io::stdout().flush()),
            true => draft
                .reopen()
                .and_then(|mut draft| {
                    io::copy(&mut draft, &mut File::options().write(true).open(&path)?)
                })
                .map(drop),
            false => draft.persist(&path).map(drop).map_err(|failure| failure.error),
        };
        drop((listed, folders));
        outcome.map_err(|error| cannot_write(&path, &error))
    }
}

/// Many files for one folder, none of which is there until all are.
pub struct AtomicFiles {
    folder: PathBuf,
    drafts: TempDir,
    _listed: Listed,
    _folders: NewFolders,
}

impl AtomicFiles {
    pub fn new(folder: &Path) -> Fallible<AtomicFiles> {
        let folders = NewFolders::make(folder).map_err(|error| cannot_write(folder, &error))?;
        let drafts = Builder::new()
            .prefix(PREFIX)
            .tempdir_in(folder)
            .map_err(|error| cannot_write(folder, &error.kind().into()))?;
        let _listed = Listed::new(drafts.path());
        Ok(AtomicFiles { folder: folder.into(), drafts, _listed, _folders: folders })
    }

    pub fn add(&self, name: &str, bytes: &[u8]) -> Fallible<()> {
        check_writable(&self.folder.join(name))?;
        fs::write(self.drafts.path().join(name), bytes)
            .map_err(|error| cannot_write(&self.folder.join(name), &error))
    }

    pub fn commit(self, names: impl Iterator<Item = String>) -> Fallible<()> {
        for name in names {
            let path = self.folder.join(&name);
            fs::rename(self.drafts.path().join(name), &path)
                .map_err(|error| cannot_write(&path, &error))?;
        }
        Ok(())
    }
}

/// The folders that were made for an export, innermost first. They go again if they stay empty.
struct NewFolders(Vec<PathBuf>);

impl NewFolders {
    fn make(folder: &Path) -> io::Result<NewFolders> {
        let missing = folder.ancestors().take_while(|folder| !files::or_here(folder).exists());
        let made = NewFolders(missing.map(PathBuf::from).collect());
        fs::create_dir_all(folder).map(|()| made)
    }
}

impl Drop for NewFolders {
    fn drop(&mut self) {
        self.0.iter().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}
