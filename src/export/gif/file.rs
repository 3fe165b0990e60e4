//! A GIF on its way to the disk.

use std::fs::File;
use std::io::{BufWriter, Write};

use super::Gif;
use crate::base::diagnostic::Fallible;
use crate::export::Request;
use crate::export::pipeline::{Convert, Sink};
use crate::export::schedule::Schedule;
use crate::io::atomic::AtomicFile;

pub struct GifFile {
    gif: Gif<BufWriter<File>>,
    destination: AtomicFile,
}

impl GifFile {
    pub fn new(request: &Request, size: (usize, usize), schedule: &Schedule) -> Fallible<GifFile> {
        let destination = AtomicFile::new(&request.output)?;
        let gif = Gif::new(BufWriter::new(destination.file()?), request, size, schedule);
        Ok(GifFile { gif: gif.map_err(|error| destination.error(&error))?, destination })
    }
}

impl Sink for GifFile {
    fn converter(&self) -> Convert {
        super::convert
    }

    fn write(&mut self, frame: &[u8], is_repeat: bool) -> Fallible<()> {
        self.gif.add(frame, is_repeat).map_err(|error| self.destination.error(&error))
    }

    fn finish(self: Box<Self>) -> Fallible<()> {
        let written = self.gif.finish().and_then(|mut file| file.flush());
        written.map_err(|error| self.destination.error(&error))?;
        self.destination.commit()
    }
}
