//! The patterns of SVG files. One tile is drawn and its pixels are repeated, which leaves no seams.

use kurbo::{Affine, Shape as _, Size};
use vello_cpu::peniko::{Extend, ImageQuality};

use super::layers::Region;
use super::painter::Painter;
use super::{paints, stretch};
use crate::display::{Item, Tiles, axis_scales};

/// In pixels. Of a larger tile little is in view, so each is drawn by itself.
const LONGEST_SIDE: f64 = 2048.0;
const MOST_LARGE_TILES: usize = 16;

impl Painter {
    pub fn tiled(&mut self, tiles: Tiles, items: &[Item], transform: Affine) {
        let area = transform.inverse().transform_rect_bbox(self.view).intersect(tiles.area);
        if area.area() <= 0.0 {
            return;
        }
        let scale = axis_scales(transform);
        let sharp = Size::new(tiles.size.width * scale.x, tiles.size.height * scale.y);
        if sharp.max_side() > LONGEST_SIDE
            && let Some(each) = (Tiles { area, ..tiles }).laid_out(items, MOST_LARGE_TILES)
        {
            return self.items(&each, transform);
        }
        let size = sharp.round().clamp(Size::new(1.0, 1.0), Size::new(LONGEST_SIDE, LONGEST_SIDE));
        let Some(region) = Region::around(size.to_rect(), 1.0) else { return };
        let to_pixels = stretch(tiles.size, size);
        let tile = region.draw(to_pixels, |painter, transform| painter.items(items, transform));
        let brush =
            paints::image_brush(paints::pixmap(&tile), ImageQuality::Medium, Extend::Repeat);
        self.fill(&area.to_path(0.0), transform, false, brush, to_pixels.inverse());
    }
}
