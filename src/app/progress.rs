//! What an export shows in the terminal.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::terminal;
use crate::base::diagnostic::{Failure, Fallible};
use crate::base::number::shortest;
use crate::export::{Observer, Request, Summary};

/// An export that is over sooner needs no bar.
const QUICK: Duration = Duration::from_millis(300);

pub struct Progress {
    began: Instant,
    bar: Option<ProgressBar>,
    pub denies_warnings: bool,
}

impl Default for Progress {
    fn default() -> Progress {
        Progress { began: Instant::now(), bar: None, denies_warnings: false }
    }
}

impl Progress {
    fn aside(&self, print: impl FnOnce()) {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    pub fn finish(
        self,
        request: &Request,
        outcome: Result<Summary, Failure>,
    ) -> Result<(), Failure> {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
        let Summary { frames, size: (width, height), fps } = outcome?;
        let length = if frames == 1 {
            String::new()
        } else {
            format!(", {frames} frames at {} fps", shortest((fps * 1000.0).round() / 1000.0))
        };
        let what = match request.format.has_picture() {
            true => format!(": {width}×{height}{length}"),
            false => String::new(),
        };
        if std::io::stderr().is_terminal() {
            terminal::notice(&format!(
                "wrote {}{what}, in {:.1} s",
                request.output.display(),
                self.began.elapsed().as_secs_f64()
            ));
        }
        Ok(())
    }
}

impl Observer for Progress {
    fn notice(&mut self, text: &str) {
        self.aside(|| terminal::notice(&format!("note: {text}")));
    }

    fn warning(&mut self, warning: Failure) {
        self.aside(|| terminal::show(&warning));
    }

    fn consent(&self) -> Fallible<()> {
        if self.denies_warnings { terminal::deny_warnings() } else { Ok(()) }
    }

    fn progress(&mut self, done: u64, total: u64) {
        if self.bar.is_none() && self.began.elapsed() > QUICK && terminal::wants_color() {
            let style = ProgressStyle::with_template(
                "{wide_bar:.cyan/dim} frame {pos} of {len}, {eta} left",
            );
            self.bar = style.ok().map(|style| {
                ProgressBar::new(total).with_style(style.progress_chars("━╸─")).with_position(done)
            });
        }
        self.bar.iter().for_each(|bar| bar.set_position(done));
    }
}
