//! Paints, strokes and effects.

use std::rc::Rc;

use kurbo::{Cap, Join, Rect};

use super::Reader;
use super::attributes::{
    DASH, DASH_OFFSET, EFFECT, FILL, FILL_RULE, LINE_CAP, LINE_JOIN, STROKE, STROKE_WIDTH,
    TRIM_END, TRIM_START,
};
use super::descriptor::Behavior;
use super::nodes::gradients;
use super::reader::check_depth;
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::interpolation::unit;
use crate::base::limits;
use crate::base::source::Span;
use crate::catalog::{Attr, BaseType, Choice};
use crate::display::{Content, Effect, Item, Paint, Shape, Stroke};
use crate::value::{Store, Value, mismatch};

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

    /// In the order in which they apply, each with its object. A Warp has only that.
    pub(super) fn effects(&mut self, node: &Store) -> Fallible<Vec<(Option<Effect>, Rc<Store>)>> {
        let mut effects = Vec::new();
        for thing in self.value(node, EFFECT)?.things(self.context).at(node.span())? {
            let Some(object) = thing.object().filter(|_| thing.is(BaseType::Effect)) else {
                return Err(mismatch("each item of `effect`", BaseType::Effect.one(), &thing)
                    .at(node.span()));
            };
            check_depth(effects.len(), node)?;
            let effect = match Behavior::of(object) {
                Some(Behavior::Effect(effect)) => Some(effect(self, object)?),
                _ => None,
            };
            effects.push((effect, object.clone()));
        }
        Ok(effects)
    }
}

/// Fails if one more shadow around `items` would be too many.
pub(super) fn check_shadow_around(items: &[Item]) -> Fallible<()> {
    if nested_shadows(items) < limits::NESTED_SHADOWS {
        return Ok(());
    }
    let limit = limits::NESTED_SHADOWS;
    Err(Diagnostic::error(format!("this is over the limit of {limit} shadows inside each other"))
        .help("each doubles the work; give the shadow to the innermost nodes, or to the outermost"))
}

fn nested_shadows(items: &[Item]) -> usize {
    let within = |item: &Item| match &item.content {
        Content::Group(group) => limits::with_stack(|| {
            let in_mask = group.mask.as_ref().map_or(0, |mask| nested_shadows(&mask.items));
            usize::from(group.effect.as_ref().is_some_and(Effect::keeps_original))
                + nested_shadows(&group.items).max(in_mask)
        }),
        _ => 0,
    };
    items.iter().map(within).max().unwrap_or(0)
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
