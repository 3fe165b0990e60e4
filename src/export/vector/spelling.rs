//! A text with many wordings is smaller letter by letter, both in the file and while it is filmed.

use rustc_hash::FxHashSet;

use super::film::{Filming, Stack};
use super::forms::{self, form_of, is_text, is_trimmed};
use super::moments::Moment;
use crate::display::{Content, Item, Shape};

const MOST_WHOLE_TEXTS: usize = 6;

#[derive(Clone, Default)]
pub struct Spelling {
    forms: FxHashSet<u64>,
    /// The shape that was last spelled, and its pieces.
    last: Option<(Shape, Vec<Item>)>,
    /// When it was last filmed.
    moment: Option<Moment>,
}

impl Spelling {
    /// Notes another outline of the text. Gives whether there have been too many.
    pub fn is_due_after(&mut self, shape: &Shape) -> bool {
        self.forms.insert(form_of(shape));
        self.forms.len() > MOST_WHOLE_TEXTS
    }

    /// A change shows from the next frame or key.
    pub fn film(
        &mut self,
        letters: &mut Stack,
        moment: Moment,
        shape: &Shape,
        filming: &mut Filming,
    ) {
        let goes_on = self.moment.replace(moment).is_some_and(|last| last + 1 == moment);
        let waits = goes_on && !filming.moments.is_major(moment);
        let kept = self.last.take().filter(|(last, _)| waits || last == shape);
        let (_, pieces) = self.last.insert(kept.unwrap_or_else(|| {
            let pieces = match can_spell(shape) {
                true => forms::letters(shape),
                false => vec![Item { id: 1, ..Item::piece(Content::Shape(shape.clone())) }],
            };
            (shape.clone(), pieces)
        }));
        letters.film(moment, pieces.clone(), filming);
    }
}

pub fn can_spell(shape: &Shape) -> bool {
    is_text(shape) && !is_trimmed(shape)
}
