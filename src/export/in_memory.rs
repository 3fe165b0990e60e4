//! Exports for a web page, which has no files and no threads.

use std::io::{self, Cursor};

use super::gif::{self, Gif};
use super::schedule::Schedule;
use super::{Format, Observer, Request, pass_on_warnings, vector};
use crate::base::diagnostic::{Diagnostic, Failure};
use crate::base::time::Time;
use crate::raster::{Canvas, Rasterizer};
use crate::runtime::Replay;

/// The bytes of a GIF or of a vector format.
pub fn export(
    replay: &mut Replay,
    request: &Request,
    observer: &mut dyn Observer,
) -> Result<Vec<u8>, Failure> {
    replay.seek(Time::ZERO)?;
    let schedule = Schedule::new(replay, request, observer)?;
    let stage = replay.picture_at(schedule.time_of(schedule.frames.start))?.size;
    let size = request.pixel_size(stage)?;
    let bytes = if request.format == Format::Gif {
        draw_gif(replay, request, &schedule, size, observer)?
    } else {
        let pieces = vector::export(replay, request, &schedule, (stage, size), observer)?;
        let mut file = Cursor::new(Vec::new());
        vector::write(request.format, &pieces, &mut file).map_err(failed)?;
        file.into_inner()
    };
    pass_on_warnings(replay, observer);
    Ok(bytes)
}

fn draw_gif(
    replay: &mut Replay,
    request: &Request,
    schedule: &Schedule,
    size: (usize, usize),
    observer: &mut dyn Observer,
) -> Result<Vec<u8>, Failure> {
    let mut gif = Gif::new(Vec::new(), request, size, schedule).map_err(failed)?;
    let mut rasterizer = Rasterizer::default();
    let mut canvas = Canvas::new(size.0, size.1);
    let mut converted = Vec::new();
    let mut last = None;
    for (done, frame) in (1..).zip(schedule.frames.clone()) {
        let picture = replay.picture_at(schedule.time_of(frame))?;
        let is_repeat = last.as_ref() == Some(&picture);
        if !is_repeat {
            replay.explained(rasterizer.draw(&picture, &mut canvas))?;
            gif::convert(&mut canvas, &mut converted, 0)?;
        }
        let pixels = if converted.is_empty() { canvas.bytes() } else { &converted };
        gif.add(pixels, is_repeat).map_err(failed)?;
        last = Some(picture);
        observer.progress(done, schedule.count());
    }
    Ok(gif.finish().map_err(failed)?)
}

fn failed(error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot make the file: {error}"))
}
