//! The Code node.

use std::rc::Rc;

use kurbo::Rect;

use super::drawing::{self, Focus, Look};
use super::wordings::{self, Lettered, Set, Shelf, Wordings, Words};
use super::*;
use crate::base::interpolation::{mix, share_of, unit};
use crate::base::parts::part;
use crate::base::source::with_plain_line_ends;
use crate::catalog::ClassInfo;
use crate::display::{Content, Geometry, Item, Paint, Shape};
use crate::io::text;
use crate::scene::assets::Asset;
use crate::scene::descriptor::read_in;
use crate::scene::descriptor::{Behavior, Descriptor, Node, Validation, describe};
use crate::scene::nodes::stage;
use crate::scene::text::code::{self, Language, Setting, Theme};
use crate::scene::text::file::damaged;
use crate::scene::text::fonts::CODE_FAMILY;
use crate::scene::text::request::face_for;
use crate::scene::text::selection::Pattern;
use crate::scene::text::shaping::{Shaper, Voice};
use crate::scene::text::typeset::Typeset;
use crate::value::Glide;

/// Of the band behind the highlighted lines, in the colour of plain text.
const BAND_ALPHA: f64 = 0.09;

pub static CODE: ClassInfo = describe(&DESCRIPTOR);

static DESCRIPTOR: Descriptor = Descriptor {
    name: "Code",
    doc: "Highlighted source code. `(x, y)` is the start of its first baseline.",
    example: "Code { x: 20, y: 40, text: \"print(6 * 7)\", language: \"python\", lineNumbers: true }",
    attributes: &[
        &[
            LISTING,
            FILE,
            LANGUAGE,
            THEME,
            SIZE,
            LINE_NUMBERS,
            HIGHLIGHT,
            CODE_FONT,
            WEIGHT,
            CODE_LINE_HEIGHT,
            REVEAL,
            GLYPHS,
            LINES,
        ],
        &[WRITTEN],
    ],
    validation: Some(Validation {
        reads: &[
            FILE,
            LISTING,
            LANGUAGE,
            THEME,
            SIZE,
            LINE_NUMBERS,
            CODE_FONT,
            WEIGHT,
            CODE_LINE_HEIGHT,
        ],
        check: read_in!(code, check as ()),
    }),
    behavior: Behavior::Node(Node::Leaf({
        let leaf =
            leaf(|| part!(code, SOURCE as &'static Lettered), read_in!(code, content as Content));
        Leaf { extras: Extras { inherited: Some(drawing::plain_paint), ..leaf.extras }, ..leaf }
    })),
};

static SOURCE: &Lettered = &Lettered {
    source: |node| if node.has(FILE) && !node.has(LISTING) { FILE } else { LISTING },
    set,
    pattern: |_, _, what, _| Ok(Pattern::literal(what)),
    plain_fill: |reader, node| Ok(theme(reader, node)?.foreground()),
};

struct SourceFile(String);

impl Asset for SourceFile {
    fn bytes(&self) -> usize {
        self.0.len()
    }
}

fn check(reader: &mut Reader, node: &Rc<Store>) -> Fallible<()> {
    if node.has(FILE) && node.has(LISTING) {
        return Err(Diagnostic::error("this Code has both `text` and `src`").help("leave one out"));
    }
    if node.has(FILE) {
        text_of_file(reader, node)?;
    }
    wordings::of(reader, node).map(drop)
}

/// Line ends and the byte order mark are as in a script, so that `replace` finds what an editor shows.
fn read(reader: &mut Reader, node: &Store, name: &str) -> Fallible<Rc<str>> {
    let decode = |bytes: &[u8]| Ok(SourceFile(with_plain_line_ends(&text::decode(bytes, name)?)));
    if name.is_empty() {
        return Ok("".into());
    }
    Ok(reader.scene.assets.load(node, name, |file| decode(file.bytes()))?.0.as_str().into())
}

pub(super) fn text_of_file(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Value> {
    let name = file_name(reader, node)?;
    read(reader, node, &name).map(Value::String)
}

fn file_name(reader: &mut Reader, node: &Store) -> Fallible<Rc<str>> {
    Ok(if let Value::String(name) = Glide::as_read(reader.value(node, FILE)?) {
        name
    } else {
        "".into()
    })
}

fn theme(reader: &mut Reader, node: &Store) -> Fallible<Theme> {
    match reader.string(node, THEME)? {
        Some(name) => {
            Theme::named(&name).map_err(|error| reader.at_string(error, &name, node.span()))
        }
        None if stage::is_dark(reader)? => Ok(Theme::DARK),
        None => Ok(Theme::LIGHT),
    }
}

/// All that its typeset is made from.
#[derive(PartialEq)]
struct Key {
    /// With none, it is the file's.
    text: Option<Rc<str>>,
    file: Rc<str>,
    language: Option<Rc<str>>,
    font: Option<Rc<str>>,
    theme: Theme,
    weight: u16,
    size: f64,
    line_height: f64,
    has_line_numbers: bool,
}

fn set(reader: &mut Reader, node: &Rc<Store>, words: Words, shelf: &mut Shelf) -> Fallible<Set> {
    let given: Rc<str> =
        if let Value::String(given) = words.value { given.clone() } else { "".into() };
    let is_file = words.attr == FILE;
    let key = Key {
        file: if is_file { given.clone() } else { file_name(reader, node)? },
        text: (!is_file).then_some(given),
        language: reader.string(node, LANGUAGE)?,
        font: reader.string(node, CODE_FONT)?,
        theme: theme(reader, node)?,
        weight: weight_of(reader, node, WEIGHT)?,
        size: reader.size(node, SIZE)?,
        line_height: reader.number(node, CODE_LINE_HEIGHT)?,
        has_line_numbers: reader.boolean(node, LINE_NUMBERS)?,
    };
    let typeset = shelf.get(key, |key| typeset(reader, node, key))?;
    Ok(Set { typeset, items: Vec::new() })
}

fn typeset(reader: &mut Reader, node: &Rc<Store>, key: &Key) -> Fallible<Typeset> {
    let Key { theme, weight, size, line_height, has_line_numbers, .. } = *key;
    let text = match &key.text {
        Some(text) => text.clone(),
        None => read(reader, node, &key.file)?,
    };
    make_room(reader, node, text.len())?;
    let language = match &key.language {
        Some(name) => {
            Language::named(name).map_err(|error| reader.at_string(error, name, node.span()))?
        }
        None => Language::of_file(&key.file),
    };
    let font = key.font.as_deref().unwrap_or(CODE_FAMILY);
    let style = Style { weight, italic: false };
    let voices = [Voice::throughout(face_for(reader, node, font, style)?, style, size)];
    let mut shaper = Shaper::new(&reader.scene.fonts, &voices, false);
    let setting = Setting { language, theme, line_height, has_line_numbers };
    let typeset = code::typeset(&text, setting, reader.scene.texts.lexer, &mut shaper);
    if shaper.damaged.is_some() {
        return Err(damaged(font));
    }
    warn_of_missing(reader, node, shaper.missing);
    Ok(typeset)
}

fn content(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Content> {
    let wordings = wordings::of(reader, node)?;
    let focus = focus(reader, node, &wordings)?;
    let text = drawing::drawn(reader, node, &wordings, Look { focus, ..Look::default() })?;
    let mut items = vec![Item::piece(text)];
    if let Some(Focus { first, last, strength }) = focus {
        let (size, bounds) = (reader.size(node, SIZE)?, wordings.bounds());
        let distance = size * reader.number(node, CODE_LINE_HEIGHT)?;
        let middle = wordings.all[0].set.typeset.lines[0].cell.center().y;
        let [top, bottom] = [first - 0.5, last + 0.5].map(|line| middle + line * distance);
        let band = Rect::new(bounds.x0 - size / 2.0, top, bounds.x1 + size / 2.0, bottom).abs();
        let shown = unit(reader.number(node, WRITTEN)?) * unit(reader.number(node, REVEAL)?);
        let alpha = BAND_ALPHA * strength * shown;
        let color = theme(reader, node)?.foreground().with_alpha(alpha as f32);
        let shape = Shape::filled(
            Geometry::Rect(band, (size / 4.0).min(band.size().min_side() / 2.0)),
            Paint::Color(color),
        );
        items.insert(0, Item::piece(Content::Shape(shape)));
    }
    Ok(Content::group(items))
}

fn focus(reader: &mut Reader, node: &Store, wordings: &Wordings) -> Fallible<Option<Focus>> {
    let count = wordings.typesets().map(|it| it.lines.len()).max().unwrap_or(1) as f64;
    let mut focus: Option<Focus> = None;
    for (value, weight) in Glide::parts(&reader.value(node, HIGHLIGHT)?) {
        let ends: Vec<f64> =
            value.things(reader.context)?.iter().filter_map(Value::number).collect();
        let (Some(&first), Some(&last)) = (ends.first(), ends.last()) else { continue };
        // A spring may overshoot, but not come to rest on a line that is not there.
        if let Some(line) =
            [first, last].into_iter().find(|it| it.fract() == 0.0 && !(1.0..=count).contains(it))
        {
            let warning = Diagnostic::warning(format!(
                "`highlight` is {line}, but the lines are 1 to {count}"
            ));
            reader.context.warn(warning.at(node.span()));
        }
        let [first, last] =
            [first.min(last), first.max(last)].map(|line| line.clamp(0.0, count + 1.0) - 1.0);
        let before = focus.unwrap_or(Focus { first, last, strength: 0.0 });
        let strength = before.strength + weight;
        let share = share_of(weight, strength);
        focus = Some(Focus {
            first: mix(before.first, first, share),
            last: mix(before.last, last, share),
            strength,
        });
    }
    Ok(focus.map(|focus| Focus { strength: unit(focus.strength), ..focus }))
}
