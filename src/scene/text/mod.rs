//! Typesetting, with no node at hand: prose, formulas and listings, their parts, and how one becomes another.

mod art;
mod built_in;
pub(super) mod code;
mod emoji;
pub(super) mod face;
pub(super) mod file;
pub(super) mod fonts;
pub(super) mod lines;
mod matching;
pub(super) mod math;
mod names;
mod notices;
pub(super) mod pairing;
pub(super) mod request;
pub(super) mod runs;
pub(super) mod selection;
pub(super) mod shaping;
pub(super) mod swerving;
mod tokens;
pub(super) mod typeset;

use std::sync::Arc;

use kurbo::Rect;

pub use code::Lexer;
pub(super) use fonts::Fonts;
pub use notices::notices;

use crate::catalog::Choice;
use crate::geometry::outline::Outline;
use fonts::Style;
use lines::Setting;
use shaping::{Shaper, Voice};

/// Labels in the built-in font, for what `anim` itself draws.
#[derive(Default)]
pub struct Lettering(Fonts);

impl Lettering {
    /// The outline of `text` with its first baseline at the origin, and its box.
    pub fn outline(
        &self,
        text: &str,
        size: f64,
        align: Choice,
        max_width: f64,
    ) -> (Arc<Outline>, Rect) {
        let Some((face, _)) = self.0.named(fonts::BUILT_IN_FAMILY, Style::REGULAR) else {
            return Default::default();
        };
        let setting = Setting {
            align,
            valign: Choice::Baseline,
            max_width,
            max_lines: None,
            line_height: 1.4,
            letter_spacing: 0.0,
        };
        let voices = [Voice::throughout(face, Style::REGULAR, size)];
        let mut shaper = Shaper::new(&self.0, &voices, false);
        let typeset = lines::typeset(text.into(), &voices[0], &[], setting, &mut shaper);
        (typeset::outline_of(&typeset.letters), typeset.bounds)
    }
}
