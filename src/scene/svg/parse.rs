//! Reads an SVG file with usvg, which may reach fonts and other files only through here.

use std::io::Read;
use std::sync::{Arc, Mutex};

use image::ImageFormat;
use usvg::{FontData, FontFamily, FontKey, ImageHrefResolver, ImageKind};

use super::normalize::normalize;
use super::{growth, usvg_log};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::parts::part;
use crate::base::{limits, locked};
use crate::io::text;
use crate::motion::color::Color;
use crate::scene::assets::AssetFile;
use crate::scene::bitmap::stood_upright;
use crate::scene::text::fonts::{self, Style};

/// Also gives what is left out.
pub fn parse(
    file: &AssetFile,
    name: &str,
    color: Option<Color>,
) -> Fallible<(usvg::Tree, Vec<String>)> {
    let parser = Parser { file, problems: Mutex::default() };
    let (tree, heard) = usvg_log::heard_during(|| {
        limits::with_large_stack(|| parser.tree(file.bytes(), name, color, 0))
    });
    let problems = locked(&parser.problems).drain(..).chain(heard).collect();
    Ok((tree?, problems))
}

struct Parser<'a> {
    file: &'a AssetFile<'a>,
    problems: Mutex<Vec<String>>,
}

impl Parser<'_> {
    /// `depth` is how many drawings it lies in as an image.
    fn tree(
        &self,
        bytes: &[u8],
        name: &str,
        color: Option<Color>,
        depth: usize,
    ) -> Fallible<usvg::Tree> {
        let invalid = |error: &dyn std::fmt::Display| {
            Diagnostic::error(format!("`{name}` is not a valid SVG: {error}"))
        };
        let plain = {
            let text = text_of(bytes, name)?;
            growth::check_entities(&text)?;
            let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
            let document = roxmltree::Document::parse_with_options(&text, options);
            normalize(&document.map_err(|it| invalid(&it))?, color, &mut locked(&self.problems))?
        };
        let plain = roxmltree::Document::parse(&plain).map_err(|it| invalid(&it))?;
        growth::check_points(&plain)?;
        let embedded = |_: &str, bytes: Arc<Vec<u8>>, _: &usvg::Options, _: &usvg::Resolvers| {
            self.image(Ok(bytes), "image", depth)
        };
        let linked = |href: &str, _: &usvg::Options, _: &usvg::Resolvers| {
            let href = href.strip_prefix("file://").unwrap_or(href).replace("%20", " ");
            // As in a browser, so that files cannot include each other for ever.
            let bytes = match depth {
                0 => self.file.read_linked(&href).map(|bytes| Arc::new(bytes.to_vec())),
                _ => Err(Diagnostic::error(format!(
                    "an SVG inside another may not link to `{href}`"
                ))),
            };
            self.image(bytes, &href, depth)
        };
        let image_href = ImageHrefResolver {
            resolve_data: Box::new(embedded),
            resolve_string: Box::new(linked),
        };
        let options = usvg::Options {
            font_family: "sans-serif".into(),
            max_depth: limits::NESTING as u32,
            ..usvg::Options::default()
        };
        usvg::Tree::from_xmltree(&plain, &options, &usvg::Resolvers { image_href, font: self })
            .map_err(|error| invalid(&error))
    }

    fn image(&self, bytes: Fallible<Arc<Vec<u8>>>, name: &str, depth: usize) -> Option<ImageKind> {
        const DEEPEST: usize = 4;
        let unknown =
            || Diagnostic::error(format!("`{name}` is not a PNG, JPEG, WebP, GIF or SVG"));
        // usvg fits an image to its box by the size at which it is stored.
        let bytes = bytes.map(|bytes| {
            part!(images, stood_upright as fn(&[u8]) -> Option<Vec<u8>>)(&bytes)
                .map_or(bytes, Arc::new)
        });
        let image = bytes.and_then(|bytes| match image::guess_format(&bytes) {
            Ok(ImageFormat::Png) => Ok(ImageKind::PNG(bytes)),
            Ok(ImageFormat::Jpeg) => Ok(ImageKind::JPEG(bytes)),
            Ok(ImageFormat::WebP) => Ok(ImageKind::WEBP(bytes)),
            Ok(ImageFormat::Gif) => Ok(ImageKind::GIF(bytes)),
            Ok(_) => Err(unknown()),
            Err(_) if depth >= DEEPEST => {
                Err(Diagnostic::error("it lies too deep in other images"))
            }
            Err(_) => self.tree(&bytes, name, None, depth + 1).map(ImageKind::SVG),
        });
        image.map_err(|error| self.leave_out(format!("an image ({})", error.message))).ok()
    }

    fn leave_out(&self, what: String) {
        locked(&self.problems).push(format!("is drawn without {what}"));
    }
}

/// It may be compressed, as an `.svgz` is.
fn text_of(bytes: &[u8], name: &str) -> Fallible<String> {
    if image::guess_format(bytes).is_ok() {
        return Err(Diagnostic::error(format!("`{name}` is not an SVG"))
            .help("use `Image { src: … }` for it"));
    }
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return text::decode(bytes, name);
    }
    let mut unpacked = Vec::new();
    let mut reader = flate2::read::GzDecoder::new(bytes).take(limits::DATA_FILE_BYTES as u64 + 1);
    reader
        .read_to_end(&mut unpacked)
        .map_err(|error| Diagnostic::error(format!("`{name}` is damaged: {error}")))?;
    if unpacked.len() > limits::DATA_FILE_BYTES {
        let limit = limits::DATA_FILE_BYTES >> 20;
        return Err(Diagnostic::error(format!("`{name}` unpacks to over the limit of {limit} MB")));
    }
    text::decode(&unpacked, name)
}

fn style_of(font: &usvg::Font) -> Style {
    Style { weight: font.weight(), italic: font.style() != usvg::FontStyle::Normal }
}

impl usvg::FontResolver for Parser<'_> {
    fn select_font(&self, font: &usvg::Font) -> Option<FontKey> {
        let names = font.families().iter().map(|family| match family {
            FontFamily::Named(name) => name.as_str(),
            FontFamily::Serif => "serif",
            FontFamily::Monospace => "monospace",
            _ => "sans-serif",
        });
        let found = names.clone().find_map(|name| fonts::family(name, style_of(font)));
        if let (None, Some(name)) = (found, names.clone().next()) {
            self.leave_out(format!("the font \"{name}\", for which DejaVu Sans stands in"));
        }
        found.or(Some(fonts::built_in(style_of(font))))
    }

    fn select_fallback(
        &self,
        letter: char,
        font: &usvg::Font,
        used: &[FontKey],
    ) -> Option<FontKey> {
        let found = fonts::covering(letter, style_of(font));
        if found.is_none() {
            self.leave_out(format!(
                "the character {letter} (U+{:04X}), which no font has",
                u32::from(letter)
            ));
        }
        found.filter(|key| !used.contains(key))
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        fonts::data_of(key)
    }
}
