//! A sound that the browser decodes and plays, so that only its length is known here.

use super::Audio;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::time::Time;
use crate::base::{browser, locked};
use crate::io::files::LazyFile;
use crate::media::mixing::RATE;

impl Audio {
    pub fn open(file: &LazyFile) -> Fallible<Audio> {
        let path = file.real_path().display().to_string();
        let duration = browser::sound_seconds(&path).and_then(Time::from_seconds);
        let duration = duration.ok_or_else(|| {
            Diagnostic::error(format!("this browser cannot decode `{}` as a sound", file.name()))
                .help("every browser plays WAV, MP3 and FLAC")
        })?;
        let audio = Audio { path, ..Audio::new(RATE, duration, || Ok(Box::new(|_| Ok(0)))) };
        locked(&audio.spool).end = Some(Ok(()));
        Ok(audio)
    }
}
