//! Reads an SVG file into a tree of figures.

mod convert;
mod css;
mod figure;
mod filters;
mod labels;
mod normalize;
mod parse;
mod usvg_log;

pub use figure::Drawing;
pub use usvg_log::listen_to_log;

use super::assets::{Asset, AssetFile};
use crate::base::diagnostic::Fallible;
use crate::motion::color::Color;

pub fn decode(file: &AssetFile, name: &str) -> Fallible<Drawing> {
    let (tree, problems) = parse::parse(file, name, None)?;
    Drawing::new(&tree, problems, None)
}

/// `plain` is the same file with no colour given.
pub fn decode_in_color(
    file: &AssetFile,
    name: &str,
    color: Color,
    plain: &Drawing,
) -> Fallible<Drawing> {
    let (tree, problems) = parse::parse(file, name, Some(color))?;
    Drawing::new(&tree, problems, Some(plain))
}

impl Asset for Drawing {
    fn bytes(&self) -> usize {
        self.size_in_bytes()
    }
}
