//! The Stage of a run. It is there from the start, and gives a picture once something is put on it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::Scene;
use super::nodes::stage::{HEIGHT, STAGE, WIDTH};
use crate::base::source::Span;
use crate::catalog::{Attr, Class};
use crate::value::Store;

pub(super) struct StageState {
    object: RefCell<Rc<Store>>,
    has_picture: Cell<bool>,
    /// Whether `Stage { … }` has filled it in.
    is_declared: Cell<bool>,
    last_mention: Cell<Span>,
    /// Where its width and its height were first read before that.
    early_reads: Cell<[Option<Span>; 2]>,
}

impl Default for StageState {
    fn default() -> StageState {
        StageState {
            object: RefCell::new(Store::object(Class(&STAGE), Span::default(), Vec::new())),
            has_picture: Cell::default(),
            is_declared: Cell::default(),
            last_mention: Cell::default(),
            early_reads: Cell::default(),
        }
    }
}

impl StageState {
    pub fn object(&self) -> Rc<Store> {
        self.object.borrow().clone()
    }
}

impl Scene {
    /// The Stage, if it gives a picture.
    pub fn stage(&self) -> Option<Rc<Store>> {
        self.stage.has_picture.get().then(|| self.stage.object())
    }

    /// The Stage, if `Stage { … }` has run.
    pub fn declared_stage(&self) -> Option<Rc<Store>> {
        self.stage.is_declared.get().then(|| self.stage.object())
    }

    pub fn stage_object(&self) -> Rc<Store> {
        self.stage.object()
    }

    /// A script names `stage` there.
    pub fn mention_stage(&self, span: Span) -> Rc<Store> {
        self.stage.last_mention.set(span);
        self.stage.object()
    }

    /// What is written at `span` makes the Stage give a picture.
    pub fn raise_curtain(&self, span: Span) {
        if !self.stage.has_picture.replace(true) {
            self.stage.object().move_to(span);
        }
    }

    /// `stage` is the one that there has been all along, unless a REPL replaces that.
    pub fn declare_stage(&self, stage: Rc<Store>, span: Span) {
        stage.move_to(span);
        self.parents.set_stage(&stage);
        self.stage.object.replace(stage);
        self.stage.has_picture.set(true);
        self.stage.is_declared.set(true);
    }

    /// One of the Stage's attributes has been read, and has its default.
    pub fn note_default_read(&self, attr: Attr) {
        let mut reads = self.stage.early_reads.get();
        if let Some(side) = side_of(attr).filter(|_| !self.stage.is_declared.get()) {
            reads[side].get_or_insert(self.stage.last_mention.get());
            self.stage.early_reads.set(reads);
        }
    }

    pub fn early_read_of(&self, attr: Attr) -> Option<Span> {
        self.stage.early_reads.get()[side_of(attr)?]
    }

    /// What `work` reads of the Stage's size gives the script no value.
    pub fn without_early_reads<T>(&self, work: impl FnOnce() -> T) -> T {
        let reads = self.stage.early_reads.get();
        let result = work();
        self.stage.early_reads.set(reads);
        result
    }
}

pub fn side_of(attr: Attr) -> Option<usize> {
    [WIDTH, HEIGHT].iter().position(|side| *side == attr)
}
