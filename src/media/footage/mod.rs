//! A video file: when each frame is on, and its pixels on demand.

mod animated;
mod cursors;
mod movie;

use std::io::{Cursor, Read};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use rustc_hash::FxHashMap;

pub use animated::is_animated;

use super::Audio;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::memory::Meter;
use crate::base::time::Time;
use crate::base::{limits, locked, number};
use crate::display::{Bitmap, EncodedImage, PixelSource, Pixels};
use crate::io::files::LazyFile;

/// A frame as its decoder gives it.
type RawFrame = Arc<Vec<u8>>;
/// Gives the next frame.
type Decoder = Box<dyn FnMut() -> Fallible<Vec<u8>> + Send>;

/// A kind of file.
trait Source: Send + Sync {
    fn decoder(&self, first: usize) -> Fallible<Decoder>;
    /// The frame that a new decoder has to begin its work at, to give `frame`.
    fn key_before(&self, frame: usize) -> usize;
    /// A decoder has failed, and a new one is about to try.
    fn take_more_care(&self) {}
    fn pixels(&self, raw: &[u8]) -> Fallible<Pixels>;
}

pub struct Footage {
    /// Upright, as it is stored.
    pixels: (u32, u32),
    /// As it is shown, which differs if its pixels are not square.
    pub size: kurbo::Size,
    pub duration: Time,
    pub audio: Option<Arc<Audio>>,
    /// When each frame comes on. Never empty.
    starts: Vec<Time>,
    is_opaque: bool,
    source: Box<dyn Source>,
    /// Those that a picture holds, so that the same frame compares equal.
    shown: Mutex<FxHashMap<usize, Weak<Bitmap>>>,
}

struct Frame {
    footage: Arc<Footage>,
    index: usize,
    fetched: OnceLock<RawFrame>,
}

impl Footage {
    pub fn open(file: &LazyFile) -> Fallible<Footage> {
        let mut head = Vec::new();
        let _ = file.reader()?.take(16).read_to_end(&mut head);
        match image::guess_format(&head) {
            Ok(format) if format.reading_enabled() => animated::open(file, format),
            _ if cfg!(anim_web) => {
                let name = file.name();
                Err(Diagnostic::error(format!(
                    "`{name}` needs ffmpeg, which a web page does not have"
                ))
                .help("a GIF, an APNG or a WebP plays here; the `anim` command plays any clip"))
            }
            _ => movie::open(file),
        }
    }

    /// In memory.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.starts[..]) * 3
    }

    /// The frame that is on at `time`. The first and the last hold.
    pub fn frame_at(self: &Arc<Self>, time: Time) -> Arc<Bitmap> {
        let index = self.starts.partition_point(|start| *start <= time).saturating_sub(1);
        let mut shown = locked(&self.shown);
        if let Some(known) = shown.get(&index).and_then(Weak::upgrade) {
            return known;
        }
        if shown.len() == shown.capacity() {
            shown.retain(|_, bitmap| bitmap.strong_count() > 0);
        }
        let bitmap = Arc::new(Bitmap {
            width: self.pixels.0,
            height: self.pixels.1,
            is_opaque: self.is_opaque,
            source: Box::new(Frame { footage: self.clone(), index, fetched: OnceLock::new() }),
            prepared: OnceLock::new(),
        });
        shown.insert(index, Arc::downgrade(&bitmap));
        bitmap
    }

    /// What tells it from all others that exist.
    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

impl Drop for Footage {
    fn drop(&mut self) {
        cursors::close_all_of(self.address());
    }
}

fn check_size(name: &str, (width, height): (u32, u32)) -> Fallible<()> {
    if width.max(height) > limits::PICTURE_SIDE || width.min(height) == 0 {
        let limit = number::grouped(limits::PICTURE_SIDE.into());
        let message =
            format!("`{name}` is {width}×{height}, and the limit is {limit} pixels a side");
        return Err(Diagnostic::error(message));
    }
    // A few frames are on their way at once.
    Meter::default().take(width as usize * height as usize * 16)
}

impl Frame {
    fn raw(&self) -> Fallible<RawFrame> {
        self.fetched.get().cloned().map_or_else(|| cursors::frame(&self.footage, self.index), Ok)
    }
}

impl PixelSource for Frame {
    fn fetch(&self) -> Fallible<()> {
        let raw = self.raw()?;
        self.fetched.get_or_init(|| raw);
        Ok(())
    }

    fn decode(&self) -> Fallible<Pixels> {
        self.footage.source.pixels(&self.raw()?)
    }

    fn encode(&self) -> Fallible<EncodedImage> {
        const JPEG_QUALITY: u8 = 90;
        let (width, height) = self.footage.pixels;
        let (bytes, channels) = self.decode()?.into_bytes();
        let mut file = Cursor::new(Vec::new());
        let (media_type, written) = if self.footage.is_opaque {
            let colors = Vec::from_iter(bytes.chunks(channels).flat_map(|it| &it[..3]).copied());
            let encoder = JpegEncoder::new_with_quality(&mut file, JPEG_QUALITY);
            ("image/jpeg", encoder.write_image(&colors, width, height, ExtendedColorType::Rgb8))
        } else {
            let encoder = PngEncoder::new(&mut file);
            ("image/png", encoder.write_image(&bytes, width, height, ExtendedColorType::Rgba8))
        };
        written.map_err(|error| Diagnostic::error(format!("cannot encode a frame: {error}")))?;
        Ok(EncodedImage { media_type, bytes: file.into_inner().into() })
    }
}
