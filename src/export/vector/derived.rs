//! Images that an export makes from those of a scene.

use std::sync::{Arc, OnceLock};

use crate::base::diagnostic::Fallible;
use crate::display::{Bitmap, EncodedImage, PixelSource, Pixels};
use crate::export::still;

type Change = Box<dyn Fn(&[[u8; 4]]) -> Vec<u8> + Send + Sync>;

struct Derived {
    original: Arc<Bitmap>,
    size: (u32, u32),
    change: Change,
}

/// `change` gets and gives straight RGBA, and is called only when the pixels are needed.
pub fn bitmap(
    original: &Arc<Bitmap>,
    size: (u32, u32),
    change: impl Fn(&[[u8; 4]]) -> Vec<u8> + Send + Sync + 'static,
) -> Arc<Bitmap> {
    let source = Box::new(Derived { original: original.clone(), size, change: Box::new(change) });
    let (width, height) = size;
    Arc::new(Bitmap { width, height, is_opaque: false, source, prepared: OnceLock::new() })
}

impl Derived {
    fn rgba(&self) -> Fallible<Vec<u8>> {
        Ok(match self.original.source.decode()? {
            Pixels::Rgb(bytes) => {
                let opaque = |&[red, green, blue]: &[u8; 3]| [red, green, blue, 255];
                (self.change)(&Vec::from_iter(bytes.as_chunks().0.iter().map(opaque)))
            }
            Pixels::Rgba(bytes) | Pixels::Opaque(bytes) => (self.change)(bytes.as_chunks().0),
        })
    }
}

impl PixelSource for Derived {
    fn decode(&self) -> Fallible<Pixels> {
        self.rgba().map(Pixels::Rgba)
    }

    fn encode(&self) -> Fallible<EncodedImage> {
        let bytes = still::encode_straight(&self.rgba()?, self.size, png::Compression::Balanced)?;
        Ok(EncodedImage { media_type: "image/png", bytes: bytes.into() })
    }
}
