//! From usvg's geometry and paints to ours.

use std::sync::Arc;

use kurbo::{Affine, BezPath, Cap, Join, Point, Rect};
use usvg::tiny_skia_path::PathSegment;

use crate::display::{self, BlendMode, Gradient, GradientForm, Paint, Sampling, Spread, Stroke};
use crate::motion::color::{Color, Space};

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
                focus_radius: it.fr().get().into(),
            },
            it,
        ),
    };
    let spread = match base.spread_method() {
        usvg::SpreadMethod::Pad => Spread::Pad,
        usvg::SpreadMethod::Reflect => Spread::Reflect,
        usvg::SpreadMethod::Repeat => Spread::Repeat,
    };
    let stops = base.stops().iter();
    let stops: Vec<_> = stops
        .map(|stop| (stop.offset().get(), color(stop.color(), stop.opacity().get())))
        .collect();
    let is_linear = base.color_interpolation() == usvg::ColorInterpolation::LinearRGB;
    let stops = with_steps(&stops, if is_linear { Space::LinearRgb } else { Space::Srgb });
    Some(Paint::Gradient(Arc::new(Gradient {
        form,
        stops,
        transform: transform * affine(base.transform()),
        spread,
    })))
}

/// SVG blends colour and opacity apart, and may do so in linear light. The display list blends
/// premultiplied sRGB, so it gets further stops where the two differ.
fn with_steps(stops: &[(f32, Color)], space: Space) -> Vec<(f32, Color)> {
    const SHORTEST_STEP: f32 = 1.0 / 128.0;
    let mut steps = Vec::from_iter(stops.first().copied());
    for &[(start, from), (end, to)] in stops.array_windows() {
        let exact = |share: f32| {
            let hue = from.with_alpha(1.0).mix(to.with_alpha(1.0), share.into(), space);
            hue.with_alpha(from.alpha() + (to.alpha() - from.alpha()) * share)
        };
        let is_straight = |a: f32, b: f32| {
            let [low, middle, high] = [a, (a + b) / 2.0, b].map(|share| {
                let Color([colors @ .., alpha]) = exact(share);
                colors.map(|channel| channel * alpha)
            });
            (0..3).all(|it| ((low[it] + high[it]) / 2.0 - middle[it]).abs() <= 1.0 / 255.0)
        };
        let mut done = 0.0;
        while start < end && !is_straight(done, 1.0) && 1.0 - done > SHORTEST_STEP {
            let lengths = std::iter::successors(Some((1.0 - done) / 2.0), |it| Some(it / 2.0));
            let mut lengths = lengths.take_while(|length| *length >= SHORTEST_STEP);
            done += lengths.find(|it| is_straight(done, done + it)).unwrap_or(SHORTEST_STEP);
            steps.push((start + (end - start) * done, exact(done)));
        }
        steps.push((end, to));
    }
    steps
}

pub fn sampling(rendering: usvg::ImageRendering) -> Sampling {
    use usvg::ImageRendering::*;
    match rendering {
        OptimizeSpeed | CrispEdges | Pixelated => Sampling::Nearest,
        Smooth => Sampling::Linear,
        OptimizeQuality | HighQuality => Sampling::Cubic,
    }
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
