//! Tests that need the insides, and the fuzz targets. Most go through the catalog, and so cover
//! whatever is added to it.

#[cfg(test)]
mod assets;
pub mod fuzzing;
#[cfg(test)]
mod reading;
#[cfg(test)]
mod samples;
#[cfg(test)]
mod sound_check;
#[cfg(test)]
mod wild_library;
#[cfg(test)]
mod wild_numbers;
