//! Walks down from some containers, and notes the first that holds each node.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::{BACKDROP, CONTENT, MASK};
use super::descriptor::Node;
use crate::base::diagnostic::Cause;
use crate::catalog::{Attr, Class};
use crate::value::{Context, Glide, Place, Store, Value};

/// Knows the parents below its roots, and walks again only what may have changed.
#[derive(Default)]
pub struct Forest {
    roots: RefCell<Vec<Branch>>,
    /// Whether it goes on into the children of the roots' children.
    is_deep: bool,
    fixed: RefCell<Fixed>,
    /// What binds and timelines add, and when that was.
    bound: RefCell<Option<(Stamp, Rc<Tree>)>>,
}

/// The version, and the number of slots that are bound or animated.
type Stamp = (u64, usize);

/// What is there whatever binds give.
#[derive(Default)]
struct Fixed {
    tree: Tree,
    /// It holds for as long as [`Store::watched_writes`] is this.
    writes: u64,
    roots_walked: usize,
}

/// It keeps no node alive, since a Row that is alive may place its children.
#[derive(Default)]
pub struct Tree {
    /// By the serial of each node.
    parents: FxHashMap<u64, Weak<Store>>,
    entered: FxHashSet<u64>,
    /// The slots that hold a bind or are animated, if they were not read.
    lazy: Vec<Branch>,
    /// Whether it met a bind that is being evaluated, or one that needs such a bind.
    pub has_gaps: bool,
}

/// A slot that holds nodes.
#[derive(Clone)]
struct Branch {
    store: Weak<Store>,
    key: u32,
    /// Of the nodes in it. A mask has none.
    parent: Weak<Store>,
}

impl Branch {
    fn of(container: &Rc<Store>, attr: Attr) -> Branch {
        let store = Rc::downgrade(container);
        let parent = if attr == MASK { Weak::new() } else { store.clone() };
        Branch { store, key: attr.index.into(), parent }
    }
}

impl Forest {
    /// All that is in these attributes, to any depth.
    pub fn below(top: &Rc<Store>, attrs: &[Attr]) -> Forest {
        let roots = attrs.iter().map(|attr| Branch::of(top, attr)).collect();
        Forest { roots: RefCell::new(roots), is_deep: true, ..Forest::default() }
    }

    pub fn add_container(&self, container: &Rc<Store>) {
        let mut roots = self.roots.borrow_mut();
        let has_background = Node::of(container).and_then(Node::layout).is_some();
        for attr in [CONTENT, BACKDROP].into_iter().take(1 + usize::from(has_background)) {
            let count = roots.len();
            push_among_live(&mut roots, Branch::of(container, attr), |it| {
                it.store.strong_count() > 0
            });
            if roots.len() <= count {
                self.fixed.take();
            }
        }
    }

    /// `list` is the content of `parent`, and has gained a last item with no write being counted.
    pub fn note_appended(&self, list: &Rc<Store>, parent: &Rc<Store>) {
        let mut fixed = self.fixed.borrow_mut();
        if fixed.writes == Store::watched_writes() && fixed.roots_walked > 0 {
            fixed.tree.walk(items(list, Rc::downgrade(parent)).take(1).collect(), true, None);
        }
        self.bound.take();
    }

    fn with_fixed<T>(&self, look: impl FnOnce(&Tree) -> T) -> T {
        let mut fixed = self.fixed.borrow_mut();
        let roots = self.roots.borrow();
        if fixed.writes != Store::watched_writes() {
            *fixed = Fixed { writes: Store::watched_writes(), ..Fixed::default() };
        }
        if fixed.roots_walked < roots.len() {
            let fresh = &roots[fixed.roots_walked..];
            fresh.iter().filter_map(|root| root.store.upgrade()).for_each(|store| store.watch());
            fixed.tree.walk(fresh.iter().rev().cloned().collect(), self.is_deep, None);
            fixed.roots_walked = roots.len();
        }
        look(&fixed.tree)
    }

    pub fn fixed_parent(&self, node: &Store) -> Option<Rc<Store>> {
        let known = self.with_fixed(|tree| tree.parents.get(&node.serial).cloned())?;
        known.upgrade().or_else(|| {
            // That one is gone, and another may hold it.
            self.fixed.take();
            self.with_fixed(|tree| tree.parent_of(node))
        })
    }

    /// Reads no bind.
    pub fn surely_lacks(&self, node: &Store) -> bool {
        self.roots.borrow().is_empty()
            || self
                .with_fixed(|tree| tree.lazy.is_empty() && !tree.parents.contains_key(&node.serial))
    }

    /// What the slots that are bound or animated hold now, if there are any. A bind that fails holds nothing.
    pub fn bound_parts(&self, context: &mut dyn Context) -> Option<Rc<Tree>> {
        let count = Some(self.with_fixed(|tree| tree.lazy.len())).filter(|count| *count > 0)?;
        let key = (context.version_for(0), count);
        if let Some((_, known)) = self.bound.borrow().as_ref().filter(|it| it.0 == key) {
            return Some(known.clone());
        }
        let mut tree = Tree::default();
        tree.walk(
            self.with_fixed(|it| it.lazy.iter().rev().cloned().collect()),
            self.is_deep,
            Some(context),
        );
        let tree = Rc::new(tree);
        if !tree.has_gaps {
            self.bound.replace(Some((key, tree.clone())));
        }
        Some(tree)
    }
}

impl Tree {
    pub fn of_values(values: Vec<Value>, context: &mut dyn Context) -> Tree {
        let values = Value::sequence(values);
        let branches = values.store().into_iter().flat_map(|list| items(list, Weak::new()));
        let mut tree = Tree::default();
        tree.walk(branches.collect(), true, Some(context));
        tree
    }

    pub fn parent_of(&self, node: &Store) -> Option<Rc<Store>> {
        self.parents.get(&node.serial)?.upgrade()
    }

    /// The last of `pending` is drawn first. With no context, it reads no bind.
    fn walk(
        &mut self,
        mut pending: Vec<Branch>,
        is_deep: bool,
        mut context: Option<&mut dyn Context>,
    ) {
        // A glide's lists may have no other owner.
        let mut kept = Vec::new();
        let mut lists = FxHashSet::default();
        while let Some(branch) = pending.pop() {
            let Some(store) = branch.store.upgrade() else { continue };
            let mut value = match (Place { store, key: branch.key }.content(), &mut context) {
                (Value::Bound(_) | Value::Driven(_), None) => {
                    self.lazy.push(branch);
                    continue;
                }
                (value, Some(context)) => self.resolved(value, *context),
                (value, None) => value,
            };
            if value.opaque::<Glide>().is_some() {
                value = Value::sequence(
                    Glide::parts(&value).into_iter().map(|(part, _)| part).collect(),
                );
            }
            let Some(store) = value.store() else { continue };
            if context.is_none() {
                store.watch();
            }
            if store.class().is_some_and(Class::is_node) {
                self.note(store, &branch.parent);
                let inner =
                    [MASK, CONTENT, BACKDROP].into_iter().filter(|attr| is_deep && store.has(attr));
                if inner.clone().next().is_some() && self.entered.insert(store.serial) {
                    pending.extend(inner.map(|attr| Branch::of(store, attr)));
                }
            } else if matches!(value, Value::Sequence(_)) && lists.insert(store.serial) {
                pending.extend(items(store, branch.parent));
                kept.push(value);
            }
        }
    }

    fn note(&mut self, node: &Store, parent: &Weak<Store>) {
        if parent.strong_count() > 0 {
            let known = self.parents.entry(node.serial).or_default();
            if known.strong_count() == 0 {
                *known = parent.clone();
            }
        }
    }

    fn resolved(&mut self, value: Value, context: &mut dyn Context) -> Value {
        if matches!(&value, Value::Bound(bind) if bind.evaluating.get()) {
            self.has_gaps = true;
            return Value::Null;
        }
        value.resolved(context).unwrap_or_else(|error| {
            self.has_gaps |= error.cause == Some(Cause::BindCycle);
            Value::Null
        })
    }
}

/// The first goes last.
fn items(list: &Rc<Store>, parent: Weak<Store>) -> impl Iterator<Item = Branch> {
    let branch = move |key| Branch { store: Rc::downgrade(list), key, parent: parent.clone() };
    (0..list.len() as u32).rev().map(branch)
}

/// Drops what is dead whenever the list would have to grow.
pub fn push_among_live<T>(list: &mut Vec<T>, item: T, is_live: fn(&T) -> bool) {
    if list.len() == list.capacity() {
        list.retain(is_live);
        list.reserve(list.len());
    }
    list.push(item);
}
