//! Effects, as filters and patterns.

use kurbo::Vec2;

use super::element::{Element, spaced};
use super::{Writer, covering, shapes};
use crate::display::Effect;
use crate::export::vector::film::Layer;
use crate::export::vector::fit::Fitter;
use crate::export::vector::paints;
use crate::export::vector::precision::{Precision, ink, region};
use crate::export::vector::series::Series;
use crate::motion::color::Color;

impl Writer<'_> {
    /// `group` is the element of `layer`.
    pub(super) fn add_with_effect(
        &mut self,
        group: &mut Element,
        content: String,
        effects: &Series<Effect>,
        layer: &Layer,
        fitter: Fitter,
        precision: Precision,
    ) {
        let filter = Element::new("filter").with("filterUnits", "userSpaceOnUse");
        let filter = match effects.first() {
            Effect::Tiles(tiles) => {
                let pattern = Element::new("pattern").with("patternUnits", "userSpaceOnUse");
                let mut pattern = covering(pattern, tiles.size.to_rect());
                pattern.add(content);
                let area = covering(Element::new("rect"), tiles.area);
                return group.add(area.with("fill", self.url(pattern)));
            }
            Effect::Filter(own) => {
                let mut filter = covering(filter, ink(&layer.body));
                filter.add(own.markup.as_deref().unwrap_or_default());
                filter
            }
            Effect::Blur(_) | Effect::Shadow { .. } => {
                let mut filter = covering(filter, region(&layer.body));
                filter.set("color-interpolation-filters", "sRGB");
                self.add_blur_or_shadow(&mut filter, effects, fitter, precision);
                filter
            }
        };
        group.add(content);
        group.set("filter", self.url(filter));
    }

    fn add_blur_or_shadow(
        &self,
        filter: &mut Element,
        effects: &Series<Effect>,
        fitter: Fitter,
        precision: Precision,
    ) {
        let parts = |effect: &Effect| match *effect {
            Effect::Blur(blur) => ([blur, 0.0, 0.0], Color::BLACK),
            Effect::Shadow { offset: Vec2 { x, y }, blur, color } => ([blur, x, y], color),
            Effect::Filter(_) | Effect::Tiles(_) => ([0.0; 3], Color::BLACK),
        };
        let length = |element: &mut Element, name, index: usize| {
            let curve = fitter.fit(effects, precision.length(), |effect| [parts(effect).0[index]]);
            element.key(name, &curve, self.clock, spaced);
        };
        let mut blur = Element::new("feGaussianBlur");
        length(&mut blur, "stdDeviation", 0);
        if !effects.first().keeps_original() {
            return filter.add(blur);
        }
        // This is `feDropShadow` written out. For that one, librsvg 2.54 draws nothing at all.
        filter.add(blur.with("in", "SourceAlpha"));
        let mut offset = Element::new("feOffset").with("result", "shape");
        length(&mut offset, "dx", 1);
        length(&mut offset, "dy", 2);
        filter.add(offset);
        let mut flood = Element::new("feFlood");
        let colors = effects.map(|effect| parts(effect).1);
        flood.key("flood-color", &paints::hues(&colors, fitter), self.clock, shapes::hex);
        flood.key_numbers("flood-opacity", &paints::opacities(&colors, fitter), 1.0, self.clock);
        filter.add(flood);
        filter.add(Element::new("feComposite").with("in2", "shape").with("operator", "in"));
        filter.add(Element::new("feComposite").with("in", "SourceGraphic"));
    }
}
