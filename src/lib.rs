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

// Much is there only for the command.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

mod api;
#[cfg(not(target_family = "wasm"))]
mod app;
mod base;
mod catalog;
mod compile;
mod display;
mod export;
mod geometry;
mod ide;
mod interpreter;
mod io;
mod media;
mod motion;
mod raster;
mod runtime;
mod scene;
mod syntax;
#[cfg(any(test, fuzzing))]
mod testing;
mod timeline;
mod value;
#[cfg(anim_web)]
#[warn(dead_code, unused_imports)]
mod web;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingExamples;

pub use api::{Animation, Button, Error, Frame, Input, Options};
/// The binary's entry point, which is no part of the library's API.
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub use app::cli::main as command_line;
pub use base::time::Time;
#[cfg(fuzzing)]
#[doc(hidden)]
pub use testing::fuzzing;
pub use value::Data as Value;
