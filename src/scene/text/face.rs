//! The metrics and outlines of one face.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use kurbo::BezPath;
use rustc_hash::FxHashMap;
use skrifa::instance::{Location, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider};
use usvg::FontData;

use super::matching::Variations;

/// A font in one style. Its lengths are in ems, with y down.
pub struct Face {
    data: FontData,
    location: Location,
    pub shaper: harfrust::Font,
    pub units_per_em: f64,
    pub ascent: f64,
    pub descent: f64,
    pub cap_height: f64,
    outlines: RefCell<FxHashMap<u32, Option<Rc<BezPath>>>>,
}

impl Face {
    pub fn new(data: FontData, variations: &Variations) -> Option<Face> {
        let font = FontRef::from_index(data.as_bytes(), data.index).ok()?;
        let variations = variations.iter().map(|&(axis, value)| (axis, f32::from(value)));
        font.outline_glyphs().format()?;
        let location = font.axes().location(variations.clone());
        let metrics = font.metrics(Size::unscaled(), &location);
        let units_per_em = f64::from(metrics.units_per_em.max(1));
        let shaper = harfrust::Font::new(Arc::clone(&data.data), data.index)?
            .instance_builder()
            .variations(variations)
            .build();
        let height_of_h = || {
            font.glyph_metrics(Size::unscaled(), &location)
                .bounds(font.charmap().map('H')?)
                .map(|bounds| bounds.y_max)
        };
        let cap_height = metrics
            .cap_height
            .filter(|height| *height > 0.0)
            .or_else(height_of_h)
            .unwrap_or(0.75 * metrics.ascent);
        let [ascent, descent, cap_height] = [metrics.ascent, -metrics.descent, cap_height]
            .map(|units| f64::from(units) / units_per_em);
        Some(Face {
            data,
            location,
            shaper,
            units_per_em,
            ascent,
            descent,
            cap_height,
            outlines: RefCell::default(),
        })
    }

    pub fn has(&self, letter: char) -> bool {
        self.shaper.charmap().map_unicode(letter).is_some_and(|glyph| glyph.to_u32() != 0)
    }

    /// `None` if the font is damaged there.
    pub fn outline(&self, glyph: u32) -> Option<Rc<BezPath>> {
        let draw = || {
            let mut pen = Pen { path: BezPath::new(), scale: 1.0 / self.units_per_em };
            let outline = FontRef::from_index(self.data.as_bytes(), self.data.index)
                .ok()?
                .outline_glyphs()
                .get(GlyphId::new(glyph))?;
            outline
                .draw(DrawSettings::unhinted(Size::unscaled(), &self.location), &mut pen)
                .ok()
                .map(|_| Rc::new(pen.path))
        };
        self.outlines.borrow_mut().entry(glyph).or_insert_with(draw).clone()
    }
}

struct Pen {
    path: BezPath,
    scale: f64,
}

impl Pen {
    fn point(&self, x: f32, y: f32) -> (f64, f64) {
        (f64::from(x) * self.scale, f64::from(-y) * self.scale)
    }
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.point(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.point(x, y));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.point(x1, y1), self.point(x, y));
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.curve_to(self.point(x1, y1), self.point(x2, y2), self.point(x, y));
    }

    fn close(&mut self) {
        self.path.close_path();
    }
}
