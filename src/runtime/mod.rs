//! Plays timelines on a virtual clock. A [`Session`] only moves forward; [`Replay`] goes back by
//! running the script again.

mod clock;
mod control;
pub mod input;
mod key_times;
mod length;
mod looks;
mod mouse;
mod ownership;
mod playhead;
mod remainder;
mod replay;
mod session;
mod views;

pub use key_times::KeyTimes;
pub use length::SceneLength;
pub use replay::{Replay, RunConfig, Submission};
pub use session::{Outlook, Session};
