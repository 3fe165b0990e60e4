//! Sound and Video.

use std::rc::Rc;
use std::sync::Arc;

use kurbo::Rect;

use crate::base::diagnostic::Fallible;
use crate::base::parts::part;
use crate::base::time::Time;
use crate::catalog::attribute::{attributes, boolean, number, stored};
use crate::catalog::{BaseType, Class, ClassInfo, Initial};
use crate::display::{Content, Image, Sampling};
use crate::io::files::LazyFile;
use crate::media::{Audio, Footage};
use crate::scene::Reader;
use crate::scene::assets::Asset;
use crate::scene::attributes::{FROM_FILE, SRC};
use crate::scene::descriptor::{
    Behavior, Descriptor, Extras, Getter, Leaf, Node, Pivot, Sizing, Validation, computed,
    describe, read_in,
};
use crate::value::{Store, Value};

/// 60 dB up, which is far beyond clipping.
const LOUDEST: f64 = 1000.0;

attributes! {
    pub VOLUME = number("volume", 1.0, "What its samples are multiplied by: 0 is silence, and 0.5 is 6 dB softer.");
    DURATION = computed("duration", BaseType::Time.one(), &Getter::Always(|reader, object| duration(reader, object).map(Value::Time)),
        "How long its file is.");
    pub TIME = stored("time", BaseType::Time.one(), Initial::NoTime, "Which moment of its file it shows. Only `play` makes sound.");
    SMOOTH = boolean("smooth", true, "Whether its pixels blend when it is enlarged. With `false` they are hard squares.");
}

pub static SOUND: ClassInfo = describe(&Descriptor {
    name: "Sound",
    doc: "A WAV, FLAC, MP3 or Ogg Vorbis file, or with `ffmpeg` any other. `play()` gives a Timeline that plays it.",
    example: "Sound { src: \"tone.wav\", volume: 0.5 }.play()",
    attributes: &[&[SRC, VOLUME, DURATION]],
    validation: Some(Validation { reads: &[SRC], check }),
    behavior: Behavior::Sound,
});

pub static VIDEO: ClassInfo = describe(&Descriptor {
    name: "Video",
    doc: "An animated GIF, PNG or WebP, or with `ffmpeg` any video. Its top left is `(x, y)`. `play()` gives a Timeline that plays it.",
    example: "Video { src: \"lights.gif\", width: 320, time: 0.5s }",
    attributes: &[FROM_FILE, &[TIME, VOLUME, DURATION, SMOOTH]],
    validation: Some(Validation { reads: &[SRC], check }),
    behavior: Behavior::Node(Node::Leaf(Leaf {
        pivot: Pivot::Center,
        frame,
        content: read_in!(images, content as Content),
        extras: Extras { sizing: Sizing::FlexibleFrame, ..Extras::NONE },
    })),
});

impl Asset for Audio {
    fn bytes(&self) -> usize {
        // Its samples are on the disk, and so this is what keeps that in bounds.
        (self.duration.seconds() * 10_000.0) as usize
    }
}

impl Asset for Footage {
    fn bytes(&self) -> usize {
        Footage::bytes(self)
    }
}

fn is_video(object: &Store) -> bool {
    object.class().is_some_and(|class| class.is_a(Class(&VIDEO)))
}

fn check(reader: &mut Reader, object: &Rc<Store>) -> Fallible<()> {
    if !object.has(SRC) {
        return Ok(());
    }
    let src = reader.src(object)?;
    let Some(audio) = audio(reader, object, &src)? else { return Ok(()) };
    if reader.scene.is_checking.get() && !is_video(object) {
        audio.load(audio.duration)?;
    }
    // In the window, a handler may play it at any moment.
    if reader.scene.census().is_some() && !is_video(object) {
        audio.prepare(Time::ZERO);
    }
    Ok(())
}

fn footage(reader: &mut Reader, video: &Store, src: &str) -> Fallible<Arc<Footage>> {
    reader.scene.assets.load_unread(
        video,
        src,
        part!(images, Footage::open as fn(&LazyFile) -> Fallible<Footage>),
    )
}

fn audio(reader: &mut Reader, object: &Store, src: &str) -> Fallible<Option<Arc<Audio>>> {
    let audio = match is_video(object) {
        true => footage(reader, object, src)?.audio.clone(),
        false => Some(reader.scene.assets.load_unread(object, src, Audio::open)?),
    };
    reader.scene.has_sound.update(|known| known || audio.is_some());
    Ok(audio)
}

/// Its `src`, and whether that has sound.
pub fn file_of(reader: &mut Reader, object: &Store) -> Fallible<(Rc<str>, bool)> {
    let src = reader.src(object)?;
    audio(reader, object, &src).map(|audio| (src, audio.is_some()))
}

pub fn duration(reader: &mut Reader, object: &Rc<Store>) -> Fallible<Time> {
    let src = reader.src(object)?;
    Ok(match is_video(object) {
        true => footage(reader, object, &src)?.duration,
        false => audio(reader, object, &src)?.map_or(Time::ZERO, |audio| audio.duration),
    })
}

/// The sound of the file `src`, and how loud `object` is now.
pub fn heard(
    reader: &mut Reader,
    object: &Store,
    src: &str,
) -> Fallible<Option<(Arc<Audio>, f32)>> {
    let volume = reader.value(object, VOLUME)?.number().unwrap_or(1.0).clamp(0.0, LOUDEST);
    Ok(audio(reader, object, src)?.map(|audio| (audio, volume as f32)))
}

fn frame(reader: &mut Reader, video: &Rc<Store>) -> Fallible<Rect> {
    let src = reader.src(video)?;
    let size = footage(reader, video, &src)?.size;
    reader.fitted_box(video, size)
}

fn content(reader: &mut Reader, video: &Rc<Store>) -> Fallible<Content> {
    let src = reader.src(video)?;
    let footage = footage(reader, video, &src)?;
    let time = if let Value::Time(time) = reader.value(video, TIME)? { time } else { Time::ZERO };
    reader.images += 1;
    Ok(Content::Image(Image {
        bitmap: footage.frame_at(time),
        rect: reader.fitted_box(video, footage.size)?,
        sampling: Sampling::of(reader.boolean(video, SMOOTH)?),
        origin: Some(video.span()),
    }))
}
