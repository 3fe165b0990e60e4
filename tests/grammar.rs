//! The files in `grammar/` say what the product does.

mod common;

use std::collections::BTreeMap;

use common::{Folder, project};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

enum Rule {
    Word(String),
    Named(String),
    All(Vec<Rule>),
    OneOf(Vec<Rule>),
    /// At most so many times.
    Repeated(Box<Rule>, u32),
}

fn read(name: &str) -> String {
    std::fs::read_to_string(project(&format!("grammar/{name}"))).unwrap()
}

fn rules() -> BTreeMap<String, Rule> {
    let text = read("anim.ebnf");
    let text: String =
        text.split("(*").map(|part| part.split_once("*)").map_or(part, |(_, rest)| rest)).collect();
    let definitions = text.split(";\n").filter_map(|definition| definition.split_once('='));
    let spelt_out = definitions.filter(|(_, body)| !body.trim_start().starts_with('?'));
    spelt_out.map(|(name, mut body)| (name.trim().to_owned(), alternatives(&mut body))).collect()
}

fn alternatives(text: &mut &str) -> Rule {
    let mut options = vec![Vec::new()];
    loop {
        let rest = text.trim_start_matches([' ', '\n', ',']);
        let Some(first) = rest.chars().next() else { break };
        *text = &rest[1..];
        let part = match first {
            ')' | ']' | '}' => break,
            '|' => {
                options.push(Vec::new());
                continue;
            }
            '(' => alternatives(text),
            '[' => Rule::Repeated(Box::new(alternatives(text)), 1),
            '{' => Rule::Repeated(Box::new(alternatives(text)), 3),
            '"' => {
                let (word, rest) = text.split_once('"').unwrap();
                *text = rest;
                Rule::Word(word.into())
            }
            _ => {
                *text =
                    rest.trim_start_matches(|letter: char| letter.is_alphabetic() || letter == ' ');
                Rule::Named(rest[..rest.len() - text.len()].trim().into())
            }
        };
        options.last_mut().unwrap().push(part);
    }
    Rule::OneOf(options.into_iter().map(Rule::All).collect())
}

fn words_in(rule: &Rule) -> Vec<&str> {
    match rule {
        Rule::Word(word) => vec![word],
        Rule::Named(_) => Vec::new(),
        Rule::All(parts) | Rule::OneOf(parts) => parts.iter().flat_map(words_in).collect(),
        Rule::Repeated(inner, _) => words_in(inner),
    }
}

struct Writer<'a> {
    rules: &'a BTreeMap<String, Rule>,
    random: TestRng,
    words: Vec<String>,
    /// Past this many words, it takes the shortest way out.
    length: usize,
}

impl Writer<'_> {
    fn below(&mut self, count: usize) -> usize {
        self.random.next_u32() as usize % count
    }

    fn write(&mut self, rule: &Rule, within: &str) {
        let is_full = self.words.len() > self.length;
        match rule {
            Rule::Word(word) => self.words.push(word.clone()),
            Rule::Named(name) => match self.rules.get(name) {
                Some(rule) => self.write(rule, name),
                None => self.token(name),
            },
            Rule::All(parts) => parts.iter().for_each(|part| self.write(part, within)),
            Rule::OneOf(options) if options.len() == 1 => self.write(&options[0], within),
            Rule::OneOf(options) => {
                let plainest = if within == "atom" { 0 } else { options.len() - 1 };
                let favours_plain =
                    ["negation", "unary", "tight"].contains(&within) && self.below(4) > 0;
                let choice =
                    if is_full || favours_plain { plainest } else { self.below(options.len()) };
                let start = self.words.len();
                self.write(&options[choice], within);
                // "Bodies reach as far as they can", so what was meant to follow one would be read as part of it.
                let opens_a_body = |word: &&str| ["if", "for", "bind", "->"].contains(word);
                let looks_like_a_block = matches!(&self.words[start.max(1) - 1..], [before, first, ..] if first == "{" && [")", "else", "->"].contains(&&**before));
                if within == "atom"
                    && (looks_like_a_block || words_in(&options[choice]).iter().any(opens_a_body))
                {
                    self.words.insert(start, "(".into());
                    self.words.push(")".into());
                }
            }
            Rule::Repeated(inner, most) => {
                let odds =
                    if ["script", "statements", "members", "fields", "action", "atom", "variable"]
                        .contains(&within)
                    {
                        2
                    } else {
                        9
                    };
                for _ in 0..*most {
                    if is_full || self.below(odds) > 0 {
                        break;
                    }
                    self.write(inner, within);
                }
            }
        }
    }

    fn token(&mut self, name: &str) {
        let samples: &[&str] = match name {
            "name" => &[
                "ball", "x", "Circle", "größe", "_1", "step", "as", "into", "scene", "class",
                "this",
            ],
            "word" => &["x", "fill", "at", "for", "dur"],
            // The `;` keeps the next line from continuing this one.
            "line break" => &[";\n", "; // note\n\n\n", ";\r\n/* note */"],
            "number" => &["2", ".5", "1e3", "1_000"],
            "time" => &["2.5s", "12f", "1m30.5s"],
            "color" => &["#f80", "#ff880080"],
            "plain string" => &["\"a\"", r"'\u{e9} \{'"],
            "string" => &["\"a\"", "\"x is {x:,.2} {'{y}'}\""],
            "raw string" => &[r"`\frac{1}{2}`", "`\n    a\n      b\n`"],
            _ => panic!("`{name}` is not defined"),
        };
        let sample = samples[self.below(samples.len())];
        self.words.push(sample.into());
    }
}

/// `anim fmt` fails on a syntax error, and if the tree that it reads back differs.
#[test]
fn what_the_ebnf_allows_is_parsed_and_formatted_once_and_for_all() {
    let rules = rules();
    let folder = Folder::with("");
    let mut writer = Writer {
        rules: &rules,
        random: TestRng::deterministic_rng(RngAlgorithm::ChaCha),
        words: Vec::new(),
        length: 0,
    };
    let count = common::case_count(1500);
    let mut programs = Vec::new();
    while programs.len() < count as usize {
        writer.length = 10 + writer.below(90);
        writer.write(&rules["script"], "script");
        let words = std::mem::take(&mut writer.words);
        if words.len() > 4 {
            folder.write(&format!("{}.anim", programs.len()), words.join(" "));
            programs.push(words);
        }
    }
    let unused = rules
        .values()
        .flat_map(words_in)
        .find(|word| !programs.iter().flatten().any(|used| used == word));
    assert_eq!(unused, None);
    folder.anim("fmt .").succeeded();
    assert_eq!(folder.anim("fmt --check .").stdout, "");
    for (index, words) in programs.iter().enumerate() {
        assert_eq!(
            folder.text(&format!("{index}.anim")).matches("note").count(),
            words.concat().matches("note").count()
        );
    }
}

#[test]
fn both_grammars_have_every_keyword_and_sign() {
    let tokens = std::fs::read_to_string(project("src/syntax/token.rs")).unwrap();
    let fixed = tokens.rsplit_once("words {").unwrap().1.split("impl Kind").next().unwrap();
    let rules = rules();
    let textmate = read("vscode/anim.tmLanguage.json");
    let in_ebnf: Vec<&str> = rules.values().flat_map(words_in).collect();
    for token in fixed.split('"').skip(1).step_by(2) {
        assert!(in_ebnf.contains(&token), "{token}");
        assert!(
            !token.starts_with(char::is_alphabetic)
                || textmate.split(['(', '|', ')']).any(|word| word == token),
            "{token}"
        );
    }
}

/// With the engine that VS Code has.
#[test]
fn the_textmate_grammar_colours_a_script() {
    if common::lacks_node_packages() {
        return;
    }
    let script = "/* a */ var ball = Circle { at: #f80, y: 1_0.5 } // b\nball.for => max(\"c\\n{x:.2}\") tween EASEIN dur 1m30s";
    let expected = "/* a */ comment|var storage|ball variable|= keyword|Circle support|at variable|#f80 constant|y variable|1_0.5 constant\
        |// b comment|for variable|=> keyword|max entity|\"c string|\\n constant|{ punctuation|x meta|:.2 constant|} punctuation|\" string\
        |tween keyword|EASEIN constant|dur keyword|1m30s constant";
    assert_eq!(scopes_of(script), expected);
    // The new words are keywords only where they declare something.
    let script = "class Pin extends Group { this }\nscene one { scene = x -> `\\f{\n}` }";
    let expected = "class storage|Pin entity|extends storage|Group support|this variable|scene storage|one entity\
        |= keyword|-> keyword|`\\f{ string|}` string";
    assert_eq!(scopes_of(script), expected);
}

fn scopes_of(script: &str) -> String {
    let mut node = std::process::Command::new("node");
    let scopes = common::finish(node.arg(project("tests/javascript/scopes.js")), script);
    scopes.succeeded().stdout.lines().collect::<Vec<_>>().join("|")
}
