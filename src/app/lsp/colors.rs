//! Swatches beside colours, and how a picked colour is written.

use serde_json::{Value, json};

use super::documents::View;
use crate::base::number::shortest;
use crate::motion::color::{self, Color};
use crate::value;

pub fn swatches(view: &View) -> Value {
    let analysis = view.analysis();
    let swatches = analysis.own_nodes().filter_map(|node| {
        let value::Value::Color(color) = analysis.constant(node)? else { return None };
        let [red, green, blue, alpha] = color.bytes().map(|byte| f64::from(byte) / 255.0);
        let color = json!({ "red": red, "green": green, "blue": blue, "alpha": alpha });
        Some(json!({ "range": view.lines.range(analysis.span(node).range()), "color": color }))
    });
    swatches.collect()
}

pub fn spellings(picked: &Value) -> Value {
    let color = Color::new(
        ["red", "green", "blue", "alpha"].map(|key| picked[key].as_f64().unwrap_or(1.0) as f32),
    );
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
        .map(|label| json!({ "label": label }))
        .collect()
}
