//! A short style sheet can take very long to apply, so the work is counted.

use std::cell::Cell;

pub const MOST_STEPS: u64 = 100_000_000;

/// A step is a move of a selector to another element, or what costs about as much.
#[derive(Default)]
pub struct Work(Cell<u64>);

impl Work {
    /// Gives whether that is still within the limit.
    pub(super) fn take(&self, steps: usize) -> bool {
        self.0.update(|done| done + steps as u64);
        !self.is_over_the_limit()
    }

    pub(super) fn take_bytes(&self, bytes: usize) -> bool {
        self.take(1 + bytes / 4)
    }

    pub fn is_over_the_limit(&self) -> bool {
        self.0.get() > MOST_STEPS
    }
}

#[cfg(test)]
mod tests {
    use super::super::Sheet;
    use super::*;

    #[test]
    fn a_selector_that_backtracks_gives_up() {
        let (open, close) = ("<g>".repeat(60), "</g>".repeat(60));
        let style = format!("<style>a {}rect {{ fill: red }}</style>", "g ".repeat(10));
        let text = format!("<svg>{style}{open}<rect/>{close}</svg>");
        let document = roxmltree::Document::parse(&text).unwrap();
        let rules = Sheet::rules_of(&document, &mut Vec::new());
        let sheet = Sheet::new(&rules, &mut Vec::new());
        assert!(sheet.work.take(MOST_STEPS as usize - 1_000));
        assert!(sheet.cascade(document.descendants().next_back().unwrap()).is_empty());
        assert!(sheet.work.is_over_the_limit());
    }
}
