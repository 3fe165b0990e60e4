//! Lottie and SVG. The scene is looked at often, its pictures are merged into one tree of layers,
//! and each property of those is fitted with few keys.

mod curve;
mod derived;
mod dot_lottie;
mod easing;
mod film;
mod fit;
mod forms;
mod lottie;
mod luminance;
mod moments;
mod paints;
mod precision;
mod series;
mod simplify;
mod spelling;
mod stand_ins;
mod steps;
mod svg;

use std::cell::RefCell;
use std::io::{self, BufWriter, Seek, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use base64::Engine;
use kurbo::{Size, Vec2};

use super::schedule::Schedule;
use super::{Format, Observer, Request};
use crate::base::diagnostic::{Cause, Diagnostic, Failure, Fallible, Severity};
use crate::base::limits;
use crate::base::memory::Meter;
use crate::base::source::Sources;
use crate::display::{Bitmap, Content, EncodedImage, Geometry, Item, Picture, Pose, Shape};
use crate::runtime::Replay;
use crate::scene::Origins;
use film::{Body, Filming, Layer, Stack};
use fit::Fitter;
use moments::Moments;
use simplify::Simplifier;
use stand_ins::StandIns;

const EXPORT_LESS: &str = "a vector export keeps all that moves in memory; export less of it with `--to`, or export a video";

/// All that a writer needs besides the layers.
struct Document<'a> {
    title: String,
    /// In the file's own units, and in pixels.
    page: Size,
    pixels: (usize, usize),
    schedule: &'a Schedule,
    moments: &'a Moments,
    format: Format,
    origins: Origins,
    sources: Sources,
    interrupt: Arc<AtomicBool>,
    meter: RefCell<Meter>,
}

/// Gives the text of the file, in pieces.
pub fn export(
    replay: &mut Replay,
    request: &Request,
    schedule: &Schedule,
    (stage, pixels): (Size, (usize, usize)),
    observer: &mut dyn Observer,
) -> Result<Vec<String>, Failure> {
    let format = if request.format == Format::Svg { Format::Svg } else { Format::Lottie };
    let moments = Moments::new(&replay.config, schedule)?;
    let title = replay.attempt(|session| session.title())?.to_string();
    // An SVG has a view box, and Lottie has only pixels.
    let page =
        if format == Format::Svg { stage } else { Size::new(pixels.0 as f64, pixels.1 as f64) };
    let filmed = film(replay, format, &moments, page, schedule.count(), observer);
    let (mut stack, origins) = filmed.map_err(|failure| Failure {
        diagnostics: failure.diagnostics.into_iter().map(advised).collect(),
        ..failure
    })?;
    let mut simplifier = Simplifier::new(format, &moments, &origins);
    simplifier.stack(&mut stack, 0).map_err(advised)?;
    let mut losses = simplifier.losses;
    if replay.config.input.is_empty() && request.at.is_none() {
        losses.extend(lost_input(&origins, replay.session.listens()));
    }
    losses.sort_by_key(|loss| loss.span);
    if request.is_strict && !losses.is_empty() {
        let errors = losses.into_iter().map(|loss| loss.with_severity(Severity::Error));
        return Err(replay.failure(errors.collect::<Vec<_>>()));
    }
    losses.into_iter().for_each(|loss| observer.warning(replay.failure(loss)));
    let sources = replay.session.sources();
    let interrupt = replay.config.settings.interrupt.clone();
    let document = Document {
        title,
        page,
        pixels,
        schedule,
        moments: &moments,
        format,
        origins,
        sources,
        interrupt,
        meter: RefCell::default(),
    };
    let write = if format == Format::Svg { svg::write } else { lottie::write };
    Ok(write(&document, &stack).map_err(advised)?)
}

pub fn write(format: Format, pieces: &[String], file: impl Write + Seek) -> io::Result<()> {
    let mut file = BufWriter::new(file);
    match format {
        Format::DotLottie => dot_lottie::write(pieces, &mut file)?,
        _ => pieces.iter().try_for_each(|piece| file.write_all(piece.as_bytes()))?,
    }
    file.flush()
}

/// Here, memory runs out because the whole animation is kept, and not by a fault of the script.
fn advised(mut error: Diagnostic) -> Diagnostic {
    if error.cause == Some(Cause::OutOfMemory) {
        error = error.help(EXPORT_LESS);
    }
    error
}

fn film(
    replay: &mut Replay,
    format: Format,
    moments: &Moments,
    page: Size,
    frames: u64,
    observer: &mut dyn Observer,
) -> Result<(Stack, Origins), Failure> {
    let mut stack = Stack::default();
    let mut origins = Origins::default();
    let mut filming = Filming { moments, bytes: 0 };
    let mut meter = Meter::default();
    let mut stand_ins = StandIns::for_format(format);
    for (moment, &time) in (0..).zip(&moments.times) {
        replay.seek(time)?;
        let mut picture = replay.attempt(|session| session.picture_with_origins(&mut origins))?;
        stand_ins.put_in(&mut picture.items);
        let before = filming.bytes;
        stack.film(moment, vec![whole(picture, page)], &mut filming);
        meter.take(filming.bytes - before).map_err(|error| error.when(time))?;
        if filming.bytes > limits::VECTOR_BYTES {
            let limit = limits::VECTOR_BYTES >> 20;
            let message = format!(
                "so much moves that it is over the limit of {limit} MB for a vector export"
            );
            return Err(Diagnostic::error(message).help(EXPORT_LESS).when(time).into());
        }
        replay.session.check_interrupt()?;
        observer.progress(frames * u64::from(moment) / u64::from(moments.count()), frames);
    }
    Ok((stack, origins))
}

/// The picture as one item that fills the page.
fn whole(picture: Picture, page: Size) -> Item {
    let Picture { size, background, items } = picture;
    let background = background.map(|paint| Item {
        id: u64::MAX,
        ..Item::piece(Content::Shape(Shape::filled(Geometry::Rect(size.to_rect(), 0.0), paint)))
    });
    let scale = Vec2::new(page.width / size.width, page.height / size.height);
    Item::posed(
        Pose { scale, ..Pose::IDENTITY },
        Content::group(background.into_iter().chain(items).collect()),
    )
}

fn lost_input(origins: &Origins, listens: bool) -> Option<Diagnostic> {
    let first =
        origins.values().filter(|origin| origin.takes_input).map(|origin| origin.span).min();
    let warning = Diagnostic::warning("the file cannot respond to the mouse or to keys");
    let warning = match first {
        Some(node) => warning.at(node).label("this does"),
        None => listens.then_some(warning)?,
    };
    Some(warning.help(
        "play it with `anim run --record-input events.csv`, and export that with `--input events.csv`",
    ))
}

impl Document<'_> {
    /// Fails after Ctrl-C, as fitting a large scene takes a while, or if the keys would not fit in memory.
    fn fitter<'a>(&'a self, layer: &'a Layer) -> Fallible<Fitter<'a>> {
        if self.interrupt.load(Ordering::Relaxed) {
            return Err(Diagnostic::interrupted());
        }
        self.make_room(most_bytes_of_keys(layer))?;
        let overshoots = self.format == Format::Lottie;
        Ok(Fitter { moments: self.moments, presence: &layer.presence, overshoots })
    }

    fn make_room(&self, bytes: usize) -> Fallible<()> {
        self.meter.borrow_mut().take(bytes)
    }

    fn data_url(&self, bitmap: &Bitmap) -> Fallible<String> {
        let EncodedImage { media_type, bytes } = bitmap.source.encode()?;
        // The text is a third longer, and is copied on its way into the file.
        self.make_room(6 * bytes.len())?;
        let text = base64::engine::general_purpose::STANDARD.encode(bytes);
        Ok(format!("data:{media_type};base64,{text}"))
    }

    /// The variable that a layer's node was made for, or else its class.
    fn name(&self, layer: &Layer) -> Option<String> {
        let origin = self.origins.get(&layer.id).filter(|_| layer.id != 0)?;
        let before = self.sources.get(origin.span.file).text.get(..origin.span.start as usize)?;
        let before = before.trim_end().strip_suffix("show(").unwrap_or(before);
        let declaration = before.trim_end().strip_suffix('=').unwrap_or_default();
        let mut words = declaration.split_whitespace().rev();
        Some(match (words.next(), words.next()) {
            (Some(name), Some("var" | "def")) => name.into(),
            _ => origin.class.to_string(),
        })
    }
}

/// About what it takes to fit and write a layer's own properties, if every change needs a key.
fn most_bytes_of_keys(layer: &Layer) -> usize {
    const KEY: usize = 400;
    const POINT: usize = 64;
    let outline = |geometry: &Geometry| KEY + POINT * forms::point_count(geometry);
    let own = match &layer.body {
        Body::Shape(shapes) => {
            shapes.map(|shape| shape.geometry.clone()).values().map(outline).sum::<usize>()
                + KEY * shapes.values().count()
        }
        Body::Group(group) => group.clip.iter().flat_map(|clip| clip.values()).map(outline).sum(),
        Body::Image(..) => 0,
    };
    let changes = layer.position.values().count()
        + layer.distortion.values().count()
        + layer.opacity.values().count();
    own + KEY * changes
}
