//! The Image node.

use std::io::Cursor;
use std::sync::{Arc, OnceLock};

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use kurbo::{Rect, Size};

use super::Reader;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::memory::Meter;
use crate::base::{limits, number};
use crate::catalog::Attr;
use crate::display::Bitmap;
use crate::value::Store;

impl Reader<'_> {
    /// The picture, and where it goes in the node's coordinates.
    pub(super) fn image(&mut self, node: &Store) -> Fallible<(Arc<Bitmap>, Rect)> {
        let name = self.src(node)?;
        let bitmap = self.assets.load(node, &name, |bytes, _| decode(&bytes, &name))?;
        let rect = self.fitted_box(node, Size::new(bitmap.width.into(), bitmap.height.into()))?;
        Ok((Arc::clone(&bitmap), rect))
    }

    /// The box of an Image or Svg. A side that is not given follows the file's proportions.
    pub(super) fn fitted_box(&mut self, node: &Store, natural: Size) -> Fallible<Rect> {
        let size = match (
            self.optional_number(node, Attr::Width)?,
            self.optional_number(node, Attr::Height)?,
        ) {
            (Some(width), Some(height)) => Size::new(width, height),
            (Some(width), None) => natural * (width / natural.width),
            (None, Some(height)) => natural * (height / natural.height),
            (None, None) => natural,
        };
        self.anchored(node, size.max(Size::ZERO))
    }
}

/// Goes by the content and not by the name, and turns a photo upright.
pub(super) fn decode(bytes: &[u8], name: &str) -> Fallible<Arc<Bitmap>> {
    let broken = |error: ImageError| match error {
        ImageError::Unsupported(_) => {
            Diagnostic::error(format!("`{name}` is not a PNG, JPEG or WebP picture")).maybe_help(
                name.to_lowercase().ends_with(".svg").then(|| "use `Svg { src: … }` for it".into()),
            )
        }
        error => Diagnostic::error(format!("`{name}` is damaged: {error}")),
    };
    let mut reader = ImageReader::new(Cursor::new(bytes))
        .with_guessed_format()
        .map_err(|error| broken(error.into()))?;
    reader.no_limits();
    let format =
        reader.format().filter(|format| matches!(format, ImageFormat::Png | ImageFormat::Jpeg));
    let mut decoder = reader.into_decoder().map_err(broken)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > limits::PICTURE_SIDE || width.min(height) == 0 {
        let limit = number::grouped(limits::PICTURE_SIDE.into());
        return Err(Diagnostic::error(format!(
            "`{name}` is {width}×{height}, and the limit is {limit} pixels a side"
        )));
    }
    // Decoded, turned, and then prepared for drawing at each size.
    Meter::default().take(width as usize * height as usize * 14)?;
    let orientation = decoder.orientation().map_err(broken)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(broken)?;
    image.apply_orientation(orientation);
    let width = image.width();
    let height = image.height();
    Ok(Arc::new(Bitmap {
        width,
        height,
        pixels: image.into_rgba8().into_raw(),
        file: format
            .filter(|_| orientation == Orientation::NoTransforms)
            .map(|format| (format.to_mime_type(), bytes.to_vec())),
        prepared: OnceLock::new(),
    }))
}
