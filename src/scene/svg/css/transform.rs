//! CSS writes a transform with units and with more functions than the attribute, which is all that usvg reads.

use std::str::FromStr;

use svgtypes::{Angle, Length, LengthUnit};

use super::syntax::{self, Call};

/// `None` if it has depth, or lengths that depend on a box or a font.
pub fn as_attribute(mut text: &str) -> Option<String> {
    if svgtypes::Transform::from_str(text).is_ok() {
        return Some(text.into());
    }
    let mut plain = String::new();
    while let Some(Call { before, name, arguments, after }) = syntax::first_call(text) {
        let numbers: Vec<f64> =
            syntax::split(arguments, b',').map(number).collect::<Option<_>>()?;
        plain += before;
        plain += &match (name.to_ascii_lowercase().as_str(), &numbers[..]) {
            ("translate" | "translatex", [x]) => format!("translate({x})"),
            ("translatey", [y]) => format!("translate(0 {y})"),
            ("translate", [x, y]) | ("translate3d", [x, y, _]) => format!("translate({x} {y})"),
            ("translatez", [_]) => String::new(),
            ("scale", [both]) => format!("scale({both})"),
            ("scalex", [x]) => format!("scale({x} 1)"),
            ("scaley", [y]) => format!("scale(1 {y})"),
            ("scale", [x, y]) | ("scale3d", [x, y, _]) => format!("scale({x} {y})"),
            ("rotate" | "rotatez", [angle]) => format!("rotate({angle})"),
            ("skew" | "skewx", [x]) => format!("skewX({x})"),
            ("skewy", [y]) => format!("skewY({y})"),
            ("skew", [x, y]) => {
                format!("matrix(1 {} {} 1 0 0)", y.to_radians().tan(), x.to_radians().tan())
            }
            ("matrix", _) => format!("matrix({arguments})"),
            _ => return None,
        };
        text = after;
    }
    let is_none = plain.is_empty() && text.trim().eq_ignore_ascii_case("none");
    (is_none || text.trim().is_empty()).then(|| plain + " scale(1)")
}

/// In pixels or degrees.
fn number(text: &str) -> Option<f64> {
    match Length::from_str(text) {
        Ok(Length { number, unit: LengthUnit::None | LengthUnit::Px }) => Some(number),
        _ => Angle::from_str(text).ok().map(|angle| angle.to_degrees()),
    }
}
