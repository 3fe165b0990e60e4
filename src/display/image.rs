//! Images, whose pixels stay in their files until someone needs them.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use kurbo::{Rect, Size};

use crate::base::diagnostic::Fallible;
use crate::base::source::Span;

#[derive(Clone, PartialEq)]
pub struct Image {
    pub bitmap: Arc<Bitmap>,
    pub rect: Rect,
    pub sampling: Sampling,
    /// Where to report that it cannot be decoded.
    pub origin: Option<Span>,
}

/// How it is enlarged.
#[derive(Clone, Copy, PartialEq)]
pub enum Sampling {
    Nearest,
    Linear,
    Cubic,
}

impl Sampling {
    pub fn of(is_smooth: bool) -> Sampling {
        if is_smooth { Sampling::Linear } else { Sampling::Nearest }
    }
}

pub struct Bitmap {
    pub width: u32,
    pub height: u32,
    /// False if its file could have see-through pixels.
    pub is_opaque: bool,
    pub source: Box<dyn PixelSource>,
    /// For the rasteriser's own use.
    pub prepared: OnceLock<Box<dyn Any + Send + Sync>>,
}

pub trait PixelSource: Send + Sync {
    /// Does the part of `decode` that is quick only if frames come in order.
    fn fetch(&self) -> Fallible<()> {
        Ok(())
    }
    /// Whether it is all that one file shows, unlike the frame of a clip.
    fn is_a_file(&self) -> bool {
        false
    }
    /// In sRGB, upright, and the same each time.
    fn decode(&self) -> Fallible<Pixels>;
    /// A file that any player shows as those pixels.
    fn encode(&self) -> Fallible<EncodedImage>;
}

/// Row by row.
#[derive(Clone)]
pub enum Pixels {
    Rgb(Vec<u8>),
    /// With straight alpha.
    Rgba(Vec<u8>),
    /// RGBA in which every alpha is 255.
    Opaque(Vec<u8>),
}

impl Pixels {
    /// With how many make a pixel.
    pub fn into_bytes(self) -> (Vec<u8>, usize) {
        match self {
            Pixels::Rgb(bytes) => (bytes, 3),
            Pixels::Rgba(bytes) | Pixels::Opaque(bytes) => (bytes, 4),
        }
    }
}

pub struct EncodedImage {
    pub media_type: &'static str,
    pub bytes: Arc<[u8]>,
}

impl Bitmap {
    pub fn size(&self) -> Size {
        Size::new(self.width.into(), self.height.into())
    }

    /// Whether decoding it takes longer than a frame lasts.
    pub fn is_large(&self) -> bool {
        self.size().area() > 4e6
    }

    pub fn is_photo(&self) -> bool {
        self.is_large() && self.source.is_a_file()
    }
}

impl PartialEq for Bitmap {
    fn eq(&self, other: &Bitmap) -> bool {
        std::ptr::eq(self, other)
    }
}
