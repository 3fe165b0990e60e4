//! The text of a drawing's filters, which an SVG export writes again.

use std::sync::Arc;

use rustc_hash::FxHashMap;

/// The primitives of each filter, by its address.
pub type Markups = FxHashMap<usize, Arc<str>>;

/// Leaves out those with an `feImage`, which needs other elements too.
pub fn markups(tree: &usvg::Tree) -> Markups {
    if tree.filters().is_empty() {
        return Markups::default();
    }
    let options = usvg::WriteOptions { indent: usvg::Indent::None, ..Default::default() };
    let text = tree.to_string(&options);
    let Ok(document) = roxmltree::Document::parse(&text) else { return Markups::default() };
    let written = document.descendants().filter(|element| element.has_tag_name("filter"));
    let primitives = |filter: roxmltree::Node| {
        let children = filter.children();
        let stands_alone = !children.clone().any(|child| child.has_tag_name("feImage"));
        stands_alone.then(|| children.map(|child| &text[child.range()]).collect::<String>().into())
    };
    let filters = tree.filters().iter().map(|filter| Arc::as_ptr(filter).addr());
    filters.zip(written).filter_map(|(address, it)| Some((address, primitives(it)?))).collect()
}
