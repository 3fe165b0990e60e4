//! The player: a window on this thread, the script on another, and the wall clock between them.

mod console;
mod controls;
mod engine;
mod hud;
pub mod recorder;
mod reload;
mod screen;
mod transport;
#[cfg_attr(not(feature = "window"), path = "no_window.rs")]
mod window;
#[cfg(all(feature = "window", target_os = "linux"))]
mod x11_mouse;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

pub use console::Console;
pub use engine::Job;

use crate::app::recordings;
use crate::base::diagnostic::{Diagnostic, Failure, Severity};
use crate::base::source::Span;
use crate::base::time::Time;
use crate::runtime::input::{self, Action, Event};
use crate::runtime::{Replay, RunConfig, SceneLength};
use engine::{Engine, Frame, Request};
use hud::{Hud, Panel};
use reload::Watch;
use screen::Screen;
use transport::Transport;
use window::Window;

/// How often the window is asked for its keys and its size while nothing moves.
const IDLE_POLL: Duration = Duration::from_millis(15);
const BAR_LINGERS: Duration = Duration::from_millis(1800);
const NOTICE_LINGERS: Duration = Duration::from_secs(2);
/// How long to wait for a script that may be stuck.
const PATIENCE: Duration = Duration::from_millis(500);

pub enum Message {
    Frame(Box<Frame>),
    /// With the engine that it is of.
    SceneLength(u64, Option<SceneLength>),
    /// In the window's pixels, and with whether Ctrl was held.
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    Input(Action, bool),
    #[cfg_attr(not(all(feature = "window", target_os = "linux")), expect(dead_code))]
    Uncovered,
    /// From the REPL, as are the rest.
    Job(Job),
    SetPlaying(bool),
    Quit,
}

#[derive(Default)]
pub struct Options {
    /// The file to reload when it is saved.
    pub script: Option<PathBuf>,
    pub until: Option<Time>,
    pub presents: bool,
    pub record_input: Option<PathBuf>,
}

pub struct Player {
    pub options: Options,
    engine: Engine,
    config: RunConfig,
    console: Console,
    sender: Sender<Message>,
    messages: Receiver<Message>,
    /// The latest, without its picture.
    frame: Frame,
    last_request: Instant,
    transport: Transport,
    watch: Watch,
    window: Option<Window>,
    /// The Stage whose window the user has closed, or that could not get one.
    dismissed: Option<Span>,
    screen: Screen,
    is_uncovered: bool,
    hud: Hud,
    /// When the mouse or a key last brought the bar up.
    bar_summoned: Option<Instant>,
    is_scrubbing: bool,
    shows_help: bool,
    notice: Option<(String, Instant)>,
    /// Why the last save did not load, why playing stopped, and why this moment cannot be drawn.
    load_error: Option<String>,
    play_error: Option<String>,
    drawing_error: Option<String>,
    is_done: bool,
}

fn no_window(reason: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot open a window: {reason}"))
        .help("`anim render FILE -o out.mp4` draws to a file, and `anim run FILE --headless` runs with no window")
}

impl Player {
    /// Starts the script. `config` has the flag that interrupts it.
    pub fn new(config: RunConfig, options: Options, console: Console) -> Player {
        let (sender, messages) = channel();
        let frame = Frame { is_still: true, ..Frame::default() };
        Player {
            engine: Engine::start(0, config.clone(), Time::ZERO, console.clone(), sender.clone()),
            watch: Watch::new(config.clone()),
            transport: Transport::new(),
            last_request: Instant::now(),
            is_uncovered: false,
            is_scrubbing: false,
            shows_help: false,
            is_done: false,
            options,
            config,
            console,
            sender,
            messages,
            frame,
            window: None,
            dismissed: None,
            screen: Screen::default(),
            hud: Hud::default(),
            bar_summoned: None,
            notice: None,
            load_error: None,
            play_error: None,
            drawing_error: None,
        }
    }

    /// Where a REPL sends its messages.
    pub fn sender(&self) -> Sender<Message> {
        self.sender.clone()
    }

    /// Waits until the script has run, and gives whether it has a Stage.
    pub fn load(&mut self, quit: &AtomicBool) -> Result<bool, Failure> {
        let Message::Frame(mut frame) = self.wait_for(&self.messages, quit)? else {
            return Ok(false);
        };
        if let Some(error) = frame.error.take().or(frame.drawing_error.take()) {
            return Err(error);
        }
        self.accept(*frame);
        Ok(self.frame.stage.is_some())
    }

    /// Runs `job` where the script is, and waits for it.
    pub fn call<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&mut Replay) -> T + Send + 'static,
        quit: &AtomicBool,
    ) -> Result<T, Failure> {
        let answer = self.engine.call(job);
        self.wait_for(&answer, quit)
    }

    fn wait_for<T>(&self, answer: &Receiver<T>, quit: &AtomicBool) -> Result<T, Failure> {
        loop {
            match answer.recv_timeout(IDLE_POLL) {
                Ok(answer) => return Ok(answer),
                Err(std::sync::mpsc::RecvTimeoutError::Timeout)
                    if !quit.load(Ordering::Relaxed) => {}
                Err(_) => return Err(Diagnostic::interrupted().into()),
            }
        }
    }

    /// Plays a loaded script until its window is closed, or `quit` is set.
    pub fn play_script(mut self, quit: &AtomicBool) -> Result<(), Failure> {
        self.open_window()?;
        self.engine.measure(self.config.clone(), self.sender.clone());
        self.transport.is_playing =
            !(self.options.presents && self.transport.labels().next() == Some(Time::ZERO));
        let mut outcome = Ok(());
        while !self.is_done && outcome.is_ok() {
            self.reload_if_saved();
            outcome = self.turn();
            if quit.load(Ordering::Relaxed) {
                outcome = Err(Diagnostic::interrupted().into());
            }
        }
        if let Some(path) = self.options.record_input.clone() {
            let events = self.input_so_far().or_else(|| {
                self.engine.interrupt();
                self.input_so_far()
            });
            let csv = input::to_csv(&events.unwrap_or_default());
            recordings::save(&path, &csv, &self.config.files)?;
        }
        outcome
    }

    /// Keeps the clock and the window going for a REPL, until that quits.
    pub fn serve_repl(mut self) {
        while !self.is_done {
            if self.window.is_none()
                && self.frame.stage.is_some()
                && self.frame.stage != self.dismissed
                && self.screen.picture().size.area() > 0.0
            {
                self.dismissed = self.frame.stage;
                if let Err(error) = self.open_window() {
                    self.console.report(
                        &error
                            .help("the scene plays unseen; `:render out.png` draws it to a file")
                            .into(),
                    );
                }
            }
            self.is_done |= self.turn().is_err();
        }
    }

    fn input_so_far(&mut self) -> Option<Vec<Event>> {
        self.engine.call(|replay| replay.config.input.clone()).recv_timeout(PATIENCE).ok()
    }

    fn title(&self) -> String {
        let name = self
            .options
            .script
            .as_ref()
            .and_then(|path| path.file_name())
            .map(|name| name.to_string_lossy().into());
        Some(self.frame.title.clone())
            .filter(|title| !title.is_empty())
            .or(name)
            .unwrap_or_else(|| "anim".into())
    }

    fn open_window(&mut self) -> Result<(), Diagnostic> {
        self.window =
            Some(Window::open(&self.title(), self.screen.picture().size, self.sender.clone())?);
        self.is_uncovered = true;
        Ok(())
    }

    fn close_window(&mut self) {
        self.window = None;
        self.dismissed = self.frame.stage;
        self.is_done = !self.config.settings.is_interactive;
    }

    fn turn(&mut self) -> Result<(), Failure> {
        self.steer();
        let frame_time = Duration::from_secs_f64(1.0 / self.frame.fps.clamp(30.0, 120.0));
        let now = self.transport.now();
        let mut patience = if self.window.is_some() { IDLE_POLL } else { PATIENCE };
        let is_stale = now < self.frame.time
            || !self.frame.is_still
            || !self.transport.is_running()
            || Some(now) == self.options.until;
        if self.engine.outstanding == 0 && is_stale {
            let wait = frame_time.saturating_sub(self.last_request.elapsed());
            if now != self.frame.time && (wait.is_zero() || !self.transport.is_running()) {
                // Counting from when the frame was due keeps the rate steady.
                self.last_request = (self.last_request + frame_time)
                    .clamp(Instant::now() - frame_time / 2, Instant::now());
                self.engine.request(Request::Show(now));
            } else if self.transport.is_running() {
                patience = patience.min(wait.max(Duration::from_millis(1)));
            }
        }
        self.paint();
        let first = self.messages.recv_timeout(patience).ok();
        for message in first.into_iter().chain(self.messages.try_iter()).collect::<Vec<_>>() {
            self.receive(message)?;
        }
        Ok(())
    }

    fn has_ended(&self) -> bool {
        self.frame.is_still
            && !self.frame.wants_input
            && self.transport.now() >= self.frame.duration.unwrap_or_default().max(self.frame.time)
    }

    /// Decides whether the clock runs, and how far.
    fn steer(&mut self) {
        let now = self.transport.now();
        let length = self.transport.length();
        let loop_end =
            (self.transport.is_looping && self.transport.is_playing && length > Time::ZERO)
                .then_some(length);
        if loop_end.is_some_and(|end| self.frame.time >= end && now >= end) {
            return self.go_to(Time::ZERO);
        }
        let pause = self
            .transport
            .limit()
            .filter(|limit| self.options.presents && now == *limit && self.transport.is_running());
        if pause.is_some_and(|pause| self.transport.labels().any(|label| label == pause)) {
            self.transport.is_playing = false;
        }
        let next_label =
            self.transport.labels().find(|label| self.options.presents && *label > now);
        let limit = [loop_end, next_label, self.options.until].into_iter().flatten().min();
        // A scene that has ended keeps its place, so that a longer version goes on from there.
        let rests = self.has_ended() && limit.is_none();
        self.transport
            .set_running(self.transport.is_playing && !rests, limit.unwrap_or(Time::NEVER));
        if limit.is_some_and(|limit| now >= limit) {
            self.frame.is_still = false;
        }
        self.is_done |= self.options.until.is_some_and(|until| self.frame.time >= until);
    }

    fn receive(&mut self, message: Message) -> Result<(), Failure> {
        match message {
            Message::Frame(frame) if frame.engine != self.engine.id => self.judge_candidate(*frame),
            Message::Frame(mut frame) => {
                // With `--until` nobody is waiting to mend the script.
                let is_fatal = |error: &mut Failure| {
                    error.severity() == Severity::ClosedPipe || self.options.until.is_some()
                };
                if let Some(error) =
                    frame.error.take_if(is_fatal).or(frame.drawing_error.take_if(is_fatal))
                {
                    return Err(error);
                }
                self.accept(*frame);
            }
            Message::SceneLength(engine, scene_length) if engine == self.engine.id => {
                self.transport.scene_length = scene_length
            }
            Message::SceneLength(..) => {}
            Message::Input(action, with_control) => self.input(action, with_control),
            Message::Uncovered => self.is_uncovered = true,
            Message::Job(job) => self.engine.request(Request::Job(self.transport.now(), job)),
            Message::SetPlaying(true) => {
                self.play();
                self.dismissed = None;
            }
            Message::SetPlaying(false) => {
                self.transport.pause();
            }
            Message::Quit => self.is_done = true,
        }
        Ok(())
    }

    fn accept(&mut self, mut frame: Frame) {
        self.engine.outstanding -= frame.requests_answered;
        if frame.sets_time {
            self.engine.clock_changes += 1;
            self.go_to(frame.time);
        }
        if let Some(error) = frame.error.take() {
            self.console.report(&error);
            if self.config.settings.is_interactive {
                self.console.notice("paused; `:play` goes on");
            }
            self.transport.pause();
            self.transport.jump_to(frame.time);
            self.play_error = Some(error.summary());
        }
        let drawing_error = frame.drawing_error.as_ref().map(Failure::summary);
        if let (Some(error), None) =
            (&frame.drawing_error, std::mem::replace(&mut self.drawing_error, drawing_error))
        {
            self.console.report(error);
        }
        if !frame.is_still {
            self.transport.busy_until = self.transport.busy_until.max(frame.time);
        }
        if let Some(marks) = frame.marks.take() {
            self.transport.marks = marks;
        }
        match frame.picture.take() {
            Some(picture) => self.screen.set_picture(picture),
            None if frame.stage.is_none()
                && self.config.submissions.is_empty()
                && frame.sets_time =>
            {
                self.window = None;
                self.dismissed = None;
            }
            None => {}
        }
        self.frame = frame;
    }

    fn panels(&self) -> Vec<Panel> {
        let size = self.screen.window_size();
        let is_wanted = self.bar_summoned.is_some_and(|since| since.elapsed() < BAR_LINGERS);
        let bar = (is_wanted || self.is_scrubbing)
            .then(|| self.hud.bar(size, &self.transport, self.frame.fps));
        let error = self
            .load_error
            .as_ref()
            .or(self.play_error.as_ref())
            .or(self.drawing_error.as_ref())
            .map(|error| self.hud.strip(size, error, true));
        let notice = self
            .notice
            .as_ref()
            .filter(|(_, since)| since.elapsed() < NOTICE_LINGERS)
            .map(|(notice, _)| self.hud.strip(size, notice, false));
        let help = self.shows_help.then(|| self.hud.help(size, self.frame.wants_keys));
        [bar, error.or(notice), help].into_iter().flatten().collect()
    }

    fn paint(&mut self) {
        let Some(size) = self.window.as_ref().map(Window::size) else { return };
        self.screen.resize(size);
        let has_changed =
            self.screen.compose(self.panels()) | std::mem::take(&mut self.is_uncovered);
        let title = self.title();
        let Some(window) = &mut self.window else { return };
        window.set_title(&title);
        window.update(has_changed.then_some((&self.screen.pixels, size)));
        if !window.is_open() {
            self.close_window();
        }
    }
}
