//! What is wrong with a formula, in our words. RaTeX tells its errors apart only by their messages,
//! which is why its version is pinned.

use std::ops::Range;

use ratex_parser::functions::FUNCTIONS;
use ratex_parser::{ParseError, Parser};

use crate::base::diagnostic::Diagnostic;
use crate::base::number::grouped;
use crate::base::{limits, suggestions};

/// Among equally near commands, these are likelier.
const COMMON: &str = "frac sqrt sum prod int lim infty cdot cdots ldots times div left right text begin end \
    alpha beta gamma delta epsilon theta lambda mu pi rho sigma tau phi psi omega partial nabla \
    sin cos tan log ln exp leq geq neq approx equiv in subset subseteq forall exists to \
    rightarrow leftarrow Rightarrow Leftrightarrow implies mathbb mathbf mathrm mathcal vec hat bar binom quad";

const ENVIRONMENTS: [&str; 12] = [
    "aligned",
    "align",
    "array",
    "cases",
    "gathered",
    "matrix",
    "pmatrix",
    "bmatrix",
    "Bmatrix",
    "vmatrix",
    "Vmatrix",
    "smallmatrix",
];

pub struct Mistake {
    pub error: Diagnostic,
    /// In the formula.
    pub place: Option<Range<usize>>,
}

impl Mistake {
    pub fn too_long() -> Mistake {
        let limit = grouped(limits::FORMULA_BYTES as u64);
        Mistake {
            error: Diagnostic::error(format!("this formula is over the limit of {limit} bytes")),
            place: None,
        }
    }

    pub fn too_large() -> Mistake {
        let limit = grouped(ratex_layout::MAX_LAYOUT_OUTPUT_ITEMS as u64);
        let message = format!(
            "this formula is over the limit of {limit} symbols, or has an absurd length in it"
        );
        Mistake { error: Diagnostic::error(message), place: None }
    }

    /// RaTeX makes room for as many columns as `alignat` asks for.
    pub fn too_many_columns(tex: &str) -> Option<Mistake> {
        let openings = tex.match_indices("\\begin").map(|(at, it)| (at, &tex[at + it.len()..]));
        let mut openings = openings.filter_map(|(at, rest)| Some((at, rest.split_once('}')?)));
        let (at, _) = openings.find(|(_, (name, rest))| {
            let count = rest.trim_start().strip_prefix('{').and_then(|it| it.split_once('}'));
            let is_few = count.map_or_else(
                || rest.trim_start().starts_with(|it: char| it.is_ascii_digit()),
                |(count, _)| count.trim().parse::<u8>().is_ok(),
            );
            // A macro may stand for the name.
            let naming = if name.contains(['\\', '#']) { tex } else { name };
            ["alignat", "alignedat"].iter().any(|it| naming.contains(it)) && !is_few
        })?;
        let error = Diagnostic::error("this needs a count of columns, within the limit of 255");
        Some(Mistake { error, place: Some(at..at + "\\begin".len()) })
    }

    /// A warning: in TeX, `50%` is 50 and the start of a comment.
    pub fn stray_percent(tex: &str) -> Option<Mistake> {
        let follows_a_number =
            |at: &usize| tex[..*at].ends_with(|letter: char| letter.is_ascii_digit());
        let at = tex.match_indices('%').map(|(at, _)| at).find(follows_a_number)?;
        let error = Diagnostic::warning("in a formula, `%` hides the rest of its line")
            .help("a percent sign is `\\%`")
            .replace_with("\\%");
        Some(Mistake { error, place: Some(at..at + 1) })
    }

    pub fn unknown_color(tex: &str, name: &str) -> Mistake {
        let error = Diagnostic::error(format!("unknown colour `{name}` in this formula"))
            .help("write a name such as `red`, or `#ff6347`; `find(…).fill` takes any paint");
        Mistake { error, place: tex.find(name).map(|at| at..at + name.len()) }
    }

    pub fn new(tex: &str, found: &ParseError) -> Mistake {
        let said = found.message.as_str();
        let reported = found
            .loc
            .as_ref()
            .map(|it| it.start..it.end)
            .filter(|it| tex.get(it.clone()).is_some());
        // What comes from a macro has its place in that macro's own text.
        let place_of = |word: &str| {
            let own =
                reported.clone().filter(|it| tex[it.start..].starts_with(word)).map(|it| it.start);
            own.or_else(|| tex.find(word)).map(|start| start..start + word.len())
        };
        let the_end =
            || tex.trim_end().char_indices().last().map(|(at, it)| at..at + it.len_utf8());
        let (error, place) = if let Some(at) = tex.find("${").filter(|_| said.contains("'$'")) {
            let error = Diagnostic::error("between backticks, no value is put in");
            (error.help("add a String to it: `x = ` + \"{n}\""), Some(at..at + 2))
        } else if let Some(opening) = ["$", "\\(", "\\["].into_iter().find(|it| {
            said.contains(&format!("'{it}'")) || said.ends_with(&format!("sequence: {it}"))
        }) {
            let error = Diagnostic::error("`tex` is maths from its start");
            (error.help(format!("leave out the `{opening}` around it")), place_of(opening))
        } else if let Some(name) =
            said.strip_prefix("\\newcommand{").and_then(|it| it.split_once('}'))
        {
            let error = Diagnostic::error(format!("`{}` is a command already", name.0));
            (error.help("use it as it is, or change it with `\\renewcommand`"), place_of(name.0))
        } else if let Some(command) = said.strip_prefix("Undefined control sequence: ") {
            (unknown_command(command), place_of(command))
        } else if let Some(name) = said.strip_prefix("No such environment: ") {
            let error = Diagnostic::error(format!("unknown environment `{name}`"))
                .help("the usual ones are `aligned`, `cases`, `pmatrix`, `bmatrix` and `array`");
            let meant = suggestions::closest(name, ENVIRONMENTS);
            (error.maybe_help(meant.map(|it| format!("did you mean `{it}`?"))), place_of(name))
        } else if said.starts_with("Recursion limit") {
            (Diagnostic::error("this formula's nesting is over the limit of 32"), None)
        } else if said.starts_with("Too many expansions")
            || said.starts_with("Macro expansion resource")
        {
            let error = Diagnostic::error(
                "this formula's macros are over the limit of 1,000 expansions, or give too much",
            );
            (error.help("a macro may be using itself"), None)
        } else if said.starts_with("Layout resource") {
            return Mistake::too_large();
        } else if let Some(brace) = unbalanced_brace(tex) {
            let problem =
                if tex[brace..].starts_with('{') { "is never closed" } else { "closes nothing" };
            let error = Diagnostic::error(format!("this brace in the formula {problem}"));
            (error.help("a brace that is to be seen is `\\{` or `\\}`"), Some(brace..brace + 1))
        } else if said.starts_with("Unexpected end of input in a macro argument") {
            let error = Diagnostic::error("this formula ends before a command has all its parts");
            (error.help("each part goes in braces, as in `\\frac{1}{2}` or `x^{2}`"), the_end())
        } else if said.contains("got '&'") {
            let error = Diagnostic::error("`&` lines things up only in an environment");
            (error.help("put `\\begin{aligned}` and `\\end{aligned}` around the lines; an ampersand is `\\&`"), place_of("&"))
        } else if said.starts_with("Expected \\right") || said.starts_with("Expected '\\right'") {
            let error = Diagnostic::error("this `\\left` has no `\\right`")
                .help("`\\right.` ends it with no bracket");
            (error, place_of("\\left"))
        } else {
            let help = said
                .starts_with("Double")
                .then(|| "group them with braces, as in `x^{a^b}` or `{x^a}^b`".into());
            let mut said = said.replace("'EOF'", "the end").replace('\'', "`");
            said.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
            let error =
                Diagnostic::error(format!("this formula cannot be read: {said}")).maybe_help(help);
            (error, reported.filter(|it| !it.is_empty()).or_else(the_end))
        };
        Mistake { error, place }
    }
}

pub fn is_command(word: &str) -> bool {
    Parser::new("").gullet.is_defined(word)
}

fn unknown_command(command: &str) -> Diagnostic {
    let name = command.trim_start_matches('\\');
    let error = Diagnostic::error(format!("unknown command `{command}` in this formula"));
    let common = || suggestions::closest(name, COMMON.split(' ')).map(String::from);
    let functions = || {
        suggestions::closest(name, FUNCTIONS.keys().map(|it| it.trim_start_matches('\\')))
            .map(String::from)
    };
    let is_near =
        |meant: &String| strsim::osa_distance(&meant.to_lowercase(), &name.to_lowercase()) <= 1;
    let begins_alike = || {
        let likeness = |known: &&str| strsim::jaro_winkler(name, known);
        let best = COMMON.split(' ').max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        best.filter(|known| likeness(known) > 0.88).map(String::from)
    };
    match common()
        .filter(is_near)
        .or_else(|| one_slip_from(name))
        .or_else(common)
        .or_else(functions)
        .or_else(begins_alike)
    {
        Some(meant) => {
            error.help(format!("did you mean `\\{meant}`?")).replace_with(format!("\\{meant}"))
        }
        None => error.help("the commands are those of KaTeX, and `\\newcommand` makes more"),
    }
}

/// The symbols and macros cannot be listed, but one can ask for each name that is near.
fn one_slip_from(name: &str) -> Option<String> {
    if !name.is_ascii() || !(3..=40).contains(&name.len()) {
        return None;
    }
    let mut near = Vec::new();
    for at in 0..=name.len() {
        let (before, after) = name.split_at(at);
        let rest = after.get(1..).unwrap_or_default();
        near.push(format!("{before}{rest}"));
        near.extend(
            after.get(2..).map(|later| format!("{before}{}{}{later}", &after[1..2], &after[..1])),
        );
        for letter in ('a'..='z').chain('A'..='Z') {
            near.extend([format!("{before}{letter}{rest}"), format!("{before}{letter}{after}")]);
        }
    }
    let parser = Parser::new("");
    near.into_iter().find(|it| parser.gullet.is_defined(&format!("\\{it}")))
}

fn unbalanced_brace(tex: &str) -> Option<usize> {
    let mut open = Vec::new();
    let mut letters = tex.char_indices();
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\\' => drop(letters.next()),
            '%' => drop(letters.find(|(_, it)| *it == '\n')),
            '{' => open.push(at),
            '}' if open.pop().is_none() => return Some(at),
            _ => {}
        }
    }
    open.pop()
}
