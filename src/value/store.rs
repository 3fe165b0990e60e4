//! The one mutable thing: a row of slots that is a variable, a sequence, a record or an object.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use super::links::Links;
use super::slots::Slots;
use super::{Context, Keys, Value};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::limits;
use crate::base::source::Span;
use crate::catalog::attribute::FIRST_OWN;
use crate::catalog::{Attr, Class, ClassKind, Type};
use crate::motion::color::{Color, Space};

pub struct Store {
    /// Rises with age, so it tells what was made since some moment. Never reused.
    pub serial: u64,
    pub holds: Holds,
    pub slots: RefCell<Slots>,
    /// Whether the cycle collector has it on its list.
    pub(super) suspected: Cell<bool>,
    is_watched: Cell<bool>,
    /// False if no timeline has ever had one of its slots.
    pub was_driven: Cell<bool>,
    pub(super) links: OnceCell<Box<Links>>,
}

pub enum Holds {
    Variable(Cell<Option<Type>>),
    Sequence,
    Record(RefCell<Rc<Keys>>),
    Object(Object),
    /// The `var`s and `def`s of an object of a script's class.
    Members(Class),
}

/// An object has slots only for the attributes that were set, in the order of their indexes.
pub struct Object {
    pub class: Class,
    /// Where the script made it.
    pub span: Cell<Span>,
    present: Cell<[u64; 2]>,
    /// What a later layer attaches to it, such as a playhead or a laid-out text.
    pub(super) attachment: RefCell<Option<Rc<dyn Any>>>,
}

thread_local! {
    static SERIAL: Cell<u64> = const { Cell::new(1) };
    static WATCHED_WRITES: Cell<u64> = const { Cell::new(0) };
}

/// Every store made from now on has a higher serial than this.
pub fn next_serial() -> u64 {
    SERIAL.replace(SERIAL.get() + 1)
}

impl Store {
    pub fn new(holds: Holds, slots: Slots) -> Rc<Store> {
        let serial = next_serial();
        Rc::new(Store {
            serial,
            holds,
            slots: RefCell::new(slots),
            suspected: Cell::new(false),
            is_watched: Cell::new(false),
            was_driven: Cell::new(false),
            links: OnceCell::new(),
        })
    }

    pub fn variable(value: Value) -> Rc<Store> {
        Store::new(Holds::Variable(Cell::new(None)), Slots::One(value))
    }

    pub fn record(keys: Rc<Keys>, values: Vec<Value>) -> Rc<Store> {
        Store::new(Holds::Record(RefCell::new(keys)), values.into())
    }

    pub fn object(class: Class, span: Span, mut fields: Vec<(Attr, Value)>) -> Rc<Store> {
        // Of two values for one attribute, the later one stays.
        fields.reverse();
        fields.sort_by_key(|(attr, _)| attr.index);
        fields.dedup_by_key(|(attr, _)| attr.index);
        debug_assert!(fields.iter().all(|(attr, _)| class.has(attr)), "not of a {class}");
        let present = fields.iter().fold(0, |all, (attr, _)| all | attr.bit());
        let object = Object {
            class,
            span: Cell::new(span),
            present: Cell::new(halves(present)),
            attachment: RefCell::new(None),
        };
        Store::new(Holds::Object(object), fields.into_iter().map(|(_, value)| value).collect())
    }

    #[inline]
    pub fn as_object(&self) -> Option<&Object> {
        if let Holds::Object(object) = &self.holds { Some(object) } else { None }
    }

    #[inline]
    pub fn class(&self) -> Option<Class> {
        self.as_object().map(|object| object.class)
    }

    #[inline]
    pub fn kind(&self) -> Option<ClassKind> {
        self.class().map(|class| class.kind)
    }

    /// Gives a variable its type.
    pub fn declare(&self, declared: Option<Type>) {
        if let Holds::Variable(current) = &self.holds {
            current.set(declared);
        }
    }

    pub fn span(&self) -> Span {
        self.as_object().map_or(Span::default(), |object| object.span.get())
    }

    /// Gives an object another place in the script.
    pub fn move_to(&self, span: Span) {
        self.as_object().into_iter().for_each(|object| object.span.set(span));
    }

    pub fn keys(&self) -> Rc<Keys> {
        if let Holds::Record(keys) = &self.holds { keys.borrow().clone() } else { Rc::default() }
    }

    /// `read_only` is what to call it, if a script may not change it.
    pub fn record_of<'a>(
        fields: impl IntoIterator<Item = (&'a str, Value)>,
        read_only: Option<&'static str>,
    ) -> Rc<Store> {
        let (mut keys, values): (Keys, Vec<Value>) =
            fields.into_iter().map(|(key, value)| (Rc::from(key), value)).unzip();
        keys.read_only = read_only;
        Store::record(Rc::new(keys), values)
    }

    pub fn is_read_only(&self) -> bool {
        matches!(&self.holds, Holds::Record(keys) if keys.borrow().read_only.is_some())
    }

    #[inline]
    pub fn check_writable(&self) -> Fallible<()> {
        match &self.holds {
            Holds::Record(keys) if let Some(name) = keys.borrow().read_only => {
                Err(Diagnostic::error(format!("`{name}` is read-only")))
            }
            _ => Ok(()),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.slots.borrow().len()
    }

    /// What is in a slot, unresolved. Null past the end.
    #[inline]
    pub fn slot(&self, index: usize) -> Value {
        self.slots.borrow().get(index).cloned().unwrap_or_default()
    }

    /// The current value of every slot.
    pub fn values(&self, context: &mut dyn Context) -> Fallible<Vec<Value>> {
        let mut values = self.slots.borrow().to_vec();
        for value in
            values.iter_mut().filter(|value| matches!(value, Value::Bound(_) | Value::Driven(_)))
        {
            *value = std::mem::take(value).resolved(context)?;
        }
        Ok(values)
    }

    #[inline]
    pub fn index_of(&self, key: &str) -> Option<usize> {
        if let Holds::Record(keys) = &self.holds { keys.borrow().find(key) } else { None }
    }

    pub fn field(&self, key: &str, context: &mut dyn Context) -> Fallible<Option<Value>> {
        self.index_of(key).map(|index| self.slot(index).resolved(context)).transpose()
    }

    pub fn add_field(&self, key: Rc<str>) -> usize {
        if let Holds::Record(keys) = &self.holds {
            Rc::make_mut(&mut keys.borrow_mut()).extend([key]);
            self.slots.borrow_mut().push(Value::Null);
        }
        self.len() - 1
    }

    /// One bit for each attribute that has been set.
    #[inline]
    pub fn present(&self) -> u128 {
        self.as_object().map_or(0, Object::present)
    }

    #[inline]
    pub fn has(&self, attr: Attr) -> bool {
        self.debug_check(attr);
        self.present() & attr.bit() != 0
    }

    /// What an attribute was set to, unresolved.
    #[inline]
    pub fn given(&self, attr: Attr) -> Option<Value> {
        self.slot_of(attr).map(|index| self.slot(index))
    }

    #[inline(always)]
    pub fn slot_of(&self, attr: Attr) -> Option<usize> {
        self.debug_check(attr);
        let present = self.present();
        (present & attr.bit() != 0).then(|| (present & (attr.bit() - 1)).count_ones() as usize)
    }

    /// Another class's own attribute would name whatever has its index here.
    #[inline(always)]
    fn debug_check(&self, attr: Attr) {
        debug_assert!(
            attr.index < FIRST_OWN || self.class().is_none_or(|class| class.has(attr)),
            "`{attr}` is of another class"
        );
    }

    /// What is in a slot, if that is a Number or can tell one at once. Else NaN.
    #[inline(always)]
    pub fn ready_number(&self, index: usize) -> f64 {
        match self.slots.borrow().get(index) {
            Some(Value::Number(number)) => *number,
            Some(Value::Driven(driver)) => driver.ready_number(),
            _ => f64::NAN,
        }
    }

    /// Likewise for a Color.
    #[inline(always)]
    pub fn ready_color(&self, index: usize, space: Space) -> Option<Color> {
        match self.slots.borrow().get(index)? {
            Value::Color(color) => Some(*color),
            Value::Driven(driver) => driver.ready_color(space),
            _ => None,
        }
    }

    /// Every built-in attribute that was set, unresolved.
    pub fn all_given(&self) -> impl Iterator<Item = (Attr, Value)> {
        let attrs = self.class().into_iter().flat_map(Class::built_in_attributes);
        attrs.filter_map(|attr| Some((attr, self.given(attr)?)))
    }

    /// The current value of a stored attribute.
    #[inline]
    pub fn get(&self, attr: Attr, context: &mut dyn Context) -> Fallible<Value> {
        match self.given(attr) {
            Some(value) => value.resolved(context),
            None => Ok(attr.initial.into()),
        }
    }

    /// Sets an attribute, with no checks.
    pub fn put(&self, attr: Attr, value: Value) {
        let Some(object) = self.as_object() else { return };
        if self.is_watched.get() && attr.of.base.is_for_nodes() {
            WATCHED_WRITES.set(WATCHED_WRITES.get() + 1);
        }
        let present = object.present();
        let index = (present & (attr.bit() - 1)).count_ones() as usize;
        if present & attr.bit() != 0 {
            return self.put_slot(index, value);
        }
        object.present.set(halves(present | attr.bit()));
        self.slots.borrow_mut().insert(index, value);
    }

    /// Makes it as if the attribute had never been set.
    pub fn remove(&self, attr: Attr) {
        if let Some((object, index)) = self.as_object().zip(self.slot_of(attr)) {
            self.put(attr, Value::Null);
            object.present.set(halves(object.present() & !attr.bit()));
            self.slots.borrow_mut().remove(index);
        }
    }

    #[inline]
    pub fn put_slot(&self, index: usize, value: Value) {
        self.was_driven.set(self.was_driven.get() | matches!(value, Value::Driven(_)));
        // The old value is dropped after the borrow ends, since dropping may reach this store.
        let _old =
            self.slots.borrow_mut().get_mut(index).map(|slot| std::mem::replace(slot, value));
    }

    /// Must come before each change that a script makes to its slots.
    #[inline]
    pub fn note_write(self: &Rc<Self>) {
        if self.is_watched.get() && self.as_object().is_none() {
            WATCHED_WRITES.set(WATCHED_WRITES.get() + 1);
        }
        if self.links.get().is_some() {
            self.claim();
        }
    }

    /// Has each write to it counted by [`Store::watched_writes`]. Of an object, only those to
    /// attributes that hold nodes count.
    pub fn watch(&self) {
        self.is_watched.set(true);
    }

    /// While this stays the same, what was worked out from watched stores is still right.
    pub fn watched_writes() -> u64 {
        WATCHED_WRITES.get()
    }

    pub fn attachment<T: Any>(&self) -> Option<Rc<T>> {
        self.as_object()?.attachment.borrow().clone()?.downcast().ok()
    }

    pub fn attachment_or_default<T: Any + Default>(&self) -> Rc<T> {
        self.attachment().unwrap_or_else(|| self.attach(T::default()))
    }

    pub fn attach<T: Any>(&self, attachment: T) -> Rc<T> {
        let attachment = Rc::new(attachment);
        if let Some(object) = self.as_object() {
            object.attachment.replace(Some(attachment.clone()));
        }
        attachment
    }
}

impl Object {
    #[inline]
    fn present(&self) -> u128 {
        let [low, high] = self.present.get();
        u128::from(low) | u128::from(high) << 64
    }
}

/// Two halves keep a store's alignment, and so its size, down.
fn halves(bits: u128) -> [u64; 2] {
    [bits as u64, (bits >> 64) as u64]
}

/// A script can build a chain of any length, and dropping it is recursive.
impl Drop for Store {
    fn drop(&mut self) {
        let slots = self.slots.get_mut();
        if slots.iter().any(super::cycles::can_refer) || matches!(self.holds, Holds::Object(_)) {
            let slots = std::mem::take(slots);
            let attachment = self.as_object().and_then(|object| object.attachment.take());
            limits::with_stack(|| drop((slots, attachment)));
        }
    }
}
