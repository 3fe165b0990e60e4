//! Splits CSS into rules, declarations and calls. simplecss gives up at a variable or a nested call.

#[derive(Clone)]
pub struct Declaration {
    pub name: String,
    pub value: String,
    pub is_important: bool,
}

/// The bytes that are outside strings, each with its place and the number of brackets around it.
fn structure(text: &str) -> impl Iterator<Item = (usize, u8, usize)> {
    let (mut quote, mut is_escaped, mut depth) = (None, false, 0_usize);
    text.bytes().enumerate().filter_map(move |(at, byte)| {
        if std::mem::take(&mut is_escaped) {
            return None;
        }
        match (quote, byte) {
            (_, b'\\') => is_escaped = true,
            (Some(open), _) => quote = (byte != open && byte != b'\n').then_some(open),
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'(' | b'[' | b'{') => {
                depth += 1;
                return Some((at, byte, depth - 1));
            }
            (None, _) => {
                depth = depth.saturating_sub(matches!(byte, b')' | b']' | b'}').into());
                return Some((at, byte, depth));
            }
        }
        None
    })
}

fn find(text: &str, wanted: u8) -> Option<usize> {
    structure(text).find(|&(_, byte, depth)| byte == wanted && depth == 0).map(|(at, ..)| at)
}

pub fn split_once(text: &str, separator: u8) -> (&str, Option<&str>) {
    find(text, separator).map_or((text, None), |at| (&text[..at], Some(&text[at + 1..])))
}

pub fn split(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let first = split_once(text, separator);
    std::iter::successors(Some(first), move |(_, rest)| rest.map(|it| split_once(it, separator)))
        .map(|(piece, _)| piece.trim())
}

pub fn without_comments(mut text: &str) -> String {
    let mut bare = String::new();
    loop {
        let opens =
            |&(at, byte, _): &(usize, u8, usize)| byte == b'/' && text[at..].starts_with("/*");
        let Some((at, ..)) = structure(text).find(opens) else { return bare + text };
        bare += &text[..at];
        text = text[at + 2..].split_once("*/").map_or("", |(_, rest)| rest);
    }
}

/// What precedes each block, and the block. A statement such as `@import` has none.
pub fn rules(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (at, byte, _) = structure(text).find(|it| matches!(it, (_, b'{' | b';', 0)))?;
        let prelude = text[..at].trim();
        let (block, rest) = match byte {
            b'{' => split_bracket(&text[at..], b'}'),
            _ => ("", &text[at + 1..]),
        };
        text = rest;
        Some((prelude, block))
    })
}

/// What is inside the bracket that `text` starts with, and what follows it.
fn split_bracket(text: &str, closing: u8) -> (&str, &str) {
    let (inside, rest) = split_once(text, closing);
    (&inside[1..], rest.unwrap_or_default())
}

pub fn declarations(block: &str) -> impl Iterator<Item = Declaration> {
    split(block, b';').filter_map(|text| {
        let (name, value) = text.split_once(':')?;
        let (value, flag) = split_once(value, b'!');
        let name = name.trim();
        Some(Declaration {
            name: if name.starts_with("--") { name.into() } else { name.to_ascii_lowercase() },
            value: value.trim().into(),
            is_important: flag.is_some(),
        })
    })
}

/// The first call in a value.
pub struct Call<'a> {
    pub before: &'a str,
    pub name: &'a str,
    pub arguments: &'a str,
    pub after: &'a str,
}

pub fn first_call(text: &str) -> Option<Call<'_>> {
    let open = find(text, b'(')?;
    let before = text[..open].trim_end_matches(|it: char| it.is_ascii_alphanumeric() || it == '-');
    let (arguments, after) = split_bracket(&text[open..], b')');
    Some(Call { before, name: &text[before.len()..open], arguments, after })
}
