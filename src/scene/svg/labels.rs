//! Diagram programs write their labels as HTML in a `foreignObject`. It becomes plain, centred text.

use std::str::FromStr;

use roxmltree::Node;
use svgtypes::{Length, LengthUnit};

use super::css::{Sheet, Style};
use crate::base::limits;
use crate::base::xml::escaped;

const LINE_HEIGHT: f64 = 1.25;
/// Of a typical letter, in font sizes. It only has to tell where a browser would break a line.
const LETTER_WIDTH: f64 = 0.5;
const BLOCKS: &[&str] = &["br", "p", "div", "li", "tr", "h1", "h2", "h3", "h4", "h5", "h6"];
const KEPT_PROPERTIES: &[&str] = &["color", "font-family", "font-weight", "font-style"];

/// What decides a label's layout.
#[derive(Clone, Copy)]
pub struct Font {
    size: f64,
    wraps: bool,
}

impl Default for Font {
    fn default() -> Font {
        Font { size: 16.0, wraps: true }
    }
}

impl Font {
    pub fn inside(self, element: Node, style: &Style) -> Font {
        let size = style.get("font-size").or(element.attribute("font-size"));
        Font {
            size: size.and_then(|it| pixels(it, self.size, self.size)).unwrap_or(self.size),
            wraps: style
                .get("white-space")
                .map_or(self.wraps, |it| !matches!(it, "nowrap" | "pre")),
        }
    }
}

fn pixels(text: &str, em: f64, whole: f64) -> Option<f64> {
    let Length { number, unit } = Length::from_str(text).ok()?;
    match unit {
        LengthUnit::None | LengthUnit::Px => Some(number),
        LengthUnit::Pt => Some(number * 4.0 / 3.0),
        LengthUnit::Em => Some(number * em),
        LengthUnit::Percent => Some(number * whole / 100.0),
        _ => None,
    }
}

/// The markup to write in place of `object`.
pub fn as_text(
    object: Node,
    sheet: &Sheet,
    style: &Style,
    mut font: Font,
    problems: &mut Vec<String>,
) -> String {
    let has_words =
        |node: &Node| node.is_text() && node.text().is_some_and(|it| !it.trim().is_empty());
    let Some(first_words) = object.descendants().find(has_words) else {
        let is_painted = |it: Node| {
            matches!(it.tag_name().name(), "img" | "svg" | "canvas" | "video")
                || it.attribute("style").is_some_and(|style| {
                    ["gradient(", "url(", "backdrop-filter"].iter().any(|it| style.contains(it))
                })
        };
        if object.descendants().skip(1).any(is_painted) {
            problems.push("is drawn without the picture in a `foreignObject`".into());
        }
        return String::new();
    };
    let has_fallback = object.next_sibling_element().is_some()
        && object.parent().is_some_and(|parent| parent.has_tag_name("switch"));
    if has_fallback {
        if !object.has_attribute("requiredExtensions") {
            problems.push("has HTML in a `foreignObject`, so its plainer stand-in is drawn".into());
        }
        return String::new();
    }
    problems.push("has HTML in a `foreignObject`, which is drawn as plain text".into());

    // The whole label looks as its first words do.
    let mut look = Style { declarations: Vec::new(), variables: style.variables.clone() };
    let around: Vec<Node> = first_words
        .ancestors()
        .skip(1)
        .take_while(|it| *it != object)
        .take(limits::NESTING)
        .collect();
    for element in around.into_iter().rev() {
        let own = Style::of(element, sheet, &look.variables, problems);
        font = font.inside(element, &own);
        look.variables = own.variables;
        let is_kept = |(name, _): &(String, String)| KEPT_PROPERTIES.contains(&name.as_str());
        look.declarations.extend(own.declarations.into_iter().filter(is_kept));
    }
    let length =
        |name| object.attribute(name).and_then(|it| pixels(it, font.size, 0.0)).unwrap_or(0.0);
    let (width, height) = (length("width"), length("height"));
    // A box of no known size has its text in the top left corner, as HTML would.
    let anchor = if width > 0.0 { "middle" } else { "start" };
    let step = font.size * LINE_HEIGHT;
    let mut lines = paragraphs(object);
    if font.wraps && width > 0.0 && height >= (lines.len() + 1) as f64 * font.size {
        let letters = (width / (font.size * LETTER_WIDTH)) as usize;
        lines = lines.iter().flat_map(|line| wrapped(line, letters)).collect();
    }
    let x = length("x") + width / 2.0;
    let spare = if height > 0.0 { height - step * lines.len() as f64 } else { 0.0 };
    let top = length("y") + spare / 2.0;
    let line = |(index, words): (usize, &String)| {
        let y = top + step * (index as f64 + 0.5) + font.size * 0.35;
        format!("<tspan x=\"{x}\" y=\"{y}\">{}</tspan>", escaped(words))
    };
    let kept = |name| object.attribute(name).map(|value| format!(" {name}=\"{}\"", escaped(value)));
    format!(
        "<g{} style=\"{}\"><text fill=\"currentColor\" stroke=\"none\" font-size=\"{}\" \
         text-anchor=\"{anchor}\" style=\"{}\">{}</text></g>",
        ["id", "transform", "opacity", "display", "visibility"]
            .into_iter()
            .filter_map(kept)
            .collect::<String>(),
        escaped(&style.to_attribute(problems)),
        font.size,
        escaped(&look.to_attribute(problems)),
        lines.iter().enumerate().map(line).collect::<String>(),
    )
}

fn paragraphs(object: Node) -> Vec<String> {
    let is_block = |node: &Node| BLOCKS.contains(&node.tag_name().name());
    let mut lines = vec![String::new()];
    for node in object.descendants() {
        if is_block(&node) || node.prev_sibling().is_some_and(|before| is_block(&before)) {
            lines.push(String::new());
        }
        let is_shown =
            !node.parent().is_some_and(|it| it.has_tag_name("style") || it.has_tag_name("script"));
        if let Some(line) = lines.last_mut().filter(|_| node.is_text() && is_shown) {
            *line += node.text().unwrap_or_default();
        }
    }
    let collapsed = lines.iter().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    collapsed.filter(|line| !line.is_empty()).collect()
}

fn wrapped(paragraph: &str, letters: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut in_last_line = 0;
    for word in paragraph.split(' ') {
        let own = word.chars().count();
        match lines.last_mut() {
            Some(line) if in_last_line + own < letters => {
                line.extend([" ", word]);
                in_last_line += 1 + own;
            }
            _ => {
                lines.push(word.into());
                in_last_line = own;
            }
        }
    }
    lines
}
