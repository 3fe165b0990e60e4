//! The colours of source code, from the grammars and themes that two-face bundles for syntect.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex};

use rustc_hash::FxHashMap;
use two_face::re_exports::syntect::easy::HighlightLines;
use two_face::re_exports::syntect::highlighting::{self, Highlighter};
use two_face::re_exports::syntect::parsing::{Scope, SyntaxReference, SyntaxSet};
use two_face::theme::{EmbeddedLazyThemeSet, EmbeddedThemeName};

use crate::base::diagnostic::{Diagnostic, Fallible, listed};
use crate::base::{limits, locked, suggestions};
use crate::motion::color::Color;

/// Gives the parts of a script of our own, in order, each with its TextMate scope.
pub type Lexer = fn(&str) -> Vec<(Range<usize>, &'static str)>;

/// Where each stretch ends, and its colour unless that is the theme's plain one.
type Colors = Arc<[(usize, Option<Color>)]>;

static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);
static THEMES: LazyLock<EmbeddedLazyThemeSet> = LazyLock::new(two_face::theme::extra);

/// The dark theme has comments recede, and in a video they are lost.
const DARK_COMMENT: [u8; 4] = [0x5c, 0x63, 0x70, 0xff];
const LEGIBLE_COMMENT: [u8; 4] = [0x87, 0x90, 0xa1, 0xff];

const OTHER_NAMES: [(&str, &str); 7] = [
    ("shell", "bash"),
    ("csharp", "c#"),
    ("golang", "go"),
    ("objc", "objective-c"),
    ("jsx", "tsx"),
    ("docker", "dockerfile"),
    ("node", "javascript"),
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Language {
    Plain,
    Anim,
    Grammar(usize),
}

impl Language {
    /// By its name or by a file extension, in any letter case.
    pub fn named(name: &str) -> Fallible<Language> {
        let lower = name.to_lowercase();
        Language::find(&lower).ok_or_else(|| {
            let grammars = GRAMMARS
                .syntaxes()
                .iter()
                .filter(|it| !it.hidden && !it.file_extensions.is_empty());
            let own =
                OTHER_NAMES.iter().map(|(name, _)| *name).chain(["anim", "text"]).map(String::from);
            let mut names: Vec<String> =
                grammars.map(|it| it.name.to_lowercase()).chain(own).collect();
            let likeness = |known: &String| strsim::jaro_winkler(&lower, known);
            names.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)).then(a.cmp(b)));
            names.dedup();
            let least = likeness(&names[0]) - 0.15;
            let near = names.iter().take(4).filter(|known| likeness(known) >= least);
            let near = listed(near.map(String::as_str), "or");
            Diagnostic::error(format!("unknown language \"{name}\"")).help(format!(
                "did you mean {near}? A file extension works too, and \"text\" has no colours"
            ))
        })
    }

    /// Plain if the name does not tell.
    pub fn of_file(name: &str) -> Language {
        let path = Path::new(name);
        let clues = [path.file_name(), path.extension()].into_iter().flatten();
        clues
            .filter_map(|clue| Language::find(&clue.to_str()?.to_lowercase()))
            .next()
            .unwrap_or(Language::Plain)
    }

    fn find(name: &str) -> Option<Language> {
        match OTHER_NAMES.iter().find(|(other, _)| *other == name).map_or(name, |(_, ours)| ours) {
            "" | "text" | "txt" | "plain" | "plaintext" => Some(Language::Plain),
            "anim" => Some(Language::Anim),
            name => {
                let found = GRAMMARS.find_syntax_by_token(name)?;
                GRAMMARS
                    .syntaxes()
                    .iter()
                    .position(|it| std::ptr::eq(it, found))
                    .map(Language::Grammar)
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Theme(EmbeddedThemeName);

impl Theme {
    pub const DARK: Theme = Theme(EmbeddedThemeName::OneHalfDark);
    pub const LIGHT: Theme = Theme(EmbeddedThemeName::OneHalfLight);

    /// Letter case, spaces and punctuation do not count.
    pub fn named(name: &str) -> Fallible<Theme> {
        use EmbeddedThemeName::{Ansi, Base16, Base16_256};
        let letters =
            |name: &str| name.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
        // Those three name a terminal's colours, and have none of their own.
        let themes = EmbeddedLazyThemeSet::theme_names()
            .iter()
            .filter(|it| !matches!(it, Ansi | Base16 | Base16_256));
        let own = [("dark", Theme::DARK), ("light", Theme::LIGHT)];
        let all = own.into_iter().chain(themes.map(|it| (it.as_name(), Theme(*it))));
        let wanted = letters(name);
        all.clone().find(|(known, _)| letters(known) == wanted).map(|(_, theme)| theme).ok_or_else(
            || {
                let names = all.map(|(name, _)| name);
                let longer = || names.clone().find(|it| letters(it).starts_with(&wanted));
                let help = match suggestions::closest(name, names.clone()).or_else(longer) {
                    Some(meant) => format!("did you mean \"{meant}\"?"),
                    None => format!("the themes are {}", listed(names, "and")),
                };
                Diagnostic::error(format!("unknown theme \"{name}\"")).help(help)
            },
        )
    }

    pub fn foreground(self) -> Color {
        THEMES.get(self.0).settings.foreground.map_or(Color::BLACK, color_of)
    }
}

fn color_of(color: highlighting::Color) -> Color {
    Color::from_bytes([color.r, color.g, color.b, color.a])
}

/// They are kept across rewinds and reloads, since a long listing takes longer than a frame.
pub fn colors(text: &str, language: Language, theme: Theme, lexer: Lexer) -> Colors {
    type Cache = (FxHashMap<(String, Language, Theme), Colors>, usize);
    static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
    let key = (text.to_owned(), language, theme);
    if let Some(known) = locked(&CACHE).0.get(&key) {
        return known.clone();
    }
    let stretches = match language {
        Language::Plain => Vec::new(),
        Language::Anim => by_scopes(lexer(text), THEMES.get(theme.0)),
        Language::Grammar(index) => {
            by_grammar(text, &GRAMMARS.syntaxes()[index], THEMES.get(theme.0))
        }
    };
    let plain = theme.foreground();
    let legible = |color: Color| match color.bytes() {
        DARK_COMMENT if theme == Theme::DARK => Color::from_bytes(LEGIBLE_COMMENT),
        _ => color,
    };
    let own = |color: Option<Color>| color.filter(|it| *it != plain).map(legible);
    let colors: Colors = stretches.into_iter().map(|(end, color)| (end, own(color))).collect();
    let (known, bytes) = &mut *locked(&CACHE);
    let own = text.len() + size_of_val(&*colors) + 128;
    if *bytes + own > limits::HIGHLIGHTING_CACHE_BYTES {
        known.clear();
        *bytes = 0;
    }
    *bytes += own;
    known.insert(key, colors.clone());
    colors
}

fn by_grammar(
    text: &str,
    grammar: &SyntaxReference,
    theme: &highlighting::Theme,
) -> Vec<(usize, Option<Color>)> {
    let mut highlighter = HighlightLines::new(grammar, theme);
    let mut stretches = Vec::new();
    let mut start = 0;
    for line in format!("{text}\n").split_inclusive('\n') {
        let parts = (line.len() <= limits::HIGHLIGHTED_LINE_BYTES)
            .then(|| highlighter.highlight_line(line, &GRAMMARS).ok());
        let mut end = start;
        for (style, part) in parts.flatten().unwrap_or_default() {
            end += part.len();
            stretches.push((end, Some(color_of(style.foreground))));
        }
        start += line.len();
        stretches.push((start, None));
    }
    stretches
}

fn by_scopes(
    parts: Vec<(Range<usize>, &str)>,
    theme: &highlighting::Theme,
) -> Vec<(usize, Option<Color>)> {
    let highlighter = Highlighter::new(theme);
    let mut colors = FxHashMap::default();
    let mut stretches = Vec::new();
    for (range, scope) in parts {
        let look_up =
            || Some(color_of(highlighter.style_for_stack(&[Scope::new(scope).ok()?]).foreground));
        stretches.extend([
            (range.start, None),
            (range.end, *colors.entry(scope).or_insert_with(look_up)),
        ]);
    }
    stretches
}
