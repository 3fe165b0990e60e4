//! What the player draws over the scene: the bar, the error strip, the help and notices.

use kurbo::{Point, Rect, Size, Vec2};

use super::transport::Transport;
use crate::base::time::Time;
use crate::catalog::Choice;
use crate::display::{Content, Geometry, Item, Paint, Picture, Pose, Shape};
use crate::motion::color::Color;
use crate::scene::text::Lettering;

pub const BAR_HEIGHT: f64 = 56.0;
const MARGIN: f64 = 16.0;
const RAIL_Y: f64 = 40.0;

const PANEL: Color = Color([0.07, 0.08, 0.1, 0.93]);
const ALARM: Color = Color([0.62, 0.08, 0.12, 0.96]);
const ACCENT: Color = Color([0.35, 0.65, 1.0, 1.0]);
const LABEL: Color = Color([1.0, 0.8, 0.3, 1.0]);
const DIM: Color = Color([1.0, 1.0, 1.0, 0.3]);
const SOFT: Color = Color([1.0, 1.0, 1.0, 0.7]);

pub const KEYS: [(&str, &str); 10] = [
    ("Space", "pause or play"),
    ("← →", "one frame back or on"),
    ("[ ]", "previous or next label"),
    ("L", "loop"),
    ("- +", "slower or faster"),
    ("R", "restart"),
    ("End", "go to the end"),
    ("S", "save a screenshot"),
    ("H", "show or hide this"),
    ("Esc", "close"),
];

/// A picture, and where its top left goes in the window.
pub type Panel = (Point, Picture);

#[derive(Default)]
pub struct Hud(Lettering);

fn block(rect: Rect, radius: f64, color: Color) -> Item {
    let geometry = Geometry::Rect(rect, radius.min(rect.size().min_side() / 2.0));
    Item::piece(Content::Shape(Shape::filled(geometry, Paint::Color(color))))
}

/// The time under a point of the bar.
pub fn time_at(x: f64, window_width: f64, length: Time) -> Time {
    length
        .times(crate::base::interpolation::unit((x - MARGIN) / (window_width - 2.0 * MARGIN)))
        .unwrap_or_default()
}

impl Hud {
    /// Also gives its box.
    fn text(
        &self,
        text: &str,
        at: (f64, f64),
        size: f64,
        align: Choice,
        color: Color,
        max_width: f64,
    ) -> (Item, Rect) {
        let (outline, bounds) = self.0.outline(text, size, align, max_width);
        let shape = Content::Shape(Shape::filled(Geometry::Path(outline), Paint::Color(color)));
        (Item::posed(Pose::at(at.into()), shape), bounds + Vec2::from(at))
    }

    pub fn bar(&self, window: Size, transport: &Transport, fps: f64) -> Panel {
        let length = transport.length();
        let place = transport.place();
        let width = window.width;
        let x_of = |time: Time| {
            MARGIN + (width - 2.0 * MARGIN) * crate::base::interpolation::unit(time.ratio(length))
        };
        let rail = |end: f64, color| {
            block(Rect::new(MARGIN, RAIL_Y - 2.0, end.max(MARGIN), RAIL_Y + 2.0), 2.0, color)
        };
        let mut items = vec![rail(width - MARGIN, DIM), rail(x_of(place), ACCENT)];

        let clock = format!(
            "{}  {:.2}s / {:.2}s",
            if transport.is_playing { "▶" } else { "❚❚" },
            place.seconds(),
            length.seconds()
        );
        let speed = if transport.speed == 1.0 {
            String::new()
        } else {
            format!("×{}   ", transport.speed)
        };
        let frame = (place.seconds() * fps + 1e-6).floor();
        let state = format!(
            "{}{speed}frame {frame}   H: help",
            if transport.is_looping { "loop   " } else { "" }
        );
        items.push(
            self.text(&clock, (MARGIN, 17.0), 13.0, Choice::Left, Color::WHITE, f64::INFINITY).0,
        );
        if width >= 360.0 {
            items.push(
                self.text(&state, (width - MARGIN, 17.0), 13.0, Choice::Right, SOFT, f64::INFINITY)
                    .0,
            );
        }

        let mut last_tick = f64::MIN;
        let mut last_caption = f64::MIN;
        for mark in transport.marks.iter().take_while(|mark| mark.time <= length) {
            let x = x_of(mark.time).round();
            match &mark.label {
                Some(label) if x > last_caption => {
                    items.push(block(
                        Rect::new(x - 1.0, RAIL_Y - 16.0, x + 1.0, RAIL_Y + 6.0),
                        0.0,
                        LABEL,
                    ));
                    let (side, align) =
                        if x > width - 100.0 { (-5.0, Choice::Right) } else { (5.0, Choice::Left) };
                    let (caption, bounds) = self.text(
                        label,
                        (x + side, RAIL_Y - 7.0),
                        11.0,
                        align,
                        LABEL,
                        f64::INFINITY,
                    );
                    items.push(caption);
                    last_caption = bounds.x1 + 4.0;
                }
                label if x >= last_tick + 3.0 => {
                    items.push(block(
                        Rect::new(x, RAIL_Y - 5.0, x + 1.0, RAIL_Y + 6.0),
                        0.0,
                        if label.is_some() { LABEL } else { SOFT },
                    ));
                    last_tick = x;
                }
                _ => {}
            }
        }
        items.push(block(
            Rect::from_center_size((x_of(place), RAIL_Y), (13.0, 13.0)),
            6.5,
            Color::WHITE,
        ));
        (
            Point::new(0.0, window.height - BAR_HEIGHT),
            Picture {
                size: Size::new(width, BAR_HEIGHT),
                background: Some(Paint::Color(PANEL)),
                items,
            },
        )
    }

    /// Along the top of the window.
    pub fn strip(&self, window: Size, message: &str, is_error: bool) -> Panel {
        let message: String = message.chars().take(400).collect();
        let (text, bounds) = self.text(
            &message,
            (MARGIN, 23.0),
            14.0,
            Choice::Left,
            Color::WHITE,
            window.width - 2.0 * MARGIN,
        );
        let size = Size::new(window.width, (bounds.y1 + 10.0).ceil().min(window.height));
        (
            Point::ZERO,
            Picture {
                size,
                background: Some(Paint::Color(if is_error { ALARM } else { PANEL })),
                items: vec![text],
            },
        )
    }

    pub fn help(&self, window: Size, script_takes_keys: bool) -> Panel {
        let note = script_takes_keys.then_some(("Ctrl", "hold it: the scene takes keys"));
        let rows: Vec<_> = KEYS.into_iter().chain(note).collect();
        let size = Size::new(320.0, 22.0 * rows.len() as f64 + 28.0);
        let mut items = vec![block(size.to_rect(), 10.0, Color([0.15, 0.17, 0.21, 1.0]))];
        for (row, (key, action)) in rows.into_iter().enumerate() {
            let y = 30.0 + 22.0 * row as f64;
            items.push(self.text(key, (76.0, y), 14.0, Choice::Right, LABEL, f64::INFINITY).0);
            items.push(
                self.text(action, (94.0, y), 14.0, Choice::Left, Color::WHITE, f64::INFINITY).0,
            );
        }
        (
            ((window - size).to_vec2() / 2.0).to_point().round(),
            Picture { size, background: None, items },
        )
    }
}
