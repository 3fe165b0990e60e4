//! What a Span or a Math takes from the Text that it stands in. Drawing goes the other way, and needs none of this.

use std::rc::Rc;

use kurbo::Affine;

use super::{SIZE, TEXT, WORDS, drawing, pieces, wordings};
use crate::base::diagnostic::Fallible;
use crate::catalog::{Attr, Class};
use crate::scene::Reader;
use crate::scene::text::typeset::Inset;
use crate::scene::tree::push_among_live;
use crate::value::{Glide, Matched, Store, Value};

impl Reader<'_> {
    pub(in crate::scene) fn note_paragraph(&mut self, node: &Rc<Store>) {
        if self.context.pure_since().is_none()
            && node.class().is_some_and(|it| it.is_a(Class(&TEXT)))
        {
            push_among_live(
                &mut self.scene.texts.paragraphs.borrow_mut(),
                Rc::downgrade(node),
                |it| it.strong_count() > 0,
            );
        }
    }
}

/// The first that was made.
fn text_around(reader: &mut Reader, guest: &Rc<Store>) -> Option<Rc<Store>> {
    let may_hold = |text: &Rc<Store>| !matches!(text.given(WORDS), None | Some(Value::String(_)));
    let texts: Vec<_> = reader
        .scene
        .texts
        .paragraphs
        .borrow()
        .iter()
        .filter_map(|it| it.upgrade().filter(may_hold))
        .collect();
    texts.into_iter().find(|text| {
        // A bind that fails, or that is what has asked, holds nothing.
        let parts = Glide::parts(&reader.value(text, WORDS).unwrap_or_default());
        parts.into_iter().any(|(part, _)| {
            let things = Matched::goal_of(&part).things(reader.context);
            things
                .unwrap_or_default()
                .iter()
                .filter_map(Value::object)
                .any(|it| Rc::ptr_eq(it, guest))
        })
    })
}

pub(super) fn inherited_by_span(
    reader: &mut Reader,
    span: &Rc<Store>,
    attr: Attr,
) -> Fallible<Value> {
    text_around(reader, span).map_or(Ok(attr.initial.into()), |text| reader.value(&text, attr))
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
    let set = &wordings.all[wordings.heaviest()].set;
    let is_it = |index: usize| set.items[index].object().is_some_and(|it| Rc::ptr_eq(it, math));
    let mut letters = set.typeset.letters.iter();
    let Some(glyph) =
        letters.find(|it| matches!(it.form.inset, Some(Inset::Node { index, .. }) if is_it(index)))
    else {
        return Ok(Some((text, Affine::IDENTITY)));
    };
    let own = glyph.transform() * Affine::scale(1.0 / reader.size(math, SIZE)?.max(1e-9));
    let around = pieces::around(&text, &set.typeset, std::slice::from_ref(&glyph.range), None);
    Ok(Some((text, pieces::transform_of(reader, &around)? * own)))
}
