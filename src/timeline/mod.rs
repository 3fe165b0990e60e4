//! The timeline IR. A [`Plan`] is an immutable copy of a Timeline; a [`FlatTimeline`] is a plan flattened
//! into one track for each target and a tree of triggers, and is sampled by time.

pub mod classes;
mod cues;
mod deferred;
mod exits;
mod flatten;
mod key;
mod lane;
pub mod objects;
mod piece;
mod plan;
mod plays;
mod pursuit;
mod repeat;
mod track;

pub use cues::{Cue, Walk};
pub use deferred::Deferred;
pub use flatten::{FlatTimeline, Mark, Step};
pub use key::{Key, Readings, check_unbound};
pub use piece::{Ends, Piece};
pub use plan::{Body, Item, Plan, Trigger};
pub use plays::{Excerpt, Excerpts, Play, Played, TimeMap};
pub use pursuit::Pursuit;
pub use repeat::Repeat;
pub use track::{Passage, Track};
