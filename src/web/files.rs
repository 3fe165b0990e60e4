//! The script's folder on its server, as files. Their paths are relative to that folder.

use std::io::{self, Cursor};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::base::browser;
use crate::base::source::Source;
use crate::interpreter::Settings;
use crate::io::file_system::{FileSystem, Opened, Stamp, without_dots};
use crate::io::files::Files;
use crate::runtime::RunConfig;

pub struct Folder {
    /// The script's own name, which an import that leads back to it must not fetch.
    pub script: PathBuf,
}

pub fn config(script: Source, settings: Settings) -> RunConfig {
    let folder = Folder { script: script.name.clone().into() };
    RunConfig::new(settings, Files::new(Arc::new(folder), [])).with_script(script)
}

impl Folder {
    /// With its length.
    fn find(&self, path: &Path) -> io::Result<(String, u64)> {
        let path = below(path)?.display().to_string();
        let length = browser::file_length(&path);
        let length = length.map_err(|why| io::Error::other(why.as_string().unwrap_or_default()))?;
        let missing = || io::Error::other("the server has no such file");
        Ok((path, length.ok_or_else(missing)? as u64))
    }
}

fn below(path: &Path) -> io::Result<PathBuf> {
    let plain = without_dots(path);
    let is_name = |part| matches!(part, Component::Normal(_));
    let is_address = path.to_string_lossy().contains("://");
    match plain.components().all(is_name) && !is_address {
        true => Ok(plain),
        false => Err(io::Error::other("a web page reads only from below the script's own folder")),
    }
}

impl FileSystem for Folder {
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        match below(path)? {
            plain if plain.as_os_str().is_empty() || plain == self.script => Ok(plain),
            plain => self.find(&plain).map(|_| plain),
        }
    }

    fn is_file(&self, path: &Path) -> bool {
        self.find(path).is_ok()
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Opened>> {
        let (path, _) = self.find(path)?;
        Ok(Box::new(Cursor::new(browser::file_bytes(&path))))
    }

    fn is_on_disk(&self, _: &Path) -> bool {
        false
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        self.find(path).ok().map(|(_, length)| Stamp::lasting(length))
    }

    fn names_in(&self, _: &Path) -> Vec<String> {
        Vec::new()
    }
}
