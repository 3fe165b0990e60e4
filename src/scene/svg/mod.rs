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

pub fn decode(file: &AssetFile, name: &str, color: Option<Color>) -> Fallible<Drawing> {
    let (tree, problems) = parse::parse(file, name, color)?;
    Drawing::new(&tree, problems)
}

impl Asset for Drawing {
    fn bytes(&self) -> usize {
        self.size_in_bytes()
    }
}
