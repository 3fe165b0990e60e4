//! Spells a formula's signs as text in which each token stands between control characters. A search
//! for a part's spelling then finds only whole tokens, in the same structure.

use std::ops::Range;

use ratex_font::symbols::get_symbol_by_codepoint;
use ratex_font::{FontId, Group, Mode};

use super::boxes::{Sign, Structure};
use crate::scene::text::tokens::{Reach, Token, Tokens, key_of};

const END_OF_TOKEN: char = '\u{1}';
const CLOSE: char = '\u{2}';
const BREAK: char = '\u{3}';
/// These two are followed by one for each structure, and for each font.
const FIRST_OPEN: u8 = 0x10;
const FIRST_FONT: u8 = 0x86;

#[derive(Default)]
pub struct Spelling {
    pub text: String,
    /// Where the letter of each mark is.
    pub places: Vec<Range<usize>>,
    pub tokens: Tokens,
}

/// A list of tokens that is still open, with the index at which each of its parts began.
#[derive(Clone, Copy)]
struct List {
    is_in_brackets: bool,
    /// Since the last relation, since the last operator, and the last symbol or group with its scripts.
    side: usize,
    term: usize,
    factor: usize,
}

impl List {
    fn from(start: usize, is_in_brackets: bool) -> List {
        List { is_in_brackets, side: start, term: start, factor: start }
    }
}

impl Spelling {
    pub fn of(signs: &[Sign]) -> Spelling {
        let mut spelling = Spelling::default();
        spelling.tokens.swerves = true;
        let mut outer = Vec::new();
        let mut list = List::from(0, false);
        let mut rest = signs;
        while let [sign, ..] = rest {
            let (token, later) = rest.split_at(token_length(rest));
            rest = later;
            let at = spelling.tokens.all.len();
            let group = match sign {
                Sign::Symbol { letter, .. } => {
                    get_symbol_by_codepoint(*letter, Mode::Math).map(|it| it.group)
                }
                _ => None,
            };
            if !spelling.write(token) {
                continue;
            }
            match (sign, group) {
                (Sign::Open(_), _) | (_, Some(Group::Open)) => {
                    if !matches!(sign, Sign::Open(Structure::Subscript | Structure::Superscript)) {
                        list.factor = at;
                    }
                    outer.push(std::mem::replace(&mut list, List::from(at + 1, group.is_some())));
                }
                (Sign::Close, _) | (_, Some(Group::Close))
                    if group.is_none() || list.is_in_brackets =>
                {
                    spelling.add_terms([list.side, list.term], at);
                    // A bracket may be left open, as in [0, 1[.
                    while group.is_none()
                        && list.is_in_brackets
                        && let Some(next) = outer.pop()
                    {
                        list = next;
                    }
                    list = outer.pop().unwrap_or(list);
                    spelling.add_terms([list.factor], at + 1);
                }
                (Sign::Break, _) | (_, Some(Group::Rel | Group::Punct)) => {
                    spelling.add_terms([list.side, list.term], at);
                    list = List::from(at + 1, list.is_in_brackets);
                }
                (_, Some(Group::Bin)) => {
                    spelling.add_terms([list.term], at);
                    list.term = at + 1;
                }
                _ => list.factor = at,
            }
        }
        spelling.add_terms([list.side, list.term], spelling.tokens.all.len());
        spelling
    }

    fn add_terms(&mut self, starts: impl IntoIterator<Item = usize>, end: usize) {
        let terms = starts.into_iter().map(|start| start..end);
        self.tokens.terms.extend(terms.filter(|term| term.len() > 1));
    }

    /// Gives whether it is a token.
    fn write(&mut self, token: &[Sign]) -> bool {
        let start = self.text.len();
        let mut reach = Reach::Nowhere;
        match token[0] {
            Sign::Gap => return false,
            Sign::Symbol { letter, .. } if letter.is_whitespace() => {
                self.places.push(start..start);
                return false;
            }
            Sign::Open(structure) => self.text.push(char::from(FIRST_OPEN + structure as u8)),
            Sign::Close => self.text.push(CLOSE),
            Sign::Break => self.text.push(BREAK),
            Sign::Symbol { font, .. } => {
                self.text.push(char::from(FIRST_FONT + family(font) as u8));
                for sign in token {
                    let Sign::Symbol { letter, .. } = sign else { continue };
                    self.places.push(self.text.len()..self.text.len() + letter.len_utf8());
                    self.text.push(*letter);
                }
                self.text.push(END_OF_TOKEN);
                reach = Reach::Anywhere;
            }
        }
        let range = start..self.text.len();
        self.tokens.all.push(Token { key: key_of(&self.text[range.clone()]), range, reach });
        true
    }
}

/// A bracket or a sum is the same symbol at any size.
fn family(font: FontId) -> FontId {
    use FontId::*;
    match font {
        Size1Regular | Size2Regular | Size3Regular | Size4Regular => MainRegular,
        _ => font,
    }
}

/// A number is one token, and so is an upright word such as `cosh`.
fn token_length(signs: &[Sign]) -> usize {
    let Sign::Symbol { font: own, .. } = signs[0] else { return 1 };
    let letter = |index: usize| match signs.get(index) {
        Some(&Sign::Symbol { letter, font }) if font == own => letter,
        _ => ' ',
    };
    let is_digit = |index| letter(index).is_ascii_digit();
    let is_in_number = |&index: &usize| {
        is_digit(index) || (index > 0 && letter(index) == '.' && is_digit(index + 1))
    };
    let is_in_word = |&index: &usize| {
        let is_greek = ('Α'..='ω').contains(&letter(index));
        matches!(own, FontId::MainRegular | FontId::CjkRegular)
            && letter(index).is_alphabetic()
            && !is_greek
    };
    (0..).take_while(is_in_number).count().max((0..).take_while(is_in_word).count()).max(1)
}
