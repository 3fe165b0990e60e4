//! A moment as a command names it.

use crate::base::diagnostic::Fallible;
use crate::base::time::Time;
use crate::runtime::Session;
use crate::syntax::{self, WrittenTime};
use crate::timeline::Mark;

#[derive(Clone, Debug)]
pub enum Moment {
    Time(WrittenTime),
    /// A scene's name, or a key frame's label, and how long after that.
    Label(String, Option<WrittenTime>),
}

impl Moment {
    /// The script's set-up must have run.
    pub fn time_in(&self, session: &Session) -> Fallible<Time> {
        match self {
            Moment::Time(time) => Ok(time.at(session.fps())),
            Moment::Label(name, later) => {
                Ok(session.time_of_label(name)?
                    + later.map_or(Time::ZERO, |it| it.at(session.fps())))
            }
        }
    }

    /// `None` if it is a label that none of `marks` has.
    pub fn among(&self, marks: &[Mark], fps: f64) -> Option<Time> {
        match self {
            Moment::Time(time) => Some(time.at(fps)),
            Moment::Label(name, later) => {
                let mark = marks.iter().find(|mark| mark.label.as_ref() == Some(name))?;
                Some(mark.time + later.map_or(Time::ZERO, |it| it.at(fps)))
            }
        }
    }
}

impl std::str::FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Moment, String> {
        let (name, later) =
            text.split_once('+').map_or((text, None), |(name, later)| (name, Some(later)));
        match syntax::is_name(name.trim()) {
            true => Ok(Moment::Label(name.trim().into(), later.map(str::parse).transpose()?)),
            false => text.parse().map(Moment::Time),
        }
    }
}
