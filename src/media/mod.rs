//! Sound and moving pictures in files, and mixing. Nothing here holds a whole file in memory.

mod audio;
pub mod ffmpeg;
mod footage;
pub mod mixing;
mod probe;

pub use audio::Audio;
pub use footage::{Footage, is_animated};

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::{limits, number};

fn damaged(name: &str, how: &str) -> Diagnostic {
    Diagnostic::error(format!("`{name}` is damaged: {how}")).help("download or export it again")
}

fn check_frame_count(name: &str, count: usize) -> Fallible<()> {
    if count <= limits::CLIP_FRAMES {
        return Ok(());
    }
    let limit = number::grouped(limits::CLIP_FRAMES as u64);
    Err(Diagnostic::error(format!("`{name}` is over the limit of {limit} frames")))
}

/// Leaves `work` to a thread that nothing waits for.
fn spawn(work: impl FnOnce() + Send + 'static) -> Fallible<()> {
    let started = std::thread::Builder::new().spawn(work);
    started.map(drop).map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))
}
