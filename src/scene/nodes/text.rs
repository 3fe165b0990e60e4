//! The Text node, and its glyphs.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use kurbo::{Affine, Rect};

use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::interpolation::unit;
use crate::base::limits;
use crate::base::number::grouped;
use crate::catalog::attribute::{attributes, boolean, choice, number, optional, stored, string};
use crate::catalog::{Attr, BaseType, Choice, Class, ClassInfo, Initial};
use crate::display::{Content, Geometry, Item, Shape};
use crate::geometry::outline::Outline;
use crate::scene::Reader;
use crate::scene::attributes::PAINT;
use crate::scene::descriptor::{
    Behavior, Descriptor, Extras, Getter, Leaf, Node, Piece, PiecePair, Pivot, Validation,
    computed, describe,
};
use crate::scene::outlines::cache;
use crate::scene::text::file::damaged;
use crate::scene::text::fonts::Style;
use crate::scene::text::lines::{Cluster, Setting, TextLayout};
use crate::scene::text::request::face_for;
use crate::scene::text::shaping::Shaper;
use crate::value::{Store, Value};

attributes! {
    STRING = string("text", "What it says. `\\n` starts a line.");
    FONT = optional("font", BaseType::String, "An installed font's name, or a TrueType, OpenType or WOFF file. With none, it is the built-in DejaVu Sans.");
    SIZE = number("size", 24.0, "The font's size in pixels.");
    WEIGHT = stored("weight", BaseType::Weight.one(), Initial::Number(400.0), "From 100 to 900. `NORMAL` is 400 and `BOLD` 700.");
    ITALIC = boolean("italic", false, "Whether it slants.");
    ALIGN = choice("align", &[Choice::Left, Choice::Center, Choice::Right], "Which point of each line lies at `x`.");
    VALIGN = choice("valign", &[Choice::Baseline, Choice::Top, Choice::Center, Choice::Middle, Choice::Bottom],
        "Which height of the text lies at `y`. `CENTER` and `MIDDLE` are the same.");
    MAX_WIDTH = optional("maxWidth", BaseType::Number, "Lines wrap to stay within this.");
    LINE_HEIGHT = number("lineHeight", 1.2, "The distance between baselines, as a multiple of `size`.");
    LETTER_SPACING = number("letterSpacing", 0.0, "Pixels added between letters, but not within a word of a joined script such as Arabic.");
    TABULAR = boolean("tabular", false, "Whether all digits are equally wide, so that a counter holds still.");
    REVEAL = number("reveal", 1.0, "The fraction of its letters that show.");
    GLYPHS = computed("glyphs", BaseType::Class(Class(&GLYPH)).sequence(), &Getter::Always(glyphs),
        "A node for each letter, for per-letter motion.");
    GLYPH_TEXT = computed("text", BaseType::String.one(), &Getter::Always(glyph_text), "The characters that it draws.");
}

pub static TEXT: ClassInfo = describe(&Descriptor {
    name: "Text",
    doc: "Shaped text. `(x, y)` is the start of its first baseline.",
    example: "Text { x: 480, y: 90, text: \"Hello\", size: 64, align: CENTER }",
    attributes: &[&[
        STRING,
        FONT,
        SIZE,
        WEIGHT,
        ITALIC,
        ALIGN,
        VALIGN,
        MAX_WIDTH,
        LINE_HEIGHT,
        LETTER_SPACING,
        TABULAR,
        REVEAL,
        GLYPHS,
    ]],
    validation: Some(Validation { reads: &[FONT, WEIGHT, ITALIC], check: check_font }),
    behavior: Behavior::Node(Node::Leaf(Leaf {
        pivot: Pivot::Center,
        frame: |reader, node| Ok(text_layout(reader, node)?.bounds),
        content: text,
        extras: Extras {
            outline: Some(|reader, node| Ok(Geometry::Path(text_layout(reader, node)?.whole()))),
            has_baseline: true,
            changed_pieces: Some(changed_glyphs),
            ..Extras::NONE
        },
    })),
});

pub static GLYPH: ClassInfo = describe(&Descriptor {
    name: "Glyph",
    doc: "A letter of a Text, from its `glyphs`. Its `(x, y)` is an offset from where the text puts it.",
    example: "Text { text: \"Hi\" }.glyphs[0].y = -10",
    attributes: &[&[GLYPH_TEXT], PAINT],
    validation: None,
    behavior: Behavior::Node(Node::Leaf(Leaf {
        pivot: Pivot::Center,
        frame: glyph_box,
        content: lone_glyph,
        extras: Extras { piece: Some(Piece { inherited, host }), ..Extras::NONE },
    })),
});

#[derive(Default)]
struct LayoutCache(RefCell<Option<Rc<TextLayout>>>);

/// Which cluster a glyph is. Its Text is its one companion, and the Text's companions are its glyphs.
#[derive(Default)]
struct ClusterIndex(Cell<usize>);

fn check_font(reader: &mut Reader, node: &Rc<Store>) -> Fallible<()> {
    if !node.has(FONT) && !node.has(WEIGHT) {
        return Ok(());
    }
    let name = reader.string(node, FONT)?.unwrap_or_default();
    let style = font_style(reader, node)?;
    face_for(reader, node, &name, style).map(drop)
}

fn font_style(reader: &mut Reader, node: &Store) -> Fallible<Style> {
    let weight = match reader.value(node, WEIGHT)? {
        Value::Number(weight) => weight.clamp(1.0, 1000.0).round() as u16,
        Value::Choice(Choice::Bold) => 700,
        _ => 400,
    };
    Ok(Style { weight, italic: reader.boolean(node, ITALIC)? })
}

fn text_layout(reader: &mut Reader, node: &Store) -> Fallible<Rc<TextLayout>> {
    let setting = Setting {
        text: reader.string(node, STRING)?.unwrap_or_default(),
        font: reader.string(node, FONT)?,
        style: font_style(reader, node)?,
        size: reader.size(node, SIZE)?,
        align: reader.choice(node, ALIGN)?.unwrap_or(Choice::Left),
        valign: reader.choice(node, VALIGN)?.unwrap_or(Choice::Baseline),
        max_width: match reader.value(node, MAX_WIDTH)? {
            Value::Number(width) => width,
            _ => f64::INFINITY,
        },
        line_height: reader.number(node, LINE_HEIGHT)?,
        letter_spacing: reader.number(node, LETTER_SPACING)?,
        tabular: reader.boolean(node, TABULAR)?,
    };
    let cache = cache::<LayoutCache>(node);
    if let Some(layout) = cache.0.borrow().as_ref().filter(|layout| layout.setting == setting) {
        return Ok(layout.clone());
    }
    if setting.text.len() > limits::TEXT_BYTES {
        let limit = grouped(limits::TEXT_BYTES as u64);
        return Err(Diagnostic::error(format!("this Text is over the limit of {limit} bytes"))
            .at(node.span()));
    }
    // Each letter has its outline, of some dozens of curves.
    reader.memory.take(setting.text.len() * 4000).at(node.span())?;
    let font = setting.font.clone().unwrap_or_default();
    let face = face_for(reader, node, &font, setting.style)?;
    let mut shaper = Shaper::new(&reader.scene.fonts, &face, setting.style, setting.tabular);
    let layout = Rc::new(TextLayout::new(setting, &mut shaper));
    if shaper.met_damage {
        return Err(damaged(&font).at(node.span()));
    }
    for letter in shaper.missing.into_iter().take(5) {
        let warning = Diagnostic::warning(format!(
            "no font has the character {letter} (U+{:04X}), so it is drawn as a box",
            u32::from(letter)
        ));
        reader.context.warn(
            warning
                .at(node.span())
                .help("install a font that has it as an outline, or name such a file with `font`"),
        );
    }
    cache.0.replace(Some(layout.clone()));
    Ok(layout)
}

/// It is one shape until a script changes a glyph. Then each letter is drawn, and trimmed, by itself.
fn text(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Content> {
    let layout = text_layout(reader, node)?;
    let shown = (unit(reader.number(node, REVEAL)?) * layout.clusters.len() as f64 + 1e-9) as usize;
    let glyphs = node.companions();
    if glyphs.iter().all(|glyph| glyph.is_unclaimed()) {
        let outline =
            if shown == layout.clusters.len() { layout.whole() } else { layout.first(shown) };
        return lettered(reader, outline, &[node], layout.bounds);
    }
    let mut items = Vec::with_capacity(shown);
    // An export names each layer after its node.
    let id = if reader.origins.is_some() { node.serial } else { 0 };
    for (index, cluster) in layout.clusters[..shown].iter().enumerate() {
        let outline = cluster.outline();
        items.extend(match glyphs.get(index).filter(|glyph| !glyph.is_unclaimed()) {
            Some(glyph) => reader.piece_item(glyph, |reader| {
                lettered(reader, outline, &[node, glyph], layout.bounds)
            })?,
            None => {
                Some(Item { id, ..Item::piece(lettered(reader, outline, &[node], layout.bounds)?) })
            }
        });
    }
    Ok(Content::group(items))
}

/// Later `styles` override earlier ones.
fn lettered(
    reader: &mut Reader,
    outline: Arc<Outline>,
    styles: &[&Rc<Store>],
    frame: Rect,
) -> Fallible<Content> {
    let mut shape = Shape { is_solid_to_clicks: true, ..Shape::bare(Geometry::Path(outline)) };
    styles.iter().try_for_each(|node| reader.restyle(&mut shape, node, frame))?;
    Ok(Content::Shape(shape))
}

fn glyphs(reader: &mut Reader, text: &Rc<Store>) -> Fallible<Value> {
    let count = text_layout(reader, text)?.clusters.len();
    if let Some(list) = text.lent_sequence(GLYPHS, |list| list.len() == count) {
        return Ok(Value::Sequence(list));
    }
    let glyph = |index| {
        Value::Object(text.companion(index).unwrap_or_else(|| {
            let glyph = Store::object(Class(&GLYPH), text.span(), Vec::new());
            cache::<ClusterIndex>(&glyph).0.set(index);
            text.lend(&glyph);
            text.add_companion(&glyph);
            glyph
        }))
    };
    Ok(text.lend_sequence(GLYPHS, (0..count).map(glyph).collect()))
}

/// `None` once its Text has become too short for it.
fn with_cluster<T>(
    reader: &mut Reader,
    glyph: &Store,
    work: impl FnOnce(&TextLayout, &Cluster) -> T,
) -> Fallible<Option<T>> {
    let Some(text) = glyph.companion(0) else { return Ok(None) };
    let layout = text_layout(reader, &text)?;
    let cluster = layout.clusters.get(cache::<ClusterIndex>(glyph).0.get());
    Ok(cluster.map(|cluster| work(&layout, cluster)))
}

fn glyph_box(reader: &mut Reader, glyph: &Rc<Store>) -> Fallible<Rect> {
    Ok(with_cluster(reader, glyph, |_, cluster| cluster.cell)?.unwrap_or_default())
}

fn glyph_text(reader: &mut Reader, glyph: &Rc<Store>) -> Fallible<Value> {
    let text = with_cluster(reader, glyph, |layout, cluster| {
        Value::text(&layout.setting.text[cluster.range.clone()])
    })?;
    Ok(text.unwrap_or_else(|| Value::text("")))
}

/// A glyph that a script has put in some `content` by itself.
fn lone_glyph(reader: &mut Reader, glyph: &Rc<Store>) -> Fallible<Content> {
    match (
        glyph.companion(0),
        with_cluster(reader, glyph, |layout, cluster| (cluster.outline(), layout.bounds))?,
    ) {
        (Some(text), Some((outline, frame))) => lettered(reader, outline, &[&text, glyph], frame),
        _ => Ok(Content::group(Vec::new())),
    }
}

fn inherited(reader: &mut Reader, glyph: &Rc<Store>, attr: Attr) -> Fallible<Option<Value>> {
    glyph.companion(0).map(|text| reader.value(&text, attr)).transpose()
}

fn host(_: &mut Reader, glyph: &Rc<Store>) -> Fallible<Option<(Rc<Store>, Affine)>> {
    Ok(glyph.companion(0).map(|text| (text, Affine::IDENTITY)))
}

fn changed_glyphs(
    reader: &mut Reader,
    text: &Rc<Store>,
    copy: &Rc<Store>,
) -> Fallible<Vec<PiecePair>> {
    let ours = text.companions();
    if ours.iter().all(|glyph| glyph.is_unclaimed()) {
        return Ok(Vec::new());
    }
    glyphs(reader, copy)?;
    Ok(ours.into_iter().zip(copy.companions()).filter(|(own, _)| !own.is_unclaimed()).collect())
}
