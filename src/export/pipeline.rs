//! The script makes pictures on this thread, workers draw them, and one more writes them in order.
//! Each queue is short, so memory does not grow with length.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use super::schedule::Schedule;
use super::{Observer, Request};
use crate::base::diagnostic::{Diagnostic, Failure, Fallible};
use crate::base::memory;
use crate::base::threads::joined;
use crate::base::time::Time;
use crate::display::Picture;
use crate::io::files;
use crate::raster::{self, Canvas, Rasterizer};
use crate::runtime::Replay;

/// Turns a drawn frame into bytes, in a buffer that holds the given version of the same canvas, or
/// nothing if that is 0. Leaving the buffer empty means that the canvas's own bytes will do.
pub type Convert = fn(&mut Canvas, &mut Vec<u8>, u64) -> Fallible<()>;

pub trait Sink: Send {
    /// The part of its work that can be done for many frames at once.
    fn converter(&self) -> Convert;
    /// `is_repeat` says that the frame before was the same.
    fn write(&mut self, frame: &[u8], is_repeat: bool) -> Fallible<()>;
    fn finish(self: Box<Self>) -> Fallible<()>;
}

/// The share of a frame's time that motion blur takes in, as in a film camera.
const SHUTTER: f64 = 0.5;

/// Of one worker, which fills one while the writer has the other. More would not stay in the cache.
const PACKETS: usize = 2;

/// The moments of one frame; `None` if it is the same as the frame before.
type Job = Option<std::sync::Arc<[Picture]>>;
type Drawn = Fallible<Option<Packet>>;

/// A frame on its way to the writer. It goes back to its worker to be used again.
#[derive(Default)]
struct Packet {
    converted: Vec<u8>,
    version: u64,
    canvas: Canvas,
}

pub fn run(
    replay: &mut Replay,
    request: &Request,
    schedule: &Schedule,
    size: (usize, usize),
    sink: &mut dyn Sink,
    observer: &mut dyn Observer,
) -> Result<(), Failure> {
    let convert = sink.converter();
    let threads = threads_that_fit(request.jobs, schedule.count(), size)?;
    let workers = threads.min(schedule.count() as usize).max(1);
    thread::scope(|scope| {
        let mut jobs = Vec::new();
        let mut results = Vec::new();
        for _ in 0..workers {
            let (job, queue) = sync_channel(2);
            let (done, result) = sync_channel(1);
            let (spare, spares) = sync_channel(PACKETS);
            let work = move || draw_all(&queue, &done, &spares, size, convert, threads / workers);
            thread::Builder::new().spawn_scoped(scope, work).map_err(no_thread)?;
            jobs.push(job);
            results.push((result, spare));
        }
        let writer = thread::Builder::new().spawn_scoped(scope, move || write_all(&results, sink));
        let writer = writer.map_err(no_thread)?;
        let made = make_all(replay, request, schedule, size, &jobs, observer);
        drop(jobs);
        let written = joined(writer.join());
        // Ctrl-C also reaches ffmpeg, whose complaint would then mislead.
        replay.session.check_interrupt()?;
        made.and(replay.explained(written))
    })
}

/// As many of `jobs` as there is memory for.
fn threads_that_fit(jobs: usize, frames: u64, (width, height): (usize, usize)) -> Fallible<usize> {
    let check = |threads: usize| {
        // A worker draws one frame, while others of its own wait for the writer.
        let frames_held = (threads as u64 * 3).min(frames + 1);
        memory::check_with_threads((width * height * 4) as u64 * frames_held, threads + 1)
    };
    if let Some(threads) = (1..=jobs).rev().find(|threads| check(*threads).is_ok()) {
        return Ok(threads);
    }
    // The C library does without a heap for each thread when it must.
    let bytes = (width * height * 4) as u64 * (frames + 1).min(3);
    memory::check(bytes).map(|()| 1).map_err(|error| error.help("make the picture smaller"))
}

fn no_thread(error: std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot start a thread: {}", files::reason(&error)))
        .help("draw fewer frames at once with `--jobs`")
}

fn make_all(
    replay: &mut Replay,
    request: &Request,
    schedule: &Schedule,
    (width, height): (usize, usize),
    workers: &[SyncSender<Job>],
    observer: &mut dyn Observer,
) -> Result<(), Failure> {
    let mut last: Job = None;
    for (frame, worker) in schedule.frames.clone().zip(workers.iter().cycle()) {
        replay.session.check_interrupt()?;
        let mut job = None;
        if !schedule.is_held(frame) {
            let moment = |sample: u32| {
                Time::from_frames(
                    SHUTTER * f64::from(sample) / f64::from(request.motion_blur),
                    schedule.fps,
                )
            };
            let pictures = (0..request.motion_blur).map(|sample| {
                replay.picture_at(schedule.time_of(frame) + moment(sample).unwrap_or_default())
            });
            job = Some(pictures.collect::<Result<_, _>>()?)
                .filter(|pictures| last.as_ref() != Some(pictures));
            last = job.clone().or(last);
            for picture in job.iter().flat_map(|it| it.iter()) {
                replay.explained(raster::fetch_frames(
                    picture,
                    (width as f64, height as f64).into(),
                ))?;
            }
        }
        // The writer has stopped, and has the reason.
        if worker.send(job).is_err() {
            break;
        }
        super::pass_on_warnings(replay, observer);
        observer.progress(frame - schedule.frames.start + 1, schedule.count());
    }
    Ok(())
}

fn draw_all(
    jobs: &Receiver<Job>,
    done: &SyncSender<Drawn>,
    spares: &Receiver<Packet>,
    (width, height): (usize, usize),
    convert: Convert,
    threads: usize,
) {
    let mut rasterizer = Rasterizer::on_threads(threads);
    let mut canvas = Canvas::default();
    let mut unmade = 0..PACKETS;
    for job in jobs {
        let drawn = job.map(|pictures| {
            let spare = spares.try_recv().ok().or_else(|| unmade.next().map(|_| Packet::default()));
            let mut packet = spare.unwrap_or_else(|| spares.recv().unwrap_or_default());
            if canvas.width == 0 {
                std::mem::swap(&mut canvas, &mut packet.canvas);
            }
            if canvas.width == 0 {
                canvas = Canvas::lasting(width, height);
            }
            expose(&pictures, &mut rasterizer, &mut canvas)?;
            convert(&mut canvas, &mut packet.converted, packet.version)?;
            packet.version = canvas.version();
            if packet.converted.is_empty() {
                std::mem::swap(&mut canvas, &mut packet.canvas);
            }
            Ok(packet)
        });
        if done.send(drawn.transpose()).is_err() {
            return;
        }
    }
}

/// The average of the pictures.
fn expose(pictures: &[Picture], rasterizer: &mut Rasterizer, canvas: &mut Canvas) -> Fallible<()> {
    if pictures.iter().skip(1).all(|picture| *picture == pictures[0]) {
        return rasterizer.draw(&pictures[0], canvas);
    }
    let mut sums = vec![0u16; canvas.bytes().len()];
    let count = pictures.len() as u16;
    for picture in pictures {
        rasterizer.draw(picture, canvas)?;
        sums.iter_mut().zip(canvas.bytes()).for_each(|(sum, byte)| *sum += u16::from(*byte));
    }
    canvas
        .pixels_mut()
        .as_flattened_mut()
        .iter_mut()
        .zip(sums)
        .for_each(|(byte, sum)| *byte = ((sum + count / 2) / count) as u8);
    Ok(())
}

fn write_all(
    workers: &[(Receiver<Drawn>, SyncSender<Packet>)],
    sink: &mut dyn Sink,
) -> Fallible<()> {
    let mut last = Packet::default();
    let mut home: Option<&SyncSender<Packet>> = None;
    for (results, spares) in workers.iter().cycle() {
        let Ok(drawn) = results.recv() else { break };
        let fresh = drawn?;
        let is_repeat = fresh.is_none();
        if let Some(fresh) = fresh {
            let written = std::mem::replace(&mut last, fresh);
            if let Some(home) = home.replace(spares) {
                let _ = home.try_send(written);
            }
        }
        sink.write(
            if last.converted.is_empty() { last.canvas.bytes() } else { &last.converted },
            is_repeat,
        )?;
    }
    Ok(())
}
