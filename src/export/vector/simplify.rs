//! Rewrites a film into what a format can say, and notes what it cannot.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::film::{Body, Filming, Group, Layer, Mask, MaskKind, Stack};
use super::forms::{self, form_of, is_dashed, is_trimmed, segments_of};
use super::luminance;
use super::moments::Moments;
use super::series::{Presence, Series};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::limits;
use crate::base::memory::Meter;
use crate::base::source::Span;
use crate::display::{
    Adjustment, Content, Effect, Geometry, GradientForm, Item, Paint, Pose, Shape, Spread,
};
use crate::export::Format;
use crate::geometry::trim::contours;
use crate::scene::{Origin, Origins};

const WITHOUT_FILTER: &str = "this is drawn without its filter";

pub struct Simplifier<'a> {
    format: Format,
    moments: &'a Moments,
    origins: &'a Origins,
    meter: Meter,
    pub losses: Vec<Diagnostic>,
}

impl<'a> Simplifier<'a> {
    pub fn new(format: Format, moments: &'a Moments, origins: &'a Origins) -> Simplifier<'a> {
        Simplifier { format, moments, origins, meter: Meter::default(), losses: Vec::new() }
    }

    /// Afterwards every shape keeps one form. `node` is the `id` of the node that the layers are part of.
    pub fn stack(&mut self, stack: &mut Stack, node: u64) -> Fallible<()> {
        let mut outcome = Ok(());
        stack.layers.retain_mut(|layer| {
            outcome.is_ok()
                && limits::with_stack(|| self.layer(layer, node)).unwrap_or_else(|error| {
                    outcome = Err(error);
                    false
                })
        });
        outcome
    }

    /// Gives whether anything of it is ever seen.
    fn layer(&mut self, layer: &mut Layer, outer: u64) -> Fallible<bool> {
        let node =
            if layer.id != 0 && self.origins.contains_key(&layer.id) { layer.id } else { outer };
        if layer.opacity.is_always(&0.0) {
            return Ok(false);
        }
        if let Body::Shape(shapes) = &mut layer.body {
            if !shapes.values().any(leaves_ink) {
                return Ok(false);
            }
            if self.format == Format::Lottie {
                fade_paint(shapes, &mut layer.opacity, node == layer.id);
            }
            match self.pieces(shapes, &layer.presence)? {
                Some(content) => {
                    layer.body = Body::Group(Box::new(Group { content, ..Group::default() }))
                }
                None => self.note_lost_paints(shapes.first(), node),
            }
        }
        let Body::Group(group) = &mut layer.body else { return Ok(true) };
        settle_clip(group, &layer.presence);
        self.stack(&mut group.content, node)?;
        if let Some(mask) = &mut group.mask {
            self.stack(&mut mask.content, node)?;
            if self.format == Format::Lottie && mask.kind == MaskKind::Luminance {
                self.mask_by_alpha(mask, &layer.presence, node);
            }
        }
        let effect = group.effect.as_ref().map(Series::first);
        // A filter can draw by itself.
        if (group.content.layers.is_empty() && !matches!(effect, Some(Effect::Filter(_))))
            || group.mask.as_ref().is_some_and(|mask| mask.content.layers.is_empty())
        {
            return Ok(false);
        }
        if self.format == Format::Lottie {
            self.leave_out_effects(group, node);
        } else if matches!(effect, Some(Effect::Filter(filter)) if filter.markup.is_none()) {
            group.effect = None;
            self.lose(node, |origin| origin.span, "filters with `feImage`", WITHOUT_FILTER);
        }
        if let [only] = &group.content.layers[..]
            && group.is_plain()
            && only.id == 0
            && only.has_no_pose()
            && only.opacity.is_always(&1.0)
            && only.presence == layer.presence
            && let Some(only) = group.content.layers.pop()
        {
            layer.body = only.body;
        }
        Ok(true)
    }

    fn mask_by_alpha(&mut self, mask: &mut Mask, presence: &Presence, node: u64) {
        if let Some(content) = luminance::as_alpha(&mask.content, presence) {
            *mask = Mask { content, kind: MaskKind::Alpha };
        } else if let Some(origin) = self.origins.get(&node) {
            self.warn(
                origin.span,
                "Lottie on Android and iOS has no masks by brightness".into(),
                "those players draw one of its masks wrongly",
                "they can draw a mask of a few layers of white and black, or of greys that do not overlap; `.svg` and video keep any",
            );
        }
    }

    /// Simpler things that look the same, if the format cannot key this as one shape.
    fn pieces(
        &mut self,
        shapes: &mut Series<Shape>,
        presence: &Presence,
    ) -> Fallible<Option<Stack>> {
        let any = |shapes: &Series<Shape>, test: fn(&Shape) -> bool| shapes.values().any(test);
        let is_svg = self.format == Format::Svg;
        let trims = any(shapes, is_trimmed);
        let dashes = any(shapes, is_dashed);
        // Lottie's boxes and ellipses begin elsewhere, and SVG does not stroke a flat box.
        if if is_svg { any(shapes, is_flat_and_stroked) } else { trims || dashes } {
            *shapes = shapes.map(|shape| Shape {
                geometry: Geometry::Path(shape.geometry.outline()),
                ..shape.clone()
            });
        }
        // A dash that goes all the way round has caps where the whole stroke has a corner.
        let form = |shape: &Shape| {
            let is_opened = is_svg && is_trimmed(shape) && starts_at_a_corner(&shape.geometry);
            FxBuildHasher.hash_one((form_of(shape), is_opened))
        };
        let forms: FxHashSet<u64> = shapes.values().map(form).collect();
        let mut refilm = |pieces: &dyn Fn(&Shape) -> Vec<Item>| {
            refilmed(shapes, presence, self.moments, pieces, &mut self.meter).map(Some)
        };
        let first = shapes.first();
        let has_contours = contours(&first.geometry.outline().path).count() > 1;
        let trimmed =
            |shape: &Shape| (shape.geometry.clone(), shape.stroke.as_ref().map(|it| it.trim));
        match first {
            _ if forms.len() > 1 => refilm(&|shape| {
                vec![Item { id: form(shape), ..Item::piece(Content::Shape(shape.clone())) }]
            }),
            // A trim that stands still asks nothing of a viewer.
            _ if is_svg && trims && !(dashes && has_contours) && !shapes.varies(trimmed) => {
                refilm(&forms::cut_to_trim)
            }
            // Players differ in the order in which they trim contours.
            _ if trims && has_contours => refilm(&forms::contour_by_contour),
            _ if is_svg && trims && dashes => refilm(&forms::dashes_through_trim),
            _ if !is_svg && any(shapes, has_awkward_stroke) => refilm(&forms::paint_through_stroke),
            Shape { fill: Some(Paint::Gradient(gradient)), .. }
                if !is_svg
                    && gradient.is_stretched()
                    && gradient.transform.determinant().is_normal() =>
            {
                refilm(&forms::with_round_fill)
            }
            _ => Ok(None),
        }
    }

    fn note_lost_paints(&mut self, shape: &Shape, node: u64) {
        let stroke = shape.stroke.as_ref().map(|stroke| &stroke.paint);
        for paint in shape.fill.iter().chain(stroke) {
            match paint {
                Paint::Gradient(_) if self.format == Format::Svg => {}
                Paint::Gradient(gradient) if gradient.spread != Spread::Pad => self.lose(
                    node,
                    |origin| origin.span,
                    "repeating gradients",
                    "its gradient is drawn once",
                ),
                Paint::Gradient(gradient) if matches!(gradient.form, GradientForm::Radial { focus_radius, .. } if focus_radius > 0.0) =>
                {
                    let outcome = "its gradient starts from a point";
                    self.lose(node, |origin| origin.span, "gradients with a focal radius", outcome)
                }
                _ => {}
            }
        }
    }

    fn leave_out_effects(&mut self, group: &mut Group, node: u64) {
        let effect = |origin: &Origin| origin.effect.unwrap_or(origin.span);
        match group
            .effect
            .take()
            .as_ref()
            .and_then(|effects| effects.values().find(|effect| shows(effect)))
        {
            Some(Effect::Blur(_)) => self.lose(node, effect, "blur", "this is drawn sharp"),
            Some(Effect::Shadow { .. }) => {
                self.lose(node, effect, "shadows or glows", "this is drawn without it")
            }
            Some(Effect::Adjust(_)) => {
                self.lose(node, effect, "`ColorAdjust` for images", "this keeps its own colours")
            }
            Some(Effect::Filter(_)) => {
                self.lose(node, |origin| origin.span, "filters", WITHOUT_FILTER)
            }
            Some(Effect::Tiles(_)) => {
                group.content = Stack::default();
                self.lose(
                    node,
                    |origin| origin.span,
                    "patterns this fine",
                    "its pattern is left out",
                )
            }
            None => {}
        }
        group.is_isolated = false;
        if group.blend.take().is_some() {
            self.lose(node, |origin| origin.span, "blend modes", "this is drawn as `NORMAL`");
        }
    }

    fn lose(&mut self, node: u64, place: impl Fn(&Origin) -> Span, feature: &str, outcome: &str) {
        let Some(span) = self.origins.get(&node).map(place) else { return };
        let (format, help) = match self.format {
            Format::Svg => ("an SVG export", "video keeps it"),
            _ => ("Lottie", "`.svg` and video keep it"),
        };
        self.warn(span, format!("{format} has no {feature}"), outcome, help);
    }

    fn warn(&mut self, span: Span, message: String, outcome: &str, help: &str) {
        if !self.losses.iter().any(|known| known.span == Some(span) && known.message == message) {
            let warning = Diagnostic::warning(message).at(span).label(outcome);
            self.losses.push(warning.help(help));
        }
    }
}

/// Moves an opacity into a shape's only paint. For each layer that has one, rlottie goes over the
/// whole frame and fades it by a 255th. The keys of a whole node stay on its layer, to be found there.
fn fade_paint(shapes: &mut Series<Shape>, opacity: &mut Series<f32>, is_node: bool) {
    let stays = opacity.is_always(&1.0) || (is_node && opacity.varies(|it| *it));
    if !stays && !shapes.values().any(forms::has_both_paints) {
        *shapes = shapes.zip(opacity, |shape, share| {
            forms::recolored(shape, |it| it.with_alpha(it.alpha() * share))
        });
        *opacity = opacity.map(|_| 1.0);
    }
}

fn shows(effect: &Effect) -> bool {
    match effect {
        Effect::Blur(radius) => *radius > 0.0,
        Effect::Shadow { color, .. } => color.alpha() > 0.0,
        Effect::Adjust(adjustment) => *adjustment != Adjustment::NONE,
        Effect::Filter(_) | Effect::Tiles(_) => true,
    }
}

fn leaves_ink(shape: &Shape) -> bool {
    let shows = |paint: &Paint| !matches!(paint, Paint::Color(color) if color.alpha() == 0.0);
    let is_stroked = shape.stroke.as_ref().is_some_and(|stroke| {
        shows(&stroke.paint) && stroke.style.width > 0.0 && stroke.trim.0 < stroke.trim.1
    });
    (shape.fill.as_ref().is_some_and(shows) || is_stroked)
        && !matches!(&shape.geometry, Geometry::Path(outline) if outline.path.is_empty())
}

fn is_flat_and_stroked(shape: &Shape) -> bool {
    shape.stroke.is_some()
        && shape.geometry.bounds().size().min_side() == 0.0
        && shape.geometry.bounds().size().max_side() > 0.0
}

/// Lottie has no oval gradients, and lottie-web cuts a see-through one off near the outline's box.
fn has_awkward_stroke(shape: &Shape) -> bool {
    matches!(shape.stroke.as_ref().map(|stroke| &stroke.paint), Some(Paint::Gradient(gradient))
        if gradient.is_stretched() || gradient.stops.iter().any(|(_, color)| color.alpha() < 1.0))
}

fn starts_at_a_corner(geometry: &Geometry) -> bool {
    match geometry {
        Geometry::Ellipse(_) => false,
        Geometry::Rect(_, radius) => *radius == 0.0,
        Geometry::Path(outline) => outline.is_closed() && contours(&outline.path).count() == 1,
    }
}

/// Films the pieces of each shape.
fn refilmed(
    shapes: &Series<Shape>,
    presence: &Presence,
    moments: &Moments,
    pieces: impl Fn(&Shape) -> Vec<Item>,
    meter: &mut Meter,
) -> Fallible<Stack> {
    let mut stack = Stack::default();
    for range in &presence.0 {
        for (run, shape) in shapes.runs(range.clone()) {
            let items = pieces(shape);
            for moment in run {
                let mut filming = Filming { moments, bytes: 0 };
                stack.film(moment, items.clone(), &mut filming);
                meter.take(filming.bytes)?;
            }
        }
    }
    Ok(stack)
}

/// A clip that is one steady contour stays a clip, and any other becomes a mask.
fn settle_clip(group: &mut Group, presence: &Presence) {
    let Some(filmed) = group.filmed_clip.take() else { return };
    if let [layer @ Layer { body: Body::Shape(shapes), .. }] = &filmed.layers[..] {
        let poses =
            layer.position.zip(&layer.distortion, |&position, &pose| Pose { position, ..pose });
        let placed = shapes.zip(&poses, |shape, pose| {
            Geometry::of(pose.affine() * &shape.geometry.outline().path)
        });
        let is_one_contour = contours(&placed.first().outline().path).count() == 1;
        if is_one_contour
            && !placed.varies(segments_of)
            && !shapes.values().any(|shape| shape.even_odd)
        {
            group.clip = Some(placed);
            return;
        }
    }
    let mask = Some(Mask { content: filmed, kind: MaskKind::Alpha });
    if group.mask.is_none() {
        group.mask = mask;
        return;
    }
    let inner = Group {
        content: std::mem::take(&mut group.content),
        effect: group.effect.take(),
        mask,
        ..Group::default()
    };
    group.content = Stack::of(vec![Layer::piece(presence.clone(), Body::Group(Box::new(inner)))]);
}
