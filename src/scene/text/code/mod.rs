//! Listings: source code on a grid of columns, as a terminal shows it, with no ligatures.

mod highlighting;

use std::rc::Rc;

use kurbo::{Rect, Vec2};
use rustc_hash::FxHashMap;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub use highlighting::{Language, Lexer, Theme};

use super::shaping::{Shaped, Shaper};
use super::tokens::{Reach, Token, Tokens, key_of};
use super::typeset::{Glyph, Line, Tint, Typeset};
use crate::base::source::with_plain_line_ends;

const TAB_COLUMNS: usize = 4;
/// Between the line numbers and the code.
const GUTTER_COLUMNS: usize = 2;
const LINE_NUMBER_ALPHA: f32 = 0.45;

#[derive(Clone, Copy, PartialEq)]
pub struct Setting {
    pub language: Language,
    pub theme: Theme,
    pub line_height: f64,
    pub has_line_numbers: bool,
}

struct Grid<'a, 'b> {
    shaper: &'a mut Shaper<'b>,
    shaped: FxHashMap<Box<str>, Option<Shaped>>,
    column_width: f64,
    line_distance: f64,
}

impl Grid<'_, '_> {
    fn shaped(&mut self, grapheme: &str) -> Option<Shaped> {
        if let Some(known) = self.shaped.get(grapheme) {
            return known.clone();
        }
        let shaped = self.shaper.shape(grapheme, 0).into_iter().next();
        self.shaped.insert(grapheme.into(), shaped.clone());
        shaped
    }

    fn cell(&self, line: usize, column: usize, columns: usize) -> Rect {
        let voice = &self.shaper.voices[0];
        let (left, right) =
            (column as f64 * self.column_width, (column + columns) as f64 * self.column_width);
        Rect::new(left, -voice.ascent() * voice.size, right, voice.descent() * voice.size)
            + Vec2::new(0.0, line as f64 * self.line_distance)
    }

    /// A letter from another font is centred in its columns, and shrunk if it is wider.
    fn glyph(&mut self, grapheme: &str, offset: usize, line: usize, cell: Rect) -> Option<Glyph> {
        let shaped = self.shaped(grapheme)?;
        let voice = &self.shaper.voices[0];
        let is_too_wide = shaped.advance * voice.size > cell.width() * 1.001;
        let size = if is_too_wide { cell.width() / shaped.advance } else { voice.size };
        let at = Vec2::new(
            cell.center().x - shaped.advance * size / 2.0,
            line as f64 * self.line_distance,
        );
        Some(Glyph {
            range: offset..offset + grapheme.len(),
            cell,
            line,
            ..shaped.placed(voice, offset, at, size)
        })
    }
}

/// `shaper` has one voice.
pub fn typeset(written: &str, setting: Setting, lexer: Lexer, shaper: &mut Shaper) -> Typeset {
    let text = with_plain_line_ends(written);
    let text: Rc<str> = text.strip_suffix('\n').unwrap_or(&text).into();
    let colors = highlighting::colors(&text, setting.language, setting.theme, lexer);
    let size = shaper.voices[0].size;
    let mut grid = Grid {
        shaper,
        shaped: FxHashMap::default(),
        column_width: 0.0,
        line_distance: size * setting.line_height,
    };
    grid.column_width = grid.shaped("0").map_or(0.6, |zero| zero.advance) * size;
    let count = text.split('\n').count();
    let digits = count.to_string().len().max(2);
    let first_column = if setting.has_line_numbers { digits + GUTTER_COLUMNS } else { 0 };
    let mut typeset =
        Typeset { text: text.clone(), bounds: grid.cell(0, 0, 0), ..Typeset::default() };
    let mut tokens = Tokens::default();
    let mut start = 0;
    for (line, source) in text.split('\n').enumerate() {
        let mut column = 0;
        for (at, grapheme) in source.grapheme_indices(true) {
            let columns = if grapheme == "\t" {
                TAB_COLUMNS - column % TAB_COLUMNS
            } else {
                grapheme.width()
            };
            let cell = grid.cell(line, first_column + column, columns);
            let color = colors.get(colors.partition_point(|(end, _)| *end <= start + at));
            let tint = color.and_then(|(_, color)| *color).map_or(Tint::Host, Tint::Fixed);
            typeset.letters.extend(
                grid.glyph(grapheme, start + at, line, cell).map(|it| Glyph { tint, ..it }),
            );
            column += columns;
        }
        let cell = grid.cell(line, first_column, column);
        typeset.bounds = typeset.bounds.union(cell);
        typeset.lines.push(Line { range: start..start + source.len(), cell });
        tokens.add_line(tokens_of(source, start));
        start += source.len() + 1;
    }
    // They have places after the text's end, so that they glide and fade as tokens do.
    let tint = Tint::Fixed(setting.theme.foreground().with_alpha(LINE_NUMBER_ALPHA));
    for line in (0..count).filter(|_| setting.has_line_numbers) {
        let number = (line + 1).to_string();
        for at in 0..number.len() {
            let cell = grid.cell(line, digits - number.len() + at, 1);
            typeset.ornaments.extend(
                grid.glyph(&number[at..=at], start + at, line, cell).map(|it| Glyph { tint, ..it }),
            );
        }
        tokens.add_line([Token {
            range: start..start + number.len(),
            key: key_of(line),
            reach: Reach::Nearby,
        }]);
        start += number.len();
    }
    Typeset { tokens: tokens.into(), ..typeset }
}

/// Names and numbers, and each other sign by itself.
fn tokens_of(line: &str, offset: usize) -> Vec<Token> {
    let mut tokens = Vec::<Token>::new();
    for (at, grapheme) in line.grapheme_indices(true).filter(|(_, it)| !it.trim().is_empty()) {
        let range = offset + at..offset + at + grapheme.len();
        let is_in_name =
            grapheme.starts_with(|letter: char| letter.is_alphanumeric() || letter == '_');
        match tokens.last_mut() {
            Some(name)
                if is_in_name && name.reach == Reach::Anywhere && name.range.end == range.start =>
            {
                name.range.end = range.end;
                name.key = key_of((name.key, grapheme));
            }
            _ => {
                let reach = if is_in_name { Reach::Anywhere } else { Reach::Nearby };
                tokens.push(Token { range, key: key_of(grapheme), reach });
            }
        }
    }
    tokens
}
