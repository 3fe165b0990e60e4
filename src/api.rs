//! The public API. Every item here is a promise to its users.

use std::cell::RefCell;
use std::fmt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::diagnostic::{Diagnostic, Failure, Fallible};
use crate::base::limits;
use crate::base::source::Source;
use crate::base::time::Time;
use crate::export::{self, Format, Observer, Request};
use crate::ide::report;
use crate::interpreter::{Query, Settings};
use crate::io::files::Files;
use crate::io::scripts;
use crate::raster::{Canvas, Rasterizer};
use crate::runtime::{Replay, RunConfig, SceneLength, Session};
use crate::value::{self, Context};

/// A script that has been run, with a clock that can be set to any time.
///
/// It stays on the thread that made it.
pub struct Animation {
    replay: Replay,
    queries: FxHashMap<String, Query>,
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
}

/// The value of an expression at one time.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `null`.
    Null,
    /// A Boolean.
    Boolean(bool),
    /// A Number.
    Number(f64),
    /// A String.
    String(String),
    /// A Time.
    Time(Time),
    /// A Color, as sRGB with straight alpha.
    Color([u8; 4]),
    /// A Point, as x and y.
    Point(f64, f64),
    /// A sequence.
    Sequence(Vec<Value>),
    /// A record's fields, in order.
    Record(Vec<(String, Value)>),
    /// Anything else, such as a node, as `println` prints it.
    Other(String),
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

    /// Runs the script in a file.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Animation, Error> {
        let source = scripts::read_script(path.as_ref()).map_err(|error| Error(error.into()))?;
        let config = self.config().with_script(source);
        config.files.note_given(path.as_ref());
        Animation::new(config)
    }

    /// Runs a script. The files that it names are relative to the first [`root`](Options::root), and
    /// with none it may read no files.
    pub fn run(&self, source: &str) -> Result<Animation, Error> {
        let folder = self.roots.first().cloned().unwrap_or_default();
        let mut config = self.config().with_script(Source::new("<source>", folder, source));
        config.files = self.config().files;
        Animation::new(config)
    }

    fn config(&self) -> RunConfig {
        RunConfig::new(self.settings.clone(), Files::below(self.roots.clone()))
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
        let mut replay = Replay::new(config, Some(printed.clone()));
        replay.seek(Time::ZERO).map_err(Error)?;
        Ok(Animation {
            replay,
            queries: FxHashMap::default(),
            printed,
            warnings: Vec::new(),
            rasterizer: Rasterizer::on_all_cores(),
            canvas: Arc::default(),
        })
    }

    /// The current time.
    pub fn time(&self) -> Time {
        self.replay.now()
    }

    /// Sets the time, running every trigger on the way. Going back runs the script again, quietly.
    /// A time before 0 counts as 0.
    pub fn seek(&mut self, time: Time) -> Result<(), Error> {
        let time = time.max(Time::ZERO);
        if time < self.time() {
            self.queries.clear();
        }
        self.replay.seek(time).map_err(Error)
    }

    /// The Stage's `duration`, or else the time at which the scene comes to rest. `None` if it never does.
    pub fn duration(&self) -> Result<Option<Time>, Error> {
        Ok(
            match SceneLength::of(&self.replay.config, limits::TRIGGERS_WITHOUT_UNTIL)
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
        if !self.queries.contains_key(expression) {
            let query =
                self.replay.attempt(|session| session.compile_query("<expression>", expression));
            self.queries.insert(expression.into(), query.map_err(Error)?);
        }
        let query = &self.queries[expression];
        self.replay
            .attempt(|session| {
                let value = session.answer(query)?;
                session.inspect(|context| Value::of(&value, 0, &mut 0, context))
            })
            .map_err(Error)
    }

    /// Draws the Stage as it is now, enlarged by `scale`. It is quickest if the last frame has been dropped.
    pub fn frame(&mut self, scale: f64) -> Result<Frame, Error> {
        let picture = self.replay.attempt(Session::picture).map_err(Error)?;
        let (width, height) =
            export::pixel_size(picture.size * scale).map_err(|error| Error(error.into()))?;
        let old = Arc::into_inner(std::mem::take(&mut self.canvas));
        let mut canvas = old
            .filter(|old| (old.width, old.height) == (width, height))
            .unwrap_or_else(|| Canvas::new(width, height));
        self.replay.explained(self.rasterizer.draw(&picture, &mut canvas)).map_err(Error)?;
        let straight =
            (!canvas.is_opaque()).then(|| Arc::new(Canvas::of(width, height, canvas.straight())));
        self.canvas = Arc::new(canvas);
        Ok(Frame { canvas: straight.unwrap_or_else(|| self.canvas.clone()) })
    }

    /// Exports the whole animation, as `anim render -o PATH` does. The current time stays as it is.
    pub fn export(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let format = Format::of(path.as_ref())
            .map_err(|problem| Error(Diagnostic::error(problem).into()))?;
        let mut copy = Replay::new(self.replay.config.clone(), None);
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
        self.warnings.extend(self.replay.take_warnings());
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

impl Value {
    /// The Number, if it is one.
    pub fn as_number(&self) -> Option<f64> {
        if let Value::Number(number) = self { Some(*number) } else { None }
    }

    fn of(
        value: &value::Value,
        depth: usize,
        size: &mut usize,
        context: &mut dyn Context,
    ) -> Fallible<Value> {
        use value::Value as Inner;
        let mut parts = |store: &value::Store| {
            *size += store.len();
            value::check_nesting(depth).and(value::check_item_count(*size))?;
            store
                .values(context)?
                .iter()
                .map(|part| Value::of(part, depth + 1, size, context))
                .collect::<Fallible<Vec<_>>>()
        };
        Ok(match value {
            Inner::Null => Value::Null,
            Inner::Boolean(boolean) => Value::Boolean(*boolean),
            Inner::Number(number) => Value::Number(*number),
            Inner::String(text) => Value::String(text.to_string()),
            Inner::Time(time) => Value::Time(*time),
            Inner::Color(color) => Value::Color(color.bytes()),
            Inner::Point(point) => Value::Point(point.x, point.y),
            Inner::Sequence(items) => Value::Sequence(parts(items)?),
            Inner::Record(record) => Value::Record(
                record
                    .keys()
                    .names
                    .iter()
                    .map(|name| name.to_string())
                    .zip(parts(record)?)
                    .collect(),
            ),
            other => Value::Other(other.printed(context)?),
        })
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
