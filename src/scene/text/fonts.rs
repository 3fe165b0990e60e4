//! Finds fonts: built in, installed, or in a file.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, LazyLock, Mutex};

use kurbo::BezPath;
use rustc_hash::FxHashMap;
use skrifa::instance::{Location, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider};
use usvg::{FontData, FontKey, fontdb};

use crate::base::locked;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Style {
    pub weight: u16,
    pub italic: bool,
}

const BUILT_IN_FAMILY: &str = "DejaVu Sans";
/// Keys below this are the built-in faces, and the rest are installed ones in order.
const BUILT_IN_FACES: u64 = 4;

/// Scanning takes a while, so it waits until a script needs more than the built-in family.
static INSTALLED: LazyLock<(fontdb::Database, Vec<fontdb::ID>)> = LazyLock::new(|| {
    let mut database = fontdb::Database::new();
    database.load_system_fonts();
    let mut faces: Vec<_> = database.faces().collect();
    faces.sort_by_key(|face| &face.post_script_name);
    let ids = faces.iter().map(|face| face.id).collect();
    (database, ids)
});

pub fn built_in(style: Style) -> FontKey {
    FontKey(u64::from(style.weight >= 600) + 2 * u64::from(style.italic))
}

fn key_of(id: fontdb::ID) -> Option<FontKey> {
    INSTALLED
        .1
        .iter()
        .position(|known| *known == id)
        .map(|index| FontKey(BUILT_IN_FACES + index as u64))
}

pub fn installed_families() -> impl Iterator<Item = &'static str> {
    INSTALLED.0.faces().flat_map(|face| &face.families).map(|(name, _)| name.as_str())
}

/// The nearest style of a family, whose name may be in any letter case.
pub fn family(name: &str, style: Style) -> Option<FontKey> {
    let candidates: &[&str] = match name.to_lowercase().as_str() {
        _ if name.eq_ignore_ascii_case(BUILT_IN_FAMILY) => return Some(built_in(style)),
        "sans-serif" => return Some(built_in(style)),
        "serif" => &["DejaVu Serif", "Noto Serif", "Liberation Serif", "Times New Roman"],
        "monospace" => &[
            "DejaVu Sans Mono",
            "Noto Sans Mono",
            "Liberation Mono",
            "Menlo",
            "Consolas",
            "Courier New",
        ],
        _ => &[name],
    };
    let exact = candidates
        .iter()
        .find_map(|wanted| installed_families().find(|known| known.eq_ignore_ascii_case(wanted)))?;
    let slant = if style.italic { fontdb::Style::Italic } else { fontdb::Style::Normal };
    let families = [fontdb::Family::Name(exact)];
    key_of(INSTALLED.0.query(&fontdb::Query {
        families: &families,
        weight: fontdb::Weight(style.weight),
        style: slant,
        ..Default::default()
    })?)
}

/// A font that can draw `letter` as an outline: a built-in one if possible.
pub fn covering(letter: char, style: Style) -> Option<FontKey> {
    let upright = built_in(Style { italic: false, ..style });
    let has_it = |key: &FontKey| {
        data_of(*key).is_some_and(|font| draws(font.as_bytes(), font.index, letter))
    };
    [built_in(style), upright, FontKey(0)].into_iter().find(has_it).or_else(|| {
        let (database, ids) = &*INSTALLED;
        let mut faces: Vec<_> = ids.iter().filter_map(|id| database.face(*id)).collect();
        faces.sort_by_key(|face| {
            (
                face.weight.0.abs_diff(style.weight),
                (face.style != fontdb::Style::Normal) != style.italic,
                face.monospaced,
            )
        });
        let found = faces.iter().find(|face| {
            database.with_face_data(face.id, |bytes, index| draws(bytes, index, letter))
                == Some(true)
        });
        key_of(found?.id)
    })
}

fn draws(bytes: &[u8], index: u32, letter: char) -> bool {
    let Ok(font) = FontRef::from_index(bytes, index) else { return false };
    // A colour glyph's own outline is often empty.
    font.charmap().map(letter).is_some_and(|glyph| {
        font.outline_glyphs().get(glyph).is_some() && font.color_glyphs().get(glyph).is_none()
    })
}

pub fn data_of(key: FontKey) -> Option<FontData> {
    static READ: LazyLock<Mutex<FxHashMap<u64, Option<FontData>>>> = LazyLock::new(Mutex::default);
    use dejavu::sans::{bold, bold_oblique, oblique, regular};
    if let Some(bytes) = [regular, bold, oblique, bold_oblique].get(key.0 as usize) {
        return Some(FontData::new(bytes(), 0));
    }
    let id = *INSTALLED.1.get((key.0 - BUILT_IN_FACES) as usize)?;
    let read =
        || INSTALLED.0.with_face_data(id, |bytes, index| FontData::new(bytes.to_vec(), index));
    locked(&READ).entry(key.0).or_insert_with(read).clone()
}

/// A font at one weight. Its lengths are in ems, with y down.
pub struct Face {
    data: FontData,
    location: Location,
    pub shaper: harfrust::Font,
    pub units_per_em: f64,
    pub ascent: f64,
    pub descent: f64,
    pub cap_height: f64,
    outlines: RefCell<FxHashMap<u32, Rc<BezPath>>>,
}

impl Face {
    pub fn new(data: FontData, weight: u16) -> Option<Face> {
        let font = FontRef::from_index(data.as_bytes(), data.index).ok()?;
        let variations = [("wght", f32::from(weight))];
        font.outline_glyphs().format()?;
        let location = font.axes().location(variations);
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

    pub fn outline(&self, glyph: u32) -> Rc<BezPath> {
        let draw = || {
            let mut pen = Pen { path: BezPath::new(), scale: 1.0 / self.units_per_em };
            let outline = FontRef::from_index(self.data.as_bytes(), self.data.index)
                .ok()?
                .outline_glyphs()
                .get(GlyphId::new(glyph))?;
            outline
                .draw(DrawSettings::unhinted(Size::unscaled(), &self.location), &mut pen)
                .ok()
                .map(|_| pen.path)
        };
        self.outlines
            .borrow_mut()
            .entry(glyph)
            .or_insert_with(|| Rc::new(draw().unwrap_or_default()))
            .clone()
    }
}

/// The address of its bytes, its index in them, and its weight.
type FaceKey = (usize, u32, u16);

/// The faces that one run has used.
#[derive(Default)]
pub struct Fonts {
    faces: RefCell<FxHashMap<FaceKey, Option<Rc<Face>>>>,
    fallbacks: RefCell<FxHashMap<(char, Style), Option<FontKey>>>,
}

impl Fonts {
    pub fn face_in(&self, data: &FontData, weight: u16) -> Option<Rc<Face>> {
        // The face keeps the bytes alive, so their address is not used again.
        let key = (data.as_bytes().as_ptr().addr(), data.index, weight);
        self.faces
            .borrow_mut()
            .entry(key)
            .or_insert_with(|| Face::new(data.clone(), weight).map(Rc::new))
            .clone()
    }

    pub fn face(&self, key: FontKey, weight: u16) -> Option<Rc<Face>> {
        self.face_in(&data_of(key)?, if key.0 < BUILT_IN_FACES { 400 } else { weight })
    }

    pub fn fallback(&self, letter: char, style: Style) -> Option<Rc<Face>> {
        let key = *self
            .fallbacks
            .borrow_mut()
            .entry((letter, style))
            .or_insert_with(|| covering(letter, style));
        self.face(key?, style.weight)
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
