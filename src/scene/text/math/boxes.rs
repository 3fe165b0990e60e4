//! Reads RaTeX's boxes in the order in which one writes. Its display list does not say where an item came
//! from, so each box that has ink gets the number of its mark in place of its colour.

use std::mem::discriminant;
use std::sync::LazyLock;

use ratex_font::FontId;
use ratex_layout::layout_box::{BoxContent, VBoxChildKind};
use ratex_layout::{LayoutBox, LayoutOptions};
use ratex_types::color::Color as TexColor;
use ratex_types::path_command::PathCommand;

use crate::base::limits;
use crate::motion::color::Color;
use crate::scene::text::tokens::key_of;
use crate::scene::text::typeset::Tint;

pub const UNCOLORED: TexColor = TexColor { r: -1.0, g: 0.0, b: 0.0, a: 1.0 };

const BAR: char = '─';
const ROOT: char = '√';
const FRAME: char = '▭';
const GRID: char = '┼';
const STRETCHY: char = '⌒';

#[derive(Default)]
pub struct Reading {
    pub signs: Vec<Sign>,
    /// One for each `Symbol`, in order.
    pub marks: Vec<Mark>,
}

#[derive(Clone, Copy)]
pub enum Sign {
    Symbol {
        letter: char,
        font: FontId,
    },
    /// Any room, which ends a word or a number.
    Gap,
    Open(Structure),
    Close,
    /// Between the cells of an array.
    Break,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Structure {
    Subscript,
    Superscript,
    Group,
}

/// What becomes one glyph.
pub struct Mark {
    pub tint: Tint,
    pub kind: MarkKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MarkKind {
    /// All items that have its number.
    Whole,
    /// The first of a run of letters, whose items take this mark and those after it in turn.
    Run,
    /// With the height, in its own ems, that it must reach down over.
    Root(f64),
}

pub fn number_of(tag: TexColor) -> usize {
    tag.r as usize
}

pub fn tag(root: &mut LayoutBox) -> Reading {
    let mut reading = Reading::default();
    reading.read(root);
    reading
}

impl Reading {
    fn mark(&mut self, color: TexColor, letter: char, font: FontId, kind: MarkKind) -> TexColor {
        let tint = match color.r < 0.0 {
            true => Tint::Host,
            false => Tint::Fixed(Color::new([color.r, color.g, color.b, color.a])),
        };
        self.signs.push(Sign::Symbol { letter, font });
        self.marks.push(Mark { tint, kind });
        TexColor { r: (self.marks.len() - 1) as f32, ..UNCOLORED }
    }

    fn rule(&mut self, color: &mut TexColor, letter: char) {
        *color = self.mark(*color, letter, FontId::MainRegular, MarkKind::Whole);
    }

    fn enclosed(&mut self, structure: Structure, read: impl FnOnce(&mut Self)) {
        self.signs.push(Sign::Open(structure));
        read(self);
        self.signs.push(Sign::Close);
    }

    fn group(&mut self, body: &mut LayoutBox) {
        self.enclosed(Structure::Group, |this| this.read(body));
    }

    fn read(&mut self, part: &mut LayoutBox) {
        limits::with_stack(|| self.read_content(part));
    }

    fn read_content(&mut self, part: &mut LayoutBox) {
        use Structure::*;
        let color = &mut part.color;
        match &mut part.content {
            BoxContent::HBox(_)
            | BoxContent::VBox(_)
            | BoxContent::RaiseBox { .. }
            | BoxContent::Scaled { .. } => {
                plain_children(part).into_iter().for_each(|it| self.read(it))
            }
            BoxContent::Glyph { font_id, char_code } => {
                *color = self.mark(*color, letter_of(*char_code), *font_id, MarkKind::Whole);
            }
            BoxContent::GlyphRun { glyphs } => {
                let mut tags = glyphs.iter().map(|it| {
                    self.mark(*color, letter_of(it.char_code), it.font_id, MarkKind::Run)
                });
                let first = tags.next();
                tags.for_each(drop);
                *color = first.unwrap_or(*color);
            }
            BoxContent::Rule { .. } => self.rule(color, BAR),
            BoxContent::SvgPath { .. } => self.rule(color, STRETCHY),
            BoxContent::Kern if part.width != 0.0 => self.signs.push(Sign::Gap),
            BoxContent::Kern | BoxContent::Empty => {}
            BoxContent::Fraction { numer, denom, bar_thickness, .. } => {
                self.enclosed(Group, |this| {
                    this.group(numer);
                    if *bar_thickness > 0.0 {
                        this.rule(color, BAR);
                    }
                    this.group(denom);
                })
            }
            BoxContent::SupSub { base, sup, sub, .. }
            | BoxContent::OpLimits { base, sup, sub, .. } => {
                self.read(base);
                for (structure, script) in [(Subscript, sub), (Superscript, sup)] {
                    script.iter_mut().for_each(|it| self.enclosed(structure, |this| this.read(it)));
                }
            }
            BoxContent::Radical { body, index, rule_thickness, .. } => {
                self.enclosed(Group, |this| {
                    index.iter_mut().for_each(|index| this.group(index));
                    let kind = MarkKind::Root(part.height + part.depth - *rule_thickness);
                    *color = this.mark(*color, ROOT, FontId::MainRegular, kind);
                    this.group(body);
                })
            }
            BoxContent::Accent { base, accent, .. } => self.enclosed(Group, |this| {
                this.read(base);
                this.read(accent);
            }),
            BoxContent::LeftRight { left, right, inner } => {
                self.delimiter(left, 0);
                self.read(inner);
                self.delimiter(right, 1);
            }
            BoxContent::Array { cells, row_tags, col_separators, hlines_before_row, .. } => self
                .enclosed(Group, |this| {
                    for (row, tag) in cells
                        .iter_mut()
                        .zip(row_tags.iter_mut().map(Some).chain(std::iter::repeat_with(|| None)))
                    {
                        for cell in row.iter_mut().chain(tag.into_iter().flatten()) {
                            this.read(cell);
                            this.signs.push(Sign::Break);
                        }
                    }
                    if col_separators.iter().any(Option::is_some)
                        || hlines_before_row.iter().any(|it| !it.is_empty())
                    {
                        this.rule(color, GRID);
                    }
                }),
            BoxContent::Framed { body, bg_color, border_color, has_border, .. } => {
                self.enclosed(Group, |this| {
                    if let Some(color) = bg_color {
                        let TexColor { r, g, b, a } = *color;
                        this.rule(color, FRAME);
                        this.marks[number_of(*color)].tint =
                            Tint::Backdrop(Color::new([r, g, b, a]));
                    }
                    if *has_border {
                        this.rule(border_color, FRAME);
                    }
                    this.read(body);
                })
            }
            BoxContent::Angl { body, .. }
            | BoxContent::Overline { body, .. }
            | BoxContent::Underline { body, .. } => self.enclosed(Group, |this| {
                this.read(body);
                this.rule(color, BAR);
            }),
            BoxContent::ProofTree { children, .. } => self.enclosed(Group, |this| {
                children.iter_mut().for_each(|child| this.group(&mut child.box_));
                this.rule(color, GRID);
            }),
        }
    }

    /// A tall one is a path or a stack of parts, and is yet the same symbol as a short one.
    fn delimiter(&mut self, part: &mut LayoutBox, side: usize) {
        let known = signature(part)
            .and_then(|own| TALL_DELIMITERS.iter().find(|it| it.0 == side && it.1 == own));
        let Some(&(.., letter)) = known else { return self.read(part) };
        let own = first_ink(part).map_or(UNCOLORED, |it| it.color);
        recolor(part, self.mark(own, letter, FontId::MainRegular, MarkKind::Whole));
    }
}

fn letter_of(code: u32) -> char {
    char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// Those of a box that only arranges them.
fn plain_children(part: &mut LayoutBox) -> Vec<&mut LayoutBox> {
    match &mut part.content {
        BoxContent::HBox(children) => children.iter_mut().collect(),
        BoxContent::VBox(children) => {
            let boxes = children.iter_mut().filter_map(|child| match &mut child.kind {
                VBoxChildKind::Box(child) => Some(&mut **child),
                VBoxChildKind::Kern(_) => None,
            });
            boxes.collect()
        }
        BoxContent::RaiseBox { body, .. } | BoxContent::Scaled { body, .. } => vec![body],
        _ => Vec::new(),
    }
}

fn recolor(part: &mut LayoutBox, tag: TexColor) {
    part.color = tag;
    plain_children(part).into_iter().for_each(|child| recolor(child, tag));
}

fn first_ink(part: &mut LayoutBox) -> Option<&mut LayoutBox> {
    match part.content {
        BoxContent::Glyph { .. } | BoxContent::SvgPath { .. } => Some(part),
        _ => plain_children(part).into_iter().find_map(first_ink),
    }
}

/// The same for a tall delimiter at any height.
fn signature(part: &mut LayoutBox) -> Option<u64> {
    match &first_ink(part)?.content {
        BoxContent::SvgPath { commands, .. } => {
            Some(key_of(commands.iter().map(discriminant::<PathCommand>).collect::<Vec<_>>()))
        }
        BoxContent::Glyph { char_code, .. } => Some(key_of(char_code)),
        _ => None,
    }
}

/// Each with its side and its signature, found by setting it.
static TALL_DELIMITERS: LazyLock<Vec<(usize, u64, char)>> = LazyLock::new(|| {
    let pairs = [
        ("(", ")", ['(', ')']),
        ("[", "]", ['[', ']']),
        ("\\{", "\\}", ['{', '}']),
        ("|", "|", ['∣', '∣']),
        ("\\|", "\\|", ['∥', '∥']),
        ("\\lfloor", "\\rfloor", ['⌊', '⌋']),
        ("\\lceil", "\\rceil", ['⌈', '⌉']),
    ];
    fn both_sides(part: &mut LayoutBox) -> Option<[Option<u64>; 2]> {
        match &mut part.content {
            BoxContent::LeftRight { left, right, .. } => Some([signature(left), signature(right)]),
            _ => plain_children(part).into_iter().find_map(both_sides),
        }
    }
    let mut known = Vec::new();
    for (left, right, letters) in pairs {
        let nodes = ratex_parser::parse(&format!("\\left{left}\\rule{{0em}}{{6em}}\\right{right}"));
        let mut root = ratex_layout::layout(&nodes.unwrap_or_default(), &LayoutOptions::default());
        let sides = both_sides(&mut root).into_iter().flatten().enumerate();
        known.extend(sides.filter_map(|(side, own)| Some((side, own?, letters[side]))));
    }
    known
});
