//! What the interpreter asks of the runtime.

use std::rc::Rc;

use crate::base::diagnostic::Fallible;
use crate::base::time::Time;
use crate::catalog::PlayStatus;
use crate::value::{Context, Store, Value};

/// What the runtime does for the interpreter, which knows no clock.
pub trait Playback {
    /// For a script, whose picture then may never be still.
    fn now(&self) -> Time;
    fn clock_time(&self) -> Time;
    fn speech(&self, context: &mut dyn Context) -> Fallible<Option<Speech>>;
    fn control(
        &self,
        timeline: &Rc<Store>,
        control: Control,
        context: &mut dyn Context,
    ) -> Fallible<()>;
    fn status(
        &self,
        timeline: &Store,
        status: PlayStatus,
        context: &mut dyn Context,
    ) -> Fallible<Value>;
}

#[derive(Clone, Copy)]
pub enum Control {
    Start,
    Stop,
    Pause,
    Resume,
    Reverse,
    PlayTo(Time),
    SetPosition(f64),
    SetRate(f64),
    /// Its `position` has been bound.
    Follow,
}

/// What `say` is saying.
pub struct Speech {
    pub text: Rc<str>,
    pub elapsed: Time,
    pub length: Time,
}

impl super::Interpreter {
    pub(super) fn speech(&mut self) -> Fallible<Option<Speech>> {
        self.playback.clone().speech(self)
    }
}
