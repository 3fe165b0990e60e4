//! Reads an SVG file into a tree of figures.

mod convert;
mod figure;
mod parse;

pub use figure::Drawing;

use super::assets::{Asset, AssetFile};
use crate::base::diagnostic::Fallible;

pub fn decode(file: &AssetFile, name: &str) -> Fallible<Drawing> {
    let (tree, not_found) = parse::parse(file, name)?;
    Drawing::new(&tree, not_found)
}

impl Asset for Drawing {
    fn bytes(&self) -> usize {
        self.size_in_bytes()
    }
}
