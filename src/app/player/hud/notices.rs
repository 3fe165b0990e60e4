//! Errors, notices and the help.

use kurbo::{Point, Rect, Vec2};

use super::{ALARM, BRIGHT, FAINT, Hud, LABEL, Panel, RAISED, RULE, SOFT};
use crate::base::diagnostic::Failure;

const MARGIN: f64 = 16.0;
const LONGEST: usize = 400;

const KEYS: [(&str, &[(&str, &str)]); 2] = [
    (
        "PLAY",
        &[
            ("Space", "pause or play"),
            ("← →", "one frame back or on"),
            ("[ ]", "previous or next label"),
            ("R  End", "restart; go to the end"),
            ("- +", "slower or faster"),
            ("L  M", "loop; mute"),
            ("A B", "start or end the range here"),
            ("C", "clear the range"),
            ("F", "another size of window"),
        ],
    ),
    (
        "WORK",
        &[
            ("I", "inspect, and move nodes"),
            ("Arrows", "nudge; with Shift, by 10"),
            ("T", "timeline"),
            ("Z X", "zoom it in or out"),
            ("Ctrl-Z", "undo an edit"),
            ("S", "save a screenshot"),
            ("H", "show or hide this"),
            ("Esc", "close"),
        ],
    ),
];

/// An error, as the window shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub summary: String,
    pub help: Option<String>,
}

impl Fault {
    pub fn of(failure: &Failure) -> Fault {
        let help = failure.diagnostics.first().and_then(|first| first.help.clone());
        Fault { summary: failure.summary(), help }
    }
}

fn cut(text: &str) -> String {
    text.chars().take(LONGEST).collect()
}

impl Hud {
    /// Along the top of `area`.
    pub fn error(&self, area: Rect, fault: &Fault) -> Panel {
        let mut sketch = self.sketch();
        let width = area.width() - 2.0 * MARGIN;
        let mut end = sketch
            .paragraph(&cut(&fault.summary), area.origin() + (MARGIN, 23.0), 14.0, width, BRIGHT)
            .y1;
        if let Some(help) = &fault.help {
            let at = Point::new(area.x0 + MARGIN, end + 16.0);
            end = sketch
                .paragraph(&cut(&format!("help: {help}")), at, 13.0, width, BRIGHT.with_alpha(0.8))
                .y1;
        }
        sketch.panel(Rect { y1: (end + 10.0).min(area.y1), ..area }, Some(ALARM))
    }

    /// At the bottom of `area`.
    pub fn notice(&self, area: Rect, text: &str, is_refusal: bool) -> Panel {
        let text = cut(text);
        let width = (area.width() - 4.0 * MARGIN).max(MARGIN);
        let bounds = self.outline(&text, 13.0, width).1;
        let at = Point::new(
            area.center().x - bounds.width() / 2.0,
            (area.y1 - bounds.y1 - 26.0).max(area.y0 + 22.0),
        )
        .round();
        let plate = (bounds + at.to_vec2()).inflate(14.0, 7.0).round();
        let mut sketch = self.sketch();
        sketch.block(plate, 8.0, if is_refusal { LABEL } else { RULE });
        sketch.block(plate.inflate(-1.0, -1.0), 7.0, RAISED);
        sketch.paragraph(&text, at, 13.0, width, if is_refusal { LABEL } else { BRIGHT });
        sketch.panel(plate.intersect(area), None)
    }

    pub fn help(&self, window: Rect, script_takes_keys: bool) -> Panel {
        let is_wide = window.width() >= 400.0;
        let column = ((window.width() - MARGIN) / if is_wide { 2.0 } else { 1.0 }).min(270.0);
        let (width, rows) = if is_wide { (2.0 * column, 10.0) } else { (column, 19.0) };
        let row_height =
            ((window.height() - 2.0 * MARGIN) / (rows + 1.0)).clamp(13.0, 22.0).floor();
        let size =
            (width + MARGIN, (rows + f64::from(script_takes_keys)) * row_height + 2.0 * MARGIN);
        let plate = Rect::from_center_size(window.center(), size).round();
        let mut sketch = self.sketch();
        sketch.block(plate, 12.0, RULE);
        sketch.block(plate.inflate(-1.0, -1.0), 11.0, RAISED);
        let mut row =
            Rect::from_origin_size(plate.origin() + (MARGIN, MARGIN), (column, row_height));
        let down = Vec2::new(0.0, row_height);
        for (heading, keys) in KEYS {
            let top = row;
            sketch.text(heading, Rect { x0: row.x0 + 68.0, ..row }, 10.0, FAINT);
            for (key, action) in keys {
                row = row + down;
                sketch.text_at_right(key, Rect { x1: row.x0 + 54.0, ..row }, 12.0, LABEL);
                sketch.text(action, Rect { x0: row.x0 + 68.0, ..row }, 12.0, BRIGHT);
            }
            row = if is_wide { top + Vec2::new(column, 0.0) } else { row + down };
        }
        if script_takes_keys {
            let room = Rect { y0: plate.y1 - row_height - 14.0, ..plate };
            sketch.centered("Hold Ctrl too: the scene takes keys.", room, 12.0, SOFT);
        }
        sketch.panel(plate.intersect(window), None)
    }
}
