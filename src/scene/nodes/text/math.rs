//! The Math node.

use std::rc::Rc;

use super::wordings::{self, Lettered, Set, Shelf, Words};
use super::*;
use crate::base::parts::part;
use crate::base::source::Span;
use crate::catalog::ClassInfo;
use crate::motion::color::Color;
use crate::scene::descriptor::{Behavior, Descriptor, Node, Validation, describe};
use crate::scene::text::math::{self, Mistake};

pub static MATH: ClassInfo = describe(&DESCRIPTOR).inline();

static DESCRIPTOR: Descriptor = Descriptor {
    name: "Math",
    doc: "A formula in LaTeX. `(x, y)` is the start of its baseline. It can also stand in a Text's `text`.",
    example: "Math { x: 60, y: 90, size: 48, tex: `x^2 + \\frac{1}{\\sqrt{2}}` }",
    attributes: &[&[TEX, MATH_SIZE, ALIGN, VALIGN, REVEAL, GLYPHS], &[WRITTEN]],
    validation: Some(Validation {
        reads: &[TEX, MATH_SIZE, ALIGN, VALIGN],
        check: |reader, node| wordings::of(reader, node).map(drop),
    }),
    behavior: Behavior::Node(Node::Leaf({
        let leaf = leaf(|| part!(maths, FORMULA as &'static Lettered), drawing::content);
        let extras =
            Extras { inherited: Some(inline::inherited), host: Some(inline::host), ..leaf.extras };
        Leaf { extras, ..leaf }
    })),
};

static FORMULA: &Lettered = &Lettered {
    source: |_| TEX,
    set,
    pattern: |reader, node, what, near| {
        // Reading a bind here could be too early, or a cycle.
        let whole = if let Some(Value::String(tex)) = node.given(TEX) { tex } else { "".into() };
        math::pattern(what, &whole, &reader.scene.fonts)
            .map_err(|it| placed(reader, it, what, near))
    },
    plain_fill: |_, _| Ok(Color::BLACK),
};

fn set(reader: &mut Reader, node: &Rc<Store>, words: Words, shelf: &mut Shelf) -> Fallible<Set> {
    let tex: Rc<str> = if let Value::String(tex) = words.value { tex.clone() } else { "".into() };
    let align = reader.choice(node, ALIGN)?.unwrap_or(Choice::Left);
    let valign = reader.choice(node, VALIGN)?.unwrap_or(Choice::Baseline);
    let typeset =
        shelf.get((tex, reader.size(node, MATH_SIZE)?, align, valign), |(tex, size, ..)| {
            let typeset = math::typeset(tex, *size, align, valign, &reader.scene.fonts);
            let (typeset, missing) =
                typeset.map_err(|mistake| placed(reader, mistake, tex, words.near))?;
            make_room(reader, node, typeset.letters.len())?;
            warn_of_missing(reader, node, missing);
            warn_of_escapes(reader, tex, words.near);
            warn_of_lost_braces(reader, tex, words.near);
            if let Some(mistake) = Mistake::stray_percent(tex) {
                let warning = placed(reader, mistake, tex, words.near);
                reader.context.warn(warning.at(words.near));
            }
            Ok(typeset)
        })?;
    Ok(Set { typeset, items: Vec::new() })
}

/// In quotes, `\theta` is a tab and "heta", which is a formula too.
fn warn_of_escapes(reader: &mut Reader, tex: &str, near: Span) {
    let source = reader.scene.assets.source(near);
    let written = source.text.get(near.range()).unwrap_or_default();
    let escapes = [('\t', "\\t"), ('\n', "\\n")];
    for (at, letter) in tex.char_indices() {
        let Some((_, escape)) = escapes.iter().find(|(meant, _)| *meant == letter) else {
            continue;
        };
        let rest =
            tex[at + 1..].split(|it: char| !it.is_ascii_alphabetic()).next().unwrap_or_default();
        let command = format!("{escape}{rest}");
        if !rest.is_empty() && written.contains(&command) && math::is_command(&command) {
            let warning = Diagnostic::warning(format!(
                "in quotes, `{command}` is `{escape}` and then \"{rest}\""
            ));
            reader.context.warn(
                warning.at(near).help("write the formula between backticks, which take no escapes"),
            );
        }
    }
}

/// In quotes, `e^{10}` is `e^10`, which raises only the 1.
fn warn_of_lost_braces(reader: &mut Reader, tex: &str, near: Span) {
    let source = reader.scene.assets.source(near);
    let written = source.text.get(near.range()).unwrap_or_default();
    for (at, sign) in tex.match_indices(['^', '_']) {
        let rest = &tex[at + 1..];
        let number = rest.split(|it: char| !it.is_ascii_digit() && it != '-').next();
        let number = number.unwrap_or_default().trim_end_matches('-');
        if number.len() > 1
            && written.contains(&format!("{sign}{{"))
            && !tex.contains(&format!("{sign}{{"))
        {
            let warning = Diagnostic::warning(format!(
                "in quotes, braces put a value in and are gone, so this is `{sign}{number}`"
            ));
            let help =
                "write the formula between backticks, and add a value to it: `e^{` + \"{n}\" + `}`";
            reader.context.warn(warning.at(near).help(help));
        }
    }
}

/// Points into the String as it is written: at `near` if it is there, or else wherever that file has it.
fn placed(reader: &Reader, mistake: Mistake, tex: &str, near: Span) -> Diagnostic {
    let Mistake { mut error, place } = mistake;
    let replacement = error.take_replacement();
    let Some(place) = place else { return error };
    let source = reader.scene.assets.source(near);
    let start = tex[..place.start].rfind('\n').map_or(0, |at| at + 1);
    let line = tex[start..].split('\n').next().unwrap_or_default();
    let (before, rest) = line.split_at(place.start - start);
    let wrong = &rest[..place.len().min(rest.len())];
    let spellings: [fn(&str) -> String; 2] =
        [str::to_owned, |text| text.replace('\\', "\\\\").replace('{', "\\{")];
    let close_by = source.text.get(near.range()).unwrap_or_default();
    // A String with values in it is nowhere written as a whole.
    let searches = [
        (close_by, near.start as usize, before, line),
        (&source.text, 0, before, line),
        (close_by, near.start as usize, "", wrong),
    ];
    for (text, offset, before, sought) in searches {
        for (index, spelled) in spellings.iter().enumerate() {
            let sought = spelled(sought);
            let mut found = text.match_indices(&sought).map(|(at, _)| at);
            let is_escaped = |at: &usize| index == 0 && text[..*at].ends_with('\\');
            if let (Some(at), None) = (found.next().filter(|at| !is_escaped(at)), found.next()) {
                let start = offset + at + spelled(before).len();
                let error = error.at(Span::new(near.file, start..start + spelled(wrong).len()));
                return replacement.iter().fold(error, |error, it| error.replace_with(spelled(it)));
            }
        }
    }
    let lead: String =
        before.chars().rev().take(30).collect::<Vec<_>>().into_iter().rev().collect();
    error.label(format!("it goes wrong at the end of `{lead}{wrong}`"))
}
