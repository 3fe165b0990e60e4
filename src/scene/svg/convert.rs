//! From usvg's geometry and paints to ours.

use std::sync::Arc;

use kurbo::{Affine, BezPath, Cap, Join, Point, Rect};
use usvg::tiny_skia_path::PathSegment;

use crate::display::{self, BlendMode, Gradient, GradientForm, Paint, Spread, Stroke};
use crate::motion::color::Color;

pub fn affine(it: usvg::Transform) -> Affine {
    Affine::new([it.sx, it.ky, it.kx, it.sy, it.tx, it.ty].map(f64::from))
}

pub fn rect(it: usvg::NonZeroRect) -> Rect {
    Rect::new(it.left().into(), it.top().into(), it.right().into(), it.bottom().into())
}

pub fn outline(data: &usvg::tiny_skia_path::Path) -> BezPath {
    let point = |it: usvg::tiny_skia_path::Point| Point::new(it.x.into(), it.y.into());
    let element = |segment| match segment {
        PathSegment::MoveTo(to) => kurbo::PathEl::MoveTo(point(to)),
        PathSegment::LineTo(to) => kurbo::PathEl::LineTo(point(to)),
        PathSegment::QuadTo(handle, to) => kurbo::PathEl::QuadTo(point(handle), point(to)),
        PathSegment::CubicTo(first, second, to) => {
            kurbo::PathEl::CurveTo(point(first), point(second), point(to))
        }
        PathSegment::Close => kurbo::PathEl::ClosePath,
    };
    data.segments().map(element).collect()
}

pub fn paint(paint: &usvg::Paint, opacity: f32, transform: Affine) -> Option<Paint> {
    let color = |it: usvg::Color, alpha: f32| {
        Color::from_bytes([it.red, it.green, it.blue, 255]).with_alpha(alpha * opacity)
    };
    let point = |x: f32, y: f32| Point::new(x.into(), y.into());
    let (form, base): (_, &usvg::BaseGradient) = match paint {
        usvg::Paint::Color(it) => return Some(Paint::Color(color(*it, 1.0))),
        usvg::Paint::Pattern(_) => return None,
        usvg::Paint::LinearGradient(it) => (
            GradientForm::Linear { start: point(it.x1(), it.y1()), end: point(it.x2(), it.y2()) },
            it,
        ),
        usvg::Paint::RadialGradient(it) => (
            GradientForm::Radial {
                center: point(it.cx(), it.cy()),
                radius: it.r().get().into(),
                focus: point(it.fx(), it.fy()),
            },
            it,
        ),
    };
    let spread = match base.spread_method() {
        usvg::SpreadMethod::Pad => Spread::Pad,
        usvg::SpreadMethod::Reflect => Spread::Reflect,
        usvg::SpreadMethod::Repeat => Spread::Repeat,
    };
    let stops = base
        .stops()
        .iter()
        .map(|stop| (stop.offset().get(), color(stop.color(), stop.opacity().get())))
        .collect();
    Some(Paint::Gradient(Arc::new(Gradient {
        form,
        stops,
        transform: transform * affine(base.transform()),
        spread,
    })))
}

pub fn pen(stroke: &usvg::Stroke, paint: Paint, transform: Affine) -> Stroke {
    let scaled = |length: f32| f64::from(length) * display::magnification(transform);
    let cap = match stroke.linecap() {
        usvg::LineCap::Butt => Cap::Butt,
        usvg::LineCap::Round => Cap::Round,
        usvg::LineCap::Square => Cap::Square,
    };
    let join = match stroke.linejoin() {
        usvg::LineJoin::Round => Join::Round,
        usvg::LineJoin::Bevel => Join::Bevel,
        _ => Join::Miter,
    };
    let dashes = stroke.dasharray().unwrap_or_default().iter().map(|length| scaled(*length));
    let style = kurbo::Stroke::new(scaled(stroke.width().get())).with_caps(cap).with_join(join);
    Stroke {
        style: style
            .with_miter_limit(stroke.miterlimit().get().into())
            .with_dashes(scaled(stroke.dashoffset()), dashes),
        ..Stroke::new(paint)
    }
}

pub fn blend(mode: usvg::BlendMode) -> Option<BlendMode> {
    Some(match mode {
        usvg::BlendMode::Normal => return None,
        usvg::BlendMode::PlusLighter => BlendMode::Add,
        usvg::BlendMode::Multiply => BlendMode::Multiply,
        usvg::BlendMode::Screen => BlendMode::Screen,
        usvg::BlendMode::Overlay => BlendMode::Overlay,
        usvg::BlendMode::Darken => BlendMode::Darken,
        usvg::BlendMode::Lighten => BlendMode::Lighten,
        usvg::BlendMode::ColorDodge => BlendMode::ColorDodge,
        usvg::BlendMode::ColorBurn => BlendMode::ColorBurn,
        usvg::BlendMode::HardLight => BlendMode::HardLight,
        usvg::BlendMode::SoftLight => BlendMode::SoftLight,
        usvg::BlendMode::Difference => BlendMode::Difference,
        usvg::BlendMode::Exclusion => BlendMode::Exclusion,
        usvg::BlendMode::Hue => BlendMode::Hue,
        usvg::BlendMode::Saturation => BlendMode::Saturation,
        usvg::BlendMode::Color => BlendMode::Color,
        usvg::BlendMode::Luminosity => BlendMode::Luminosity,
    })
}
