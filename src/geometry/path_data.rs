//! SVG path data. Unlike kurbo's reader, this keeps an arc exact and counts it as one piece.

use kurbo::{Affine, Arc, PathEl, Point, Rect, SvgArc, Vec2};
use svgtypes::{PathParser, PathSegment};

use super::outline::{Outline, Pen};

/// Much further out, squares and cubes overflow, and measuring or cutting a curve finds no end.
const REACH: Rect = Rect::new(-1e50, -1e50, 1e50, 1e50);

/// The error says what is wrong, as the end of a sentence.
pub fn parse(data: &str) -> Result<Outline, String> {
    if !data.trim_start().starts_with(['M', 'm']) && !data.trim().is_empty() {
        return Err("it must start with `M`, as in \"M 0 0 L 100 50\"".into());
    }
    let mut pen = Pen::default();
    let mut last = PathEl::ClosePath;
    for (index, segment) in PathParser::from(data).enumerate() {
        let segment = segment.map_err(|error| format!("in command {}, {error}", index + 1))?;
        let at = pen.at;
        let origin = if segment.is_abs() { Point::ZERO } else { at };
        let point = |x, y| origin + Vec2::new(x, y);
        let mirrored = |handle: Point| at + (at - handle);
        last = match segment {
            PathSegment::MoveTo { x, y, .. } => PathEl::MoveTo(point(x, y)),
            PathSegment::LineTo { x, y, .. } => PathEl::LineTo(point(x, y)),
            PathSegment::HorizontalLineTo { x, .. } => PathEl::LineTo((origin.x + x, at.y).into()),
            PathSegment::VerticalLineTo { y, .. } => PathEl::LineTo((at.x, origin.y + y).into()),
            PathSegment::CurveTo { x1, y1, x2, y2, x, y, .. } => {
                PathEl::CurveTo(point(x1, y1), point(x2, y2), point(x, y))
            }
            PathSegment::SmoothCurveTo { x2, y2, x, y, .. } => {
                let first = if let PathEl::CurveTo(_, b, _) = last { mirrored(b) } else { at };
                PathEl::CurveTo(first, point(x2, y2), point(x, y))
            }
            PathSegment::Quadratic { x1, y1, x, y, .. } => {
                PathEl::QuadTo(point(x1, y1), point(x, y))
            }
            PathSegment::SmoothQuadratic { x, y, .. } => {
                let handle = if let PathEl::QuadTo(a, _) = last { mirrored(a) } else { at };
                PathEl::QuadTo(handle, point(x, y))
            }
            PathSegment::EllipticalArc {
                rx, ry, x_axis_rotation, large_arc, sweep, x, y, ..
            } => {
                let to = point(x, y);
                let radii = Vec2::new(rx, ry);
                let x_rotation = x_axis_rotation.to_radians();
                add_arc(&mut pen, &SvgArc { from: at, to, radii, x_rotation, large_arc, sweep });
                last = PathEl::ClosePath;
                continue;
            }
            PathSegment::ClosePath { .. } => PathEl::ClosePath,
        };
        match last {
            PathEl::MoveTo(point) => pen.move_to(point),
            PathEl::ClosePath => pen.close(),
            segment => pen.add(segment),
        }
    }
    let outline = pen.finish();
    let fits = outline.path.is_finite() && REACH.contains_rect(outline.path.control_box());
    if fits { Ok(outline) } else { Err("a number is too large".into()) }
}

fn add_arc(pen: &mut Pen, svg: &SvgArc) {
    let Some(arc) = Arc::from_svg_arc(svg).filter(|arc| arc.sweep_angle.is_finite()) else {
        return pen.add(PathEl::LineTo(svg.to));
    };
    let place = Affine::translate(arc.center.to_vec2())
        * Affine::rotate(arc.x_rotation)
        * Affine::scale_non_uniform(arc.radii.x, arc.radii.y);
    pen.arc(place, arc.start_angle, arc.sweep_angle);
    pen.land_on(svg.to);
}
