//! A file's sound. It is always decoded from its start, so a sample is the same however it is reached.

#[cfg(feature = "sound")]
mod built_in;
#[cfg(anim_web)]
mod in_browser;
mod scratch;
mod through_ffmpeg;

use std::sync::{Arc, Condvar, Mutex};

use super::probe::Probe;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::locked;
use crate::base::time::Time;
use crate::io::files::LazyFile;
use scratch::{CHUNK, Chunk};

/// Left and right.
pub type Sample = [f32; 2];

/// Fills as much as there is, and gives how much that is.
type Decoder = Box<dyn FnMut(&mut [Sample]) -> Fallible<usize>>;

pub struct Audio {
    pub rate: u32,
    pub duration: Time,
    open: Box<dyn Fn() -> Fallible<Decoder> + Send + Sync>,
    spool: Mutex<Spool>,
    has_grown: Condvar,
    /// By which the page knows it.
    #[cfg(anim_web)]
    pub path: String,
}

/// What has been decoded.
#[derive(Default)]
struct Spool {
    chunks: Vec<Arc<Chunk>>,
    /// In chunks.
    wanted: usize,
    is_decoding: bool,
    end: Option<Fallible<()>>,
}

impl Audio {
    #[cfg(not(anim_web))]
    pub fn open(file: &LazyFile) -> Fallible<Audio> {
        #[cfg(feature = "sound")]
        if let Some(audio) = built_in::open(file)? {
            return Ok(audio);
        }
        let probe = Probe::of(file, "a sound file")?;
        let silent = || Diagnostic::error(format!("`{}` has no sound in it", file.name()));
        let stream = probe.stream("audio").ok_or_else(silent)?;
        let duration = through_ffmpeg::duration(file, &probe, stream)?;
        through_ffmpeg::open(file, stream, duration, None).ok_or_else(silent)
    }

    /// That of a video whose first frame is at `origin`, in the file's seconds.
    pub(super) fn of_video(
        file: &LazyFile,
        probe: &Probe,
        origin: f64,
        duration: Time,
    ) -> Option<Audio> {
        through_ffmpeg::open(file, probe.stream("audio")?, duration, Some(origin))
    }

    fn new(
        rate: u32,
        duration: Time,
        open: impl Fn() -> Fallible<Decoder> + Send + Sync + 'static,
    ) -> Audio {
        Audio {
            rate,
            duration,
            open: Box::new(open),
            spool: Mutex::default(),
            has_grown: Condvar::new(),
            #[cfg(anim_web)]
            path: String::new(),
        }
    }

    fn chunks_to(&self, seconds: f64) -> usize {
        (seconds * f64::from(self.rate)) as usize / CHUNK + 1
    }

    /// Has a thread decode it as far as `time`, and some more.
    pub fn prepare(self: &Arc<Self>, time: Time) {
        const AHEAD: f64 = 10.0;
        let mut spool = locked(&self.spool);
        if spool.wanted >= self.chunks_to(time.seconds() + 1.0) || spool.end.is_some() {
            return;
        }
        // A decoder that has stopped must start over, so each goes twice as far.
        spool.wanted = self.chunks_to(time.seconds() + AHEAD).max(2 * spool.wanted);
        if !std::mem::replace(&mut spool.is_decoding, true) {
            let this = self.clone();
            let work = move || {
                let end = this.decode().transpose();
                let mut spool = locked(&this.spool);
                spool.end = spool.end.take().or(end);
                this.has_grown.notify_all();
            };
            if let Err(error) = super::spawn(work) {
                spool.end = Some(Err(error));
            }
        }
    }

    /// Gives `None` if it has stopped before the end.
    fn decode(self: &Arc<Self>) -> Fallible<Option<()>> {
        let mut decoder = (self.open)()?;
        let mut samples = vec![[0.0; 2]; CHUNK];
        let known = locked(&self.spool).chunks.len();
        for index in 0.. {
            let count = decoder(&mut samples)?;
            if index < known {
                continue;
            }
            samples[count..].fill([0.0; 2]);
            samples
                .as_flattened_mut()
                .iter_mut()
                .filter(|it| !it.is_finite())
                .for_each(|it| *it = 0.0);
            let chunk = Chunk::of(&samples)?;
            let mut spool = locked(&self.spool);
            spool.chunks.push(Arc::new(chunk));
            self.has_grown.notify_all();
            if count < CHUNK {
                break;
            }
            if spool.chunks.len() >= spool.wanted || Arc::strong_count(self) == 1 {
                spool.is_decoding = false;
                return Ok(None);
            }
        }
        Ok(Some(()))
    }

    /// Waits until all before `time` can be read.
    pub fn load(self: &Arc<Self>, time: Time) -> Fallible<()> {
        self.prepare(time);
        let needed = self.chunks_to(time.seconds() + 1.0);
        let is_short = |it: &mut Spool| it.chunks.len() < needed && it.end.is_none();
        let spool = self.has_grown.wait_while(locked(&self.spool), is_short);
        let spool = spool.unwrap_or_else(std::sync::PoisonError::into_inner);
        spool.end.clone().filter(|_| spool.chunks.len() < needed).unwrap_or(Ok(()))
    }

    /// Why no more of it can be decoded.
    pub fn fault(&self) -> Option<Diagnostic> {
        locked(&self.spool).end.clone()?.err()
    }

    /// It never waits: what lies outside the sound, or is not decoded yet, is silence.
    pub fn read(&self, first: i64, samples: &mut [Sample]) {
        samples.fill([0.0; 2]);
        let before = (first.min(0).unsigned_abs() as usize).min(samples.len());
        let (mut at, mut rest) = (first.max(0) as usize, &mut samples[before..]);
        while !rest.is_empty()
            && let Some(chunk) = { locked(&self.spool).chunks.get(at / CHUNK).cloned() }
        {
            let (part, later) = rest.split_at_mut(rest.len().min(CHUNK - at % CHUNK));
            chunk.read(at % CHUNK, part);
            at += part.len();
            rest = later;
        }
    }
}
