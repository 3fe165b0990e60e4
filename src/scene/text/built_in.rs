//! The fonts for prose and code that are built in. A web page fetches each by itself.

use damascene_fonts_inter::{INTER_VARIABLE, INTER_VARIABLE_ITALIC};
use damascene_fonts_jetbrains_mono::{JETBRAINS_MONO_VARIABLE, JETBRAINS_MONO_VARIABLE_ITALIC};
use skrifa::FontRef;

use super::matching::Style;
use super::names::{Description, letters};
use crate::base::parts::part;

pub const BUILT_IN_FAMILY: &str = "DejaVu Sans";
pub const CODE_FAMILY: &str = "JetBrains Mono";

type Bytes = fn() -> &'static [u8];

pub struct BuiltInFace {
    pub family: &'static str,
    is_italic: bool,
    pub bytes: Bytes,
}

/// These have the first keys, and the installed faces have the rest in order.
pub static FACES: &[BuiltInFace] = &[
    upright(BUILT_IN_FAMILY, || part!(font_sans_regular, dejavu::sans::regular as Bytes)()),
    upright(BUILT_IN_FAMILY, || part!(font_sans_bold, dejavu::sans::bold as Bytes)()),
    italic(BUILT_IN_FAMILY, || part!(font_sans_oblique, dejavu::sans::oblique as Bytes)()),
    italic(BUILT_IN_FAMILY, || {
        part!(font_sans_bold_oblique, dejavu::sans::bold_oblique as Bytes)()
    }),
    upright("Inter", || part!(font_inter, INTER_VARIABLE as &'static [u8])),
    italic("Inter", || part!(font_inter_italic, INTER_VARIABLE_ITALIC as &'static [u8])),
    upright(CODE_FAMILY, || part!(font_code, JETBRAINS_MONO_VARIABLE as &'static [u8])),
    italic(CODE_FAMILY, || {
        part!(font_code_italic, JETBRAINS_MONO_VARIABLE_ITALIC as &'static [u8])
    }),
    // A page has no installed fonts for "monospace" and "serif" to mean.
    #[cfg(anim_web)]
    upright("DejaVu Sans Mono", || part!(font_mono_regular, dejavu::sans_mono::regular as Bytes)()),
    #[cfg(anim_web)]
    upright("DejaVu Sans Mono", || part!(font_mono_bold, dejavu::sans_mono::bold as Bytes)()),
    #[cfg(anim_web)]
    italic("DejaVu Sans Mono", || part!(font_mono_oblique, dejavu::sans_mono::oblique as Bytes)()),
    #[cfg(anim_web)]
    italic("DejaVu Sans Mono", || {
        part!(font_mono_bold_oblique, dejavu::sans_mono::bold_oblique as Bytes)()
    }),
    #[cfg(anim_web)]
    upright("DejaVu Serif", || part!(font_serif_regular, dejavu::serif::regular as Bytes)()),
    #[cfg(anim_web)]
    upright("DejaVu Serif", || part!(font_serif_bold, dejavu::serif::bold as Bytes)()),
    #[cfg(anim_web)]
    italic("DejaVu Serif", || part!(font_serif_italic, dejavu::serif::italic as Bytes)()),
    #[cfg(anim_web)]
    italic("DejaVu Serif", || part!(font_serif_bold_italic, dejavu::serif::bold_italic as Bytes)()),
];

const fn upright(family: &'static str, bytes: Bytes) -> BuiltInFace {
    BuiltInFace { family, is_italic: false, bytes }
}

const fn italic(family: &'static str, bytes: Bytes) -> BuiltInFace {
    BuiltInFace { family, is_italic: true, bytes }
}

impl BuiltInFace {
    pub fn description(&self) -> Option<Description> {
        Some(Description::of(&FontRef::new((self.bytes)()).ok()?).also_named(self.family))
    }
}

/// The faces that `name` could mean, with their keys. No other is read.
pub fn candidates(name: &str, style: Style) -> (Vec<u64>, Vec<Description>) {
    let name: String = letters(name).collect();
    let rest_after =
        |face: &BuiltInFace| name.strip_prefix(&String::from_iter(letters(face.family)));
    let shortest = FACES.iter().filter_map(rest_after).min_by_key(|rest| rest.len());
    let could_be_meant = |face: &BuiltInFace| match rest_after(face) {
        Some("") => face.is_italic == style.italic,
        rest => rest.is_some() && rest == shortest,
    };
    let faces = (0..).zip(FACES).filter(|(_, face)| could_be_meant(face));
    faces.filter_map(|(key, face)| Some((key, face.description()?))).unzip()
}
