//! Plays timelines on a virtual clock. A [`Session`] only moves forward; [`Replay`] goes back by
//! running the script again.

mod clock;
mod control;
mod hosted;
pub mod input;
mod inspection;
mod key_times;
mod labels;
mod length;
mod looks;
mod messages;
mod mouse;
mod naming;
mod ownership;
mod playhead;
mod remainder;
mod replay;
mod schedule;
mod session;
mod soundtrack;
mod traces;
mod views;

pub use hosted::HostedRun;
pub use inspection::{Decider, Details, Driver, Outline, Reading};
pub use key_times::KeyTimes;
pub use length::SceneLength;
pub use naming::NodeKey;
pub use replay::{Replay, RunConfig, Submission};
pub use schedule::{Bar, Schedule};
pub use session::{Outlook, Session};
pub use soundtrack::Soundtrack;
