//! What tools say of a script: analysis, `check`, completion, the manual, and diagnostics as text.

pub mod analysis;
pub mod check;
pub mod completion;
pub mod editing;
pub mod manual;
pub mod offers;
pub mod placing;
pub mod report;
