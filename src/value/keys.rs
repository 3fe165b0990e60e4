//! Finds a record's fields by name.

use std::rc::Rc;

use rustc_hash::FxHashMap;

/// A record's field names, in order.
#[derive(Clone, Default)]
pub struct Keys {
    pub names: Vec<Rc<str>>,
    /// What to call the record, if a script may not change it.
    pub(super) read_only: Option<&'static str>,
    /// Filled only once a scan would be slower.
    index: FxHashMap<Rc<str>, usize>,
}

impl Keys {
    const SCANNED: usize = 12;

    #[inline]
    pub fn find(&self, key: &str) -> Option<usize> {
        if self.names.len() <= Keys::SCANNED {
            self.names.iter().position(|name| **name == *key)
        } else {
            self.index.get(key).copied()
        }
    }
}

impl Extend<Rc<str>> for Keys {
    fn extend<I: IntoIterator<Item = Rc<str>>>(&mut self, names: I) {
        self.names.extend(names);
        if self.names.len() > Keys::SCANNED {
            let known = self.index.len();
            self.index.extend(self.names[known..].iter().cloned().zip(known..));
        }
    }
}

impl FromIterator<Rc<str>> for Keys {
    fn from_iter<I: IntoIterator<Item = Rc<str>>>(names: I) -> Keys {
        let mut keys = Keys::default();
        keys.extend(names);
        keys
    }
}
