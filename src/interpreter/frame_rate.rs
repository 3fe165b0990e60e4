//! The rate at which a literal such as `12f` counts frames.

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::number::shortest;
use crate::base::source::Span;
use crate::scene::nodes::stage::USUAL_FPS;

pub struct FrameRate {
    fps: f64,
    first_literal: Option<Span>,
}

impl Default for FrameRate {
    fn default() -> FrameRate {
        FrameRate { fps: USUAL_FPS, first_literal: None }
    }
}

impl FrameRate {
    pub fn get(&self) -> f64 {
        self.fps
    }

    /// A literal has counted frames at this rate, so the rate must stay.
    pub fn fix(&mut self, literal: Span) {
        self.first_literal.get_or_insert(literal);
    }

    pub fn set(&mut self, fps: f64) -> Fallible<()> {
        if let Some(literal) = self.first_literal.filter(|_| fps != self.fps) {
            return Err(Diagnostic::error(format!(
                "`fps` cannot become {} after a frame literal has been used",
                shortest(fps)
            ))
            .related(literal, format!("this counted frames at {} a second", shortest(self.fps)))
            .help("create the Stage first, with `fps` as its first field"));
        }
        self.fps = fps;
        Ok(())
    }
}
