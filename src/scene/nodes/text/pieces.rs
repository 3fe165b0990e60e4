//! Glyphs, words, lines and what `find` gives. A piece is only a selector, and the node that it is of.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use kurbo::{Affine, Rect};

use super::wordings::{self, Cache, Lettered};
use super::{CHARACTERS, EACH_WORD, GLYPHS, LINES, SPAN_FILL, drawing};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::Span;
use crate::catalog::{Attr, Class, ClassInfo};
use crate::display::{Content, Geometry};
use crate::scene::Reader;
use crate::scene::attributes::FILL;
use crate::scene::descriptor::read_in;
use crate::scene::descriptor::{
    Behavior, Descriptor, Extras, Leaf, Node, PiecePair, Pivot, describe,
};
use crate::scene::outlines::cache;
use crate::scene::text::runs::nesting;
use crate::scene::text::selection::Selector;
use crate::scene::text::typeset::{Tint, Typeset, outline_of};
use crate::value::{Store, Value};

const AS_A_PIECE: Behavior = Behavior::Node(Node::Leaf(Leaf {
    pivot: Pivot::Center,
    frame: read_in!(text, frame as Rect),
    content: read_in!(text, drawing::lone_piece as Content),
    extras: Extras {
        outline: Some(read_in!(text, outline as Geometry)),
        is_piece: true,
        inherited: Some(inherited),
        host: Some(read_in!(text, host as Option<(Rc<Store>, Affine)>)),
        ..Extras::NONE
    },
}));

pub static GLYPH: ClassInfo = describe(&Descriptor {
    name: "Glyph",
    doc: "A letter or symbol, from `glyphs`. Its `(x, y)` is an offset from where the text puts it.",
    example: "Text { text: \"Hi\" }.glyphs[0].y = -10",
    attributes: &[&[CHARACTERS]],
    validation: None,
    behavior: AS_A_PIECE,
});

pub static PIECE: ClassInfo = describe(&Descriptor {
    name: "Piece",
    doc: "A part of a Text, Math or Code, from `find`, `words` or `lines`. Its `(x, y)` is an offset from where the text puts it, and it has the text's paints until it is given its own.",
    example: "Text { text: \"Hi there\" }.words[0].fill = tomato",
    attributes: &[&[CHARACTERS, GLYPHS]],
    validation: None,
    behavior: AS_A_PIECE,
});

pub(super) fn selector_of(piece: &Store) -> Option<Selector> {
    cache::<OnceCell<Selector>>(piece).get().cloned()
}

/// The node that it is a piece of, and which.
pub(super) fn identity(piece: &Store) -> Fallible<(Rc<Store>, Selector)> {
    piece
        .companion(0)
        .zip(selector_of(piece))
        .ok_or_else(|| Diagnostic::error("this is no piece of a text"))
}

/// A piece's host and selector, or a whole node and none.
fn scope(node: &Rc<Store>) -> Fallible<(Rc<Store>, Option<Rc<Selector>>)> {
    match node.class().is_some_and(|class| class.is_piece) {
        true => identity(node).map(|(host, selector)| (host, Some(Rc::new(selector)))),
        false => Ok((node.clone(), None)),
    }
}

/// The same one each time.
fn piece(host: &Rc<Store>, selector: Selector) -> Rc<Store> {
    let of_host = cache::<Cache>(host);
    let mut known = of_host.pieces.borrow_mut();
    known.get(&selector).and_then(|index| host.companion(*index)).unwrap_or_else(|| {
        let class = if selector.is_glyph() { &GLYPH } else { &PIECE };
        let piece = Store::object(Class(class), host.span(), Vec::new());
        cache::<OnceCell<Selector>>(&piece).get_or_init(|| selector.clone());
        let count = known.len();
        let is_wide = !matches!(selector, Selector::Glyph { within: None, .. });
        of_host.wide_pieces.borrow_mut().extend(is_wide.then_some(count));
        known.insert(selector, count);
        host.lend(&piece);
        host.add_companion(&piece);
        piece
    })
}

/// Those that a script has changed. The rest make no difference to the drawing.
pub(super) fn claimed(host: &Store) -> Vec<Rc<Store>> {
    let mut pieces = host.companions();
    pieces.retain(|piece| !piece.is_unclaimed());
    pieces
}

fn listed(
    reader: &mut Reader,
    node: &Rc<Store>,
    attr: Attr,
    count: impl FnOnce(&Typeset) -> usize,
    selector: impl Fn(usize) -> Selector,
) -> Fallible<Value> {
    let (host, _) = scope(node)?;
    let count = count(&wordings::of(reader, &host)?.as_read().set.typeset);
    if let Some(list) = node.lent_sequence(attr, |list| list.len() == count) {
        return Ok(Value::Sequence(list));
    }
    Ok(node.lend_sequence(
        attr,
        (0..count).map(|index| Value::Object(piece(&host, selector(index)))).collect(),
    ))
}

pub(super) fn glyphs(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Value> {
    let (_, within) = scope(node)?;
    let count = |typeset: &Typeset| match &within {
        Some(selector) => typeset.letters_in(&typeset.select(selector)).len(),
        None => typeset.letters.len(),
    };
    listed(reader, node, GLYPHS, count, |index| Selector::Glyph { within: within.clone(), index })
}

pub(super) fn words(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Value> {
    listed(reader, node, EACH_WORD, |typeset| typeset.words().len(), Selector::Word)
}

pub(super) fn lines(reader: &mut Reader, node: &Rc<Store>) -> Fallible<Value> {
    listed(reader, node, LINES, |typeset| typeset.lines.len(), Selector::Line)
}

/// In a node or in a piece of one. The call is written at `span`.
pub fn find(
    reader: &mut Reader,
    node: &Rc<Store>,
    what: &str,
    nth: Option<usize>,
    span: Span,
) -> Fallible<Value> {
    let (host, within) = scope(node)?;
    let depth = std::iter::successors(within.as_deref(), |it| it.within()).count();
    crate::scene::reader::check_depth(depth, &host)?;
    let pattern = (Lettered::of(&host)?.pattern)(reader, &host, what, span)?;
    let piece = piece(&host, Selector::Match { within, nth, pattern });
    if reader.scene.is_checking.get() {
        reader.note_search(&piece, what, nth, span);
    }
    Ok(Value::Object(piece))
}

pub(super) fn text(reader: &mut Reader, piece: &Rc<Store>) -> Fallible<Value> {
    let (host, selector) = identity(piece)?;
    let wordings = wordings::of(reader, &host)?;
    let typeset = &wordings.as_read().set.typeset;
    let letters = typeset.letters_in(&typeset.select(&selector));
    let mut text = String::new();
    for (index, glyph) in letters.iter().enumerate() {
        let skipped = index
            .checked_sub(1)
            .map(|before| &typeset.text[letters[before].range.end..glyph.range.start]);
        text.extend(skipped.filter(|it| it.chars().all(|letter| matches!(letter, '\r' | '\n'))));
        text += &typeset.text[glyph.range.clone()];
    }
    Ok(Value::text(text))
}

fn frame(reader: &mut Reader, piece: &Rc<Store>) -> Fallible<Rect> {
    let (host, selector) = identity(piece)?;
    let wordings = wordings::of(reader, &host)?;
    let straight = wordings.blended_box(|typeset| typeset.box_of(&selector)).unwrap_or_default();
    Ok(straight + wordings.swerve(reader, &host, &selector)?)
}

fn outline(reader: &mut Reader, piece: &Rc<Store>) -> Fallible<Geometry> {
    let (host, selector) = identity(piece)?;
    let wordings = wordings::of(reader, &host)?;
    let typeset = &wordings.most_seen().typeset;
    Ok(Geometry::Path(outline_of(&typeset.letters_in(&typeset.select(&selector)))))
}

/// The changed pieces that the first of `ranges` lies in, from the outside in. `own` selects those ranges.
pub(super) fn around(
    host: &Store,
    typeset: &Typeset,
    ranges: &[Range<usize>],
    own: Option<&Selector>,
) -> Vec<Rc<Store>> {
    let Some(first) = ranges.first() else { return Vec::new() };
    let mut found = Vec::new();
    let of_host = cache::<Cache>(host);
    let index = typeset.letters.partition_point(|it| it.range.end <= first.start);
    let glyph = of_host.pieces.borrow().get(&Selector::Glyph { within: None, index }).copied();
    let candidates = of_host.wide_pieces.borrow().clone().into_iter().chain(glyph);
    for piece in candidates.filter_map(|it| host.companion(it)).filter(|it| !it.is_unclaimed()) {
        let Some(selector) = selector_of(&piece) else { continue };
        let theirs = typeset.select(&selector);
        let is_outer = own.is_none_or(|own| nesting(&selector, &theirs) < nesting(own, ranges));
        if is_outer
            && theirs.iter().any(|range| range.start <= first.start && first.end <= range.end)
        {
            found.push((piece, selector, theirs));
        }
    }
    found.sort_by(|a, b| nesting(&a.1, &a.2).cmp(&nesting(&b.1, &b.2)));
    found.into_iter().map(|(piece, ..)| piece).collect()
}

pub(super) fn transform_of(reader: &mut Reader, around: &[Rc<Store>]) -> Fallible<Affine> {
    around
        .iter()
        .try_fold(Affine::IDENTITY, |outer, piece| Ok(outer * reader.pose(piece)?.affine()))
}

fn host(reader: &mut Reader, piece: &Rc<Store>) -> Fallible<Option<(Rc<Store>, Affine)>> {
    let (host, selector) = identity(piece)?;
    let wordings = wordings::of(reader, &host)?;
    let typeset = &wordings.most_seen().typeset;
    let around = around(&host, typeset, &typeset.select(&selector), Some(&selector));
    Ok(Some((host, transform_of(reader, &around)?)))
}

/// What its first glyph is drawn with.
fn inherited(reader: &mut Reader, piece: &Rc<Store>, attr: Attr) -> Fallible<Option<Value>> {
    let (host, selector) = identity(piece)?;
    let wordings = wordings::of(reader, &host)?;
    let set = wordings.most_seen();
    let ranges = set.typeset.select(&selector);
    if let Some(outer) =
        around(&host, &set.typeset, &ranges, Some(&selector)).iter().rfind(|it| it.has(attr))
    {
        return reader.value(outer, attr).map(Some);
    }
    let letters = set.typeset.letters_in(&ranges);
    Ok(Some(match letters.iter().find(|it| !it.is_blank() && attr == FILL).map(|it| it.tint) {
        Some(Tint::Fixed(color)) => Value::Color(color),
        Some(Tint::Span(index)) if let Some(span) = set.items[index].object() => {
            reader.value(span, SPAN_FILL)?
        }
        _ if let Some(value) = reader.derived(&host, attr)? => value,
        _ => reader.value(&host, attr)?,
    }))
}

pub(super) fn changed(
    _: &mut Reader,
    host: &Rc<Store>,
    copy: &Rc<Store>,
) -> Fallible<Vec<PiecePair>> {
    let pair = |own: Rc<Store>| selector_of(&own).map(|selector| (own, piece(copy, selector)));
    Ok(claimed(host).into_iter().filter_map(pair).collect())
}
