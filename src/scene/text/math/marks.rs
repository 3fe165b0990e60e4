//! From the items of RaTeX's display list to glyphs.

use std::ops::Range;
use std::rc::Rc;

use kurbo::{Affine, BezPath, Cap, PathEl, Rect, Shape as _, Stroke, StrokeOpts, Vec2};
use ratex_font::FontId;
use ratex_types::display_item::{DisplayItem, DisplayList};
use ratex_types::path_command::PathCommand;

use super::boxes::{Mark, MarkKind, number_of};
use crate::geometry::outline::Outline;
use crate::scene::text::fonts::{Fonts, Style};
use crate::scene::text::typeset::{Form, Glyph, Inset};

/// In ems, of the lines of `\cancel` and its like.
const LINE_WIDTH: f64 = 0.046;

/// A form in its place. Lengths are in the formula's ems.
struct Ink {
    form: Rc<Form>,
    origin: Vec2,
    scale: f64,
}

impl Ink {
    fn path(&self) -> BezPath {
        Affine::scale(self.scale).then_translate(self.origin) * &self.form.outline.path
    }

    /// About its own corner, so that it is the same form wherever it stands.
    fn of(path: BezPath) -> Ink {
        let origin = path.bounding_box().origin().to_vec2();
        Ink { form: Form::new(Affine::translate(-origin) * path, None), origin, scale: 1.0 }
    }
}

/// Also gives the characters that no font has.
pub fn glyphs(
    list: &DisplayList,
    marks: &[Mark],
    places: &[Range<usize>],
    size: f64,
    fonts: &Fonts,
) -> (Vec<Glyph>, Vec<char>) {
    let mut inks: Vec<Vec<Ink>> = marks.iter().map(|_| Vec::new()).collect();
    let mut letters_seen = vec![0; marks.len()];
    let mut missing = Vec::new();
    for item in &list.items {
        let (DisplayItem::GlyphPath { color, .. }
        | DisplayItem::Line { color, .. }
        | DisplayItem::Rect { color, .. }
        | DisplayItem::Path { color, .. }) = item;
        let mut number = number_of(*color);
        if marks.get(number).is_some_and(|mark| mark.kind == MarkKind::Run) {
            letters_seen[number] += 1;
            number += letters_seen[number] - 1;
        }
        if let Some(inks) = inks.get_mut(number) {
            inks.extend(ink_of(item, fonts, &mut missing));
        }
    }
    let glyph = |((inks, mark), place): ((Vec<Ink>, &Mark), &Range<usize>)| {
        let Ink { form, origin, scale } = joined(inks, mark.kind).filter(|_| !place.is_empty())?;
        let origin = (origin - Vec2::new(0.0, list.height)) * size;
        let ink = match &form.inset {
            Some(Inset::Art(items)) => {
                crate::display::ink_of(items, Affine::IDENTITY).unwrap_or_default()
            }
            _ => form.outline.bounds,
        };
        let cell = ink.scale_from_origin(scale * size) + origin;
        let range = place.clone();
        Some(Glyph {
            range,
            cell,
            form,
            origin,
            size: scale * size,
            tint: mark.tint,
            line: 0,
            is_right_to_left: false,
        })
    };
    (inks.into_iter().zip(marks).zip(places).filter_map(glyph).collect(), missing)
}

fn joined(mut inks: Vec<Ink>, kind: MarkKind) -> Option<Ink> {
    if inks.len() < 2 {
        return inks.pop();
    }
    let mut paths: Vec<BezPath> = inks.iter().map(Ink::path).collect();
    if let (MarkKind::Root(height), [surd, bar]) = (kind, &mut paths[..]) {
        // The tallest surd of the fonts is three ems high.
        let own = surd.bounding_box();
        let stretch = (height * inks[0].scale / own.height()).max(1.0);
        surd.apply_affine(
            Affine::translate((0.0, own.y0))
                * Affine::scale_non_uniform(1.0, stretch)
                * Affine::translate((0.0, -own.y0)),
        );
        // The bar begins inside the surd, so that no seam shows.
        let rule = bar.bounding_box();
        *bar = rect(Rect { x0: rule.x0.min(own.x1) - rule.height() / 2.0, ..rule });
    }
    // Overlaps must not cancel out.
    let alike =
        paths.into_iter().map(|it| if it.area() < 0.0 { it.reverse_subpaths() } else { it });
    Some(Ink::of(alike.flatten().collect()))
}

fn rect(rect: Rect) -> BezPath {
    Outline::rect(rect.abs(), 0.0).path
}

fn ink_of(item: &DisplayItem, fonts: &Fonts, missing: &mut Vec<char>) -> Option<Ink> {
    Some(match *item {
        DisplayItem::GlyphPath { x, y, scale, ref font, char_code, .. } => {
            let letter = ratex_font::katex_ttf_glyph_char(
                FontId::parse(font).unwrap_or(FontId::MainRegular),
                char_code,
            );
            let in_font = |name: &str| fonts.for_maths(name)?.form_of(letter);
            let form = in_font(font)
                .or_else(|| in_font(FontId::MainRegular.as_str()))
                .or_else(|| fonts.fallback(letter, Style::REGULAR)?.form_of(letter));
            missing.extend((form.is_none() && !letter.is_whitespace()).then_some(letter));
            Ink {
                form: form.or_else(|| fonts.fallback('□', Style::REGULAR)?.form_of('□'))?,
                origin: Vec2::new(x, y),
                scale,
            }
        }
        DisplayItem::Line { x, y, width, thickness, dashed, .. } => {
            let dash = if dashed { (4.0 * thickness).max(width / 2000.0) } else { width };
            let count = if dashed { (width / (2.0 * dash)).ceil() as usize } else { 1 };
            let dashes = (0..count).flat_map(|index| {
                let left = x + 2.0 * dash * index as f64;
                rect(Rect::new(
                    left,
                    y - thickness / 2.0,
                    (left + dash).min(x + width),
                    y + thickness / 2.0,
                ))
            });
            Ink::of(dashes.collect())
        }
        DisplayItem::Rect { x, y, width, height, .. } => {
            Ink::of(rect(Rect::from_origin_size((x, y), (width, height))))
        }
        DisplayItem::Path { x, y, ref commands, fill, .. } => {
            let path = Affine::translate((x, y)) * path_of(commands);
            let style = Stroke::new(LINE_WIDTH).with_caps(Cap::Butt);
            let is_drawable = path.is_finite() && path.control_box().size().max_side() < 1e6;
            Ink::of(if fill || !is_drawable {
                path
            } else {
                kurbo::stroke(path, &style, &StrokeOpts::default(), 1e-4)
            })
        }
    })
}

fn path_of(commands: &[PathCommand]) -> BezPath {
    let elements = commands.iter().map(|command| match *command {
        PathCommand::MoveTo { x, y } => PathEl::MoveTo((x, y).into()),
        PathCommand::LineTo { x, y } => PathEl::LineTo((x, y).into()),
        PathCommand::QuadTo { x1, y1, x, y } => PathEl::QuadTo((x1, y1).into(), (x, y).into()),
        PathCommand::CubicTo { x1, y1, x2, y2, x, y } => {
            PathEl::CurveTo((x1, y1).into(), (x2, y2).into(), (x, y).into())
        }
        PathCommand::Close => PathEl::ClosePath,
    });
    elements.skip_while(|element| !matches!(element, PathEl::MoveTo(_))).collect()
}
