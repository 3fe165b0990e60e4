//! From a Text's `font` and style to a face, with a warning for what cannot be had.

use std::rc::Rc;

use super::face::Face;
use super::file::{FontFile, damaged};
use super::fonts::{self, BUILT_IN_FAMILY, CODE_FAMILY};
use super::matching::{Lack, Style};
use crate::base::diagnostic::{Diagnostic, Fallible, listed};
use crate::base::suggestions;
use crate::scene::Reader;
use crate::value::Store;

const EXTENSIONS: [&str; 8] = ["ttf", "otf", "ttc", "otc", "woff", "woff2", "eot", "pfb"];

/// `name` is empty for the built-in font.
pub fn face_for(reader: &mut Reader, node: &Store, name: &str, style: Style) -> Fallible<Rc<Face>> {
    let name = if name.is_empty() { BUILT_IN_FAMILY } else { name };
    let (name, part) = match name.rsplit_once('#') {
        Some((file, part)) if has_extension(file) && !has_extension(name) => (file, Some(part)),
        _ => (name, None),
    };
    let fonts = &reader.scene.fonts;
    let found = if is_path(name) {
        let file =
            reader.scene.assets.load(node, name, |file| FontFile::read(file.bytes(), name))?;
        let nearest = file.nearest(part, style);
        if let (None, Some(part)) = (&nearest, part) {
            let families = listed(file.families().into_iter().take(12), "and");
            return Err(Diagnostic::error(format!("`{name}` has no font named \"{part}\""))
                .help(format!("it has {families}")));
        }
        nearest.and_then(|(data, found)| Some((fonts.face_in(&data, &found.variations)?, found)))
    } else {
        fonts.named(name, style)
    };
    let Some((face, found)) = found else {
        if is_path(name) {
            return Err(damaged(name));
        }
        reader.context.warn(not_installed(name).at(node.span()));
        return fonts
            .named(BUILT_IN_FAMILY, style)
            .map(|(face, _)| face)
            .ok_or_else(|| damaged(name));
    };
    for &lack in &found.lacks {
        reader.context.warn(lacking(name, lack, found.is_italic && style.italic).at(node.span()));
    }
    Ok(face)
}

fn is_path(name: &str) -> bool {
    name.contains(['/', '\\']) || has_extension(name)
}

fn has_extension(name: &str) -> bool {
    let is_of_a_font =
        |(_, extension): (&str, &str)| EXTENSIONS.contains(&extension.to_lowercase().as_str());
    name.rsplit_once('.').is_some_and(is_of_a_font)
}

fn not_installed(name: &str) -> Diagnostic {
    let similar = suggestions::closest(name, fonts::known_families())
        .map(|meant| format!("did you mean \"{meant}\"?"));
    Diagnostic::warning(format!(
        "the font \"{name}\" is not installed, so {BUILT_IN_FAMILY} is used"
    ))
    .help(format!("\"Inter\" and \"{CODE_FAMILY}\" are built in; or put a font file beside the script, and name that, as in `font: \"Lato.ttf\"`"))
    .maybe_help(similar)
}

/// It does not say the weight that was asked for, or a tween would warn at every frame.
fn lacking(name: &str, lack: Lack, is_italic: bool) -> Diagnostic {
    let faces = if is_italic { " in italic" } else { "" };
    let problem = match lack {
        Lack::Italic => "no italic, so the text is upright".into(),
        Lack::HeavierThan(weight) => {
            format!("no weight above {weight}{faces}, so {weight} is used")
        }
        Lack::LighterThan(weight) => {
            format!("no weight below {weight}{faces}, so {weight} is used")
        }
    };
    Diagnostic::warning(format!("the font \"{name}\" has {problem}")).help(if is_path(name) {
        "most families have a file for each style; give `font` that file, or a variable font"
    } else {
        "give `font` a family or a file that has this style"
    })
}
