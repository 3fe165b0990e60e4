//! The classes that scripts declare. They are described as built-in ones are, and so live as long
//! as the process. A script that is compiled again gets the same descriptions.

use std::sync::{Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::attribute::{MEMBER, stored};
use super::{
    Access, Attribute, BaseType, Cardinality, Class, ClassInfo, ClassKind, Initial, Role, Type,
};

pub struct ScriptClass {
    /// Its place among the classes of its program.
    pub ordinal: usize,
    /// Those that it inherits too. A member's type may be the class itself, so they come later.
    members: OnceLock<Vec<Attribute>>,
}

/// A class as a file declares it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ClassDraft {
    pub name: String,
    pub doc: String,
    pub ordinal: usize,
    /// One of the same file comes before it.
    pub base: Option<ClassReference>,
    pub members: Vec<MemberDraft>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct MemberDraft {
    pub name: String,
    pub doc: String,
    pub kind: MemberKind,
    pub of: TypeDraft,
    /// Its initial value as it is written, or a function's parameters.
    pub written: String,
    pub glides: bool,
    pub is_from_library: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum MemberKind {
    Variable,
    Constant,
    Function,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TypeDraft {
    Known(Type),
    /// By its place among the drafts.
    Drafted(usize, Cardinality),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ClassReference {
    Known(Class),
    Drafted(usize),
}

impl ScriptClass {
    pub fn members(&'static self) -> &'static [Attribute] {
        self.members.get().map_or(&[], Vec::as_slice)
    }
}

/// The classes of one file, in the same order.
#[expect(clippy::mutable_key_type, reason = "a Class is hashed by its address")]
pub fn described(drafts: Vec<ClassDraft>) -> Vec<Class> {
    type Known = FxHashMap<&'static [ClassDraft], Vec<Class>>;
    static KNOWN: Mutex<Option<Known>> = Mutex::new(None);
    let mut known = crate::base::locked(&KNOWN);
    let known = known.get_or_insert_default();
    if let Some(classes) = known.get(&drafts[..]) {
        return classes.clone();
    }
    let drafts: &'static [ClassDraft] = drafts.leak();
    let mut classes = Vec::with_capacity(drafts.len());
    for draft in drafts {
        let base = draft.base.map(|base| match base {
            ClassReference::Known(class) => class,
            ClassReference::Drafted(index) => classes[index],
        });
        classes.push(without_members(draft, base));
    }
    for (draft, class) in drafts.iter().zip(&classes) {
        let members = members(draft, class.base, &classes);
        class.script.map(|script| script.members.set(members));
    }
    known.insert(drafts, classes.clone());
    classes
}

fn without_members(draft: &'static ClassDraft, base: Option<Class>) -> Class {
    let plain = ClassInfo::new("", ClassKind::Plain, "", "", &[]);
    let mut info = base.map_or(plain, |base| *base.0);
    info.name = &draft.name;
    info.doc = &draft.doc;
    info.example = "";
    info.base = base;
    let script = ScriptClass { ordinal: draft.ordinal, members: OnceLock::new() };
    info.script = Some(Box::leak(Box::new(script)));
    Class(Box::leak(Box::new(info)))
}

fn members(draft: &'static ClassDraft, base: Option<Class>, classes: &[Class]) -> Vec<Attribute> {
    let inherited = base.map(Class::members).unwrap_or_default();
    let is_overridden = |attr: &&Attribute| draft.members.iter().any(|own| own.name == attr.name);
    let mut members: Vec<Attribute> =
        inherited.iter().filter(|it| !is_overridden(it)).copied().collect();
    let mut slots = base.map_or(0, Class::member_slots);
    for member in &draft.members {
        let of = match member.of {
            TypeDraft::Known(of) => of,
            TypeDraft::Drafted(index, cardinality) => {
                Type { base: BaseType::Class(classes[index]), cardinality }
            }
        };
        let attribute = stored(&member.name, of, Initial::Written(&member.written), &member.doc)
            .numbered(MEMBER)
            .access(if member.kind == MemberKind::Variable {
                Access::Full
            } else {
                Access::ReadOnly
            });
        let attribute = if member.glides { attribute.gliding() } else { attribute };
        let attribute = Attribute { is_from_library: member.is_from_library, ..attribute };
        members.push(match member.kind {
            MemberKind::Function => attribute.role(Role::Method),
            MemberKind::Variable | MemberKind::Constant => {
                slots += 1;
                attribute.role(Role::Member(slots as u32 - 1))
            }
        });
    }
    members
}
