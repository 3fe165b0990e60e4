//! The files that nodes name, each decoded once.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Reader;
use super::text::Fonts;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::limits;
use crate::base::source::Sources;
use crate::catalog::Attr;
use crate::io::files::Files;
use crate::value::Store;

pub struct Assets {
    pub(super) files: Arc<Files>,
    sources: Rc<RefCell<Sources>>,
    decoded: RefCell<FxHashMap<(TypeId, PathBuf), Rc<dyn Any>>>,
    pub(super) fonts: Fonts,
    /// Every Row and Column, since a node does not know its parent.
    pub(super) layouts: RefCell<Vec<Weak<Store>>>,
}

impl Assets {
    pub fn new(files: Arc<Files>, sources: Rc<RefCell<Sources>>) -> Assets {
        Assets {
            files,
            sources,
            decoded: RefCell::default(),
            fonts: Fonts::default(),
            layouts: RefCell::default(),
        }
    }

    /// The file that `node` calls `name`. `decode` gets its bytes, and the folder that it is in.
    pub(super) fn load<T: Any>(
        &self,
        node: &Store,
        name: &str,
        decode: impl FnOnce(Arc<[u8]>, &Path) -> Fallible<T>,
    ) -> Fallible<Rc<T>> {
        let folder = self.sources.borrow().get(node.span().file).folder.clone();
        let key = (TypeId::of::<T>(), folder.join(name));
        if let Some(known) =
            self.decoded.borrow().get(&key).and_then(|known| known.clone().downcast().ok())
        {
            return Ok(known);
        }
        let file = self.files.read(&folder, name, limits::DATA_FILE_BYTES)?;
        let decoded = Rc::new(decode(file.bytes, key.1.parent().unwrap_or(&folder))?);
        self.decoded.borrow_mut().insert(key, decoded.clone());
        Ok(decoded)
    }
}

impl Reader<'_> {
    pub(super) fn src(&mut self, node: &Store) -> Fallible<Rc<str>> {
        let missing = || Diagnostic::error("this needs a file").help("name it with `src: \"…\"`");
        self.string(node, Attr::Src)?.filter(|name| !name.is_empty()).ok_or_else(missing)
    }
}
