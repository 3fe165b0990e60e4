//! Sound and moving pictures in files, and mixing. Nothing here holds a whole file in memory.

mod audio;
pub mod ffmpeg;
mod footage;
pub mod mixing;
mod probe;

pub use audio::Audio;
pub use footage::{Footage, is_animated};

use crate::base::diagnostic::Diagnostic;

fn damaged(name: &str, how: &str) -> Diagnostic {
    Diagnostic::error(format!("`{name}` is damaged: {how}")).help("download or export it again")
}
