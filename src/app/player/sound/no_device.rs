//! For a build without the feature `sound`.

use crate::media::mixing::Sample;

pub fn open(_: impl FnMut(&mut [Sample])) -> Result<(), &'static str> {
    Err("this `anim` was built without the feature `sound`")
}
