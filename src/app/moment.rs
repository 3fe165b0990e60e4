//! A moment as a command names it.

use crate::base::diagnostic::Fallible;
use crate::base::time::Time;
use crate::runtime::Session;
use crate::syntax::{self, WrittenTime};

#[derive(Clone, Debug)]
pub enum Moment {
    Time(WrittenTime),
    /// A scene's name, or a key frame's label.
    Label(String),
}

impl Moment {
    /// The script's set-up must have run.
    pub fn time_in(&self, session: &Session) -> Fallible<Time> {
        match self {
            Moment::Time(time) => Ok(time.at(session.fps())),
            Moment::Label(name) => session.time_of_label(name),
        }
    }
}

impl std::str::FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Moment, String> {
        match syntax::is_name(text.trim()) {
            true => Ok(Moment::Label(text.trim().into())),
            false => text.parse().map(Moment::Time),
        }
    }
}
