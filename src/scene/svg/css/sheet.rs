//! A drawing's style sheets, and which of their declarations an element gets.

use roxmltree::{Document, Node};
use simplecss::{AttributeOperator, PseudoClass, Selector};

use super::syntax::{self, Declaration};
use super::work::Work;
use crate::base::limits;

/// What simplecss lacks is asked for as attributes that no file has.
const RESPELLINGS: [(&str, &str); 4] = [
    (":root", "[xmlns-root]"),
    ("^=", "-xmlns-starts="),
    ("$=", "-xmlns-ends="),
    ("*=", "-xmlns-has="),
];

pub struct Sheet<'a> {
    /// Each overrides those before it.
    rules: Vec<(Selector<'a>, &'a [Declaration])>,
    /// Past its limit, the sheet's answers are wrong.
    pub work: Work,
}

/// What a `Sheet` borrows.
#[derive(Default)]
pub struct Rules {
    /// Lists of selectors, with their declarations.
    all: Vec<(String, Vec<Declaration>)>,
    has_fonts: bool,
}

impl<'a> Sheet<'a> {
    pub fn rules_of(document: &Document, problems: &mut Vec<String>) -> Rules {
        let is_css = |element: &Node| {
            let kind = element.attribute("type").unwrap_or_default();
            element.has_tag_name("style")
                && (kind.is_empty() || kind.eq_ignore_ascii_case("text/css"))
        };
        let mut rules = Rules::default();
        for element in document.descendants().filter(is_css) {
            let text: String =
                element.children().filter(Node::is_text).filter_map(|it| it.text()).collect();
            let text = syntax::without_comments(&text);
            if holds(
                &format!("@media {}", element.attribute("media").unwrap_or_default()),
                &text,
                problems,
            ) {
                rules.add(&text, 0, problems);
            }
        }
        if rules.has_fonts && document.descendants().any(|it| it.has_tag_name("text")) {
            problems
                .push("is drawn with installed fonts, and not those of its `@font-face`".into());
        }
        rules
    }

    pub fn new(written: &'a Rules, problems: &mut Vec<String>) -> Sheet<'a> {
        let mut rules = Vec::new();
        for (selectors, declarations) in &written.all {
            for text in syntax::split(selectors, b',') {
                let is_for_a_page = ["::", ":focus", ":hover"].iter().any(|it| text.contains(it))
                    && !text.contains(":not(");
                match Selector::parse(text) {
                    Some(selector) => rules.push((selector, &declarations[..])),
                    None if is_for_a_page => {}
                    None if declarations.iter().any(|it| super::is_drawn(&it.name)) => {
                        let text = RESPELLINGS
                            .iter()
                            .fold(text.to_owned(), |text, (css, own)| text.replace(own, css));
                        problems.push(format!("is drawn without its CSS rule for `{text}`"));
                    }
                    None => {}
                }
            }
        }
        rules.sort_by_cached_key(|(selector, _)| selector.specificity());
        Sheet { rules, work: Work::default() }
    }

    /// Each overrides those before it.
    pub(super) fn cascade(&self, element: Node) -> Vec<Declaration> {
        let work = &self.work;
        // Most rules fail at the first look.
        if !work.take(self.rules.len() / 16) {
            return Vec::new();
        }
        let matching =
            self.rules.iter().filter(|(selector, _)| selector.matches(&Element(element, work)));
        let is_affordable = |it: &&Declaration| {
            work.take_bytes(size_of::<Declaration>() + it.name.len() + it.value.len())
        };
        let declarations = matching.flat_map(|(_, it)| it.iter());
        let mut all: Vec<_> = declarations.take_while(is_affordable).cloned().collect();
        if let Some(own) = element.attribute("style") {
            all.extend(syntax::declarations(&syntax::without_comments(own)));
        }
        all.sort_by_key(|declaration| declaration.is_important);
        all
    }
}

impl Rules {
    fn add(&mut self, text: &str, depth: usize, problems: &mut Vec<String>) {
        for (prelude, block) in syntax::rules(text) {
            if prelude.starts_with("@import") {
                problems.push("is drawn without the style sheet that it imports".into());
            } else if prelude == "@font-face" {
                self.has_fonts = true;
            } else if !prelude.starts_with('@') {
                let selectors = RESPELLINGS
                    .iter()
                    .fold(prelude.to_owned(), |text, (css, own)| text.replace(css, own));
                if syntax::rules(block).any(|(_, nested)| draws(nested)) {
                    problems.push(format!("is drawn without the CSS rules nested in `{prelude}`"));
                }
                self.all.push((selectors, syntax::declarations(block).collect()));
            } else if depth < limits::NESTING && holds(prelude, block, problems) {
                self.add(block, depth + 1, problems);
            }
        }
    }
}

/// Whether the rules in `block` count on a light screen. What cannot be told is a problem.
fn holds(at_rule: &str, block: &str, problems: &mut Vec<String>) -> bool {
    let text = at_rule.to_ascii_lowercase().replace(char::is_whitespace, "");
    let Some(queries) = text.strip_prefix("@media") else {
        return text.starts_with("@layer") || text.starts_with("@supports(");
    };
    let condition = |text: &str| match text {
        "" | "all" | "screen" | "(prefers-color-scheme:light)" => Some(true),
        "print" | "(prefers-color-scheme:dark)" | "(forced-colors:active)" => Some(false),
        _ => None,
    };
    let query = |text: &str| {
        let (is_denied, text) = text.strip_prefix("not").map_or((false, text), |rest| (true, rest));
        let conditions = text.trim_start_matches("only").split("and").map(condition);
        Some(Option::<Vec<_>>::from_iter(conditions)?.iter().all(|it| *it) != is_denied)
    };
    let answers = Vec::from_iter(queries.split(',').map(query));
    let holds = answers.contains(&Some(true));
    if !holds && answers.contains(&None) && syntax::rules(block).any(|(_, it)| draws(it)) {
        problems.push(format!("is drawn without its CSS rules for `{at_rule}`"));
    }
    holds
}

fn draws(block: &str) -> bool {
    syntax::declarations(block).any(|it| super::is_drawn(&it.name) || it.name.starts_with("--"))
}

struct Element<'a>(Node<'a, 'a>, &'a Work);

impl<'a> Element<'a> {
    /// A selector tries every way to match, which for `g g g …` are very many.
    fn step_to(&self, other: Option<Node<'a, 'a>>) -> Option<Element<'a>> {
        other.filter(|_| self.1.take(1)).map(|other| Element(other, self.1))
    }
}

impl simplecss::Element for Element<'_> {
    fn parent_element(&self) -> Option<Self> {
        self.step_to(self.0.parent_element())
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.step_to(self.0.prev_sibling_element())
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.0.tag_name().name() == name
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator) -> bool {
        match (name.split_once("-xmlns-"), operator) {
            _ if name == "xmlns-root" => self.0.parent_element().is_none(),
            (Some((name, how)), AttributeOperator::Matches(part)) => {
                self.0.attribute(name).is_some_and(|value| match how {
                    "starts" => value.starts_with(part),
                    "ends" => value.ends_with(part),
                    _ => value.contains(part),
                })
            }
            _ => self.0.attribute(name).is_some_and(|value| operator.matches(value)),
        }
    }

    fn pseudo_class_matches(&self, class: PseudoClass) -> bool {
        class == PseudoClass::FirstChild && self.0.prev_sibling_element().is_none()
    }
}
