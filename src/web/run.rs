//! A script that a player has open. Each error is thrown as a list of `Problem`.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use js_sys::{Array, Uint8Array};
use kurbo::{Point, Size};
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

use super::files::{self, Folder};
use super::problems::problems;
use super::values::{self, from_js, object, to_js};
use crate::api::{Button, Input};
use crate::base::diagnostic::{Diagnostic, Failure, Fallible};
use crate::base::source::Source;
use crate::base::time::Time;
use crate::display::{Picture, hit};
use crate::interpreter::Settings;
use crate::io::scripts;
use crate::media::mixing::Voice;
use crate::raster::{Canvas, Rasterizer};
use crate::runtime::{HostedRun, Outlook, SceneLength, Session};

/// Of the voices that a frame tells of. Sound goes on for so long if no other frame comes.
const HEARD_BEHIND: Time = Time(Time::SECOND.0 / 10);
const HEARD_AHEAD: Time = Time(Time::SECOND.0 * 2);
/// A larger picture is stretched by the page. This is a screen of 4K.
const MOST_PIXELS: f64 = 3840.0 * 2160.0;

type Thrown<T> = Result<T, JsValue>;

#[wasm_bindgen]
pub struct Run {
    run: HostedRun,
    rasterizer: Rasterizer,
    canvas: Canvas,
    /// What the canvas shows.
    drawn: Option<Picture>,
    /// The time, and the count of input events, that `undo` goes back to.
    checkpoint: (Time, usize),
}

thread_local! {
    /// Outside any run, so that a script whose set-up fails has still printed.
    static PRINTED: Rc<RefCell<Vec<u8>>> = Rc::default();
}

#[wasm_bindgen(js_name = takePrinted)]
pub fn take_printed() -> String {
    String::from_utf8_lossy(&PRINTED.with(|printed| printed.take())).into()
}

pub fn thrown<T>(outcome: Result<T, impl Into<Failure>>) -> Thrown<T> {
    outcome.map_err(|failure| problems(&failure.into()))
}

/// With no text, it is fetched.
pub fn script(name: &str, text: Option<String>) -> Fallible<Source> {
    match text {
        Some(text) => Ok(Source::new(name, "", &text)),
        None => scripts::read_script_in(&Folder { script: name.into() }, Path::new(name)),
    }
}

#[wasm_bindgen]
impl Run {
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str, text: Option<String>, seed: u64) -> Thrown<Run> {
        let settings = Settings { seed, ..Settings::default() };
        let config = files::config(thrown(script(name, text))?, settings);
        Ok(Run {
            run: thrown(HostedRun::start(config, PRINTED.with(Rc::clone)))?,
            rasterizer: Rasterizer::default(),
            canvas: Canvas::default(),
            drawn: None,
            checkpoint: (Time::ZERO, 0),
        })
    }

    /// A list of `Label`.
    pub fn labels(&self) -> JsValue {
        let label = |(name, time): &(String, Time)| {
            object(&[("name", name.into()), ("time", time.seconds().into())])
        };
        Array::from_iter(self.run.labels().iter().map(label)).into()
    }

    /// A `Length`, from a copy of the run that is played for at most so many triggers.
    pub fn length(&self, most_triggers: u32) -> JsValue {
        let length = SceneLength::of(self.run.config(), most_triggers.into());
        let end = match &length {
            Ok(length) => length.end(),
            // The run itself will meet the same error, and stop there.
            Err(failure) => failure.diagnostics.first().and_then(|error| error.time),
        };
        let period =
            if let Ok(SceneLength::Repeats { period, .. }) = length { Some(period) } else { None };
        let seconds = |time: Option<Time>| time.map_or(JsValue::NULL, |it| it.seconds().into());
        object(&[
            ("end", seconds(end)),
            ("period", seconds(period)),
            ("isStated", matches!(length, Ok(SceneLength::Stated(_))).into()),
            ("isCutShort", matches!(length, Ok(SceneLength::Endless(Outlook::Busy))).into()),
        ])
    }

    /// In seconds.
    pub fn time(&self) -> f64 {
        self.run.now().seconds()
    }

    pub fn seek(&mut self, seconds: f64) -> Thrown<()> {
        thrown(self.run.seek(thrown(values::seconds(seconds))?))
    }

    /// `kind` is `move`, `press` or `release`, and `button` is as the DOM numbers it.
    pub fn pointer(&mut self, kind: &str, x: f64, y: f64, button: u8) -> Thrown<()> {
        let button = match button {
            1 => Button::Middle,
            2 => Button::Right,
            _ => Button::Left,
        };
        let input = match kind {
            "press" => Input::Press(x, y, button),
            "release" => Input::Release(x, y, button),
            _ => Input::Move(x, y),
        };
        thrown(self.run.input(input.into_action()))
    }

    pub fn key(&mut self, key: String) -> Thrown<()> {
        thrown(self.run.input(Input::Key(key).into_action()))
    }

    pub fn get(&mut self, expression: &str) -> Thrown<JsValue> {
        thrown(self.run.value(expression)).map(|data| to_js(&data))
    }

    pub fn set(&mut self, target: &str, value: &JsValue) -> Thrown<()> {
        let old = thrown(self.run.value(target))?;
        thrown(self.run.set(target, thrown(from_js(value, Some(&old)))?))
    }

    pub fn call(&mut self, function: &str, values: &Array) -> Thrown<JsValue> {
        let arguments = values.iter().map(|value| from_js(&value, None)).collect::<Fallible<_>>();
        thrown(self.run.call(function, thrown(arguments)?)).map(|data| to_js(&data))
    }

    pub fn mark(&mut self) {
        self.checkpoint = (self.run.now(), self.run.config().input.len());
    }

    /// Takes back all since `mark`, which was done with a guess at a sound's length.
    pub fn undo(&mut self) {
        self.run.start_over(self.checkpoint.0, self.checkpoint.1);
    }

    #[wasm_bindgen(js_name = takeWarnings)]
    pub fn take_warnings(&mut self) -> Array {
        self.run.take_warnings().iter().flat_map(|it| Array::from(&problems(it))).collect()
    }

    /// A `Drawing` that fits in so many pixels. `x` and `y` are where the pointer is on the Stage.
    pub fn draw(&mut self, width: f64, height: f64, x: f64, y: f64) -> Thrown<JsValue> {
        let look = thrown(self.run.ask(|session| Look::at(session, Point::new(x, y))))?;
        let stage = look.picture.as_ref().map(|picture| {
            let Size { width, height } = picture.size;
            object(&[("width", width.into()), ("height", height.into())])
        });
        let pixels = match look.picture {
            Some(picture) => thrown(self.paint(picture, Size::new(width, height)))?,
            None => JsValue::NULL,
        };
        Ok(object(&[
            ("stage", stage.unwrap_or(JsValue::NULL)),
            ("pixels", pixels),
            ("title", (*look.title).into()),
            ("isStill", look.is_still.into()),
            ("readsTime", look.reads_time.into()),
            ("takesInput", look.takes_input.into()),
            ("takesDrags", look.takes_drags.into()),
            ("fps", look.fps.into()),
            ("takesKeys", look.takes_keys.into()),
            ("isOverControl", look.is_over_control.into()),
            ("voices", Array::from_iter(look.voices.iter().map(|it| self.voice(it))).into()),
        ]))
    }
}

impl Run {
    /// Null if the canvas shows it already.
    fn paint(&mut self, picture: Picture, room: Size) -> Result<JsValue, Failure> {
        let stage = picture.size;
        let scale = (room.width / stage.width).min(room.height / stage.height);
        let scale = scale.min((MOST_PIXELS / stage.area()).sqrt());
        let (width, height) = crate::export::pixel_size(stage * scale)?;
        if (self.canvas.width, self.canvas.height) != (width, height) {
            self.canvas = Canvas::new(width, height);
        } else if self.drawn.as_ref() == Some(&picture) {
            return Ok(JsValue::NULL);
        }
        self.run.explained(self.rasterizer.draw(&picture, &mut self.canvas))?;
        self.drawn = Some(picture);
        let rgba = match self.canvas.is_opaque() {
            true => Uint8Array::from(self.canvas.bytes()),
            false => Uint8Array::from(self.canvas.straight().as_flattened()),
        };
        Ok(object(&[("width", width.into()), ("height", height.into()), ("rgba", rgba.into())]))
    }

    fn voice(&self, voice: &Voice) -> JsValue {
        let now = crate::media::mixing::sample_at(self.run.now());
        object(&[
            ("path", (&voice.audio.path).into()),
            ("start", voice.times.start.seconds().into()),
            ("end", voice.times.end.seconds().into()),
            ("zero", voice.zero.seconds().into()),
            ("rate", voice.rate.into()),
            ("volume", voice.volume_at(now as f64).into()),
            ("fadesOut", voice.fades_out.into()),
        ])
    }
}

/// What a player must know of a run at one moment.
#[derive(Default)]
struct Look {
    picture: Option<Picture>,
    title: Rc<str>,
    fps: f64,
    /// Whether nothing will change without more input.
    is_still: bool,
    reads_time: bool,
    takes_input: bool,
    takes_drags: bool,
    takes_keys: bool,
    is_over_control: bool,
    voices: Vec<Voice>,
}

impl Look {
    fn at(session: &mut Session, pointer: Point) -> Result<Look, Diagnostic> {
        let mut look = Look {
            fps: session.fps(),
            takes_input: session.listens(),
            takes_drags: session.follows_drags(),
            ..Look::default()
        };
        session.forget_read_of_now();
        if session.stage_span().is_some() {
            look.title = session.title()?;
            look.takes_keys = session.takes_keys();
            look.picture = Some(if look.takes_input && pointer.is_finite() {
                let (picture, pressable) = session.picture_with_pressable()?;
                let hits = hit::nodes_at(&picture.items, pointer);
                look.is_over_control = hits.iter().any(|(id, _)| pressable.contains(id));
                picture
            } else {
                session.picture()?
            });
        }
        if session.has_sound() {
            look.voices = session.voices_ahead(HEARD_BEHIND, HEARD_AHEAD)?;
        }
        look.is_still = session.is_still();
        look.reads_time = session.has_read_now();
        Ok(look)
    }
}
