//! What the player draws around and over the scene. Here are its colours, and the means to draw.

pub mod bar;
pub mod inspector;
pub mod notices;
pub mod timeline;

use std::cell::RefCell;
use std::sync::Arc;

use kurbo::{Cap, Join, Point, Rect, Vec2};
use rustc_hash::FxHashMap;

use crate::catalog::Choice;
use crate::display::{Content, Geometry, Item, Paint, Picture, Pose, Shape, Stroke};
use crate::geometry::outline::Outline;
use crate::motion::color::Color;
use crate::scene::text::Lettering;

const fn rgb(hex: u32) -> Color {
    let [_, red, green, blue] = hex.to_be_bytes();
    Color([red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0, 1.0])
}

const PANEL: Color = rgb(0x1b1d23);
const RAISED: Color = rgb(0x262932);
const RULE: Color = rgb(0x32363f);
const FAINT: Color = rgb(0x848c9c);
const SOFT: Color = rgb(0xb4bbc8);
const BRIGHT: Color = rgb(0xeceff4);
const ACCENT: Color = rgb(0x4c9aff);
const LABEL: Color = rgb(0xf5c25b);
const BOUND: Color = rgb(0xbb9af7);
const ALARM: Color = rgb(0x9e1f2b);

/// A picture, and where its top left goes in the window.
pub type Panel = (Point, Picture);

/// A text, the bits of its size, and those of the width that it wraps at.
type Wording = (String, u64, u64);

#[derive(Default)]
pub struct Hud {
    lettering: Lettering,
    set: RefCell<FxHashMap<Wording, (Arc<Outline>, Rect)>>,
}

impl Hud {
    fn outline(&self, text: &str, size: f64, max_width: f64) -> (Arc<Outline>, Rect) {
        const MOST_KEPT: usize = 2000;
        let mut set = self.set.borrow_mut();
        if set.len() > MOST_KEPT {
            set.clear();
        }
        let entry = set.entry((text.into(), size.to_bits(), max_width.to_bits()));
        entry.or_insert_with(|| self.lettering.outline(text, size, Choice::Left, max_width)).clone()
    }

    fn sketch(&self) -> Sketch<'_> {
        Sketch { hud: self, items: Vec::new() }
    }
}

/// With round ends and corners.
pub fn stroked(outline: Outline, width: f64, color: Color) -> Item {
    let mut stroke = Stroke::new(Paint::Color(color));
    stroke.style = kurbo::Stroke::new(width).with_caps(Cap::Round).with_join(Join::Round);
    let bare = Shape::bare(Geometry::Path(outline.into()));
    Item::piece(Content::Shape(Shape { stroke: Some(Box::new(stroke)), ..bare }))
}

/// A panel that is being drawn, in the window's coordinates.
struct Sketch<'a> {
    hud: &'a Hud,
    items: Vec<Item>,
}

impl Sketch<'_> {
    fn fill(&mut self, geometry: Geometry, color: Color) {
        self.items.push(Item::piece(Content::Shape(Shape::filled(geometry, Paint::Color(color)))));
    }

    fn block(&mut self, rect: Rect, radius: f64, color: Color) {
        if rect.width() > 0.0 && rect.height() > 0.0 {
            self.fill(Geometry::Rect(rect, radius.min(rect.size().min_side() / 2.0)), color);
        }
    }

    fn polygon(&mut self, about: Point, corners: &[(f64, f64)], color: Color) {
        let corners = corners.iter().map(|corner| about + Vec2::from(*corner));
        self.fill(Geometry::Path(Outline::polyline(corners, true).into()), color);
    }

    fn line(
        &mut self,
        points: impl IntoIterator<Item = Point>,
        is_closed: bool,
        width: f64,
        color: Color,
    ) {
        self.items.push(stroked(Outline::polyline(points, is_closed), width, color));
    }

    fn width_of(&self, text: &str, size: f64) -> f64 {
        self.hud.outline(text, size, f64::INFINITY).1.width()
    }

    /// From the start of its first baseline. Gives its box.
    fn paragraph(
        &mut self,
        text: &str,
        at: Point,
        size: f64,
        max_width: f64,
        color: Color,
    ) -> Rect {
        let (outline, bounds) = self.hud.outline(text, size, max_width);
        let shape = Content::Shape(Shape::filled(Geometry::Path(outline), Paint::Color(color)));
        self.items.push(Item::posed(Pose::at(at.round().to_vec2()), shape));
        bounds + at.to_vec2()
    }

    /// One line at the left of `room`, halfway down, and cut to fit. Gives where it ends.
    fn text(&mut self, text: &str, room: Rect, size: f64, color: Color) -> f64 {
        let mut text: String =
            text.chars().take(200).map(|it| if it.is_control() { ' ' } else { it }).collect();
        while let width = self.width_of(&text, size)
            && width > room.width() + 0.5
        {
            let count = text.chars().count() as f64;
            let kept = (count * room.width() / width - 1.0).min(count - 2.0);
            if kept < 1.0 {
                return room.x0;
            }
            text = text.chars().take(kept as usize).chain(['…']).collect();
        }
        let at = Point::new(room.x0, room.center().y + 0.36 * size);
        self.paragraph(&text, at, size, f64::INFINITY, color).x1
    }

    /// Likewise at the right. Gives where it starts.
    fn text_at_right(&mut self, text: &str, room: Rect, size: f64, color: Color) -> f64 {
        let x0 = (room.x1 - self.width_of(text, size)).max(room.x0);
        self.text(text, Rect { x0, ..room }, size, color);
        x0
    }

    fn centered(&mut self, text: &str, room: Rect, size: f64, color: Color) {
        let x0 = (room.center().x - self.width_of(text, size) / 2.0).max(room.x0);
        self.text(text, Rect { x0, ..room }, size, color);
    }

    /// What lies outside `area` is cut off.
    fn panel(mut self, area: Rect, background: Option<Color>) -> Panel {
        let area = area.expand();
        self.items.iter_mut().for_each(|item| item.pose.position -= area.origin().to_vec2());
        (
            area.origin(),
            Picture {
                size: area.size(),
                background: background.map(Paint::Color),
                items: self.items,
            },
        )
    }
}
