//! The units that glide when a text changes.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use rustc_hash::FxBuildHasher;
use unicode_segmentation::UnicodeSegmentation;

use super::typeset::Typeset;

#[derive(Default)]
pub struct Tokens {
    /// In the order of the text.
    pub all: Vec<Token>,
    /// Tokens that stay together if the other text has them all too. They nest, but do not overlap.
    pub terms: Vec<Range<usize>>,
    /// The tokens of each line that has any.
    pub lines: Vec<Range<usize>>,
    /// Whether those that would run into others go round them.
    pub swerves: bool,
}

pub struct Token {
    pub range: Range<usize>,
    /// Equal for tokens that say the same.
    pub key: u64,
    pub reach: Reach,
}

/// How far a token glides by itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Anywhere,
    /// Only within the lines that changed with it, as for a bracket in a listing.
    Nearby,
    /// It has no ink, and only tells structures apart.
    Nowhere,
}

pub fn key_of(what: impl Hash) -> u64 {
    FxBuildHasher.hash_one(what)
}

impl Tokens {
    /// The tokens must come in order. White space is no token.
    pub fn add_line(&mut self, tokens: impl IntoIterator<Item = Token>) {
        let first = self.all.len();
        self.all.extend(tokens);
        let line = first..self.all.len();
        self.lines.extend((!line.is_empty()).then_some(line));
    }

    fn of_prose(text: &str) -> Tokens {
        let mut tokens = Tokens::default();
        let mut start = 0;
        for paragraph in text.split_inclusive('\n') {
            let mut words = Vec::<Token>::new();
            for (at, word) in paragraph.split_word_bound_indices() {
                let range = start + at..start + at + word.len();
                match words.last_mut() {
                    // A space's underline goes with the word before it.
                    Some(last) if word.trim().is_empty() => last.range.end = range.end,
                    None if word.trim().is_empty() => {}
                    _ => words.push(Token { range, key: key_of(word), reach: Reach::Anywhere }),
                }
            }
            tokens.add_line(words);
            start += paragraph.len();
        }
        tokens
    }
}

impl Typeset {
    pub fn tokens(&self) -> &Tokens {
        self.tokens.get_or_init(|| Tokens::of_prose(&self.text))
    }
}
