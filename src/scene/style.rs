//! Paints, strokes and effects.

use std::sync::Arc;

use kurbo::{Affine, Cap, Join, Point, Rect};

use super::Reader;
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::limits;
use crate::catalog::{Attr, Choice, Class};
use crate::display::{Content, Effect, Gradient, GradientForm, Item, Paint, Shape, Spread, Stroke};
use crate::motion::color::Color;
use crate::motion::unit;
use crate::value::gradient::stops_in;
use crate::value::{Store, Value};

impl Reader<'_> {
    /// Gives `shape` the paint and stroke attributes that `node` has. Gradients fit `frame`.
    #[inline]
    pub(super) fn restyle(&mut self, shape: &mut Shape, node: &Store, frame: Rect) -> Fallible<()> {
        if node.has(Attr::Fill) {
            shape.fill = self.paint(node, Attr::Fill, frame)?;
        }
        if node.has(Attr::FillRule) {
            shape.even_odd = self.choice(node, Attr::FillRule)? == Some(Choice::EvenOdd);
        }
        if node.has(Attr::Stroke) {
            let earlier = shape.stroke.take();
            shape.stroke = self.paint(node, Attr::Stroke, frame)?.map(|paint| match earlier {
                Some(earlier) => Box::new(Stroke { paint, ..*earlier }),
                None => Box::new(Stroke::new(paint)),
            });
        }
        shape.stroke.as_mut().map_or(Ok(()), |stroke| self.restyle_stroke(stroke, node))
    }

    fn restyle_stroke(&mut self, stroke: &mut Stroke, node: &Store) -> Fallible<()> {
        let style = &mut stroke.style;
        style.width = self.number_or(node, Attr::StrokeWidth, style.width)?.max(0.0);
        style.dash_offset = self.number_or(node, Attr::DashOffset, style.dash_offset)?;
        if node.has(Attr::LineCap) {
            style.start_cap = match self.choice(node, Attr::LineCap)? {
                Some(Choice::Round) => Cap::Round,
                Some(Choice::Square) => Cap::Square,
                _ => Cap::Butt,
            };
            style.end_cap = style.start_cap;
        }
        if node.has(Attr::LineJoin) {
            style.join = match self.choice(node, Attr::LineJoin)? {
                Some(Choice::Round) => Join::Round,
                Some(Choice::Bevel) => Join::Bevel,
                _ => Join::Miter,
            };
        }
        if node.has(Attr::Dash) {
            let lengths: Vec<f64> =
                self.numbers(node, Attr::Dash)?.into_iter().map(|length| length.max(0.0)).collect();
            let is_dashed = lengths.iter().any(|length| *length > 0.0);
            style.dash_pattern =
                lengths.repeat(if is_dashed { 1 + lengths.len() % 2 } else { 0 }).into();
        }
        let start = self.number_or(node, Attr::TrimStart, stroke.trim.0)?;
        let end = self.number_or(node, Attr::TrimEnd, stroke.trim.1)?;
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
            Value::Object(gradient) => self.gradient(&gradient, frame),
            _ => Ok(None),
        }
    }

    fn gradient(&mut self, gradient: &Store, frame: Rect) -> Fallible<Option<Paint>> {
        let stops = self.stops(gradient)?;
        let (form, has_extent) = if gradient.class() == Some(Class::LinearGradient) {
            let start = self.point(gradient, Attr::Start)?.unwrap_or(frame.origin());
            let end = self.point(gradient, Attr::End)?.unwrap_or(Point::new(frame.x1, frame.y0));
            (GradientForm::Linear { start, end }, start.distance(end) > 1e-6)
        } else {
            let center = self.point(gradient, Attr::Center)?.unwrap_or(frame.center());
            let radius = self.number_or(gradient, Attr::Radius, frame.size().max_side() / 2.0)?;
            (GradientForm::Radial { center, radius, focus: center }, radius > 1e-6)
        };
        Ok(match stops[..] {
            [] => None,
            [_, _, ..] if has_extent => Some(Paint::Gradient(Arc::new(Gradient {
                form,
                stops,
                transform: Affine::IDENTITY,
                spread: Spread::Pad,
            }))),
            [.., (_, last)] => Some(Paint::Color(last)),
        })
    }

    pub(super) fn stops(&mut self, gradient: &Store) -> Fallible<Vec<(f32, Color)>> {
        let stops =
            stops_in(&self.value(gradient, Attr::Stops)?, self.context).at(gradient.span())?;
        Ok(stops.into_iter().map(|(offset, color)| (offset as f32, color)).collect())
    }

    pub(super) fn effect(&mut self, node: &Store) -> Fallible<Option<Effect>> {
        let Some(effect) = self.object(node, Attr::Effect)? else { return Ok(None) };
        let blur = self.size(&effect, Attr::Radius)?;
        Ok(Some(match self.value(&effect, Attr::Color)? {
            Value::Color(color) => Effect::Shadow {
                offset: (self.number(&effect, Attr::X)?, self.number(&effect, Attr::Y)?).into(),
                blur,
                color,
            },
            _ => Effect::Blur(blur),
        }))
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
            usize::from(group.effect.is_some_and(Effect::keeps_original))
                + nested_shadows(&group.items).max(in_mask)
        }),
        _ => 0,
    };
    items.iter().map(within).max().unwrap_or(0)
}
