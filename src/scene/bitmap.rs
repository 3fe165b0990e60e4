//! Reads PNG, JPEG and WebP files. It goes by the content and not by the name, and turns a photo upright.

use std::io::Cursor;
use std::sync::OnceLock;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use kurbo::Size;

use super::assets::Asset;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::memory::Meter;
use crate::base::{limits, number};
use crate::display::Bitmap;

/// Reads only the header.
pub fn measure(bytes: &[u8], name: &str) -> Fallible<Size> {
    use Orientation::*;
    let (mut decoder, _) = open(bytes, name)?;
    let (width, height) = decoder.dimensions();
    Ok(match decoder.orientation().map_err(|error| broken(&error, name))? {
        NoTransforms | Rotate180 | FlipHorizontal | FlipVertical => {
            Size::new(width.into(), height.into())
        }
        Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH => {
            Size::new(height.into(), width.into())
        }
    })
}

pub fn decode(bytes: &[u8], name: &str) -> Fallible<Bitmap> {
    let (mut decoder, format) = open(bytes, name)?;
    let (width, height) = decoder.dimensions();
    // Decoded, turned, and then prepared for drawing at each size.
    Meter::default().take(width as usize * height as usize * 14)?;
    let orientation = decoder.orientation().map_err(|error| broken(&error, name))?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(|error| broken(&error, name))?;
    image.apply_orientation(orientation);
    let is_shown_by_players = |format: &ImageFormat| {
        matches!(format, ImageFormat::Png | ImageFormat::Jpeg)
            && orientation == Orientation::NoTransforms
    };
    Ok(Bitmap {
        width: image.width(),
        height: image.height(),
        pixels: image.into_rgba8().into_raw(),
        file: format
            .filter(is_shown_by_players)
            .map(|format| (format.to_mime_type(), bytes.to_vec())),
        prepared: OnceLock::new(),
    })
}

fn open(bytes: &[u8], name: &str) -> Fallible<(impl ImageDecoder, Option<ImageFormat>)> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format();
    let mut reader = reader.map_err(|error| broken(&error.into(), name))?;
    reader.no_limits();
    let format = reader.format();
    let decoder = reader.into_decoder().map_err(|error| broken(&error, name))?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > limits::PICTURE_SIDE || width.min(height) == 0 {
        let limit = number::grouped(limits::PICTURE_SIDE.into());
        return Err(Diagnostic::error(format!(
            "`{name}` is {width}×{height}, and the limit is {limit} pixels a side"
        )));
    }
    Ok((decoder, format))
}

fn broken(error: &ImageError, name: &str) -> Diagnostic {
    if !matches!(error, ImageError::Unsupported(_)) {
        return Diagnostic::error(format!("`{name}` is damaged: {error}"));
    }
    let help = name.to_lowercase().ends_with(".svg").then(|| "use `Svg { src: … }` for it".into());
    Diagnostic::error(format!("`{name}` is not a PNG, JPEG or WebP picture")).maybe_help(help)
}

impl Asset for Size {
    fn bytes(&self) -> usize {
        0
    }
}

impl Asset for Bitmap {
    /// The rasteriser keeps the pixels once more, and at each half of the size.
    fn bytes(&self) -> usize {
        self.pixels.len() / 3 * 7 + self.file.as_ref().map_or(0, |(_, file)| file.len())
    }
}
