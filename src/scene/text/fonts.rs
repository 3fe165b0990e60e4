//! Finds built-in and installed fonts, and keeps the faces that a run has used.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::{LazyLock, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use skrifa::instance::Size;
use skrifa::outline::pen::NullPen;
use skrifa::{FontRef, MetadataProvider};
use usvg::{FontData, FontKey, fontdb};

use super::built_in::{self, FACES as BUILT_IN_FACES};
pub use super::built_in::{BUILT_IN_FAMILY, CODE_FAMILY};
use super::emoji;
use super::face::Face;
pub use super::matching::Style;
use super::matching::{self, Extent, LIGHTEST_BOLD, Match, Traits, Variations};
use super::names::{Description, faces_named};
use crate::base::locked;

struct Installed {
    database: fontdb::Database,
    ids: Vec<fontdb::ID>,
    /// In the order of `ids`.
    faces: Vec<Description>,
    /// The characters of each, in order, so that its file is not opened again for each that it lacks.
    coverage: Vec<OnceLock<Vec<Range<u32>>>>,
}

impl Installed {
    fn draws(&self, index: usize, letter: char) -> bool {
        let (id, code) = (self.ids[index], u32::from(letter));
        let ranges = self.coverage[index]
            .get_or_init(|| self.database.with_face_data(id, characters).unwrap_or_default());
        let nearest = ranges.get(ranges.partition_point(|range| range.end <= code));
        nearest.is_some_and(|range| range.contains(&code))
            && self.database.with_face_data(id, |bytes, index| draws(bytes, index, letter))
                == Some(true)
    }
}

fn characters(bytes: &[u8], index: u32) -> Vec<Range<u32>> {
    let Ok(font) = FontRef::from_index(bytes, index) else { return Vec::new() };
    let mut ranges = Vec::<Range<u32>>::new();
    for (code, _) in font.charmap().mappings() {
        match ranges.last_mut() {
            Some(last) if last.end == code => last.end = code.saturating_add(1),
            _ => ranges.push(code..code.saturating_add(1)),
        }
    }
    ranges
}

/// Scanning takes a while, so it waits until a script needs more than the built-in family.
static INSTALLED: LazyLock<Installed> = LazyLock::new(|| {
    let mut database = fontdb::Database::new();
    database.load_system_fonts();
    let mut faces: Vec<_> = database.faces().collect();
    faces.sort_by_key(|face| &face.post_script_name);
    let describe =
        |bytes: &[u8], index| Some(Description::of(&FontRef::from_index(bytes, index).ok()?));
    let described =
        |face: &fontdb::FaceInfo| Some((face.id, database.with_face_data(face.id, describe)??));
    let (ids, faces): (Vec<_>, _) = faces.into_iter().filter_map(described).unzip();
    let coverage = vec![OnceLock::new(); ids.len()];
    Installed { database, ids, faces, coverage }
});

pub fn built_in(style: Style) -> FontKey {
    FontKey(u64::from(style.weight >= LIGHTEST_BOLD) + 2 * u64::from(style.italic))
}

fn installed_key(index: usize) -> FontKey {
    FontKey((BUILT_IN_FACES.len() + index) as u64)
}

fn traits_of(key: FontKey) -> Option<Traits> {
    match (key.0 as usize).checked_sub(BUILT_IN_FACES.len()) {
        Some(index) => Some(INSTALLED.faces.get(index)?.traits),
        None => Some(BUILT_IN_FACES[key.0 as usize].description()?.traits),
    }
}

pub fn known_families() -> impl Iterator<Item = &'static str> {
    let installed = INSTALLED.faces.iter().flat_map(Description::family_names);
    BUILT_IN_FACES.iter().map(|face| face.family).chain(installed)
}

/// The nearest style among the faces that `name` means.
pub fn family(name: &str, style: Style) -> Option<FontKey> {
    find(name, style).map(|(key, _)| key)
}

fn find(name: &str, style: Style) -> Option<(FontKey, Match)> {
    let candidates: &[&str] = match name.to_lowercase().as_str() {
        "sans-serif" | "dejavu sans" => {
            let lacks = Extent(400, 700).lack(style.weight).into_iter().collect();
            let key = built_in(style);
            let index = key.0 as usize;
            return Some((
                key,
                Match { index, variations: Vec::new(), is_italic: style.italic, lacks },
            ));
        }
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
    candidates.iter().find_map(|name| {
        let among = |faces: &[Description]| matching::nearest(&faces_named(name, faces), style);
        let (keys, built_in) = built_in::candidates(name, style);
        among(&built_in)
            .map(|found| (FontKey(keys[found.index]), found))
            .or_else(|| among(&INSTALLED.faces).map(|found| (installed_key(found.index), found)))
    })
}

/// A font that can draw `letter` as an outline: a built-in one if possible.
pub fn covering(letter: char, style: Style) -> Option<FontKey> {
    let upright = built_in(Style { italic: false, ..style });
    let has_it = |key: &FontKey| {
        data_of(*key).is_some_and(|font| draws(font.as_bytes(), font.index, letter))
    };
    [built_in(style), upright, FontKey(0)].into_iter().find(has_it).or_else(|| {
        let Installed { database, ids, faces, .. } = &*INSTALLED;
        let mut order: Vec<usize> = (0..ids.len()).collect();
        order.sort_by_cached_key(|&index| {
            let is_monospaced = database.face(ids[index]).is_some_and(|face| face.monospaced);
            (faces[index].traits.distance(style), is_monospaced)
        });
        order.into_iter().find(|&index| INSTALLED.draws(index, letter)).map(installed_key)
    })
}

fn draws(bytes: &[u8], index: u32, letter: char) -> bool {
    let Ok(font) = FontRef::from_index(bytes, index) else { return false };
    // A colour glyph's own outline is often empty.
    font.charmap().map(letter).is_some_and(|glyph| {
        let outline = font.outline_glyphs().get(glyph);
        outline.is_some_and(|outline| outline.draw(Size::unscaled(), &mut NullPen).is_ok())
            && font.color_glyphs().get(glyph).is_none()
    })
}

pub fn data_of(key: FontKey) -> Option<FontData> {
    static READ: LazyLock<Mutex<FxHashMap<u64, Option<FontData>>>> = LazyLock::new(Mutex::default);
    if let Some(face) = BUILT_IN_FACES.get(key.0 as usize) {
        return Some(FontData::new((face.bytes)(), 0));
    }
    let id = *INSTALLED.ids.get(key.0 as usize - BUILT_IN_FACES.len())?;
    let copy = |bytes: &[u8], index| FontData::new(bytes.to_vec(), index);
    locked(&READ)
        .entry(key.0)
        .or_insert_with(|| INSTALLED.database.with_face_data(id, copy))
        .clone()
}

/// The address of its bytes, its index in them, and its place on its axes.
type FaceKey = (usize, u32, Variations);
type Found = Option<(Rc<Face>, Match)>;

type Fallbacks = FxHashMap<(char, Style), Option<Rc<Face>>>;

/// The faces that one run has used.
#[derive(Default)]
pub struct Fonts {
    faces: RefCell<FxHashMap<FaceKey, Option<Rc<Face>>>>,
    by_name: RefCell<FxHashMap<(Rc<str>, Style), Found>>,
    fallbacks: RefCell<Fallbacks>,
}

impl Fonts {
    pub fn face_in(&self, data: &FontData, variations: &Variations) -> Option<Rc<Face>> {
        // The face keeps the bytes alive, so their address is not used again.
        let key = (data.as_bytes().as_ptr().addr(), data.index, variations.clone());
        self.faces
            .borrow_mut()
            .entry(key)
            .or_insert_with(|| Face::new(data.clone(), variations).map(Rc::new))
            .clone()
    }

    /// As `family` finds it.
    pub fn named(&self, name: &str, style: Style) -> Found {
        let look_up = || {
            let (key, found) = find(name, style)?;
            Some((self.face_in(&data_of(key)?, &found.variations)?, found))
        };
        self.by_name.borrow_mut().entry((name.into(), style)).or_insert_with(look_up).clone()
    }

    /// By KaTeX's name for it, such as "Main-Bold".
    pub fn for_maths(&self, name: &str) -> Option<Rc<Face>> {
        let Cow::Borrowed(bytes) = ratex_katex_fonts::ttf_bytes(&format!("KaTeX_{name}.ttf"))?
        else {
            return None;
        };
        self.face_in(&FontData::new(bytes, 0), &Vec::new())
    }

    pub fn emoji(&self) -> Option<Rc<Face>> {
        self.face_in(&emoji::font()?, &Vec::new())
    }

    pub fn fallback(&self, letter: char, style: Style) -> Option<Rc<Face>> {
        let look_up = || {
            let Some(key) = covering(letter, style) else {
                return self.emoji().filter(|face| face.has(letter));
            };
            self.face_in(&data_of(key)?, &traits_of(key)?.variations(style))
        };
        self.fallbacks.borrow_mut().entry((letter, style)).or_insert_with(look_up).clone()
    }
}
