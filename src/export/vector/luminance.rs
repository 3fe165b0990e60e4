//! Masks by brightness as masks by opacity, which are all that Lottie's players on phones have.

use std::sync::Arc;

use kurbo::Rect;

use super::derived;
use super::film::{Body, Group, Layer, Mask, MaskKind, Stack};
use super::forms::{has_both_paints, recolored};
use super::precision::placed_ink;
use super::series::{Presence, Series};
use crate::base::limits;
use crate::display::{Bitmap, Paint, Shape};
use crate::motion::color::Color;

/// Each turn from white to black is a matte around all before it, which players draw off screen.
const MOST_ERASURES: usize = 8;

/// Layers that are as opaque as those of `stack` are bright. White adds to what is under it, and
/// black rubs that out. Any other colour does some of each, so over other ink it gives `None`.
pub fn as_alpha(stack: &Stack, presence: &Presence) -> Option<Stack> {
    let mut layers: Vec<Layer> = Vec::new();
    let mut inked: Vec<Rect> = Vec::new();
    // Neighbours share one inverted mask.
    let mut erasers: Vec<Layer> = Vec::new();
    let mut erasures = 0;
    for layer in &stack.layers {
        let ink = placed_ink(layer);
        let covers = || inked.iter().any(|below| !below.intersect(ink).is_zero_area());
        if is_all(&layer.body, 0.0) {
            erasers.extend(covers().then(|| layer.clone()));
            continue;
        }
        erasures += usize::from(!erasers.is_empty());
        if erasures >= MOST_ERASURES || (!is_all(&layer.body, 1.0) && covers()) {
            return None;
        }
        layers = erased(layers, std::mem::take(&mut erasers), presence);
        let body = limits::with_stack(|| body_as_alpha(&layer.body, &layer.presence))?;
        layers.push(Layer {
            id: layer.id,
            position: layer.position.clone(),
            distortion: layer.distortion.clone(),
            opacity: layer.opacity.clone(),
            ..Layer::piece(layer.presence.clone(), body)
        });
        inked.push(ink);
    }
    Some(Stack::of(erased(layers, erasers, presence)))
}

fn erased(layers: Vec<Layer>, erasers: Vec<Layer>, presence: &Presence) -> Vec<Layer> {
    if erasers.is_empty() {
        return layers;
    }
    let mask = Some(Mask { content: Stack::of(erasers), kind: MaskKind::InvertedAlpha });
    let group = Group { content: Stack::of(layers), mask, ..Group::default() };
    vec![Layer::piece(presence.clone(), Body::Group(Box::new(group)))]
}

fn body_as_alpha(body: &Body, presence: &Presence) -> Option<Body> {
    let group = match body {
        Body::Image(bitmap, sampling) => return Some(Body::Image(brightness(bitmap), *sampling)),
        // The stroke lies over the fill.
        Body::Shape(shapes) if shapes.values().any(has_both_paints) && !is_all(body, 1.0) => {
            let part = |shapes: Series<Shape>| Layer::piece(presence.clone(), Body::Shape(shapes));
            let fill = part(shapes.map(|shape| Shape { stroke: None, ..shape.clone() }));
            let stroke = part(shapes.map(|shape| Shape { fill: None, ..shape.clone() }));
            Group {
                content: as_alpha(&Stack::of(vec![fill, stroke]), presence)?,
                ..Group::default()
            }
        }
        Body::Shape(shapes) => return Some(Body::Shape(shapes.map(shape_as_alpha))),
        Body::Group(group) => Group {
            content: as_alpha(&group.content, presence)?,
            clip: group.clip.clone(),
            mask: group.mask.clone(),
            ..Group::default()
        },
    };
    Some(Body::Group(Box::new(group)))
}

/// Stops blend premultiplied, so this is right between them too.
fn shape_as_alpha(shape: &Shape) -> Shape {
    recolored(shape, |color| Color::WHITE.with_alpha(color.alpha() * luminance(color)))
}

/// Whether all its ink has one luminance.
fn is_all(body: &Body, level: f32) -> bool {
    let fits =
        |color: Color| color.alpha() == 0.0 || (luminance(color) - level).abs() < 1.5 / 255.0;
    match body {
        Body::Image(..) => false,
        Body::Group(group) => {
            limits::with_stack(|| group.content.layers.iter().all(|it| is_all(&it.body, level)))
        }
        Body::Shape(shapes) => shapes
            .values()
            .flat_map(|shape| shape.fill.iter().chain(shape.stroke.as_ref().map(|it| &it.paint)))
            .all(|paint| match paint {
                Paint::Color(color) => fits(*color),
                Paint::Gradient(gradient) => gradient.stops.iter().all(|(_, color)| fits(*color)),
            }),
    }
}

fn luminance(Color([red, green, blue, _]): Color) -> f32 {
    (0.2125 * red + 0.7154 * green + 0.0721 * blue).min(1.0)
}

/// White, and as opaque as an image is bright.
fn brightness(bitmap: &Arc<Bitmap>) -> Arc<Bitmap> {
    let white = |&pixel: &[u8; 4]| {
        let share = luminance(Color::from_bytes(pixel));
        [255, 255, 255, (share * f32::from(pixel[3])).round() as u8]
    };
    let size = (bitmap.width, bitmap.height);
    derived::bitmap(bitmap, size, move |pixels| pixels.iter().flat_map(white).collect())
}
