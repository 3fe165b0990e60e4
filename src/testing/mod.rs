//! Tests that go through the catalog and so cover whatever is added to it, and the fuzz targets.

#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(test)]
mod wild_numbers;
