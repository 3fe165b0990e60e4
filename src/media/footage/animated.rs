//! GIF, APNG and WebP, which need no ffmpeg.

use std::io::{BufRead, BufReader, Cursor, Seek};
use std::sync::mpsc::sync_channel;

use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, Frames, ImageDecoder, ImageError, ImageFormat, ImageResult, Limits};

use super::{Decoder, Footage, Source, check_size};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::limits;
use crate::base::time::Time;
use crate::display::Pixels;
use crate::io::files::LazyFile;
use crate::media::{check_frame_count, damaged};

struct Animated {
    file: LazyFile,
    format: ImageFormat,
}

/// Its size and frames. `None` if it is a still.
type Opened<'a> = Option<((u32, u32), Frames<'a>)>;

fn frames<'a>(reader: impl BufRead + Seek + 'a, format: ImageFormat) -> ImageResult<Opened<'a>> {
    Ok(match format {
        ImageFormat::Gif => {
            let mut decoder = GifDecoder::new(reader)?;
            decoder.set_limits(gif_limits(decoder.dimensions()))?;
            Some((decoder.dimensions(), decoder.into_frames()))
        }
        ImageFormat::Png => match PngDecoder::new(reader)? {
            decoder if decoder.is_apng()? => {
                Some((decoder.dimensions(), decoder.apng()?.into_frames()))
            }
            _ => None,
        },
        ImageFormat::WebP => Some(WebPDecoder::new(reader)?)
            .filter(WebPDecoder::has_animation)
            .map(|decoder| (decoder.dimensions(), decoder.into_frames())),
        _ => None,
    })
}

/// A frame states a size of its own, which may be far beyond the picture's.
fn gif_limits((width, height): (u32, u32)) -> Limits {
    // The last picture, the frame, and the two together.
    const BUFFERS: u64 = 3;
    const SPARE_BYTES: u64 = 16 << 20;
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(BUFFERS * 4 * u64::from(width) * u64::from(height) + SPARE_BYTES);
    limits
}

fn unreadable(name: &str, error: &ImageError) -> Diagnostic {
    match error {
        ImageError::Limits(_) => damaged(name, "it states a size that is far too large"),
        ImageError::Unsupported(error) => {
            Diagnostic::error(format!("`{name}` cannot be played: {error}"))
                .help("export it with 8 bits a channel, or convert it to MP4 or WebM")
        }
        _ => damaged(name, &error.to_string()),
    }
}

/// Whether a picture's file has more frames than one.
pub fn is_animated(bytes: &[u8]) -> bool {
    match image::guess_format(bytes) {
        Ok(ImageFormat::Gif) => {
            let mut options = gif::DecodeOptions::new();
            options.skip_frame_decoding(true);
            options
                .read_info(bytes)
                .is_ok_and(|it| it.into_iter().map_while(Result::ok).nth(1).is_some())
        }
        Ok(format) => matches!(frames(Cursor::new(bytes), format), Ok(Some(_))),
        Err(_) => false,
    }
}

impl Animated {
    fn open(file: &LazyFile, format: ImageFormat) -> Fallible<((u32, u32), Frames<'static>)> {
        let name = file.name();
        let opened = frames(BufReader::new(file.reader()?), format);
        opened.map_err(|error| unreadable(name, &error))?.ok_or_else(|| {
            Diagnostic::error(format!("`{name}` is a still picture"))
                .help("use `Image { src: … }` for it")
        })
    }

    fn frames_from(
        file: &LazyFile,
        format: ImageFormat,
        first: usize,
    ) -> Fallible<impl Iterator<Item = Fallible<Vec<u8>>> + use<>> {
        let (_, frames) = Animated::open(file, format)?;
        let name = file.name().to_owned();
        Ok(frames.skip(first).map(move |frame| {
            let frame = frame.map_err(|error| unreadable(&name, &error));
            frame.map(|it| it.into_buffer().into_raw())
        }))
    }
}

pub fn open(file: &LazyFile, format: ImageFormat) -> Fallible<Footage> {
    let name = file.name();
    let (pixels, frames) = Animated::open(file, format)?;
    check_size(name, pixels)?;
    let most = limits::ANIMATED_PIXELS / (u64::from(pixels.0) * u64::from(pixels.1));
    let mut starts = Vec::new();
    let mut duration = Time::ZERO;
    for frame in frames {
        let (above, below) =
            frame.map_err(|error| unreadable(name, &error))?.delay().numer_denom_ms();
        // Browsers take such a delay for a mistake, and files count on that.
        let millis =
            Some(f64::from(above) / f64::from(below)).filter(|it| *it > 10.0).unwrap_or(100.0);
        starts.push(duration);
        duration = duration + Time::from_seconds(millis / 1000.0).unwrap_or_default();
        check_frame_count(name, starts.len())?;
        if starts.len() as u64 > most {
            let message =
                format!("`{name}` is over the limit of 4,000 million pixels in all its frames");
            return Err(Diagnostic::error(message).help("convert it to MP4 or WebM"));
        }
    }
    if starts.is_empty() {
        return Err(damaged(name, "it has no frames"));
    }
    Ok(Footage {
        pixels,
        size: (f64::from(pixels.0), f64::from(pixels.1)).into(),
        duration,
        audio: None,
        starts,
        is_opaque: false,
        source: Box::new(Animated { file: file.clone(), format }),
        shown: Default::default(),
    })
}

impl Source for Animated {
    /// It has a thread, since the library's decoders cannot go from one to another.
    #[cfg(not(anim_web))]
    fn decoder(&self, first: usize) -> Fallible<Decoder> {
        let (file, format, name) = (self.file.clone(), self.format, self.file.name().to_owned());
        let (sender, decoded) = sync_channel(0);
        let work = move || match Animated::frames_from(&file, format, first) {
            Err(error) => drop(sender.send(Err(error))),
            Ok(mut frames) => drop(frames.try_for_each(|frame| sender.send(frame))),
        };
        crate::media::spawn(work)?;
        Ok(Box::new(move || {
            decoded.recv().unwrap_or_else(|_| Err(damaged(&name, "it ends too soon")))
        }))
    }

    #[cfg(anim_web)]
    fn decoder(&self, first: usize) -> Fallible<Decoder> {
        let frames = Animated::frames_from(&self.file, self.format, first)?;
        let mut frames = send_wrapper::SendWrapper::new(frames);
        let name = self.file.name().to_owned();
        Ok(Box::new(move || {
            frames.next().unwrap_or_else(|| Err(damaged(&name, "it ends too soon")))
        }))
    }

    fn key_before(&self, _: usize) -> usize {
        0
    }

    fn pixels(&self, raw: &[u8]) -> Fallible<Pixels> {
        Ok(Pixels::Rgba(raw.to_vec()))
    }
}
