//! The inspector: boxes on the scene, and a panel of attributes beside it.

use kurbo::{Affine, Point, Rect, Vec2};

use super::{ACCENT, BOUND, BRIGHT, FAINT, Hud, LABEL, PANEL, Panel, RAISED, RULE, SOFT, Sketch};
use crate::base::source::{Sources, Span};
use crate::ide::editing;
use crate::runtime::{Details, Driver, Outline, Reading};

const MARGIN: f64 = 14.0;
const ROW: f64 = 22.0;
const HEADER: f64 = 68.0;
const FOOTER: f64 = 28.0;

/// How many attributes the panel has room for.
pub fn rows_in(panel: Rect) -> usize {
    ((panel.height() - HEADER - FOOTER) / ROW).max(1.0) as usize
}

/// Which of the rows in sight is there.
pub fn row_at(panel: Rect, point: Point) -> Option<usize> {
    let row = ((point.y - panel.y0 - HEADER) / ROW).floor();
    (row >= 0.0 && (row as usize) < rows_in(panel)).then_some(row as usize)
}

/// Without the file's folders.
fn file_and_line(sources: &Sources, span: Span) -> String {
    editing::place(sources, span).rsplit(std::path::is_separator).next().unwrap_or_default().into()
}

fn line_of(sources: &Sources, span: Span, home: Span) -> String {
    match span.file == home.file {
        true => format!("line {}", sources.get(span.file).line_and_column(span.start).0),
        false => file_and_line(sources, span),
    }
}

impl Hud {
    /// `to_window` is from the picture's coordinates, and nothing is drawn outside `area`.
    pub fn node_box(
        &self,
        node: &Outline,
        to_window: Affine,
        area: Rect,
        note: Option<String>,
        is_selected: bool,
    ) -> Option<Panel> {
        let corners = node.corners?.map(|corner| to_window * corner);
        let bounds = corners
            .iter()
            .fold(Rect::from_points(corners[0], corners[0]), |all, it| all.union_pt(*it));
        let mut sketch = self.sketch();
        sketch.line(corners, true, if is_selected { 2.0 } else { 1.0 }, ACCENT);
        let text =
            [Some(node.name.clone()), note].into_iter().flatten().collect::<Vec<_>>().join("   ");
        let width = (sketch.width_of(&text, 11.0) + 14.0).min(area.width());
        let top = if bounds.y0 - 24.0 >= area.y0 {
            bounds.y0 - 24.0
        } else {
            bounds.y0.max(area.y0) + 6.0
        };
        let left = bounds.x0.min(area.x1 - width).max(area.x0);
        let tag = Rect::from_origin_size(Point::new(left, top).round(), (width.ceil(), 18.0));
        sketch.block(tag, 4.0, if is_selected { ACCENT } else { RAISED });
        sketch.text(&text, tag.inflate(-6.0, 0.0), 11.0, if is_selected { PANEL } else { BRIGHT });
        let seen = bounds.inflate(6.0, 6.0).union(tag).intersect(area);
        (seen.area() > 0.0).then(|| sketch.panel(seen, None))
    }

    /// `pointer` is on the Stage.
    pub fn inspector(
        &self,
        panel: Rect,
        node: Option<&Details>,
        first_row: usize,
        pointer: Option<Point>,
    ) -> Panel {
        let mut sketch = self.sketch();
        sketch.block(Rect { x1: panel.x0 + 1.0, ..panel }, 0.0, RULE);
        let inside = panel.inflate(-MARGIN, 0.0);
        let band = |top: f64, height: f64| Rect {
            y0: panel.y0 + top,
            y1: panel.y0 + top + height,
            ..inside
        };
        let mut more = 0;
        match node {
            None => {
                sketch.text("Inspect", band(12.0, 24.0), 15.0, BRIGHT);
                let advice = "Click a node to see what drives it, and again for the node around it.\n\nDrag it, or nudge it with the arrows, to change the script.";
                sketch.paragraph(
                    advice,
                    inside.origin() + (0.0, 58.0),
                    12.0,
                    inside.width(),
                    FAINT,
                );
            }
            Some(node) => {
                let Outline { name, class, .. } = &node.outline;
                let end = sketch.text_at_right(class, band(12.0, 24.0), 12.0, SOFT);
                sketch.text(name, Rect { x1: end - 8.0, ..band(12.0, 24.0) }, 15.0, BRIGHT);
                let place = file_and_line(&node.sources, node.span);
                let end = sketch.text(&place, band(36.0, 18.0), 12.0, ACCENT);
                if node.outline.corners.is_none() {
                    sketch.text_at_right(
                        "not in sight",
                        Rect { x0: end + 8.0, ..band(36.0, 18.0) },
                        11.0,
                        FAINT,
                    );
                }
                sketch.block(
                    Rect { x0: panel.x0, x1: panel.x1, ..band(HEADER - 6.0, 1.0) },
                    0.0,
                    RULE,
                );
                for (row, reading) in
                    node.attributes.iter().skip(first_row).take(rows_in(panel)).enumerate()
                {
                    sketch.reading(reading, node, band(HEADER + row as f64 * ROW, ROW));
                }
                more = node.attributes.len().saturating_sub(rows_in(panel));
            }
        }
        let footer = band(panel.height() - FOOTER, FOOTER);
        if let Some(Point { x, y }) = pointer {
            sketch.text(&format!("x {x:.0}    y {y:.0}"), footer, 11.0, SOFT);
        }
        if more > 0 {
            sketch.text_at_right(&format!("scroll for {more} more"), footer, 11.0, FAINT);
        }
        sketch.panel(panel, Some(PANEL))
    }
}

impl Sketch<'_> {
    fn reading(&mut self, reading: &Reading, node: &Details, row: Rect) {
        let is_default = reading.driver == Driver::Default;
        let mut value = Rect { x0: row.x0 + (0.36 * row.width()).round(), ..row };
        self.text(
            reading.name,
            Rect { x1: value.x0 - 6.0, ..row },
            12.0,
            if is_default { FAINT } else { SOFT },
        );
        let driver = match reading.driver {
            Driver::Bind(span) => Some(("bind", span, BOUND)),
            Driver::Key(span) => Some(("key", span, LABEL)),
            Driver::Default | Driver::Given => None,
        };
        if let Some((kind, span, color)) = driver {
            let text = format!("{kind} · {}", line_of(&node.sources, span, node.span));
            let room = Rect { x0: row.center().x + 24.0, ..row }.inflate(-6.0, -3.0);
            let width = self.width_of(&text, 10.0).min(room.width());
            let chip = Rect { x0: room.x1 - width, ..room }.inflate(6.0, 0.0).round();
            self.block(chip, 8.0, color.with_alpha(0.14));
            self.text_at_right(&text, room, 10.0, color);
            value.x1 = chip.x0 - 4.0;
        }
        if let Some(color) = reading.color {
            let swatch =
                Rect::from_center_size(value.origin() + Vec2::new(6.0, ROW / 2.0), (12.0, 12.0));
            self.block(swatch, 3.0, FAINT);
            self.block(swatch.inflate(-1.0, -1.0), 2.0, color);
            value.x0 += 18.0;
        }
        self.text(&reading.value, value, 12.0, if is_default { FAINT } else { BRIGHT });
    }
}
