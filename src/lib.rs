//! An animation language: key frames, timelines and scenes.
//!
//! An [`Animation`] is a script that has been run. Set its time, then read values or draw it:
//!
//! ```
//! use anim::{Animation, Time, Value};
//!
//! let mut animation = Animation::from_source(
//!     "var ball = Circle { y: 50, radius: 20, fill: red }
//!      Stage { width: 200, height: 100, content: ball }
//!      ball.x => 200 tween LINEAR dur 2s",
//! )?;
//! animation.seek(Time::from_seconds(0.5).unwrap())?;
//! assert_eq!(animation.value("ball.x")?, Value::Number(50.0));
//!
//! let frame = animation.frame(1.0)?;
//! assert_eq!(frame.pixel(50, 50), Some([255, 0, 0, 255]));
//! # Ok::<(), anim::Error>(())
//! ```

mod analysis;
mod catalog;
mod checking;
mod cli;
mod completion;
mod diagnostic;
mod export;
mod facade;
mod files;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
mod interpreter;
mod limits;
mod lsp;
mod manual;
mod memory;
mod motion;
mod number;
mod picture;
mod player;
mod progress;
mod raster;
mod repl;
mod report;
mod runtime;
mod scene;
mod source;
mod spelling;
mod syntax;
mod table;
mod time;
mod timeline;
mod value;
#[cfg(test)]
mod wild_numbers;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingExamples;

/// The binary's entry point, which is no part of the library's API.
#[doc(hidden)]
pub use cli::main as command_line;
pub use facade::{Animation, Error, Frame, Options, Value};
pub use time::Time;
