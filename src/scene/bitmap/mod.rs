//! Reads image files. It goes by the content and not by the name, turns a photo upright, and
//! brings its colours to sRGB.

pub mod computed;
mod jpeg;
mod profile;

use std::io::Cursor;
use std::sync::{Arc, OnceLock};

use image::codecs::jpeg::JpegEncoder;
use image::error::UnsupportedErrorKind;
use image::metadata::Orientation;
use image::{
    ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, ImageResult,
    RgbImage,
};

use super::assets::{Asset, AssetFile};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::memory::{self, Meter};
use crate::base::parts::part;
use crate::base::{limits, number};
use crate::display::{Bitmap, EncodedImage, PixelSource, Pixels};
use crate::io::files::LazyFile;
use crate::media;
use profile::Conversion;

/// What a file's header tells. Its pixels are decoded only when they are seen.
pub struct ImageFile {
    pub bitmap: Arc<Bitmap>,
    pub warnings: Vec<Diagnostic>,
    kept_bytes: usize,
    is_intact: OnceLock<()>,
}

struct Source {
    name: String,
    bytes: Bytes,
}

enum Bytes {
    InFile(LazyFile),
    InMemory(Arc<[u8]>),
}

impl ImageFile {
    pub fn read(file: &AssetFile, name: &str) -> Fallible<ImageFile> {
        let mut image = ImageFile::new(file.bytes(), name, Bytes::InFile(file.lazy().clone()))?;
        if part!(images, media::is_animated as fn(&[u8]) -> bool)(file.bytes()) {
            let message = format!("`{name}` is animated, and an Image shows only its first frame");
            let help = "`show(Video { src: … }).play()` plays it";
            image.warnings.push(Diagnostic::warning(message).help(help));
        }
        Ok(image)
    }

    pub fn embedded(bytes: &[u8], name: &str) -> Fallible<ImageFile> {
        ImageFile::new(bytes, name, Bytes::InMemory(bytes.into()))
    }

    fn new(bytes: &[u8], name: &str, kept: Bytes) -> Fallible<ImageFile> {
        type New = fn(&[u8], &str, Bytes) -> Fallible<ImageFile>;
        part!(images, ImageFile::from_header as New)(bytes, name, kept)
    }

    fn from_header(bytes: &[u8], name: &str, kept: Bytes) -> Fallible<ImageFile> {
        let (mut decoder, format) = open(bytes, name)?;
        let (width, height) = decoder.dimensions();
        let is_on_its_side =
            swaps_sides(decoder.orientation().map_err(|error| broken(&error, name))?);
        let (width, height) = if is_on_its_side { (height, width) } else { (width, height) };
        let mut warnings = Vec::new();
        if format == Some(ImageFormat::Jpeg) && jpeg::is_cut_short(bytes) {
            let message = format!("`{name}` is cut short, so a part of it may be grey or blurred");
            warnings.push(Diagnostic::warning(message).help("download or export it again"));
        }
        if let Err(reason) = Conversion::of(&mut decoder) {
            let message = format!("`{name}` may have the wrong colours: its profile {reason}");
            warnings.push(Diagnostic::warning(message).help("export it again in sRGB"));
        }
        let kept_bytes = match &kept {
            Bytes::InFile(file) => file.kept_bytes(),
            Bytes::InMemory(bytes) => bytes.len(),
        };
        let bitmap = Bitmap {
            width,
            height,
            is_opaque: !decoder.color_type().has_alpha(),
            source: Box::new(Source { name: name.into(), bytes: kept }),
            prepared: OnceLock::new(),
        };
        Ok(ImageFile { bitmap: Arc::new(bitmap), warnings, kept_bytes, is_intact: OnceLock::new() })
    }

    /// Decodes it once, only to see whether it is damaged.
    pub fn check_pixels(&self) -> Fallible<()> {
        if self.is_intact.get().is_none() {
            self.bitmap.source.decode()?;
            self.is_intact.get_or_init(|| ());
        }
        Ok(())
    }
}

impl Source {
    fn bytes(&self) -> Fallible<Arc<[u8]>> {
        match &self.bytes {
            Bytes::InFile(file) => file.bytes(),
            Bytes::InMemory(bytes) => Ok(bytes.clone()),
        }
    }

    /// RGB or RGBA, in 8 bits. Also gives whether the file has those pixels as they are.
    fn image(&self, bytes: &[u8]) -> Fallible<(DynamicImage, bool)> {
        let broken = |error| broken(&error, &self.name);
        let (mut decoder, _) = open(bytes, &self.name)?;
        let (width, height) = decoder.dimensions();
        // Decoded, and then once more as it is turned or prepared for drawing.
        Meter::default()
            .take(decoder.total_bytes() as usize + width as usize * height as usize * 6)?;
        let orientation = decoder.orientation().map_err(broken)?;
        let conversion = Conversion::of(&mut decoder).unwrap_or_default();
        let image = decoded(decoder).map_err(broken)?;
        let mut image: DynamicImage = match image.color().has_alpha() {
            true => image.into_rgba8().into(),
            false => image.into_rgb8().into(),
        };
        if let Some(conversion) = &conversion {
            conversion.apply(&mut image);
        }
        image.apply_orientation(orientation);
        Ok((image, conversion.is_none() && orientation == Orientation::NoTransforms))
    }
}

impl PixelSource for Source {
    fn is_a_file(&self) -> bool {
        true
    }

    fn decode(&self) -> Fallible<Pixels> {
        let (image, _) = self.image(&self.bytes()?)?;
        let pixels = if image.color().has_alpha() { Pixels::Rgba } else { Pixels::Rgb };
        Ok(pixels(image.into_bytes()))
    }

    fn encode(&self) -> Fallible<EncodedImage> {
        const JPEG_QUALITY: u8 = 95;
        let bytes = self.bytes()?;
        let (image, is_as_stored) = self.image(&bytes)?;
        let stored = image::guess_format(&bytes).ok();
        let is_jpeg = stored == Some(ImageFormat::Jpeg);
        let format = if is_jpeg { ImageFormat::Jpeg } else { ImageFormat::Png };
        let media_type = format.to_mime_type();
        if is_as_stored && stored == Some(format) && !(is_jpeg && jpeg::is_cut_short(&bytes)) {
            return Ok(EncodedImage { media_type, bytes });
        }
        let mut file = Cursor::new(Vec::new());
        let written = match is_jpeg {
            true => {
                image.write_with_encoder(JpegEncoder::new_with_quality(&mut file, JPEG_QUALITY))
            }
            false => image.write_to(&mut file, format),
        };
        written.map_err(|error| broken(&error, &self.name))?;
        Ok(EncodedImage { media_type, bytes: file.into_inner().into() })
    }
}

/// A photo is sampled from the very memory that it is decoded into.
fn decoded(decoder: impl ImageDecoder) -> ImageResult<DynamicImage> {
    if decoder.color_type() != ColorType::Rgb8 {
        return DynamicImage::from_decoder(decoder);
    }
    let (width, height) = decoder.dimensions();
    let mut image = RgbImage::new(width, height);
    memory::prefer_huge_pages(&mut image);
    decoder.read_image(&mut image)?;
    Ok(image.into())
}

/// The same picture in a new file, if this one stores it on its side.
pub fn stood_upright(bytes: &[u8]) -> Option<Vec<u8>> {
    open(bytes, "").ok()?.0.orientation().ok().filter(|it| swaps_sides(*it))?;
    let source = Source { name: String::new(), bytes: Bytes::InMemory(bytes.into()) };
    Some(source.encode().ok()?.bytes.to_vec())
}

fn swaps_sides(orientation: Orientation) -> bool {
    use Orientation::*;
    matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH)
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
    match error {
        ImageError::Unsupported(it) if matches!(it.kind(), UnsupportedErrorKind::Format(_)) => {
            unknown_format(name)
        }
        ImageError::Unsupported(_) => {
            Diagnostic::error(format!("`{name}` cannot be read: {error}"))
                .help("export it again, with the usual settings")
        }
        _ => Diagnostic::error(format!("`{name}` is damaged: {error}")),
    }
}

fn unknown_format(name: &str) -> Diagnostic {
    let help = match name.to_lowercase().rsplit('.').next() {
        Some("svg") => Some("use `Svg { src: … }` for it".into()),
        Some("mp4" | "m4v" | "mov" | "webm" | "mkv" | "avi") => {
            Some("use `Video { src: … }` for it".into())
        }
        _ => None,
    };
    Diagnostic::error(format!("`{name}` is not a PNG, JPEG, GIF or WebP picture")).maybe_help(help)
}

impl Asset for ImageFile {
    fn bytes(&self) -> usize {
        size_of::<Bitmap>() + size_of::<Source>() + self.kept_bytes
    }

    fn is_photo(&self) -> bool {
        self.bitmap.is_photo()
    }

    fn is_shown(&self) -> bool {
        Arc::strong_count(&self.bitmap) > 1
    }
}
