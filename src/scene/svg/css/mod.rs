//! The CSS that drawing programs write today, brought down to what usvg reads.

mod sheet;
mod syntax;
mod transform;
mod values;
mod work;

pub use sheet::Sheet;
pub use values::{Variables, plain_value};
pub use work::MOST_STEPS;

use std::rc::Rc;

use roxmltree::Node;
use rustc_hash::FxHashMap;

/// The properties that make a difference to a drawing start with one of these.
const DRAWN: &[&str] = &[
    "fill",
    "stroke",
    "color",
    "stop-",
    "flood-",
    "lighting-",
    "opacity",
    "transform",
    "filter",
    "clip-",
    "mask",
    "marker",
    "font",
    "letter-spacing",
    "display",
    "visibility",
    "vector-effect",
    "backdrop-filter",
    "text-transform",
    "text-shadow",
    "translate",
    "rotate",
    "scale",
    "offset-path",
];

/// What CSS may say of a shape in place of an attribute.
const GEOMETRY: &[&str] = &["x", "y", "width", "height", "cx", "cy", "r", "rx", "ry"];

pub fn is_drawn(property: &str) -> bool {
    DRAWN.iter().any(|start| property.starts_with(start))
}

/// What CSS says of one element.
pub struct Style {
    /// Each overrides those before it.
    pub declarations: Vec<(String, String)>,
    pub variables: Rc<Variables>,
}

impl Style {
    pub fn of(
        element: Node,
        sheet: &Sheet,
        inherited: &Rc<Variables>,
        problems: &mut Vec<String>,
    ) -> Style {
        let (own, others): (Vec<_>, Vec<_>) =
            sheet.cascade(element).into_iter().partition(|it| it.name.starts_with("--"));
        let variables = inherited.with(own.into_iter().map(|it| (it.name, it.value)).collect());
        let plain = |it: syntax::Declaration| {
            let value = plain_value(&it.name, &it.value, &variables, &sheet.work, problems)?;
            Some((it.name, value))
        };
        Style { declarations: others.into_iter().filter_map(plain).collect(), variables }
    }

    pub fn get(&self, property: &str) -> Option<&str> {
        let found = self.declarations.iter().rfind(|(name, _)| name == property);
        found.map(|(_, value)| value.as_str())
    }

    /// Removes what usvg reads only from the attributes of `element`, and gives it as attributes.
    pub fn take_geometry(&mut self, element: Node) -> FxHashMap<String, String> {
        let is_shape = matches!(element.tag_name().name(), "rect" | "circle" | "ellipse" | "image");
        let is_geometry = |(name, value): &mut (String, String)| {
            is_shape && GEOMETRY.contains(&name.as_str()) && value != "auto"
        };
        let mut geometry: FxHashMap<_, _> = self.declarations.extract_if(.., is_geometry).collect();
        for (name, value) in self.declarations.extract_if(.., |(name, _)| name == "d") {
            let data = value.strip_prefix("path(").and_then(|it| it.strip_suffix(')'));
            geometry.insert(name, data.unwrap_or_default().trim().trim_matches(['"', '\'']).into());
        }
        geometry
    }

    /// As a `style` attribute. usvg reads one only as far as the first thing that it does not know.
    pub fn to_attribute(&self, problems: &mut Vec<String>) -> String {
        let mut attribute = String::new();
        for (name, value) in &self.declarations {
            let text = format!("{name}:{value};");
            let mut read = simplecss::DeclarationTokenizer::from(text.as_str());
            if read.next().is_some_and(|it| it.value == value) {
                attribute += &text;
            } else if is_drawn(name) {
                problems.push(values::ignored(name, value));
            }
        }
        attribute
    }
}
