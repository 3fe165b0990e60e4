//! Playing sounds and videos, and speech.

use std::rc::Rc;

use unicode_segmentation::UnicodeSegmentation;

use super::{Builtin, Call, function, gives};
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::parts::part;
use crate::base::source::Span;
use crate::base::time::Time;
use crate::catalog::signature::{Parameter, Returns, parameter};
use crate::catalog::{BaseType, Class, Receiver};
use crate::interpreter::Interpreter;
use crate::motion::easing::Easing;
use crate::scene::attributes::SRC;
use crate::scene::nodes::media::{self, SOUND, TIME, VIDEO};
use crate::timeline::classes::TIMELINE;
use crate::timeline::{Body, Item, Key, Play, Played, objects};
use crate::value::{Place, Store, Value};

/// How long speech with no recording takes for each character, and at least.
const PACE: Time = Time(Time::SECOND.0 / 1000 * 60);
const SHORTEST: Time = Time::SECOND;

const A_TIMELINE: BaseType = BaseType::Class(Class(&TIMELINE));
const RANGE: &[Parameter] =
    &[parameter("from", BaseType::Time).nullable(), parameter("to", BaseType::Time).nullable()];

#[rustfmt::skip]
pub const BUILTINS: &[Builtin] = &[
    Receiver::Class(Class(&SOUND)).method("play", RANGE, gives(A_TIMELINE),
        "A Timeline that plays its file, or that part of it. Each play is a voice of its own.",
        "var tone = Sound { src: \"tone.wav\" }\ntone.play(0.5s).repeat(2)",
        play).sounding(),
    Receiver::Class(Class(&VIDEO)).method("play", RANGE, gives(A_TIMELINE),
        "A Timeline that moves its `time` through its file, or that part of it, and plays its sound.",
        "show(Video { src: \"lights.gif\" }).play(to: 0.5s)",
        play).sounding(),
    function("say",
        &[parameter("text", BaseType::String), parameter("src", BaseType::Any).nullable(), parameter("action", A_TIMELINE).nullable()],
        gives(A_TIMELINE),
        "A Timeline that plays a recording, which is a file or a Sound, beside `action`, and lasts as long as the longer. With none, speech takes 60 ms a character, and at least 1s.",
        "var x = 0\nsay(\"It moves.\") { x => 100 dur 2s }",
        say).sounding(),
];

#[rustfmt::skip]
pub const INTERNAL: &[Builtin] = &[
    Receiver::StandardLibrary.method("shareSaid", &[], Returns::Value(BaseType::Number.one()),
        "How much of the time of `caption` is over, from 0 to 1.", "",
        |this, _| Ok(Value::Number(this.speech()?.map_or(0.0, |it| it.elapsed.ratio(it.length))))),
    Receiver::StandardLibrary.method("nowUpTo", &[parameter("end", BaseType::Time)], Returns::Value(BaseType::Time.one()),
        "`now`, or `end` once that has come, after which the picture may be still.", "",
        |this, call| {
            let end = call.time(0)?;
            Ok(Value::Time(if this.playback.clock_time() < end { this.playback.now() } else { end }))
        }),
];

fn play(this: &mut Interpreter, call: &Call) -> Fallible<Value> {
    let object = call.object()?;
    let given = |index| (!call.value(index).is_null()).then(|| call.time(index)).transpose();
    let duration = this.with_scene(|scene| media::duration(scene, object))?;
    let from = given(0)?.unwrap_or_default();
    let to = given(1)?.unwrap_or(duration);
    if from < Time::ZERO || from > duration {
        return Err(call.error(0, &format!("is {from}, but the file is from 0s to {duration}")));
    }
    if to < from {
        let error = call.error(1, &format!("is {to}, which is before {from}"));
        return Err(error.help("it is the time in the file at which to stop, and not a length"));
    }
    let span = call.span();
    let mut body = playing(this, object, from, to, span)?;
    if call.receiver().is(BaseType::Class(Class(&VIDEO))) {
        let linear = Value::Easing(Rc::new(Easing::Linear));
        for (time, curve) in [(from, Value::Null), (to, linear)] {
            let place = Place::attribute(object.clone(), TIME);
            let value = Key::checked_value(&place, Value::Time(time), this)?;
            this.note_keyed(&place, span);
            let key = Key { place, value, curve, span, readings: None };
            body.add(time - from, Item::Key(Rc::new(key)))?;
        }
    }
    Ok(Value::Object(objects::timeline(Rc::new(body), span)))
}

fn playing(
    this: &mut Interpreter,
    object: &Rc<Store>,
    from: Time,
    to: Time,
    span: Span,
) -> Fallible<Body> {
    let (src, has_sound) = this.with_scene(|scene| media::file_of(scene, object))?;
    let src_place = Place::attribute(object.clone(), SRC).id();
    if let Some(key) = this.lints.as_ref().and_then(|lints| lints.keyed.get(&src_place)) {
        let warning =
            Diagnostic::warning(format!("this plays `{src}`, the `src` that it has at the start"))
                .at(span)
                .related(key.latest, "this key changes neither its length nor its sound")
                .help("make one for each file");
        this.messages.warn(warning);
    }
    let mut body = Body::default();
    if has_sound {
        this.lints.iter_mut().for_each(|lints| lints.played.push(object.clone()));
        let what = Played::Sound(object.clone(), src);
        body.add(Time::ZERO, Item::Play(Rc::new(Play { what, from, length: to - from, span })))?;
    }
    body.add(to - from, Item::Mark(None))?;
    Ok(body)
}

fn say(this: &mut Interpreter, call: &Call) -> Fallible<Value> {
    let text = call.text(0)?;
    let span = call.span();
    this.spend(text.len() / 16)?;
    let sound = match call.value(1) {
        Value::Null => None,
        Value::String(name) if name.is_empty() => None,
        src @ Value::String(_) => {
            Some(Store::object(Class(&SOUND), span, vec![(SRC, src.clone())]))
        }
        sound if sound.is(BaseType::Class(Class(&SOUND))) => sound.object().cloned(),
        other => {
            let error = call
                .error(1, &format!("must be a file's name or a Sound, not {}", other.described()));
            let help = "what goes with it comes in a block: `say(\"…\") { … }`";
            return Err(error.maybe_help(other.is(A_TIMELINE).then(|| help.into())));
        }
    };
    let mut body = match &sound {
        Some(sound) => {
            let length = this.with_scene(|scene| media::duration(scene, sound));
            playing(this, sound, Time::ZERO, length.map_err(|it| call.placed(1, it))?, span)?
        }
        None => Body::default(),
    };
    let guess =
        || Time(PACE.0 * part!(std, letter_count as fn(&str) -> usize)(text) as i64).max(SHORTEST);
    let length = if sound.is_some() { body.cycle } else { guess() };
    let speech = Play { what: Played::Speech(text.into()), from: Time::ZERO, length, span };
    body.add(Time::ZERO, Item::Play(Rc::new(speech)))?;
    if !call.value(2).is_null() {
        let action = objects::included(call.value(2), "`say`", this).at(span)?;
        body.add(Time::ZERO, Item::Include(action))?;
    }
    Ok(Value::Object(objects::timeline(Rc::new(body), span)))
}

fn letter_count(text: &str) -> usize {
    text.graphemes(true).count()
}
