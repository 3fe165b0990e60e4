//! Fonts, shaping and line breaking.

mod face;
pub(super) mod file;
pub(super) mod fonts;
pub(super) mod lines;
mod matching;
mod names;
pub(super) mod request;
pub(super) mod shaping;

use std::sync::Arc;

use kurbo::Rect;

pub(super) use fonts::Fonts;

use crate::catalog::Choice;
use crate::geometry::outline::Outline;
use fonts::Style;
use lines::{Setting, TextLayout};
use shaping::Shaper;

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
        let style = Style::REGULAR;
        let Some((face, _)) = self.0.named(fonts::BUILT_IN_FAMILY, style) else {
            return Default::default();
        };
        let text = text.into();
        let valign = Choice::Baseline;
        let setting = Setting {
            text,
            font: None,
            style,
            size,
            align,
            valign,
            max_width,
            line_height: 1.4,
            letter_spacing: 0.0,
            tabular: false,
        };
        let layout = TextLayout::new(setting, &mut Shaper::new(&self.0, &face, style, false));
        (layout.whole(), layout.bounds)
    }
}
