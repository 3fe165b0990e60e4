//! A drawing's filters: their faults, and their text, which an SVG export writes again.

use std::sync::Arc;

use filtra::types::{Filter, Primitive};
use rustc_hash::FxHashMap;

use crate::display::with_primitives;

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

/// As in a browser, a convolution whose kernel does not fit gives nothing.
pub fn checked<I: Clone>(graph: Filter<I>, problems: &mut Vec<String>) -> Filter<I> {
    with_primitives(&graph, |primitive| {
        let Primitive::ConvolveMatrix(it) = primitive else { return };
        let is_inside = |target: Option<i32>, order: u32| {
            target.is_none_or(|target| u32::try_from(target).is_ok_and(|target| target < order))
        };
        if it.kernel.len() as u64 != u64::from(it.order_x) * u64::from(it.order_y)
            || !is_inside(it.target_x, it.order_x)
            || !is_inside(it.target_y, it.order_y)
        {
            problems.push(
                "has an `feConvolveMatrix` whose kernel or target does not fit its `order`".into(),
            );
            *it = filtra::types::ConvolveMatrix { kernel: vec![0.0; 9], ..Default::default() };
        }
    })
}
