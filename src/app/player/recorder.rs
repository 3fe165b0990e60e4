//! `anim record`: one drag of the mouse, with its timing.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use kurbo::{Point, Size};

use super::Message;
use super::controls::Gesture;
use super::hud::{self, Hud};
use super::screen::{Screen, WindowSize};
use super::window::Window;
use crate::base::diagnostic::{Diagnostic, Failure};
use crate::base::number::shortest;
use crate::base::time::Time;
use crate::display::{Item, Paint, Picture};
use crate::geometry::outline::Outline;
use crate::motion::color::Color;
use crate::runtime::Replay;
use crate::runtime::input::Action;

const FRAME: Duration = Duration::from_millis(16);
/// A mouse that sends nothing for this many seconds is at rest.
const REST: f64 = 0.05;

/// Seconds since the press, and the point on the stage.
#[derive(Default)]
pub struct Drag(pub Vec<(f64, Point)>);

impl Drag {
    fn add(&mut self, seconds: f64, point: Point) {
        // Two samples at one time would play back as a jump.
        let seconds = (seconds.max(self.0.last().map_or(0.0, |(last, _)| last + 0.001)) * 1000.0)
            .round()
            / 1000.0;
        // Without a sample at its end, a rest would play back as a slow drift.
        if let Some(&(_, resting)) = self.0.last().filter(|(last, _)| seconds - last > REST) {
            self.0.push((((seconds - FRAME.as_secs_f64()) * 1000.0).round() / 1000.0, resting));
        }
        self.0.push((seconds, point));
    }

    fn has_moved(&self) -> bool {
        self.0.iter().any(|(_, point)| *point != self.0[0].1)
    }

    pub fn to_csv(&self) -> String {
        let rows = self.0.iter().map(|(seconds, point)| {
            format!("{},{},{}\n", shortest(*seconds), shortest(point.x), shortest(point.y))
        });
        ["time,x,y\n".to_owned()].into_iter().chain(rows).collect()
    }

    fn trail(&self) -> Item {
        let outline = Outline::polyline(self.0.iter().map(|(_, point)| *point), false);
        hud::stroked(outline, 3.0, Color([1.0, 0.25, 0.3, 0.9]))
    }
}

/// The scene stands at its start until the press, and then plays, so that the drag can follow it.
pub fn record(mut over: Option<&mut Replay>, quit: &AtomicBool) -> Result<Drag, Failure> {
    let mut picture_at = |time| match &mut over {
        Some(replay) => replay.picture_at(time),
        None => Ok(Picture {
            size: Size::new(960.0, 540.0),
            background: Some(Paint::Color(Color::WHITE)),
            items: Vec::new(),
        }),
    };
    let (sender, messages) = channel();
    let hud = Hud::default();
    let mut screen = Screen::default();
    let mut window =
        Window::open("anim record", picture_at(Time::ZERO)?.size, WindowSize::Natural, sender)?;
    let mut drag = Drag::default();
    let mut pressed = None::<Instant>;
    let mut is_uncovered = true;
    while window.is_open() {
        let elapsed = |pressed: Option<Instant>| {
            pressed.map_or(0.0, |pressed| pressed.elapsed().as_secs_f64())
        };
        let mut picture = picture_at(Time::from_seconds(elapsed(pressed)).unwrap_or_default())?;
        picture.items.push(drag.trail());
        screen.set_picture(picture);
        screen.resize(window.size());
        let hint = pressed.is_none().then(|| {
            hud.notice(
                screen.window_size().to_rect(),
                "Drag to record. Letting go saves it, and Esc cancels.",
                false,
            )
        });
        let has_changed =
            screen.compose(hint.into_iter().collect()) | std::mem::take(&mut is_uncovered);
        window.update(has_changed.then_some((&screen.pixels, window.size())));
        // Events are stamped as they come, so the wait for the next frame is spent listening.
        let due = Instant::now() + FRAME;
        while let Ok(message) = messages.recv_timeout(due.saturating_duration_since(Instant::now()))
        {
            is_uncovered |= matches!(message, Message::Uncovered);
            let Message::Input(Gesture::Action(action), _) = message else { continue };
            match (action, pressed) {
                (Action::Key(key), _) if key == "escape" => {
                    return Err(cancelled());
                }
                (Action::Press(point, _), None) => {
                    pressed = Some(Instant::now());
                    drag = Drag(vec![(0.0, screen.to_stage(point))]);
                }
                (Action::Move(point), Some(_)) => {
                    drag.add(elapsed(pressed), screen.to_stage(point))
                }
                (Action::Release(point, _), Some(_)) => {
                    drag.add(elapsed(pressed.take()), screen.to_stage(point));
                    // A plain click is most likely only giving the window the focus.
                    if drag.has_moved() {
                        return Ok(drag);
                    }
                }
                _ => {}
            }
        }
        if quit.load(Ordering::Relaxed) {
            return Err(Diagnostic::interrupted().into());
        }
    }
    Err(cancelled())
}

fn cancelled() -> Failure {
    Diagnostic::error("nothing was recorded: the window was closed before a drag").into()
}
