//! Colours, gradients, bitmaps and blend modes, as vello wants them.

use std::sync::Arc;

use kurbo::Affine;
use vello_cpu::peniko::color::{AlphaColor, Srgb};
use vello_cpu::peniko::{self, Compose, Extend, ImageQuality, ImageSampler, Mix};
use vello_cpu::{Image, ImageSource, PaintType, Pixmap};

use super::Canvas;
use crate::display::{BlendMode, GradientForm, Paint, Spread};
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
        GradientForm::Radial { center, radius, focus, focus_radius } => {
            peniko::Gradient::new_two_point_radial(
                focus,
                focus_radius as f32,
                center,
                radius as f32,
            )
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

pub fn image_brush(pixmap: Arc<Pixmap>, quality: ImageQuality, extend: Extend) -> PaintType {
    let sampler = ImageSampler::new().with_quality(quality).with_extend(extend);
    Image { image: ImageSource::Pixmap(pixmap), sampler }.into()
}

pub fn pixmap(canvas: &Canvas) -> Arc<Pixmap> {
    let mut pixmap = Pixmap::new(canvas.width as u16, canvas.height as u16);
    pixmap.data_as_u8_slice_mut().copy_from_slice(canvas.bytes());
    pixmap.recompute_may_have_transparency();
    Arc::new(pixmap)
}

/// `value` times `factor`, where 255 stands for 1.
#[inline]
pub fn scaled(value: u8, factor: u8) -> u8 {
    ((u32::from(value) * u32::from(factor) + 127) / 255) as u8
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
