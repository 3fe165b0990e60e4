//! The timeline's ruler, lanes and playhead.

use kurbo::{Point, Rect};

use super::{ACCENT, BRIGHT, FAINT, Hud, LABEL, PANEL, Panel, RAISED, RULE, SOFT, Sketch, rgb};
use crate::app::player::lanes::{BarId, Lanes, ROW, Row, Sheet};
use crate::app::player::sound::Wave;
use crate::app::player::state::State;
use crate::base::number::shortest;
use crate::base::time::Time;
use crate::motion::color::Color;
use crate::runtime::Bar;

const MOTION: Color = rgb(0x3f74c4);
const LOOK: Color = rgb(0x2c8c7f);
const LIBRARY: Color = rgb(0x7a5fc0);
const SOUND: Color = rgb(0x5fd6a0);
const TOO_LOUD: Color = rgb(0xff6b6b);
const OTHER: Color = rgb(0x5d687e);

fn color_of(bar: &Bar) -> Color {
    match bar.label.split(", ").next().unwrap_or_default() {
        _ if bar.is_in_library => LIBRARY,
        "x" | "y" | "position" | "rotate" | "scale" | "scaleX" | "scaleY" | "beside"
        | "content" => MOTION,
        "opacity" | "fill" | "stroke" | "color" | "effect" | "trimStart" | "trimEnd" => LOOK,
        _ => OTHER,
    }
}

fn clock_text(seconds: f64) -> String {
    let millis = (seconds * 1000.0).round();
    match ((millis / 60_000.0).floor(), millis % 60_000.0 / 1000.0) {
        (0.0, rest) => format!("{}s", shortest(rest)),
        (minutes, 0.0) => format!("{minutes}m"),
        (minutes, rest) => format!("{minutes}m{}s", shortest(rest)),
    }
}

impl Hud {
    /// The playhead is apart, so that the rest is not drawn again as that moves.
    pub fn timeline(&self, sheet: &Sheet, lanes: &Lanes, state: &State) -> Vec<Panel> {
        let mut sketch = self.sketch();
        sketch.grid(sheet, state);
        let rows = || lanes.rows_in_sight(sheet);
        for (row, band) in rows() {
            sketch.bars(row, band, sheet, lanes, state);
        }
        sketch.block(Rect { x1: sheet.bars.x0 - 8.0, ..sheet.panel }, 0.0, PANEL);
        for (row, band) in rows() {
            sketch.name(
                row,
                Rect { x0: sheet.panel.x0, x1: sheet.bars.x0 - 8.0, ..band },
                lanes,
                state,
            );
        }
        if let Some(advice) = lanes.emptiness() {
            sketch.centered(advice, sheet.bars, 12.0, FAINT);
        }
        sketch.wave(sheet, &lanes.wave, state.is_muted);
        sketch.ruler(sheet, state);
        if let Some(thumb) = lanes.thumb(sheet) {
            sketch.block(thumb, 2.0, FAINT);
        }
        let mut panels = vec![sketch.panel(sheet.panel, Some(PANEL))];

        let x = sheet.x_of(state.transport.place()).round();
        if (sheet.bars.x0 - 1.0..=sheet.bars.x1 + 1.0).contains(&x) {
            let mut sketch = self.sketch();
            let top = sheet.bars.y0 - 9.0;
            sketch.block(Rect::new(x, top, x + 1.0, sheet.panel.y1), 0.0, BRIGHT);
            sketch.polygon(
                Point::new(x + 0.5, top),
                &[(-5.0, 0.0), (5.0, 0.0), (5.0, 4.0), (0.0, 9.0), (-5.0, 4.0)],
                BRIGHT,
            );
            panels.push(sketch.panel(Rect::new(x - 5.0, top, x + 6.0, sheet.panel.y1), None));
        }
        panels
    }
}

impl Sketch<'_> {
    fn grid(&mut self, sheet: &Sheet, state: &State) {
        for (_, x, _) in sheet.ticks().filter(|(.., is_major)| *is_major) {
            self.block(Rect { x0: x, x1: x + 1.0, ..sheet.bars }, 0.0, RAISED);
        }
        if state.transport.has_range() {
            let range = state.transport.range();
            let band =
                Rect { x0: sheet.x_of(range.start), x1: sheet.x_of(range.end), ..sheet.bars };
            self.block(band.intersect(sheet.bars), 0.0, ACCENT.with_alpha(0.07));
        }
    }

    fn wave(&mut self, sheet: &Sheet, wave: &Wave, is_muted: bool) {
        let strip = Rect { y0: sheet.wave.y0, ..sheet.panel };
        if strip.height() <= 0.0 {
            return;
        }
        self.block(strip, 0.0, PANEL);
        self.block(Rect { y1: strip.y0 + 1.0, ..strip }, 0.0, RULE);
        let name = if is_muted { "sound (muted)" } else { "sound" };
        self.text(
            name,
            Rect { x0: strip.x0 + 14.0, x1: sheet.wave.x0 - 12.0, ..strip },
            11.0,
            SOFT,
        );
        let middle = sheet.wave.center().y.round();
        for x in (0..sheet.wave.width() as usize).map(|column| sheet.wave.x0 + column as f64) {
            let peak = f64::from(wave.peak(sheet.time_at(x)..sheet.time_at(x + 1.0)));
            let color = if is_muted {
                FAINT
            } else if peak > 1.02 {
                TOO_LOUD
            } else {
                SOUND
            };
            // The root keeps what is soft in sight.
            let reach = peak.min(1.0).sqrt() * (strip.height() / 2.0 - 3.0);
            self.block(Rect::new(x, middle - reach, x + 1.0, middle + reach), 0.0, color);
        }
    }

    fn ruler(&mut self, sheet: &Sheet, state: &State) {
        let ruler = Rect { y1: sheet.bars.y0, ..sheet.panel };
        self.block(ruler, 0.0, RAISED);
        self.block(Rect { y1: ruler.y0 + 1.0, ..ruler }, 0.0, RULE);
        let scene = state.lanes.as_ref().and_then(|lanes| lanes.scene_at_the_top());
        let corner = Rect { x0: ruler.x0 + 14.0, x1: sheet.bars.x0 - 12.0, ..ruler };
        self.text(scene.unwrap_or("Timeline"), corner, 11.0, SOFT);
        for (seconds, x, is_major) in sheet.ticks() {
            let top = ruler.y1 - if is_major { 16.0 } else { 4.0 };
            self.block(Rect::new(x, top, x + 1.0, ruler.y1), 0.0, FAINT.with_alpha(0.7));
            let text = clock_text(seconds);
            if is_major && x + 5.0 + self.width_of(&text, 10.0) < ruler.x1 {
                self.text(&text, Rect { x0: x + 5.0, ..ruler }, 10.0, SOFT);
            }
        }
    }

    fn name(&mut self, row: &Row, band: Rect, lanes: &Lanes, state: &State) {
        let section = &lanes.schedule.sections[row.section];
        let room = Rect { x0: band.x0 + 14.0, x1: band.x1 - 4.0, ..band };
        let Some(lane) = row.lane.map(|lane| &section.lanes[lane]) else {
            self.text(section.name.as_deref().unwrap_or_default(), room, 12.0, LABEL);
            return;
        };
        let is_selected = lane.node.is_some() && lane.node == state.selection;
        if is_selected {
            self.block(band, 0.0, ACCENT.with_alpha(0.16));
        }
        if row.is_first {
            let indent = if section.name.is_some() { 10.0 } else { 0.0 };
            self.text(
                &lane.name,
                Rect { x0: room.x0 + indent, ..room },
                11.0,
                if is_selected { BRIGHT } else { SOFT },
            );
        }
    }

    fn bars(&mut self, row: &Row, band: Rect, sheet: &Sheet, lanes: &Lanes, state: &State) {
        let sections = &lanes.schedule.sections;
        let between = |start: Time, end: Time| {
            let [x0, x1] = [start, end]
                .map(|time| sheet.x_of(time).clamp(band.x0 - 20.0, band.x1 + 20.0).round());
            Rect { x0, x1, ..band }.inflate(0.0, -3.0)
        };
        let Some(lane) = row.lane else {
            let end =
                sections.get(row.section + 1).map_or(state.transport.length(), |next| next.start);
            return self.block(
                between(sections[row.section].start, end).inflate(0.0, -5.0),
                2.0,
                LABEL.with_alpha(0.7),
            );
        };
        // Bars too small to tell apart are drawn as one.
        let mut crowd: Option<(Rect, Color)> = None;
        for &index in &row.bars {
            let id = BarId { section: row.section, lane, index };
            let bar = lanes.bar(id);
            let end = lanes
                .dragged
                .filter(|(dragged, _)| *dragged == id)
                .map_or(bar.times.end, |(_, end)| end);
            let rect = between(bar.times.start, end);
            if rect.x1 < band.x0 - 6.0 || rect.x0 > band.x1 + 6.0 {
                continue;
            }
            let is_chosen = lanes.chosen == Some(id);
            let is_tiny = rect.width() < 3.0 && !is_chosen;
            match &mut crowd {
                Some((all, _)) if is_tiny && (all.x0..=all.x1 + 1.0).contains(&rect.x0) => {
                    all.x1 = all.x1.max(rect.x1)
                }
                _ if is_tiny => self.crowd(crowd.replace((rect, color_of(bar)))),
                _ => self.bar(bar, rect, band.x0, is_chosen),
            }
        }
        self.crowd(crowd);
    }

    /// An instant is a diamond.
    fn crowd(&mut self, crowd: Option<(Rect, Color)>) {
        match crowd {
            Some((rect, _)) if rect.width() < 1.0 => {
                self.diamond(rect.center(), BRIGHT.with_alpha(0.85))
            }
            Some((rect, color)) => self.block(rect, 1.0, color),
            None => {}
        }
    }

    fn diamond(&mut self, at: Point, color: Color) {
        let reach = ROW / 4.0 - 0.5;
        self.polygon(
            at + (0.5, 0.0),
            &[(0.0, -reach), (reach, 0.0), (0.0, reach), (-reach, 0.0)],
            color,
        );
    }

    fn bar(&mut self, bar: &Bar, rect: Rect, left: f64, is_chosen: bool) {
        if rect.width() < 1.0 {
            return self.diamond(rect.center(), LABEL);
        }
        let rect = Rect { x1: (rect.x1 - 1.0).max(rect.x0 + 1.0), ..rect };
        if is_chosen {
            self.block(rect.inflate(1.0, 1.0), 4.0, BRIGHT);
            self.block(rect, 3.0, PANEL);
        }
        self.block(rect, 3.0, color_of(bar).with_alpha(if bar.repeats { 0.45 } else { 1.0 }));
        let room = Rect { x0: rect.x0.max(left) + 8.0, x1: rect.x1 - 3.0, ..rect };
        if room.width() > 12.0 {
            self.text(
                &format!("{}{}", bar.label, if bar.repeats { " ↻" } else { "" }),
                room,
                10.0,
                BRIGHT,
            );
        }
    }
}
