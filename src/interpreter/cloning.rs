//! `clone()`: a copy of a node and its children, with their present values.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Interpreter;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::limits;
use crate::base::source::Span;
use crate::catalog::{Access, Attr, BaseType, Class, ClassKind, Role};
use crate::scene::attributes::{BACKDROP, BESIDE, CONTENT, MASK, SHOWN};
use crate::scene::is_extended;
use crate::value::{Glide, Place, Store, Value, check_nesting, next_serial};

struct Copying {
    /// The serials of the node and of those that it holds. Any other node stays a reference.
    inside: FxHashSet<u64>,
    /// By the serial of each original.
    copies: FxHashMap<u64, Value>,
    /// The serial that stores had reached when it began.
    since: u64,
    span: Span,
    depth: usize,
}

impl Copying {
    /// Puts its copy in place of each original in `pending`, and in the new sequences and records there.
    /// A class's body may also have given a copy an older one, which others share.
    fn redirect(&self, mut pending: Vec<Place>) {
        let mut seen = FxHashSet::default();
        while let Some(place) = pending.pop() {
            match place.content() {
                Value::Object(original) if let Some(twin) = self.copies.get(&original.serial) => {
                    place.put(twin.clone());
                }
                Value::Sequence(store) | Value::Record(store)
                    if store.born() >= self.since && seen.insert(store.serial) =>
                {
                    pending.extend((0..store.len()).map(|index| Place::slot(store.clone(), index)));
                }
                _ => {}
            }
        }
    }
}

impl Interpreter {
    pub(super) fn clone_node(&mut self, node: &Rc<Store>, span: Span) -> Fallible<Value> {
        if let Some(class) = node.class().filter(|class| class.is_piece) {
            let error = Diagnostic::error(format!(
                "a {class} is a piece of another node, and cannot be cloned alone"
            ));
            return Err(error.help("clone the node that it is from"));
        }
        let inside = self.descendants(node)?;
        let mut copying =
            Copying { inside, copies: FxHashMap::default(), since: next_serial(), span, depth: 0 };
        let copy = self.copy_of(&Value::Object(node.clone()), &mut copying)?;
        // A node that lies beside another of the same copy lies beside that one's copy.
        for copy in copying.copies.values().filter_map(Value::object).filter(|it| it.has(BESIDE)) {
            if let Some(Value::Object(other)) = copy.given(BESIDE)
                && let Some(twin) = copying.copies.get(&other.serial)
            {
                Place::attribute(copy.clone(), BESIDE).put(twin.clone());
            }
        }
        let variables = copying.copies.values().filter_map(Value::object).flat_map(|copy| {
            let variables = copy.class().into_iter().flat_map(variables_of);
            variables.map(|variable| Place::attribute(copy.clone(), variable))
        });
        copying.redirect(variables.collect());
        copy.object().filter(|it| it.has(SHOWN)).inspect(|it| it.put(SHOWN, Value::Number(1.0)));
        Ok(copy)
    }

    fn descendants(&mut self, node: &Rc<Store>) -> Fallible<FxHashSet<u64>> {
        let mut found = FxHashSet::default();
        let mut pending = vec![node.clone()];
        while let Some(node) = pending.pop() {
            if found.insert(node.serial) {
                let words = node
                    .all_given()
                    .map(|(attr, _)| attr)
                    .filter(|it| it.of.base == BaseType::Words);
                let holders: Vec<Attr> =
                    [CONTENT, MASK, BACKDROP].into_iter().chain(words).collect();
                for attr in holders.into_iter().filter(|attr| node.has(attr)) {
                    let things = Glide::as_read(node.get(attr, self)?).things(self)?;
                    pending.extend(things.iter().filter_map(Value::object).cloned());
                }
            }
        }
        Ok(found)
    }

    fn copy_of(&mut self, value: &Value, copying: &mut Copying) -> Fallible<Value> {
        let Some(store) = value.store() else { return Ok(value.clone()) };
        if let Some(copy) = copying.copies.get(&store.serial) {
            return Ok(copy.clone());
        }
        check_nesting(copying.depth / 2)?;
        self.spend(store.len() + 4)?;
        copying.depth += 1;
        let copy = limits::with_stack(|| match (value, store.class()) {
            (_, Some(class)) if is_copied(class, store, copying) => {
                self.copy_of_object(store, class, copying)
            }
            (Value::Object(_), _) => Ok(value.clone()),
            _ => {
                let parts = store.values(self)?;
                let parts = parts
                    .iter()
                    .map(|part| self.copy_of(part, copying))
                    .collect::<Fallible<_>>()?;
                Ok(match value {
                    Value::Record(_) => Value::Record(Store::record(store.keys(), parts)),
                    _ => Value::sequence(parts),
                })
            }
        })?;
        copying.depth -= 1;
        Ok(copy)
    }

    fn copy_for(&mut self, attr: Attr, value: Value, copying: &mut Copying) -> Fallible<Value> {
        let is_reference = attr.of.base == BaseType::NodeOrStage;
        if is_reference { Ok(value) } else { self.copy_of(&value, copying) }
    }

    fn copy_of_object(
        &mut self,
        original: &Rc<Store>,
        class: Class,
        copying: &mut Copying,
    ) -> Fallible<Value> {
        self.scene.census().inspect(|census| census.note_copy(original.span()));
        // What refers back to it while it is being copied is redirected at the end.
        copying.copies.insert(original.serial, Value::Object(original.clone()));
        if class.kind == ClassKind::Clip {
            let shapes = original.slots.borrow().clone();
            copying.inside.extend(shapes.iter().filter_map(|shape| Some(shape.object()?.serial)));
        }
        let fields = self.copied_fields(original, class, copying)?;
        let copy = match class.script {
            Some(_) => self.instantiate(class, copying.span, fields)?,
            None => Store::object(class, copying.span, fields),
        };
        self.copy_later_changes(original, &copy, copying)?;
        let span = copying.span;
        self.with_scene(|scene| scene.prepare(&copy, &|_| span))?;
        for (piece, twin) in self.with_scene(|scene| scene.changed_pieces(original, &copy))? {
            for (attr, value) in
                self.copied_fields(&piece, piece.class().unwrap_or(class), copying)?
            {
                Place::attribute(twin.clone(), attr).put(value);
            }
        }
        copying.copies.insert(original.serial, Value::Object(copy.clone()));
        Ok(Value::Object(copy))
    }

    /// The body has made its objects and sequences again, but the original's may have changed since.
    fn copy_later_changes(
        &mut self,
        original: &Rc<Store>,
        copy: &Rc<Store>,
        copying: &mut Copying,
    ) -> Fallible<()> {
        for (attr, _) in Vec::from_iter(original.all_given()) {
            let Some(made) = original.made_by_body(attr.bit()) else { continue };
            let value = self.attribute(original, attr)?;
            if value.store().is_none_or(|it| it.make_up() == made) {
                continue;
            }
            if let Some(Value::Sequence(remade)) = copy.given(attr).filter(|_| made.len() > 1)
                && remade.len() == made.len() - 1
            {
                let twins = made[1..].iter().copied().zip(remade.values(self)?);
                copying.copies.extend(twins.filter(|(serial, _)| *serial != 0));
            }
            let value = self.copy_for(attr, value, copying)?;
            Place::attribute(copy.clone(), attr).put(value);
        }
        Ok(())
    }

    fn copied_fields(
        &mut self,
        original: &Rc<Store>,
        class: Class,
        copying: &mut Copying,
    ) -> Fallible<Vec<(Attr, Value)>> {
        let stored = (0..u8::MAX).filter_map(|index| class.attribute_at(index.into()));
        let stored = stored.filter(|attr| original.has(attr) || is_extended(attr));
        let mut fields = Vec::new();
        for attr in variables_of(class).chain(stored) {
            let content = Place::attribute(original.clone(), attr).content();
            // `show` keeps a node unseen until a key that the copy will not have.
            let awaits_its_key = attr == SHOWN && matches!(content, Value::Number(_));
            if matches!(content, Value::Unset) || awaits_its_key {
                continue;
            }
            let value = self.attribute(original, attr)?;
            // Its class's body makes these again, for the copy's own members.
            let is_remade =
                matches!(content, Value::Bound(_) | Value::Function(_)) || value.store().is_some();
            if is_remade
                && !matches!(attr.role, Role::Member(_))
                && original.class_defaults() & attr.bit() != 0
            {
                continue;
            }
            fields.push((attr, self.copy_for(attr, value, copying)?));
        }
        Ok(fields)
    }
}

fn variables_of(class: Class) -> impl Iterator<Item = Attr> {
    class.stored_members().filter(|member| member.access == Access::Full)
}

fn is_copied(class: Class, object: &Store, copying: &Copying) -> bool {
    match class.kind {
        ClassKind::Gradient | ClassKind::Effect | ClassKind::Clip | ClassKind::Span => true,
        _ => !class.is_piece && copying.inside.contains(&object.serial),
    }
}
