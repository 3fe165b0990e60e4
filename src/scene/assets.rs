//! The files that nodes name. Each is decoded when it is first needed, and outlives a rewind and a
//! reload for as long as its file is not saved again and the budget has room.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex, Weak};

use rustc_hash::FxHashMap;

use crate::base::diagnostic::Fallible;
use crate::base::source::{Source, Sources, Span};
use crate::base::{limits, locked};
use crate::io::file_system::Stamp;
use crate::io::files::{Files, LazyFile};
use crate::value::Store;

pub trait Asset: Any + Send + Sync {
    /// About how much memory it holds.
    fn bytes(&self) -> usize;

    fn is_photo(&self) -> bool {
        false
    }

    /// Whether a picture holds a part of it.
    fn is_shown(&self) -> bool {
        false
    }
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
    /// The versions of the script that have opened a photo. Each has `Files` of its own, which go with it.
    photo_users: Vec<Weak<Files>>,
}

/// What it is decoded as, and the path by which it was named.
type Key = (TypeId, PathBuf);

struct Entry {
    asset: Arc<dyn Asset>,
    bytes: usize,
    last_use: u64,
    made_from: Arc<[Input]>,
}

/// A file that decoding asked for.
struct Input {
    folder: PathBuf,
    name: String,
    /// `None` if it could not be read.
    stamp: Option<Stamp>,
    is_read: bool,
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
    file: LazyFile,
    bytes: Arc<[u8]>,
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

    /// Whether a run has opened one. That lasts through a rewind, but not through a reload.
    pub fn has_had_a_photo(&self) -> bool {
        locked(&self.contents).photo_users.iter().any(|files| files.strong_count() > 0)
    }

    fn note_photo_user(&self, files: &Arc<Files>) {
        let files = Arc::downgrade(files);
        let users = &mut locked(&self.contents).photo_users;
        users.retain(|user| user.strong_count() > 0 && !user.ptr_eq(&files));
        users.push(files);
    }

    fn get<T: Asset>(&self, key: &Key) -> Option<(Arc<T>, Arc<[Input]>)> {
        let contents = &mut *locked(&self.contents);
        let entry = contents.entries.get_mut(key)?;
        contents.uses += 1;
        entry.last_use = contents.uses;
        let asset: Arc<dyn Any + Send + Sync> = entry.asset.clone();
        Some((asset.downcast().ok()?, entry.made_from.clone()))
    }

    fn insert<T: Asset>(&self, key: Key, asset: Arc<T>, made_from: Arc<[Input]>) {
        let contents = &mut *locked(&self.contents);
        let bytes = asset.bytes() + size_of::<Entry>() + key.1.as_os_str().len();
        contents.uses += 1;
        let entry = Entry { asset, bytes, last_use: contents.uses, made_from };
        contents.bytes += bytes;
        contents.bytes -= contents.entries.insert(key, entry).map_or(0, |stale| stale.bytes);
        if contents.bytes > self.budget {
            // With some room to spare, since each look goes through them all.
            contents.evict(self.budget / 8 * 7);
        }
    }
}

impl Contents {
    /// The least recently used go first. Dropping what a picture still shows would free nothing.
    fn evict(&mut self, budget: usize) {
        let is_idle =
            |entry: &Entry| Arc::strong_count(&entry.asset) == 1 && !entry.asset.is_shown();
        let idle = self.entries.iter().filter(|(_, entry)| is_idle(entry));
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
        self.cached(node, name, |folder| self.decode(folder, name, decode))
    }

    /// As `load`, for a file that is never read whole.
    pub(super) fn load_unread<T: Asset>(
        &self,
        node: &Store,
        name: &str,
        open: impl FnOnce(&LazyFile) -> Fallible<T>,
    ) -> Fallible<Arc<T>> {
        self.cached(node, name, |folder| {
            let file = self.files.find(folder, name)?;
            let own = Input {
                folder: folder.into(),
                name: name.into(),
                stamp: file.stamp,
                is_read: false,
            };
            Ok((open(&file)?, [own].into()))
        })
    }

    fn cached<T: Asset>(
        &self,
        node: &Store,
        name: &str,
        make: impl FnOnce(&Path) -> Fallible<(T, Arc<[Input]>)>,
    ) -> Fallible<Arc<T>> {
        let source = self.source(node.span());
        let key = (TypeId::of::<T>(), source.folder.join(name));
        let asset = if let Some((asset, made_from)) = self.cache.get::<T>(&key)
            && self.is_up_to_date(&key, made_from)
        {
            asset
        } else {
            let (asset, made_from) = make(&source.folder)?;
            let asset = Arc::new(asset);
            self.checked.borrow_mut().insert(key.clone(), made_from.clone());
            self.cache.insert(key, asset.clone(), made_from);
            asset
        };
        if asset.is_photo() {
            self.cache.note_photo_user(&self.files);
        }
        Ok(asset)
    }

    pub(super) fn source(&self, span: Span) -> Arc<Source> {
        self.sources.borrow().get(span.file).clone()
    }

    /// As `load`, for what is not worth keeping.
    pub(super) fn load_afresh<T>(
        &self,
        node: &Store,
        name: &str,
        decode: impl FnOnce(&AssetFile) -> Fallible<T>,
    ) -> Fallible<T> {
        let source = self.source(node.span());
        self.decode(&source.folder, name, decode).map(|(asset, _)| asset)
    }

    fn decode<T>(
        &self,
        folder: &Path,
        name: &str,
        decode: impl FnOnce(&AssetFile) -> Fallible<T>,
    ) -> Fallible<(T, Arc<[Input]>)> {
        let file = self.files.open(folder, name)?;
        let own =
            Input { folder: folder.into(), name: name.into(), stamp: file.stamp, is_read: true };
        let path = folder.join(name);
        let file = AssetFile {
            bytes: file.bytes()?,
            file,
            folder: path.parent().unwrap_or(folder),
            files: &self.files,
            linked: Mutex::default(),
        };
        let asset = decode(&file)?;
        let made_from = [own].into_iter().chain(locked(&file.linked).drain(..)).collect();
        Ok((asset, made_from))
    }

    /// Opening the files again also shows that this run may, and has them watched.
    fn is_up_to_date(&self, key: &Key, made_from: Arc<[Input]>) -> bool {
        if self.checked.borrow().get(key).is_some_and(|known| Arc::ptr_eq(known, &made_from)) {
            return true;
        }
        let is_same = |input: &Input| {
            let open = if input.is_read { Files::open } else { Files::find };
            let file = open(&self.files, &input.folder, &input.name);
            file.ok().and_then(|file| file.stamp) == input.stamp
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
        &self.bytes
    }

    /// For reading it again later.
    pub fn lazy(&self) -> &LazyFile {
        &self.file
    }

    /// Reads a file that this one names.
    pub fn read_linked(&self, name: &str) -> Fallible<Arc<[u8]>> {
        let file = self.files.open(self.folder, name);
        let stamp = file.as_ref().ok().and_then(|file| file.stamp);
        locked(&self.linked).push(Input {
            folder: self.folder.into(),
            name: name.into(),
            stamp,
            is_read: true,
        });
        file?.bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::file_system::Memory;

    #[test]
    fn a_photo_counts_for_as_long_as_the_version_that_opened_it_lives() {
        let cache = AssetCache::default();
        let [old, new] = [(); 2].map(|()| Arc::new(Files::new(Arc::new(Memory::default()), [])));
        assert!(!cache.has_had_a_photo());
        cache.note_photo_user(&new);
        cache.note_photo_user(&old);
        drop(old);
        assert!(cache.has_had_a_photo());
        drop(new);
        assert!(!cache.has_had_a_photo());
    }
}
