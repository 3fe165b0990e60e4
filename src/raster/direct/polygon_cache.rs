//! Fills and strokes as polygons in their own coordinates, cached while they only move or turn.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use kurbo::{Affine, BezPath, PathEl, Point, Rect};
use rustc_hash::{FxHashMap, FxHasher};

use crate::display::{Geometry, Stroke};
use crate::geometry::outline::Outline;
use crate::geometry::stroking;
use crate::raster::polygon::{self, TOLERANCE};

/// In pixels. A larger shape is cut down to what is near the view, and so cannot be cached.
const LARGEST_CACHED: f64 = 20_000.0;

pub struct Polygon {
    /// Each contour ends with its first point again.
    points: Vec<Point>,
    contour_ends: Vec<usize>,
    /// How much of it is inked.
    pub share: f32,
}

impl Polygon {
    pub fn filled(path: impl IntoIterator<Item = PathEl>, tolerance: f64) -> Polygon {
        let mut polygon = Polygon::empty();
        kurbo::flatten(path, tolerance, |element| polygon.add(element));
        polygon.close();
        polygon
    }

    fn stroked(outline: &Outline, stroke: &Stroke, tolerance: f64) -> Polygon {
        let mut polygon = Polygon::empty();
        let add = |element| polygon.add(element);
        polygon.share = stroking::flatten(outline, &stroke.style, stroke.trim, tolerance, add);
        polygon.close();
        polygon
    }

    fn empty() -> Polygon {
        Polygon { points: Vec::new(), contour_ends: Vec::new(), share: 1.0 }
    }

    #[inline]
    fn add(&mut self, element: PathEl) {
        if matches!(element, PathEl::MoveTo(_)) {
            self.close();
        }
        let start = || self.points.get(self.contour_ends.last().copied().unwrap_or(0)).copied();
        self.points.extend(element.end_point().or_else(start));
    }

    fn close(&mut self) {
        if let Some(&first) = self.points.get(self.contour_ends.last().copied().unwrap_or(0)) {
            self.points.push(first);
            self.contour_ends.push(self.points.len());
        }
    }

    pub fn point_count(&self) -> usize {
        self.points.len()
    }

    pub fn contours(&self) -> impl Iterator<Item = &[Point]> {
        self.contour_ends
            .iter()
            .scan(0, |start, &end| Some(&self.points[std::mem::replace(start, end)..end]))
    }

    pub fn bounds(&self, transform: Affine) -> Rect {
        let lower = |a: f64, b: f64| if a < b { a } else { b };
        let grow = |[left, top, right, bottom]: [f64; 4], point: Point| {
            [
                lower(left, point.x),
                lower(top, point.y),
                lower(right, -point.x),
                lower(bottom, -point.y),
            ]
        };
        let [left, top, right, bottom] =
            self.points.iter().map(|point| transform * *point).fold([f64::MAX; 4], grow);
        if self.points.is_empty() { Rect::ZERO } else { Rect::new(left, top, -right, -bottom) }
    }
}

struct CacheEntry {
    geometry: Geometry,
    stroke: Option<(kurbo::Stroke, (f64, f64))>,
    tolerance: f64,
    polygon: Arc<Polygon>,
    is_used: bool,
}

#[derive(Default)]
pub struct PolygonCache(FxHashMap<u64, CacheEntry>);

impl PolygonCache {
    /// Also gives the transform that the polygon still needs.
    pub fn get(
        &mut self,
        geometry: &Geometry,
        stroke: Option<&Stroke>,
        transform: Affine,
        view: Rect,
    ) -> (Arc<Polygon>, Affine) {
        // In steps, so that the polygon depends on this frame alone and yet outlasts a slow zoom.
        let scale = ((transform.spectral_norm() * 0.999).log2() * 2.0).ceil() / 2.0;
        let tolerance = TOLERANCE / scale.exp2();
        let bounds = geometry.bounds();
        if (bounds.size().max_side() + stroke.map_or(0.0, Stroke::reach)) * scale.exp2()
            > LARGEST_CACHED
        {
            let outline = geometry.outline();
            let (path, share) = stroke.map_or_else(
                || (outline.path.clone(), 1.0),
                |stroke| stroking::expand(&outline, &stroke.style, stroke.trim, tolerance),
            );
            let mut lines = BezPath::new();
            polygon::flatten(&path, transform, view, &mut lines);
            let mut polygon = Polygon { share, ..Polygon::empty() };
            lines.iter().for_each(|line| polygon.add(line));
            polygon.close();
            return (Arc::new(polygon), Affine::IDENTITY);
        }
        let mut hasher = FxHasher::default();
        let pen = stroke.map_or([0.0; 4], |stroke| {
            [stroke.style.width, stroke.style.dash_offset, stroke.trim.0, stroke.trim.1]
        });
        (
            pen.map(f64::to_bits),
            [bounds.x0, bounds.y0, bounds.x1, bounds.y1, tolerance].map(f64::to_bits),
        )
            .hash(&mut hasher);
        let is_same = |entry: &CacheEntry| {
            let pen = entry.stroke.as_ref().map(|(style, trim)| (style, *trim));
            entry.tolerance == tolerance
                && pen == stroke.map(|stroke| (&stroke.style, stroke.trim))
                && entry.geometry == *geometry
        };
        // Shapes that differ inside one box take the next few keys, and after those share the last.
        let mut keys = (0..4).map(|probe| hasher.finish().wrapping_add(probe));
        let key = keys.find(|key| self.0.get(key).is_none_or(is_same)).unwrap_or(hasher.finish());
        if let Some(entry) = self.0.get_mut(&key).filter(|entry| is_same(entry)) {
            entry.is_used = true;
            return (entry.polygon.clone(), transform);
        }
        let outline = geometry.outline();
        let polygon = Arc::new(match stroke {
            Some(stroke) => Polygon::stroked(&outline, stroke, tolerance),
            None => Polygon::filled(&outline.path, tolerance),
        });
        let stroke = stroke.map(|stroke| (stroke.style.clone(), stroke.trim));
        self.0.insert(
            key,
            CacheEntry {
                geometry: geometry.clone(),
                stroke,
                tolerance,
                polygon: polygon.clone(),
                is_used: true,
            },
        );
        (polygon, transform)
    }

    pub fn evict_unused(&mut self) {
        self.0.retain(|_, entry| std::mem::take(&mut entry.is_used));
    }
}
