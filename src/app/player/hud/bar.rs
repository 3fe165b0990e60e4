//! The bar: its buttons, the clock, and a rail with the labels and the range.

use kurbo::{Point, Rect};

use super::{ACCENT, BRIGHT, FAINT, Hud, LABEL, PANEL, Panel, RAISED, RULE, SOFT, Sketch};
use crate::app::player::state::State;
use crate::base::interpolation::unit;
use crate::base::time::Time;
use crate::motion::color::Color;

pub const HEIGHT: f64 = 56.0;
const MARGIN: f64 = 16.0;
const BUTTONS_HEIGHT: f64 = 28.0;
const RAIL_Y: f64 = 44.0;
/// More key frames than one in so many pixels would be a barcode. The timeline shows those.
const ROOM_FOR_A_TICK: f64 = 40.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Button {
    Play,
    Loop,
    Inspect,
    Timeline,
    Help,
}

pub fn buttons(bar: Rect) -> impl Iterator<Item = (Button, Rect)> {
    let at =
        |x: f64, width: f64| Rect::new(x, bar.y0 + 4.0, x + width, bar.y0 + BUTTONS_HEIGHT - 2.0);
    let all = [
        (Button::Play, at(bar.x0 + 10.0, 28.0)),
        (Button::Loop, at(bar.x0 + 42.0, 28.0)),
        (Button::Inspect, at(bar.x1 - 178.0, 62.0)),
        (Button::Timeline, at(bar.x1 - 112.0, 70.0)),
        (Button::Help, at(bar.x1 - 38.0, 26.0)),
    ];
    all.into_iter().take(if bar.width() >= 400.0 { 5 } else { 2 })
}

pub fn is_on_rail(bar: Rect, point: Point) -> bool {
    point.y >= bar.y0 + BUTTONS_HEIGHT
}

/// The time under a point of the rail.
pub fn time_at(bar: Rect, x: f64, length: Time) -> Time {
    length.times(unit((x - bar.x0 - MARGIN) / (bar.width() - 2.0 * MARGIN))).unwrap_or_default()
}

impl Hud {
    pub fn bar(&self, bar: Rect, state: &State) -> Panel {
        let mut sketch = self.sketch();
        sketch.block(Rect { y1: bar.y0 + 1.0, ..bar }, 0.0, RULE);
        let mut room =
            Rect::new(bar.x0 + 80.0, bar.y0 + 2.0, bar.x1 - MARGIN, bar.y0 + BUTTONS_HEIGHT);
        for (button, rect) in buttons(bar) {
            sketch.button(button, rect, state);
            room.x1 = if button == Button::Inspect { rect.x0 - 8.0 } else { room.x1 };
        }
        sketch.clock(room, state);
        sketch.rail(bar, state);
        sketch.panel(bar, Some(PANEL))
    }
}

impl Sketch<'_> {
    fn button(&mut self, button: Button, rect: Rect, state: &State) {
        let is_on = match button {
            Button::Play => false,
            Button::Loop => state.transport.is_looping,
            Button::Inspect => state.inspector.is_some(),
            Button::Timeline => state.lanes.is_some(),
            Button::Help => state.shows_help,
        };
        if is_on || state.pointer.is_some_and(|pointer| rect.contains(pointer)) {
            self.block(rect, 5.0, if is_on { ACCENT.with_alpha(0.2) } else { RAISED });
        }
        let color = if is_on { ACCENT } else { SOFT };
        let middle = rect.center();
        match button {
            Button::Play if state.shows_motion() => {
                for side in [-3.0, 3.0] {
                    self.block(
                        Rect::from_center_size(middle + (side, 0.0), (4.0, 12.0)),
                        1.0,
                        BRIGHT,
                    );
                }
            }
            Button::Play => self.polygon(middle, &[(-4.0, -6.5), (7.0, 0.0), (-4.0, 6.5)], BRIGHT),
            Button::Loop => {
                for turn in [1.0, -1.0] {
                    let turned = |(x, y): (f64, f64)| (x * turn, y * turn);
                    let way = [(-6.5, 0.5), (-6.5, -2.0), (-5.0, -3.5), (3.0, -3.5)];
                    self.line(way.map(|step| middle + turned(step)), false, 1.4, color);
                    self.polygon(
                        middle,
                        &[(3.0, -6.5), (7.5, -3.5), (3.0, -0.5)].map(turned),
                        color,
                    );
                }
            }
            Button::Inspect => self.centered("Inspect", rect, 12.0, color),
            Button::Timeline => self.centered("Timeline", rect, 12.0, color),
            Button::Help => self.centered("?", rect, 13.0, color),
        }
    }

    fn clock(&mut self, room: Rect, state: &State) {
        let transport = &state.transport;
        let place = transport.place();
        let end = self.text(&format!("{:.2}s", place.seconds()), room, 13.0, BRIGHT);
        let length = format!("/ {:.2}s", transport.length().seconds());
        let end = self.text(&length, Rect { x0: end + 6.0, ..room }, 13.0, FAINT);
        let mut notes = vec![format!("frame {}", place.frame(state.frame.fps))];
        notes.extend((transport.speed != 1.0).then(|| format!("×{}", transport.speed)));
        notes.extend(state.is_muted.then(|| "muted".into()));
        let notes = notes.join("   ");
        if end + 16.0 + self.width_of(&notes, 12.0) < room.x1 {
            self.text(&notes, Rect { x0: end + 16.0, ..room }, 12.0, FAINT);
        }
    }

    fn rail(&mut self, bar: Rect, state: &State) {
        let transport = &state.transport;
        let length = transport.length();
        let (left, right, y) = (bar.x0 + MARGIN, bar.x1 - MARGIN, bar.y0 + RAIL_Y);
        let x_of = |time: Time| (left + (right - left) * unit(time.ratio(length))).round();
        if transport.has_range() {
            let range = transport.range();
            let (from, to) = (x_of(range.start), x_of(range.end));
            self.block(Rect::new(from, y - 7.0, to, y + 7.0), 0.0, ACCENT.with_alpha(0.25));
            for end in [from, to] {
                self.block(Rect::new(end - 1.0, y - 7.0, end + 1.0, y + 7.0), 0.0, ACCENT);
            }
        }
        let playhead = x_of(transport.place());
        self.block(Rect::new(left, y - 2.0, right, y + 2.0), 2.0, Color::WHITE.with_alpha(0.16));
        self.block(Rect::new(left, y - 2.0, playhead, y + 2.0), 2.0, ACCENT);

        let marks = || transport.marks.iter().take_while(|mark| mark.time <= length);
        if (marks().count() as f64) < (right - left) / ROOM_FOR_A_TICK {
            for x in marks().map(|mark| x_of(mark.time)) {
                self.block(Rect::new(x, y + 4.0, x + 1.0, y + 8.0), 0.0, FAINT);
            }
        }
        let mut labels: Vec<_> =
            marks().filter_map(|mark| Some((x_of(mark.time), mark.label.as_ref()?))).collect();
        labels.dedup_by(|next, kept| next.0 < kept.0 + 4.0);
        for (index, &(x, label)) in labels.iter().enumerate() {
            self.block(Rect::new(x - 1.0, y - 5.0, x + 1.0, y + 5.0), 1.0, LABEL);
            let end = labels.get(index + 1).map_or(bar.x1, |next| next.0);
            let room = Rect::new(x + 5.0, y - 17.0, end - 4.0, y - 3.0);
            if room.width() > 24.0 {
                self.text(label, room, 10.0, LABEL);
            }
        }
        self.block(Rect::from_center_size((playhead, y), (12.0, 12.0)), 6.0, Color::WHITE);
    }
}
