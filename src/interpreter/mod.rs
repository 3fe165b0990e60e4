//! Runs script code. `compile` resolves every name first; the rest walks the resulting tree.

mod arithmetic;
pub mod assignment;
mod calls;
mod collect;
mod evaluate;
mod keys;
pub mod library;
mod lints;
mod objects;
mod operators;
mod places;
mod program;
pub mod unknown;

use std::cell::RefCell;
use std::io::Write;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashSet;

pub use crate::compile::{ParsedFile, STANDARD_LIBRARY, SymbolIndex, standard_module_with};
pub use assignment::read_only;
pub use program::{Entry, Query};
pub use unknown::unknown_member;

use crate::base::diagnostic::{Cause, Diagnostic, Fallible};
use crate::base::number;
use crate::base::source::{Sources, Span};
use crate::base::time::Time;
use crate::catalog::{Attr, Choice};
use crate::geometry::outline::Outline;
use crate::io::files::Files;
use crate::io::unwritable;
use crate::motion::color::Space;
use crate::motion::noise::Random;
use crate::scene::{Assets, Reader};
use crate::value::cycles::CycleCollector;
use crate::value::{Bind, Context, Function, Place, Store, Value};
use crate::{compile, timeline};

/// What the runtime does for the interpreter, which knows no clock.
pub trait Playback {
    fn now(&self) -> Time;
    fn control(
        &self,
        timeline: &Rc<Store>,
        control: Control,
        context: &mut dyn Context,
    ) -> Fallible<()>;
    /// `position`, `time`, `running` or `paused`.
    fn status(&self, timeline: &Store, attr: Attr, context: &mut dyn Context) -> Fallible<Value>;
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

#[derive(Clone)]
pub struct Settings {
    pub seed: u64,
    pub max_steps: u64,
    /// Names of top-level variables, each with the expression that replaces its initial value.
    pub overrides: Vec<(String, String)>,
    /// Whether this is a REPL, where a later Stage replaces an earlier one.
    pub is_interactive: bool,
    /// Stops the running code when it is set.
    pub interrupt: Arc<AtomicBool>,
}

impl Default for Settings {
    fn default() -> Settings {
        let (overrides, interrupt) = Default::default();
        Settings {
            seed: 0,
            max_steps: crate::base::limits::EVALUATION_STEPS,
            overrides,
            is_interactive: false,
            interrupt,
        }
    }
}

/// Where a script prints.
pub type Output = Rc<RefCell<dyn Write>>;

pub struct Interpreter {
    pub sources: Rc<RefCell<Sources>>,
    pub stage: Option<Rc<Store>>,
    /// The record `mouse`.
    pub mouse: Rc<Store>,
    pub output: Option<Output>,
    pub assets: Rc<Assets>,
    /// Whether the script has a handler, a Slider or a use of `mouse`, and so wants input.
    pub listens: bool,
    /// Whether it has `onEnter` or `onExit`, which need a hit test for every move.
    pub hovers: bool,
    /// Set whenever `now` is read, since a picture that reads it is never still.
    pub has_read_now: bool,
    pub main: Rc<Store>,
    pub settings: Settings,
    pub files: Arc<Files>,
    playback: Rc<dyn Playback>,
    pub program: compile::Program,
    /// The locals of every call under way; those of the innermost begin at `base`.
    stack: Vec<Value>,
    base: usize,
    running: Option<Rc<Function>>,
    depth: usize,
    returned: Value,
    collector: Option<Box<collect::Collector>>,
    /// In a bind or an interpolator, stores older than this may not change.
    pure_since: Option<u64>,
    version: u64,
    /// The steps until the next look at `interrupt`, and those allowed after them.
    fuel: i64,
    reserve: u64,
    /// Since memory was last looked at, counting the fuel that is left.
    steps_taken: i64,
    random: Random,
    fps: f64,
    first_frame_literal: Option<Span>,
    color_space: Option<(u64, Space)>,
    lints: Option<lints::Lints>,
    warnings: Vec<Diagnostic>,
    warned: FxHashSet<(Option<Span>, String)>,
    suspects: CycleCollector,
}

impl Interpreter {
    pub fn new(
        settings: Settings,
        files: Arc<Files>,
        playback: Rc<dyn Playback>,
        output: Option<Output>,
    ) -> Interpreter {
        let sources = Rc::new(RefCell::new(Sources::default()));
        let mouse =
            [("x", Value::Number(0.0)), ("y", Value::Number(0.0)), ("down", Value::Boolean(false))];
        Interpreter {
            assets: Rc::new(Assets::new(files.clone(), sources.clone())),
            sources,
            stage: None,
            mouse: Store::read_only_record("mouse", mouse),
            output,
            main: timeline::objects::timeline(Rc::default(), Span::default()),
            random: Random::new(settings.seed),
            settings,
            files,
            playback,
            program: compile::Program::default(),
            stack: Vec::new(),
            base: 0,
            running: None,
            depth: 0,
            returned: Value::Null,
            collector: None,
            pure_since: None,
            version: 1,
            fuel: 0,
            reserve: 0,
            steps_taken: 0,
            fps: 60.0,
            first_frame_literal: None,
            color_space: None,
            listens: false,
            hovers: false,
            has_read_now: false,

            lints: None,
            warnings: Vec::new(),
            warned: FxHashSet::default(),
            suspects: CycleCollector::default(),
        }
    }

    /// The Stage's, or 60.
    pub fn fps(&self) -> f64 {
        self.fps
    }

    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }

    pub fn with_scene<T>(&mut self, work: impl FnOnce(&mut Reader) -> T) -> T {
        let assets = self.assets.clone();
        work(&mut Reader::new(self, &assets))
    }

    pub fn check_interrupt(&self) -> Fallible<()> {
        match self.settings.interrupt.load(Ordering::Relaxed) {
            true => Err(Diagnostic::interrupted()),
            false => Ok(()),
        }
    }

    /// Frees cycles of garbage, when there are enough of them.
    pub fn tidy(&mut self) {
        self.suspects.tend();
    }

    fn print(&mut self, text: &str) -> Fallible<()> {
        let Some(output) = &self.output else { return Ok(()) };
        output.borrow_mut().write_all(text.as_bytes()).map_err(|error| unwritable(&error))
    }

    fn refuel(&mut self) {
        self.steps_taken -= self.fuel;
        self.fuel = 0;
        self.reserve = self.settings.max_steps;
    }

    #[inline]
    fn spend(&mut self, steps: usize) -> Fallible<()> {
        self.fuel -= steps as i64;
        if self.fuel < 0 { self.draw_on_reserve() } else { Ok(()) }
    }

    #[cold]
    fn draw_on_reserve(&mut self) -> Fallible<()> {
        self.check_interrupt()?;
        if self.steps_taken - self.fuel > 1 << 18 {
            self.steps_taken = self.fuel;
            crate::base::memory::check(0)?;
        }
        let drawn = self.reserve.min(self.fuel.unsigned_abs() + (1 << 14));
        self.steps_taken += drawn as i64;
        self.fuel = self.fuel + drawn as i64;
        self.reserve = self.reserve - drawn;
        if self.fuel >= 0 {
            return Ok(());
        }
        let limit = number::grouped(self.settings.max_steps);
        Err(Diagnostic::error(format!("this is over the limit of {limit} evaluation steps"))
            .caused_by(Cause::OutOfSteps)
            .label("still running here")
            .help("look for a loop that never ends; if it only needs longer, raise `--max-steps`"))
    }

    /// `action` is what is not allowed, as in "print".
    fn check_impure(&self, action: &str) -> Fallible<()> {
        if self.pure_since.is_none() {
            return Ok(());
        }
        Err(Diagnostic::error(format!("a bind or an interpolator cannot {action}")).help(
            "they are pure, since they run whenever a value is looked at; use a `trigger { … }`",
        ))
    }

    fn control(&mut self, timeline: &Rc<Store>, control: Control) -> Fallible<()> {
        self.check_impure("control a timeline")?;
        self.spend(20)?;
        self.playback.clone().control(timeline, control, self)
    }
}

impl Drop for Interpreter {
    fn drop(&mut self) {
        self.suspects.free_all();
    }
}

impl Context for Interpreter {
    fn as_dyn(&mut self) -> &mut dyn Context {
        self
    }

    fn evaluate(&mut self, bind: &Bind) -> Fallible<Value> {
        self.bound_value(bind)
    }

    fn call_pure(&mut self, function: &Value, arguments: &[Value], at: Span) -> Fallible<Value> {
        self.purely(|this| this.call_back(function, arguments, at))
    }

    fn read(&mut self, place: &Place) -> Fallible<Value> {
        match place.attr() {
            Some(attr) => self.attribute(&place.store, attr),
            None => place.check_exists().and_then(|()| place.content().resolved(self)),
        }
    }

    fn color_space(&mut self) -> Fallible<Space> {
        if let Some((_, space)) = self.color_space.filter(|(version, _)| *version == self.version) {
            return Ok(space);
        }
        // Stands in while a bound `colorSpace` is being worked out.
        self.color_space = Some((self.version, Space::Srgb));
        let space =
            match self.stage.clone().map(|stage| stage.get(Attr::ColorSpace, self)).transpose()? {
                Some(Value::Choice(Choice::LinearRgb)) => Space::LinearRgb,
                Some(Value::Choice(Choice::Oklab)) => Space::Oklab,
                Some(Value::Choice(Choice::Oklch)) => Space::Oklch,
                _ => Space::Srgb,
            };
        self.color_space = Some((self.version, space));
        Ok(space)
    }

    fn outline_of(&mut self, shape: &Rc<Store>) -> Fallible<Arc<Outline>> {
        self.with_scene(|scene| scene.placed_outline(shape))
    }

    fn warn(&mut self, warning: Diagnostic) {
        const MOST: usize = 100;
        if self.warned.len() < MOST && self.warned.insert((warning.span, warning.message.clone())) {
            self.warnings.push(warning);
        }
    }

    fn version(&self) -> u64 {
        self.version
    }

    fn note_change(&mut self) {
        self.version += 1;
    }
}
