//! Runs compiled code, by walking its tree.

mod assignment;
mod binds;
mod blame;
mod budget;
mod calls;
mod cells;
mod changes;
mod classes;
mod cloning;
mod collect;
mod collectable;
mod echo;
mod entry;
mod evaluate;
mod formulas;
mod frame_rate;
mod keys;
mod late;
pub mod library;
mod lints;
mod members;
mod messages;
mod objects;
mod operators;
mod out_of_range;
mod places;
mod playback;
mod ranges;
mod readings;
mod sampled;
mod settings;
mod showing;
mod stack;

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

pub use entry::{Entry, Query};
pub use messages::Output;
pub use playback::{Control, Playback, Speech};
pub use settings::{Beat, Settings, Work};

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::Span;
use crate::catalog::{BaseType, Fields};
use crate::compile::Program;
use crate::geometry::outline::Outline;
use crate::motion::color::Space;
use crate::motion::noise::Random;
use crate::scene::{AssetCache, Assets, Reader, Scene};
use crate::timeline;
use crate::value::cycles::CycleCollector;
use crate::value::{Bind, Code, Context, Place, Recheck, Store, Value};
use budget::StepBudget;
use changes::Changes;
use frame_rate::FrameRate;
use messages::Messages;
use stack::CallStack;

/// The fields of the record `mouse`.
pub const MOUSE: Fields =
    &[("x", BaseType::Number), ("y", BaseType::Number), ("down", BaseType::Boolean)];

pub struct Interpreter {
    pub program: Program,
    pub scene: Rc<Scene>,
    pub messages: Messages,
    pub budget: StepBudget,
    pub frame_rate: FrameRate,
    /// The values of `main` and `mouse`.
    pub main: Rc<Store>,
    pub mouse: Rc<Store>,
    pub runs_begun: usize,
    settings: Settings,
    playback: Rc<dyn Playback>,
    stack: CallStack,
    changes: Changes,
    collector: Option<Box<collect::Collector>>,
    /// How many keys `show` and `hide` have added.
    sight_keys: u64,
    /// Outermost first.
    constructions: Vec<classes::Construction>,
    trails: binds::Trails,
    /// How often code has read `now`, `caption` or `mouse`.
    clock_reads: u64,
    /// How often it has read anything else that none of its variables leads to.
    other_reads: u64,
    /// The modules that have run.
    imported: FxHashSet<usize>,
    random: Random,
    /// Only during a script's set-up.
    lints: Option<lints::Lints>,
    out_of_range: Vec<out_of_range::OutOfRange>,
    cycles: CycleCollector,
}

impl Interpreter {
    pub fn new(
        program: Program,
        settings: Settings,
        assets: Arc<AssetCache>,
        playback: Rc<dyn Playback>,
    ) -> Interpreter {
        let assets = Assets::new(program.files.clone(), program.sources.clone(), assets);
        let mouse = MOUSE.iter().map(|(name, base)| (*name, places::initial_value(base.one())));
        let scene = Rc::new(Scene::new(assets, crate::syntax::highlight::scopes));
        if settings.is_inspected {
            scene.take_census();
        }
        Interpreter {
            program,
            scene,
            messages: Messages::default(),
            budget: StepBudget::new(&settings),
            frame_rate: FrameRate::default(),
            main: timeline::objects::timeline(Rc::default(), Span::default()),
            mouse: Store::record_of(mouse, Some("mouse")),
            random: Random::new(settings.seed),
            settings,
            playback,
            stack: CallStack::default(),
            changes: Changes::default(),
            collector: None,
            sight_keys: 0,
            runs_begun: 0,
            constructions: Vec::new(),
            trails: binds::Trails::default(),
            clock_reads: 0,
            other_reads: 0,
            imported: FxHashSet::default(),
            lints: None,
            out_of_range: Vec::new(),
            cycles: CycleCollector::default(),
        }
    }

    pub fn with_scene<T>(&mut self, work: impl FnOnce(&mut Reader) -> T) -> T {
        self.other_reads += 1;
        let scene = self.scene.clone();
        work(&mut Reader::new(self, &scene))
    }

    /// Frees cycles of garbage, when there are enough of them. It must end each piece of work,
    /// before another interpreter on this thread runs.
    pub fn tidy(&mut self) {
        self.cycles.tend();
    }

    #[inline]
    fn spend(&mut self, steps: usize) -> Fallible<()> {
        self.budget.spend(steps)
    }

    /// `action` is what is not allowed, as in "print".
    fn forbid_if_pure(&self, action: &str) -> Fallible<()> {
        if self.changes.pure_since().is_none() {
            return Ok(());
        }
        Err(Diagnostic::error(format!("a bind or an interpolator cannot {action}")).help(
            "they are pure, since they run whenever a value is looked at; use a `trigger { … }`",
        ))
    }

    fn control(&mut self, timeline: &Rc<Store>, control: Control) -> Fallible<()> {
        self.forbid_if_pure("control a timeline")?;
        self.spend(20)?;
        self.playback.clone().control(timeline, control, self)
    }
}

impl Drop for Interpreter {
    fn drop(&mut self) {
        self.cycles.free_all();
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
            None if let Some(member) =
                place.member().filter(|_| matches!(place.content(), Value::Unset)) =>
            {
                let help = match member.of.annotation().filter(|_| member.is_from_library) {
                    Some(of) => {
                        format!("give it in the braces, as `{member}: …`; its type is {of}")
                    }
                    None => "give it one in its class, or where the object is made".into(),
                };
                Err(Diagnostic::error(format!("`{member}` has no value yet")).help(help))
            }
            None if place.member().is_some_and(|it| it.glides) => {
                place.content().resolved(self).map(crate::value::Glide::as_read)
            }
            None => place.check_exists().and_then(|()| place.content().resolved(self)),
        }
    }

    #[inline]
    fn color_space(&mut self) -> Fallible<Space> {
        let version = self.changes.version_for(0);
        match self.scene.known_color_space(version) {
            Some(space) => Ok(space),
            None => self.with_scene(|scene| scene.color_space(version)),
        }
    }

    fn outline_of(&mut self, shape: &Rc<Store>) -> Fallible<Arc<Outline>> {
        self.with_scene(|scene| scene.placed_outline(shape))
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.messages.warn(warning);
    }

    fn blamed(&self, error: Diagnostic, site: Span) -> Diagnostic {
        self.blame(error, site)
    }

    fn version_for(&self, serial: u64) -> u64 {
        self.changes.version_for(serial)
    }

    fn globals_of(&self, code: Code) -> &[Rc<Store>] {
        match code {
            Code::Script(index) => &self.program.functions[index as usize].globals,
            Code::Library(_) => &[],
        }
    }

    fn untracked_reads(&self) -> u64 {
        self.clock_reads + self.other_reads
    }

    fn pure_since(&self) -> Option<u64> {
        self.changes.pure_since()
    }

    fn note_change(&mut self) {
        self.changes.note_change();
    }

    fn charge(&mut self, steps: usize) {
        self.budget.spend_unchecked(steps);
    }

    fn recheck(&mut self, readings: &dyn Any, when: Recheck) {
        self.read_again(readings, when);
    }
}
