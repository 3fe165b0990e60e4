//! A small file can stand for a huge drawing. These checks come before the libraries that would write it out.

use roxmltree::{Document, Node, NodeId};
use rustc_hash::FxHashMap;

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::{limits, memory, number};

const MOST_POINTS: u64 = 100_000_000;
const POINT_BYTES: u64 = 64;
/// What an element and a letter take in memory, roughly, as points of an outline.
const POINTS_OF_AN_ELEMENT: u64 = 10;
const POINTS_OF_A_LETTER: u64 = 20;
/// roxmltree follows entities no deeper.
const ENTITY_DEPTH: usize = 10;

pub fn over_the_limit(limit: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("this SVG is over the limit of {limit}"))
}

/// roxmltree limits what one use of an entity uses in turn, but not the number of uses.
pub fn check_entities(text: &str) -> Fallible<()> {
    let entities = Vec::from_iter(text.split("<!ENTITY").skip(1).filter_map(|declaration| {
        let (name, rest) = declaration.trim_start().split_once(char::is_whitespace)?;
        let rest = rest.trim_start();
        let quote = rest.chars().next().filter(|it| matches!(it, '"' | '\''))?;
        Some((name, rest[1..].split(quote).next()?))
    }));
    if entities.is_empty() {
        return Ok(());
    }
    let written_out = |text: &str, sizes: &FxHashMap<&str, usize>| {
        let uses = text.split('&').skip(1).filter_map(|rest| sizes.get(rest.split_once(';')?.0));
        uses.fold(text.len(), |sum, size| sum.saturating_add(*size))
    };
    let mut sizes = FxHashMap::default();
    for _ in 0..ENTITY_DEPTH {
        // The first declaration of a name counts.
        let entities = entities.iter().rev();
        sizes = entities.map(|&(name, value)| (name, written_out(value, &sizes))).collect();
    }
    if written_out(text, &sizes) - text.len() > limits::DATA_FILE_BYTES {
        let limit = limits::DATA_FILE_BYTES >> 20;
        return Err(over_the_limit(format!("{limit} MB with its entities written out")));
    }
    Ok(())
}

/// Each `use`, marker, mask, clip and pattern is a copy. In `plain`, each element has its own style.
pub fn check_points(plain: &Document) -> Fallible<()> {
    let mut counter = Counter::default();
    for element in plain.descendants() {
        if let Some(id) = element.attribute("id") {
            counter.by_id.entry(id).or_insert(element);
        }
    }
    let points = counter.count(plain.root_element()).points;
    if points > MOST_POINTS {
        let limit = number::grouped(MOST_POINTS);
        return Err(over_the_limit(format!("{limit} points, counting each use")));
    }
    memory::check(points * POINT_BYTES)
}

/// Of an element, with all that is in it.
#[derive(Clone, Copy, Default)]
struct Count {
    /// With those of all its copies.
    points: u64,
    /// What may inherit a pattern or a marker from it.
    shapes: u64,
    vertices: u64,
}

impl Count {
    fn add(&mut self, other: Count) {
        self.points = self.points.saturating_add(other.points);
        self.shapes = self.shapes.saturating_add(other.shapes);
        self.vertices = self.vertices.saturating_add(other.vertices);
    }
}

#[derive(Default)]
struct Counter<'a> {
    by_id: FxHashMap<&'a str, Node<'a, 'a>>,
    /// Of the elements that others refer to.
    known: FxHashMap<NodeId, Count>,
}

impl<'a> Counter<'a> {
    fn count(&mut self, element: Node<'a, 'a>) -> Count {
        let data = element.attribute("d").or(element.attribute("points"));
        let vertices = data.map_or(0, points_in);
        let shapes = u64::from(!element.has_children());
        let mut count = Count { points: POINTS_OF_AN_ELEMENT + vertices, shapes, vertices };
        let is_text = matches!(element.tag_name().name(), "text" | "tspan" | "textPath");
        for child in element.children() {
            if child.is_element() {
                count.add(limits::with_stack(|| self.count(child)));
            } else if is_text {
                let letters = child.text().unwrap_or_default().trim().chars().count() as u64;
                count.add(Count { points: POINTS_OF_A_LETTER * letters, shapes: 1, vertices: 0 });
            }
        }
        let style = element.attribute("style").unwrap_or_default().split(';');
        let properties = element.attributes().map(|it| (it.name(), it.value()));
        let properties = properties.chain(style.filter_map(|it| it.split_once(':')));
        let is_link = element.has_tag_name("a");
        for (_, href) in properties.clone().filter(|(name, _)| *name == "href" && !is_link) {
            count.add(self.referred_to(href));
        }
        for (name, value) in properties {
            let copies = match name {
                "clip-path" | "mask" | "filter" => 1,
                "fill" | "stroke" | "marker-start" | "marker-end" => count.shapes,
                "marker" | "marker-mid" => count.vertices,
                _ => continue,
            };
            for rest in value.split("url(").skip(1) {
                let each = self.referred_to(rest.split(')').next().unwrap_or_default()).points;
                count.add(Count { points: each.saturating_mul(copies), ..Count::default() });
            }
        }
        count
    }

    fn referred_to(&mut self, url: &str) -> Count {
        let id = url.trim_matches(['"', '\'', ' ']).strip_prefix('#');
        // A gradient has no points.
        let found = id.and_then(|id| self.by_id.get(id).copied());
        let Some(element) = found.filter(|it| !it.tag_name().name().ends_with("Gradient")) else {
            return Count::default();
        };
        if let Some(known) = self.known.get(&element.id()) {
            return *known;
        }
        // What refers to itself is not drawn again.
        self.known.insert(element.id(), Count::default());
        let count = limits::with_stack(|| self.count(element));
        self.known.insert(element.id(), count);
        count
    }
}

/// Roughly. In `.5.5`, only a point parts the numbers.
fn points_in(data: &str) -> u64 {
    let (mut numbers, mut dots, mut is_in_number) = (0_u64, 0, false);
    for byte in data.bytes() {
        let is_of_a_number = byte.is_ascii_digit() || byte == b'.';
        numbers += u64::from(is_of_a_number && !is_in_number);
        dots += u64::from(byte == b'.');
        is_in_number = is_of_a_number;
    }
    numbers.max(dots) / 2
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points_fit(content: &str) -> bool {
        let path = format!("<path id='p' d='M{}'/>", " 1 2".repeat(10_000));
        let text = format!("<svg>{path}{content}</svg>");
        check_points(&Document::parse(&text).unwrap()).is_ok()
    }

    #[test]
    fn each_copy_of_an_outline_counts() {
        let uses = |count| "<use href='#p'/>".repeat(count);
        assert!(points_fit(&uses(9_900)));
        assert!(!points_fit(&uses(10_100)));
        let of = |kind| format!("<{kind} id='a'><use href='#p'/></{kind}>");
        assert!(!points_fit(&(of("mask") + &"<rect style='mask:url(#a);'/>".repeat(10_100))));
        let rects = "<rect/>".repeat(10_100);
        assert!(!points_fit(&format!("{}<g fill='url(#a)'>{rects}</g>", of("pattern"))));
        assert!(points_fit(&format!("{}<g clip-path='url(#a)'>{rects}</g>", of("clipPath"))));
        assert!(!points_fit(&(of("marker") + "<use href='#p' marker-mid='url(#a)'/>")));
        assert!(points_fit(&(of("marker") + "<use href='#p' marker-end='url(#a)'/>")));
        assert!(points_fit("<g id='a'><use href='#a'/></g>"));
    }

    #[test]
    fn each_use_of_an_entity_counts() {
        let file = |uses| {
            let (a, b) = ("x".repeat(10_000), "&a;".repeat(100));
            let content = "&b;".repeat(uses);
            format!("<!DOCTYPE svg [<!ENTITY a '{a}'><!ENTITY b \"{b}\">]><svg>{content}</svg>")
        };
        assert!(check_entities(&file(200)).is_ok());
        assert!(check_entities(&file(300)).is_err());
    }
}
