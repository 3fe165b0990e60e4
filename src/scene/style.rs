//! Paints and strokes.

use kurbo::{Cap, Join, Rect};

use super::Reader;
use super::attributes::{
    DASH, DASH_OFFSET, FILL, FILL_RULE, LINE_CAP, LINE_JOIN, STROKE, STROKE_WIDTH, TRIM_END,
    TRIM_START,
};
use super::descriptor::Behavior;
use super::nodes::gradients;
use crate::base::diagnostic::Fallible;
use crate::base::interpolation::unit;
use crate::base::source::Span;
use crate::catalog::{Attr, Choice};
use crate::display::{Paint, Shape, Stroke};
use crate::value::{Store, Value};

impl Reader<'_> {
    /// Gives `shape` the paint and stroke attributes that `node` has. Gradients fit `frame`.
    #[inline]
    pub(super) fn restyle(&mut self, shape: &mut Shape, node: &Store, frame: Rect) -> Fallible<()> {
        if node.has(FILL) {
            shape.fill = self.paint(node, FILL, frame)?;
        }
        if node.has(FILL_RULE) {
            shape.even_odd = self.choice(node, FILL_RULE)? == Some(Choice::EvenOdd);
        }
        if node.has(STROKE) {
            let earlier = shape.stroke.take();
            shape.stroke = self.paint(node, STROKE, frame)?.map(|paint| match earlier {
                Some(earlier) => Box::new(Stroke { paint, ..*earlier }),
                None => Box::new(Stroke::new(paint)),
            });
        }
        shape.stroke.as_mut().map_or(Ok(()), |stroke| self.restyle_stroke(stroke, node))
    }

    pub(super) fn restyle_stroke(&mut self, stroke: &mut Stroke, node: &Store) -> Fallible<()> {
        let style = &mut stroke.style;
        style.width = self.number_or(node, STROKE_WIDTH, style.width)?.max(0.0);
        style.dash_offset = self.number_or(node, DASH_OFFSET, style.dash_offset)?;
        if node.has(LINE_CAP) {
            style.start_cap = match self.choice(node, LINE_CAP)? {
                Some(Choice::Round) => Cap::Round,
                Some(Choice::Square) => Cap::Square,
                _ => Cap::Butt,
            };
            style.end_cap = style.start_cap;
        }
        if node.has(LINE_JOIN) {
            style.join = match self.choice(node, LINE_JOIN)? {
                Some(Choice::Round) => Join::Round,
                Some(Choice::Bevel) => Join::Bevel,
                _ => Join::Miter,
            };
        }
        if node.has(DASH) {
            let lengths: Vec<f64> =
                self.numbers(node, DASH)?.into_iter().map(|length| length.max(0.0)).collect();
            self.memory.take(2 * size_of_val(&lengths[..]))?;
            let is_dashed = lengths.iter().any(|length| *length > 0.0);
            style.dash_pattern =
                lengths.repeat(if is_dashed { 1 + lengths.len() % 2 } else { 0 }).into();
        }
        let start = self.number_or(node, TRIM_START, stroke.trim.0)?;
        let end = self.number_or(node, TRIM_END, stroke.trim.1)?;
        stroke.trim = (unit(start), unit(end));
        Ok(())
    }

    #[inline]
    pub(super) fn paint(
        &mut self,
        node: &Store,
        attr: Attr,
        frame: Rect,
    ) -> Fallible<Option<Paint>> {
        match self.value(node, attr)? {
            Value::Color(color) => Ok(Some(Paint::Color(color))),
            Value::Object(gradient)
                if let Some(Behavior::Gradient(paint)) = Behavior::of(&gradient) =>
            {
                paint(self, &gradient, frame)
            }
            _ => Ok(None),
        }
    }
}

/// The value of a paint attribute that would draw `shape` as it is. `None` for the default.
pub(super) fn attribute_of(shape: &Shape, attr: Attr, span: Span) -> Option<Value> {
    let paint = |paint: &Paint| match paint {
        Paint::Color(color) => Value::Color(*color),
        Paint::Gradient(gradient) => gradients::object_for(gradient, span),
    };
    let style = shape.stroke.as_ref().map(|stroke| &stroke.style);
    Some(match attr {
        _ if attr == FILL => paint(shape.fill.as_ref()?),
        _ if attr == FILL_RULE && shape.even_odd => Value::Choice(Choice::EvenOdd),
        _ if attr == STROKE => paint(&shape.stroke.as_ref()?.paint),
        _ if attr == STROKE_WIDTH => Value::Number(style?.width),
        _ if attr == DASH_OFFSET => Value::Number(style?.dash_offset),
        _ if attr == DASH => {
            Value::sequence(style?.dash_pattern.iter().copied().map(Value::Number).collect())
        }
        _ if attr == LINE_CAP => Value::Choice(match style?.start_cap {
            Cap::Butt => Choice::Butt,
            Cap::Round => Choice::Round,
            Cap::Square => Choice::Square,
        }),
        _ if attr == LINE_JOIN => Value::Choice(match style?.join {
            Join::Miter => Choice::Miter,
            Join::Round => Choice::Round,
            Join::Bevel => Choice::Bevel,
        }),
        _ => return None,
    })
}
