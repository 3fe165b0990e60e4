//! Writes Lottie: only what its specification has, and a few fields that players need besides.

mod json;
mod properties;
mod shapes;
mod transforms;

use std::sync::Arc;

use kurbo::{Rect, Size, Vec2};

use super::Document;
use super::curve::{Curve, rounded};
use super::film::{Body, Group, Layer, MaskKind, Stack};
use super::precision::{Precision, SHADE, region};
use super::steps::{Step, steps};
use crate::base::diagnostic::Fallible;
use crate::base::limits;
use crate::display::Bitmap;
use json::{Json, Object, number, object};
use properties::{Frames, fixed};
use transforms::Transform;

const PRECOMPOSITION: usize = 0;
const IMAGE: usize = 2;
const NULL: usize = 3;
const SHAPE: usize = 4;

struct Writer<'a> {
    document: &'a Document<'a>,
    frames: Frames,
    assets: Vec<Json>,
    /// Each with the id of its asset.
    bitmaps: Vec<(Arc<Bitmap>, String)>,
    /// Those of the composition that is being written, from the bottom up.
    layers: Vec<Json>,
}

/// A layer's `ind`.
type Parent = Option<usize>;

/// The seconds between which a layer is there.
type Lifetime = (f64, f64);

const ALWAYS: Lifetime = (0.0, f64::INFINITY);

/// The file, in pieces.
pub fn write(document: &Document, stack: &Stack) -> Fallible<Vec<String>> {
    let frames = Frames { rate: document.schedule.fps, count: document.schedule.count() as f64 };
    let mut writer =
        Writer { document, frames, assets: Vec::new(), bitmaps: Vec::new(), layers: Vec::new() };
    let layers = writer.composition(stack, Vec2::ZERO, None, Precision::new(1.0))?;
    let labels = &document.moments.labels;
    let markers = labels.iter().map(|(seconds, label)| {
        let next = labels.iter().map(|(next, _)| *next).find(|next| next > seconds);
        let start = frames.at(*seconds);
        let end = frames.at(next.unwrap_or(f64::INFINITY));
        object! { "cm": label.as_str(), "tm": number(start, 3), "dr": number(end - start, 3) }
    });
    let head = object! {
        "v": "5.12.0", "ver": 10000, "nm": document.title.as_str(),
        "fr": number(frames.rate, 9), "ip": 0, "op": number(frames.count, 0),
        "w": document.pixels.0, "h": document.pixels.1, "markers": Json::from_iter(markers),
    };
    let mut pieces = vec![head.left_open()];
    for (name, items) in [("assets", writer.assets), ("layers", layers)] {
        pieces.push(format!(",\"{name}\":["));
        for (index, item) in items.into_iter().enumerate() {
            pieces.extend((index > 0).then(|| ",".into()));
            pieces.push(item.into_text());
        }
        pieces.push("]".into());
    }
    pieces.push("}\n".into());
    Ok(pieces)
}

impl Writer<'_> {
    /// With a `claim`, it takes up that much room, whatever is in it.
    fn composition(
        &mut self,
        stack: &Stack,
        offset: Vec2,
        claim: Option<Size>,
        precision: Precision,
    ) -> Fallible<Vec<Json>> {
        let outer = std::mem::take(&mut self.layers);
        if let Some(size) = claim {
            let own = object! { "ty": SHAPE, "shapes": shapes::unseen_box(size) };
            self.add(own, Transform::default().json(None, self.frames), None, ALWAYS, None);
        }
        let parent = self.nulls(Transform::chain(Vec::from_iter(shift(offset))), None, None);
        stack.layers.iter().try_for_each(|layer| self.layer(layer, parent, precision))?;
        Ok(std::mem::replace(&mut self.layers, outer).into_iter().rev().collect())
    }

    fn layer(&mut self, layer: &Layer, parent: Parent, outer: Precision) -> Fallible<()> {
        let fitter = self.document.fitter(layer)?;
        let (around, inside) = outer.around_and_inside(layer);
        let mut steps = steps(layer, fitter, (around, inside), false);
        let name = self.document.name(layer);
        let mut matte = None;
        let mut own = match &layer.body {
            Body::Group(group) if group.is_plain() && layer.opacity.is_always(&1.0) => {
                let parent = self.nulls(Transform::chain(steps), parent, name);
                let mut children = group.content.layers.iter();
                return limits::with_stack(|| {
                    children.try_for_each(|child| self.layer(child, parent, inside))
                });
            }
            Body::Group(group) => {
                let region = region(&layer.body);
                steps.extend(shift(region.origin().to_vec2()));
                if let Some(mask) = &group.mask {
                    matte = Some((
                        self.precomposition(&mask.content, region, false, inside)?,
                        mask.kind,
                    ));
                }
                self.clipped(group, layer, region, inside)?
            }
            Body::Image(bitmap, _) => {
                object! { "ty": IMAGE, "refId": self.image(bitmap)?.as_str() }
            }
            Body::Shape(series) => {
                object! { "ty": SHAPE, "shapes": shapes::elements(series, fitter, inside, self.frames) }
            }
        };
        let mut chain = Transform::chain(steps);
        let transform = chain.pop().unwrap_or_default();
        let parent = self.nulls(chain, parent, None);
        let moments = self.document.moments;
        let shown = layer.shown().hull();
        let lifetime = (moments.seconds(shown.start), moments.seconds(shown.end));
        let opacity = fitter.fit(&layer.opacity, SHADE, |opacity| [f64::from(*opacity)]);
        let opacity = opacity.zero_in(self.absences(layer));
        if let Some((_, kind)) = &matte {
            let mode = match kind {
                MaskKind::Alpha => 1,
                MaskKind::InvertedAlpha => 2,
                MaskKind::Luminance => 3,
            };
            own = own.with("tt", mode).with("tp", self.layers.len() + 2);
        }
        self.add(own, transform.json(Some(&opacity), self.frames), parent, lifetime, name);
        if let Some((matte, _)) = matte {
            self.add(
                matte.with("td", 1),
                transform.json(None, self.frames),
                parent,
                lifetime,
                None,
            );
        }
        Ok(())
    }

    /// The seconds in which a layer must be clear. Its in and out points alone will not do, since
    /// rlottie rounds both to whole frames and still draws the out frame.
    fn absences(&self, layer: &Layer) -> impl Iterator<Item = (f64, f64)> {
        let seconds = |moment| self.document.moments.seconds(moment);
        let ranges = &layer.presence.0;
        let hull = layer.presence.hull();
        let begins_between_frames = rounded(self.frames.by(seconds(hull.start)), 3).fract() != 0.0;
        let before = begins_between_frames.then(|| (0.0, seconds(hull.start)));
        let between =
            ranges.windows(2).map(move |pair| (seconds(pair[0].end), seconds(pair[1].start)));
        let after = Some((seconds(hull.end), f64::INFINITY)).filter(|(end, _)| end.is_finite());
        before.into_iter().chain(between).chain(after)
    }

    fn clipped(
        &mut self,
        group: &Group,
        layer: &Layer,
        region: Rect,
        precision: Precision,
    ) -> Fallible<Object> {
        // lottie-web cuts a matted layer off near the box of its outlines, which leaves out strokes.
        let claims_region = group.mask.is_some() && has_strokes(&group.content);
        let mut own = self.precomposition(&group.content, region, claims_region, precision)?;
        if let Some(clip) = &group.clip {
            let fitter = self.document.fitter(layer)?;
            let offset = -region.origin().to_vec2();
            let masks = shapes::paths(clip, offset, fitter, precision, self.frames).into_iter().map(|path| {
                object! { "mode": "a", "inv": false, "o": fixed(100), "x": fixed(0), "pt": path }
            });
            own = own.with("hasMask", true).with("masksProperties", Json::from_iter(masks));
        }
        Ok(own)
    }

    /// Players cut off what lies outside it, and it starts at 0, so `region` is moved there.
    fn precomposition(
        &mut self,
        stack: &Stack,
        region: Rect,
        claims_region: bool,
        precision: Precision,
    ) -> Fallible<Object> {
        let offset = -region.origin().to_vec2();
        let claim = claims_region.then(|| region.size());
        let layers = limits::with_stack(|| self.composition(stack, offset, claim, precision))?;
        self.document.make_room(2 * layers.iter().map(|it| it.text().len()).sum::<usize>())?;
        let id = format!("group{}", self.assets.len());
        self.assets.push(object! { "id": id.as_str(), "layers": Json::from_iter(layers) }.into());
        Ok(object! {
            "ty": PRECOMPOSITION, "refId": id.as_str(),
            "w": number(region.width(), 0), "h": number(region.height(), 0),
        })
    }

    fn image(&mut self, bitmap: &Arc<Bitmap>) -> Fallible<String> {
        if let Some((_, id)) = self.bitmaps.iter().find(|(known, _)| Arc::ptr_eq(known, bitmap)) {
            return Ok(id.clone());
        }
        let id = format!("image{}", self.bitmaps.len());
        let asset = object! {
            "id": id.as_str(), "w": bitmap.width as usize, "h": bitmap.height as usize,
            "u": "", "p": self.document.data_url(bitmap)?.as_str(), "e": 1,
        };
        self.assets.push(asset.into());
        self.bitmaps.push((bitmap.clone(), id.clone()));
        Ok(id)
    }

    /// Layers that only move their children, each inside the one before. Gives the innermost.
    fn nulls(&mut self, chain: Vec<Transform>, parent: Parent, name: Option<String>) -> Parent {
        chain.iter().fold(parent, |parent, transform| {
            let transform = transform.json(None, self.frames);
            Some(self.add(object! { "ty": NULL }, transform, parent, ALWAYS, name.clone()))
        })
    }

    /// Gives its `ind`.
    fn add(
        &mut self,
        mut layer: Object,
        transform: Object,
        parent: Parent,
        (from, to): Lifetime,
        name: Option<String>,
    ) -> usize {
        let index = self.layers.len() + 1;
        layer.set("ind", index);
        if let Some(parent) = parent {
            layer.set("parent", parent);
        }
        if let Some(name) = name {
            layer.set("nm", name.as_str());
        }
        layer.set("ip", number(self.frames.by(from), 3));
        layer.set("op", number(self.frames.by(to), 3));
        // Unless it has been told before `ks` that a layer is flat, rlottie loses its rotation.
        self.layers.push(layer.with("st", 0).with("ddd", 0).with("ks", transform).into());
        index
    }
}

fn shift(offset: Vec2) -> Option<Step> {
    (offset != Vec2::ZERO).then(|| Step::Move(Curve::constant(&[offset.x, offset.y])))
}

fn has_strokes(stack: &Stack) -> bool {
    stack.layers.iter().any(|layer| match &layer.body {
        Body::Shape(shapes) => shapes.first().stroke.is_some(),
        Body::Image(..) => false,
        Body::Group(group) => limits::with_stack(|| has_strokes(&group.content)),
    })
}
