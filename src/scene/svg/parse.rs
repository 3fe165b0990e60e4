//! Reads an SVG file with usvg, which may reach fonts and other files only through here.

use std::sync::{Arc, Mutex};

use usvg::{FontData, FontFamily, FontKey, ImageHrefResolver, ImageKind};

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::{limits, locked};
use crate::io::text;
use crate::scene::assets::AssetFile;
use crate::scene::text::fonts::{self, Style};

/// Also gives what could not be found.
pub fn parse(file: &AssetFile, name: &str) -> Fallible<(usvg::Tree, Vec<String>)> {
    let bytes = &**file.bytes();
    let fonts = FontFinder::default();
    let linked = |href: &str, _: &usvg::Options, _: &usvg::Resolvers| {
        let href = href.strip_prefix("file://").unwrap_or(href).replace("%20", " ");
        // Only bitmaps are followed, so that files cannot include each other for ever.
        let linked = file
            .read_linked(&href)
            .map_err(|error| locked(&fonts.problems).push(format!("an image ({})", error.message)))
            .ok()?;
        let pixels = Arc::new(linked.to_vec());
        match image::guess_format(&pixels) {
            Ok(image::ImageFormat::Png) => Some(ImageKind::PNG(pixels)),
            Ok(image::ImageFormat::Jpeg) => Some(ImageKind::JPEG(pixels)),
            Ok(image::ImageFormat::WebP) => Some(ImageKind::WEBP(pixels)),
            _ => {
                locked(&fonts.problems)
                    .push(format!("the image `{href}`, which is not a PNG, JPEG or WebP"));
                None
            }
        }
    };
    let image_href =
        ImageHrefResolver { resolve_string: Box::new(linked), ..ImageHrefResolver::default() };
    let resolvers = usvg::Resolvers { image_href, font: &fonts };
    let options = usvg::Options {
        font_family: "sans-serif".into(),
        max_depth: limits::NESTING as u32,
        ..usvg::Options::default()
    };
    let text = text::decode(bytes, name).map_err(|error| match bytes {
        [0x1f, 0x8b, ..] => {
            Diagnostic::error(format!("`{name}` is compressed")).help("save it as a plain SVG")
        }
        _ if image::guess_format(bytes).is_ok() => {
            Diagnostic::error(format!("`{name}` is not an SVG"))
                .help("use `Image { src: … }` for it")
        }
        _ => error,
    })?;
    let tree = stacker::grow(64 << 20, || usvg::Tree::from_str(&text, &options, &resolvers));
    let tree =
        tree.map_err(|error| Diagnostic::error(format!("`{name}` is not a valid SVG: {error}")))?;
    Ok((tree, std::mem::take(&mut locked(&fonts.problems))))
}

#[derive(Default)]
struct FontFinder {
    problems: Mutex<Vec<String>>,
}

fn style_of(font: &usvg::Font) -> Style {
    Style { weight: font.weight(), italic: font.style() != usvg::FontStyle::Normal }
}

impl usvg::FontResolver for FontFinder {
    fn select_font(&self, font: &usvg::Font) -> Option<FontKey> {
        let names = font.families().iter().map(|family| match family {
            FontFamily::Named(name) => name.as_str(),
            FontFamily::Serif => "serif",
            FontFamily::Monospace => "monospace",
            _ => "sans-serif",
        });
        let found = names.clone().find_map(|name| fonts::family(name, style_of(font)));
        if let (None, Some(name)) = (found, names.clone().next()) {
            locked(&self.problems)
                .push(format!("the font \"{name}\", for which DejaVu Sans stands in"));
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
            locked(&self.problems).push(format!(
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
