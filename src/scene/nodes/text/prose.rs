//! The Text node, and the Spans in it.

use std::rc::Rc;

use kurbo::Rect;
use smallvec::SmallVec;

use super::wordings::{self, Lettered, Set, Shelf, Words};
use super::*;
use crate::base::parts::part;
use crate::catalog::ClassInfo;
use crate::motion::color::Color;
use crate::scene::descriptor::read_in;
use crate::scene::descriptor::{Behavior, Descriptor, Node, Validation, describe};
use crate::scene::nodes::stage::DEFAULT_FONT;
use crate::scene::text::face::Face;
use crate::scene::text::file::damaged;
use crate::scene::text::lines::{self, Finish, Setting};
use crate::scene::text::request::face_for;
use crate::scene::text::selection::Pattern;
use crate::scene::text::shaping::{INLINE, Inline, Shaper, Voice};
use crate::scene::text::typeset::{Tint, Typeset};
use crate::value::{Glide, mismatch};

pub static TEXT: ClassInfo = describe(&Descriptor {
    name: "Text",
    doc: "Shaped text. `(x, y)` is the start of its first baseline.",
    example: "Text { x: 480, y: 90, text: \"Hello\", size: 64, align: CENTER }",
    attributes: &[&[
        WORDS,
        FONT,
        SIZE,
        WEIGHT,
        ITALIC,
        ALIGN,
        VALIGN,
        MAX_WIDTH,
        MAX_LINES,
        LINE_HEIGHT,
        LETTER_SPACING,
        TABULAR,
        REVEAL,
        GLYPHS,
        EACH_WORD,
        LINES,
    ]],
    validation: Some(Validation {
        reads: &[FONT, WEIGHT, ITALIC],
        check: read_in!(text, check_font as ()),
    }),
    behavior: Behavior::Node(Node::Leaf(leaf(
        || part!(text, PROSE as &'static Lettered),
        drawing::content,
    ))),
});

pub static SPAN: ClassInfo = describe(&Descriptor {
    name: "Span",
    doc: "A stretch of a Text's `text` that has a look of its own.",
    example: "Text { text: [\"A \", Span { text: \"bold\", weight: BOLD, fill: tomato }, \" move\"] }",
    attributes: &[&[SPAN_TEXT, SPAN_FONT, SPAN_SIZE, SPAN_WEIGHT, SPAN_ITALIC, SPAN_FILL, UNDERLINE]],
    validation: None,
    behavior: Behavior::Span,
})
.inline();

static PROSE: &Lettered = &Lettered {
    source: |_| WORDS,
    set,
    pattern: |_, _, what, _| Ok(Pattern::literal(what)),
    plain_fill: |_, _| Ok(Color::BLACK),
};

#[derive(Clone, PartialEq)]
struct Font {
    /// With the object that names it, since a file is relative to that one's script.
    name: Option<(Rc<str>, Namer)>,
    style: Style,
    size: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Namer {
    Stage,
    Text,
    Span(usize),
}

/// An item of a `text` that is a sequence.
#[derive(PartialEq)]
struct Stretch {
    end: usize,
    font: Font,
    inline: Option<Inline>,
    tint: Tint,
    is_underlined: bool,
}

/// All that its typeset is made from.
#[derive(PartialEq)]
struct Key {
    text: Rc<str>,
    font: Font,
    stretches: Vec<Stretch>,
    setting: Setting,
    tabular: bool,
}

fn check_font(reader: &mut Reader, node: &Rc<Store>) -> Fallible<()> {
    // The Stage's font may be yet to come.
    if !node.has(FONT)
        && (!node.has(WEIGHT)
            || reader.scene.stage_object().has(DEFAULT_FONT)
            || reader.scene.declared_stage().is_none())
    {
        return Ok(());
    }
    let name = reader.string(node, FONT)?.unwrap_or_default();
    let style = font_style(reader, node)?;
    face_for(reader, node, &name, style).map(drop)
}

fn font_style(reader: &mut Reader, node: &Store) -> Fallible<Style> {
    Ok(Style { weight: weight_of(reader, node, WEIGHT)?, italic: reader.boolean(node, ITALIC)? })
}

fn set(reader: &mut Reader, node: &Rc<Store>, words: Words, shelf: &mut Shelf) -> Fallible<Set> {
    let name = match reader.string(node, FONT)? {
        Some(name) => Some((name, Namer::Text)),
        None => {
            reader.string(&reader.scene.stage_object(), DEFAULT_FONT)?.map(|it| (it, Namer::Stage))
        }
    };
    let font = Font { name, style: font_style(reader, node)?, size: reader.size(node, SIZE)? };
    let number = |value: Value| value.number();
    let setting = Setting {
        align: reader.choice(node, ALIGN)?.unwrap_or(Choice::Left),
        valign: reader.choice(node, VALIGN)?.unwrap_or(Choice::Baseline),
        max_width: number(reader.value(node, MAX_WIDTH)?).unwrap_or(f64::INFINITY),
        max_lines: number(reader.value(node, MAX_LINES)?).map(|count| count as usize),
        line_height: reader.number(node, LINE_HEIGHT)?,
        letter_spacing: reader.number(node, LETTER_SPACING)?,
    };
    let (text, items, stretches) = match words.value {
        Value::String(text) => (text.clone(), Vec::new(), Vec::new()),
        several => {
            let items = several.things(reader.context)?;
            let (text, stretches) = joined(reader, node, &items, &font)?;
            (text, items, stretches)
        }
    };
    let key = Key { text, font, stretches, setting, tabular: reader.boolean(node, TABULAR)? };
    let typeset = shelf.get(key, |key| typeset(reader, node, key, &items))?;
    Ok(Set { typeset, items })
}

fn joined(
    reader: &mut Reader,
    node: &Store,
    items: &[Value],
    base: &Font,
) -> Fallible<(Rc<str>, Vec<Stretch>)> {
    let mut text = String::new();
    let mut stretches = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let mut stretch = Stretch {
            end: 0,
            font: base.clone(),
            inline: None,
            tint: Tint::Host,
            is_underlined: false,
        };
        let font = &mut stretch.font;
        match item {
            Value::String(own) => text += own,
            Value::Object(span) if item.is(BaseType::Class(Class(&SPAN))) => {
                text += &reader.string(span, SPAN_TEXT)?.unwrap_or_default();
                font.name = reader
                    .string(span, SPAN_FONT)?
                    .map(|it| (it, Namer::Span(index)))
                    .or(font.name.take());
                font.size = reader.number_or(span, SPAN_SIZE, base.size)?.max(0.0);
                if span.has(SPAN_WEIGHT) {
                    font.style.weight = weight_of(reader, span, SPAN_WEIGHT)?;
                }
                if let Value::Boolean(italic) = reader.value(span, SPAN_ITALIC)? {
                    font.style.italic = italic;
                }
                stretch.tint = if span.has(SPAN_FILL) { Tint::Span(index) } else { Tint::Host };
                stretch.is_underlined = reader.boolean(span, UNDERLINE)?;
            }
            Value::Object(math) if item.is(BaseType::Class(Class(&MATH))) => {
                text.push(INLINE);
                let own_size = reader.size(math, MATH_SIZE)?;
                font.size = if math.has(MATH_SIZE) { own_size } else { base.size };
                let bounds = wordings::of(reader, math)?.bounds();
                let frame = if own_size > 0.0 {
                    bounds.scale_from_origin(1.0 / own_size)
                } else {
                    Rect::ZERO
                };
                let Value::String(tex) = Glide::as_read(reader.value(math, TEX)?) else { continue };
                stretch.inline = Some(Inline { index, tex, frame });
            }
            _ => return Err(mismatch("each item of `text`", BaseType::Words.one(), item)),
        }
        if text.len() > limits::TEXT_BYTES {
            make_room(reader, node, text.len())?;
        }
        stretches.push(Stretch { end: text.len(), ..stretch });
    }
    Ok((text.into(), stretches))
}

fn face_of(
    reader: &mut Reader,
    node: &Rc<Store>,
    font: &Font,
    items: &[Value],
) -> Fallible<Rc<Face>> {
    let (name, namer) = font.name.clone().unwrap_or(("".into(), Namer::Text));
    let namer = match namer {
        Namer::Stage => reader.scene.stage_object(),
        Namer::Text => node.clone(),
        Namer::Span(index) => items[index].object().unwrap_or(node).clone(),
    };
    face_for(reader, &namer, &name, font.style).at(namer.span())
}

fn typeset(reader: &mut Reader, node: &Rc<Store>, key: &Key, items: &[Value]) -> Fallible<Typeset> {
    make_room(reader, node, key.text.len())?;
    let base =
        Voice::throughout(face_of(reader, node, &key.font, items)?, key.font.style, key.font.size);
    let mut voices = SmallVec::<[Voice; 1]>::new();
    let mut fonts = SmallVec::<[&Font; 1]>::new();
    // What differs only in its finish is shaped together.
    let is_one_voice =
        |a: &Stretch, b: &Stretch| a.font == b.font && a.inline.is_none() && b.inline.is_none();
    for Stretch { end, font, inline, .. } in
        key.stretches.chunk_by(is_one_voice).filter_map(<[_]>::last)
    {
        let face = face_of(reader, node, font, items)?;
        voices.push(Voice {
            end: *end,
            face,
            style: font.style,
            size: font.size,
            inline: inline.clone(),
        });
        fonts.push(font);
    }
    voices.push(base.clone());
    fonts.push(&key.font);
    let finish = |&Stretch { end, tint, is_underlined, .. }| Finish { end, tint, is_underlined };
    let finishes: Vec<Finish> = key.stretches.iter().map(finish).collect();
    let mut shaper = Shaper::new(&reader.scene.fonts, &voices, key.tabular);
    let typeset = lines::typeset(key.text.clone(), &base, &finishes, key.setting, &mut shaper);
    if let Some(voice) = shaper.damaged {
        return Err(damaged(fonts[voice].name.as_ref().map_or("", |(name, _)| name)));
    }
    if key.setting.max_lines.is_some() && key.setting.max_width == f64::INFINITY {
        let warning = Diagnostic::warning("`maxLines` does nothing without `maxWidth`");
        reader
            .context
            .warn(warning.at(node.span()).help("give it the width that its lines must fit"));
    }
    warn_of_missing(reader, node, shaper.missing);
    Ok(typeset)
}
