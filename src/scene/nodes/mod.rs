//! One file for each class, or family of classes. A class that is not listed here does not compile.
#![cfg_attr(not(target_family = "wasm"), deny(dead_code))]

mod arc;
pub(super) mod clip;
mod effects;
pub(super) mod ellipse;
pub(super) mod gradients;
pub mod group;
mod image;
mod inset;
pub(super) mod layouts;
mod lines;
pub mod media;
pub mod path;
mod pixels;
pub mod recording;
pub(super) mod rect;
mod slider;
mod splines;
pub mod stage;
mod star;
pub mod svg;
pub mod text;
pub(super) mod warp;

use crate::catalog::Class;

/// In the order of the reference.
pub static CLASSES: &[Class] = &[
    Class(&stage::STAGE),
    Class(&stage::CAMERA),
    Class(&group::GROUP),
    Class(&layouts::ROW),
    Class(&layouts::COLUMN),
    Class(&layouts::GRID),
    Class(&rect::RECT),
    Class(&ellipse::CIRCLE),
    Class(&ellipse::ELLIPSE),
    Class(&arc::ARC),
    Class(&star::STAR),
    Class(&star::REGULAR_POLYGON),
    Class(&lines::LINE),
    Class(&lines::POLYGON),
    Class(&lines::POLYLINE),
    Class(&path::PATH),
    Class(&splines::BEZIER),
    Class(&splines::CUBIC_SPLINE),
    Class(&splines::CATMULL_ROM),
    Class(&splines::B_SPLINE),
    Class(&splines::NURBS),
    Class(&recording::RECORDING),
    Class(&text::TEXT),
    Class(&text::SPAN),
    Class(&text::MATH),
    Class(&text::CODE),
    Class(&text::PIECE),
    Class(&text::GLYPH),
    Class(&image::IMAGE),
    Class(&pixels::PIXELS),
    Class(&inset::INSET),
    Class(&media::VIDEO),
    Class(&media::SOUND),
    Class(&svg::SVG),
    Class(&svg::PART),
    Class(&slider::SLIDER),
    Class(&clip::CLIP),
    Class(&gradients::LINEAR_GRADIENT),
    Class(&gradients::RADIAL_GRADIENT),
    Class(&effects::BLUR),
    Class(&effects::DROP_SHADOW),
    Class(&effects::GLOW),
    Class(&effects::COLOR_ADJUST),
    Class(&warp::WARP),
];
