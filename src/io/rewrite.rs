//! Writes over a file that is someone's own work, such as a script.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use super::atomic::{cannot_write, check_writable, write_file};
use crate::base::diagnostic::Fallible;

/// Every name that the file has shows the new bytes afterwards.
pub fn rewrite(path: &Path, bytes: &[u8]) -> Fallible<()> {
    if !has_other_names(path) {
        return write_file(path, bytes);
    }
    check_writable(path)?;
    write_in_place(path, bytes).map_err(|error| cannot_write(path, &error))
}

/// Keeps what the file held as `NAME.bak`, and gives that path. `None` if there was nothing to lose.
pub fn rewrite_with_backup(path: &Path, bytes: &[u8]) -> Fallible<Option<PathBuf>> {
    check_writable(path)?;
    let old = path.is_file().then(|| fs::read(path)).transpose();
    let old = old.map_err(|error| cannot_write(path, &error))?.filter(|old| old != bytes);
    let backup = old.map(|old| back_up(path, &old)).transpose()?;
    rewrite(path, bytes).map(|()| backup)
}

fn back_up(path: &Path, old: &[u8]) -> Fallible<PathBuf> {
    let backup = path.with_added_extension("bak");
    let is_taken = |path: &Path| path.symlink_metadata().is_ok();
    let failed = |error| cannot_write(&backup, &error);
    // An earlier backup may be the only copy of the original.
    let is_contained = !backup.is_symlink()
        && backup.is_file()
        && fs::read(&backup).is_ok_and(|earlier| old.starts_with(&earlier));
    if is_taken(&backup) && !is_contained {
        let mut numbered = (1..).map(|number| path.with_added_extension(format!("{number}.bak")));
        let free = numbered.find(|path| !is_taken(path)).unwrap_or_default();
        fs::rename(&backup, free).map_err(failed)?;
    }
    write_file(&backup, old)?;
    // A private script stays private.
    let _ = path.metadata().and_then(|own| fs::set_permissions(&backup, own.permissions()));
    Ok(backup)
}

/// It grows first, so that a full disk leaves it as it was.
fn write_in_place(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    let length = file.seek(io::SeekFrom::End(0))?;
    if let Err(error) = file.write_all(bytes.get(length as usize..).unwrap_or_default()) {
        return file.set_len(length).and(Err(error));
    }
    file.rewind()?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)
}

#[cfg(unix)]
fn has_other_names(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    path.metadata().is_ok_and(|file| file.is_file() && file.nlink() > 1)
}

/// The standard library cannot tell, so it may.
#[cfg(not(unix))]
fn has_other_names(path: &Path) -> bool {
    path.is_file()
}
