//! Runs a script on a thread of its own, so that no script can freeze the window.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use kurbo::Size;
use rustc_hash::FxHashSet;

use super::focus::{Findings, Focus, Question};
use super::foresight::Foresight;
use super::hindsight::{Hindsight, Recalled};
use super::{Console, Message};
use crate::base::diagnostic::Failure;
use crate::base::source::Span;
use crate::base::time::Time;
use crate::display::Picture;
use crate::io::files::Files;
use crate::media::mixing::Voice;
use crate::raster::{self, LoadedImages};
use crate::runtime::input::{Action, Event};
use crate::runtime::{Replay, RunConfig};
use crate::timeline::Mark;

/// Of the voices that a frame tells of. Sound goes on for so long if no other frame comes.
const HEARD_BEHIND: Time = Time(Time::SECOND.0 / 10);
const HEARD_AHEAD: Time = Time(Time::SECOND.0 * 10);

/// A run that took longer to get where it is would hold up a step back.
const SLOW_TO_REPLAY: Duration = Duration::from_millis(25);

type Task = Box<dyn FnOnce(&mut Replay) + Send>;

pub enum Request {
    Show(Time),
    Input {
        time: Time,
        action: Action,
        is_paused: bool,
    },
    Ask(Question),
    /// The size that pictures are drawn at, which decides what size of an image they need.
    DrawAt(Size),
    /// It runs once the clock is at this time, and may move the clock.
    Job(Time, Task),
    /// It runs wherever the clock is.
    Call(Task),
    /// Back to 0, with only this input.
    Restart(Vec<Event>),
}

/// The state of a run after some requests.
#[derive(Default)]
pub struct Frame {
    pub engine: u64,
    pub requests_answered: usize,
    pub time: Time,
    /// Whether a job or an error has decided the time.
    pub sets_time: bool,
    pub picture: Option<Picture>,
    /// Where the Stage was made, if there is one.
    pub stage: Option<Span>,
    pub title: String,
    pub fps: f64,
    pub duration: Option<Time>,
    /// Whether nothing will change without more input.
    pub is_still: bool,
    /// Whether its code names a sound, and what is to be heard if it has opened one.
    pub may_sound: bool,
    pub voices: Option<Vec<Voice>>,
    pub wants_input: bool,
    pub wants_keys: bool,
    /// The nodes that take presses, by `id`; 0 is the Stage.
    pub pressable: FxHashSet<u64>,
    /// The key frames, when they may have changed.
    pub marks: Option<Vec<Mark>>,
    pub findings: Option<Findings>,
    /// Whether a job has added an entry or taken one back, and what it has put in place of the run's files.
    pub has_other_entries: bool,
    pub other_files: Option<Arc<Files>>,
    /// What went wrong on the way to `time`, and what went wrong in drawing it.
    pub error: Option<Failure>,
    pub drawing_error: Option<Failure>,
}

pub struct Engine {
    pub id: u64,
    /// Each with the `clock_changes` that it was made after.
    requests: Sender<(u64, Request)>,
    /// How many of the frames that were accepted have set the time.
    clock_changes: u64,
    interrupt: Arc<AtomicBool>,
    /// Requests that have not been answered yet.
    pub outstanding: usize,
    /// Whether a job may be among them, so that the player's clock may be about to jump.
    pub has_job: bool,
    canvas: Option<Size>,
}

impl Engine {
    /// The first frame is at `time`. Only what the script prints at 0 is shown on the way there.
    pub fn start(
        id: u64,
        config: RunConfig,
        time: Time,
        console: Console,
        messages: Sender<Message>,
    ) -> Engine {
        let (requests, queue) = channel();
        let interrupt = config.settings.interrupt.clone();
        thread::spawn(move || {
            let _alarm = CrashAlarm { engine: id, messages: messages.clone() };
            let mut worker = Worker::new(config, time, console);
            while messages.send(Message::Frame(Box::new(worker.describe(id)))).is_ok() {
                let Ok(first) = queue.recv() else { break };
                [first]
                    .into_iter()
                    .chain(queue.try_iter())
                    .for_each(|(seen, request)| worker.serve(seen, request));
            }
        });
        Engine {
            id,
            requests,
            interrupt,
            outstanding: 1,
            has_job: false,
            clock_changes: 0,
            canvas: None,
        }
    }

    pub fn request(&mut self, request: Request) {
        self.has_job |= matches!(request, Request::Job(..));
        self.outstanding += usize::from(self.requests.send((self.clock_changes, request)).is_ok());
    }

    pub fn draw_at(&mut self, canvas: Size) {
        if self.canvas.replace(canvas) != Some(canvas) {
            self.request(Request::DrawAt(canvas));
        }
    }

    /// Gives where the answer of `job` will come.
    pub fn call<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&mut Replay) -> T + Send + 'static,
    ) -> Receiver<T> {
        let (answer, answered) = channel();
        self.request(Request::Call(Box::new(move |replay| drop(answer.send(job(replay))))));
        answered
    }

    pub fn interrupt(&self) {
        self.interrupt.store(true, Ordering::Relaxed);
    }

    pub fn note_answer(&mut self, frame: &Frame) {
        self.outstanding -= frame.requests_answered;
        self.has_job &= self.outstanding > 0;
        self.clock_changes += u64::from(frame.sets_time);
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.interrupt();
    }
}

/// Without it, the player would wait for ever for a thread that has panicked.
struct CrashAlarm {
    engine: u64,
    messages: Sender<Message>,
}

impl Drop for CrashAlarm {
    fn drop(&mut self) {
        if thread::panicking() {
            drop(self.messages.send(Message::Crashed(self.engine)));
        }
    }
}

pub struct Worker {
    focus: Focus,
    replay: Replay,
    frame: Frame,
    images: LoadedImages,
    canvas: Option<Size>,
    console: Console,
    clock_changes: u64,
    /// About how long it would take to play the run up to where it is.
    pub(super) replay_time: Duration,
    hindsight: Option<Hindsight>,
    foresight: Option<Foresight>,
    /// The earlier frame that is shown, while the run stays where it is.
    pub(super) recalled: Option<(Time, Recalled)>,
}

impl Worker {
    pub fn new(config: RunConfig, time: Time, console: Console) -> Worker {
        let began = Instant::now();
        let mut replay = Replay::new(config, Some(console.output()));
        let outcome = replay.seek(Time::ZERO);
        let marks = Some(replay.session.marks());
        let error = outcome.and_then(|()| replay.quietly(|replay| replay.seek(time))).err();
        let frame = Frame { marks, error, requests_answered: 1, ..Frame::default() };
        Worker {
            focus: Focus::default(),
            replay,
            frame,
            images: LoadedImages::default(),
            canvas: None,
            console,
            clock_changes: 0,
            replay_time: began.elapsed(),
            hindsight: None,
            foresight: None,
            recalled: None,
        }
    }

    fn show(&mut self, time: Time) -> Result<(), Failure> {
        let shown = self.recalled.take().map_or(self.replay.now(), |(time, _)| time);
        let goes_back = time < self.replay.now();
        let hindsight = self.hindsight.as_ref().filter(|_| goes_back);
        if let Some(recalled) = hindsight.and_then(|it| it.recall(time, shown)) {
            self.recalled = Some((time, recalled));
            return Ok(());
        }
        let began = Instant::now();
        let outcome = self.play_to(time);
        self.replay_time =
            began.elapsed() + if goes_back { Duration::ZERO } else { self.replay_time };
        outcome
    }

    /// The inspector asks the run itself, and input would change the copy's past all the time.
    fn keep_hindsight(&mut self, frame: &Frame) {
        if self.replay_time < SLOW_TO_REPLAY || frame.wants_input || self.focus.is_watched {
            self.hindsight = None;
        } else if self.recalled.is_none() && frame.stage.is_some() {
            let start = || Hindsight::start(&self.replay.config, frame.fps);
            self.hindsight.get_or_insert_with(start).follow(frame.time);
        }
    }

    /// What input will bring cannot be foreseen.
    fn keep_foresight(&mut self, frame: &Frame) {
        let config = &self.replay.config;
        let canvas = self.canvas.or(frame.picture.as_ref().map(|picture| picture.size));
        let can_help = !frame.is_still && !frame.wants_input && config.assets.has_had_a_photo();
        if let Some(canvas) = canvas.filter(|_| can_help) {
            let foresight = self.foresight.get_or_insert_with(|| Foresight::start(config));
            foresight.follow(frame.time, canvas);
        }
    }

    /// A REPL's clock stops exactly where all comes to rest, so that its times stay round.
    fn play_to(&mut self, time: Time) -> Result<(), Failure> {
        let replay = &mut self.replay;
        let may_rest = replay.config.settings.is_interactive
            && !replay.session.listens()
            && !replay.session.has_read_now();
        while let Some(due) = replay
            .session
            .next_event()
            .filter(|due| may_rest && *due <= time && time >= replay.now())
        {
            replay.seek(due)?;
            if !replay.session.is_moving() && replay.next_run().is_none() {
                self.frame.sets_time = true;
                return Ok(());
            }
        }
        replay.seek(time)
    }

    pub fn serve(&mut self, clock_changes_seen: u64, request: Request) {
        self.frame.requests_answered += 1;
        // Its time may be of a clock that an error or a job has since stopped or moved.
        let stale = self.frame.sets_time || clock_changes_seen < self.clock_changes;
        let seek = |replay: &mut Replay, time| if stale { Ok(()) } else { replay.seek(time) };
        if !matches!(request, Request::Show(_) | Request::Call(_) | Request::DrawAt(_)) {
            // Hindsight has been there, so the way back has no error.
            let _ = self.recalled.take().map(|(time, _)| self.replay.seek(time));
            if !matches!(request, Request::Ask(_)) {
                (self.hindsight, self.foresight) = (None, None);
            }
        }
        let outcome = match request {
            Request::Show(_) if stale => Ok(()),
            Request::Show(time) => self.show(time),
            Request::Input { time, action, is_paused } => seek(&mut self.replay, time)
                .and_then(|()| self.replay.send_input(action, is_paused)),
            Request::Ask(question) => return self.focus.answer(question, &mut self.replay.session),
            Request::Call(job) => return job(&mut self.replay),
            Request::DrawAt(canvas) => return self.canvas = Some(canvas),
            Request::Job(time, job) => {
                let outcome = seek(&mut self.replay, time);
                let (entries, files) =
                    (self.replay.config.submissions.clone(), self.replay.config.files.clone());
                job(&mut self.replay);
                let config = &self.replay.config;
                let [before, after] = [&entries, &config.submissions]
                    .map(|it| it.iter().map(|run| Arc::as_ptr(&run.source)));
                self.frame.has_other_entries |= before.ne(after);
                if !Arc::ptr_eq(&files, &config.files) {
                    self.frame.other_files = Some(config.files.clone());
                }
                self.frame.sets_time = true;
                self.frame.marks = Some(self.replay.session.marks());
                outcome
            }
            Request::Restart(input) => {
                self.replay.config.input = input;
                self.replay.rewind();
                self.replay.seek(Time::ZERO)
            }
        };
        if let Err(error) = outcome {
            self.frame.sets_time = true;
            self.frame.error = Some(error);
        }
    }

    pub fn describe(&mut self, engine: u64) -> Frame {
        let mut frame = std::mem::take(&mut self.frame);
        let session = &mut self.replay.session;
        self.clock_changes += u64::from(frame.sets_time);
        session.forget_read_of_now();
        frame.engine = engine;
        frame.time = self.recalled.as_ref().map_or(session.now(), |(time, _)| *time);
        frame.fps = session.fps();
        frame.wants_input = session.listens();
        frame.stage = session.stage_span();
        if frame.stage.is_some() {
            frame.wants_keys = session.takes_keys();
            frame.findings = self.focus.findings(session);
            let title = match &self.recalled {
                Some((_, recalled)) => recalled.title.as_str().into(),
                None => session.title().unwrap_or_default(),
            };
            frame.title = title.chars().filter(|letter| !letter.is_control()).take(200).collect();
            frame.duration = session.stated_duration().unwrap_or_default();
            let drawn = match frame.wants_input {
                _ if let Some((_, recalled)) = &self.recalled => {
                    Ok((recalled.picture.clone(), FxHashSet::default()))
                }
                true => session.picture_with_pressable(),
                false => session.picture().map(|picture| (picture, FxHashSet::default())),
            };
            // Here, so that decoding does not hold up the window.
            let drawn = drawn.and_then(|(picture, pressable)| {
                self.images = raster::load_images(&picture, self.canvas.unwrap_or(picture.size))?;
                Ok((picture, pressable))
            });
            match drawn {
                Ok((picture, pressable)) => {
                    frame.picture = Some(picture);
                    frame.pressable = pressable;
                }
                Err(error) => frame.drawing_error = Some(self.replay.failure(error)),
            }
        }
        frame.may_sound = self.replay.session.may_sound();
        if self.replay.session.has_sound() {
            let voices =
                self.replay.attempt(|session| session.voices_ahead(HEARD_BEHIND, HEARD_AHEAD));
            frame.drawing_error = frame.drawing_error.or(voices.as_ref().err().cloned());
            frame.voices = Some(voices.unwrap_or_default());
        }
        let is_waiting = self.replay.next_run().is_some() || self.recalled.is_some();
        frame.is_still = self.replay.session.is_still() && !is_waiting;
        self.keep_hindsight(&frame);
        self.keep_foresight(&frame);
        self.replay.take_warnings().iter().for_each(|warning| self.console.report(warning));
        frame
    }
}
