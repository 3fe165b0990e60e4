//! Effects, as filters and patterns.

use kurbo::Vec2;

use super::element::{Element, spaced};
use super::{Writer, covering, shapes};
use crate::display::{Adjustment, Effect};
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
            Effect::Adjust(_) => {
                let mut filter = covering(filter, region(&layer.body));
                filter.set("color-interpolation-filters", "sRGB");
                self.add_adjustment(&mut filter, effects, fitter);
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

    /// Each of its four steps is a primitive, unless that never changes anything.
    fn add_adjustment(&self, filter: &mut Element, effects: &Series<Effect>, fitter: Fitter) {
        /// A quarter of a step of a byte.
        const TOLERANCE: f64 = 1e-3;
        let adjustments = effects
            .map(|effect| if let Effect::Adjust(it) = effect { *it } else { Adjustment::NONE });
        let shows = |part: fn(&Adjustment) -> f64| {
            adjustments.values().any(|it| part(it) != part(&Adjustment::NONE))
        };
        let key = |element: &mut Element, name, part: fn(&Adjustment) -> f64| {
            element.key(
                name,
                &fitter.fit(&adjustments, TOLERANCE, |it| [part(it)]),
                self.clock,
                spaced,
            );
        };
        type Part = fn(&Adjustment) -> f64;
        let lines: [[Part; 2]; 2] =
            [[|it| it.brightness, |_| 0.0], [|it| it.contrast, |it| 0.5 - 0.5 * it.contrast]];
        for [slope, intercept] in lines.into_iter().filter(|[slope, _]| shows(*slope)) {
            let mut transfer = Element::new("feComponentTransfer");
            for channel in ["feFuncR", "feFuncG", "feFuncB"] {
                let mut function = Element::new(channel).with("type", "linear");
                key(&mut function, "slope", slope);
                key(&mut function, "intercept", intercept);
                transfer.add(function);
            }
            filter.add(transfer);
        }
        // A filter with no primitive would draw nothing, so this one is always there.
        let mut saturate = Element::new("feColorMatrix").with("type", "saturate");
        key(&mut saturate, "values", |it| it.saturation);
        filter.add(saturate);
        if shows(|it| it.hue) {
            let mut turn = Element::new("feColorMatrix").with("type", "hueRotate");
            key(&mut turn, "values", |it| it.hue);
            filter.add(turn);
        }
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
            Effect::Adjust(_) | Effect::Filter(_) | Effect::Tiles(_) => ([0.0; 3], Color::BLACK),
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
