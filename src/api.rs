//! The public API. Every item here is a promise to its users.

use std::cell::RefCell;
use std::fmt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::base::diagnostic::{Diagnostic, Failure};
use crate::base::limits;
use crate::base::source::Source;
use crate::base::time::Time;
use crate::catalog::Choice;
use crate::export::{self, Format, Observer, Request};
use crate::ide::report;
use crate::interpreter::Settings;
use crate::io::file_system::{Disk, FileSystem, Memory};
use crate::io::files::{self, Files};
use crate::io::scripts;
use crate::raster::{Canvas, Rasterizer};
use crate::runtime::input::Action;
use crate::runtime::{HostedRun, Replay, RunConfig, SceneLength, Session};
use crate::value::Data as Value;

/// A script that has been run, with a clock that can be set to any time.
///
/// It stays on the thread that made it.
pub struct Animation {
    run: HostedRun,
    printed: Rc<RefCell<Vec<u8>>>,
    warnings: Vec<Failure>,
    rasterizer: Rasterizer,
    /// Drawn on again, once the caller has dropped the frame that shares it.
    canvas: Arc<Canvas>,
}

/// How to run a script: the counterparts of `--seed`, `--set`, `--root` and `--max-steps`.
#[derive(Clone, Default)]
pub struct Options {
    settings: Settings,
    roots: Vec<PathBuf>,
    files: Vec<(PathBuf, Arc<[u8]>)>,
}

/// What a user does. Points are on the Stage.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Input {
    /// The mouse moves to x and y.
    Move(f64, f64),
    /// A button goes down at x and y.
    Press(f64, f64, Button),
    /// A button comes up at x and y. After a press on the same node, that is a click.
    Release(f64, f64, Button),
    /// As `Stage.onKey` names it: the letter that it types, or such as `"space"` or `"left"`.
    Key(String),
}

/// Of the mouse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Button {
    /// Also a touch.
    Left,
    /// The secondary one.
    Right,
    /// The wheel.
    Middle,
}

/// One picture of the Stage.
#[derive(Clone)]
pub struct Frame {
    /// With straight alpha.
    canvas: Arc<Canvas>,
}

/// An error in a script or its files. It displays as the command shows it, without colour.
pub struct Error(Failure);

impl Options {
    /// The defaults: seed 0, and no files but those below the script's own folder.
    pub fn new() -> Options {
        Options::default()
    }

    /// Chooses the series that `random` and `noise` give.
    pub fn seed(mut self, seed: u64) -> Options {
        self.settings.seed = seed;
        self
    }

    /// Replaces the initial value of a top-level `var` with an expression.
    pub fn set(mut self, name: &str, expression: &str) -> Options {
        self.settings.overrides.push((name.into(), expression.into()));
        self
    }

    /// Lets the script also read files below this folder.
    pub fn root(mut self, folder: impl Into<PathBuf>) -> Options {
        self.roots.push(folder.into());
        self
    }

    /// Sets the most evaluation steps in the set-up, or in one trigger.
    pub fn max_steps(mut self, steps: u64) -> Options {
        self.settings.max_steps = steps;
        self
    }

    /// Adds a file that is only in memory, such as an import or an image. A script that
    /// [`run`](Options::run) is given names it by this path. It hides a file on the disk.
    pub fn file(mut self, path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Options {
        self.files.push((path.into(), bytes.into().into()));
        self
    }

    /// For as long as `flag` is true, the script's code stops with an error. Any thread may set it.
    pub fn interrupt(mut self, flag: Arc<AtomicBool>) -> Options {
        self.settings.interrupt = flag;
        self
    }

    /// Runs the script in a file, which may be one in [memory](Options::file).
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Animation, Error> {
        let system = self.system(Path::new(""), true);
        let source = scripts::read_script_in(&*system, path.as_ref());
        let source = source.map_err(|error| Error(error.into()))?;
        let config = self.config(system).with_script(source);
        config.files.note_given(path.as_ref());
        Animation::new(config)
    }

    /// Runs a script. The files that it names are relative to the first [`root`](Options::root), and
    /// with none it may read only those in [memory](Options::file).
    pub fn run(&self, source: &str) -> Result<Animation, Error> {
        let folder = self.roots.first().cloned().unwrap_or_default();
        let is_all_in_memory = self.roots.is_empty() && !self.files.is_empty();
        let system = self.system(&folder, !is_all_in_memory);
        let source = Source::new("<source>", folder, source);
        let mut config = self.config(system.clone()).with_script(source);
        if !is_all_in_memory {
            // It has no folder of its own on the disk, so it may read only below the roots.
            config.files = self.config(system).files;
        }
        Animation::new(config)
    }

    /// With the files in memory below `folder`.
    fn system(&self, folder: &Path, has_disk: bool) -> Arc<dyn FileSystem> {
        if self.files.is_empty() {
            return Arc::new(Disk);
        }
        let mut memory = if has_disk { Memory::in_front_of(Disk) } else { Memory::default() };
        for (path, bytes) in &self.files {
            memory.add(&files::or_here(folder).join(path), bytes.clone());
        }
        Arc::new(memory)
    }

    fn config(&self, system: Arc<dyn FileSystem>) -> RunConfig {
        RunConfig::new(self.settings.clone(), Files::new(system, self.roots.clone()))
    }
}

impl Animation {
    /// Runs the script in a file, with the default [`Options`].
    pub fn open(path: impl AsRef<Path>) -> Result<Animation, Error> {
        Options::new().open(path)
    }

    /// Runs a script, with the default [`Options`].
    pub fn from_source(source: &str) -> Result<Animation, Error> {
        Options::new().run(source)
    }

    fn new(config: RunConfig) -> Result<Animation, Error> {
        let printed = Rc::new(RefCell::new(Vec::new()));
        Ok(Animation {
            run: HostedRun::start(config, printed.clone()).map_err(Error)?,
            printed,
            warnings: Vec::new(),
            rasterizer: Rasterizer::on_all_cores(),
            canvas: Arc::default(),
        })
    }

    /// The current time.
    pub fn time(&self) -> Time {
        self.run.now()
    }

    /// Sets the time, running every trigger on the way. Going back runs the script again, quietly.
    /// It forgets the [input](Animation::input) and [calls](Animation::call) that came later, and
    /// keeps what was [set](Animation::set). A time before 0 counts as 0.
    pub fn seek(&mut self, time: Time) -> Result<(), Error> {
        self.run.seek(time).map_err(Error)
    }

    /// The scenes, and the key frames that have a name, in order of time.
    pub fn labels(&self) -> Vec<(String, Time)> {
        self.run.labels().to_vec()
    }

    /// Gives the script a mouse event or a key, now. After an error no handler has had any effect.
    pub fn input(&mut self, input: Input) -> Result<(), Error> {
        self.run.input(input.into_action()).map_err(Error)
    }

    /// Assigns to a top-level `var`, or to a part of one such as `"ball.fill"`, now.
    /// After an error nothing has changed.
    pub fn set(&mut self, target: &str, value: Value) -> Result<(), Error> {
        self.run.set(target, value).map_err(Error)
    }

    /// Calls a function or a method, such as `"door.open"`, now. A Timeline that it gives starts at
    /// once, and the result is then `Null`. After an error nothing has changed.
    pub fn call(&mut self, function: &str, arguments: &[Value]) -> Result<Value, Error> {
        self.run.call(function, arguments.to_vec()).map_err(Error)
    }

    /// The Stage's `duration`, or else the time at which the scene comes to rest. `None` if it never does.
    pub fn duration(&self) -> Result<Option<Time>, Error> {
        Ok(
            match SceneLength::of(self.run.config(), limits::TRIGGERS_WITHOUT_UNTIL)
                .map_err(Error)?
            {
                SceneLength::Stated(duration) | SceneLength::RestsAt(duration) => Some(duration),
                SceneLength::Repeats { .. } | SceneLength::Endless(_) => None,
            },
        )
    }

    /// The current value of an expression over the script's top-level names, such as `"ball.x"`.
    /// Each expression is compiled once, and may change nothing.
    pub fn value(&mut self, expression: &str) -> Result<Value, Error> {
        self.run.value(expression).map_err(Error)
    }

    /// Draws the Stage as it is now, enlarged by `scale`. It is quickest if the last frame has been dropped.
    pub fn frame(&mut self, scale: f64) -> Result<Frame, Error> {
        let picture = self.run.ask(Session::picture).map_err(Error)?;
        let (width, height) =
            export::pixel_size(picture.size * scale).map_err(|error| Error(error.into()))?;
        let old = Arc::into_inner(std::mem::take(&mut self.canvas));
        let mut canvas = old
            .filter(|old| (old.width, old.height) == (width, height))
            .unwrap_or_else(|| Canvas::new(width, height));
        self.run.explained(self.rasterizer.draw(&picture, &mut canvas)).map_err(Error)?;
        let straight =
            (!canvas.is_opaque()).then(|| Arc::new(Canvas::of(width, height, canvas.straight())));
        self.canvas = Arc::new(canvas);
        Ok(Frame { canvas: straight.unwrap_or_else(|| self.canvas.clone()) })
    }

    /// Exports the whole animation, as `anim render -o PATH` does. The current time stays as it is.
    pub fn export(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let format = Format::of(path.as_ref())
            .map_err(|problem| Error(Diagnostic::error(problem).into()))?;
        let mut copy = Replay::new(self.run.config().clone(), None);
        export::export(&mut copy, &Request::new(path.as_ref().into(), format), &mut self.warnings)
            .map(drop)
            .map_err(Error)
    }

    /// What the script has printed since the last call.
    pub fn take_printed(&mut self) -> String {
        String::from_utf8_lossy(&self.printed.take()).into()
    }

    /// The warnings since the last call, each as the command shows it.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.warnings.extend(self.run.take_warnings());
        self.warnings.drain(..).map(|warning| report::render(&warning, false)).collect()
    }
}

impl Observer for Vec<Failure> {
    fn notice(&mut self, _: &str) {}

    fn warning(&mut self, warning: Failure) {
        self.push(warning);
    }

    fn progress(&mut self, _: u64, _: u64) {}
}

impl Input {
    pub(crate) fn into_action(self) -> Action {
        let choice = |button| match button {
            Button::Left => Choice::Left,
            Button::Right => Choice::Right,
            Button::Middle => Choice::Middle,
        };
        match self {
            Input::Move(x, y) => Action::Move((x, y).into()),
            Input::Press(x, y, button) => Action::Press((x, y).into(), choice(button)),
            Input::Release(x, y, button) => Action::Release((x, y).into(), choice(button)),
            Input::Key(key) => Action::Key(key),
        }
    }
}

impl Frame {
    /// In pixels.
    pub fn width(&self) -> u32 {
        self.canvas.width as u32
    }

    /// In pixels.
    pub fn height(&self) -> u32 {
        self.canvas.height as u32
    }

    /// Four bytes for each pixel, row by row from the top: sRGB with straight alpha.
    pub fn rgba(&self) -> &[u8] {
        self.canvas.bytes()
    }

    /// `None` outside the frame.
    pub fn pixel(&self, x: u32, y: u32) -> Option<[u8; 4]> {
        let pixel = self.canvas.pixels().get(y as usize * self.canvas.width + x as usize);
        pixel.copied().filter(|_| x < self.width())
    }
}

impl PartialEq for Frame {
    fn eq(&self, other: &Frame) -> bool {
        self.width() == other.width() && self.rgba() == other.rgba()
    }
}

impl Eq for Frame {}

impl fmt::Debug for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Frame({}×{})", self.width(), self.height())
    }
}

impl fmt::Debug for Animation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Animation(at {})", self.time())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(report::render(&self.0, false).trim_end())
    }
}

/// The same as it displays, since this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
