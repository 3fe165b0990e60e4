//! The files that nodes name. Each is decoded when it is first needed, and outlives a rewind and a
//! reload for as long as its bytes stay the same and the budget has room.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use crate::base::diagnostic::Fallible;
use crate::base::source::Sources;
use crate::base::{limits, locked};
use crate::io::files::{File, Files};
use crate::value::Store;

pub trait Asset: Any + Send + Sync {
    /// About how much memory it holds.
    fn bytes(&self) -> usize;
}

/// Shared by all runs of one script, on any thread.
pub struct AssetCache {
    budget: usize,
    contents: Mutex<Contents>,
}

#[derive(Default)]
struct Contents {
    entries: FxHashMap<Key, Entry>,
    bytes: usize,
    uses: u64,
}

/// What it is decoded as, and the path by which it was named.
type Key = (TypeId, PathBuf);

struct Entry {
    asset: Arc<dyn Any + Send + Sync>,
    bytes: usize,
    last_use: u64,
    made_from: Arc<[Input]>,
}

/// A file that decoding asked for.
struct Input {
    folder: PathBuf,
    name: String,
    /// `None` if it could not be read.
    digest: Option<u64>,
}

/// One run's way to the cache.
pub struct Assets {
    files: Arc<Files>,
    sources: Rc<RefCell<Sources>>,
    cache: Arc<AssetCache>,
    /// What this run has found up to date. Its files do not change.
    checked: RefCell<FxHashMap<Key, Arc<[Input]>>>,
}

/// What a decoder gets: its file, and a way to those that the file names.
pub struct AssetFile<'a> {
    file: File,
    folder: &'a Path,
    files: &'a Files,
    linked: Mutex<Vec<Input>>,
}

impl Default for AssetCache {
    fn default() -> AssetCache {
        AssetCache::with_budget(limits::ASSET_CACHE_BYTES)
    }
}

impl AssetCache {
    pub fn with_budget(budget: usize) -> AssetCache {
        AssetCache { budget, contents: Mutex::default() }
    }

    fn get<T: Asset>(&self, key: &Key) -> Option<(Arc<T>, Arc<[Input]>)> {
        let contents = &mut *locked(&self.contents);
        let entry = contents.entries.get_mut(key)?;
        contents.uses += 1;
        entry.last_use = contents.uses;
        Some((entry.asset.clone().downcast().ok()?, entry.made_from.clone()))
    }

    fn insert<T: Asset>(&self, key: Key, asset: Arc<T>, made_from: Arc<[Input]>) {
        let contents = &mut *locked(&self.contents);
        let bytes = asset.bytes() + size_of::<Entry>() + key.1.as_os_str().len();
        contents.uses += 1;
        let entry = Entry { asset, bytes, last_use: contents.uses, made_from };
        contents.bytes += bytes;
        contents.bytes -= contents.entries.insert(key, entry).map_or(0, |stale| stale.bytes);
        if contents.bytes > self.budget {
            contents.evict(self.budget);
        }
    }
}

impl Contents {
    /// The least recently used go first. Dropping what a picture still shows would free nothing.
    fn evict(&mut self, budget: usize) {
        let idle = self.entries.iter().filter(|(_, entry)| Arc::strong_count(&entry.asset) == 1);
        let mut idle: Vec<_> = idle.map(|(key, entry)| (entry.last_use, key.clone())).collect();
        idle.sort_unstable_by_key(|(last_use, _)| *last_use);
        for (_, key) in idle {
            if self.bytes <= budget {
                break;
            }
            self.bytes -= self.entries.remove(&key).map_or(0, |entry| entry.bytes);
        }
    }
}

impl Assets {
    pub fn new(files: Arc<Files>, sources: Rc<RefCell<Sources>>, cache: Arc<AssetCache>) -> Assets {
        Assets { files, sources, cache, checked: RefCell::default() }
    }

    /// The file that `node` calls `name`.
    pub(super) fn load<T: Asset>(
        &self,
        node: &Store,
        name: &str,
        decode: impl FnOnce(&AssetFile) -> Fallible<T>,
    ) -> Fallible<Arc<T>> {
        let source = self.sources.borrow().get(node.span().file).clone();
        let key = (TypeId::of::<T>(), source.folder.join(name));
        if let Some((asset, made_from)) = self.cache.get(&key)
            && self.is_up_to_date(&key, made_from)
        {
            return Ok(asset);
        }
        let file = self.files.read(&source.folder, name, limits::DATA_FILE_BYTES)?;
        let own =
            Input { folder: source.folder.clone(), name: name.into(), digest: Some(file.digest) };
        let folder = key.1.parent().unwrap_or(&source.folder);
        let file = AssetFile { file, folder, files: &self.files, linked: Mutex::default() };
        let asset = Arc::new(decode(&file)?);
        let made_from: Arc<[Input]> =
            [own].into_iter().chain(locked(&file.linked).drain(..)).collect();
        self.checked.borrow_mut().insert(key.clone(), made_from.clone());
        self.cache.insert(key, asset.clone(), made_from);
        Ok(asset)
    }

    /// Reading the files again also shows that this run may, and has them watched.
    fn is_up_to_date(&self, key: &Key, made_from: Arc<[Input]>) -> bool {
        if self.checked.borrow().get(key).is_some_and(|known| Arc::ptr_eq(known, &made_from)) {
            return true;
        }
        let is_same = |input: &Input| {
            let file = self.files.read(&input.folder, &input.name, limits::DATA_FILE_BYTES);
            file.ok().map(|file| file.digest) == input.digest
        };
        let is_up_to_date = made_from.iter().all(is_same);
        if is_up_to_date {
            self.checked.borrow_mut().insert(key.clone(), made_from);
        }
        is_up_to_date
    }
}

impl AssetFile<'_> {
    pub fn bytes(&self) -> &Arc<[u8]> {
        &self.file.bytes
    }

    /// Reads a file that this one names.
    pub fn read_linked(&self, name: &str) -> Fallible<Arc<[u8]>> {
        let file = self.files.read(self.folder, name, limits::DATA_FILE_BYTES);
        let digest = file.as_ref().ok().map(|file| file.digest);
        locked(&self.linked).push(Input { folder: self.folder.into(), name: name.into(), digest });
        Ok(file?.bytes)
    }
}
