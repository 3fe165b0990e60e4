//! All that the player knows and shows. It has no window, thread, file or clock: it is told the
//! time and what has happened, and leaves [`Effect`]s for the player to carry out.

use std::time::Duration;

use kurbo::{Point, Rect, Vec2};

use super::controls::Grip;
use super::engine::{Frame, Request};
use super::hud::notices::Fault;
use super::hud::{Hud, Panel, bar};
use super::inspector::Inspector;
use super::lanes::{Lanes, Sheet};
use super::screen::Screen;
use super::transport::Transport;
use crate::app::moment::Moment;
use crate::base::diagnostic::Failure;
use crate::base::time::Time;
use crate::ide::editing::Edit;
use crate::media::mixing::Voice;
use crate::runtime::{NodeKey, Schedule};
use crate::scene::Uses;

const BAR_LINGERS: Duration = Duration::from_millis(1800);
const NOTICE_LINGERS: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Options {
    pub until: Option<Time>,
    pub presents: bool,
    /// Where playing starts and ends. A label is looked up again in each version of the script.
    pub range: [Option<Moment>; 2],
    pub loops: bool,
    pub records_input: bool,
    pub is_repl: bool,
}

pub enum Effect {
    Request(Request),
    Restart,
    /// Has a copy of the run find its length, or its schedule.
    Measure,
    Survey,
    /// What is to be heard from now on.
    Sound(Vec<Voice>),
    /// In the terminal.
    Say(String),
    Report(Failure),
    Edit(Edit),
    Undo,
    Screenshot,
    Resize,
    Close,
}

#[derive(Default)]
pub struct State {
    pub options: Options,
    pub transport: Transport,
    /// The latest, without its picture.
    pub frame: Frame,
    pub screen: Screen,
    pub effects: Vec<Effect>,
    /// Whether that frame answers all that has been asked.
    pub(super) is_up_to_date: bool,
    pub inspector: Option<Inspector>,
    pub lanes: Option<Lanes>,
    pub selection: Option<NodeKey>,
    /// Those of this version's whole run, once that has been surveyed.
    pub(super) uses: Option<Uses>,
    pub pointer: Option<Point>,
    pub(super) grip: Option<Grip>,
    /// When the mouse or a key last brought the bar up.
    pub(super) bar_summoned: Option<Duration>,
    pub shows_help: bool,
    pub is_muted: bool,
    /// Whether any version of the script has had sound.
    pub has_sound: bool,
    pub is_slow_to_reload: bool,
    notice: Option<Notice>,
    /// Why the last save did not load, why playing stopped, and why this moment cannot be drawn.
    load_error: Option<Fault>,
    pub(super) play_error: Option<Fault>,
    drawing_error: Option<Fault>,
    has_begun: bool,
    hud: Hud,
}

struct Notice {
    text: String,
    is_refusal: bool,
    since: Duration,
}

/// The parts of the window.
pub struct Layout {
    pub scene: Rect,
    pub inspector: Option<Rect>,
    pub timeline: Option<Rect>,
    /// With no panel open, it lies over the scene.
    pub bar: Rect,
}

impl State {
    pub fn new(options: Options) -> State {
        let mut state = State { options, ..State::default() };
        state.frame.is_still = true;
        state.transport.is_playing = true;
        state.transport.is_looping = state.options.loops;
        state
    }

    pub(super) fn request(&mut self, request: Request) {
        self.is_up_to_date = false;
        self.effects.push(Effect::Request(request));
    }

    /// In the window and in the terminal.
    pub fn tell(&mut self, text: String, is_refusal: bool) {
        self.effects.push(Effect::Say(text.clone()));
        self.notice = Some(Notice { text, is_refusal, since: self.transport.wall });
    }

    pub fn is_broken(&self) -> bool {
        self.load_error.is_some()
    }

    pub fn has_panels(&self) -> bool {
        self.inspector.is_some() || self.lanes.is_some()
    }

    pub fn layout(&self) -> Layout {
        let window = self.screen.window_size().to_rect();
        let height = (0.36 * window.height()).clamp(64.0, 304.0).min(window.height() / 2.0).round();
        let timeline = self.lanes.as_ref().map(|_| Rect { y0: window.y1 - height, ..window });
        let bottom = timeline.map_or(window.y1, |timeline| timeline.y0);
        let bar = Rect { y0: (bottom - bar::HEIGHT).max(0.0), y1: bottom, ..window };
        let above = Rect { y1: if self.has_panels() { bar.y0 } else { window.y1 }, ..window };
        let width = (0.42 * window.width()).min(300.0).round();
        let inspector = self.inspector.as_ref().map(|_| Rect { x0: above.x1 - width, ..above });
        Layout {
            scene: Rect { x1: inspector.map_or(above.x1, |it| it.x0), ..above },
            inspector,
            timeline,
            bar,
        }
    }

    pub(super) fn sheet(&self) -> Option<Sheet> {
        Some(self.lanes.as_ref()?.sheet(self.layout().timeline?, self.transport.length()))
    }

    pub(super) fn shows_bar(&self) -> bool {
        let is_wanted =
            self.bar_summoned.is_some_and(|since| self.transport.wall - since < BAR_LINGERS);
        is_wanted || self.has_panels() || self.grip.is_some()
    }

    /// Whether the play button would pause.
    pub fn shows_motion(&self) -> bool {
        self.transport.is_playing && (self.transport.is_looping || !self.has_ended())
    }

    pub(super) fn has_ended(&self) -> bool {
        self.frame.is_still
            && !self.frame.wants_input
            && self.transport.now() >= self.frame.duration.unwrap_or_default().max(self.frame.time)
    }

    /// Decides whether the clock runs, and how far. `wall` is the time by a clock that never stops.
    pub fn tick(&mut self, wall: Duration) {
        self.transport.wall = wall;
        let now = self.transport.now();
        let range = self.transport.range();
        let is_bounded = self.transport.is_looping || self.transport.to.is_some();
        let end =
            (is_bounded && self.transport.is_playing && !range.is_empty()).then_some(range.end);
        if end.is_some_and(|end| self.frame.time >= end && now >= end) {
            return if self.transport.is_looping {
                self.go_to(range.start)
            } else {
                self.transport.pause()
            };
        }
        let presents = self.options.presents;
        let pause = self
            .transport
            .limit()
            .filter(|limit| presents && now == *limit && self.transport.is_running());
        if pause.is_some_and(|pause| self.transport.labels().any(|label| label == pause)) {
            self.transport.is_playing = false;
        }
        let next_label = self.transport.labels().find(|label| presents && *label > now);
        let limit = [end, next_label, self.options.until].into_iter().flatten().min();
        // A scene that has ended keeps its place, so that a longer version goes on from there.
        let rests = self.has_ended() && limit.is_none();
        self.transport
            .set_running(self.transport.is_playing && !rests, limit.unwrap_or(Time::NEVER));
        if limit.is_some_and(|limit| now >= limit) {
            self.frame.is_still = false;
        }
        if self.transport.is_running() {
            self.follow_playhead(false);
        }
    }

    pub(super) fn follow_playhead(&mut self, has_jumped: bool) {
        if let Some((sheet, lanes)) = self.sheet().zip(self.lanes.as_mut()) {
            lanes.follow(&sheet, self.transport.place(), self.transport.length(), has_jumped);
        }
    }

    /// Its time and its speed, if sound is to go with it.
    pub fn audible_clock(&self) -> Option<(Time, f64)> {
        let now = self.transport.now();
        let moves = self.transport.is_running() && self.transport.limit().is_none_or(|it| now < it);
        (moves && !self.is_muted).then_some((now, self.transport.speed))
    }

    pub fn is_done(&self) -> bool {
        self.options.until.is_some_and(|until| self.frame.time >= until)
    }

    /// The time to ask a frame for, if the last one will not do.
    pub fn time_to_show(&self) -> Option<Time> {
        let now = self.transport.now();
        let is_stale = now < self.frame.time
            || !self.frame.is_still
            || !self.transport.is_running()
            || Some(now) == self.options.until;
        (is_stale && now != self.frame.time).then_some(now)
    }

    pub(super) fn go_to(&mut self, time: Time) {
        self.transport.jump_to(time);
        self.play_error = None;
    }

    pub fn play(&mut self) {
        let range = self.transport.range();
        if self.transport.to.is_some() && self.transport.now() >= range.end {
            self.go_to(range.start);
        }
        self.transport.is_playing = true;
        self.play_error = None;
    }

    pub fn accept(&mut self, mut frame: Frame, answers_all: bool) {
        self.is_up_to_date =
            answers_all && !self.effects.iter().any(|it| matches!(it, Effect::Request(_)));
        if frame.sets_time {
            self.go_to(frame.time);
        }
        if let Some(error) = frame.error.take() {
            self.play_error = Some(Fault::of(&error));
            self.effects.push(Effect::Report(error));
            self.effects.extend(
                self.options.is_repl.then(|| Effect::Say("paused; `:play` goes on".into())),
            );
            self.transport.pause();
            self.transport.jump_to(frame.time);
        }
        let was_drawn =
            std::mem::replace(&mut self.drawing_error, frame.drawing_error.as_ref().map(Fault::of))
                .is_none();
        self.effects.extend(frame.drawing_error.take().filter(|_| was_drawn).map(Effect::Report));
        if !frame.is_still {
            self.transport.busy_until = self.transport.busy_until.max(frame.time);
        }
        if let Some(marks) = frame.marks.take() {
            self.transport.marks = marks;
            self.find_range(frame.fps);
        }
        if frame.has_other_entries {
            self.transport.busy_until = Time::ZERO;
            self.take_stock();
        }
        self.has_sound |= frame.voices.is_some();
        self.effects
            .extend(self.has_sound.then(|| Effect::Sound(frame.voices.take().unwrap_or_default())));
        let picture = frame.picture.take();
        let has_picture = picture.map(|picture| self.screen.set_picture(picture)).is_some();
        let findings = frame.findings.take();
        self.frame = frame;
        self.accept_findings(findings, has_picture);
    }

    /// Those ends that the script has; the first time, playing begins at the start.
    fn find_range(&mut self, fps: f64) {
        let [from, to] = self
            .options
            .range
            .each_ref()
            .map(|end| end.as_ref()?.among(&self.transport.marks, fps));
        self.transport.from = from.or(self.transport.from);
        self.transport.to = to.or(self.transport.to);
        if !self.has_begun && (!self.transport.marks.is_empty() || !self.options.is_repl) {
            self.has_begun = true;
            // A REPL's jobs set the clock, so it seeks by itself.
            from.filter(|_| !self.options.is_repl).into_iter().for_each(|from| self.go_to(from));
            let now = self.transport.now();
            self.transport.is_playing &=
                !(self.options.presents && self.transport.labels().any(|it| it == now));
        }
    }

    pub fn take_stock(&mut self) {
        self.effects.push(Effect::Measure);
        self.survey();
    }

    pub(super) fn survey(&mut self) {
        self.uses = None;
        self.effects.extend(self.has_panels().then_some(Effect::Survey));
    }

    pub fn accept_schedule(&mut self, schedule: Schedule) {
        self.grip.take_if(|grip| matches!(grip, Grip::EndOfBar(..)));
        self.uses = Some(schedule.uses.clone());
        if let Some(lanes) = &mut self.lanes {
            lanes.set_schedule(schedule);
        }
        self.write_move();
        self.follow_playhead(false);
    }

    /// Another version of the script has taken over, and `first` is its frame.
    pub fn accept_reload(&mut self, first: Frame) {
        if self.load_error.take().is_some() {
            self.effects.push(Effect::Say("reloaded".into()));
        }
        if self.play_error.take().is_some() {
            self.transport.is_playing = true;
        }
        // What waits for input has no end of its own, and is as long as it has been played.
        self.transport.busy_until =
            if first.wants_input { self.transport.place() } else { Time::ZERO };
        self.take_stock();
        self.resume_inspecting();
        self.accept(first, false);
    }

    pub fn refuse_reload(&mut self, error: Failure) {
        self.load_error = Some(Fault::of(&error));
        self.notice.take_if(|notice| notice.since + BAR_LINGERS < self.transport.wall);
        self.effects.push(Effect::Report(error));
        self.drop_edit();
    }

    /// Gives whether the screen's pixels have changed.
    pub fn paint(&mut self) -> bool {
        self.screen.place_scene(self.layout().scene, self.has_panels());
        let panels = self.panels();
        self.screen.compose(panels)
    }

    pub(super) fn panels(&self) -> Vec<Panel> {
        let Layout { scene, inspector, bar, .. } = self.layout();
        let hud = &self.hud;
        let mut panels = Vec::new();
        if let Some((inspector, panel)) = self.inspector.as_ref().zip(inspector) {
            let stage = self.screen.picture().size.to_rect();
            let pointer =
                self.pointer.map(|it| self.screen.to_stage(it)).filter(|it| stage.contains(*it));
            let to_window = self.screen.to_window();
            if let Some(hovered) = inspector.hovered.as_ref().filter(|_| self.grip.is_none()) {
                let note = pointer.map(|Point { x, y }| format!("{x:.0}, {y:.0}"));
                panels.extend(hud.node_box(hovered, to_window, scene, note, false));
            }
            if let Some(node) = &inspector.selected {
                let moved = to_window.pre_translate(
                    inspector.shift.map_or(Vec2::ZERO, |by| inspector.on_the_stage(by)),
                );
                let note = inspector.shift.map(|Vec2 { x, y }| format!("{x:+}, {y:+}"));
                panels.extend(hud.node_box(&node.outline, moved, scene, note, true));
            }
            panels.push(hud.inspector(
                panel,
                inspector.selected.as_ref(),
                inspector.first_row,
                pointer,
            ));
        }
        panels.extend(self.shows_bar().then(|| hud.bar(bar, self)));
        if let Some((sheet, lanes)) = self.sheet().zip(self.lanes.as_ref()) {
            panels.extend(hud.timeline(&sheet, lanes, self));
        }
        let fault =
            [&self.load_error, &self.play_error, &self.drawing_error].into_iter().flatten().next();
        panels.extend(fault.map(|fault| hud.error(scene, fault)));
        let above_the_bar = Rect { y1: bar.y0, ..scene };
        let lingers = |it: &&Notice| {
            self.transport.wall - it.since < NOTICE_LINGERS * (1 + u32::from(it.is_refusal))
        };
        let notice = self.notice.as_ref().filter(lingers).map(|it| (&*it.text, it.is_refusal));
        let notice = notice.or(self.is_slow_to_reload.then_some(("reloading…", false)));
        panels.extend(notice.map(|(text, is_refusal)| hud.notice(above_the_bar, text, is_refusal)));
        let window = self.screen.window_size().to_rect();
        panels.extend(self.shows_help.then(|| hud.help(window, self.frame.wants_keys)));
        panels
    }

    pub(super) fn script_takes_keys(&self) -> bool {
        self.frame.wants_keys && self.inspector.is_none()
    }
}
