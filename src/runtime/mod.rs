//! Plays timelines on a virtual clock. A [`Session`] only moves forward; [`Replay`] goes back by
//! running the script again.

mod beats;
mod clock;
mod control;
pub mod input;
mod ownership;
mod playhead;
mod pointer;
mod replay;
mod session;

pub use beats::Beats;
pub use pointer::takes_presses;
pub use replay::{Recipe, Replay, Run};
pub use session::{Outlook, Session};
