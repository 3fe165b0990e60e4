//! How classes, attributes, types and built-in functions are described. Each description stands
//! beside the code that it describes; a [`Catalog`] lists them all, for the compiler and the tools.

pub mod attribute;
mod choice;
mod class;
pub mod script_class;
pub mod signature;
mod types;
mod unknown;

use std::any::Any;

use rustc_hash::FxHashMap;

pub use attribute::{Access, Attr, Attribute, Initial, PlayStatus, Role};
pub use choice::Choice;
pub use class::{Class, ClassInfo, ClassKind};
pub use signature::{Receiver, Signature};
pub use types::{BaseType, Cardinality, Component, Fields, Type, ValueType};

/// Code that a later layer attaches to a description, and that only it can name the type of.
pub type Hook = &'static (dyn Any + Sync);

/// Its name and its source.
pub type StandardModule = (&'static str, fn() -> &'static str);

/// All that is built in.
pub struct Catalog {
    pub classes: Vec<Class>,
    /// A built-in function or method is known by its place here.
    pub signatures: Vec<&'static Signature>,
    pub modules: &'static [StandardModule],
    by_name: FxHashMap<&'static str, Vec<u32>>,
}

/// `std/plot` for `std/plot/axes`, which is a part of it that only the library can import.
pub fn whole_module(name: &str) -> &str {
    name.match_indices('/').nth(1).map_or(name, |(end, _)| &name[..end])
}

impl Catalog {
    pub fn new(
        classes: Vec<Class>,
        signatures: Vec<&'static Signature>,
        modules: &'static [StandardModule],
    ) -> Catalog {
        let mut by_name: FxHashMap<_, Vec<u32>> = FxHashMap::default();
        for (index, signature) in (0..).zip(&signatures) {
            by_name.entry(signature.name).or_default().push(index);
        }
        Catalog { classes, signatures, modules, by_name }
    }

    pub fn class(&self, name: &str) -> Option<Class> {
        self.classes.iter().copied().find(|class| class.name == name)
    }

    pub fn is_module(&self, name: &str) -> bool {
        self.modules.iter().any(|(known, _)| *known == name)
    }

    /// Those that scripts can import.
    pub fn public_modules(&self) -> impl Iterator<Item = &'static str> {
        self.modules.iter().map(|(name, _)| *name).filter(|name| whole_module(name) == *name)
    }

    pub fn is_stage(&self, class_name: &str) -> bool {
        self.class(class_name).is_some_and(|class| class.kind == ClassKind::Stage)
    }

    /// What each class that has an attribute of this name means by it.
    pub fn attributes_named(&self, name: &str) -> impl Iterator<Item = Attr> {
        self.classes.iter().filter_map(move |class| class.attribute(name))
    }

    pub fn is_play_position(&self, name: &str) -> bool {
        self.attributes_named(name).any(|attr| matches!(attr.role, Role::PlayPosition))
    }

    /// The classes that a script can write a literal of.
    pub fn constructible(&self) -> impl Iterator<Item = Class> {
        self.classes.iter().copied().filter(|class| !class.is_piece)
    }

    /// The type that a script declares by this name.
    pub fn base_type(&self, name: &str) -> Option<BaseType> {
        BaseType::named(name).or_else(|| self.class(name).map(Class::declared_type))
    }

    pub fn function(&self, name: &str) -> Option<u32> {
        self.find(name, |signature| signature.receiver == Receiver::None)
    }

    /// One that only the standard library can name.
    pub fn internal_function(&self, name: &str) -> Option<u32> {
        self.find(name, |signature| signature.receiver == Receiver::StandardLibrary)
    }

    pub fn method(&self, owner: ValueType, name: &str) -> Option<u32> {
        let is_hidden = || owner.class().is_some_and(|class| class.member(name).is_some());
        self.find(name, |signature| signature.receiver.admits(owner)).filter(|_| !is_hidden())
    }

    pub fn signature(&self, index: u32) -> &'static Signature {
        self.signatures[index as usize]
    }

    pub fn functions(&self) -> impl Iterator<Item = &'static Signature> {
        self.signatures.iter().copied().filter(|signature| signature.receiver == Receiver::None)
    }

    pub fn methods(&self) -> impl Iterator<Item = &'static Signature> {
        self.signatures.iter().copied().filter(|signature| {
            !matches!(signature.receiver, Receiver::None | Receiver::StandardLibrary)
        })
    }

    pub fn methods_of(&self, owner: ValueType) -> impl Iterator<Item = &'static Signature> {
        self.methods().filter(move |method| method.receiver.admits(owner))
    }

    fn find(&self, name: &str, fits: impl Fn(&Signature) -> bool) -> Option<u32> {
        self.by_name.get(name)?.iter().copied().find(|&index| fits(self.signature(index)))
    }
}
