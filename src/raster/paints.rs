//! Colours, gradients, bitmaps and blend modes, as vello wants them.

use std::sync::{Arc, OnceLock};

use kurbo::Affine;
use vello_cpu::peniko::color::{AlphaColor, Srgb};
use vello_cpu::peniko::{self, Compose, Extend, ImageQuality, ImageSampler, Mix};
use vello_cpu::{Image, ImageSource, PaintType, Pixmap};

use super::Canvas;
use crate::display::{Bitmap, BlendMode, GradientForm, Paint, Spread};
use crate::motion::color::Color;

/// Also gives the way from the paint's coordinates to the shape's.
pub fn brush(paint: &Paint, opacity: f32) -> (PaintType, Affine) {
    let faded = |Color(channels): Color| AlphaColor::<Srgb>::new(channels).multiply_alpha(opacity);
    let gradient = match paint {
        Paint::Color(color) => return (faded(*color).into(), Affine::IDENTITY),
        Paint::Gradient(gradient) => gradient,
    };
    let brush = match gradient.form {
        GradientForm::Linear { start, end } => peniko::Gradient::new_linear(start, end),
        GradientForm::Radial { center, radius, focus } => {
            peniko::Gradient::new_two_point_radial(focus, 0.0, center, radius as f32)
        }
    };
    let extend = match gradient.spread {
        Spread::Pad => Extend::Pad,
        Spread::Repeat => Extend::Repeat,
        Spread::Reflect => Extend::Reflect,
    };
    let stops: Vec<_> =
        gradient.stops.iter().map(|&(offset, color)| (offset, faded(color))).collect();
    (brush.with_extend(extend).with_stops(&stops[..]).into(), gradient.transform)
}

pub fn image_brush(pixmap: Arc<Pixmap>, quality: ImageQuality) -> PaintType {
    Image { image: ImageSource::Pixmap(pixmap), sampler: ImageSampler::new().with_quality(quality) }
        .into()
}

pub fn pixmap(canvas: &Canvas) -> Arc<Pixmap> {
    let mut pixmap = Pixmap::new(canvas.width as u16, canvas.height as u16);
    pixmap.data_as_u8_slice_mut().copy_from_slice(canvas.bytes());
    pixmap.recompute_may_have_transparency();
    Arc::new(pixmap)
}

/// A bitmap, and each half of the size before it, made when first needed.
#[derive(Default)]
struct Pyramid([OnceLock<Arc<Pixmap>>; 15]);

/// The smallest version of `bitmap` that still has a pixel for each one that it covers.
pub fn reduced(bitmap: &Bitmap, scale: f64) -> Option<Arc<Pixmap>> {
    let pyramid: &Pyramid =
        bitmap.prepared.get_or_init(|| Box::new(Pyramid::default())).downcast_ref()?;
    let halvings = ((-scale.log2() + 1e-6) as usize).min(pyramid.0.len() - 1);
    let full = pyramid.0[0].get_or_init(|| {
        let premultiplied = |&[red, green, blue, alpha]: &[u8; 4]| {
            [red, green, blue, 255].map(|channel| scaled(channel, alpha))
        };
        let pixels = bitmap.pixels.as_chunks().0.iter().map(premultiplied).collect();
        pixmap(&Canvas::of(bitmap.width as usize, bitmap.height as usize, pixels))
    });
    Some(
        pyramid.0[1..=halvings]
            .iter()
            .fold(full, |larger, level| level.get_or_init(|| pixmap(&halved(larger))))
            .clone(),
    )
}

/// `value` times `factor`, where 255 stands for 1.
#[inline]
pub fn scaled(value: u8, factor: u8) -> u8 {
    ((u32::from(value) * u32::from(factor) + 127) / 255) as u8
}

fn halved(larger: &Pixmap) -> Canvas {
    let width = usize::from(larger.width());
    let height = usize::from(larger.height());
    let source = larger.data_as_u8_slice().as_chunks::<4>().0;
    let mut half = Canvas::new(width.div_ceil(2), height.div_ceil(2));
    for (index, pixel) in half.pixels.iter_mut().enumerate() {
        let x = index % half.width * 2;
        let y = index / half.width * 2;
        let four = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(right, down)| {
            source[(y + down).min(height - 1) * width + (x + right).min(width - 1)]
        });
        *pixel = std::array::from_fn(|channel| {
            ((four.iter().map(|one| u16::from(one[channel])).sum::<u16>() + 2) / 4) as u8
        });
    }
    half
}

pub fn blend_mode(mode: BlendMode) -> peniko::BlendMode {
    let mix = match mode {
        BlendMode::Add => return peniko::BlendMode::new(Mix::Normal, Compose::Plus),
        BlendMode::Multiply => Mix::Multiply,
        BlendMode::Screen => Mix::Screen,
        BlendMode::Overlay => Mix::Overlay,
        BlendMode::Darken => Mix::Darken,
        BlendMode::Lighten => Mix::Lighten,
        BlendMode::ColorDodge => Mix::ColorDodge,
        BlendMode::ColorBurn => Mix::ColorBurn,
        BlendMode::HardLight => Mix::HardLight,
        BlendMode::SoftLight => Mix::SoftLight,
        BlendMode::Difference => Mix::Difference,
        BlendMode::Exclusion => Mix::Exclusion,
        BlendMode::Hue => Mix::Hue,
        BlendMode::Saturation => Mix::Saturation,
        BlendMode::Color => Mix::Color,
        BlendMode::Luminosity => Mix::Luminosity,
    };
    peniko::BlendMode::new(mix, Compose::SrcOver)
}
