//! The metrics and outlines of one face.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use kurbo::{Affine, BezPath};
use rustc_hash::FxHashMap;
use skrifa::instance::{Location, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider, Tag};
use smallvec::SmallVec;
use usvg::FontData;

use super::art;
use super::matching::Variations;
use super::typeset::{Form, Inset};
use crate::display::{Content, Item, Pose};

/// In the font's units, with y up.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PlacedGlyph {
    pub id: u32,
    pub x: i32,
    pub y: i32,
}

pub type Cluster = SmallVec<[PlacedGlyph; 2]>;

/// A font in one style. Its lengths are in ems, with y down.
pub struct Face {
    data: FontData,
    location: Location,
    pub shaper: harfrust::Font,
    pub units_per_em: f64,
    pub ascent: f64,
    pub descent: f64,
    pub cap_height: f64,
    /// How far below the baseline it begins, and how thick it is.
    pub underline: (f64, f64),
    has_color: bool,
    forms: RefCell<FxHashMap<Cluster, Option<Rc<Form>>>>,
}

impl Face {
    pub fn new(data: FontData, variations: &Variations) -> Option<Face> {
        let font = FontRef::from_index(data.as_bytes(), data.index).ok()?;
        let variations = variations.iter().map(|&(axis, value)| (axis, f32::from(value)));
        let has_color = has_color(&font);
        if !has_color {
            font.outline_glyphs().format()?;
        }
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
        let underline =
            metrics.underline.filter(|it| it.thickness > 0.0).map_or((0.1, 0.05), |it| {
                (
                    f64::from(-it.offset).max(0.06 * units_per_em) / units_per_em,
                    f64::from(it.thickness) / units_per_em,
                )
            });
        Some(Face {
            data,
            location,
            shaper,
            units_per_em,
            ascent,
            descent,
            cap_height,
            underline,
            has_color,
            forms: RefCell::default(),
        })
    }

    pub fn has(&self, letter: char) -> bool {
        self.shaper.charmap().map_unicode(letter).is_some_and(|glyph| glyph.to_u32() != 0)
    }

    /// A font for text may have a few emoji too, but as mere stand-ins.
    pub fn is_for_emoji(&self) -> bool {
        self.has_color || !self.has('a')
    }

    /// One character by itself.
    pub fn form_of(&self, letter: char) -> Option<Rc<Form>> {
        let id = self.shaper.charmap().map_unicode(letter)?.to_u32();
        self.form(Cluster::from_slice(&[PlacedGlyph { id, x: 0, y: 0 }])).filter(|_| id != 0)
    }

    pub fn advance_of(&self, letter: char) -> Option<f64> {
        let font = self.font()?;
        let metrics = font.glyph_metrics(Size::unscaled(), &self.location);
        Some(f64::from(metrics.advance_width(font.charmap().map(letter)?)?) / self.units_per_em)
    }

    /// `None` if the font is damaged there.
    pub fn form(&self, cluster: Cluster) -> Option<Rc<Form>> {
        self.forms.borrow_mut().entry(cluster).or_insert_with_key(|it| self.draw(it)).clone()
    }

    fn draw(&self, cluster: &[PlacedGlyph]) -> Option<Rc<Form>> {
        let font = self.font()?;
        let mut path = BezPath::new();
        let mut pictures = Vec::new();
        for glyph in cluster {
            let offset = kurbo::Vec2::new(glyph.x.into(), -f64::from(glyph.y)) / self.units_per_em;
            let art = || art::of(self, &font, GlyphId::new(glyph.id), (&self.location).into());
            if let Some(items) = self.has_color.then(art).flatten() {
                pictures.push(Item::posed(Pose::at(offset), Content::group(items)));
            } else if let Some(outline) = self.outline(glyph.id) {
                path.extend(Affine::translate(offset) * outline);
            // Glyph 0 is the box for a missing letter, which a font may do without.
            } else if glyph.id != 0 && !self.has_color {
                return None;
            }
        }
        Some(Form::new(path, (!pictures.is_empty()).then_some(Inset::Art(pictures))))
    }

    pub fn outline(&self, glyph: u32) -> Option<BezPath> {
        let mut pen = Pen { path: BezPath::new(), scale: 1.0 / self.units_per_em };
        let outline = self.font()?.outline_glyphs().get(GlyphId::new(glyph))?;
        outline.draw(DrawSettings::unhinted(Size::unscaled(), &self.location), &mut pen).ok()?;
        Some(pen.path)
    }

    fn font(&self) -> Option<FontRef<'_>> {
        FontRef::from_index(self.data.as_bytes(), self.data.index).ok()
    }
}

pub fn has_color(font: &FontRef) -> bool {
    [b"COLR", b"CBDT", b"sbix"].iter().any(|tag| font.table_data(Tag::new(tag)).is_some())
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
