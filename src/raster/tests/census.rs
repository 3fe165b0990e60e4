//! Counts the kinds of thing in pictures, so that no test passes for want of one.

use std::collections::BTreeMap;

use kurbo::{Cap, Join, Vec2};

use super::generator::BLEND_MODES;
use crate::display::{
    Content, Effect, Geometry, GradientForm, Group, Item, Paint, Picture, Pose, Shape, Spread,
    Stroke,
};

#[derive(Default)]
pub struct Census {
    /// Each kind that was looked for, with how often it was found.
    kinds: BTreeMap<&'static str, usize>,
    blend_modes: [bool; BLEND_MODES.len()],
}

impl Census {
    pub fn add(&mut self, picture: &Picture) {
        picture.items.iter().for_each(|item| self.item(item));
    }

    #[track_caller]
    pub fn assert_has_every_kind(&self) {
        let missing = Vec::from_iter(self.kinds.iter().filter(|(_, count)| **count == 0));
        assert!(missing.is_empty(), "no picture has {missing:?}");
        assert!(!self.kinds.is_empty(), "the pictures are empty");
    }

    pub fn has_every_blend_mode(&self) -> bool {
        !self.blend_modes.contains(&false)
    }

    fn count(&mut self, kind: &'static str, is_found: bool) {
        *self.kinds.entry(kind).or_default() += usize::from(is_found);
    }

    fn item(&mut self, item: &Item) {
        self.count("opacity", item.opacity < 1.0);
        self.count("rotation", item.pose.rotate != 0.0);
        self.count("skew", item.pose.skew != Vec2::ZERO);
        self.count("mirroring", item.pose.affine().determinant() < 0.0);
        self.count("shape", matches!(item.content, Content::Shape(_)));
        self.count("group", matches!(item.content, Content::Group(_)));
        self.count("image", matches!(item.content, Content::Image(..)));
        match &item.content {
            Content::Shape(shape) => self.shape(shape),
            Content::Group(group) => self.group(group),
            Content::Image(..) => {}
        }
    }

    fn shape(&mut self, shape: &Shape) {
        self.count("ellipse", matches!(shape.geometry, Geometry::Ellipse(_)));
        self.count("rounded rectangle", shape.geometry.corner_radius() > 0.0);
        self.count("stroke", shape.stroke.is_some());
        self.count("path", matches!(shape.geometry, Geometry::Path(_)));
        self.count("text", matches!(&shape.geometry, Geometry::Path(it) if !it.letters.is_empty()));
        self.count("even-odd fill", shape.even_odd);
        self.count("stroke without a fill", shape.fill.is_none());
        shape.fill.iter().for_each(|paint| self.paint(paint));
        shape.stroke.iter().for_each(|stroke| self.stroke(stroke));
    }

    fn stroke(&mut self, Stroke { paint, style, trim }: &Stroke) {
        self.count("butt cap", style.start_cap == Cap::Butt);
        self.count("round cap", style.start_cap == Cap::Round);
        self.count("square cap", style.start_cap == Cap::Square);
        self.count("bevel join", style.join == Join::Bevel);
        self.count("miter join", style.join == Join::Miter);
        self.count("round join", style.join == Join::Round);
        self.count("dashes", style.dash_pattern.iter().any(|length| *length > 1.0));
        self.count("fine dashes", style.dash_pattern.iter().any(|length| *length < 1e-6));
        self.count("trim", *trim != (0.0, 1.0));
        self.paint(paint);
    }

    fn paint(&mut self, paint: &Paint) {
        self.count("gradient", matches!(paint, Paint::Gradient(_)));
        let Paint::Gradient(gradient) = paint else { return };
        let is_focal = match gradient.form {
            GradientForm::Linear { .. } => None,
            GradientForm::Radial { center, focus, .. } => Some(center != focus),
        };
        self.count("linear gradient", is_focal.is_none());
        self.count("radial gradient", is_focal == Some(false));
        self.count("focal gradient", is_focal == Some(true));
        self.count("padded gradient", gradient.spread == Spread::Pad);
        self.count("repeated gradient", gradient.spread == Spread::Repeat);
        self.count("reflected gradient", gradient.spread == Spread::Reflect);
    }

    fn group(&mut self, Group { items, effect, clip, mask, blend, is_isolated }: &Group) {
        self.count("blur", matches!(effect, Some(Effect::Blur(_))));
        self.count("shadow", matches!(effect, Some(Effect::Shadow { .. })));
        self.count("filter", matches!(effect, Some(Effect::Filter(_))));
        self.count("adjustment", matches!(effect, Some(Effect::Adjust(_))));
        self.count("pattern", matches!(effect, Some(Effect::Tiles(_))));
        self.count("isolation", *is_isolated);
        self.count("non-zero clip", clip.as_ref().is_some_and(|clip| !clip.even_odd));
        self.count("even-odd clip", clip.as_ref().is_some_and(|clip| clip.even_odd));
        self.count("posed clip", clip.as_ref().is_some_and(|clip| clip.pose != Pose::IDENTITY));
        self.count("alpha mask", mask.as_ref().is_some_and(|mask| !mask.by_luminance));
        self.count("luminance mask", mask.as_ref().is_some_and(|mask| mask.by_luminance));
        self.count("blend mode", blend.is_some());
        for (is_found, mode) in self.blend_modes.iter_mut().zip(BLEND_MODES) {
            *is_found |= *blend == Some(mode);
        }
        items.iter().for_each(|item| self.item(item));
    }
}
