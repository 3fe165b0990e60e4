//! The maths of motion, with no knowledge of scripts: easings, colours and noise.

pub mod color;
pub mod easing;
pub mod noise;
mod penner;
