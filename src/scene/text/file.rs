//! Font files: TrueType, OpenType, collections of those, WOFF and WOFF2.

use std::collections::BTreeSet;
use std::sync::Arc;

use skrifa::raw::{FileRef, TableProvider};
use skrifa::{FontRef, MetadataProvider, Tag};
use usvg::FontData;

use super::face::has_color;
use super::matching::{self, Match, Style};
use super::names::{Description, faces_named};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::limits;
use crate::base::parts::part;
use crate::scene::assets::Asset;

const OUTLINE_TABLES: [&[u8; 4]; 3] = [b"glyf", b"CFF ", b"CFF2"];

pub type Unpack = fn(&[u8]) -> Result<Vec<u8>, wuff::WuffErr>;

pub struct FontFile {
    data: FontData,
    /// Those of the file's first family come first, and so win a tie.
    faces: Vec<Description>,
    /// Where each of those is in the file.
    indices: Vec<usize>,
}

impl FontFile {
    pub fn read(bytes: &Arc<[u8]>, name: &str) -> Fallible<FontFile> {
        let data = match bytes.first_chunk() {
            Some(b"wOFF") => unpacked(
                bytes,
                name,
                woff_size(bytes),
                part!(woff, wuff::decompress_woff1 as Unpack),
            )?,
            Some(b"wOF2") => unpacked(
                bytes,
                name,
                number_at(bytes, UNPACKED_SIZE),
                part!(woff, wuff::decompress_woff2 as Unpack),
            )?,
            Some(b"\0\x01\0\0" | b"true" | b"OTTO" | b"ttcf") => FontData::new(bytes.clone(), 0),
            _ => {
                let problem = format!("`{name}` is not a TrueType, OpenType or WOFF font");
                return Err(Diagnostic::error(problem));
            }
        };
        let file = FileRef::new(data.as_bytes()).map_err(|_| damaged(name))?;
        let mut faces = Vec::new();
        for (index, font) in file.fonts().take(limits::FONT_FILE_FACES + 1).enumerate() {
            if index == limits::FONT_FILE_FACES {
                return Err(Diagnostic::error(format!(
                    "`{name}` is over the limit of {index} faces"
                )));
            }
            let font = font.ok().filter(|font| is_whole(font, data.as_bytes().len()));
            let font = font.ok_or_else(|| damaged(name))?;
            if OUTLINE_TABLES.iter().all(|tag| font.table_data(Tag::new(tag)).is_none())
                && !has_color(&font)
            {
                continue;
            }
            if !is_usable(&font) {
                return Err(damaged(name));
            }
            faces.push((index, Description::of(&font)));
        }
        let Some((_, first)) = faces.first() else {
            return Err(Diagnostic::error(format!("the font `{name}` has no outlines"))
                .help("of fonts of bitmaps, only those in colour can be drawn"));
        };
        let is_related = Vec::from_iter(faces.iter().map(|(_, face)| face.is_related_to(first)));
        let mut faces = Vec::from_iter(is_related.into_iter().zip(faces));
        faces.sort_by_key(|(is_related, _)| !is_related);
        let (indices, faces) = faces.into_iter().map(|(_, face)| face).unzip();
        Ok(FontFile { data, faces, indices })
    }

    /// `part` is the name of a family or a face in it.
    pub fn nearest(&self, part: Option<&str>, style: Style) -> Option<(FontData, Match)> {
        let faces = match part {
            Some(name) => faces_named(name, &self.faces),
            None => self.faces.iter().map(|face| face.traits).enumerate().collect(),
        };
        let found = matching::nearest(&faces, style)?;
        let index = self.indices[found.index] as u32;
        Some((FontData { data: self.data.data.clone(), index }, found))
    }

    /// Each once.
    pub fn families(&self) -> BTreeSet<&str> {
        self.faces.iter().filter_map(|face| face.family_names().next()).collect()
    }
}

impl Asset for FontFile {
    fn bytes(&self) -> usize {
        self.data.as_bytes().len()
    }
}

pub fn damaged(name: &str) -> Diagnostic {
    Diagnostic::error(format!("the font `{name}` is damaged or cut short"))
        .help("download or export it again")
}

/// A table that runs past the end would be passed over in silence, and the kerning or the letters with it.
fn is_whole(font: &FontRef, length: usize) -> bool {
    let tables = font.table_directory().table_records();
    let mut needed = tables.iter().filter(|table| table.tag() != Tag::new(b"DSIG"));
    !tables.is_empty()
        && needed
            .all(|table| u64::from(table.offset()) + u64::from(table.length()) <= length as u64)
}

/// Without these tables its letters would pile up, or all come from another font.
fn is_usable(font: &FontRef) -> bool {
    (font.outline_glyphs().format().is_some() || has_color(font))
        && font.head().is_ok_and(|head| head.units_per_em() > 0)
        && font.cmap().is_ok_and(|cmap| {
            cmap.encoding_records().iter().any(|it| it.subtable(cmap.offset_data()).is_ok())
        })
        && font.hmtx().is_ok_and(|metrics| !metrics.h_metrics().is_empty())
}

/// Where the header of either kind of WOFF has it.
const UNPACKED_SIZE: usize = 16;

fn unpacked(bytes: &[u8], name: &str, size: u64, unpack: Unpack) -> Fallible<FontData> {
    if size > limits::UNPACKED_FONT_BYTES {
        let limit = limits::UNPACKED_FONT_BYTES >> 20;
        return Err(Diagnostic::error(format!("`{name}` unpacks to over the limit of {limit} MB")));
    }
    unpack(bytes).map(|font| FontData::new(font, 0)).map_err(|_| damaged(name))
}

/// The sum of its tables. For this format wuff sets no limit, and the header's sum binds nobody.
fn woff_size(bytes: &[u8]) -> u64 {
    let table_count = (number_at(bytes, 12) >> 16) as usize;
    let entries = bytes.get(44..44 + 20 * table_count).unwrap_or_default().chunks(20);
    entries.map(|entry| number_at(entry, 8).max(number_at(entry, 12))).sum()
}

fn number_at(bytes: &[u8], at: usize) -> u64 {
    let number = bytes.get(at..).and_then(<[u8]>::first_chunk);
    number.map_or(0, |number| u32::from_be_bytes(*number).into())
}
