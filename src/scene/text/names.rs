//! Which faces a name means: a family, a part of one such as its condensed faces, or a single face.

use skrifa::string::StringId;
use skrifa::{FontRef, MetadataProvider};

use super::matching::{Extent, NORMAL_WIDTH, Traits};

/// What a face says of itself. Each kind of name may be there in several languages.
pub struct Description {
    /// "DejaVu Sans", which covers all weights and widths.
    families: Vec<String>,
    /// "DejaVu Sans Condensed", for programs that know only four styles to a family.
    legacy_families: Vec<String>,
    /// "DejaVu Sans Condensed Bold" and "DejaVuSansCondensed-Bold".
    full_names: Vec<String>,
    pub traits: Traits,
}

/// What a name says after the family.
#[derive(Clone, Copy)]
enum Word {
    Width(u16),
    Weight(u16),
    Italic,
}

const WORDS: [(&str, Word); 26] = [
    ("ultracondensed", Word::Width(50)),
    ("extracondensed", Word::Width(62)),
    ("condensed", Word::Width(75)),
    ("narrow", Word::Width(75)),
    ("semicondensed", Word::Width(87)),
    ("semiexpanded", Word::Width(112)),
    ("expanded", Word::Width(125)),
    ("extended", Word::Width(125)),
    ("wide", Word::Width(125)),
    ("extraexpanded", Word::Width(150)),
    ("ultraexpanded", Word::Width(200)),
    ("thin", Word::Weight(100)),
    ("extralight", Word::Weight(200)),
    ("ultralight", Word::Weight(200)),
    ("light", Word::Weight(300)),
    ("regular", Word::Weight(400)),
    ("medium", Word::Weight(500)),
    ("semibold", Word::Weight(600)),
    ("demibold", Word::Weight(600)),
    ("bold", Word::Weight(700)),
    ("extrabold", Word::Weight(800)),
    ("ultrabold", Word::Weight(800)),
    ("black", Word::Weight(900)),
    ("heavy", Word::Weight(900)),
    ("italic", Word::Italic),
    ("oblique", Word::Italic),
];

impl Description {
    pub fn of(font: &FontRef) -> Description {
        let names = |ids: &[StringId]| {
            let strings = ids.iter().flat_map(|id| font.localized_strings(*id));
            let mut names: Vec<String> = strings.map(|name| name.to_string()).collect();
            names.retain(|name| !name.is_empty());
            names.dedup();
            names
        };
        let mut families = names(&[StringId::TYPOGRAPHIC_FAMILY_NAME]);
        if families.is_empty() {
            families = names(&[StringId::FAMILY_NAME]);
        }
        Description {
            families,
            legacy_families: names(&[StringId::FAMILY_NAME, StringId::WWS_FAMILY_NAME]),
            full_names: names(&[StringId::FULL_NAME, StringId::POSTSCRIPT_NAME]),
            traits: Traits::of(font),
        }
    }

    pub fn also_named(mut self, family: &str) -> Description {
        self.families.insert(0, family.into());
        self
    }

    pub fn family_names(&self) -> impl Iterator<Item = &str> {
        self.families.iter().chain(&self.legacy_families).map(String::as_str)
    }

    pub fn is_related_to(&self, other: &Description) -> bool {
        self.families == other.families
    }
}

/// Each with its index, and with only the styles that the name leaves open.
type Faces = Vec<(usize, Traits)>;

pub fn faces_named(name: &str, faces: &[Description]) -> Faces {
    let name: String = letters(name).collect();
    let is_among = |names: &[String]| names.iter().any(|known| letters(known).eq(name.chars()));
    let by_own_name = |may_vary: bool| {
        let counts = |face: &Description| may_vary || !face.traits.is_variable();
        those(faces, |face| counts(face) && is_among(&face.legacy_families)).or_else(|| {
            let named = faces.iter().find(|face| counts(face) && is_among(&face.full_names))?;
            those(faces, |face| std::ptr::eq(face, named) || is_italic_of(face, named))
        })
    };
    // A variable font's own names are those of its default style, which only the words can pick.
    let Some(mut found) =
        those(faces, |face| is_among(&face.families)).or_else(|| by_own_name(false))
    else {
        return by_words(&name, faces).or_else(|| by_own_name(true)).unwrap_or_default();
    };
    // Of Open Sans Condensed, only the bold face has that name, and the rest belong to Open Sans.
    if WORDS.iter().any(|(word, kind)| matches!(kind, Word::Width(_)) && name.ends_with(word)) {
        found.extend(by_words(&name, faces).into_iter().flatten());
    }
    found
}

/// Letter case, spaces and hyphens do not count.
pub fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|letter| ![' ', '-', '_'].contains(letter)).flat_map(char::to_lowercase)
}

fn those(faces: &[Description], is_meant: impl Fn(&Description) -> bool) -> Option<Faces> {
    let meant = faces.iter().enumerate().filter(|(_, face)| is_meant(face));
    let meant: Faces = meant.map(|(index, face)| (index, face.traits)).collect();
    (!meant.is_empty()).then_some(meant)
}

fn is_italic_of(face: &Description, upright: &Description) -> bool {
    !upright.traits.can_slant
        && face.traits.can_slant
        && face.legacy_families == upright.legacy_families
        && face.traits.weights == upright.traits.weights
        && face.traits.widths == upright.traits.widths
}

/// A family and then words for a style, as in "Roboto Flex Condensed Light".
fn by_words(name: &str, faces: &[Description]) -> Option<Faces> {
    // The longest family first, since its own name may end in such a word.
    let splits = (1..name.len()).rev().take(50).filter_map(|at| name.split_at_checked(at));
    splits.filter_map(|(family, rest)| Some((family, words(rest)?))).find_map(|(family, words)| {
        let is_family = |known: &String| letters(known).eq(family.chars());
        let family = those(faces, |face| face.families.iter().any(is_family))?;
        words.into_iter().try_fold(family, narrowed)
    })
}

fn words(mut rest: &str) -> Option<Vec<Word>> {
    let mut words = Vec::new();
    while !rest.is_empty() {
        let (spelling, word) = WORDS.iter().find(|(spelling, _)| rest.starts_with(spelling))?;
        rest = &rest[spelling.len()..];
        words.push(*word);
    }
    Some(words)
}

/// `None` if no face is as the word says.
fn narrowed(mut faces: Faces, word: Word) -> Option<Faces> {
    let widths = faces.iter().map(|(_, face)| face.widths).collect::<Vec<_>>();
    faces.retain_mut(|(_, face)| match word {
        Word::Width(wanted) => {
            // Makers disagree on how narrow "condensed" is, so the nearest on that side of normal will do.
            let on_that_side = widths
                .iter()
                .map(|widths| widths.nearest(wanted))
                .filter(|width| width.cmp(&NORMAL_WIDTH) == wanted.cmp(&NORMAL_WIDTH));
            let width = face.widths.nearest(wanted);
            face.widths = Extent::only(width);
            face.named_width = Some(width);
            on_that_side.min_by_key(|width| width.abs_diff(wanted)) == Some(width)
        }
        Word::Weight(wanted) => {
            face.weights = Extent::only(face.weights.nearest(wanted));
            face.weights.0.abs_diff(wanted) <= 50
        }
        Word::Italic => {
            face.can_be_upright = false;
            face.can_slant
        }
    });
    (!faces.is_empty()).then_some(faces)
}
