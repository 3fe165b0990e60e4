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
                filter.add(self.blur_or_shadow(effects, fitter, precision));
                filter
            }
        };
        group.add(content);
        group.set("filter", self.url(filter));
    }

    fn blur_or_shadow(
        &self,
        effects: &Series<Effect>,
        fitter: Fitter,
        precision: Precision,
    ) -> Element {
        let parts = |effect: &Effect| match *effect {
            Effect::Blur(blur) => ([blur, 0.0, 0.0], Color::BLACK),
            Effect::Shadow { offset: Vec2 { x, y }, blur, color } => ([blur, x, y], color),
            Effect::Filter(_) | Effect::Tiles(_) => ([0.0; 3], Color::BLACK),
        };
        let is_shadow = effects.first().keeps_original();
        let mut element = Element::new(if is_shadow { "feDropShadow" } else { "feGaussianBlur" });
        let lengths = &["stdDeviation", "dx", "dy"][..if is_shadow { 3 } else { 1 }];
        for (index, name) in lengths.iter().enumerate() {
            let curve = fitter.fit(effects, precision.length(), |effect| [parts(effect).0[index]]);
            element.key(name, &curve, self.clock, spaced);
        }
        if is_shadow {
            let colors = effects.map(|effect| parts(effect).1);
            element.key("flood-color", &paints::hues(&colors, fitter), self.clock, shapes::hex);
            let opacities = paints::opacities(&colors, fitter);
            element.key_numbers("flood-opacity", &opacities, 1.0, self.clock);
        }
        element
    }
}
