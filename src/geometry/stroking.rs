//! The area that a stroke covers.

use std::f64::consts::FRAC_PI_8;

use kurbo::{BezPath, Cap, PathEl, Point, Stroke, StrokeOpts};

use super::dashing;
use super::outline::Outline;
use super::ribbon::Ribbon;
use super::trim::{Trimmer, contours};

/// More dashes than this on one outline are too fine, or too far away, to be told apart.
const MOST_DASHES: f64 = 100_000.0;

/// The outline of the ink, to within `tolerance`, and the share of it that is inked: below 1 where
/// dashes are too fine to draw one by one. `trim` is in fractions of the length.
pub fn expand(
    outline: &Outline,
    style: &Stroke,
    trim: (f64, f64),
    tolerance: f64,
) -> (BezPath, f32) {
    let Centerline { path, style, tolerance, share } =
        Centerline::new(outline, style, trim, tolerance);
    (kurbo::stroke(&path, &style, &StrokeOpts::default(), tolerance), share)
}

/// [`expand`] as lines, which go to `add`. It is quicker than flattening what that gives.
pub fn flatten(
    outline: &Outline,
    style: &Stroke,
    trim: (f64, f64),
    tolerance: f64,
    mut add: impl FnMut(PathEl),
) -> f32 {
    let Centerline { path, style, tolerance, share } =
        Centerline::new(outline, style, trim, tolerance);
    let mut ribbon = Ribbon::new(&style, tolerance);
    for contour in contours(&path) {
        if ribbon.as_mut().and_then(|ribbon| ribbon.trace(contour, &mut add)).is_none() {
            let contour = contour.iter().copied();
            let ink = kurbo::stroke(contour, &style, &StrokeOpts::default(), tolerance);
            kurbo::flatten(ink, tolerance, &mut add);
        }
    }
    share
}

/// What is left to stroke after trimming and dashing, and how.
struct Centerline {
    path: BezPath,
    style: Stroke,
    tolerance: f64,
    share: f32,
}

impl Centerline {
    fn new(outline: &Outline, style: &Stroke, trim: (f64, f64), tolerance: f64) -> Centerline {
        let tolerance = tolerance.max((outline.bounds.size().max_side() + style.width) * 1e-8);
        let is_empty = trim.0 >= trim.1 || style.width <= 0.0;
        let path = if is_empty { BezPath::new() } else { without_specks(outline, style.width) };
        if is_empty || (trim == (0.0, 1.0) && style.dash_pattern.is_empty()) {
            return Centerline { path, style: style.clone(), tolerance, share: 1.0 };
        }
        let measured = Trimmer::new(&path);
        let mut style = style.clone();
        let mut share = 1.0;
        let period: f64 = style.dash_pattern.iter().sum();
        if period > 0.0
            && (period < 4.0 * tolerance
                || measured.length / period * style.dash_pattern.len() as f64 > MOST_DASHES)
        {
            share = (1.0 - bare_length(&style) / period) as f32;
            style.dash_pattern.clear();
        } else if period > 0.0 {
            // Dashes stay where they are as the start is trimmed, and one of no length still has caps.
            style.dash_offset = (style.dash_offset + trim.0 * measured.length).rem_euclid(period);
            style
                .dash_pattern
                .iter_mut()
                .step_by(2)
                .for_each(|dash| *dash = dash.max(period * 1e-6));
        }
        let part = (trim != (0.0, 1.0))
            .then(|| measured.between(trim.0 * measured.length, trim.1 * measured.length));
        let mut path = part.unwrap_or(path);
        let pattern = std::mem::take(&mut style.dash_pattern);
        if pattern.iter().sum::<f64>().is_normal() && style.dash_offset.is_finite() {
            path = dashing::dashes(&path, style.dash_offset, &pattern, tolerance / 20.0);
        }
        Centerline { path, style, tolerance, share }
    }
}

/// Rounding leaves handles and segments that are far too short to see. They point anywhere, and
/// would turn a cap or a join that way. What counts as short does not depend on the zoom.
fn without_specks(outline: &Outline, width: f64) -> BezPath {
    let unseen = width / 100.0;
    let shortest = unseen.min(outline.bounds.size().max_side() * 1e-5);
    let mut kept = Vec::with_capacity(outline.path.elements().len());
    for (contour, _) in outline.contours() {
        let Some(start) = contour[0].end_point() else { continue };
        let is_closed = contour.last() == Some(&PathEl::ClosePath);
        let first = kept.len();
        kept.push(contour[0]);
        let mut at = start;
        for &element in &contour[1..] {
            let Some(mut end) = element.end_point() else { continue };
            if is_closed && end.distance_squared(start) <= shortest * shortest {
                end = start;
            }
            let (a, b) = match element {
                PathEl::QuadTo(handle, _) => (handle, handle),
                PathEl::CurveTo(a, b, _) => (a, b),
                _ => (end, end),
            };
            let reach = [a, b, end]
                .map(|point| point.distance_squared(at))
                .into_iter()
                .fold(0.0, f64::max)
                .sqrt();
            if reach <= shortest {
                continue;
            }
            let near = unseen.min(reach / 1000.0);
            let settled = |handle: Point| {
                [at, end]
                    .into_iter()
                    .find(|it| it.distance_squared(handle) <= near * near)
                    .unwrap_or(handle)
            };
            kept.push(match element {
                PathEl::QuadTo(..) => PathEl::QuadTo(settled(a), end),
                PathEl::CurveTo(..) => PathEl::CurveTo(settled(a), settled(b), end),
                _ => PathEl::LineTo(end),
            });
            at = end;
        }
        if kept.len() == first + 1 {
            // One that is only a speck is a dot, and has its caps.
            kept.extend(&contour[1..]);
        } else if is_closed {
            kept.push(PathEl::ClosePath);
        }
    }
    BezPath::from_vec(kept)
}

/// How much of one period of dashes has no ink. Caps reach into each gap from both sides.
fn bare_length(style: &Stroke) -> f64 {
    let mean_reach = |cap: Cap| match cap {
        Cap::Butt => 0.0,
        Cap::Round => style.width * FRAC_PI_8,
        Cap::Square => style.width / 2.0,
    };
    let caps = mean_reach(style.start_cap) + mean_reach(style.end_cap);
    style.dash_pattern.iter().skip(1).step_by(2).map(|gap| (gap - caps).max(0.0)).sum()
}
