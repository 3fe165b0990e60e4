//! What must stay the same for keys to lead from one shape to another, and the pieces of shapes.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::sync::Arc;

use kurbo::{Affine, BezPath, PathEl, Point, Vec2};
use rustc_hash::FxHasher;

use super::series::Series;
use crate::base::interpolation::unit;
use crate::display::{Content, Geometry, Gradient, Group, Item, Mask, Paint, Pose, Shape, Stroke};
use crate::geometry::trim::{Trimmer, contours};
use crate::motion::color::Color;

/// Equal for two shapes if they differ only in numbers.
pub fn form_of(shape: &Shape) -> u64 {
    let mut hasher = FxHasher::default();
    (segments_of(&shape.geometry), shape.even_odd).hash(&mut hasher);
    let paint = |paint: Option<&Paint>| match paint {
        Some(Paint::Gradient(gradient)) => Some((
            discriminant(&gradient.form),
            discriminant(&gradient.spread),
            gradient.stops.len(),
        )),
        _ => None,
    };
    paint(shape.fill.as_ref()).hash(&mut hasher);
    if let Some(stroke) = &shape.stroke {
        let style = &stroke.style;
        (paint(Some(&stroke.paint)), discriminant(&style.start_cap), discriminant(&style.join))
            .hash(&mut hasher);
        style.dash_pattern.len().hash(&mut hasher);
    }
    hasher.finish()
}

/// Equal for two geometries with the same kinds of segment.
pub fn segments_of(geometry: &Geometry) -> u64 {
    let mut hasher = FxHasher::default();
    discriminant(geometry).hash(&mut hasher);
    if let Geometry::Path(outline) = geometry {
        outline.path.iter().for_each(|element| discriminant(&element).hash(&mut hasher));
    }
    hasher.finish()
}

/// The x and y of every point.
pub fn coordinates(geometry: &Geometry) -> Vec<f64> {
    let mut numbers = Vec::new();
    for element in &geometry.outline().path {
        let points: &[Point] = match element {
            PathEl::MoveTo(end) | PathEl::LineTo(end) => &[end],
            PathEl::QuadTo(handle, end) => &[handle, end],
            PathEl::CurveTo(first, second, end) => &[first, second, end],
            PathEl::ClosePath => &[],
        };
        numbers.extend(points.iter().flat_map(|point| [point.x, point.y]));
    }
    numbers
}

/// Handles count too. A box or an ellipse has none.
pub fn point_count(geometry: &Geometry) -> usize {
    let Geometry::Path(outline) = geometry else { return 0 };
    let points = |element| match element {
        PathEl::MoveTo(_) | PathEl::LineTo(_) => 1,
        PathEl::QuadTo(..) => 2,
        PathEl::CurveTo(..) => 3,
        PathEl::ClosePath => 0,
    };
    outline.path.iter().map(points).sum()
}

/// The same kinds of segment through other points.
pub fn with_coordinates(like: &BezPath, numbers: &[f64]) -> BezPath {
    let mut points = numbers.as_chunks().0.iter().map(|&[x, y]| Point::new(x, y));
    let mut next = || points.next().unwrap_or_default();
    like.iter()
        .map(|element| match element {
            PathEl::MoveTo(_) => PathEl::MoveTo(next()),
            PathEl::LineTo(_) => PathEl::LineTo(next()),
            PathEl::QuadTo(..) => PathEl::QuadTo(next(), next()),
            PathEl::CurveTo(..) => PathEl::CurveTo(next(), next(), next()),
            PathEl::ClosePath => PathEl::ClosePath,
        })
        .collect()
}

pub fn length(geometry: &Geometry) -> f64 {
    Trimmer::new(&geometry.outline().path).length
}

pub fn longest(geometries: &Series<Geometry>) -> f64 {
    geometries.most(length)
}

pub fn is_trimmed(shape: &Shape) -> bool {
    shape.stroke.as_ref().is_some_and(|stroke| stroke.trim != (0.0, 1.0))
}

pub fn is_dashed(shape: &Shape) -> bool {
    shape.stroke.as_ref().is_some_and(|stroke| !stroke.style.dash_pattern.is_empty())
}

pub fn is_text(shape: &Shape) -> bool {
    matches!(&shape.geometry, Geometry::Path(outline) if !outline.letters.is_empty() || outline.path.is_empty())
}

/// Each letter about its own first point, so that one that comes back, or moves, needs no new outline.
pub fn letters(shape: &Shape) -> Vec<Item> {
    let outline = shape.geometry.outline();
    let mut items = Vec::new();
    let mut rest = outline.path.elements();
    let first_point = |elements: &[PathEl]| Some(elements.first()?.end_point()?.to_vec2());
    // The same letter elsewhere must give the very same numbers.
    let snapped = |number: f64| (number * 65536.0).round() / 65536.0;
    let start = first_point(rest).unwrap_or_default();
    for (place, letter) in (0u64..).zip(&outline.letters) {
        let (elements, later) = rest.split_at(letter.form.path.elements().len());
        rest = later;
        let Some(origin) = first_point(elements) else { continue };
        let path = Affine::translate(-origin) * BezPath::from_vec(elements.into());
        let numbers: Vec<f64> =
            coordinates(&Geometry::of(path.clone())).into_iter().map(snapped).collect();
        let letter = Shape {
            geometry: Geometry::of(with_coordinates(&path, &numbers)),
            ..repainted(shape, Affine::translate(-origin))
        };
        let position = Vec2::new(snapped(origin.x - start.x), snapped(origin.y - start.y));
        let id = form_of(&letter).wrapping_add(place);
        items.push(Item { id, ..Item::posed(Pose::at(position), Content::Shape(letter)) });
    }
    vec![Item::posed(Pose::at(start), Content::group(items))]
}

/// With its gradients moved by `transform`.
fn repainted(shape: &Shape, transform: Affine) -> Shape {
    let mut shape = shape.clone();
    for paint in shape.fill.iter_mut().chain(shape.stroke.as_mut().map(|stroke| &mut stroke.paint))
    {
        if let Paint::Gradient(gradient) = paint {
            *paint = Paint::Gradient(Arc::new(Gradient {
                transform: transform * gradient.transform,
                ..Gradient::clone(gradient)
            }));
        }
    }
    shape
}

fn piece(shape: Shape) -> Item {
    Item::piece(Content::Shape(shape))
}

fn fill_alone(shape: &Shape) -> Item {
    piece(Shape { stroke: None, ..shape.clone() })
}

fn stroked(geometry: Geometry, stroke: Stroke) -> Item {
    piece(Shape { stroke: Some(Box::new(stroke)), ..Shape::bare(geometry) })
}

/// The fill in its gradient's own coordinates, where that is round, and then the stroke.
pub fn with_round_fill(shape: &Shape) -> Vec<Item> {
    let Some(Paint::Gradient(gradient)) = &shape.fill else { return vec![piece(shape.clone())] };
    let back = gradient.transform.inverse();
    let geometry = Geometry::of(back * &shape.geometry.outline().path);
    let fill = Shape { geometry, stroke: None, ..repainted(shape, back) };
    vec![
        Item::posed(gradient.transform.into(), Content::Shape(fill)),
        piece(Shape { fill: None, ..shape.clone() }),
    ]
}

/// The fill, and then each contour with its own part of the trim.
pub fn contour_by_contour(shape: &Shape) -> Vec<Item> {
    let Some(stroke) = &shape.stroke else { return vec![piece(shape.clone())] };
    let outline = shape.geometry.outline();
    let measured = |contour: &[PathEl]| {
        let path = BezPath::from_vec(contour.into());
        (Trimmer::new(&path).length, path)
    };
    let contours: Vec<(f64, BezPath)> = contours(&outline.path).map(measured).collect();
    let whole = contours.iter().map(|(length, _)| length).sum::<f64>();
    let mut passed = 0.0;
    let mut items = vec![fill_alone(shape)];
    for (length, path) in contours {
        let own = |fraction: f64| {
            if fraction >= 1.0 { 1.0 } else { unit((fraction * whole - passed) / length) }
        };
        let trim = (own(stroke.trim.0), own(stroke.trim.1));
        items.push(stroked(Geometry::of(path), Stroke { trim, ..Stroke::clone(stroke) }));
        passed += length;
    }
    items
}

/// The fill, and then a stroke along only what the trim leaves. Dashes need a single contour.
pub fn cut_to_trim(shape: &Shape) -> Vec<Item> {
    let Some(stroke) = &shape.stroke else { return vec![piece(shape.clone())] };
    let trimmer = Trimmer::new(&shape.geometry.outline().path);
    let (from, to) = (stroke.trim.0 * trimmer.length, stroke.trim.1 * trimmer.length);
    let mut rest = Stroke { trim: (0.0, 1.0), ..Stroke::clone(stroke) };
    rest.style.dash_offset += from;
    vec![fill_alone(shape), stroked(Geometry::of(trimmer.between(from, to)), rest)]
}

/// The fill, and then a box of the stroke's paint, seen through the stroke.
pub fn paint_through_stroke(shape: &Shape) -> Vec<Item> {
    let Some(stroke) = &shape.stroke else { return vec![piece(shape.clone())] };
    let reach = stroke.reach() + 1.0;
    let area = Geometry::Rect(shape.geometry.bounds().inflate(reach, reach), 0.0);
    let white = Stroke { paint: Paint::Color(Color::WHITE), ..Stroke::clone(stroke) };
    let group = Group {
        items: vec![piece(Shape::filled(area, stroke.paint.clone()))],
        mask: Some(Mask {
            items: vec![stroked(shape.geometry.clone(), white)],
            by_luminance: false,
        }),
        ..Group::default()
    };
    vec![fill_alone(shape), Item::piece(Content::Group(Box::new(group)))]
}

/// The fill, and then the whole dashed stroke, seen through a trimmed solid one.
pub fn dashes_through_trim(shape: &Shape) -> Vec<Item> {
    let Some(stroke) = &shape.stroke else { return vec![piece(shape.clone())] };
    let style = kurbo::Stroke { width: stroke.style.width + 1.0, ..stroke.style.clone() };
    let solid = Stroke {
        paint: Paint::Color(Color::WHITE),
        style: style.with_dashes(0.0, [0.0; 0]),
        trim: stroke.trim,
    };
    let group = Group {
        items: vec![stroked(
            shape.geometry.clone(),
            Stroke { trim: (0.0, 1.0), ..Stroke::clone(stroke) },
        )],
        mask: Some(Mask {
            items: vec![stroked(shape.geometry.clone(), solid)],
            by_luminance: false,
        }),
        ..Group::default()
    };
    vec![fill_alone(shape), Item::piece(Content::Group(Box::new(group)))]
}

pub fn has_both_paints(shape: &Shape) -> bool {
    shape.fill.is_some() && shape.stroke.is_some()
}

pub fn recolored(shape: &Shape, change: impl Fn(Color) -> Color) -> Shape {
    let mut shape = shape.clone();
    for paint in shape.fill.iter_mut().chain(shape.stroke.as_mut().map(|it| &mut it.paint)) {
        match paint {
            Paint::Color(color) => *color = change(*color),
            Paint::Gradient(gradient) => {
                let stops = &mut Arc::make_mut(gradient).stops;
                *stops = stops.iter().map(|&(at, color)| (at, change(color))).collect();
            }
        }
    }
    shape
}
