//! Writes an SVG again in the plain form that usvg reads: each element has its own style, and labels
//! in HTML are text.

use std::rc::Rc;

use roxmltree::{Document, Node, NodeId};
use rustc_hash::FxHashMap;

use super::css::{self, Sheet, Style, Variables};
use super::growth::over_the_limit;
use super::labels::{self, Font};
use crate::base::diagnostic::Fallible;
use crate::base::xml::escaped;
use crate::base::{limits, number};
use crate::motion::color::Color;

const SVG: &str = "http://www.w3.org/2000/svg";
const XLINK: &str = "http://www.w3.org/1999/xlink";
const XML: &str = "http://www.w3.org/XML/1998/namespace";
/// Programs ask for it to tell whether `foreignObject` is drawn, and write an apology if not.
const EXTENSIBILITY: &str = "http://www.w3.org/TR/SVG11/feature#Extensibility";

const ANIMATIONS: [&str; 5] =
    ["animate", "animateTransform", "animateMotion", "animateColor", "set"];
const RESOURCES: [&str; 7] =
    ["linearGradient", "radialGradient", "pattern", "filter", "mask", "clipPath", "marker"];

/// `color` is what `currentColor` means, and fills what the file gives no fill.
pub fn normalize(
    document: &Document,
    color: Option<Color>,
    problems: &mut Vec<String>,
) -> Fallible<String> {
    let rules = Sheet::rules_of(document, problems);
    let mut writer = Writer {
        sheet: Sheet::new(&rules, problems),
        color,
        by_id: FxHashMap::default(),
        root_variables: None,
        copies: Vec::new(),
        is_copying: false,
        problems_of_definitions: Vec::new(),
        shown_by_copy: FxHashMap::default(),
        elements: 0,
        text: String::new(),
        problems,
    };
    for element in document.descendants() {
        element.attribute("id").map(|id| writer.by_id.entry(id).or_insert(element));
    }
    writer.element(document.root_element(), &Around::default(), None)?;
    writer.check_limits(0)?;
    for (element, problem) in writer.problems_of_definitions {
        let uses =
            Vec::from_iter(element.ancestors().filter_map(|it| writer.shown_by_copy.get(&it.id())));
        if uses.is_empty() || uses.contains(&&false) {
            writer.problems.push(problem);
        }
    }
    Ok(writer.text)
}

struct Writer<'a> {
    sheet: Sheet<'a>,
    color: Option<Color>,
    by_id: FxHashMap<&'a str, Node<'a, 'a>>,
    root_variables: Option<Rc<Variables>>,
    /// What each `use` that has variables of its own shows. They are written at the end.
    copies: Vec<(Node<'a, 'a>, Around)>,
    is_copying: bool,
    /// They may lack a variable that each `use` sets, so they do not count where only copies show.
    problems_of_definitions: Vec<(Node<'a, 'a>, String)>,
    /// For what a `use` shows, whether every one shows a copy.
    shown_by_copy: FxHashMap<NodeId, bool>,
    elements: usize,
    text: String,
    problems: &'a mut Vec<String>,
}

/// What an element inherits.
#[derive(Clone, Default)]
struct Around {
    variables: Rc<Variables>,
    font: Font,
    depth: usize,
    is_definition: bool,
    /// Whether others refer to it or to what it is in, and so see the original and no copy.
    is_resource: bool,
    /// Whether its fill is the one that `color` gives to what has none.
    has_given_fill: bool,
    /// What it lies in a copy of, innermost last.
    copied: Rc<[NodeId]>,
}

fn is_svg(element: &Node) -> bool {
    element.is_element() && matches!(element.tag_name().namespace(), None | Some(SVG))
}

/// usvg knows only the long name.
fn apply_background(style: &mut Style) {
    for (name, _) in style.declarations.iter_mut().filter(|(name, _)| name == "background") {
        *name = "background-color".into();
    }
}

fn copy_id(index: usize) -> String {
    format!("anim-copy-{index}")
}

impl<'a> Writer<'a> {
    fn element(
        &mut self,
        element: Node<'a, 'a>,
        around: &Around,
        id: Option<String>,
    ) -> Fallible<()> {
        self.elements += 1;
        self.check_limits(around.depth)?;
        let earlier_problems = self.problems.len();
        let mut style = Style::of(element, &self.sheet, &around.variables, self.problems);
        let name = element.tag_name().name();
        let has_own_fill = element.has_attribute("fill") || style.get("fill").is_some();
        let is_root = around.depth == 0;
        let mut inner = Around {
            is_resource: around.is_resource || RESOURCES.contains(&name),
            has_given_fill: !has_own_fill
                && (around.has_given_fill || is_root && self.color.is_some()),
            copied: around.copied.clone(),
            is_definition: around.is_definition || matches!(name, "defs" | "symbol"),
            variables: style.variables.clone(),
            font: around.font.inside(element, &style),
            depth: around.depth + 1,
        };
        let is_animated = |property| style.get(property).is_some_and(|it| it != "none");
        let is_animation = ANIMATIONS.contains(&name);
        if is_animation || is_animated("animation") || is_animated("animation-name") {
            self.problems.push("is drawn without its own animation".into());
        }
        match name {
            "style" | "script" | "metadata" => return Ok(()),
            // Its `fill` is no paint.
            _ if is_animation => return Ok(()),
            "foreignObject" => {
                self.text +=
                    &labels::as_text(element, &self.sheet, &style, inner.font, self.problems);
                return Ok(());
            }
            _ => self.text += &format!("<{name}"),
        }
        if is_root {
            self.text += &format!(" xmlns=\"{SVG}\" xmlns:xlink=\"{XLINK}\"");
            self.root_variables = Some(inner.variables.clone());
            self.apply_color(element, &mut style);
            apply_background(&mut style);
        }
        // What has no fill in a mask is black, and cuts a hole.
        if name == "mask" && std::mem::take(&mut inner.has_given_fill) {
            style.declarations.push(("fill".into(), "black".into()));
        }
        self.note_missing_filter(style.get("filter").or(element.attribute("filter")));
        let mut overrides = style.take_geometry(element);
        overrides.extend(id.map(|id| ("id".into(), id)));
        self.attributes(element, &inner, overrides);
        if !style.declarations.is_empty() {
            let style = style.to_attribute(self.problems);
            self.attribute("style", &style);
        }
        self.text.push('>');
        if inner.is_definition && !inner.is_resource && !self.is_copying {
            let own = self.problems.drain(earlier_problems..);
            self.problems_of_definitions.extend(own.map(|problem| (element, problem)));
        }
        for child in element.children() {
            if is_svg(&child) {
                self.element(child, &inner, None)?;
            } else if child.is_text() {
                self.text += &escaped(child.text().unwrap_or_default());
            }
        }
        if is_root {
            self.write_copies()?;
        }
        self.text += &format!("</{name}>");
        Ok(())
    }

    fn check_limits(&self, depth: usize) -> Fallible<()> {
        let limit = if depth > limits::NESTING {
            format!("{} levels of nesting", limits::NESTING)
        } else if self.elements > limits::SVG_FIGURES {
            format!("{} elements", number::grouped(limits::SVG_FIGURES as u64))
        } else if self.text.len() > 2 * limits::DATA_FILE_BYTES {
            format!("{} MB with its styles written out", limits::DATA_FILE_BYTES >> 19)
        } else if self.sheet.work.is_over_the_limit() {
            format!("{} steps to apply its CSS", number::grouped(css::MOST_STEPS))
        } else {
            return Ok(());
        };
        Err(over_the_limit(limit))
    }

    fn apply_color(&self, root: Node, style: &mut Style) {
        let Some(color) = self.color else { return };
        let mut set = |name: &str, value| style.declarations.push((name.into(), value));
        set("color", format!("#{:08x}", u32::from_be_bytes(color.bytes())));
        if !root.has_attribute("fill") {
            style.declarations.insert(0, ("fill".into(), "currentColor".into()));
        }
    }

    fn attributes(
        &mut self,
        element: Node<'a, 'a>,
        inner: &Around,
        mut overrides: FxHashMap<String, String>,
    ) {
        overrides.extend(self.copy_for(element, inner).map(|id| ("href".into(), format!("#{id}"))));
        overrides.iter().for_each(|(name, value)| self.attribute(name, value));
        for attribute in element.attributes() {
            let (name, value) = (attribute.name(), attribute.value());
            match (attribute.namespace(), name) {
                _ if overrides.contains_key(name) => {}
                (Some(XLINK), _) => self.attribute(&format!("xlink:{name}"), value),
                (Some(XML), _) => self.attribute(&format!("xml:{name}"), value),
                (Some(_), _) | (None, "style" | "class") => {}
                (None, "id") if self.is_copying => {}
                (None, "requiredFeatures") if value == EXTENSIBILITY => {}
                // Of a text and of a filter, these are not the properties of the same name.
                (None, "rotate" | "scale") => self.attribute(name, value),
                (None, _) if css::is_drawn(name) || value.starts_with("var(") => {
                    let work = &self.sheet.work;
                    let plain =
                        css::plain_value(name, value, &inner.variables, work, self.problems);
                    plain.iter().for_each(|value| self.attribute(name, value));
                }
                (None, _) => self.attribute(name, value),
            }
        }
    }

    /// usvg passes over that without a word.
    fn note_missing_filter(&mut self, filter: Option<&str>) {
        let id = filter.and_then(|it| it.strip_prefix("url(")?.split_once(')'));
        let id = id.and_then(|(url, _)| url.trim_matches(['"', '\'', ' ']).strip_prefix('#'));
        if let Some(id) = id.filter(|id| !self.by_id.contains_key(id)) {
            self.problems.push(format!("has no filter `#{id}`, so what uses that is not drawn"));
        }
    }

    fn attribute(&mut self, name: &str, value: &str) {
        self.text += &format!(" {name}=\"{}\"", escaped(value));
    }

    /// What a `use` shows sees the variables of the `use`, and not those around its definition.
    fn copy_for(&mut self, element: Node<'a, 'a>, inner: &Around) -> Option<String> {
        let href = element.attribute("href").or(element.attribute((XLINK, "href")));
        let id = href.filter(|_| element.has_tag_name("use"))?.trim().strip_prefix('#')?;
        let shown = *self.by_id.get(id).filter(|it| is_svg(it))?;
        let is_circle =
            inner.copied.contains(&shown.id()) || element.ancestors().any(|it| it == shown);
        let needs_copy = !is_circle && !Rc::ptr_eq(self.root_variables.as_ref()?, &inner.variables);
        *self.shown_by_copy.entry(shown.id()).or_insert(true) &= needs_copy;
        if !needs_copy {
            return None;
        }
        let copied = inner.copied.iter().copied().chain([shown.id()]).collect();
        self.copies.push((shown, Around { copied, ..inner.clone() }));
        Some(copy_id(self.copies.len() - 1))
    }

    fn write_copies(&mut self) -> Fallible<()> {
        self.is_copying = true;
        let mut index = 0;
        while let Some((element, around)) = self.copies.get(index).cloned() {
            self.text += "<defs>";
            self.element(element, &around, Some(copy_id(index)))?;
            self.text += "</defs>";
            index += 1;
        }
        Ok(())
    }
}
