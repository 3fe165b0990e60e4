//! Reads an SVG file into a tree of figures.

mod convert;
mod css;
mod figure;
mod filters;
mod growth;
mod labels;
mod normalize;
mod parse;
mod usvg_log;

pub use figure::Drawing;
pub use usvg_log::listen_to_log;

use super::assets::{Asset, AssetFile};
use crate::base::diagnostic::Fallible;
use crate::base::parts::part;
use crate::motion::color::Color;

pub fn decode(file: &AssetFile, name: &str) -> Fallible<Drawing> {
    part!(svg, drawing as Decode)(file, name, None, None)
}

/// `plain` is the same file with no colour given.
pub fn decode_in_color(
    file: &AssetFile,
    name: &str,
    color: Color,
    plain: &Drawing,
) -> Fallible<Drawing> {
    part!(svg, drawing as Decode)(file, name, Some(color), Some(plain))
}

type Decode = fn(&AssetFile, &str, Option<Color>, Option<&Drawing>) -> Fallible<Drawing>;

fn drawing(
    file: &AssetFile,
    name: &str,
    color: Option<Color>,
    plain: Option<&Drawing>,
) -> Fallible<Drawing> {
    let (tree, problems) = parse::parse(file, name, color)?;
    Drawing::new(&tree, problems, plain)
}

impl Asset for Drawing {
    fn bytes(&self) -> usize {
        self.size_in_bytes()
    }
}
