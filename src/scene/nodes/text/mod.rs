//! Text, Math and Code. Each only says how its words are set; pieces, gliding and drawing are shared.

mod code;
mod drawing;
mod inline;
mod math;
mod pieces;
mod prose;
mod searches;
mod wordings;

pub use code::CODE;
pub use math::MATH;
pub use pieces::{GLYPH, PIECE, find};
pub use prose::{SPAN, TEXT};
pub use wordings::{Lettered, letter_count};

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashSet;

use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::limits;
use crate::base::number::grouped;
use crate::catalog::attribute::{
    Check, attributes, boolean, choice, number, optional, stored, string,
};
use crate::catalog::{Attr, BaseType, Choice, Class, Initial, Role};
use crate::scene::Reader;
use crate::scene::descriptor::read_in;
use crate::scene::descriptor::{Extras, Getter, Leaf, Pivot, Read, computed};
use crate::scene::text::Lexer;
use crate::scene::text::fonts::Style;
use crate::value::{Store, Value};

attributes! {
    WORDS = stored("text", BaseType::Words.one(), Initial::Text(""),
        "What it says: a String, or a sequence of Strings, Spans and Maths. `\\n` starts a line. A tween glides the words that stay.").gliding();
    FONT = optional("font", BaseType::String,
        "A built-in or installed font's name, or a TrueType, OpenType or WOFF file. With none, it is the Stage's `font`.");
    SIZE = number("size", 24.0, "The font's size in pixels.");
    WEIGHT = stored("weight", BaseType::Weight.one(), Initial::Number(400.0), "From 100 to 900. `NORMAL` is 400 and `BOLD` 700.");
    ITALIC = boolean("italic", false, "Whether it slants.");
    ALIGN = choice("align", &[Choice::Left, Choice::Center, Choice::Right], "Which point of each line lies at `x`.");
    VALIGN = choice("valign", &[Choice::Baseline, Choice::Top, Choice::Center, Choice::Middle, Choice::Bottom],
        "Which height of the text lies at `y`. `CENTER` and `MIDDLE` are the same.");
    MAX_WIDTH = optional("maxWidth", BaseType::Number, "Lines wrap to stay within this.");
    MAX_LINES = optional("maxLines", BaseType::Integer, "It shrinks until so many lines of `maxWidth` hold it.")
        .checked(Check::Number(check_max_lines));
    LINE_HEIGHT = number("lineHeight", 1.2, "The distance between baselines, as a multiple of `size`.");
    LETTER_SPACING = number("letterSpacing", 0.0, "Pixels added between letters, but not within a word of a joined script such as Arabic.");
    TABULAR = boolean("tabular", false, "Whether all digits are equally wide, so that a counter holds still.");
    pub REVEAL = number("reveal", 1.0, "The fraction of its letters that show.");
    pub WRITTEN = number("written", 1.0, "How far `drawOn` has come through its glyphs.").role(Role::Internal);

    GLYPHS = computed("glyphs", BaseType::Class(Class(&GLYPH)).sequence(), &Getter::Always(read_in!(text, pieces::glyphs as Value)),
        "A node for each letter or symbol, for per-letter motion.");
    LINES = computed("lines", BaseType::Class(Class(&PIECE)).sequence(), &Getter::Always(read_in!(text, pieces::lines as Value)), "A node for each line.");
    EACH_WORD = computed("words", BaseType::Class(Class(&PIECE)).sequence(), &Getter::Always(read_in!(text, pieces::words as Value)),
        "A node for each stretch between spaces.");
    CHARACTERS = computed("text", BaseType::String.one(), &Getter::Always(read_in!(text, pieces::text as Value)), "The characters that it draws.");

    TEX = string("tex", "LaTeX maths, best written between backticks. A tween glides the terms that stay.").gliding();

    MATH_SIZE = number("size", 24.0, "The font's size in pixels. With none, in a Text it is that one's.")
        .role(Role::Derived(&Getter::UnlessGiven(|reader, math| inline::of_its_text(reader, math, SIZE))));

    LISTING = string("text", "The source code. A tween glides the tokens that stay.").gliding()
        .role(Role::Derived(&Getter::UnlessGiven(read_in!(code, code::text_of_file as Value))));
    FILE = string("src", "A file to show in place of `text`, relative to the script. It tweens as `text` does.").gliding();
    LANGUAGE = optional("language", BaseType::String, "A name such as \"python\" or \"anim\", or a file extension. With none, `src` tells.");
    THEME = optional("theme", BaseType::String, "\"dark\", \"light\", or a name such as \"Dracula\". With none, it suits the Stage's background.");
    CODE_FONT = optional("font", BaseType::String, "A monospace font. With none, it is the built-in JetBrains Mono.");
    CODE_LINE_HEIGHT = number("lineHeight", 1.5, "The distance between baselines, as a multiple of `size`.");
    LINE_NUMBERS = boolean("lineNumbers", false, "Whether they stand at its left.");
    HIGHLIGHT = optional("highlight", BaseType::Lines, "A line or `[first, last]`, from 1. The rest dims. It tweens, also from and to null.").gliding();

    SPAN_TEXT = string("text", "What it says.");
    SPAN_FONT = optional("font", BaseType::String, "With none, it is its Text's.");
    SPAN_SIZE = number("size", 24.0, "With none, it is its Text's.")
        .role(Role::Derived(&Getter::UnlessGiven(|reader, span| inline::of_its_text(reader, span, SIZE))));
    SPAN_WEIGHT = stored("weight", BaseType::Weight.one(), Initial::Number(400.0), "From 100 to 900. With none, it is its Text's.")
        .role(Role::Derived(&Getter::UnlessGiven(|reader, span| inline::of_its_text(reader, span, WEIGHT))));
    SPAN_ITALIC = optional("italic", BaseType::Boolean, "Whether it slants. With none, it is as its Text.");
    SPAN_FILL = optional("fill", BaseType::Paint, "With none, it is its Text's.")
        .role(Role::Derived(&Getter::UnlessGiven(|reader, span| inline::of_its_text(reader, span, crate::scene::attributes::FILL))));
    UNDERLINE = boolean("underline", false, "Whether a line runs under it.");
}

/// What a run keeps for all its texts.
pub struct Texts {
    lexer: Lexer,
    /// Every Text that has been made, which may hold a Span or a Math.
    paragraphs: RefCell<Vec<Weak<Store>>>,
    searches: searches::Searches,
}

impl Texts {
    pub fn new(lexer: Lexer) -> Texts {
        Texts { lexer, paragraphs: RefCell::default(), searches: searches::Searches::default() }
    }
}

const fn leaf(lettered: fn() -> &'static Lettered, content: Read<crate::display::Content>) -> Leaf {
    Leaf {
        pivot: Pivot::Center,
        frame: |reader, node| Ok(wordings::of(reader, node)?.bounds()),
        content,
        extras: Extras {
            outline: Some(read_in!(text, drawing::outline as crate::display::Geometry)),
            has_baseline: true,
            changed_pieces: Some(pieces::changed),
            lettered: Some(lettered),
            ..Extras::NONE
        },
    }
}

fn check_max_lines(count: f64) -> Fallible<()> {
    if count >= 1.0 { Ok(()) } else { Err(Diagnostic::error("`maxLines` must be 1 or more")) }
}

fn weight_of(reader: &mut Reader, node: &Store, attr: Attr) -> Fallible<u16> {
    Ok(match reader.value(node, attr)? {
        Value::Number(weight) => weight.clamp(1.0, 1000.0).round() as u16,
        Value::Choice(Choice::Bold) => 700,
        _ => Style::REGULAR.weight,
    })
}

fn make_room(reader: &mut Reader, node: &Store, bytes: usize) -> Fallible<()> {
    if bytes > limits::TEXT_BYTES {
        let (class, limit) =
            (node.class().map_or("", |it| it.name), grouped(limits::TEXT_BYTES as u64));
        return Err(Diagnostic::error(format!("this {class} is over the limit of {limit} bytes"))
            .at(node.span()));
    }
    // Each letter has its outline, of some dozens of curves.
    reader.memory.take(bytes * 4000).at(node.span())
}

fn warn_of_missing(reader: &mut Reader, node: &Rc<Store>, letters: Vec<char>) {
    let mut seen = FxHashSet::default();
    for letter in letters.into_iter().filter(|letter| seen.insert(*letter)).take(5) {
        let warning = Diagnostic::warning(format!(
            "no font has the character {letter} (U+{:04X}), so it is drawn as a box",
            u32::from(letter)
        ));
        let help = match node.class().is_some_and(|class| class.attribute("font").is_some()) {
            true if cfg!(anim_web) => "name a font file that has it as an outline with `font`",
            false if cfg!(anim_web) => "a web page has only the built-in fonts",
            true => "install a font that has it as an outline, or name such a file with `font`",
            false => "install a font that has it as an outline",
        };
        reader.context.warn(warning.at(node.span()).help(help));
    }
}
