//! Writes SVG that is animated with SMIL, which needs no script and so plays inside an `<img>`.

mod effects;
mod element;
mod shapes;

use std::sync::Arc;

use kurbo::Rect;
use rustc_hash::FxHashMap;

use super::Document;
use super::curve::Curve;
use super::film::{Body, Group, Layer, MaskKind, Stack};
use super::precision::{Precision, SHADE, region};
use super::series::Presence;
use super::steps::{Step, steps};
use crate::base::diagnostic::Fallible;
use crate::base::limits;
use crate::base::xml::escaped;
use crate::display::{Bitmap, BlendMode, Sampling};
use element::{Clock, Element, spaced};

struct Writer<'a> {
    document: &'a Document<'a>,
    clock: Clock,
    definitions: String,
    /// The id of each definition, by its text without that.
    defined: FxHashMap<String, String>,
    bitmaps: Vec<(Arc<Bitmap>, String)>,
}

/// The file, in pieces.
pub fn write(document: &Document, stack: &Stack) -> Fallible<Vec<String>> {
    let moments = document.moments;
    let page = document.page;
    let last = moments.seconds(moments.count() - 1);
    let seconds =
        if moments.is_endless { document.schedule.duration.seconds().max(last) } else { last };
    let mut writer = Writer {
        document,
        clock: Clock { seconds, loops: moments.is_endless },
        definitions: String::new(),
        defined: FxHashMap::default(),
        bitmaps: Vec::new(),
    };
    let mut always = Presence::default();
    always.add(0..moments.count());
    let content =
        writer.stack(stack, &always, Precision::new(document.pixels.0 as f64 / page.width))?;
    let mut file = Element::new("svg")
        .with("xmlns", "http://www.w3.org/2000/svg")
        .with("width", document.pixels.0)
        .with("height", document.pixels.1)
        .with("viewBox", spaced(&[0.0, 0.0, page.width, page.height]));
    file.add('\n');
    if !document.title.is_empty() {
        file.add(format!("<title>{}</title>\n", escaped(&document.title)));
    }
    // In a box of other proportions, what is off the stage would show beside it.
    let mut edge = Element::new("clipPath");
    edge.add(Element::new("rect").with("width", page.width).with("height", page.height));
    let stage = Element::new("g").with("clip-path", writer.url(edge));
    Ok(vec![
        file.left_open() + "<defs>\n",
        writer.definitions,
        format!("</defs>\n{}", stage.left_open()),
        content,
        "</g>\n</svg>\n".into(),
    ])
}

impl Writer<'_> {
    /// Gives its id. Equal definitions are written once.
    fn define(&mut self, element: Element) -> String {
        let next = format!("a{}", self.defined.len());
        let id = self.defined.entry(element.to_string()).or_insert_with(|| {
            self.definitions += &element.with("id", &next).to_string();
            next
        });
        id.clone()
    }

    fn url(&mut self, element: Element) -> String {
        format!("url(#{})", self.define(element))
    }

    fn stack(
        &mut self,
        stack: &Stack,
        parent: &Presence,
        precision: Precision,
    ) -> Fallible<String> {
        let layers = stack.layers.iter().map(|layer| self.layer(layer, parent, precision));
        let text: String = limits::with_stack(|| layers.collect::<Fallible<_>>())?;
        // It is copied into its group, and that into its own text.
        self.document.make_room(2 * text.len())?;
        Ok(text)
    }

    fn layer(&mut self, layer: &Layer, parent: &Presence, outer: Precision) -> Fallible<String> {
        let fitter = self.document.fitter(layer)?;
        let (around, inside) = outer.around_and_inside(layer);
        let mut element = match &layer.body {
            Body::Shape(shapes) => self.shape(shapes, fitter, inside),
            Body::Image(bitmap, sampling) => {
                let image = Element::new("use").with("href", format!("#{}", self.image(bitmap)?));
                match sampling {
                    // Players that lack CSS's word know SVG's.
                    Sampling::Nearest => image
                        .with("image-rendering", "optimizeSpeed")
                        .with("style", "image-rendering:pixelated"),
                    Sampling::Linear | Sampling::Cubic => image,
                }
            }
            Body::Group(group) => self.group(group, layer, inside)?,
        };
        let opacity = fitter.fit(&layer.opacity, SHADE, |opacity| [f64::from(*opacity)]);
        element.key_numbers("opacity", &opacity, 1.0, self.clock);
        let mut element = self.posed(element, steps(layer, fitter, (around, inside), true));
        let shown = layer.shown();
        if shown != *parent {
            let seconds = |moment| self.document.moments.seconds(moment);
            let ends = [0.0].into_iter().chain(shown.0.iter().map(|range| seconds(range.end)));
            let starts = shown.0.iter().map(|range| seconds(range.start)).chain([f64::INFINITY]);
            let curve =
                Curve::constant(&[1.0]).zero_in(ends.zip(starts).filter(|(from, to)| from < to));
            element.key("display", &curve, self.clock, |on| {
                if on[0] == 0.0 { "none" } else { "inline" }.into()
            });
        }
        Ok(if element.is_bare() { element.children } else { element.to_string() })
    }

    /// An element has one animated transform, so each further one needs a group around it.
    fn posed(&self, mut element: Element, steps: Vec<Step>) -> Element {
        let transforms = steps.into_iter().flat_map(|step| match step {
            Step::Move(both) => vec![("translate", both)],
            Step::MoveEach(x, y) => {
                vec![("translate", x.map(|x| [x[0], 0.0])), ("translate", y.map(|y| [0.0, y[0]]))]
            }
            Step::Turn(angle) => vec![("rotate", angle)],
            Step::SkewX(angle) => vec![("skewX", angle)],
            Step::Scale(scale) => vec![("scale", scale)],
        });
        let transforms: Vec<(&str, Curve)> = transforms.collect();
        let runs =
            transforms.chunk_by(|(_, one), (_, next)| one.is_constant() && next.is_constant());
        for (index, run) in runs.rev().enumerate() {
            if index > 0 {
                let inner = std::mem::replace(&mut element, Element::new("g"));
                element.add(inner);
            }
            let written =
                run.iter().map(|(kind, curve)| format!("{kind}({})", spaced(curve.first())));
            element.set("transform", written.collect::<Vec<_>>().join(" "));
            if let [(kind, curve)] = run
                && !curve.is_constant()
            {
                let animation = Element::new("animateTransform")
                    .with("attributeName", "transform")
                    .with("type", kind);
                element.add(self.clock.keyed(animation, curve, spaced));
            }
        }
        element
    }

    fn group(&mut self, group: &Group, layer: &Layer, precision: Precision) -> Fallible<Element> {
        let fitter = self.document.fitter(layer)?;
        let content = self.stack(&group.content, &layer.presence, precision)?;
        let mut element = Element::new("g");
        match &group.effect {
            Some(effects) => {
                self.add_with_effect(&mut element, content, effects, layer, fitter, precision)
            }
            None => element.add(content),
        }
        if let Some(geometries) = &group.clip {
            let mut clip = Element::new("clipPath");
            clip.add(self.outline(geometries, fitter, precision));
            element.set("clip-path", self.url(clip));
        }
        if let Some(own) = &group.mask {
            let mut mask = covering(
                Element::new("mask").with("maskUnits", "userSpaceOnUse"),
                region(&layer.body),
            );
            if own.kind == MaskKind::Alpha {
                mask.set("mask-type", "alpha");
            }
            mask.add(self.stack(&own.content, &layer.presence, precision)?);
            element.set("mask", self.url(mask));
        }
        if let Some(blend) = group.blend {
            element.set("style", format!("mix-blend-mode:{}", css_name(blend)));
        } else if group.is_isolated {
            element.set("style", "isolation:isolate");
        }
        Ok(element)
    }

    fn image(&mut self, bitmap: &Arc<Bitmap>) -> Fallible<String> {
        if let Some((_, id)) = self.bitmaps.iter().find(|(known, _)| Arc::ptr_eq(known, bitmap)) {
            return Ok(id.clone());
        }
        let image = Element::new("image").with("width", bitmap.width).with("height", bitmap.height);
        let id = self.define(image.with("href", self.document.data_url(bitmap)?));
        self.bitmaps.push((bitmap.clone(), id.clone()));
        Ok(id)
    }
}

fn covering(element: Element, region: Rect) -> Element {
    element
        .with("x", region.x0)
        .with("y", region.y0)
        .with("width", region.width())
        .with("height", region.height())
}

fn css_name(mode: BlendMode) -> &'static str {
    match mode {
        BlendMode::Multiply => "multiply",
        BlendMode::Screen => "screen",
        BlendMode::Overlay => "overlay",
        BlendMode::Darken => "darken",
        BlendMode::Lighten => "lighten",
        BlendMode::ColorDodge => "color-dodge",
        BlendMode::ColorBurn => "color-burn",
        BlendMode::HardLight => "hard-light",
        BlendMode::SoftLight => "soft-light",
        BlendMode::Difference => "difference",
        BlendMode::Exclusion => "exclusion",
        BlendMode::Hue => "hue",
        BlendMode::Saturation => "saturation",
        BlendMode::Color => "color",
        BlendMode::Luminosity => "luminosity",
        BlendMode::Add => "plus-lighter",
    }
}
