//! Where a live script's printing and its diagnostics go.

use std::cell::RefCell;
use std::io::{self, LineWriter, Write};
use std::rc::Rc;
use std::sync::Arc;

use crate::app::terminal;
use crate::base::diagnostic::Failure;
use crate::interpreter::Output;

#[derive(Clone, Default)]
pub enum Console {
    #[default]
    Standard,
    /// Prints above a prompt that is being edited.
    AbovePrompt(Arc<dyn Fn(String) + Send + Sync>),
}

impl Console {
    pub fn output(&self) -> Output {
        match self {
            Console::Standard => Rc::new(RefCell::new(io::stdout())),
            Console::AbovePrompt(_) => Rc::new(RefCell::new(LineWriter::new(self.clone()))),
        }
    }

    pub fn report(&self, failure: &Failure) {
        terminal::show_with(failure, |text| self.notice(text));
    }

    pub fn notice(&self, text: &str) {
        match self {
            Console::Standard => terminal::notice(text),
            Console::AbovePrompt(print) => print(format!("{text}\n")),
        }
    }
}

impl Write for Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Console::Standard => return io::stdout().write(bytes),
            Console::AbovePrompt(print) => print(String::from_utf8_lossy(bytes).into()),
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::diagnostic::Diagnostic;

    #[test]
    fn a_warning_of_the_player_is_denied_too() {
        Console::AbovePrompt(Arc::new(drop)).report(&Diagnostic::warning("look out").into());
        assert!(terminal::deny_warnings().is_err());
    }
}
