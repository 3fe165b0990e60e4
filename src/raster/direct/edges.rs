//! The edges of polygons on the canvas, cut to their extents and sorted into strips of rows.

use std::ops::Range;

use kurbo::{Affine, Point, Rect};

use super::blend::{at_least, at_most, whole_part};
use super::polygon_cache::Polygon;
use super::{CHUNK, Extent, overlap};

/// The rows of a strip. Strips start at multiples of it.
pub const STRIP: usize = CHUNK;

#[inline(always)]
pub fn strips_touched(rows: &Range<usize>) -> Range<usize> {
    rows.start / STRIP..rows.end.div_ceil(STRIP)
}

/// Each strip that some rows touch, with those of them that it has.
#[inline(always)]
pub fn strips_of(rows: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
    let own = |strip: usize| strip * STRIP..(strip + 1) * STRIP;
    strips_touched(&rows).map(move |strip| (strip, overlap(&rows, &own(strip))))
}

/// Places are from the top of its strip, and from the left of its extent.
#[derive(Clone, Copy)]
pub struct Edge {
    pub top: f32,
    pub x_at_top: f32,
    pub x_at_bottom: f32,
    /// Below 0 if it goes up.
    pub height: f32,
}

/// About how many a polygon comes to, of which the part `seen` is in view.
pub fn estimate(polygon: &Polygon, transform: Affine, seen: Rect) -> usize {
    /// A polygon that cannot have more is taken to go down once, and up again.
    const WORTH_COUNTING: usize = 1 << 20;
    let strips = seen.height() as usize / STRIP + 1;
    if polygon.point_count().saturating_mul(strips) < WORTH_COUNTING {
        return 2 * strips;
    }
    let y = |point: Point| (transform * point).y.max(seen.y0).min(seen.y1);
    let lines = polygon.contours().flat_map(|contour| contour.array_windows());
    let rows: f64 = lines.map(|&[from, to]| (y(to) - y(from)).abs()).sum();
    rows as usize / STRIP
}

/// Those of all the areas that one thread has prepared for a frame.
#[derive(Default)]
pub struct Edges {
    strips: Vec<Vec<Edge>>,
    /// Area by area, which edges of each of its strips are its own.
    parts: Vec<Range<u32>>,
    /// Where each area's parts start, and its first strip.
    areas: Vec<(usize, usize)>,
    points: Vec<[f32; 2]>,
}

/// Those of one area.
#[derive(Clone, Copy)]
pub struct Border<'a> {
    strips: &'a [Vec<Edge>],
    parts: &'a [Range<u32>],
    first: usize,
}

impl<'a> Border<'a> {
    #[inline(always)]
    pub fn in_strip(self, strip: usize) -> &'a [Edge] {
        let part = &self.parts[strip - self.first];
        &self.strips[strip][part.start as usize..part.end as usize]
    }
}

impl Edges {
    pub fn clear(&mut self) {
        self.strips.iter_mut().for_each(Vec::clear);
        self.parts.clear();
        self.areas.clear();
    }

    /// Of the area at this place among those that were begun.
    #[inline(always)]
    pub fn border(&self, place: usize) -> Border<'_> {
        let (start, first) = self.areas[place];
        Border { strips: &self.strips, parts: &self.parts[start..], first }
    }

    pub fn begin(&mut self, extent: &Extent) {
        self.areas.push((self.parts.len(), extent.strips().start));
    }

    pub fn add(&mut self, polygon: &Polygon, transform: Affine, extent: &Extent) {
        let own = extent.strips();
        self.strips.resize_with(self.strips.len().max(own.end), Vec::new);
        let first_row = own.start * STRIP;
        let mut cutter = Cutter {
            strips: &mut self.strips[own],
            width: (extent.chunks.len() * CHUNK) as f32,
            top: (extent.rows().start - first_row) as f32,
            bottom: (extent.rows().end - first_row) as f32,
        };
        let first_part = self.parts.len();
        self.parts.extend(cutter.strips.iter().map(|strip| strip.len() as u32..0));
        let transform = transform.then_translate((-extent.rect().x0, -(first_row as f64)).into());
        for contour in polygon.contours() {
            self.points.clear();
            self.points.extend(contour.iter().map(|point| {
                let point = transform * *point;
                [point.x as f32, point.y as f32]
            }));
            self.points.array_windows().for_each(|&[from, to]| cutter.add(from, to));
        }
        for (part, strip) in self.parts[first_part..].iter_mut().zip(cutter.strips) {
            part.end = strip.len() as u32;
        }
    }
}

/// Places are from the top left of its first strip.
struct Cutter<'a> {
    strips: &'a mut [Vec<Edge>],
    width: f32,
    top: f32,
    bottom: f32,
}

impl Cutter<'_> {
    #[inline(always)]
    fn add(&mut self, from: [f32; 2], to: [f32; 2]) {
        let first = at_least(at_most(from[1], to[1]), self.top);
        let last = at_most(at_least(from[1], to[1]), self.bottom);
        if first.partial_cmp(&last) != Some(std::cmp::Ordering::Less) {
            return;
        }
        match at_most(from[0], to[0]) >= 0.0 && at_least(from[0], to[0]) <= self.width {
            true => self.cut(from, to, first..last),
            false => self.cut_at_sides(from, to, first, last),
        }
    }

    /// What lies beside the extent is pressed flat against its side, where it winds the same.
    #[cold]
    fn cut_at_sides(&mut self, from: [f32; 2], to: [f32; 2], first: f32, last: f32) {
        let slope = (to[0] - from[0]) / (to[1] - from[1]);
        let crossing = |x: f32| (from[1] + (x - from[0]) / slope).max(first).min(last);
        let left = crossing(0.0);
        let right = crossing(self.width);
        let heights = [first, left.min(right), left.max(right), last];
        for &[top, bottom] in heights.array_windows().filter(|[top, bottom]| top < bottom) {
            self.cut(from, to, top..bottom);
        }
    }

    #[inline(always)]
    fn cut(&mut self, from: [f32; 2], to: [f32; 2], heights: Range<f32>) {
        let sign = 1f32.copysign(to[1] - from[1]);
        let slope = (to[0] - from[0]) / (to[1] - from[1]);
        let x_at = |y: f32| at_most(at_least(from[0] + (y - from[1]) * slope, 0.0), self.width);
        let (first, strips) = whole_part(heights.start / STRIP as f32);
        let mut strip_top = strips * STRIP as f32;
        let mut top = heights.start;
        let mut x_at_top = x_at(top);
        for strip in self.strips.iter_mut().skip(first) {
            let bottom = at_most(strip_top + STRIP as f32, heights.end);
            let x_at_bottom = x_at(bottom);
            strip.push(Edge {
                top: top - strip_top,
                x_at_top,
                x_at_bottom,
                height: (bottom - top) * sign,
            });
            if bottom >= heights.end {
                break;
            }
            strip_top = bottom;
            top = bottom;
            x_at_top = x_at_bottom;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::outline::Outline;

    #[test]
    fn a_zigzag_has_an_edge_for_each_line_in_each_strip_in_view() {
        let corners = (0..20_000).map(|it| Point::new(f64::from(it), f64::from(it % 2) * 4000.0));
        let polygon = Polygon::filled(Outline::polyline(corners, true).path, 0.1);
        let seen = Rect::new(0.0, 0.0, 100.0, 800.0);
        assert_eq!(estimate(&polygon, Affine::IDENTITY, seen), 20_000 * 100);
    }
}
