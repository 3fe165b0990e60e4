//! Strokes that take several shapes to draw: those with arrowheads, and those of uneven width.

use kurbo::{Affine, BezPath};

use crate::base::interpolation::unit;
use crate::display::{Content, Geometry, Group, Item, Mask, Paint, Shape, Stroke, ink_of};
use crate::geometry::outline::Outline;
use crate::geometry::trim::Trimmer;
use crate::motion::color::Color;

/// `heads` are filled with the stroke's paint.
#[inline]
pub fn content_of(shape: Shape, heads: Option<BezPath>) -> Content {
    let is_uneven = matches!(&shape.geometry, Geometry::Path(it) if !it.stroke_shares.is_empty());
    match &shape.stroke {
        Some(stroke) if is_uneven || heads.is_some() => in_pieces(&shape, stroke, heads),
        _ => Content::Shape(shape),
    }
}

fn in_pieces(shape: &Shape, stroke: &Stroke, heads: Option<BezPath>) -> Content {
    let pieces = |paint: Paint| {
        let heads = heads.map(|heads| Shape::filled(Geometry::of(heads), paint.clone()));
        let lines = lines(&shape.geometry, Stroke { paint, ..stroke.clone() });
        lines.into_iter().chain(heads).map(piece).collect::<Vec<_>>()
    };
    let fill = shape.fill.is_some().then(|| piece(Shape { stroke: None, ..shape.clone() }));
    // Pieces overlap, so a see-through paint must be laid on all of them at once.
    let ink = match &stroke.paint {
        &Paint::Color(Color([red, green, blue, opacity])) => {
            let solid = pieces(Paint::Color(Color([red, green, blue, 1.0])));
            Item { opacity, ..Item::piece(Content::group(solid)) }
        }
        Paint::Gradient(gradient) if gradient.stops.iter().any(|(_, it)| it.alpha() < 1.0) => {
            let solid = pieces(Paint::Color(Color::WHITE));
            let area = ink_of(&solid, Affine::IDENTITY).unwrap_or_default().inflate(1.0, 1.0);
            Item::piece(Content::Group(Box::new(Group {
                items: vec![piece(Shape::filled(Geometry::Rect(area, 0.0), stroke.paint.clone()))],
                mask: Some(Mask { items: solid, by_luminance: false }),
                ..Group::default()
            })))
        }
        Paint::Gradient(_) => Item::piece(Content::group(pieces(stroke.paint.clone()))),
    };
    Content::group(fill.into_iter().chain([ink]).collect())
}

/// One shape for each run of contours that are equally thick, with its own part of the trim.
fn lines(geometry: &Geometry, stroke: Stroke) -> Vec<Shape> {
    let line = |geometry, stroke| Shape { stroke: Some(Box::new(stroke)), ..Shape::bare(geometry) };
    let outline = match geometry {
        Geometry::Path(outline) if !outline.stroke_shares.is_empty() => outline,
        _ => return vec![line(geometry.clone(), stroke)],
    };
    let runs = runs(outline);
    let whole: f64 = runs.iter().map(|(_, length, _)| length).sum();
    let mut passed = 0.0;
    let mut lines = Vec::new();
    for (path, length, share) in runs {
        let own = |fraction: f64| match fraction {
            0.0 | 1.0 => fraction,
            _ => unit((fraction * whole - passed) / length.max(f64::MIN_POSITIVE)),
        };
        let mut stroke =
            Stroke { trim: (own(stroke.trim.0), own(stroke.trim.1)), ..stroke.clone() };
        stroke.style.width *= share;
        lines.push(line(Geometry::of(path), stroke));
        passed += length;
    }
    lines
}

/// Each with its length, and its share of the stroke's width.
fn runs(outline: &Outline) -> Vec<(BezPath, f64, f64)> {
    let contours: Vec<_> = outline.contours().collect();
    let runs = contours.chunk_by(|a, b| a.1 == b.1).map(|run| {
        let path: BezPath = run.iter().flat_map(|(contour, _)| contour.iter().copied()).collect();
        let length = Trimmer::new(&path).length;
        (path, length, run[0].1)
    });
    runs.collect()
}

fn piece(shape: Shape) -> Item {
    Item::piece(Content::Shape(shape))
}
