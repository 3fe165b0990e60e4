//! The calls that are under way.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use crate::value::{Function, Value};

#[derive(Default)]
pub struct CallStack {
    /// The locals of every call; those of the innermost begin at `base`.
    pub values: Vec<Value>,
    pub base: usize,
    pub running: Option<Rc<Function>>,
    pub depth: usize,
    /// What a `return` on its way out gives.
    pub returned: Value,
}

/// A local of the innermost call, by its slot.
impl Index<u32> for CallStack {
    type Output = Value;
    #[inline(always)]
    fn index(&self, slot: u32) -> &Value {
        &self.values[self.base + slot as usize]
    }
}

impl IndexMut<u32> for CallStack {
    #[inline(always)]
    fn index_mut(&mut self, slot: u32) -> &mut Value {
        &mut self.values[self.base + slot as usize]
    }
}
