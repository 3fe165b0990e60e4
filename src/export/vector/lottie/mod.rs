//! Writes Lottie: only what its specification has, and a few fields that players need besides.

mod properties;
mod shapes;
mod transforms;

use std::sync::Arc;

use kurbo::{Rect, Vec2};
use serde_json::{Value, json};

use super::curve::Curve;
use super::film::{Body, Group, Layer, Stack};
use super::precision::{Precision, SHADE, region};
use super::steps::{Step, steps};
use super::{Document, data_url};
use crate::base::diagnostic::Fallible;
use crate::base::limits;
use crate::display::Bitmap;
use properties::{Frames, number};
use transforms::Transform;

const PRECOMPOSITION: u8 = 0;
const IMAGE: u8 = 2;
const NULL: u8 = 3;
const SHAPE: u8 = 4;

struct Writer<'a> {
    document: &'a Document<'a>,
    frames: Frames,
    assets: Vec<Value>,
    /// Each with the id of its asset.
    bitmaps: Vec<(Arc<Bitmap>, String)>,
    /// Those of the composition that is being written, from the bottom up.
    layers: Vec<Value>,
}

/// A layer's `ind`.
type Parent = Option<usize>;

pub fn write(document: &Document, stack: &Stack) -> Fallible<String> {
    let frames = Frames { rate: document.schedule.fps, count: document.schedule.count() as f64 };
    let mut writer =
        Writer { document, frames, assets: Vec::new(), bitmaps: Vec::new(), layers: Vec::new() };
    let layers = writer.composition(stack, Vec2::ZERO, Precision::new(1.0))?;
    let labels = &document.moments.labels;
    let markers = labels.iter().map(|(seconds, label)| {
        let next = labels.iter().map(|(next, _)| *next).find(|next| next > seconds);
        let start = frames.at(*seconds);
        let end = frames.at(next.unwrap_or(f64::INFINITY));
        json!({ "cm": label, "tm": number(start, 3), "dr": number(end - start, 3) })
    });
    let file = json!({
        "v": "5.12.0", "ver": 10000, "nm": document.title,
        "fr": number(frames.rate, 9), "ip": 0, "op": number(frames.count, 0),
        "w": document.pixels.0, "h": document.pixels.1,
        "markers": markers.collect::<Vec<_>>(), "assets": writer.assets, "layers": layers,
    });
    // The file stays text even if it is pasted into a page's script.
    Ok(file.to_string().replace('<', "\\u003c") + "\n")
}

impl Writer<'_> {
    fn composition(
        &mut self,
        stack: &Stack,
        offset: Vec2,
        precision: Precision,
    ) -> Fallible<Vec<Value>> {
        let outer = std::mem::take(&mut self.layers);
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
        let own = match &layer.body {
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
                        self.precomposition(&mask.content, region, inside)?,
                        mask.by_luminance,
                    ));
                }
                self.clipped(group, layer, region, inside)?
            }
            Body::Image(bitmap, _) => json!({ "ty": IMAGE, "refId": self.image(bitmap)? }),
            Body::Shape(series) => {
                json!({ "ty": SHAPE, "shapes": shapes::elements(series, fitter, inside, self.frames) })
            }
        };
        let mut chain = Transform::chain(steps);
        let transform = chain.pop().unwrap_or_default();
        let parent = self.nulls(chain, parent, None);
        let moments = self.document.moments;
        let shown = layer.shown().hull();
        let lifetime = (moments.seconds(shown.start), moments.seconds(shown.end));
        let gaps = layer
            .presence
            .0
            .windows(2)
            .map(|pair| (moments.seconds(pair[0].end), moments.seconds(pair[1].start)));
        let opacity =
            fitter.fit(&layer.opacity, SHADE, |opacity| [f64::from(*opacity)]).zero_in(gaps);
        let target =
            self.add(own, transform.json(Some(&opacity), self.frames), parent, lifetime, name);
        if let Some((matte, by_luminance)) = matte {
            let matte = self.add(matte, transform.json(None, self.frames), parent, lifetime, None);
            self.layers[matte - 1]["td"] = 1.into();
            self.layers[target - 1]["tt"] = if by_luminance { 3 } else { 1 }.into();
            self.layers[target - 1]["tp"] = matte.into();
        }
        Ok(())
    }

    fn clipped(
        &mut self,
        group: &Group,
        layer: &Layer,
        region: Rect,
        precision: Precision,
    ) -> Fallible<Value> {
        let mut own = self.precomposition(&group.content, region, precision)?;
        if let Some(clip) = &group.clip {
            let fitter = self.document.fitter(layer)?;
            let offset = -region.origin().to_vec2();
            let masks = shapes::paths(clip, offset, fitter, precision, self.frames).into_iter().map(|path| {
                json!({ "mode": "a", "inv": false, "o": properties::fixed(100), "x": properties::fixed(0), "pt": path })
            });
            own["hasMask"] = true.into();
            own["masksProperties"] = masks.collect();
        }
        Ok(own)
    }

    /// Players cut off what lies outside it, and it starts at 0, so `region` is moved there.
    fn precomposition(
        &mut self,
        stack: &Stack,
        region: Rect,
        precision: Precision,
    ) -> Fallible<Value> {
        let layers =
            limits::with_stack(|| self.composition(stack, -region.origin().to_vec2(), precision))?;
        let id = format!("group{}", self.assets.len());
        self.assets.push(json!({ "id": id, "layers": layers }));
        Ok(
            json!({ "ty": PRECOMPOSITION, "refId": id, "w": number(region.width(), 0), "h": number(region.height(), 0) }),
        )
    }

    fn image(&mut self, bitmap: &Arc<Bitmap>) -> Fallible<String> {
        if let Some((_, id)) = self.bitmaps.iter().find(|(known, _)| Arc::ptr_eq(known, bitmap)) {
            return Ok(id.clone());
        }
        let id = format!("image{}", self.bitmaps.len());
        self.assets.push(json!({ "id": id, "w": bitmap.width, "h": bitmap.height, "u": "", "p": data_url(bitmap)?, "e": 1 }));
        self.bitmaps.push((bitmap.clone(), id.clone()));
        Ok(id)
    }

    /// Layers that only move their children, each inside the one before. Gives the innermost.
    fn nulls(&mut self, chain: Vec<Transform>, parent: Parent, name: Option<String>) -> Parent {
        chain.iter().fold(parent, |parent, transform| {
            let transform = transform.json(None, self.frames);
            Some(self.add(
                json!({ "ty": NULL }),
                transform,
                parent,
                (0.0, f64::INFINITY),
                name.clone(),
            ))
        })
    }

    /// Gives its `ind`.
    fn add(
        &mut self,
        mut layer: Value,
        transform: Value,
        parent: Parent,
        (from, to): (f64, f64),
        name: Option<String>,
    ) -> usize {
        let index = self.layers.len() + 1;
        layer["ind"] = index.into();
        if let Some(parent) = parent {
            layer["parent"] = parent.into();
        }
        if let Some(name) = name {
            layer["nm"] = name.into();
        }
        layer["ip"] = number(self.frames.by(from), 3);
        layer["op"] = number(self.frames.by(to), 3);
        layer["st"] = 0.into();
        layer["ks"] = transform;
        self.layers.push(layer);
        index
    }
}

fn shift(offset: Vec2) -> Option<Step> {
    (offset != Vec2::ZERO).then(|| Step::Move(Curve::constant(&[offset.x, offset.y])))
}
