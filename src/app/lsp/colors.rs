//! Swatches beside colours, and how a picked colour is written.

use gen_lsp_types::{self as lsp, ColorInformation, ColorPresentation};

use super::documents::View;
use crate::base::number::shortest;
use crate::motion::color::{self, Color};
use crate::value;

pub fn swatches(view: &View) -> Vec<ColorInformation> {
    let analysis = view.analysis();
    let swatches = analysis.own_nodes().filter_map(|node| {
        let value::Value::Color(color) = analysis.constant(node)? else { return None };
        let [red, green, blue, alpha] = color.bytes().map(|byte| f32::from(byte) / 255.0);
        let color = lsp::Color { red, green, blue, alpha };
        Some(ColorInformation { range: view.lines.range(analysis.span(node).range()), color })
    });
    swatches.collect()
}

pub fn spellings(picked: lsp::Color) -> Vec<ColorPresentation> {
    let color = Color::new([picked.red, picked.green, picked.blue, picked.alpha]);
    let [red, green, blue, alpha] = color.bytes();
    let alpha =
        (alpha < 255).then(|| format!(", {}", shortest((f64::from(alpha) / 2.55).round() / 100.0)));
    let name =
        color::names().find(|name| Color::named(name).map(Color::bytes) == Some(color.bytes()));
    let spellings =
        [color.to_string(), format!("rgb({red}, {green}, {blue}{})", alpha.unwrap_or_default())];
    spellings
        .into_iter()
        .chain(name.map(String::from))
        .map(|label| ColorPresentation { label, ..Default::default() })
        .collect()
}
