//! Arrowheads. Their tips are at the ends of the stroke, also as it is trimmed.

use kurbo::{BezPath, ParamCurve, Point};

use super::attributes::{END_ARROW, START_ARROW};
use super::{Reader, strokes};
use crate::base::diagnostic::Fallible;
use crate::display::{Content, Shape};
use crate::geometry::trim::Trimmer;
use crate::value::{Store, Value};

impl Reader<'_> {
    pub(super) fn with_arrows(&mut self, mut shape: Shape, node: &Store) -> Fallible<Content> {
        let Some(stroke) = &mut shape.stroke else { return Ok(Content::Shape(shape)) };
        let usual = 6.0 + 3.0 * stroke.style.width;
        let mut length_of = |attr| match self.value(node, attr)? {
            Value::Boolean(is_shown) => Ok(if is_shown { usual } else { 0.0 }),
            _ => self.size(node, attr),
        };
        let mut first = length_of(START_ARROW)?;
        let mut last = length_of(END_ARROW)?;
        let path = Trimmer::new(&shape.geometry.outline().path);
        let from = stroke.trim.0 * path.length;
        let to = stroke.trim.1 * path.length;
        if first + last == 0.0 || path.length == 0.0 {
            return Ok(strokes::content_of(shape, None));
        }
        // Heads shrink to fit a short line, so that an arrow can grow from nothing.
        let fit = ((to - from) / (first + last)).clamp(0.0, 1.0);
        first *= fit;
        last *= fit;
        let mut heads = BezPath::new();
        if let Some((tip, base)) = ends(&path.between(from, from + first)) {
            add_head(&mut heads, tip, base);
        }
        if let Some((base, tip)) = ends(&path.between(to - last, to)) {
            add_head(&mut heads, tip, base);
        }
        // The line ends inside each head, where no seam shows and no cap sticks out.
        stroke.trim = ((from + 0.8 * first) / path.length, (to - 0.8 * last) / path.length);
        Ok(strokes::content_of(shape, Some(heads)))
    }
}

fn ends(path: &BezPath) -> Option<(Point, Point)> {
    Some((path.segments().next()?.start(), path.segments().last()?.end()))
}

fn add_head(heads: &mut BezPath, tip: Point, base: Point) {
    let side = (tip - base).turn_90() * 0.45;
    heads.move_to(tip);
    heads.line_to(base + side);
    heads.line_to(base - side);
    heads.close_path();
}
