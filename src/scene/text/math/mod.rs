//! Formulas. RaTeX lays them out; its boxes tell which marks belong together, and its display list where they go.

mod boxes;
mod errors;
mod marks;
mod spacing;
mod spelling;

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use kurbo::{Rect, Vec2};
use ratex_layout::{FallbackGlyphMetrics, LayoutBox, LayoutOptions};
use ratex_parser::Parser;

pub use errors::{Mistake, is_command};

use super::fonts::{Fonts, Style};
use super::lines::{anchor_height, share_before};
use super::selection::Pattern;
use super::typeset::{Line, Typeset};
use crate::base::limits;
use crate::catalog::Choice;
use spelling::Spelling;

/// With the characters that no font has.
pub fn typeset(
    tex: &str,
    size: f64,
    align: Choice,
    valign: Choice,
    fonts: &Fonts,
) -> Result<(Typeset, Vec<char>), Mistake> {
    let mut root = laid_out(tex, fonts)?;
    let reading = boxes::tag(&mut root);
    let spelling = Spelling::of(&reading.signs);
    let list = ratex_layout::to_display_list(&root);
    let bounds = Rect::new(0.0, -list.height, list.width, list.depth).abs();
    let (letters, missing) = marks::glyphs(&list, &reading.marks, &spelling.places, size, fonts);
    let is_sound = |rect: Rect| rect.is_finite() && rect.size().max_side() < 1e15;
    if !is_sound(bounds) || !letters.iter().all(|glyph| is_sound(glyph.cell)) {
        return Err(Mistake::too_large());
    }
    let bounds = bounds.scale_from_origin(size);
    let mut typeset = Typeset {
        lines: vec![Line { range: 0..spelling.text.len(), cell: bounds }],
        text: spelling.text.into(),
        letters,
        bounds,
        tokens: spelling.tokens.into(),
        ..Typeset::default()
    };
    let top = anchor_height(valign, bounds, bounds.center().y);
    typeset.shift(-Vec2::new(bounds.width() * share_before(align), top));
    Ok((typeset, missing))
}

fn laid_out(tex: &str, fonts: &Fonts) -> Result<LayoutBox, Mistake> {
    if tex.len() > limits::FORMULA_BYTES {
        return Err(Mistake::too_long());
    }
    Mistake::too_many_columns(tex).map_or(Ok(()), Err)?;
    limits::with_stack(|| {
        let mut nodes = Parser::new(tex).parse().map_err(|error| Mistake::new(tex, &error))?;
        let mut colors = Vec::new();
        spacing::mend(&mut nodes, &mut colors);
        if let Some(name) = colors.iter().find(|it| ratex_types::color::Color::parse(it).is_none())
        {
            return Err(Mistake::unknown_color(tex, name));
        }
        let options = LayoutOptions::default().with_color(boxes::UNCOLORED);
        let metrics = Arc::new(fallback_metrics(tex, fonts));
        let root = ratex_layout::layout_with_fallback_metrics(&nodes, &options, metrics);
        ratex_layout::validate_layout(&root).map_err(|_| Mistake::too_large())?;
        Ok(root)
    })
}

fn fallback_metrics(tex: &str, fonts: &Fonts) -> HashMap<char, FallbackGlyphMetrics> {
    let is_foreign = |letter: &char| {
        !letter.is_ascii()
            && ratex_font::symbols::get_symbol_by_codepoint(*letter, ratex_font::Mode::Math)
                .is_none()
    };
    let measure = |letter| {
        let face = fonts.fallback(letter, Style::REGULAR)?;
        let ink = face.form_of(letter)?.outline.bounds;
        let width = face.advance_of(letter)?;
        Some((letter, FallbackGlyphMetrics { width, height: -ink.y0, depth: ink.y1.max(0.0) }))
    };
    tex.chars().filter(is_foreign).filter_map(measure).collect()
}

/// What to look for in a formula's spelling, to find the part `tex`. So `x^2` is `x^{2}`, and `\le` is `\leq`.
/// It may use the macros of the formula `whole`.
pub fn pattern(tex: &str, whole: &str, fonts: &Fonts) -> Result<Pattern, Mistake> {
    let plain_signs = |tex: &str| Ok(boxes::tag(&mut laid_out(tex, fonts)?).signs);
    let signs = |tex: &str| {
        plain_signs(tex).or_else(|mistake: Mistake| {
            let after_whole = plain_signs(&format!("{whole}\n\\relax {tex}")).ok();
            let own = |(all, first): (Vec<_>, Vec<_>)| Some(all.get(first.len()..)?.to_vec());
            let has_macros = ["\\def", "newcommand"].iter().any(|it| whole.contains(it));
            after_whole
                .filter(|_| has_macros)
                .zip(plain_signs(whole).ok())
                .and_then(own)
                .ok_or(mistake)
        })
    };
    let spelled = |signs: Vec<_>| Rc::from(Spelling::of(&signs).text);
    let own = signs(tex).or_else(|mistake: Mistake| {
        // `\frac` alone stands for its bar, and `\left(` for its bracket.
        let bare = tex.replace("\\left", "").replace("\\right", "");
        let completed = [bare, format!("{tex}{{}}"), format!("{tex}{{}}{{}}")];
        let (index, mut found) = completed
            .iter()
            .enumerate()
            .find_map(|(index, it)| Some((index, signs(it).ok()?)))
            .ok_or(mistake)?;
        found.retain(|sign| index == 0 || matches!(sign, boxes::Sign::Symbol { .. }));
        Ok(found)
    })?;
    let as_words =
        tex.contains(char::is_alphabetic).then(|| signs(&format!("\\text{{{tex}}}")).ok());
    Ok(Pattern([own].into_iter().chain(as_words.flatten()).map(spelled).collect()))
}
