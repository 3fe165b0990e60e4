//! The Slider node.

use kurbo::{Point, Rect, Vec2};

use super::Reader;
use crate::base::diagnostic::Fallible;
use crate::catalog::Attr;
use crate::display::{Content, Geometry, Item, Paint, Pose, Shape};
use crate::motion::color::Color;
use crate::motion::unit;
use crate::value::Store;

const KNOB_RADIUS: f64 = 10.0;
const RAIL_RADIUS: f64 = 3.0;
/// Half-transparent grey shows on light and dark alike.
const RAIL: Color = Color([0.5, 0.5, 0.55, 0.4]);

impl Reader<'_> {
    pub(super) fn slider_box(&mut self, slider: &Store) -> Fallible<Rect> {
        Ok(Rect::new(0.0, 0.0, self.size(slider, Attr::Width)?, 0.0)
            .inflate(KNOB_RADIUS, KNOB_RADIUS))
    }

    pub(super) fn slider(&mut self, slider: &Store) -> Fallible<Content> {
        let width = self.size(slider, Attr::Width)?;
        let frame = self.slider_box(slider)?;
        let knob = width * unit(self.number(slider, Attr::Value)?);
        let paint =
            self.paint(slider, Attr::Fill, frame)?.unwrap_or(Paint::Color(Color::TRANSPARENT));
        let filled = |geometry, paint| Content::Shape(Shape::filled(geometry, paint));
        let rail = |end: f64| {
            Geometry::Rect(
                Rect::new(0.0, 0.0, end, 0.0).inflate(RAIL_RADIUS, RAIL_RADIUS),
                RAIL_RADIUS,
            )
        };
        let disc = |radius, paint| {
            Item::posed(
                Pose::at(Vec2::new(knob, 0.0)),
                filled(Geometry::Ellipse(Vec2::splat(radius)), paint),
            )
        };
        Ok(Content::group(vec![
            Item::piece(filled(
                Geometry::Rect(frame.inflate(4.0, 4.0), 0.0),
                Paint::Color(Color::TRANSPARENT),
            )),
            Item::piece(filled(rail(width), Paint::Color(RAIL))),
            Item::piece(filled(rail(knob), paint.clone())),
            disc(KNOB_RADIUS, paint),
            disc(KNOB_RADIUS * 0.45, Paint::Color(Color::WHITE)),
        ]))
    }

    /// The value that puts the knob nearest to a point in the slider's own coordinates.
    pub fn slider_value_at(&mut self, slider: &Store, point: Point) -> Fallible<f64> {
        Ok(unit(point.x / self.size(slider, Attr::Width)?))
    }
}
