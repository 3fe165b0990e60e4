//! What a Span or a Math takes from the Text that it stands in. Drawing goes the other way, and needs none of this.

use std::rc::Rc;

use kurbo::Affine;

use super::wordings::{self, Set};
use super::{MATH_SIZE, TEXT, WORDS, drawing, pieces};
use crate::base::diagnostic::Fallible;
use crate::catalog::{Attr, Class};
use crate::scene::Reader;
use crate::scene::text::typeset::{Glyph, Inset};
use crate::scene::tree::push_among_live;
use crate::value::{Glide, Matched, Store, Value};

impl Reader<'_> {
    pub(in crate::scene) fn note_paragraph(&mut self, node: &Rc<Store>) {
        if node.class().is_some_and(|it| it.is_a(Class(&TEXT))) {
            push_among_live(
                &mut self.scene.texts.paragraphs.borrow_mut(),
                Rc::downgrade(node),
                |it| it.strong_count() > 0,
            );
        }
    }
}

/// Only one on the Stage counts, since a read may keep any other alive.
fn text_around(reader: &mut Reader, guest: &Rc<Store>) -> Option<Rc<Store>> {
    // Looking for it also has the Stage's binds make their Texts.
    if reader.root_of(guest).is_some() {
        return None;
    }
    let may_hold = |text: &Rc<Store>| !matches!(text.given(WORDS), None | Some(Value::String(_)));
    let paragraphs = &reader.scene.texts.paragraphs;
    let texts =
        Vec::from_iter(paragraphs.borrow().iter().filter_map(|it| it.upgrade().filter(may_hold)));
    texts.into_iter().find(|text| {
        // A bind that fails, or that is what has asked, holds nothing.
        let parts = Glide::parts(&reader.value(text, WORDS).unwrap_or_default());
        let holds_it = parts.into_iter().any(|(part, _)| {
            let things = Matched::goal_of(&part).things(reader.context).unwrap_or_default();
            things.iter().filter_map(Value::object).any(|it| Rc::ptr_eq(it, guest))
        });
        holds_it && reader.root_of(text).is_some()
    })
}

pub(super) fn of_its_text(reader: &mut Reader, guest: &Rc<Store>, attr: Attr) -> Fallible<Value> {
    text_around(reader, guest).map_or(Ok(attr.initial.into()), |text| reader.value(&text, attr))
}

pub(super) fn inherited(
    reader: &mut Reader,
    math: &Rc<Store>,
    attr: Attr,
) -> Fallible<Option<Value>> {
    match text_around(reader, math) {
        Some(text) => reader.value(&text, attr).map(Some),
        None => drawing::plain_paint(reader, math, attr),
    }
}

pub(super) fn host(reader: &mut Reader, math: &Rc<Store>) -> Fallible<Option<(Rc<Store>, Affine)>> {
    let Some(text) = text_around(reader, math) else { return Ok(None) };
    let wordings = wordings::of(reader, &text)?;
    let places = wordings.all.iter().zip(&wordings.weights);
    let places =
        places.filter_map(|(it, weight)| Some((&it.set, glyph_of(math, &it.set)?, *weight)));
    let places = Vec::from_iter(places);
    let Some(&(set, glyph, _)) = places.iter().max_by(|a, b| a.2.total_cmp(&b.2)) else {
        return Ok(Some((text, Affine::IDENTITY)));
    };
    let way = places.iter().map(|(_, other, weight)| (other.origin - glyph.origin) * *weight);
    let own = glyph.pose(reader.size(math, MATH_SIZE)?).affine().then_translate(way.sum());
    let around = pieces::around(&text, &set.typeset, std::slice::from_ref(&glyph.range), None);
    Ok(Some((text, pieces::transform_of(reader, &around)? * own)))
}

fn glyph_of<'a>(math: &Rc<Store>, set: &'a Set) -> Option<&'a Glyph> {
    let is_it = |index: usize| set.items[index].object().is_some_and(|it| Rc::ptr_eq(it, math));
    let mut letters = set.typeset.letters.iter();
    letters.find(|it| matches!(it.form.inset, Some(Inset::Node { index, .. }) if is_it(index)))
}
