//! The player's state beside a script on the same thread, with a wall clock that the test moves.

use std::sync::Arc;
use std::time::Duration;

use kurbo::{Point, Size, Vec2};

use super::Console;
use super::controls::{Gesture, Modifiers};
use super::engine::{Request, Worker};
use super::hud::bar::{self, Button};
use super::screen::WindowSize;
use super::state::{Effect, Options, State};
use crate::base::source::Source;
use crate::base::time::Time;
use crate::catalog::Choice;
use crate::interpreter::Settings;
use crate::io::file_system::Memory;
use crate::io::files::Files;
use crate::runtime::input::Action;
use crate::runtime::{Driver, RunConfig, SceneLength, Schedule};

struct Desk {
    state: State,
    worker: Worker,
    text: String,
    said: Vec<String>,
    wall: Duration,
}

fn seconds(seconds: f64) -> Time {
    Time::from_seconds(seconds).unwrap()
}

fn worker(text: &str, input: Vec<crate::runtime::input::Event>, time: Time) -> Worker {
    let settings = Settings { is_inspected: true, ..Settings::default() };
    let config = RunConfig::new(settings, Files::new(Arc::new(Memory::default()), []));
    let config = RunConfig { input, ..config.with_script(Source::new("a.anim", "", text)) };
    Worker::new(config, time, Console::Standard)
}

impl Desk {
    fn with(text: &str, options: Options) -> Desk {
        let mut worker = worker(text, Vec::new(), Time::ZERO);
        let mut state = State::new(options);
        let first = worker.describe(0);
        assert_eq!(first.error.as_ref().map(|error| error.summary()), None);
        state.screen.resize((960, 540));
        state.accept(first, true);
        state.take_stock();
        let mut desk =
            Desk { state, worker, text: text.into(), said: Vec::new(), wall: Duration::ZERO };
        desk.wait(0);
        desk
    }

    fn new(text: &str) -> Desk {
        Desk::with(text, Options::default())
    }

    fn config(&mut self) -> RunConfig {
        let (answer, answered) = std::sync::mpsc::channel();
        self.worker.serve(
            u64::MAX,
            Request::Call(Box::new(move |replay| drop(answer.send(replay.config.clone())))),
        );
        answered.recv().unwrap()
    }

    fn save(&mut self, text: String) {
        self.worker = worker(&text, self.config().input, self.state.transport.now());
        self.text = text;
        self.state.accept_reload(self.worker.describe(0));
    }

    /// Does all that the state asks for, over so many milliseconds.
    fn wait(&mut self, millis: u64) {
        for step in
            [0, 0].into_iter().chain(std::iter::repeat_n(10, millis as usize / 10)).chain([0, 0])
        {
            self.wall += Duration::from_millis(step);
            self.state.tick(self.wall);
            self.state
                .time_to_show()
                .into_iter()
                .for_each(|time| self.state.request(Request::Show(time)));
            while !self.state.effects.is_empty() {
                std::mem::take(&mut self.state.effects)
                    .into_iter()
                    .for_each(|effect| self.carry_out(effect));
                self.state.accept(self.worker.describe(0), true);
            }
        }
        self.state.screen.place_scene(self.state.layout().scene, self.state.has_panels());
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Request(request) => self.worker.serve(u64::MAX, request),
            Effect::Restart => self.worker.serve(u64::MAX, Request::Restart(Vec::new())),
            Effect::Measure => {
                self.state.transport.scene_length = SceneLength::of(&self.config(), 1000).ok()
            }
            Effect::Survey => {
                let schedule = Schedule::of(&self.config());
                self.state.accept_schedule(schedule);
            }
            Effect::Say(text) => self.said.push(text),
            Effect::Report(failure) => self.said.push(failure.summary()),
            Effect::Edit(edit) => {
                let mut text = self.text.clone();
                edit.changes
                    .into_iter()
                    .rev()
                    .for_each(|(range, new)| text.replace_range(range, &new));
                self.save(text);
            }
            Effect::Undo | Effect::Screenshot | Effect::Resize | Effect::Close => {}
            Effect::Sound(_) => {}
        }
    }

    fn act(&mut self, action: Action) {
        self.state.input(Gesture::Action(action), Modifiers::default());
        self.wait(0);
    }

    fn keys(&mut self, keys: &str) {
        keys.split(' ').for_each(|key| self.act(Action::Key(key.into())));
    }

    fn drag_with(&mut self, button: Choice, from: Point, to: Point) {
        [
            Action::Move(from),
            Action::Press(from, button),
            Action::Move(to),
            Action::Release(to, button),
        ]
        .into_iter()
        .for_each(|action| self.act(action));
    }

    fn click(&mut self, at: Point) {
        self.drag_with(Choice::Left, at, at);
    }

    fn in_window(&self, x: f64, y: f64) -> Point {
        self.state.screen.to_window() * Point::new(x, y)
    }

    fn go_to(&mut self, time: f64) {
        self.state.pause_at(seconds(time));
        self.wait(0);
    }

    fn now(&self) -> f64 {
        self.state.frame.time.seconds()
    }

    fn selected(&self) -> Option<&str> {
        Some(&self.state.inspector.as_ref()?.selected.as_ref()?.outline.name)
    }

    /// Each lane, with each bar's label and times.
    fn lanes(&self) -> Vec<String> {
        let sections = self.state.lanes.iter().flat_map(|lanes| &lanes.schedule.sections);
        let lanes =
            sections.flat_map(|section| section.lanes.iter().map(move |lane| (section, lane)));
        let described = lanes.map(|(section, lane)| {
            let bars = lane
                .bars
                .iter()
                .map(|bar| format!("{} {}-{}", bar.label, bar.times.start, bar.times.end));
            format!(
                "{}/{}: {}",
                section.name.as_deref().unwrap_or_default(),
                lane.name,
                Vec::from_iter(bars).join("; ")
            )
        });
        described.collect()
    }

    fn on_lane(&self, row: usize, time: f64) -> Point {
        let sheet = self.state.sheet().unwrap();
        Point::new(
            sheet.x_of(seconds(time)),
            sheet.bars.y0 + super::lanes::ROW * (row as f64 + 0.5),
        )
    }
}

const SLIDE: &str = "var dot = show(Circle { radius: 40 })\nat (1s) as one { dot.x => 100 }\nat (2s) as two { dot.x => 200 }\nat (3s) {}";

fn range(from: &str, to: &str, loops: bool) -> Options {
    Options { range: [from, to].map(|end| end.parse().ok()), loops, ..Options::default() }
}

#[test]
fn a_range_is_played_once_or_in_a_loop_and_follows_its_labels() {
    let mut desk = Desk::with(SLIDE, range("one", "two", false));
    assert_eq!(desk.now(), 1.0);
    desk.wait(1500);
    assert_eq!((desk.now(), desk.state.shows_motion()), (2.0, false));
    desk.keys("space");
    desk.wait(250);
    assert_eq!(desk.now(), 1.25);

    let mut desk = Desk::with(SLIDE, range("one", "two", true));
    desk.wait(1300);
    assert!((1.25..=1.3).contains(&desk.now()), "{}", desk.now());
    desk.save(SLIDE.replace("(2s)", "(2.5s)"));
    assert_eq!(desk.state.transport.range(), seconds(1.0)..seconds(2.5));
}

#[test]
fn a_range_is_set_by_keys_or_by_dragging_with_the_right_button() {
    let mut desk = Desk::new(SLIDE);
    desk.keys("] a ] b");
    assert_eq!(desk.state.transport.range(), seconds(1.0)..seconds(2.0));
    desk.keys("c");
    assert!(!desk.state.transport.has_range());
    desk.drag_with(Choice::Right, Point::new(944.0, 528.0), Point::new(480.0, 528.0));
    assert_eq!(
        (desk.state.transport.range(), desk.state.transport.is_looping),
        (seconds(1.5)..seconds(3.0), true)
    );
}

#[test]
fn the_play_button_pauses_and_plays_and_does_not_seek() {
    let mut desk = Desk::new(SLIDE);
    let button =
        bar::buttons(desk.state.layout().bar).find(|it| it.0 == Button::Play).unwrap().1.center();
    for expected in [0.5, 0.5, 1.0] {
        desk.wait(500);
        assert_eq!(desk.now(), expected);
        desk.click(button);
    }
}

#[test]
fn a_window_fits_the_screen() {
    let (tall, laptop) = (Size::new(1080.0, 1920.0), Size::new(1440.0, 800.0));
    let sizes = std::iter::successors(Some(WindowSize::Natural), |size| Some(size.next())).take(4);
    let sizes: Vec<(f64, f64)> = sizes.map(|size| size.of(tall, laptop).into()).collect();
    assert_eq!(sizes, [(450.0, 800.0), (1440.0, 800.0), (225.0, 400.0), (450.0, 800.0)]);
}

const CLICKS: &str = "var clicks = 0\nvar dot = show(Circle { radius: 9, position: bind (mouse.x, mouse.y) })\nstage.onClick = () -> clicks += 1";

#[test]
fn an_interactive_scene_has_a_bar_and_keeps_its_place_when_it_is_saved() {
    let mut desk = Desk::new(CLICKS);
    desk.wait(700);
    desk.click(Point::new(100.0, 100.0));
    assert!(!desk.state.shows_bar());
    desk.act(Action::Move(Point::new(100.0, 520.0)));
    assert!(desk.state.shows_bar());
    desk.save(CLICKS.replace("9", "12"));
    desk.wait(0);
    assert_eq!([desk.state.transport.place(), desk.state.transport.length()], [seconds(0.7); 2]);
}

#[test]
fn the_mouse_moves_while_the_clock_is_paused_before_other_input() {
    let mut desk = Desk::new(CLICKS);
    desk.wait(500);
    desk.click(Point::new(100.0, 100.0));
    desk.go_to(0.2);
    for (time, expected) in [(0.2, (300.0, 200.0)), (0.6, (100.0, 100.0))] {
        desk.act(Action::Move(Point::new(300.0, 200.0)));
        desk.go_to(time);
        assert_eq!(desk.state.screen.picture().items[0].pose.position, Vec2::from(expected));
    }
}

#[test]
fn inspecting_names_a_node_and_what_drives_it() {
    let mut desk = Desk::new(
        "var size = 20
        scene one {
            def dot = Circle { radius: bind size, fill: red }
            def card = show(Group { x: 100, y: 100, scale: 2, content: dot })
            dot.x => 50 tween LINEAR dur 1s
        }",
    );
    desk.keys("i");
    desk.go_to(0.5);
    let point = desk.in_window(150.0, 100.0);
    desk.act(Action::Move(point));
    let hovered = desk.state.inspector.as_ref().unwrap().hovered.as_ref().unwrap();
    assert_eq!((&*hovered.name, hovered.corners.unwrap()[0]), ("dot", Point::new(110.0, 60.0)));
    desk.click(point);
    assert_eq!(desk.said, ["a.anim:3:23: dot (Circle)"]);
    // The script is run again for this.
    desk.go_to(0.25);
    let node = desk.state.inspector.as_ref().unwrap().selected.as_ref().unwrap();
    let rows = node.attributes.iter().filter(|row| row.driver != Driver::Default).map(|row| {
        match row.driver {
            Driver::Bind(span) | Driver::Key(span) => {
                format!("{} {} by {}", row.name, row.value, node.sources.text(span))
            }
            _ => format!("{} {}", row.name, row.value),
        }
    });
    assert_eq!(
        Vec::from_iter(rows),
        ["x 12.5 by dot.x => 50 tween LINEAR", "radius 20 by bind size", "fill #ff0000"]
    );
    for expected in [Some("card"), Some("dot")] {
        desk.click(point);
        assert_eq!(desk.selected(), expected);
    }
    desk.click(desk.in_window(800.0, 400.0));
    assert_eq!(desk.selected(), None);
}

/// Each has a node that covers (100, 100) at that time, and says what a drag by (30, -20) makes of the script.
#[rustfmt::skip]
const DRAGS: &[(&str, f64, &str)] = &[
    ("show(Circle { x: 100, /* é */ y: 1_00, radius: 9 })", 0.0, "show(Circle { x: 130, /* é */ y: 80, radius: 9 })"),
    ("show(Rect { position: (-5, 10.5), width: 200, height: 200 })", 0.0, "show(Rect { position: (25, -9.5), width: 200, height: 200 })"),
    ("show(Circle { radius: 200 })", 0.0, "show(Circle { x: 30, y: -20, radius: 200 })"),
    ("class Dot extends Circle { x: 100, radius: 200 }\nshow(Dot {})", 0.0, "class Dot extends Circle { x: 100, radius: 200 }\nshow(Dot { x: 130, y: -20 })"),
    ("show(Group { scale: 2, rotate: 90, content: Circle { x: 50, y: -50, radius: 9 } })", 0.0, "show(Group { scale: 2, rotate: 90, content: Circle { x: 40, y: -65, radius: 9 } })"),
    ("show(Row { content: bind Rect { width: 200, height: 200 } })", 0.0, "a.anim:1 makes several nodes; click this one again to select the node around it"),
    ("var a = show(Circle { x: 1, y: 2, radius: 200 })\na.x => 9 dur 1s\na => { x: 20 } dur 1s", 0.0, "var a = show(Circle { x: 31, y: -18, radius: 200 })\na.x => 9 dur 1s\na => { x: 20 } dur 1s"),
    ("var a = show(Circle { y: 2, radius: 200 })\na.x => 9 dur 1s\na => { x: 20 } dur 1s", 1.0, "var a = show(Circle { y: -18, radius: 200 })\na.x => 39 dur 1s\na => { x: 20 } dur 1s"),
    ("var a = show(Circle { y: 2, radius: 200 })\na.x => 9 dur 1s\na => { x: 20 tween LINEAR } dur 1s", 1.5, "var a = show(Circle { y: -18, radius: 200 })\na.x => 9 dur 1s\na => { x: 50 tween LINEAR } dur 1s"),
    ("var a = show(Circle { radius: 200 })\n(a.position => by((5, 5)) dur 1s).repeat(3)", 9.0, "var a = show(Circle { radius: 200 })\n(a.position => by((35, -15)) dur 1s).repeat(3)"),
    ("import 'std/effects'\nslideIn(show(Circle { x: 1, y: 2, radius: 200 }))", 9.0, "import 'std/effects'\nslideIn(show(Circle { x: 31, y: -18, radius: 200 }))"),
    ("import 'std/plot'\nshow(BarChart { x: -200, y: -90, rows: [1] })", 0.0, "import 'std/plot'\nshow(BarChart { x: -170, y: -110, rows: [1] })"),
    ("var a = show(Circle { x: 50 + 50, radius: 200 })", 0.0, "`x` comes from `50 + 50`, at a.anim:1"),
    ("var a = show(Circle { radius: 200\ny: bind 3 })", 0.0, "`y` is bound, at a.anim:2"),
    ("var a = show(Circle { x: 1, radius: 200 })\na.x = 5", 0.0, "`x` is assigned, at a.anim:2"),
    ("for (i in [1, 2]) show(Circle { x: 1, radius: 200 })", 0.0, "a.anim:1 makes several nodes; click this one again to select the node around it"),
    ("function go(it) { it.x => 5 dur 1s }\ngo(show(Rect {}))\ngo(show(Circle { radius: 200 }))", 2.0, "the key at a.anim:1 is shared by several nodes"),
    ("function it() { Circle { radius: 200 } }\nshow(it())\nat (9s) { trigger { show(it()) } }", 0.0, "a.anim:1 makes several nodes; click this one again to select the node around it"),
    ("var a = show(Circle { x: 1, radius: 200 })\na.x = 1", 0.0, "`x` is assigned, at a.anim:2"),
    ("var a = show(Circle { radius: 200 })\nfor (i in [1, 2]) a.x => by(1) dur 1s", 2.0, "the step at a.anim:2 is used several times, which would add up"),
    ("var a = show(Circle { radius: 200 })\nvar hop = a.x => by(1) dur 1s\nhop\nhop", 2.0, "the step at a.anim:2 is used several times, which would add up"),
    ("var a = show(Circle { radius: 200 })\nshow(a.clone()).x = 900", 0.0, "a.anim:1 makes several nodes; click this one again to select the node around it"),
    ("var a = show(Circle { radius: 200 })\nvar same = a\nsame.x = 0", 0.0, "`x` was changed by code after a.anim:1 made the node"),
    ("var a = show(Circle { radius: 200 })\na.x => follow(1) dur 1s", 0.5, "`x` comes from `follow(1)`, at a.anim:2"),
];

#[test]
fn a_drag_rewrites_the_literal_that_decides_or_says_why_not() {
    for (script, time, expected) in DRAGS {
        let mut desk = Desk::new(script);
        desk.keys("i");
        desk.go_to(*time);
        desk.drag_with(Choice::Left, desk.in_window(100.0, 100.0), desk.in_window(130.0, 80.0));
        let refusal = desk.said.iter().find_map(|it| it.strip_prefix("nothing was changed: "));
        assert_eq!(refusal.unwrap_or(&desk.text), *expected, "{script}");
        assert_eq!(refusal.is_some(), desk.text == *script);
    }
}

#[test]
fn the_selection_stays_with_its_node_when_another_is_written_above_it() {
    let mut desk = Desk::new("show(Circle { x: 100, y: 100, radius: 9 })");
    desk.keys("i");
    desk.click(desk.in_window(100.0, 100.0));
    desk.keys("right");
    desk.save(format!("show(Circle {{}})\n{}", desk.text));
    desk.wait(0);
    desk.keys("right");
    assert_eq!(desk.text, "show(Circle {})\nshow(Circle { x: 102, y: 100, radius: 9 })");
}

#[test]
fn nudges_add_up_however_fast_they_come() {
    let mut desk = Desk::new("show(Circle { x: 99, y: 100, radius: 9 })");
    desk.keys("i");
    desk.click(desk.in_window(100.0, 100.0));
    for (key, shift) in [("right", false), ("right", false), ("up", true), ("right", false)] {
        desk.state
            .input(Gesture::Action(Action::Key(key.into())), Modifiers { shift, control: false });
    }
    desk.wait(0);
    assert_eq!(desk.text, "show(Circle { x: 102, y: 90, radius: 9 })");
}

const FILM: &str = "import 'std/effects'
var level = 0
scene one {
    def title = show(Text { text: 'ab' })
    for (letter in title.glyphs) slideIn(letter, length: 500ms)
    level => 1 dur 1s
}
scene two {
    def dot = show(Circle { radius: 9 })
    dot => { x: 9, fill: red } dur 500ms
    after (1s) { dot.y => 5 tween LINEAR }
    trigger { (dot.opacity => 0 dur 250ms).repeat(2) }
}";

#[test]
fn the_timeline_has_a_bar_for_each_stretch_and_a_click_names_its_line() {
    let mut desk = Desk::new(FILM);
    desk.keys("t");
    let expected = [
        "one/title: show 0s-0s; slideIn 0s-1s",
        "one/level:  1s-2s",
        "two/dot: show 2s-2s; x, fill 2s-2.5s; y 2s-3.5s; opacity 3.5s-3.75s; opacity 3.75s-4s",
    ];
    assert_eq!(desk.lanes(), expected);
    desk.click(desk.on_lane(1, 0.75));
    assert_eq!((desk.now(), &*desk.said[0]), (0.75, "a.anim:5:34: slideIn(letter, length: 500ms)"));
}

#[test]
fn the_end_of_a_bar_is_dragged_to_another_time() {
    let script = "var a = show(Circle {})\nvar b = show(Circle {})\n";
    let cases = [
        ("a.x => 1 dur 1s", "a.x => 1 dur 1.5s"),
        ("a => { x: 1, y: 1 } dur 1000ms", "a => { x: 1, y: 1 } dur 1500ms"),
        ("(a.x => 1 dur 60f).repeat(2)", "(a.x => 1 dur 90f).repeat(2)"),
        ("at (1s) { a.x => 1 tween LINEAR }", "at (1.5s) { a.x => 1 tween LINEAR }"),
        (
            "Timeline { rate: 2, keyFrames: at (2s) { a.x => 1 tween LINEAR } }",
            "its time comes from the `rate` around a.anim:3",
        ),
        (
            "var t = Timeline { keyFrames: at (0.5s) { a.x => 1 tween LINEAR } }; t.rate = 0.5; t",
            "its time comes from the `rate` around a.anim:3",
        ),
        ("a.x => 1 dur 2s / 2", "its time comes from `2s / 2`, at a.anim:3"),
        ("[a.x => 1, b.x => 1] dur 1s", "the time at a.anim:3 is shared by several nodes"),
        (
            "import 'std/effects'; fadeIn(a, 1s)",
            "it comes from the standard library, by `fadeIn(a, 1s)` at a.anim:3",
        ),
    ];
    for (statement, expected) in cases {
        let mut desk = Desk::new(&format!("{script}{statement}\nat (4s) {{}}"));
        desk.keys("t");
        desk.drag_with(Choice::Left, desk.on_lane(0, 1.0), desk.on_lane(0, 1.5));
        let refusal = desk.said.iter().find_map(|it| it.strip_prefix("nothing was changed: "));
        assert_eq!(refusal.or(desk.text.lines().nth(2)), Some(expected));
    }
}

#[test]
fn ten_thousand_keys_are_drawn_as_few_shapes_and_zoom_apart() {
    let mut desk =
        Desk::new("var dot = show(Circle {})\nfor (i in [1..10000]) dot.x => i dur 10ms");
    desk.keys("t");
    let shapes =
        |desk: &Desk| desk.state.panels().iter().map(|(_, panel)| panel.items.len()).sum::<usize>();
    assert!(shapes(&desk) < 200, "{}", shapes(&desk));
    let point = desk.on_lane(0, 50.005);
    desk.state.input(
        Gesture::Wheel(point, Vec2::new(0.0, -30.0)),
        Modifiers { control: true, shift: false },
    );
    desk.click(point);
    let lanes = desk.state.lanes.as_ref().unwrap();
    assert_eq!(lanes.bar(lanes.chosen.unwrap()).times, seconds(50.0)..seconds(50.01));
}

#[test]
fn a_window_of_any_size_is_drawn_and_takes_any_click() {
    for size in [(1, 1), (40, 30), (200, 70), (90, 900)] {
        let mut desk = Desk::new(FILM);
        desk.state.screen.resize(size);
        desk.keys("i t h z");
        for step in 0..25 {
            let point =
                Point::new((size.0 * (step % 5) / 4) as f64, (size.1 * (step / 5) / 5) as f64);
            desk.state.input(Gesture::Wheel(point, Vec2::new(0.0, -1.0)), Modifiers::default());
            desk.click(point);
            desk.state.paint();
        }
        assert_eq!((desk.state.screen.pixels.len(), &*desk.text), (size.0 * size.1, FILM));
    }
}

#[test]
fn subtitles_do_not_keep_the_bar_growing() {
    let mut desk = Desk::new(
        "import 'std/captions'; show(Captions { cues: [{ start: 0s, end: 1s, text: 'a' }] }); wait(2s)",
    );
    desk.wait(4000);
    assert_eq!((desk.state.transport.length(), desk.said.len()), (seconds(2.0), 0));
}

#[test]
fn a_step_back_in_a_slow_run_shows_that_frame_and_playing_goes_on_from_it() {
    let mut desk = Desk::new(
        "var dot = show(Circle { radius: 9 })
        Timeline { repeatCount: INFINITY, keyFrames: at (1f) { trigger { dot.x += 1 } } }.start()
        Stage { duration: 10s, title: bind '{dot.x}' }",
    );
    desk.worker.replay_time = Duration::from_secs(9);
    let place = |desk: &Desk| desk.state.screen.picture().items[0].pose.position.x;
    desk.go_to(5.0);
    for (keys, frame) in [("left", 299.0), ("left left", 297.0), ("right", 298.0)] {
        desk.keys(keys);
        assert_eq!((place(&desk), (desk.now() * 60.0).round()), (frame, frame));
        assert!(desk.worker.recalled.is_some());
        assert_eq!(desk.state.frame.title, frame.to_string());
    }
    desk.keys("space");
    desk.wait(510);
    assert_eq!(place(&desk), 328.0);
    desk.keys("space left");
    assert_eq!(place(&desk), 327.0);
}

#[test]
fn the_timeline_has_what_an_endless_timeline_starts() {
    let mut desk = Desk::new(
        "var dot = show(Circle { radius: 9 })
        Stage { duration: 2.5s }
        Timeline { repeatCount: INFINITY, keyFrames: at (1s) { trigger { dot.x => by(9) dur 500ms } } }.start()",
    );
    desk.keys("t");
    let lanes = desk.state.lanes.as_ref().unwrap();
    let bars = &lanes.schedule.sections[0].lanes[0].bars;
    let moves = bars.iter().filter(|bar| bar.label == "x").map(|bar| bar.times.clone());
    assert_eq!(Vec::from_iter(moves), [seconds(1.0)..seconds(1.5), seconds(2.0)..seconds(2.5)]);
}

#[test]
fn a_scene_that_moves_by_now_alone_is_not_still_when_a_moment_is_shown_twice() {
    for (script, is_still) in [
        ("show(Circle { x: bind now / 1s })", false),
        ("def phase = bind now / 1s; show(Circle { x: bind phase })", false),
        ("show(Circle { x: now / 1s })", true),
    ] {
        let mut worker = worker(script, Vec::new(), Time::ZERO);
        assert_eq!([0, 1].map(|_| worker.describe(0).is_still), [is_still; 2], "{script}");
    }
}

#[test]
fn a_crash_of_the_engine_is_an_error_and_no_hang() {
    let config = RunConfig::new(Settings::default(), Files::new(Arc::new(Memory::default()), []));
    let mut player = super::Player::new(config, None, Options::default(), Console::Standard);
    assert!(player.receive(super::Message::Crashed(7)).is_ok(), "it is of another version");
    let never = Default::default();
    let failure = player.call::<()>(|_| panic!("on purpose"), &never).unwrap_err();
    assert!(failure.summary().contains("the player has crashed"));
    assert!(!player.serve_repl(&never));
}
