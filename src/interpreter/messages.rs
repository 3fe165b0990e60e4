//! What a run says: the script's printing, and warnings.

use std::cell::RefCell;
use std::io::Write;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::Span;
use crate::io::unwritable;

/// Where a script prints.
pub type Output = Rc<RefCell<dyn Write>>;

const MOST_WARNINGS: usize = 100;

#[derive(Default)]
pub struct Messages {
    /// With none, printing is dropped.
    pub output: Option<Output>,
    warnings: Vec<Diagnostic>,
    warned: FxHashSet<(Option<Span>, String)>,
}

impl Messages {
    pub fn print(&self, text: &str) -> Fallible<()> {
        let Some(output) = &self.output else { return Ok(()) };
        output.borrow_mut().write_all(text.as_bytes()).map_err(|error| unwritable(&error))
    }

    /// The same words at the same place are said once.
    pub fn warn(&mut self, warning: Diagnostic) {
        if self.warned.len() < MOST_WARNINGS
            && self.warned.insert((warning.span, warning.message.clone()))
        {
            self.warnings.push(warning);
        }
    }

    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }
}
