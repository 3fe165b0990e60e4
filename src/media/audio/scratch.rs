//! Decoded sound lies in one temporary file, so that neither memory nor open files grow with it.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::Mutex;

use super::Sample;
use crate::base::diagnostic::Fallible;
use crate::base::locked;
use crate::media::ffmpeg::temporary_file_error;

/// In samples.
pub const CHUNK: usize = 1 << 14;

static SCRATCH: Mutex<Scratch> = Mutex::new(Scratch { file: None, length: 0, free: Vec::new() });

struct Scratch {
    file: Option<File>,
    length: u64,
    free: Vec<u64>,
}

/// Its place in the file, which is free again when this is dropped.
pub struct Chunk(u64);

impl Chunk {
    pub fn of(samples: &[Sample]) -> Fallible<Chunk> {
        let bytes = bytemuck::cast_slice(samples);
        let Scratch { file, length, free } = &mut *locked(&SCRATCH);
        let place = free.pop().unwrap_or(*length);
        *length = (place + bytes.len() as u64).max(*length);
        let mut write = || {
            let file = match file {
                Some(file) => file,
                None => file.insert(tempfile::tempfile()?),
            };
            file.seek(SeekFrom::Start(place))?;
            file.write_all(bytes)
        };
        write().map(|()| Chunk(place)).map_err(|error| temporary_file_error(&error))
    }

    pub fn read(&self, first: usize, samples: &mut [Sample]) {
        let place = SeekFrom::Start(self.0 + (first * size_of::<Sample>()) as u64);
        if let Some(file) = &mut locked(&SCRATCH).file {
            let _ =
                file.seek(place).and_then(|_| file.read_exact(bytemuck::cast_slice_mut(samples)));
        }
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        locked(&SCRATCH).free.push(self.0);
    }
}
